//! The commands that read and write files, run the shell, or leave.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use command::{Context, Error, OsStrExt, Result};

use super::Vi;
use super::ex::Command;
use crate::shared::address::eat;
use crate::shared::file::{self, Layout};
use crate::shared::shell::{self, Captured};

fn refusal(reason: &str) -> Error {
    Error::new(format!("{reason} (add ! to override)"))
}

impl Vi {
    pub(super) fn open(&mut self, path: Option<PathBuf>) -> Result<()> {
        let mut lines = path.as_deref().map(|path| self.document.open(path)).transpose()?.unwrap_or_default();
        self.is_blank = lines.is_empty();
        lines.resize(lines.len().max(1), Vec::new());
        self.document.set_lines(lines);
        self.view.top = (0, 0);
        if let Some(path) = path {
            self.message = if self.document.is_new() {
                format!("\"{}\" [New]", path.display())
            } else {
                self.describe(&path, &self.contents())
            }
            .into();
        }
        Ok(())
    }

    fn describe(&self, path: &Path, contents: &[u8]) -> String {
        let Layout { has_returns, lacks_final_newline, .. } = self.document.layout;
        let notes =
            [if lacks_final_newline { "[noeol] " } else { "" }, if has_returns { "[dos] " } else { "" }]
                .concat();
        format!(
            "\"{}\" {notes}{}L, {}B",
            path.display(),
            contents.split_inclusive(|&byte| byte == b'\n').count(),
            contents.len()
        )
    }

    pub(super) fn is_empty(&self) -> bool {
        self.is_blank && self.document.buffer.len() == 1 && self.document.buffer.line(0).is_empty()
    }

    pub(super) fn contents(&self) -> Vec<u8> {
        self.document.layout.encode(&self.document.buffer.lines(if self.is_empty() {
            0..0
        } else {
            self.document.all()
        }))
    }

    fn own_path(&self) -> Result<PathBuf> {
        self.document.path.clone().ok_or_else(|| Error::new("No file name"))
    }

    /// Replaces `%` with the file's name.
    fn with_own_name(&self, mut text: &[u8]) -> Result<Vec<u8>> {
        let mut expanded = Vec::new();
        while let Some(&byte) = text.split_off_first() {
            match byte {
                b'\\' if eat(&mut text, b'%') => expanded.push(b'%'),
                b'%' => expanded.extend(self.own_path()?.as_os_str().as_bytes()),
                _ => expanded.push(byte),
            }
        }
        Ok(expanded)
    }

    /// The file that an argument names, or else the one that is being edited.
    fn path_of(&self, argument: &[u8]) -> Result<PathBuf> {
        let name = String::from_utf8_lossy(&self.with_own_name(argument.trim_ascii())?).replace("\\ ", " ");
        match name.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => Ok(home.join(rest)),
            None if name.is_empty() => self.own_path(),
            None => Ok(name.into()),
        }
    }

    pub(super) fn file_command(&mut self, name: &str, command: &Command) -> Result<()> {
        let is_modified = self.document.buffer.is_modified();
        match name {
            "write" | "wall" | "wq" | "wqall" => self.write(command)?,
            "xit" | "xall" | "exit" | "update" if is_modified || !command.argument.is_empty() => {
                self.write(command)?
            }
            "xit" | "xall" | "exit" | "update" => {}
            "saveas" => {
                self.write(command).and_then(|()| self.save(&self.path_of(command.argument)?, true))?
            }
            "read" => self.read(command)?,
            "edit" | "next" | "Next" | "previous" | "quit" | "qall" if is_modified && !command.insists => {
                return Err(refusal("No write since last change"));
            }
            "edit" => self.open(Some(self.path_of(command.argument)?))?,
            _ if !command.argument.is_empty() => return Err(Error::new("Trailing characters")),
            "next" | "Next" | "previous" => {
                let index = self.file_index.checked_add_signed(if name == "next" { 1 } else { -1 });
                let index = index
                    .filter(|&index| index < self.files.len())
                    .ok_or_else(|| Error::new("There is no such file to go to"))?;
                self.open(Some(self.files[index].clone()))?;
                self.file_index = index;
            }
            "file" => {
                let (name, state) = (
                    self.own_path().unwrap_or("[No Name]".into()),
                    if is_modified { "[Modified] " } else { "" },
                );
                let (line, count) = (self.document.line_number(), self.document.buffer.len());
                self.message = format!("\"{}\" {state}line {line} of {count}", name.display()).into();
            }
            "quit" | "qall" | "cquit" => {}
            _ => return Err(Error::new("Argument required")),
        }
        if ["wq", "wqall", "xit", "xall", "exit", "quit", "qall", "cquit"].contains(&name) {
            self.exit_status = Some((name == "cquit").into());
        }
        Ok(())
    }

    fn save(&mut self, path: &Path, insists: bool) -> Result<()> {
        let contents = self.contents();
        self.document.save(path, &contents, insists).on(path)
    }

    fn write(&mut self, &Command { range, insists, argument }: &Command) -> Result<()> {
        let lines = self.lines_of(range, self.document.all());
        let is_whole = lines == self.document.all();
        let part = Layout { has_returns: self.document.layout.has_returns, ..Layout::default() };
        let contents =
            if is_whole { self.contents() } else { part.encode(&self.document.buffer.lines(lines)) };
        if let Some(script) = argument.strip_prefix(b"!") {
            return self.shell(script, Some(&contents));
        }
        let appended = argument.strip_prefix(b">>");
        let path = self.path_of(appended.unwrap_or(argument))?;
        let is_own = self.document.is_at(&path);
        let obstacle = match is_own {
            _ if insists || appended.is_some() => None,
            true if self.settings.is_read_only => Some("'readonly' option is set"),
            true if !is_whole => Some("Only part of the buffer would be written"),
            true => {
                self.document.has_changed_on_disk().then_some("The file has been changed since reading it")
            }
            false => (path.is_file() && !path.starts_with("/dev")).then_some("File exists"),
        };
        match obstacle {
            Some(reason) => return Err(refusal(reason)),
            None if appended.is_some() => file::append(&path, &contents).on(&path)?,
            None if is_whole && (is_own || self.document.path.is_none()) => self.save(&path, insists)?,
            None => file::save(&path, &contents, insists).on(&path)?,
        }
        self.message = format!("{} written", self.describe(&path, &contents)).into();
        Ok(())
    }

    fn read(&mut self, command: &Command) -> Result<()> {
        let text = match command.argument.strip_prefix(b"!").or(command.insists.then_some(command.argument)) {
            Some(script) => self.output_of(script, b"")?,
            None => self.path_of(command.argument).and_then(|path| fs::read(&path).on(&path))?,
        };
        let after = command.range.map_or(self.document.line_number(), |(_, last)| last);
        self.document.buffer.splice(after..after, Layout::decode(&text).1);
        self.go_to_text(after);
        Ok(())
    }

    /// What a command prints. If it fails, its complaint is the error, and does not end up in the text.
    fn output_of(&mut self, script: &[u8], input: &[u8]) -> Result<Vec<u8>> {
        let finished = shell::run(&self.with_own_name(script)?, Some(input), Captured::OutputAndErrors)?;
        self.message = finished.errors.trim_ascii().into();
        match &self.message[..] {
            _ if finished.is_success => Ok(finished.output),
            [] => Err(Error::new("The command failed")),
            errors => Err(Error::new(String::from_utf8_lossy(errors))),
        }
    }

    pub(super) fn filter(&mut self, lines: Range<usize>, script: &[u8]) -> Result<()> {
        let output =
            self.output_of(script, &Layout::default().encode(&self.document.buffer.lines(lines.clone())))?;
        self.document.buffer.splice(lines.clone(), file::split_lines(&output));
        self.go_to_text(lines.start);
        Ok(())
    }

    pub(super) fn shell(&mut self, script: &[u8], input: Option<&[u8]>) -> Result<()> {
        let script = self.with_own_name(script)?;
        let run = || shell::run(&script, input, Captured::Nothing).map(drop);
        match &mut self.screen {
            Some(screen) => screen.lend(run),
            None => run(),
        }
    }
}
