//! Commits and annotated tags.

use gix_object::CommitRef;

use super::{HASH, Objects};
use crate::{BString, ByteSlice, Kind, ObjectId, Result, Signature, fatal};

/// A commit.
#[derive(Clone, Debug)]
pub struct Commit {
    /// Its name.
    pub id: ObjectId,
    /// Its files.
    pub tree: ObjectId,
    /// Its parents. There are none at the edge of a shallow clone.
    pub parents: Vec<ObjectId>,
    /// Who wrote it.
    pub author: Signature,
    /// Who recorded it.
    pub committer: Signature,
    /// The character set of the message, if that is not UTF-8.
    pub encoding: Option<BString>,
    /// The whole message.
    pub message: BString,
}

/// An annotated tag.
#[derive(Clone, Debug)]
pub struct Tag {
    /// The object that it names.
    pub target: ObjectId,
    /// The name that it was made under.
    pub name: BString,
    /// Who made it. The oldest tags do not say.
    pub tagger: Option<Signature>,
    /// The message, with any signature.
    pub message: BString,
}

impl Objects {
    /// The commit `id`.
    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        let data = self.read_as(id, Kind::Commit)?;
        let commit = CommitRef::from_bytes(&data, HASH).map_err(|_| fatal!("commit {id} is corrupt"))?;
        Ok(Commit {
            id,
            tree: commit.tree(),
            parents: match self.substitutes.parents.get(&id) {
                _ if self.shallow.contains(&id) => Vec::new(),
                Some(grafted) => grafted.clone(),
                None => commit.parents().collect(),
            },
            author: Signature::parse(commit.author),
            committer: Signature::parse(commit.committer),
            encoding: commit.encoding.map(BString::from),
            message: commit.message.into(),
        })
    }

    /// Stores a commit, given its author and its committer, and returns its name.
    pub fn write_commit(
        &self,
        tree: ObjectId,
        parents: &[ObjectId],
        [author, committer]: [&Signature; 2],
        message: &[u8],
    ) -> Result<ObjectId> {
        if message.contains(&0) {
            return Err(fatal!("a NUL byte in commit log message not allowed."));
        }
        let parents: String = parents.iter().map(|parent| format!("parent {parent}\n")).collect();
        let start = format!("tree {tree}\n{parents}author ");
        let end =
            self.commit_encoding.as_ref().map_or("\n\n".into(), |name| format!("\nencoding {name}\n\n"));
        let parts = [
            start.as_bytes(),
            &author.to_bytes(),
            b"\ncommitter ",
            &committer.to_bytes(),
            end.as_bytes(),
            message,
        ];
        self.write(Kind::Commit, &parts.concat())
    }

    /// The annotated tag `id`.
    pub fn tag(&self, id: ObjectId) -> Result<Tag> {
        let data = self.read_as(id, Kind::Tag)?;
        // gitoxide's parser refuses the headers that it does not know.
        let (headers, message) = data.split_once_str("\n\n").unwrap_or((&data, b""));
        let header = |name: &str| headers.lines().find_map(|line| line.strip_prefix(name.as_bytes()));
        let target = header("object ").and_then(|hex| ObjectId::from_hex(hex).ok());
        let (target, name) = target.zip(header("tag ")).ok_or_else(|| fatal!("tag {id} is corrupt"))?;
        Ok(Tag {
            target,
            name: name.into(),
            tagger: header("tagger ").map(Signature::parse),
            message: message.into(),
        })
    }

    /// Follows tags from `id` to an object of another kind.
    pub fn peel_tags(&self, mut id: ObjectId) -> Result<(ObjectId, Kind)> {
        loop {
            match self.read(id)?.kind {
                Kind::Tag => id = self.tag(id)?.target,
                kind => return Ok((id, kind)),
            }
        }
    }

    /// Follows tags, and a commit to its tree, as far as an object of `kind`, if one is on the way.
    pub fn peel(&self, mut id: ObjectId, kind: Kind) -> Result<Option<ObjectId>> {
        loop {
            match self.read(id)?.kind {
                found if found == kind => return Ok(Some(id)),
                Kind::Tag => id = self.tag(id)?.target,
                Kind::Commit => id = self.commit(id)?.tree,
                Kind::Tree | Kind::Blob => return Ok(None),
            }
        }
    }
}
