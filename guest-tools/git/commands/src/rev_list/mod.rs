//! `git rev-list`.

mod objects;

use std::collections::{HashMap, HashSet};

use git_diff::put;
use git_history::{Cherries, Format, Log, LogOptions, Mailmap, Selection, Tip, Visit};
use git_pack::Filter;
use git_repo::{Args, ByteSlice, Error, Kind, Mode, ObjectId, Pathspec, Repo, Result, fatal};
use git_rewrite::bisect::choose;

use self::objects::ObjectLister;
use crate::shared::{misuse, say};

pub const USAGE: &str = concat!(
    "List the ids of commits

usage: git rev-list [<options>] <commit>... [[--] <path>...]

    --count, --parents, --children, --timestamp, --left-right, --boundary, --abbrev-commit, --oneline
    --format=<format>, --no-commit-header, --quiet, --objects, --no-object-names, --header
    --indexed-objects, --verify-objects, --unpacked, --disk-usage[=human], --missing=error|allow-any|print
    --filter=<filter>, --filter-print-omitted, --filter-provided-objects, --bisect-vars, --bisect-all",
    git_history::walk_help!()
);

#[derive(Default)]
struct Flags {
    counts: bool,
    is_quiet: bool,
    hides_headers: bool,
    shows_children: bool,
    shows_times: bool,
    shows_boundary: bool,
    lists_objects: bool,
    hides_names: bool,
    verifies: bool,
    /// Each commit is printed whole, and ends with a NUL.
    shows_headers: bool,
    adds_index: bool,
    only_loose: bool,
    /// Whether the bytes on the disk are added up, and if so whether the sum is for people.
    measures: Option<bool>,
    /// Whether missing objects are passed over, and if so whether they are listed.
    misses: Option<bool>,
    filter: Filter,
    filters_named: bool,
    prints_omitted: bool,
    /// The flag that asks for the middle of the range.
    bisection: Option<String>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open()?;
    let (mut options, mut flags) = (LogOptions::new(&repo.config)?, Flags::default());
    (options.decorates, options.maps_people, options.pretty.abbreviates) = (false, false, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--count" => flags.counts = true,
            "--quiet" => flags.is_quiet = true,
            "--commit-header" | "--no-commit-header" => flags.hides_headers = flag != "--commit-header",
            "--children" => (flags.shows_children, options.walk.rewrites_parents) = (true, true),
            "--timestamp" => flags.shows_times = true,
            "--boundary" => flags.shows_boundary = true,
            "--objects" => flags.lists_objects = true,
            "--verify-objects" => (flags.lists_objects, flags.verifies) = (true, true),
            "--header" => flags.shows_headers = true,
            "--indexed-objects" => flags.adds_index = true,
            "--unpacked" => flags.only_loose = true,
            "--disk-usage" => {
                flags.measures = Some(match args.optional_value() {
                    None => false,
                    Some(format) if format == "human" => true,
                    Some(format) => {
                        return Err(fatal!(
                            "invalid value for '--disk-usage=<format>': '{format}', the only allowed format is 'human'"
                        ));
                    }
                });
            }
            "--missing" => {
                flags.misses = match &args.value()?[..] {
                    b"error" => None,
                    action @ (b"allow-any" | b"print") => Some(action == b"print"),
                    other => return Err(Error::unsupported(format_args!("--missing={}", other.as_bstr()))),
                };
                (options.walk.skips_missing, options.range.ignores_missing) =
                    (flags.misses.is_some(), flags.misses.is_some());
            }
            "--filter" => flags.filter.add(&args.value()?)?,
            "--no-filter" => flags.filter = Filter::default(),
            "--filter-provided-objects" => flags.filters_named = true,
            "--filter-print-omitted" => flags.prints_omitted = true,
            "--bisect" => {
                flags.bisection.get_or_insert(flag.clone());
                options.range.take_flag(&flag, &mut args)?;
            }
            "--bisect-vars" | "--bisect-all" => flags.bisection = Some(flag),
            // It would only make the same list sooner.
            "--use-bitmap-index" => {}
            "--object-names" | "--no-object-names" => flags.hides_names = flag != "--object-names",
            _ if options.take_flag(&flag, &mut args, &repo.config)?
                && !options.draws
                && !options.diff.formats.any() => {}
            _ => return Err(args.unsupported()),
        }
    }
    let (mut selection, mailmap) = (options.range.select(repo, &args)?, Mailmap::load(repo)?);
    if flags.adds_index {
        let index = repo.index()?;
        let files = index.entries().iter().filter(|entry| entry.mode != Mode::SUBMODULE);
        selection.tips.extend(files.map(|entry| Tip::new(entry.id, &[b":", &entry.path[..]].concat())));
        selection.is_explicit = true;
    }
    if !selection.is_explicit {
        return Err(misuse(USAGE));
    }
    let log = Log::new(repo, options, &selection.paths, &mailmap)?;
    let (mut walk, mut visits, mut sides) = (log.walk(&selection.tips)?, Vec::new(), [0; 3]);
    if let Some(flag) = &flags.bisection {
        let suspects = std::iter::from_fn(|| walk.next_commit().transpose()).collect::<Result<Vec<_>>>()?;
        return bisect(flag, &suspects);
    }
    let (is_silent, mut children) =
        (flags.counts || flags.is_quiet || flags.measures.is_some(), HashMap::<_, Vec<_>>::new());
    let (mut bytes, mut missing) = (0, selection.missing.clone().unwrap_or_default());
    while let Some(visit) = walk.next_commit()? {
        if flags.misses.is_some() {
            missing.extend(
                walk.ancestry
                    .node(visit.id)?
                    .parents
                    .iter()
                    .filter(|&&id| !repo.objects.contains(id).unwrap_or(true)),
            );
        }
        if !flags.admits_commit(repo, &selection, visit.id)? {
            visits.extend(flags.lists_objects.then_some(visit));
            continue;
        }
        bytes += flags.measures.map_or(Ok(0), |_| repo.objects.storage(visit.id).map(|storage| storage.0))?;
        sides[if visit.is_cherry { 2 } else { usize::from(!visit.is_left) }] += 1;
        if flags.shows_children {
            visit.parents.iter().for_each(|&parent| children.entry(parent).or_default().insert(0, visit.id));
        } else if !is_silent {
            flags.print(&log, &visit, "", &[], walk.ancestry.node(visit.id)?.time)?;
        }
        visits.extend((flags.shows_children || flags.shows_boundary || flags.lists_objects).then_some(visit));
    }
    let (mut seen, mut boundary) = (HashSet::<_>::from_iter(visits.iter().map(|visit| visit.id)), Vec::new());
    let children_of = |id| children.get(&id).map_or(&[][..], |own| own);
    for visit in &visits {
        boundary.extend(visit.parents.iter().copied().filter(|&parent| seen.insert(parent)));
        if flags.shows_children && !is_silent {
            flags.print(&log, visit, "", children_of(visit.id), walk.ancestry.node(visit.id)?.time)?;
        }
    }
    for &id in boundary.iter().rev().filter(|_| flags.shows_boundary && !is_silent) {
        flags.print(
            &log,
            &Visit::of(&repo.objects.commit(id)?),
            "-",
            children_of(id),
            walk.ancestry.node(id)?.time,
        )?;
    }
    if flags.lists_objects {
        let mut lister = ObjectLister::new(repo, Pathspec::new(repo, &selection.paths)?);
        (lister.filter, lister.filters_named) = (flags.filter.clone(), flags.filters_named);
        (lister.allows_missing, lister.gathers_omitted) = (flags.misses.is_some(), flags.prints_omitted);
        boundary.retain(|&id| walk.excludes(id));
        lister.list(&selection.tips, &boundary, &visits)?;
        lister.found.retain(|(id, _)| !flags.only_loose || matches!(repo.objects.locate(*id), Ok(None)));
        for (id, _) in lister.found.iter().filter(|_| flags.measures.is_some()) {
            bytes += repo.objects.storage(*id)?.0;
        }
        for id in
            visits.iter().map(|it| it.id).chain(lister.found.iter().map(|it| it.0)).filter(|_| flags.verifies)
        {
            let object = repo.objects.stored(id)?.ok_or_else(|| fatal!("bad object {id}"))?;
            if git_repo::hash(object.kind, &object.data)? != id {
                return Err(Error::failure(format_args!("hash mismatch {id}")).with_status(128));
            }
        }
        missing.extend(&lister.missing);
        sides[1] += lister.found.len();
        for (id, name) in lister.found.iter().filter(|_| !is_silent) {
            if flags.hides_names {
                say!(id, "\n")
            } else {
                say!(id, " ", name.split_str("\n").next().unwrap_or_default(), "\n")
            }?;
        }
        lister.omitted.iter().filter(|_| flags.prints_omitted).try_for_each(|id| say!("~", id, "\n"))?;
    }
    missing.sort_unstable();
    missing.dedup();
    missing.iter().filter(|_| flags.misses == Some(true)).try_for_each(|id| say!("?", id, "\n"))?;
    if let Some(for_people) = flags.measures {
        say!(if for_people { git_upkeep::count_objects::with_unit(bytes) } else { bytes.to_string() }, "\n")?;
    }
    let [left, right, same] = sides;
    match (log.pretty.options.shows_sides, log.pretty.options.cherries == Some(Cherries::Mark)) {
        _ if !flags.counts => Ok(()),
        (true, true) => say!(left, "\t", right, "\t", same, "\n"),
        (true, false) => say!(left, "\t", right, "\n"),
        (false, true) => say!((left + right), "\t", same, "\n"),
        (false, false) => say!((left + right), "\n"),
    }
    .map(|()| 0)
}

/// Prints the commit that best halves the `suspects`, in the way that `flag` asks for.
fn bisect(flag: &str, suspects: &[Visit]) -> Result<u8> {
    let (ranked, all) = (choose::rank(suspects, flag == "--bisect-all"), suspects.len());
    match (flag, ranked.first()) {
        ("--bisect-vars", None) => return Ok(1),
        ("--bisect-vars", Some(&(id, reached))) => {
            let (good, bad) = ((all - reached) as i64 - 1, reached as i64 - 1);
            let (left, steps) = (good.max(bad), choose::steps_left(all));
            say!(format_args!(
                "bisect_rev='{id}'\nbisect_nr={left}\nbisect_good={good}\nbisect_bad={bad}\nbisect_all={all}\nbisect_steps={steps}\n"
            ))?;
        }
        ("--bisect-all", _) => {
            ranked
                .iter()
                .try_for_each(|&(id, reached)| say!(id, " (dist=", reached.min(all - reached), ")\n"))?;
        }
        (_, best) => best.map_or(Ok(()), |(id, _)| say!(id, "\n"))?,
    }
    Ok(0)
}

impl Flags {
    fn admits_commit(&self, repo: &Repo, selection: &Selection, id: ObjectId) -> Result<bool> {
        let is_named = || {
            selection.tips.iter().any(|tip| repo.objects.peel_tags(tip.id).is_ok_and(|found| found.0 == id))
        };
        let passes =
            self.filter.admits(&repo.objects, id, Kind::Commit, 0)? || !self.filters_named && is_named();
        Ok(passes && !(self.only_loose && repo.objects.locate(id)?.is_some()))
    }
    /// Prints a commit, with `mark` in the place of its own if that is not empty.
    fn print(&self, log: &Log, visit: &Visit, mark: &str, children: &[ObjectId], time: i64) -> Result<()> {
        let (pretty, mut text) = (&log.pretty, Vec::new());
        let format = pretty.options.format.as_ref();
        if self.shows_headers && format.is_none() {
            let data = log.repo.objects.read(visit.id)?.data;
            let (headers, message) = data.split_once_str("\n\n").unwrap_or((&data, b""));
            put!(&mut text, visit.id, "\n", headers, "\n\n");
            message.lines().for_each(|line| put!(&mut text, "    ", line, "\n"));
            return say!(text, 0u8);
        }
        if !self.hides_headers || !matches!(format, Some(Format::Template { .. })) {
            put!(&mut text, if self.shows_times { format!("{time} ") } else { String::new() });
            put!(
                &mut text,
                if matches!(format, None | Some(Format::Oneline)) { "" } else { "commit " },
                mark
            );
            put!(
                &mut text,
                pretty.mark(visit).filter(|_| mark.is_empty()).as_slice(),
                pretty.heading_id(visit.id)?
            );
            let parents = visit.parents.iter().filter(|_| pretty.options.shows_parents);
            parents.chain(children).for_each(|relative| put!(&mut text, " ", relative));
            text.push(if format == Some(&Format::Oneline) { b' ' } else { b'\n' });
        }
        let description = format.map(|_| pretty.describe(visit)).transpose()?.unwrap_or_default();
        if !description.is_empty() || format == Some(&Format::Oneline) {
            put!(&mut text, description, "\n");
        }
        say!(text)
    }
}
