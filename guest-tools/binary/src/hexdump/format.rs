//! The formats of `hexdump`, such as `"%08_ax " 16/1 "%02x " "\n"`.

use command::{Error, Result};
use gnu_options::scan::{take_byte, take_while};

use crate::is_printable;

const CONTROL_NAMES: &str = "nul soh stx etx eot enq ack bel bs ht lf vt ff cr so si dle dc1 dc2 dc3 dc4 nak syn etb can em sub esc fs gs rs us";

/// A list of units, applied to each block of the input in turn.
pub struct Format(Vec<Unit>);

struct Unit {
    /// `None` if it is not given.
    repeats: Option<usize>,
    conversions: Vec<Conversion>,
    /// The text after the last conversion.
    tail: Vec<u8>,
}

struct Conversion {
    /// The text before it.
    lead: Vec<u8>,
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    kind: Kind,
    /// The bytes of input that it takes.
    size: usize,
}

/// A letter within is that of a conversion for integers.
#[derive(Clone, Copy)]
enum Kind {
    Integer(u8),
    Offset(u8),
    FinalOffset(u8),
    Byte,
    Escaped,
    Dotted,
    Named,
    Text,
}

fn take_number(rest: &mut &[u8]) -> Option<usize> {
    // The bound keeps products of these from overflowing.
    str::from_utf8(take_while(rest, u8::is_ascii_digit))
        .ok()?
        .parse::<u16>()
        .ok()
        .map(|number| number.min(1 << 14).into())
}

impl Format {
    pub fn parse(text: &[u8]) -> Result<Self> {
        let (mut units, mut rest) = (Vec::new(), text.trim_ascii());
        while !rest.is_empty() {
            units
                .push(Unit::parse(&mut rest).ok_or_else(|| {
                    Error::new(format!("bad format {{{}}}", String::from_utf8_lossy(text)))
                })?);
            rest = rest.trim_ascii_start();
        }
        Ok(Self(units))
    }

    /// The bytes of input that it takes.
    pub fn size(&self) -> usize {
        self.0
            .iter()
            .map(|unit| unit.size().saturating_mul(unit.repeats.unwrap_or(1)))
            .fold(0, usize::saturating_add)
    }

    /// Repeats the last unit, if it has no count of its own, to cover a block.
    pub fn stretch_to(&mut self, size: usize) {
        let spare = size - self.size();
        if let Some(last) = self.0.last_mut().filter(|last| last.repeats.is_none() && last.size() > 0) {
            last.repeats = Some(1 + spare / last.size());
        }
    }

    pub fn write(&self, block: &[u8], offset: u64, out: &mut Vec<u8>) {
        let mut at = 0;
        for unit in self.0.iter().take_while(|unit| !unit.is_ending()) {
            let repeats = unit.repeats.unwrap_or(1);
            for _ in 0..repeats {
                for conversion in &unit.conversions {
                    out.extend(&conversion.lead);
                    match block.get(at..).filter(|rest| !rest.is_empty()) {
                        Some(rest) => conversion.write(
                            &rest[..conversion.size.min(rest.len())],
                            offset + at as u64,
                            out,
                        ),
                        None => out.resize(out.len() + conversion.width, b' '),
                    }
                    at += conversion.size;
                }
                out.extend(&unit.tail);
            }
            // A final blank separates the repeats, and does not follow the last.
            if repeats > 1 && unit.tail.last().is_some_and(u8::is_ascii_whitespace) {
                out.pop();
            }
        }
    }

    /// What it has to say after all the input, if anything.
    pub fn ending(&self, offset: u64) -> Option<Vec<u8>> {
        let (unit, mut out) = (self.0.iter().rfind(|unit| unit.is_ending())?, Vec::new());
        for conversion in unit.conversions.iter().filter(|conversion| conversion.size == 0) {
            out.extend(&conversion.lead);
            conversion.write(&[], offset, &mut out);
        }
        Some([&out[..], &unit.tail].concat())
    }
}

impl Unit {
    fn parse(rest: &mut &[u8]) -> Option<Self> {
        let repeats = take_number(rest);
        *rest = rest.trim_ascii_start();
        let size = if take_byte(rest, b'/') { Some(take_number(rest)?) } else { None };
        *rest = rest.trim_ascii_start().strip_prefix(b"\"")?;
        let mut unit = Self { repeats, conversions: Vec::new(), tail: Vec::new() };
        loop {
            match *rest.split_off_first()? {
                b'"' => return Some(unit),
                b'\\' => unit.tail.push(
                    rest.split_off_first()
                        .map(|&letter| gnu_options::escape::control(letter).unwrap_or(letter))?,
                ),
                b'%' if !take_byte(rest, b'%') => {
                    unit.conversions.push(Conversion::parse(rest, std::mem::take(&mut unit.tail), size)?)
                }
                byte => unit.tail.push(byte),
            }
        }
    }

    fn size(&self) -> usize {
        self.conversions.iter().map(|conversion| conversion.size).sum()
    }

    fn is_ending(&self) -> bool {
        self.conversions.iter().any(|conversion| matches!(conversion.kind, Kind::FinalOffset(_)))
    }
}

impl Conversion {
    fn parse(rest: &mut &[u8], lead: Vec<u8>, size: Option<usize>) -> Option<Self> {
        let flags = take_while(rest, |byte| b"-+ #0".contains(byte)).into();
        let width = take_number(rest).unwrap_or(0);
        let precision = take_byte(rest, b'.').then(|| take_number(rest).unwrap_or(0));
        let (kind, len, size) = match (*rest, size) {
            ([b'_', b'a', base @ (b'd' | b'o' | b'x'), ..], _) => (Kind::Offset(*base), 3, 0),
            ([b'_', b'A', base @ (b'd' | b'o' | b'x'), ..], _) => (Kind::FinalOffset(*base), 3, 0),
            ([b'_', b'c', ..], None | Some(1)) => (Kind::Escaped, 2, 1),
            ([b'_', b'p', ..], None | Some(1)) => (Kind::Dotted, 2, 1),
            ([b'_', b'u', ..], None | Some(1)) => (Kind::Named, 2, 1),
            ([b'c', ..], None | Some(1)) => (Kind::Byte, 1, 1),
            ([b's', ..], _) => (Kind::Text, 1, size.or(precision)?),
            ([letter, ..], None | Some(1 | 2 | 4 | 8)) if b"diouxX".contains(letter) => {
                (Kind::Integer(*letter), 1, size.unwrap_or(4))
            }
            _ => return None,
        };
        *rest = &rest[len..];
        Some(Self { lead, flags, width, precision, kind, size })
    }

    fn write(&self, bytes: &[u8], offset: u64, out: &mut Vec<u8>) {
        let start = out.len();
        match (self.kind, bytes) {
            (Kind::Offset(base) | Kind::FinalOffset(base), _) => self.integer(offset, base, out),
            (Kind::Integer(base), _) => {
                let value = bytes.iter().rfold(0, |value, byte| value << 8 | u64::from(*byte));
                let unused = 64 - 8 * self.size as u32;
                let extended = ((value << unused) as i64 >> unused) as u64;
                self.integer(if b"di".contains(&base) { extended } else { value }, base, out);
            }
            (Kind::Text, _) => out.extend(bytes.iter().take_while(|byte| **byte != 0)),
            (Kind::Byte, _) => out.extend(bytes),
            (_, [byte]) if is_printable(*byte) => out.push(*byte),
            (Kind::Escaped, [0]) => out.extend(b"\\0"),
            (Kind::Escaped, [control @ 7..=13]) => out.extend([b'\\', b"abtnvfr"[usize::from(control - 7)]]),
            (Kind::Escaped, [byte]) => out.extend(format!("{byte:03o}").bytes()),
            (Kind::Named, [0x7f]) => out.extend(b"del"),
            (Kind::Named, [byte]) => match CONTROL_NAMES.split(' ').nth((*byte).into()) {
                Some(name) => out.extend(name.bytes()),
                None => out.extend(format!("{byte:x}").bytes()),
            },
            _ => out.push(b'.'),
        }
        let padding = self.width.saturating_sub(out.len() - start);
        out.resize(out.len() + padding, b' ');
        if !self.flags.contains(&b'-') {
            out[start..].rotate_right(padding);
        }
    }

    fn integer(&self, value: u64, letter: u8, out: &mut Vec<u8>) {
        let (has, is_signed) = (|flag| self.flags.contains(&flag), b"di".contains(&letter));
        let (prefix, mut left) = match letter {
            _ if is_signed && (value as i64) < 0 => ("-", value.wrapping_neg()),
            _ if is_signed && has(b'+') => ("+", value),
            _ if is_signed && has(b' ') => (" ", value),
            b'o' if has(b'#') && value != 0 => ("0", value),
            b'x' if has(b'#') && value != 0 => ("0x", value),
            b'X' if has(b'#') && value != 0 => ("0X", value),
            _ => ("", value),
        };
        let digits: &[u8] = match letter {
            b'o' => b"01234567",
            b'x' => b"0123456789abcdef",
            b'X' => b"0123456789ABCDEF",
            _ => b"0123456789",
        };
        let filled = if has(b'0') && !has(b'-') { self.width.saturating_sub(prefix.len()) } else { 0 };
        out.extend(prefix.bytes());
        let (start, least) = (out.len(), self.precision.unwrap_or(filled.max(1)));
        while left > 0 || out.len() - start < least {
            out.push(digits[(left % digits.len() as u64) as usize]);
            left /= digits.len() as u64;
        }
        out[start..].reverse();
    }
}
