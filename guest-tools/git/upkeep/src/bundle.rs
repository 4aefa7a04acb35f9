//! `git bundle`.

use std::io::{self, BufRead, Write};

use command::Output;
use git_history::{RangeFlags, message};
use git_pack::bundle::{self, Header};
use git_pack::links::{self, CommitLinks};
use git_pack::{Incoming, Packing, Reach};
use git_repo::files::{self, Temporary};
use git_repo::{Args, BString, ByteSlice, Context, Error, IdSet, ObjectId, Repo, Result, fatal, report};
use git_shared::{child, misuse, say};

/// Its help.
pub const USAGE: &str = "\
Put references and their history in one file, from which git can fetch

usage: git bundle create [-q] [--version=<n>] (<file> | -) [--all] [--branches] [--tags] [--not] [-<n>]
                         [--since=<date>] [<revision-range>...]
   or: git bundle verify [-q] <file>
   or: git bundle (list-heads | unbundle) <file> [<ref>...]
";

/// The command.
pub fn run(args: Args) -> Result<u8> {
    let words = args.into_words();
    let (action, rest) = words.split_first().ok_or_else(|| misuse(USAGE))?;
    let (mut args, mut is_quiet, mut version) = (Args::new("bundle", rest.to_vec()), false, 2);
    while let Some(flag) = args.next_leading_flag()? {
        match flag.as_str() {
            "-q" | "--quiet" => is_quiet = true,
            "--version" => version = args.number()?,
            "--progress" | "--no-progress" | "--all-progress" | "--all-progress-implied" => {}
            _ => return Err(args.unsupported()),
        }
    }
    let (name, rest) = args.operands().split_first().ok_or_else(|| misuse(USAGE))?;
    let open = || -> Result<(Header, Box<dyn BufRead>)> {
        if name == "-" {
            let mut input = io::stdin().lock();
            return Ok((Header::read(&mut input, "<stdin>".as_ref())?, Box::new(input)));
        }
        bundle::open(command::path(name)).map(|(header, input)| (header, Box::new(input) as _))
    };
    match action.as_slice() {
        b"create" if matches!(version, 2 | 3) => create(name, rest, version == 3)?,
        b"create" => return Err(fatal!("unsupported bundle version {version}")),
        b"list-heads" => list(&open()?.0, rest)?,
        b"verify" | b"unbundle" => {
            let (header, mut input) = open()?;
            let repo = Repo::find()?
                .ok_or_else(|| Error::failure(format_args!("need a repository to {action} a bundle")))?;
            let tips: Vec<_> =
                repo.refs.list("refs/")?.into_iter().map(|(_, id)| id).chain(repo.refs.head()?.id).collect();
            header.require_prerequisites(&repo.objects, &tips)?;
            if action == "verify" {
                (!is_quiet).then(|| describe(&header)).transpose()?;
                report::note(format_args!(
                    "{} is okay",
                    if name == "-" { "<stdin>".into() } else { name.as_bstr() }
                ));
            } else {
                Incoming::receive(&mut input, &repo.objects.directory().join("pack"), Some(&repo.objects))?
                    .keep(&repo.objects)?;
                list(&header, rest)?;
            }
        }
        _ => return Err(misuse(USAGE)),
    }
    Ok(0)
}

fn list(header: &Header, names: &[BString]) -> Result<()> {
    let mut refs = header.refs.iter().filter(|(name, _)| names.is_empty() || names.contains(name));
    refs.try_for_each(|(name, id)| say!(id, " ", name, "\n"))
}

fn describe(header: &Header) -> Result<()> {
    let these = |count| if count == 1 { "this ref".into() } else { format!("these {count} refs") };
    say!("The bundle contains ", these(header.refs.len()), ":\n")?;
    list(header, &[])?;
    match header.prerequisites.len() {
        0 => say!("The bundle records a complete history.\n")?,
        count => say!("The bundle requires ", these(count), ":\n")?,
    }
    header.prerequisites.iter().try_for_each(|(id, _)| say!(id, " \n"))?;
    say!("The bundle uses this hash algorithm: sha1\n")
}

fn create(name: &BString, words: &[BString], is_version_3: bool) -> Result<()> {
    let (repo, mut args) = (&crate::open()?, Args::new("bundle", words.to_vec()));
    let (mut range, mut limits) = (RangeFlags::default(), Vec::new());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-n" | "--max-count" => limits.push(format!("--max-count={}", args.value()?)),
            "--since" | "--after" | "--until" | "--before" => {
                limits.push(format!("{flag}={}", args.value()?))
            }
            _ if flag[1..].bytes().all(|byte| byte.is_ascii_digit()) => limits.push(flag),
            _ if range.take_flag(&flag, &mut args)? => {}
            _ => return Err(args.unsupported()),
        }
    }
    let selection = range.select(repo, &args)?;
    if !selection.paths.is_empty() {
        return Err(Error::unsupported("a bundle that is limited to paths"));
    }
    let mut listed = Vec::new();
    if !selection.tips.is_empty() {
        let tips =
            selection.tips.iter().map(|tip| format!("{}{}", if tip.is_excluded { "^" } else { "" }, tip.id));
        let text = child::output(child::git(["--no-replace-objects", "rev-list"]).args(limits).args(tips))?;
        listed.extend(text.split_str("\n").filter_map(|hex| ObjectId::from_hex(hex).ok()));
    }
    let (commits, mut header) =
        (IdSet::from_iter(listed.iter().copied()), Header { is_version_3, ..Header::default() });
    for tip in selection.tips.iter().filter(|tip| !tip.is_excluded) {
        match repo.refs.expand(&tip.name)?.into_iter().find(|it| it.1 == tip.id && !header.refs.contains(it))
        {
            Some(_)
                if links::commit_of(&repo.objects, tip.id)? == Some(tip.id) && !commits.contains(&tip.id) =>
            {
                report::warning(format_args!("ref '{}' is excluded by the rev-list options", tip.name));
            }
            meaning => header.refs.extend(meaning),
        }
    }
    if header.refs.is_empty() {
        return Err(fatal!("Refusing to create empty bundle."));
    }
    let mut known = Vec::new();
    for &id in &listed {
        if repo.objects.shallow().contains(&id) {
            return Err(fatal!("a shallow clone lacks the parents of {id}"));
        }
        known.extend(
            CommitLinks::read(&repo.objects, id)?
                .parents
                .into_iter()
                .filter(|parent| !commits.contains(parent)),
        );
    }
    for (_, id) in &header.refs {
        known.extend(links::commit_of(&repo.objects, *id)?.filter(|commit| !commits.contains(commit)));
    }
    let mut seen = IdSet::default();
    for &id in known.iter().filter(|&&id| seen.insert(id)) {
        header.prerequisites.push((id, message::subject(&repo.objects.commit(id)?.message)));
    }
    let mut reach = Reach::new(&repo.objects);
    reach.add(&Vec::from_iter(header.refs.iter().map(|(_, id)| *id)), &known)?;
    let write = |output: &mut dyn Write| {
        header.write(output)?;
        Packing::configured(&repo.config)?.write(&repo.objects, &reach.items, output).map(drop)
    };
    if name == "-" {
        return write(&mut Output::stdout());
    }
    let (path, failed) = (repo.user_file(name), || format!("cannot create '{name}'"));
    let mut file =
        Temporary::create(path.with_file_name(files::unique_name("git-draft-")), 0o666).context(failed)?;
    write(&mut file)?;
    file.rename(&path).context(failed)
}
