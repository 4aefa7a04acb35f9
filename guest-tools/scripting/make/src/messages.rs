//! What `make` tells its user.

use std::fmt::{self, Display};
use std::rc::Rc;

use command::sys::fd;
use command::{Error, Output, Result};

use crate::{FAILURE, Make};

/// A line of a makefile. Built-in rules have line 0.
#[derive(Clone)]
pub struct Place {
    pub file: Rc<str>,
    pub line: usize,
}

impl Place {
    pub fn is_built_in(&self) -> bool {
        self.line == 0
    }

    pub fn lines_later(&self, count: usize) -> Self {
        Self { file: self.file.clone(), line: if self.is_built_in() { 0 } else { self.line + count } }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_built_in() { f.write_str(&self.file) } else { write!(f, "{}:{}", self.file, self.line) }
    }
}

/// Prints a line on standard error, after any pending output.
pub fn warn_at(origin: impl Display, message: impl Display) {
    // A failure to write shows again at exit, or cannot be shown at all.
    let _ = Output::stdout().flush();
    let _ = fd::write_all(2, format!("{origin}: {message}\n").as_bytes());
}

/// Prints a fatal error, and returns the silent one that ends the run.
pub fn stop_at(origin: impl Display, message: impl Display) -> Error {
    warn_at(origin, format_args!("*** {message}.  Stop."));
    Error::silent(FAILURE)
}

impl Make {
    /// Prints a line on standard output, after the program's name.
    pub fn say(&self, message: impl Display) -> Result<()> {
        writeln!(Output::stdout(), "{}: {message}", self.name)
    }

    /// Warns of the line that is being read or expanded.
    pub fn warn(&self, message: impl Display) {
        warn_at(self.origin(), message);
    }

    /// As [`stop_at`], for the line that is being read or expanded.
    pub fn stop(&self, message: impl Display) -> Error {
        stop_at(self.origin(), message)
    }

    /// As [`stop_at`], for a fault in the text that is being expanded, which may be a variable's.
    pub fn stop_in_text(&self, message: impl Display) -> Error {
        let place = self.expanding.iter().rev().find_map(|name| self.lookup(name)?.place.as_ref());
        stop_at(place.map_or(self.origin(), |place| place), message)
    }

    fn origin(&self) -> &dyn Display {
        self.place.as_ref().map_or(&self.name, |place| place)
    }
}
