//! The parsed form of a pattern, whatever its dialect.
#![cfg_attr(not(feature = "perl"), allow(dead_code, reason = "only Perl's syntax builds some nodes"))]

use crate::set::Set;
use crate::text::{self, Char, Look};

pub const UNBOUNDED: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// One character. With `fold`, it is a lower-case ASCII letter that also stands for its capital.
    Char {
        c: Char,
        fold: bool,
    },
    Set(Box<Set>),
    Look(Look),
    Concat(Vec<Node>),
    Alternate(Vec<Node>),
    Repeat {
        node: Box<Node>,
        min: u32,
        max: u32,
        greedy: bool,
    },
    Group(u32, Box<Node>),
    Backref {
        group: u32,
        fold: bool,
    },
    /// Once it has matched, no other way through it is tried.
    Atomic(Box<Node>),
    Around {
        behind: bool,
        negated: bool,
        node: Box<Node>,
    },
    /// `\K`: the reported match starts here.
    Keep,
    /// `(*SKIP)`: if what follows fails, so does every match that starts before this position.
    Skip,
    /// `\G`: holds where the search began.
    SearchStart,
    /// Matches a group's pattern again; 0 is the whole pattern.
    Call(u32),
    /// Holds if the group has matched.
    IsSet(u32),
}

impl Node {
    pub fn literal(c: Char, ignore_case: bool) -> Self {
        let [upper, lower] = if ignore_case { text::cases(c) } else { [c, c] };
        if upper == lower || c < 128 {
            return Self::Char { c: lower, fold: upper != lower };
        }
        let mut set = Set::default();
        set.add_range(lower, lower);
        set.fold();
        Self::set(set)
    }

    pub fn set(set: Set) -> Self {
        Self::Set(Box::new(set))
    }

    pub fn concat(mut nodes: Vec<Self>) -> Self {
        if nodes.len() == 1 { nodes.remove(0) } else { Self::Concat(nodes) }
    }

    pub fn alternate(mut nodes: Vec<Self>) -> Self {
        if nodes.len() == 1 { nodes.remove(0) } else { Self::Alternate(nodes) }
    }

    /// The nodes that match one after another.
    pub fn sequence(&self) -> &[Self] {
        match self {
            Self::Concat(nodes) => nodes,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Concat(nodes) | Self::Alternate(nodes) => nodes,
            Self::Repeat { node, .. }
            | Self::Group(_, node)
            | Self::Atomic(node)
            | Self::Around { node, .. } => std::slice::from_ref(node),
            _ => &[],
        }
    }

    pub fn find_group(&self, index: u32) -> Option<&Self> {
        match self {
            Self::Group(own, node) if *own == index => Some(node),
            _ => self.children().iter().find_map(|node| node.find_group(index)),
        }
    }

    /// The fewest and the most characters that it can match.
    pub fn width(&self) -> (u32, u32) {
        let widths = self.children().iter().map(Self::width);
        match self {
            Self::Char { .. } | Self::Set(_) => (1, 1),
            Self::Look(_)
            | Self::Around { .. }
            | Self::Keep
            | Self::Skip
            | Self::SearchStart
            | Self::IsSet(_) => (0, 0),
            Self::Backref { .. } | Self::Call(_) => (0, UNBOUNDED),
            Self::Alternate(_) => widths.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default(),
            Self::Repeat { node, min, max, .. } => {
                let (least, most) = node.width();
                (least.saturating_mul(*min), most.saturating_mul(*max))
            }
            _ => widths.fold((0, 0), |a, b| (a.0.saturating_add(b.0), a.1.saturating_add(b.1))),
        }
    }

    /// Whether every match starts at the start of the text.
    pub fn is_anchored(&self) -> bool {
        match self {
            Self::Look(look) => *look == Look::TextStart,
            Self::Concat(nodes) => nodes.first().is_some_and(Self::is_anchored),
            Self::Alternate(nodes) => nodes.iter().all(Self::is_anchored),
            Self::Group(_, node) | Self::Atomic(node) => node.is_anchored(),
            _ => false,
        }
    }

    fn as_char(&self) -> Option<(Char, bool)> {
        if let Self::Char { c, fold } = *self { Some((c, fold)) } else { None }
    }

    /// The alternation of `branches` in any order, with common literal prefixes shared, so that a list of
    /// thousands of words keeps few threads alive.
    pub fn trie(branches: &[Self]) -> Self {
        let mut sequences: Vec<_> = branches.iter().map(Self::sequence).collect();
        Self::share_prefixes(&mut sequences, 32)
    }

    fn share_prefixes(sequences: &mut [&[Self]], depth_left: u32) -> Self {
        let head = |sequence: &&[Self]| sequence.first().and_then(Self::as_char);
        sequences.sort_unstable_by_key(head);
        let shares = |a: &&[Self], b: &&[Self]| depth_left > 0 && head(a).is_some() && head(a) == head(b);
        let branches = sequences.chunk_by_mut(shares).map(|family| {
            if let [only] = family {
                return Self::Concat(only.to_vec());
            }
            let first = family[0][0].clone();
            family.iter_mut().for_each(|sequence| *sequence = &sequence[1..]);
            Self::Concat(vec![first, Self::share_prefixes(family, depth_left - 1)])
        });
        Self::alternate(branches.collect())
    }
}
