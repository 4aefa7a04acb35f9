//! `rsync`, for copies within the sandbox.

#![cfg(target_arch = "wasm32")]

mod list;
mod rules;
mod settings;
mod transfer;

use std::cell::Cell;
use std::fmt::Display;
use std::io;
use std::path::Path;

use command::{Args, Error, Result};

use crate::settings::Settings;

const PARTIAL: u8 = 23;

/// One use of the command. Trouble with a file is reported here, and it goes on.
struct Run {
    settings: Settings,
    has_failed: Cell<bool>,
}

impl Run {
    fn check<T>(&self, action: impl Display, path: &Path, result: io::Result<T>) -> Option<T> {
        let report = |error: &io::Error| {
            self.has_failed.set(true);
            command::warn(format_args!(
                "{action} \"{}\" failed: {}",
                path.display(),
                command::error_text(error)
            ));
        };
        result.inspect_err(report).ok()
    }
}

/// Runs `rsync`.
pub fn main(args: Args) -> Result<u8> {
    let run = Run { settings: Settings::new(args)?, has_failed: Cell::new(false) };
    transfer::transfer(&run, &list::list(&run)?)?;
    if run.has_failed.get() {
        return Err(Error::new("some files were not transferred (see previous errors)").with_status(PARTIAL));
    }
    Ok(0)
}
