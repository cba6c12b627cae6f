//! Recognises what people paste along with scontrol's text, or in its place.

use super::blocks::Line;

/// Drops the text around a snapshot, such as the login banner that `ssh host cinfo snapshot` keeps.
pub fn without_banner(text: &str) -> &str {
    let key = memchr::memmem::find(text.as_bytes(), b"\"cinfo_snapshot\"");
    let start = key.and_then(|key| text[..key].trim_end().strip_suffix('{'));
    // A job's or a node's own text could hold a snapshot.
    let is_banner = |before: &&str| !["JobId=", "NodeName="].iter().any(|key| before.contains(key));
    let Some(banner) = start.filter(is_banner) else { return text };
    let text = &text[banner.len()..];
    match text.rfind('}').map(|end| text.split_at(end + 1)) {
        Some((snapshot, after)) if !after.contains(['{', '"']) => snapshot,
        _ => text,
    }
}

/// Such as `$ sinfo` or `(base) [me@login ~]$`.
pub fn is_prompt(line: &str) -> bool {
    let mut signs =
        line.match_indices(['$', '#', '%']).map(|(at, _)| at).take_while(|&at| at < 100);
    signs.find(|&at| line[at + 1..].chars().next().is_none_or(|next| next == ' ')).is_some_and(
        |at| {
            let before = &line[..at];
            !before.contains('=') && (before.contains('@') || !before.trim_end().contains(' '))
        },
    )
}

/// The first line of what sinfo or squeue prints.
pub fn is_table_heading(line: &str) -> bool {
    let headings = ["PARTITION", "NODELIST", "HOSTNAMES", "AVAIL", "STATE", "NODES", "JOBID"];
    let words = line.split(|c: char| c.is_whitespace() || c == '|').take(20);
    words.filter(|word| headings.contains(word)).count() > 1
}

/// Why a line outside the records shows that some of them are lost.
pub fn sign_of_loss(line: &str) -> Option<&'static str> {
    let holds = |key| line.contains(key);
    if line.starts_with("slurm_load_") || line.starts_with("scontrol: fatal") {
        Some("this is an error from scontrol, so records are missing; save the output again")
    } else if holds("\x1b") && holds("NodeName") && holds("CoresPerSocket") {
        Some("this record holds terminal colour codes; save scontrol's output as it is")
    } else if [" CPUTot=", " TotalCPUs=", " JobState="].into_iter().any(holds) {
        Some("this record is cut off or has text before it; save scontrol's output as it is")
    } else {
        None
    }
}

/// For a line before the first record.
pub fn sign_of_lost_start(line: &Line) -> Option<&'static str> {
    let cause = "this is the middle of a record whose start is cut off; save the whole output";
    (line.key.is_some() && line.indent > 0).then_some(cause)
}

/// What a text without any record is instead, and the line that shows it.
pub fn identify(text: &str) -> (usize, String) {
    let identified = (1..).zip(text.lines().map(Line::new)).find_map(|(number, line)| {
        let cause = match line.text {
            text if text == "[" || text.starts_with('{') || text.starts_with("[{") => {
                "this is JSON, which cinfo does not read; save `scontrol -d show node` without --json"
            }
            _ if line.is_of_slurm_conf() => {
                "this is slurm.conf, which does not say what is in use; save the output of \
                 `scontrol -d show node` and `scontrol show partition` instead"
            }
            text if is_table_heading(text) => {
                "this is sinfo or squeue output; save `scontrol -d show node` instead"
            }
            text => sign_of_lost_start(&line).or(sign_of_loss(text))?,
        };
        Some((number, cause.to_owned()))
    });
    let cause = match text.trim() {
        "" => "the input is empty",
        _ => "no scontrol record is here or below",
    };
    identified.unwrap_or((1, format!("{cause}; expected the output of `scontrol -d show node`")))
}
