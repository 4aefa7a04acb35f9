//! Syntax errors, in bash's wording.

/// A syntax error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Where it arose, which decides what the shell does next.
    pub kind: ErrorKind,
    /// The line to name in the prefix.
    pub line: u32,
    /// Lines to print, each after the usual `bash: line N: ` prefix; none ends in a newline.
    pub messages: Vec<Vec<u8>>,
    /// The offending line, which a non-interactive bash prints after them as `` `line' ``.
    pub source_line: Option<Vec<u8>>,
    /// Whether the input ended too early, so that more of it could have made the command valid.
    pub incomplete: bool,
}

/// The kinds of [`SyntaxError`], with what a non-interactive bash 5.2 does about each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// It stops reading, with status 2.
    General,
    /// Inside `[[ ]]`: it stops reading, and `bash -c` keeps the status that it had.
    Conditional,
    /// Inside `name=( )`: the status is 1 and it goes on with the next line.
    ArrayLiteral,
    /// Inside `$( )`: it exits, and `bash -c` does so with status 127.
    Substitution,
}

/// Boxed, to keep the frames of the recursive parser small.
pub(crate) type Result<T> = std::result::Result<T, Box<SyntaxError>>;

pub(crate) const TOO_DEEP: &str = "syntax error: nested too deeply (the limit is 256 levels)";
const _: () = assert!(crate::MAX_NESTING == 256, "TOO_DEEP states the limit");

impl SyntaxError {
    /// An error whose message is `pieces`, joined.
    pub(crate) fn new(line: u32, pieces: &[&[u8]]) -> Box<Self> {
        let messages = vec![pieces.concat()];
        Box::new(Self { kind: ErrorKind::General, line, messages, source_line: None, incomplete: false })
    }

    /// The input ended before `close`.
    pub(crate) fn unclosed(line: u32, close: u8) -> Box<Self> {
        let mut error = Self::new(line, &[b"unexpected EOF while looking for matching `", &[close], b"'"]);
        error.incomplete = true;
        error
    }
}
