//! The parts of a command that fit on a line: words, assignments, redirections and conditions.

use std::rc::Rc;

use super::command::Printer;
use crate::{
    Argument, ArrayItem, AssignedValue, Assignment, Cond, FileMode, KEYWORDS, Redirect, RedirectFd,
    RedirectKind, SimpleCommand, Subscript, quote,
};

impl Printer<'_> {
    pub fn joined(&mut self, pieces: &[&[u8]]) {
        for piece in pieces {
            self.bytes(piece);
        }
    }

    pub fn separated<T>(&mut self, items: &[T], separator: &str, each: impl Fn(&mut Self, &T)) {
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.text(separator);
            }
            each(self, item);
        }
    }

    /// Prints a space, unless nothing has been printed since `start`.
    fn space_after(&mut self, start: usize) {
        self.out.extend((self.out.len() > start).then_some(b' '));
    }

    pub fn simple_command(&mut self, command: &SimpleCommand, mut redirects: &[Redirect]) {
        let start = self.out.len();
        // Only a redirection in front keeps such a name from being a reserved word.
        if let (Some(Argument::Word(name)), []) = (command.words.first(), &*command.assignments)
            && !redirects.is_empty()
            && KEYWORDS.iter().any(|keyword| *keyword.as_bytes() == *name.text)
        {
            self.redirects(std::mem::take(&mut redirects), start);
        }
        self.separated(&command.assignments, " ", Self::assignment);
        for word in &command.words {
            self.space_after(start);
            match word {
                Argument::Word(word) => self.bytes(&word.text),
                Argument::Assignment(assignment) => self.assignment(assignment),
            }
        }
        self.redirects(redirects, start);
    }

    pub fn assignment(&mut self, assignment: &Assignment) {
        self.bytes(assignment.name.as_bytes());
        self.subscript(assignment.subscript.as_deref());
        self.text(if assignment.append { "+=" } else { "=" });
        match &assignment.value {
            AssignedValue::Scalar(word) => self.bytes(&word.text),
            AssignedValue::Array(items) => {
                self.text("(");
                self.separated(items, " ", Self::array_item);
                self.text(")");
            }
        }
    }

    fn array_item(&mut self, item: &ArrayItem) {
        match item {
            ArrayItem::Word(word) => self.bytes(&word.text),
            ArrayItem::Keyed(item) => {
                self.subscript(Some(&item.subscript));
                self.text(if item.append { "+=" } else { "=" });
                self.bytes(&item.value.text);
            }
        }
    }

    fn subscript(&mut self, subscript: Option<&Subscript>) {
        if let Some(subscript) = subscript {
            self.joined(&[b"[", &subscript.text, b"]"]);
        }
    }

    /// The redirections of the command whose text began at `start`.
    pub fn redirects(&mut self, redirects: &[Redirect], start: usize) {
        for redirect in redirects {
            self.space_after(start);
            self.redirect(redirect);
        }
    }

    fn redirect(&mut self, Redirect { fd, kind }: &Redirect) {
        match kind {
            RedirectKind::File(mode, target) => {
                let (implied, operator) = match mode {
                    FileMode::Read => (Some(0), "< "),
                    FileMode::Write => (Some(1), "> "),
                    FileMode::Clobber => (Some(1), ">| "),
                    FileMode::Append => (Some(1), ">> "),
                    FileMode::ReadWrite => (None, "<> "),
                    FileMode::WriteBoth => (Some(1), "&> "),
                    FileMode::AppendBoth => (Some(1), "&>> "),
                };
                self.operator(fd, implied, operator);
                self.bytes(&target.text);
            }
            RedirectKind::Duplicate { output, source, moves } => {
                let is_explicit = *moves || source.text.iter().all(u8::is_ascii_digit);
                self.operator(
                    fd,
                    (!is_explicit).then_some(i32::from(*output)),
                    if *output { ">&" } else { "<&" },
                );
                self.bytes(&source.text);
                self.out.extend(moves.then_some(b'-'));
            }
            RedirectKind::Close => self.operator(fd, None, ">&-"),
            RedirectKind::HereString(word) => {
                self.operator(fd, Some(0), "<<< ");
                self.bytes(&word.text);
            }
            RedirectKind::HereDocument(document) => {
                self.operator(fd, Some(0), if document.strip_tabs { "<<-" } else { "<<" });
                if document.quoted {
                    quote::single(self.out, &document.delimiter);
                } else {
                    self.out.extend(matches!(document.delimiter.first(), Some(b'-' | b'<')).then_some(b' '));
                    self.bytes(&document.delimiter);
                }
                self.pending.push(Rc::clone(document));
            }
        }
    }

    /// Prints `operator` after its descriptor, unless that is the `implied` one.
    fn operator(&mut self, fd: &RedirectFd, implied: Option<i32>, operator: &str) {
        match fd {
            RedirectFd::Number(number) if implied == Some(*number) => {}
            RedirectFd::Number(number) => self.text(&number.to_string()),
            RedirectFd::Variable(reference) => {
                self.joined(&[b"{", reference.name.as_bytes()]);
                self.subscript(reference.subscript.as_ref());
                self.text("}");
            }
        }
        self.text(operator);
    }

    pub fn cond(&mut self, cond: &Cond) {
        match cond {
            Cond::Unary(letter, word) => self.joined(&[&[b'-', *letter, b' '], &word.text]),
            Cond::Binary(test, left, right) => {
                self.joined(&[&left.text, b" ", test.as_str().as_bytes(), b" ", &right.text])
            }
            Cond::Match { operator, subject, pattern, .. } => {
                self.joined(&[&subject.text, b" ", operator.as_bytes(), b" ", &pattern.word.text]);
            }
            Cond::Regex(subject, regex) => self.joined(&[&subject.text, b" =~ ", &regex.text]),
            Cond::Not(inner) => {
                self.text("! ");
                self.cond(inner);
            }
            Cond::And(operands) => self.separated(operands, " && ", Self::cond),
            Cond::Or(operands) => self.separated(operands, " || ", Self::cond),
            Cond::Group(inner) => {
                self.text("( ");
                self.cond(inner);
                self.text(" )");
            }
        }
    }
}
