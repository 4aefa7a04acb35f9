//! Sort keys: which part of a line counts, and how two such parts compare.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};

use command::quote;
use gnu_options::scan::{take_byte, take_while};

use super::order::{self, Number};
use crate::shared::is_blank;

/// How a key's text is understood.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Text,
    Numeric,
    General,
    Human,
    Month,
    Version,
    Random,
}

const ORDERS: [(u8, Order); 6] = [
    (b'g', Order::General),
    (b'h', Order::Human),
    (b'M', Order::Month),
    (b'n', Order::Numeric),
    (b'R', Order::Random),
    (b'V', Order::Version),
];

/// The one-letter options that apply to a key, or to all keys that have none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub order: Order,
    pub skip_start_blanks: bool,
    pub skip_end_blanks: bool,
    pub fold_case: bool,
    pub only_words: bool,
    pub only_printable: bool,
    pub reverse: bool,
}

impl Style {
    /// Applies an option letter other than `b`. Returns false if it is none.
    pub fn set(&mut self, letter: u8) -> Result<bool, String> {
        match letter {
            b'd' => self.only_words = true,
            b'f' => self.fold_case = true,
            b'i' => self.only_printable = true,
            b'r' => self.reverse = true,
            _ => {
                let Some(&(_, order)) = ORDERS.iter().find(|entry| entry.0 == letter) else {
                    return Ok(false);
                };
                if self.order != Order::Text && self.order != order {
                    let both = ORDERS.iter().filter(|entry| entry.1 == order || entry.1 == self.order);
                    let letters: String = both.map(|entry| entry.0 as char).collect();
                    return Err(format!("options '-{letters}' are incompatible"));
                }
                self.order = order;
            }
        }
        Ok(true)
    }

    /// Refuses to drop bytes from what is read as a number or a month.
    pub fn check(&self) -> Result<(), String> {
        let order = ORDERS[..4].iter().find(|(_, order)| *order == self.order);
        let (Some(&(order, _)), true) = (order, self.only_words || self.only_printable) else {
            return Ok(());
        };
        let given = [order, if self.only_words { b'd' } else { b'i' }, if self.fold_case { b'f' } else { 0 }];
        let letters: String = "dfghiMn".chars().filter(|&letter| given.contains(&(letter as u8))).collect();
        Err(format!("options '-{letters}' are incompatible"))
    }

    fn keeps(&self, byte: u8) -> bool {
        if self.only_words {
            byte.is_ascii_alphanumeric() || is_blank(byte)
        } else {
            !self.only_printable || matches!(byte, b' '..=b'~')
        }
    }
}

/// A place in a line: so many whole fields, then so many bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Position {
    fields: usize,
    bytes: usize,
}

/// One `-k`. The default is the whole line, as text.
#[derive(Clone, Debug, Default)]
pub struct Key {
    start: Position,
    /// Zero bytes stands for the end of the field.
    end: Option<Position>,
    pub separator: Option<u8>,
    pub style: Style,
}

/// A number that orders keys as they compare, as far as it can tell them apart.
pub struct Rank {
    pub value: u64,
    pub tie: Tie,
}

/// What it means for another key to have the same [`Rank`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    Equal,
    /// They agree on this rank's [`RANK_BYTES`], and go on.
    Deeper,
    Unknown,
}

/// How many bytes of text one [`Rank`] covers.
pub const RANK_BYTES: usize = 7;

fn skip_while(line: &[u8], at: usize, skip: impl Fn(u8) -> bool) -> usize {
    line[at..].iter().position(|&byte| !skip(byte)).map_or(line.len(), |count| at + count)
}

impl Key {
    /// Parses `F[.C][OPTS][,F[.C][OPTS]]`.
    pub fn parse(spec: &[u8]) -> Result<Self, String> {
        let invalid =
            |why| format!("{why}: invalid field specification {}", quote::text(command::path(spec)));
        let mut key = Self::default();
        let mut rest = spec;
        for is_end in [false, true] {
            let field = take_count(&mut rest, if is_end { "after ','" } else { "at field start" })?;
            let fields = field.checked_sub(1).ok_or_else(|| invalid("field number is zero"))?;
            let column =
                take_byte(&mut rest, b'.').then(|| take_count(&mut rest, "after '.'")).transpose()?;
            if is_end {
                key.end = Some(Position { fields, bytes: column.unwrap_or(0) });
            } else {
                let bytes = column.unwrap_or(1).checked_sub(1);
                key.start =
                    Position { fields, bytes: bytes.ok_or_else(|| invalid("character offset is zero"))? };
            }
            while let Some((&letter, tail)) = rest.split_first() {
                match letter {
                    b'b' if is_end => key.style.skip_end_blanks = true,
                    b'b' => key.style.skip_start_blanks = true,
                    _ if key.style.set(letter)? => {}
                    _ => break,
                }
                rest = tail;
            }
            if is_end || !take_byte(&mut rest, b',') {
                break;
            }
        }
        if rest.is_empty() { Ok(key) } else { Err(invalid("stray character in field spec")) }
    }

    /// Whether this key is all of the line's bytes, so that only identical lines tie on it.
    pub fn is_whole_line(&self) -> bool {
        let plain = Style { reverse: self.style.reverse, ..Style::default() };
        self.start == Position::default() && self.end.is_none() && self.style == plain
    }

    fn end_of_field(&self, line: &[u8], at: usize) -> usize {
        match self.separator {
            Some(separator) => skip_while(line, at, |byte| byte != separator),
            None => skip_while(line, skip_while(line, at, is_blank), |byte| !is_blank(byte)),
        }
    }

    fn skip_fields(&self, line: &[u8], count: usize) -> usize {
        let mut at = 0;
        for _ in 0..count {
            at = self.end_of_field(line, at) + usize::from(self.separator.is_some());
            if at >= line.len() {
                return line.len();
            }
        }
        at
    }

    fn locate(&self, line: &[u8], position: Position, skip_blanks: bool) -> usize {
        let field = self.skip_fields(line, position.fields);
        let at = if skip_blanks { skip_while(line, field, is_blank) } else { field };
        at.saturating_add(position.bytes).min(line.len())
    }

    /// The part of `line` that counts, less the bytes that the style ignores.
    #[inline]
    fn text<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        let style = &self.style;
        let start = self.locate(line, self.start, style.skip_start_blanks);
        let end = match self.end {
            None => line.len(),
            Some(Position { fields, bytes: 0 }) => self.end_of_field(line, self.skip_fields(line, fields)),
            Some(position) => self.locate(line, position, style.skip_end_blanks),
        };
        let text = &line[start..end.max(start)];
        if !(style.fold_case || style.only_words || style.only_printable) {
            return Cow::Borrowed(text);
        }
        let kept = text.iter().copied().filter(|&byte| style.keeps(byte));
        kept.map(|byte| if style.fold_case { byte.to_ascii_uppercase() } else { byte }).collect()
    }

    /// Compares two lines by this key. `seed` decides the random order.
    pub fn compare(&self, left: &[u8], right: &[u8], seed: u64) -> Ordering {
        let (left, right) = (&*self.text(left), &*self.text(right));
        let ordering = match self.style.order {
            Order::Text => left.cmp(right),
            Order::Numeric => Number::parse(left).compare(&Number::parse(right)),
            Order::General => order::general_rank(left).cmp(&order::general_rank(right)).then_with(|| {
                let size = |text| order::beyond_double(text).unwrap_or(0.0);
                size(left).total_cmp(&size(right))
            }),
            Order::Human => order::compare_human(left, right),
            Order::Month => order::month(left).cmp(&order::month(right)),
            Order::Version => order::version_key(left).cmp(&order::version_key(right)),
            Order::Random => (shuffle(left, seed), left).cmp(&(shuffle(right, seed), right)),
        };
        if self.style.reverse { ordering.reverse() } else { ordering }
    }

    /// Ranks a line by this key; text is ranked from byte `depth` on.
    #[inline]
    pub fn rank(&self, line: &[u8], depth: usize, seed: u64) -> Rank {
        let text = &*self.text(line);
        let (value, tie) = match self.style.order {
            Order::Text => rank_text(&text[depth..]),
            Order::Numeric => {
                let (value, exact) = Number::parse(text).rank();
                (value, if exact { Tie::Equal } else { Tie::Unknown })
            }
            Order::General => {
                let value = order::general_rank(text);
                (value, if order::is_extreme(value) { Tie::Unknown } else { Tie::Equal })
            }
            Order::Month => (order::month(text), Tie::Equal),
            Order::Random => (shuffle(text, seed), Tie::Unknown),
            Order::Version => rank_text(&order::version_key(text)[depth..]),
            Order::Human => (order::human_rank(text), Tie::Unknown),
        };
        Rank { value: if self.style.reverse { !value } else { value }, tie }
    }
}

/// The first bytes, then the length, which tells a short text from one that goes on with NULs.
#[inline]
fn rank_text(text: &[u8]) -> (u64, Tie) {
    match text.first_chunk() {
        Some(&bytes) => (u64::from_be_bytes(bytes) | 0xff, Tie::Deeper),
        None => {
            let bytes =
                text.iter().zip((1..=RANK_BYTES).rev()).map(|(&byte, place)| u64::from(byte) << (8 * place));
            (bytes.sum::<u64>() | text.len() as u64, Tie::Equal)
        }
    }
}

fn shuffle(text: &[u8], seed: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    (seed, text).hash(&mut hasher);
    hasher.finish()
}

fn take_count(rest: &mut &[u8], place: &str) -> Result<usize, String> {
    let digits = take_while(rest, u8::is_ascii_digit);
    if digits.is_empty() {
        let rest = quote::text(command::path(rest));
        return Err(format!("invalid number {place}: invalid count at start of {rest}"));
    }
    Ok(digits
        .iter()
        .fold(0, |count: usize, digit| count.saturating_mul(10).saturating_add((digit - b'0').into())))
}
