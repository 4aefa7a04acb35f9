//! `git clean`.

use std::collections::HashSet;
use std::fs;

use command::OsStrExt;
use git_repo::{
    Args, BString, Ignore, Ignored, Index, Layout, Pathspec, Repo, Result, Scan, fatal, paths, report,
};

use crate::shared::{incompatible, say};

pub const USAGE: &str = "\
Remove untracked files

usage: git clean [<options>] [--] [<pathspec>...]

    -f, --force    do it; twice, remove other repositories too
    -d             also directories
    -x, -X         also ignored files, or only those
    -i, --interactive    choose among them
    -n, --dry-run, -q, --quiet, -e <pattern>, --exclude=<pattern>
";

pub fn run(mut args: Args) -> Result<u8> {
    let [mut dry_run, mut quiet, mut directories, mut also_ignored, mut only_ignored] = [false; 5];
    let (mut force, mut patterns, mut asks) = (0, Vec::new(), false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-f" | "--force" => force += 1,
            "-d" => directories = true,
            "-i" | "--interactive" => asks = true,
            "-x" => also_ignored = true,
            "-X" => only_ignored = true,
            "-n" | "--dry-run" => dry_run = true,
            "-q" | "--quiet" => quiet = true,
            "-e" | "--exclude" => patterns.push(args.value()?),
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open_work_tree()?;
    if force == 0 && !dry_run && !asks && repo.config.flag("clean.requireForce", true)? {
        return Err(fatal!("clean.requireForce is true and -f not given: refusing to clean"));
    }
    if also_ignored && only_ignored {
        return Err(incompatible("-x", "-X"));
    }
    let (index, pathspec) = (repo.index()?, Pathspec::or_current_directory(repo, args.operands())?);
    let mut ignore = if also_ignored { Ignore::default() } else { Ignore::standard(repo)? };
    patterns.iter().for_each(|pattern| ignore.add_override(pattern));
    let removals = Removals {
        repo,
        index: &index,
        ignore: &ignore,
        only_ignored,
        directories: directories || !args.operands().is_empty(),
        repositories: force > 1,
    };
    let mut status = 0;
    let mut to_remove = removals.find(&pathspec);
    if repo.config.flag("core.ignoreCase", false)? {
        keep_other_spellings(&index, &mut to_remove);
    }
    if asks {
        to_remove = git_interactive::clean::choose(repo, to_remove)?;
    }
    for path in to_remove {
        let shown = repo.display_path(&path);
        let remove = if path.ends_with(b"/") { fs::remove_dir_all } else { fs::remove_file };
        match if dry_run { Ok(()) } else { remove(command::path(&path).to_owned()) } {
            Ok(()) if quiet => {}
            Ok(()) => say!(if dry_run { "Would remove " } else { "Removing " }, shown, "\n")?,
            Err(error) => {
                report::warning(format_args!("failed to remove {shown}: {}", command::error_text(&error)));
                status = 1;
            }
        }
    }
    Ok(status)
}

/// Where case does not count, a tracked file may be listed under a name that the index spells otherwise.
fn keep_other_spellings(index: &Index, to_remove: &mut Vec<BString>) {
    let tracked: Vec<_> = index.entries().iter().map(|entry| entry.path.to_ascii_lowercase()).collect();
    let tracked: HashSet<_> =
        tracked.iter().flat_map(|path| paths::parents(path).chain([path.as_slice()])).collect();
    to_remove.retain(|path| {
        !tracked.contains(path.strip_suffix(b"/").unwrap_or(path).to_ascii_lowercase().as_slice())
    });
}

/// What is to be removed.
struct Removals<'a> {
    repo: &'a Repo,
    index: &'a Index,
    ignore: &'a Ignore,
    only_ignored: bool,
    directories: bool,
    repositories: bool,
}

impl Removals<'_> {
    /// The paths to remove, in order. Directories end with a slash.
    fn find(&self, pathspec: &Pathspec) -> Vec<BString> {
        let scan = Scan::new(self.index, pathspec, self.ignore);
        // Without `-d`, a directory is kept even if it only happens to hold nothing but ignored files.
        let ignored = if self.directories { Ignored::Matching } else { Ignored::All };
        let found = Scan { collapse: true, keep_empty: true, ignored, ..scan }.run();
        let mut to_remove = Vec::new();
        for path in found.untracked.iter().chain(&found.ignored) {
            match path.strip_suffix(b"/") {
                Some(directory) if self.directories || *path == self.repo.prefix => {
                    self.sift(directory, pathspec, &mut to_remove);
                }
                None if self.wants(path, false) => to_remove.push(path.clone()),
                _ => {}
            }
        }
        to_remove.sort_unstable();
        to_remove
            .dedup_by(|inner, outer| inner == outer || (outer.ends_with(b"/") && inner.starts_with(outer)));
        to_remove
    }

    fn wants(&self, path: &[u8], is_directory: bool) -> bool {
        self.ignore.ignores(path, is_directory) == self.only_ignored
    }

    /// Adds what is to go of an untracked `directory`. Returns whether that is all of it.
    fn sift(&self, directory: &[u8], pathspec: &Pathspec, to_remove: &mut Vec<BString>) -> bool {
        let whole = paths::join(directory, b"");
        let mut is_all = self.wants(directory, true);
        if Layout::is_nested(directory) {
            is_all &= self.repositories;
        } else if is_all || self.only_ignored {
            let Ok(names) = command::list_directory(command::path(directory)) else {
                // Removing it fails in the same way, and tells the user.
                to_remove.extend(is_all.then_some(whole));
                return false;
            };
            is_all |= !names.is_empty();
            for (name, kind) in names {
                let path = paths::join(directory, name.as_bytes());
                if kind.is_dir() {
                    is_all &= self.directories && self.sift(&path, pathspec, to_remove);
                } else if self.wants(&path, false) && pathspec.matches(&path) {
                    to_remove.push(path);
                } else {
                    is_all = false;
                }
            }
        }
        // The directory that the user is in stays.
        is_all &= !self.repo.prefix.starts_with(&whole);
        to_remove.extend(is_all.then_some(whole));
        is_all
    }
}
