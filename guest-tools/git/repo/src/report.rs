//! Messages on standard error.
//!
//! As in git, they do not flush standard output, so `2>&1` into a pipe gives the same order.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

/// Prints `message` and a newline.
pub fn note(message: impl Display) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Prints `error: message`, for a command that then goes on.
pub fn error(message: impl Display) {
    // Like git, this keeps a quoted file's control characters from the terminal.
    let is_harmful = |character: char| character.is_ascii_control() && !matches!(character, '\t' | '\n');
    note(format_args!("error: {}", message.to_string().replace(is_harmful, "?")));
}

/// Prints `warning: message`.
pub fn warning(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Prints each line of `message` after `hint:`.
pub fn hint(message: impl Display) {
    for line in message.to_string().lines() {
        let (start, end) = HINT_COLOUR.get().map_or(("", ""), |colour| (colour, "\x1b[m"));
        note(format_args!("{start}hint:{}{line}{end}", if line.is_empty() { "" } else { " " }));
    }
}

static HINT_COLOUR: OnceLock<String> = OnceLock::new();

/// Has each line of a hint start with the escape sequence `colour`.
pub fn colour_hints(colour: String) {
    HINT_COLOUR.get_or_init(|| colour);
}
