//! Running statements.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use command::{Input, Output, Reader};

use crate::lexer::{Lexer, Token};
use crate::math;
use crate::number::Number;
use crate::parser::{Expr, Function, Local, Place, Statement};

/// Each call takes native stack, of which a guest has a fixed amount.
const MAX_DEPTH: usize = 2000;
const MAX_INDEX: i32 = (1 << 24) - 1;

pub enum Stop {
    /// Abandons the line.
    Error(String),
    Break,
    Continue,
    Return(Number),
    Halt,
    Fatal(command::Error),
}

type Run<T> = Result<T, Stop>;

fn error(message: &str) -> Stop {
    Stop::Error(message.into())
}

/// An array, or a scalar at index 0.
type Cells = Rc<RefCell<BTreeMap<i32, Number>>>;

#[derive(Default)]
pub struct Machine {
    /// The scalars, then the arrays. Scope is dynamic: a call swaps its locals in, and back out.
    variables: [BTreeMap<String, Cells>; 2],
    functions: BTreeMap<String, Rc<Function>>,
    /// The active calls. After an error, they are those that it interrupted.
    pub calls: Vec<String>,
    has_math: bool,
    scale: u32,
    input_base: u32,
    output_base: u32,
    /// Zero for no limit.
    line_length: usize,
    column: usize,
    /// For `read()`.
    input: Option<Lexer>,
}

impl Machine {
    pub fn new(has_math: bool, line_length: usize) -> Self {
        let scale = if has_math { 20 } else { 0 };
        Self { has_math, scale, input_base: 10, output_base: 10, line_length, ..Self::default() }
    }

    pub fn report(&self, kind: &str, message: &str) {
        eprintln!("Runtime {kind} (func={}): {message}", self.calls.last().map_or("(main)", String::as_str));
    }

    pub fn execute(&mut self, statement: &Statement) -> Run<()> {
        match statement {
            Statement::Expression(expr) => {
                let value = self.evaluate(expr)?;
                match expr {
                    Expr::Assign(..) => Ok(()),
                    Expr::Call(name, _)
                        if self.functions.get(name).is_some_and(|function| function.is_void) =>
                    {
                        Ok(())
                    }
                    _ => self.print(value, "\n"),
                }
            }
            Statement::Text(text) => self.write(text),
            Statement::Print(expr) => self.evaluate(expr).and_then(|value| self.print(value, "")),
            Statement::Block(block) => block.iter().try_for_each(|statement| self.execute(statement)),
            Statement::If(condition, branches) => {
                let is_false = self.evaluate(condition)?.is_zero();
                self.execute(&branches[usize::from(is_false)])
            }
            Statement::Loop([start, condition, step], body) => {
                self.clause(start.as_ref())?;
                while self.clause(condition.as_ref())? {
                    match self.execute(body) {
                        Err(Stop::Break) => break,
                        Ok(()) | Err(Stop::Continue) => self.clause(step.as_ref())?,
                        stop => return stop,
                    };
                }
                Ok(())
            }
            Statement::Define(name, function) => {
                self.functions.insert(name.clone(), function.clone());
                Ok(())
            }
            Statement::Return(None) => Err(Stop::Return(Number::default())),
            Statement::Return(Some(value)) => Err(Stop::Return(self.evaluate(value)?)),
            Statement::Break => Err(Stop::Break),
            Statement::Continue => Err(Stop::Continue),
            Statement::Halt => Err(Stop::Halt),
        }
    }

    /// Whether the clause is true or missing.
    fn clause(&mut self, clause: Option<&Expr>) -> Run<bool> {
        clause.map_or(Ok(true), |clause| Ok(!self.evaluate(clause)?.is_zero()))
    }

    #[inline(never)]
    fn print(&mut self, value: Number, ending: &str) -> Run<()> {
        let text = value.to_text(self.output_base) + ending;
        self.cells("last", false).borrow_mut().insert(0, value);
        self.write(text.as_bytes())
    }

    /// A full line has a backslash and a newline as its last two characters.
    #[inline(never)]
    fn write(&mut self, text: &[u8]) -> Run<()> {
        let mut wrapped = Vec::with_capacity(text.len());
        for &byte in text {
            if byte != b'\n' && self.column + 2 == self.line_length {
                wrapped.extend(b"\\\n");
                self.column = 0;
            }
            wrapped.push(byte);
            self.column = if byte == b'\n' { 0 } else { self.column + 1 };
        }
        Output::stdout().put(&wrapped).map_err(Stop::Fatal)
    }

    fn cells(&mut self, name: &str, is_array: bool) -> Cells {
        self.variables[usize::from(is_array)].entry(name.into()).or_default().clone()
    }

    fn evaluate(&mut self, expr: &Expr) -> Run<Number> {
        match expr {
            Expr::Constant(text) => Ok(Number::parse(text, self.input_base)),
            Expr::Array(name) => Err(Stop::Error(format!("Array {name} used as a number"))),
            Expr::Group(inner) => self.evaluate(inner),
            Expr::Negate(inner) => self.evaluate(inner).map(Number::negated),
            Expr::Not(inner) => Ok(Number::whole(self.evaluate(inner)?.is_zero())),
            Expr::Chain(first, rest) => self.chain(first, rest),
            Expr::Call(name, arguments) => self.call(name, arguments),
            Expr::Place(place) | Expr::Assign(place, ..) | Expr::Step(place, ..) => self.access(place, expr),
        }
    }

    #[inline(never)]
    fn chain(&mut self, first: &Expr, rest: &[(&str, Expr)]) -> Run<Number> {
        let mut left = self.evaluate(first)?;
        for &(operator, ref right) in rest {
            left = match operator {
                "&&" => Number::whole(!left.is_zero() && self.clause(Some(right))?),
                "||" => Number::whole(!left.is_zero() || self.clause(Some(right))?),
                _ => self.evaluate(right).and_then(|right| self.operate(operator, &left, right))?,
            };
        }
        Ok(left)
    }

    #[inline(never)]
    fn operate(&self, operator: &str, left: &Number, right: Number) -> Run<Number> {
        Ok(match operator {
            "" => right,
            "+" => left.plus(&right),
            "-" => left.plus(&right.negated()),
            "*" => left.times(&right, self.scale),
            "/" => left.divided(&right, self.scale).ok_or_else(|| error("Divide by zero"))?,
            "%" => left.remainder(&right, self.scale).ok_or_else(|| error("Modulo by zero"))?,
            "^" => {
                if right.scale > 0 {
                    self.report("warning", "non-zero scale in exponent");
                }
                let exponent = right
                    .to_i32()
                    .filter(|exponent| left.scale.checked_mul(exponent.unsigned_abs()).is_some());
                let exponent = exponent.ok_or_else(|| error("exponent too large in raise"))?;
                left.power(exponent, self.scale).ok_or_else(|| error("divide by zero"))?
            }
            "!=" => Number::whole(left.compare(&right).is_ne()),
            _ => Number::whole(
                operator.contains(['<', '=', '>'][(left.compare(&right) as isize + 1) as usize]),
            ),
        })
    }

    /// Reads, assigns or steps `place`, as `expr` says.
    #[inline(never)]
    fn access(&mut self, Place(name, subscript): &Place, expr: &Expr) -> Run<Number> {
        let index = subscript.as_ref().map_or(Ok(Some(0)), |index| Ok(self.evaluate(index)?.to_i32()))?;
        let index = index.filter(|index| (0..=MAX_INDEX).contains(index));
        let index = index.ok_or_else(|| Stop::Error(format!("Array {name} subscript out of bounds.")))?;
        let cells = self.cells(name, subscript.is_some());
        let old = match self.setting(name).filter(|_| subscript.is_none()) {
            Some((setting, ..)) => Number::whole(*setting),
            None => cells.borrow().get(&index).cloned().unwrap_or_default(),
        };
        let new = match expr {
            Expr::Assign(_, operator, right) => {
                self.evaluate(right).and_then(|right| self.operate(operator, &old, right))?
            }
            Expr::Step(_, step, _) => old.plus(&Number::whole(*step)),
            _ => return Ok(old),
        };
        if let Some((setting, least, most)) = self.setting(name).filter(|_| subscript.is_none()) {
            let wanted = new.to_i32().map_or(if new.is_negative() { -1 } else { i64::MAX }, i64::from);
            let allowed = wanted.clamp(least, most);
            *setting = allowed as u32;
            if allowed != wanted {
                let fault = if wanted < allowed { "small" } else { "large" };
                self.report("warning", &format!("{name} too {fault}, set to {allowed}"));
            }
        }
        cells.borrow_mut().insert(index, new.clone());
        Ok(if let Expr::Step(_, _, false) = expr { old } else { new })
    }

    /// A special variable, with its least and its greatest value.
    fn setting(&mut self, name: &str) -> Option<(&mut u32, i64, i64)> {
        match name {
            "scale" => Some((&mut self.scale, 0, (i32::MAX / 4).into())),
            "ibase" => Some((&mut self.input_base, 2, 36)),
            "obase" => Some((&mut self.output_base, 2, i32::MAX.into())),
            _ => None,
        }
    }

    #[inline(never)]
    fn call(&mut self, name: &str, arguments: &[Expr]) -> Run<Number> {
        let Some(function) = self.functions.get(name).cloned() else { return self.builtin(name, arguments) };
        if self.calls.len() == MAX_DEPTH {
            return Err(Stop::Error(format!("Function calls are nested more than {MAX_DEPTH} deep")));
        }
        let mut locals = self.locals(&function, arguments)?;
        self.swap(function.locals.iter().zip(&mut locals));
        self.calls.push(name.into());
        let outcome = self.execute(&function.body);
        self.swap(function.locals.iter().zip(&mut locals).rev());
        let value = match outcome {
            Ok(()) => Number::default(),
            Err(Stop::Return(value)) => value,
            Err(stop) => return Err(stop),
        };
        self.calls.pop();
        Ok(value)
    }

    fn swap<'a>(&mut self, locals: impl Iterator<Item = (&'a (String, Local), &'a mut Cells)>) {
        for ((name, kind), cells) in locals {
            std::mem::swap(
                self.variables[usize::from(*kind != Local::Scalar)].entry(name.clone()).or_default(),
                cells,
            );
        }
    }

    #[inline(never)]
    fn locals(&mut self, function: &Function, arguments: &[Expr]) -> Run<Vec<Cells>> {
        if arguments.len() != function.parameter_count {
            return Err(error("Parameter number mismatch"));
        }
        let local = |(index, (_, kind)): (usize, &(String, Local))| match (arguments.get(index), kind) {
            (None, _) => Ok(Cells::default()),
            (Some(value), Local::Scalar) => Ok(Rc::new(RefCell::new([(0, self.evaluate(value)?)].into()))),
            (Some(Expr::Array(name)), Local::ArrayReference) => Ok(self.cells(name, true)),
            (Some(Expr::Array(name)), Local::Array) => Ok(Rc::new((*self.cells(name, true)).clone())),
            _ => Err(error("Parameter type mismatch")),
        };
        function.locals.iter().enumerate().map(local).collect()
    }

    #[inline(never)]
    fn builtin(&mut self, name: &str, arguments: &[Expr]) -> Run<Number> {
        let values = arguments.iter().map(|argument| self.evaluate(argument)).collect::<Run<Vec<_>>>()?;
        match (name, &values[..]) {
            ("sqrt", [x]) => {
                x.square_root(self.scale).ok_or_else(|| error("Square root of a negative number"))
            }
            ("length", [x]) => Ok(Number::whole(x.length())),
            ("scale", [x]) => Ok(Number::whole(x.scale)),
            ("read", []) => self.read(),
            ("s" | "c" | "a" | "l" | "e" | "j", _) if self.has_math => math::call(name, &values, self.scale)
                .ok_or_else(|| error("Parameter number mismatch or argument too large")),
            _ => Err(Stop::Error(format!("Function {name} not defined."))),
        }
    }

    fn read(&mut self) -> Run<Number> {
        Output::stdout().flush().map_err(Stop::Fatal)?;
        let lexer = self.input.get_or_insert_with(|| Lexer::new(Reader::new(Input::stdin())));
        let mut sign: fn(Number) -> Number = |number| number;
        loop {
            match lexer.token() {
                Token::Fixed("-") => sign = Number::negated,
                Token::Fixed("\n" | "+") => {}
                Token::Number(text) => return Ok(sign(Number::parse(&text, self.input_base))),
                _ => return Err(error("read() found no number")),
            }
        }
    }
}
