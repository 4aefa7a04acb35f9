//! What comes before the subcommand: global options, the pager, other programs and aliases.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, IsTerminal};

use command::{OsStrExt, OsStringExt};
use git_repo::process::{self, set_variable, variable};
use git_repo::{
    ATTRIBUTE_SOURCE, Args, BString, ByteSlice, Config, Context, Error, Kind, Repo, Result, config, fatal,
};

use crate::shared::{pager, recursion, refused, revision, say};
use crate::table::find;
use crate::{abbreviations, help};

/// Where `git-NAME` is looked for before `PATH`.
const EXEC_PATH: &str = "/usr/lib/git-core";

/// The `git` command.
pub fn git(args: command::Args) -> command::Result<u8> {
    command::set_failure_status(128);
    let words = args.into_iter().map(|word| word.into_vec().into()).collect();
    Ok(Dispatcher::default().run(words).unwrap_or_else(|error| error.report()))
}

#[derive(Default)]
struct Dispatcher {
    /// The aliases that have been expanded.
    aliases: Vec<BString>,
    /// Whether to use the pager, if the user has chosen.
    pages: Option<bool>,
}

impl Dispatcher {
    fn run(&mut self, words: Vec<BString>) -> Result<u8> {
        let mut args = Args::new("", words);
        while let Some(flag) = args.next_leading_flag()? {
            match flag.as_str() {
                "-p" | "--paginate" => self.pages = Some(true),
                "-P" | "--no-pager" => self.pages = Some(false),
                "-v" | "--version" => return help::version(&[]),
                "-h" | "--help" => return help::run(&args.into_words()),
                "--exec-path" => match args.optional_value() {
                    Some(path) => set_variable("GIT_EXEC_PATH", &path),
                    None => return say!(exec_path(), "\n").map(|()| 0),
                },
                "--list-cmds" => return help::list(&args.value()?),
                _ => take_option(&flag, &mut args)?,
            }
        }
        let words = args.operands();
        let Some((name, rest)) = words.split_first() else { return help::overview().map(|()| 1) };
        let command = match (name.as_slice(), find(name), rest) {
            (b"version", ..) => return help::version(rest),
            (b"help", ..) => return help::run(rest),
            (_, Some(command), [flag]) if flag == "-h" => return help::show(command).map(|()| 129),
            (_, Some(command), [flag, ..]) if flag == "--help" => return help::show(command).map(|()| 0),
            (_, command, _) => command,
        };
        let config = Config::here()?;
        if io::stdout().is_terminal()
            && self.pages.unwrap_or_else(|| pager::is_wanted(&config, name, rest))
            && let Some(pager) = pager::name(&config, Some(name))
        {
            return pager::run(&pager, words);
        }
        if self.pages == Some(false) {
            set_variable("GIT_PAGER", b"cat");
        }
        let Some(command) = command else { return self.run_other(&config, name, rest) };
        refused::check(command.name, &config)?;
        recursion::configure(command.name, &config)?;
        colour_hints(&config)?;
        git_transport::keywords::configure(&config);
        resolve_attribute_source()?;
        abbreviations::run(command, rest.to_vec())
    }

    /// Runs the program `git-NAME`, or else the alias `name`.
    fn run_other(&mut self, config: &Config, name: &BString, rest: &[BString]) -> Result<u8> {
        if let Some(status) = run_program(name, rest)? {
            return Ok(status);
        }
        if self.aliases.contains(name) {
            return Err(self.loop_error(name));
        }
        let is_alias =
            |key: &BString| key.strip_prefix(b"alias.").is_some_and(|alias| alias.eq_ignore_ascii_case(name));
        let Some(alias) = config.settings.iter().rfind(|setting| is_alias(&setting.key)) else {
            if let Some(first) = self.aliases.first() {
                return Err(Error::plain(
                    format!("expansion of alias '{first}' failed; '{name}' is not a git command"),
                    1,
                ));
            }
            return self.run([&[help::correct(config, name)?], rest].concat());
        };
        self.aliases.push(name.clone());
        if let Some(script) = alias.text().strip_prefix(b"!") {
            let prefix = Repo::find()?.map(|repo| repo.prefix).unwrap_or_default();
            let mut command = process::shell(script);
            command
                .args(rest.iter().map(|word| OsStr::from_bytes(word)))
                .env("GIT_PREFIX", OsStr::from_bytes(&prefix));
            let status = command
                .status()
                .context(|| format!("while expanding alias '{name}': '{}'", script.as_bstr()))?;
            return Ok(process::exit_code(status));
        }
        let words = process::split_words(alias.text())
            .ok_or_else(|| fatal!("bad alias.{name} string: unclosed quote"))?;
        match words.first() {
            None => Err(fatal!("empty alias for {name}")),
            Some(first) if first == name => Err(fatal!("recursive alias: {name}")),
            Some(_) => self.run([&words, rest].concat()),
        }
    }

    fn loop_error(&self, again: &BString) -> Error {
        let mark = |(at, alias): (usize, &BString)| match at + 1 == self.aliases.len() {
            _ if alias == again => format!("\n  {alias} <=="),
            true => format!("\n  {alias} ==>"),
            false => format!("\n  {alias}"),
        };
        let chain: String = self.aliases.iter().enumerate().map(mark).collect();
        fatal!("alias loop detected: expansion of '{}' does not terminate:{chain}", self.aliases[0])
    }
}

/// Acts on an option that changes the surroundings of the subcommand.
fn take_option(flag: &str, args: &mut Args) -> Result<()> {
    match flag {
        "-C" => match args.value()? {
            path if path.is_empty() => {}
            path => std::env::set_current_dir(command::path(&path))
                .context(|| format!("cannot change to '{path}'"))?,
        },
        "-c" => config::push_parameter(&args.value()?),
        "--config-env" => {
            let assignment = args.value()?;
            let (key, name) = assignment
                .rsplit_once_str("=")
                .ok_or_else(|| fatal!("invalid config format: {assignment}"))?;
            let (key, name) = (key.as_bstr(), name.to_str_lossy());
            if name.is_empty() {
                return Err(fatal!("missing environment variable name for configuration '{key}'"));
            }
            let value = variable(&name)
                .ok_or_else(|| fatal!("missing environment variable '{name}' for configuration '{key}'"))?;
            config::push_setting(key, Some(&value));
        }
        "--git-dir" => set_variable("GIT_DIR", &args.value()?),
        "--work-tree" => set_variable("GIT_WORK_TREE", &args.value()?),
        "--namespace" => set_variable("GIT_NAMESPACE", &args.value()?),
        "--attr-source" => set_variable(ATTRIBUTE_SOURCE, &args.value()?),
        "--bare" => {
            set_variable("GIT_IMPLICIT_WORK_TREE", b"0");
            set_variable("GIT_DIR", &variable("GIT_DIR").unwrap_or_else(|| ".".into()));
            config::push_parameter(b"core.bare=true");
        }
        "--literal-pathspecs" => set_variable("GIT_LITERAL_PATHSPECS", b"1"),
        "--no-literal-pathspecs" => set_variable("GIT_LITERAL_PATHSPECS", b"0"),
        "--glob-pathspecs" => set_variable("GIT_GLOB_PATHSPECS", b"1"),
        "--noglob-pathspecs" => set_variable("GIT_NOGLOB_PATHSPECS", b"1"),
        "--icase-pathspecs" => set_variable("GIT_ICASE_PATHSPECS", b"1"),
        "--no-advice" => set_variable("GIT_ADVICE", b"0"),
        "--no-replace-objects" => set_variable("GIT_NO_REPLACE_OBJECTS", b"1"),
        // There is never an optional lock or a lazy fetch.
        "--no-optional-locks" | "--no-lazy-fetch" => {}
        _ => return Err(args.unsupported()),
    }
    Ok(())
}

fn colour_hints(config: &Config) -> Result<()> {
    let when = config.string("color.advice").unwrap_or("never".into());
    let is_automatic = when == "auto" || config::parse_bool(when) == Some(true);
    if when == "always" || is_automatic && io::stderr().is_terminal() {
        git_repo::report::colour_hints(git_diff::colour::configured(config, "color.advice.hint", "yellow")?);
    }
    Ok(())
}

fn exec_path() -> BString {
    variable("GIT_EXEC_PATH").unwrap_or_else(|| EXEC_PATH.into())
}

/// Runs `git-NAME`, if there is such a program, and returns its status.
fn run_program(name: &BString, rest: &[BString]) -> Result<Option<u8>> {
    let search = [exec_path(), variable("PATH").unwrap_or_default()].map(Vec::from).join(&b':');
    let mut candidates =
        search.split_str(":").map(|directory| command::path(directory).join(format!("git-{name}")));
    let is_program = |path: &std::path::PathBuf| {
        path.metadata()
            .is_ok_and(|found| found.is_file() && std::os::unix::fs::MetadataExt::mode(&found) & 0o111 != 0)
    };
    let Some(program) = candidates.find(is_program).filter(|_| !name.contains(&b'/')) else {
        return Ok(None);
    };
    // The shell also runs a script that has no `#!` line.
    let mut command = process::shell(b"exec");
    command
        .arg(std::path::Path::new(".").join(program))
        .args(rest.iter().map(|word| OsStr::from_bytes(word)));
    match command.status() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        status => Ok(Some(process::exit_code(status?))),
    }
}

/// Checks `--attr-source`, and spells it as an object's name, which is what the attributes are read from.
fn resolve_attribute_source() -> Result<()> {
    let Some(name) = variable(ATTRIBUTE_SOURCE) else { return Ok(()) };
    let repo =
        Repo::find()?.ok_or_else(|| fatal!("cannot use --attr-source or GIT_ATTR_SOURCE without repo"))?;
    let tree = revision::resolve_as(&repo, &name, Kind::Tree)?
        .ok_or_else(|| fatal!("bad --attr-source or GIT_ATTR_SOURCE"))?;
    set_variable(ATTRIBUTE_SOURCE, tree.to_string().as_bytes());
    Ok(std::env::set_current_dir(repo.start_dir)?)
}
