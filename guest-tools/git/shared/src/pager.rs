//! The pager.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use command::OsStrExt;
use git_repo::process::{self, PAGER_IN_USE, variable};
use git_repo::{BString, ByteSlice, Config, Context, Result, config, signals};

/// The pager for the subcommand `command`, unless there is to be none.
pub fn name(config: &Config, command: Option<&[u8]>) -> Option<BString> {
    let own = command.and_then(|command| config.string([b"pager.", command].concat()));
    let own = own.filter(|value| config::parse_bool(value).is_none());
    let name = variable("GIT_PAGER")
        .or_else(|| own.or(config.string("core.pager")).map(BString::from))
        .or_else(|| variable("PAGER"))
        .unwrap_or_else(|| "less".into());
    (!name.is_empty() && name != "cat").then_some(name)
}

/// Whether `git COMMAND WORDS` is paged on a terminal.
pub fn is_wanted(config: &Config, command: &[u8], words: &[BString]) -> bool {
    let has = |flags: &[&str]| {
        words.iter().any(|word| flags.iter().any(|flag| word.split_str("=").next() == Some(flag.as_bytes())))
    };
    let lists =
        has(&["-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at"]);
    let is_usual = match command {
        b"annotate" | b"blame" | b"diff" | b"grep" | b"log" | b"shortlog" | b"show" | b"whatchanged" => true,
        b"reflog" => !has(&["expire", "delete", "exists"]),
        b"stash" => words.first().is_some_and(|action| action == "list" || action == "show"),
        // The other forms of these may start an editor.
        b"branch" | b"tag"
            if !lists
                && (words.iter().any(|word| !word.starts_with(b"-"))
                    || has(&["--edit-description", "--show-current"])) =>
        {
            return false;
        }
        b"config" if !lists && !has(&["list", "--get-all", "--get-regexp", "--get-urlmatch"]) => {
            return false;
        }
        b"branch" | b"tag" | b"config" => true,
        _ => false,
    };
    let setting = config.all([b"pager.", command].concat()).next_back();
    setting.map_or(is_usual, |setting| setting.boolean().unwrap_or(true))
}

/// Runs git again with `words`, its output going to `pager`, and returns its status once both have ended.
///
/// So Ctrl-C stops the work at once, but the shell does not take the terminal back while the pager has it.
pub fn run(pager: &[u8], words: &[BString]) -> Result<u8> {
    let _deferral = signals::defer();
    let (reader, writer) = std::io::pipe()?;
    let mut viewer = Command::new("sh");
    viewer.arg("-c").arg(OsStr::from_bytes(pager)).stdin(reader);
    viewer.envs([("LESS", "FRX"), ("LV", "-c")].into_iter().filter(|(name, _)| variable(name).is_none()));
    let mut running = viewer.spawn().context(|| format!("unable to execute pager '{}'", pager.as_bstr()))?;
    drop(viewer);
    let errors = if std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        writer.try_clone()?.into()
    } else {
        Stdio::inherit()
    };
    let status = Command::new("git")
        .args(words.iter().map(|word| OsStr::from_bytes(word)))
        .envs([(PAGER_IN_USE, "true".to_owned()), ("COLUMNS", process::columns().to_string())])
        .stdout(writer)
        .stderr(errors)
        .status();
    running.wait()?;
    Ok(process::exit_code(status?))
}
