//! `[[ ]]`.

use std::rc::Rc;

use posix_regex::{Captures, Regex, Syntax};
use shell_syntax::{BinaryTest, Cond, Word};

use crate::builtins::test;
use crate::flow::settle;
use crate::variables::{GLOBAL, Value};
use crate::{Flow, Opt, Outcome, Shell, Status, Text, expand, names};

/// The regular expressions used lately, newest last.
#[derive(Default)]
pub struct Regexes(Vec<(RegexKey, Rc<Regex>)>);

/// The text, whether case is ignored, and whether characters are UTF-8.
type RegexKey = (Vec<u8>, bool, bool);

impl Regexes {
    const CAPACITY: usize = 32;

    fn compile(&mut self, key: RegexKey) -> Option<Rc<Regex>> {
        if let Some((_, regex)) = self.0.iter().rfind(|(own, _)| *own == key) {
            return Some(regex.clone());
        }
        let (text, ignore_case, utf8) = (&key.0, key.1, key.2);
        let options =
            posix_regex::Options { syntax: Syntax::Extended, ignore_case, utf8, ..Default::default() };
        let regex = Rc::new(Regex::new(text, options).ok()?);
        if self.0.len() == Self::CAPACITY {
            self.0.remove(0);
        }
        self.0.push((key, regex.clone()));
        Some(regex)
    }
}

impl Shell {
    pub(super) fn cond_command(&mut self, cond: &Cond) -> Outcome {
        self.cond(cond, false)
    }

    /// The status of `cond`, or with `negated` of `! cond`.
    fn cond(&mut self, cond: &Cond, negated: bool) -> Outcome {
        let status = match cond {
            Cond::Not(inner) => return self.cond(inner, !negated),
            Cond::Group(inner) => self.cond(inner, false)?,
            Cond::And(terms) | Cond::Or(terms) => {
                let mut status = 0;
                for term in terms {
                    status = self.cond(term, false)?;
                    if (status == 0) == matches!(cond, Cond::Or(_)) {
                        break;
                    }
                }
                status
            }
            Cond::Unary(letter, word) => {
                let mut operand = self.expand_string(word)?;
                self.trace_test(negated, &[&[b'-', *letter], &operand]);
                if *letter == b'v' {
                    self.protect_written_key(
                        word.text.strip_prefix(b"\"").unwrap_or(&word.text),
                        &mut operand,
                    );
                }
                settle(test::unary(self, *letter, &operand).map(|holds| Status::from(!holds)))?
            }
            Cond::Binary(op, left, right) => {
                let (left, right) = (self.expand_string(left)?, self.expand_string(right)?);
                self.trace_test(negated, &[&left, op.as_str().as_bytes(), &right]);
                settle(self.compare(*op, &left, &right).map(|holds| Status::from(!holds)))?
            }
            Cond::Match { operator, negated: differs, subject, pattern } => {
                let subject = self.expand_string(subject)?;
                let (nocase, utf8) = (self.has(Opt::Nocasematch), self.utf8());
                let options = shell_pattern::Options { extglob: true, nocase, utf8 };
                let matches = if self.has(Opt::Xtrace) {
                    let (text, shown) = expand::traced_pattern(self, &pattern.word)?;
                    self.trace_test(negated, &[&subject, operator.as_bytes(), &shown]);
                    pattern.slot.get(&text, options).matches(&subject)
                } else {
                    expand::matches(self, pattern, options, &subject)?
                };
                Status::from(matches == *differs)
            }
            Cond::Regex(subject, regex) => self.match_regex(subject, regex, negated)?,
        };
        Ok(if negated { Status::from(status == 0) } else { status })
    }

    fn compare(&mut self, op: BinaryTest, left: &[u8], right: &[u8]) -> Flow<bool> {
        if !op.is_numeric() {
            return test::binary(self, op, left, right);
        }
        let order = self.evaluate_text(left, "[[")?.cmp(&self.evaluate_text(right, "[[")?);
        Ok(match op {
            BinaryTest::Eq => order.is_eq(),
            BinaryTest::Ne => order.is_ne(),
            BinaryTest::Lt => order.is_lt(),
            BinaryTest::Le => order.is_le(),
            BinaryTest::Gt => order.is_gt(),
            _ => order.is_ge(),
        })
    }

    fn match_regex(&mut self, subject: &Word, regex: &Word, negated: bool) -> Outcome {
        let (subject, text) = (self.expand_string(subject)?, expand::regex(self, regex)?);
        self.trace_test(negated, &[&subject, b"=~", &text]);
        let key = (text, self.has(Opt::Nocasematch), self.utf8());
        let Some(regex) = self.regexes.compile(key) else { return Ok(2) };
        let mut captures = Captures::default();
        let matches = regex.captures_at(&subject, 0, &mut captures);
        let groups = 0..if matches { regex.group_count() + 1 } else { 0 };
        let groups =
            groups.map(|group| captures.get(group).map_or(Text::EMPTY, |range| Text::new(&subject[range])));
        self.vars.entry_in(names::BASH_REMATCH, GLOBAL).value = Value::list(groups);
        Ok(Status::from(!matches))
    }

    #[inline]
    fn trace_test(&mut self, negated: bool, words: &[&[u8]]) {
        if self.has(Opt::Xtrace) {
            let words: Vec<&[u8]> =
                words.iter().map(|&word| if word.is_empty() { b"''" } else { word }).collect();
            self.trace(&[if negated { &b"[[ ! "[..] } else { b"[[ " }, &words.join(&b' '), b" ]]"].concat());
        }
    }
}
