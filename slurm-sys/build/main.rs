//! Generates bindings from the site's Slurm headers, and tells the crate that
//! depends on this one which release they describe.

mod release;
mod search;

use std::{env, error::Error, path::PathBuf, process::ExitCode};

use bindgen::callbacks::{ItemInfo, MacroParsingBehavior, ParseCallbacks};

use release::RELEASES;
use search::{Installation, Problem};

const FUNCTIONS: &str = "slurm_(api_version|init|strerror|xfree|get_extra_conf_path\
    |load_(node|partitions|jobs|job_user|reservations|ctl_conf)\
    |free_((node|partition|job|reservation)_info_msg|(ctl_)?conf)\
    |get_select_nodeinfo|list_count|node_state_string_complete\
    |job_state_string|job_(state_)?reason_string)";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=wrapper.h");
    println!("cargo::rustc-check-cfg=cfg(bindings)");
    let known: Vec<&str> = RELEASES.iter().map(|release| release.name).collect();
    println!("cargo::metadata=releases={}", known.join(","));

    let optional = env::var_os("CARGO_FEATURE_OPTIONAL").is_some();
    let failure = match search::installation() {
        Ok(slurm) => match generate(&slurm) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(error) => format!("cannot read {}: {error}", slurm.header().display()),
        },
        Err(Problem::Missing(_)) if optional => return ExitCode::SUCCESS,
        Err(Problem::Missing(what)) => {
            format!("{what}. Or build without libslurm: cargo build --features scontrol")
        }
        Err(Problem::Misdirected(what)) => what,
    };
    println!("cargo::error={}", failure.replace('\n', " "));
    ExitCode::FAILURE
}

fn generate(slurm: &Installation) -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    bindgen::builder()
        .header("wrapper.h")
        .clang_arg(format!("-I{}", slurm.include_dir.display()))
        .dynamic_library_name("Slurm")
        .dynamic_link_require_all(true)
        .allowlist_function(FUNCTIONS)
        .allowlist_var("slurm_conf|TYPED_.*")
        .allowlist_type("node_states|select_nodedata_type")
        .prepend_enum_name(false)
        .generate_comments(false)
        .wrap_unsafe_ops(true)
        .parse_callbacks(Box::new(TypedConstants))
        .parse_callbacks(Box::new(bindgen::CargoCallbacks::new()))
        .generate()?
        .write_to_file(out.join("bindings.rs"))?;

    let lib_dir = slurm.lib_dir.clone().unwrap_or_default();
    println!("cargo::rustc-cfg=bindings");
    println!("cargo::rustc-env=SLURM_SYS_RELEASE={}", slurm.release.name);
    println!("cargo::rustc-env=SLURM_SYS_ABI={}", slurm.release.abi);
    println!("cargo::rustc-env=SLURM_SYS_LIB_DIR={}", lib_dir.display());
    println!("cargo::metadata=release={}", slurm.release.name);
    Ok(())
}

/// Puts the typed constants of `wrapper.h` in place of Slurm's macros.
#[derive(Debug)]
struct TypedConstants;

impl ParseCallbacks for TypedConstants {
    fn will_parse_macro(&self, _name: &str) -> MacroParsingBehavior {
        MacroParsingBehavior::Ignore
    }

    fn item_name(&self, item: ItemInfo) -> Option<String> {
        item.name.strip_prefix("TYPED_").map(str::to_owned)
    }
}
