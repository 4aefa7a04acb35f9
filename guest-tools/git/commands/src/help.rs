//! `git help` and `git version`, and what is said of a command that does not exist.

use std::collections::BTreeSet;

use git_repo::{BString, ByteSlice, Config, Error, Result, config, fatal, report};

use crate::shared::{plural, say};
use crate::table::{COMMANDS, Command, find};

/// The release whose behaviour this follows. Scripts parse it, so it has git's form.
const VERSION: &str = "git version 2.47.0 (wentle)";

const USAGE: &str = "\
usage: git [-C <path>] [-c <name>=<value>] [--config-env=<name>=<variable>] [--git-dir=<path>] [--work-tree=<path>]
           [--bare] [-p | --paginate | -P | --no-pager] [--(literal|glob|noglob|icase)-pathspecs] [--no-advice]
           [--attr-source=<tree-ish>] [--no-replace-objects] [--exec-path[=<path>]] [--version] <command> [<args>]

The commands, each of which lists its options for -h:

";

/// A name that takes more edits than this to become a command is no typing mistake.
const MOST_EDITS: usize = 2;

pub fn version(words: &[BString]) -> Result<u8> {
    match words {
        [] => say!(VERSION, "\n")?,
        [flag] if flag == "--build-options" => {
            say!(VERSION, "\ncpu: wasm32\nsizeof-long: 4\nsizeof-size_t: 4\nshell-path: /bin/sh\n")?
        }
        _ => return Err(Error::plain("usage: git version [--build-options]", 129)),
    }
    Ok(0)
}

pub fn overview() -> Result<()> {
    say!(USAGE)?;
    let summary = |command: &Command| command.usage.lines().next().unwrap_or_default();
    COMMANDS
        .iter()
        .try_for_each(|command| say!(format_args!("   {:<20}{}\n", command.name, summary(command))))
}

pub fn show(command: &Command) -> Result<()> {
    say!(command.usage.trim_end(), "\n")
}

pub fn run(words: &[BString]) -> Result<u8> {
    let Some(topic) = words.first().filter(|topic| *topic != "-a" && *topic != "--all") else {
        return overview().map(|()| 0);
    };
    match (find(topic), Config::here()?.string(format!("alias.{topic}"))) {
        (Some(command), _) => show(command)?,
        (None, Some(alias)) => say!("'", topic, "' is aliased to '", alias, "'\n")?,
        (None, None) => return Err(Error::plain(unknown(topic), 1)),
    }
    Ok(0)
}

/// `--list-cmds`, which completion scripts call.
pub fn list(groups: &[u8]) -> Result<u8> {
    for group in groups.split_str(",") {
        match group {
            b"builtins" | b"main" => COMMANDS.iter().try_for_each(|command| say!(command.name, "\n"))?,
            b"alias" => aliases(&Config::here()?).try_for_each(|alias| say!(alias, "\n"))?,
            _ => return Err(fatal!("unsupported command listing type '{}'", group.as_bstr())),
        }
    }
    Ok(0)
}

fn aliases(config: &Config) -> impl Iterator<Item = &str> {
    config.settings.iter().filter_map(|setting| setting.key.strip_prefix(b"alias.")?.to_str().ok())
}

/// The `NAME` of each `git-NAME` on `PATH`.
fn programs() -> Vec<String> {
    let path = git_repo::process::variable("PATH").unwrap_or_default();
    let files = path.split_str(":").flat_map(|directory| command::list_directory(command::path(directory)));
    let names = files.flatten().filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("git-")?.to_owned()));
    names.collect()
}

fn unknown(name: &BString) -> String {
    format!("git: '{name}' is unsupported, or is not a git command. See 'git --help'.")
}

/// The command that `help.autoCorrect` lets run in place of the unknown `name`. Otherwise fails, with suggestions.
pub fn correct(config: &Config, name: &BString) -> Result<BString> {
    let (policy, typed) = (config.string("help.autoCorrect").unwrap_or_default(), name.to_str_lossy());
    let programs = programs();
    let known = COMMANDS.iter().map(|command| command.name).chain(aliases(config));
    let known = known.chain(programs.iter().map(String::as_str)).filter(|_| policy != "never");
    // Of names that are equally near, one with the same letters in another order is the likeliest.
    let letters = |word: &str| word.chars().collect::<BTreeSet<_>>();
    let distance = |known: &str| (strsim::osa_distance(&typed, known), letters(known) != letters(&typed));
    let mut near: Vec<_> = known.map(|known| (distance(known), known)).collect();
    near.sort_unstable();
    near.dedup();
    let least = near.first().map(|nearest| nearest.0).filter(|it| it.0 <= MOST_EDITS.min(typed.len() / 2));
    near.retain(|(distance, _)| Some(*distance) == least);
    let tenths = if policy == "immediate" { -1 } else { config::parse_integer(policy).unwrap_or(0) };
    if let ([(_, meant)], true) = (&near[..], tenths != 0) {
        report::note(format_args!("WARNING: You called a Git command named '{name}', which does not exist."));
        match u32::try_from(tenths).map(|tenths| f64::from(tenths) / 10.0) {
            Ok(seconds) => {
                report::note(format_args!(
                    "Continuing in {seconds:.1} seconds, assuming that you meant '{meant}'."
                ));
                std::thread::sleep(std::time::Duration::from_secs_f64(seconds));
            }
            Err(_) => report::note(format_args!("Continuing under the assumption that you meant '{meant}'.")),
        }
        return Ok((*meant).into());
    }
    let names: String = near.iter().map(|(_, name)| format!("\n\t{name}")).collect();
    let heading = format!("\n\nThe most similar {}", plural(near.len(), "command is", "commands are"));
    Err(Error::plain(unknown(name) + if near.is_empty() { "" } else { &heading } + &names, 1))
}
