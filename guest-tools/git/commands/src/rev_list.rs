//! `git rev-list`.

use std::collections::{HashMap, HashSet};

use git_diff::put;
use git_history::{Cherries, Format, Log, LogOptions, Mailmap, Tip, Visit};
use git_repo::{Args, BString, ByteSlice, Kind, Mode, ObjectId, Pathspec, Repo, Result, paths};

use crate::shared::{misuse, say};

pub const USAGE: &str = concat!(
    "List the ids of commits

usage: git rev-list [<options>] <commit>... [[--] <path>...]

    --count, --parents, --children, --timestamp, --left-right, --boundary, --abbrev-commit, --oneline
    --format=<format>, --no-commit-header, --quiet, --objects, --no-object-names",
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
            "--object-names" | "--no-object-names" => flags.hides_names = flag != "--object-names",
            _ if options.take_flag(&flag, &mut args, &repo.config)?
                && !options.draws
                && !options.diff.formats.any() => {}
            _ => return Err(args.unsupported()),
        }
    }
    let (selection, mailmap) = (options.range.select(repo, &args)?, Mailmap::load(repo)?);
    if !selection.is_explicit {
        return Err(misuse(USAGE));
    }
    let log = Log::new(repo, options, &selection.paths, &mailmap)?;
    let (mut walk, mut visits, mut sides) = (log.walk(&selection.tips)?, Vec::new(), [0; 3]);
    let (is_silent, mut children) = (flags.counts || flags.is_quiet, HashMap::<_, Vec<_>>::new());
    while let Some(visit) = walk.next_commit()? {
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
        let mut lister = ObjectLister {
            repo,
            pathspec: Pathspec::new(repo, &selection.paths)?,
            seen: HashSet::new(),
            found: Vec::new(),
        };
        boundary.retain(|&id| walk.excludes(id));
        lister.list(&selection.tips, &boundary, &visits)?;
        sides[1] += lister.found.len();
        for (id, name) in lister.found.iter().filter(|_| !is_silent) {
            if flags.hides_names {
                say!(id, "\n")
            } else {
                say!(id, " ", name.split_str("\n").next().unwrap_or_default(), "\n")
            }?;
        }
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

impl Flags {
    /// Prints a commit, with `mark` in the place of its own if that is not empty.
    fn print(&self, log: &Log, visit: &Visit, mark: &str, children: &[ObjectId], time: i64) -> Result<()> {
        let (pretty, mut text) = (&log.pretty, Vec::new());
        let format = pretty.options.format.as_ref();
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

/// Finds the tags, trees and blobs, each under the first name that it has.
struct ObjectLister<'a> {
    repo: &'a Repo,
    pathspec: Pathspec,
    seen: HashSet<ObjectId>,
    found: Vec<(ObjectId, BString)>,
}

impl ObjectLister<'_> {
    fn list(&mut self, tips: &[Tip], boundary: &[ObjectId], visits: &[Visit]) -> Result<()> {
        let objects = &self.repo.objects;
        let excluded = tips.iter().filter(|tip| tip.is_excluded).map(|tip| tip.id);
        for id in excluded.chain(boundary.iter().copied()) {
            self.add_tip(id, b"")?;
            objects.peel(id, Kind::Tree)?.map(|tree| self.add(tree, Mode::TREE, b"")).transpose()?;
        }
        self.found.clear();
        for tip in tips.iter().filter(|tip| !tip.is_excluded) {
            self.add_tip(tip.id, git_history::revision::split_path(&tip.name).unwrap_or_default().1)?;
        }
        visits.iter().try_for_each(|visit| self.add(objects.commit(visit.id)?.tree, Mode::TREE, b""))
    }

    fn add_tip(&mut self, mut id: ObjectId, path: &[u8]) -> Result<()> {
        loop {
            match self.repo.objects.read(id)?.kind {
                Kind::Commit => return Ok(()),
                Kind::Tree => return self.add(id, Mode::TREE, path),
                Kind::Blob => return self.add(id, Mode::FILE, path),
                Kind::Tag => {
                    let tag = self.repo.objects.tag(id)?;
                    self.found.extend(self.seen.insert(id).then_some((id, tag.name)));
                    id = tag.target;
                }
            }
        }
    }

    fn add(&mut self, id: ObjectId, mode: Mode, path: &[u8]) -> Result<()> {
        let mut pending = vec![(id, mode, BString::from(path))];
        while let Some((id, mode, path)) = pending.pop() {
            let is_wanted = if mode == Mode::TREE {
                self.pathspec.may_match_within(&path)
            } else {
                self.pathspec.matches(&path)
            };
            if mode == Mode::SUBMODULE || !is_wanted || !self.seen.insert(id) {
                continue;
            }
            if mode == Mode::TREE {
                let entries = self.repo.objects.tree(id)?.into_iter().rev();
                pending.extend(entries.map(|entry| (entry.id, entry.mode, paths::join(&path, &entry.path))));
            } else if !self.repo.objects.contains(id)? {
                return Err(git_repo::fatal!("missing blob object '{id}'"));
            }
            self.found.push((id, path));
        }
        Ok(())
    }
}
