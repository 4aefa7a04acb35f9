//! Reading the longer arguments: text, regular expressions, and the parts of `s` and `y`.

use command::{Error, Result, locale};
use posix_regex::{Options, Regex, Syntax, Warning};

use super::Parser;
use super::escape::{self, Written};
use crate::BAD_USAGE;
use crate::script::{Action, Effect, Pattern, Substitution};
use crate::substitute::Replacement;

fn unescape(text: &[u8]) -> Vec<u8> {
    escape::decode(text).map(Written::byte).collect()
}

/// The flags `I` and `M`.
#[derive(Default, PartialEq)]
struct Modifiers {
    ignore_case: bool,
    multi_line: bool,
}

impl Parser<'_> {
    /// The text of `a`, `i` or `c`.
    pub(super) fn text_argument(&mut self) -> Result<Vec<u8>> {
        self.skip_blanks();
        if self.peek().is_none_or(|byte| byte == b'\n' || (self.settings.strict && byte != b'\\')) {
            self.at += usize::from(self.peek().is_some_and(|byte| byte != b'\n'));
            return Err(self.error("expected \\ after `a', `c' or `i'"));
        }
        if self.eat(b'\\') {
            if self.settings.strict && self.at_source_end() {
                return Err(self.error("incomplete command"));
            } else if self.peek().is_none() {
                return Ok(Vec::new());
            }
            self.eat(b'\n');
        }
        let start = self.at;
        while self.peek().is_some_and(|byte| byte != b'\n') {
            self.eat(b'\\');
            self.next();
        }
        // A backslash at the very end escapes this newline.
        Ok(unescape(&[&self.text[start..self.at], b"\n"].concat()))
    }

    fn delimiter(&mut self, unterminated: &str) -> Result<u8> {
        match self.next() {
            None | Some(b'\n') => Err(self.error(unterminated)),
            Some(0xc2..) if self.settings.utf8 => {
                Err(self.error("delimiter character is not a single-byte character"))
            }
            Some(byte) => Ok(byte),
        }
    }

    /// The text up to `delimiter`, in which an escaped delimiter has lost its backslash.
    fn delimited(&mut self, delimiter: u8, is_regex: bool, unterminated: &str) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        while let Some(byte) = self.peek().filter(|byte| *byte != b'\n') {
            self.next();
            match byte {
                _ if byte == delimiter => return Ok(text),
                b'\\' => match self.next() {
                    Some(next) if next == delimiter && (is_regex || next != b'&') => text.push(next),
                    Some(next) if is_regex && self.is_disabled_escape(next) => text.push(next),
                    next => text.extend([byte].into_iter().chain(next)),
                },
                b'[' if is_regex => {
                    let start = self.at - 1;
                    self.skip_bracket();
                    for &byte in &self.text[start..self.at] {
                        // In POSIX, a backslash in brackets starts no escape.
                        text.extend((self.settings.posix && byte == b'\\').then_some(byte));
                        text.push(byte);
                    }
                }
                _ => text.push(byte),
            }
        }
        Err(self.error(unterminated))
    }

    /// Whether `--posix` has taken the meaning from a backslash before `byte` in a regular expression.
    fn is_disabled_escape(&self, byte: u8) -> bool {
        let is_operator = !self.settings.extended && b"+?|".contains(&byte);
        self.settings.strict && (is_operator || b"wWsSbB<>`'".contains(&byte))
    }

    /// A delimiter is ordinary inside a bracket expression.
    fn skip_bracket(&mut self) {
        self.eat(b'^');
        self.eat(b']');
        while self.peek().is_some_and(|byte| byte != b'\n') && !self.eat(b']') {
            self.at += match self.text[self.at..] {
                [b'[', kind @ (b':' | b'.' | b'='), ref rest @ ..] => {
                    let line = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
                    line.windows(2)
                        .position(|pair| pair == [kind, b']'])
                        .map_or(line.len() + 2, |len| len + 4)
                }
                _ => 1,
            };
        }
    }

    pub(super) fn address_pattern(&mut self) -> Result<Pattern> {
        const UNTERMINATED: &str = "unterminated address regex";
        self.eat(b'\\');
        let delimiter = self.delimiter(UNTERMINATED)?;
        let (text, mut modifiers) = (self.delimited(delimiter, true, UNTERMINATED)?, Modifiers::default());
        loop {
            self.skip_blanks();
            match self.peek() {
                Some(b'I') if !self.settings.strict => modifiers.ignore_case = true,
                Some(b'M') if !self.settings.strict => modifiers.multi_line = true,
                _ => return self.compile(&text, &modifiers),
            }
            self.next();
        }
    }

    fn compile(&mut self, text: &[u8], modifiers: &Modifiers) -> Result<Pattern> {
        if text.is_empty() {
            let plain = *modifiers == Modifiers::default();
            return if plain {
                Ok(None)
            } else {
                Err(self.error("cannot specify modifiers on empty regexp"))
            };
        }
        let mut pattern = Vec::with_capacity(text.len());
        for written in escape::decode(text) {
            if matches!(written, Written::Escaped(_) | Written::Coded(b'\\')) {
                pattern.push(b'\\');
            }
            pattern.push(written.byte());
        }
        let options = Options {
            syntax: if self.settings.extended { Syntax::Extended } else { Syntax::Basic },
            ignore_case: modifiers.ignore_case,
            multi_line: modifiers.multi_line.then_some(self.settings.terminator),
            utf8: self.settings.utf8,
            ..Options::default()
        };
        let regex = Regex::new(&pattern, options).map_err(|error| self.error(error))?;
        if regex.warnings().contains(&Warning::BareClass) {
            return Err(Error::new(Warning::BareClass.to_string()).with_status(BAD_USAGE));
        }
        self.script.regexes.push(regex);
        Ok(Some(self.script.regexes.len() - 1))
    }

    pub(super) fn substitution(&mut self) -> Result<Substitution> {
        const UNTERMINATED: &str = "unterminated `s' command";
        let delimiter = self.delimiter(UNTERMINATED)?;
        let pattern = self.delimited(delimiter, true, UNTERMINATED)?;
        let replacement = self.delimited(delimiter, false, UNTERMINATED)?;
        if escape::has_escaped_control(&replacement) {
            return Err(self.error("recursive escaping after \\c not allowed"));
        }
        let replacement = Replacement::parse(&replacement, self.settings);
        let mut substitution = Substitution { replacement, ..Substitution::default() };
        let modifiers = self.substitution_flags(&mut substitution)?;
        substitution.pattern = self.compile(&pattern, &modifiers)?;
        let highest = substitution.replacement.highest_group();
        let is_missing = |index: usize| highest > self.script.regexes[index].group_count();
        if !self.settings.strict && substitution.pattern.is_some_and(is_missing) {
            return Err(self.error(format_args!("invalid reference \\{highest} on `s' command's RHS")));
        }
        Ok(substitution)
    }

    fn substitution_flags(&mut self, substitution: &mut Substitution) -> Result<Modifiers> {
        let (mut modifiers, mut numbered) = (Modifiers::default(), false);
        // A carriage return is no flag, but may be part of a line's end.
        let is_lone_return = |rest: &[u8]| rest.starts_with(b"\r") && !rest.starts_with(b"\r\n");
        while is_lone_return(&self.text[self.at..]) || !self.at_command_end() {
            if let Some(number) = self.number() {
                if std::mem::replace(&mut numbered, true) {
                    return Err(self.error("multiple number options to `s' command"));
                }
                let zero = || self.error("number option to `s' command may not be zero");
                substitution.skipped = number.checked_sub(1).ok_or_else(zero)?;
                continue;
            }
            match self.next().filter(|flag| !self.settings.strict || b"gpw".contains(flag)) {
                Some(b'i' | b'I') => modifiers.ignore_case = true,
                Some(b'm' | b'M') => modifiers.multi_line = true,
                Some(b'g') if !substitution.global => substitution.global = true,
                Some(b'p') if !substitution.effects.contains(&Effect::Print) => {
                    substitution.effects.push(Effect::Print)
                }
                Some(flag @ (b'g' | b'p')) => {
                    return Err(
                        self.error(format_args!("multiple `{}' options to `s' command", char::from(flag)))
                    );
                }
                Some(b'e') => {
                    self.leave_sandbox()?;
                    substitution.effects.retain(|effect| *effect != Effect::Execute);
                    substitution.effects.push(Effect::Execute);
                }
                Some(b'w') => substitution.file = Some(self.written_file()?),
                _ => return Err(self.error("unknown option to `s'")),
            }
        }
        Ok(modifiers)
    }

    pub(super) fn translation(&mut self) -> Result<Action> {
        const UNTERMINATED: &str = "unterminated `y' command";
        let delimiter = self.delimiter(UNTERMINATED)?;
        let mut characters = || -> Result<Vec<Vec<u8>>> {
            let text = self.delimited(delimiter, false, UNTERMINATED)?;
            let mut decoded: Vec<_> = escape::decode(&text).collect();
            // A last `\c` has no character to apply to.
            decoded.pop_if(|last| *last == Written::Coded(b'\\') && text.ends_with(b"\\c"));
            let text: Vec<_> = decoded.into_iter().map(Written::byte).collect();
            Ok(locale::characters(&text, self.settings.utf8).map(<[u8]>::to_vec).collect())
        };
        let (from, to) = (characters()?, characters()?);
        if from.len() != to.len() {
            return Err(self.error("strings for `y' command are different lengths"));
        }
        if !from.iter().chain(&to).all(|character| character.is_ascii()) {
            return Ok(Action::Translate(from.into_iter().zip(to).collect()));
        }
        let mut table = Box::new(std::array::from_fn(|byte| byte as u8));
        for (from, to) in from.iter().zip(&to).rev() {
            table[usize::from(from[0])] = to[0];
        }
        Ok(Action::TranslateBytes(table))
    }
}
