//! The steps that give history its shape: `label`, `reset` and `merge`.

use git_history::Ancestry;
use git_repo::refs::{self, Expect};
use git_repo::{
    BString, ByteSlice, EMPTY_TREE, Error, ObjectId, Result, Role, Signature, bstr, report, signals,
};
use git_shared::state::State;
use git_shared::transition::Purpose;
use git_shared::{child, revision, three_way};

use super::runner::{Next, Runner};
use crate::replay::{self, Source};
use crate::strategy::Strategy;
use crate::todo::{Reuse, Step};
use crate::work::{self, tree_of};

const LABELS: &str = "refs/rewritten/";
/// What `reset` takes to start a history with no parent.
pub const NEW_ROOT: &str = "[new root]";

impl Runner<'_> {
    pub fn label(&self, step: &Step) -> Result<Next> {
        let name = refs::qualify(LABELS, &step.text);
        self.state.append("refs-to-delete", [&name[..], b"\n"].concat())?;
        self.repo.update_ref(
            &name,
            self.head()?,
            Expect::Any,
            format!("rebase (label) '{}'", step.text).as_bytes(),
        )?;
        self.tick_off(step).map(|()| Next::Step)
    }

    /// The commit that `label` names, and the name that git knows it by.
    fn look_up(&self, label: &[u8]) -> Result<(ObjectId, BString)> {
        let name = refs::qualify(LABELS, label);
        if let Some(id) = self.repo.refs.resolve(&name)? {
            return Ok((id, name));
        }
        let id = revision::commit(self.repo, label)?;
        Ok((
            id.ok_or_else(|| Error::failure(format_args!("could not resolve '{}'", label.as_bstr())))?,
            label.into(),
        ))
    }

    pub fn reset(&self, step: &Step) -> Result<Next> {
        let repo = self.repo;
        let (label, id) = match (step.text.starts_with(NEW_ROOT.as_bytes()), self.state.id("squash-onto")?) {
            (true, Some(id)) => (NEW_ROOT.as_bytes(), id),
            (true, None) => {
                let person = Signature::current(Role::Committer, &repo.config)?;
                let id = repo.objects.write_commit(EMPTY_TREE, &[], [&person, &person], b"")?;
                self.state.write_id("squash-onto", id).map(|()| (NEW_ROOT.as_bytes(), id))?
            }
            (false, _) => {
                let label = step.text.split(u8::is_ascii_whitespace).next().unwrap_or_default();
                (label, self.look_up(label)?.0)
            }
        };
        work::advance(repo, [repo.head_tree()?, tree_of(repo, id)?], Purpose::Checkout, || {
            repo.update_ref(
                b"HEAD",
                id,
                Expect::Any,
                &self.rebase.reason("reset", &[b"'", label, b"'"].concat()),
            )?;
            self.tick_off(step)
        })?;
        Ok(Next::Step)
    }

    pub fn merge(&self, step: &Step) -> Result<Next> {
        let (repo, head) = (self.repo, self.head()?);
        let (labels, title) = step.text.split_once_str(" # ").unwrap_or((&step.text, b""));
        let labels: Vec<_> =
            labels.split(u8::is_ascii_whitespace).filter(|label| !label.is_empty()).collect();
        let others = labels.iter().map(|label| self.look_up(label)).collect::<Result<Vec<_>>>()?;
        let parents: Vec<_> = [head].into_iter().chain(others.iter().map(|other| other.0)).collect();
        let original = step.commit.map(|id| Source::new(repo, id, Some(1))).transpose()?;
        let index = replay::unchanged_index(repo, "rebase")?;

        let same = match (&original, &others[..]) {
            (_, [(only, _)]) if self.state.id("squash-onto")? == Some(head) => Some(*only),
            (Some(Source { commit, .. }), _)
                if self.settings.allows_fast_forward && commit.parents == parents =>
            {
                Some(commit.id)
            }
            _ => None,
        };
        if let Some(id) = same {
            replay::fast_forward(repo, id, "rebase")?;
            self.tick_off(step)?;
            return self.conclude_merge(step, step.reuse == Some(Reuse::Edited));
        }
        let (author, text) = match &original {
            Some(source) => (source.commit.author.clone(), source.commit.message.clone()),
            None => {
                let kind = git_shared::plural(labels.len(), "Merge branch '", "Merge branches '");
                let usual = [kind.as_bytes(), &bstr::join(" ", &labels), b"'"].concat();
                (
                    Signature::current(Role::Author, &repo.config)?,
                    [if title.is_empty() { &usual } else { title }, b"\n"].concat().into(),
                )
            }
        };
        self.save_author(&author)?;
        let deferral = signals::defer();
        let (tree, is_clean) = match &others[..] {
            [] => return Err(Error::failure(format_args!("nothing to merge: '{}'", step.text))),
            [(other, name)] => {
                let (bases, ours) = (Ancestry::new(repo).merge_bases(head, &[*other])?, tree_of(repo, head)?);
                if bases.first() == Some(other) {
                    return self.tick_off(step).and_then(|()| self.conclude_merge(step, false));
                }
                let merged = match self.settings.strategy {
                    Some(Strategy::Ours) => git_merge::Merged::clean(ours),
                    _ => {
                        let (options, sides) =
                            (self.settings.merge_options(repo)?, [ours, tree_of(repo, *other)?]);
                        git_merge::merge_commits(repo, &options, &bases, sides, [b"HEAD", name])?
                    }
                };
                replay::check_out(
                    repo,
                    &self.settings,
                    (index, ours),
                    &merged,
                    &text,
                    Some(("MERGE_HEAD", *other)),
                )?;
                State::top(repo).write("MERGE_MODE", "no-ff")?;
                if !merged.is_clean {
                    three_way::print_notes(repo, &merged)?;
                }
                (merged.tree, merged.is_clean)
            }
            _ => {
                let mut merge =
                    child::git(["merge", "-s", "octopus", "--no-ff", "--no-commit", "--no-autostash"]);
                child::run(
                    merge
                        .args(others.iter().map(|other| other.0.to_string()))
                        .stderr(std::process::Stdio::null()),
                )
                .or_else(|error| if State::top(repo).has("MERGE_HEAD") { Ok(()) } else { Err(error) })?;
                let index = repo.index()?;
                (repo.objects.write_tree(&index.files())?, !index.has_conflicts())
            }
        };
        self.state.write("message", &text)?;
        self.tick_off(step)?;
        drop(deferral);
        if !is_clean {
            crate::rerere::after_conflict(repo, self.settings.stages_resolutions)?;
            return match &original {
                Some(source) => self.stop_short(step, source),
                None => {
                    report::note(format_args!("Could not merge {}", step.text));
                    Ok(Next::Stop(1))
                }
            };
        }
        self.new_commit(tree, parents, author, text)?.record(repo, &self.rebase.action("merge"))?;
        State::top(repo).remove(&["MERGE_HEAD", "MERGE_MODE"])?;
        self.state.remove(&["message"])?;
        self.conclude_merge(step, step.reuse != Some(Reuse::AsItIs))
    }

    fn conclude_merge(&self, step: &Step, is_edited: bool) -> Result<Next> {
        if is_edited && !self.run_commit(self.git_commit("merge")?.arg("--amend"), true)? {
            return Ok(Next::Stop(1));
        }
        step.commit.map(|id| self.note_rewritten(id)).transpose()?;
        Ok(if is_edited { Next::Reload } else { Next::Step })
    }
}
