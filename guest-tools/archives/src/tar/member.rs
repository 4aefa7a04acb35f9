//! What an archive says of one file.

use std::io::{self, Read};

use tar::{Entry, EntryType};

use crate::time::Time;

const NANOS: u32 = 1_000_000_000;

/// A user or a group. The name may be empty.
#[derive(Clone, Default)]
pub struct Account {
    pub name: Vec<u8>,
    pub id: u64,
}

#[derive(Clone)]
pub struct Member {
    pub name: Vec<u8>,
    pub kind: EntryType,
    /// What a hard or symbolic link refers to.
    pub target: Vec<u8>,
    pub size: u64,
    pub mode: u32,
    pub owner: Account,
    pub group: Account,
    pub modified: Time,
    /// In an incremental archive, what a folder holds.
    pub contents: Option<Vec<u8>>,
}

/// The kind of a member that is only the archive's label.
pub const LABEL: u8 = b'V';
/// That of a folder whose data lists its contents.
pub const LISTED_FOLDER: u8 = b'D';

impl Member {
    pub fn label(name: &[u8], modified: Time) -> Self {
        let (owner, group, target) = Default::default();
        let kind = EntryType::new(LABEL);
        Self { name: name.into(), kind, target, size: 0, mode: 0, owner, group, modified, contents: None }
    }

    pub fn is_label(&self) -> bool {
        self.kind.as_byte() == LABEL
    }

    /// Gathers an entry's header and extensions.
    pub fn read(entry: &mut Entry<impl Read>) -> io::Result<Self> {
        let (header, name) = (entry.header(), entry.path_bytes().into_owned());
        let account = |name: Option<&[u8]>, id: io::Result<u64>| Account {
            name: name.unwrap_or_default().into(),
            id: id.unwrap_or_default(),
        };
        let mut member = Self {
            kind: match header.entry_type() {
                // The oldest format marks a folder by its name alone.
                EntryType::Regular if name.ends_with(b"/") => EntryType::Directory,
                EntryType::GNUSparse | EntryType::Continuous => EntryType::Regular,
                kind => kind,
            },
            name,
            target: entry.link_name_bytes().unwrap_or_default().into_owned(),
            size: entry.size(),
            mode: header.mode().unwrap_or_default() & 0o7777,
            owner: account(header.username_bytes(), header.uid()),
            group: account(header.groupname_bytes(), header.gid()),
            modified: (header.mtime().unwrap_or_default() as i64, 0),
            contents: None,
        };
        if member.kind.as_byte() == LISTED_FOLDER {
            member.kind = EntryType::Directory;
            entry.read_to_end(member.contents.insert(Vec::new()))?;
        }
        for extension in entry.pax_extensions()?.into_iter().flatten() {
            let extension = extension?;
            match extension.key_bytes() {
                b"uname" => member.owner.name = extension.value_bytes().into(),
                b"gname" => member.group.name = extension.value_bytes().into(),
                b"GNU.dumpdir" => member.contents = Some(extension.value_bytes().into()),
                b"mtime" => {
                    member.modified = extension.value().ok().and_then(parse_time).unwrap_or(member.modified)
                }
                // Its data has holes left out, so unpacking it as it stands would give a wrong file.
                key if key.starts_with(b"GNU.sparse.") => member.kind = EntryType::GNUSparse,
                _ => {}
            }
        }
        Ok(member)
    }
}

fn parse_time(text: &str) -> Option<Time> {
    let (seconds, fraction) = text.split_once('.').unwrap_or((text, ""));
    Some(match (seconds.parse::<i64>().ok()?, format!("{fraction:0<9.9}").parse().ok()?) {
        (whole, nanos @ 1..) if seconds.starts_with('-') => (whole.checked_sub(1)?, NANOS - nanos),
        time => time,
    })
}

/// A time as pax writes it.
pub fn spell_time((seconds, nanos): Time) -> String {
    let text = match seconds {
        _ if nanos == 0 => return seconds.to_string(),
        ..0 => format!("-{}.{:09}", (seconds + 1).unsigned_abs(), NANOS - nanos),
        _ => format!("{seconds}.{nanos:09}"),
    };
    text.trim_end_matches('0').into()
}
