//! Evaluating expressions. A caller that wants a number, a truth or text asks for just that, so that most
//! intermediate results never become a [`Value`].

use std::cmp::Ordering;

use command::append;

use super::{Interpreter, Run};
use crate::number;
use crate::syntax::tree::{Arithmetic, Comparison, Expr, Place, Variable};
use crate::text::Text;
use crate::value::Value;

impl Expr {
    /// Whether the value is a number whatever the operands are.
    fn is_numeric(&self) -> bool {
        matches!(
            self,
            Self::Constant(Value::Number(_)) | Self::Arithmetic(..) | Self::Step(..) | Self::Negate(_)
        )
    }
}

impl Arithmetic {
    #[inline]
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            // Wasm has no instruction for the remainder of floats.
            Self::Remainder => match (number::as_integer(left), number::as_integer(right)) {
                (Some(left @ 0..), Some(right @ 1..)) => (left % right) as f64,
                _ => left % right,
            },
            Self::Power => left.powf(right),
        }
    }
}

impl Comparison {
    #[inline]
    fn holds(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self == Self::NotEqual };
        match self {
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::GreaterOrEqual => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }
}

impl Interpreter<'_> {
    /// Evaluates to a scalar.
    pub(super) fn value(&mut self, expr: &Expr) -> Run<Value> {
        match expr {
            Expr::Constant(value) => Ok(value.clone()),
            Expr::Place(place) => self.scalar(place),
            Expr::Assign(place, value) => self.assignment(place, value),
            Expr::Append(variable, parts) => self.append(*variable, parts),
            Expr::Concatenate(parts) => self.concatenate(parts),
            Expr::Conditional(parts) => {
                let chosen = if self.test(&parts[0])? { &parts[1] } else { &parts[2] };
                self.value(chosen)
            }
            Expr::Call(function, arguments) => self.call(*function, arguments),
            Expr::IndirectCall(variable, arguments) => self.call_indirectly(*variable, arguments),
            Expr::Builtin(builtin, arguments) => self.builtin(*builtin, arguments),
            Expr::Getline(place, source) => {
                self.getline(place.as_ref(), source.as_deref()).map(Value::Number)
            }
            Expr::Update(..) | Expr::Step(..) | Expr::Arithmetic(..) | Expr::Negate(_) | Expr::Plus(_) => {
                self.calculate(expr).map(Value::Number)
            }
            Expr::Regex(_)
            | Expr::Compare(..)
            | Expr::Match(_)
            | Expr::In(..)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Not(_)
            | Expr::Range(..) => self.test(expr).map(Value::from),
        }
    }

    /// Evaluates to a scalar or an array.
    pub(super) fn any_value(&mut self, expr: &Expr) -> Run<Value> {
        if let Expr::Place(place) = expr { self.read(place) } else { self.value(expr) }
    }

    /// The value of a constant or a variable that is a number already.
    #[inline(always)]
    fn ready_number(&self, expr: &Expr) -> Option<f64> {
        let value = match expr {
            Expr::Constant(value) => value,
            Expr::Place(Place::Variable(variable)) => &self.slots[self.slot(*variable)],
            _ => return None,
        };
        if let Value::Number(number) = value { Some(*number) } else { None }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, expr: &Expr) -> Run<f64> {
        match self.ready_number(expr) {
            Some(number) => Ok(number),
            None => self.calculate(expr),
        }
    }

    fn calculate(&mut self, expr: &Expr) -> Run<f64> {
        Ok(match expr {
            Expr::Arithmetic(operation, operands) => {
                let left = self.number(&operands[0])?;
                operation.apply(left, self.right_operand(*operation, &operands[1])?)
            }
            Expr::Update(place, operation, operand) => {
                let right = self.right_operand(*operation, operand)?;
                operation.apply(self.update(place, |left| operation.apply(left, right))?, right)
            }
            Expr::Step(place, step) => self.update(place, |number| number + step)?,
            Expr::Negate(operand) => -self.calculate(operand)?,
            Expr::Plus(operand) => self.calculate(operand)?,
            Expr::Place(Place::Field(index)) => match self.field_index(index)? {
                index @ 1.. if let Some(bytes) = self.record.unedited_field(index) => number::parse(bytes).0,
                index => self.field(index).number(),
            },
            _ => self.value(expr)?.number(),
        })
    }

    #[inline(always)]
    fn right_operand(&mut self, operation: Arithmetic, operand: &Expr) -> Run<f64> {
        match (self.number(operand)?, operation) {
            (0.0, Arithmetic::Divide) => Err(self.fatal("division by zero attempted")),
            (0.0, Arithmetic::Remainder) => Err(self.fatal("division by zero attempted in `%'")),
            (number, _) => Ok(number),
        }
    }

    /// Evaluates for the side effects.
    #[inline]
    pub(super) fn perform(&mut self, expr: &Expr) -> Run<()> {
        match expr {
            Expr::Update(..) | Expr::Step(..) => self.calculate(expr).map(drop),
            Expr::Assign(place, value) => self.set(place, value),
            _ => self.value(expr).map(drop),
        }
    }

    fn set(&mut self, place: &Place, value: &Expr) -> Run<()> {
        let value = if value.is_numeric() { Value::Number(self.number(value)?) } else { self.value(value)? };
        if let (Place::Variable(variable), Value::Number(new)) = (place, &value)
            && let slot = self.slot(*variable)
            && let Value::Number(old) = &mut self.slots[slot]
        {
            *old = *new;
            return Ok(());
        }
        self.assign(place, value)
    }

    #[inline(never)]
    fn assignment(&mut self, place: &Place, value: &Expr) -> Run<Value> {
        let value = self.value(value)?;
        self.assign(place, value.clone())?;
        Ok(value)
    }

    pub(super) fn test(&mut self, expr: &Expr) -> Run<bool> {
        Ok(match expr {
            Expr::Compare(comparison, operands) => {
                let [left, right] = &**operands;
                comparison.holds(match (self.ready_number(left), self.ready_number(right)) {
                    (Some(left), Some(right)) => left.partial_cmp(&right),
                    (None, Some(right))
                        if matches!(left, Expr::Arithmetic(..)) && operands[1].is_numeric() =>
                    {
                        self.calculate(left)?.partial_cmp(&right)
                    }
                    _ => self.compare_operands(left, right)?,
                })
            }
            Expr::Regex(index) => {
                self.record_text();
                self.regexes[*index].is_match(self.record.text())
            }
            Expr::Match(operands) => {
                let text = self.text(&operands[0])?;
                self.regex(&operands[1])?.is_match(&text)
            }
            Expr::In(subscripts, array) => {
                let key = self.key(subscripts)?;
                self.array(array)?.get(&key).is_some()
            }
            Expr::And(operands) => !self.any_is(false, operands)?,
            Expr::Or(operands) => self.any_is(true, operands)?,
            Expr::Not(operand) => !self.test(operand)?,
            Expr::Range(slot, ends) => {
                let is_inside = self.open_ranges[*slot] || self.test(&ends[0])?;
                self.open_ranges[*slot] = is_inside && !self.test(&ends[1])?;
                is_inside
            }
            _ => self.value(expr)?.is_true(),
        })
    }

    fn any_is(&mut self, truth: bool, operands: &[Expr]) -> Run<bool> {
        for operand in operands {
            if self.test(operand)? == truth {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn compare_operands(&mut self, left: &Expr, right: &Expr) -> Run<Option<Ordering>> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        Ok(self.compare(left, right))
    }

    #[inline]
    pub(super) fn compare(&self, left: Value, right: Value) -> Option<Ordering> {
        if let Some(right) = right.numeric()
            && let Some(left) = left.numeric()
        {
            return left.partial_cmp(&right);
        }
        let format = &self.conversion_format;
        Some(self.fold_case(left.into_text(format)).cmp(&self.fold_case(right.into_text(format))))
    }

    /// The form in which `text` is compared.
    #[inline]
    pub(super) fn fold_case(&self, text: Text) -> Text {
        if self.ignore_case { self.encoding().to_lower(&text) } else { text }
    }

    pub(super) fn text(&mut self, expr: &Expr) -> Run<Text> {
        Ok(self.value(expr)?.into_text(&self.conversion_format))
    }

    /// Adds the text of `expr` to the scratch buffer.
    #[inline]
    pub(super) fn push_text(&mut self, expr: &Expr) -> Run<()> {
        self.push_formatted(expr, |this| &this.conversion_format)
    }

    /// Likewise, with `format` choosing how fractions are written.
    pub(super) fn push_formatted(&mut self, expr: &Expr, format: fn(&Self) -> &Text) -> Run<()> {
        let value = match expr {
            Expr::Constant(Value::String(text)) => {
                append(&mut self.scratch, text);
                return Ok(());
            }
            Expr::Concatenate(parts) => return parts.iter().try_for_each(|part| self.push_text(part)),
            Expr::Place(Place::Field(index)) => match self.field_index(index)? {
                index @ 1.. if let Some(bytes) = self.record.unedited_field(index) => {
                    append(&mut self.scratch, bytes);
                    return Ok(());
                }
                index => self.field(index),
            },
            _ => self.value(expr)?,
        };
        let format = format(self).clone();
        value.write(&mut self.scratch, &format);
        Ok(())
    }

    /// Takes what has been added to the scratch buffer since it had the length `start`.
    #[inline]
    pub(super) fn pop_text(&mut self, start: usize) -> Text {
        let text = Text::new(&self.scratch[start..]);
        self.scratch.truncate(start);
        text
    }

    #[inline(never)]
    fn concatenate(&mut self, parts: &[Expr]) -> Run<Value> {
        let start = self.scratch.len();
        parts.iter().try_for_each(|part| self.push_text(part))?;
        Ok(Value::String(self.pop_text(start)))
    }

    #[inline(never)]
    fn append(&mut self, variable: Variable, parts: &[Expr]) -> Run<Value> {
        let mut text = self.scalar(&Place::Variable(variable))?.into_text(&self.conversion_format);
        let (slot, start) = (self.slot(variable), self.scratch.len());
        parts.iter().try_for_each(|part| self.push_text(part))?;
        // With the variable's own reference gone, the text can grow in place.
        self.slots[slot] = Value::Unset;
        text.append(&self.scratch[start..]);
        self.scratch.truncate(start);
        self.slots[slot] = Value::String(text.clone());
        Ok(Value::String(text))
    }
}
