//! What the settings allow a push to do to a reference.

use std::process::Stdio;

use git_history::Ancestry;
use git_repo::refs::{self, HEADS};
use git_repo::{ByteSlice, Kind, NULL_ID, Result, WorkTree, config};
use git_shared::child;

use super::{Refusal, Session};
use crate::Command;

const CURRENT_BRANCH_ADVICE: &str = "\
By default, updating the current branch in a non-bare repository
is denied, because it will make the index and work tree inconsistent
with what you pushed, and will require 'git reset --hard' to match
the work tree to HEAD.

You can set the 'receive.denyCurrentBranch' configuration variable
to 'ignore' or 'warn' in the remote repository to allow pushing into
its current branch; however, this is not recommended unless you
arranged to update its work tree to match what you pushed in some
other way.

To squelch this message and still keep the default behaviour, set
'receive.denyCurrentBranch' configuration variable to 'refuse'.";

const DELETION_ADVICE: &str = "\
By default, deleting the current branch is denied, because the next
'git clone' won't result in any file checked out, causing confusion.

You can set 'receive.denyDeleteCurrent' configuration variable to
'warn' or 'ignore' in the remote repository to allow deleting the
current branch, with or without a warning message.

To squelch this message, you can set it to 'refuse'.";

#[derive(PartialEq)]
enum Policy {
    Unset,
    Refuse,
    Warn,
    Ignore,
    UpdateInstead,
}

impl Session {
    fn policy(&self, key: &str) -> Policy {
        let Some(setting) = self.repo.config.all(key).next_back() else { return Policy::Unset };
        match &setting.text().to_ascii_lowercase()[..] {
            b"warn" => Policy::Warn,
            b"ignore" => Policy::Ignore,
            b"updateinstead" => Policy::UpdateInstead,
            text if setting.value.is_some() && config::parse_bool(text) == Some(false) => Policy::Ignore,
            _ => Policy::Refuse,
        }
    }

    fn refuse(&self, message: String, reason: &'static str) -> Result<Refusal> {
        self.say(format_args!("error: {message}")).map(|()| Some(reason))
    }

    /// Judges one command. If the settings ask for that, this also brings a work tree up to date with it.
    pub(super) fn judge(&self, command @ Command { name, old, new }: &Command) -> Result<Refusal> {
        let (repo, deletes, is_branch) = (&self.repo, *new == NULL_ID, name.starts_with_str(HEADS));
        let within = name.strip_prefix(b"refs/").filter(|within| deletes || within.contains(&b'/'));
        if within.is_none() || !refs::is_valid_name(name) {
            return self.refuse(format!("refusing to update funny ref '{name}' remotely"), "funny refname");
        }
        let is_for_hook = |setting: &config::Setting| {
            let prefix =
                setting.text().rsplit_str(":").next().unwrap_or_default().trim_end_with(|it| it == '/');
            matches!(name.strip_prefix(prefix), Some([] | [b'/', ..]))
        };
        if repo.config.all("receive.procReceiveRefs").any(is_for_hook) {
            let message = "the setting receive.procReceiveRefs is unsupported in this sandbox's git".into();
            return self.refuse(message, "fail to run proc-receive hook");
        }
        let is_on_it = |tree: &&WorkTree| tree.head().is_ok_and(|head| head.branch.as_ref() == Some(name));
        let checkout = self.trees.iter().filter(|tree| !tree.is_bare).find(is_on_it);
        let policy = checkout.map_or(Policy::Ignore, |_| self.policy("receive.denyCurrentBranch"));
        match policy {
            Policy::Ignore | Policy::UpdateInstead => {}
            Policy::Warn => self.say("warning: updating the current branch")?,
            Policy::Refuse | Policy::Unset => {
                let advice = if policy == Policy::Unset {
                    format!("\nerror: {CURRENT_BRANCH_ADVICE}")
                } else {
                    String::new()
                };
                let message = format!("refusing to update checked out branch: {name}{advice}");
                return self.refuse(message, "branch is currently checked out");
            }
        }
        if deletes && *old != NULL_ID {
            if is_branch && repo.config.flag("receive.denyDeletes", false)? {
                return self.refuse(format!("denying ref deletion for {name}"), "deletion prohibited");
            }
            match self.policy("receive.denyDeleteCurrent") {
                _ if !self.trees.iter().any(|tree| is_on_it(&tree)) => {}
                Policy::Ignore => {}
                Policy::Warn => self.say("warning: deleting the current branch")?,
                policy => {
                    if policy == Policy::Unset {
                        self.say(format_args!("error: {DELETION_ADVICE}"))?;
                    }
                    let message = format!("refusing to delete the current branch: {name}");
                    return self.refuse(message, "deletion of the current branch prohibited");
                }
            }
        }
        if is_branch && !deletes && repo.objects.header(*new)?.is_none_or(|(kind, _)| kind != Kind::Commit) {
            let message = format!(
                "cannot update ref '{name}': trying to write non-commit object {new} to branch '{name}'"
            );
            return self.refuse(message, "failed to update ref");
        }
        let moves = is_branch && !deletes && *old != NULL_ID;
        if moves
            && repo.config.flag("receive.denyNonFastForwards", false)?
            && !Ancestry::new(repo).is_ancestor(*old, *new)?
        {
            return self.refuse(
                format!("denying non-fast-forward {name} (you should pull first)"),
                "non-fast-forward",
            );
        }
        if !self.run_hook(
            "update",
            &[name.clone(), old.to_string().into(), new.to_string().into()],
            None,
            None,
        )? {
            return self.refuse(format!("hook declined to update {name}"), "hook declined");
        }
        match checkout.filter(|_| policy == Policy::UpdateInstead && !deletes) {
            Some(tree) => self.update_files(tree, command),
            None => Ok(None),
        }
    }

    fn update_files(&self, tree: &WorkTree, command: &Command) -> Result<Refusal> {
        let (new, places) =
            (command.new.to_string(), [("GIT_DIR", &tree.layout.git_dir), ("GIT_WORK_TREE", &tree.path)]);
        if let Some(mut hook) = self.repo.hook("push-to-checkout")? {
            hook.arg(&new).envs(places);
            return Ok((!self.relay(hook)?).then_some("push-to-checkout hook declined"));
        }
        let steps: [(&[&str], _); 3] = [
            (&["diff", "--quiet", "--ignore-submodules"], "Working directory has unstaged changes"),
            (&["diff", "--quiet", "--ignore-submodules", "--cached"], "Working directory has staged changes"),
            (&["read-tree", "-u", "-m", &new], "Could not update working tree to new HEAD"),
        ];
        for (words, reason) in steps {
            let mut step = child::git(words);
            if child::status(
                step.current_dir(&tree.path).envs(places).stdin(Stdio::null()).stdout(Stdio::null()),
            )? != 0
            {
                return Ok(Some(reason));
            }
        }
        Ok(None)
    }
}
