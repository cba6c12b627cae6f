//! A file that the user names, where `-` is standard input.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read},
    path::Path,
};

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call it.
pub fn name(path: &Path) -> Cow<'_, str> {
    if is_stdin(path) { "standard input".into() } else { path.to_string_lossy() }
}

/// All of it, or `None` if that is more than `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let (reader, size): (Box<dyn Read>, u64) = if is_stdin(path) {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    if size > limit {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    let read = reader.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((read as u64 <= limit).then_some(bytes))
}

/// The text of a file as people save it: UTF-8, or what its byte-order mark says. Every line ends
/// in LF, whether it ended in LF, CRLF or CR.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}
