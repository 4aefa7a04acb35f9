//! The texts of `--help` and `--version`.

use std::fmt::Write;

use command::{Error, Output, program_name};

use crate::Spec;

/// Where an option's description starts.
const COLUMN: usize = 30;

impl Spec {
    /// The text of `--help`.
    pub fn help(&self) -> String {
        let mut text = String::new();
        for (index, form) in self.usage.split('\n').enumerate() {
            let lead = if index == 0 { "Usage:" } else { "  or: " };
            let _ = writeln!(text, "{}", format!("{lead} {} {form}", program_name()).trim_end());
        }
        let (summary, notes) = self.about.split_once("\n\n").unwrap_or((self.about, ""));
        let _ = writeln!(text, "{summary}\n");
        let built_in = [("--help", "show this help"), ("--version", "show the version")];
        let built_in =
            built_in.iter().filter(|(name, _)| !self.options.iter().any(|(own, _)| own.ends_with(name)));
        for (spellings, help) in self.options.iter().chain(built_in).filter(|(_, help)| !help.is_empty()) {
            let indent = if spellings.starts_with("--") { "      " } else { "  " };
            let left = format!("{indent}{spellings}  ");
            let _ = writeln!(text, "{left:COLUMN$}{}", help.replace('\n', &format!("\n{:COLUMN$}", "")));
        }
        if !notes.is_empty() {
            let _ = writeln!(text, "\n{notes}");
        }
        text
    }

    /// Prints the help, and returns the silent error that ends the command with status 0.
    pub fn print_help(&self) -> Error {
        print(&self.help())
    }
}

/// Prints the version, and returns the silent error that ends the command with status 0.
pub fn print_version() -> Error {
    print(&format!("{} (Wentle, GNU-compatible) {}\n", program_name(), env!("CARGO_PKG_VERSION")))
}

fn print(text: &str) -> Error {
    Output::stdout().put(text.as_bytes()).err().unwrap_or_else(|| Error::silent(0))
}
