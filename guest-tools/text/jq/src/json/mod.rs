//! JSON text, read and written.

mod lexer;
mod parser;
mod writer;

pub use lexer::{RECORD_SEPARATOR, unescape};
pub use parser::{Parser, parse_one};
pub use writer::{Colors, Style};

/// How deep values may nest in text. Working on them recurses.
const MAX_DEPTH: usize = 10_000;
