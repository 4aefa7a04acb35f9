//! The current record, and the ways of dividing text into fields.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use command::append;
use posix_regex::Regex;

use crate::text::{Encoding, Text};
use crate::value::Value;

/// What divides fields.
#[derive(Clone)]
pub enum Splitter {
    Blanks,
    Byte(u8),
    Characters,
    Regex(Rc<Regex>),
    /// `FPAT`: what the fields themselves match.
    Pattern(Rc<Regex>),
    /// `FIELDWIDTHS`: how many characters to skip before each field, and how many it has.
    Widths(Rc<[(usize, usize)]>),
}

impl Splitter {
    /// Reads a list such as `2 1:3 *`.
    pub fn widths(list: &[u8]) -> Result<Self, String> {
        let width = |item: &str| {
            let (skip, width) = item.split_once(':').unwrap_or(("0", item));
            let width =
                if width == "*" { usize::MAX } else { width.parse().ok().filter(|&width| width > 0)? };
            Some((skip.parse().ok()?, width))
        };
        let list = String::from_utf8_lossy(list);
        let items: Vec<_> = list.split_whitespace().collect();
        let checked = |(index, &item): (usize, &&str)| match width(item) {
            Some((_, usize::MAX)) if index + 1 < items.len() => {
                Err("`*' must be the last designator in FIELDWIDTHS".into())
            }
            Some(width) => Ok(width),
            None => {
                let rest = items[index..].join(" ");
                let after_skip = rest.split_once(':').filter(|(skip, _)| skip.parse::<usize>().is_ok());
                let near = after_skip.map_or(&rest[..], |(_, after)| after);
                Err(format!("invalid FIELDWIDTHS value, for field {}, near `{near}'", index + 1))
            }
        };
        items.iter().enumerate().map(checked).collect::<Result<_, _>>().map(Self::Widths)
    }

    /// Adds to `fields` until it has at least `wanted`, and says whether that is all of them.
    #[inline]
    pub fn split(
        &self,
        text: &[u8],
        encoding: Encoding,
        fields: &mut Vec<Range<usize>>,
        wanted: usize,
    ) -> bool {
        match self {
            _ if text.is_empty() => {}
            Self::Blanks => return split_at_blanks(text, fields, wanted),
            Self::Byte(separator) => return split_at_byte(text, *separator, fields, wanted),
            Self::Characters => {
                let mut start = 0;
                while start < text.len() {
                    let end = start + encoding.first_size(&text[start..]);
                    fields.push(start..end);
                    start = end;
                }
            }
            Self::Regex(regex) => {
                let mut start = 0;
                for separator in matches(regex, text, encoding).filter(|found| !found.is_empty()) {
                    fields.push(start..separator.start);
                    start = separator.end;
                }
                fields.push(start..text.len());
            }
            Self::Pattern(regex) => fields.extend(matches(regex, text, encoding)),
            Self::Widths(widths) => {
                let mut end = 0;
                for &(skip, width) in widths.iter() {
                    if end == text.len() {
                        break;
                    }
                    let start = end + encoding.prefix_size(&text[end..], skip);
                    end = start + encoding.prefix_size(&text[start..], width);
                    fields.push(start..end);
                }
            }
        }
        true
    }
}

fn split_at_blanks(text: &[u8], fields: &mut Vec<Range<usize>>, wanted: usize) -> bool {
    let is_blank = |byte: u8| byte <= b' ' && matches!(byte, b' ' | b'\t' | b'\n');
    let mut at = fields.last().map_or(0, |field| field.end);
    while fields.len() < wanted {
        while at < text.len() && is_blank(text[at]) {
            at += 1;
        }
        if at >= text.len() {
            return true;
        }
        let start = at;
        while at < text.len() && !is_blank(text[at]) {
            at += 1;
        }
        fields.push(start..at);
    }
    false
}

fn split_at_byte(text: &[u8], separator: u8, fields: &mut Vec<Range<usize>>, wanted: usize) -> bool {
    let mut start = fields.last().map_or(0, |field| field.end + 1);
    while fields.len() < wanted {
        let Some(length) = command::find_byte(separator, &text[start..]) else {
            fields.push(start..text.len());
            return true;
        };
        fields.push(start..start + length);
        start += length + 1;
    }
    false
}

/// The successive matches, except empty ones that touch the match before them.
pub fn matches(regex: &Regex, text: &[u8], encoding: Encoding) -> impl Iterator<Item = Range<usize>> {
    let (mut from, mut last_end) = (0, None);
    std::iter::from_fn(move || {
        while from <= text.len() {
            let found = regex.find_at(text, from)?;
            from = found.end + if found.is_empty() { encoding.first_size(&text[found.end..]) } else { 0 };
            if last_end.replace(found.end) != Some(found.end) {
                return Some(found);
            }
        }
        None
    })
}

/// `$0` and its fields. Each is computed from the other only when it is asked for.
pub struct Record {
    text: Text,
    /// Whether the program made the text, which then is no number whatever it looks like.
    is_string: bool,
    splitter: Splitter,
    encoding: Encoding,
    state: State,
    /// Where the fields found so far are in `text`.
    spans: Vec<Range<usize>>,
    /// The fields, once one of them has been assigned.
    values: Vec<Value>,
    /// The indexes of those that were added only to reach a later one, in order.
    fillers: VecDeque<usize>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum State {
    Untouched,
    PartlySplit,
    Split,
    /// `values` holds the fields.
    Edited,
    /// Likewise, and `text` is out of date.
    Stale,
}

impl Record {
    pub fn new(encoding: Encoding) -> Self {
        let (spans, values) = (Vec::new(), Vec::new());
        let (splitter, state) = (Splitter::Blanks, State::Untouched);
        Self {
            text: Text::EMPTY,
            is_string: false,
            splitter,
            encoding,
            state,
            spans,
            values,
            fillers: VecDeque::new(),
        }
    }

    /// Starts a new record, whose text the caller fills in.
    #[inline]
    pub fn replace(&mut self) -> &mut Text {
        (self.state, self.is_string) = (State::PartlySplit, false);
        self.spans.clear();
        &mut self.text
    }

    /// Starts a new record with a string that the program made.
    pub fn set_string(&mut self, text: Text) {
        *self.replace() = text;
        self.is_string = true;
    }

    /// As [`Self::text`], with its type.
    #[inline]
    pub fn value(&self) -> Value {
        if self.is_string { Value::String(self.text.clone()) } else { Value::Input(self.text.clone()) }
    }

    /// Takes effect from the next record.
    pub fn set_splitter(&mut self, splitter: Splitter) {
        self.split(usize::MAX);
        self.splitter = splitter;
    }

    /// Whether there has been no record yet.
    pub fn is_untouched(&self) -> bool {
        self.state == State::Untouched
    }

    pub fn is_stale(&self) -> bool {
        self.state == State::Stale
    }

    /// `$0`, unless that [is stale](Self::is_stale).
    pub fn text(&self) -> &Text {
        &self.text
    }

    /// Brings `$0` up to date.
    pub fn join(&mut self, separator: &[u8], number_format: &[u8], scratch: &mut Vec<u8>) {
        let start = scratch.len();
        for (index, value) in self.values.iter().enumerate() {
            if index > 0 {
                append(scratch, separator);
            }
            value.write(scratch, number_format);
        }
        self.text.set(&scratch[start..]);
        scratch.truncate(start);
        (self.state, self.is_string) = (State::Edited, true);
    }

    #[inline]
    fn split(&mut self, wanted: usize) {
        if self.state == State::PartlySplit
            && self.spans.len() < wanted
            && self.splitter.split(&self.text, self.encoding, &mut self.spans, wanted)
        {
            self.state = State::Split;
        }
    }

    pub fn field_count(&mut self) -> usize {
        self.split(usize::MAX);
        if self.state >= State::Edited { self.values.len() } else { self.spans.len() }
    }

    /// A field's text without a copy, unless fields have been assigned. `index` counts from 1.
    #[inline]
    pub fn unedited_field(&mut self, index: usize) -> Option<&[u8]> {
        if self.state >= State::Edited {
            return None;
        }
        self.split(index);
        Some(self.spans.get(index - 1).map_or(&[], |span| &self.text[span.clone()]))
    }

    #[inline]
    pub fn field(&mut self, index: usize) -> Value {
        match self.unedited_field(index) {
            Some(bytes) => Value::Input(Text::new(bytes)),
            None => self.values.get(index - 1).cloned().unwrap_or(Value::Input(Text::EMPTY)),
        }
    }

    /// Whether neither the input nor the program has given a field its value.
    pub fn is_unassigned(&mut self, index: usize) -> bool {
        index > self.field_count() || (self.state >= State::Edited && self.fillers.contains(&index))
    }

    pub fn set_field(&mut self, index: usize, value: Value) {
        let count = self.field_count().max(index);
        self.set_field_count(count);
        self.values[index - 1] = value;
        if let Ok(at) = self.fillers.binary_search(&index) {
            self.fillers.remove(at);
        }
    }

    pub fn set_field_count(&mut self, count: usize) {
        if self.state < State::Edited {
            self.split(usize::MAX);
            self.values.clear();
            self.fillers.clear();
            self.values
                .extend(self.spans.iter().map(|span| Value::Input(Text::new(&self.text[span.clone()]))));
        }
        self.fillers.truncate(self.fillers.partition_point(|&index| index <= count));
        self.fillers.extend(self.values.len() + 1..=count);
        self.values.resize(count, Value::Input(Text::EMPTY));
        self.state = State::Stale;
    }
}
