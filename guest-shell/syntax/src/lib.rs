//! The syntax of bash 5.2: a tree, a parser and a printer, all on bytes. The crate does no I/O.
//!
//! As in bash, a word is read twice. The `lexer` finds where it ends, asking for more lines if a quote is
//! open and handing each `$( )` to the `grammar`. Then `words` takes the finished text apart by the rules of
//! its place (argument, pattern, assignment...). Substitutions parsed on the first pass are remembered by
//! position, so no command is parsed twice and the work is linear in the script's size.
//!
//! [`Parser`] reads scripts. The `parse_*` functions read text that only exists at run time.

mod arith;
mod brace;
mod error;
mod fragment;
mod grammar;
mod lexer;
mod parser;
pub mod print;
pub mod quote;
mod symbol;
#[cfg(test)]
mod tests;
mod tree;
mod words;

pub use arith::parse_arith;
pub use brace::{BraceItem, Braces};
pub use error::{ErrorKind, SyntaxError};
pub use fragment::*;
pub use parser::{Parser, Source, parse_script};
pub use symbol::Symbol;
pub use tree::*;

/// How deep commands, expansions and expressions may nest.
pub const MAX_NESTING: u32 = 256;

/// The reserved words, for `type` and `compgen -k`.
pub const KEYWORDS: [&str; 22] = [
    "if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done",
    "in", "function", "time", "{", "}", "!", "[[", "]]", "coproc",
];

/// The shell options that change how text is parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// `shopt -s extglob`.
    pub extglob: bool,
    /// `set -o posix`.
    pub posix: bool,
    /// Whether `#` starts a comment: false only when interactive and without `interactive_comments`.
    pub comments: bool,
    /// Whether the locale is UTF-8, for `$'\u00e9'`.
    pub utf8: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { extglob: false, posix: false, comments: true, utf8: true }
    }
}

/// Whether `text` is a valid variable name.
pub fn is_name(text: &[u8]) -> bool {
    !text.is_empty() && name_length(text) == text.len()
}

/// The length of the variable name that `text` starts with, or 0.
fn name_length(text: &[u8]) -> usize {
    if text.first().is_some_and(u8::is_ascii_digit) {
        return 0;
    }
    text.iter().take_while(|&&byte| is_name_byte(byte)).count()
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
