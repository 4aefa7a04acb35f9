//! The questions of `git rev-parse` about where the repository is.

use std::path::{Path, PathBuf};

use git_repo::{Args, BString, ByteSlice, Index, Layout, Mode, Repo, Result, Substitutes, paths, process};

/// The files and directories that linked work trees share.
const SHARED: [&str; 15] = [
    "branches",
    "common",
    "config",
    "gc.pid",
    "hooks",
    "info",
    "logs",
    "lost-found",
    "objects",
    "packed-refs",
    "refs",
    "remotes",
    "rr-cache",
    "shallow",
    "worktrees",
];
/// The exceptions within those.
const OWN: [&str; 8] = [
    "info/sparse-checkout",
    "logs/HEAD",
    "logs/refs/bisect",
    "logs/refs/rewritten",
    "logs/refs/worktree",
    "refs/bisect",
    "refs/rewritten",
    "refs/worktree",
];

pub struct Places<'a> {
    pub repo: &'a Repo,
    /// What `--path-format` says.
    pub is_absolute: Option<bool>,
}

impl Places<'_> {
    /// The lines that answer `flag`, if it is one of these questions.
    pub fn answer(&self, flag: &str, args: &mut Args) -> Result<Option<Vec<BString>>> {
        let repo = self.repo;
        let top = repo.work_tree.as_deref().filter(|top| repo.start_dir.starts_with(top));
        // Git found such a directory by going up, and so knows it by a relative path.
        let is_near = |directory: &Path| {
            directory == repo.start_dir || top.is_some_and(|top| directory == top.join(".git"))
        };
        let line = match flag {
            "--show-toplevel" => self.path(repo.require_work_tree()?, false),
            "--show-prefix" => repo.prefix.clone(),
            "--show-cdup" if top.is_none() => {
                return Ok(Some(Vec::from_iter(
                    repo.work_tree.as_deref().map(|top| paths::bytes(top).into()),
                )));
            }
            "--show-cdup" => "../".repeat(repo.prefix.find_iter("/").count()).into(),
            "--show-superproject-working-tree" => {
                return Ok(Some(Vec::from_iter(top.and_then(superproject).map(|top| self.path(top, false)))));
            }
            "--absolute-git-dir" => paths::bytes(&repo.git_dir).into(),
            "--git-dir" => match process::variable("GIT_DIR")
                .filter(|_| self.is_absolute.is_none() && repo.prefix.is_empty())
            {
                Some(given) => given,
                None => self.path(&repo.git_dir, repo.prefix.is_empty() && is_near(&repo.git_dir)),
            },
            "--git-common-dir" => self.path(&repo.common_dir, is_near(&repo.common_dir)),
            "--git-path" => {
                let name = args.value()?;
                let is_in = |list: &[&str]| {
                    list.iter().any(|outer| name == *outer || paths::below(&name, outer.as_bytes()).is_some())
                };
                let directory = if is_in(&SHARED) && !is_in(&OWN) { &repo.common_dir } else { &repo.git_dir };
                let file = relocated(repo, &name).unwrap_or_else(|| directory.join(command::path(&name)));
                self.path(&file, is_near(directory) && top.is_none_or(|top| file.starts_with(top)))
            }
            "--shared-index-path" => return Ok(Some(Vec::new())),
            "--is-inside-work-tree" => top.is_some().to_string().into(),
            "--is-inside-git-dir" => repo.start_dir.starts_with(&repo.git_dir).to_string().into(),
            "--is-bare-repository" => repo.is_bare().to_string().into(),
            "--is-shallow-repository" => (!repo.objects.shallow().is_empty()).to_string().into(),
            "--show-object-format" => match args.optional_value() {
                Some(mode) if !["storage", "input", "output"].iter().any(|known| mode == *known) => {
                    return Err(git_repo::fatal!("unknown mode for --show-object-format: {mode}"));
                }
                _ => "sha1".into(),
            },
            "--show-ref-format" => "files".into(),
            _ => return Ok(None),
        };
        Ok(Some(vec![line]))
    }

    fn path(&self, path: &Path, prefers_relative: bool) -> BString {
        match self.is_absolute {
            None if prefers_relative && path == self.repo.start_dir => ".".into(),
            Some(true) => paths::bytes(path).into(),
            None if !prefers_relative => paths::bytes(path).into(),
            _ => paths::relative(paths::bytes(path), &paths::join(paths::bytes(&self.repo.start_dir), b"")),
        }
    }
}

/// Where the repository's file `name` is, if a setting or a variable may have moved it.
fn relocated(repo: &Repo, name: &[u8]) -> Option<PathBuf> {
    let (first, rest) = name.split_once_str("/").unwrap_or((name, b""));
    let start = match (first, rest) {
        (b"index", b"") => repo.index_path(),
        (b"info", b"grafts") => return Some(Substitutes::graft_file(&repo.common_dir)),
        (b"hooks", _) => repo.config.path("core.hooksPath")?,
        (b"objects", _) => command::path(&process::variable("GIT_OBJECT_DIRECTORY")?).into(),
        _ => return None,
    };
    let start = repo.work_tree.as_ref().unwrap_or(&repo.git_dir).join(start);
    Some(if rest.is_empty() { start } else { start.join(command::path(rest)) })
}

/// The work tree that has the one at `top` as a submodule.
fn superproject(top: &Path) -> Option<&Path> {
    let (outer, layout) =
        top.ancestors().skip(1).find_map(|outer| Some((outer, Layout::nested(paths::bytes(outer))?)))?;
    let index = Index::read(&layout.git_dir.join("index")).ok()?;
    index
        .stages(paths::bytes(top.strip_prefix(outer).ok()?))
        .iter()
        .any(|entry| entry.mode == Mode::SUBMODULE)
        .then_some(outer)
}
