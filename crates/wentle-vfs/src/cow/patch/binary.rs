//! The `literal` blocks of a git binary patch: a whole file, deflated, in base 85.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/// A line starts with a letter that counts its bytes: `A` is 1 and `z` is 52.
const LENGTHS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

pub(super) fn write_literal(
    output: &mut impl Write,
    len: u64,
    pieces: impl Iterator<Item = impl AsRef<[u8]>>,
) -> io::Result<()> {
    writeln!(output, "literal {len}")?;
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    for piece in pieces {
        encoder.write_all(piece.as_ref())?;
        let deflated = encoder.get_mut();
        let whole_lines = deflated.len() - deflated.len() % LENGTHS.len();
        write_lines(output, deflated.drain(..whole_lines).as_slice())?;
    }
    write_lines(output, &encoder.finish()?)?;
    writeln!(output)
}

fn write_lines(output: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    for line in bytes.chunks(LENGTHS.len()) {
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
