//! Parameter expansions.

use std::ops::Range;

use super::Words;
use super::parts::{Quoting, Run, Tildes};
use crate::lexer::LexMode;
use crate::{
    CaseChange, Operator, Parameter, ParameterExpansion, Reference, ReplaceMode, Subscript, Symbol,
    TestAction, WordPart, name_length,
};

fn one_character_parameter(byte: u8) -> Option<Parameter> {
    Some(match byte {
        b'0'..=b'9' => Parameter::Positional(u32::from(byte - b'0')),
        b'@' | b'*' => Parameter::Arguments { star: byte == b'*' },
        b'#' => Parameter::Count,
        b'?' => Parameter::Status,
        b'-' => Parameter::Flags,
        b'$' => Parameter::Pid,
        b'!' => Parameter::LastBackground,
        _ => return None,
    })
}

fn expansion(parameter: Parameter, indirect: bool, operator: Operator) -> WordPart {
    match (parameter, indirect, operator) {
        (Parameter::Variable(name), false, Operator::Value) => WordPart::Variable(name),
        (parameter, indirect, operator) => {
            WordPart::Parameter(Box::new(ParameterExpansion { parameter, indirect, operator }))
        }
    }
}

impl<'a> Words<'a> {
    /// `$name`, `$1` or `$?`.
    pub(super) fn bare_parameter(&self, run: &mut Run) -> Option<WordPart> {
        let rest = &self.text[run.at + 1..run.range.end];
        let (parameter, length) = match name_length(rest) {
            0 => (one_character_parameter(*rest.first()?)?, 1),
            length => (Parameter::Variable(Symbol::intern(&rest[..length])), length),
        };
        run.at += 1 + length;
        Some(expansion(parameter, false, Operator::Value))
    }

    /// The inside of `${ }`; `None` for a bad substitution.
    pub(super) fn braced_parameter(&mut self, inside: Range<usize>, outer: &Run) -> Option<WordPart> {
        let Range { start, end } = inside;
        let (mut at, mut indirect) = (start, false);
        match self.text[inside] {
            // Unless the rest is exactly a parameter, the `#` is itself one, as in `${#:-0}`.
            [b'#', _, ..] => {
                if let Some((parameter, _)) =
                    self.parameter(start + 1..end).filter(|(_, after)| *after == end)
                {
                    return Some(expansion(parameter, false, Operator::Length));
                }
            }
            [b'!', next, ..] if crate::is_name_byte(next) || b"#?@*".contains(&next) => {
                (at, indirect) = (start + 1, true)
            }
            _ => {}
        }
        let (parameter, after) = self.parameter(at..end)?;
        let operator = match (&parameter, &self.text[after..end]) {
            (Parameter::Elements { .. }, []) if indirect => Operator::Keys,
            (Parameter::Variable(_), [sign @ (b'@' | b'*')]) if indirect => {
                Operator::Names { star: *sign == b'*' }
            }
            _ => return Some(expansion(parameter, indirect, self.operator(after..end, outer)?)),
        };
        Some(expansion(parameter, false, operator))
    }

    /// The parameter that `range` starts with, and where it ends.
    pub fn parameter(&mut self, range: Range<usize>) -> Option<(Parameter, usize)> {
        let text = &self.text[range.clone()];
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        if digits > 0 {
            let number = str::from_utf8(&text[..digits]).ok()?.parse().unwrap_or(u32::MAX);
            return Some((Parameter::Positional(number), range.start + digits));
        }
        if let Some(special) = one_character_parameter(*text.first()?) {
            return Some((special, range.start + 1));
        }
        let (Reference { name, subscript }, after) = self.reference(range)?;
        let parameter = match subscript {
            None => Parameter::Variable(name),
            Some(subscript) => match *subscript.text {
                [sign @ (b'@' | b'*')] => Parameter::Elements { name, star: sign == b'*' },
                [] => return None,
                _ => Parameter::Element(name, Box::new(subscript)),
            },
        };
        Some((parameter, after))
    }

    /// The `name` or `name[subscript]` that `range` starts with, and where it ends.
    pub fn reference(&mut self, range: Range<usize>) -> Option<(Reference, usize)> {
        let name_end = range.start + name_length(&self.text[range.clone()]);
        let (subscript, after) = self.subscript(name_end..range.end)?;
        let name = Some(&self.text[range.start..name_end]).filter(|name| !name.is_empty())?;
        let subscript = subscript.map(|text| Subscript::new(text, self.options()));
        Some((Reference { name: Symbol::intern(name), subscript }, after))
    }

    fn operator(&mut self, range: Range<usize>, outer: &Run) -> Option<Operator> {
        let Range { start, end } = range;
        let text = &self.text[range];
        let doubled = matches!(text, [first, second, ..] if first == second);
        let operand = start + 1 + usize::from(doubled)..end;
        Some(match *text {
            [] => Operator::Value,
            [b':', sign @ (b'-' | b'=' | b'?' | b'+'), ..] => self.test(sign, true, start + 2..end, outer),
            [sign @ (b'-' | b'=' | b'?' | b'+'), ..] => self.test(sign, false, start + 1..end, outer),
            [b':', _, ..] => self.slice(start + 1..end),
            [sign @ (b'#' | b'%'), ..] => {
                Operator::Strip { suffix: sign == b'%', longest: doubled, pattern: self.pattern(operand) }
            }
            [b'/', b'/', ..] => self.replace(ReplaceMode::All, operand),
            [b'/', b'#', ..] => self.replace(ReplaceMode::Prefix, start + 2..end),
            [b'/', b'%', ..] => self.replace(ReplaceMode::Suffix, start + 2..end),
            [b'/', ..] => self.replace(ReplaceMode::First, operand),
            [sign @ (b'^' | b',' | b'~'), ..] => {
                let to = match sign {
                    b'^' => CaseChange::Upper,
                    b',' => CaseChange::Lower,
                    _ => CaseChange::Toggle,
                };
                Operator::ChangeCase {
                    to,
                    all: doubled,
                    pattern: (!operand.is_empty()).then(|| self.pattern(operand)),
                }
            }
            [b'@', letter] if b"QEPAKakUuL".contains(&letter) => Operator::Transform(letter),
            _ => return None,
        })
    }

    fn test(&mut self, sign: u8, colon: bool, operand: Range<usize>, outer: &Run) -> Operator {
        let action = match sign {
            b'-' => TestAction::Default,
            b'=' => TestAction::Assign,
            b'?' => TestAction::Error,
            _ => TestAction::Alternative,
        };
        let (quoting, tildes) = match (outer.quoting, outer.tildes) {
            (Quoting::None, Tildes::InValue(_)) => (Quoting::None, Tildes::InValue(operand.start)),
            (Quoting::None, _) => (Quoting::None, Tildes::AtStart),
            // The message of `?` is expanded as if there were no quotes around it.
            _ if action == TestAction::Error => (Quoting::None, Tildes::AtStart),
            _ => (Quoting::Operand, Tildes::None),
        };
        Operator::Test { action, colon, word: self.parts(operand, quoting, tildes) }
    }

    fn slice(&mut self, range: Range<usize>) -> Operator {
        // The separator is the first colon that belongs to no `?` and is in no parentheses.
        let (mut questions, mut open) = (0, 0);
        let separator = self.find(range.clone(), |byte| {
            match byte {
                b'(' | b'[' => open += 1,
                b')' | b']' => open -= 1,
                b'?' if open == 0 => questions += 1,
                b':' if open == 0 => questions -= 1,
                _ => {}
            }
            questions < 0
        });
        Operator::Slice {
            offset: Box::new(self.arith(range.start..separator.unwrap_or(range.end))),
            length: separator.map(|colon| Box::new(self.arith(colon + 1..range.end))),
        }
    }

    fn replace(&mut self, mode: ReplaceMode, range: Range<usize>) -> Operator {
        // In `${x///}`, the third slash is the pattern.
        let leading_slash = mode == ReplaceMode::All && self.text[range.clone()].starts_with(b"/");
        let separator = self.find(range.start + usize::from(leading_slash)..range.end, |byte| byte == b'/');
        let pattern = self.pattern(range.start..separator.unwrap_or(range.end));
        let replacement =
            separator.map(|slash| self.parts(slash + 1..range.end, Quoting::None, Tildes::AtStart));
        Operator::Replace { mode, pattern, replacement: replacement.unwrap_or_default() }
    }

    /// The text of the subscript, if `range` starts with one, and where it ends. `None` if it is not closed.
    pub fn subscript(&mut self, range: Range<usize>) -> Option<(Option<&'a [u8]>, usize)> {
        if !self.text[range.clone()].starts_with(b"[") {
            return Some((None, range.start));
        }
        let closer = self.closer(LexMode::Brackets, range.start + 1, range.end)?;
        Some((Some(&self.text[range.start + 1..closer]), closer + 1))
    }
}
