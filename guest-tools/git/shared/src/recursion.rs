//! `--recurse-submodules` for the commands that check files out: each submodule's files follow its entry.
//!
//! The work within a submodule is left to a `git read-tree` there, which does the same for its own.

use std::cell::Cell;
use std::fs;
use std::process::Stdio;

use git_repo::{
    Args, BString, Config, EMPTY_TREE, Error, Index, Layout, Mode, ObjectId, Repo, Result, Worktree,
};
use git_repo::{config, fatal, files, submodule};

use crate::child;
use crate::transition::Transition;

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
}

/// Whether the command is to recurse.
pub fn is_on() -> bool {
    IS_ON.get()
}

/// Takes the default from `submodule.recurse`, if that is meant for the subcommand `command`.
pub fn configure(command: &str, config: &Config) -> Result<()> {
    let is_meant = matches!(command, "checkout" | "switch" | "restore" | "reset" | "read-tree");
    IS_ON.set(is_meant && config.flag("submodule.recurse", false)?);
    Ok(())
}

/// Acts on `flag` if it is about recursing, and returns whether it is.
pub fn take_flag(flag: &str, args: &mut Args) -> Result<bool> {
    IS_ON.set(match flag {
        "--no-recurse-submodules" => false,
        "--recurse-submodules" => {
            let value = args.optional_value().unwrap_or_else(|| "yes".into());
            config::parse_bool(&value).ok_or_else(|| fatal!("bad recurse-submodules argument: {value}"))?
        }
        _ => return Ok(false),
    });
    Ok(true)
}

/// What a transition means for the submodules.
#[derive(Default)]
pub(crate) struct Moves {
    /// The names and paths of those that are checked out, and go.
    leaving: Vec<(BString, BString)>,
    /// The paths and commits of those that come or change.
    arriving: Vec<(BString, ObjectId)>,
    is_forced: bool,
}

impl Moves {
    /// Fails, with nothing changed, if a submodule would lose work or lacks its commit.
    pub fn plan(repo: &Repo, index: &Index, transition: &Transition) -> Result<Self> {
        let mut moves = Self { is_forced: transition.is_forced, ..Self::default() };
        if !is_on() {
            return Ok(moves);
        }
        let written = transition
            .writes
            .iter()
            .map(|entry| (&entry.path, (entry.mode == Mode::SUBMODULE).then_some(entry.id)));
        for (path, commit) in written.chain(transition.removals.iter().map(|path| (path, None))) {
            moves.arriving.extend(commit.map(|id| (path.clone(), id)));
            let was_one = index.stages(path).iter().any(|entry| entry.mode == Mode::SUBMODULE);
            if !was_one || Layout::nested(path).is_none() {
                continue;
            }
            let Some(name) = repo.active_submodule(path)? else { continue };
            let is_possible = match commit {
                Some(id) => moves
                    .read_tree(path, Some("HEAD"), id)
                    .arg("-n")
                    .stderr(Stdio::null())
                    .status()?
                    .success(),
                None => moves.is_forced || !Worktree::new(repo)?.submodule(path)?.modified,
            };
            if !is_possible {
                return Err(not_updated(path));
            }
            moves.leaving.extend(commit.is_none().then(|| (name, path.clone())));
        }
        Ok(moves)
    }

    fn read_tree(&self, path: &[u8], from: Option<&str>, to: ObjectId) -> std::process::Command {
        let mut git = submodule::git(path, ["read-tree", "--recurse-submodules", "-u"]);
        match self.is_forced {
            true => git.arg("--reset"),
            false => git.arg("-m").arg(from.map_or(EMPTY_TREE.to_string(), String::from)),
        };
        git.arg(to.to_string());
        git
    }

    /// Empties the submodules that go. Their repositories are kept.
    pub fn leave(&self, repo: &Repo) -> Result<()> {
        for (name, path) in &self.leaving {
            repo.absorb_submodule(name, path, path)?;
            child::run(&mut submodule::git(path, ["submodule", "absorbgitdirs"]))?;
            let git_dir = Layout::nested(path).map(|layout| layout.git_dir);
            child::run(&mut self.read_tree(path, Some("HEAD"), EMPTY_TREE)).map_err(|_| not_updated(path))?;
            files::remove(&command::path(path).join(".git"))?;
            git_dir.map(|git_dir| submodule::disconnect(&git_dir)).transpose()?;
        }
        Ok(())
    }

    /// Checks out the submodules that come or change, once `.gitmodules` has.
    pub fn arrive(&self, repo: &Repo) -> Result<()> {
        for (path, id) in &self.arriving {
            let Some(name) = repo.active_submodule(path)? else { continue };
            let is_new = Layout::nested(path).is_none();
            if is_new {
                let git_dir = repo.submodule_home(&name)?;
                let is_plain = git_repo::paths::parents(path)
                    .chain([&path[..]])
                    .all(|it| !command::path(it).is_symlink());
                if !is_plain || Layout::at(&git_dir)?.is_none() {
                    return Err(not_updated(path));
                }
                repo.connect_submodule(path, &git_dir)?;
                files::optional(fs::remove_file(git_dir.join("index")))?;
            }
            child::run(&mut self.read_tree(path, (!is_new).then_some("HEAD"), *id))
                .map_err(|_| not_updated(path))?;
            child::run(&mut submodule::git(path, ["update-ref", "--no-deref", "HEAD", &id.to_string()]))?;
        }
        Ok(())
    }
}

fn not_updated(path: &BString) -> Error {
    Error::failure(format_args!("Submodule '{path}' could not be updated."))
}
