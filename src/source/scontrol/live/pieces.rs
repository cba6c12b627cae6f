//! Cuts scontrol's output into pieces of whole records, to be parsed while it is still printing,
//! and a piece into its records.

use std::io::{self, Read};

use memchr::{memchr_iter, memmem};

use crate::source::scontrol::Kind;

const PIECE_BYTES: usize = 64 * 1024;

pub struct Piece {
    pub bytes: Vec<u8>,
    pub first_line: usize,
}

/// Hands over all of `output`, in at least one piece.
pub fn read(mut output: impl Read, kind: Kind, mut hand_over: impl FnMut(Piece)) -> io::Result<()> {
    // The other kinds are too short to be worth cutting.
    let boundary: &[u8] = if kind == Kind::Job { b"\n\nJobId=" } else { b"\n\nNodeName=" };
    let is_cut = matches!(kind, Kind::Node | Kind::Job);
    let (mut bytes, mut first_line) = (Vec::new(), 1);
    loop {
        let searched = bytes.len();
        bytes.reserve(PIECE_BYTES);
        if output.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut bytes)? < PIECE_BYTES {
            hand_over(Piece { bytes, first_line });
            return Ok(());
        }
        if is_cut && let Some(blank) = memmem::rfind(&bytes[searched..], boundary) {
            let rest = bytes.split_off(searched + blank + 2);
            let lines = memchr_iter(b'\n', &bytes).count();
            hand_over(Piece { bytes, first_line });
            (bytes, first_line) = (rest, first_line + lines);
        }
    }
}

/// Each record of a piece, with its line. Slurm's sentence that there are none is an empty record.
pub fn records(kind: Kind, text: &str, first_line: usize) -> Vec<(&str, usize)> {
    let Some((first_key, none)) = kind.first_key_and_none() else {
        return Vec::from_iter((!text.is_empty()).then_some((text, first_line)));
    };
    // Free text may hold newlines, so where a blank line ends each record, only that counts.
    let gap = if text.ends_with("\n\n") && kind != Kind::License { "\n\n" } else { "\n" };
    let mut starts = Vec::new();
    for at in memmem::find_iter(text.as_bytes(), first_key) {
        if at == 0 || text[..at].ends_with(if starts.is_empty() { "\n" } else { gap }) {
            starts.push(at);
        }
    }
    if starts.is_empty() && text.contains(none) {
        return vec![("", first_line)];
    }
    let (mut line, mut counted) = (first_line, 0);
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let record = |(&start, end)| {
        line += memchr_iter(b'\n', &text.as_bytes()[counted..start]).count();
        counted = start;
        (&text[start..end], line)
    };
    starts.iter().zip(ends).map(record).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_start_at_records_and_lose_nothing() {
        let text: String =
            (0..9000).map(|id| format!("JobId={id} JobName=x\nJobId=y\n\n")).collect();
        let mut pieces = Vec::new();
        read(text.as_bytes(), Kind::Job, |piece| pieces.push(piece)).unwrap();
        assert!(pieces.len() > 2);
        for Piece { bytes, first_line } in &pieces {
            assert!(bytes.starts_with(format!("JobId={} ", (first_line - 1) / 3).as_bytes()));
        }
        assert!(pieces.iter().flat_map(|piece| &piece.bytes).eq(text.as_bytes()));
    }
}
