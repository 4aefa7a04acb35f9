//! `rg`, on ripgrep's library crates, which do the matching, searching and printing.
//!
//! The walk is our own: that of the `ignore` crate cannot tell files apart outside Unix, and it tries to open
//! every kind of ignore file in every directory, where a look at the listing is enough.

mod engine;
mod flags;
mod output;
mod rules;
mod search;
mod settings;
mod walk;

use std::os::unix::fs::FileTypeExt;

use command::{Args, Error, Input, Output, Result};

use crate::search::Search;
use crate::settings::{Mode, Settings};
use crate::walk::Walk;

const FAILURE: u8 = 2;

/// Searches trees of files for a pattern.
pub fn rg(args: Args) -> Result<u8> {
    command::set_failure_status(FAILURE);
    let mut settings = flags::parse(args)?;
    if settings.mode == Mode::Types {
        return list_types(&settings);
    }
    if settings.paths.is_empty() && settings.mode != Mode::Files && !settings.stdin_used && stdin_has_data() {
        settings.paths.push("-".into());
    }
    let (mut walk, mut found) = (Walk::new(&settings)?, false);
    if settings.mode == Mode::Files {
        let mut printer = output::path_printer(&settings);
        walk.run(&mut |subject| {
            found = true;
            if settings.quiet { Err(Error::silent(0)) } else { Ok(printer.write(&subject.path)?) }
        })?;
    } else {
        let mut search = Search::new(&settings)?;
        walk.run(&mut |subject| search.file(&subject))?;
        if search.files == 0 && settings.paths.is_empty() {
            walk.report_error(
                "No files were searched; a filter may have excluded them all. See --files, -u and --hidden.",
            );
        }
        walk.failed |= search.failed;
        found = search.finish()?;
        posix_regex::check_recursion().map_err(failure)?;
    }
    Ok(if walk.failed && !(found && settings.quiet) { FAILURE } else { u8::from(!found) })
}

/// A terminal or `/dev/null` is not taken for something to search.
fn stdin_has_data() -> bool {
    let kind = Input::stdin().metadata().map(|metadata| metadata.file_type());
    kind.is_ok_and(|kind| kind.is_file() || kind.is_fifo() || kind.is_socket())
}

fn list_types(settings: &Settings) -> Result<u8> {
    let mut out = Output::stdout();
    for definition in rules::types(settings)?.definitions() {
        writeln!(out, "{}: {}", definition.name(), definition.globs().join(", "))?;
    }
    Ok(0)
}

/// A library's error as the command's.
fn failure(error: impl std::fmt::Display) -> Error {
    Error::new(error.to_string())
}
