//! The settings and variables that would change what a command does, and that this git lacks.
//!
//! Each is refused by name, so that no command quietly does something other than what git would.

use git_repo::config::{Scope, Setting, parse_bool};
use git_repo::{Config, Result, fatal, process};

/// A setting, or a variable, and when it matters.
struct Row {
    /// A key, or a variable's name.
    name: &'static str,
    /// The values that change nothing. The first is the one to suggest. `true` and `false` stand for all their spellings.
    harmless: &'static [&'static str],
    commands: &'static [&'static str],
}

const fn row(
    name: &'static str,
    harmless: &'static [&'static str],
    commands: &'static [&'static str],
) -> Row {
    Row { name, harmless, commands }
}

const DIFFS: &[&str] = &["diff", "log", "show", "format-patch"];
const PATCH_MODES: &[&str] = &["add -p", "checkout -p", "commit -p", "reset -p", "restore -p", "stash -p"];
const TRANSFERS: &[&str] = &["clone", "fetch", "pull", "push", "ls-remote", "upload-pack", "receive-pack"];
const LOGS: &[&str] = &["log", "show", "rev-list", "shortlog", "blame", "format-patch"];

const PLAIN: &[&str] = &["false", "never", "auto", "true"];
const OFF: &[&str] = &["false"];
const ON: &[&str] = &["true"];

const SETTINGS: &[Row] = &[
    row("blame.markIgnoredLines", OFF, &["blame"]),
    row("blame.markUnblamableLines", OFF, &["blame"]),
    row("color.push", PLAIN, &["push"]),
    row("color.transport", PLAIN, &["push"]),
    row("fetch.showForcedUpdates", ON, &["fetch", "pull"]),
    row("interactive.diffFilter", &["cat", ""], PATCH_MODES),
    row("interactive.singleKey", OFF, PATCH_MODES),
    row("log.showSignature", OFF, &["log", "show", "whatchanged"]),
    row("rebase.maxLabelLength", &[""], &["rebase"]),
    row("transfer.credentialsInUrl", &["allow"], &["clone", "fetch", "pull", "push", "ls-remote"]),
    row("uploadpack.packObjectsHook", &[""], &["upload-pack"]),
];

const VARIABLES: &[Row] = &[
    row("GIT_COMMON_DIR", &[""], &["add", "branch", "commit", "config", "log", "rev-parse", "status"]),
    row("GIT_DIFF_OPTS", &[""], DIFFS),
    row("GIT_NAMESPACE", &[""], TRANSFERS),
    row("GIT_PRINT_SHA1_ELLIPSIS", &["no", "false"], &["checkout", "switch"]),
    row("GIT_SHALLOW_FILE", &[""], LOGS),
];

impl Row {
    fn allows(&self, value: Option<&[u8]>) -> bool {
        let value = value.unwrap_or(b"true");
        let is_harmless =
            |value: &[u8]| self.harmless.iter().any(|it| value.eq_ignore_ascii_case(it.as_bytes()));
        is_harmless(value) || parse_bool(value).is_some_and(|is_on| is_harmless(is_on.to_string().as_bytes()))
    }
}

/// Fails if the subcommand `command` would have to ignore a setting or variable.
pub fn check(command: &str, config: &Config) -> Result<()> {
    let applies = |row: &&Row| row.commands.contains(&command);
    for row in SETTINGS.iter().filter(applies) {
        // git takes no such program from the repository that it serves.
        let counts =
            |setting: &&Setting| !row.name.starts_with("uploadpack.") || setting.scope != Scope::Local;
        let Some(setting) = config.all(row.name).rfind(counts) else { continue };
        if !row.allows(setting.value.as_ref().map(|value| value.as_slice())) {
            let key = row.name;
            return Err(fatal!(
                "the setting {key}={} is unsupported in this sandbox's git {command}\n\
                 To go on without it, run git with -c {key}={}",
                setting.text(),
                row.harmless[0]
            ));
        }
    }
    let is_set = |row: &&Row| process::variable(row.name).is_some_and(|value| !row.allows(Some(&value)));
    match VARIABLES.iter().filter(applies).find(is_set) {
        Some(row) => Err(fatal!("the variable {} is unsupported in this sandbox's git {command}", row.name)),
        None => Ok(()),
    }
}
