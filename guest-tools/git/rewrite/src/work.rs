//! Steps that several of these commands take with the index, the work tree and `HEAD`.

use git_diff::compare::{self, WorkFiles};
use git_history::{Mailmap, Tip, Visit, Walk, WalkOptions};
use git_repo::refs::Target;
use git_repo::{
    BString, EMPTY_TREE, Entry, Error, IgnoreSubmodules, Index, ObjectId, Pathspec, Repo, Result,
};
use git_repo::{TreeEntry, paths, process, report, signals};
use git_shared::transition::{Purpose, Transition, files_of};
use git_shared::{hooks, three_way};

/// The tree of `commit`, or the empty one for none.
pub fn tree_of(repo: &Repo, commit: impl Into<Option<ObjectId>>) -> Result<ObjectId> {
    commit.into().map_or(Ok(EMPTY_TREE), |id| Ok(repo.objects.commit(id)?.tree))
}

/// Makes a reference such as `ORIG_HEAD` hold `id`.
pub fn mark(repo: &Repo, name: &str, id: ObjectId) -> Result<()> {
    repo.set_ref(name.as_bytes(), &Target::Direct(id), None)
}

/// What the logs of references are to call this command, whose own name is `usual`.
pub fn reflog_action(usual: &str) -> BString {
    process::variable("GIT_REFLOG_ACTION").unwrap_or_else(|| usual.into())
}

/// Reports `cause`, and returns the `consequence`.
pub fn because(cause: &Error, consequence: Error) -> Error {
    cause.report();
    consequence
}

/// The paths at which `index` differs from `HEAD`.
pub fn staged_paths(repo: &Repo, index: &Index) -> Result<Vec<BString>> {
    let changes = compare::tree_to_index(repo, repo.head_tree()?, index, &Pathspec::default())?;
    Ok(changes.into_iter().map(|change| change.path().clone()).collect())
}

/// Whether a file differs from `index`, or is in conflict. Submodules do not count.
pub fn has_unstaged(repo: &Repo, index: &Index) -> Result<bool> {
    let mut files = WorkFiles::new(repo, index)?;
    files.overlooked = Some(IgnoreSubmodules::All);
    let changes = files.since_index(&Pathspec::default(), 0)?;
    Ok(changes.iter().any(|change| change.old.mode != git_repo::Mode::SUBMODULE))
}

/// Takes the files and the index from the tree `old` to `new`, unless local changes are in the way. Then runs `step`,
/// which moves `HEAD`; no signal comes between the two.
pub fn advance(
    repo: &Repo,
    [old, new]: [ObjectId; 2],
    why: Purpose,
    step: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut index = repo.edit_index()?;
    let transition = three_way::transition(repo, &index, old, new, why)?;
    carry_out(repo, &mut index, transition, step)
}

/// Like [`advance`], but throws away the changes to tracked files.
pub fn discard_to(repo: &Repo, tree: ObjectId, step: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut index = repo.edit_index()?;
    let transition = Transition::forced(repo, &index, files_of(repo, tree)?)?;
    transition.spare(repo, &index, Entry::is_unwatched)?;
    spare_untracked(repo, &index, &transition)?;
    carry_out(repo, &mut index, transition, step)
}

/// Fails if a forced `transition` would replace an untracked file, which was never a part of the operation.
fn spare_untracked(repo: &Repo, index: &Index, transition: &Transition) -> Result<()> {
    let is_tracked = |path: &[u8]| !index.stages(path).is_empty();
    let is_free = |entry: &&Entry| {
        !is_tracked(&entry.path)
            && index.within(&entry.path).is_empty()
            && !paths::parents(&entry.path).any(is_tracked)
    };
    let new = transition.writes.iter().filter(is_free);
    let new: Vec<_> =
        new.map(|entry| TreeEntry { path: entry.path.clone(), mode: entry.mode, id: entry.id }).collect();
    Transition::careful(repo, index, &[], &new, Purpose::Reset).map(drop)
}

/// What takes `index` to `tree`, throwing away conflicts and what is staged, but no other change.
pub fn leave_merge(repo: &Repo, index: &Index, tree: ObjectId) -> Result<Transition> {
    let mut transition = Transition::forced(repo, index, files_of(repo, tree)?)?;
    transition.writes.retain(|entry| index.get(&entry.path).map(Entry::version) != Some(entry.version()));
    transition.spare(repo, index, |_| true)?;
    spare_untracked(repo, index, &transition).map(|()| transition)
}

/// Makes `transition`, and then runs `step`.
pub fn carry_out(
    repo: &Repo,
    index: &mut Index,
    transition: Transition,
    step: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let _deferral = signals::defer();
    repo.refs.check_unlocked([repo.refs.follow(b"HEAD")?.0.as_slice()])?;
    let updated = transition.apply(repo, index)?;
    index.forget_resolved();
    index.save(repo)?;
    step()?;
    updated.finish()
}

/// The commits that `tips` lead to.
pub fn list_commits(repo: &Repo, tips: &[Tip], options: WalkOptions) -> Result<Vec<Visit>> {
    let mailmap = Mailmap::load(repo)?;
    let mut walk = Walk::new(repo, tips, Pathspec::default(), options, &mailmap)?;
    std::iter::from_fn(|| walk.next_commit().transpose()).collect()
}

/// The tips that stand for what `included` lead to and `excluded` do not.
pub fn between(excluded: &[ObjectId], included: &[ObjectId]) -> Vec<Tip> {
    let tip = |id: &ObjectId, is_excluded| Tip { is_excluded, ..Tip::new(*id, b"") };
    excluded.iter().map(|id| tip(id, true)).chain(included.iter().map(|id| tip(id, false))).collect()
}

/// Runs a hook about a commit's message. It is told whether anybody will see that in an editor.
pub fn run_commit_hook(repo: &Repo, name: &str, arguments: &[&[u8]], is_edited: bool) -> Result<()> {
    let run = || hooks::run(repo, name, arguments, Some(&repo.index_path()));
    if is_edited { run() } else { process::with_variable("GIT_EDITOR", b":", run) }
}

/// Refuses to go on if commits would have to be signed.
pub fn check_unsigned(repo: &Repo, is_turned_off: bool) -> Result<()> {
    if !is_turned_off && repo.config.flag("commit.gpgSign", false)? {
        return Err(Error::unsupported(
            "signing, which commit.gpgSign asks for and --no-gpg-sign turns off,",
        ));
    }
    Ok(())
}

/// Fails, saying why, unless the work tree and the index are as `HEAD` has them.
pub fn require_clean(repo: &Repo, remedy: Option<&str>) -> Result<()> {
    let index = repo.index()?;
    let is_unstaged = has_unstaged(repo, &index)?;
    let staged = compare::tree_to_index(repo, repo.head_tree()?, &index, &Pathspec::default())?;
    let is_staged = staged
        .iter()
        .any(|change| ![&change.old, &change.new].iter().all(|side| side.mode == git_repo::Mode::SUBMODULE));
    if is_unstaged {
        report::error("cannot rebase: You have unstaged changes.");
    }
    match (is_unstaged, is_staged) {
        (false, false) => return Ok(()),
        (false, true) => report::error("cannot rebase: Your index contains uncommitted changes."),
        (true, true) => report::error("additionally, your index contains uncommitted changes."),
        (true, false) => {}
    }
    Err(remedy.map_or(Error::silent(1), Error::failure))
}
