//! Reads the bodies of here-documents.

use super::Lexer;
use crate::words::Words;
use crate::{HereDocument, SyntaxError};

impl Lexer<'_> {
    /// Reads the body of every here-document that was opened on the line `opened`, which has just ended.
    pub(super) fn read_here_documents(&mut self, opened: u32) {
        for document in std::mem::take(&mut self.pending) {
            let line = self.input.line();
            let mut body = Vec::new();
            if !self.read_body(&document, &mut body) {
                let message =
                    format!("warning: here-document at line {opened} delimited by end-of-file (wanted `");
                let line = self.input.last_line();
                self.warnings
                    .push(*SyntaxError::new(line, &[message.as_bytes(), &document.delimiter, b"')"]));
            }
            let expands = !document.quoted && memchr::memchr3(b'$', b'`', b'\\', &body).is_some();
            let parts = expands.then(|| Words::new(&body, line, self.options, self.depth + 1).template());
            document.body.get_or_init(|| (body.into(), parts));
        }
    }

    /// Says whether the delimiter was found on a line of its own.
    fn read_body(&mut self, document: &HereDocument, body: &mut Vec<u8>) -> bool {
        while self.peek_verbatim().is_some() {
            let start = body.len();
            while document.strip_tabs && self.peek_verbatim() == Some(b'\t') {
                self.input.position += 1;
            }
            // In `$( )`, bash lets the closing parenthesis share the delimiter's line.
            if self.in_substitution
                && let Some(after) = self.input.rest().strip_prefix(&*document.delimiter)
                && after.iter().take_while(|&&byte| byte != b'\n').any(|&byte| byte == b')')
                && !document.delimiter.is_empty()
            {
                self.input.position += document.delimiter.len();
                return false;
            }
            self.read_body_line(document.quoted, body);
            if body[start..] == *document.delimiter {
                body.truncate(start);
                return true;
            }
            body.push(b'\n');
        }
        false
    }

    /// Appends a line without its newline. Unless `verbatim`, a backslash at its end joins the next one.
    fn read_body_line(&mut self, verbatim: bool, body: &mut Vec<u8>) {
        while let Some(byte) = if verbatim { self.next_verbatim() } else { self.next_byte() } {
            if byte == b'\n' {
                break;
            }
            body.push(byte);
            if byte == b'\\' && !verbatim {
                body.extend(self.next_verbatim());
            }
        }
    }
}
