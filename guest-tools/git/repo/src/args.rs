//! A subcommand's command line, in git's dialect.

use std::collections::VecDeque;
use std::str::FromStr;

use crate::{BString, ByteSlice, Error, Result};

/// Hands out flags one at a time and gathers the operands between them. The caller says which flags take a value,
/// by asking for it.
///
/// ```
/// # fn main() -> git_repo::Result<()> {
/// let mut args = git_repo::Args::new("commit", ["-qmfix", "file"].map(Into::into).into());
/// let (mut quiet, mut message) = (false, None);
/// while let Some(flag) = args.next_flag()? {
///     match flag.as_str() {
///         "-q" | "--quiet" => quiet = true,
///         "-m" | "--message" => message = Some(args.value()?),
///         _ => return Err(args.unsupported()),
///     }
/// }
/// assert!(quiet && message.is_some_and(|text| text == "fix") && args.operands() == ["file"]);
/// # Ok(())
/// # }
/// ```
pub struct Args {
    command: String,
    words: VecDeque<BString>,
    flag: String,
    /// What follows the flag in its word: the text after `=`, or the rest of a cluster of letters.
    attached: Option<BString>,
    operands: Vec<BString>,
    separator: Option<usize>,
}

impl Args {
    /// The arguments `words` of the subcommand `command`.
    pub fn new(command: &str, words: Vec<BString>) -> Self {
        Self {
            command: command.to_owned(),
            words: words.into(),
            flag: String::new(),
            attached: None,
            operands: Vec::new(),
            separator: None,
        }
    }

    /// The next flag with its dashes and without its value: `-a`, `--all`, or a whole number such as `-20`.
    pub fn next_flag(&mut self) -> Result<Option<String>> {
        self.next(false)
    }

    /// Like [`Self::next_flag`], but the first operand ends the flags.
    pub fn next_leading_flag(&mut self) -> Result<Option<String>> {
        self.next(true)
    }

    fn next(&mut self, stop_at_operand: bool) -> Result<Option<String>> {
        if let Some(attached) = self.attached.take() {
            return match self.flag.strip_prefix("--") {
                Some(name) => Err(Error::usage(format_args!("option `{name}' takes no value"))),
                None => Ok(Some(self.start_short(&attached))),
            };
        }
        while let Some(word) = self.words.pop_front() {
            match word.as_slice() {
                b"--" => {
                    self.separator = Some(self.operands.len());
                    self.operands.extend(self.words.drain(..));
                }
                b"--end-of-options" => self.end_options(),
                [b'-', b'-', ..] => {
                    let (name, value) = word.split_once_str("=").unzip();
                    self.flag = name.unwrap_or(&word).to_str_lossy().into_owned();
                    self.attached = value.map(BString::from);
                    return Ok(Some(self.flag.clone()));
                }
                [b'-', letters @ ..] if !letters.is_empty() => return Ok(Some(self.start_short(letters))),
                _ => {
                    self.operands.push(word);
                    if stop_at_operand {
                        self.operands.extend(self.words.drain(..));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Takes every word up to `--` as an operand.
    fn end_options(&mut self) {
        let count = self.words.iter().take_while(|word| *word != "--").count();
        self.operands.extend(self.words.drain(..count));
    }

    fn start_short(&mut self, letters: &[u8]) -> String {
        let digits = letters.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (name, rest) = letters.split_at(digits.max(1));
        self.flag = format!("-{}", name.as_bstr());
        self.attached = (!rest.is_empty()).then(|| rest.into());
        self.flag.clone()
    }

    /// The current flag's value: the rest of its word, or else the next word.
    pub fn value(&mut self) -> Result<BString> {
        let value = self.attached.take().or_else(|| self.words.pop_front());
        value.ok_or_else(|| Error::usage(format_args!("{} requires a value", self.describe())))
    }

    /// The current flag's value, if it is in the same word.
    pub fn optional_value(&mut self) -> Option<BString> {
        self.attached.take()
    }

    /// The current flag's value, or `default` if the command line ends here.
    pub fn value_or(&mut self, default: &str) -> BString {
        self.value().unwrap_or_else(|_| default.into())
    }

    /// The current flag's value, as a number.
    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        let value = self.value()?;
        let number = value.to_str().ok().and_then(|text| text.parse().ok());
        number.ok_or_else(|| Error::usage(format_args!("{} expects a numerical value", self.describe())))
    }

    /// The current flag's value as a number, if it is in the same word.
    pub fn optional_number<T: FromStr>(&mut self) -> Result<Option<T>> {
        self.attached.is_some().then(|| self.number()).transpose()
    }

    fn describe(&self) -> String {
        match self.flag.strip_prefix("--") {
            Some(name) => format!("option `{name}'"),
            None => format!("switch `{}'", &self.flag[1..]),
        }
    }

    /// The error for a flag that the subcommand does not have.
    pub fn unsupported(&self) -> Error {
        let command = format!("git {}", self.command);
        let (command, flag) = (command.trim_end(), &self.flag);
        let what = self.describe();
        Error::for_flag(
            flag,
            format_args!("unknown {what}, or an unsupported one; '{command} -h' shows the usage"),
        )
    }

    /// The operands so far, on both sides of `--`.
    pub fn operands(&self) -> &[BString] {
        &self.operands
    }

    /// The operands before `--`, and those after it if it was given.
    pub fn split_operands(&self) -> (&[BString], Option<&[BString]>) {
        match self.separator {
            Some(at) => (&self.operands[..at], Some(&self.operands[at..])),
            None => (&self.operands, None),
        }
    }

    /// The words not yet read, for a command that parses them itself.
    pub fn into_words(self) -> Vec<BString> {
        self.words.into()
    }
}
