//! `git shortlog`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{IsTerminal, stdin};

use command::Output;
use git_diff::put;
use git_history::message::{self, Wrap};
use git_history::{Format, Log, LogOptions, Mailmap, read_commit};
use git_repo::{Args, BString, ByteSlice, Error, Repo, Result, Signature};

pub const USAGE: &str = concat!(
    "Summarise the history by author

usage: git shortlog [<options>] [<revision-range>] [[--] <path>...]
   or: git log | git shortlog [<options>]

    -s, -n, -e, -c, --group=author|committer, --format=<format>, -w[<width>[,<indent>[,<indent>]]]",
    git_history::walk_help!()
);

#[derive(Default)]
struct Options {
    counts_only: bool,
    by_count: bool,
    shows_email: bool,
    by_committer: bool,
    wrap: Option<Wrap>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    let (mut options, mut log_options) = (Options::default(), LogOptions::new(&repo.config)?);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-s" | "--summary" => options.counts_only = true,
            "-n" | "--numbered" => options.by_count = true,
            "-e" | "--email" => options.shows_email = true,
            "-c" | "--committer" => options.by_committer = true,
            "--group" => match args.value()?.as_slice() {
                group @ (b"author" | b"committer") => options.by_committer = group == b"committer",
                other => return Err(Error::unsupported(format_args!("--group={}", other.as_bstr()))),
            },
            "-w" => {
                let wrap = Wrap { width: 76, first: 6, rest: 9 }
                    .with(&args.optional_value().unwrap_or_default().to_str_lossy());
                options.wrap = Some(wrap.ok_or_else(|| Error::usage("-w[<width>[,<indent1>[,<indent2>]]]"))?);
            }
            _ if log_options.take_flag(&flag, &mut args, &repo.config)? => {}
            _ => return Err(args.unsupported()),
        }
    }
    let (selection, mailmap) = (log_options.range.select(&repo, &args)?, Mailmap::load(&repo)?);
    let mut groups = BTreeMap::<BString, Vec<BString>>::new();
    let mut add = |person: &Signature, subject| {
        let person = mailmap.apply(person);
        groups
            .entry(if options.shows_email { person.identity() } else { person.name })
            .or_default()
            .push(subject);
    };
    if selection.is_explicit || stdin().is_terminal() {
        let selection = selection.or_head(&repo)?;
        let log = Log::new(&repo, log_options, &selection.paths, &mailmap)?;
        let mut walk = log.walk(&selection.tips)?;
        while let Some(visit) = walk.next_commit()? {
            let commit = read_commit(&repo, visit.id)?;
            let has_template = matches!(log.pretty.options.format, Some(Format::Template { .. }));
            let text = if has_template {
                log.pretty.describe(&visit)?.into()
            } else {
                message::subject(&commit.message)
            };
            add(if options.by_committer { &commit.committer } else { &commit.author }, text);
        }
    } else {
        read_log(
            if options.by_committer { ["Commit: ", "committer "] } else { ["Author: ", "author "] },
            add,
        )?;
    }
    print(groups.into_iter().collect(), &options)
}

/// Finds the people and subjects in a log on standard input.
fn read_log(labels: [&str; 2], mut add: impl FnMut(&Signature, BString)) -> Result<()> {
    let text = crate::shared::paths::read_stdin()?;
    let mut lines = text.lines();
    while let Some(person) =
        lines.find_map(|line| labels.iter().find_map(|label| line.strip_prefix(label.as_bytes())))
    {
        let subject = lines.by_ref().skip_while(|line| !line.is_empty()).find(|line| !line.is_empty());
        add(&Signature::parse(person), subject.unwrap_or_default().into());
    }
    Ok(())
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
