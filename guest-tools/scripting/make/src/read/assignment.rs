//! Lines that define variables.

use command::Result;

use super::Reader;
use crate::Make;
use crate::messages::stop_at;
use crate::text::{self, first_word};
use crate::variables::{Assignment, Modifiers, Operator, Origin, Scope};

const OPERATORS: [(&[u8], Operator); 6] = [
    (b"=", Operator::Recursive),
    (b":=", Operator::Simple),
    (b"::=", Operator::Simple),
    (b"+=", Operator::Append),
    (b"?=", Operator::IfUnset),
    (b"!=", Operator::Shell),
];

pub enum Definition {
    Line(Assignment),
    /// `define`, with any text after its operator as the value.
    Block(Assignment),
    Removal(Vec<u8>, Origin),
}

/// Reads `NAME OPERATOR VALUE`.
pub fn parse_assignment(line: &[u8], modifiers: Modifiers) -> Option<Assignment> {
    let (line, mut end) = (line.trim_ascii_start(), 0);
    loop {
        let rest = line[end..].trim_ascii_start();
        if let Some(&(spelling, operator)) = OPERATORS.iter().find(|(spelling, _)| rest.starts_with(spelling))
        {
            let value = rest[spelling.len()..].trim_ascii_start().into();
            return Some(Assignment { name: line[..end].into(), operator, value, modifiers });
        }
        match *line.get(end)? {
            b'$' => end += text::reference_len(&line[end..]),
            byte if byte == b':' || byte.is_ascii_whitespace() => return None,
            _ => end += 1,
        }
    }
}

/// Reads an assignment, `define` or `undefine`, with the keywords before it.
pub fn parse_definition(mut line: &[u8]) -> Option<Definition> {
    let mut modifiers = Modifiers::default();
    loop {
        if let Some(assignment) = parse_assignment(line, modifiers) {
            return Some(Definition::Line(assignment));
        }
        let (keyword, rest) = first_word(line);
        match keyword {
            b"export" | b"unexport" => modifiers.export = Some(keyword == b"export"),
            b"override" => modifiers.origin = Origin::Override,
            b"private" => modifiers.is_private = true,
            b"undefine" => return Some(Definition::Removal(rest.into(), modifiers.origin)),
            b"define" => {
                let bare = Assignment {
                    name: rest.into(),
                    operator: Operator::Recursive,
                    value: Vec::new(),
                    modifiers,
                };
                return Some(Definition::Block(parse_assignment(rest, modifiers).unwrap_or(bare)));
            }
            _ => return None,
        }
        line = rest;
    }
}

impl Make {
    pub fn variable_name(&mut self, text: &[u8]) -> Result<Vec<u8>> {
        match self.expand(text)?.trim_ascii() {
            [] => Err(self.stop("empty variable name")),
            name => Ok(name.into()),
        }
    }
}

impl Reader<'_> {
    pub(super) fn define(&mut self, definition: Definition) -> Result<()> {
        let mut assignment = match definition {
            Definition::Line(assignment) => assignment,
            Definition::Block(assignment) => {
                if !assignment.value.is_empty() {
                    self.make.warn("extraneous text after 'define' directive");
                }
                Assignment { value: self.block()?, ..assignment }
            }
            Definition::Removal(name, origin) => {
                let name = self.make.variable_name(&name)?;
                self.make.defend_environment(&name);
                let global = &mut self.make.variables.global;
                if global.get(&name).is_some_and(|variable| variable.origin <= origin) {
                    global.remove(&name);
                }
                return Ok(());
            }
        };
        assignment.name = self.make.variable_name(&assignment.name)?;
        self.make.assign(Scope::Global, &assignment)
    }

    /// The lines up to the `endef` that matches the `define` just read.
    pub(super) fn block(&mut self) -> Result<Vec<u8>> {
        let start = self.make.place.clone().unwrap_or_else(|| self.next_place.clone());
        let (mut lines, mut depth) = (Vec::new(), 1);
        while let Some(line) = self.next_line().map(text::join_continued) {
            match first_word(&line).0 {
                _ if line.first() == Some(&self.recipe_prefix()) => {}
                b"define" => depth += 1,
                word if word == b"endef" || word.starts_with(b"endef#") => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                if !first_word(&text::split_line(&line, b"#").0).1.is_empty() {
                    self.make.warn("extraneous text after 'endef' directive");
                }
                self.make.place = Some(start);
                return Ok(lines.join(&b'\n'));
            }
            lines.push(line);
        }
        Err(stop_at(start, "missing 'endef', unterminated 'define'"))
    }
}
