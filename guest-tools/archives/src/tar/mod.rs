//! `tar`, with GNU's options and messages.

mod checkpoint;
mod create;
mod extract;
mod filter;
mod incremental;
mod listing;
mod member;
mod names;
mod options;
mod read;
mod select;
mod settings;
mod transform;
mod write;

use std::cell::Cell;
use std::ffi::OsStr;
use std::fmt::Display;
use std::io;

use command::{Args, Error, OsStrExt, Result};

use self::settings::{Settings, Task};

const FAILURE: u8 = 2;

/// Runs `tar`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(FAILURE);
    let (task, settings) = settings::parse(args)?;
    let run = Run { settings, status: Cell::new(0) };
    let finished = match task {
        Task::Create => create::create(&run),
        Task::Append | Task::Update => create::append(&run, task == Task::Update),
        Task::List => read::list(&run),
        Task::Extract => extract::extract(&run),
        Task::Compare => read::compare(&run),
        Task::Delete => read::delete(&run),
        Task::Concatenate => read::concatenate(&run),
        Task::TestLabel => read::test_label(&run),
    };
    run.settings.complaints.iter().for_each(|complaint| run.fail(complaint));
    match finished {
        Err(error) => Err(Error::new(format!("{error}\ntar: Error is not recoverable: exiting now"))),
        Ok(()) if run.status.get() == FAILURE => {
            Err(Error::new("Exiting with failure status due to previous errors"))
        }
        Ok(()) => Ok(run.status.get()),
    }
}

/// One use of the command. An `Err` ends it; trouble with a single member is reported here, and it goes on.
struct Run {
    settings: Settings,
    status: Cell<u8>,
}

impl Run {
    fn fail(&self, message: impl Display) {
        command::warn(message);
        self.status.set(FAILURE);
    }

    /// Prints a warning, unless `--warning` has turned its `keyword` off.
    fn warn(&self, keyword: &str, message: impl Display) {
        let decides = |(start, _): &&(String, bool)| keyword.starts_with(start.as_str());
        if self.settings.warnings.iter().rfind(decides).is_none_or(|(_, is_on)| *is_on) {
            command::warn(message);
        }
    }

    /// Likewise, but only with `-v`.
    fn remark(&self, keyword: &str, message: impl Display) {
        if self.settings.verbosity > 0 {
            self.warn(keyword, message);
        }
    }

    /// Notes that a file is not as the archive has it.
    fn note_difference(&self) {
        self.status.set(self.status.get().max(1));
    }
}

/// Says that `action`, such as `open`, failed on a file.
fn cannot(action: &str, name: impl AsRef<OsStr>, error: &io::Error) -> Error {
    let name = listing::escape(name.as_ref().as_bytes());
    Error::new(format!("{name}: Cannot {action}: {}", command::error_text(error)))
}

/// A mistake on the command line.
fn misuse(message: impl Display) -> Error {
    Error::new(format!("{message}\nTry 'tar --help' or 'tar --usage' for more information."))
}
