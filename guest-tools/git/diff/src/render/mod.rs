//! Writes changes in each of git's formats.

mod check;
mod combined;
mod external;
mod folders;
mod lines;
mod lists;
mod merges;
mod moved;
mod patch;
mod ranges;
mod stat;
mod submodule;
mod words;

use command::Output;
pub(crate) use external::External;
pub use folders::Shares;
use git_repo::{Config, Result};
pub(crate) use lines::Highlighted;
pub use merges::MergedFile;
pub(crate) use moved::{Leeway, MoveStyle, Moves};
pub use stat::{Amount, FileStat, StatLayout, abbreviate_rename, write_totals};
pub(crate) use submodule::SubmoduleFormat;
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
    /// By [`moved::Shade`].
    old_moved: [String; 4],
    new_moved: [String; 4],
}

impl Palette {
    pub(crate) fn new(config: &Config) -> Result<Self> {
        let colour = |slot: &str, default: &str| {
            // Old files have other names for the section, and for the context.
            let slots = [slot, if slot == "context" { "plain" } else { slot }];
            let mut keys = ["color.diff", "diff.color"]
                .into_iter()
                .flat_map(|it| slots.map(|slot| format!("{it}.{slot}")));
            colour::configured(
                config,
                &keys.find(|key| config.string(key).is_some()).unwrap_or_default(),
                default,
            )
        };
        let moved = |side: &str, usual: &str, alternate: &str| {
            let slot = |shade: &str, default: &str| colour(&format!("{side}Moved{shade}"), default);
            Result::Ok([
                slot("", usual)?,
                slot("Alternative", alternate)?,
                slot("Dimmed", "dim")?,
                slot("AlternativeDimmed", "dim italic")?,
            ])
        };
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
            old_moved: moved("old", "bold magenta", "bold blue")?,
            new_moved: moved("new", "bold cyan", "bold yellow")?,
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
        let changes = &*self.ordered(changes)?;
        let (formats, mut outcome, mut out) = (self.options.formats, Outcome::default(), Vec::new());
        for (place, change) in changes.iter().enumerate() {
            match formats.only {
                Some(Listing::Check) => outcome.has_errors |= self.check(&mut out, change)?,
                Some(Listing::Names | Listing::Statuses) => self.list(&mut out, change)?,
                _ if formats.raw => self.list(&mut out, change)?,
                _ => {}
            }
            if self.options.exit_code && !outcome.has_changes {
                let is_listed =
                    formats.raw || matches!(formats.only, Some(Listing::Names | Listing::Statuses));
                outcome.has_changes = match self.external_for(change)?.filter(|program| program.is_trusted) {
                    _ if is_listed => true,
                    // The program will be asked below.
                    Some(_) if formats.patch => false,
                    Some(program) if !formats.any() => {
                        self.run_external(&program, change, (place, changes.len()))?
                    }
                    _ => !self.options.overlooks_changes() || self.amount(change)?.is_some(),
                };
            }
        }
        self.statistics(&mut out, changes, sink.margin())?;
        if formats.patch && !changes.is_empty() && (self.has_statistics() || !out.is_empty()) {
            out.push(self.terminator());
        }
        sink.emit(&out)?;
        if formats.patch && self.options.is_coloured && self.options.move_style != MoveStyle::Off {
            self.moves.replace(Moves::gathering(self.options.move_leeway));
            changes.iter().try_for_each(|change| self.patch(&mut Vec::new(), change))?;
            self.moves.borrow_mut().settle(self.options.move_style);
        }
        for (place, change) in changes.iter().enumerate().filter(|_| formats.patch) {
            if let Some(program) = self.external_for(change)? {
                outcome.has_changes |=
                    self.run_external(&program, change, (place, changes.len()))? && self.options.exit_code;
                continue;
            }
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
