//! History expansion: `!!`, `!$`, `!cmd:2:h`, `^old^new` and the rest of csh's notation.
//!
//! A reference is an event, then optionally some of its words, then modifiers.

use super::{History, split_words};

/// A line in which something was expanded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expanded {
    /// The new line.
    pub line: Vec<u8>,
    /// Whether `:p` asked for it to be shown and not run.
    pub print_only: bool,
}

/// Expands lines, and remembers the last search and substitution for `%`, `:&` and an empty pattern.
#[derive(Debug, Default)]
pub struct Expander {
    search: Vec<u8>,
    matched_word: Vec<u8>,
    old: Vec<u8>,
    new: Vec<u8>,
}

/// What is wrong with a reference, in bash's words.
type Fault = &'static str;

impl Expander {
    /// Expands `line`, in which `quote` is already open if it continues a command. The result is `None` if it has
    /// no references, and an error is the message to print.
    pub fn expand(
        &mut self,
        history: &History,
        line: &[u8],
        mut quote: Option<u8>,
    ) -> Result<Option<Expanded>, Vec<u8>> {
        let line =
            &[if quote.is_none() && line.starts_with(b"^") { &b"!!:s"[..] } else { b"" }, line].concat();
        let (mut result, mut changed, mut index) = (Expanded::default(), false, 0);
        while let Some(&byte) = line.get(index) {
            let (before, after) = (&line[..index], &line[index + 1..]);
            let mut len = 1;
            match (quote, byte) {
                (Some(open), _) if byte == open => quote = None,
                (Some(b'\''), _) => {}
                (None, b'\'' | b'"') => quote = Some(byte),
                (_, b'\\') if !after.is_empty() => len = 2,
                (None, b'#') if before.last().is_none_or(|last| b" \t\n;&|()<>".contains(last)) => {
                    len += memchr::memchr(b'\n', after).unwrap_or(after.len());
                }
                (_, b'!') if starts_reference(before, after, quote) => {
                    let mut reference = Reference { memory: self, text: line, part: index, index: index + 1 };
                    reference
                        .expand(history, quote, &mut result)
                        .map_err(|fault| reference.message(fault))?;
                    (changed, index) = (true, reference.index);
                    continue;
                }
                _ => {}
            }
            result.line.extend(&line[index..index + len]);
            index += len;
        }
        Ok(changed.then_some(result))
    }
}

/// Whether a `!` is not one of the shell's own: `! cmd`, `!=`, `!(glob)`, `[!a]`, `${!name}` or `$!`.
fn starts_reference(before: &[u8], after: &[u8], quote: Option<u8>) -> bool {
    match (before, after) {
        (_, [] | [b' ' | b'\t' | b'\n' | b'\r' | b'=' | b'(' | b')' | b';' | b'&' | b'|', ..]) => false,
        (_, [b'"', ..]) if quote.is_some() => false,
        ([.., b'$'], _) => false,
        ([.., b'['], _) => !after.contains(&b']'),
        ([.., b'$', b'{'], _) => !after.contains(&b'}'),
        _ => true,
    }
}

/// One reference, as it is read.
struct Reference<'a> {
    memory: &'a mut Expander,
    text: &'a [u8],
    /// Where the part being read starts, for messages.
    part: usize,
    index: usize,
}

impl<'a> Reference<'a> {
    fn expand(&mut self, history: &History, quote: Option<u8>, result: &mut Expanded) -> Result<(), Fault> {
        let event = match self.eat(b'#') {
            true => &result.line,
            false => self.event(history, quote).ok_or("event not found")?,
        };
        self.part = self.index;
        let mut text = self.words(event)?;
        while self.peek() == Some(b':') {
            self.part = self.index;
            self.index += 1;
            result.print_only |= self.peek() == Some(b'p');
            self.modify(&mut text)?;
        }
        result.line.extend(text);
        Ok(())
    }

    fn message(&self, fault: Fault) -> Vec<u8> {
        [&self.text[self.part..self.index], b": ", fault.as_bytes()].concat()
    }

    fn event<'h>(&mut self, history: &'h History, quote: Option<u8>) -> Option<&'h [u8]> {
        let mut newest_first = history.iter().rev().map(|entry| &*entry.text);
        if self.eat(b'!') || matches!(self.peek(), Some(b':' | b'$' | b'^' | b'*' | b'%')) {
            return history.last();
        }
        if let [b'-', b'0'..=b'9', ..] = self.text[self.index..] {
            self.index += 1;
            return newest_first.nth(self.number()?.checked_sub(1)?);
        }
        if let Some(number) = self.number() {
            return history.text(history.index_of(number)?);
        }
        if !self.eat(b'?') {
            let prefix = self.take_while(|byte| !b" \t\n:^$*%;&|()<>".contains(&byte) && Some(byte) != quote);
            return newest_first.find(|entry| entry.starts_with(prefix));
        }
        let typed = self.take_while(|byte| !b"?\n".contains(&byte));
        self.eat(b'?');
        if !typed.is_empty() {
            self.memory.search = typed.to_vec();
        }
        let contains = |text: &&[u8]| find(text, &self.memory.search).is_some();
        let entry = newest_first.find(contains)?;
        self.memory.matched_word =
            split_words(entry).into_iter().rfind(contains).unwrap_or_default().to_vec();
        Some(entry)
    }

    fn words(&mut self, event: &[u8]) -> Result<Vec<u8>, Fault> {
        match self.text[self.index..] {
            [b':', b'0'..=b'9' | b'^' | b'$' | b'*' | b'%' | b'-', ..] => self.index += 1,
            [b'^' | b'$' | b'*' | b'%' | b'-', ..] => {}
            _ => return Ok(event.to_vec()),
        }
        let words = split_words(event);
        if self.eat(b'%') {
            return Ok(self.memory.matched_word.clone());
        }
        if self.eat(b'*') {
            return Ok(words.get(1..).unwrap_or_default().join(&b' '));
        }
        let last = words.len().saturating_sub(1);
        let start = self.word_number(last).unwrap_or(0);
        let end = if self.eat(b'*') {
            words.len()
        } else if self.eat(b'-') {
            self.word_number(last).map_or(last, |number| number.saturating_add(1))
        } else {
            start.saturating_add(1)
        };
        let chosen = words.get(start..end).filter(|_| start < words.len());
        chosen.map(|words| words.join(&b' ')).ok_or("bad word specifier")
    }

    fn word_number(&mut self, last: usize) -> Option<usize> {
        if self.eat(b'^') {
            Some(1)
        } else if self.eat(b'$') {
            Some(last)
        } else {
            self.number()
        }
    }

    fn modify(&mut self, text: &mut Vec<u8>) -> Result<(), Fault> {
        let (everywhere, in_each_word) = (self.eat(b'g') || self.eat(b'a'), self.eat(b'G'));
        let letter = self.next();
        let (slash, dot) = (memchr::memrchr(b'/', text), memchr::memrchr(b'.', text));
        match letter {
            Some(b'h') => text.truncate(slash.unwrap_or(text.len())),
            Some(b't') => drop(text.drain(..slash.map_or(0, |slash| slash + 1))),
            Some(b'r') => text.truncate(dot.unwrap_or(text.len())),
            Some(b'e') => drop(text.drain(..dot.unwrap_or(0))),
            Some(b'p') => {}
            Some(b'q') => *text = single_quoted(text),
            Some(b'x') => {
                *text = text.split(u8::is_ascii_whitespace).map(single_quoted).collect::<Vec<_>>().join(&b' ')
            }
            Some(b's' | b'&') => {
                if letter == Some(b's') {
                    self.read_substitution();
                }
                *text = self.substitute(text, everywhere, in_each_word)?;
            }
            _ => {
                self.part = self.index - usize::from(letter.is_some());
                return Err("unrecognized history modifier");
            }
        }
        Ok(())
    }

    fn read_substitution(&mut self) {
        let Some(delimiter) = self.next() else { return };
        let old = self.delimited(delimiter, None);
        if !old.is_empty() {
            self.memory.old = old;
        } else if self.memory.old.is_empty() {
            self.memory.old = self.memory.search.clone();
        }
        self.memory.new = self.delimited(delimiter, Some(self.memory.old.clone()));
    }

    /// Reads up to `delimiter` or the end of the line. An `&` stands for `ampersand`, if that is given.
    fn delimited(&mut self, delimiter: u8, ampersand: Option<Vec<u8>>) -> Vec<u8> {
        let mut text = Vec::new();
        while self.peek() != Some(b'\n')
            && let Some(byte) = self.next().filter(|byte| *byte != delimiter)
        {
            match (byte, &ampersand) {
                (b'\\', _) if self.eat(delimiter) => text.push(delimiter),
                (b'\\', Some(_)) if self.eat(b'&') => text.push(b'&'),
                (b'&', Some(old)) => text.extend(old),
                _ => text.push(byte),
            }
        }
        text
    }

    fn substitute(&self, text: &[u8], everywhere: bool, in_each_word: bool) -> Result<Vec<u8>, Fault> {
        let Expander { old, new, .. } = &*self.memory;
        if old.is_empty() {
            return Err("no previous substitution");
        }
        find(text, old).ok_or("substitution failed")?;
        let mut result = Vec::new();
        for mut piece in text.split_inclusive(|byte| in_each_word && byte.is_ascii_whitespace()) {
            while let Some(start) = find(piece, old) {
                result.extend([&piece[..start], new].concat());
                piece = &piece[start + old.len()..];
                if !everywhere {
                    break;
                }
            }
            result.extend(piece);
        }
        Ok(result)
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.index).copied()
    }

    fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| self.index += 1)
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && self.next().is_some()
    }

    fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.index;
        self.index += self.text[start..].iter().take_while(|byte| accept(**byte)).count();
        &self.text[start..self.index]
    }

    fn number(&mut self) -> Option<usize> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let append =
            |number: usize, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
        (!digits.is_empty()).then(|| digits.iter().fold(0, append))
    }
}

fn find(text: &[u8], wanted: &[u8]) -> Option<usize> {
    text.windows(wanted.len().max(1)).position(|window| window == wanted)
}

fn single_quoted(text: &[u8]) -> Vec<u8> {
    let pieces: Vec<_> = text.split(|byte| *byte == b'\'').collect();
    [&b"'"[..], &pieces.join(&b"'\\''"[..]), b"'"].concat()
}
