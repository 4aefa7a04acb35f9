//! The commands that read and write files, or run the shell.

use std::ops::Range;
use std::{fs, io};

use command::{Error, OsStrExt, Output, Result, error_text};

use super::Ed;
use crate::shared::address::eat;
use crate::shared::file::{self, Layout, split_lines};
use crate::shared::shell::{self, Captured};

impl Ed {
    fn own_name(&self) -> Result<Vec<u8>> {
        let path = self.document.path.as_ref().ok_or_else(|| Error::new("No current filename"))?;
        Ok(path.as_os_str().as_bytes().into())
    }

    /// The file, or `!` and a command, that follows a command's letter.
    fn operand(&self, text: &[u8]) -> Result<Vec<u8>> {
        match text.trim_ascii_start() {
            [] => self.own_name(),
            name if name.len() == text.len() => Err(Error::new("Unexpected command suffix")),
            name => Ok(name.into()),
        }
    }

    fn remember(&mut self, name: &[u8]) {
        if !name.starts_with(b"!") {
            self.document.path.get_or_insert_with(|| command::path(name).into());
        }
    }

    fn count(&self, bytes: usize) -> Result<()> {
        if self.is_script { Ok(()) } else { writeln!(Output::stdout(), "{bytes}") }
    }

    fn failure(&self, name: &[u8], error: &io::Error, message: &str) -> Error {
        if !self.is_quiet {
            eprintln!("{}: {}", command::path(name).display(), error_text(error));
        }
        Error::new(message)
    }

    /// `e`, `E` and `f`.
    pub(super) fn name_file(&mut self, letter: u8, text: &[u8]) -> Result<()> {
        let name = self.operand(text)?;
        match letter {
            b'f' => {
                self.document.path = Some(command::path(&name).into());
                Output::stdout().put_record(&name, b'\n')
            }
            b'e' => self.expect_saved().and_then(|()| self.edit(&name)),
            _ => self.edit(&name),
        }
    }

    pub(super) fn edit(&mut self, name: &[u8]) -> Result<()> {
        self.document.set_lines(Vec::new());
        self.document.path.take_if(|_| !name.starts_with(b"!"));
        let lines = self.load(name)?;
        self.document.set_lines(lines);
        self.document.go_to_line(usize::MAX);
        Ok(())
    }

    pub(super) fn read(&mut self, after: usize, text: &[u8]) -> Result<()> {
        let lines = self.load(&self.operand(text)?)?;
        self.put(after..after, lines, after);
        Ok(())
    }

    fn load(&mut self, name: &[u8]) -> Result<Vec<Vec<u8>>> {
        self.remember(name);
        let text = match name {
            [b'!', script @ ..] => shell::run(&self.shell_command(script)?, None, Captured::Output)?.output,
            _ => fs::read(command::path(name))
                .map_err(|error| self.failure(name, &error, "Cannot open input file"))?,
        };
        let lacks_newline = text.last().is_some_and(|&last| last != b'\n');
        let is_binary = text.contains(&0);
        if self.document.buffer.len() == 0 {
            self.document.layout.lacks_final_newline = lacks_newline && is_binary;
        }
        if lacks_newline && !is_binary {
            Output::stdout().put(b"Newline appended\n")?;
        }
        self.count(text.len() + usize::from(lacks_newline && !is_binary))?;
        Ok(split_lines(&text))
    }

    pub(super) fn write(&mut self, lines: Range<usize>, appends: bool, mut text: &[u8]) -> Result<()> {
        let (quits, is_whole) = (eat(&mut text, b'q'), lines == self.document.all());
        let name = self.operand(text)?;
        let layout = if is_whole { self.document.layout } else { Layout::default() };
        let (contents, path) = (layout.encode(&self.document.buffer.lines(lines)), command::path(&name));
        self.remember(&name);
        if let [b'!', script @ ..] = &name[..] {
            shell::run(&self.shell_command(script)?, Some(&contents), Captured::Nothing)?;
        } else {
            Output::stdout().flush()?;
            let written =
                if appends { file::append(path, &contents) } else { file::save(path, &contents, false) };
            written.map_err(|error| self.failure(&name, &error, "Cannot open output file"))?;
            if is_whole {
                self.document.buffer.mark_saved();
            }
        }
        self.count(contents.len())?;
        if quits { self.expect_saved().map(|()| self.has_quit = true) } else { Ok(()) }
    }

    /// `!`. Given lines, it filters them.
    pub(super) fn shell(&mut self, lines: Option<Range<usize>>, text: &[u8]) -> Result<()> {
        let script = self.shell_command(text)?;
        let Some(lines) = lines else {
            shell::run(&script, None, Captured::Nothing)?;
            return Output::stdout().put(if self.is_script { b"" } else { b"!\n" });
        };
        let input = Layout::default().encode(&self.document.buffer.lines(lines.clone()));
        let finished = shell::run(&script, Some(&input), Captured::Output)?;
        if !finished.is_success {
            return Err(Error::new("Shell command failed"));
        }
        self.put(lines.clone(), split_lines(&finished.output), lines.start);
        self.count(input.len()).and_then(|()| self.count(finished.output.len()))
    }

    /// Replaces a leading `!` with the last command, and `%` with the file's name.
    fn shell_command(&mut self, typed: &[u8]) -> Result<Vec<u8>> {
        let (mut script, mut rest) = (Vec::new(), typed);
        let mut has_changed = eat(&mut rest, b'!');
        if has_changed {
            script = self.last_shell_command.clone().ok_or_else(|| Error::new("No previous command"))?;
        }
        while let Some(&byte) = rest.split_off_first() {
            match byte {
                b'\\' if eat(&mut rest, b'%') => script.push(b'%'),
                b'%' => {
                    script.extend(self.own_name()?);
                    has_changed = true;
                }
                _ => script.push(byte),
            }
        }
        if has_changed {
            Output::stdout().put_record(&script, b'\n')?;
        }
        Ok(self.last_shell_command.insert(script).clone())
    }
}
