//! `ifeq`, `ifdef` and their kin.

use bstr::ByteSlice;
use command::Result;

use crate::Make;
use crate::text::{self, find_outside_brackets, first_word};

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// A later branch may be taken.
    NotYet,
    /// An earlier branch was taken, or the whole conditional is skipped.
    Past,
}

struct Conditional {
    branch: Branch,
    has_else: bool,
}

/// Those that are open, outermost first.
#[derive(Default)]
pub struct Conditionals(Vec<Conditional>);

impl Conditionals {
    pub fn is_open(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn is_skipping(&self) -> bool {
        self.0.last().is_some_and(|innermost| innermost.branch != Branch::Taken)
    }

    /// Acts on a line if it is a conditional directive, and returns whether it was.
    pub fn apply(&mut self, make: &mut Make, line: &[u8]) -> Result<bool> {
        match first_word(line) {
            (keyword, _) if is_test(keyword) => {
                let branch = if self.is_skipping() { Branch::Past } else { test(make, line)? };
                self.0.push(Conditional { branch, has_else: false });
            }
            (b"else", rest) => {
                let open = self.0.last_mut().ok_or_else(|| make.stop("extraneous 'else'"))?;
                if open.has_else {
                    return Err(make.stop("only one 'else' per conditional"));
                }
                open.has_else = !is_test(first_word(rest).0);
                open.branch = match open.branch {
                    Branch::NotYet if open.has_else => Branch::Taken,
                    Branch::NotYet => test(make, rest)?,
                    _ => Branch::Past,
                };
                if open.has_else {
                    expect_end(make, b"else", rest);
                }
            }
            (b"endif", rest) => {
                expect_end(make, b"endif", rest);
                self.0.pop().ok_or_else(|| make.stop("extraneous 'endif'"))?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn is_test(keyword: &[u8]) -> bool {
    matches!(keyword, b"ifeq" | b"ifneq" | b"ifdef" | b"ifndef")
}

fn expect_end(make: &Make, keyword: &[u8], rest: &[u8]) {
    if !rest.trim_ascii().is_empty() {
        make.warn(format_args!("extraneous text after '{}' directive", keyword.as_bstr()));
    }
}

fn test(make: &mut Make, line: &[u8]) -> Result<Branch> {
    const INVALID: &str = "invalid syntax in conditional";
    let (keyword, rest) = first_word(line);
    let holds = if keyword.ends_with(b"def") {
        let name = make.expand(rest)?;
        if text::words(&name).count() > 1 {
            return Err(make.stop(INVALID));
        }
        make.lookup(name.trim_ascii()).is_some_and(|variable| !variable.value.is_empty())
    } else {
        let [left, right, after] = operands(rest).ok_or_else(|| make.stop(INVALID))?;
        expect_end(make, keyword, after);
        make.expand(left)? == make.expand(right)?
    };
    Ok(if holds == keyword.starts_with(b"ifn") { Branch::NotYet } else { Branch::Taken })
}

/// Splits `(a,b)` or `"a" 'b'` into the two texts and what follows.
fn operands(text: &[u8]) -> Option<[&[u8]; 3]> {
    if let Some(inside) = text.strip_prefix(b"(") {
        let comma = find_outside_brackets(inside, b'(', b',')?;
        let second = inside[comma + 1..].trim_ascii_start();
        let end = find_outside_brackets(second, b'(', b')')?;
        return Some([inside[..comma].trim_ascii_end(), &second[..end], &second[end + 1..]]);
    }
    let (left, rest) = quoted(text)?;
    let (right, rest) = quoted(rest)?;
    Some([left, right, rest])
}

fn quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let [quote @ (b'"' | b'\''), inside @ ..] = text.trim_ascii_start() else { return None };
    inside.split_once_str(&[*quote])
}
