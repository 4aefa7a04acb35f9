//! A parsed script: a flat list of commands, in which blocks and labels have become jumps.

use posix_regex::Regex;

use crate::substitute::Replacement;

#[derive(Default)]
pub struct Script {
    pub commands: Vec<Command>,
    pub regexes: Vec<Regex>,
    /// The names that `w` and `W` write to.
    pub written: Vec<Vec<u8>>,
    /// The names that `R` reads from.
    pub read: Vec<Vec<u8>>,
    /// It starts with `#n`.
    pub quiet: bool,
}

/// An index into [`Script::regexes`]; `None` stands for the one used last.
pub type Pattern = Option<usize>;

#[derive(Clone, Copy, PartialEq)]
pub enum Address {
    Line(u64),
    /// `first~step`.
    Every {
        first: u64,
        step: u64,
    },
    Last,
    Matching(Pattern),
    /// `+N`, at the end of a range.
    Following(u64),
    /// `~N`, at the end of a range.
    Multiple(u64),
}

pub struct Command {
    pub first: Option<Address>,
    pub last: Option<Address>,
    pub negated: bool,
    pub action: Action,
}

pub enum Action {
    /// `{`, with the index of the command after its `}`.
    Block(usize),
    /// `b`; or `t` and `T`, which depend on whether a substitution was made.
    Branch {
        target: usize,
        if_replaced: Option<bool>,
    },
    /// `a`. Here and in the next two, text ends with a newline or is empty.
    Append(Vec<u8>),
    Insert(Vec<u8>),
    Change(Vec<u8>),
    Delete,
    DeleteFirstLine,
    /// `e`, with a command or else on the pattern space.
    Execute(Vec<u8>),
    FileName,
    /// `g` and `G`.
    Get {
        append: bool,
    },
    /// `h` and `H`.
    Hold {
        append: bool,
    },
    Exchange,
    LineNumber,
    /// `l`, with its width.
    List(usize),
    /// `n` and `N`.
    Next {
        append: bool,
    },
    /// `p` and `P`; or with an index into [`Script::written`], `w` and `W`.
    Print {
        file: Option<usize>,
        first_line: bool,
    },
    /// `q`, and silently `Q`.
    Quit {
        status: u8,
        silently: bool,
    },
    /// `r`, and before the line `0r`.
    ReadFile {
        name: Vec<u8>,
        before: bool,
    },
    /// `R`, with an index into [`Script::read`].
    ReadLine(usize),
    Substitute(Box<Substitution>),
    /// `y`, when it maps bytes to bytes.
    TranslateBytes(Box<[u8; 256]>),
    Translate(Vec<(Vec<u8>, Vec<u8>)>),
    Zap,
}

#[derive(Default)]
pub struct Substitution {
    pub pattern: Pattern,
    pub replacement: Replacement,
    /// How many matches are passed over first.
    pub skipped: u64,
    pub global: bool,
    /// The flags `p` and `e`, in their order.
    pub effects: Vec<Effect>,
    /// An index into [`Script::written`].
    pub file: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Print,
    Execute,
}
