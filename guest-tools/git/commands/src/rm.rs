//! `git rm`.

use git_repo::config::{Editor, Scope};
use git_repo::{Args, Entry, Index, Layout, Mode, Pathspec, Repo, Result, Worktree, fatal, report};
use git_repo::{Config, FileState};

use crate::shared::paths::{PathList, find_left_out};
use crate::shared::{child, plural, say};

pub const USAGE: &str = "\
Remove files from the index and the work tree

usage: git rm [<options>] [--] <pathspec>...

    --cached       leave the work tree alone
    -f, --force    even if that loses changes
    -r             allow directories
    -n, --dry-run, -q, --quiet, --ignore-unmatch, --sparse, --pathspec-from-file=<file>, --pathspec-file-nul
";

pub fn run(mut args: Args) -> Result<u8> {
    let [mut cached, mut force, mut recursive, mut dry_run, mut quiet, mut ignore_unmatched] = [false; 6];
    let (mut list, mut is_unbounded) = (PathList::default(), false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--cached" => cached = true,
            "-f" | "--force" => force = true,
            "-r" => recursive = true,
            "--sparse" => is_unbounded = true,
            "-n" | "--dry-run" => dry_run = true,
            "-q" | "--quiet" => quiet = true,
            "--ignore-unmatch" => ignore_unmatched = true,
            _ => list.take(&flag, &mut args)?,
        }
    }
    let repo = &Repo::open_work_tree()?;
    let pathspec = Pathspec::new(repo, &list.or(repo, args.operands())?)?;
    if pathspec.is_empty() {
        return Err(fatal!("No pathspec was given. Which files should I remove?"));
    }
    let mut index = repo.edit_index()?;
    let first_stages = index.by_path().map(|stages| &stages[0]);
    let mut to_remove: Vec<_> =
        first_stages.filter(|entry| pathspec.matches_entry(&entry.path, entry.mode)).cloned().collect();
    for (argument, part) in pathspec.parts() {
        if !to_remove.iter().any(|entry| part.matches_entry(&entry.path, entry.mode)) {
            if !ignore_unmatched {
                return Err(fatal!("pathspec '{argument}' did not match any files"));
            }
        } else if !recursive && part.single_path().is_some_and(|path| !index.within(path).is_empty()) {
            return Err(fatal!("not removing '{argument}' recursively without -r"));
        }
    }
    let worktree = Worktree::new(repo)?;
    let (sparse, mut outside) = (git_repo::Sparse::of(repo)?, Vec::new());
    let is_outside = |entry: &Entry| !is_unbounded && (entry.skip_worktree || sparse.excludes(&entry.path));
    let names_left_out =
        find_left_out(&worktree, &index, (&pathspec, &[]), &is_outside, &mut outside) || !outside.is_empty();
    crate::shared::sparse::report_outside(repo, &outside);
    to_remove.retain(|entry| !is_outside(entry) && !worktree.is_hidden(&entry.path));
    let is_populated = |entry: &Entry| entry.mode == Mode::SUBMODULE && Layout::is_nested(&entry.path);
    let populated: Vec<_> =
        to_remove.iter().filter(|entry| !cached && is_populated(entry)).map(|it| &it.path).collect();
    if let Some(path) = populated.iter().find(|path| Layout::nested(path).is_none()) {
        return Err(fatal!("not removing submodule '{path}', whose repository cannot be read"));
    }
    if !force && !is_safe(repo, &worktree, &to_remove, cached)? {
        return Ok(1);
    }
    if !dry_run {
        index.lock()?;
        index.remove_all(to_remove.iter().map(|entry| &entry.path));
        if cached {
            index.save(repo)?;
        } else {
            // A submodule's repository outlasts its files.
            for path in &populated {
                child::run(&mut child::git([
                    &b"--literal-pathspecs"[..],
                    b"submodule",
                    b"absorbgitdirs",
                    b"--",
                    path,
                ]))?;
            }
            forget_submodules(repo, &worktree, &mut index, &to_remove)?;
            index.save_with(repo, || {
                populated.iter().try_for_each(|path| std::fs::remove_dir_all(command::path(path)))?;
                to_remove.iter().try_for_each(|entry| worktree.remove(&entry.path))
            })?;
        }
    }
    if !quiet {
        to_remove.iter().try_for_each(|entry| say!("rm '", entry.path, "'\n"))?;
    }
    Ok(names_left_out.into())
}

/// Takes the sections of the submodules among the `to_remove` out of `.gitmodules`, and stages that.
fn forget_submodules(repo: &Repo, worktree: &Worktree, index: &mut Index, to_remove: &[Entry]) -> Result<()> {
    let is_submodule = |entry: &&Entry| entry.mode == Mode::SUBMODULE;
    let submodules: Vec<_> = to_remove.iter().filter(is_submodule).map(|entry| &entry.path).collect();
    let Some(staged) = index.get(b".gitmodules").filter(|_| !submodules.is_empty()).cloned() else {
        return Ok(());
    };
    if worktree.actual_state(&staged)? != FileState::Unchanged {
        return Err(fatal!("please stage your changes to .gitmodules or stash them to proceed"));
    }
    if !worktree.metadata(&staged.path)?.is_some_and(|found| found.is_file()) {
        return Ok(());
    }
    let path = &repo.require_work_tree()?.join(".gitmodules");
    let (mut editor, settings) = (Editor::open(path)?, Config::from_file(path, Scope::Local)?.settings);
    for submodule in &submodules {
        if !settings.iter().any(|setting| setting.key.ends_with(b".path") && *submodule == setting.text()) {
            report::warning(format_args!("Could not find section in .gitmodules where path={submodule}"));
        }
    }
    for setting in settings {
        if let Some(section) = setting.key.strip_suffix(b".path")
            && submodules.iter().any(|submodule| *submodule == setting.text())
        {
            editor.rename_section(section, None)?;
        }
    }
    editor.save()?;
    index.set_all(vec![worktree.store(&staged.path, &path.symlink_metadata()?, Some(&staged))?])
}

/// Whether the contents of all the `to_remove` would survive somewhere. Reports those that would not.
fn is_safe(repo: &Repo, worktree: &Worktree, to_remove: &[Entry], cached: bool) -> Result<bool> {
    let head = Index::in_memory(crate::shared::transition::files_of(repo, repo.head_tree()?)?)?;
    let [mut both, mut staged, mut unstaged] = [const { Vec::new() }; 3];
    // In a conflict, only a submodule can hold work that is nowhere else.
    let is_our_submodule = |entry: &Entry| entry.stage == 2 && entry.mode == Mode::SUBMODULE;
    for entry in to_remove.iter().filter(|entry| entry.stage == 0 || is_our_submodule(entry)) {
        if worktree.metadata(&entry.path)?.is_none_or(|found| found.is_dir() && entry.mode != Mode::SUBMODULE)
        {
            continue;
        }
        let is_staged = head.get(&entry.path).map(Entry::version) != Some(entry.version());
        let inner = (entry.mode == Mode::SUBMODULE).then(|| worktree.submodule(&entry.path)).transpose()?;
        let has_work = inner.is_some_and(|inner| inner.modified || inner.untracked);
        match (is_staged, has_work || worktree.actual_state(entry)? != FileState::Unchanged) {
            (true, true) if !(cached && entry.intent_to_add) => both.push(&entry.path),
            (true, false) if !cached => staged.push(&entry.path),
            (false, true) if !cached => unstaged.push(&entry.path),
            _ => {}
        }
    }
    let keep = "(use --cached to keep the file, or -f to force removal)";
    let problems = [
        (both, "staged content different from both the\nfile and the HEAD", "(use -f to force removal)"),
        (staged, "changes staged in the index", keep),
        (unstaged, "local modifications", keep),
    ];
    for (paths, problem, remedy) in problems.iter().filter(|(paths, ..)| !paths.is_empty()) {
        let subject = plural(paths.len(), "file has", "files have");
        report::error(format_args!("the following {subject} {problem}:"));
        paths.iter().for_each(|path| report::note(format_args!("    {path}")));
        if repo.config.wants_advice("rmHints") {
            report::note(remedy);
        }
    }
    Ok(problems.iter().all(|(paths, ..)| paths.is_empty()))
}
