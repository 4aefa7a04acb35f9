//! `git config`.

mod options;
mod values;

use std::io::IsTerminal;
use std::path::PathBuf;

use git_repo::config::{self, Editor, Key, Scope, Setting};
use git_repo::{
    Args, BString, ByteSlice, Config, Error, Kind, Layout, Repo, Result, fatal, paths, process, report,
};
use posix_regex::Regex;

use self::options::{Action, Options, Place};
use self::values::Type;
use crate::shared::paths::read_stdin;
use crate::shared::{editor, revision, say};

pub const USAGE: &str = "\
Read and write settings

usage: git config [<options>] <name> [<value> [<value-pattern>]]
   or: git config [<options>] (--get | --get-all | --get-regexp | --unset | --unset-all) <name> [<value-pattern>]
   or: git config [<options>] (--add | --replace-all) <name> <value>
   or: git config [<options>] (-l | --list | -e | --edit | --rename-section <old> <new> | --remove-section <name>)
   or: git config [<options>] (--get-urlmatch <name> <url> | (--get-color | --get-colorbool) <name> [<default>])
   or: git config (list | get | set | unset | rename-section | remove-section | edit) [--all] [<options>] ...

    --global, --system, --local, --worktree, -f <file>, --blob <object>, --[no-]includes    which file
    --type=(bool|int|bool-or-int|bool-or-str|path|expiry-date|color)                        how to read values
    --default <value>, --value <pattern>, --fixed-value, --regexp, --url <url>, --append, --comment <text>
    -z, --name-only, --show-names, --show-origin, --show-scope
";

type Selector = Box<dyn Fn(&[u8]) -> bool>;

pub fn run(args: Args) -> Result<u8> {
    let (mut options, action, operands) = Options::parse(args)?;
    if options.place.is_none() {
        options.place = process::variable("GIT_CONFIG").map(Place::File);
    }
    let repo = Repo::find()?;
    let repo = repo.as_ref();
    match action {
        Action::Get => options.get(repo, &operands[0]),
        Action::GetUrlMatch => options.get_for_url(repo, &operands[0], &operands[1]),
        Action::GetColour => {
            let config = options.read(repo, false)?;
            let value = config.string(&operands[0]).map(BString::from).or(operands.get(1).cloned());
            say!(Type::Colour.show(&given(&operands[0], Some(&value.unwrap_or_default())))?).map(|()| 0)
        }
        Action::GetColourBool => wants_colour(&options.read(repo, false)?, &operands[0], operands.get(1)),
        Action::List => {
            options.show_names = true;
            options
                .read(repo, true)?
                .settings
                .iter()
                .try_for_each(|setting| options.print(repo, setting, b'='))?;
            Ok(0)
        }
        Action::Edit => {
            let path = options.writable_file(repo)?;
            editor::run(editor::name(&Config::here()?), &path).map(|()| 0)
        }
        _ => options.write(repo, action, &operands),
    }
}

/// A setting that comes from the command line.
fn given(key: &BString, value: Option<&BString>) -> Setting {
    Setting { key: key.clone(), value: value.cloned(), scope: Scope::Command, origin: None }
}

/// Tells whether `key` asks for colour: in words if the user says whether the output `is_terminal`, or else by the status.
fn wants_colour(config: &Config, key: &BString, is_terminal: Option<&BString>) -> Result<u8> {
    let told = is_terminal.map(|value| given(&"command line".into(), Some(value)).boolean()).transpose()?;
    let is_capable = process::variable("TERM").is_some_and(|term| term != "dumb");
    let wanted = match config.string(key).or(config.string("color.ui")).map(|when| when.as_bytes()) {
        Some(b"always") => true,
        Some(when) if when == b"never" || config::parse_bool(when) == Some(false) => false,
        _ => is_capable && told.unwrap_or_else(|| std::io::stdout().is_terminal()),
    };
    if told.is_some() { say!(wanted.to_string(), "\n").map(|()| 0) } else { Ok((!wanted).into()) }
}

impl Options {
    /// The one file that is meant, and its scope.
    fn file(&self, repo: Option<&Repo>) -> Result<(PathBuf, Scope)> {
        let scope = match &self.place {
            Some(Place::File(name)) => {
                let moved =
                    repo.filter(|repo| repo.work_tree.as_ref().is_some_and(|top| *top != repo.start_dir));
                return Ok((
                    moved.map_or_else(|| command::path(name).into(), |repo| repo.user_file(name)),
                    Scope::Command,
                ));
            }
            Some(Place::Scope(scope)) => *scope,
            _ => Scope::Local,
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
            (Scope::Worktree, Some(repo)) if repo.common_dir.join("worktrees").is_dir() => {
                return Err(fatal!(
                    "--worktree cannot be used with multiple working trees unless the config\nextension worktreeConfig is enabled."
                ));
            }
            (_, Some(repo)) => repo.common_dir.join("config"),
            (_, None) if self.place.is_none() => return Err(fatal!("not in a git directory")),
            (_, None) => {
                return Err(fatal!("--{} can only be used inside a git repository", scope_name(scope)));
            }
        };
        Ok((path, scope))
    }

    fn writable_file(&self, repo: Option<&Repo>) -> Result<PathBuf> {
        match &self.place {
            Some(Place::File(name)) if name == "-" => Err(fatal!("writing to stdin is not supported")),
            Some(Place::Blob(_)) => Err(fatal!("writing config blobs is not supported")),
            _ => Ok(self.file(repo)?.0),
        }
    }

    fn read(&self, repo: Option<&Repo>, must_exist: bool) -> Result<Config> {
        let (config, file) = match &self.place {
            None if self.includes == Some(false) => {
                return Err(Error::unsupported("--no-includes without a file"));
            }
            None => {
                return repo.map_or_else(
                    || Config::load(None),
                    |repo| Ok(Config { settings: repo.config.settings.clone() }),
                );
            }
            Some(Place::File(name)) if name == "-" => {
                (Config::from_text(&read_stdin()?, "-".as_ref(), Scope::Command)?, None)
            }
            Some(Place::Blob(name)) => {
                let repo = repo.ok_or_else(|| fatal!("--blob can only be used inside a git repository"))?;
                let blob = revision::resolve_as(repo, name, Kind::Blob)?
                    .ok_or_else(|| fatal!("unable to resolve config blob '{name}'"))?;
                (Config::from_text(&repo.objects.blob(blob)?, command::path(name), Scope::Command)?, None)
            }
            Some(_) => {
                let (path, scope) = self.file(repo)?;
                if must_exist && !path.exists() {
                    return Err(fatal!(
                        "unable to read config file '{}': No such file or directory",
                        path.display()
                    ));
                }
                (Config::from_file(&path, scope)?, Some(path))
            }
        };
        let layout =
            repo.map(|repo| Layout { git_dir: repo.git_dir.clone(), common_dir: repo.common_dir.clone() });
        let is_file = file.is_some();
        match self.includes.unwrap_or(!is_file) {
            true => config.with_includes(file.as_ref().and_then(|file| file.parent()), layout.as_ref()),
            false => Ok(config),
        }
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
        let mut settings = self.read(repo, false)?.settings;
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
            settings.push(given(name, self.default.as_ref()));
        }
        for setting in &settings[if self.all { 0 } else { settings.len().saturating_sub(1) }..] {
            self.print(repo, &self.typed(setting)?, b' ')?;
        }
        Ok(settings.is_empty().into())
    }

    fn typed(&self, setting: &Setting) -> Result<Setting> {
        let typed = self.kind.map(|kind| kind.show(setting)).transpose()?;
        Ok(Setting { value: typed.or(setting.value.clone()), ..setting.clone() })
    }

    /// Prints the setting `SECTION.NAME` as it is for `url`, or all those of a `SECTION`.
    fn get_for_url(&mut self, repo: Option<&Repo>, key: &BString, url: &BString) -> Result<u8> {
        let (config, key) = (self.read(repo, false)?, key.to_ascii_lowercase());
        let (section, name) =
            key.split_once_str(".").map_or((&key[..], None), |(section, name)| (section, Some(name)));
        let mut found = config
            .for_url(section, url)
            .ok_or_else(|| fatal!("invalid URL scheme name or missing '://' suffix"))?;
        found.retain(|other, _| name.is_none_or(|name| other == name));
        self.show_names = name.is_none();
        for (name, setting) in &found {
            self.print(
                repo,
                &Setting { key: [section, b".", name].concat().into(), ..self.typed(setting)? },
                b' ',
            )?;
        }
        Ok(found.is_empty().into())
    }

    fn print(&self, repo: Option<&Repo>, setting: &Setting, separator: u8) -> Result<()> {
        let (tab, separator, end) = if self.nul { (0, b'\n', 0) } else { (b'\t', separator, b'\n') };
        if self.show_scope {
            say!(scope_name(setting.scope), tab)?;
        }
        match &setting.origin {
            Some(path) if self.show_origin => {
                let top = repo
                    .and_then(|repo| repo.work_tree.as_ref())
                    .filter(|_| matches!(setting.scope, Scope::Local | Scope::Worktree));
                let name = paths::bytes(top.and_then(|top| path.strip_prefix(top).ok()).unwrap_or(path));
                let name = if self.nul { name.into() } else { paths::quote(name, true) };
                match &self.place {
                    _ if name == "-" => say!("standard input:", tab)?,
                    Some(Place::Blob(blob)) if blob == paths::bytes(path) => say!("blob:", name, tab)?,
                    _ => say!("file:", name, tab)?,
                }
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
        let (name, value) = (&operands[0], operands.get(1));
        let mut editor = Editor::open(&self.writable_file(repo)?)?;
        if let Some(comment) = &self.comment {
            let lead = match (comment.first(), comment.trim_ascii_start().first()) {
                _ if comment.contains(&b'\n') => {
                    return Err(fatal!("no multi-line comment allowed: '{comment}'"));
                }
                (Some(b'#'), _) => " ",
                (_, Some(b'#')) => "",
                _ => " # ",
            };
            editor.comment = [lead.as_bytes(), comment].concat();
        }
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
                let setting = given(name, value);
                let value =
                    self.kind.map_or_else(|| Ok(setting.text().into()), |kind| kind.store(&setting))?;
                editor.replace(&key, &value, &selected)?;
            }
        }
        editor.save().map(|()| 0)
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
