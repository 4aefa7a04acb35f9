//! Evaluates arithmetic. An error is reported here, and fails with status 1.

use shell_syntax::{
    Arith, ArithError, ArithForm, Assign, BinaryOp, Expr, MAX_HOLES, MAX_NESTING, Place, Step, Symbol,
    UnaryOp, WordPart, parse_arith,
};

use crate::flow::FAILURE;
use crate::text::{self, plain_integer};
use crate::variables::{Attributes, Target, Value};
use crate::{Flow, Opt, Shell, Text, Unwind};

/// The weight of one level of nesting, beside that of its expression's own depth.
const LEVEL_WEIGHT: usize = 8;
/// Enough for bash's 1024 levels of short expressions, and little enough for the stack.
const MAX_WEIGHT: usize = 1024 * (LEVEL_WEIGHT + 2);

impl Shell {
    /// The value of arithmetic in a script. `context` names the construct in messages, and may be empty.
    #[inline]
    pub(crate) fn arithmetic(&mut self, arith: &Arith, context: &'static str) -> Flow<i64> {
        match &arith.form {
            ArithForm::Parsed(expr) => {
                Evaluator { shell: self, context, text: &arith.text, holes: (&[], &[]) }.value(expr)
            }
            ArithForm::Expanded { parts, template } => {
                self.expand_arithmetic(parts, template.as_ref(), context)
            }
        }
    }

    /// The value of an expression that a builtin was given.
    pub(crate) fn arithmetic_text(&mut self, text: &[u8]) -> Flow<i64> {
        self.evaluate_text(text, self.builtin)
    }

    /// The value of an expression that exists only as text.
    pub(crate) fn evaluate_text(&mut self, text: &[u8], context: &'static str) -> Flow<i64> {
        match plain_integer(text) {
            Some(number) => Ok(number),
            None if text.is_empty() => Ok(0),
            None => {
                let expr = parse_arith(text, self.syntax_options());
                let evaluate =
                    |shell: &mut Self| Evaluator { shell, context, text, holes: (&[], &[]) }.value(&expr);
                self.nested(text, evaluate)?
            }
        }
    }

    /// Runs one more level of evaluation that data, not syntax, asks for; unless there are too many.
    pub(crate) fn nested<T>(&mut self, text: &[u8], evaluate: impl FnOnce(&mut Self) -> T) -> Flow<T> {
        // Text cannot nest deeper than it is long.
        let depth = text.len().min(MAX_NESTING as usize);
        if self.arith_depth > MAX_WEIGHT || crate::exec::is_stack_low() {
            self.warn(&[
                &ArithError { message: "expression recursion level exceeded", offset: 0 }.describe(text)
            ]);
            return Err(FAILURE);
        }
        self.arith_depth += LEVEL_WEIGHT + depth;
        let result = evaluate(self);
        self.arith_depth -= LEVEL_WEIGHT + depth;
        Ok(result)
    }

    fn expand_arithmetic(
        &mut self,
        parts: &[WordPart],
        template: Option<&Expr>,
        context: &'static str,
    ) -> Flow<i64> {
        let (mut text, mut holes, mut count, mut all_numbers) =
            (Vec::with_capacity(64), [0; MAX_HOLES], 0, true);
        for part in parts {
            if let WordPart::Quoted(literal) = part {
                text::push(&mut text, literal);
                continue;
            }
            let value = self.expand_template(std::slice::from_ref(part))?;
            match (plain_integer(&value), holes.get_mut(count)) {
                (Some(number), Some(hole)) => *hole = number,
                _ => all_numbers = false,
            }
            count += 1;
            text::push(&mut text, &value);
        }
        match template {
            Some(expr) if all_numbers => {
                Evaluator { shell: self, context, text: &text, holes: (&holes, parts) }.value(expr)
            }
            _ => self.evaluate_text(&text, context),
        }
    }
}

struct Evaluator<'a> {
    shell: &'a mut Shell,
    context: &'static str,
    text: &'a [u8],
    /// For a template: the values of its expansions, and the parts that it was made from.
    holes: (&'a [i64], &'a [WordPart]),
}

impl Evaluator<'_> {
    /// Most operands are leaves, which are worth handling without a call.
    #[inline(always)]
    fn value(&mut self, expr: &Expr) -> Flow<i64> {
        match expr {
            Expr::Number(number) => Ok(*number),
            Expr::Load(Place::Variable(name)) => self.variable(*name),
            _ => self.operation(expr),
        }
    }

    fn operation(&mut self, expr: &Expr) -> Flow<i64> {
        Ok(match expr {
            Expr::Number(number) => *number,
            Expr::Hole(index) => self.holes.0[usize::from(*index)],
            Expr::Load(place) => self.load(place)?,
            Expr::Unary(op, operand) => match (op, self.value(operand)?) {
                (UnaryOp::Negate, value) => value.wrapping_neg(),
                (UnaryOp::Not, value) => i64::from(value == 0),
                (UnaryOp::Complement, value) => !value,
            },
            Expr::Binary(first, steps) => {
                let mut left = self.value(first)?;
                for Step { op, offset, operand } in steps {
                    left = match op {
                        BinaryOp::And if left == 0 => 0,
                        BinaryOp::Or if left != 0 => 1,
                        _ => {
                            let right = self.value(operand)?;
                            self.apply(*op, left, right, *offset)?
                        }
                    };
                }
                left
            }
            Expr::Conditional(operands) => {
                let chosen = if self.operation(&operands[0])? != 0 { &operands[1] } else { &operands[2] };
                self.operation(chosen)?
            }
            Expr::Assign(assign) => self.assign(assign)?,
            Expr::Increment { place, by, postfix } => {
                let old = self.update(place, |_, old| Ok(old.wrapping_add(i64::from(*by))))?;
                if *postfix { old } else { old.wrapping_add(i64::from(*by)) }
            }
            Expr::Error(error) => return Err(self.fail(*error)),
        })
    }

    #[inline(always)]
    fn apply(&mut self, op: BinaryOp, left: i64, right: i64, offset: u32) -> Flow<i64> {
        Ok(match op {
            BinaryOp::Div | BinaryOp::Rem if right == 0 => {
                return Err(self.fail(ArithError { message: "division by 0", offset }));
            }
            BinaryOp::Pow if right < 0 => {
                return Err(self.fail(ArithError { message: "exponent less than 0", offset }));
            }
            BinaryOp::Comma => right,
            BinaryOp::Or | BinaryOp::And => i64::from(right != 0),
            BinaryOp::BitOr => left | right,
            BinaryOp::BitXor => left ^ right,
            BinaryOp::BitAnd => left & right,
            BinaryOp::Eq => i64::from(left == right),
            BinaryOp::Ne => i64::from(left != right),
            BinaryOp::Lt => i64::from(left < right),
            BinaryOp::Le => i64::from(left <= right),
            BinaryOp::Gt => i64::from(left > right),
            BinaryOp::Ge => i64::from(left >= right),
            BinaryOp::Shl => left.wrapping_shl(right as u32),
            BinaryOp::Shr => left.wrapping_shr(right as u32),
            BinaryOp::Add => left.wrapping_add(right),
            BinaryOp::Sub => left.wrapping_sub(right),
            BinaryOp::Mul => left.wrapping_mul(right),
            BinaryOp::Div => left.wrapping_div(right),
            BinaryOp::Rem => left.wrapping_rem(right),
            BinaryOp::Pow => power(left, right),
        })
    }

    #[inline(never)]
    fn assign(&mut self, Assign { place, op, offset, value }: &Assign) -> Flow<i64> {
        let mut result = 0;
        if let Some(op) = op {
            self.update(place, |this, old| {
                let right = this.value(value)?;
                result = this.apply(*op, old, right, *offset)?;
                Ok(result)
            })?;
            return Ok(result);
        }
        result = self.value(value)?;
        match place {
            Place::Variable(name) => self.shell.set_number(*name, result)?,
            Place::Element(element) => {
                self.shell.set_reference(element.name, element.subscript.as_ref(), result.into())?;
            }
        }
        Ok(result)
    }

    /// Replaces the value at `place`, evaluating its subscript once, and returns the old value.
    #[inline(never)]
    fn update(&mut self, place: &Place, change: impl FnOnce(&mut Self, i64) -> Flow<i64>) -> Flow<i64> {
        match place {
            Place::Variable(name) => {
                let old = self.variable(*name)?;
                let new = change(self, old)?;
                self.shell.set_number(*name, new).map(|()| old)
            }
            Place::Element(element) => {
                let target = self.shell.target(element.name, element.subscript.as_ref())?;
                let old = self.element(&target)?;
                let new = change(self, old)?;
                self.shell.assign(&target, new.into(), false).map(|()| old)
            }
        }
    }

    #[inline(never)]
    fn load(&mut self, place: &Place) -> Flow<i64> {
        match place {
            Place::Variable(name) => self.variable(*name),
            Place::Element(element) => match self.shell.target(element.name, element.subscript.as_ref()) {
                Ok(target) => self.element(&target),
                Err(FAILURE) => Ok(0),
                Err(unwind) => Err(unwind),
            },
        }
    }

    #[inline(always)]
    fn variable(&mut self, name: Symbol) -> Flow<i64> {
        if let Some(variable) = self.shell.vars.get(name)
            && let Value::Int(number) = variable.value
            && !variable.is(Attributes::INDIRECT)
        {
            return Ok(number);
        }
        self.textual_variable(name)
    }

    #[inline(never)]
    fn textual_variable(&mut self, name: Symbol) -> Flow<i64> {
        let value = self.shell.scalar(name)?;
        self.number_in(name, value)
    }

    fn element(&mut self, target: &Target) -> Flow<i64> {
        let value = self.shell.read(target);
        self.number_in(target.name, value)
    }

    fn number_in(&mut self, name: Symbol, value: Option<Text>) -> Flow<i64> {
        match value {
            Some(text) => self.shell.evaluate_text(&text, self.context),
            None if self.shell.has(Opt::Nounset)
                && !self.shell.lookup(name).is_some_and(|v| v.is_assigned()) =>
            {
                Err(self.shell.raise(Unwind::Fatal, &[name.as_bytes(), b": unbound variable"]))
            }
            None => Ok(0),
        }
    }

    #[cold]
    fn fail(&self, mut error: ArithError) -> Unwind {
        // A template's offsets count one byte for each hole.
        let (mut at, mut holes) = (0, self.holes.0.iter());
        for part in self.holes.1 {
            if let WordPart::Quoted(literal) = part {
                at += literal.len() as u32;
            } else if at < error.offset {
                let width = holes.next().map_or(1, |&number| Text::from(number).len() as u32);
                (at, error.offset) = (at + width, error.offset + width - 1);
            }
        }
        let separator: &[u8] = if self.context.is_empty() { b"" } else { b": " };
        self.shell.warn(&[self.context.as_bytes(), separator, &error.describe(self.text)]);
        FAILURE
    }
}

fn power(mut base: i64, mut exponent: i64) -> i64 {
    let mut result = 1i64;
    while exponent > 0 {
        if exponent & 1 == 1 {
            result = result.wrapping_mul(base);
        }
        base = base.wrapping_mul(base);
        exponent >>= 1;
    }
    result
}
