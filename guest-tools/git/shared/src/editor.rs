//! The user's editor.

use std::path::Path;

use command::Output;
use git_repo::process::{self, variable};
use git_repo::{BString, Config, Error, Repo, Result, report};

/// The command that edits a message, unless the terminal is too simple for the default one.
pub fn name(config: &Config) -> Option<BString> {
    let is_dumb = variable("TERM").is_none_or(|terminal| terminal == "dumb");
    variable("GIT_EDITOR")
        .or_else(|| config.string("core.editor").map(BString::from))
        .or_else(|| variable("VISUAL").filter(|_| !is_dumb))
        .or_else(|| variable("EDITOR"))
        .or_else(|| (!is_dumb).then(|| "vi".into()))
}

/// The command that edits a rebase's list of commands.
pub fn sequence_name(config: &Config) -> Option<BString> {
    variable("GIT_SEQUENCE_EDITOR")
        .or_else(|| config.string("sequence.editor").map(BString::from))
        .or_else(|| name(config))
}

/// Lets the user edit the file `path`. A failure has been reported by the time that this returns it.
pub fn edit(repo: &Repo, path: &Path) -> Result<()> {
    run(name(&repo.config), path)
}

/// Like [`edit`], for a rebase's list of commands.
pub fn edit_sequence(repo: &Repo, path: &Path) -> Result<()> {
    run(sequence_name(&repo.config), path)
}

/// Like [`edit`], with an `editor` from [`name`].
pub fn run(editor: Option<BString>, path: &Path) -> Result<()> {
    let fail = |problem: &str| {
        report::error(problem);
        Err(Error::silent(1))
    };
    let Some(editor) = editor else { return fail("Terminal is dumb, but EDITOR unset") };
    if editor == ":" {
        return Ok(());
    }
    Output::stdout().flush()?;
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    match process::shell(&editor).arg(path).status() {
        Ok(status) if status.success() => Ok(()),
        _ => fail(&format!("there was a problem with the editor '{editor}'")),
    }
}
