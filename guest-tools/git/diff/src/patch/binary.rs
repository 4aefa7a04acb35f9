//! Binary hunks: a whole file or a delta, deflated and written in base 85.

use std::io::Write;

use gix_zlib::stream::{deflate, inflate};
use gix_zlib::{Compression, Decompress};

use crate::put;
use crate::text::chomp;

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/// A line opens with a letter for the number of bytes on it, so it holds this many at most.
const LINE: usize = 52;
/// Deflate cannot shrink data by more.
const BEST_RATIO: usize = 1032;

/// One direction of a binary patch.
pub struct BinaryHunk {
    is_delta: bool,
    data: Vec<u8>,
}

impl BinaryHunk {
    pub(super) fn decode(is_delta: bool, size: usize, lines: &[&[u8]]) -> Option<Self> {
        let value = |digit: u8| memchr::memchr(digit, DIGITS);
        let mut deflated = Vec::new();
        for line in lines {
            let (&letter, groups) = chomp(line).split_first()?;
            let length =
                value(letter)?.checked_sub(9).filter(|length| length.div_ceil(4) * 5 == groups.len())?;
            let end = deflated.len() + length;
            for group in groups.chunks(5) {
                let word = group
                    .iter()
                    .try_fold(0u32, |word, &digit| word.checked_mul(85)?.checked_add(value(digit)? as u32));
                deflated.extend(word?.to_be_bytes());
            }
            deflated.truncate(end);
        }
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
    for line in deflater.into_inner().chunks(LINE) {
        out.push(DIGITS[9 + line.len()]);
        for group in line.chunks(4) {
            let word = (0..4).fold(0, |word, at| word << 8 | u32::from(*group.get(at).unwrap_or(&0)));
            out.extend((0..5).rev().map(|place| DIGITS[(word / 85u32.pow(place) % 85) as usize]));
        }
        out.push(b'\n');
    }
    out.push(b'\n');
}
