//! Users and groups.

#[cfg(feature = "zerocopy")]
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::fs::{KEEP_ID, Stat, USER_ID};

/// Whom a process acts as, or a file belongs to.
///
/// A process has one uid and one gid: no separate real or saved ids, and no supplementary groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Credentials {
    /// The user.
    pub uid: u32,
    /// The group.
    pub gid: u32,
}

impl Credentials {
    /// Those of `root`.
    pub const ROOT: Self = Self { uid: 0, gid: 0 };
    /// Those of `user`.
    pub const USER: Self = Self { uid: USER_ID, gid: USER_ID };

    /// Whether the user is root, in whichever group.
    pub const fn is_root(self) -> bool {
        self.uid == Self::ROOT.uid
    }

    /// These with another `uid` and `gid`, either of which may be [`KEEP_ID`].
    #[must_use]
    pub const fn changed(self, uid: u32, gid: u32) -> Self {
        Self {
            uid: if uid == KEEP_ID { self.uid } else { uid },
            gid: if gid == KEEP_ID { self.gid } else { gid },
        }
    }
}

impl Stat {
    /// Whom the file belongs to.
    pub const fn owner(&self) -> Credentials {
        Credentials { uid: self.uid, gid: self.gid }
    }

    /// The same for another owner.
    #[must_use]
    pub const fn owned_by(self, Credentials { uid, gid }: Credentials) -> Self {
        Self { uid, gid, ..self }
    }
}
