//! `--submodule=log` and `--submodule=diff`: what has happened within a submodule.

use std::process::{Command, Stdio};

use git_repo::{ByteSlice, EMPTY_TREE, Mode, Repo, Result, Submodule, process};

use crate::{Change, Differ, Origin, Version, put};

/// How a submodule's change is shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum SubmoduleFormat {
    /// As a file that names its commit.
    #[default]
    Short,
    /// By the commits in between.
    Log,
    /// By the changes to its files.
    Diff,
}

impl SubmoduleFormat {
    pub fn parse(name: &[u8]) -> Option<Self> {
        let formats = [("short", Self::Short), ("log", Self::Log), ("diff", Self::Diff)];
        formats.into_iter().find(|format| format.0.as_bytes() == name).map(|format| format.1)
    }

    /// Whether `change` is shown in this way, rather than as a file's.
    pub fn is_for(self, change: &Change) -> bool {
        self != Self::Short
            && [&change.old, &change.new].iter().all(|side| side.mode == Mode::SUBMODULE || !side.exists())
    }
}

/// A git command in `inner`, which need not be checked out.
fn git(inner: &Repo, words: &[&str]) -> Command {
    let (mut git, top) = (Command::new("git"), inner.work_tree.as_ref().unwrap_or(&inner.git_dir));
    process::leave_repository(&mut git).env("GIT_DIR", &inner.git_dir).env("GIT_WORK_TREE", top);
    git.args(words).current_dir(top).stderr(Stdio::inherit());
    git
}

impl Differ<'_> {
    pub(super) fn submodule_patch(&self, out: &mut Vec<u8>, repo: &Repo, change: &Change) -> Result<()> {
        let (path, Change { old, new, .. }) = (change.path(), change);
        let state = [old, new].iter().find_map(|side| match side.origin {
            Origin::DirtySubmodule(state) => Some(state),
            _ => None,
        });
        let Submodule { modified, untracked } = state.unwrap_or_default();
        for (_, kind) in [(untracked, "untracked"), (modified, "modified")].iter().filter(|fact| fact.0) {
            put!(out, "Submodule ", path, " contains ", kind, " content\n");
        }
        let has = |inner: &Repo, side: &Version| !side.exists() || inner.objects.commit(side.id).is_ok();
        let inner = repo.open_submodule(path)?.filter(|inner| has(inner, old) && has(inner, new));
        let mut commits = Vec::new();
        if let Some(inner) = inner.as_ref().filter(|_| old.exists() && new.exists()) {
            let range = format!("{}...{}", old.id, new.id);
            commits = git(inner, &["log", "--first-parent", "--format=%m %s", &range, "--"]).output()?.stdout;
        }
        if old.id != new.id {
            let [loses, gains] = [b"<", b">"].map(|mark| commits.lines().any(|line| line.starts_with(mark)));
            let ending = match (loses, gains) {
                _ if !old.exists() => " (new submodule)",
                _ if !new.exists() => " (submodule deleted)",
                _ if inner.is_none() => " (commits not present)",
                (true, false) => " (rewind):",
                _ => ":",
            };
            let dots = if loses == gains { "..." } else { ".." };
            put!(
                out,
                "Submodule ",
                path,
                " ",
                self.abbreviate(old.id)?,
                dots,
                self.abbreviate(new.id)?,
                ending,
                "\n"
            );
        }
        match inner {
            Some(_) if self.options.submodules == SubmoduleFormat::Log => {
                for line in commits.lines() {
                    let colour = if line.starts_with(b"<") { &self.palette.old } else { &self.palette.new };
                    put!(out, colour, "  ", line, self.palette.reset, "\n");
                }
            }
            Some(inner) => {
                let colour = if self.options.is_coloured { "--color=always" } else { "--color=never" };
                let mut diff = git(&inner, &["diff", "--submodule=diff", colour]);
                for (side, flag) in ["--src-prefix", "--dst-prefix"].into_iter().enumerate() {
                    diff.arg(format!("{flag}={}/", self.label(side, path)));
                }
                let sides = if modified { &[old][..] } else { &[old, new] };
                diff.args(
                    sides.iter().map(|side| if side.exists() { side.id } else { EMPTY_TREE }.to_string()),
                );
                out.extend(diff.arg("--").output()?.stdout);
            }
            None => {}
        }
        Ok(())
    }
}
