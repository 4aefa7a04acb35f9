//! Writes changes in each of git's formats.

mod check;
mod combined;
mod folders;
mod lines;
mod lists;
mod merges;
mod patch;
mod ranges;
mod stat;
mod words;

use command::Output;
pub use folders::Shares;
use git_repo::{Config, Result};
pub use merges::MergedFile;
pub use stat::{Amount, FileStat, StatLayout, abbreviate_rename, write_totals};
pub use words::WordStyle;

use crate::{Change, Differ, Listing, colour};

/// The escape sequences that start each kind of text.
#[derive(Clone, Default)]
pub struct Palette {
    /// A commit's first line.
    pub commit: String,
    /// A file's header.
    pub meta: String,
    /// What ends any of them.
    pub reset: String,
    fragment: String,
    function: String,
    context: String,
    old: String,
    new: String,
    whitespace: String,
}

impl Palette {
    pub(crate) fn new(config: &Config) -> Result<Self> {
        let colour = |slot, default| colour::configured(config, &format!("color.diff.{slot}"), default);
        Ok(Self {
            commit: colour("commit", "yellow")?,
            meta: colour("meta", "bold")?,
            reset: colour::RESET.into(),
            fragment: colour("frag", "cyan")?,
            function: colour("func", "")?,
            context: colour("context", "")?,
            old: colour("old", "red")?,
            new: colour("new", "green")?,
            whitespace: colour("whitespace", "normal red")?,
        })
    }

    fn reset_after(&self, colour: &str) -> &str {
        if colour.is_empty() { "" } else { &self.reset }
    }
}

/// Where output goes, some whole lines at a time.
pub trait Sink {
    /// Writes `text`.
    fn emit(&mut self, text: &[u8]) -> Result<()>;

    /// How much it puts before each line.
    fn margin(&mut self) -> usize {
        0
    }
}

impl Sink for Output {
    fn emit(&mut self, text: &[u8]) -> Result<()> {
        Ok(self.put(text)?)
    }
}

impl Sink for Vec<u8> {
    fn emit(&mut self, text: &[u8]) -> Result<()> {
        self.extend_from_slice(text);
        Ok(())
    }
}

/// What was seen while writing.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// There is a change that is not overlooked. This is worked out only for `--exit-code`.
    pub has_changes: bool,
    /// `--check` found something.
    pub has_errors: bool,
}

impl Outcome {
    /// The exit status.
    pub fn status(self) -> u8 {
        u8::from(self.has_changes) | u8::from(self.has_errors) << 1
    }
}

impl Differ<'_> {
    /// Writes `changes` to standard output.
    pub fn print(&self, changes: &[Change]) -> Result<Outcome> {
        self.write(&mut Output::stdout(), changes)
    }

    /// Writes `changes` in all the formats that were asked for.
    pub fn write(&self, sink: &mut dyn Sink, changes: &[Change]) -> Result<Outcome> {
        let changes = &*self.ordered(changes);
        let (formats, mut outcome, mut out) = (self.options.formats, Outcome::default(), Vec::new());
        for change in changes {
            match formats.only {
                Some(Listing::Check) => outcome.has_errors |= self.check(&mut out, change)?,
                Some(Listing::Names | Listing::Statuses) => self.list(&mut out, change)?,
                _ if formats.raw => self.list(&mut out, change)?,
                _ => {}
            }
            if self.options.exit_code && !outcome.has_changes {
                let is_listed =
                    formats.raw || matches!(formats.only, Some(Listing::Names | Listing::Statuses));
                outcome.has_changes =
                    is_listed || !self.options.overlooks_changes() || self.amount(change)?.is_some();
            }
        }
        self.statistics(&mut out, changes, sink.margin())?;
        if formats.patch && !changes.is_empty() && (self.has_statistics() || !out.is_empty()) {
            out.push(self.terminator());
        }
        sink.emit(&out)?;
        for change in changes.iter().filter(|_| formats.patch) {
            out.clear();
            self.patch(&mut out, change)?;
            sink.emit(&out)?;
        }
        Ok(outcome)
    }

    /// What ends a record.
    pub fn terminator(&self) -> u8 {
        if self.options.nul { 0 } else { b'\n' }
    }
}
