//! The settings and variables that would change what a command does, and that this git lacks.
//!
//! Each is refused by name, so that no command quietly does something other than what git would.

use git_repo::config::parse_bool;
use git_repo::{Config, Result, fatal, process};

/// A setting, or a variable, and when it matters.
struct Row {
    /// A key, or a variable's name.
    name: &'static str,
    /// The values that change nothing. The first is the one to suggest. `false` stands for all its spellings.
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

const SETTINGS: &[Row] = &[
    row("blame.coloring", &["none"], &["blame"]),
    row("blame.markIgnoredLines", OFF, &["blame"]),
    row("blame.markUnblamableLines", OFF, &["blame"]),
    row("color.push", PLAIN, &["push"]),
    row("color.remote", PLAIN, TRANSFERS),
    row("color.transport", PLAIN, &["push"]),
    row("interactive.diffFilter", &["cat", ""], PATCH_MODES),
    row("interactive.singleKey", OFF, PATCH_MODES),
    row("log.showSignature", OFF, &["log", "show", "whatchanged"]),
    row("submodule.propagateBranches", OFF, &["branch"]),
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
        let is_off = parse_bool(value) == Some(false) && self.harmless.contains(&"false");
        is_off || self.harmless.iter().any(|harmless| value.eq_ignore_ascii_case(harmless.as_bytes()))
    }
}

/// Fails if the subcommand `command` would have to ignore a setting or variable.
pub fn check(command: &str, config: &Config) -> Result<()> {
    let applies = |row: &&Row| row.commands.contains(&command);
    for row in SETTINGS.iter().filter(applies) {
        let Some(setting) = config.all(row.name).next_back() else { continue };
        let has_submodules = || {
            config
                .settings
                .iter()
                .any(|setting| setting.key.starts_with(b"submodule.") && setting.key.ends_with(b".url"))
        };
        if !row.allows(setting.value.as_ref().map(|value| value.as_slice()))
            && (!row.name.starts_with("submodule.") || has_submodules())
        {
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
