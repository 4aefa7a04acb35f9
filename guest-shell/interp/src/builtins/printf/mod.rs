//! `printf`.

mod big;
mod field;
mod float;
mod time;

use std::ops::ControlFlow;

use shell_syntax::quote::{self, Escapes};
pub use time::strftime;

use self::field::Field;
use self::float::Float;
use super::{Flags, usage};
use crate::flow::FAILURE;
use crate::text::{self, char_width, plain_integer};
use crate::variables::now;
use crate::{Flow, Outcome, Shell, Status, Text, Unwind};

/// Output is written once this much has gathered, so that it need not all be held.
const FLUSH_SIZE: usize = 64 << 10;

/// Formats its arguments, reusing the format until all are consumed.
pub fn printf(shell: &mut Shell, args: &[Text]) -> Outcome {
    let mut flags = Flags::new(args, "v:");
    let mut variable = None;
    while flags.next(shell)?.is_some() {
        if shell.reference(flags.value).is_none() {
            shell.fail_identifier(flags.value);
            return Err(Unwind::Misuse(2));
        }
        variable = Some(flags.value);
    }
    let Some((format, args)) = flags.rest().split_first() else { return Err(usage(shell)) };
    let out = std::mem::take(&mut shell.out);
    let mut printer = Printer { shell, args, out, to_variable: variable.is_some(), status: 0 };
    let finished = printer.run(format);
    let Printer { mut out, status, .. } = printer;
    if let Some(variable) = variable {
        let value = Text::new(&out[..memchr::memchr(0, &out).unwrap_or(out.len())]);
        out.clear();
        shell.set_named(variable, value)?;
    }
    shell.out = out;
    finished.map(|()| status)
}

struct Printer<'a> {
    shell: &'a mut Shell,
    args: &'a [Text],
    out: Vec<u8>,
    to_variable: bool,
    status: Status,
}

impl<'a> Printer<'a> {
    fn run(&mut self, format: &[u8]) -> Flow {
        loop {
            let unused = self.args.len();
            if self.once(format)?.is_break() || self.args.is_empty() || self.args.len() == unused {
                return Ok(());
            }
            if self.out.len() >= FLUSH_SIZE && !self.to_variable {
                self.shell.out = std::mem::take(&mut self.out);
                self.shell.flush()?;
            }
        }
    }

    /// One pass over the format. Breaks at a `\c`.
    fn once(&mut self, mut format: &[u8]) -> Flow<ControlFlow<()>> {
        let (start, utf8) = (self.out.len(), self.shell.utf8());
        while let Some(&byte) = format.split_off_first() {
            match (byte, format) {
                (b'\\', _) => {
                    if matches!(format, [b'x', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_hexdigit))
                    {
                        self.report(&[b"missing hex digit for \\x"]);
                    }
                    let length = quote::decode_one(&mut self.out, format, Escapes::Format, utf8);
                    format = &format[length.continue_value().unwrap_or(0)..];
                }
                (b'%', [b'%', rest @ ..]) => {
                    self.out.push(b'%');
                    format = rest;
                }
                (b'%', [b's', rest @ ..]) => {
                    let arg = self.next();
                    text::push(&mut self.out, arg);
                    format = rest;
                }
                (b'%', [b'd', rest @ ..])
                    if self.args.first().is_some_and(|arg| plain_integer(arg).is_some()) =>
                {
                    let arg = self.next();
                    text::push(&mut self.out, arg);
                    format = rest;
                }
                (b'%', _) => {
                    if self.conversion(&mut format, start)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                _ => self.out.push(byte),
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Formats the conversion after a `%`, and steps over it. `start` is where this pass's output began.
    fn conversion(&mut self, format: &mut &[u8], start: usize) -> Flow<ControlFlow<()>> {
        let written = *format;
        let mut field = self.field(format)?;
        let Some(&letter) = format.split_off_first() else {
            return Err(self.fail(&[b"`%", written, b"': missing format character"]));
        };
        let utf8 = self.shell.utf8();
        let mut converted = Vec::new();
        match letter {
            b's' => {
                let arg = self.next();
                field.text(&mut self.out, arg);
            }
            b'c' => {
                let byte = self.next().first().copied().unwrap_or(0);
                Field { precision: None, ..field }.text(&mut self.out, &[byte]);
            }
            b'b' => {
                let flow = quote::decode(&mut converted, self.next(), Escapes::Argument, utf8);
                field.text(&mut self.out, &converted);
                return Ok(flow);
            }
            b'q' | b'Q' => {
                let arg = self.next();
                let kept = field.precision.take_if(|_| letter == b'Q').unwrap_or(usize::MAX);
                quote::backslashes(&mut converted, &arg[..kept.min(arg.len())], utf8);
                field.text(&mut self.out, &converted);
            }
            b'd' | b'i' => {
                let number = self.signed();
                field.integer(&mut self.out, number < 0, number.unsigned_abs(), b'd');
            }
            b'o' | b'u' | b'x' | b'X' => {
                let number = self.integer(false) as u64;
                field.integer(&mut self.out, false, number, letter);
            }
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                self.float().format(&mut self.out, field, letter)
            }
            b'n' => match self.next() {
                [] => {}
                name => {
                    self.shell.set_named(name, Text::from((self.out.len().saturating_sub(start)) as i64))?
                }
            },
            b'(' => self.time(format, written, field),
            _ => return Err(self.fail(&[b"`", &[letter], b"': invalid format character"])),
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Reads flags, width, precision and size.
    fn field(&mut self, format: &mut &[u8]) -> Flow<Field> {
        let mut field = Field::default();
        while format.first().is_some_and(|&flag| field.set_flag(flag)) {
            *format = &format[1..];
        }
        let width = self.count(format)?;
        field.left |= width < 0;
        field.width = width.unsigned_abs() as usize;
        if let Some(rest) = format.strip_prefix(b".") {
            *format = rest;
            field.precision = usize::try_from(self.count(format)?).ok();
        }
        while let [b'h' | b'j' | b'l' | b'L' | b't' | b'z', rest @ ..] = *format {
            *format = rest;
        }
        Ok(field)
    }

    /// A width or precision: digits, or `*` for the next argument.
    fn count(&mut self, format: &mut &[u8]) -> Flow<i32> {
        let mut count = 0_i64;
        if let Some(rest) = format.strip_prefix(b"*") {
            *format = rest;
            count = self.signed();
        } else {
            while let [digit @ b'0'..=b'9', rest @ ..] = *format {
                count = count.saturating_mul(10).saturating_add(i64::from(digit - b'0'));
                *format = rest;
            }
        }
        let count = i32::try_from(count).ok().filter(|count| count.unsigned_abs() <= field::MAX_WIDTH);
        count.ok_or_else(|| self.fail(&[b"field width or precision is too large"]))
    }

    /// After `%(`. `written` is the format from after the `%`.
    fn time<'f>(&mut self, format: &mut &'f [u8], written: &'f [u8], field: Field) {
        /// The size of bash's buffer; what does not fit is dropped whole.
        const LONGEST_TIME: usize = 127;
        let mut open = 1;
        let close = format.iter().position(|&byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        let (inside, after) = format.split_at(close.unwrap_or(format.len()));
        let Some(rest) = after.strip_prefix(b")T") else {
            self.report(&[
                b"warning: `",
                after.get(1..2).unwrap_or_default(),
                b"': invalid time format specification",
            ]);
            self.out.push(b'%');
            *format = written;
            return;
        };
        *format = rest;
        let seconds = match if self.args.is_empty() { -1 } else { self.signed() } {
            -1 => now().as_secs() as i64,
            -2 => time::shell_start(),
            seconds => seconds,
        };
        let mut text = Vec::new();
        strftime(&mut text, if inside.is_empty() { b"%X" } else { inside }, seconds, self.shell);
        field.text(&mut self.out, if text.len() > LONGEST_TIME { &[] } else { &text });
    }

    fn next(&mut self) -> &'a [u8] {
        self.args.split_off_first().map_or(&[], |arg| arg)
    }

    fn signed(&mut self) -> i64 {
        self.integer(true) as i64
    }

    /// The next argument, read as `strtoimax` or `strtoumax` would.
    fn integer(&mut self, signed: bool) -> i128 {
        let arg = self.next();
        if let Some(number) = plain_integer(arg).or_else(|| self.character_code(arg)) {
            return number.into();
        }
        let (negative, unsigned) = split_sign(arg);
        let (radix, digits) = match unsigned {
            [b'0', b'x' | b'X', digits @ ..] if digits.first().is_some_and(u8::is_ascii_hexdigit) => {
                (16, digits)
            }
            [b'0', ..] => (8, unsigned),
            _ => (10, unsigned),
        };
        let values = digits.iter().map_while(|&digit| char::from(digit).to_digit(radix));
        let (magnitude, length) = values.fold((0_i128, 0), |(magnitude, length), digit| {
            ((magnitude * i128::from(radix) + i128::from(digit)).min(1 << 64), length + 1)
        });
        let number = if negative { -magnitude } else { magnitude };
        let clamped = match signed {
            true => number.clamp(i64::MIN.into(), i64::MAX.into()),
            false if magnitude > u64::MAX.into() => u64::MAX.into(),
            false => number,
        };
        if !arg.is_empty() && (length == 0 || length < digits.len()) {
            self.invalid_number(arg);
        } else if clamped != number {
            self.report(&[b"warning: ", arg, b": Numerical result out of range"]);
        }
        clamped
    }

    fn float(&mut self) -> Float {
        let arg = self.next();
        if let Some(code) = self.character_code(arg) {
            return Float::parse(&Text::from(code)).0;
        }
        let (number, is_complete) = Float::parse(arg);
        if !is_complete && !arg.is_empty() {
            self.invalid_number(arg);
        }
        number
    }

    /// The value of an argument such as `'a`.
    fn character_code(&self, arg: &[u8]) -> Option<i64> {
        let [b'\'' | b'"', rest @ ..] = arg else { return None };
        let character = &rest[..char_width(rest, self.shell.utf8())];
        let decoded = str::from_utf8(character).ok().and_then(|text| text.chars().next());
        Some(decoded.map_or(character.first().copied().unwrap_or(0).into(), u32::from).into())
    }

    fn invalid_number(&mut self, arg: &[u8]) {
        let kind = match arg {
            [b'0', b'0'..=b'9', ..] => "octal ",
            [b'0', b'x', ..] => "hex ",
            _ => "",
        };
        self.report(&[arg, b": invalid ", kind.as_bytes(), b"number"]);
        self.status = 1;
    }

    /// Prints a message. Bash's output is line-buffered, so the finished lines come before it.
    fn report(&mut self, message: &[&[u8]]) {
        if let Some(newline) = memchr::memrchr(b'\n', &self.out).filter(|_| !self.to_variable) {
            self.shell.out.extend(self.out.drain(..=newline));
        }
        self.shell.error(message);
    }

    fn fail(&mut self, message: &[&[u8]]) -> Unwind {
        self.report(message);
        FAILURE
    }
}

/// Whether a number is negative, and what follows its leading blanks and sign.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text.trim_ascii_start() {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        unsigned => (false, unsigned),
    }
}
