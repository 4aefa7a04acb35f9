//! `mkdir`.

#![cfg(target_arch = "wasm32")]

use std::ffi::OsStr;

use command::{Args, Error, OsStrExt, Output, Result, quote};
use gnu_options::Options;
use posix_fs::directory;
use posix_fs::mode::{self, ModeChange};

gnu_options::options! {
    enum Opt, "[OPTION]... DIRECTORY...", "Create each DIRECTORY.";
    Mode "-m, --mode=MODE" "give it this mode, written as for chmod, whatever the umask";
    Parents "-p, --parents" "create its parents too, and accept directories that exist";
    Verbose "-v, --verbose" "name each directory that is created";
}

/// Creates directories.
pub fn mkdir(args: Args) -> Result<u8> {
    let (mut parser, mut mode, mut parents, mut verbose) = (Opt::parser(args), None, false, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Mode => {
                let text = parser.value();
                let change = ModeChange::parse(text.as_bytes());
                let change =
                    change.ok_or_else(|| Error::new(format!("invalid mode {}", quote::text(&text))))?;
                mode = Some(change.apply(0o777, true, mode::umask()));
            }
            Opt::Parents => parents = true,
            Opt::Verbose => verbose = true,
        }
    }
    let names = parser.operands();
    gnu_options::expect_operands(&names, 1, usize::MAX)?;
    let announce = |name: &OsStr| match verbose {
        true => writeln!(Output::stdout(), "mkdir: created directory {}", quote::always(name)),
        false => Ok(()),
    };
    Ok(command::each(&names, |name| {
        if parents {
            directory::create_parents(name, announce)?;
        }
        if directory::create(name, mode, parents)? { announce(name) } else { Ok(()) }
    }))
}
