//! `git rev-list`.

use command::Output;
use git_diff::put;
use git_history::{Cherries, Format, Log, LogOptions, Mailmap, Visit};
use git_repo::{Args, Repo, Result};

use crate::shared::misuse;

pub const USAGE: &str = concat!(
    "List the ids of commits

usage: git rev-list [<options>] <commit>... [[--] <path>...]

    --count, --parents, --left-right, --abbrev-commit, --oneline
    --format=<format>, --no-commit-header, --quiet",
    git_history::walk_help!()
);

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    let mut options = LogOptions::new(&repo.config)?;
    let (mut counts, mut has_headers, mut is_quiet) = (false, true, false);
    (options.decorates, options.maps_people, options.pretty.abbreviates) = (false, false, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--count" => counts = true,
            "--quiet" => is_quiet = true,
            "--commit-header" | "--no-commit-header" => has_headers = flag == "--commit-header",
            _ if options.take_flag(&flag, &mut args, &repo.config)?
                && !options.draws
                && !options.diff.formats.any() => {}
            _ => return Err(args.unsupported()),
        }
    }
    let (selection, mailmap) = (options.range.select(&repo, &args)?, Mailmap::load(&repo)?);
    if !selection.is_explicit {
        return Err(misuse(USAGE));
    }
    let log = Log::new(&repo, options, &selection.paths, &mailmap)?;
    let (mut walk, mut out, mut sides) = (log.walk(&selection.tips)?, Output::stdout(), [0; 3]);
    while let Some(visit) = walk.next_commit()? {
        sides[if visit.is_cherry { 2 } else { usize::from(!visit.is_left) }] += 1;
        if !counts && !is_quiet {
            out.put(&entry(&log, &visit, has_headers)?)?;
        }
    }
    let [left, right, same] = sides;
    match (log.pretty.options.shows_sides, log.pretty.options.cherries == Some(Cherries::Mark)) {
        _ if !counts => {}
        (true, true) => writeln!(out, "{left}\t{right}\t{same}")?,
        (true, false) => writeln!(out, "{left}\t{right}")?,
        (false, true) => writeln!(out, "{}\t{same}", left + right)?,
        (false, false) => writeln!(out, "{}", left + right)?,
    }
    Ok(0)
}

fn entry(log: &Log, visit: &Visit, has_headers: bool) -> Result<Vec<u8>> {
    let (pretty, mut text) = (&log.pretty, Vec::new());
    let format = pretty.options.format.as_ref();
    if has_headers || !matches!(format, Some(Format::Template { .. })) {
        put!(&mut text, if matches!(format, None | Some(Format::Oneline)) { "" } else { "commit " });
        put!(&mut text, pretty.mark(visit).as_slice(), pretty.heading_id(visit.id)?);
        visit
            .parents
            .iter()
            .filter(|_| pretty.options.shows_parents)
            .for_each(|parent| put!(&mut text, " ", parent));
        text.push(if format == Some(&Format::Oneline) { b' ' } else { b'\n' });
    }
    let description = format.map(|_| pretty.describe(visit)).transpose()?.unwrap_or_default();
    if !description.is_empty() || format == Some(&Format::Oneline) {
        put!(&mut text, description, "\n");
    }
    Ok(text)
}
