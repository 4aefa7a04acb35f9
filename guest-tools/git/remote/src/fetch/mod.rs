//! `git fetch`.

pub(crate) mod mapping;
mod options;
mod single;
mod store;
mod submodules;

use git_repo::refs::TAGS;
use git_repo::{Args, BString, ByteSlice, Context, Repo, Result, bstr, fatal, process, report};
use git_shared::{child, say};
use git_transport::address;

use self::options::Options;
use self::single::Fetch;
use crate::refspec::{Direction, Refspec};
use crate::settings::{self, Remote};

/// Its help.
pub const USAGE: &str = "\
Get commits and references from another repository

usage: git fetch [<options>] [<repository> [<refspec>...]]
   or: git fetch [<options>] (--all | <group> | --multiple (<repository> | <group>)...)

    -v, -q, --progress, --porcelain, --dry-run
    -f, --force; --atomic; -u, --update-head-ok; --set-upstream; --refmap=<refspec>
    -t, --tags; -n, --no-tags; -p, --prune; -P, --prune-tags
    -a, --append; --no-write-fetch-head; -k, --keep
    --depth=<n>, --deepen=<n>, --shallow-since=<date>, --shallow-exclude=<ref>, --unshallow, --update-shallow
    --recurse-submodules[=(yes | on-demand | no)], --negotiation-tip=<revision>, --upload-pack=<program>

Also: --verbose, --quiet, --jobs, --write-fetch-head, --auto-maintenance, --auto-gc
";

/// The command.
pub fn run(args: Args) -> Result<u8> {
    let words = args.into_words();
    let action = log_action("fetch", &words);
    let mut args = Args::new("fetch", words);
    let (options, mut repo) = (Options::parse(&mut args)?, Repo::open()?);
    repo.objects.substitutes = git_repo::Substitutes::default();
    if options.unshallows && repo.objects.shallow().is_empty() {
        return Err(fatal!("--unshallow on a complete repository does not make sense"));
    }
    let (names, specs) = choose_remotes(&repo, &options, args.operands())?;
    if !options.appends && !options.is_dry_run && !options.omits_fetch_head {
        let path = repo.git_dir.join("FETCH_HEAD");
        std::fs::write(&path, "").context(|| format!("cannot open '{}'", path.display()))?;
    }
    let mut moves = Vec::new();
    let status = match &names[..] {
        [name] if !options.is_multiple => {
            let remote = Remote::named(&repo.config, name)?;
            Fetch::new(&repo, &options, &remote, specs)?.run(&mut repo, &action, &mut moves)?
        }
        _ if options.is_atomic => {
            return Err(fatal!("--atomic can only be used when fetching from one remote"));
        }
        _ => return fetch_each(&options, &names),
    };
    if status == 0 { submodules::fetch(&repo, &options, &moves) } else { Ok(status) }
}

/// What the logs of references are to say has moved them.
pub(crate) fn log_action(command: &str, words: &[BString]) -> BString {
    let words = [command.into()].into_iter().chain(words.iter().map(|word| address::without_login(word)));
    process::variable("GIT_REFLOG_ACTION").unwrap_or_else(|| bstr::join(" ", words).into())
}

/// The remotes that `operands` name, and the refspecs that follow a single one.
fn choose_remotes(
    repo: &Repo,
    options: &Options,
    operands: &[BString],
) -> Result<(Vec<BString>, Vec<Refspec>)> {
    let group = |name: &BString| -> Vec<BString> {
        let lists = repo.config.all([b"remotes.", &name[..]].concat());
        lists.flat_map(|list| list.text().fields_with(char::is_whitespace)).map(BString::from).collect()
    };
    let mut names = Vec::new();
    match (options.all.unwrap_or(operands.is_empty() && repo.config.flag("fetch.all", false)?), operands) {
        (true, []) => {
            for name in repo.remotes() {
                let skips = |key, usual| repo.config.flag(settings::key("remote", &name, key), usual);
                names.extend((!skips("skipFetchAll", skips("skipDefaultUpdate", false)?)?).then_some(name));
            }
        }
        (true, [_]) => return Err(fatal!("fetch --all does not take a repository argument")),
        (true, _) => return Err(fatal!("fetch --all does not make sense with refspecs")),
        (_, []) => {
            let name = settings::default_remote(repo, Direction::Fetch)?;
            let is_usable =
                Remote::named(&repo.config, &name)?.has_url || settings::of_branch(repo, "remote")?.is_some();
            names.extend(is_usable.then_some(name));
        }
        _ if options.is_multiple => {
            for name in operands {
                match group(name) {
                    members if !members.is_empty() => names.extend(members),
                    _ if repo.remotes().contains(name) => names.push(name.clone()),
                    _ => return Err(fatal!("no such remote or remote group: {name}")),
                }
            }
        }
        (_, [name, words @ ..]) => match group(name) {
            members if members.len() < 2 => {
                return Ok((vec![members.first().unwrap_or(name).clone()], parse_specs(words)?));
            }
            members if words.is_empty() => names = members,
            _ => return Err(fatal!("fetching a group and specifying refspecs does not make sense")),
        },
    }
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    Ok((names, Vec::new()))
}

fn parse_specs(words: &[BString]) -> Result<Vec<Refspec>> {
    let (mut words, mut specs) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        specs.push(if word == "tag" {
            let tag = words.next().ok_or_else(|| fatal!("you need to specify a tag name"))?;
            Refspec::parse(&[TAGS.as_bytes(), tag, b":", TAGS.as_bytes(), tag].concat(), Direction::Fetch)?
        } else {
            Refspec::parse(word, Direction::Fetch)?
        });
    }
    Ok(specs)
}

/// A failure with one remote does not stop the others.
fn fetch_each(options: &Options, names: &[BString]) -> Result<u8> {
    let mut status = 0;
    for name in names {
        if options.verbosity >= 0 && !options.is_porcelain {
            say!("Fetching ", name, "\n")?;
        }
        let mut fetch = child::git(["fetch", "--append"].into_iter().chain(options.passed_on()));
        fetch.args(options.recursion.map(|recursion| format!("--recurse-submodules={}", recursion.name())));
        if child::status(fetch.arg(command::path(name)))? != 0 {
            report::error(format_args!("could not fetch {name}"));
            status = 1;
        }
    }
    Ok(status)
}
