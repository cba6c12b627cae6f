//! clap's messages about wrong usage, made safe to print.

use clap::error::{ContextKind, ContextValue};

use crate::process::printable::{excerpt, printable};

/// A line of the message may hold the cause from a value's parser, which can quote the value too.
const MAX_LINE_CHARACTERS: usize = 300;

/// The message, with what it quotes of the arguments cut short and harmless to a terminal.
pub fn describe(mut error: clap::Error) -> String {
    let quoted =
        [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand];
    for kind in quoted {
        let Some(ContextValue::String(typed)) = error.get(kind) else { continue };
        let safe = excerpt(typed);
        if safe != *typed {
            error.insert(kind, ContextValue::String(safe));
            // The tips repeat the argument.
            error.remove(ContextKind::Suggested);
        }
    }
    let line = |line: &str| printable(line).chars().take(MAX_LINE_CHARACTERS).collect();
    error.render().to_string().lines().map(line).collect::<Vec<String>>().join("\n")
}
