//! Binary hunks: a whole file or a delta, deflated and written in base 85.

use std::io::Write;

use gix_zlib::stream::{deflate, inflate};
use gix_zlib::{Compression, Decompress};

use crate::put;
use crate::text::chomp;

/// Deflate cannot shrink data by more.
const BEST_RATIO: usize = 1032;

/// One direction of a binary patch.
pub struct BinaryHunk {
    is_delta: bool,
    data: Vec<u8>,
}

impl BinaryHunk {
    pub(super) fn decode(is_delta: bool, size: usize, lines: &[&[u8]]) -> Option<Self> {
        let deflated = wentle_base85::read_lines(lines.iter().map(|line| chomp(line)))?;
        let mut data = vec![0; size.min(deflated.len().saturating_mul(BEST_RATIO)) + 1];
        let length = inflate::read(&mut &deflated[..], &mut Decompress::new(), &mut data).ok()?;
        data.truncate(length);
        (length == size).then_some(Self { is_delta, data })
    }

    /// What it makes of `old`, unless it is a delta from something else.
    pub fn apply(&self, old: &[u8]) -> Option<Vec<u8>> {
        if self.is_delta { git_repo::apply_delta(old, &self.data).ok() } else { Some(self.data.clone()) }
    }
}

/// Writes a hunk that holds all of `content`.
pub fn write_literal(out: &mut Vec<u8>, content: &[u8]) {
    let mut deflater = deflate::Write::new(Vec::new(), Compression::BEST_SPEED);
    deflater.write_all(content).and_then(|()| deflater.flush()).expect("a vector takes any write");
    put!(out, "literal ", content.len(), "\n");
    wentle_base85::write_lines(out, &deflater.into_inner()).expect("a vector takes any write");
    out.push(b'\n');
}
