//! Whom commands run as.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use wentle_abi::Credentials;

use crate::{Error, Result};

/// One of a sandbox's two accounts. It parses from its name or its uid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum User {
    /// `user`, with uid 1000, who can write in `/workspace`, `/home/user` and `/tmp`.
    #[default]
    Regular,
    /// `root`, with uid 0, who can write anywhere in the sandbox's own tree. Mounts, hidden files, limits and the
    /// network bind root like anyone else.
    Root,
}

impl User {
    /// Its name in `/etc/passwd`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Regular => "user",
            Self::Root => "root",
        }
    }

    /// Its uid, which is also its gid.
    pub fn id(self) -> u32 {
        self.credentials().uid
    }

    /// Its home directory.
    pub fn home(self) -> &'static Path {
        Path::new(match self {
            Self::Regular => "/home/user",
            Self::Root => "/root",
        })
    }

    pub(crate) fn credentials(self) -> Credentials {
        match self {
            Self::Regular => Credentials::USER,
            Self::Root => Credentials::ROOT,
        }
    }
}

impl FromStr for User {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_meant = |user: &Self| text == user.name() || text == user.id().to_string();
        let unknown =
            || Error::InvalidInput(format!("there is no user {text:?}; a sandbox has `user` and `root`"));
        [Self::Regular, Self::Root].into_iter().find(is_meant).ok_or_else(unknown)
    }
}

impl fmt::Display for User {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
