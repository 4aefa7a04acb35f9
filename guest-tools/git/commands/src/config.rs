//! `git config`.

use std::path::PathBuf;

use git_repo::config::{self, Editor, Key, Scope, Setting};
use git_repo::{Args, BString, ByteSlice, Config, Error, Repo, Result, fatal, paths, report};
use posix_regex::Regex;

use crate::shared::paths::read_stdin;
use crate::shared::say;

pub const USAGE: &str = "\
Read and write settings

usage: git config [<options>] <name> [<value> [<value-pattern>]]
   or: git config [<options>] (--get | --get-all | --get-regexp | --unset | --unset-all) <name> [<value-pattern>]
   or: git config [<options>] (--add | --replace-all) <name> <value>
   or: git config [<options>] (-l | --list | --rename-section <old> <new> | --remove-section <name>)
   or: git config (list | get | set | unset | rename-section | remove-section) [--all] [<options>] ...

    --global, --system, --local, --worktree, -f <file>    which file
    --type=<type>, --bool, --int, --bool-or-int, --path   how to read values
    --default <value>, --value <pattern>, --fixed-value, --regexp, --append
    -z, --name-only, --show-names, --show-origin, --show-scope
";

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Get,
    List,
    Set,
    Add,
    Unset,
    RenameSection,
    RemoveSection,
}

#[derive(Clone, Copy)]
enum Type {
    Bool,
    Int,
    BoolOrInt,
    Path,
}

type Selector = Box<dyn Fn(&[u8]) -> bool>;

enum Place {
    Scope(Scope),
    File(BString),
}

#[derive(Default)]
struct Options {
    action: Option<Action>,
    place: Option<Place>,
    kind: Option<Type>,
    all: bool,
    regexp: bool,
    fixed_value: bool,
    pattern: Option<BString>,
    default: Option<BString>,
    nul: bool,
    name_only: bool,
    show_names: bool,
    show_origin: bool,
    show_scope: bool,
}

pub fn run(args: Args) -> Result<u8> {
    let (mut options, operands) = Options::parse(args)?;
    if options.place.is_none() {
        options.place = git_repo::process::variable("GIT_CONFIG").map(Place::File);
    }
    let repo = Repo::find()?;
    let action = match (options.action, operands.len()) {
        (Some(action), _) => action,
        (None, 0) => return Err(Error::usage("no action specified")),
        (None, 1) => Action::Get,
        (None, _) => Action::Set,
    };
    let (needed, takes_pattern) = match action {
        Action::List => (0, false),
        Action::RemoveSection => (1, false),
        Action::Get | Action::Unset => (1, true),
        Action::Add | Action::RenameSection => (2, false),
        Action::Set => (2, true),
    };
    if takes_pattern && operands.len() == needed + 1 {
        options.pattern = operands.last().cloned();
    } else if operands.len() != needed {
        let range =
            if takes_pattern { format!("from {needed} to {}", needed + 1) } else { needed.to_string() };
        return Err(Error::usage(format_args!("wrong number of arguments, should be {range}")));
    }
    match action {
        Action::Get => options.get(repo.as_ref(), &operands[0]),
        Action::List => {
            options.show_names = true;
            let settings = options.read(repo.as_ref(), true)?;
            settings.iter().try_for_each(|setting| options.print(repo.as_ref(), setting, b'='))?;
            Ok(0)
        }
        _ => options.write(repo.as_ref(), action, &operands),
    }
}

impl Options {
    fn parse(args: Args) -> Result<(Self, Vec<BString>)> {
        let mut words = args.into_words();
        let action = match words.first().map(|word| word.as_slice()) {
            Some(b"get") => Some(Action::Get),
            Some(b"list") => Some(Action::List),
            Some(b"set") => Some(Action::Set),
            Some(b"unset") => Some(Action::Unset),
            Some(b"rename-section") => Some(Action::RenameSection),
            Some(b"remove-section") => Some(Action::RemoveSection),
            Some(b"edit") => return Err(Error::unsupported("git config edit")),
            _ => None,
        };
        let mut args = Args::new("config", words.split_off(usize::from(action.is_some())));
        let mut options = Self { action, ..Self::default() };
        while let Some(flag) = args.next_leading_flag()? {
            options.take(&flag, &mut args)?;
        }
        Ok((options, args.operands().to_vec()))
    }

    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        self.all |= matches!(flag, "--all" | "--get-all" | "--get-regexp" | "--replace-all" | "--unset-all");
        match flag {
            "--all" => {}
            "--get" | "--get-all" => self.action = Some(Action::Get),
            "--get-regexp" => (self.action, self.regexp, self.show_names) = (Some(Action::Get), true, true),
            "-l" | "--list" => self.action = Some(Action::List),
            "--add" | "--append" => self.action = Some(Action::Add),
            "--replace-all" => self.action = Some(Action::Set),
            "--unset" | "--unset-all" => self.action = Some(Action::Unset),
            "--rename-section" => self.action = Some(Action::RenameSection),
            "--remove-section" => self.action = Some(Action::RemoveSection),
            "--system" => self.place = Some(Place::Scope(Scope::System)),
            "--global" => self.place = Some(Place::Scope(Scope::Global)),
            "--local" => self.place = Some(Place::Scope(Scope::Local)),
            "--worktree" => self.place = Some(Place::Scope(Scope::Worktree)),
            "-f" | "--file" => self.place = Some(Place::File(args.value()?)),
            "-t" | "--type" => self.kind = Some(Type::parse(&args.value()?)?),
            "--bool" | "--int" | "--bool-or-int" | "--path" => {
                self.kind = Some(Type::parse(&flag.as_bytes()[2..])?)
            }
            "--regexp" => self.regexp = true,
            "--fixed-value" => self.fixed_value = true,
            "--value" => self.pattern = Some(args.value()?),
            "--default" => self.default = Some(args.value()?),
            "-z" | "--null" => self.nul = true,
            "--name-only" => self.name_only = true,
            "--show-names" => self.show_names = true,
            "--show-origin" => self.show_origin = true,
            "--show-scope" => self.show_scope = true,
            _ => return Err(args.unsupported()),
        }
        Ok(())
    }

    /// The one file that is meant, and its scope.
    fn file(&self, repo: Option<&Repo>) -> Result<(PathBuf, Scope)> {
        let scope = match &self.place {
            Some(Place::File(name)) => {
                let moved = repo.filter(|repo| !repo.prefix.is_empty());
                return Ok((
                    moved.map_or_else(|| command::path(name).into(), |repo| repo.user_file(name)),
                    Scope::Command,
                ));
            }
            Some(Place::Scope(scope)) => *scope,
            None => Scope::Local,
        };
        let path = match (scope, repo) {
            (Scope::System, _) => config::system_file(),
            (Scope::Global, _) => {
                let files = config::global_files();
                files.iter().rfind(|file| file.exists()).or(files.last()).cloned().unwrap_or_default()
            }
            (Scope::Worktree, Some(repo)) if repo.config.flag("extensions.worktreeConfig", false)? => {
                repo.git_dir.join("config.worktree")
            }
            (_, Some(repo)) => repo.common_dir.join("config"),
            (_, None) if self.place.is_none() => return Err(fatal!("not in a git directory")),
            (_, None) => {
                return Err(fatal!("--{} can only be used inside a git repository", scope_name(scope)));
            }
        };
        Ok((path, scope))
    }

    fn is_standard_input(&self) -> bool {
        matches!(&self.place, Some(Place::File(name)) if name == "-")
    }

    fn read(&self, repo: Option<&Repo>, must_exist: bool) -> Result<Vec<Setting>> {
        if self.place.is_none() {
            return repo
                .map_or_else(|| Ok(Config::load(None)?.settings), |repo| Ok(repo.config.settings.clone()));
        }
        if self.is_standard_input() {
            return Ok(Config::from_text(&read_stdin()?, "-".as_ref(), Scope::Command)?.settings);
        }
        let (path, scope) = self.file(repo)?;
        if must_exist && !path.exists() {
            return Err(fatal!("unable to read config file '{}': No such file or directory", path.display()));
        }
        Ok(Config::from_file(&path, scope)?.settings)
    }

    /// Tells which values the value pattern selects.
    fn selector(&self) -> Result<Selector> {
        let Some(pattern) = self.pattern.clone() else { return Ok(Box::new(|_| true)) };
        if self.fixed_value {
            return Ok(Box::new(move |value| value == pattern));
        }
        let negated = pattern.starts_with(b"!");
        let regex = compile(&pattern[usize::from(negated)..], "pattern")?;
        Ok(Box::new(move |value| regex.is_match(value) != negated))
    }

    fn get(&self, repo: Option<&Repo>, name: &BString) -> Result<u8> {
        let mut settings = self.read(repo, false)?;
        if self.regexp {
            // Only a subsection keeps its case.
            let (first, last) = (name.find_byte(b'.').unwrap_or(0), name.rfind_byte(b'.').unwrap_or(0));
            let parts = [
                name[..first].to_ascii_lowercase(),
                name[first..last].into(),
                name[last..].to_ascii_lowercase(),
            ];
            let regex = compile(&parts.concat(), "key pattern")?;
            settings.retain(|setting| regex.is_match(&setting.key));
        } else {
            let key = Key::parse(name).map_err(|error| error.with_status(1))?.canonical();
            settings.retain(|setting| setting.key == key);
        }
        let selected = self.selector()?;
        settings.retain(|setting| selected(setting.text()));
        if settings.is_empty() && self.default.is_some() {
            settings.push(Setting {
                key: name.clone(),
                value: self.default.clone(),
                scope: Scope::Command,
                origin: None,
            });
        }
        for setting in &settings[if self.all { 0 } else { settings.len().saturating_sub(1) }..] {
            let typed = self.kind.map(|kind| kind.normalize(setting)).transpose()?;
            self.print(repo, &Setting { value: typed.or(setting.value.clone()), ..setting.clone() }, b' ')?;
        }
        Ok(settings.is_empty().into())
    }

    fn print(&self, repo: Option<&Repo>, setting: &Setting, separator: u8) -> Result<()> {
        let (tab, separator, end) = if self.nul { (0, b'\n', 0) } else { (b'\t', separator, b'\n') };
        if self.show_scope {
            say!(scope_name(setting.scope), tab)?;
        }
        match &setting.origin {
            Some(path) if self.show_origin => {
                let top =
                    repo.and_then(|repo| repo.work_tree.as_ref()).filter(|_| setting.scope == Scope::Local);
                say!(
                    "file:",
                    paths::bytes(top.and_then(|top| path.strip_prefix(top).ok()).unwrap_or(path)),
                    tab
                )?;
            }
            None if self.show_origin => say!("command line:", tab)?,
            _ => {}
        }
        match (&setting.value, self.show_names || self.name_only) {
            (_, false) => say!(setting.text(), end),
            (Some(value), true) if !self.name_only => say!(setting.key, separator, value, end),
            (_, true) => say!(setting.key, end),
        }
    }

    fn write(&self, repo: Option<&Repo>, action: Action, operands: &[BString]) -> Result<u8> {
        if self.is_standard_input() {
            return Err(fatal!("writing to stdin is not supported"));
        }
        let (name, value) = (&operands[0], operands.get(1));
        let mut editor = Editor::open(&self.file(repo)?.0)?;
        if matches!(action, Action::RenameSection | Action::RemoveSection) {
            if !editor.rename_section(name, value.map(|value| value.as_slice()))? {
                return Err(fatal!("no such section: {name}"));
            }
            return editor.save().map(|()| 0);
        }
        let key = Key::parse(name)?;
        let selected = if action == Action::Add { Box::new(|_: &[u8]| false) } else { self.selector()? };
        match editor.count(&key, &selected) {
            0 if action == Action::Unset => return Ok(5),
            2.. if !self.all => {
                report::warning(format_args!("{} has multiple values", key.canonical()));
                if action == Action::Set && self.pattern.is_none() {
                    report::error("cannot overwrite multiple values with a single value");
                    report::note(format_args!(
                        "       Use a regexp, --add or --replace-all to change {name}."
                    ));
                }
                return Ok(5);
            }
            _ if action == Action::Unset => editor.unset(&key, &selected)?,
            _ => {
                let setting =
                    Setting { key: name.clone(), value: value.cloned(), scope: Scope::Command, origin: None };
                let value = match self.kind {
                    None | Some(Type::Path) => setting.text().into(),
                    Some(kind) => kind.normalize(&setting)?,
                };
                editor.replace(&key, &value, &selected)?;
            }
        }
        editor.save().map(|()| 0)
    }
}

impl Type {
    fn parse(name: &[u8]) -> Result<Self> {
        match name {
            b"bool" => Ok(Self::Bool),
            b"int" => Ok(Self::Int),
            b"bool-or-int" => Ok(Self::BoolOrInt),
            b"path" => Ok(Self::Path),
            _ => Err(Error::unsupported(format_args!("--type={}", name.as_bstr()))),
        }
    }

    fn normalize(self, setting: &Setting) -> Result<BString> {
        Ok(match self {
            Self::Int => setting.integer()?.to_string().into(),
            Self::BoolOrInt if setting.integer().is_ok() => Self::Int.normalize(setting)?,
            Self::Bool | Self::BoolOrInt => setting.boolean()?.to_string().into(),
            Self::Path => paths::bytes(&config::expand_home(setting.text())).into(),
        })
    }
}

fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::System => "system",
        Scope::Global => "global",
        Scope::Local => "local",
        Scope::Worktree => "worktree",
        Scope::Command => "command",
    }
}

fn compile(pattern: &[u8], what: &str) -> Result<Regex> {
    Regex::new(pattern, posix_regex::Options::default())
        .map_err(|_| Error::failure(format_args!("invalid {what}: {}", pattern.as_bstr())).with_status(6))
}
