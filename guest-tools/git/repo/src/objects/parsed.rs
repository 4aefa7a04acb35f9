//! Commits and annotated tags.

use std::rc::Rc;

use super::Objects;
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

/// What a walk needs of a commit.
#[derive(Clone)]
pub struct Node {
    /// Its files.
    pub tree: ObjectId,
    /// Its parents.
    pub parents: Vec<ObjectId>,
    /// When it was committed.
    pub time: i64,
    /// When it was written.
    pub author_time: i64,
}

impl Node {
    fn parse(data: &[u8]) -> Option<Self> {
        let mut headers = data.split_str("\n").take_while(|line| !line.is_empty()).peekable();
        let tree = ObjectId::from_hex(headers.next()?.strip_prefix(b"tree ")?).ok()?;
        let mut node = Self { tree, parents: Vec::new(), time: 0, author_time: 0 };
        while let Some(line) = headers.next_if(|line| line.starts_with(b"parent ")) {
            node.parents.push(ObjectId::from_hex(&line["parent ".len()..]).ok()?);
        }
        let seconds = |line: &[u8]| {
            let date = line.rsplit_once_str(">")?.1.trim_ascii_start();
            date.split(u8::is_ascii_whitespace).next()?.to_str().ok()?.parse().ok()
        };
        for (name, time) in [("author ", &mut node.author_time), ("committer ", &mut node.time)] {
            *time = headers.next_if(|line| line.starts_with_str(name)).and_then(seconds).unwrap_or(0);
        }
        Some(node)
    }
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
        let Node { tree, parents, .. } =
            Node::parse(&data).ok_or_else(|| fatal!("commit {id} is corrupt"))?;
        // Old histories have commits that gitoxide's parser refuses, and git shows.
        let (headers, message) = data.split_once_str("\n\n").unwrap_or((&data, b""));
        let header = |name: &str| headers.split_str("\n").find_map(|line| line.strip_prefix(name.as_bytes()));
        Ok(Commit {
            id,
            tree,
            parents: self.grafted_parents(id).unwrap_or(parents),
            author: header("author ").map(Signature::parse).unwrap_or_default(),
            committer: header("committer ").map(Signature::parse).unwrap_or_default(),
            encoding: header("encoding ").map(BString::from),
            message: message.into(),
        })
    }

    /// What a walk needs of the commit `id`. Each is read once, however many walks a command makes.
    pub fn node(&self, id: ObjectId) -> Result<Rc<Node>> {
        let stored = self.substitutes.object(id)?;
        let known = self.nodes.borrow().get(&stored).cloned();
        let node = match known {
            Some(node) => node,
            None => {
                let node = Node::parse(&self.read_as(id, Kind::Commit)?);
                let node = Rc::new(node.ok_or_else(|| fatal!("commit {id} is corrupt"))?);
                self.nodes.borrow_mut().insert(stored, Rc::clone(&node));
                node
            }
        };
        Ok(match self.grafted_parents(id) {
            Some(parents) => Rc::new(Node { parents, ..*node }),
            None => node,
        })
    }

    fn grafted_parents(&self, id: ObjectId) -> Option<Vec<ObjectId>> {
        if self.shallow.contains(&id) { Some(Vec::new()) } else { self.substitutes.parents.get(&id).cloned() }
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
                Kind::Commit => id = self.node(id)?.tree,
                Kind::Tree | Kind::Blob => return Ok(None),
            }
        }
    }
}
