//! `getopts`.

use shell_syntax::{Symbol, is_name};

use super::{Flags, usage};
use crate::report::write_stderr;
use crate::text::parse_integer;
use crate::variables::{GLOBAL, ScopeId, Variable};
use crate::{Outcome, Shell, Text, names};

/// What the next step through the arguments found.
enum Found {
    Option(u8, Option<Text>),
    Unknown(u8),
    MissingValue(u8),
    End,
}

/// A place in the arguments.
struct Cursor {
    word: usize,
    /// The position in the word, or 0 if it has not been entered.
    offset: usize,
}

/// The position within the current word, for each binding of `OPTIND`, so that a function with a local one
/// does not make its caller start a word again.
#[derive(Default)]
pub struct Offsets(Vec<(ScopeId, usize)>);

impl Offsets {
    /// `OPTIND` has changed, and is now bound in `scope`: by an assignment, unless an inner binding has gone.
    pub fn note_change(&mut self, scope: ScopeId) {
        if self.0.last().is_some_and(|&(last, _)| last > scope) {
            self.0.retain(|&(own, _)| own <= scope);
        } else {
            self.set(scope, 0);
        }
    }

    fn get(&self, scope: ScopeId) -> usize {
        self.0.last().filter(|&&(own, _)| own == scope).map_or(0, |&(_, offset)| offset)
    }

    fn set(&mut self, scope: ScopeId, offset: usize) {
        self.0.retain(|&(own, _)| own < scope);
        self.0.push((scope, offset));
    }
}

/// Finds the next option, and advances `OPTIND`.
pub fn getopts(shell: &mut Shell, args: &[Text]) -> Outcome {
    let [spec, name, explicit @ ..] = Flags::parse(shell, args, "")?.1 else { return Err(usage(shell)) };
    let (silent, letters) = spec.strip_prefix(b":").map_or((false, &**spec), |letters| (true, letters));
    let index = shell.get(names::OPTIND).and_then(|index| parse_integer(&index)).unwrap_or(1);
    let word = usize::try_from(index.max(1) - 1).unwrap_or(usize::MAX);
    let scope = shell.vars.get(names::OPTIND).map_or(GLOBAL, Variable::scope);
    let mut cursor = Cursor { word, offset: shell.vars.getopts_offsets.get(scope) };
    let found = cursor.next(if explicit.is_empty() { &shell.arguments } else { explicit }, letters);
    shell.set(names::OPTIND, Text::from(cursor.word as i64 + 1))?;
    shell.vars.getopts_offsets.set(scope, cursor.offset);

    let status = u8::from(matches!(found, Found::End));
    let (letter, value) = match found {
        Found::Option(letter, value) => (letter, value),
        Found::Unknown(letter) if silent => (b'?', Some(Text::new(&[letter]))),
        Found::MissingValue(letter) if silent => (b':', Some(Text::new(&[letter]))),
        Found::Unknown(letter) => complain(shell, "illegal option", letter),
        Found::MissingValue(letter) => complain(shell, "option requires an argument", letter),
        Found::End => (b'?', None),
    };
    match value {
        Some(value) => shell.set(names::OPTARG, value)?,
        None => shell.unset(names::OPTARG)?,
    }
    if !is_name(name) {
        return Err(shell.fail_identifier(name));
    }
    shell.set(Symbol::intern(name), Text::new(&[letter]))?;
    Ok(status)
}

fn complain(shell: &mut Shell, complaint: &str, letter: u8) -> (u8, Option<Text>) {
    if shell
        .get(names::OPTERR)
        .is_none_or(|value| value.is_empty() || parse_integer(&value).is_some_and(|on| on != 0))
    {
        write_stderr(
            &[&shell.identity.name, &b": "[..], complaint.as_bytes(), b" -- ", &[letter, b'\n']].concat(),
        );
    }
    (b'?', None)
}

impl Cursor {
    fn next(&mut self, args: &[Text], letters: &[u8]) -> Found {
        let Some(word) = args.get(self.word) else {
            *self = Self { word: args.len(), offset: 0 };
            return Found::End;
        };
        if !(1..word.len()).contains(&self.offset) {
            self.offset = 0;
            match **word {
                [b'-', b'-'] => self.word += 1,
                [b'-', _, ..] => self.offset = 1,
                _ => {}
            }
            if self.offset == 0 {
                return Found::End;
            }
        }
        let (letter, rest) = (word[self.offset], &word[self.offset + 1..]);
        let known = letters.iter().position(|&own| own == letter && own != b':');
        let takes_value = known.is_some_and(|position| letters.get(position + 1) == Some(&b':'));
        self.offset += 1;
        if rest.is_empty() || takes_value {
            *self = Self { word: self.word + 1, offset: 0 };
        }
        match args.get(self.word) {
            _ if known.is_none() => Found::Unknown(letter),
            _ if !takes_value => Found::Option(letter, None),
            _ if !rest.is_empty() => Found::Option(letter, Some(Text::new(rest))),
            Some(value) => {
                self.word += 1;
                Found::Option(letter, Some(value.clone()))
            }
            None => Found::MissingValue(letter),
        }
    }
}
