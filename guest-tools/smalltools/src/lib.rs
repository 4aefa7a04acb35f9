//! Small utilities that Linux systems get from util-linux, procps and packages of their own.

#![cfg(target_arch = "wasm32")]

pub mod column;
pub mod envsubst;
pub mod file;
pub mod getopt;
pub mod hexdump;
pub mod iconv;
pub mod processes;
pub mod python;
pub mod rev;
pub mod strings;
pub mod tree;
pub mod which;
pub mod xxd;

use toolkit::{Error, Result};

/// Reads a number as C's `strtol` does in base 0, or else a size with a unit.
fn c_number(text: &[u8], what: &str) -> Result<u64> {
    let shown = String::from_utf8_lossy(text);
    let number = match text {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&shown[2..], 16).ok(),
        [b'0', b'0'..=b'9', ..] => u64::from_str_radix(&shown, 8).ok(),
        _ => toolkit::number::parse_size(text).ok(),
    };
    number.ok_or_else(|| Error::new(format!("invalid {what}: '{shown}'")))
}

/// Like [`c_number`], for a count of things in memory.
fn c_count(text: &[u8], what: &str) -> Result<usize> {
    c_number(text, what).map(|count| count.min(i32::MAX as u64) as usize)
}

/// Whether ASCII has a glyph or a space for this byte.
fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}
