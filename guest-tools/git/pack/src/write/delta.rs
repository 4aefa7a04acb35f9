//! Making the instructions that turn one object into another.

use std::rc::Rc;

/// The shortest run that is looked up.
const BLOCK: usize = 16;
/// The most that one instruction copies, as every git can read it.
const MAX_COPY: usize = 0x10000;
/// The most that one instruction inserts.
const MAX_INSERT: usize = 0x7f;

/// An object that others may be described by.
pub struct Base {
    data: Rc<Vec<u8>>,
    /// For each hash, one more than the offset of a block that has it, or 0.
    blocks: Vec<u32>,
    shift: u32,
}

impl Base {
    /// `data` must be shorter than 4 GiB.
    pub fn new(data: Rc<Vec<u8>>) -> Self {
        let slots = (data.len() / BLOCK * 2).next_power_of_two().max(2);
        let (mut blocks, shift) = (vec![0; slots], u64::BITS - slots.ilog2());
        // Backwards, so that the first of equal blocks stays, from which a match can run longest.
        for (number, block) in data.as_chunks().0.iter().enumerate().rev() {
            blocks[slot(block, shift)] = (number * BLOCK + 1) as u32;
        }
        Self { data, blocks, shift }
    }

    /// The delta that makes `target`, unless it would be longer than `limit`.
    pub fn delta(&self, target: &[u8], limit: usize) -> Option<Vec<u8>> {
        let (base, mut delta) = (self.data.as_slice(), Vec::new());
        put_size(&mut delta, base.len());
        put_size(&mut delta, target.len());
        // The bytes from `done` to `at` have no match yet.
        let (mut done, mut at) = (0, 0);
        while let Some(block) = target[at..].first_chunk() {
            let from = (self.blocks[slot(block, self.shift)] as usize).checked_sub(1);
            let Some(from) = from.filter(|&from| base[from..].first_chunk() == Some(block)) else {
                at += 1;
                if delta.len() + at - done > limit + BLOCK {
                    return None;
                }
                continue;
            };
            let before = base[..from].iter().rev().zip(target[done..at].iter().rev());
            let back = before.take_while(|(a, b)| a == b).count();
            let length = common_prefix(&base[from..], &target[at..]);
            put_insert(&mut delta, &target[done..at - back]);
            put_copy(&mut delta, from - back, back + length);
            at += length;
            done = at;
        }
        put_insert(&mut delta, &target[done..]);
        (delta.len() <= limit).then_some(delta)
    }
}

fn slot(block: &[u8; BLOCK], shift: u32) -> usize {
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    let block = u128::from_le_bytes(*block);
    let low = (block as u64).wrapping_mul(SPREAD).rotate_left(32);
    ((low ^ (block >> 64) as u64).wrapping_mul(SPREAD) >> shift) as usize
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let whole = 8 * words.take_while(|(a, b)| a == b).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}

fn put_size(delta: &mut Vec<u8>, mut size: usize) {
    while size > 0x7f {
        delta.push(size as u8 | 0x80);
        size >>= 7;
    }
    delta.push(size as u8);
}

fn put_insert(delta: &mut Vec<u8>, bytes: &[u8]) {
    for piece in bytes.chunks(MAX_INSERT) {
        delta.push(piece.len() as u8);
        delta.extend_from_slice(piece);
    }
}

/// Each instruction has a bit for each byte of its offset and length that is not 0. A length of 0 means [`MAX_COPY`].
fn put_copy(delta: &mut Vec<u8>, from: usize, length: usize) {
    for start in (0..length).step_by(MAX_COPY) {
        let fields = (from + start) as u64 | (((length - start).min(MAX_COPY) % MAX_COPY) as u64) << 32;
        let opcode = delta.len();
        delta.push(0x80);
        for (bit, byte) in fields.to_le_bytes().into_iter().enumerate().filter(|(_, byte)| *byte != 0) {
            delta[opcode] |= 1 << bit;
            delta.push(byte);
        }
    }
}
