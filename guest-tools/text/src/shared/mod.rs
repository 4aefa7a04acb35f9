//! What several of these commands need.

pub mod ends;
pub mod positions;
pub mod scratch;

/// Whether a byte separates fields, where no delimiter is given.
#[inline]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n')
}
