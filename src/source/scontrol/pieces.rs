//! scontrol's output in runs of whole records, so that it is parsed while scontrol still prints.

use std::io::{self, Read};

use memchr::{memchr_iter, memmem::rfind};

use super::kind::Kind;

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
        if is_cut && let Some(blank) = rfind(&bytes[searched..], boundary) {
            let rest = bytes.split_off(searched + blank + 2);
            let lines = memchr_iter(b'\n', &bytes).count();
            hand_over(Piece { bytes, first_line });
            (bytes, first_line) = (rest, first_line + lines);
        }
    }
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
