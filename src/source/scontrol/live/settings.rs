//! Reads `scontrol show config` only as far as the settings go.
//!
//! After them scontrol pings every controller (`_print_config`). A frozen backup would hold it up
//! for `MessageTimeout`, and under `rl_enable` the ping can fail it.

use std::io::{self, BufRead, BufReader, Read};

use rustix::io::Errno;

use crate::source::scontrol::config::LAST_KEY;

/// The text, and whether it reaches the last setting of slurm.conf.
pub fn read(output: impl Read) -> io::Result<(Vec<u8>, bool)> {
    let (mut output, mut text) = (BufReader::new(output), Vec::new());
    loop {
        let start = text.len();
        match output.read_until(b'\n', &mut text) {
            Ok(0) => return Ok((text, false)),
            Ok(_) if text[start..].starts_with(LAST_KEY.as_bytes()) && text.ends_with(b"\n") => {
                return Ok((text, true));
            }
            Ok(_) => {}
            Err(error) if Errno::from_io_error(&error) == Some(Errno::IO) => {
                return Ok((text, false));
            }
            Err(error) => return Err(error),
        }
    }
}
