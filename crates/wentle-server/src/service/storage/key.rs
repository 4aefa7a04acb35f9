//! The names of managed sandboxes and snapshots.

use bytes::Bytes;

/// Starts the user id of a managed sandbox. No header can carry it.
const USER_PREFIX: &str = "\0";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A record and files, which are one user's.
    Sandbox,
    /// A record and files, which are only ever copied.
    Snapshot,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    /// Safe as the name of a file or an object, also where case is ignored.
    pub id: String,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Sandbox, Self::Snapshot];

    pub fn folder(self) -> &'static str {
        match self {
            Self::Sandbox => "sandboxes",
            Self::Snapshot => "snapshots",
        }
    }
}

impl Key {
    pub const MAX_ID: usize = 128;

    /// `None` unless the id is made of `a-z`, `0-9`, `-` and `_`.
    pub fn new(kind: Kind, id: &str) -> Option<Self> {
        let is_plain = id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
        (is_plain && (1..=Self::MAX_ID).contains(&id.len())).then(|| Self { kind, id: id.into() })
    }

    /// The user who has this sandbox.
    pub fn user(&self) -> Bytes {
        format!("{USER_PREFIX}{}", self.id).into()
    }

    /// The managed sandbox that a user's id stands for, if any.
    pub fn of_user(user: &[u8]) -> Option<Self> {
        Self::new(Kind::Sandbox, str::from_utf8(user).ok()?.strip_prefix(USER_PREFIX)?)
    }
}
