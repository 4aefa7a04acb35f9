//! Which lines count as equal.

use std::borrow::Cow;

use crate::expand_tabs;

/// How much white space matters, from most to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blanks {
    /// All of it does.
    #[default]
    Exact,
    /// Not at the end of a line.
    IgnoreTrailing,
    /// Nor its amount elsewhere.
    IgnoreAmount,
    /// Not at all.
    IgnoreAll,
}

/// The differences between lines that a comparison ignores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Equivalence {
    /// Those in white space.
    pub blanks: Blanks,
    /// Those in the case of ASCII letters.
    pub ignore_case: bool,
    /// Those between tabs, with stops this far apart, and the spaces that they stand for.
    pub tab_size: Option<usize>,
}

/// As C's `isspace`, which unlike Rust's includes the vertical tab.
fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

impl Equivalence {
    /// The form of `line` that is the same for all lines equal to it.
    pub fn key<'a>(&self, line: &'a [u8]) -> Cow<'a, [u8]> {
        let trimmed = || &line[..line.iter().rposition(|byte| !is_space(byte)).map_or(0, |at| at + 1)];
        let mut key: Cow<[u8]> = match self.blanks {
            Blanks::Exact => line.into(),
            Blanks::IgnoreTrailing => trimmed().into(),
            Blanks::IgnoreAmount => {
                let runs = trimmed().chunk_by(|a, b| is_space(a) && is_space(b));
                runs.map(|run| if is_space(&run[0]) { b' ' } else { run[0] }).collect()
            }
            Blanks::IgnoreAll => line.iter().copied().filter(|byte| !is_space(byte)).collect(),
        };
        if let Some(tab_size) = self.tab_size {
            key = expand_tabs(&key, tab_size).into();
        }
        if self.ignore_case {
            key.to_mut().make_ascii_lowercase();
        }
        key
    }
}
