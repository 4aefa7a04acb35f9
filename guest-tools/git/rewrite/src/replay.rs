//! Making one commit's change again on top of `HEAD`, or undoing it.

use git_diff::put;
use git_history::message::skip_blank_lines;
use git_merge::Merged;
use git_repo::refs::Expect;
use git_repo::{
    BString, ByteSlice, Commit, Error, Index, ObjectId, Repo, Result, Role, Signature, paths, process,
    report, signals,
};
use git_shared::message::{self, Cleanup};
use git_shared::state::State;
use git_shared::transition::Purpose;
use git_shared::{hooks, operation, three_way};

use crate::strategy::Strategy;
use crate::work::{self, tree_of};

/// What becomes of a commit whose change is there already.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Redundant {
    #[default]
    Stop,
    Drop,
    Keep,
}

impl Redundant {
    /// Reads the value of `--empty`.
    pub fn parse(name: &[u8]) -> Option<Self> {
        match &name.to_ascii_lowercase()[..] {
            b"stop" | b"ask" => Some(Self::Stop),
            b"drop" => Some(Self::Drop),
            b"keep" => Some(Self::Keep),
            _ => None,
        }
    }
}

/// The options that `cherry-pick`, `revert` and `rebase` share.
#[derive(Clone, Default)]
pub struct Settings {
    pub strategy: Option<Strategy>,
    pub strategy_options: Vec<BString>,
    pub stages_resolutions: Option<bool>,
    pub sign_off: bool,
    pub no_sign: bool,
    pub allows_fast_forward: bool,
    /// Whether a commit that was empty from the start is kept.
    pub allows_empty: bool,
    pub redundant: Redundant,
    pub cleanup: Option<BString>,
}

impl Settings {
    /// Acts on `flag` if all three commands have it, and returns whether they do.
    pub fn take(&mut self, flag: &str, args: &mut git_repo::Args) -> Result<bool> {
        match flag {
            "--strategy" => self.strategy = Some(Strategy::parse(&args.value()?)?),
            "-X" | "--strategy-option" => self.strategy_options.push(args.value()?),
            "--rerere-autoupdate" | "--no-rerere-autoupdate" => {
                self.stages_resolutions = Some(flag == "--rerere-autoupdate")
            }
            "--signoff" | "--no-signoff" => self.sign_off = flag == "--signoff",
            "--no-gpg-sign" => self.no_sign = true,
            "--allow-empty-message" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn merge_options(&self, repo: &Repo) -> Result<git_merge::Options> {
        self.strategy.unwrap_or(Strategy::Ort).options(&repo.config, &self.strategy_options)
    }

    /// How a message that nobody edits is tidied.
    pub fn cleanup(&self, repo: &Repo) -> Result<Cleanup> {
        match self.cleanup.as_ref().map(|mode| mode.as_bstr()).or(repo.config.string("commit.cleanup")) {
            Some(mode) => Cleanup::parse(mode, true),
            None => Ok(if self.sign_off { Cleanup::Whitespace } else { Cleanup::Verbatim }),
        }
    }
}

/// A commit, as a change to one of its parents.
pub struct Source {
    pub commit: Commit,
    pub parent: Option<ObjectId>,
    pub short_id: String,
    /// The first line of its message.
    pub title: BString,
}

impl Source {
    /// `mainline` counts the parents of a merge from one.
    pub fn new(repo: &Repo, id: ObjectId, mainline: Option<usize>) -> Result<Self> {
        let mut commit = git_history::Encoding::of_commits(&repo.config).read_commit(repo, id)?;
        commit.message = skip_blank_lines(&commit.message).into();
        let parent =
            match (&commit.parents[..], mainline) {
                ([], _) => None,
                ([parent], None) => Some(*parent),
                (_, None) => {
                    return Err(Error::failure(format_args!(
                        "commit {id} is a merge but no -m option was given."
                    )));
                }
                (parents, Some(number)) => Some(*parents.get(number - 1).ok_or_else(|| {
                    Error::failure(format_args!("commit {id} does not have parent {number}"))
                })?),
            };
        let title = commit.message.lines().next().unwrap_or_default().into();
        Ok(Self { commit, parent, short_id: repo.abbreviate(id)?, title })
    }

    /// What conflict markers call it.
    pub fn label(&self) -> Vec<u8> {
        [self.short_id.as_bytes(), b" (", &self.title, b")"].concat()
    }

    /// Merges its change, or the opposite one, into the tree `ours`.
    pub fn merge(
        &self,
        repo: &Repo,
        settings: &Settings,
        ours: ObjectId,
        is_reverted: bool,
    ) -> Result<Merged> {
        if settings.strategy == Some(Strategy::Ours) {
            return Ok(Merged::clean(ours));
        }
        let label = self.label();
        let parent_label =
            self.parent.map_or(b"(empty tree)".into(), |_| [b"parent of ", &label[..]].concat());
        let (mut trees, mut labels) =
            ([tree_of(repo, self.parent)?, ours, self.commit.tree], [&parent_label[..], b"HEAD", &label]);
        if is_reverted {
            trees.reverse();
            labels.reverse();
        }
        git_merge::merge_trees(repo, &settings.merge_options(repo)?, trees, labels)
    }

    /// What to do with it now that it has changed nothing.
    pub fn fate_if_void(&self, repo: &Repo, settings: &Settings) -> Result<Redundant> {
        if self.commit.tree == tree_of(repo, self.commit.parents.first().copied())? {
            return Ok(if settings.allows_empty { Redundant::Keep } else { Redundant::Stop });
        }
        if settings.redundant == Redundant::Drop {
            State::top(repo).remove(&["CHERRY_PICK_HEAD", "MERGE_MSG", "AUTO_MERGE"])?;
            report::note(format_args!(
                "dropping {} {} -- patch contents already upstream",
                self.commit.id, self.title
            ));
        }
        Ok(settings.redundant)
    }
}

/// The index, which must be as `HEAD` has it before `command` can go on.
pub fn unchanged_index(repo: &Repo, command: &str) -> Result<Index> {
    let index = repo.edit_index()?;
    if index.has_conflicts() {
        operation::report_unmerged(
            repo,
            &format!("{}{}ing", command[..1].to_uppercase(), command[1..].trim_end_matches('e')),
        );
    } else if !work::staged_paths(repo, &index)?.is_empty() {
        report::error(format_args!("your local changes would be overwritten by {command}."));
        if repo.config.wants_advice("commitBeforeMerge") {
            report::hint("commit your changes or stash them to proceed.");
        }
    } else {
        return Ok(index);
    }
    Err(Error::silent(1))
}

/// Takes the files from `ours` to what was `merged`. It leaves `message` for the commit, and the file `marker` that
/// names the commit that is being applied.
pub fn check_out(
    repo: &Repo,
    settings: &Settings,
    (mut index, ours): (Index, ObjectId),
    merged: &Merged,
    message: &[u8],
    marker: Option<(&str, ObjectId)>,
) -> Result<()> {
    let (_deferral, mut text) = (signals::defer(), message.to_vec());
    if !merged.is_clean {
        put!(&mut text, message::list_conflicts(repo, &merged.conflicts, settings.cleanup(repo)?));
    }
    let updated = three_way::check_out(repo, &mut index, ours, merged)?;
    State::top(repo).write("MERGE_MSG", text)?;
    marker.map(|(name, id)| work::mark(repo, name, id)).transpose()?;
    index.save(repo)?;
    updated.finish()
}

/// Moves `HEAD` on to its child `id`, for `command`.
pub fn fast_forward(repo: &Repo, id: ObjectId, command: &str) -> Result<()> {
    let head = repo.refs.head()?.id;
    work::advance(repo, [tree_of(repo, head)?, tree_of(repo, id)?], Purpose::Merge, || {
        repo.update_ref(b"HEAD", id, Expect::Value(head), format!("{command}: fast-forward").as_bytes())
    })
}

/// A commit that is made without the user.
pub struct NewCommit {
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    pub author: Signature,
    /// When it is committed, if not now.
    pub time: Option<git_repo::Time>,
    pub message: BString,
    pub cleanup: Cleanup,
}

impl NewCommit {
    /// Makes it `HEAD`. The log of that has `action` before its title.
    pub fn record(mut self, repo: &Repo, action: &[u8]) -> Result<ObjectId> {
        let (state, head) = (State::top(repo), repo.refs.head()?.id);
        if hooks::exists(repo, "prepare-commit-msg") {
            state.write("COMMIT_EDITMSG", &self.message)?;
            let path = state.path("COMMIT_EDITMSG");
            work::run_commit_hook(repo, "prepare-commit-msg", &[paths::bytes(&path), b"message"], false)
                .map_err(|_| Error::failure("'prepare-commit-msg' hook failed"))?;
            self.message = state.read("COMMIT_EDITMSG")?.unwrap_or_default();
        }
        let (message, mut committer) =
            (self.cleanup.apply(repo, &self.message), Signature::current(Role::Committer, &repo.config)?);
        committer.time = self.time.unwrap_or(committer.time);
        let id = repo.objects.write_commit(self.tree, &self.parents, [&self.author, &committer], &message)?;
        let deferral = signals::defer();
        repo.update_ref(
            b"HEAD",
            id,
            Expect::Value(head),
            &[action, b": ", message.lines().next().unwrap_or_default()].concat(),
        )?;
        state.remove(&["CHERRY_PICK_HEAD", "MERGE_MSG"])?;
        drop(deferral);
        // It cannot undo the commit.
        let _ = work::run_commit_hook(repo, "post-commit", &[], false);
        Ok(id)
    }
}

/// Keeps `author` in the file `author-script`, as assignments for a shell.
pub fn save_author(state: &State, author: &Signature, date: &[u8]) -> Result<()> {
    let mut text = Vec::new();
    for (field, value) in [("NAME", &author.name[..]), ("EMAIL", &author.email), ("DATE", date)] {
        put!(&mut text, "GIT_AUTHOR_", field, "=", process::shell_quote(value), "\n");
    }
    state.write("author-script", text)
}

/// The name, address and date that [`save_author`] kept.
pub fn saved_author(state: &State) -> Result<Option<[BString; 3]>> {
    let words = process::split_words(&state.read("author-script")?.unwrap_or_default()).unwrap_or_default();
    let value = |field: &str| {
        words.iter().find_map(|word| word.strip_prefix(format!("GIT_AUTHOR_{field}=").as_bytes()))
    };
    Ok(match (value("NAME"), value("EMAIL"), value("DATE"), words.len()) {
        (Some(name), Some(email), Some(date), 3) => Some([name, email, date].map(BString::from)),
        _ => None,
    })
}
