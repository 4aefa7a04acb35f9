//! Moving `HEAD` to another branch or commit, for `switch` and `checkout`.

use std::collections::HashSet;

use git_diff::compare::WorkFiles;
use git_history::{Ancestry, Queue};
use git_repo::refs::{self, HEADS, REMOTES, Target};
use git_repo::{Args, BString, ByteSlice, EMPTY_TREE, Error, Head, Index, Kind, NULL_ID, ObjectId, Pathspec};
use git_repo::{Entry, Repo, Result, fatal, report, signals};

use super::branches::{self, Divergence, Track, Upstream};
use super::transition::{Purpose, Transition, files_of};
use super::update::Updated;
use super::{carry, hooks, operation, plural, revision, say, three_way};

const DETACHED_ADVICE: &str = "\
You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false
";

/// How many of the commits that are left behind a warning lists.
const ORPHANS_SHOWN: usize = 4;

/// How a branch is to be made.
#[derive(Clone, Copy, PartialEq)]
pub enum Creation {
    /// It must not exist.
    New,
    /// It may exist already.
    Forced,
    /// It starts with no commit.
    Orphan,
}

/// Where the user wants to go.
pub struct Destination {
    /// As messages and the log call it.
    pub name: BString,
    /// The commit.
    pub id: ObjectId,
    /// The full name, if it is a local branch.
    pub branch: Option<BString>,
}

/// What happens to the files and the index.
struct Changes {
    index: Index,
    transition: Transition,
    /// What is then to be staged, if that is not what the files are.
    staged: Option<Vec<Entry>>,
}

/// Where `HEAD` is going.
struct Plan {
    /// The user's name for the commit.
    start: BString,
    /// The commit, unless there is none yet.
    id: Option<ObjectId>,
    /// The full name of the branch to be on.
    branch: Option<BString>,
    /// Whether a branch that is to be made was there already.
    existed: bool,
    /// What such a branch is to follow.
    upstream: Option<Upstream>,
}

/// How to move `HEAD`.
#[derive(Default)]
pub struct Switch {
    /// The short name of a branch to make.
    pub create: Option<(BString, Creation)>,
    /// Whether to leave `HEAD` on no branch.
    pub detach: bool,
    /// Whether to throw local changes away.
    pub force: bool,
    /// Whether to say nothing.
    pub quiet: bool,
    /// What a new branch follows.
    pub track: Track,
    /// Whether a remote's branch is taken for a missing local one, if the user has chosen.
    pub guesses: Option<bool>,
    /// Whether local changes are merged into the new files, if they cannot just be carried along.
    pub merges: bool,
    /// Whether a new branch gets a log even if branches have none.
    pub starts_log: bool,
    /// Whether an ignored file may not be overwritten either.
    pub keeps_ignored: bool,
    /// Whether a branch may be checked out twice.
    pub ignore_other_worktrees: bool,
    /// Whether the command is `switch`, whose orphan branches start with no files.
    pub is_switch: bool,
}

impl Switch {
    /// Acts on `flag` if both commands have it, and returns whether they do.
    pub fn take(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "--orphan" => self.ask_to_create(args.value()?, Creation::Orphan)?,
            "-d" | "--detach" => self.detach = true,
            "-f" | "--force" => self.force = true,
            "-q" | "--quiet" => self.quiet = true,
            "-t" | "--track" => self.track = Track::parse(args.optional_value())?,
            "--no-track" => self.track = Track::Never,
            "--guess" | "--no-guess" => self.guesses = Some(flag == "--guess"),
            "--overwrite-ignore" | "--no-overwrite-ignore" => self.keeps_ignored = flag.starts_with("--no"),
            "--ignore-other-worktrees" => self.ignore_other_worktrees = true,
            "--progress" | "--no-progress" => {}
            _ => return crate::recursion::take_flag(flag, args),
        }
        Ok(true)
    }

    /// Notes that the branch `name` is to be made.
    pub fn ask_to_create(&mut self, name: BString, creation: Creation) -> Result<()> {
        match self.create.replace((name, creation)) {
            Some((_, other)) if other != creation => {
                let [new, forced] = if self.is_switch { ["-c", "-C"] } else { ["-b", "-B"] };
                Err(fatal!("options '{new}', '{forced}', and '--orphan' cannot be used together"))
            }
            _ => Ok(()),
        }
    }

    /// The branch or commit that `argument` names. A branch wins over a tag.
    pub fn destination(repo: &Repo, argument: &[u8]) -> Result<Option<Destination>> {
        let name = revision::branch_name(repo, if argument == b"-" { b"@{-1}" } else { argument })?;
        let (branch, named) = (refs::qualify(HEADS, &name), revision::start_point(repo, &name)?);
        Ok(match repo.refs.resolve(&branch)? {
            Some(id) => Some(Destination { name, id, branch: Some(branch) }),
            None => named.map(|id| Destination { name, id, branch: None }),
        })
    }

    /// If just one remote has a branch `name`, arranges to make a local one from it.
    pub fn guess(&mut self, repo: &Repo, name: &BString) -> Result<Option<Destination>> {
        let is_plain = self.create.is_none() && !self.detach && self.track == Track::Usual;
        if !is_plain || !self.guesses.unwrap_or(repo.config.flag("checkout.guess", true)?) {
            return Ok(None);
        }
        let mut found = Vec::new();
        for remote in repo.remotes() {
            if let Some(tracking) = repo.tracking_ref(&remote, &refs::qualify(HEADS, name)) {
                found.extend(repo.refs.resolve(&tracking)?.map(|id| (remote, tracking, id)));
            }
        }
        let count = found.len();
        found.retain(|(remote, ..)| {
            count == 1 || repo.config.string("checkout.defaultRemote") == Some(remote.as_bstr())
        });
        match found.pop() {
            Some((_, tracking, id)) => {
                self.create = Some((name.clone(), Creation::New));
                Ok(Some(Destination { name: tracking, id, branch: None }))
            }
            None if count > 1 => Err(fatal!("'{name}' matched multiple ({count}) remote tracking branches")),
            None => Ok(None),
        }
    }

    /// Lets `--track origin/topic` name the new branch, and checks that the options agree.
    pub fn settle(&mut self, first: Option<&BString>, create_flag: &str) -> Result<()> {
        if self.track != Track::Usual && self.create.is_none() {
            let start = first.ok_or_else(|| fatal!("--track needs a branch name"))?;
            let start = [REMOTES, "remotes/"]
                .iter()
                .find_map(|kind| start.strip_prefix(kind.as_bytes()))
                .unwrap_or(start);
            let (_, name) =
                start.split_once_str("/").ok_or_else(|| fatal!("missing branch name; try {create_flag}"))?;
            self.create = Some((name.into(), Creation::New));
        }
        if self.track != Track::Usual && matches!(self.create, Some((_, Creation::Orphan))) {
            return Err(fatal!("'--orphan' cannot be used with '-t'"));
        }
        if self.force && self.merges {
            return Err(fatal!("'-f' cannot be used with '-m'"));
        }
        if self.detach && self.create.is_some() {
            return Err(fatal!("'--detach' cannot be used with '-b/-B/--orphan'"));
        }
        Ok(())
    }

    /// Goes `to` the destination; with none, only `HEAD` may change.
    pub fn run(&self, repo: &Repo, to: Option<Destination>) -> Result<()> {
        let old = repo.refs.head()?;
        let is_orphan = matches!(self.create, Some((_, Creation::Orphan)));
        // Making a branch where `HEAD` is does not involve the files.
        let keeps_files = match self.create {
            _ if to.is_some() || self.force => false,
            Some((_, Creation::New)) => true,
            Some((_, Creation::Forced)) => self.is_switch,
            _ => false,
        };
        let plan = self.plan(repo, &old, to)?;
        let tree = match plan.id.filter(|_| !keeps_files) {
            Some(_) if is_orphan && self.is_switch => Some(EMPTY_TREE),
            id => id.map(|id| repo.objects.commit(id)).transpose()?.map(|commit| commit.tree),
        };
        let changes = tree.map(|tree| self.find_changes(repo, tree, &old, &plan)).transpose()?;
        let completed = self.make(repo, &old, &plan, changes)?.map_or(Ok(()), Updated::finish);

        if tree.is_some() {
            super::sparse::reapply(repo)?;
        }
        if let Some(tree) = tree.filter(|_| !self.force && !self.quiet) {
            for change in WorkFiles::new(repo, &repo.index()?)?.since_tree(tree, &Pathspec::default())? {
                say!(change.status.letter(), "\t", repo.quote(change.path()), "\n")?;
            }
        }
        if let Some(left) = old.id.filter(|_| old.branch.is_none() && old.id != plan.id && !self.quiet) {
            describe_departure(repo, left, plan.id)?;
        }
        if let (Some((short, _)), Some(upstream), Some(_)) = (&self.create, &plan.upstream, plan.id) {
            upstream.assign(repo, short, self.quiet)?;
        }
        if !self.quiet {
            self.describe_arrival(repo, &old, &plan)?;
        }
        let [from, to] = [old.id, plan.id].map(|id| id.unwrap_or(NULL_ID).to_string());
        hooks::run(repo, "post-checkout", &[from.as_bytes(), to.as_bytes(), b"1"], None).and(completed)
    }

    /// Works out where `HEAD` is going, and fails if it cannot, before any file has changed.
    fn plan(&self, repo: &Repo, old: &Head, to: Option<Destination>) -> Result<Plan> {
        let (start, id, branch) = match to {
            Some(to) => (to.name, Some(to.id), to.branch.filter(|_| !self.detach)),
            None => ("HEAD".into(), old.id, None),
        };
        let mut plan = Plan { start, id, branch, existed: false, upstream: None };
        if let Some((short, creation)) = &self.create {
            let name = match creation {
                Creation::Forced => branches::full_name(repo, short)?,
                Creation::New | Creation::Orphan => branches::free_name(repo, short, false)?,
            };
            repo.refs.check_room(&name, b"")?;
            if *creation != Creation::Orphan {
                plan.upstream = Upstream::for_new(repo, short, &plan.start, self.track)?;
            }
            plan.existed = repo.refs.resolve(&name)?.is_some();
            plan.branch = Some(name);
        } else if id.is_none() {
            return Err(fatal!("You are on a branch yet to be born"));
        }
        if let Some(branch) = plan.branch.as_ref().filter(|_| plan.branch != old.branch)
            && let Some(other) = branches::checkout_of(repo, branch)?
            && other.git_dir != repo.git_dir
            && !self.ignore_other_worktrees
        {
            let short = branch[HEADS.len()..].as_bstr();
            return Err(fatal!("'{short}' is already used by worktree at '{}'", other.path.display()));
        }
        Ok(plan)
    }

    /// The index, and what takes it to `tree`.
    fn find_changes(&self, repo: &Repo, tree: ObjectId, old: &Head, plan: &Plan) -> Result<Changes> {
        let mut index = repo.edit_index()?;
        if self.force {
            let transition = Transition::forced(repo, &index, files_of(repo, tree)?)?;
            transition.spare(repo, &index, Entry::is_unwatched)?;
            return Ok(Changes { index, transition, staged: None });
        }
        require_merged(&index, "you need to resolve your current index first")?;
        let (trees, from) = ([repo.head_tree()?, tree], old.short_name().unwrap_or("HEAD".into()));
        let carried =
            self.merges.then(|| carry::plan(repo, &mut index, trees, [from, &plan.start])).transpose()?;
        let (transition, staged) = match carried.flatten() {
            Some(carried) => (carried.transition, Some(carried.staged)),
            None => (three_way::transition(repo, &index, trees[0], tree, Purpose::Checkout)?, None),
        };
        let worktree = git_repo::Worktree::new(repo)?;
        for path in transition.writes.iter().map(|entry| &entry.path).filter(|_| self.keeps_ignored) {
            let place = worktree.broken_parent(path).unwrap_or(path);
            if index.stages(place).is_empty()
                && index.within(place).is_empty()
                && worktree.metadata(place)?.is_some()
            {
                let place = place.as_bstr();
                return Err(Error::failure(format_args!(
                    "Untracked working tree file '{place}' would be overwritten by checkout."
                )));
            }
        }
        Ok(Changes { index, transition, staged })
    }

    /// Moves the files, the index and `HEAD` together. Nothing that could fail needlessly comes between them.
    fn make(
        &self,
        repo: &Repo,
        old: &Head,
        plan: &Plan,
        changes: Option<Changes>,
    ) -> Result<Option<Updated>> {
        let _deferral = signals::defer();
        let made = plan
            .branch
            .as_ref()
            .filter(|_| matches!(self.create, Some((_, Creation::New | Creation::Forced))));
        repo.refs.check_unlocked(made.map(|name| name.as_slice()).into_iter().chain([&b"HEAD"[..]]))?;
        let mut updated = None;
        if let Some(Changes { mut index, transition, staged }) = changes {
            updated = Some(transition.apply(repo, &mut index)?);
            staged.map(|staged| index.replace_all(staged)).transpose()?;
            index.forget_resolved();
            index.save(repo)?;
        }
        if let Some((name, id)) = made.zip(plan.id) {
            branches::create(repo, name, id, &plan.start, self.starts_log)?;
        }
        let from =
            old.short_name().map_or_else(|| old.id.unwrap_or(NULL_ID).to_string().into(), BString::from);
        let move_head = |target, name: &[u8]| {
            let usual = || [b"checkout: moving from ", from.as_slice(), b" to ", name].concat().into();
            repo.set_ref(
                b"HEAD",
                &target,
                Some(&git_repo::process::variable("GIT_REFLOG_ACTION").unwrap_or_else(usual)),
            )
        };
        match (&plan.branch, plan.id) {
            (Some(branch), _) => move_head(Target::Symbolic(branch.clone()), &branch[HEADS.len()..])?,
            (None, Some(id)) if self.detaches(plan) => move_head(Target::Direct(id), &plan.start)?,
            (None, _) => {}
        }
        operation::finish(repo).map(|()| updated)
    }

    /// Whether a `plan` with no branch leaves the one that `HEAD` is on.
    fn detaches(&self, plan: &Plan) -> bool {
        self.detach || plan.start != "HEAD"
    }

    fn describe_arrival(&self, repo: &Repo, old: &Head, plan: &Plan) -> Result<()> {
        let Plan { start, id, branch, existed, .. } = plan;
        let short = match (branch, *id) {
            (Some(branch), _) => {
                let short = branch[HEADS.len()..].as_bstr();
                report::note(match (&self.create, old.branch.as_ref() == Some(branch), existed) {
                    (None, true, _) => format!("Already on '{short}'"),
                    (None, false, _) => format!("Switched to branch '{short}'"),
                    (Some(_), true, true) => format!("Reset branch '{short}'"),
                    (Some(_), false, true) => format!("Switched to and reset branch '{short}'"),
                    (Some(_), _, false) => format!("Switched to a new branch '{short}'"),
                });
                Some(short)
            }
            (None, Some(id)) if self.detaches(plan) => {
                if old.branch.is_some() && !self.detach && repo.config.wants_advice("detachedHead") {
                    advise_of_detaching(&start);
                }
                report::note(format_args!("HEAD is now at {}", revision::one_line(repo, id)?));
                None
            }
            (None, _) => old.short_name(),
        };
        match short.map(|short| Divergence::of(repo, short)).transpose()?.flatten() {
            Some(divergence) => say!(divergence.describe(repo)),
            None => Ok(()),
        }
    }
}

/// Explains what it means that `HEAD` is now detached at `start`.
pub fn advise_of_detaching(start: &dyn std::fmt::Display) {
    report::note(format_args!("Note: switching to '{start}'.\n\n{DETACHED_ADVICE}"));
}

/// Lists the paths that are in conflict and fails with `message`, if there are any.
pub fn require_merged(index: &Index, message: &str) -> Result<()> {
    for stages in index.by_path().filter(|stages| stages[0].stage != 0) {
        say!(stages[0].path, ": needs merge\n")?;
    }
    if index.has_conflicts() { Err(Error::failure(message)) } else { Ok(()) }
}

/// Says which detached commit is `left`, and warns if nothing will lead to it any more.
fn describe_departure(repo: &Repo, left: ObjectId, new: Option<ObjectId>) -> Result<()> {
    let mut tips = Vec::from_iter(new);
    for (_, id) in repo.refs.list("refs/")? {
        tips.extend(repo.objects.peel(id, Kind::Commit)?);
    }
    let ancestry = Ancestry::new(repo);
    let (mut lost, mut queue) = (Vec::new(), Queue::default());
    let mut seen: HashSet<_> = ancestry.merge_bases(left, &tips)?.into_iter().collect();
    let kept = seen.clone();
    queue.push(left, 0);
    while let Some(id) = queue.pop() {
        if seen.insert(id) && !kept.iter().any(|&base| ancestry.is_ancestor(id, base).unwrap_or(false)) {
            lost.push(id);
            for &parent in &ancestry.node(id)?.parents {
                queue.push(parent, ancestry.node(parent)?.time);
            }
        }
    }
    let count = lost.len();
    if count == 0 {
        report::note(format_args!("Previous HEAD position was {}", revision::one_line(repo, left)?));
        return Ok(());
    }
    let commits = plural(count, "commit", "commits");
    report::note(format_args!(
        "Warning: you are leaving {count} {commits} behind, not connected to\nany of your branches:\n"
    ));
    let shown = if count > ORPHANS_SHOWN + 1 { ORPHANS_SHOWN } else { count };
    for &id in &lost[..shown] {
        report::note(format_args!("  {}", revision::one_line(repo, id)?));
    }
    if shown < count {
        report::note(format_args!(" ... and {} more.", count - shown));
    }
    report::note("");
    if repo.config.wants_advice("detachedHead") {
        report::note(format_args!(
            "If you want to keep {} by creating a new branch, this may be a good time\n\
             to do so with:\n\n git branch <new-branch-name> {}\n",
            plural(count, "it", "them"),
            repo.abbreviate(left)?
        ));
    }
    Ok(())
}
