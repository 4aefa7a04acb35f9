//! Words and their expansions.

use std::cell::OnceCell;
use std::rc::Rc;

use shell_pattern::{Pattern, Slot};

use super::{Arith, Bytes, Command};
use crate::{Braces, Options, Symbol};

/// A sequence of word parts.
pub type Parts = Box<[WordPart]>;

/// A word.
#[derive(Debug)]
pub struct Word {
    /// The word as written, for diagnostics and the printer.
    pub text: Bytes,
    /// What it takes to expand it.
    pub kind: WordKind,
}

/// The kinds of [`Word`], cheapest first.
#[derive(Debug)]
pub enum WordKind {
    /// No quotes, expansions or wildcards: the value is [`Word::text`].
    Plain,
    /// Quotes, but no expansions and no unquoted wildcards: this is the value, and it is one field.
    Constant(Bytes),
    /// Anything else without a brace expansion.
    Parts(Parts),
    /// Has a brace expansion. Only arguments, `for` words, array items and redirection targets do.
    Braces(Box<Braces>),
}

impl Word {
    pub(crate) fn plain(text: &[u8]) -> Self {
        Self { text: text.into(), kind: WordKind::Plain }
    }

    /// The value, if it needs no expansion and is the same in every context.
    #[inline]
    pub fn literal(&self) -> Option<&[u8]> {
        match &self.kind {
            WordKind::Plain => Some(&self.text),
            WordKind::Constant(value) => Some(value),
            WordKind::Parts(_) | WordKind::Braces(_) => None,
        }
    }
}

/// A piece of a word.
#[derive(Debug)]
pub enum WordPart {
    /// Unquoted text, whose wildcards are active. In the operand of an unquoted `${x:-a b}` it is also split.
    Literal(Bytes),
    /// Text protected by any kind of quoting, escapes resolved. Even if empty, it makes a field.
    Quoted(Bytes),
    /// `"..."` with at least one expansion inside. The text in it is [`Self::Quoted`].
    DoubleQuoted(Parts),
    /// An unquoted `~prefix`, without the tilde: empty, a user, `+`, `-`, or a directory stack index.
    Tilde(Bytes),
    /// `$name` or `${name}`.
    Variable(Symbol),
    /// Any other parameter expansion.
    Parameter(Box<ParameterExpansion>),
    /// `$(( ))` or `$[ ]`.
    Arith(Box<Arith>),
    /// `$( )` or backquotes.
    Command(Rc<Substitution>),
    /// `<( )`.
    ProcessInput(Rc<Substitution>),
    /// `>( )`.
    ProcessOutput(Rc<Substitution>),
    /// A fault that bash reports only on expansion, such as `${x!}: bad substitution`: the whole message.
    Error(Bytes),
}

/// The commands of a command or process substitution.
#[derive(Debug)]
pub struct Substitution {
    /// The commands, parsed without aliases. `None` if they have a syntax error that bash finds only when
    /// it runs them (as in backquotes). Then, or if aliases are in use, evaluate [`Self::source`] instead.
    pub body: Option<Command>,
    /// The text of the commands.
    pub source: Bytes,
    /// The line on which the text starts.
    pub line: u32,
}

/// `${parameter operator}`, or a positional or special parameter without braces.
#[derive(Debug)]
pub struct ParameterExpansion {
    /// The parameter.
    pub parameter: Parameter,
    /// `${!parameter}`: its value names the parameter to use (see [`crate::parse_parameter`]).
    pub indirect: bool,
    /// What to do with the value.
    pub operator: Operator,
}

/// Something that has a value.
#[derive(Debug)]
pub enum Parameter {
    /// `name`.
    Variable(Symbol),
    /// `name[subscript]`, but not the two below.
    Element(Symbol, Box<Subscript>),
    /// `name[@]`, or with `star` `name[*]`.
    Elements {
        /// The array.
        name: Symbol,
        /// Whether the subscript is `*`.
        star: bool,
    },
    /// `$0`, `$1`, `${10}`.
    Positional(u32),
    /// `$@`, or with `star` `$*`.
    Arguments {
        /// Whether it is `$*`.
        star: bool,
    },
    /// `$#`.
    Count,
    /// `$?`.
    Status,
    /// `$-`.
    Flags,
    /// `$$`.
    Pid,
    /// `$!`.
    LastBackground,
}

/// What a [`ParameterExpansion`] does.
#[derive(Debug)]
pub enum Operator {
    /// Nothing.
    Value,
    /// `${#x}`.
    Length,
    /// `${!x[@]}`; the parameter is [`Parameter::Elements`] and `indirect` is false.
    Keys,
    /// `${!prefix@}` or `${!prefix*}`; the parameter is the prefix, as a variable, and `indirect` is false.
    Names {
        /// Whether it ends in `*`.
        star: bool,
    },
    /// `${x-word}`, `${x:=word}` and their kin.
    Test {
        /// Which of them.
        action: TestAction,
        /// Whether an empty value counts as unset.
        colon: bool,
        /// The operand. Between double quotes, its text is all [`WordPart::Quoted`].
        word: Parts,
    },
    /// `${x#p}`, `${x##p}`, `${x%p}` or `${x%%p}`.
    Strip {
        /// Whether it is `%`.
        suffix: bool,
        /// Whether the operator is doubled.
        longest: bool,
        /// The pattern. Double quotes around the whole expansion do not quote it.
        pattern: PatternWord,
    },
    /// `${x/p/r}`.
    Replace {
        /// Which matches.
        mode: ReplaceMode,
        /// The pattern.
        pattern: PatternWord,
        /// The replacement; like the pattern, it is not quoted by outer quotes. An unquoted `&` is the match.
        replacement: Parts,
    },
    /// `${x:offset}` or `${x:offset:length}`.
    Slice {
        /// The offset.
        offset: Box<Arith>,
        /// The length.
        length: Option<Box<Arith>>,
    },
    /// `${x^p}`, `${x,,p}`, `${x~p}`.
    ChangeCase {
        /// The change.
        to: CaseChange,
        /// Whether the operator is doubled.
        all: bool,
        /// The characters to change; `None` for any.
        pattern: Option<PatternWord>,
    },
    /// `${x@Q}`, by its letter: one of `QEPAKakUuL`.
    Transform(u8),
}

/// The kinds of [`Operator::Test`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestAction {
    /// `-`.
    Default,
    /// `=`.
    Assign,
    /// `?`.
    Error,
    /// `+`.
    Alternative,
}

/// The kinds of [`Operator::Replace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplaceMode {
    /// `/`.
    First,
    /// `//`.
    All,
    /// `/#`.
    Prefix,
    /// `/%`.
    Suffix,
}

/// The kinds of [`Operator::ChangeCase`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseChange {
    /// `^`.
    Upper,
    /// `,`.
    Lower,
    /// `~`.
    Toggle,
}

/// A word used as a pattern, with a place for its compiled form.
#[derive(Debug)]
pub struct PatternWord {
    /// The word; never [`WordKind::Braces`].
    pub word: Word,
    /// For a pattern with expansions: pass the expanded text to [`Slot::get`].
    pub slot: Slot,
    /// Whether the word has no expansions.
    pub(crate) is_constant: bool,
}

impl PatternWord {
    /// The compiled pattern, if the word has no expansions.
    #[inline]
    pub fn constant(&self, options: shell_pattern::Options) -> Option<Rc<Pattern>> {
        self.is_constant.then(|| self.slot.cached(options).unwrap_or_else(|| self.compile(options)))
    }

    fn compile(&self, options: shell_pattern::Options) -> Rc<Pattern> {
        let mut text = Vec::new();
        if let WordKind::Parts(parts) = &self.word.kind {
            for part in parts {
                match part {
                    WordPart::Literal(literal) => text.extend_from_slice(literal),
                    WordPart::Quoted(quoted) => shell_pattern::push_escaped(&mut text, quoted),
                    _ => {}
                }
            }
        } else {
            shell_pattern::push_escaped(&mut text, self.word.literal().unwrap_or_default());
        }
        self.slot.get(&text, options)
    }
}

/// The text between `[` and `]`. Only the variable's type tells whether it is arithmetic or a key, so
/// each reading is parsed when it is first asked for, and kept.
#[derive(Debug)]
pub struct Subscript {
    /// The text as written. It may be empty, `@` or `*`.
    pub text: Bytes,
    options: Options,
    index: OnceCell<Box<Arith>>,
    key: OnceCell<Box<Word>>,
}

impl Subscript {
    /// A subscript written as `text`.
    pub fn new(text: &[u8], options: Options) -> Self {
        Self { text: text.into(), options, index: OnceCell::new(), key: OnceCell::new() }
    }

    /// The subscript of an indexed array.
    #[inline]
    pub fn index(&self) -> &Arith {
        self.index.get_or_init(|| Box::new(crate::parse_arith_source(&self.text, self.options)))
    }

    /// The key of an associative array: a word to expand without splitting or globbing.
    #[inline]
    pub fn key(&self) -> &Word {
        self.key.get_or_init(|| Box::new(crate::parse_word(&self.text, self.options)))
    }
}
