//! The `s` command.

use std::ops::Range;

use command::{Error, Result};

use super::commands::invalid_suffix;
use super::{Ed, Printing};
use crate::shared::address::take_number;
use crate::shared::pattern::{Substitution, take_delimited};

impl Ed {
    pub(super) fn substitute(&mut self, lines: Range<usize>, text: &[u8]) -> Result<()> {
        let repeats = text.iter().all(|letter| letter.is_ascii_digit() || b"gpr".contains(letter));
        let (substitution, printing) =
            if repeats { self.repeated(text)? } else { self.parse_substitution(text)? };
        self.substitution = Some((substitution.clone(), printing));
        match substitution.apply(&mut self.document.buffer, lines) {
            Some(end) => self.document.go_to_line(end.line + 1),
            None if self.list.is_some() => return Ok(()),
            None => return Err(Error::new("No match")),
        }
        self.print_current(printing)
    }

    fn previous(&self) -> Result<(Substitution, Printing)> {
        self.substitution.clone().ok_or_else(|| Error::new("No previous substitution"))
    }

    /// The last substitution, as `flags` change it.
    fn repeated(&mut self, mut flags: &[u8]) -> Result<(Substitution, Printing)> {
        let (mut substitution, mut printing) = self.previous()?;
        while !flags.is_empty() {
            match take_number(&mut flags).ok_or_else(|| flags.split_off_first()) {
                Ok(number) => {
                    (substitution.skipped, substitution.is_global) = (number.saturating_sub(1), false)
                }
                Err(Some(b'g')) => substitution.is_global = !substitution.is_global,
                Err(Some(b'p')) => printing.is_wanted = !printing.is_wanted,
                Err(_) => substitution.regex = self.document.search.compile(b"", false)?,
            }
        }
        Ok((substitution, printing))
    }

    fn parse_substitution(&mut self, first: &[u8]) -> Result<(Substitution, Printing)> {
        let mut whole = self.continued(first)?.join(&b'\n');
        // In a global command's list, the backslashes that continue a replacement are gone already.
        while let Some(list) = &mut self.list
            && !is_complete(&whole)
            && let Some(more) = list.pop_front()
        {
            whole.extend([b"\n", &more[..]].concat());
        }
        let (delimiter, mut text) = (whole[0], &whole[1..]);
        let (pattern, true) = take_delimited(&mut text, delimiter, true) else {
            return Err(Error::new("Missing pattern delimiter"));
        };
        let (replacement, is_closed) = take_delimited(&mut text, delimiter, false);
        let replacement = if replacement == b"%" { self.previous()?.0.replacement } else { replacement };
        let mut printing = Printing { is_wanted: !is_closed, ..Printing::default() };
        let (mut skipped, mut is_global, mut ignores_case) = (0, false, false);
        while !text.is_empty() {
            match take_number(&mut text).ok_or_else(|| text.split_off_first()) {
                Ok(number @ 1..) => skipped = number - 1,
                Err(Some(b'g')) => is_global = true,
                Err(Some(b'i' | b'I')) => ignores_case = true,
                Err(Some(&letter)) if printing.add(letter) => {}
                _ => return Err(invalid_suffix()),
            }
        }
        let regex = self.document.search.compile(&pattern, ignores_case)?;
        Ok((Substitution { regex, replacement, skipped, is_global, is_vim: false }, printing))
    }
}

/// Whether both the pattern and the replacement are closed.
fn is_complete(text: &[u8]) -> bool {
    let mut rest = &text[1..];
    [true, false].into_iter().all(|is_pattern| take_delimited(&mut rest, text[0], is_pattern).1)
}
