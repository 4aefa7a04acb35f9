//! Text of any length in bounded memory, and its head and tail within a budget of tokens.

use serde::Deserialize;
use wentle::{Excerpt, excerpt};

/// What Codex takes a token to be.
const BYTES_PER_TOKEN: usize = 4;

/// The most that one result holds. A larger budget is taken as this one.
const MAX_BYTES: usize = 400_000;

/// The most that it takes in JSON, where a control character is six bytes. A result may hold it twice, with notes, and
/// the official Python client takes no message over 1 MiB.
const MAX_ESCAPED: usize = 430_000;

/// The few bytes more keep the largest excerpt clear of the dropped middle, wherever the characters fall.
const KEPT: usize = MAX_BYTES + 16;

/// How much text may gather before the middle is dropped again.
const SLACK: usize = 256 << 10;

/// How many tokens of text a result may hold.
#[derive(Clone, Copy, Deserialize)]
pub struct Budget(pub usize);

impl Budget {
    pub fn of_bytes(bytes: usize) -> Self {
        Self(bytes / BYTES_PER_TOKEN)
    }

    pub fn bytes(self) -> usize {
        self.0.saturating_mul(BYTES_PER_TOKEN).min(MAX_BYTES)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self(10_000)
    }
}

/// Keeps the start and the end of what is pushed, and counts the rest.
#[derive(Default)]
pub struct Transcript {
    kept: String,
    bytes: u64,
    newlines: u64,
}

/// A transcript that has been made to fit.
pub struct Fitted {
    pub text: String,
    pub cut: Option<Cut>,
}

/// What was left out.
pub struct Cut {
    /// The size of the whole text.
    pub original_tokens: u64,
    /// The lines in which the cut begins and ends, from zero.
    pub lines: (u64, u64),
}

impl Transcript {
    pub fn push(&mut self, text: &str) {
        self.bytes += text.len() as u64;
        self.newlines += newlines(text);
        self.kept.push_str(text);
        if self.kept.len() > KEPT + SLACK {
            let Excerpt { head, omitted, .. } = excerpt(&self.kept, KEPT);
            self.kept.drain(head.len()..head.len() + omitted);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// Adds a remark of the server's, in brackets on a line of its own.
    pub fn remark(&mut self, remark: &str) {
        let separator = if self.is_mid_line() { "\n" } else { "" };
        self.push(&format!("{separator}[{remark}]\n"));
    }

    /// The whole text if it fits, and otherwise its head and tail in Codex's form. The marks count against the budget.
    pub fn fit(self, budget: Budget) -> Fitted {
        let room = budget.bytes();
        if self.bytes <= room as u64 && escaped_len(self.kept.chars()) <= MAX_ESCAPED {
            return Fitted { text: self.kept, cut: None };
        }
        let mark = |bytes| format!("…{} tokens truncated…", tokens(bytes));
        let mut title = format!("Total output lines: {}\n\n", self.newlines + u64::from(self.is_mid_line()));
        let room = room.min(self.kept.len()).saturating_sub(mark(self.bytes).len());
        if title.len() > room / 2 {
            title.clear();
        }
        let Excerpt { head, tail, .. } = excerpt(&self.kept, room - title.len());
        let head = &head[..fitting(head.chars(), MAX_ESCAPED / 2)];
        let tail = &tail[tail.len() - fitting(tail.chars().rev(), MAX_ESCAPED / 2)..];
        let mark = mark(self.bytes - (head.len() + tail.len()) as u64);
        let lines = (newlines(head), self.newlines - newlines(tail));
        Fitted {
            text: [&title, head, &mark, tail].concat(),
            cut: Some(Cut { original_tokens: tokens(self.bytes), lines }),
        }
    }

    fn is_mid_line(&self) -> bool {
        !self.kept.is_empty() && !self.kept.ends_with('\n')
    }
}

/// How many bytes the characters take in a JSON string.
pub fn escaped_len(characters: impl IntoIterator<Item = char>) -> usize {
    let len = |character: char| match character {
        '"' | '\\' | '\n' | '\r' | '\t' | '\x08' | '\x0c' => 2,
        ..' ' => 6,
        _ => character.len_utf8(),
    };
    characters.into_iter().map(len).sum()
}

/// The length in UTF-8 of as many of the characters as fit in `room` bytes of JSON.
fn fitting(characters: impl Iterator<Item = char>, room: usize) -> usize {
    let mut used = 0;
    let fit = characters.take_while(|character| {
        used += escaped_len([*character]);
        used <= room
    });
    fit.map(char::len_utf8).sum()
}

fn tokens(bytes: u64) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN as u64)
}

fn newlines(text: &str) -> u64 {
    text.bytes().filter(|byte| *byte == b'\n').count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::service::decoder::Decoder;

    fn transcript(text: &str) -> Transcript {
        let mut transcript = Transcript::default();
        transcript.push(text);
        transcript
    }

    #[test]
    fn a_cut_fits_its_budget_and_counts_what_is_missing() {
        let text = "aé€😀\n".repeat(100);
        for budget in 7..text.len() / BYTES_PER_TOKEN {
            let Fitted { text: fitted, cut } = transcript(&text).fit(Budget(budget));
            assert!(fitted.len() <= budget * BYTES_PER_TOKEN);
            assert_eq!(cut.unwrap().original_tokens, 275);
            let untitled = fitted.trim_start_matches("Total output lines: 100\n\n");
            let [head, mark, tail] = untitled.split('…').collect::<Vec<_>>()[..] else {
                panic!("{fitted}")
            };
            assert!(text.starts_with(head) && text.ends_with(tail));
            assert_eq!(mark, format!("{} tokens truncated", (1100 - head.len() - tail.len()).div_ceil(4)));
        }
        assert_eq!(transcript(&text).fit(Budget(275)).text, text);
        assert_eq!(transcript(&text).fit(Budget(0)).text, "…275 tokens truncated…");
    }

    #[test]
    fn a_result_is_bounded_as_json_too() {
        for (piece, count) in [("\0", 100_000), ("\0", 2_000_000), ("\"\n", 190_000), ("😀\x1b\t", 900_000)]
        {
            let text = piece.repeat(count);
            assert_eq!(escaped_len(text.chars()) + 2, serde_json::to_string(&text).unwrap().len());
            let Fitted { text: fitted, cut } = transcript(&text).fit(Budget(usize::MAX));
            assert!(cut.is_some() && escaped_len(fitted.chars()).abs_diff(MAX_ESCAPED) < 100, "{piece:?}");
        }
    }

    #[test]
    fn dropping_the_middle_early_changes_no_result() {
        let (mut bounded, mut whole) = (Transcript::default(), String::new());
        for line in (0..400_000).map(|number| format!("{number}😀€\n")) {
            bounded.push(&line);
            whole.push_str(&line);
            assert!(bounded.kept.len() <= KEPT + SLACK);
        }
        let whole = Transcript { bytes: whole.len() as u64, newlines: 400_000, kept: whole };
        assert!(bounded.fit(Budget(usize::MAX)).text == whole.fit(Budget(usize::MAX)).text);
    }

    #[test]
    fn decoding_does_not_depend_on_where_reads_end() {
        let bytes = b"a\xc3\xa9\xff\xe2\x82\xac\xed\xa0\x80\xf0\x9f\x98\x80\x80\xe2\x82z\xf0\x9f";
        for size in 1..=bytes.len() {
            let (mut decoder, mut transcript) = (Decoder::default(), Transcript::default());
            bytes.chunks(size).for_each(|chunk| transcript.push(&decoder.feed(chunk)));
            transcript.push(&decoder.finish());
            assert_eq!(transcript.kept, String::from_utf8_lossy(bytes));
        }
    }
}
