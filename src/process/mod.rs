//! What belongs to the whole process: signals, the exit, the standard streams and the terminal.

pub mod cleanup;
pub mod diagnostics;
pub mod input;
pub mod memory;
pub mod printable;
pub mod replace;
pub mod stdout;
pub mod stop;
