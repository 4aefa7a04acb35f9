//! The `s` command.

use command::{append, locale};
use posix_regex::{Captures, Regex};

use crate::Settings;
use crate::parse::escape::{self, Written};
use crate::script::Substitution;

#[derive(Clone, Copy)]
enum Case {
    Upper,
    Lower,
}

enum Piece {
    Text(Vec<u8>),
    Group(usize),
    /// `\U`, `\L` and `\E`.
    CaseFromHere(Option<Case>),
    /// `\u` and `\l`.
    CaseOfNext(Case),
}

#[derive(Default)]
pub struct Replacement {
    pieces: Vec<Piece>,
    utf8: bool,
}

impl Replacement {
    pub fn parse(text: &[u8], &Settings { utf8, strict, .. }: &Settings) -> Self {
        let mut pieces = Vec::new();
        for written in escape::decode(text) {
            let piece = match (written, pieces.last_mut()) {
                (Written::Plain(b'&'), _) => Piece::Group(0),
                (Written::Escaped(digit @ b'0'..=b'9'), _) => Piece::Group((digit - b'0').into()),
                (Written::Escaped(b'U'), _) if !strict => Piece::CaseFromHere(Some(Case::Upper)),
                (Written::Escaped(b'L'), _) if !strict => Piece::CaseFromHere(Some(Case::Lower)),
                (Written::Escaped(b'E'), _) if !strict => Piece::CaseFromHere(None),
                (Written::Escaped(b'u'), _) if !strict => Piece::CaseOfNext(Case::Upper),
                (Written::Escaped(b'l'), _) if !strict => Piece::CaseOfNext(Case::Lower),
                (_, Some(Piece::Text(text))) => {
                    text.push(written.byte());
                    continue;
                }
                _ => Piece::Text(vec![written.byte()]),
            };
            pieces.push(piece);
        }
        Self { pieces, utf8 }
    }

    pub fn highest_group(&self) -> usize {
        self.pieces
            .iter()
            .map(|piece| if let Piece::Group(group) = piece { *group } else { 0 })
            .max()
            .unwrap_or(0)
    }

    #[inline]
    fn expand(&self, whole: &[u8], line: &[u8], captures: &Captures, out: &mut Vec<u8>) {
        let (mut case, mut case_of_next) = (None, None);
        for piece in &self.pieces {
            let text = match piece {
                Piece::Text(text) => text,
                Piece::Group(0) => whole,
                Piece::Group(group) => &line[captures.get(*group).unwrap_or_default()],
                Piece::CaseFromHere(new) => {
                    (case, case_of_next) = (*new, None);
                    continue;
                }
                Piece::CaseOfNext(new) => {
                    case_of_next = Some(*new);
                    continue;
                }
            };
            if case.or(case_of_next).is_none() {
                append(out, text);
            } else {
                locale::characters(text, self.utf8)
                    .for_each(|character| convert(character, case_of_next.take().or(case), out));
            }
        }
    }
}

fn convert(character: &[u8], case: Option<Case>, out: &mut Vec<u8>) {
    let converted: String = match (locale::first_char(character), case) {
        (Some(c), Some(Case::Upper)) if c.is_ascii() => return out.push(character[0].to_ascii_uppercase()),
        (Some(c), Some(Case::Lower)) if c.is_ascii() => return out.push(character[0].to_ascii_lowercase()),
        (Some(c), Some(Case::Upper)) => c.to_uppercase().collect(),
        (Some(c), Some(Case::Lower)) => c.to_lowercase().collect(),
        _ => String::new(),
    };
    // The C library maps a character only to one other.
    append(out, if converted.chars().count() == 1 { converted.as_bytes() } else { character });
}

impl Substitution {
    /// Writes the changed `line` to `out`, or returns false if nothing is replaced.
    #[inline]
    pub fn apply(&self, regex: &Regex, line: &[u8], captures: &mut Captures, out: &mut Vec<u8>) -> bool {
        let needs_groups = self.replacement.highest_group() > 0;
        let (mut from, mut copied, mut last_end, mut count) = (0, 0, None, 0);
        out.clear();
        loop {
            let found = match needs_groups {
                true => regex.captures_at(line, from, captures).then(|| captures.get(0)).flatten(),
                false => regex.find_at(line, from),
            };
            let Some(found) = found else { break };
            from = if found.is_empty() { regex.next_position(line, found.end) } else { found.end };
            // An empty match does not count where another has just ended.
            if last_end.replace(found.end) == Some(found.end) {
                continue;
            }
            count += 1;
            if count > self.skipped {
                append(out, &line[copied..found.start]);
                copied = found.end;
                self.replacement.expand(&line[found], line, captures, out);
                if !self.global {
                    break;
                }
            }
        }
        if count > self.skipped {
            append(out, &line[copied..]);
        }
        count > self.skipped
    }
}
