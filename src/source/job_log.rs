//! The last lines of a job's log.

use std::{
    fs::OpenOptions,
    io::{Read, Seek, SeekFrom},
    os::unix::fs::{MetadataExt, OpenOptionsExt},
};

use crate::{
    model::{Job, Text},
    process::input,
};

const MAX_BYTES: u64 = 8 * 1024;
const MAX_LINES: usize = 10;

/// The path and the end of the first of its logs that has any text. Releases before 24.05 forget
/// a log's name with the job, so the default one is tried too.
pub fn tail(job: &Job) -> Option<(Text, Vec<Text>)> {
    let default = || job.path_of(job.id.default_log());
    let paths = [job.stderr(), job.stdout().or_else(default)];
    paths
        .into_iter()
        .flatten()
        .find_map(|path| Some((path.as_str().into(), tail_of(&path, job.uid?)?)))
}

/// The job's owner chose the path. It may be a pipe, or a file that only the reader should see.
fn tail_of(path: &str, owner: u32) -> Option<Vec<Text>> {
    let is_log = |file: std::fs::Metadata| file.is_file() && file.uid() == owner;
    std::fs::metadata(path).is_ok_and(is_log).then_some(())?;
    let mut file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?;
    let metadata = file.metadata().ok()?;
    let start = metadata.len().saturating_sub(MAX_BYTES);
    is_log(metadata).then_some(())?;
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start)).ok()?;
    file.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;

    let text = anstream::adapter::strip_str(&input::text(&bytes)).to_string();
    let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let mut last: Vec<Text> = lines.rev().take(MAX_LINES).map(Text::from).collect();
    last.reverse();
    (!last.is_empty()).then_some(last)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::users::own_uid;

    #[test]
    fn only_the_end_of_the_owners_plain_file_is_read() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path().to_str().unwrap();
        std::fs::write(path, "early\n".repeat(100_000) + "50%\r99%\r\n\n\x1b[31mboom\x1b[0m\n")
            .unwrap();
        let lines = tail_of(path, own_uid()).unwrap();
        assert_eq!(lines[MAX_LINES - 4..].join(" "), "early 50% 99% boom");
        assert_eq!(tail_of(path, own_uid() + 1), None);
        assert_eq!(tail_of("/dev/zero", 0), None);
    }
}
