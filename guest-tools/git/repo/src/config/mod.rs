//! Configuration: the system's, the user's, the repository's and the command line's, in that order.

mod edit;
mod syntax;

use std::path::{Path, PathBuf};

pub use edit::Editor;
use gix_glob::wildmatch;
pub use syntax::Key;

use crate::process::{self, variable};
use crate::{BStr, BString, ByteSlice, ByteVec, Layout, Result, fatal, files, paths, report};

/// Carries `git -c` settings, to this process and those that it starts.
const PARAMETERS: &str = "GIT_CONFIG_PARAMETERS";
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
    let digits = &text[..text.len() - usize::from(unit.is_some())];
    digits.to_str().ok()?.parse::<i64>().ok()?.checked_mul(unit.map_or(1, |unit| 1024 << (10 * unit)))
}

/// Replaces a leading `~/` with the home directory.
pub fn expand_home(path: &[u8]) -> PathBuf {
    match (path.strip_prefix(b"~/"), variable("HOME")) {
        (Some(rest), Some(home)) => command::path(&home).join(command::path(rest)),
        _ => command::path(path).to_owned(),
    }
}

/// The user's file `name` in git's XDG directory.
pub fn xdg_file(name: &str) -> PathBuf {
    let base = variable("XDG_CONFIG_HOME").filter(|base| !base.is_empty());
    expand_home(&base.unwrap_or_else(|| "~/.config".into())).join("git").join(name)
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

/// Adds `key=value` to the command line's settings.
pub fn push_parameter(assignment: &[u8]) {
    let mut parameters = variable(PARAMETERS).unwrap_or_default();
    parameters.push(b' ');
    parameters.push_str(process::shell_quote(assignment));
    process::set_variable(PARAMETERS, parameters.trim_ascii_start());
}

impl Config {
    /// Reads every scope. Outside a repository there is no `layout`.
    pub fn load(layout: Option<&Layout>) -> Result<Self> {
        let mut config = Self::default();
        if !process::is_on("GIT_CONFIG_NOSYSTEM") {
            config.include(&system_file(), Scope::System, layout, 0)?;
        }
        for path in global_files() {
            config.include(&path, Scope::Global, layout, 0)?;
        }
        if let Some(Layout { git_dir, common_dir, .. }) = layout {
            config.include(&common_dir.join("config"), Scope::Local, layout, 0)?;
            if config.flag("extensions.worktreeConfig", false)? {
                config.include(&git_dir.join("config.worktree"), Scope::Worktree, layout, 0)?;
            }
        }
        let mut given = Self::default();
        given.read_environment()?;
        config.add(given, Path::new(""), layout, 0)?;
        Ok(config)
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

    fn include(&mut self, path: &Path, scope: Scope, layout: Option<&Layout>, depth: usize) -> Result<()> {
        if depth > MAX_INCLUDE_DEPTH {
            return Err(fatal!("exceeded maximum include depth ({MAX_INCLUDE_DEPTH}) at {}", path.display()));
        }
        self.add(Self::from_file(path, scope)?, path.parent().unwrap_or(path), layout, depth)
    }

    /// Adds the settings of `other` and what they include, whose paths start from `directory`.
    fn add(&mut self, other: Self, directory: &Path, layout: Option<&Layout>, depth: usize) -> Result<()> {
        for setting in other.settings {
            let scope = setting.scope;
            let condition =
                setting.key.strip_prefix(b"includeif.").and_then(|rest| rest.strip_suffix(b".path"));
            let includes = setting.key == "include.path"
                || condition
                    .zip(layout)
                    .is_some_and(|(condition, layout)| holds(condition, directory, layout));
            let included =
                setting.value.as_ref().filter(|_| includes).map(|path| directory.join(expand_home(path)));
            self.settings.push(setting);
            if let Some(included) = included {
                self.include(&included, scope, layout, depth + 1)?;
            }
        }
        Ok(())
    }

    fn read_environment(&mut self) -> Result<()> {
        let mut add = |key: &[u8], value: Option<&[u8]>| {
            let key = Key::parse(key).map_err(|error| {
                error.report();
                fatal!("unable to parse command-line config")
            })?;
            let value = value.map(BString::from);
            self.settings.push(Setting { key: key.canonical(), value, scope: Scope::Command, origin: None });
            Result::Ok(())
        };
        for number in 0..variable("GIT_CONFIG_COUNT").and_then(|count| parse_integer(&count)).unwrap_or(0) {
            let part = |name| variable(&format!("GIT_CONFIG_{name}_{number}"));
            let (key, value) =
                part("KEY").zip(part("VALUE")).ok_or_else(|| fatal!("missing config pair {number}"))?;
            add(&key, Some(&value))?;
        }
        let parameters = process::split_words(&variable(PARAMETERS).unwrap_or_default());
        for parameter in parameters.ok_or_else(|| fatal!("bogus format in {PARAMETERS}"))? {
            let (key, value) = parameter.split_once_str("=").unzip();
            add(key.unwrap_or(&parameter), value)?;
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
            fatal!("bad numeric config value '{}' for '{}': invalid unit", self.text(), self.key)
        })
    }
}

/// Whether the condition of an `includeIf`, in a file of `directory`, is true.
fn holds(condition: &[u8], directory: &Path, layout: &Layout) -> bool {
    let (test, pattern) = condition.split_once_str(":").unwrap_or_default();
    let mut mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
    mode.set(wildmatch::Mode::IGNORE_CASE, test == b"gitdir/i");
    let (mut glob, subject): (BString, BString) = match test {
        b"gitdir" | b"gitdir/i" => {
            let glob = match pattern.strip_prefix(b"./") {
                Some(rest) => directory.join(command::path(rest)),
                None => Path::new("**").join(expand_home(pattern)),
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
