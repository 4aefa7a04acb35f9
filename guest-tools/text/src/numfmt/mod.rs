//! `numfmt`. uutils' computes with doubles, and so prints wrong digits for long numbers.

mod number;
mod options;
mod ratio;

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result};

use self::options::{Invalid, Settings};
use crate::shared::is_blank;

/// The status after a bad number.
const BAD_NUMBER: u8 = 2;

/// Converts numbers to and from forms such as `1.5M`.
pub fn main(args: Args) -> Result<u8> {
    let (settings, numbers) = Settings::parse(args)?;
    let (terminator, mut header_lines) = (settings.terminator, settings.header_lines);
    let mut converter = Converter { settings, out: Output::stdout(), has_failed: false };
    for text in &numbers {
        converter.line(text.as_bytes())?;
        converter.out.put_byte(terminator)?;
    }
    let mut input = Reader::new(Input::stdin());
    while numbers.is_empty()
        && let Some(record) = input.record(terminator).context(|| "error reading input")?
    {
        let converted = match header_lines.checked_sub(1) {
            Some(fewer) => {
                header_lines = fewer;
                0
            }
            None => {
                let line = record.strip_suffix(&[terminator]).unwrap_or(record);
                converter.line(line).map(|()| line.len())?
            }
        };
        converter.out.put(&record[converted..])?;
    }
    let Converter { settings, has_failed, .. } = converter;
    if has_failed && settings.explains {
        command::warn("failed to convert some of the input numbers");
    }
    Ok(if has_failed && settings.invalid == Invalid::Fail { BAD_NUMBER } else { 0 })
}

struct Converter {
    settings: Settings,
    out: Output,
    has_failed: bool,
}

impl Converter {
    fn line(&mut self, mut rest: &[u8]) -> Result<()> {
        for index in 0.. {
            // The blanks before a field are part of it.
            let end = match self.settings.delimiter {
                Some(delimiter) => rest.iter().position(|&byte| byte == delimiter),
                None => (1..rest.len()).find(|&at| is_blank(rest[at]) && !is_blank(rest[at - 1])),
            };
            let (field, fields) = (&rest[..end.unwrap_or(rest.len())], self.settings.fields.as_ref());
            if fields.map_or(index == 0, |ranges| ranges.iter().any(|range| range.contains(&index))) {
                self.field(field, index)?;
            } else {
                self.out.put(field)?;
            }
            let Some(end) = end else { break };
            self.out.put_byte(self.settings.delimiter.unwrap_or(b' '))?;
            rest = &rest[end + 1..];
        }
        Ok(())
    }

    fn field(&mut self, field: &[u8], index: usize) -> Result<()> {
        let Settings { suffix, format, delimiter, invalid, .. } = &self.settings;
        let padded = field.strip_suffix(&suffix[..]).filter(|rest| !rest.is_empty()).unwrap_or(field);
        let text = &padded[padded.iter().take_while(|byte| b" \t".contains(byte)).count()..];
        let number = match number::convert(text, &self.settings) {
            Ok(number) => [number.as_bytes(), suffix].concat(),
            Err(message) if *invalid == Invalid::Abort => {
                return Err(Error::new(message).with_status(BAD_NUMBER));
            }
            Err(message) => {
                if *invalid != Invalid::Ignore {
                    command::warn(message);
                }
                self.has_failed = true;
                return self.out.put(field);
            }
        };
        // Columns that blanks have lined up stay so.
        let keeps_width = format.width == 0 && delimiter.is_none() && (index > 0 || text != padded);
        let width = if keeps_width { padded.len() } else { format.width.unsigned_abs() as usize };
        let padding = b" ".repeat(width.saturating_sub(String::from_utf8_lossy(&number).chars().count()));
        let [left, right] = if format.width < 0 { [&number, &padding] } else { [&padding, &number] };
        [&format.before, left, right, &format.after].into_iter().try_for_each(|part| self.out.put(part))
    }
}
