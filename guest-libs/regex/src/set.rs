//! Sets of characters: a bitmap for ASCII, and rules that are only evaluated for the rest.

use crate::text::{self, Char, RAW};

/// A named class of characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Alnum,
    Alpha,
    Blank,
    Cntrl,
    Digit,
    Graph,
    Lower,
    Print,
    Punct,
    Space,
    Upper,
    Word,
    Xdigit,
}

/// The ASCII characters from `low` to `high`.
pub const fn span(low: u8, high: u8) -> u128 {
    (u128::MAX >> (127 - high)) & (u128::MAX << low)
}

impl Class {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"alnum" => Self::Alnum,
            b"alpha" => Self::Alpha,
            b"blank" => Self::Blank,
            b"cntrl" => Self::Cntrl,
            b"digit" => Self::Digit,
            b"graph" => Self::Graph,
            b"lower" => Self::Lower,
            b"print" => Self::Print,
            b"punct" => Self::Punct,
            b"space" => Self::Space,
            b"upper" => Self::Upper,
            b"xdigit" => Self::Xdigit,
            _ => return None,
        })
    }

    pub const fn ascii(self) -> u128 {
        const DIGIT: u128 = span(b'0', b'9');
        const ALPHA: u128 = span(b'a', b'z') | span(b'A', b'Z');
        match self {
            Self::Alnum => ALPHA | DIGIT,
            Self::Alpha => ALPHA,
            Self::Blank => 1 << b' ' | 1 << b'\t',
            Self::Cntrl => !span(b' ', b'~'),
            Self::Digit => DIGIT,
            Self::Graph => span(b'!', b'~'),
            Self::Lower => span(b'a', b'z'),
            Self::Print => span(b' ', b'~'),
            Self::Punct => span(b'!', b'~') & !(ALPHA | DIGIT),
            Self::Space => 1 << b' ' | span(b'\t', b'\r'),
            Self::Upper => span(b'A', b'Z'),
            Self::Word => ALPHA | DIGIT | 1 << b'_',
            Self::Xdigit => DIGIT | span(b'a', b'f') | span(b'A', b'F'),
        }
    }

    fn has_non_ascii(self, c: char) -> bool {
        // To glibc, the no-break spaces are not white space.
        let space = || c.is_whitespace() && !matches!(c, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}');
        let control = c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
        match self {
            Self::Alnum | Self::Alpha | Self::Word => c.is_alphanumeric(),
            Self::Blank => space() && !control,
            Self::Cntrl => control,
            Self::Digit | Self::Xdigit => false,
            Self::Graph => !control && !space(),
            Self::Lower => c.is_lowercase(),
            Self::Print => !control,
            Self::Punct => !control && !space() && !c.is_alphanumeric(),
            Self::Space => space(),
            Self::Upper => c.is_uppercase(),
        }
    }
}

/// A reason for a character beyond ASCII to be in a set.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    Range(Char, Char),
    Class(Class),
    #[cfg(feature = "perl")]
    Set(Box<Set>),
    /// A general category's name, or the first letter of several.
    #[cfg(feature = "perl")]
    Category(String),
    #[cfg(feature = "perl")]
    Script(unicode_script::Script),
}

impl Rule {
    fn holds(&self, c: Char) -> bool {
        match (self, char::from_u32(c)) {
            (Self::Range(low, high), _) => (*low..=*high).contains(&c),
            #[cfg(feature = "perl")]
            (Self::Set(set), _) => set.contains(c),
            (_, None) => false,
            (Self::Class(class), Some(c)) => class.has_non_ascii(c),
            #[cfg(feature = "perl")]
            (Self::Category(name), Some(c)) => {
                unicode_general_category::get_general_category(c).abbreviation().starts_with(name)
            }
            #[cfg(feature = "perl")]
            (Self::Script(script), Some(c)) => unicode_script::UnicodeScript::script(&c) == *script,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Set {
    /// A bit for each ASCII character, as bytes because Wasm has no wide shifts.
    bitmap: [u8; 16],
    rules: Vec<Rule>,
    /// The rules apply to either case of a character.
    folded: bool,
    /// Characters below this are members if no rule holds, rather than if one does.
    negated_below: Char,
}

impl Set {
    pub fn of_ascii(bits: u128) -> Self {
        Self { bitmap: bits.to_le_bytes(), ..Self::default() }
    }

    pub fn of_class(class: Class) -> Self {
        let mut set = Self::default();
        set.add_class(class);
        set
    }

    /// The characters for which a rule holds, ASCII included.
    #[cfg(feature = "perl")]
    pub fn of_rule(rule: Rule) -> Self {
        let bits = (0..128).filter(|&c| rule.holds(c)).fold(0, |bits, c| bits | 1 << c);
        Self { rules: vec![rule], ..Self::of_ascii(bits) }
    }

    pub fn ascii(&self) -> u128 {
        u128::from_le_bytes(self.bitmap)
    }

    pub fn add_ascii(&mut self, bits: u128) {
        self.bitmap = (self.ascii() | bits).to_le_bytes();
    }

    pub fn add_range(&mut self, low: Char, high: Char) {
        if low < 128 {
            self.add_ascii(span(low as u8, high.min(127) as u8));
        }
        if high >= 128 {
            self.rules.push(Rule::Range(low, high));
        }
    }

    pub fn add_class(&mut self, class: Class) {
        self.add_ascii(class.ascii());
        if !matches!(class, Class::Digit | Class::Xdigit) {
            self.rules.push(Rule::Class(class));
        }
    }

    #[cfg(feature = "perl")]
    pub fn add_set(&mut self, other: Self) {
        self.add_ascii(other.ascii());
        if !other.is_ascii() {
            self.rules.push(Rule::Set(Box::new(other)));
        }
    }

    /// Adds the other case of each member.
    pub fn fold(&mut self) {
        let bits = self.ascii();
        self.add_ascii((bits & Class::Upper.ascii()) << 32 | (bits & Class::Lower.ascii()) >> 32);
        self.folded = true;
    }

    /// The complement of a set that is not itself one. Under UTF-8, invalid bytes are in neither.
    pub fn negated(self, utf8: bool) -> Self {
        let negated_below = if utf8 { RAW } else { Char::MAX };
        Self { bitmap: (!self.ascii()).to_le_bytes(), negated_below, ..self }
    }

    pub fn is_ascii(&self) -> bool {
        self.rules.is_empty() && self.negated_below == 0
    }

    #[inline]
    pub fn contains(&self, c: Char) -> bool {
        if c < 128 { self.bitmap[c as usize / 8] >> (c % 8) & 1 != 0 } else { self.contains_non_ascii(c) }
    }

    fn contains_non_ascii(&self, c: Char) -> bool {
        let holds = |c| self.rules.iter().any(|rule| rule.holds(c));
        (holds(c) || (self.folded && text::cases(c).into_iter().any(holds))) != (c < self.negated_below)
    }
}
