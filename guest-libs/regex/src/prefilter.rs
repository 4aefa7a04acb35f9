//! Finding, many bytes at a time, text that every match must hold.

use memchr::memmem::Finder;

use crate::text;
use crate::tree::Node;

const MAX_NEEDLES: usize = 8;
/// How many positions are probed at once.
const LANES: usize = 32;

/// Literal text. With `fold` it is in lower case, and its ASCII letters match in either.
#[derive(Default)]
pub struct Needle {
    bytes: Vec<u8>,
    fold: bool,
}

pub enum Prefilter {
    Byte(u8),
    Text(Box<Finder<'static>>),
    AnyOf(Vec<Needle>),
}

impl Prefilter {
    pub fn new(root: &Node) -> Option<Self> {
        let mut needles = required(root)?;
        Some(match &mut needles[..] {
            [Needle { bytes, fold: false }] => match bytes[..] {
                [byte] => Self::Byte(byte),
                _ => Self::Text(Box::new(Finder::new(bytes).into_owned())),
            },
            _ => Self::AnyOf(needles),
        })
    }

    /// The one string that it looks for, if there is just one.
    pub fn text(&self) -> Option<&[u8]> {
        match self {
            Self::Byte(byte) => Some(std::slice::from_ref(byte)),
            Self::Text(finder) => Some(finder.needle()),
            Self::AnyOf(_) => None,
        }
    }

    /// Where the first needle starts.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Byte(byte) if text.len() < 16 => text.iter().position(|other| other == byte),
            Self::Byte(byte) => memchr::memchr(*byte, text),
            Self::Text(finder) => finder.find(text),
            Self::AnyOf(needles) => find_any(needles, text),
        }
    }
}

fn find_any(needles: &[Needle], text: &[u8]) -> Option<usize> {
    (0..text.len()).step_by(LANES).find_map(|start| {
        let candidates = needles.iter().filter(|needle| needle.may_start_in_lanes(&text[start..]));
        candidates.filter_map(|needle| needle.find_in_lanes(&text[start..])).min().map(|at| start + at)
    })
}

impl Needle {
    /// Compares three of its bytes at `LANES` positions, in a loop that the compiler turns into SIMD.
    #[inline(always)]
    fn may_start_in_lanes(&self, text: &[u8]) -> bool {
        let last = self.bytes.len() - 1;
        let Some(text) = text.get(..last + LANES) else { return true };
        let probe = |offset: usize| (&text[offset..offset + LANES], self.bytes[offset] | 0x20);
        let probes = [probe(0), probe(last / 2), probe(last)];
        let hit =
            |lane: usize| probes.iter().fold(true, |all, (row, byte)| all & (row[lane] | 0x20 == *byte));
        (0..LANES).fold(false, |any, lane| any | hit(lane))
    }

    fn find_in_lanes(&self, text: &[u8]) -> Option<usize> {
        let same = |(a, b): (&u8, &u8)| if self.fold { a.to_ascii_lowercase() == *b } else { a == b };
        text.windows(self.bytes.len()).take(LANES).position(|window| window.iter().zip(&self.bytes).all(same))
    }
}

/// Needles of which every match of `node` holds at least one.
fn required(node: &Node) -> Option<Vec<Needle>> {
    match node {
        Node::Char { .. } | Node::Concat(_) => {
            let is_char = |node: &Node| matches!(node, Node::Char { .. });
            let runs = node.sequence().chunk_by(|a, b| is_char(a) && is_char(b));
            let choices = runs
                .filter_map(|run| if is_char(&run[0]) { Some(vec![join(run)]) } else { required(&run[0]) });
            choices.max_by_key(|needles| rarity(needles))
        }
        Node::Alternate(nodes) => nodes.iter().try_fold(Vec::new(), |mut all, node| {
            all.extend(required(node)?);
            (all.len() <= MAX_NEEDLES).then_some(all)
        }),
        Node::Repeat { node, min: 1.., .. } | Node::Group(_, node) | Node::Atomic(node) => required(node),
        Node::Around { negated: false, behind: false, node } => required(node),
        _ => None,
    }
}

/// A guess at how seldom the needles occur, and how cheaply they are found.
fn rarity(needles: &[Needle]) -> usize {
    let shortest = needles.iter().map(|needle| needle.bytes.len()).min().unwrap_or(0);
    shortest.min(8) * MAX_NEEDLES - needles.len()
}

fn join(characters: &[Node]) -> Needle {
    let mut needle = Needle::default();
    for node in characters {
        if let Node::Char { c, fold } = *node {
            text::encode(c, &mut needle.bytes);
            needle.fold |= fold;
        }
    }
    if needle.fold {
        needle.bytes.make_ascii_lowercase();
    }
    needle
}
