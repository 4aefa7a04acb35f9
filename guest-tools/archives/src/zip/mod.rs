//! `zip` and `unzip`, with Info-ZIP's options, reports and statuses.

mod entry;
mod listing;
mod pack;
mod unpack;

pub use entry::to_dos;
pub use pack::main as zip;
pub use unpack::main as unzip;

use std::fmt::Display;

use command::{Error, Output};

/// Prints a line of these tools' own on standard error, after what is pending on standard output.
fn report_error(message: impl Display) {
    let _ = Output::stdout().flush();
    eprintln!("{message}");
}

fn give_up(status: u8, message: impl Display) -> Error {
    report_error(message);
    Error::silent(status)
}
