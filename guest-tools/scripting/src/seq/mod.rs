//! `seq`. Decimal operands are counted exactly, so that `seq 0.1 0.1 0.3` never misses its end.

mod format;
mod operand;

use std::ffi::OsString;

use command::{Args, Error, OsStrExt, Output, Result, quote};
use gnu_options::Options;

use format::Format;
use operand::Operand;

gnu_options::options! {
    enum Opt, "[OPTION]... [FIRST [STEP]] LAST",
        "Print the numbers from FIRST to LAST. FIRST and STEP default to 1.";
    Format "-f, --format=FORMAT" "print each with printf's %e, %f or %g";
    Separator "-s, --separator=TEXT" "put TEXT between them rather than a newline";
    EqualWidth "-w, --equal-width" "pad them with zeros to one width";
}

/// Prints a sequence of numbers.
pub fn seq(mut args: Args) -> Result<u8> {
    mark_negative_operand(&mut args);
    let mut parser = Opt::parser(args).stop_at_operand();
    let (mut format, mut separator, mut equal_width) = (None, vec![b'\n'], false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Format => format = Some(Format::parse(&parser.value())?),
            Opt::Separator => separator = parser.bytes(),
            Opt::EqualWidth => equal_width = true,
        }
    }
    let mut texts = parser.operands();
    gnu_options::expect_operands(&texts, 1, 3)?;
    while texts.len() < 3 {
        texts.insert(texts.len() - 1, "1".into());
    }
    if format.is_some() && equal_width {
        return Err(Error::usage("format string may not be specified when printing equal width strings"));
    }
    let mut out = Output::stdout();
    if let ([first, b"1", last], None, false) =
        ([0, 1, 2].map(|at| texts[at].as_bytes()), &format, equal_width)
        && let (Some(first), Some(last)) = (significant_digits(first), significant_digits(last))
    {
        return count(first, last, &separator, &mut out).map(|()| 0);
    }
    let [first, step, last] =
        [Operand::parse(&texts[0])?, Operand::parse(&texts[1])?, Operand::parse(&texts[2])?];
    if step.value == 0.0 {
        return Err(Error::usage(format!("invalid Zero increment value: {}", quote::text(&texts[1]))));
    }
    let places = first.places.max(step.places);
    let width = if equal_width { first.width_at(places).max(last.width_at(places)) } else { 0 };
    let (mut text, mut gap) = (Vec::new(), &[][..]);
    let mut print = |number: Number| {
        text.clear();
        match (&format, number) {
            (Some(format), Number::Exact(scaled)) => {
                format.write(scaled as f64 / 10f64.powi(places as i32), &mut text)
            }
            (Some(format), Number::Rounded(value)) => format.write(value, &mut text),
            (None, Number::Exact(scaled)) => write_exact(scaled, places, width, &mut text),
            (None, Number::Rounded(value)) if first.is_decimal && step.is_decimal => {
                text.extend(format!("{value:0width$.places$}").bytes());
            }
            (None, Number::Rounded(value)) => Format::general().write(value, &mut text),
        }
        out.put(std::mem::replace(&mut gap, &separator))?;
        out.put(&text).map(|()| true)
    };
    let (mut printed, starts_at_negative_zero) =
        (false, first.value == 0.0 && first.value.is_sign_negative());
    if let (Some(first), Some(step), Some(last)) =
        (first.scaled(places, false), step.scaled(places, false), last.scaled(places, step.value < 0.0))
    {
        let numbers = std::iter::successors(Some(first), |number| number.checked_add(step));
        for number in numbers.take_while(|&number| if step < 0 { number >= last } else { number <= last }) {
            let is_negative_zero = number == 0 && starts_at_negative_zero;
            printed = print(if is_negative_zero { Number::Rounded(-0.0) } else { Number::Exact(number) })?;
        }
    } else {
        let numbers =
            (0u64..).map(|index| first.value + if index == 0 { 0.0 } else { index as f64 * step.value });
        let is_within =
            |&number: &f64| if step.value < 0.0 { number >= last.value } else { number <= last.value };
        for number in numbers.take_while(is_within) {
            printed = print(Number::Rounded(number))?;
        }
    }
    out.put(if printed { b"\n" } else { b"" }).map(|()| 0)
}

#[derive(Clone, Copy)]
enum Number {
    /// Times ten to the power of the decimal places.
    Exact(i128),
    Rounded(f64),
}

/// Puts `--` before a first operand such as `-5`, which would pass for an option.
fn mark_negative_operand(args: &mut Vec<OsString>) {
    let mut index = 0;
    while let Some(arg) = args.get(index) {
        index += match arg.as_bytes() {
            [b'-', b'0'..=b'9' | b'.', ..] => return args.insert(index, "--".into()),
            [b'-', b'-', b'f' | b's', ..] if !arg.as_bytes().contains(&b'=') => 2,
            b"-f" | b"-s" | b"-wf" | b"-ws" => 2,
            [b'-', _, ..] if arg != "--" => 1,
            _ => return,
        };
    }
}

/// A whole number of any length, without leading zeros.
fn significant_digits(text: &[u8]) -> Option<&[u8]> {
    let zeros = text.split_last()?.1.iter().take_while(|&&digit| digit == b'0').count();
    text.iter().all(u8::is_ascii_digit).then(|| &text[zeros..])
}

/// Counts in decimal, so that no number needs formatting.
fn count(first: &[u8], last: &[u8], separator: &[u8], out: &mut Output) -> Result<()> {
    const BATCH: usize = 32 << 10;
    if (first.len(), first) > (last.len(), last) {
        return Ok(());
    }
    let ((&units, tens), (&last_units, last_tens)) =
        first.split_last().zip(last.split_last()).expect("digits");
    let (mut tens, mut units, mut batch) = (tens.to_vec(), units, Vec::new());
    loop {
        let is_last = tens == last_tens;
        for digit in units..if is_last { last_units } else { b'9' + 1 } {
            command::append(&mut batch, &tens);
            batch.push(digit);
            command::append(&mut batch, separator);
        }
        if is_last {
            out.put(&batch)?;
            return out.put_record(last, b'\n');
        } else if batch.len() >= BATCH {
            out.put(&batch)?;
            batch.clear();
        }
        units = b'0';
        let nines =
            tens.iter_mut().rev().take_while(|digit| **digit == b'9').map(|digit| *digit = b'0').count();
        match tens.iter_mut().nth_back(nines) {
            Some(digit) => *digit += 1,
            None => tens.insert(0, b'1'),
        }
    }
}

fn write_exact(scaled: i128, places: usize, width: usize, text: &mut Vec<u8>) {
    let mut rest = scaled.unsigned_abs();
    while rest > 0 || text.len() <= places {
        // Wide division is a library call in Wasm.
        let next = u64::try_from(rest).map_or_else(|_| rest / 10, |narrow| (narrow / 10).into());
        text.push(b'0' + (rest as u8).wrapping_sub((next as u8).wrapping_mul(10)));
        rest = next;
    }
    if places > 0 {
        text.insert(places, b'.');
    }
    text.resize(text.len().max(width.saturating_sub(usize::from(scaled < 0))), b'0');
    text.extend((scaled < 0).then_some(b'-'));
    text.reverse();
}
