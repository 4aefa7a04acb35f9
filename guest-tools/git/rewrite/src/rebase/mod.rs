//! `git rebase`.
//!
//! It detaches `HEAD` at the new base, works through a list of commands there, and moves the branch only at the end.
//! Everything that it needs to go on is in `rebase-merge`. With `--apply`, `git am` does the work in `rebase-apply`.

mod edit;
mod fold;
mod merges;
mod options;
mod patches;
mod picks;
mod resume;
mod runner;
mod script;
mod start;
mod topology;

use git_repo::refs::{Expect, Target};
use git_repo::{Args, BString, Error, ObjectId, Repo, Result, fatal};
use git_shared::autostash::Autostash;
use git_shared::state::State;
use git_shared::{child, operation, say};

use self::options::Options;
use crate::work::{self, tree_of};

/// The help.
pub const USAGE: &str = "\
Make the commits of a branch again, on another base

usage: git rebase [<options>] [--onto <base> | --keep-base] [<upstream> [<branch>]]
   or: git rebase [<options>] [--onto <base>] --root [<branch>]
   or: git rebase (--continue | --skip | --abort | --quit | --edit-todo | --show-current-patch)

    -i, --interactive, -x <command>, --reschedule-failed-exec, --autosquash, -r, --rebase-merges[=<mode>]
    --update-refs, --fork-point, --reapply-cherry-picks, --no-keep-empty, --empty=(drop|keep|stop), -f, --no-ff
    -s <strategy>, -X <option>, --ignore-whitespace, --rerere-autoupdate, --apply, -C<n>, --whitespace=<action>
    --signoff, --committer-date-is-author-date, --reset-author-date, --no-gpg-sign
    --autostash, --no-verify, -q, -v, --stat

Also: --quiet, --verbose, --no-stat, --force-rebase, --merge, --exec, --strategy, --strategy-option, --verify,
    --ff
";

const RESOLVE_ADVICE: &str = "\
Resolve all conflicts manually, mark them as resolved with
\"git add/rm <conflicted_files>\", then run \"git rebase --continue\".
You can instead skip this commit: run \"git rebase --skip\".
To abort and get back to the state before \"git rebase\", run \"git rebase --abort\".";

const DETACHED: &str = "detached HEAD";

/// What every rebase knows.
struct Rebase<'a> {
    repo: &'a Repo,
    state: State,
    uses_patches: bool,
    /// The full name of the branch, unless `HEAD` was detached.
    branch: Option<BString>,
    onto: ObjectId,
    /// Where the branch was.
    original: ObjectId,
}

/// Runs the command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open_work_tree()?;
    if State::top(repo).has("rebase-apply/applying") {
        return Err(fatal!("It looks like 'git am' is in progress. Cannot rebase."));
    }
    let options = Options::parse(&repo.config, &mut args)?;
    let under_way = [true, false].into_iter().find(|&uses_patches| state_of(repo, uses_patches).exists());
    match (options.action.as_deref(), under_way) {
        (None, None) => start::run(repo, options, args.operands()),
        (None, Some(uses_patches)) => {
            let path = state_of(repo, uses_patches).directory;
            Err(fatal!(
                "It seems that there is already a {} directory, and\n\
                 I wonder if you are in the middle of another rebase.  If that is the\n\
                 case, please try\n\tgit rebase (--continue | --abort | --skip)\n\
                 If that is not the case, please\n\trm -fr \"{}\"\n\
                 and run me again.  I am stopping in case you still have something\nvaluable there.\n",
                path.file_name().unwrap_or_default().display(),
                path.display()
            ))
        }
        (Some(_), None) => Err(fatal!("no rebase in progress")),
        (Some("--quit"), Some(uses_patches)) => {
            let state = state_of(repo, uses_patches);
            Autostash::of_rebase(repo, &state).keep()?;
            remove_state(repo, &state).map(|()| 0)
        }
        (Some(action), Some(uses_patches)) => Rebase::load(repo, uses_patches)?.act(action),
    }
}

fn state_of(repo: &Repo, uses_patches: bool) -> State {
    State::of(repo, if uses_patches { "rebase-apply" } else { "rebase-merge" })
}

/// Removes the labels too.
fn remove_state(repo: &Repo, state: &State) -> Result<()> {
    for name in git_repo::ByteSlice::lines(state.read("refs-to-delete")?.unwrap_or_default().as_slice()) {
        repo.delete_ref(name, Expect::Any)?;
    }
    state.destroy()
}

impl<'a> Rebase<'a> {
    fn new(
        repo: &'a Repo,
        uses_patches: bool,
        branch: Option<BString>,
        onto: ObjectId,
        original: ObjectId,
    ) -> Self {
        Self { repo, state: state_of(repo, uses_patches), uses_patches, branch, onto, original }
    }

    fn load(repo: &'a Repo, uses_patches: bool) -> Result<Self> {
        let state = state_of(repo, uses_patches);
        let unreadable =
            |name| Error::failure(format_args!("could not read '{}'", state.path(name).display()));
        let branch = state.line("head-name")?.ok_or_else(|| unreadable("head-name"))?;
        let [onto, original] =
            ["onto", "orig-head"].map(|name| state.id(name)?.ok_or_else(|| unreadable(name)));
        Ok(Self::new(repo, uses_patches, branch.starts_with(b"refs/").then_some(branch), onto?, original?))
    }

    fn save(&self) -> Result<()> {
        std::fs::create_dir_all(&self.state.directory)?;
        self.state.write_line("head-name", self.name())?;
        self.state.write_id("onto", self.onto)?;
        self.state.write_id("orig-head", self.original)
    }

    fn name(&self) -> BString {
        self.branch.clone().unwrap_or_else(|| DETACHED.into())
    }

    fn autostash(&self) -> Autostash<'a> {
        Autostash::of_rebase(self.repo, &self.state)
    }

    /// What a log calls one `step` of this rebase.
    fn action(&self, step: &str) -> Vec<u8> {
        [work::reflog_action("rebase").as_slice(), b" (", step.as_bytes(), b")"].concat()
    }

    fn reason(&self, step: &str, what: &[u8]) -> Vec<u8> {
        [&self.action(step)[..], b": ", what].concat()
    }

    fn act(&self, action: &str) -> Result<u8> {
        let repo = self.repo;
        match action {
            "--edit-todo" if self.uses_patches => {
                return Err(fatal!("The --edit-todo action can only be used during interactive rebase."));
            }
            "--edit-todo" => return edit::again(self).map(|()| 0),
            "--show-current-patch" => return child::status(&mut child::git(["show", "REBASE_HEAD", "--"])),
            "--abort" => return self.abort().map(|()| 0),
            "--skip" => {
                crate::rerere::clear(repo)?;
                work::discard_to(repo, repo.head_tree()?, || operation::finish(repo))?;
            }
            _ if work::has_unstaged(repo, &repo.index()?)? => {
                for stages in repo.index()?.by_path().filter(|stages| stages[0].stage != 0) {
                    say!(stages[0].path, ": needs merge\n")?;
                }
                return say!(
                    "You must edit all merge conflicts and then\nmark them as resolved using git add\n"
                )
                .map(|()| 1);
            }
            _ => {}
        }
        if self.uses_patches { patches::resume(self, action) } else { resume::run(self) }
    }

    fn abort(&self) -> Result<()> {
        let repo = self.repo;
        crate::rerere::clear(repo)?;
        let name = self.branch.clone().unwrap_or_else(|| self.original.to_string().into());
        let reason = self.reason("abort", &[b"returning to ", name.as_slice()].concat());
        let go_back = || {
            match &self.branch {
                Some(branch) => {
                    repo.update_ref(branch, self.original, Expect::Any, &reason)?;
                    repo.set_ref(b"HEAD", &Target::Symbolic(branch.clone()), Some(&reason))?;
                }
                None => repo.set_ref(b"HEAD", &Target::Direct(self.original), Some(&reason))?,
            }
            operation::finish(repo)
        };
        work::discard_to(repo, tree_of(repo, self.original)?, go_back)
            .map_err(|error| work::because(&error, fatal!("could not move back to {}", self.original)))?;
        self.clean_up()
    }

    /// Moves the branch to where `HEAD` has got, and puts `HEAD` on it.
    fn return_to_branch(&self) -> Result<()> {
        let (repo, head) = (self.repo, self.repo.refs.head()?.id);
        let Some((branch, head)) = self.branch.as_ref().zip(head) else { return Ok(()) };
        let reason = self.reason("finish", &[branch, format!(" onto {}", self.onto).as_bytes()].concat());
        // A rebase that was killed just here has moved it already.
        if repo.refs.resolve(branch)? != Some(head) {
            repo.update_ref(branch, head, Expect::Value(Some(self.original)), &reason)?;
        }
        let reason = self.reason("finish", &[b"returning to ", branch.as_slice()].concat());
        repo.set_ref(b"HEAD", &Target::Symbolic(branch.clone()), Some(&reason))
    }

    fn clean_up(&self) -> Result<()> {
        State::top(self.repo).remove(&["REBASE_HEAD", "AUTO_MERGE"])?;
        self.autostash().apply()?;
        remove_state(self.repo, &self.state)
    }

    /// Ends a rebase that has changed nothing yet, because of `error`.
    fn give_up(&self, error: &Error) -> Result<u8> {
        let status = error.report();
        self.clean_up().map(|()| status)
    }
}
