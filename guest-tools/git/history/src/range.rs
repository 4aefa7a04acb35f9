//! Sorts a command line's operands into revisions, ranges and paths.

use git_repo::gix_glob::wildmatch;
use git_repo::refs::{HEADS, REMOTES, TAGS};
use git_repo::{Args, BString, ByteSlice, Error, Kind, ObjectId, Repo, Result, fatal};

use crate::revision::{explain_path, resolve_preferring};
use crate::{Ancestry, resolve, resolve_as};

const ADVICE: &str =
    "Use '--' to separate paths from revisions, like this:\n'git <command> [<revision>...] -- [<file>...]'";

/// What a tip stands for in its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Just itself.
    Plain,
    /// The `a` of `a...b`.
    Left,
    /// The `b` of `a...b`.
    Right,
    /// A merge base of `a...b`.
    Base,
}

/// An object that the user named.
#[derive(Clone, Debug)]
pub struct Tip {
    /// The object, which may be a tag.
    pub id: ObjectId,
    /// What they called it.
    pub name: BString,
    /// What it leads to is to be left out.
    pub is_excluded: bool,
    /// Its part in a range.
    pub part: Part,
}

impl Tip {
    /// A tip to include.
    pub fn new(id: ObjectId, name: &[u8]) -> Self {
        Self { id, name: name.into(), is_excluded: false, part: Part::Plain }
    }

    fn excluded(self) -> Self {
        Self { is_excluded: true, ..self }
    }
}

/// The tips that one operand stands for, if it is a revision or a range.
pub fn expand(repo: &Repo, word: &[u8]) -> Result<Option<Vec<Tip>>> {
    if let Some(tips) =
        word.split_once_str("..").map_or(Ok(None), |(left, right)| between(repo, word, left, right))?
    {
        return Ok(Some(tips));
    }
    if let Some((name, suffix @ (b"@" | b"!" | [b'-', ..]))) = word.rsplit_once_str("^") {
        let Some(id) = resolve_as(repo, name, Kind::Commit)? else { return Ok(None) };
        let mut parents = repo.objects.commit(id)?.parents.into_iter().map(|parent| Tip::new(parent, name));
        return Ok(match suffix {
            b"@" => Some(parents.collect()),
            b"!" => Some(parents.map(Tip::excluded).chain([Tip::new(id, name)]).collect()),
            _ => {
                let number =
                    if suffix == b"-" { Some(1usize) } else { suffix[1..].to_str_lossy().parse().ok() };
                let parent = number.and_then(|number| parents.nth(number.checked_sub(1)?));
                parent.map(|parent| vec![parent.excluded(), Tip::new(id, name)])
            }
        });
    }
    let name = word.strip_prefix(b"^").unwrap_or(word);
    Ok(resolve(repo, name)?.map(|id| vec![Tip { is_excluded: name != word, ..Tip::new(id, name) }]))
}

fn between(repo: &Repo, word: &[u8], left: &[u8], right: &[u8]) -> Result<Option<Vec<Tip>>> {
    let symmetric = right.strip_prefix(b".");
    let [left, right] = [left, symmetric.unwrap_or(right)].map(|name| -> Result<_> {
        let name = if name.is_empty() { b"HEAD" } else { name };
        Ok(resolve_preferring(repo, name, Kind::Commit)?.map(|id| Tip::new(id, name)))
    });
    let (Some(left), Some(right), false) = (left?, right?, word == b"..") else { return Ok(None) };
    let what = if symmetric.is_some() { "symmetric difference expression" } else { "revision range" };
    let invalid = || fatal!("Invalid {what} {}", word.as_bstr());
    if repo.objects.find(left.id)?.is_none() || repo.objects.find(right.id)?.is_none() {
        return Err(invalid());
    }
    if symmetric.is_none() {
        return Ok(Some(vec![left.excluded(), right]));
    }
    let commit = |tip: &Tip| repo.objects.peel(tip.id, Kind::Commit)?.ok_or_else(invalid);
    let bases = Ancestry::new(repo).merge_bases(commit(&left)?, &[commit(&right)?])?;
    let bases = bases
        .into_iter()
        .map(|id| Tip { part: Part::Base, ..Tip::new(id, id.to_string().as_bytes()).excluded() });
    Ok(Some(bases.chain([Tip { part: Part::Left, ..left }, Tip { part: Part::Right, ..right }]).collect()))
}

fn is_file(repo: &Repo, word: &[u8]) -> bool {
    let file = match word {
        [b':', b'/', path @ ..] => command::path(if path.is_empty() { b"." } else { path }).to_owned(),
        [b':', b'!' | b'^', path @ ..] | path => repo.user_file(path),
    };
    !word.is_empty() && file.symlink_metadata().is_ok()
}

/// Without `--`, a revision must not be a file as well.
pub fn check_is_no_file(repo: &Repo, word: &[u8]) -> Result<()> {
    if repo.work_tree.is_some() && is_file(repo, word) {
        return Err(fatal!("ambiguous argument '{}': both revision and filename\n{ADVICE}", word.as_bstr()));
    }
    Ok(())
}

/// Without `--`, a path must exist or be a pattern. The first one `may_be_revision` with a mistake in it.
pub fn check_is_file(repo: &Repo, word: &[u8], may_be_revision: bool) -> Result<()> {
    if word.starts_with(b":(") || word.find_byteset(b"*?[").is_some() || is_file(repo, word) {
        return Ok(());
    }
    let word = word.as_bstr();
    if !may_be_revision {
        return Err(fatal!(
            "{word}: no such path in the working tree.\n\
             Use 'git <command> -- <path>...' to specify paths that do not exist locally."
        ));
    }
    let unknown =
        || fatal!("ambiguous argument '{word}': unknown revision or path not in the working tree.\n{ADVICE}");
    Err(explain_path(repo, word)?.unwrap_or_else(unknown))
}

/// What the next [`RefSet`] leaves out.
#[derive(Default)]
pub struct Exclusions {
    patterns: Vec<BString>,
    /// The section whose `hideRefs` settings apply.
    hidden_by: Option<String>,
}

impl Exclusions {
    /// Acts on `flag` if it is one of those that exclude, and returns whether it is.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "--exclude" => self.patterns.push(args.value()?),
            "--exclude-hidden" => {
                let section = args.value()?.to_string();
                if !matches!(section.as_str(), "fetch" | "receive" | "uploadpack") {
                    return Err(fatal!("unsupported section for hidden refs: {section}"));
                } else if self.hidden_by.replace(section).is_some() {
                    return Err(fatal!("--exclude-hidden= passed more than once"));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// The references that a flag such as `--all` or `--tags=v1*` stands for.
pub struct RefSet {
    prefix: &'static str,
    pattern: Option<BString>,
    excluded: Exclusions,
    has_head: bool,
}

impl RefSet {
    /// The set for `flag`, if it is one of those. It takes over the patterns of any `--exclude` before it.
    pub fn from_flag(flag: &str, args: &mut Args, excluded: &mut Exclusions) -> Result<Option<Self>> {
        let (prefix, pattern) = match flag {
            "--all" => ("", None),
            "--branches" => (HEADS, args.optional_value()),
            "--tags" => (TAGS, args.optional_value()),
            "--remotes" => (REMOTES, args.optional_value()),
            "--glob" => {
                let pattern = args.value()?;
                ("", Some([b"refs/", pattern.strip_prefix(b"refs/").unwrap_or(&pattern)].concat().into()))
            }
            _ => return Ok(None),
        };
        if excluded.hidden_by.is_some() && !prefix.is_empty() {
            return Err(Error::usage(format_args!(
                "options '--exclude-hidden' and '{flag}' cannot be used together"
            )));
        }
        let pattern = pattern.map(|pattern| match pattern.find_byteset(b"*?[") {
            Some(_) => pattern,
            None => git_repo::paths::join(&pattern, b"*"),
        });
        Ok(Some(Self { prefix, pattern, excluded: std::mem::take(excluded), has_head: flag == "--all" }))
    }

    /// The references, in order of name.
    pub fn tips(&self, repo: &Repo) -> Result<Vec<Tip>> {
        let all = repo.refs.list(if self.prefix.is_empty() { "refs/" } else { self.prefix })?;
        let tips = all.iter().map(|(name, id)| Tip::new(*id, &name[self.prefix.len()..]));
        let is_wanted = |tip: &Tip| {
            let matches = |pattern: &BString| glob_matches(pattern, &tip.name);
            self.pattern.as_ref().is_none_or(matches) && !self.excludes(repo, &tip.name)
        };
        Ok(tips.filter(is_wanted).collect())
    }

    fn excludes(&self, repo: &Repo, name: &[u8]) -> bool {
        let Exclusions { patterns, hidden_by } = &self.excluded;
        patterns.iter().any(|pattern| glob_matches(pattern, name))
            || hidden_by.as_ref().is_some_and(|section| repo.config.hides_ref(section, name))
    }

    /// The references, and for `--all` `HEAD` too.
    fn tips_with_heads(&self, repo: &Repo) -> Result<Vec<Tip>> {
        let mut tips = self.tips(repo)?;
        if self.has_head && !self.excludes(repo, b"HEAD") {
            tips.extend(repo.refs.head()?.id.map(|id| Tip::new(id, b"HEAD")));
        }
        Ok(tips)
    }
}

/// The commits that are in the logs of references, as far as they are still there.
fn logged_tips(repo: &Repo) -> Result<Vec<Tip>> {
    let mut tips = Vec::new();
    for name in repo.refs.logged_names()? {
        for id in repo.refs.log(&name)?.iter().flat_map(|entry| [entry.old, entry.new]) {
            tips.extend(repo.objects.contains(id)?.then(|| Tip::new(id, &name)));
        }
    }
    Ok(tips)
}

/// The commit that a bisection knows to be bad, and excluded, those that it knows to be good.
pub fn bisection_tips(repo: &Repo) -> Result<Vec<Tip>> {
    let terms =
        git_repo::files::read(&repo.git_dir.join("BISECT_TERMS"))?.unwrap_or_else(|| b"bad\ngood".into());
    let (known, mut tips) = (repo.refs.list("refs/bisect/")?, Vec::new());
    for (term, is_excluded) in terms.lines().zip([false, true]) {
        let marked = known.iter().filter(|(name, _)| name["refs/bisect/".len()..].starts_with(term));
        tips.extend(marked.map(|(name, id)| Tip { is_excluded, ..Tip::new(*id, name) }));
    }
    Ok(tips)
}

/// Whether a pattern for the names of references matches. Its `*` matches slashes too.
pub fn glob_matches(pattern: &[u8], name: &[u8]) -> bool {
    wildmatch(pattern.as_bstr(), name.as_bstr(), wildmatch::Mode::empty())
}

enum Word {
    Not,
    Refs(RefSet),
    Reflogs,
    Bisection,
    Stdin,
}

/// The flags that stand among the revisions, each with the number of operands before it.
#[derive(Default)]
pub struct RangeFlags {
    words: Vec<(usize, Word)>,
    excluded: Exclusions,
    /// A name that leads to no object is passed over.
    pub ignores_missing: bool,
}

/// What the operands select.
#[derive(Default)]
pub struct Selection {
    /// The objects.
    pub tips: Vec<Tip>,
    /// The pathspec's patterns.
    pub paths: Vec<BString>,
    /// Revisions were given, even if they came to nothing.
    pub is_explicit: bool,
    /// The objects that were named and are not there, if those are to be passed over.
    pub missing: Option<Vec<ObjectId>>,
}

impl RangeFlags {
    /// Acts on `flag` if it selects revisions, and returns whether it did.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        let word = match (flag, RefSet::from_flag(flag, args, &mut self.excluded)?) {
            (_, Some(set)) => Word::Refs(set),
            ("--not", _) => Word::Not,
            ("--stdin", _) => Word::Stdin,
            ("--reflog", _) => Word::Reflogs,
            ("--bisect", _) => Word::Bisection,
            ("--ignore-missing", _) => {
                self.ignores_missing = true;
                return Ok(true);
            }
            _ => return self.excluded.take_flag(flag, args),
        };
        self.words.push((args.operands().len(), word));
        Ok(true)
    }

    /// Reads the operands of `args`.
    pub fn select(&self, repo: &Repo, args: &Args) -> Result<Selection> {
        let (words, paths) = args.split_operands();
        let (mut selection, mut is_negated) = (Selection::default(), false);
        selection.missing = self.ignores_missing.then(Vec::new);
        // How many of the paths came from standard input.
        let mut listed = 0;
        for at in 0..=words.len() {
            for (_, flag) in self.words.iter().filter(|(position, _)| *position == at) {
                match flag {
                    Word::Not => is_negated = !is_negated,
                    Word::Refs(set) => selection.add(repo, set.tips_with_heads(repo)?, is_negated)?,
                    Word::Reflogs => selection.add(repo, logged_tips(repo)?, is_negated)?,
                    Word::Bisection => selection.add(repo, bisection_tips(repo)?, is_negated)?,
                    Word::Stdin => {
                        selection.read(repo, &std::io::read_to_string(std::io::stdin())?)?;
                        listed = selection.paths.len();
                    }
                }
            }
            let Some(word) = words.get(at) else { break };
            match if selection.paths.len() == listed { expand(repo, word)? } else { None } {
                Some(tips) => {
                    paths.map_or_else(|| check_is_no_file(repo, word), |_| Ok(()))?;
                    selection.add(repo, tips, is_negated)?;
                }
                None if self.ignores_missing && !is_file(repo, word) => selection.is_explicit = true,
                None if paths.is_some() || word.starts_with(b"^") => {
                    return Err(fatal!("bad revision '{word}'"));
                }
                None => {
                    check_is_file(repo, word, selection.paths.len() == listed)?;
                    selection.paths.push(word.clone());
                }
            }
        }
        selection.paths.extend_from_slice(paths.unwrap_or_default());
        Ok(selection)
    }
}

impl Selection {
    fn add(&mut self, repo: &Repo, tips: impl IntoIterator<Item = Tip>, is_negated: bool) -> Result<()> {
        self.is_explicit = true;
        for tip in tips {
            match (repo.objects.find(tip.id)?, &mut self.missing) {
                (Some(_), _) => self.tips.push(Tip { is_excluded: tip.is_excluded != is_negated, ..tip }),
                (None, Some(missing)) => missing.push(tip.id),
                (None, None) => return Err(fatal!("bad object {}", tip.name)),
            }
        }
        Ok(())
    }

    /// Takes the lines of `--stdin`: revisions and the flags among them, and after a line of `--`, paths.
    fn read(&mut self, repo: &Repo, text: &str) -> Result<()> {
        let mut lines = text.lines().take_while(|line| !line.is_empty());
        let (mut is_negated, mut takes_flags, mut excluded) = (false, true, Exclusions::default());
        self.is_explicit = true;
        for line in lines.by_ref().take_while(|line| *line != "--") {
            let mut args = Args::new("", vec![line.into()]);
            let tips = match if takes_flags { args.next_flag()? } else { None }.as_deref() {
                None if takes_flags && line == "--end-of-options" => {
                    takes_flags = false;
                    continue;
                }
                None => expand(repo, line.as_bytes())?
                    .or(self.missing.as_ref().map(|_| Vec::new()))
                    .ok_or_else(|| fatal!("bad revision '{line}'"))?,
                Some("--not") => {
                    is_negated = !is_negated;
                    continue;
                }
                Some(flag) if excluded.take_flag(flag, &mut args)? => continue,
                Some(flag) => {
                    let set = RefSet::from_flag(flag, &mut args, &mut excluded)?;
                    let set = set.ok_or_else(|| fatal!("invalid option '{line}' in --stdin mode"))?;
                    set.tips_with_heads(repo)?
                }
            };
            self.add(repo, tips, is_negated)?;
        }
        self.paths.extend(lines.map(BString::from));
        Ok(())
    }

    /// Selects `HEAD` if no revision was given.
    pub fn or_head(mut self, repo: &Repo) -> Result<Self> {
        if !self.is_explicit {
            let head = repo.refs.head()?;
            let unborn = || -> Error {
                fatal!(
                    "your current branch '{}' does not have any commits yet",
                    head.short_name().unwrap_or_default()
                )
            };
            self.tips.push(Tip::new(head.id.ok_or_else(unborn)?, b"HEAD"));
        }
        Ok(self)
    }
}

/// The commit that the reference `name` once held and that `commit` forked from.
pub fn fork_point(repo: &Repo, name: &[u8], commit: ObjectId) -> Result<Option<ObjectId>> {
    let (full, now) = match &crate::revision::references(repo, name)?[..] {
        [] => return Err(fatal!("No such ref: '{}'", name.as_bstr())),
        [only] => only.clone(),
        _ => return Err(fatal!("Ambiguous refname: '{}'", name.as_bstr())),
    };
    let mut held = vec![repo.objects.peel_tags(now)?.0];
    for id in repo.refs.log(&full)?.iter().flat_map(|entry| [entry.old, entry.new]) {
        if !held.contains(&id) && repo.objects.header(id)?.is_some_and(|(kind, _)| kind == Kind::Commit) {
            held.push(id);
        }
    }
    Ok(match Ancestry::new(repo).merge_bases(commit, &held)?[..] {
        [base] if held.contains(&base) => Some(base),
        _ => None,
    })
}
