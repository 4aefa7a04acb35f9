//! `stat`'s formats: text with `%` directives that take printf's flags, width and precision.

use command::{Error, Output, Result};
use gnu_options::scan::{take_byte, take_while};
use gnu_options::{escape, number};

/// What a directive stands for.
pub enum Value {
    Text(Vec<u8>),
    Decimal(u64),
    Octal(u64),
    Hex(u64),
    /// Seconds and nanoseconds since 1970.
    Moment(i64, i64),
}

impl Value {
    pub fn text(text: impl Into<Vec<u8>>) -> Self {
        Self::Text(text.into())
    }
}

/// Prints `format`. `look_up` gets each directive's letter, after its `H` or `L` if it has one.
pub fn print(mut format: &[u8], escapes: bool, look_up: &dyn Fn(&[u8]) -> Option<Value>) -> Result<()> {
    let (rest, mut out) = (&mut format, Output::stdout());
    while let Some(&byte) = rest.split_off_first() {
        match byte {
            b'\\' if escapes => out.put_byte(take_escape(rest))?,
            b'%' if rest.is_empty() || take_byte(rest, b'%') => out.put_byte(b'%')?,
            b'%' => {
                let whole = *rest;
                let layout = Layout::take(rest);
                let len = if matches!(rest, [b'H' | b'L', b'd' | b'r', ..]) { 2 } else { 1 };
                let invalid = || Error::new(format!("'%{}': invalid directive", whole.escape_ascii()));
                let name = rest.split_off(..len).filter(|name| *name != b"%").ok_or_else(invalid)?;
                out.put(&look_up(name).map_or_else(|| b"?".to_vec(), |value| layout.apply(value)))?;
            }
            _ => out.put_byte(byte)?,
        }
    }
    Ok(())
}

fn take_escape(rest: &mut &[u8]) -> u8 {
    let hex = |digits: &[u8]| {
        digits
            .iter()
            .filter_map(|&digit| char::from(digit).to_digit(16))
            .fold(0, |sum, digit| sum * 16 + digit as u8)
    };
    let (byte, len) = match **rest {
        [] => {
            command::warn("warning: backslash at end of format");
            (b'\\', 0)
        }
        [b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
            (hex(&[high, low]), 3)
        }
        [b'x', digit, ..] if digit.is_ascii_hexdigit() => (hex(&[digit]), 2),
        [b'e', ..] => (0x1b, 1),
        [letter, ..] => escape::octal(rest).unwrap_or((escape::control(letter).unwrap_or(letter), 1)),
    };
    *rest = &rest[len..];
    byte
}

struct Layout<'a> {
    flags: &'a [u8],
    width: usize,
    /// The inner `None` is a point with no digits.
    precision: Option<Option<usize>>,
}

impl<'a> Layout<'a> {
    fn take(rest: &mut &'a [u8]) -> Self {
        let take_number = |rest: &mut &[u8]| {
            number::saturate(number::parse_count(take_while(rest, u8::is_ascii_digit)))
                .map(|count| count.min(0xffff) as usize)
        };
        let flags = take_while(rest, |flag| b"-+ #0'I".contains(flag));
        let width = take_number(rest).unwrap_or(0);
        Self { flags, width, precision: take_byte(rest, b'.').then(|| take_number(rest)) }
    }

    fn apply(&self, value: Value) -> Vec<u8> {
        let has = |flag| self.flags.contains(&flag);
        let precision = self.precision.map(Option::unwrap_or_default);
        let (digits, is_number) = (precision.unwrap_or(0), !matches!(value, Value::Text(_)));
        let mut text = match value {
            Value::Text(mut text) => {
                text.truncate(precision.unwrap_or(usize::MAX));
                text
            }
            Value::Decimal(number) => format!("{number:0digits$}").into(),
            Value::Octal(number @ 1..) if has(b'#') => format!("0{number:o}").into(),
            Value::Octal(number) => format!("{number:0digits$o}").into(),
            Value::Hex(number @ 1..) if has(b'#') => format!("{number:#x}").into(),
            Value::Hex(number) => format!("{number:0digits$x}").into(),
            Value::Moment(seconds, nanos) => match self.precision.map_or(0, |places| places.unwrap_or(9)) {
                0 => seconds.to_string().into(),
                places => format!("{seconds}.{:0<places$.places$}", format!("{nanos:09}")).into(),
            },
        };
        let fill = if is_number && has(b'0') && !has(b'-') { b'0' } else { b' ' };
        let at = if has(b'-') { text.len() } else { 0 };
        text.splice(at..at, std::iter::repeat_n(fill, self.width.saturating_sub(text.len())));
        text
    }
}
