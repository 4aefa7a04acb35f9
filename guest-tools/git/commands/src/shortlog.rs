//! `git shortlog`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{IsTerminal, stdin};

use command::Output;
use git_diff::put;
use git_history::message::{self, Wrap};
use git_history::{Encoding, Format, Log, LogOptions, Mailmap, Selection};
use git_repo::{Args, BString, ByteSlice, Config, Error, Repo, Result, Signature};

pub const USAGE: &str = concat!(
    "Summarise the history by author

usage: git shortlog [<options>] [<revision-range>] [[--] <path>...]
   or: git log | git shortlog [<options>]

    -s, -n, -e, -c, --group=author|committer|trailer:<key>|format:<format>
    --format=<format>, -w[<width>[,<indent>[,<indent>]]]

Also: --numbered, --summary, --email",
    git_history::walk_help!()
);

#[derive(Default)]
struct Options {
    counts_only: bool,
    by_count: bool,
    shows_email: bool,
    groups: Vec<Group>,
    wrap: Option<Wrap>,
}

/// What commits are counted under.
#[derive(PartialEq)]
enum Group {
    Author,
    Committer,
    Trailer(BString),
    Format(BString),
}

impl Group {
    fn parse(name: &[u8]) -> Result<Self> {
        Ok(match name.split_once_str(":").unwrap_or((name, b"")) {
            (kind, b"") if kind.eq_ignore_ascii_case(b"author") => Self::Author,
            (kind, b"") if kind.eq_ignore_ascii_case(b"committer") => Self::Committer,
            (b"trailer", key) => Self::Trailer(key.into()),
            (b"format", format) => Self::Format(format.into()),
            _ if name.contains(&b'%') => Self::Format(name.into()),
            _ => return Err(Error::usage(format_args!("unknown group type: {}", name.as_bstr()))),
        })
    }
}

impl Options {
    /// Acts on `flag` if it is one of this command's own, and returns whether it is.
    fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "-s" | "--summary" => self.counts_only = true,
            "-n" | "--numbered" => self.by_count = true,
            "-e" | "--email" => self.shows_email = true,
            "-c" | "--committer" => self.groups.push(Group::Committer),
            "--group" => self.groups.push(Group::parse(&args.value()?)?),
            "--no-group" => self.groups.clear(),
            "-w" => {
                let wrap = Wrap { width: 76, first: 6, rest: 9 }
                    .with(&args.optional_value().unwrap_or_default().to_str_lossy());
                self.wrap = Some(wrap.ok_or_else(|| Error::usage("-w[<width>[,<indent1>[,<indent2>]]]"))?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn name_of(&self, mailmap: &Mailmap, person: &Signature) -> BString {
        let person = mailmap.apply(person);
        if self.shows_email { person.identity() } else { person.name }
    }
}

/// The subjects under each name.
type Tally = BTreeMap<BString, Vec<BString>>;

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::open();
    let config = match &repo {
        Ok(repo) => &repo.config,
        Err(_) => &Config::load(None)?,
    };
    let (mut options, mut log_options) = (Options::default(), LogOptions::new(config)?);
    while let Some(flag) = args.next_flag()? {
        if !options.take_flag(&flag, &mut args)? && !log_options.take_flag(&flag, &mut args, config)? {
            return Err(args.unsupported());
        }
    }
    options.groups.extend(options.groups.is_empty().then_some(Group::Author));
    let tally = match &repo {
        Ok(repo) => {
            let (selection, mailmap) = (log_options.range.select(repo, &args)?, Mailmap::load(repo)?);
            match selection.is_explicit || stdin().is_terminal() {
                true => read_history(repo, &options, log_options, selection.or_head(repo)?, &mailmap)?,
                false => read_log(&options, &mailmap)?,
            }
        }
        Err(_) if args.operands().is_empty() => read_log(&options, &Mailmap::outside_repository(config)?)?,
        Err(_) => return Err(Error::usage("too many arguments given outside repository")),
    };
    print(tally.into_iter().collect(), &options)
}

fn read_history(
    repo: &Repo,
    options: &Options,
    log_options: LogOptions,
    selection: Selection,
    mailmap: &Mailmap,
) -> Result<Tally> {
    let mut log = Log::new(repo, log_options, &selection.paths, mailmap)?;
    let (mut walk, mut tally) = (log.walk(&selection.tips)?, Tally::new());
    while let Some(visit) = walk.next_commit()? {
        let (commit, mut names) =
            (Encoding::of_output(&repo.config).read_commit(repo, visit.id)?, BTreeSet::new());
        for group in &options.groups {
            match group {
                Group::Author => _ = names.insert(options.name_of(mailmap, &commit.author)),
                Group::Committer => _ = names.insert(options.name_of(mailmap, &commit.committer)),
                Group::Trailer(key) => {
                    let wanted: [(&[u8], _); 3] =
                        [(b"key", Some(&key[..])), (b"valueonly", None), (b"unfold", None)];
                    for value in
                        git_history::expand_trailers(&commit.message, &wanted).unwrap_or_default().lines()
                    {
                        let is_person = value.contains(&b'<') && value.contains(&b'>');
                        names.insert(if is_person {
                            options.name_of(mailmap, &Signature::parse(value))
                        } else {
                            value.into()
                        });
                    }
                }
                Group::Format(text) => {
                    let template = Format::Template { text: text.clone(), is_terminated: false };
                    let usual = std::mem::replace(&mut log.pretty.format, template);
                    names.insert(log.pretty.describe(&visit)?.into());
                    log.pretty.format = usual;
                }
            }
        }
        let has_template = matches!(log.pretty.options.format, Some(Format::Template { .. }));
        let text = if has_template {
            log.pretty.describe(&visit)?.into()
        } else {
            message::subject(&commit.message)
        };
        names.into_iter().for_each(|name| tally.entry(name).or_default().push(text.clone()));
    }
    Ok(tally)
}

/// Finds the people and subjects in a log on standard input.
fn read_log(options: &Options, mailmap: &Mailmap) -> Result<Tally> {
    let labels = match options.groups[..] {
        [Group::Author] => ["Author: ", "author "],
        [Group::Committer] => ["Commit: ", "committer "],
        _ => {
            return Err(git_repo::fatal!(
                "a log on standard input can only be grouped by its authors or its committers"
            ));
        }
    };
    let (text, mut tally) = (crate::shared::paths::read_stdin()?, Tally::new());
    let mut lines = text.lines();
    while let Some(person) =
        lines.find_map(|line| labels.iter().find_map(|label| line.strip_prefix(label.as_bytes())))
    {
        let subject = lines.by_ref().skip_while(|line| !line.is_empty()).find(|line| !line.is_empty());
        tally
            .entry(options.name_of(mailmap, &Signature::parse(person)))
            .or_default()
            .push(subject.unwrap_or_default().into());
    }
    Ok(tally)
}

fn print(mut groups: Vec<(BString, Vec<BString>)>, options: &Options) -> Result<u8> {
    if options.by_count {
        groups.sort_by_key(|(_, subjects)| Reverse(subjects.len()));
    }
    let mut text = Vec::new();
    for (name, subjects) in groups {
        if options.counts_only {
            put!(&mut text, format_args!("{:6}\t", subjects.len()), name, "\n");
            continue;
        }
        put!(&mut text, name, " (", subjects.len(), "):\n");
        for subject in subjects.iter().rev().map(|subject| subject.trim_ascii_start()) {
            let subject = subject
                .split_once_str("]")
                .filter(|_| subject.starts_with(b"[PATCH"))
                .map_or(subject, |(_, rest)| rest);
            let subject = if subject.is_empty() {
                "<none>".into()
            } else {
                message::subject(subject.trim_ascii_start())
            };
            options.wrap.unwrap_or(Wrap { width: 0, first: 6, rest: 6 }).fill(&mut text, &subject);
            text.push(b'\n');
        }
        text.push(b'\n');
    }
    Output::stdout().put(&text)?;
    Ok(0)
}
