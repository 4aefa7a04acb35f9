//! What a server says first: what it can do and, before version 2 of the protocol, its references.

use git_repo::{BString, ByteSlice, Error, ObjectId, Result};

use crate::channel::{self, Channel};
use crate::packet::{self, Packet};

/// A reference of another repository.
#[derive(Clone)]
pub struct RemoteRef {
    /// Its full name there.
    pub name: BString,
    /// Its value.
    pub id: ObjectId,
    /// What it leads to, if it is an annotated tag.
    pub peeled: Option<ObjectId>,
    /// The reference that it names, if it is symbolic.
    pub target: Option<BString>,
}

impl RemoteRef {
    /// One that is known only by its name and value.
    pub fn new(name: &[u8], id: ObjectId) -> Self {
        Self { name: name.into(), id, peeled: None, target: None }
    }
}

#[derive(Default)]
pub struct Advertisement {
    pub is_version_2: bool,
    capabilities: Vec<BString>,
    pub refs: Vec<RemoteRef>,
    /// The commits whose parents it lacks.
    pub shallow: Vec<ObjectId>,
}

impl Advertisement {
    pub fn read(channel: &mut Channel) -> Result<Self> {
        let (mut lines, mut end) = packet::section(channel)?;
        if lines.first().is_some_and(|line| line.starts_with(b"# service=")) {
            (lines, end) = packet::section(channel)?;
        }
        if end == Packet::End {
            return Err(channel::unreadable());
        }
        let mut found = Self::default();
        match &lines[..] {
            [first, rest @ ..] if first == "version 2" => {
                (found.is_version_2, found.capabilities) = (true, rest.to_vec())
            }
            [first, rest @ ..] if first == "version 1" => found.read_refs(rest)?,
            lines => found.read_refs(lines)?,
        }
        let format = found.values("object-format").find(|format| *format != b"sha1").map(BString::from);
        match format {
            Some(format) => Err(Error::unsupported(format_args!("a repository that uses {format}"))),
            None => Ok(found),
        }
    }

    fn read_refs(&mut self, lines: &[BString]) -> Result<()> {
        for line in lines {
            let (line, capabilities) = line.split_once_str("\0").unwrap_or((line, b""));
            self.capabilities
                .extend(capabilities.split_str(" ").filter(|it| !it.is_empty()).map(BString::from));
            match packet::split(line) {
                (b"shallow", hex) => self.shallow.push(packet::parse_id(hex)?),
                (_, b"capabilities^{}") => {}
                (hex, name) => match (name.strip_suffix(b"^{}"), self.refs.last_mut()) {
                    (Some(name), Some(tag)) if tag.name == name => tag.peeled = Some(packet::parse_id(hex)?),
                    _ => {
                        let mut links = self.values("symref").filter_map(|link| link.split_once_str(":"));
                        let target = links.find(|(from, _)| *from == name).map(|(_, to)| to.into());
                        drop(links);
                        self.refs.push(RemoteRef { target, ..RemoteRef::new(name, packet::parse_id(hex)?) });
                    }
                },
            }
        }
        Ok(())
    }

    /// The values of the capability `name`. One that has none gives an empty one.
    fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a [u8]> {
        let pairs = self.capabilities.iter().map(|it| it.split_once_str("=").unwrap_or((it, b"")));
        pairs.filter(move |(found, _)| *found == name.as_bytes()).map(|(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    /// Whether, in version 2, `command` has `feature`.
    pub fn has_feature(&self, command: &str, feature: &str) -> bool {
        self.values(command).any(|features| features.split_str(" ").any(|it| it == feature.as_bytes()))
    }

    /// Those of the capabilities `wanted` that it has, and then this git's name, parted by spaces.
    pub fn choose(&self, wanted: impl IntoIterator<Item = &'static str>) -> String {
        let chosen: String =
            wanted.into_iter().filter(|name| self.has(name)).map(|name| format!("{name} ")).collect();
        if self.has("agent") { format!("{chosen}agent={}", crate::AGENT) } else { chosen.trim_end().into() }
    }
}
