//! The syntax of bash 5.2: a tree, a parser and a printer, all on bytes. The crate does no I/O.
#![allow(unused_variables)]

mod symbol;
mod tree;

pub use symbol::Symbol;
pub use tree::*;

/// How deep commands, expansions and expressions may nest.
pub const MAX_NESTING: u32 = 256;

/// The shell options that change how text is parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// `shopt -s extglob`.
    pub extglob: bool,
    /// `set -o posix`.
    pub posix: bool,
    /// Whether `#` starts a comment: false only when interactive and without `interactive_comments`.
    pub comments: bool,
    /// Whether the locale is UTF-8, for `$'\u00e9'`.
    pub utf8: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { extglob: false, posix: false, comments: true, utf8: true }
    }
}

/// What the parser needs from the shell: lines and aliases. `&[u8]` is a source without aliases.
pub trait Source {
    /// Appends the next line to `buffer`, with its newline if it has one; nothing at the end of input.
    /// `continuation` is true if the line continues a command (prompt with PS2).
    fn read_line(&mut self, buffer: &mut Vec<u8>, continuation: bool);

    /// The value of the alias `name`, if there is one and aliases are being expanded.
    fn alias(&self, _name: &[u8]) -> Option<Vec<u8>> {
        None
    }
}

impl Source for &[u8] {
    fn read_line(&mut self, buffer: &mut Vec<u8>, _continuation: bool) {
        let end = memchr::memchr(b'\n', self).map_or(self.len(), |newline| newline + 1);
        buffer.extend_from_slice(&self[..end]);
        *self = &self[end..];
    }
}

/// A syntax error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The line to name in the prefix.
    pub line: u32,
    /// Lines to print, each after the usual `bash: line N: ` prefix; none ends in a newline.
    pub messages: Vec<Vec<u8>>,
    /// The offending line, which a non-interactive bash prints after them as `` `line' ``.
    pub source_line: Option<Vec<u8>>,
    /// Whether the input ended too early, so that more of it could have made the command valid.
    pub incomplete: bool,
}

/// Reads one complete command at a time, and never a line more than it needs.
#[derive(Debug)]
pub struct Parser {}

impl Parser {
    /// A parser whose first line has the number `first_line`.
    pub fn new(first_line: u32) -> Self {
        todo!()
    }

    /// The commands up to the next newline that ends a command; `None` at the end of input. A blank line
    /// is an empty [`CommandKind::Sequence`]. After an error, the next call starts on a fresh line.
    pub fn next_command(
        &mut self,
        source: &mut dyn Source,
        options: Options,
    ) -> Result<Option<Command>, SyntaxError> {
        todo!()
    }

    /// Warnings from the last call, such as a here-document that the end of input cut short.
    pub fn take_warnings(&mut self) -> Vec<SyntaxError> {
        todo!()
    }

    /// The number of the next line to be read.
    pub fn line(&self) -> u32 {
        todo!()
    }
}

/// Parses a whole script at once, without aliases: for traps, imported functions and tests.
pub fn parse_script(text: &[u8], first_line: u32, options: Options) -> Result<Command, SyntaxError> {
    todo!()
}
/// Parses arithmetic that has already been expanded: a variable's value or an argument of `let`.
pub fn parse_arith(text: &[u8], options: Options) -> Expr {
    todo!()
}
/// Parses arithmetic as written in a script, expansions included.
pub fn parse_arith_source(text: &[u8], options: Options) -> Arith {
    todo!()
}
/// Parses text in which only `$`, backquotes and backslashes are special: a here-document or a prompt.
pub fn parse_template(text: &[u8], options: Options) -> Parts {
    todo!()
}
/// Parses all of `text` as one word without brace expansion; blanks and operators are ordinary characters.
pub fn parse_word(text: &[u8], options: Options) -> Word {
    todo!()
}
/// Parses `name` or `name[subscript]`, as given to `unset`, `read`, `printf -v` or a nameref.
pub fn parse_reference(text: &[u8], options: Options) -> Option<Reference> {
    todo!()
}
/// Parses the target of `${!x}`: a reference, a number or a special parameter.
pub fn parse_parameter(text: &[u8], options: Options) -> Option<Parameter> {
    todo!()
}
/// Parses `( items )`, parentheses included, as in `declare -a 'x=(1 2)'`.
pub fn parse_array(text: &[u8], options: Options) -> Result<Box<[ArrayItem]>, SyntaxError> {
    todo!()
}
/// Parses an unexpanded word's text as a scalar assignment, for `set -k`.
pub fn parse_assignment(text: &[u8], options: Options) -> Option<Assignment> {
    todo!()
}
/// Splits an expanded `name[subscript]+=value` into its target, whether it appends, and its literal value.
pub fn split_assignment(text: &[u8], options: Options) -> Option<(Reference, bool, &[u8])> {
    todo!()
}
/// Whether `text` is a valid variable name.
pub fn is_name(text: &[u8]) -> bool {
    todo!()
}
/// The reserved words, for `type` and `compgen -k`.
pub const KEYWORDS: [&str; 22] = [
    "if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done",
    "in", "function", "time", "{", "}", "!", "[[", "]]", "coproc",
];

/// A word with a brace expansion.
#[derive(Debug)]
pub struct Braces {}

/// One result of a brace expansion.
#[derive(Clone, Copy, Debug)]
pub enum BraceItem<'a> {
    /// A finished field, never empty.
    Field(&'a [u8]),
    /// A word to expand further; never [`WordKind::Braces`].
    Word(&'a Word),
}

impl Braces {
    /// Calls `each` with every result in order, until it fails.
    pub fn expand<E>(&self, each: impl FnMut(BraceItem<'_>) -> Result<(), E>) -> Result<(), E> {
        todo!()
    }
    /// The word with its braces taken literally, for `set +B`.
    pub fn verbatim(&self) -> &Word {
        todo!()
    }
}

/// Backslash escapes and quoting.
pub mod quote {
    /// Decodes the inside of `$'...'`, also for `${x@E}`. The result ends at the first NUL.
    pub fn decode_ansi_c(text: &[u8], utf8: bool) -> Vec<u8> {
        todo!()
    }
    /// Appends `'text'`, whatever it holds: the form of `alias` and `trap -p`.
    pub fn single(out: &mut Vec<u8>, text: &[u8]) {
        todo!()
    }
    /// Appends `'text'`, or `$'text'` if it has unprintable characters: the form of `${x@Q}`.
    pub fn always(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
        todo!()
    }
    /// Like [`always`], but leaves harmless text bare: the form of `set -x` (and of `set`, unless empty).
    pub fn if_needed(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
        todo!()
    }
    /// Appends `"text"`, or `$'text'` if it has unprintable characters: the form of `declare -p`.
    pub fn double(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
        todo!()
    }
    /// Appends `text` with backslashes, or `$'text'` if it has unprintable characters: the form of `%q`.
    pub fn backslashes(out: &mut Vec<u8>, text: &[u8], utf8: bool) {
        todo!()
    }
}

/// Formats trees as bash does. No result ends in a newline.
pub mod print {
    use crate::{Assignment, Command, Function, Parameter};
    /// A function as `declare -f` and `type` show it.
    pub fn function(function: &Function) -> Vec<u8> {
        todo!()
    }
    /// A function as the value of `BASH_FUNC_name%%`: `() { ... }`.
    pub fn exported_function(function: &Function) -> Vec<u8> {
        todo!()
    }
    /// A command as `jobs` shows it.
    pub fn command(command: &Command) -> Vec<u8> {
        todo!()
    }
    /// A command as `BASH_COMMAND` shows it: only the head of a `for`, `select` or `case`.
    pub fn head(command: &Command) -> Vec<u8> {
        todo!()
    }
    /// An assignment as written.
    pub fn assignment(assignment: &Assignment) -> Vec<u8> {
        todo!()
    }
    /// A parameter as diagnostics name it: `x`, `x[1]`, `1`, `@`.
    pub fn parameter(parameter: &Parameter) -> Vec<u8> {
        todo!()
    }
}
