//! Dispatching the built-in functions, and those for numbers, streams and types.

use super::{Interpreter, Run, time};
use crate::array::Array;
use crate::number;
use crate::syntax::tree::{Builtin, Expr, Place, Special};
use crate::text::Text;
use crate::value::Value;

impl Interpreter<'_> {
    /// The number of arguments has been checked.
    #[inline(never)]
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Expr]) -> Run<Value> {
        let encoding = self.encoding();
        Ok(match builtin {
            Builtin::Length => self.length(arguments.first())?.into(),
            Builtin::Substr => Value::String(self.substr(arguments)?),
            Builtin::Index => self.index(&arguments[0], &arguments[1])?.into(),
            Builtin::Split | Builtin::Patsplit => self.split(builtin, arguments)?.into(),
            Builtin::Sub => self.substitute(arguments, 1)?.into(),
            Builtin::Gsub => self.substitute(arguments, usize::MAX)?.into(),
            Builtin::Gensub => Value::String(self.gensub(arguments)?),
            Builtin::Match => self.find_match(arguments)?.into(),
            Builtin::Tolower => Value::String(encoding.to_lower(&self.text(&arguments[0])?)),
            Builtin::Toupper => Value::String(encoding.to_upper(&self.text(&arguments[0])?)),
            Builtin::Sprintf => {
                let start = self.scratch.len();
                self.push_printf(arguments)?;
                Value::String(self.pop_text(start))
            }
            Builtin::Asort | Builtin::Asorti => self.sort_array(builtin, arguments)?.into(),
            Builtin::Isarray => matches!(self.any_value(&arguments[0])?, Value::Array(_)).into(),
            Builtin::Mkbool => Value::Truth(self.test(&arguments[0])?),
            Builtin::Typeof if let Expr::Place(Place::Field(index)) = &arguments[0] => {
                let index = self.field_index(index)?;
                let is_unassigned = match index {
                    0 => self.record.is_untouched(),
                    _ => self.record.is_unassigned(index),
                };
                if is_unassigned { Value::Null } else { self.field(index) }.type_name().into()
            }
            Builtin::Typeof => self.any_value(&arguments[0])?.type_name().into(),
            // No message has a translation.
            Builtin::Bindtextdomain | Builtin::Dcgettext => Value::String(self.text(&arguments[0])?),
            Builtin::Dcngettext => {
                let is_plural = self.number(&arguments[2])? != 1.0;
                Value::String(self.text(&arguments[usize::from(is_plural)])?)
            }
            Builtin::Strftime => Value::String(self.strftime(arguments)?),
            _ => Value::Number(self.numeric_builtin(builtin, arguments)?),
        })
    }

    fn numeric_builtin(&mut self, builtin: Builtin, arguments: &[Expr]) -> Run<f64> {
        Ok(match builtin {
            Builtin::Int => self.number(&arguments[0])?.trunc(),
            Builtin::Sin => self.number(&arguments[0])?.sin(),
            Builtin::Cos => self.number(&arguments[0])?.cos(),
            Builtin::Exp => self.number(&arguments[0])?.exp(),
            Builtin::Atan2 => self.number(&arguments[0])?.atan2(self.number(&arguments[1])?),
            Builtin::Log | Builtin::Sqrt => match self.number(&arguments[0])? {
                number if number < 0.0 => {
                    self.warn(format_args!("{}: received negative argument {number}", builtin.name()));
                    -f64::NAN
                }
                number if builtin == Builtin::Log => number.ln(),
                number => number.sqrt(),
            },
            Builtin::Rand => self.random.f64(),
            Builtin::Srand => {
                let seed = arguments.first().map_or(Ok(time::now()), |seed| self.number(seed))?.trunc();
                self.random.seed(seed as i64 as u64);
                std::mem::replace(&mut self.seed, seed)
            }
            Builtin::Strtonum => match &self.value(&arguments[0])? {
                value if let Some(text) = value.as_text() => number::parse_any_base(text.trim_ascii_start()),
                value => value.number(),
            },
            Builtin::Systime => time::now(),
            Builtin::Mktime => self.mktime(arguments)?,
            Builtin::System => self.system(&arguments[0])?.into(),
            Builtin::Close => self.close(arguments)?.into(),
            Builtin::Fflush => self.flush(arguments.first())?.into(),
            _ => self.bitwise(builtin, arguments)?,
        })
    }

    fn bitwise(&mut self, builtin: Builtin, arguments: &[Expr]) -> Run<f64> {
        let mut operand = |argument| match self.number(argument)? {
            number if number < 0.0 => {
                Err(self.fatal(format_args!("{}: negative values are not allowed", builtin.name())))
            }
            number => Ok(number as u64),
        };
        let mut bits = operand(&arguments[0])?;
        for argument in &arguments[1..] {
            let other = operand(argument)?;
            bits = match builtin {
                Builtin::And => bits & other,
                Builtin::Or => bits | other,
                Builtin::Xor => bits ^ other,
                Builtin::Lshift => bits.unbounded_shl(other.min(64) as u32),
                _ => bits.unbounded_shr(other.min(64) as u32),
            };
        }
        if builtin == Builtin::Compl {
            bits = !bits;
        }
        // The high bits that a double cannot hold are dropped, rather than rounding the low ones.
        let lowest = bits.trailing_zeros().min(u64::BITS - f64::MANTISSA_DIGITS);
        Ok((bits & ((1 << f64::MANTISSA_DIGITS) - 1) << lowest) as f64)
    }

    fn system(&mut self, command: &Expr) -> Run<i32> {
        if self.settings.sandbox {
            return Err(self.fatal("'system' function not allowed in sandbox mode"));
        }
        let command = self.text(command)?;
        let status = self.streams.system(&command);
        Ok(status.inspect_err(|error| self.set_error(Some(error))).unwrap_or(-1))
    }

    fn close(&mut self, arguments: &[Expr]) -> Run<i32> {
        let (name, end) =
            (self.text(&arguments[0])?, self.optional_text(arguments.get(1))?.unwrap_or_default());
        let status = self.streams.close(&name, &end.to_ascii_lowercase())?;
        if status.is_none() {
            self.set_error(None);
            *self.special(Special::LastError) = "close of redirection that was never opened".into();
        }
        Ok(status.unwrap_or(-1))
    }

    fn flush(&mut self, name: Option<&Expr>) -> Run<i32> {
        let name = self.optional_text(name)?.unwrap_or_default();
        if name.is_empty() {
            self.streams.flush_all()?;
        } else if !self.streams.flush(&name)? {
            self.warn(match self.streams.has_coprocess(&name) {
                true => format!("fflush: cannot flush: two-way pipe `{name}' has closed write end"),
                false => format!("fflush: `{name}' is not an open file, pipe or co-process"),
            });
            return Ok(-1);
        }
        Ok(0)
    }

    pub(super) fn optional_text(&mut self, argument: Option<&Expr>) -> Run<Option<Text>> {
        argument.map(|argument| self.text(argument)).transpose()
    }

    /// The argument at `index`, which must be an array.
    pub(super) fn array_argument(
        &mut self,
        builtin: Builtin,
        arguments: &[Expr],
        index: usize,
    ) -> Run<Array> {
        match &arguments[index] {
            Expr::Place(place) => self.array(place),
            _ => Err(self.fatal(format_args!("{}: argument {} is not an array", builtin.name(), index + 1))),
        }
    }
}
