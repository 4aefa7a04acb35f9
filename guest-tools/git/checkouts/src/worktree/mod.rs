//! `git worktree`.

mod add;
mod upkeep;

use std::fs;
use std::path::{Path, PathBuf};

use git_repo::refs::HEADS;
use git_repo::{Args, BString, ByteSlice, Context, Index, Layout, Mode, NULL_ID, Repo, Result, WorkTree};
use git_repo::{date, fatal, files, paths, process};
use git_shared::{child, incompatible, misuse, say};

use crate::{is_vacant, write_line};

/// Its help.
pub const USAGE: &str = "\
Have several branches checked out at once

usage: git worktree add [-f] [--detach] [--no-checkout] [--lock [--reason <why>]] [--orphan] [(-b | -B) <branch>]
                        [--[no-]track] [--guess-remote] [-q] <path> [<commit>]
   or: git worktree list [-v | --porcelain [-z]] [--expire <time>]
   or: git worktree (lock [--reason <why>] | unlock) <worktree>
   or: git worktree move [-f] <worktree> <new-path>
   or: git worktree remove [-f] <worktree>
   or: git worktree prune [-n] [-v] [--expire <time>]
   or: git worktree repair [<path>...]
";

/// The command.
pub fn run(args: Args) -> Result<u8> {
    let (repo, words) = (&Repo::open()?, args.into_words());
    let (action, rest) = words.split_first().ok_or_else(|| misuse(USAGE))?;
    let (action, mut args) = (action.as_slice(), Args::new("worktree", rest.to_vec()));
    if action == b"add" {
        return add::run(repo, args);
    }
    let [mut is_verbose, mut is_dry_run, mut is_porcelain, mut uses_nul] = [false; 4];
    let (mut force, mut expiry, mut reason) = (0, i64::MAX, None);
    while let Some(flag) = args.next_flag()? {
        match (action, flag.as_str()) {
            (b"list" | b"prune", "-v" | "--verbose") => is_verbose = true,
            (b"list" | b"prune", "--expire") => {
                let value = args.value()?;
                expiry = date::parse_expiry(&value)
                    .ok_or_else(|| fatal!("malformed expiration date '{value}'"))?;
            }
            (b"list", "--porcelain") => is_porcelain = true,
            (b"list", "-z") => uses_nul = true,
            (b"prune", "-n" | "--dry-run") => is_dry_run = true,
            (b"lock", "--reason") => reason = Some(args.value()?),
            (b"move" | b"remove", "-f" | "--force") => force += 1,
            _ => return Err(args.unsupported()),
        }
    }
    match (action, args.operands()) {
        (b"list", []) if is_verbose && is_porcelain => return Err(incompatible("--verbose", "--porcelain")),
        (b"list", []) if uses_nul && !is_porcelain => {
            return Err(fatal!("the option '-z' requires '--porcelain'"));
        }
        (b"list", []) if is_porcelain => list_for_programs(repo, expiry, uses_nul)?,
        (b"list", []) => list(repo, expiry, is_verbose)?,
        (b"prune", []) => upkeep::prune(repo, expiry, is_dry_run, is_verbose)?,
        (b"repair", places) => return upkeep::repair(repo, places),
        (b"lock" | b"unlock", [name]) => lock(&find(repo, name)?, name, action == b"lock", reason)?,
        (b"move", [name, target]) => relocate(repo, name, target, force)?,
        (b"remove", [name]) => remove(repo, name, force)?,
        _ => return Err(misuse(USAGE)),
    }
    Ok(0)
}

/// The absolute path that the user means by `name`, which need not exist.
fn absolute(repo: &Repo, name: &[u8]) -> PathBuf {
    let path = repo.user_file(name);
    let real = path
        .ancestors()
        .find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    real.unwrap_or(path).components().collect()
}

/// The work tree whose path is `name`, or is the only one to end so.
fn find(repo: &Repo, name: &BString) -> Result<WorkTree> {
    let (trees, path) = (repo.work_trees()?, absolute(repo, name));
    let found = match Vec::from_iter(
        trees.iter().filter(|tree| !name.is_empty() && tree.path.ends_with(command::path(name))),
    )[..]
    {
        [only] => Some(only),
        _ => trees.iter().find(|tree| tree.path == path),
    };
    found.cloned().ok_or_else(|| fatal!("'{name}' is not a working tree"))
}

/// Checks that `verb` may put a work tree at `name`, and gives that path.
fn claim(repo: &Repo, name: &BString, force: u8, verb: &str) -> Result<PathBuf> {
    let path = absolute(repo, name);
    if !is_vacant(&path) {
        return Err(fatal!("'{name}' already exists"));
    }
    let Some(old) = repo.work_trees()?.into_iter().find(|tree| tree.path == path && !tree.is_main()) else {
        return Ok(path);
    };
    match (old.lock_reason()?, force) {
        (Some(_), ..2) => Err(fatal!(
            "'{name}' is a missing but locked worktree;\nuse '{verb} -f -f' to override, or 'unlock' and 'prune' or 'remove' to clear"
        )),
        (None, 0) => Err(fatal!(
            "'{name}' is a missing but already registered worktree;\nuse '{verb} -f' to override, or 'prune' or 'remove' to clear"
        )),
        _ => upkeep::forget(&old.layout.git_dir).map(|()| path),
    }
}

/// Makes the work tree at `path` and its `git_dir` name each other.
fn link(path: &Path, git_dir: &Path) -> Result<()> {
    write_line(&path.join(".git"), &[b"gitdir: ", paths::bytes(git_dir).as_bytes()].concat())?;
    files::Lock::take(&git_dir.join("gitdir"))?
        .commit(&[paths::bytes(&path.join(".git")).as_bytes(), b"\n"].concat())
}

fn list(repo: &Repo, expiry: i64, is_verbose: bool) -> Result<()> {
    let trees = repo.work_trees()?;
    let width = trees.iter().map(|tree| paths::bytes(&tree.path).chars().count()).max().unwrap_or(0) + 1;
    for tree in &trees {
        let head = tree.head().ok().filter(|head| head.id.is_some() || head.branch.is_some());
        let id = repo.abbreviate(head.as_ref().and_then(|head| head.id).unwrap_or(NULL_ID))?;
        let mut text = match head.map(|head| head.branch) {
            _ if tree.is_bare => "(bare)".into(),
            Some(Some(branch)) => {
                format!("{id} [{}]", branch.strip_prefix(HEADS.as_bytes()).unwrap_or(&branch).as_bstr())
            }
            Some(None) => format!("{id} (detached HEAD)"),
            None => format!("{id} (error)"),
        };
        for (label, why) in states(tree, expiry)? {
            text += &if is_verbose && !why.is_empty() {
                format!("\n\t{label}: {why}")
            } else {
                format!(" {label}")
            };
        }
        say!(format!("{:width$} {text}\n", tree.path.display().to_string()))?;
    }
    Ok(())
}

/// Whether `tree` is locked or prunable, and why.
fn states(tree: &WorkTree, expiry: i64) -> Result<Vec<(&'static str, BString)>> {
    let prunable = upkeep::why_prunable(tree, expiry)?.map(|why| ("prunable", why.into()));
    Ok(tree.lock_reason()?.map(|why| ("locked", why)).into_iter().chain(prunable).collect())
}

fn list_for_programs(repo: &Repo, expiry: i64, uses_nul: bool) -> Result<()> {
    let end = if uses_nul { "\0" } else { "\n" };
    for tree in repo.work_trees()? {
        say!("worktree ", paths::bytes(&tree.path), end)?;
        match tree.head().ok().map(|head| (head.id.unwrap_or(NULL_ID), head.branch)) {
            _ if tree.is_bare => say!("bare", end)?,
            Some((id, Some(branch))) => say!("HEAD ", id, end, "branch ", branch, end)?,
            Some((id, None)) => say!("HEAD ", id, end, "detached", end)?,
            None => say!("HEAD ", NULL_ID, end)?,
        }
        for (label, why) in states(&tree, expiry)? {
            say!(
                label,
                if why.is_empty() { "" } else { " " },
                if uses_nul { why.clone() } else { repo.quote(&why) },
                end
            )?;
        }
        say!(end)?;
    }
    Ok(())
}

fn lock(tree: &WorkTree, name: &BString, locks: bool, reason: Option<BString>) -> Result<()> {
    let path = tree.layout.git_dir.join("locked");
    match (tree.lock_reason()?, locks, reason) {
        _ if tree.is_main() => Err(fatal!("The main working tree cannot be locked or unlocked")),
        (Some(why), true, _) if why.is_empty() => Err(fatal!("'{name}' is already locked")),
        (Some(why), true, _) => Err(fatal!("'{name}' is already locked, reason: {why}")),
        (Some(_), false, _) => files::remove(&path),
        (None, false, _) => Err(fatal!("'{name}' is not locked")),
        (None, true, Some(why)) => write_line(&path, &why),
        (None, true, None) => Ok(fs::write(&path, "")?),
    }
}

/// The linked work tree `name`, if `verb`, which is `move` or `remove`, may be done to it.
fn find_changeable(repo: &Repo, name: &BString, verb: &str, force: u8) -> Result<WorkTree> {
    let tree = find(repo, name)?;
    if tree.is_main() {
        return Err(fatal!("'{name}' is a main working tree"));
    } else if let Some(why) = tree.lock_reason()?.filter(|_| force < 2) {
        let why = if why.is_empty() { ";".into() } else { format!(", lock reason: {why}") };
        return Err(fatal!(
            "cannot {verb} a locked working tree{why}\nuse '{verb} -f -f' to override or unlock first"
        ));
    }
    let link = tree.path.join(".git");
    let problem = match Layout::at(&link) {
        _ if !tree.path.exists() && tree.may_be_out_of_view() && force == 0 => {
            "is not in the sandbox, but the host may have it"
        }
        _ if !tree.path.exists() && verb == "remove" => return Ok(tree),
        Ok(Some(found)) if found.git_dir == tree.layout.git_dir => return Ok(tree),
        _ if !link.exists() => "does not exist",
        _ => "does not point back to this repository",
    };
    Err(fatal!("validation failed, cannot {verb} working tree: '{}' {problem}", link.display()))
}

fn check_has_no_submodules(tree: &WorkTree) -> Result<()> {
    let index = Index::read(&tree.layout.git_dir.join("index"))?;
    let mut submodules = index.entries().iter().filter(|entry| entry.mode == Mode::SUBMODULE);
    let is_populated =
        |entry: &git_repo::Entry| tree.path.join(command::path(&entry.path)).join(".git").exists();
    match tree.layout.git_dir.join("modules").is_dir() || submodules.any(is_populated) {
        true => Err(fatal!("working trees containing submodules cannot be moved or removed")),
        false => Ok(()),
    }
}

fn relocate(repo: &Repo, name: &BString, target: &BString, force: u8) -> Result<()> {
    let tree = find_changeable(repo, name, "move", force)?;
    let inside = repo
        .user_file(target)
        .is_dir()
        .then(|| paths::join(target, paths::split(paths::bytes(&tree.path)).1));
    check_has_no_submodules(&tree)?;
    let path = claim(repo, inside.as_ref().unwrap_or(target), force, "move")?;
    fs::rename(&tree.path, &path)
        .context(|| format!("failed to move '{}' to '{target}'", tree.path.display()))?;
    link(&path, &tree.layout.git_dir)
}

fn remove(repo: &Repo, name: &BString, force: u8) -> Result<()> {
    let tree = find_changeable(repo, name, "remove", force)?;
    if tree.path.exists() && force == 0 {
        check_has_no_submodules(&tree)?;
        let mut status =
            child::git(["status", "--porcelain", "--ignore-submodules=none", "--untracked-files=normal"]);
        if !child::output(process::leave_repository(&mut status).current_dir(&tree.path))?.is_empty() {
            return Err(fatal!("'{name}' contains modified or untracked files, use --force to delete it"));
        }
    }
    files::optional(fs::remove_dir_all(&tree.path))
        .context(|| format!("failed to delete '{}'", tree.path.display()))?;
    upkeep::forget(&tree.layout.git_dir)
}
