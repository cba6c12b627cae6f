//! slurm.conf without its node and partition definitions.
//!
//! `slurm_init` compiles a regular expression for each such line, and a status query uses
//! none of them. This follows `src/common/parse_config.c`; at anything that releases read
//! differently, or that could make the file's place matter, it gives up and says why.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt, path::Path};

const UNUSED_KEYS: [&[u8]; 4] = [b"NodeName", b"NodeSet", b"PartitionName", b"DownNodes"];
const MAX_INCLUDE_DEPTH: usize = 8;

/// The lines of a slurm.conf and of the files that it includes, apart from the unused ones.
#[derive(Default)]
pub struct ShortConf {
    text: Vec<u8>,
    /// The first key of each of those lines, with its value.
    pub settings: Vec<(String, String)>,
}

impl ShortConf {
    pub fn read(conf: &Path) -> Result<Self, String> {
        let mut kept = Self::default();
        append(conf, conf.parent().unwrap_or(conf), 0, &mut kept)?;
        Ok(kept)
    }

    /// The text that libslurm may read in place of the file.
    pub fn stand_in(&self) -> Result<&[u8], String> {
        let is_tls =
            |key: &str| key.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("TLS"));
        // A line may have further settings after its first.
        match self
            .settings
            .iter()
            .any(|(key, rest)| is_tls(key) || rest.split_ascii_whitespace().skip(1).any(is_tls))
        {
            true => Err("TLS looks for certificates beside it".to_owned()),
            false => Ok(&self.text),
        }
    }
}

fn append(
    file: &Path,
    main_folder: &Path,
    depth: usize,
    kept: &mut ShortConf,
) -> Result<(), String> {
    let refuse = |why: &str| format!("{}: {why}", file.display());
    // Reading a pipe would take its text from libslurm.
    if !file.is_file() {
        return Err(refuse("not a plain file"));
    }
    let text = fs::read(file).map_err(|error| refuse(&error.to_string()))?;
    if text.contains(&0) {
        return Err(refuse("it holds a NUL byte"));
    }

    let (mut rest, mut line) = (text.as_slice(), Vec::new());
    while !rest.is_empty() {
        let length =
            logical_line(rest, &mut line).ok_or_else(|| refuse("it ends in a continuation"))?;
        let raw;
        (raw, rest) = rest.split_at(length);
        if let Some(argument) = include_argument(&line) {
            let name =
                include_name(argument).ok_or_else(|| refuse("an Include is of an unusual form"))?;
            // Up to 22.05 a relative name starts from the including file; later, from slurm.conf.
            if name.is_relative() && file.parent() != Some(main_folder) {
                return Err(refuse("a relative Include is in another folder"));
            }
            if depth == MAX_INCLUDE_DEPTH {
                return Err(refuse("Includes nest too deeply"));
            }
            append(&main_folder.join(name), main_folder, depth + 1, kept)?;
            continue;
        }
        let mut parts = line.splitn(2, |&byte| byte == b'=').map(<[u8]>::trim_ascii);
        let key = parts.next().unwrap_or_default();
        if !UNUSED_KEYS.iter().any(|unused| unused.eq_ignore_ascii_case(key)) {
            kept.text.extend_from_slice(raw);
            kept.text.extend((!raw.ends_with(b"\n")).then_some(b'\n'));
            let owned = |bytes| String::from_utf8_lossy(bytes).into_owned();
            kept.settings.extend(parts.next().map(|value| (owned(key), owned(value))));
        }
    }
    Ok(())
}

/// Puts the first line of `text` in `line`, joined and without comments and escapes.
/// Returns the bytes that it spans, or `None` if its continuation is missing.
fn logical_line(text: &[u8], line: &mut Vec<u8>) -> Option<usize> {
    line.clear();
    let mut length = 0;
    loop {
        let rest = text.get(length..).filter(|rest| !rest.is_empty())?;
        let physical = &rest[..memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1)];
        length += physical.len();
        let comment =
            memchr::memchr_iter(b'#', physical).find(|&at| !ends_in_escape(&physical[..at]));
        let code = &physical[..comment.unwrap_or(physical.len())];
        match code.trim_ascii_end() {
            continued @ [joined @ .., _] if ends_in_escape(continued) => {
                line.extend_from_slice(joined)
            }
            _ => break line.extend_from_slice(code),
        }
    }
    if line.contains(&b'\\') {
        let mut escaped = false;
        line.retain(|&byte| {
            escaped = byte == b'\\' && !escaped;
            !escaped
        });
    }
    Some(length)
}

fn ends_in_escape(text: &[u8]) -> bool {
    text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

/// What follows the word `Include`, which Slurm knows only in the first column.
fn include_argument(line: &[u8]) -> Option<&[u8]> {
    let (word, argument) = line.split_at_checked("include".len())?;
    word.eq_ignore_ascii_case(b"include").then_some(argument)
}

/// One plain name with white space on both sides; without it, Slurm reads past the line's end.
fn include_name(argument: &[u8]) -> Option<&Path> {
    let name = argument.trim_ascii();
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"%*\"\\".contains(byte);
    let is_spaced =
        argument.first()?.is_ascii_whitespace() && argument.last()?.is_ascii_whitespace();
    (is_spaced && !name.is_empty() && name.iter().all(is_plain))
        .then(|| Path::new(OsStr::from_bytes(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shortens the first of `files`, after writing them all to a new folder.
    fn shortened(files: &[(&str, &str)]) -> Result<String, String> {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("sub")).unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let short = ShortConf::read(&folder.path().join(files[0].0))?;
        Ok(String::from_utf8(short.stand_in()?.to_vec()).unwrap())
    }

    #[test]
    fn drops_definitions_however_they_are_written() {
        let conf = "ClusterName=a\r\n  nodename = n1 \\ # more\n  CPUs=4\nNODESET=s Nodes=n1\n\
                    # NodeName=n2 \\\nSlurmctldPort=1\nPartitionName=p Nodes=s # \\\n\
                    MailProg=a\\#b \\\nNodeName=kept\nNodeName=n3 Reason=x\\\\\nNodeFeaturesPlugins=x";
        let kept = "ClusterName=a\r\n# NodeName=n2 \\\nSlurmctldPort=1\n\
                    MailProg=a\\#b \\\nNodeName=kept\nNodeFeaturesPlugins=x\n";
        assert_eq!(shortened(&[("slurm.conf", conf)]).unwrap(), kept);
    }

    #[test]
    fn includes_keep_their_place() {
        let files = [
            ("slurm.conf", "A=1\nINCLUDE one.conf # nodes\nD=4\n"),
            ("one.conf", "NodeName=n1\nB=2\ninclude \\\n sub/two.conf\n"),
            ("sub/two.conf", "PartitionName=p\nC=3"),
        ];
        assert_eq!(shortened(&files).unwrap(), "A=1\nB=2\nC=3\nD=4\n");
    }

    #[test]
    fn gives_up_on_what_it_cannot_be_sure_of() {
        for (conf, why) in [
            ("tlstype=tls/s2n\n", "TLS"),
            ("A=1 TLSType=tls/s2n\n", "TLS"),
            ("Include %c.conf\n", "unusual"),
            ("Include sub/*.conf\n", "unusual"),
            ("Include a b\n", "unusual"),
            ("Include sub/inner.conf", "unusual"),
            ("Include missing.conf\n", "not a plain file"),
            ("Include slurm.conf\n", "too deeply"),
            ("Include sub/inner.conf\n", "another folder"),
            ("NodeName=n1 \\\n", "continuation"),
            ("A=\0\n", "NUL"),
        ] {
            let files = [("slurm.conf", conf), ("sub/inner.conf", "Include other.conf\n")];
            let refusal = shortened(&files).unwrap_err();
            assert!(refusal.contains(why), "{conf:?}: {refusal}");
        }
    }
}
