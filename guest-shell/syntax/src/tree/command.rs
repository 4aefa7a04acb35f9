//! Commands, assignments, redirections and `[[ ]]` expressions.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Arith, Bytes, Parts, PatternWord, Subscript, Word};
use crate::Symbol;

/// Any command, from a simple one to a whole list. There are no one-element wrappers: `a` alone is a
/// [`CommandKind::Simple`], not a sequence of one pipeline of one command.
#[derive(Debug)]
pub struct Command {
    /// What to run.
    pub kind: CommandKind,
    /// Redirections, in order. Only simple and compound commands have any.
    pub redirects: Box<[Redirect]>,
    /// The value of `LINENO` while it runs.
    pub line: u32,
    /// Whether a newline, not a `;`, followed it in its sequence. Only the printer uses this.
    pub ends_line: bool,
}

/// The kinds of [`Command`].
#[derive(Debug)]
pub enum CommandKind {
    /// Assignments and words.
    Simple(SimpleCommand),
    /// `a; b; c`. Empty for a blank line, an empty `$( )` or `case` arm, and after a bare `!` or `time`.
    Sequence(Box<[Command]>),
    /// `a && b || c`: the first command, then each connector with its command.
    AndOr(Box<Command>, Box<[(Connector, Command)]>),
    /// `a | b`, with at least two stages. `a |& b` arrives as `a 2>&1 | b`.
    Pipeline(Box<[Command]>),
    /// `! a`.
    Not(Box<Command>),
    /// `time a`.
    Time {
        /// Whether `-p` was given.
        posix: bool,
        /// The pipeline to time.
        body: Box<Command>,
    },
    /// `a &`.
    Background(Box<Command>),
    /// `{ a; }`.
    Group(Box<Command>),
    /// `( a )`.
    Subshell(Box<Command>),
    /// `if`.
    If(Box<If>),
    /// `while` or `until`.
    Loop(Box<Loop>),
    /// `for name in words`.
    For(Box<For>),
    /// `select name in words`.
    Select(Box<For>),
    /// `for (( ; ; ))`.
    ArithFor(Box<ArithFor>),
    /// `case`.
    Case(Box<Case>),
    /// `(( ))`.
    Arith(Box<Arith>),
    /// `[[ ]]`.
    Cond(Box<Cond>),
    /// A function definition.
    Function(Rc<Function>),
    /// `coproc [NAME] command`.
    Coproc {
        /// The name as written; `COPROC` if there was none.
        name: Box<Word>,
        /// The command.
        body: Box<Command>,
    },
}

/// What joins two commands of an and-or list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connector {
    /// `&&`.
    And,
    /// `||`.
    Or,
}

/// `a=1 b=2 name arguments`.
#[derive(Debug)]
pub struct SimpleCommand {
    /// The assignments before the name.
    pub assignments: Box<[Assignment]>,
    /// The name and its arguments.
    pub words: Box<[Argument]>,
    /// The first word, interned, if it is a [`Word::literal`].
    pub name: Option<Symbol>,
}

/// A word of a simple command.
#[derive(Debug)]
pub enum Argument {
    /// An ordinary word.
    Word(Word),
    /// An assignment after an unquoted `declare`, `typeset`, `local`, `export`, `readonly` or `alias`:
    /// it is neither split nor globbed. One with a brace expansion is an ordinary word instead.
    Assignment(Box<Assignment>),
}

/// `name=value`, `name[subscript]+=value` or `name=(items)`.
#[derive(Debug)]
pub struct Assignment {
    /// The variable.
    pub name: Symbol,
    /// The element, if one is named.
    pub subscript: Option<Box<Subscript>>,
    /// Whether the operator is `+=`.
    pub append: bool,
    /// The right-hand side.
    pub value: AssignedValue,
}

/// The right-hand side of an [`Assignment`].
#[derive(Debug)]
pub enum AssignedValue {
    /// A string. Tildes after `=` and `:` are marked, and there is no brace expansion.
    Scalar(Word),
    /// `( items )`.
    Array(Box<[ArrayItem]>),
}

/// One item of `name=( ... )`.
#[derive(Debug)]
pub enum ArrayItem {
    /// A word, expanded like a command's argument.
    Word(Word),
    /// `[subscript]=value`.
    Keyed(Box<KeyedItem>),
}

/// `[subscript]=value` or `[subscript]+=value` in an array literal.
#[derive(Debug)]
pub struct KeyedItem {
    /// The index or key.
    pub subscript: Subscript,
    /// Whether the operator is `+=`.
    pub append: bool,
    /// The value, expanded like a scalar assignment's.
    pub value: Word,
    /// The whole item, if it has a brace expansion: for an indexed array bash then takes it as a word.
    pub braced: Option<Word>,
}

/// `if`, with its `elif` and `else` branches.
#[derive(Debug)]
pub struct If {
    /// Each condition with its body.
    pub branches: Box<[(Command, Command)]>,
    /// The `else` body.
    pub otherwise: Option<Command>,
}

/// `while` or `until`.
#[derive(Debug)]
pub struct Loop {
    /// Whether the loop runs while the condition fails.
    pub until: bool,
    /// The condition.
    pub condition: Command,
    /// The body.
    pub body: Command,
}

/// `for` or `select` over words.
#[derive(Debug)]
pub struct For {
    /// The variable as written. That it is no valid name ([`crate::is_name`]) is a run-time error.
    pub name: Symbol,
    /// The words; `"$@"` if there was no `in`.
    pub words: Box<[Word]>,
    /// The body.
    pub body: Command,
}

/// `for (( init; condition; step ))`. A missing expression is `1`.
#[derive(Debug)]
pub struct ArithFor {
    /// Evaluated once.
    pub init: Arith,
    /// Evaluated before each round.
    pub condition: Arith,
    /// Evaluated after each round.
    pub step: Arith,
    /// The body.
    pub body: Command,
}

/// `case subject in arms esac`.
#[derive(Debug)]
pub struct Case {
    /// The word to match.
    pub subject: Word,
    /// The arms.
    pub arms: Box<[CaseArm]>,
}

/// `patterns) body ;;`.
#[derive(Debug)]
pub struct CaseArm {
    /// The alternatives.
    pub patterns: Box<[PatternWord]>,
    /// The body.
    pub body: Command,
    /// What follows the body.
    pub end: ArmEnd,
}

/// How a [`CaseArm`] ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArmEnd {
    /// `;;`.
    Break,
    /// `;&`: run the next body too.
    FallThrough,
    /// `;;&`: go on testing patterns.
    Continue,
}

/// A function definition.
#[derive(Debug)]
pub struct Function {
    /// The name as written.
    pub name: Symbol,
    /// False if the name has quotes or a `$`, which is an error when the definition runs.
    pub valid_name: bool,
    /// A compound command, with the definition's redirections.
    pub body: Command,
    /// The line on which the definition starts.
    pub line: u32,
    /// The line on which the body starts.
    pub body_line: u32,
}

/// An expression of `[[ ]]`. Its words have no brace expansion.
#[derive(Debug)]
pub enum Cond {
    /// `-f word`, by the operator's letter. A lone word is `-n word`.
    Unary(u8, Word),
    /// A comparison other than a match.
    Binary(BinaryTest, Word, Word),
    /// `word == pattern`, `word = pattern` or `word != pattern`; extglob is always on.
    Match {
        /// The operator as written.
        operator: &'static str,
        /// Whether it is `!=`.
        negated: bool,
        /// The left side.
        subject: Word,
        /// The right side.
        pattern: PatternWord,
    },
    /// `word =~ regex`. Quoted parts of the regex are literal.
    Regex(Word, Word),
    /// `! a`.
    Not(Box<Cond>),
    /// `a && b && c`.
    And(Box<[Cond]>),
    /// `a || b || c`.
    Or(Box<[Cond]>),
    /// `( a )`.
    Group(Box<Cond>),
}

/// A binary operator of `test` and `[[ ]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryTest {
    /// `=` or `==` of `test`; `[[ ]]` has [`Cond::Match`] instead.
    Same,
    /// `!=` of `test`.
    Different,
    /// `<`.
    Before,
    /// `>`.
    After,
    /// `-eq`.
    Eq,
    /// `-ne`.
    Ne,
    /// `-lt`.
    Lt,
    /// `-le`.
    Le,
    /// `-gt`.
    Gt,
    /// `-ge`.
    Ge,
    /// `-nt`.
    Newer,
    /// `-ot`.
    Older,
    /// `-ef`.
    SameFile,
}

impl BinaryTest {
    /// The operator written as `text`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        Some(match text {
            b"=" | b"==" => Self::Same,
            b"!=" => Self::Different,
            b"<" => Self::Before,
            b">" => Self::After,
            b"-eq" => Self::Eq,
            b"-ne" => Self::Ne,
            b"-lt" => Self::Lt,
            b"-le" => Self::Le,
            b"-gt" => Self::Gt,
            b"-ge" => Self::Ge,
            b"-nt" => Self::Newer,
            b"-ot" => Self::Older,
            b"-ef" => Self::SameFile,
            _ => return None,
        })
    }

    /// How the operator is written.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Same => "=",
            Self::Different => "!=",
            Self::Before => "<",
            Self::After => ">",
            Self::Eq => "-eq",
            Self::Ne => "-ne",
            Self::Lt => "-lt",
            Self::Le => "-le",
            Self::Gt => "-gt",
            Self::Ge => "-ge",
            Self::Newer => "-nt",
            Self::Older => "-ot",
            Self::SameFile => "-ef",
        }
    }

    /// Whether the operands are integers (in `[[ ]]`, arithmetic expressions).
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

/// The letter of a unary operator of `test` and `[[ ]]`, such as `f` for `-f`.
pub fn unary_test(text: &[u8]) -> Option<u8> {
    match *text {
        [b'-', letter @ (b'a'..=b'h' | b'k' | b'n'..=b'p' | b'r'..=b'x' | b'z')]
        | [b'-', letter @ (b'G' | b'L' | b'N' | b'O' | b'R' | b'S')] => Some(letter),
        _ => None,
    }
}

/// One redirection.
#[derive(Debug)]
pub struct Redirect {
    /// The descriptor to change; the operator's default if none was written.
    pub fd: RedirectFd,
    /// What to make of it.
    pub kind: RedirectKind,
}

/// The left side of a [`Redirect`].
#[derive(Debug)]
pub enum RedirectFd {
    /// `2>`.
    Number(i32),
    /// `{name}>` or `{name[subscript]}>`.
    Variable(Box<Reference>),
}

/// `name` or `name[subscript]`.
#[derive(Debug)]
pub struct Reference {
    /// The variable.
    pub name: Symbol,
    /// The element, if one is named.
    pub subscript: Option<Subscript>,
}

/// The operator and target of a [`Redirect`].
#[derive(Debug)]
pub enum RedirectKind {
    /// Open a file.
    File(FileMode, Word),
    /// `<&word` or `>&word`. The word expands to a number, to `-` (close), or, for `>&` on descriptor 1, to
    /// a file for both outputs.
    Duplicate {
        /// Whether the operator is `>&`.
        output: bool,
        /// The source, without the `-` of a move.
        source: Word,
        /// `>&3-`: close the source afterwards.
        moves: bool,
    },
    /// `<&-` or `>&-`.
    Close,
    /// `<<` or `<<-`.
    HereDocument(Rc<HereDocument>),
    /// `<<<`.
    HereString(Word),
}

/// How a redirection opens its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileMode {
    /// `<`.
    Read,
    /// `>`.
    Write,
    /// `>|`.
    Clobber,
    /// `>>`.
    Append,
    /// `<>`.
    ReadWrite,
    /// `&>`.
    WriteBoth,
    /// `&>>`.
    AppendBoth,
}

/// A here-document.
#[derive(Debug)]
pub struct HereDocument {
    /// The delimiter, without quotes.
    pub delimiter: Bytes,
    /// Whether the delimiter was quoted, which makes the body literal.
    pub quoted: bool,
    /// Whether the operator is `<<-`. The tabs are already gone from the body.
    pub strip_tabs: bool,
    /// The text and, if it has anything to expand, its parts. Set once the line has ended.
    pub(crate) body: OnceCell<(Bytes, Option<Parts>)>,
}

impl HereDocument {
    /// The body as written.
    pub fn text(&self) -> &[u8] {
        self.body.get().map_or(&[], |(text, _)| text)
    }

    /// The body, to be expanded as between double quotes; `None` if [`Self::text`] is the result.
    pub fn parts(&self) -> Option<&Parts> {
        self.body.get()?.1.as_ref()
    }
}
