//! Values to JSON text.

use std::fmt;

use command::append;

use super::MAX_DEPTH;
use crate::value::{Text, Value, number, sorted_keys};

/// How values are written. The default is compact.
#[derive(Default)]
pub struct Style {
    /// One level of indentation, if members go on lines of their own.
    pub indent: Option<String>,
    pub sort_keys: bool,
    pub ascii: bool,
    pub colors: Option<Colors>,
}

/// The terminal attributes of each kind of value, by rank, and then of keys.
pub struct Colors([String; 8]);

const KEY_COLOR: usize = 7;

impl Colors {
    /// Reads a list such as that of `JQ_COLORS`. Those left out keep their defaults.
    pub fn new(list: &str) -> Option<Self> {
        let mut colors = ["0;90", "0;39", "0;39", "0;39", "0;32", "1;39", "1;39", "1;34"].map(String::from);
        for (color, chosen) in colors.iter_mut().zip(list.split_terminator(':')) {
            *color = chosen.into();
        }
        list.bytes().all(|byte| matches!(byte, b'0'..=b';')).then_some(Self(colors))
    }
}

impl Style {
    pub fn write(&self, out: &mut Vec<u8>, value: &Value) {
        self.value(out, value, 0);
    }

    fn value(&self, out: &mut Vec<u8>, value: &Value, depth: usize) {
        match value {
            _ if depth > MAX_DEPTH => append(out, b"<skipped: too deep>"),
            Value::Array(items) if !items.is_empty() => {
                self.container(out, value, b"[]", items.iter().map(|item| (None, item)), depth);
            }
            Value::Object(members) if members.len() > 1 && self.sort_keys => {
                let sorted = sorted_keys(members).into_iter().map(|key| (Some(key), &members[key]));
                self.container(out, value, b"{}", sorted, depth);
            }
            Value::Object(members) if !members.is_empty() => {
                self.container(
                    out,
                    value,
                    b"{}",
                    members.iter().map(|(key, value)| (Some(key), value)),
                    depth,
                );
            }
            _ => self.leaf(out, value),
        }
    }

    #[inline(never)]
    fn leaf(&self, out: &mut Vec<u8>, value: &Value) {
        self.colored(out, value.rank(), |out| match value {
            Value::Null => append(out, b"null"),
            Value::Bool(true) => append(out, b"true"),
            Value::Bool(false) => append(out, b"false"),
            Value::Number(number) => number::write(out, *number),
            Value::Literal(literal) => literal.write(out),
            Value::String(text) => self.string(out, text),
            Value::Array(_) => append(out, b"[]"),
            Value::Object(_) => append(out, b"{}"),
        });
    }

    fn container<'v>(
        &self,
        out: &mut Vec<u8>,
        value: &Value,
        brackets: &[u8; 2],
        members: impl Iterator<Item = (Option<&'v Text>, &'v Value)>,
        depth: usize,
    ) {
        let rank = value.rank();
        for (index, (key, member)) in members.enumerate() {
            self.punctuation(out, rank, if index == 0 { brackets[0] } else { b',' });
            self.new_line(out, depth + 1);
            if let Some(key) = key {
                self.colored(out, KEY_COLOR, |out| self.string(out, key));
                self.punctuation(out, rank, b':');
                if self.indent.is_some() {
                    out.push(b' ');
                }
            }
            self.value(out, member, depth + 1);
        }
        self.new_line(out, depth);
        self.punctuation(out, rank, brackets[1]);
    }

    fn punctuation(&self, out: &mut Vec<u8>, color: usize, byte: u8) {
        self.colored(out, color, |out| out.push(byte));
    }

    fn colored(&self, out: &mut Vec<u8>, color: usize, write: impl FnOnce(&mut Vec<u8>)) {
        if let Some(Colors(colors)) = &self.colors {
            ["\x1b[", &colors[color], "m"].iter().for_each(|part| out.extend_from_slice(part.as_bytes()));
        }
        write(out);
        if self.colors.is_some() {
            out.extend_from_slice(b"\x1b[0m");
        }
    }

    fn new_line(&self, out: &mut Vec<u8>, depth: usize) {
        if let Some(indent) = &self.indent {
            out.push(b'\n');
            (0..depth).for_each(|_| append(out, indent.as_bytes()));
        }
    }

    fn string(&self, out: &mut Vec<u8>, mut rest: &str) {
        out.push(b'"');
        let needs_escape = |byte| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f) || self.ascii && byte > 0x7f;
        while let Some((plain, special)) = rest.bytes().position(needs_escape).map(|at| rest.split_at(at)) {
            append(out, plain.as_bytes());
            let mut chars = special.chars();
            match chars.next().unwrap_or_default() {
                '"' => append(out, br#"\""#),
                '\\' => append(out, br"\\"),
                '\x08' => append(out, br"\b"),
                '\x0c' => append(out, br"\f"),
                '\n' => append(out, br"\n"),
                '\r' => append(out, br"\r"),
                '\t' => append(out, br"\t"),
                c => c
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .for_each(|unit| out.extend(format!("\\u{unit:04x}").bytes())),
            }
            rest = chars.as_str();
        }
        append(out, rest.as_bytes());
        out.push(b'"');
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        Style::default().write(&mut text, self);
        f.write_str(str::from_utf8(&text).map_err(|_| fmt::Error)?)
    }
}
