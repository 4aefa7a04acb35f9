//! Merging two commits of a submodule, which succeeds only if one comes from the other.

use std::process::{Command, Stdio};

use git_repo::{BString, Layout, ObjectId, process};

use crate::trees::Merge;

/// Whether `commit` comes from `ancestor`, if the submodule has both. It is another repository, so another process
/// looks.
fn comes_from(submodule: &[u8], commit: ObjectId, ancestor: ObjectId) -> Option<bool> {
    let mut command = Command::new("git");
    command.args(["merge-base", "--is-ancestor", &ancestor.to_string(), &commit.to_string()]);
    process::leave_repository(&mut command);
    let status = command.current_dir(command::path(submodule)).stderr(Stdio::null()).status().ok()?;
    status.code().filter(|&code| code < 2).map(|code| code == 0)
}

impl Merge<'_> {
    pub fn merge_submodule(
        &mut self,
        path: &BString,
        base: Option<ObjectId>,
        [ours, theirs]: [ObjectId; 2],
    ) -> Option<ObjectId> {
        let follow = |base| comes_from(path, ours, base).zip(comes_from(path, theirs, base));
        let (kind, why) = match base.filter(|_| Layout::nested(path).is_some()).map(follow) {
            None if Layout::nested(path).is_none() => {
                ("CONFLICT (submodule not initialized)", " (not checked out)")
            }
            None => ("CONFLICT (submodule lacks merge base)", " (no merge base)"),
            Some(None) => ("CONFLICT (submodule history not available)", " (commits not present)"),
            Some(Some((true, true))) => {
                let mut orders = [(theirs, ours), (ours, theirs)].into_iter();
                if let Some((later, _)) =
                    orders.find(|&(one, other)| comes_from(path, one, other) == Some(true))
                {
                    let text = format!("Note: Fast-forwarding submodule {path} to {later}");
                    self.note("Fast forwarding submodule", &[path], text);
                    return Some(later);
                }
                ("CONFLICT (submodule)", "")
            }
            Some(Some(_)) => ("CONFLICT (submodule may have rewinds)", " (commits don't follow merge-base)"),
        };
        self.note(kind, &[path], format!("Failed to merge submodule {path}{why}"));
        None
    }
}
