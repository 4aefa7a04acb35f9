//! The base 85 lines of git's binary patches.
//!
//! A line starts with a letter that counts its bytes, and has five digits for every four of them. The `base85` crate
//! has the same digits, but is under the MPL.

use std::io::{self, Write};

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/// `A` counts 1 and `z` counts 52.
const LENGTHS: &[u8; LINE_BYTES] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The most bytes that one line holds.
pub const LINE_BYTES: usize = 52;

/// The value of each digit.
const VALUES: [Option<u8>; 256] = {
    let (mut values, mut value) = ([None; 256], 0);
    while value < DIGITS.len() {
        values[DIGITS[value] as usize] = Some(value as u8);
        value += 1;
    }
    values
};

/// Writes `bytes` as lines, all of them full but the last.
pub fn write_lines(output: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    for line in bytes.chunks(LINE_BYTES) {
        output.write_all(&[LENGTHS[line.len() - 1]])?;
        for group in line.chunks(4) {
            let mut padded = [0; 4];
            padded[..group.len()].copy_from_slice(group);
            let value = u32::from_be_bytes(padded);
            output
                .write_all(&[4, 3, 2, 1, 0].map(|place| DIGITS[(value / 85_u32.pow(place) % 85) as usize]))?;
        }
        output.write_all(b"\n")?;
    }
    Ok(())
}

/// The bytes of `lines`, which have no newlines, unless one is malformed.
pub fn read_lines<'a>(lines: impl IntoIterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for line in lines {
        let (letter, groups) = line.split_first()?;
        let length = LENGTHS.iter().position(|known| known == letter)? + 1;
        if groups.len() != length.div_ceil(4) * 5 {
            return None;
        }
        let end = bytes.len() + length;
        for group in groups.chunks(5) {
            let value = group.iter().try_fold(0_u32, |value, digit| {
                value.checked_mul(85)?.checked_add(VALUES[usize::from(*digit)]?.into())
            });
            bytes.extend(value?.to_be_bytes());
        }
        bytes.truncate(end);
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(bytes: &[u8]) -> String {
        let mut text = Vec::new();
        write_lines(&mut text, bytes).unwrap();
        String::from_utf8(text).unwrap()
    }

    #[test]
    fn an_empty_deflated_file_is_written_as_git_writes_it() {
        assert_eq!(encode(b"\x78\x01\x03\0\0\0\0\x01"), "HcmV?d00001\n");
    }

    #[test]
    fn any_length_reads_back() {
        let bytes: Vec<u8> = (0..=255).rev().collect();
        for length in 0..=bytes.len() {
            let text = encode(&bytes[..length]);
            assert_eq!(read_lines(text.lines().map(str::as_bytes)).unwrap(), bytes[..length]);
        }
    }

    #[test]
    fn a_malformed_line_is_refused() {
        for line in ["", "9", "A0000", "E00000", "A0000\"", "D~~~~~"] {
            assert_eq!(read_lines([line.as_bytes()]), None, "{line}");
        }
    }
}
