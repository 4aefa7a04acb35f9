//! Configuration: the system's, the user's, the repository's and the command line's, in that order.

mod edit;
mod environment;
mod syntax;
mod url;

use std::path::{Path, PathBuf};

pub use edit::Editor;
pub use environment::{push_parameter, push_setting};
use gix_glob::wildmatch;
pub use syntax::Key;

use crate::process::{self, variable};
use crate::{BStr, BString, ByteSlice, ByteVec, Layout, Result, fatal, files, paths, report};

const MAX_INCLUDE_DEPTH: usize = 10;

/// Where a setting comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// `/etc/gitconfig`.
    System,
    /// The user's files.
    Global,
    /// The repository's file.
    Local,
    /// One work tree's file.
    Worktree,
    /// The command line or the environment.
    Command,
}

/// One assignment.
#[derive(Clone, Debug)]
pub struct Setting {
    /// The key, with its section and last name in lower case.
    pub key: BString,
    /// The value. A key alone on its line has none, which means true.
    pub value: Option<BString>,
    /// Its scope.
    pub scope: Scope,
    /// Its file.
    pub origin: Option<PathBuf>,
}

/// Every setting in order; the last one for a key wins.
#[derive(Default)]
pub struct Config {
    /// The settings.
    pub settings: Vec<Setting>,
}

/// Reads a boolean.
pub fn parse_bool(text: &[u8]) -> Option<bool> {
    match text.to_ascii_lowercase().as_slice() {
        b"true" | b"yes" | b"on" => Some(true),
        b"false" | b"no" | b"off" | b"" => Some(false),
        number => parse_integer(number).map(|number| number != 0),
    }
}

/// Reads an integer, which may end with `k`, `m` or `g`.
pub fn parse_integer(text: &[u8]) -> Option<i64> {
    let unit = b"kmg".find_byte(text.last()?.to_ascii_lowercase());
    let number = text[..text.len() - usize::from(unit.is_some())].trim_ascii_start().to_str().ok()?;
    let (sign, digits) = number.split_at(usize::from(number.starts_with(['-', '+'])));
    let (radix, digits) = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => (16, digits),
        None => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let number = i64::from_str_radix(&[sign, digits].concat(), radix).ok()?;
    number.checked_mul(unit.map_or(1, |unit| 1024 << (10 * unit)))
}

/// Replaces a leading `~/` with the home directory.
pub fn expand_home(path: &[u8]) -> PathBuf {
    match (path.strip_prefix(b"~/"), variable("HOME")) {
        (None, Some(home)) if path == b"~" => command::path(&home).to_owned(),
        (Some(rest), Some(home)) => command::path(&home).join(command::path(rest)),
        _ => command::path(path).to_owned(),
    }
}

/// The user's file `name` in git's XDG directory.
pub fn xdg_file(name: &str) -> PathBuf {
    let base = variable("XDG_CONFIG_HOME").filter(|base| !base.is_empty());
    expand_home(&base.unwrap_or_else(|| "~/.config".into())).join("git").join(name)
}

/// The name of the file `path` in messages: a repository's is relative to the working directory, if it is below that.
pub fn shown(path: &Path) -> &Path {
    let relative = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    relative.filter(|relative| relative.starts_with(".git")).unwrap_or(path)
}

/// The system's file.
pub fn system_file() -> PathBuf {
    expand_home(&variable("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()))
}

/// The user's files, in the order in which they are read.
pub fn global_files() -> Vec<PathBuf> {
    match variable("GIT_CONFIG_GLOBAL") {
        Some(path) => vec![command::path(&path).to_owned()],
        None => vec![xdg_file("config"), expand_home(b"~/.gitconfig")],
    }
}

/// What the conditions of `includeIf` ask about.
struct Place<'a> {
    layout: Option<&'a Layout>,
    urls: &'a [&'a BStr],
}

impl Config {
    /// Reads every scope. Outside a repository there is no `layout`.
    pub fn load(layout: Option<&Layout>) -> Result<Self> {
        let config = Self::load_in(&Place { layout, urls: &[] })?;
        if !config.settings.iter().any(|setting| setting.key.starts_with(b"includeif.hasconfig:")) {
            return Ok(config);
        }
        // Such a condition also sees the remotes that come after it.
        let is_url =
            |setting: &&Setting| setting.key.starts_with(b"remote.") && setting.key.ends_with(b".url");
        let urls: Vec<_> = config.settings.iter().filter(is_url).map(Setting::text).collect();
        Self::load_in(&Place { layout, urls: &urls })
    }

    /// The settings that apply in the working directory, without opening the repository there.
    pub fn here() -> Result<Self> {
        let found = std::env::current_dir().ok().and_then(|start| Layout::discover(&start).ok()?);
        Self::load(found.as_ref().map(|found| &found.0))
    }

    fn load_in(place: &Place) -> Result<Self> {
        let mut config = Self::default();
        if !process::is_on("GIT_CONFIG_NOSYSTEM") {
            config.include(&system_file(), Scope::System, place, 0)?;
        }
        for path in global_files() {
            config.include(&path, Scope::Global, place, 0)?;
        }
        if let Some(Layout { git_dir, common_dir, .. }) = place.layout {
            config.include(&common_dir.join("config"), Scope::Local, place, 0)?;
            if config.flag("extensions.worktreeConfig", false)? {
                config.include(&git_dir.join("config.worktree"), Scope::Worktree, place, 0)?;
            }
        }
        config.add(Self::from_environment()?, None, place, 0)?;
        Ok(config)
    }

    /// These settings, each followed by those that it includes. Relative paths start from `directory`.
    pub fn with_includes(self, directory: Option<&Path>, layout: Option<&Layout>) -> Result<Self> {
        let mut config = Self::default();
        config.add(self, directory, &Place { layout, urls: &[] }, 0).map(|()| config)
    }

    /// Reads one file, without those that it includes. A missing file is empty.
    pub fn from_file(path: &Path, scope: Scope) -> Result<Self> {
        Self::from_text(&files::read(path)?.unwrap_or_default(), path, scope)
    }

    /// Reads `text`, which came from `path`.
    pub fn from_text(text: &[u8], path: &Path, scope: Scope) -> Result<Self> {
        let settings = syntax::parse(text, path)?.into_iter().filter_map(|item| {
            let (name, value) = item.assignment?;
            Some(Setting { key: item.section.key(&name), value, scope, origin: Some(path.to_owned()) })
        });
        Ok(Self { settings: settings.collect() })
    }

    fn include(&mut self, path: &Path, scope: Scope, place: &Place, depth: usize) -> Result<()> {
        if depth > MAX_INCLUDE_DEPTH {
            return Err(fatal!("exceeded maximum include depth ({MAX_INCLUDE_DEPTH}) at {}", path.display()));
        }
        self.add(Self::from_file(path, scope)?, path.parent(), place, depth)
    }

    /// Adds the settings of `other` and what they include, whose paths start from `directory`.
    fn add(&mut self, other: Self, directory: Option<&Path>, place: &Place, depth: usize) -> Result<()> {
        for setting in other.settings {
            let scope = setting.scope;
            let condition =
                setting.key.strip_prefix(b"includeif.").and_then(|rest| rest.strip_suffix(b".path"));
            let includes = setting.key == "include.path"
                || condition
                    .is_some_and(|condition| holds(condition, directory.unwrap_or(Path::new("")), place));
            let included = match (includes.then(|| expand_home(setting.text())), directory) {
                (None, _) => None,
                _ if setting.value.is_none() => return Err(fatal!("missing value for '{}'", setting.key)),
                (Some(path), Some(directory)) => Some(directory.join(path)),
                (Some(path), None) if path.is_absolute() => Some(path),
                _ => return Err(fatal!("relative config includes must come from files")),
            };
            self.settings.push(setting);
            if let Some(included) = included {
                self.include(&included, scope, place, depth + 1)?;
            }
        }
        Ok(())
    }

    /// Every setting of `key`, in order.
    pub fn all(&self, key: impl AsRef<[u8]>) -> impl DoubleEndedIterator<Item = &Setting> {
        let key = Key::parse(key.as_ref()).map(|key| key.canonical()).unwrap_or_default();
        self.settings.iter().filter(move |setting| setting.key == key)
    }

    /// The value of `key`.
    pub fn string(&self, key: impl AsRef<[u8]>) -> Option<&BStr> {
        self.all(key).next_back().map(Setting::text)
    }

    /// The value of `key` as a path.
    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.string(key).map(|path| expand_home(path))
    }

    /// The value of `key` as a boolean, or `default`.
    pub fn flag(&self, key: impl AsRef<[u8]>, default: bool) -> Result<bool> {
        self.all(key).next_back().map_or(Ok(default), Setting::boolean)
    }

    /// The value of `key` as an integer.
    pub fn integer(&self, key: &str) -> Result<Option<i64>> {
        self.all(key).next_back().map(Setting::integer).transpose()
    }

    /// The name of a new repository's branch, if the user chose one. git's test scripts use the variable.
    pub fn default_branch(&self) -> Option<BString> {
        let forced = variable("GIT_TEST_DEFAULT_INITIAL_BRANCH_NAME").filter(|name| !name.is_empty());
        forced.or_else(|| self.string("init.defaultBranch").map(BString::from))
    }

    /// The encoding of new commits, unless it is UTF-8.
    pub fn commit_encoding(&self) -> Option<&BStr> {
        let is_utf8 = |name: &BStr| matches!(&name.to_ascii_lowercase()[..], b"utf-8" | b"utf8");
        self.string("i18n.commitEncoding").filter(|name| !is_utf8(name))
    }

    /// Whether `transfer.hideRefs`, or the same setting in `section`, hides the reference `name`.
    pub fn hides_ref(&self, section: &str, name: &[u8]) -> bool {
        let own = format!("{section}.hiderefs");
        let rules =
            self.settings.iter().filter(|setting| setting.key == "transfer.hiderefs" || setting.key == own);
        let verdict = rules.rev().find_map(|rule| {
            let prefix =
                rule.text().trim_start_with(|it| matches!(it, '!' | '^')).trim_end_with(|it| it == '/');
            matches!(name.strip_prefix(prefix), Some([] | [b'/', ..])).then(|| !rule.text().starts_with(b"!"))
        });
        verdict.unwrap_or(false)
    }

    /// Whether the user wants the advice `name`.
    pub fn wants_advice(&self, name: &str) -> bool {
        variable("GIT_ADVICE").and_then(|value| parse_bool(&value)) != Some(false)
            && self.flag(format!("advice.{name}"), true).unwrap_or(true)
    }

    /// Prints `text` as a hint, with the way to turn the advice `name` off.
    pub fn advise(&self, name: &str, text: impl std::fmt::Display) {
        if self.wants_advice(name) {
            report::hint(text);
            if self.string(format!("advice.{name}")).is_none() {
                report::hint(format_args!("Disable this message with \"git config advice.{name} false\""));
            }
        }
    }
}

impl Setting {
    /// The value, or the empty string.
    pub fn text(&self) -> &BStr {
        self.value.as_ref().map(|value| value.as_bstr()).unwrap_or_default()
    }

    /// The value as a boolean.
    pub fn boolean(&self) -> Result<bool> {
        let Some(value) = &self.value else { return Ok(true) };
        parse_bool(value).ok_or_else(|| fatal!("bad boolean config value '{value}' for '{}'", self.key))
    }

    /// The value as an integer.
    pub fn integer(&self) -> Result<i64> {
        parse_integer(self.text()).ok_or_else(|| {
            let file = self.origin.as_ref().map(|path| format!(" in file {}", shown(path).display()));
            let digits = self.text().trim_with(|character| "+-kmgKMG".contains(character));
            let is_number = digits.len() > 9 && digits.iter().all(u8::is_ascii_digit);
            let problem = if is_number { "out of range" } else { "invalid unit" };
            fatal!(
                "bad numeric config value '{}' for '{}'{}: {problem}",
                self.text(),
                self.key,
                file.unwrap_or_default()
            )
        })
    }
}

/// Whether the condition of an `includeIf`, in a file of `directory`, is true.
fn holds(condition: &[u8], directory: &Path, place: &Place) -> bool {
    let (test, pattern) = condition.split_once_str(":").unwrap_or_default();
    let mut mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
    mode.set(wildmatch::Mode::IGNORE_CASE, test == b"gitdir/i");
    if let Some(glob) = condition.strip_prefix(b"hasconfig:remote.*.url:") {
        return place.urls.iter().any(|url| gix_glob::wildmatch(glob.as_bstr(), url, mode));
    }
    let Some(layout) = place.layout else { return false };
    let (mut glob, subject): (BString, BString) = match test {
        b"gitdir" | b"gitdir/i" => {
            // The repository is known by its real path.
            let within =
                |start: &Path, rest| start.canonicalize().unwrap_or(start.into()).join(command::path(rest));
            let glob = match pattern {
                [b'.', b'/', rest @ ..] => within(directory, rest),
                [b'~', b'/', rest @ ..] => within(&expand_home(b"~"), rest),
                _ => Path::new("**").join(command::path(pattern)),
            };
            (paths::bytes(&glob).into(), paths::bytes(&layout.git_dir).into())
        }
        b"onbranch" => {
            let head = std::fs::read(layout.git_dir.join("HEAD")).unwrap_or_default();
            let Some(branch) = head.trim_ascii().strip_prefix(b"ref: refs/heads/") else { return false };
            (pattern.into(), branch.into())
        }
        _ => return false,
    };
    if glob.ends_with(b"/") {
        glob.push_str("**");
    }
    gix_glob::wildmatch(glob.as_bstr(), subject.as_bstr(), mode)
}
