//! `git add`.

use std::collections::BTreeSet;

use git_repo::{
    Args, BString, ByteSlice, EMPTY_BLOB, Entry, Error, FileState, Ignore, Index, Kind, Mode, Pathspec,
};
use git_repo::{Repo, Result, Scan, Sparse, Worktree, fatal, paths, report};

use crate::shared::paths::{PathList, find_left_out, require_known};
use crate::shared::{child, editor, incompatible, say, sparse};

pub const USAGE: &str = "\
Stage the contents of files

usage: git add [<options>] [--] <pathspec>...

    -A, --all, --no-all, --ignore-removal    whether removals are staged too
    -u, --update                             only files that are tracked
    -f, --force                              also files that are ignored
    -N, --intent-to-add                      only note that the files will be added
    -p, --patch                              choose hunks
    -i, --interactive                        choose from a menu
    -e, --edit                               edit the patch that is staged
    --sparse                                 also what is outside a sparse checkout
    --refresh, -n, --dry-run, -v, --verbose, --chmod=(+|-)x, --renormalize, --ignore-errors, --ignore-missing
    --no-warn-embedded-repo, --pathspec-from-file=<file>, --pathspec-file-nul
";

/// How to stage files.
#[derive(Default)]
pub struct Staging {
    dry_run: bool,
    verbose: bool,
    keep_removed: bool,
    renormalize: bool,
    intent_to_add: bool,
    ignore_errors: bool,
    allow_embedded: bool,
    /// The sparse checkout outside which nothing is staged.
    bounds: Option<Sparse>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let (mut staging, mut list) = (Staging::default(), PathList::default());
    let (mut all, mut update, mut force, mut ignore_missing, mut chmod) = (false, false, false, false, None);
    let (mut has_menu, mut edits) = (false, false);
    let (mut is_patch, mut only_refreshes, mut is_unbounded, mut ignore_errors) = (false, false, false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-A" | "--all" | "--no-ignore-removal" => (all, staging.keep_removed) = (true, false),
            "--no-all" | "--ignore-removal" => (all, staging.keep_removed) = (false, true),
            "-u" | "--update" => update = true,
            "-f" | "--force" => force = true,
            "-N" | "--intent-to-add" => staging.intent_to_add = true,
            "-n" | "--dry-run" => staging.dry_run = true,
            "-v" | "--verbose" => staging.verbose = true,
            "--renormalize" => staging.renormalize = true,
            "--ignore-errors" | "--no-ignore-errors" => ignore_errors = Some(flag == "--ignore-errors"),
            "-p" | "--patch" => is_patch = true,
            "-i" | "--interactive" => has_menu = true,
            "-e" | "--edit" => edits = true,
            "--refresh" => only_refreshes = true,
            "--sparse" => is_unbounded = true,
            "--ignore-missing" => ignore_missing = true,
            "--no-warn-embedded-repo" => staging.allow_embedded = true,
            "--chmod" => chmod = Some(parse_chmod(&args.value()?)?),
            _ => list.take(&flag, &mut args)?,
        }
    }
    if all && update {
        return Err(incompatible("-A", "-u"));
    }
    if ignore_missing && !staging.dry_run {
        return Err(fatal!("the option '--ignore-missing' requires '--dry-run'"));
    }
    let repo = &Repo::open_work_tree()?;
    if is_patch || has_menu {
        if staging.dry_run || list.is_given() {
            return Err(incompatible(
                if staging.dry_run { "--dry-run" } else { "--pathspec-from-file" },
                "--interactive/--patch",
            ));
        }
        if !is_patch {
            return git_interactive::add::run(repo, args.operands()).map(|()| 0);
        }
        return git_interactive::choose(repo, "add", git_interactive::Purpose::Stage, args.operands())
            .map(|()| 0);
    }
    if edits && list.is_given() {
        return Err(incompatible("--pathspec-from-file", "--edit"));
    } else if edits {
        return stage_edited(repo, args.operands()).map(|()| 0);
    }
    let configured = repo.config.flag("add.ignoreErrors", repo.config.flag("add.ignore-errors", false)?)?;
    staging.ignore_errors = ignore_errors.unwrap_or(configured);
    staging.bounds = (!is_unbounded).then(|| Sparse::of(repo)).transpose()?;
    let pathspec = Pathspec::from_anywhere(repo, &list.or(repo, args.operands())?)?;
    let mut index = if staging.dry_run { repo.index()? } else { repo.edit_index()? };
    if only_refreshes && !pathspec.is_empty() {
        return refresh(repo, index, &pathspec).map(|()| 0);
    }
    if pathspec.is_empty() && !all && !update {
        report::note("Nothing specified, nothing added.");
        repo.config.advise("addEmptyPathspec", "Maybe you wanted to say 'git add .'?");
        return Ok(0);
    }

    let ignore = if force { Ignore::default() } else { Ignore::standard(repo)? };
    let adds_new = !update && !staging.renormalize;
    let new = if adds_new { Scan::new(&index, &pathspec, &ignore).run().untracked } else { Vec::new() };
    let mut new: Vec<BString> =
        new.iter().map(|path| path.strip_suffix(b"/").unwrap_or(path).into()).collect();
    let ignored =
        Precheck { repo, index: &index, ignore: &ignore, adds_new, ignore_missing }.check(&pathspec, &new)?;

    let mut outside = Vec::new();
    let is_outside = |entry: &Entry| !is_unbounded && entry.skip_worktree || staging.is_outside(&entry.path);
    let names_hidden =
        find_left_out(&Worktree::new(repo)?, &index, (&pathspec, &new), &is_outside, &mut outside);
    outside.extend(new.extract_if(.., |path| staging.is_outside(path)));
    sparse::report_outside(repo, &outside);
    let names_left_out = names_hidden || !outside.is_empty();
    staging.update_tracked(repo, &mut index, &pathspec)?;
    if !ignored.is_empty() {
        report::note("The following paths are ignored by one of your .gitignore files:");
        ignored.iter().for_each(report::note);
        repo.config.advise("addIgnoredFile", "Use -f if you really want to add them.");
    }
    let mut complete = staging.add_new(repo, &mut index, &new)? && ignored.is_empty() && !names_left_out;
    if let Some(mode) = chmod {
        complete &= change_modes(&mut index, &pathspec, mode)?;
    }
    if !staging.dry_run {
        index.save(repo)?;
    }
    Ok((!complete).into())
}

/// Has the user edit the patch of what is not staged, and stages the result.
fn stage_edited(repo: &Repo, patterns: &[BString]) -> Result<()> {
    let path = repo.git_dir.join("ADD_EDIT.patch");
    let mut diff = child::git(["diff-files", "-p", "-U7", "--ignore-submodules=dirty", "--"]);
    diff.args(patterns.iter().map(|pattern| command::path(pattern))).current_dir(&repo.start_dir);
    std::fs::write(&path, child::output(&mut diff)?)?;
    editor::edit(repo, &path).map_err(|_| fatal!("editing patch failed"))?;
    if path.metadata()?.len() == 0 {
        return Err(fatal!("empty patch. aborted"));
    }
    child::run(child::git(["apply", "--recount", "--cached"]).arg(&path))
        .map_err(|_| fatal!("could not apply '{}'", path.display()))?;
    git_repo::files::remove(&path)
}

/// Records the times of the files that are unchanged.
fn refresh(repo: &Repo, mut index: Index, pathspec: &Pathspec) -> Result<()> {
    if let Some(name) =
        pathspec.unmatched(index.entries().iter().map(|entry| (&entry.path, entry.mode))).first()
    {
        return Err(fatal!("pathspec '{name}' did not match any files"));
    }
    let (worktree, mut refreshed) = (Worktree::new(repo)?, Vec::new());
    for entry in index
        .entries()
        .iter()
        .filter(|entry| entry.stage == 0 && !entry.is_unwatched() && pathspec.matches(&entry.path))
    {
        if let Some(metadata) = worktree.metadata(&entry.path)?
            && !worktree.is_changed(entry)?
        {
            let mut entry = entry.clone();
            entry.record(&metadata);
            refreshed.push(entry);
        }
    }
    index.set_all(refreshed)?;
    index.save(repo)
}

fn parse_chmod(value: &BString) -> Result<Mode> {
    match value.as_slice() {
        b"+x" => Ok(Mode::EXECUTABLE),
        b"-x" => Ok(Mode::FILE),
        _ => Err(fatal!("--chmod param '{value}' must be either -x or +x")),
    }
}

/// Returns whether all that `pathspec` matches are files.
fn change_modes(index: &mut Index, pathspec: &Pathspec, mode: Mode) -> Result<bool> {
    let matched =
        index.entries().iter().filter(|entry| pathspec.matches(&entry.path) && !entry.skip_worktree).cloned();
    let (mut files, others): (Vec<_>, Vec<_>) = matched.partition(|entry| entry.mode.is_file());
    for entry in &others {
        report::error(format_args!(
            "cannot chmod {}x '{}'",
            if mode == Mode::FILE { '-' } else { '+' },
            entry.path
        ));
    }
    files.iter_mut().for_each(|entry| entry.mode = mode);
    index.set_all(files)?;
    Ok(others.is_empty())
}

/// A look at what the arguments name, before anything is staged.
struct Precheck<'a> {
    repo: &'a Repo,
    index: &'a Index,
    ignore: &'a Ignore,
    adds_new: bool,
    ignore_missing: bool,
}

impl Precheck<'_> {
    /// Fails for an argument that names nothing that could be added. Returns the ignored paths that were named.
    fn check(&self, pathspec: &Pathspec, new: &[BString]) -> Result<BTreeSet<BString>> {
        let tracked = self.index.entries().iter().map(|entry| (&entry.path, entry.mode));
        // Among the new paths may be repositories, which an argument with a slash matches.
        let unmatched = pathspec.unmatched(tracked.chain(new.iter().map(|path| (path, Mode::SUBMODULE))));
        if !self.adds_new {
            return require_known(unmatched)
                .map(|()| BTreeSet::new())
                .map_err(|error| error.with_status(128));
        }
        let worktree = Worktree::new(self.repo)?;
        let mut ignored = BTreeSet::new();
        for (argument, part) in pathspec.parts() {
            let path = part.single_path().unwrap_or_default();
            if worktree.broken_parent(path).is_some_and(|parent| command::path(parent).is_symlink()) {
                return Err(fatal!("pathspec '{argument}' is beyond a symbolic link"));
            }
            let is_submodule =
                |parent: &&[u8]| self.index.get(parent).is_some_and(|entry| entry.mode == Mode::SUBMODULE);
            if let Some(submodule) = paths::parents(path).find(is_submodule) {
                return Err(fatal!("Pathspec '{argument}' is in submodule '{}'", submodule.as_bstr()));
            }
            let found = worktree.metadata(path)?;
            let is_unmatched = unmatched.iter().any(|other| other == argument);
            if is_unmatched && found.is_none() && !path.is_empty() && !self.ignore_missing {
                return Err(fatal!("pathspec '{argument}' did not match any files"));
            }
            let is_candidate = !path.is_empty() && self.index.stages(path).is_empty();
            let itself = is_candidate.then(|| (path.as_bytes(), found.is_some_and(|found| found.is_dir())));
            let mut steps = paths::parents(path).map(|parent| (parent, true)).chain(itself);
            let first = steps.find(|&(path, is_directory)| self.ignore.ignores(path, is_directory));
            ignored.extend(first.filter(|_| !part.has_wildcards()).map(|(path, _)| BString::from(path)));
        }
        Ok(ignored)
    }
}

impl Staging {
    /// Stages the changes and removals of the tracked files that `pathspec` matches.
    pub fn update_tracked(&self, repo: &Repo, index: &mut Index, pathspec: &Pathspec) -> Result<()> {
        let worktree = Worktree::new(repo)?;
        let (mut updated, mut removed) = (Vec::new(), Vec::new());
        for stages in index.by_path().filter(|stages| pathspec.matches_entry(&stages[0].path, stages[0].mode))
        {
            let entry = stages.iter().find(|entry| entry.stage == 2).unwrap_or(&stages[0]);
            match (worktree.state(entry)?, worktree.metadata(&entry.path)?) {
                _ if entry.is_unwatched() || entry.stage == 0 && self.is_outside(&entry.path) => {}
                // It is hidden.
                (FileState::Unchanged, None) => {}
                (FileState::Deleted, _) | (_, None) => {
                    if !self.keep_removed && !self.renormalize {
                        self.announce("remove", &entry.path)?;
                        removed.push(entry.path.clone());
                    }
                }
                (FileState::Unchanged, Some(metadata)) if entry.stage == 0 && !self.renormalize => {
                    if !worktree.is_untouched(entry, &metadata) {
                        let mut entry = entry.clone();
                        entry.record(&metadata);
                        updated.push(entry);
                    }
                }
                _ if self.intent_to_add => {}
                _ if self.dry_run => self.announce("add", &entry.path)?,
                (_, Some(metadata)) => {
                    // Without the old blob, the line ends that it has cannot keep the new one from being converted.
                    let fresh = Entry::new(entry.path.clone(), entry.mode, EMPTY_BLOB);
                    let new = worktree.store(
                        &entry.path,
                        &metadata,
                        Some(if self.renormalize { &fresh } else { entry }),
                    )?;
                    if new.version() != entry.version() || entry.stage != 0 || entry.intent_to_add {
                        self.announce("add", &entry.path)?;
                    }
                    updated.push(new);
                }
            }
        }
        index.remove_all(removed);
        index.set_all(updated)
    }

    /// Stages the untracked `paths`. Returns whether all of them could be.
    pub fn add_new(&self, repo: &Repo, index: &mut Index, paths: &[BString]) -> Result<bool> {
        let worktree = Worktree::new(repo)?;
        let (mut added, mut complete) = (Vec::new(), true);
        for path in paths {
            let Some(metadata) = worktree.metadata(path)? else { continue };
            let entry = if self.intent_to_add || self.dry_run {
                let mut entry = Entry::new(path.clone(), worktree.mode(&metadata, Mode::NONE), EMPTY_BLOB);
                entry.intent_to_add = true;
                Ok(entry)
            } else {
                worktree.store(path, &metadata, None)
            };
            let shown = if metadata.is_dir() { paths::join(path, b"") } else { path.clone() };
            match entry {
                Ok(entry) => added.push(entry),
                Err(error) if error.is_fatal() => return Err(error),
                Err(error) if self.ignore_errors => {
                    error.report();
                    complete = false;
                    continue;
                }
                Err(error) => {
                    error.report();
                    return Err(Error::fatal("adding files failed"));
                }
            }
            self.announce("add", &shown)?;
            if metadata.is_dir() && !self.allow_embedded {
                report::warning(format_args!("adding embedded git repository: {path}"));
                let advice = "Only the name of its commit is recorded: clones will not have its files.";
                repo.config.advise(
                    "addEmbeddedRepo",
                    format_args!("{advice}\nTo undo this: git rm --cached {path}"),
                );
            }
        }
        if self.intent_to_add && !self.dry_run {
            repo.objects.write(Kind::Blob, b"")?;
        }
        index.set_all(added)?;
        Ok(complete)
    }

    fn is_outside(&self, path: &[u8]) -> bool {
        self.bounds.as_ref().is_some_and(|sparse| sparse.excludes(path))
    }

    fn announce(&self, verb: &str, path: &[u8]) -> Result<()> {
        if self.verbose || self.dry_run { say!(verb, " '", path, "'\n") } else { Ok(()) }
    }
}
