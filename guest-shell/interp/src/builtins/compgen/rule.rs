//! A completion rule: the options that `compgen` and `complete` share.

use shell_syntax::quote;

use crate::builtins::{Flags, Letters};
use crate::{Flow, Shell, Text, Unwind};

/// The names of `-A`, each with the option that is short for it, in the order in which bash generates them.
#[rustfmt::skip]
pub const ACTIONS: [(&str, Option<u8>); 24] = [
    ("alias", Some(b'a')), ("arrayvar", None), ("binding", None), ("builtin", Some(b'b')), ("disabled", None),
    ("enabled", None), ("export", Some(b'e')), ("function", None), ("helptopic", None), ("hostname", None),
    ("job", Some(b'j')), ("keyword", Some(b'k')), ("running", None), ("setopt", None), ("shopt", None),
    ("signal", None), ("stopped", None), ("variable", Some(b'v')), ("command", Some(b'c')), ("file", Some(b'f')),
    ("user", Some(b'u')), ("group", Some(b'g')), ("service", Some(b's')), ("directory", Some(b'd')),
];

/// The names of `-o`.
pub const OPTIONS: [&str; 8] =
    ["bashdefault", "default", "dirnames", "filenames", "noquote", "nosort", "nospace", "plusdirs"];

/// The options that take a text, in the order in which they are shown.
const TEXTS: &[u8; 7] = b"GWPSXCF";

/// How to complete a word.
#[derive(Clone, Default)]
pub struct Rule {
    /// A bit for each of [`ACTIONS`].
    actions: u32,
    /// A bit for each of [`OPTIONS`].
    pub options: u8,
    texts: [Option<Text>; TEXTS.len()],
}

impl Rule {
    /// Reads a builtin's options. Also returns all their letters, and the operands.
    pub fn parse<'a>(
        shell: &mut Shell,
        args: &'a [Text],
        spec: &'static str,
    ) -> Flow<(Self, Letters, &'a [Text])> {
        let (mut rule, mut letters, mut flags) =
            (Self::default(), Letters::default(), Flags::new(args, spec));
        while let Some(letter) = flags.next(shell)? {
            letters.insert(letter);
            let is_action = |&(name, short): &(&str, _)| {
                short == Some(letter) || letter == b'A' && name.as_bytes() == flags.value
            };
            if let Some(index) = ACTIONS.iter().position(is_action) {
                rule.actions |= 1 << index;
            } else if let Some(index) = memchr::memchr(letter, TEXTS) {
                rule.texts[index] = Some(Text::new(flags.value));
            } else if letter == b'o' {
                rule.options |= option_bit(shell, flags.value)?;
            } else if letter == b'A' {
                return Err(unknown(shell, flags.value, "action"));
            }
        }
        Ok((rule, letters, flags.rest()))
    }

    /// The names and letters of the rule's actions.
    pub fn actions(&self) -> impl Iterator<Item = (&'static str, Option<u8>)> {
        ACTIONS
            .into_iter()
            .enumerate()
            .filter(|(index, _)| self.actions >> index & 1 == 1)
            .map(|(_, action)| action)
    }

    /// Whether `-o NAME` is on.
    pub fn has(&self, name: &str) -> bool {
        OPTIONS.iter().position(|&own| own == name).is_some_and(|index| self.options >> index & 1 == 1)
    }

    /// The value of the option `letter`.
    pub fn text(&self, letter: u8) -> Option<&Text> {
        self.texts[memchr::memchr(letter, TEXTS)?].as_ref()
    }

    /// Appends the options that make this rule, each followed by a space.
    pub fn show(&self, out: &mut Vec<u8>) {
        for name in OPTIONS.into_iter().filter(|name| self.has(name)) {
            out.extend(["-o ", name, " "].concat().bytes());
        }
        for letter in
            b"abcdefgjksuv".iter().filter(|&&letter| self.actions().any(|(_, short)| short == Some(letter)))
        {
            out.extend([b'-', *letter, b' ']);
        }
        for (name, _) in self.actions().filter(|(_, short)| short.is_none()) {
            out.extend(["-A ", name, " "].concat().bytes());
        }
        for &letter in TEXTS {
            if let Some(text) = self.text(letter) {
                out.extend([b'-', letter, b' ']);
                if letter == b'F' {
                    quote::if_needed(out, text, true)
                } else {
                    quote::single(out, text)
                }
                out.push(b' ');
            }
        }
    }
}

/// The bit of `-o NAME` in [`Rule::options`].
pub fn option_bit(shell: &mut Shell, name: &[u8]) -> Flow<u8> {
    let index = OPTIONS.iter().position(|own| own.as_bytes() == name);
    Ok(1 << index.ok_or_else(|| unknown(shell, name, "option"))?)
}

fn unknown(shell: &mut Shell, name: &[u8], kind: &str) -> Unwind {
    shell.error(&[name, b": invalid ", kind.as_bytes(), b" name"]);
    Unwind::Misuse(2)
}
