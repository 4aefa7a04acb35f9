//! The instructions that make a packed object out of another. gitoxide applies them only within a mapped pack.

use std::io;

/// The object that `delta` makes of `base`.
pub fn apply(base: &[u8], mut delta: &[u8]) -> io::Result<Vec<u8>> {
    let corrupt = || io::Error::other("corrupt delta");
    let (base_size, size) = read_size(&mut delta).zip(read_size(&mut delta)).ok_or_else(corrupt)?;
    let mut result = super::buffer(size)?;
    while !delta.is_empty() {
        let piece = next_piece(base, &mut delta).filter(|piece| piece.len() <= size as usize - result.len());
        result.extend_from_slice(piece.ok_or_else(corrupt)?);
    }
    if base.len() as u64 == base_size && result.len() as u64 == size { Ok(result) } else { Err(corrupt()) }
}

/// The size of the object that `delta` makes, for which its first 20 bytes are enough.
pub fn result_size(mut delta: &[u8]) -> Option<u64> {
    read_size(&mut delta).and_then(|_| read_size(&mut delta))
}

fn read_size(delta: &mut &[u8]) -> Option<u64> {
    let mut size = 0;
    for shift in (0..64).step_by(7) {
        let byte = *delta.split_off_first()?;
        size |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(size);
        }
    }
    None
}

/// Decodes one instruction: literal bytes, or a range of `base` whose nonzero bytes of offset and length follow.
fn next_piece<'a, 'delta: 'a>(base: &'a [u8], delta: &mut &'delta [u8]) -> Option<&'a [u8]> {
    let opcode = *delta.split_off_first()?;
    if opcode < 0x80 {
        return delta.split_off(..usize::from(opcode)).filter(|literal| !literal.is_empty());
    }
    let mut fields = [0; 8];
    for (bit, field) in fields[..7].iter_mut().enumerate() {
        if opcode & (1 << bit) != 0 {
            *field = *delta.split_off_first()?;
        }
    }
    let fields = u64::from_le_bytes(fields);
    let (offset, length) = (fields as u32 as usize, (fields >> 32) as usize);
    base.get(offset..)?.get(..if length == 0 { 0x10000 } else { length })
}

#[cfg(test)]
mod tests {
    use super::apply;

    #[test]
    fn copies_and_inserts() {
        assert_eq!(apply(b"abcdef", b"\x06\x05\x91\x02\x03\x02xy").unwrap(), b"cdexy");
    }

    #[test]
    fn rejects_what_does_not_add_up() {
        let wrong: [&[u8]; 5] =
            [b"", b"\x05\x01\x01x", b"\x06\x01\x02xy", b"\x06\x09\x90\x09", b"\x06\x01\x00"];
        for delta in wrong {
            assert!(apply(b"abcdef", delta).is_err(), "{delta:?}");
        }
    }
}
