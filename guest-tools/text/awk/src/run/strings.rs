//! The built-in functions on strings.

use std::ops::Range;

use command::append;
use posix_regex::Captures;

use super::variables::Location;
use super::{Interpreter, Run};
use crate::Dialect;
use crate::array::Key;
use crate::fields::{self, Splitter};
use crate::format::{self, Arguments, Fault};
use crate::syntax::tree::{Builtin, Expr, Special};
use crate::text::{Encoding, Text};
use crate::value::Value;

impl Interpreter<'_> {
    /// The text of an argument that defaults to `$0`.
    fn text_or_record(&mut self, argument: Option<&Expr>) -> Run<Text> {
        match argument {
            Some(argument) => self.text(argument),
            None => Ok(self.record_text().clone()),
        }
    }

    pub(super) fn length(&mut self, argument: Option<&Expr>) -> Run<usize> {
        let text = match argument.map(|argument| self.any_value(argument)).transpose()? {
            Some(Value::Array(array)) => return Ok(array.len()),
            Some(value) => value.into_text(&self.conversion_format),
            None => self.record_text().clone(),
        };
        Ok(self.checked_encoding(&text).count(&text))
    }

    /// How to count the characters of `text`. If they are not valid, that gets a warning.
    #[inline]
    fn checked_encoding(&self, text: &Text) -> Encoding {
        let encoding = self.encoding().of(text);
        if encoding == Encoding::Utf8 && str::from_utf8(text).is_err() {
            let advice = "There may be a mismatch between your data and your locale";
            self.warn_once(format!("Invalid multibyte data detected. {advice}"));
        }
        encoding
    }

    pub(super) fn substr(&mut self, arguments: &[Expr]) -> Run<Text> {
        let text = self.text(&arguments[0])?;
        let skipped = (self.number(&arguments[1])? as usize).saturating_sub(1);
        let length = arguments.get(2).map_or(Ok(f64::INFINITY), |length| self.number(length))? as usize;
        let encoding = self.encoding().of(&text);
        let rest = &text[encoding.prefix_size(&text, skipped)..];
        Ok(Text::new(&rest[..encoding.prefix_size(rest, length)]))
    }

    pub(super) fn index(&mut self, text: &Expr, part: &Expr) -> Run<usize> {
        let (text, part) = (self.text(text)?, self.text(part)?);
        let (text, part) = (self.fold_case(text), self.fold_case(part));
        let found = match part[..] {
            [byte] => command::find_byte(byte, &text),
            _ => memchr::memmem::find(&text, &part),
        };
        Ok(found.map_or(0, |start| self.encoding().of(&text).count(&text[..start]) + 1))
    }

    /// Adds the result of a format and its arguments to the scratch buffer.
    pub(super) fn push_printf(&mut self, arguments: &[Expr]) -> Run<()> {
        let (format, base) = (self.text(&arguments[0])?, self.operands.len());
        for argument in &arguments[1..] {
            let value = self.value(argument)?;
            self.operands.push(value);
        }
        let (values, number_format) = (&self.operands[base..], &self.conversion_format);
        let arguments = Arguments { values, number_format, encoding: self.encoding() };
        let written = format::write(&mut self.scratch, &format, &arguments);
        self.operands.truncate(base);
        written.map_err(|fault| {
            let Fault::TooFewArguments(unread) = fault else {
                return self.fatal("fatal: must use `count$' on all formats or none");
            };
            let pointer = " ".repeat(format.len() - unread - 1) + "^ ran out for this one";
            self.fatal(format_args!(
                "not enough arguments to satisfy format string\n\t`{format}'\n\t{pointer}"
            ))
        })
    }

    fn split_argument(&mut self, builtin: Builtin, separator: Option<&Expr>) -> Run<Splitter> {
        Ok(match (builtin, separator) {
            (Builtin::Patsplit, Some(pattern)) => Splitter::Pattern(self.regex(pattern)?),
            (Builtin::Patsplit, None) => {
                Splitter::Pattern(self.cached_regex(self.text_of(Special::FieldPattern))?)
            }
            (_, Some(Expr::Regex(index))) if self.program.regexes[*index].0.is_empty() => {
                Splitter::Characters
            }
            (_, Some(Expr::Regex(index))) => Splitter::Regex(self.regexes[*index].clone()),
            (_, Some(separator)) => match self.value(separator)? {
                Value::Regex(pattern) => Splitter::Regex(self.cached_regex(pattern)?),
                separator => self.splitter(separator.into_text(&self.conversion_format))?,
            },
            (_, None) => self.splitter(self.text_of(Special::FieldSeparator))?,
        })
    }

    /// `split` and `patsplit`.
    pub(super) fn split(&mut self, builtin: Builtin, arguments: &[Expr]) -> Run<usize> {
        let text = self.text(&arguments[0])?;
        let array = self.array_argument(builtin, arguments, 1)?;
        let splitter = self.split_argument(builtin, arguments.get(2))?;
        let separators =
            (arguments.len() > 3).then(|| self.array_argument(builtin, arguments, 3)).transpose()?;
        let piece = |span: Range<usize>| Value::Input(Text::new(&text[span]));
        self.spans.clear();
        splitter.split(&text, self.encoding(), &mut self.spans, usize::MAX);
        array.fill(self.spans.iter().cloned().map(piece));

        if let Some(separators) = separators {
            if separators.is(&array) {
                return Err(self.fatal("cannot use the same array for fields and separators"));
            }
            separators.clear();
            let starts = [0].into_iter().chain(self.spans.iter().map(|span| span.end));
            let ends = self.spans.iter().map(|span| span.start).chain([text.len()]);
            for (index, (start, end)) in starts.zip(ends).enumerate() {
                let is_inner = (1..self.spans.len()).contains(&index);
                if start < end || is_inner || builtin == Builtin::Patsplit && !text.is_empty() {
                    separators.set(index, piece(start..end));
                }
            }
        }
        Ok(self.spans.len())
    }

    /// `sub` and `gsub`, which replace at most `most` matches.
    pub(super) fn substitute(&mut self, arguments: &[Expr], most: usize) -> Run<usize> {
        let (regex, replacement) = (self.regex(&arguments[0])?, self.text(&arguments[1])?);
        let target = match arguments.get(2) {
            Some(Expr::Place(place)) => Some((place, self.locate(place)?)),
            _ => None,
        };
        if let Some((_, Location::Slot(slot))) = target {
            self.keep_scalar(slot);
        }
        let old = match &target {
            Some((_, location)) => self.load(location),
            None => Value::String(self.text_or_record(arguments.get(2))?),
        };
        let typed = if matches!(old, Value::Regex(_)) { Value::Regex } else { Value::String };
        let (text, is_posix) =
            (old.into_text(&self.conversion_format), self.settings.dialect == Dialect::Posix);

        let (start, mut copied, mut count) = (self.scratch.len(), 0, 0);
        for found in fields::matches(&regex, &text, self.encoding()).take(most) {
            append(&mut self.scratch, &text[copied..found.start]);
            (copied, count) = (found.end, count + 1);
            expand_ampersands(&mut self.scratch, &replacement, &text[found], is_posix);
        }
        if count > 0 {
            append(&mut self.scratch, &text[copied..]);
            let result = self.pop_text(start);
            match target {
                Some((place, location)) => self.store(place, location, typed(result))?,
                None if arguments.len() == 2 => self.record.set_string(result),
                None => {}
            }
        }
        Ok(count)
    }

    pub(super) fn gensub(&mut self, arguments: &[Expr]) -> Run<Text> {
        let (regex, replacement) = (self.regex(&arguments[0])?, self.text(&arguments[1])?);
        let which = self.value(&arguments[2])?;
        let (skipped, most) = match (which.as_text().and_then(|text| text.first()), which.number()) {
            (Some(b'g' | b'G'), _) => (0, usize::MAX),
            (_, ordinal @ 1.0..) => (ordinal as usize - 1, 1),
            _ => {
                let which = which.text(&self.conversion_format);
                self.warn(format_args!("gensub: third argument `{which}' treated as 1"));
                (0, 1)
            }
        };
        let text = self.text_or_record(arguments.get(3))?;

        let (start, mut copied, mut groups) = (self.scratch.len(), 0, Captures::default());
        for found in fields::matches(&regex, &text, self.encoding()).skip(skipped).take(most) {
            append(&mut self.scratch, &text[copied..found.start]);
            copied = found.end;
            let (mut rest, mut has_groups) = (&replacement[..], false);
            while let Some((&first, after)) = rest.split_first() {
                rest = after;
                match (first, after.split_first()) {
                    (b'&', _) => append(&mut self.scratch, &text[found.clone()]),
                    (b'\\', Some((&digit @ b'0'..=b'9', after))) => {
                        has_groups = has_groups || regex.captures_at(&text, found.start, &mut groups);
                        append(
                            &mut self.scratch,
                            &text[groups.get(usize::from(digit - b'0')).unwrap_or(0..0)],
                        );
                        rest = after;
                    }
                    (b'\\', Some((&escaped, after))) => {
                        self.scratch.push(escaped);
                        rest = after;
                    }
                    _ => self.scratch.push(first),
                }
            }
        }
        append(&mut self.scratch, &text[copied..]);
        Ok(self.pop_text(start))
    }

    /// `match`.
    pub(super) fn find_match(&mut self, arguments: &[Expr]) -> Run<usize> {
        let (text, regex) = (self.text(&arguments[0])?, self.regex(&arguments[1])?);
        let encoding = self.checked_encoding(&text);
        let measure =
            |span: Range<usize>| (encoding.count(&text[..span.start]) + 1, encoding.count(&text[span]));
        let found = if arguments.len() > 2 {
            let (array, mut groups) =
                (self.array_argument(Builtin::Match, arguments, 2)?, Captures::default());
            array.clear();
            let count = if regex.captures_at(&text, 0, &mut groups) { regex.group_count() + 1 } else { 0 };
            for (index, span) in (0..count).filter_map(|index| Some((index, groups.get(index)?))) {
                array.set(index, Value::Input(Text::new(&text[span.clone()])));
                let (start, length) = measure(span);
                for (name, number) in [("start", start), ("length", length)] {
                    let mut key = Key::from(index).text();
                    key.append(&self.subscript_separator);
                    key.append(name.as_bytes());
                    array.set(key, number.into());
                }
            }
            groups.get(0).filter(|_| count > 0)
        } else {
            regex.find(&text)
        };
        let found = found.map(measure);
        let start = found.map_or(0, |(start, _)| start);
        *self.special(Special::MatchStart) = start.into();
        *self.special(Special::MatchLength) = Value::Number(found.map_or(-1.0, |(_, length)| length as f64));
        Ok(start)
    }
}

/// Appends the replacement text of `sub`, in which a backslash is special only on the way to an `&`, or in POSIX
/// before another.
fn expand_ampersands(out: &mut Vec<u8>, mut rest: &[u8], matched: &[u8], is_posix: bool) {
    loop {
        let (piece, after): (&[u8], _) = match rest {
            [] => return,
            [b'\\', b'\\', after @ ..] if is_posix => (br"\", after),
            [b'\\', b'\\', b'\\', b'&', after @ ..] => (br"\&", after),
            [b'\\', b'\\', b'\\', b'\\', after @ ..] => (br"\\", after),
            [b'\\', b'\\', b'&', ..] => (br"\", &rest[2..]),
            [b'\\', b'&', after @ ..] => (b"&", after),
            [b'&', after @ ..] => (matched, after),
            _ => rest.split_at(1),
        };
        append(out, piece);
        rest = after;
    }
}
