//! `git name-rev`.

use std::collections::HashMap;
use std::rc::Rc;

use git_history::Ancestry;
use git_history::range::glob_matches;
use git_repo::refs::{HEADS, TAGS};
use git_repo::{Args, BString, ByteSlice, Kind, ObjectId, Repo, Result, fatal, report};
use git_shared::paths::stdin_records;
use git_shared::{misuse, negatable, revision, say};

/// The help.
pub const USAGE: &str = "\
Name commits by the way to them from a reference

usage: git name-rev [<options>] (<commit>... | --all | --annotate-stdin)

    --tags, --refs=<glob>, --exclude=<glob>, --name-only, --no-undefined, --always, --peel-tag

Also: --undefined
";

/// A step to a later parent of a merge counts as this many others.
const MERGE_WEIGHT: u64 = 65_535;
/// How much older than its parent a wrong clock is taken to make a commit.
const CLOCK_SKEW: i64 = 24 * 60 * 60;

/// Which references may be used.
#[derive(Default)]
pub struct Choice {
    /// Only tags.
    pub only_tags: bool,
    /// Whether a tag is called by its shortest name.
    pub shortens: bool,
    /// Patterns for the full name or its end, of which one must match if there are any.
    pub included: Vec<BString>,
    /// Those of which none may.
    pub excluded: Vec<BString>,
}

/// The way to a commit: so many first parents from `start`.
#[derive(Clone)]
struct Way {
    start: Rc<str>,
    generation: u64,
    distance: u64,
    is_from_tag: bool,
    /// When the tag was made, or the tip committed.
    time: i64,
}

impl Way {
    /// The least is the best.
    fn rank(&self) -> (bool, u64, i64) {
        let distance = self.distance + if self.generation > 0 { MERGE_WEIGHT } else { 0 };
        (!self.is_from_tag, distance, if self.is_from_tag { 0 } else { self.time })
    }

    fn name(&self) -> String {
        match self.generation {
            0 => self.start.to_string(),
            generation => format!("{}~{generation}", self.start.trim_end_matches("^0")),
        }
    }

    /// The way to the parent with this `number`, from 1.
    fn to_parent(&self, number: usize) -> Self {
        if number == 1 {
            return Self { generation: self.generation + 1, distance: self.distance + 1, ..self.clone() };
        }
        let start = format!("{}^{number}", self.name().trim_end_matches("^0")).into();
        Self { start, generation: 0, distance: self.distance + MERGE_WEIGHT, ..*self }
    }
}

/// The best name of each object that has one.
pub struct Names {
    commits: HashMap<ObjectId, Way>,
    /// Tags and the like, which only a reference of their own can name.
    others: HashMap<ObjectId, String>,
}

impl Names {
    /// Names the commits that the chosen references lead to: all, or only as far back as the `wanted` ones.
    pub fn new(repo: &Repo, choice: &Choice, wanted: Option<&[ObjectId]>) -> Result<Self> {
        let (ancestry, mut names, mut tips) =
            (Ancestry::new(repo), Self { commits: HashMap::new(), others: HashMap::new() }, Vec::new());
        let times = wanted
            .unwrap_or_default()
            .iter()
            .filter_map(|&id| ancestry.node(repo.objects.peel(id, Kind::Commit).ok()??).ok());
        let oldest = times.map(|node| node.time.saturating_sub(CLOCK_SKEW)).min().unwrap_or(i64::MIN);
        for (full, id) in repo.refs.list(if choice.only_tags { TAGS } else { "refs/" })? {
            let Some(name) = choice.name_of(repo, &full)? else { continue };
            names.others.entry(id).or_insert(name.to_string());
            let (commit, Kind::Commit) = repo.objects.peel_tags(id)? else { continue };
            let (suffix, time) = match commit == id {
                true => ("", ancestry.node(commit)?.time),
                false => ("^0", repo.objects.tag(id)?.tagger.unwrap_or_default().time.seconds),
            };
            let (start, is_from_tag) = (format!("{name}{suffix}").into(), full.starts_with_str(TAGS));
            tips.push((commit, Way { start, generation: 0, distance: 0, is_from_tag, time }));
        }
        // The best come first, so that the worse spread less far.
        tips.sort_by_key(|(_, way)| (!way.is_from_tag, way.time));
        for (tip, way) in tips {
            let mut pending =
                Vec::from_iter((ancestry.node(tip)?.time >= oldest && names.offer(tip, way)).then_some(tip));
            while let Some(id) = pending.pop() {
                let (way, first) = (names.commits[&id].clone(), pending.len());
                for (number, &parent) in (1..).zip(&ancestry.node(id)?.parents) {
                    if ancestry.node(parent)?.time >= oldest && names.offer(parent, way.to_parent(number)) {
                        pending.push(parent);
                    }
                }
                pending[first..].reverse();
            }
        }
        Ok(names)
    }

    /// Returns whether `way` is the best so far.
    fn offer(&mut self, commit: ObjectId, way: Way) -> bool {
        let is_better = self.commits.get(&commit).is_none_or(|known| way.rank() < known.rank());
        if is_better {
            self.commits.insert(commit, way);
        }
        is_better
    }

    /// The name of `id`.
    pub fn get(&self, id: ObjectId) -> Option<String> {
        self.commits.get(&id).map(Way::name).or_else(|| self.others.get(&id).cloned())
    }

    /// `line`, with a name after each whole id in it, or in its place if the name is to `replace` it.
    fn annotate(&self, line: &[u8], replaces: bool) -> Vec<u8> {
        let is_digit = |byte: &u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        let piece = |piece: &[u8]| match ObjectId::from_hex(piece).ok().and_then(|id| self.get(id)) {
            Some(name) if replaces => name.into_bytes(),
            Some(name) => format!("{} ({name})", piece.as_bstr()).into_bytes(),
            None => piece.into(),
        };
        line.chunk_by(|a, b| is_digit(a) == is_digit(b)).flat_map(piece).collect()
    }
}

impl Choice {
    /// What to call the reference `full`, unless it is not to be used.
    fn name_of(&self, repo: &Repo, full: &[u8]) -> Result<Option<BString>> {
        let matches_end =
            |pattern: &BString| full.find_iter("/").any(|slash| glob_matches(pattern, &full[slash + 1..]));
        let matches = |pattern: &BString| glob_matches(pattern, full) || matches_end(pattern);
        if self.excluded.iter().any(matches)
            || !(self.included.is_empty() || self.included.iter().any(matches))
        {
            return Ok(None);
        }
        if self.shortens
            || self.included.iter().any(|pattern| !glob_matches(pattern, full) && matches_end(pattern))
        {
            return repo.refs.shorten_as(full, false).map(Some);
        }
        Ok([HEADS, "refs/"].iter().find_map(|prefix| full.strip_prefix(prefix.as_bytes())).map(BString::from))
    }
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut choice, mut allows_undefined) = (Choice::default(), true);
    let [mut name_only, mut all, mut annotates, mut always, mut peels] = [false; 5];
    while let Some(flag) = args.next_flag()? {
        let (flag, is_on) = negatable(&flag);
        match flag.as_str() {
            "--tags" => choice.only_tags = is_on,
            "--refs" if is_on => choice.included.push(args.value()?),
            "--exclude" if is_on => choice.excluded.push(args.value()?),
            "--refs" => choice.included.clear(),
            "--exclude" => choice.excluded.clear(),
            "--name-only" => name_only = is_on,
            "--all" => all = is_on,
            "--annotate-stdin" => annotates = is_on,
            "--stdin" => {
                report::warning(
                    "--stdin is deprecated. Please use --annotate-stdin instead, which is functionally equivalent.",
                );
                annotates = true;
            }
            "--undefined" => allows_undefined = is_on,
            "--always" => always = is_on,
            "--peel-tag" => peels = is_on,
            _ => return Err(args.unsupported()),
        }
    }
    if [all, annotates, !args.operands().is_empty()].into_iter().filter(|&is_given| is_given).count() > 1 {
        return Err(misuse(USAGE));
    }
    let (repo, mut wanted) = (&Repo::open()?, Vec::new());
    choice.shortens = choice.only_tags && name_only;
    for name in args.operands() {
        match revision::resolve(repo, name)?
            .map(|id| if peels { repo.objects.peel_tags(id).map(|found| found.0) } else { Ok(id) })
        {
            Some(id) => wanted.push((name.clone(), id?)),
            None => report::note(format_args!("Could not get sha1 for {name}. Skipping.")),
        }
    }
    let ids: Vec<_> = wanted.iter().map(|(_, id)| *id).collect();
    let names = Names::new(repo, &choice, (!all && !annotates).then_some(&ids))?;
    if annotates {
        stdin_records(false).try_for_each(|line| say!(names.annotate(&line?, name_only), "\n"))?;
    }
    if all {
        wanted.extend(names.commits.keys().map(|&id| (id.to_string().into(), id)));
        wanted.sort();
    }
    for (given, id) in wanted {
        let name = match names.get(id) {
            Some(name) => name,
            None if allows_undefined => "undefined".into(),
            None if always => repo.abbreviate(id)?,
            None => return Err(fatal!("cannot describe '{id}'")),
        };
        if name_only { say!(name, "\n") } else { say!(given, " ", name, "\n") }?;
    }
    Ok(0)
}
