//! The commands that show binary files.

pub mod hexdump;
pub mod strings;
pub mod xxd;

/// Whether ASCII has a glyph or a space for this byte.
fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}
