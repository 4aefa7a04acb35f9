//! Keeps the changes that concern some text: `-S` and `-G`.

use git_repo::{BString, Result, fatal};
use posix_regex::{Regex, Syntax};

use crate::text::{Comparison, chomp, lines};
use crate::{Change, Differ};

/// What the user looks for.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    pub text: Option<BString>,
    /// `-G`: in the lines that changed. Otherwise, in how often the file has it.
    pub in_lines: bool,
    pub is_regex: bool,
    pub ignore_case: bool,
    /// One change that qualifies keeps all the others.
    pub keeps_all: bool,
}

pub struct Pickaxe {
    regex: Regex,
    in_lines: bool,
}

impl Pickaxe {
    pub fn new(wanted: &Wanted) -> Result<Option<Self>> {
        let Some(text) = &wanted.text else { return Ok(None) };
        if wanted.in_lines && wanted.is_regex {
            return Err(fatal!("options '-G' and '--pickaxe-regex' cannot be used together"));
        }
        let syntax = if wanted.in_lines || wanted.is_regex { Syntax::Extended } else { Syntax::Fixed };
        let options =
            posix_regex::Options { ignore_case: wanted.ignore_case, ..crate::text::regex_options(syntax) };
        let regex = Regex::new(text, options).map_err(|error| fatal!("invalid regex: {error}"))?;
        Ok(Some(Self { regex, in_lines: wanted.in_lines }))
    }

    pub fn finds(&self, differ: &Differ, change: &Change) -> Result<bool> {
        if change.old.has_content_of(&change.new) {
            return Ok(false);
        }
        let pair = differ.load(change, true)?;
        let [old, new] = [&pair.old, &pair.new].map(|content| self.regex.find_iter(content).count());
        if !self.in_lines || old + new == 0 {
            return Ok(old != new);
        }
        let (old, new) = (lines(&pair.old), lines(&pair.new));
        let mut edits =
            Comparison { ignore_indentation: true, ..Comparison::default() }.edits(&old, &new).into_iter();
        let is_match = |line: &&[u8]| self.regex.is_match(chomp(line));
        Ok((!pair.is_binary || differ.options.is_text)
            && edits.any(|edit| old[edit.old].iter().chain(&new[edit.new]).any(is_match)))
    }
}
