//! What the `scontrol` on PATH tells about the site's Slurm, read without running it.
//!
//! scontrol links to `libslurmfull.so`, in the folder of Slurm's plugins. That library has no
//! version in its name, but each plugin records the version that it was built for.

use std::{
    env,
    fs::File,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use elf::{ElfStream, abi, endian::NativeEndian};

/// Small plugins that every release builds.
const PLUGINS: [&str; 3] = ["auth_munge.so", "auth_none.so", "hash_k12.so"];

pub struct Scontrol {
    /// Where its libslurm may be, the likeliest first.
    pub lib_dirs: Vec<PathBuf>,
    /// Such as `[24, 11, 5]`.
    pub version: Option<[u8; 3]>,
}

impl Scontrol {
    pub fn find() -> Option<Self> {
        let program = which::which("scontrol").ok()?.canonicalize().ok()?;
        let bin_dir = program.parent()?;
        // A wrapper script has no run path, but may lie under Slurm's prefix.
        let under_prefix = ["lib64/slurm", "lib/slurm"].map(|name| bin_dir.with_file_name(name));
        let loader_path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let with_version = |dir: PathBuf| {
            let version = PLUGINS.iter().find_map(|name| plugin_version(&dir.join(name)));
            (version.is_some() || dir.join("libslurmfull.so").exists()).then_some((dir, version))
        };
        let (plugin_dir, version) = (run_path(&program, bin_dir).unwrap_or_default().into_iter())
            .chain(env::split_paths(&loader_path).filter(|dir| dir.is_absolute()))
            .chain(under_prefix)
            .find_map(with_version)
            .unzip();

        let near_plugins = plugin_dir.iter().flat_map(|dir| [dir.join(".."), dir.clone()]);
        let under_prefix = ["lib64", "lib"].map(|name| bin_dir.with_file_name(name));
        Some(Self {
            lib_dirs: near_plugins.chain(under_prefix).collect(),
            version: version.flatten(),
        })
    }

    pub fn release(&self) -> Option<String> {
        self.version.map(|[major, minor, _]| format!("{major}.{minor:02}"))
    }
}

/// The folders in a program's RUNPATH or RPATH.
fn run_path(program: &Path, origin: &Path) -> Option<Vec<PathBuf>> {
    let mut elf = ElfStream::<NativeEndian, _>::open_stream(File::open(program).ok()?).ok()?;
    let is_run_path = |tag| tag == abi::DT_RUNPATH || tag == abi::DT_RPATH;
    let entry = elf.dynamic().ok()??.iter().find(|entry| is_run_path(entry.d_tag))?;
    let headers = elf.section_headers();
    let dynamic = headers.iter().find(|header| header.sh_type == abi::SHT_DYNAMIC)?;
    let strings = *headers.get(dynamic.sh_link as usize)?;
    let strings = elf.section_data_as_strtab(&strings).ok()?;
    let (folders, origin) = (strings.get(entry.d_val() as usize).ok()?, origin.to_str()?);
    let expanded = folders.replace("${ORIGIN}", origin).replace("$ORIGIN", origin);
    Some(env::split_paths(&expanded).filter(|dir| dir.is_absolute()).collect())
}

/// The value of a plugin's `plugin_version`, which is Slurm's `SLURM_VERSION_NUMBER`.
fn plugin_version(plugin: &Path) -> Option<[u8; 3]> {
    let file = File::open(plugin).ok()?;
    let mut elf = ElfStream::<NativeEndian, _>::open_stream(&file).ok()?;
    let (symbols, names) = elf.dynamic_symbol_table().ok()??;
    let is_version =
        |name| names.get_raw(name as usize).is_ok_and(|name| name == b"plugin_version");
    let symbol = symbols.iter().find(|symbol| is_version(symbol.st_name))?;
    let section = elf.section_headers().get(usize::from(symbol.st_shndx))?;
    let offset = symbol.st_value.checked_sub(section.sh_addr)?.checked_add(section.sh_offset)?;
    let mut number = [0; 4];
    file.read_exact_at(&mut number, offset).ok()?;
    let [_, version @ ..] = u32::from_ne_bytes(number).to_be_bytes();
    Some(version)
}
