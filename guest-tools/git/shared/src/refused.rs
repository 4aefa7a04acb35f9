//! The settings and variables that would change what a command does, and that this git lacks.
//!
//! Each is refused by name, so that no command quietly does something other than what git would.

use git_repo::config::{Setting, parse_bool};
use git_repo::{ByteSlice, Config, Result, fatal, process};

/// A setting, or a variable, and when it matters.
struct Row {
    /// A key, in which `*` stands for a subsection; or a variable's name.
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
const CHECKOUTS: &[&str] = &["checkout", "switch", "restore", "reset", "read-tree", "grep"];
const PATCH_MODES: &[&str] = &["add -p", "checkout -p", "commit -p", "reset -p", "restore -p", "stash -p"];
const TRANSFERS: &[&str] = &["clone", "fetch", "pull", "push", "ls-remote", "upload-pack", "receive-pack"];
const COMMITS: &[&str] = &["commit", "commit-tree", "merge", "cherry-pick", "revert", "rebase", "am"];
const LOGS: &[&str] = &["log", "show", "rev-list", "shortlog", "blame", "format-patch"];
const WRITERS: &[&str] = &[
    "init",
    "clone",
    "add",
    "commit",
    "merge",
    "rebase",
    "fetch",
    "pull",
    "gc",
    "repack",
    "receive-pack",
    "stash",
    "tag",
];
const UTF8: &[&str] = &["UTF-8", "utf8"];
const OFF: &[&str] = &["false"];

const SETTINGS: &[Row] = &[
    row("blame.coloring", &["none"], &["blame"]),
    row("core.preferSymlinkRefs", OFF, &["checkout", "switch", "symbolic-ref"]),
    row("core.sharedRepository", &["false", "umask"], WRITERS),
    row("i18n.commitEncoding", UTF8, COMMITS),
    row("i18n.logOutputEncoding", UTF8, LOGS),
    row("init.defaultObjectFormat", &["sha1"], &["init", "clone"]),
    row("init.defaultRefFormat", &["files"], &["init", "clone"]),
    row("interactive.diffFilter", &["cat", ""], PATCH_MODES),
    row("interactive.singleKey", OFF, PATCH_MODES),
    row("submodule.propagateBranches", OFF, &["branch"]),
    row("submodule.recurse", OFF, CHECKOUTS),
];

const VARIABLES: &[Row] = &[
    row("GIT_DEFAULT_HASH", &["sha1"], &["init", "clone"]),
    row("GIT_DEFAULT_REF_FORMAT", &["files"], &["init", "clone"]),
    row("GIT_DIFF_OPTS", &[""], DIFFS),
    row("GIT_NAMESPACE", &[""], TRANSFERS),
    row("GIT_PRINT_SHA1_ELLIPSIS", &["no", "false"], &["diff", "log", "show", "diff-tree", "checkout"]),
];

impl Row {
    fn allows(&self, value: Option<&[u8]>) -> bool {
        let value = value.unwrap_or(b"true");
        let is_off = parse_bool(value) == Some(false) && self.harmless.contains(&"false");
        is_off || self.harmless.iter().any(|harmless| value.eq_ignore_ascii_case(harmless.as_bytes()))
    }

    fn is_for(&self, setting: &Setting) -> bool {
        let name = self.name.to_ascii_lowercase();
        match name.split_once('*') {
            Some((start, end)) => {
                setting.key.strip_prefix(start.as_bytes()).is_some_and(|rest| rest.ends_with_str(end))
            }
            None => setting.key == name,
        }
    }
}

/// Fails if the subcommand `command` would have to ignore a setting or variable.
pub fn check(command: &str, config: &Config) -> Result<()> {
    let applies = |row: &&Row| row.commands.contains(&command);
    for row in SETTINGS.iter().filter(applies) {
        let Some(setting) = config.settings.iter().rfind(|setting| row.is_for(setting)) else { continue };
        let has_submodules = || {
            config
                .settings
                .iter()
                .any(|setting| setting.key.starts_with(b"submodule.") && setting.key.ends_with(b".url"))
        };
        if !row.allows(setting.value.as_ref().map(|value| value.as_slice()))
            && (!row.name.starts_with("submodule.") || has_submodules())
        {
            let key = if row.name.contains('*') { setting.key.to_string() } else { row.name.to_owned() };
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
