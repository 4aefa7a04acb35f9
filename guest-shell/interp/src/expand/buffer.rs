//! The field being built, and how it is split off and globbed.

use std::ops::Range;

use super::{Context, Expander, glob};
use crate::ifs::Separator;
use crate::text::{self, char_width};
use crate::{Flow, Opt, Text, Unwind};

/// Expanded text that remembers which of its bytes were quoted.
pub(super) struct Buffer {
    bytes: Vec<u8>,
    /// The stretches that were not quoted.
    active: Vec<Range<usize>>,
    /// Whether there is a field, if only an empty quoted one.
    started: bool,
    /// Whether white space ended the last field, so that one more separator belongs to it.
    after_space: bool,
}

impl Buffer {
    /// Enough for most words, and few enough for the allocator's fast path.
    const CAPACITY: usize = 128;

    pub fn new() -> Self {
        Self {
            bytes: Vec::with_capacity(Self::CAPACITY),
            active: Vec::new(),
            started: false,
            after_space: false,
        }
    }

    #[inline]
    pub fn push_quoted(&mut self, text: &[u8]) {
        text::push(&mut self.bytes, text);
        self.started = true;
    }

    #[inline]
    pub fn push_unquoted(&mut self, text: &[u8]) {
        let start = self.bytes.len();
        self.push_quoted(text);
        match self.active.last_mut() {
            Some(last) if last.end == start => last.end = self.bytes.len(),
            _ => self.active.push(start..self.bytes.len()),
        }
    }

    /// The text so far; the buffer starts afresh.
    pub fn take(&mut self) -> Text {
        let is_large = self.bytes.len() > Self::CAPACITY;
        let text = if is_large { std::mem::take(&mut self.bytes).into() } else { Text::new(&self.bytes) };
        self.bytes.clear();
        self.active.clear();
        self.started = false;
        text
    }

    /// The text in pieces, each with whether it is literal.
    pub fn pieces(&self) -> impl Iterator<Item = (&[u8], bool)> {
        let mut at = 0;
        let end = self.bytes.len();
        self.active.iter().cloned().chain(std::iter::once(end..end)).flat_map(move |active| {
            let literal = std::mem::replace(&mut at, active.end)..active.start;
            [(&self.bytes[literal], true), (&self.bytes[active], false)]
        })
    }

    /// The text of a pattern.
    pub fn pattern(&self) -> Vec<u8> {
        let mut pattern = Vec::with_capacity(self.bytes.len());
        for (piece, literal) in self.pieces() {
            if literal {
                // A backslash from an expansion cannot escape what is quoted already.
                let backslashes = pattern.iter().rev().take_while(|&&byte| byte == b'\\').count();
                if backslashes % 2 == 1 && !piece.is_empty() {
                    pattern.push(b'\\');
                }
                shell_pattern::push_escaped(&mut pattern, piece);
            } else {
                pattern.extend_from_slice(piece);
            }
        }
        pattern
    }

    /// The text of a regular expression. Inside brackets, quoting has no effect.
    pub fn regex(&self) -> Vec<u8> {
        let mut regex = Vec::with_capacity(self.bytes.len());
        let (mut bracket, mut in_class, mut escaped) = (None, false, false);
        for (piece, literal) in self.pieces() {
            for &byte in piece {
                match (bracket, byte) {
                    (None, _) if std::mem::take(&mut escaped) => {}
                    (None, _) if literal && br".[\()*+?{|^$".contains(&byte) => regex.push(b'\\'),
                    (None, b'\\') => escaped = true,
                    (None, b'[') => bracket = Some(regex.len() + 1),
                    (Some(_), b':' | b'.' | b'=')
                        if regex.ends_with(b"[") && bracket != Some(regex.len()) =>
                    {
                        in_class = true;
                    }
                    (Some(_), b']') if in_class => in_class = false,
                    (Some(start), b']') if !literal && !matches!(regex[start..], [] | [b'^']) => {
                        bracket = None
                    }
                    _ => {}
                }
                regex.push(byte);
            }
        }
        regex
    }

    /// Removes an unquoted `first` from the start, and says whether there was one.
    pub fn strip_unquoted(&mut self, first: u8) -> bool {
        let found =
            self.bytes.first() == Some(&first) && self.active.first().is_some_and(|range| range.start == 0);
        if found {
            self.bytes.remove(0);
            self.active.iter_mut().for_each(|range| *range = range.start.saturating_sub(1)..range.end - 1);
        }
        found
    }

    fn may_have_wildcards(&self) -> bool {
        let is_wild = |byte: &u8| matches!(byte, b'*' | b'?' | b'[' | b'(');
        self.active.iter().any(|range| self.bytes[range.clone()].iter().any(is_wild))
    }
}

impl<C: Context> Expander<'_, C> {
    /// Adds unquoted text, ending a field at each separator.
    pub(super) fn split_value(&mut self, mut text: &[u8]) -> Flow {
        while !text.is_empty() {
            let variables = self.context.variables();
            let (mut length, mut separator) = (0, None);
            while length < text.len() {
                separator = variables.ifs.separator_at(&text[length..]);
                if separator.is_some() {
                    break;
                }
                length += char_width(&text[length..], variables.utf8);
            }
            if length > 0 {
                self.buffer.push_unquoted(&text[..length]);
            }
            match separator {
                None => break,
                Some(Separator::Space) => {
                    self.buffer.after_space |= self.buffer.started;
                    length += 1;
                }
                Some(Separator::Other(width)) => {
                    self.buffer.started |= !std::mem::take(&mut self.buffer.after_space);
                    length += width;
                }
            }
            self.end_field()?;
            text = &text[length..];
        }
        Ok(())
    }

    /// Hands over the current field, if there is one, or the files that it matches.
    pub(super) fn end_field(&mut self) -> Flow {
        let Some(fields) = self.fields.as_mut().filter(|_| self.buffer.started) else { return Ok(()) };
        let options = self.context.options();
        let pattern =
            (self.buffer.may_have_wildcards() && !options.has(Opt::Noglob)).then(|| self.buffer.pattern());
        let field = self.buffer.take();
        let Some(pattern) =
            pattern.filter(|text| shell_pattern::has_wildcards(text, options.has(Opt::Extglob)))
        else {
            fields.push(field);
            return Ok(());
        };
        let paths = glob::expand(&pattern, options, self.context.variables());
        if !paths.is_empty() {
            fields.extend(paths);
        } else if options.has(Opt::Failglob) {
            return Err(self.context.raise(Unwind::Discard, &[b"no match: ", &field]));
        } else if !options.has(Opt::Nullglob) {
            fields.push(field);
        }
        Ok(())
    }
}
