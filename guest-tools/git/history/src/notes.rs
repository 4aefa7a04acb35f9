//! Notes: blobs that a tree files under the names of the objects that they are about.

use git_repo::process::variable;
use git_repo::{BString, ByteSlice, Mode, ObjectId, Repo, Result};

use crate::range::glob_matches;

/// Where the references of notes are.
pub const NOTES: &str = "refs/notes/";
/// The one that is used unless another is chosen.
pub const USUAL: &str = "refs/notes/commits";

/// The reference that holds the notes of this repository.
pub fn default_ref(repo: &Repo) -> BString {
    let configured = || repo.config.string("core.notesRef").map(BString::from);
    variable("GIT_NOTES_REF").or_else(configured).unwrap_or_else(|| USUAL.into())
}

/// The full name for `name`, which may lack `refs/` or `refs/notes/`.
pub fn full_name(name: &[u8]) -> BString {
    let rest = name.strip_prefix(NOTES.as_bytes()).or(name.strip_prefix(b"notes/")).unwrap_or(name);
    git_repo::refs::qualify(NOTES, rest)
}

/// The patterns in the variable `name`, or else in the settings of `key`.
pub fn patterns(repo: &Repo, name: &str, key: &str) -> Vec<BString> {
    match variable(name) {
        Some(list) => list.split_str(":").filter(|word| !word.is_empty()).map(BString::from).collect(),
        None => repo.config.all(key).map(|setting| setting.text().into()).collect(),
    }
}

/// The references that `patterns` stand for, each once.
pub fn matching(repo: &Repo, patterns: &[BString]) -> Result<Vec<BString>> {
    let mut names = Vec::new();
    for pattern in patterns {
        let found = match pattern.find_byteset("*?[") {
            None => vec![pattern.clone()],
            Some(_) => {
                let all = repo.refs.list("refs/")?.into_iter().map(|(name, _)| name);
                all.filter(|name| glob_matches(pattern, name)).collect()
            }
        };
        for name in found {
            names.extend((!names.contains(&name)).then_some(name));
        }
    }
    Ok(names)
}

/// The note that `tree` has about `object`. Its name may be split into folders of two digits.
pub fn find(repo: &Repo, mut tree: ObjectId, object: ObjectId) -> Result<Option<ObjectId>> {
    let hex = object.to_string();
    let mut rest = hex.as_bytes();
    while rest.len() >= 2 {
        let entries = repo.objects.tree(tree)?;
        if let Some(note) = entries.iter().find(|entry| entry.path == rest && entry.mode.is_file()) {
            return Ok(Some(note.id));
        }
        let folder = entries.iter().find(|entry| entry.path == rest[..2] && entry.mode == Mode::TREE);
        let Some(folder) = folder else { break };
        (tree, rest) = (folder.id, &rest[2..]);
    }
    Ok(None)
}

/// Which notes are shown with a commit.
#[derive(Clone, Default)]
pub struct Shown {
    /// Whether any are, if the user said so.
    pub is_on: Option<bool>,
    /// Whether the configured ones are among them, if the user said so.
    standard: Option<bool>,
    named: Vec<BString>,
}

impl Shown {
    /// Acts on `flag` if it is about notes, and returns whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut git_repo::Args) -> bool {
        match flag {
            "--notes" | "--show-notes" => {
                let name = args.optional_value();
                if name.is_none() || flag == "--show-notes" && self.standard.is_none() {
                    self.standard = Some(true);
                }
                self.named.extend(name.map(|name| full_name(&name)));
                self.is_on = Some(true);
            }
            "--no-notes" => *self = Self { is_on: Some(false), ..Self::default() },
            "--standard-notes" => (self.standard, self.is_on) = (Some(true), self.is_on.or(Some(false))),
            "--no-standard-notes" => self.standard = Some(false),
            _ => return false,
        }
        true
    }

    /// The name and the tree of each.
    pub fn trees(&self, repo: &Repo) -> Result<Vec<(BString, ObjectId)>> {
        let mut wanted = Vec::new();
        if self.standard.unwrap_or(self.named.is_empty()) {
            wanted.push(default_ref(repo));
            wanted.extend(patterns(repo, "GIT_NOTES_DISPLAY_REF", "notes.displayRef"));
        }
        wanted.extend_from_slice(&self.named);
        let mut trees = Vec::new();
        for name in matching(repo, &wanted)? {
            trees.extend(crate::resolve_as(repo, &name, git_repo::Kind::Tree)?.map(|tree| (name, tree)));
        }
        Ok(trees)
    }
}

/// The notes of `trees` about `object`: each under its heading, or `bare`.
pub fn describe(repo: &Repo, trees: &[(BString, ObjectId)], object: ObjectId, bare: bool) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for (name, tree) in trees {
        let Some(note) = find(repo, *tree, object)? else { continue };
        let short = name.strip_prefix(b"refs/").unwrap_or(name);
        match short.strip_prefix(b"notes/").unwrap_or(short) {
            _ if bare => {}
            _ if name == USUAL => git_diff::put!(&mut out, "\nNotes:\n"),
            short => git_diff::put!(&mut out, "\nNotes (", short, "):\n"),
        }
        for line in git_diff::text::lines(&repo.objects.blob(note)?) {
            git_diff::put!(&mut out, if bare { "" } else { "    " }, git_diff::text::chomp(line), "\n");
        }
    }
    Ok(out)
}
