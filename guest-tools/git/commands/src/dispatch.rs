//! What comes before the subcommand: global options, help and aliases.

use std::ffi::OsStr;

use command::{OsStrExt, OsStringExt, Output};
use git_repo::process::{self, set_variable};
use git_repo::{Args, BString, ByteSlice, Config, Context, Error, Repo, Result, config, fatal};

use crate::table::{COMMANDS, Command};

/// The release whose behaviour this follows. Scripts parse it, so it has git's form.
const VERSION: &str = "git version 2.47.0 (wentle)";

const USAGE: &str = "\
usage: git [-C <path>] [-c <name>=<value>] [--git-dir=<path>] [--work-tree=<path>] [--bare]
           [-P | --no-pager] [--literal-pathspecs] [--no-advice] [--version] <command> [<args>]

This git does local work only. Its commands, each of which lists its options for -h:
";

/// The `git` command.
pub fn git(args: command::Args) -> command::Result<u8> {
    command::set_failure_status(128);
    let words = args.into_iter().map(|word| word.into_vec().into()).collect();
    Ok(run(words, &mut Vec::new()).unwrap_or_else(|error| error.report()))
}

/// Runs a command line that came from expanding `aliases`.
fn run(words: Vec<BString>, aliases: &mut Vec<BString>) -> Result<u8> {
    let mut args = Args::new("", words);
    while let Some(flag) = args.next_leading_flag()? {
        match flag.as_str() {
            "-C" => change_directory(&args.value()?)?,
            "-c" => config::push_parameter(&args.value()?),
            "--git-dir" => set_variable("GIT_DIR", &args.value()?),
            "--work-tree" => set_variable("GIT_WORK_TREE", &args.value()?),
            "--bare" => {
                set_variable("GIT_DIR", &process::variable("GIT_DIR").unwrap_or_else(|| ".".into()));
                config::push_parameter(b"core.bare=true");
            }
            "--literal-pathspecs" => set_variable("GIT_LITERAL_PATHSPECS", b"1"),
            "--no-advice" => set_variable("GIT_ADVICE", b"0"),
            "--no-replace-objects" => set_variable("GIT_NO_REPLACE_OBJECTS", b"1"),
            // There is never a pager, an optional lock or a fetch.
            "-P" | "--no-pager" | "--no-optional-locks" | "--no-lazy-fetch" => {}
            "-v" | "--version" => return version(),
            "-h" | "--help" => return overview(0),
            _ => return Err(args.unsupported()),
        }
    }
    let Some((name, rest)) = args.operands().split_first() else { return overview(1) };
    match (name.as_slice(), rest) {
        (b"version", []) => version(),
        (b"help", []) => overview(0),
        (b"help", [topic, ..]) => help(find(topic).ok_or_else(|| unknown(topic))?, 0),
        _ => match (find(name), rest) {
            (Some(command), [flag]) if flag == "-h" => help(command, 129),
            (Some(command), [flag, ..]) if flag == "--help" => help(command, 0),
            (Some(command), _) => (command.run)(Args::new(command.name, rest.to_vec())),
            (None, _) => run_alias(name, rest, aliases),
        },
    }
}

fn find(name: &BString) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| name == command.name)
}

fn unknown(name: &BString) -> Error {
    Error::plain(format!("git: '{name}' is unsupported, or is not a git command. See 'git --help'."), 1)
}

fn change_directory(path: &BString) -> Result<()> {
    if path.is_empty() {
        return Ok(());
    }
    std::env::set_current_dir(command::path(path)).context(|| format!("cannot change to '{path}'"))
}

fn version() -> Result<u8> {
    writeln!(Output::stdout(), "{VERSION}")?;
    Ok(0)
}

fn overview(status: u8) -> Result<u8> {
    let mut out = Output::stdout();
    writeln!(out, "{USAGE}")?;
    for command in COMMANDS {
        writeln!(out, "   {:<14}{}", command.name, command.usage.lines().next().unwrap_or_default())?;
    }
    Ok(status)
}

fn help(command: &Command, status: u8) -> Result<u8> {
    writeln!(Output::stdout(), "{}", command.usage.trim_end())?;
    Ok(status)
}

fn run_alias(name: &BString, rest: &[BString], aliases: &mut Vec<BString>) -> Result<u8> {
    if aliases.contains(name) {
        return Err(fatal!("alias loop detected: expansion of '{}' does not terminate", aliases[0]));
    }
    aliases.push(name.clone());
    let (config, prefix, start_dir) = match Repo::find()? {
        Some(repo) => (repo.config, repo.prefix, Some(repo.start_dir)),
        None => (Config::load(None)?, BString::default(), None),
    };
    let expansion = config.string(format!("alias.{name}")).ok_or_else(|| unknown(name))?;
    if let Some(script) = expansion.strip_prefix(b"!") {
        let mut command = process::shell(script);
        command
            .args(rest.iter().map(|word| OsStr::from_bytes(word)))
            .env("GIT_PREFIX", OsStr::from_bytes(&prefix));
        let status =
            command.status().context(|| format!("while expanding alias '{name}': '{}'", script.as_bstr()))?;
        return Ok(status.code().map_or(128, |code| code as u8));
    }
    start_dir.map(std::env::set_current_dir).transpose()?;
    let mut words =
        process::split_words(expansion).ok_or_else(|| fatal!("bad alias.{name} string: unclosed quote"))?;
    words.extend_from_slice(rest);
    run(words, aliases)
}
