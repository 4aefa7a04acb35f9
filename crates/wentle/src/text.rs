//! Cutting text on character boundaries.

use std::fmt;

/// How many bytes at the start belong to a character that began earlier.
pub(crate) fn leading_continuations(bytes: &[u8]) -> usize {
    bytes.iter().take(3).take_while(|byte| *byte & 0xc0 == 0x80).count()
}

/// How many bytes at the end begin a character that more bytes could complete.
pub(crate) fn incomplete_tail(bytes: &[u8]) -> usize {
    let is_incomplete = |len: &usize| {
        str::from_utf8(&bytes[bytes.len() - len..])
            .is_err_and(|it| it.valid_up_to() == 0 && it.error_len().is_none())
    };
    (1..=bytes.len().min(3)).find(is_incomplete).unwrap_or(0)
}

/// The start and the end of a text that may have been too long. It displays with a line that says what was cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt<'a> {
    /// The start, or the whole text if it fitted.
    pub head: &'a str,
    /// How many bytes were cut from the middle.
    pub omitted: usize,
    /// The end.
    pub tail: &'a str,
}

/// Keeps at most `budget` bytes of `text`, half from each end, without splitting a character.
///
/// ```
/// assert_eq!(wentle::excerpt("abcdefghij", 4).to_string(), "ab\n[6 bytes omitted]\nij");
/// ```
pub fn excerpt(text: &str, budget: usize) -> Excerpt<'_> {
    if text.len() <= budget {
        return Excerpt { head: text, omitted: 0, tail: "" };
    }
    let head = &text[..text.floor_char_boundary(budget / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - (budget - head.len()))..];
    Excerpt { head, omitted: text.len() - head.len() - tail.len(), tail }
}

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.omitted {
            0 => f.write_str(self.head),
            omitted => write!(f, "{}\n[{omitted} bytes omitted]\n{}", self.head, self.tail),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_fits_its_budget_and_accounts_for_every_byte() {
        let text = "aé€😀".repeat(5);
        for budget in 0..=text.len() + 1 {
            let Excerpt { head, omitted, tail } = excerpt(&text, budget);
            assert!(text.starts_with(head) && text.ends_with(tail));
            assert_eq!(head.len() + omitted + tail.len(), text.len());
            assert!((budget.saturating_sub(3)..=budget).contains(&(head.len() + tail.len())));
        }
    }

    #[test]
    fn only_a_tail_that_can_be_completed_is_held() {
        assert_eq!(incomplete_tail(b"a\xf0\x9f\x98"), 3);
        assert_eq!(incomplete_tail(b"\xe2\x82\xac"), 0);
        assert_eq!(incomplete_tail(b"\xff"), 0);
        assert_eq!(incomplete_tail(b"\xed\xa0"), 0, "a surrogate can never be valid");
    }
}
