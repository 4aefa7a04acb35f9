//! Letting the user edit the list of commands.

use git_diff::put;
use git_repo::{ByteSlice, Error, Result, report};
use git_shared::message::{Cleanup, commented};
use git_shared::{editor, plural};

use super::runner::TODO;
use super::start::Range;
use super::{Rebase, script};
use crate::todo::{self, Spelling, Step, Verb};

const BACKUP: &str = "git-rebase-todo.backup";

const LEGEND: &str = "
Commands:
p, pick <commit>         keep the commit
r, reword <commit>       keep it, and edit its message
e, edit <commit>         keep it, and stop so that it can be amended
s, squash <commit>       fold it into the commit before, and join their messages
f, fixup <commit>        fold it in, and drop its message
f, fixup -C <commit>     fold it in, and keep only its message; -c also edits that
d, drop <commit>         leave it out
x, exec <command>        run a command in the shell
b, break                 stop, until 'git rebase --continue'
l, label <label>         name the current commit
t, reset <label>         go back to a named commit
m, merge [-C <commit> | -c <commit>] <label> [# <subject>]
                         merge a named commit, with the message of another merge
u, update-ref <ref>      move the reference here, once the rebase is done

The lines are followed from the top, and may be put in another order.
";

const WAY_OUT: &str = "\
You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'.
Or you can abort the rebase with 'git rebase --abort'.";

/// Shows `steps` in the editor, with the comment `heading` above the legend and `ending` below it.
fn show(rebase: &Rebase, steps: &[Step], heading: &str, ending: &str) -> Result<Vec<u8>> {
    let repo = rebase.repo;
    let rule = match missing_commits_check(rebase) {
        Check::Error => "\nDo not remove any line. Use 'drop' explicitly to remove a commit.\n",
        _ => "\nIf you remove a line here THAT COMMIT WILL BE LOST.\n",
    };
    let spelling =
        Spelling { short_ids: true, short_verbs: repo.config.flag("rebase.abbreviateCommands", false)? };
    let mut text = todo::write(repo, steps, spelling)?;
    let gap = if heading.is_empty() { "" } else { "\n" };
    put!(&mut text, gap, commented(repo, [heading, LEGEND, rule, ending].concat().as_bytes()));
    rebase.state.write(TODO, text)?;
    editor::edit_sequence(repo, &rebase.state.path(TODO))?;
    Ok(Cleanup::Strip.apply(repo, &rebase.state.read(TODO)?.unwrap_or_default()).into())
}

/// The steps that the user makes of `steps`, and whether they can be followed.
pub fn first(rebase: &Rebase, range: &Range, steps: &[Step]) -> Result<(Vec<Step>, bool)> {
    let (repo, count) = (rebase.repo, steps.iter().filter(|step| step.verb != Verb::Comment).count());
    let from =
        range.upstream.map(|id| repo.abbreviate(id).map(|name| name + "..")).transpose()?.unwrap_or_default();
    let (to, onto, commands) = (
        repo.abbreviate(rebase.original)?,
        repo.abbreviate(rebase.onto)?,
        plural(count, "command", "commands"),
    );
    let heading = format!("Rebase {from}{to} onto {onto} ({count} {commands})\n");
    rebase.state.write(BACKUP, todo::write(repo, steps, Spelling::default())?)?;
    let text = show(
        rebase,
        steps,
        &heading,
        "\nHowever, if you remove everything, the rebase will be aborted.\n\n",
    )?;
    if text.is_empty() {
        return Err(Error::failure("nothing to do"));
    }
    check(rebase, &text)
}

/// `--edit-todo`.
pub fn again(rebase: &Rebase) -> Result<()> {
    let (repo, state) = (rebase.repo, &rebase.state);
    let text = Cleanup::Strip.apply(repo, &state.read(TODO)?.unwrap_or_default());
    let (steps, is_valid) = todo::read(repo, &text, true, state.has("done"))?;
    if is_valid && !state.has("dropped") {
        state.write(BACKUP, todo::write(repo, &steps, Spelling::default())?)?;
    }
    let ending =
        "\nThis rebase is under way. To go on with it after editing, run:\n    git rebase --continue\n\n";
    let (steps, is_valid) = check(rebase, &show(rebase, &steps, "", ending)?)?;
    if !is_valid {
        return Err(Error::silent(1));
    }
    script::save_ref_updates(rebase, &steps)?;
    state.write(TODO, todo::write(repo, &steps, Spelling::default())?)
}

fn check(rebase: &Rebase, text: &[u8]) -> Result<(Vec<Step>, bool)> {
    let (steps, is_valid) = todo::read(rebase.repo, text, true, rebase.state.has("done"))?;
    if !is_valid {
        report::note(WAY_OUT);
    }
    let is_valid = is_valid && is_complete(rebase, &steps)?;
    Ok((steps, is_valid))
}

#[derive(PartialEq)]
enum Check {
    Ignore,
    Warn,
    Error,
}

fn missing_commits_check(rebase: &Rebase) -> Check {
    match &rebase.repo.config.string("rebase.missingCommitsCheck").unwrap_or_default().to_ascii_lowercase()[..]
    {
        b"warn" => Check::Warn,
        b"error" => Check::Error,
        _ => Check::Ignore,
    }
}

/// Whether `steps` may be followed, given the commits whose lines the user has removed. It names those if asked to.
pub fn is_complete(rebase: &Rebase, steps: &[Step]) -> Result<bool> {
    let (repo, state, check) = (rebase.repo, &rebase.state, missing_commits_check(rebase));
    let backup = state.read(BACKUP)?.filter(|_| check != Check::Ignore).unwrap_or_default();
    let mut list = Vec::new();
    for old in todo::read(repo, &backup, true, true)?.0.iter().rev() {
        if let Some(id) = old.commit.filter(|_| steps.iter().all(|step| step.commit != old.commit)) {
            put!(&mut list, " - ", repo.abbreviate(id)?, " ", old.text, "\n");
        }
    }
    if !list.is_empty() {
        report::note(format_args!(
            "Warning: some commits may have been dropped accidentally.\nDropped commits (newer to older):\n{}\
             To avoid this message, use \"drop\" to explicitly remove a commit.\n\n\
             Use 'git config rebase.missingCommitsCheck' to change the level of warnings.\n\
             The possible behaviours are: ignore, warn, error.\n\n{WAY_OUT}",
            list.as_bstr()
        ));
    }
    let is_complete = list.is_empty() || check == Check::Warn;
    if is_complete { state.remove(&["dropped"]) } else { state.write("dropped", "") }.map(|()| is_complete)
}
