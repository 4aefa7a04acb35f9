//! The `literal` blocks of a git binary patch: a whole file, deflated, in base 85.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use wentle_base85::{LINE_BYTES, write_lines};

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
        let whole_lines = deflated.len() - deflated.len() % LINE_BYTES;
        write_lines(output, deflated.drain(..whole_lines).as_slice())?;
    }
    write_lines(output, &encoder.finish()?)?;
    writeln!(output)
}
