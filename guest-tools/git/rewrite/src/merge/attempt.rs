//! Trying each strategy in turn. None touches the work tree, so one that fails leaves nothing to undo.

use git_history::Ancestry;
use git_merge::{Merged, merge_commits};
use git_repo::{BString, Error, ObjectId, Result, bstr};
use git_shared::say;

use super::Merge;
use crate::strategy::Strategy;
use crate::work::tree_of;

impl Merge<'_> {
    /// The first clean outcome, or else the one with the fewest conflicts. The `staged` paths rule out any.
    pub(super) fn find_best(
        &self,
        strategies: &[Strategy],
        bases: &[ObjectId],
        staged: &[BString],
    ) -> Result<Option<(Strategy, Merged)>> {
        let mut best: Option<(Strategy, Merged)> = None;
        for (number, &strategy) in strategies.iter().enumerate() {
            if strategies.len() > 1 {
                let again = if number > 0 { "Rewinding the tree to pristine...\n" } else { "" };
                say!(again, "Trying merge strategy ", strategy.name(), "...\n")?;
            }
            let Some(merged) = self.attempt(strategy, bases, staged)? else { continue };
            if merged.is_clean {
                return Ok(Some((strategy, merged)));
            }
            if best.as_ref().is_none_or(|(_, best)| merged.conflicts.len() <= best.conflicts.len()) {
                best = Some((strategy, merged));
            }
        }
        Ok(best)
    }

    fn attempt(&self, strategy: Strategy, bases: &[ObjectId], staged: &[BString]) -> Result<Option<Merged>> {
        let repo = self.repo;
        let refuse = |error: Error| {
            error.report();
            Ok(None)
        };
        let warning = "Your local changes to the following files would be overwritten by merge";
        match strategy {
            _ if staged.is_empty() => {}
            Strategy::Ours => return Ok(None),
            Strategy::Octopus | Strategy::Resolve => {
                return say!("Error: ", warning, "\n    ", bstr::join("\n    ", staged), "\n").map(|()| None);
            }
            _ => {
                return refuse(Error::failure(format_args!(
                    "{warning}:\n  {}",
                    BString::from(bstr::join(" ", staged))
                )));
            }
        }
        let (options, ours) =
            (strategy.options(&repo.config, &self.options.strategy_options)?, tree_of(repo, self.ours)?);
        match (strategy, &self.heads[..]) {
            (Strategy::Ours, _) => Ok(Some(Merged::clean(ours))),
            (Strategy::Octopus, [_]) | (Strategy::Resolve, [_, _, ..]) => Ok(None),
            (Strategy::Octopus, _) => self.octopus(&options),
            (_, [head]) => merge_commits(
                repo,
                &options,
                bases,
                [ours, tree_of(repo, head.commit)?],
                [b"HEAD", &head.name],
            )
            .map(Some),
            _ => refuse(Error::failure("Not handling anything other than two heads merge.")),
        }
    }

    /// Merges the heads one after another. Only the last may have conflicts.
    fn octopus(&self, options: &git_merge::Options) -> Result<Option<Merged>> {
        let (repo, ancestry) = (self.repo, Ancestry::new(self.repo));
        let (mut merged, mut included) = (Merged::clean(tree_of(repo, self.ours)?), vec![self.ours]);
        for head in &self.heads {
            if !merged.is_clean {
                return say!("Automated merge did not work.\nShould not be doing an octopus.\n")
                    .map(|()| None);
            }
            let (bases, theirs) =
                (ancestry.merge_bases(head.commit, &included)?, tree_of(repo, head.commit)?);
            if bases.contains(&head.commit) {
                say!("Already up to date with ", head.name, "\n")?;
            } else if bases == included {
                say!("Fast-forwarding to: ", head.name, "\n")?;
                (merged, included) = (Merged::clean(theirs), vec![head.commit]);
            } else {
                say!("Trying simple merge with ", head.name, "\n")?;
                merged = merge_commits(repo, options, &bases, [merged.tree, theirs], [b"HEAD", &head.name])?;
                if !merged.notes.is_empty() {
                    say!("Simple merge did not work, trying automatic merge.\n")?;
                }
                merged.notes.drain(..).try_for_each(|note| say!(note.text, "\n"))?;
                included.push(head.commit);
            }
        }
        Ok(Some(merged))
    }
}
