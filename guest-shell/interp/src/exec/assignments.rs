//! The assignments of a simple command: lasting ones, and temporary bindings before a command's name.

use shell_syntax::{AssignedValue, Assignment, WordKind, WordPart, print};

use crate::flow::{FAILURE, escalate};
use crate::variables::{Attributes, Target, Value};
use crate::{Flow, Opt, Shell, Text, Unwind};

impl Shell {
    /// Performs assignments that stand alone. A failure drops the rest of the line.
    #[inline]
    pub(super) fn assign_all(&mut self, assignments: &[Assignment]) -> Flow {
        for assignment in assignments {
            if let Err(unwind) = self.assign_one(assignment) {
                return Err(if unwind == FAILURE && self.has(Opt::Posix) {
                    Unwind::Fatal
                } else {
                    escalate(unwind)
                });
            }
        }
        Ok(())
    }

    fn assign_one(&mut self, assignment: &Assignment) -> Flow {
        let Assignment { name, subscript, append, value } = assignment;
        let AssignedValue::Scalar(word) = value else { return self.assign_array(assignment) };
        let is_plain = subscript.is_none() && !append && !self.has(Opt::Xtrace);
        if is_plain
            && let WordKind::Parts(parts) = &word.kind
            && let [WordPart::Arith(arith)] = &**parts
        {
            let number = self.arithmetic(arith, "")?;
            return self.set_number(*name, number);
        }
        let value = self.expand_string(word)?;
        if is_plain {
            return self.set(*name, value);
        }
        if self.has(Opt::Xtrace) {
            self.trace_assignment(&written_target(assignment), *append, &value);
        }
        let target = self.target(*name, subscript.as_deref())?;
        self.assign(&target, value, *append)
    }

    fn assign_array(&mut self, assignment: &Assignment) -> Flow {
        let AssignedValue::Array(items) = &assignment.value else { return Ok(()) };
        if self.has(Opt::Xtrace) {
            self.trace(&print::assignment(assignment));
        }
        if assignment.subscript.is_some() {
            return Err(
                self.raise(FAILURE, &[&written_target(assignment), b": cannot assign list to array member"])
            );
        }
        let array = self.array_target(assignment.name)?;
        self.check_writable(&array)?;
        let items = self.expand_items(items, self.vars.is_associative(&array))?;
        self.assign_items(&array, items, assignment.append)
    }

    /// Binds the assignments before a command in the innermost scope. A faulty one is reported and skipped.
    pub(super) fn bind_temporarily(&mut self, assignments: &[Assignment], outlive: bool) -> Flow {
        for assignment in assignments {
            match self.bind_one(assignment, outlive) {
                Err(FAILURE) if self.has(Opt::Posix) => {
                    return Err(if outlive { Unwind::Fatal } else { Unwind::Discard });
                }
                Err(FAILURE) => {}
                other => other?,
            }
        }
        Ok(())
    }

    fn bind_one(&mut self, assignment: &Assignment, outlive: bool) -> Flow {
        if assignment.subscript.is_some() {
            return Err(self.fail_identifier(&written_target(assignment)));
        }
        let target = self.resolve(assignment.name).map_or(Target::of(assignment.name), |(target, _)| target);
        self.check_writable(&target)?;
        let mut value = match &assignment.value {
            AssignedValue::Scalar(word) => self.expand_string(word)?,
            // An array cannot be exported, so its text is taken for a string.
            AssignedValue::Array(_) => {
                let written = print::assignment(assignment);
                let literal = written.splitn(2, |&byte| byte == b'=').nth(1).unwrap_or_default();
                self.expand_string(&shell_syntax::parse_word(literal, self.syntax_options()))?
            }
        };
        if assignment.append {
            let attributes =
                self.vars.binding(&target).map(|variable| variable.attributes).unwrap_or_default();
            let old = self.read(&target);
            value = self.convert(attributes, old, value)?;
        }
        if self.has(Opt::Xtrace) {
            self.trace_assignment(target.name.as_bytes(), false, &value);
        }
        let variable = self.vars.entry_in(target.name, self.vars.depth());
        variable.value = Value::Text(value);
        variable.attributes = Attributes::EXPORT | Attributes::TEMPORARY;
        variable.attributes.set(Attributes::PROPAGATE, outlive);
        self.changed(target.name);
        Ok(())
    }
}

/// The left side of an assignment, without its operator.
pub(super) fn written_target(assignment: &Assignment) -> Text {
    let name = assignment.name.as_bytes();
    match &assignment.subscript {
        Some(subscript) => [name, b"[", &subscript.text, b"]"].concat().into(),
        None => Text::new(name),
    }
}
