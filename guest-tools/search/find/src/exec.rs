//! `-exec` and its kin.

use std::ffi::OsStr;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use command::{Context, Error, Input, OsStrExt, Output, Result, path};

use super::entry::Entry;
use super::expression::Progress;
use super::quoted;
use posix_process::batch::{COMMAND_BYTES, confirm, substitute};

#[derive(Default)]
pub struct Exec {
    pub words: Vec<Vec<u8>>,
    /// It runs in the file's directory.
    pub local: bool,
    pub asks: bool,
    /// It ended in `{} +`, so names are gathered and added to the words.
    pub gathers: bool,
    gathered: Vec<Vec<u8>>,
    gathered_bytes: usize,
    directory: Option<Vec<u8>>,
}

impl Exec {
    pub fn run(&mut self, entry: &Entry, progress: &mut Progress) -> Result<bool> {
        let (directory, name) = match entry.split() {
            _ if !self.local => (None, entry.path.clone()),
            (_, b"/") => (Some(b"/".to_vec()), entry.path.clone()),
            (parent, base) => (parent.map(|parent| [parent, b"/"].concat()), [b"./", base].concat()),
        };
        let own_bytes: usize = self.words.iter().map(|word| word.len() + 1).sum();
        if directory != self.directory || own_bytes + self.gathered_bytes + name.len() >= COMMAND_BYTES {
            self.run_gathered(progress)?;
        }
        self.directory = directory;
        if self.gathers {
            self.gathered_bytes += name.len() + 1;
            self.gathered.push(name);
            return Ok(true);
        }
        if self.asks {
            Output::stdout().flush()?;
            let question =
                format!("< {} ... {} > ? ", path(&self.words[0]).display(), path(&entry.path).display());
            if !confirm(&question, Input::stdin())? {
                return Ok(false);
            }
        }
        self.launch(
            &self.words.iter().map(|word| substitute(word, b"{}", &name)).collect::<Vec<_>>(),
            progress,
        )
    }

    pub fn run_gathered(&mut self, progress: &mut Progress) -> Result<()> {
        if !self.gathered.is_empty() {
            let words: Vec<_> = self.words.iter().cloned().chain(self.gathered.drain(..)).collect();
            self.gathered_bytes = 0;
            progress.failed |= !self.launch(&words, progress)?;
        }
        Ok(())
    }

    /// Runs a command to its end, and says whether it succeeded.
    fn launch(&self, words: &[Vec<u8>], progress: &mut Progress) -> Result<bool> {
        Output::stdout().flush()?;
        let mut command = Command::new(path(&words[0]));
        command.args(words[1..].iter().map(|word| OsStr::from_bytes(word)));
        if let Some(directory) = &self.directory {
            command.current_dir(path(directory));
        }
        if self.asks {
            command.stdin(Stdio::null());
        }
        let status = command.status().context(|| quoted(&words[0])).inspect_err(Error::report).ok();
        if let Some(signal) = status.and_then(|status| status.signal()) {
            progress.report(&Error::new(format!("{} terminated by signal {signal}", quoted(&words[0]))));
        }
        Ok(status.is_some_and(|status| status.success()))
    }
}
