//! What `patch` tells and asks its user.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::PathBuf;

use command::Output;
use linediff::PatchReader;

use super::settings::{IfReversed, Settings};

impl Settings {
    /// Prints a message. A failure to do so must not leave files half patched; it shows at exit.
    pub fn say(&self, text: &str) {
        let _ = match &self.output {
            Some(output) if output.as_os_str() == "-" => io::stderr().write_all(text.as_bytes()),
            _ => Output::stdout().write_all(text.as_bytes()),
        };
    }

    /// Prints a message unless told to be silent.
    pub fn remark(&self, text: &str) {
        if !self.silent {
            self.say(text);
        }
    }

    /// Without a terminal, every answer is empty.
    fn ask(&self, question: &str) -> String {
        self.say(question);
        let mut answer = String::new();
        if io::stdout().is_terminal() && Output::stdout().flush().is_ok() {
            let _ =
                File::open("/dev/tty").and_then(|terminal| BufReader::new(terminal).read_line(&mut answer));
        }
        if answer.is_empty() {
            self.say("\n");
        }
        answer.trim_end().into()
    }

    /// States a sign that the patch is the wrong way round, and decides what to do; never [`IfReversed::Ask`].
    pub fn resolve(&self, sign: &str, is_reversed: bool) -> IfReversed {
        let (verb, doing) = if is_reversed { ("Ignore", "Ignoring") } else { ("Assume", "Assuming") };
        match self.if_reversed {
            IfReversed::Skip => self.remark(&format!("{sign}  Skipping patch.\n")),
            IfReversed::Reverse => self.remark(&format!("{sign}  {doing} -R.\n")),
            IfReversed::Ignore => self.remark(&format!("{sign}  Applying it anyway.\n")),
            IfReversed::Ask if self.ask(&format!("{sign}  {verb} -R? [n] ")).starts_with('y') => {
                return IfReversed::Reverse;
            }
            IfReversed::Ask if self.ask("Apply anyway? [n] ").starts_with('y') => return IfReversed::Ignore,
            IfReversed::Ask => {
                self.remark("Skipping patch.\n");
                return IfReversed::Skip;
            }
        }
        self.if_reversed
    }

    /// Explains that a patch names no file that exists, and asks for one.
    pub fn ask_for_file(&self, reader: &PatchReader, has_names: bool) -> Option<PathBuf> {
        self.remark(&format!("can't find file to patch at input line {}\n", reader.hunks_line()));
        if has_names {
            let hint = if self.strip.is_some() { "used the wrong" } else { "should have used the" };
            self.remark(&format!("Perhaps you {hint} -p or --strip option?\n"));
        }
        if !reader.lead().is_empty() {
            let rule = "-".repeat(26);
            let lead: String =
                reader.lead().iter().map(|line| format!("|{}", String::from_utf8_lossy(line))).collect();
            self.say(&format!("The text leading up to this was:\n{rule}\n{lead}{rule}\n"));
        }
        if self.never_asks {
            self.say("No file to patch.  Skipping patch.\n");
            return None;
        }
        loop {
            let path = PathBuf::from(self.ask("File to patch: "));
            if path.exists() {
                return Some(path);
            }
            if !self.ask("Skip this patch? [y] ").starts_with('n') {
                self.remark("Skipping patch.\n");
                return None;
            }
        }
    }
}
