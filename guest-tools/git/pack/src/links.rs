//! Reading only what an object refers to, which is much quicker than parsing all of it.

use git_repo::{ByteSlice, Kind, Mode, Object, ObjectId, Objects, Result, fatal};

/// What a commit refers to, and when it was made.
pub struct CommitLinks {
    /// Its files.
    pub tree: ObjectId,
    /// Its parents, even at the edge of a shallow clone.
    pub parents: Vec<ObjectId>,
    /// When it was committed.
    pub time: i64,
}

impl CommitLinks {
    /// Reads the text of a commit.
    pub fn parse(data: &[u8]) -> Option<Self> {
        let mut lines = data.split_str("\n").take_while(|line| !line.is_empty());
        let tree = ObjectId::from_hex(lines.next()?.strip_prefix(b"tree ")?).ok()?;
        let mut links = Self { tree, parents: Vec::new(), time: 0 };
        for line in lines {
            if let Some(hex) = line.strip_prefix(b"parent ") {
                links.parents.push(ObjectId::from_hex(hex).ok()?);
            } else if line.starts_with(b"committer ") {
                let seconds = line.rsplit_str(">").next()?.trim_ascii().split_str(" ").next()?;
                links.time = seconds.to_str().ok().and_then(|text| text.parse().ok()).unwrap_or(0);
                break;
            }
        }
        Some(links)
    }

    /// Reads the commit `id`.
    pub fn read(objects: &Objects, id: ObjectId) -> Result<Self> {
        let commit = objects.stored(id)?.filter(|object| object.kind == Kind::Commit);
        commit.and_then(|commit| Self::parse(&commit.data)).ok_or_else(|| fatal!("Could not read {id}"))
    }
}

/// The object that the tag `data` names, and the type that it gives for it.
pub fn tag_target(data: &[u8]) -> Option<(ObjectId, Kind)> {
    let mut lines = data.split_str("\n");
    let id = ObjectId::from_hex(lines.next()?.strip_prefix(b"object ")?).ok()?;
    Some((id, Kind::from_bytes(lines.next()?.strip_prefix(b"type ")?).ok()?))
}

/// Follows tags from `id`, calling `passed` for each, to another kind of object. Gives `None` if one is missing.
pub fn peel(
    objects: &Objects,
    mut id: ObjectId,
    passed: &mut dyn FnMut(ObjectId),
) -> Result<Option<(ObjectId, Kind)>> {
    loop {
        match objects.header(id)? {
            Some((Kind::Tag, _)) => passed(id),
            other => return Ok(other.map(|(kind, _)| (id, kind))),
        }
        let target = objects.stored(id)?.and_then(|tag| tag_target(&tag.data));
        id = target.ok_or_else(|| fatal!("tag {id} is corrupt"))?.0;
    }
}

/// The commit that `id` is or leads to, if the repository has it.
pub fn commit_of(objects: &Objects, id: ObjectId) -> Result<Option<ObjectId>> {
    Ok(peel(objects, id, &mut drop)?.filter(|(_, kind)| *kind == Kind::Commit).map(|(id, _)| id))
}

/// An entry of a tree, as it is stored.
pub struct RawEntry<'a> {
    /// Its mode, which need not be one of the usual.
    pub mode: Mode,
    /// Its name.
    pub name: &'a [u8],
    /// Its object.
    pub id: ObjectId,
}

impl<'a> RawEntry<'a> {
    /// Takes the first entry off `tree`, unless that is malformed.
    pub fn take(tree: &mut &'a [u8]) -> Option<Self> {
        let (mut mode, mut rest) = (0u32, *tree);
        while let [digit @ b'0'..=b'7', after @ ..] = rest {
            (mode, rest) = (mode << 3 | u32::from(digit - b'0'), after);
        }
        let rest = rest.strip_prefix(b" ").filter(|_| rest.len() < tree.len())?;
        let (name, rest) = rest.split_at(rest.iter().position(|&byte| byte == 0).filter(|&end| end > 0)?);
        let (id, rest) = rest[1..].split_first_chunk::<20>()?;
        *tree = rest;
        Some(Self { mode: Mode(mode), name, id: ObjectId::from(*id) })
    }

    /// The type of its object. A submodule's is in another repository.
    pub fn kind(&self) -> Option<Kind> {
        match Mode::canonical(self.mode.0) {
            Mode::TREE => Some(Kind::Tree),
            Mode::SUBMODULE => None,
            _ => Some(Kind::Blob),
        }
    }
}

/// What `object` refers to, and as what. Gives `None` if it is malformed.
pub fn all(object: &Object) -> Option<Vec<(ObjectId, Kind)>> {
    let (mut links, mut data) = (Vec::new(), object.data.as_slice());
    match object.kind {
        Kind::Blob => {}
        Kind::Tag => links.push(tag_target(data)?),
        Kind::Commit => {
            let commit = CommitLinks::parse(data)?;
            links.push((commit.tree, Kind::Tree));
            links.extend(commit.parents.iter().map(|&parent| (parent, Kind::Commit)));
        }
        Kind::Tree => {
            while !data.is_empty() {
                let entry = RawEntry::take(&mut data)?;
                links.extend(entry.kind().map(|kind| (entry.id, kind)));
            }
        }
    }
    Some(links)
}
