//! Writing a file that others may be reading.

use std::{
    fs::{self, File, Permissions},
    io::{self, BufWriter, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use super::cleanup::Guard;

/// Gives `path` what `write` writes, all at once. If that fails, the old content stays.
pub fn replace(
    path: &Path,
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
        found => write_and_rename(path, found.ok().map(|found| found.permissions()), fill),
    };
    replaced.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}

fn write_and_rename(
    path: &Path,
    permissions: Option<Permissions>,
    fill: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    // A link stays a link to the new file.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let (draft, _if_interrupted) = Guard::begin(|| {
        // The readers are often other users, so a new file gets the usual mode, less the umask.
        let draft = tempfile::Builder::new()
            .prefix(".cinfo-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(target.parent().unwrap_or(&target))?;
        let draft_path = draft.path().to_owned();
        Ok((draft, move || _ = fs::remove_file(draft_path)))
    })?;
    permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
    fill(draft.as_file())?;
    draft.as_file().sync_data()?;
    draft.persist(target).map_err(|failure| failure.error)?;
    Ok(())
}
