//! Executing statements.

use command::append;

use super::{Interpreter, Run, Stop};
use crate::streams;
use crate::syntax::tree::{Block, Expr, Loop, Mode, Place, Redirect, Statement};
use crate::text::Text;
use crate::value::Value;

/// How a block ends, within one function.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Normal,
    Break,
    Continue,
    Return,
}

impl Interpreter<'_> {
    pub(super) fn execute(&mut self, block: &Block) -> Run<Flow> {
        for (position, statement) in block {
            self.position = Some(*position);
            let flow = match statement {
                Statement::Expression(expr) => self.perform(expr).map(|()| Flow::Normal)?,
                Statement::Print(values, target) => self.print(values, target.as_deref())?,
                Statement::Printf(values, target) => self.printf(values, target.as_deref())?,
                Statement::If(branches, otherwise) => match self.choose(branches)?.unwrap_or(otherwise) {
                    chosen if chosen.is_empty() => Flow::Normal,
                    chosen => self.execute(chosen)?,
                },
                Statement::Loop(looped) => self.repeat(looped)?,
                Statement::ForIn(variable, array, body) => self.for_in(variable, array, body)?,
                Statement::Switch(subject, cases) => self.switch(subject, cases)?,
                Statement::Delete(place) => self.delete(place)?,
                Statement::Return(value) => {
                    self.returned = value.as_ref().map_or(Ok(Value::Null), |value| self.value(value))?;
                    Flow::Return
                }
                Statement::Exit(status) => {
                    if let Some(status) = status {
                        self.exit_status = self.number(status)? as i64 as u8;
                    }
                    return Err(Stop::Exit);
                }
                Statement::Next => return Err(Stop::Next),
                Statement::NextFile => return Err(Stop::NextFile),
                Statement::Break => Flow::Break,
                Statement::Continue => Flow::Continue,
            };
            if flow != Flow::Normal {
                return Ok(flow);
            }
        }
        Ok(Flow::Normal)
    }

    #[inline]
    fn choose<'b>(&mut self, branches: &'b [(Expr, Block)]) -> Run<Option<&'b Block>> {
        for (condition, block) in branches {
            if self.test(condition)? {
                return Ok(Some(block));
            }
        }
        Ok(None)
    }

    #[inline(never)]
    fn repeat(&mut self, looped: &Loop) -> Run<Flow> {
        let mut condition = looped.condition.as_ref().filter(|_| looped.tests_first);
        while condition.map_or(Ok(true), |condition| self.test(condition))? {
            match self.execute(&looped.body)? {
                Flow::Break => break,
                Flow::Return => return Ok(Flow::Return),
                Flow::Normal | Flow::Continue => self.execute(&looped.step)?,
            };
            condition = looped.condition.as_ref();
        }
        Ok(Flow::Normal)
    }

    #[inline(never)]
    fn for_in(&mut self, variable: &Place, array: &Place, body: &Block) -> Run<Flow> {
        let array = self.array(array)?;
        for key in self.loop_order(&array)? {
            self.assign(variable, Value::String(key.text()))?;
            match self.execute(body)? {
                Flow::Break => break,
                Flow::Return => return Ok(Flow::Return),
                Flow::Normal | Flow::Continue => {}
            }
        }
        Ok(Flow::Normal)
    }

    #[inline(never)]
    fn switch(&mut self, subject: &Expr, cases: &[(Option<Expr>, Block)]) -> Run<Flow> {
        let subject = self.value(subject)?;
        let mut first = cases.iter().position(|(label, _)| label.is_none()).unwrap_or(cases.len());
        for (index, (label, _)) in cases.iter().enumerate() {
            let is_match = match label {
                None => false,
                Some(label @ (Expr::Regex(_) | Expr::Constant(Value::Regex(_)))) => {
                    self.regex(label)?.is_match(&subject.text(&self.conversion_format))
                }
                Some(label) => {
                    let label = self.value(label)?;
                    self.compare(subject.clone(), label).is_some_and(|order| order.is_eq())
                }
            };
            if is_match {
                first = index;
                break;
            }
        }
        for (_, block) in &cases[first..] {
            match self.execute(block)? {
                Flow::Normal => {}
                Flow::Break => break,
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Normal)
    }

    #[inline(never)]
    fn delete(&mut self, place: &Place) -> Run<Flow> {
        match place {
            Place::Element(array, subscripts) => self.array(array)?.remove(&self.key(subscripts)?),
            Place::Table(table) | Place::Entry(table, _) => return Err(self.refuse_delete(*table)),
            _ => self.array(place)?.clear(),
        }
        Ok(Flow::Normal)
    }

    #[inline(never)]
    fn print(&mut self, values: &[Expr], target: Option<&Redirect>) -> Run<Flow> {
        let start = self.scratch.len();
        if values.is_empty() {
            self.record_text();
            append(&mut self.scratch, self.record.text());
        }
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                append(&mut self.scratch, &self.field_separator);
            }
            self.push_formatted(value, |this| &this.output_format)?;
        }
        append(&mut self.scratch, &self.record_separator);
        self.emit("print", start, target)
    }

    #[inline(never)]
    fn printf(&mut self, values: &[Expr], target: Option<&Redirect>) -> Run<Flow> {
        let start = self.scratch.len();
        self.push_printf(values)?;
        self.emit("printf", start, target)
    }

    /// Writes out the scratch buffer from `start` on.
    #[inline]
    fn emit(&mut self, keyword: &str, start: usize, target: Option<&Redirect>) -> Run<Flow> {
        match target {
            None => self.streams.output.put(&self.scratch[start..])?,
            Some(target) => self.emit_redirected(keyword, start, target)?,
        }
        self.scratch.truncate(start);
        Ok(Flow::Normal)
    }

    fn emit_redirected(&mut self, keyword: &str, start: usize, target: &Redirect) -> Run<()> {
        let name = self.stream_name(target)?;
        let (error, message) = match self.streams.get(&name, target.mode).map(|stream| &mut stream.writer) {
            Ok(Some(writer)) => {
                writer.put(&self.scratch[start..])?;
                return Ok(if streams::is_unbuffered(&name) { writer.flush() } else { Ok(()) }?);
            }
            Ok(None) => {
                let message = format!("{keyword}: attempt to write to closed write end of two-way pipe");
                (std::io::Error::from_raw_os_error(libc::EBADF), message)
            }
            Err(error) => {
                let message = format!("cannot redirect to `{name}': {}", command::error_text(&error));
                (error, message)
            }
        };
        self.set_error(Some(&error));
        self.stream_setting(&name, "NONFATAL").map(drop).ok_or_else(|| self.fatal(message))
    }

    pub(super) fn stream_name(&mut self, redirect: &Redirect) -> Run<Text> {
        match self.text(&redirect.target)? {
            _ if self.settings.sandbox => Err(self.fatal("redirection not allowed in sandbox mode")),
            name if name.is_empty() => Err(self.fatal("expression for redirection has null string value")),
            name if redirect.mode == Mode::Coprocess && self.stream_setting(&name, "pty").is_some() => {
                Err(self.fatal("a coprocess cannot have a pty"))
            }
            name => Ok(name),
        }
    }
}
