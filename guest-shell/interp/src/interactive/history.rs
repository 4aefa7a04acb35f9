//! What the shell remembers of typed commands, and the variables that govern it.

use shell_editor::history::{Expander, History};
use shell_pattern::Pattern;
use shell_syntax::{Parser, parse_script, print};
use wentle_sys::fd::{self, OpenFlags};
use wentle_sys::{Errno, fs};

use crate::report::write_stderr;
use crate::text::parse_integer;
use crate::variables::now;
use crate::{Opt, Shell, Text};

/// The history, and how it stands with its file.
#[derive(Default)]
pub struct Memory {
    pub list: History,
    pub expander: Expander,
    /// How many of the newest entries the file lacks.
    pub unsaved: usize,
    /// How many of the file's entries have been read or written.
    pub in_file: usize,
    /// Whether the newest entry is the command that is running.
    pub holds_current: bool,
}

impl Memory {
    /// Keeps the entries for whose index and text `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &[u8]) -> bool) {
        let (len, first_unsaved) = (self.list.len(), self.list.len().saturating_sub(self.unsaved));
        self.list.retain(|index, text| {
            let kept = keep(index, text);
            self.unsaved -= usize::from(!kept && index >= first_unsaved);
            self.holds_current &= kept || index + 1 < len;
            kept
        });
    }

    /// Drops the running command's own entry, for the builtins that put another in its place.
    pub fn forget_current(&mut self) {
        if self.holds_current {
            let len = self.list.len();
            self.retain(|index, _| index + 1 < len);
        }
    }
}

impl Shell {
    /// Adds an entry, unless `HISTCONTROL` or `HISTIGNORE` objects. Returns whether it did.
    pub(crate) fn add_history(&mut self, text: &[u8]) -> bool {
        let control = self.get_named("HISTCONTROL").unwrap_or_default();
        let asks = |word: &[u8]| control.split(|byte| *byte == b':').any(|own| own == word);
        let repeats = self.interaction.memory.list.last() == Some(text);
        let options =
            shell_pattern::Options { extglob: self.has(Opt::Extglob), nocase: false, utf8: self.utf8() };
        let ignored = |pattern: &[u8]| {
            if pattern == b"&" { repeats } else { Pattern::new(pattern, options).matches(text) }
        };
        if text.trim_ascii().is_empty()
            || (text.starts_with(b" ") && (asks(b"ignorespace") || asks(b"ignoreboth")))
            || (repeats && (asks(b"ignoredups") || asks(b"ignoreboth")))
            || self.get_named("HISTIGNORE").is_some_and(|list| list.split(|byte| *byte == b':').any(ignored))
        {
            return false;
        }
        let memory = &mut self.interaction.memory;
        if asks(b"erasedups") {
            memory.retain(|_, old| old != text);
        }
        memory.list.push(text, now().as_secs() as i64);
        memory.unsaved += 1;
        self.limit_history();
        true
    }

    /// Adds the lines of a command that is about to run.
    pub(crate) fn remember_command(&mut self, lines: &[u8]) {
        let lines = lines.strip_suffix(b"\n").unwrap_or(lines);
        let text = if self.has(Opt::Lithist) { lines.to_vec() } else { self.join_lines(lines) };
        self.interaction.memory.holds_current = self.has(Opt::History) && self.add_history(&text);
    }

    /// Turns each newline into a space or a semicolon where that means the same. The parser is the judge.
    fn join_lines(&self, lines: &[u8]) -> Vec<u8> {
        /// Each newline costs a parse of the whole, so a longer command stays as it is.
        const LONGEST: usize = 4096;
        let meaning = |text: &[u8]| {
            let mut printed = print::command(&parse_script(text, 1, self.syntax_options()).ok()?);
            printed.retain(|byte| *byte != b'\n');
            Some(printed)
        };
        let mut text = lines.to_vec();
        let original = (lines.contains(&b'\n') && lines.len() <= LONGEST).then(|| meaning(lines)).flatten();
        for newline in memchr::memrchr_iter(b'\n', lines).filter(|_| original.is_some()) {
            let (before, after) = (&text[..newline], &text[newline + 1..]);
            let continued = before.strip_suffix(b"\\").map(|before| [before, after].concat());
            let separated = [&b" "[..], b"; "].map(|separator| [before, separator, after].concat());
            if let Some(joined) =
                continued.into_iter().chain(separated).find(|text| meaning(text) == original)
            {
                text = joined;
            }
        }
        text
    }

    /// Expands `!!` and the like in a line that follows `earlier` in a command. `None` if it is not to be run.
    pub(crate) fn expand_history(&mut self, earlier: &[u8], line: Vec<u8>) -> Option<Vec<u8>> {
        let may_expand = line.starts_with(b"^") || line.contains(&b'!');
        if !may_expand || !self.has(Opt::Histexpand) || !self.has(Opt::History) {
            return Some(line);
        }
        // What the earlier lines leave open shows in how they fail to parse.
        let mut parser = Parser::new(1);
        let complaint = parser.next_command(&mut &*earlier, self.syntax_options()).err();
        let in_here_document = !parser.take_warnings().is_empty();
        if in_here_document {
            return Some(line);
        }
        let quote = complaint.and_then(|error| match error.messages.first()?[..] {
            [.., b'`', quote @ (b'\'' | b'"'), b'\''] => Some(quote),
            _ => None,
        });
        let Memory { expander, list, .. } = &mut self.interaction.memory;
        match expander.expand(list, &line, quote) {
            Ok(None) => Some(line),
            Ok(Some(expanded)) => {
                write_stderr(&expanded.line);
                if expanded.print_only {
                    self.remember_command(&expanded.line);
                }
                (!expanded.print_only).then_some(expanded.line)
            }
            Err(message) => {
                self.warn(&[&message]);
                None
            }
        }
    }

    /// Sets the numbers that a prompt can show.
    pub(crate) fn number_next_command(&mut self) {
        let list = &self.interaction.memory.list;
        self.generators.history_number = (list.first_number() + list.len()) as i64;
        self.generators.command_number = self.generators.command_number.max(1);
    }

    fn limit_history(&mut self) {
        if let Some(limit) = self.size_limit("HISTSIZE") {
            self.interaction.memory.list.limit(limit);
        }
    }

    fn size_limit(&mut self, name: &str) -> Option<usize> {
        parse_integer(&self.get_named(name)?)?.try_into().ok()
    }

    pub(crate) fn history_file(&mut self) -> Option<Text> {
        self.get_named("HISTFILE").filter(|path| !path.is_empty())
    }

    /// Adds a file's entries after the first `skipped`.
    pub(crate) fn read_history(&mut self, path: &[u8], skipped: usize) -> Result<(), Errno> {
        let file = load(path)?;
        let memory = &mut self.interaction.memory;
        file.iter().skip(skipped).for_each(|entry| memory.list.push(&entry.text, entry.time));
        memory.holds_current &= file.len() <= skipped;
        memory.in_file = file.len();
        self.limit_history();
        Ok(())
    }

    /// Appends the unsaved entries to a file, or replaces it with all of them.
    pub(crate) fn write_history(&mut self, path: &[u8], append: bool) -> Result<(), Errno> {
        let stamped = self.get_named("HISTTIMEFORMAT").is_some();
        let memory = &mut self.interaction.memory;
        let count = if append { memory.unsaved.min(memory.list.len()) } else { memory.list.len() };
        store(path, &memory.list.save(count, stamped), append)?;
        (memory.unsaved, memory.in_file) = (0, if append { memory.in_file + count } else { count });
        Ok(())
    }

    pub(crate) fn load_history(&mut self) {
        if let Some(path) = self.history_file() {
            // There is no file at first.
            let _ = self.read_history(&path, 0);
        }
    }

    /// Appends this shell's commands to the history file, and trims that. As in bash, failure is silent.
    pub(crate) fn save_history(&mut self) {
        if self.has(Opt::History)
            && self.interaction.memory.unsaved > 0
            && let Some(path) = self.history_file()
            && self.write_history(&path, true).is_ok()
            && let Some(limit) = self.size_limit("HISTFILESIZE")
            && let Ok(file) = load(&path)
            && file.len() > limit
        {
            let _ = store(&path, &file.save(limit, self.get_named("HISTTIMEFORMAT").is_some()), false);
        }
    }
}

fn load(path: &[u8]) -> Result<History, Errno> {
    let mut history = History::default();
    history.load(&read_file(path)?, now().as_secs() as i64);
    Ok(history)
}

pub fn read_file(path: &[u8]) -> Result<Vec<u8>, Errno> {
    let (file, mut text) = (fs::open(path, OpenFlags::READ | OpenFlags::CLOEXEC, 0)?, Vec::new());
    let outcome = loop {
        match fd::read_onto(file, &mut text, 4096) {
            Ok(1..) => {}
            outcome => break outcome,
        }
    };
    fd::close(file).and(outcome).map(|_| text)
}

pub fn store(path: &[u8], text: &[u8], append: bool) -> Result<(), Errno> {
    let manner = if append { OpenFlags::APPEND } else { OpenFlags::TRUNCATE };
    let file = fs::open(path, OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::CLOEXEC | manner, 0o600)?;
    fd::write_all(file, text).and(fd::close(file))
}
