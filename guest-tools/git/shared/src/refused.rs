//! The settings and variables that would change what a command does, and that this git lacks.
//!
//! Each is refused by name, so that no command quietly does something other than what git would.

use git_repo::config::{Setting, parse_bool};
use git_repo::{BString, ByteSlice, Config, Result, fatal, process};

/// A setting, or a variable, and when it matters.
struct Row {
    /// A key, in which `*` stands for a subsection; or a variable's name.
    name: &'static str,
    /// The values that change nothing. The first is the one to suggest. `false` stands for all its spellings.
    harmless: &'static [&'static str],
    commands: &'static [&'static str],
    /// If there are any, it matters only when an argument starts with one of them.
    flags: &'static [&'static str],
}

const fn row(
    name: &'static str,
    harmless: &'static [&'static str],
    commands: &'static [&'static str],
) -> Row {
    Row { name, harmless, commands, flags: &[] }
}

const DIFFS: &[&str] = &["diff", "log", "show", "format-patch"];
const CHECKOUTS: &[&str] = &["checkout", "switch", "restore", "reset", "read-tree", "grep"];
const PATCH_MODES: &[&str] = &["add -p", "checkout -p", "commit -p", "reset -p", "restore -p", "stash -p"];
const TRANSFERS: &[&str] = &["clone", "fetch", "pull", "push", "ls-remote", "upload-pack", "receive-pack"];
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
const WORDS: &[&str] = &["--word-diff", "--color-words"];
const UTF8: &[&str] = &["UTF-8", "utf8"];
const CONVERTIBLE: &[&str] = &["UTF-8", "utf8", "ISO-8859-1", "ISO8859-1", "latin1", "latin-1"];
const OFF: &[&str] = &["false"];
const ON: &[&str] = &["true", "yes", "on", "1"];

const SETTINGS: &[Row] = &[
    row("blame.coloring", &["none"], &["blame"]),
    row("column.status", &["never"], &["status"]),
    row("core.sharedRepository", &["false", "umask"], WRITERS),
    row("diff.*.command", &[""], &["diff"]),
    row("diff.*.wordRegex", &[""], DIFFS).with(WORDS),
    row("diff.submodule", &["short"], DIFFS),
    row("i18n.commitEncoding", UTF8, &["merge", "cherry-pick", "revert", "rebase", "am"]),
    row("i18n.commitEncoding", CONVERTIBLE, &["commit"]),
    row("i18n.logOutputEncoding", UTF8, &["shortlog", "blame", "format-patch"]),
    row("i18n.logOutputEncoding", CONVERTIBLE, LOGS),
    row("init.defaultObjectFormat", &["sha1"], &["init", "clone"]),
    row("init.defaultRefFormat", &["files"], &["init", "clone"]),
    row("interactive.diffFilter", &["cat", ""], PATCH_MODES),
    row("interactive.singleKey", OFF, PATCH_MODES),
    row("log.showSignature", OFF, &["log", "show", "whatchanged"]),
    row("status.aheadBehind", ON, &["status"]),
    row("status.displayCommentPrefix", OFF, &["status"]),
    row("status.submoduleSummary", OFF, &["status"]),
    row("submodule.propagateBranches", OFF, &["branch"]),
    row("submodule.recurse", OFF, CHECKOUTS),
];

const VARIABLES: &[Row] = &[
    row("GIT_COMMON_DIR", &[""], &["add", "branch", "commit", "config", "log", "rev-parse", "status"]),
    row("GIT_DEFAULT_HASH", &["sha1"], &["init", "clone"]),
    row("GIT_DEFAULT_REF_FORMAT", &["files"], &["init", "clone"]),
    row("GIT_DIFF_OPTS", &[""], DIFFS),
    row("GIT_NAMESPACE", &[""], TRANSFERS),
    row("GIT_PRINT_SHA1_ELLIPSIS", &["no", "false"], &["checkout", "switch"]),
    row("GIT_SHALLOW_FILE", &[""], LOGS),
];

impl Row {
    const fn with(self, flags: &'static [&'static str]) -> Self {
        Self { flags, ..self }
    }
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
pub fn check(command: &str, arguments: &[BString], config: &Config) -> Result<()> {
    let is_given = |flag: &&str| arguments.iter().any(|argument| argument.starts_with_str(flag));
    let applies = |row: &&Row| {
        row.commands.contains(&command) && (row.flags.is_empty() || row.flags.iter().any(is_given))
    };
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
