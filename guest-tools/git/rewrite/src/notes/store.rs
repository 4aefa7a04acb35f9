//! A set of notes, read whole and written back as a commit.

use std::collections::{BTreeMap, BTreeSet};

use git_history::notes::{self, NOTES};
use git_repo::refs::Expect;
use git_repo::{
    BString, ByteSlice, Kind, Mode, ObjectId, Repo, Result, Role, Signature, TreeEntry, fatal, process,
};
use git_shared::transition::files_of;

use crate::work::tree_of;

/// What becomes of a note when another arrives for its object.
#[derive(Clone, Copy, PartialEq)]
pub enum Combine {
    Keep,
    Replace,
    Append,
    /// Their lines are sorted, and each is kept once.
    Sort,
}

pub struct Notes<'a> {
    repo: &'a Repo,
    pub name: BString,
    pub commit: Option<ObjectId>,
    /// The blob that each object has.
    pub notes: BTreeMap<ObjectId, ObjectId>,
    /// What else is in the tree.
    others: Vec<TreeEntry>,
}

impl<'a> Notes<'a> {
    pub fn read(repo: &'a Repo, name: &[u8]) -> Result<Self> {
        Self::at(repo, name, git_shared::revision::commit(repo, name)?)
    }

    pub fn at(repo: &'a Repo, name: &[u8], commit: Option<ObjectId>) -> Result<Self> {
        let mut set = Self { repo, name: name.into(), commit, notes: BTreeMap::new(), others: Vec::new() };
        for file in files_of(repo, tree_of(repo, commit)?)? {
            let is_fanned = file.path.rsplit_str("/").skip(1).all(|folder| folder.len() == 2);
            match ObjectId::from_hex(&file.path.replace("/", "")) {
                Ok(object) if is_fanned && file.mode.is_file() => {
                    set.add(object, file.id, Combine::Append)?
                }
                _ => set.others.push(file),
            }
        }
        Ok(set)
    }

    pub fn add(&mut self, object: ObjectId, note: ObjectId, how: Combine) -> Result<()> {
        let objects = &self.repo.objects;
        let combined = match (self.notes.get(&object).filter(|old| **old != note), how) {
            (None, _) | (_, Combine::Replace) => note,
            (Some(old), Combine::Keep) => *old,
            (Some(old), _) => {
                let texts = [objects.blob(*old)?, objects.blob(note)?];
                let lines = texts.iter().flat_map(|text| text.lines()).filter(|line| !line.is_empty());
                let text = match how {
                    Combine::Sort => BTreeSet::from_iter(lines)
                        .into_iter()
                        .flat_map(|line| [line, b"\n"].concat())
                        .collect(),
                    _ => [git_diff::text::chomp(&texts[0]), b"\n\n", &texts[1]].concat(),
                };
                objects.write(Kind::Blob, &text)?
            }
        };
        self.notes.insert(object, combined);
        Ok(())
    }

    /// Stores the notes as a commit with `parents`.
    pub fn write(&self, parents: &[ObjectId], message: &[u8]) -> Result<ObjectId> {
        let (mut files, config) = (self.others.clone(), &self.repo.config);
        let notes: Vec<_> = self.notes.iter().map(|(object, note)| (object.to_string(), *note)).collect();
        file_away(&notes, "", &mut files);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let people =
            [&Signature::current(Role::Author, config)?, &Signature::current(Role::Committer, config)?];
        self.repo.objects.write_commit(self.repo.objects.write_tree(&files)?, parents, people, message)
    }

    /// Moves the reference to a new commit, which says that the notes were changed in the way `how`.
    pub fn save(&self, how: &str, action: &str) -> Result<()> {
        let message = format!("Notes {how} by 'git notes {action}'\n");
        let id = self.write(&Vec::from_iter(self.commit), message.as_bytes())?;
        self.repo.update_ref(
            &self.name,
            id,
            Expect::Value(self.commit),
            format!("notes: {message}").as_bytes(),
        )
    }
}

/// Like git, this splits a folder once each digit starts the rest of at least two names in it.
fn file_away(notes: &[(String, ObjectId)], folder: &str, files: &mut Vec<TreeEntry>) {
    let done = folder.len() / 3 * 2;
    let groups = |length: usize| notes.chunk_by(move |a, b| a.0[..done + length] == b.0[..done + length]);
    if groups(1).filter(|group| group.len() > 1).count() == 16 {
        groups(2)
            .for_each(|group| file_away(group, &format!("{folder}{}/", &group[0].0[done..done + 2]), files));
    } else {
        let entry = |(name, id): &(String, ObjectId)| TreeEntry {
            path: [folder, &name[done..]].concat().into(),
            mode: Mode::FILE,
            id: *id,
        };
        files.extend(notes.iter().map(entry));
    }
}

/// The two objects on each line of `text`.
pub fn pairs(repo: &Repo, text: &[u8]) -> Result<Vec<[ObjectId; 2]>> {
    let pair = |line: &[u8]| match line.split_str(" ").collect::<Vec<_>>()[..] {
        [from, to, ..] => Ok([super::object(repo, from)?, super::object(repo, to)?]),
        _ => Err(fatal!("malformed input line: '{}'.", line.as_bstr())),
    };
    text.lines().map(pair).collect()
}

/// Gives the commits that `command` made the notes of those that they replace, as far as the settings ask for that.
pub fn carry_over(repo: &Repo, command: &str, lines: &[u8]) -> Result<()> {
    if !repo.config.flag(format!("notes.rewrite.{command}"), true)? {
        return Ok(());
    }
    let mode = process::variable("GIT_NOTES_REWRITE_MODE")
        .or(repo.config.string("notes.rewriteMode").map(BString::from));
    let how = match &mode.unwrap_or("concatenate".into()).to_ascii_lowercase()[..] {
        b"ignore" => Combine::Keep,
        b"overwrite" => Combine::Replace,
        b"concatenate" => Combine::Append,
        b"cat_sort_uniq" => Combine::Sort,
        other => return Err(fatal!("Bad notes.rewriteMode value: '{}'", other.as_bstr())),
    };
    let names = notes::matching(repo, &notes::patterns(repo, "GIT_NOTES_REWRITE_REF", "notes.rewriteRef"))?;
    for name in names.iter().filter(|name| name.starts_with_str(NOTES)) {
        let mut set = Notes::read(repo, name)?;
        let before = set.notes.clone();
        for [old, new] in pairs(repo, lines)? {
            set.notes.get(&old).copied().map(|note| set.add(new, note, how)).transpose()?;
        }
        if set.notes != before {
            set.save("added", "copy")?;
        }
    }
    Ok(())
}
