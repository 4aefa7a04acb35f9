//! From a pattern's text to a tree.

use crate::Options;
use crate::bracket::Bracket;
use crate::character::Character;

/// Groups nested deeper than this are taken literally, which bounds the recursion.
const MAX_DEPTH: u32 = 64;

#[derive(Debug)]
pub(crate) enum Node {
    One(Single),
    Star,
    /// An extglob group: the character before its `(`, and its alternatives.
    Group(u8, Vec<Vec<Node>>),
}

/// Matches one character.
#[derive(Debug)]
pub(crate) enum Single {
    /// Already folded, if case is ignored.
    Literal(Character),
    Any,
    Bracket(Box<Bracket>),
}

impl Single {
    #[inline]
    pub fn matches(&self, character: Character, nocase: bool) -> bool {
        match self {
            Self::Literal(literal) => *literal == character.folded(nocase),
            Self::Any => true,
            Self::Bracket(bracket) => bracket.matches(character),
        }
    }
}

pub(crate) fn parse(text: &[u8], options: Options) -> Vec<Node> {
    sequence(text, options, 0)
}

fn sequence(mut text: &[u8], mut options: Options, depth: u32) -> Vec<Node> {
    let mut nodes = Vec::with_capacity(text.len());
    let last_bracket = memchr::memrchr(b']', text).map_or(usize::MAX, |at| text.len() - at);
    loop {
        if let [kind @ (b'?' | b'*' | b'+' | b'@' | b'!'), b'(', inside @ ..] = text
            && options.extglob
            && depth < MAX_DEPTH
        {
            if let Some((alternatives, rest)) = split_group(inside, options) {
                let alternatives = alternatives.iter().map(|text| sequence(text, options, depth + 1));
                nodes.push(Node::Group(*kind, alternatives.collect()));
                text = rest;
                continue;
            }
            // Bash compares whatever follows an unclosed group as plain text.
            options.extglob = false;
        }
        let (node, rest) = match text {
            [b'*', rest @ ..] => (Node::Star, rest),
            [b'?', rest @ ..] => (Node::One(Single::Any), rest),
            [b'[', inside @ ..]
                if inside.len() >= last_bracket
                    && let Some((bracket, rest)) = Bracket::parse(inside, options) =>
            {
                (Node::One(Single::Bracket(Box::new(bracket))), rest)
            }
            _ => {
                let literal = text.strip_prefix(b"\\").filter(|rest| !rest.is_empty()).unwrap_or(text);
                let Some((character, length)) = Character::first(literal, options.utf8) else { return nodes };
                (Node::One(Single::Literal(character.folded(options.nocase))), &literal[length..])
            }
        };
        if !matches!((nodes.last(), &node), (Some(Node::Star), Node::Star)) {
            nodes.push(node);
        }
        text = rest;
    }
}

/// The alternatives of the group whose inside starts `text`, and what follows its `)`.
fn split_group(text: &[u8], options: Options) -> Option<(Vec<&[u8]>, &[u8])> {
    let (mut alternatives, mut start, mut at, mut open) = (Vec::new(), 0, 0, 0_usize);
    loop {
        let byte = *text.get(at)?;
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'[' => at = Bracket::parse(&text[at..], options).map_or(at, |(_, rest)| text.len() - rest.len()),
            b'(' => open += 1,
            b')' if open > 0 => open -= 1,
            b'|' | b')' if open == 0 => {
                alternatives.push(&text[start..at - 1]);
                start = at;
                if byte == b')' {
                    return Some((alternatives, &text[at..]));
                }
            }
            _ => {}
        }
    }
}
