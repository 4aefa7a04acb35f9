//! The names that are shown beside a commit.

use std::collections::{HashMap, HashSet};

use git_diff::{Palette, colour, put};
use git_repo::refs::{HEADS, REMOTES, TAGS};
use git_repo::{BString, Config, ObjectId, Repo, Result, paths};

use crate::range::glob_matches;

/// Each kind of name: how it starts, its setting under `color.decorate`, and its usual colour.
const KINDS: [(&str, &str, &str); 6] = [
    (HEADS, "branch", "bold green"),
    (REMOTES, "remoteBranch", "bold red"),
    (TAGS, "tag", "bold yellow"),
    ("refs/stash", "stash", "bold magenta"),
    ("HEAD", "HEAD", "bold cyan"),
    ("grafted", "grafted", "bold blue"),
];

/// Which names to show, and how.
#[derive(Clone, Default)]
pub struct DecorationOptions {
    /// Keep `refs/heads/` and the like.
    pub is_full: bool,
    /// If there are any, only names that match one of these.
    pub included: Vec<BString>,
    /// No names that match one of these.
    pub excluded: Vec<BString>,
    /// Every kind of name, rather than the usual ones.
    pub is_cleared: bool,
}

/// What goes before, between and after the names, between `HEAD` and its branch, and before a tag.
pub type Punctuation<'a> = [&'a [u8]; 5];

/// As in `--decorate`.
pub const PARENTHESES: Punctuation = [b" (", b", ", b")", b" -> ", b"tag: "];

/// The names of a repository's objects.
pub struct Decorations {
    /// In the reverse of the order in which they are shown.
    names: HashMap<ObjectId, Vec<BString>>,
    branch: Option<BString>,
    is_full: bool,
    colours: Vec<String>,
}

impl Decorations {
    /// Reads the references.
    pub fn load(repo: &Repo, options: &DecorationOptions) -> Result<Self> {
        let unwanted = repo.config.all("log.excludeDecoration").filter_map(|setting| setting.value.as_ref());
        let unwanted: Vec<_> = unwanted.cloned().collect();
        let wants_all = options.is_cleared
            || !options.excluded.is_empty()
            || !unwanted.is_empty()
            || repo.config.string("log.initialDecorationSet").is_some_and(|set| set == "all");
        let is_wanted = |name: &BString| {
            let matches = |pattern: &BString| {
                let start: &[u8] =
                    if pattern.starts_with(b"refs/") || pattern == "HEAD" { b"" } else { b"refs/" };
                let pattern = [start, pattern.strip_suffix(b"/").unwrap_or(pattern)].concat();
                glob_matches(&pattern, name) || paths::below(name, &pattern).is_some()
            };
            match options.included.is_empty() {
                _ if options.excluded.iter().any(matches) => false,
                true => !unwanted.iter().any(matches) && (wants_all || kind(name).is_some()),
                false => options.included.iter().any(matches),
            }
        };
        let (head, mut names) = (repo.refs.head()?, HashMap::<_, Vec<BString>>::new());
        let refs = repo.refs.list("refs/")?.into_iter().chain(head.id.map(|id| ("HEAD".into(), id)));
        for (name, id) in refs.filter(|(name, _)| is_wanted(name)) {
            let is_tag = name.starts_with(TAGS.as_bytes());
            let id = if is_tag { repo.objects.peel_tags(id).map_or(id, |(target, _)| target) } else { id };
            names.entry(id).or_default().push(name);
        }
        repo.objects.shallow().iter().for_each(|&id| names.entry(id).or_default().push("grafted".into()));
        Ok(Self { names, branch: head.branch, is_full: options.is_full, colours: colours(&repo.config)? })
    }

    /// The objects that have names.
    pub fn objects(&self) -> HashSet<ObjectId> {
        self.names.keys().copied().collect()
    }

    /// Writes the names of `id`, if it has any.
    pub fn write(&self, out: &mut Vec<u8>, id: ObjectId, punctuation: &Punctuation, palette: &Palette) {
        let Some(names) = self.names.get(&id) else { return };
        let [opening, separator, closing, pointer, tag] = *punctuation;
        let paint = |out: &mut Vec<u8>, colour: &str, text: &[u8]| match text {
            [] => {}
            _ if palette.reset.is_empty() => put!(out, text),
            _ => put!(out, colour, text, palette.reset),
        };
        let write_name = |out: &mut Vec<u8>, name: &[u8]| {
            let colour = kind(name).map_or("", |kind| &self.colours[kind]);
            if name.starts_with(TAGS.as_bytes()) {
                paint(out, colour, tag);
            }
            let short = [HEADS, REMOTES, TAGS].iter().find_map(|prefix| name.strip_prefix(prefix.as_bytes()));
            paint(out, colour, short.filter(|_| !self.is_full).unwrap_or(name));
        };
        let current =
            self.branch.as_ref().filter(|branch| names.contains(branch) && names.contains(&"HEAD".into()));
        for (index, name) in names.iter().rev().filter(|name| Some(*name) != current).enumerate() {
            paint(out, &palette.commit, if index == 0 { opening } else { separator });
            write_name(out, name);
            if let Some(branch) = current.filter(|_| name == "HEAD") {
                paint(out, &palette.commit, pointer);
                write_name(out, branch);
            }
        }
        paint(out, &palette.commit, closing);
    }
}

fn kind(name: &[u8]) -> Option<usize> {
    KINDS.iter().position(|kind| name.starts_with(kind.0.as_bytes()))
}

fn colours(config: &Config) -> Result<Vec<String>> {
    KINDS
        .iter()
        .map(|(_, slot, usual)| colour::configured(config, &format!("color.decorate.{slot}"), usual))
        .collect()
}
