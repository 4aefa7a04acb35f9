//! The `-p` of `add`, `checkout`, `reset`, `restore` and their kin.
//!
//! One git makes a patch, the user chooses among its hunks, and another git applies those.

pub mod add;
pub mod clean;
mod dialogue;
mod menu;
mod patch;

use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Stdio};

use command::{OsStrExt, Output};
use git_repo::{BString, Error, ObjectId, Repo, Result, report, signals};
use git_shared::say;

use crate::dialogue::Dialogue;
use crate::patch::FilePatch;

/// What the chosen hunks are for.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// They go from the work tree to the index.
    Stage,
    /// Likewise, but they are counted from `HEAD`.
    Stash,
    /// They are restored from a tree, or from the index if there is none.
    Restore {
        /// The tree.
        source: Option<ObjectId>,
        /// Whether the user called it `HEAD`, so that hunks are shown as changes to discard.
        is_head: bool,
        /// Whether the index changes.
        to_index: bool,
        /// Whether the work tree changes.
        to_worktree: bool,
    },
}

/// What a [`Purpose`] comes to.
struct Plan {
    /// The command that makes the patch.
    diff: Vec<String>,
    /// Whether the hunks are taken out, rather than put in.
    is_reversed: bool,
    to_index: bool,
    to_worktree: bool,
    /// The words before and after "this hunk" in a question.
    verb: &'static str,
    place: &'static str,
}

impl Plan {
    fn new(repo: &Repo, purpose: Purpose) -> Result<Self> {
        let stage = |diff: Vec<String>, verb| Self {
            diff,
            is_reversed: false,
            to_index: true,
            to_worktree: false,
            verb,
            place: "",
        };
        let (source, is_head, to_index, to_worktree) = match purpose {
            Purpose::Stage => return Ok(stage(vec!["diff-files".into()], "Stage")),
            Purpose::Stash => {
                return Ok(stage(vec!["diff-index".into(), repo.head_tree()?.to_string()], "Stash"));
            }
            Purpose::Restore { source, is_head, to_index, to_worktree } => {
                (source, is_head, to_index, to_worktree)
            }
        };
        let is_reversed = is_head || source.is_none();
        let mut diff = vec![if source.is_some() { "diff-index" } else { "diff-files" }.to_owned()];
        diff.extend((!to_worktree).then(|| "--cached".into()));
        diff.extend((!is_reversed).then(|| "-R".into()));
        diff.extend(source.map(|tree| tree.to_string()));
        let to_index = to_index && source.is_some();
        let (verb, place) = match (is_reversed, to_index, to_worktree) {
            (true, _, false) => ("Unstage", ""),
            (true, false, true) => ("Discard", " from worktree"),
            (true, true, true) => ("Discard", " from index and worktree"),
            (false, _, false) => ("Apply", " to index"),
            (false, false, true) => ("Apply", " to worktree"),
            (false, true, true) => ("Apply", " to index and worktree"),
        };
        Ok(Self { diff, is_reversed, to_index, to_worktree, verb, place })
    }

    /// Runs `git apply` with `flags` on `patch`, and returns whether it succeeded.
    fn apply(&self, patch: &[u8], flags: &[&str]) -> Result<bool> {
        Output::stdout().flush()?;
        let mut command = Command::new("git");
        command.args(["apply", "--unidiff-zero"]).args(flags).args(self.is_reversed.then_some("-R"));
        let mut child = command.stdin(Stdio::piped()).spawn()?;
        if let Some(mut input) = child.stdin.take() {
            // If it stops reading, its status says why.
            let _ = signals::without_sigpipe(|| input.write_all(patch));
        }
        Ok(child.wait()?.success())
    }

    fn fits(&self, patch: &[u8]) -> Result<bool> {
        self.apply(patch, if self.to_worktree { &["--check"] } else { &["--check", "--cached"] })
    }

    fn carry_out(&self, patch: &[u8], dialogue: &Dialogue) -> Result<()> {
        let mut to_index = self.to_index;
        if self.to_index && self.to_worktree && !self.apply(patch, &["--check", "--cached"])? {
            dialogue.complain("The selected hunks do not apply to the index!")?;
            if !dialogue.confirm("Apply them to the worktree anyway? ")? {
                return dialogue.complain("Nothing was applied.");
            }
            to_index = false;
        }
        if self.to_worktree && !self.apply(patch, &[])? || to_index && !self.apply(patch, &["--cached"])? {
            report::error("'git apply' failed");
        }
        Ok(())
    }
}

/// Offers the user each hunk of what `paths` match, and acts on those that are chosen.
pub fn choose(repo: &Repo, command: &str, purpose: Purpose, paths: &[BString]) -> Result<()> {
    git_shared::refused::check(&format!("{command} -p"), &repo.config)?;
    let plan = Plan::new(repo, purpose)?;
    let mut diff = Command::new("git");
    diff.args(&plan.diff).args(["-p", "--ignore-submodules=dirty", "--submodule=short"]);
    diff.args(repo.config.string("diff.algorithm").map(|name| format!("--diff-algorithm={name}")));
    diff.arg("--").args(paths.iter().map(|path| OsStr::from_bytes(path))).current_dir(&repo.start_dir);
    let output = diff.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(Error::failure("could not parse diff"));
    }
    let (mut files, dialogue) = (FilePatch::parse_all(&output.stdout), Dialogue::new(repo, &plan)?);
    if files.iter().all(|file| file.hunks.is_empty()) {
        return dialogue.complain(if files.is_empty() {
            "No changes."
        } else {
            "Only binary files changed."
        });
    }
    for file in files.iter_mut().filter(|file| !file.hunks.is_empty()) {
        let goes_on = dialogue.decide(file)?;
        if let Some(patch) = file.assemble(plan.is_reversed, |hunk| hunk.is_chosen == Some(true)) {
            plan.carry_out(&patch, &dialogue)?;
        }
        say!("\n")?;
        if !goes_on {
            break;
        }
    }
    Ok(())
}
