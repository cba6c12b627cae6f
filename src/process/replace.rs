//! Writing a file that others may be reading.

use std::{
    fs::{self, File, Metadata, Permissions},
    io::{self, BufWriter, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::Path,
};

use super::cleanup::Guard;

const GROUP_BITS: u32 = 0o070;
const OWNER_BITS: u32 = 0o700;

/// Who may read the new file.
#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    /// Those of the old file, or with none, whoever the umask allows.
    AsBefore,
    OwnerOnly,
    /// As before, but a file that was its owner's alone is opened as far as the umask allows.
    Others,
}

/// Gives `path` what `write` writes, all at once. If that fails, the old content stays.
pub fn replace(
    path: &Path,
    readers: Readers,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        out.flush()
    };
    let replaced = match fs::metadata(path) {
        // A rename would put a file in the place of `/dev/stdout` or a named pipe.
        Ok(found) if !found.is_file() => File::create(path).and_then(|file| fill(&file)),
        found => write_and_rename(path, found.ok(), readers, fill),
    };
    replaced.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}

/// Whether the file exists, and nobody but its owner has any right to it.
pub fn is_owner_only(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.mode() & 0o777 & !OWNER_BITS == 0)
}

fn write_and_rename(
    path: &Path,
    old: Option<Metadata>,
    readers: Readers,
    fill: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let kept_mode = old.as_ref().map(Metadata::mode).filter(|_| match readers {
        Readers::AsBefore => true,
        Readers::OwnerOnly => false,
        Readers::Others => !is_owner_only(path),
    });
    // Whoever opens the draft keeps it open, so it is never more widely readable than the result.
    let first_mode =
        if readers == Readers::OwnerOnly || kept_mode.is_some() { 0o600 } else { 0o666 };
    // A link stays a link to the new file.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let (draft, _if_interrupted) = Guard::begin(|| {
        let draft = tempfile::Builder::new()
            .prefix(".cinfo-")
            .permissions(Permissions::from_mode(first_mode))
            .tempfile_in(target.parent().unwrap_or(&target))?;
        let draft_path = draft.path().to_owned();
        Ok((draft, move || _ = fs::remove_file(draft_path)))
    })?;
    let file = draft.as_file();
    let has_old_group = old.is_some_and(|old| {
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(file, Some(old.uid()), None);
        fchown(file, None, Some(old.gid())).is_ok()
    });
    if let Some(mode) = kept_mode {
        // Another group gets no more than everyone has.
        let mode = if has_old_group { mode } else { mode & (!GROUP_BITS | mode << 3) };
        file.set_permissions(Permissions::from_mode(mode))?;
    }
    fill(file)?;
    file.sync_data()?;
    draft.persist(target).map_err(|failure| failure.error)?;
    Ok(())
}
