//! `git describe`.

use std::collections::HashMap;

use command::Output;
use git_diff::compare::WorkFiles;
use git_history::range::glob_matches;
use git_history::{Ancestry, Queue, resolve};
use git_plumbing::name_rev::{Choice, Names};
use git_repo::refs::{HEADS, REMOTES, TAGS};
use git_repo::{Args, BString, Kind, ObjectId, Pathspec, Repo, Result, fatal};

pub const USAGE: &str = "Name a commit after the nearest tag

usage: git describe [<options>] [<commit>...]

    --tags, --all, --always, --long, --abbrev=<n>, --exact-match, --candidates=<n>, --first-parent
    --match <glob>, --exclude <glob>, --dirty[=<mark>], --broken[=<mark>], --contains";

#[derive(Default)]
struct Options {
    /// The lowest rank of name that may be used.
    rank: Rank,
    always: bool,
    long: bool,
    abbreviation: usize,
    candidates: usize,
    first_parent: bool,
    matching: Vec<BString>,
    excluded: Vec<BString>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Other,
    Tag,
    #[default]
    Annotated,
}

struct Name {
    text: BString,
    rank: Rank,
    time: i64,
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    let (mut options, mut dirty) =
        (Options { abbreviation: repo.abbreviation()?, candidates: 10, ..Options::default() }, None);
    let (mut contains, mut broken) = (false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--tags" => options.rank = options.rank.min(Rank::Tag),
            "--all" => options.rank = Rank::Other,
            "--always" => options.always = true,
            "--contains" => contains = true,
            "--broken" => broken = Some(args.optional_value().unwrap_or_else(|| "-broken".into())),
            "--no-exact-match" => options.candidates = 10,
            "--no-match" => options.matching.clear(),
            "--no-exclude" => options.excluded.clear(),
            "--long" | "--no-long" => options.long = flag == "--long",
            "--abbrev" => options.abbreviation = args.optional_number()?.unwrap_or(options.abbreviation),
            "--exact-match" => options.candidates = 0,
            "--candidates" => options.candidates = args.number::<usize>()?.min(27),
            "--first-parent" => options.first_parent = true,
            "--match" => options.matching.push(args.value()?),
            "--exclude" => options.excluded.push(args.value()?),
            "--dirty" => dirty = Some(args.optional_value().unwrap_or_else(|| "-dirty".into())),
            _ => return Err(args.unsupported()),
        }
    }
    if options.long && options.abbreviation == 0 {
        return Err(crate::shared::incompatible("--long", "--abbrev=0"));
    }
    let head = ["HEAD".into()];
    let operands = if args.operands().is_empty() { &head } else { args.operands() };
    if contains {
        return operands.iter().try_for_each(|name| describe_from_later(&repo, name, &options)).map(|()| 0);
    }
    dirty = dirty.or(broken.as_ref().map(|_| "-dirty".into()));
    let names = names(&repo, &options)?;
    if names.is_empty() && !options.always {
        return Err(fatal!("No names found, cannot describe anything."));
    }
    if dirty.is_some() && !args.operands().is_empty() {
        return Err(fatal!("option '--dirty' and commit-ishes cannot be used together"));
    }
    let is_clean = || {
        Result::Ok(
            WorkFiles::new(&repo, &repo.index()?)?
                .since_tree(repo.head_tree()?, &Pathspec::default())?
                .is_empty(),
        )
    };
    match dirty.as_ref().map(|_| is_clean()) {
        Some(Ok(true)) => dirty = None,
        Some(Err(error)) => dirty = Some(broken.ok_or(error)?),
        _ => {}
    }
    for name in operands {
        let id = resolve(&repo, name)?.ok_or_else(|| fatal!("Not a valid object name {name}"))?;
        let Some(id) = repo.objects.peel(id, Kind::Commit)? else {
            if repo.objects.read(id)?.kind != Kind::Blob {
                return Err(fatal!("{name} is neither a commit nor blob"));
            }
            let (commit, path) =
                first_holder(&repo, id)?.ok_or_else(|| fatal!("blob '{name}' is not reachable from HEAD"))?;
            writeln!(Output::stdout(), "{}:{path}", describe(&repo, commit, &names, &options)?)?;
            continue;
        };
        writeln!(
            Output::stdout(),
            "{}{}",
            describe(&repo, id, &names, &options)?,
            dirty.clone().unwrap_or_default()
        )?;
    }
    Ok(0)
}

/// Names a commit by the way to it from a tag that contains it.
fn describe_from_later(repo: &Repo, name: &BString, options: &Options) -> Result<()> {
    let id = repo.objects.peel_tags(crate::shared::revision::object(repo, name)?)?.0;
    let only_tags = options.rank != Rank::Other;
    let kinds = if only_tags { &[TAGS][..] } else { &[TAGS, HEADS, REMOTES] };
    let qualified = |patterns: &[BString]| {
        patterns
            .iter()
            .flat_map(|pattern| kinds.iter().map(|kind| git_repo::refs::qualify(kind, pattern)))
            .collect()
    };
    let choice = Choice {
        only_tags,
        shortens: only_tags,
        included: qualified(&options.matching),
        excluded: qualified(&options.excluded),
    };
    let found = match Names::new(repo, &choice, Some(&[id]))?.get(id) {
        None if options.always => repo.abbreviate(id)?,
        found => found.ok_or_else(|| fatal!("cannot describe '{id}'"))?,
    };
    Ok(writeln!(Output::stdout(), "{found}")?)
}

/// The best name of each commit that has one.
fn names(repo: &Repo, options: &Options) -> Result<HashMap<ObjectId, Name>> {
    let (prefix, mut names) =
        (if options.rank == Rank::Other { "refs/" } else { TAGS }, HashMap::<_, Name>::new());
    for (full, id) in repo.refs.list(prefix)? {
        let short = [TAGS, HEADS, REMOTES].iter().find_map(|prefix| full.strip_prefix(prefix.as_bytes()));
        let matches = |pattern: &BString| short.is_some_and(|short| glob_matches(pattern, short));
        if options.excluded.iter().any(matches)
            || !options.matching.is_empty() && !options.matching.iter().any(matches)
        {
            continue;
        }
        let target = repo.objects.peel_tags(id)?.0;
        let (rank, time) = match full.starts_with(TAGS.as_bytes()) {
            _ if target != id => {
                (Rank::Annotated, repo.objects.tag(id)?.tagger.unwrap_or_default().time.seconds)
            }
            true => (Rank::Tag, 0),
            false => (Rank::Other, 0),
        };
        if names.get(&target).is_none_or(|known| (known.rank, known.time) < (rank, time)) {
            names.insert(target, Name { text: full[prefix.len()..].into(), rank, time });
        }
    }
    Ok(names)
}

fn describe(repo: &Repo, id: ObjectId, names: &HashMap<ObjectId, Name>, options: &Options) -> Result<String> {
    let short = || {
        repo.objects
            .abbreviate(id, if options.abbreviation == 0 { 40 } else { options.abbreviation.clamp(4, 40) })
    };
    let is_named = names.get(&id).is_some_and(|name| name.rank >= options.rank);
    if !is_named && options.candidates == 0 {
        return Err(fatal!("no tag exactly matches '{id}'"));
    }
    let (found, saw_lesser) =
        if is_named { (Some((&names[&id], 0)), false) } else { nearest(repo, id, names, options)? };
    match found {
        Some((name, depth)) if options.abbreviation == 0 || depth == 0 && !options.long => {
            Ok(name.text.to_string())
        }
        Some((name, depth)) => Ok(format!("{}-{depth}-g{}", name.text, short()?)),
        None if options.always => short(),
        None if saw_lesser => Err(fatal!(
            "No annotated tags can describe '{id}'.\nHowever, there were unannotated tags: try --tags."
        )),
        None => Err(fatal!("No tags can describe '{id}'.\nTry --always, or create some tags.")),
    }
}

/// Of the first few names in the history of `start`, the one that lacks the fewest of its commits, with that
/// number. Also returns whether a name was passed over for its rank.
fn nearest<'a>(
    repo: &Repo,
    start: ObjectId,
    names: &'a HashMap<ObjectId, Name>,
    options: &Options,
) -> Result<(Option<(&'a Name, usize)>, bool)> {
    // Each commit has a bit for every candidate that leads to it.
    let (ancestry, mut queue, mut reached) =
        (Ancestry::new(repo), Queue::default(), HashMap::from([(start, 0u32)]));
    let (mut candidates, mut chosen, mut passed, mut saw_lesser) =
        (Vec::<(&Name, usize)>::new(), None, 0, false);
    let best = |candidates: &[(&Name, usize)]| (0..candidates.len()).min_by_key(|&index| candidates[index].1);
    queue.push(start, 0);
    while let Some(id) = queue.pop() {
        let mut bits = reached[&id];
        match names.get(&id).filter(|_| chosen.is_none()) {
            Some(name) if name.rank < options.rank => saw_lesser = true,
            Some(_) if candidates.len() == options.candidates => chosen = best(&candidates),
            Some(name) => {
                bits |= 1 << candidates.len();
                candidates.push((name, passed));
            }
            None => {}
        }
        passed += 1;
        candidates
            .iter_mut()
            .enumerate()
            .for_each(|(index, (_, depth))| *depth += usize::from(bits >> index & 1 == 0));
        let covers_rest =
            |index| bits >> index & 1 == 1 && queue.waiting().all(|id| reached[id] >> index & 1 == 1);
        if chosen.or(best(&candidates).filter(|_| queue.newest().is_none())).is_some_and(covers_rest) {
            break;
        }
        for &parent in
            ancestry.node(id)?.parents.iter().take(if options.first_parent { 1 } else { usize::MAX })
        {
            if !reached.contains_key(&parent) {
                queue.push(parent, ancestry.node(parent)?.time);
            }
            *reached.entry(parent).or_default() |= bits;
        }
    }
    Ok((chosen.or(best(&candidates)).map(|index| candidates[index]), saw_lesser))
}

/// The oldest commit on the way to `HEAD` that has `blob`, and its path there.
fn first_holder(repo: &Repo, blob: git_repo::ObjectId) -> Result<Option<(git_repo::ObjectId, BString)>> {
    let (head, mailmap) = (git_history::Selection::default().or_head(repo)?, git_history::Mailmap::default());
    let mut order = git_history::WalkOptions::default();
    order.reverse = true;
    let mut walk = git_history::Walk::new(repo, &head.tips, Pathspec::default(), order, &mailmap)?;
    while let Some(visit) = walk.next_commit()? {
        let tree = |id| repo.objects.node(id).map(|node| node.tree);
        let before = visit.parents.first().map_or(Ok(git_repo::EMPTY_TREE), |&parent| tree(parent))?;
        let changes = git_diff::compare::trees(repo, before, tree(visit.id)?, &Pathspec::default())?;
        if let Some(change) = changes.into_iter().find(|change| change.new.id == blob) {
            return Ok(Some((visit.id, change.new.path)));
        }
    }
    Ok(None)
}
