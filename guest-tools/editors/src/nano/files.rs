//! Opening, saving and leaving.

use std::fs;
use std::path::{Path, PathBuf};

use command::{Context, Error, OsStrExt, Result};
use posix_regex::Syntax;

use super::Nano;
use super::display::Answer;
use crate::shared::document::Document;
use crate::shared::file::Layout;

fn count_lines(count: usize) -> String {
    format!("{count} line{}", if count == 1 { "" } else { "s" })
}

/// The document, and what to say of it.
pub fn open(path: Option<PathBuf>) -> Result<(Document, String)> {
    let mut document = Document::default();
    (document.search.syntax, document.search.ignores_case) = (Syntax::Fixed, true);
    let mut lines = path.as_deref().map(|path| document.open(path)).transpose()?.unwrap_or_default();
    let message = match path {
        None => "Welcome to nano. For basic help, type Ctrl+G.".into(),
        Some(_) if document.is_new() => "New File".into(),
        Some(_) => format!("Read {}", count_lines(lines.len())),
    };
    lines.extend((!document.layout.lacks_final_newline).then(Vec::new));
    document.set_lines(lines);
    Ok((document, message))
}

impl Nano {
    pub(super) fn contents(&self) -> Vec<u8> {
        // The empty last line stands for the final newline.
        Layout { lacks_final_newline: true, ..self.document.layout }
            .encode(&self.document.buffer.lines(self.document.all()))
    }

    fn save_as(&mut self, path: &Path) -> Result<()> {
        let question = match self.document.is_at(path) {
            true => self.document.has_changed_on_disk().then_some("File on disk has changed; save anyway?"),
            false => path.exists().then_some("File exists; OVERWRITE?"),
        };
        if let Some(question) = question
            && self.confirm(question, false)? == Answer::No
        {
            return Err(Error::new("Cancelled"));
        }
        let contents = self.contents();
        self.document.save(path, &contents, false).context(|| format!("Error writing {}", path.display()))?;
        self.message =
            format!("Wrote {}", count_lines(contents.split_inclusive(|&byte| byte == b'\n').count()));
        Ok(())
    }

    fn ask_for_file(&mut self, question: &str, initial: &Path) -> Result<PathBuf> {
        match &self.ask(question, initial.as_os_str().as_bytes())?[..] {
            [] => Err(Error::new("Cancelled")),
            [b'~', b'/', rest @ ..] if let Some(home) = std::env::home_dir() => {
                Ok(home.join(command::path(rest)))
            }
            name => Ok(command::path(name).into()),
        }
    }

    pub(super) fn write_out(&mut self) -> Result<()> {
        let path =
            self.ask_for_file("File Name to Write", &self.document.path.clone().unwrap_or_default())?;
        self.save_as(&path)
    }

    pub(super) fn save(&mut self) -> Result<()> {
        match self.document.path.clone() {
            Some(path) => self.save_as(&path),
            None => self.write_out(),
        }
    }

    pub(super) fn exit(&mut self) -> Result<()> {
        match self.document.buffer.is_modified() {
            true if self.settings.saves_on_exit => self.save()?,
            true if self.confirm("Save modified buffer?", false)? == Answer::Yes => self.write_out()?,
            _ => {}
        }
        self.is_done = true;
        Ok(())
    }

    pub(super) fn insert_file(&mut self) -> Result<()> {
        let path = self.ask_for_file("File to insert", Path::new(""))?;
        let (Layout { lacks_final_newline, .. }, lines) = Layout::decode(&fs::read(&path).on(&path)?);
        self.document.insert(&Layout { lacks_final_newline, ..Layout::default() }.encode(&lines));
        self.message = format!("Read {}", count_lines(lines.len()));
        Ok(())
    }
}
