//! `wentle-files`: the work of the server's file routes, done inside a user's sandbox and under its limits.
//!
//! A request is a JSON object on the first line of standard input, whose `action` names the work. Its paths are absolute. Standard
//! output is the body of the server's reply. A request that is refused prints nothing there: the reason is on
//! standard error, and the exit status is a [`Refusal`]. The other end is `crates/wentle-server/src/service/files/tool.rs`;
//! the two ship together, so none of this is a public interface.

mod archive;
mod compare;
mod find;
mod gitignore;
mod grep;
mod list;
mod overwrite;
mod python;
mod read;
mod replace;
mod skills;
mod skipped;
mod text;
mod walk;

use std::fmt::Display;
use std::io;
use std::path::Path;

use command::{Args, Error, Output, Result};
use gnu_options::Options;
use serde::{Deserialize, Serialize};

gnu_options::options! {
    enum Opt, "< REQUEST", "Do the work of one of the file routes of `wentle serve`. It is not meant for scripts.";
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Request {
    Archive(archive::Archive),
    Compare(compare::Compare),
    Glob(find::Glob),
    Grep(grep::Grep),
    List(list::List),
    Matches(find::Matches),
    Overwrite(overwrite::Overwrite),
    Read(read::Read),
    Replace(replace::Replace),
    ReplaceInPlace(replace::Replace),
    Search(find::Search),
    Skills(skills::Skills),
}

/// The command.
pub fn main(args: Args) -> Result<u8> {
    let mut parser = Opt::parser(args);
    parser.next_option()?;
    if !parser.operands().is_empty() {
        return Err(Error::usage("the request goes on standard input"));
    }
    let request = serde_json::from_str(&io::stdin().lines().next().transpose()?.unwrap_or_default())
        .map_err(|error| Error::usage(format!("malformed request: {error}")))?;
    match request {
        Request::Archive(request) => request.run(),
        Request::Compare(request) => request.run(),
        Request::Glob(request) => request.run(),
        Request::Grep(request) => request.run(),
        Request::List(request) => request.run(),
        Request::Matches(request) => request.run(),
        Request::Overwrite(request) => request.run(),
        Request::Read(request) => request.run(),
        Request::Replace(request) => request.run(),
        Request::ReplaceInPlace(request) => request.run_in_place(),
        Request::Search(request) => request.run(),
        Request::Skills(request) => request.run(),
    }?;
    Ok(0)
}

/// Why a request is refused, as an exit status.
#[derive(Clone, Copy)]
pub enum Refusal {
    /// It cannot be carried out as it stands.
    BadRequest = 10,
    /// The user may not read a file.
    Forbidden = 11,
    /// What it names does not exist.
    NotFound = 12,
    /// A file is too large for this.
    TooLarge = 13,
    /// A file is not UTF-8.
    NotText = 14,
    /// A file cannot be compared.
    Incomparable = 15,
}

impl Refusal {
    fn because(self, reason: impl Display) -> Error {
        Error::new(reason.to_string()).with_status(self as u8)
    }

    /// Explains the failure of a call on `path`.
    fn at(path: &Path) -> impl Fn(io::Error) -> Error {
        move |error| {
            let refusal = match error.kind() {
                io::ErrorKind::PermissionDenied => Self::Forbidden,
                io::ErrorKind::NotFound => Self::NotFound,
                io::ErrorKind::InvalidData => Self::NotText,
                io::ErrorKind::OutOfMemory => Self::TooLarge,
                _ => Self::BadRequest,
            };
            refusal.because(format!("{}: {}", path.display(), command::error_text(&error)))
        }
    }
}

fn reply(body: &impl Serialize) -> Result<()> {
    Ok(serde_json::to_writer(Output::stdout(), body).map_err(io::Error::from)?)
}
