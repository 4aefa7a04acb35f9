//! The options of builtins.

use crate::{Flow, Shell, Text, Unwind};

/// Reads a builtin's options one at a time, as `getopt` does.
///
/// ```ignore
/// let mut flags = Flags::new(args, "rd:");
/// while let Some(letter) = flags.next(shell)? {
///     match letter {
///         b'r' => raw = true,
///         _ => delimiter = flags.value.first(),
///     }
/// }
/// let names = flags.rest();
/// ```
pub struct Flags<'a> {
    args: &'a [Text],
    /// The letters; one that takes a value has a colon after it. A leading `+` allows `+x` as well.
    spec: &'static [u8],
    /// What is left of the current word.
    letters: &'a [u8],
    /// The value of the last option.
    pub value: &'a [u8],
    /// Whether the last option was written with `+`.
    pub plus: bool,
}

/// A set of option letters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Letters(u128);

impl Letters {
    /// Whether `letter` was given.
    pub fn has(self, letter: u8) -> bool {
        self.0 & 1 << (letter & 127) != 0
    }

    /// Whether no letter was given.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Adds `letter`.
    pub fn insert(&mut self, letter: u8) {
        self.0 |= 1 << (letter & 127);
    }
}

impl<'a> Flags<'a> {
    /// Starts on a builtin's arguments.
    pub fn new(args: &'a [Text], spec: &'static str) -> Self {
        Self { args, spec: spec.as_bytes(), letters: &[], value: &[], plus: false }
    }

    /// Reads all options of a builtin whose options take no values, and returns them with the operands.
    pub fn parse(shell: &mut Shell, args: &'a [Text], spec: &'static str) -> Flow<(Letters, &'a [Text])> {
        let (mut flags, mut letters) = (Self::new(args, spec), Letters::default());
        while let Some(letter) = flags.next(shell)? {
            letters.insert(letter);
        }
        Ok((letters, flags.rest()))
    }

    /// The next option. A bad one is reported, with the usage, and `--help` is answered.
    pub fn next(&mut self, shell: &mut Shell) -> Flow<Option<u8>> {
        if self.letters.is_empty() {
            let Some((word, rest)) = self.args.split_first() else { return Ok(None) };
            match &**word {
                b"--" => {
                    self.args = rest;
                    return Ok(None);
                }
                b"--help" => return Err(super::show_help(shell)),
                [b'-', _, ..] => self.plus = false,
                [b'+', _, ..] if self.spec.starts_with(b"+") => self.plus = true,
                _ => return Ok(None),
            }
            (self.letters, self.args) = (&word[1..], rest);
        }
        let letter = self.letters[0];
        self.letters = &self.letters[1..];
        let known = self.spec.iter().position(|&own| own == letter && !matches!(own, b':' | b'+'));
        let Some(position) = known else { return Err(self.reject(shell, letter, b"invalid option")) };
        if self.spec.get(position + 1) == Some(&b':') {
            self.value = std::mem::take(&mut self.letters);
            if self.value.is_empty() {
                let missing = b"option requires an argument";
                self.value =
                    self.args.split_off_first().ok_or_else(|| self.reject(shell, letter, missing))?;
            }
        }
        Ok(Some(letter))
    }

    /// The arguments that have not been read.
    pub fn rest(&self) -> &'a [Text] {
        self.args
    }

    fn reject(&self, shell: &mut Shell, letter: u8, reason: &[u8]) -> Unwind {
        shell.error(&[if self.plus { b"+" } else { b"-" }, &[letter], b": ", reason]);
        super::usage(shell)
    }
}
