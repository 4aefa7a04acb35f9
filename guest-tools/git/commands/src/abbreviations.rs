//! Long options that have been shortened.
//!
//! A command knows its options only by matching them, and its help is the one list of them. So when it meets one that it
//! does not know, which is before it has done anything, it starts again with the only listed option that begins so.

use git_repo::{Args, BString, Error, Result};

use crate::help;
use crate::table::Command;

/// The commands for which git allows no short forms, and those that act on each option as they meet it.
const EXEMPT: &str =
    "diff diff-files diff-index diff-tree log rev-list rev-parse show update-index whatchanged";

/// Runs `command` on `words`.
pub fn run(command: &Command, mut words: Vec<BString>) -> Result<u8> {
    let (start, mut tried) = (std::env::current_dir(), Vec::new());
    loop {
        let error = match (command.run)(Args::new(command.name, words.clone())) {
            Err(error) => error,
            done => return done,
        };
        let flag = match error.unknown_flag() {
            Some("-h") => return help::show(command).map(|()| 129),
            // What a shell's completion asks.
            Some("--git-completion-helper" | "--git-completion-helper-all") => {
                return git_shared::say!(completions(command.usage, "--").join(" "), "\n").map(|()| 0);
            }
            Some(flag) if flag.len() > 2 && !EXEMPT.split(' ').any(|name| name == command.name) => flag,
            _ => return Err(error),
        };
        let full = match &completions(command.usage, flag)[..] {
            [full] if !tried.contains(full) => full.clone(),
            [first, second, ..] => {
                return Err(Error::usage(format_args!(
                    "ambiguous option: {} (could be {first} or {second})",
                    &flag[2..]
                )));
            }
            _ => return Err(error),
        };
        let is_meant =
            |word: &&mut BString| matches!(word.strip_prefix(flag.as_bytes()), Some([] | [b'=', ..]));
        // Of several, one may be another option's value.
        let [word] = &mut words.iter_mut().filter(is_meant).collect::<Vec<_>>()[..] else {
            return Err(error);
        };
        word.splice(..flag.len(), full.bytes());
        tried.push(full);
        start.as_ref().map_or(Ok(()), std::env::set_current_dir)?;
    }
}

/// The long options in `usage` that begin with `start`. There are none if it is a whole one itself.
fn completions(usage: &str, start: &str) -> Vec<String> {
    let texts = [usage.replace("[no-]", ""), usage.replace("[no-]", "no-")];
    let words = texts.iter().flat_map(|text| text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-'));
    let mut found: Vec<_> =
        words.filter(|word| word.len() > 2 && word.starts_with(start)).map(String::from).collect();
    found.sort();
    found.dedup();
    if found.iter().any(|word| word == start) { Vec::new() } else { found }
}
