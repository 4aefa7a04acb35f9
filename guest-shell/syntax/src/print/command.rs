//! The layout of lists and compound commands.

use std::rc::Rc;

use crate::{ArmEnd, Case, Command, CommandKind, Connector, For, Function, HereDocument, If};

/// How lists are broken into lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// Lists stay on one line.
    Command,
    /// Lists keep the newlines that they were written with.
    Substitution,
    /// Each command has its own line.
    Function,
    /// The same, but indented by one space at any depth.
    Exported,
}

pub(super) struct Printer<'a> {
    pub out: &'a mut Vec<u8>,
    /// Here-documents whose bodies must follow the next newline.
    pub pending: Vec<Rc<HereDocument>>,
    layout: Layout,
    level: usize,
}

impl<'a> Printer<'a> {
    pub fn new(out: &'a mut Vec<u8>, layout: Layout) -> Self {
        Self { out, pending: Vec::new(), layout, level: 0 }
    }

    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.out.extend_from_slice(bytes);
    }

    /// Prints the pending bodies, each line ended, and says whether there were any.
    pub fn here_document_bodies(&mut self) -> bool {
        let documents = std::mem::take(&mut self.pending);
        self.out.extend((!documents.is_empty()).then_some(b'\n'));
        for document in &documents {
            self.bytes(document.text());
            self.bytes(&document.delimiter);
            self.text("\n");
        }
        !documents.is_empty()
    }

    fn newline(&mut self, text: &str) {
        self.here_document_bodies();
        let width = if self.layout == Layout::Exported { self.level.min(1) } else { 4 * self.level };
        self.text("\n");
        self.out.resize(self.out.len() + width, b' ');
        self.text(text);
    }

    fn one_per_line(&self) -> bool {
        matches!(self.layout, Layout::Function | Layout::Exported)
    }

    fn indented(&mut self, body: impl FnOnce(&mut Self)) {
        self.level += 1;
        self.newline("");
        body(self);
        self.level -= 1;
    }

    /// Prints `list`, and a `;` unless something else ends it.
    fn terminated(&mut self, list: &Command) {
        self.command(list);
        if !self.here_document_bodies() && !ends_in_background(list) {
            self.text(";");
        }
    }

    pub fn command(&mut self, command: &Command) {
        let start = self.out.len();
        match &command.kind {
            CommandKind::Simple(simple) => return self.simple_command(simple, &command.redirects),
            CommandKind::Sequence(commands) => self.sequence(commands),
            CommandKind::AndOr(first, rest) => {
                self.command(first);
                for (connector, next) in rest {
                    self.text(if *connector == Connector::And { " && " } else { " || " });
                    if self.here_document_bodies() {
                        self.text(" ");
                    }
                    self.command(next);
                }
            }
            CommandKind::Pipeline(stages) => {
                for (index, stage) in stages.iter().enumerate() {
                    if index > 0 {
                        self.text(" |");
                        let gap = if self.here_document_bodies() { "  " } else { " " };
                        self.text(gap);
                    }
                    self.command(stage);
                }
            }
            CommandKind::Not(body) => self.around("! ", body, ""),
            CommandKind::Time { posix, body } => {
                self.around(if *posix { "time -p " } else { "time " }, body, "")
            }
            CommandKind::Background(body) => self.around("", body, " &"),
            CommandKind::Group(body) if self.one_per_line() => self.braces(body),
            CommandKind::Group(body) => {
                self.text("{ ");
                self.terminated(body);
                self.text(" }");
            }
            CommandKind::Subshell(body) => {
                self.around("( ", body, "");
                self.here_document_bodies();
                self.text(" )");
            }
            CommandKind::If(command) => self.if_command(command),
            CommandKind::Loop(command) => {
                self.text(if command.until { "until " } else { "while " });
                self.terminated(&command.condition);
                self.text(" do");
                self.block(&command.body, "done");
            }
            CommandKind::For(each) | CommandKind::Select(each) => {
                self.head(command);
                self.text(";");
                self.newline("do");
                self.block(&each.body, "done");
            }
            CommandKind::ArithFor(each) => {
                self.head(command);
                self.newline("do");
                self.block(&each.body, "done");
            }
            CommandKind::Case(case) => {
                self.head(command);
                self.case_arms(case);
            }
            CommandKind::Arith(arith) => self.joined(&[b"((", &arith.text, b"))"]),
            CommandKind::Cond(cond) => {
                self.text("[[ ");
                self.cond(cond);
                self.text(" ]]");
            }
            CommandKind::Function(function) => {
                self.text("function ");
                self.function(function);
            }
            CommandKind::Coproc { name, body } => {
                self.text("coproc ");
                // Before a simple command, a name would be taken for the command's.
                if !matches!(body.kind, CommandKind::Simple(_)) {
                    self.joined(&[&name.text, b" "]);
                }
                self.command(body);
            }
        }
        self.redirects(&command.redirects, start);
    }

    pub fn head(&mut self, command: &Command) {
        match &command.kind {
            CommandKind::For(each) => self.loop_head("for ", each),
            CommandKind::Select(each) => self.loop_head("select ", each),
            CommandKind::ArithFor(each) => {
                self.joined(&[
                    b"for ((",
                    &each.init.text,
                    b"; ",
                    &each.condition.text,
                    b"; ",
                    &each.step.text,
                    b"))",
                ]);
            }
            CommandKind::Case(case) => self.joined(&[b"case ", &case.subject.text, b" in "]),
            _ => self.command(command),
        }
    }

    fn loop_head(&mut self, keyword: &str, each: &For) {
        self.joined(&[keyword.as_bytes(), each.name.as_bytes(), b" in "]);
        self.separated(&each.words, " ", |printer, word| printer.bytes(&word.text));
    }

    fn around(&mut self, before: &str, body: &Command, after: &str) {
        self.text(before);
        self.command(body);
        self.text(after);
    }

    fn sequence(&mut self, commands: &[Command]) {
        let Some((last, others)) = commands.split_last() else { return };
        for command in others {
            self.command(command);
            if ends_in_background(command) {
                self.here_document_bodies();
                self.text(" ");
            } else if self.one_per_line() {
                self.out.extend(self.pending.is_empty().then_some(b';'));
                self.newline("");
            } else if self.here_document_bodies() {
                self.out.extend((self.layout == Layout::Command).then_some(b' '));
            } else if self.layout == Layout::Substitution && command.ends_line {
                self.newline("");
            } else {
                self.text("; ");
            }
        }
        self.command(last);
    }

    /// An indented list and the keyword that ends it.
    fn block(&mut self, body: &Command, end: &str) {
        self.indented(|printer| printer.terminated(body));
        self.newline(end);
    }

    fn braces(&mut self, body: &Command) {
        self.text("{ ");
        self.indented(|printer| printer.command(body));
        self.newline("}");
    }

    /// Bash shows each `elif` as an `if` inside an `else`.
    fn if_command(&mut self, command: &If) {
        let level = self.level;
        for (index, (condition, body)) in command.branches.iter().enumerate() {
            // Beyond any real depth, keep the `elif`, so that the result can be parsed again.
            if index > 0 && self.level >= MAX_ELIF_LEVEL {
                self.newline("el");
            } else if index > 0 {
                self.newline("else");
                self.level += 1;
                self.newline("");
            }
            self.text("if ");
            self.terminated(condition);
            self.text(" then");
            self.indented(|printer| printer.terminated(body));
        }
        if let Some(otherwise) = &command.otherwise {
            self.newline("else");
            self.indented(|printer| printer.terminated(otherwise));
        }
        while self.level > level {
            self.newline("fi;");
            self.level -= 1;
        }
        self.newline("fi");
    }

    fn case_arms(&mut self, case: &Case) {
        for arm in &case.arms {
            self.indented(|printer| {
                if arm.patterns.first().is_some_and(|pattern| *pattern.word.text == *b"esac") {
                    printer.text("(");
                }
                printer.separated(&arm.patterns, " | ", |printer, pattern| printer.bytes(&pattern.word.text));
                printer.text(")");
                match &arm.body.kind {
                    CommandKind::Sequence(commands) if commands.is_empty() => printer.text("\n"),
                    _ => printer.indented(|printer| printer.command(&arm.body)),
                }
                printer.newline(match arm.end {
                    ArmEnd::Break => ";;",
                    ArmEnd::FallThrough => ";&",
                    ArmEnd::Continue => ";;&",
                });
            });
        }
        self.newline("esac");
    }

    pub fn function(&mut self, function: &Function) {
        self.joined(&[function.name.as_bytes(), b" () "]);
        let outer = self.layout;
        if outer != Layout::Exported {
            self.layout = Layout::Function;
        }
        self.newline("");
        match function.body.kind {
            CommandKind::Group(_) => self.command(&function.body),
            _ => self.braces(&function.body),
        }
        self.layout = outer;
    }

    pub fn exported_function(&mut self, function: &Function) {
        let (body, redirects) = match &function.body.kind {
            CommandKind::Group(body) => (&**body, &*function.body.redirects),
            _ => (&function.body, &[][..]),
        };
        self.level = 1;
        self.around("() {  ", body, "");
        self.level = 0;
        self.newline("}");
        self.redirects(redirects, 0);
    }
}

const MAX_ELIF_LEVEL: usize = crate::MAX_NESTING as usize / 4;

fn ends_in_background(command: &Command) -> bool {
    match &command.kind {
        CommandKind::Sequence(commands) => commands.last().is_some_and(ends_in_background),
        kind => matches!(kind, CommandKind::Background(_)),
    }
}
