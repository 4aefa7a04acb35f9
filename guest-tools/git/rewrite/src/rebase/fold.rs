//! The message of commits that are being folded into one.
//!
//! `message-squash` gathers all their messages, with those that are to be dropped as comments. `message-fixup` holds
//! the one that is to stay, for as long as there is just one and no editor is needed.

use git_diff::put;
use git_diff::text::is_blank;
use git_history::message::skip_blank_lines;
use git_repo::{BString, ByteSlice, Result, Role, Signature};
use git_shared::message::{self, comment_start, commented};

use super::runner::Runner;
use crate::replay::Source;
use crate::todo::{Reuse, Step, Verb};

/// The message for the commit so far.
pub struct Folded {
    pub text: BString,
    pub is_edited: bool,
}

fn heading(number: usize, is_kept: bool) -> String {
    match (number, is_kept) {
        (1, true) => "This is the 1st commit message:".into(),
        (1, false) => "The 1st commit message will be skipped:".into(),
        (_, true) => format!("This is the commit message #{number}:"),
        (_, false) => format!("The commit message #{number} will be skipped:"),
    }
}

impl Runner<'_> {
    /// The lines of `current-fixups`: a verb and a commit for each that has been folded in.
    pub fn folded(&self) -> Result<Vec<BString>> {
        Ok(self.state.read("current-fixups")?.unwrap_or_default().lines().map(BString::from).collect())
    }

    pub fn forget_folded(&self) -> Result<()> {
        self.state.remove(&["message-fixup", "message-squash", "current-fixups"])
    }

    /// Adds the message of `source`, which `step` folds into `HEAD`.
    pub fn fold_message(&self, step: &Step, source: &Source) -> Result<Folded> {
        let (repo, state, mut folded) = (self.repo, self.state, self.folded()?);
        let comment = |text: String| commented(repo, text.as_bytes());
        let has_squash = folded.iter().any(|line| line.starts_with(b"squash"));
        let replaces = step.reuse.is_some() && !has_squash;
        let (number, body) = (folded.len() + 2, &source.commit.message);

        let mut text = BString::from(comment(format!("This is a combination of {number} commits.")));
        if folded.is_empty() {
            let first =
                git_history::Encoding::of_commits(&repo.config).read_commit(repo, self.head()?)?.message;
            let first = skip_blank_lines(&first);
            state.write("message-fixup", first)?;
            let shown = if replaces { commented(repo, first) } else { first.into() };
            put!(&mut text, comment(heading(1, !replaces)), "\n", shown);
        } else {
            let old = state.read("message-squash")?.unwrap_or_default();
            let old = old
                .split_once_str("\n")
                .filter(|_| old.starts_with(comment_start(repo)))
                .map_or(&old[..], |parts| parts.1);
            text.extend(if replaces { self.all_skipped(old, number) } else { old.into() });
        }

        let is_kept = step.verb == Verb::Squash || step.reuse.is_some();
        put!(&mut text, "\n", comment(heading(number, is_kept)), "\n");
        let is_pointer = body.starts_with(b"amend!")
            || (step.verb == Verb::Squash || has_squash)
                && (body.starts_with(b"squash!") || body.starts_with(b"fixup!"));
        let title = body
            .lines_with_terminator()
            .take_while(|line| is_pointer && !is_blank(line))
            .map(<[u8]>::len)
            .sum();
        let (dropped, kept) = body.split_at(if is_kept { title } else { body.len() });
        let mut kept = BString::from(kept);
        if replaces && self.settings.sign_off {
            message::sign_off(repo, &mut kept, &Signature::current(Role::Committer, &repo.config)?);
        }
        put!(&mut text, commented(repo, dropped), kept);
        match step.reuse {
            Some(Reuse::AsItIs) if replaces && state.has("message-fixup") => {
                state.write("message-fixup", skip_blank_lines(&kept))?
            }
            _ if is_kept => state.remove(&["message-fixup"])?,
            _ => {}
        }
        state.write("message-squash", &text)?;
        folded.push(format!("{} {}", step.verb.name(), source.commit.id).into());
        state.write("current-fixups", git_repo::bstr::join("\n", folded))?;

        Ok(match state.read("message-fixup")? {
            _ if self.folds_next() => Folded { text, is_edited: false },
            Some(text) => Folded { text, is_edited: false },
            None => Folded { text, is_edited: true },
        })
    }

    /// The gathered `text`, with all of its fewer than `count` messages made comments.
    fn all_skipped(&self, text: &[u8], count: usize) -> Vec<u8> {
        let repo = self.repo;
        let comment = |number, is_kept| commented(repo, heading(number, is_kept).as_bytes());
        let headings: Vec<_> =
            (1..count).flat_map(|number| [true, false].map(|is_kept| comment(number, is_kept))).collect();
        let (lines, mut out) = (text.lines_with_terminator().collect::<Vec<_>>(), Vec::new());
        let heading_at = |at: usize| headings.iter().position(|heading| lines.get(at) == Some(&&heading[..]));
        for (at, line) in lines.iter().enumerate() {
            let is_gap = *line == b"\n" && heading_at(at + 1).or(heading_at(at.saturating_sub(1))).is_some();
            match heading_at(at) {
                Some(found) => out.extend(comment(found / 2 + 1, false)),
                None if is_gap || line.starts_with(comment_start(repo)) => out.extend(*line),
                None => out.extend(commented(repo, line)),
            }
        }
        out
    }
}
