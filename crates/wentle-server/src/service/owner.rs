//! Who a request is from.

use bytes::Bytes;

use super::lru::Fingerprint;

/// The user and the session that a process or a terminal belongs to. Either id may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    pub user: Bytes,
    pub session: Bytes,
}

impl Owner {
    /// The longest user or session id that a front may accept, in bytes.
    pub const MAX_ID: usize = 1024;

    pub(super) fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of([&self.user, &self.session])
    }
}
