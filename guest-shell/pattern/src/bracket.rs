//! Bracket expressions.

use crate::Options;
use crate::character::Character;

/// `[...]`.
#[derive(Debug)]
pub(crate) struct Bracket {
    negated: bool,
    nocase: bool,
    ranges: Vec<(Character, Character)>,
    classes: Vec<fn(char) -> bool>,
}

impl Bracket {
    /// Parses from after the `[` to after the `]`, and returns what is left.
    pub fn parse(text: &[u8], options: Options) -> Option<(Self, &[u8])> {
        let negated = matches!(text.first(), Some(b'!' | b'^'));
        let mut bracket = Self { negated, nocase: options.nocase, ranges: Vec::new(), classes: Vec::new() };
        let mut rest = &text[usize::from(negated)..];
        // The first member may be `]`.
        loop {
            rest = bracket.parse_member(rest, options)?;
            if let [b']', rest @ ..] = rest {
                return Some((bracket, rest));
            }
        }
    }

    fn parse_member<'a>(&mut self, text: &'a [u8], options: Options) -> Option<&'a [u8]> {
        if let Some((name, rest)) = delimited(text, b':') {
            self.classes.extend(class(&crate::unescape(name)));
            return Some(rest);
        }
        let (low, rest) = endpoint(text, options)?;
        let (high, rest) = match rest {
            [b'-', after @ ..] if !after.starts_with(b"]") => endpoint(after, options)?,
            _ => (low, rest),
        };
        self.ranges.extend(low.zip(high));
        Some(rest)
    }

    pub fn matches(&self, character: Character) -> bool {
        let folded = character.folded(self.nocase);
        let is_member = self.ranges.iter().any(|&(low, high)| (low..=high).contains(&folded))
            || matches!(character, Character::Valid(valid) if self.classes.iter().any(|class| class(valid)));
        is_member != self.negated
    }
}

/// The inside of `[:name:]`, `[.c.]` or `[=c=]`, by its `mark`, and what follows.
fn delimited(text: &[u8], mark: u8) -> Option<(&[u8], &[u8])> {
    const LONGEST_NAME: usize = 32;
    let inside = text.strip_prefix(&[b'[', mark])?;
    let length = inside.windows(2).take(LONGEST_NAME).position(|pair| pair == [mark, b']'])?;
    Some((&inside[..length], &inside[length + 2..]))
}

/// A member that can end a range (`None` for an unknown collating symbol), and what follows.
fn endpoint(text: &[u8], options: Options) -> Option<(Option<Character>, &[u8])> {
    if let Some((name, rest)) = delimited(text, b'.').or_else(|| delimited(text, b'=')) {
        let single = Character::first(name, options.utf8).filter(|&(_, length)| length == name.len());
        return Some((single.map(|(character, _)| character.folded(options.nocase)), rest));
    }
    let text = text.strip_prefix(b"\\").unwrap_or(text);
    let (character, length) = Character::first(text, options.utf8)?;
    Some((Some(character.folded(options.nocase)), &text[length..]))
}

fn class(name: &[u8]) -> Option<fn(char) -> bool> {
    Some(match name {
        b"alnum" => is_alnum,
        b"alpha" => char::is_alphabetic,
        b"ascii" => |c| c.is_ascii(),
        b"blank" => |c| c == '\t' || is_space(c) && !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}'),
        b"cntrl" => char::is_control,
        b"digit" => |c| c.is_ascii_digit(),
        b"graph" => is_graph,
        b"lower" => char::is_lowercase,
        b"print" => |c| !c.is_control(),
        b"punct" => |c| is_graph(c) && !is_alnum(c),
        b"space" => is_space,
        b"upper" => char::is_uppercase,
        b"word" => |c| c == '_' || is_alnum(c),
        b"xdigit" => |c| c.is_ascii_hexdigit(),
        _ => return None,
    })
}

fn is_alnum(c: char) -> bool {
    c.is_alphabetic() || c.is_ascii_digit()
}

/// As in glibc, the no-break spaces do not count.
fn is_space(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

fn is_graph(c: char) -> bool {
    !c.is_control() && !is_space(c)
}
