//! The list of commands that a rebase, or a series of picks or reverts, works through.

use git_diff::put;
use git_repo::refs::is_valid_name;
use git_repo::{BString, ByteSlice, ObjectId, Repo, Result, report};
use git_shared::message::comment_start;
use git_shared::revision;

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Pick,
    Revert,
    Edit,
    Reword,
    Fixup,
    Squash,
    Exec,
    Break,
    Label,
    Reset,
    Merge,
    UpdateRef,
    Noop,
    Drop,
    /// A blank line, a comment, or a line that makes no sense.
    Comment,
}

/// The name of each, and its letter.
const VERBS: [(Verb, &str, &str); 14] = [
    (Verb::Pick, "pick", "p"),
    (Verb::Revert, "revert", "revert"),
    (Verb::Edit, "edit", "e"),
    (Verb::Reword, "reword", "r"),
    (Verb::Fixup, "fixup", "f"),
    (Verb::Squash, "squash", "s"),
    (Verb::Exec, "exec", "x"),
    (Verb::Break, "break", "b"),
    (Verb::Label, "label", "l"),
    (Verb::Reset, "reset", "t"),
    (Verb::Merge, "merge", "m"),
    (Verb::UpdateRef, "update-ref", "u"),
    (Verb::Noop, "noop", "noop"),
    (Verb::Drop, "drop", "d"),
];

impl Verb {
    pub fn name(self) -> &'static str {
        VERBS.get(self as usize).map_or("", |verb| verb.1)
    }

    /// Whether it changes the commit before it.
    pub fn folds(self) -> bool {
        matches!(self, Self::Fixup | Self::Squash)
    }

    pub fn does_nothing(self) -> bool {
        matches!(self, Self::Noop | Self::Drop | Self::Comment)
    }
}

/// What `fixup` and `merge` do with the message of their commit.
#[derive(Clone, Copy, PartialEq)]
pub enum Reuse {
    /// `-C`
    AsItIs,
    /// `-c`
    Edited,
}

/// One line.
#[derive(Clone)]
pub struct Step {
    pub verb: Verb,
    pub reuse: Option<Reuse>,
    pub commit: Option<ObjectId>,
    /// The rest of the line.
    pub text: BString,
}

/// How a list is written.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    pub short_ids: bool,
    pub short_verbs: bool,
}

fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

impl Step {
    pub fn new(verb: Verb, commit: Option<ObjectId>, text: impl Into<BString>) -> Self {
        Self { verb, reuse: None, commit, text: text.into() }
    }

    /// The step, or what is wrong with `line`.
    fn parse(repo: &Repo, line: &[u8]) -> Result<std::result::Result<Self, String>> {
        let (word, mut rest) = split_word(line.trim_ascii_start());
        if word.is_empty() || word.starts_with(comment_start(repo)) {
            return Ok(Ok(Self::new(Verb::Comment, None, line)));
        }
        let Some(&(verb, name, _)) =
            VERBS.iter().find(|verb| word == verb.1.as_bytes() || word == verb.2.as_bytes())
        else {
            return Ok(Err(format!("invalid command '{}'", word.as_bstr())));
        };
        let (mut step, shown) = (Self::new(verb, None, rest), rest.as_bstr());
        if let (Verb::Fixup | Verb::Merge, [b'-', letter @ (b'C' | b'c'), after @ ..]) = (verb, rest) {
            step.reuse = Some(if *letter == b'C' { Reuse::AsItIs } else { Reuse::Edited });
            rest = after.trim_ascii_start();
        }
        let problem = match verb {
            Verb::Noop | Verb::Break if rest.is_empty() => return Ok(Ok(step)),
            Verb::Noop | Verb::Break => format!("{name} does not accept arguments: '{shown}'"),
            _ if rest.is_empty() => format!("missing arguments for {name}"),
            Verb::Label if rest == b"#" || !is_valid_name(rest) => format!("'{shown}' is not a valid label"),
            Verb::UpdateRef if !is_valid_name(rest) => format!("'{shown}' is not a valid refname"),
            Verb::UpdateRef if !rest.contains(&b'/') => {
                format!("update-ref requires a fully qualified refname e.g. refs/heads/{shown}")
            }
            Verb::Exec | Verb::Label | Verb::Reset | Verb::UpdateRef => return Ok(Ok(step)),
            Verb::Merge if step.reuse.is_none() => return Ok(Ok(step)),
            _ => {
                let (name, text) = split_word(rest);
                (step.commit, step.text) = (revision::commit(repo, name)?, text.into());
                return Ok(step
                    .commit
                    .map(|_| step)
                    .ok_or_else(|| format!("could not parse '{}'", name.as_bstr())));
            }
        };
        Ok(Err(problem))
    }

    pub fn to_line(&self, repo: &Repo, spelling: Spelling) -> Result<Vec<u8>> {
        let mut words: Vec<Vec<u8>> = Vec::new();
        words.extend(
            VERBS
                .get(self.verb as usize)
                .map(|verb| if spelling.short_verbs { verb.2 } else { verb.1 }.into()),
        );
        words.extend(self.reuse.map(|reuse| if reuse == Reuse::AsItIs { "-C" } else { "-c" }.into()));
        if let Some(id) = self.commit {
            words.push(if spelling.short_ids { repo.abbreviate(id)? } else { id.to_string() }.into());
        }
        words.extend((!self.text.is_empty()).then(|| self.text.to_vec()));
        let mut line = words.join(&b' ');
        put!(&mut line, "\n");
        Ok(line)
    }
}

/// The text of a list.
pub fn write<'a>(
    repo: &Repo,
    steps: impl IntoIterator<Item = &'a Step>,
    spelling: Spelling,
) -> Result<Vec<u8>> {
    Ok(steps.into_iter().map(|step| step.to_line(repo, spelling)).collect::<Result<Vec<_>>>()?.concat())
}

/// Reads a list, and says whether all of it makes sense; it reports what does not. One `for_rebase` may pick no merge,
/// and may start with a fixup only if it `has_begun`.
pub fn read(repo: &Repo, text: &[u8], for_rebase: bool, mut has_begun: bool) -> Result<(Vec<Step>, bool)> {
    let (mut steps, mut is_valid) = (Vec::new(), true);
    for (number, line) in (1..).zip(text.lines()) {
        let mut step = Step::parse(repo, line)?;
        if let Ok(Step { verb, commit: Some(id), .. }) = step
            && for_rebase
            && !matches!(verb, Verb::Merge | Verb::Drop)
            && repo.objects.commit(id)?.parents.len() > 1
        {
            step = Err(match verb.folds() {
                true => "cannot squash merge commit into another commit".into(),
                false => format!("'{}' does not accept merge commits", verb.name()),
            });
        }
        let step = step.unwrap_or_else(|problem| {
            report::error(problem);
            report::error(format_args!("invalid line {number}: {}", line.as_bstr()));
            (is_valid, has_begun) = (false, true);
            Step::new(Verb::Comment, None, line)
        });
        if step.verb.folds() && !has_begun {
            report::error(format_args!("cannot '{}' without a previous commit", step.verb.name()));
            is_valid = false;
        }
        has_begun |= !step.verb.does_nothing() && !step.verb.folds();
        steps.push(step);
    }
    Ok((steps, is_valid))
}
