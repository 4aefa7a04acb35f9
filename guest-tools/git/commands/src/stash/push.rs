//! Making a stash.

use git_repo::refs::Expect;
use git_repo::{
    Args, BString, ByteSlice, Entry, Error, Ignore, Index, Mode, ObjectId, Pathspec, Repo, Result, Role, Scan,
};
use git_repo::{Context, Signature, Worktree, bstr, files, paths, process, replace, report, signals};

use super::STASH;
use crate::add::Staging;
use crate::shared::paths::PathList;
use crate::shared::restore::reset_index;
use crate::shared::switch::require_merged;
use crate::shared::transition::{Purpose, Transition, files_of};
use crate::shared::{child, operation, revision, say};

#[derive(Default)]
struct Options {
    message: Option<BString>,
    untracked: bool,
    ignored: bool,
    keep_index: bool,
    /// The user has said not to keep the index, which `--patch` otherwise does.
    resets_index: bool,
    only_staged: bool,
    quiet: bool,
}

/// For `save`, the operands are the message.
pub fn run(repo: &Repo, mut args: Args, is_save: bool) -> Result<()> {
    let (mut options, mut list, mut is_patch) = (Options::default(), PathList::default(), false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-m" | "--message" => options.message = Some(args.value()?),
            "-u" | "--include-untracked" => options.untracked = true,
            "-a" | "--all" => (options.untracked, options.ignored) = (true, true),
            "-k" | "--keep-index" | "--no-keep-index" => {
                (options.keep_index, options.resets_index) =
                    (flag != "--no-keep-index", flag == "--no-keep-index");
            }
            "-p" | "--patch" => is_patch = true,
            "-S" | "--staged" => options.only_staged = true,
            "-q" | "--quiet" => options.quiet = true,
            _ => list.take(&flag, &mut args)?,
        }
    }
    if is_save && !args.operands().is_empty() {
        options.message = Some(bstr::join(" ", args.operands()).into());
    }
    let pathspec = Pathspec::new(repo, &list.or(repo, if is_save { &[] } else { args.operands() })?)?;
    if is_patch {
        return match (options.untracked, list.is_given()) {
            (true, _) => {
                Err(Error::plain("Can't use --patch and --include-untracked or --all at the same time", 1))
            }
            (_, true) => Err(crate::shared::incompatible("--pathspec-from-file", "--patch")),
            _ => options.push_hunks(repo, if is_save { &[] } else { args.operands() }, &pathspec),
        };
    }
    if options.only_staged && (options.untracked || !pathspec.is_empty()) {
        return Err(Error::unsupported("--staged with paths or untracked files"));
    }
    options.push(repo, &pathspec)
}

/// Prints the name of a new stash, which is in no list and takes nothing from the work tree.
pub fn create(repo: &Repo, words: &[BString]) -> Result<()> {
    let message = (!words.is_empty()).then(|| bstr::join(" ", words).into());
    let (options, everything) = (Options { message, ..Options::default() }, Pathspec::default());
    let Some(saved) = options.save(repo, &repo.index()?, &everything)? else { return Ok(()) };
    say!(options.record(repo, &saved)?.0, "\n")
}

/// What a stash is to hold.
struct Saved {
    head: ObjectId,
    index_tree: ObjectId,
    work_tree: ObjectId,
    untracked: Index,
}

impl Options {
    /// Stores the changes, if there are any.
    fn save(&self, repo: &Repo, index: &Index, pathspec: &Pathspec) -> Result<Option<Saved>> {
        require_merged(index, "could not write index")?;
        let head =
            repo.refs.head()?.id.ok_or_else(|| Error::plain("You do not have the initial commit yet", 1))?;
        if let Some(entry) = index.entries().iter().find(|entry| entry.intent_to_add) {
            report::error(format_args!("Entry '{}' not uptodate. Cannot merge.", entry.path));
            return Err(Error::plain("Cannot save the current worktree state", 1));
        }
        let (head_tree, index_tree) = (repo.head_tree()?, repo.objects.write_tree(&index.files())?);
        let untracked = self.untracked_files(repo, index, pathspec)?;
        let work_tree = if self.only_staged {
            index_tree
        } else {
            snapshot(repo, index, &untracked, head_tree, pathspec)?
        };
        let differs = |tree| git_diff::compare::trees_differ(repo, head_tree, tree, pathspec);
        if !differs(index_tree)? && !differs(work_tree)? && untracked.entries().is_empty() {
            return Ok(None);
        }
        check_links(repo, head_tree, work_tree, pathspec)?;
        Ok(Some(Saved { head, index_tree, work_tree, untracked }))
    }

    fn push(&self, repo: &Repo, pathspec: &Pathspec) -> Result<()> {
        let mut index = repo.edit_index()?;
        let tracked = index.entries().iter().map(|entry| (&entry.path, entry.mode));
        if !self.untracked && crate::shared::paths::require_known(pathspec.unmatched(tracked)).is_err() {
            return Err(Error::plain("Did you forget to 'git add'?", 1));
        }
        let Some(saved) = self.save(repo, &index, pathspec)? else {
            return if self.quiet { Ok(()) } else { say!("No local changes to save\n") };
        };
        let (&Saved { head, index_tree, ref untracked, .. }, head_tree) = (&saved, repo.head_tree()?);
        let mut transition = if self.only_staged {
            Transition::careful(repo, &index, &index.files(), &files_of(repo, head_tree)?, Purpose::Reset)?
        } else {
            let kept =
                repo.objects.flatten(if self.keep_index { index_tree } else { head_tree }, pathspec)?;
            Transition::forced(repo, &index, kept)?
        };
        transition.removals.retain(|path| pathspec.matches(path));
        // The stash has none of the edits that the index says not to look for.
        transition.writes.retain(|entry| !entry.assume_unchanged);
        transition.spare(repo, &index, Entry::is_unwatched)?;
        transition.removals.extend(untracked.entries().iter().map(|entry| entry.path.clone()));

        let (deferral, resets) = (signals::defer(), pathspec.is_empty() && !self.only_staged);
        if resets {
            crate::reset::check_movable(repo)?;
        }
        let update = transition.prepare(repo, &mut index)?;
        let (id, message) = self.record(repo, &saved)?;
        repo.update_ref(STASH, id, Expect::Any, &message)?;
        let updated = update.apply(repo, &mut index)?;
        if !self.keep_index {
            reset_index(repo, &mut index, repo.objects.flatten(head_tree, pathspec)?, pathspec)?;
        }
        if resets {
            index.forget_resolved();
        }
        index.save(repo)?;
        if resets {
            crate::reset::move_branch(repo, head, b"HEAD")?;
            operation::finish(repo)?;
        }
        let completed = updated.finish();
        drop(deferral);
        if !self.quiet {
            say!("Saved working directory and index state ", message, "\n")?;
        }
        completed
    }

    /// Stashes the hunks that the user chooses, and takes them out of the work tree.
    fn push_hunks(&self, repo: &Repo, patterns: &[BString], pathspec: &Pathspec) -> Result<()> {
        let Some(all) = self.save(repo, &repo.edit_index()?, pathspec)? else {
            return if self.quiet { Ok(()) } else { say!("No local changes to save\n") };
        };
        // The hunks are staged in an index of their own, which starts as `HEAD`.
        let scratch = repo.git_dir.join(files::unique_name("index.stash."));
        let chosen = process::with_variable("GIT_INDEX_FILE", paths::bytes(&scratch), || {
            child::run(&mut child::git(["read-tree", "--no-recurse-submodules", "HEAD"]))?;
            git_interactive::choose(repo, "stash", git_interactive::Purpose::Stash, patterns)?;
            repo.objects.write_tree(&Index::read(&scratch)?.files())
        });
        files::remove(&scratch)?;
        let work_tree = chosen?;
        if work_tree == repo.head_tree()? {
            return Err(Error::plain("No changes selected", 1));
        }
        let (id, message) = self.record(repo, &Saved { work_tree, ..all })?;
        repo.update_ref(STASH, id, Expect::Any, &message)?;
        if !self.quiet {
            say!("Saved working directory and index state ", message, "\n")?;
        }
        let undo = "git diff-tree -p -U1 --binary --submodule=short HEAD \"$1\" -- | git apply -R && :";
        child::run(process::shell(undo.as_bytes()).arg(work_tree.to_string()))
            .map_err(|_| Error::plain("Cannot remove worktree changes", 1))?;
        if self.resets_index {
            let mut index = repo.edit_index()?;
            reset_index(repo, &mut index, repo.objects.flatten(repo.head_tree()?, pathspec)?, pathspec)?;
            index.save(repo)?;
        }
        Ok(())
    }

    /// Stores the untracked files that are to be stashed. Other repositories are left alone, and so are links that
    /// could not be made again.
    fn untracked_files(&self, repo: &Repo, index: &Index, pathspec: &Pathspec) -> Result<Index> {
        let mut files = Index::default();
        if self.untracked {
            let ignore = if self.ignored { Ignore::default() } else { Ignore::standard(repo)? };
            let mut paths = Scan::new(index, pathspec, &ignore).run().untracked;
            paths.retain(|path| !path.ends_with(b"/"));
            paths.retain(|path| {
                let warn = |error| {
                    let why = command::error_text(&error);
                    report::warning(format_args!(
                        "not stashing the link '{path}', which could not be made again: {why}"
                    ));
                };
                replace::check_link(command::path(path)).map_err(warn).is_ok()
            });
            Staging::default().add_new(repo, &mut files, &paths)?;
        }
        Ok(files)
    }

    /// Makes the commits, and returns the stash with its message.
    fn record(&self, repo: &Repo, saved: &Saved) -> Result<(ObjectId, Vec<u8>)> {
        let &Saved { head, index_tree, work_tree, ref untracked } = saved;
        let person = |role: Role| {
            Signature::current(role, &repo.config)
                .or_else(|_| Signature::new(b"git stash", b"git@stash", role.time()?))
        };
        let (author, committer) = (person(Role::Author)?, person(Role::Committer)?);
        let commit = |tree, parents: &[_], message: &[u8]| {
            repo.objects.write_commit(tree, parents, [&author, &committer], message)
        };
        let branch = repo.refs.head()?.short_name().map_or("(no branch)".into(), BString::from);
        let place = [branch.as_slice(), b": ", &revision::one_line(repo, head)?].concat();
        let described = |what: &str| [what.as_bytes(), b" on ", &place, b"\n"].concat();

        let mut parents = vec![head, commit(index_tree, &[head], &described("index"))?];
        if self.untracked {
            parents.push(commit(
                repo.objects.write_tree(&untracked.files())?,
                &[],
                &described("untracked files"),
            )?);
        }
        let message = match &self.message {
            Some(message) => [b"On ", branch.as_slice(), b": ", message].concat(),
            None => described("WIP").trim_ascii_end().into(),
        };
        Ok((commit(work_tree, &parents, &message)?, message))
    }
}

/// Fails if `work_tree` has a new or changed link that could not be made again.
fn check_links(repo: &Repo, head_tree: ObjectId, work_tree: ObjectId, pathspec: &Pathspec) -> Result<()> {
    let changes = git_diff::compare::trees(repo, head_tree, work_tree, pathspec)?;
    changes.iter().filter(|change| change.new.mode == Mode::LINK).try_for_each(|change| {
        replace::check_link(command::path(change.path()))
            .context(|| format!("cannot stash the link '{}', which could not be made again", change.path()))
    })
}

/// Stores the tracked files as they are in the work tree.
fn snapshot(
    repo: &Repo,
    index: &Index,
    untracked: &Index,
    head_tree: ObjectId,
    pathspec: &Pathspec,
) -> Result<ObjectId> {
    let mut copy = Index::in_memory(index.entries().iter().cloned())?;
    Staging::default().update_tracked(repo, &mut copy, pathspec)?;
    // A new file that is staged and then deleted has no other copy.
    let head = Index::in_memory(files_of(repo, head_tree)?)?;
    let is_gone = |entry: &&Entry| head.get(&entry.path).is_none() && copy.get(&entry.path).is_none();
    copy.set_all(index.entries().iter().filter(is_gone).cloned().collect())?;
    // The reset that follows overwrites whatever is where `HEAD` has a file, even if it is no longer tracked.
    let (worktree, everything) = (Worktree::new(repo)?, Ignore::default());
    let mut endangered = Vec::new();
    for file in
        repo.objects.flatten(head_tree, pathspec)?.into_iter().filter(|file| copy.get(&file.path).is_none())
    {
        let obstacle = worktree.broken_parent(&file.path).unwrap_or(&file.path);
        if file.mode != Mode::SUBMODULE && worktree.metadata(obstacle)?.is_some() {
            let found = Scan::new(&copy, &Pathspec::literal(obstacle), &everything).run().untracked;
            endangered
                .extend(found.into_iter().filter(|path| *path == file.path || untracked.get(path).is_none()));
        }
    }
    if let Some(nested) = endangered.iter().find(|path| path.ends_with_str("/")) {
        return Err(Error::failure(format_args!("the repository '{nested}' is in the way")));
    }
    Staging::default().add_new(repo, &mut copy, &endangered)?;
    repo.objects.write_tree(&copy.files())
}
