//! Finds the word at the cursor, in a line that is usually unfinished and so cannot be parsed.

/// Words after which a command's name is still to come.
const COMMAND_PREFIXES: [&[u8]; 12] =
    [b"!", b"{", b"if", b"then", b"elif", b"else", b"while", b"until", b"do", b"time", b"command", b"exec"];

/// What belongs at the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// The name of a command.
    Command,
    /// An argument of the command in [`Context::words`].
    Argument,
    /// A file, after a redirection or in an assignment.
    File,
    /// A variable's name, after `$` or `${`.
    Variable {
        /// Whether it came after `${`.
        braced: bool,
    },
}

/// The word to complete and its surroundings.
#[derive(Clone, Debug)]
pub struct Context {
    /// The whole line.
    pub line: Vec<u8>,
    /// The cursor's offset in it.
    pub point: usize,
    /// Where the word starts.
    pub start: usize,
    /// The word up to the cursor, without its quotes.
    pub word: Vec<u8>,
    /// The quote that is open at the cursor.
    pub quote: Option<u8>,
    /// What the word should be.
    pub expected: Expected,
    /// The earlier words of the same command, as typed, from its name on. As in bash, `=` and `:` are words.
    pub words: Vec<Vec<u8>>,
    /// Whether file names match in either case.
    pub ignore_case: bool,
}

impl Context {
    /// Examines `line` up to `point`.
    pub fn new(line: &[u8], point: usize, ignore_case: bool) -> Self {
        let mut context = Self {
            line: line.to_vec(),
            point,
            start: 0,
            word: Vec::new(),
            quote: None,
            expected: Expected::Command,
            words: Vec::new(),
            ignore_case,
        };
        context.scan(&line[..point]);
        context.notice_variable(&line[..point]);
        context
    }

    fn scan(&mut self, text: &[u8]) {
        // What each open parenthesis or backquote interrupted.
        let mut outer: Vec<(u8, _, _, _)> = Vec::new();
        let mut bytes = text.iter().copied().enumerate().peekable();
        while let Some((index, byte)) = bytes.next() {
            let after = |byte: u8| text[..index].ends_with(&[byte]);
            match (self.quote, byte) {
                (Some(quote), _) if byte == quote => self.quote = None,
                (Some(b'\''), _) => self.word.push(byte),
                (quote, b'\\') => {
                    let escaped = bytes.next_if(|(_, next)| quote.is_none() || b"\"$`\\".contains(next));
                    self.word.push(escaped.map_or(byte, |(_, next)| next));
                }
                (None, b')' | b'`') if outer.last().is_some_and(|(closer, ..)| *closer == byte) => {
                    (_, self.quote, self.expected, self.words) = outer.pop().expect("just checked");
                    self.begin_word(index + 1);
                }
                (quote, b'(' | b'`') if quote.is_none() || byte == b'`' || after(b'$') => {
                    let closer = if byte == b'(' { b')' } else { byte };
                    outer.push((closer, self.quote.take(), self.expected, std::mem::take(&mut self.words)));
                    self.begin_command(index + 1);
                }
                (Some(_), _) => self.word.push(byte),
                (None, b'\'' | b'"') => self.quote = Some(byte),
                (None, b' ' | b'\t') => self.end_word(text, index),
                (None, b'&' | b'|') if after(b'>') => self.begin_word(index + 1),
                (None, b';' | b'&' | b'|' | b'\n' | b')') => self.begin_command(index + 1),
                (None, b'<' | b'>') => {
                    self.end_word(text, index);
                    self.expected = Expected::File;
                }
                (None, b'=' | b':') if self.expected == Expected::Argument => {
                    self.end_word(text, index);
                    self.words.push(vec![byte]);
                }
                (None, b'=' | b':') => {
                    self.begin_word(index + 1);
                    self.expected = Expected::File;
                }
                (None, _) => self.word.push(byte),
            }
        }
    }

    fn begin_word(&mut self, start: usize) {
        self.start = start;
        self.word.clear();
    }

    fn begin_command(&mut self, start: usize) {
        self.begin_word(start);
        self.words.clear();
        self.expected = Expected::Command;
    }

    fn end_word(&mut self, text: &[u8], end: usize) {
        let typed = &text[self.start..end];
        if !typed.is_empty() {
            let is_prefix = self.words.is_empty() && COMMAND_PREFIXES.contains(&typed);
            if self.expected != Expected::File && !is_prefix {
                self.words.push(typed.to_vec());
            }
            self.expected = if self.words.is_empty() { Expected::Command } else { Expected::Argument };
        }
        self.begin_word(end + 1);
    }

    fn notice_variable(&mut self, text: &[u8]) {
        let name =
            text.iter().rev().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
        let start = text.len() - name;
        let braced = match &text[..start] {
            _ if self.quote == Some(b'\'') => return,
            [.., b'\\', b'$'] => return,
            [.., b'$'] => false,
            [.., b'$', b'{'] => true,
            _ => return,
        };
        (self.start, self.word) = (start, text[start..].to_vec());
        (self.quote, self.expected) = (self.quote.filter(|_| !braced), Expected::Variable { braced });
    }
}
