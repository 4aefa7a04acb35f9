//! Reading a script, one complete command at a time.

use crate::lexer::{Input, Lexer};
use crate::{Command, Options, SyntaxError};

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

/// Reads one complete command at a time, and never a line more than it needs.
#[derive(Debug)]
pub struct Parser {
    /// What is left over between commands, as when an alias holds several lines.
    input: Input<'static>,
    warnings: Vec<SyntaxError>,
}

impl Parser {
    /// A parser whose first line has the number `first_line`.
    pub fn new(first_line: u32) -> Self {
        Self { input: Input::new(&[], first_line), warnings: Vec::new() }
    }

    /// The commands up to the next newline that ends a command; `None` at the end of input. A blank line
    /// is an empty [`crate::CommandKind::Sequence`]. After an error, the next call starts on a fresh line.
    pub fn next_command(
        &mut self,
        source: &mut dyn Source,
        options: Options,
    ) -> Result<Option<Command>, SyntaxError> {
        let input = std::mem::replace(&mut self.input, Input::new(&[], 0));
        let mut lexer = Lexer::new(input, Some(source), options, 0);
        let result = lexer.complete_command();
        self.warnings = std::mem::take(&mut lexer.warnings);
        self.input = lexer.input.into_rest(result.is_err());
        result.map_err(|error| *error)
    }

    /// Warnings from the last call, such as a here-document that the end of input cut short.
    pub fn take_warnings(&mut self) -> Vec<SyntaxError> {
        std::mem::take(&mut self.warnings)
    }

    /// The number of the next line to be read.
    pub fn line(&self) -> u32 {
        self.input.first_line()
    }
}

/// Parses a whole script at once, without aliases: for traps, imported functions and tests.
pub fn parse_script(text: &[u8], first_line: u32, options: Options) -> Result<Command, SyntaxError> {
    Lexer::new(Input::new(text, first_line), None, options, 0).script().map_err(|error| *error)
}
