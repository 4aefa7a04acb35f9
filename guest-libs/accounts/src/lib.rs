//! Users and groups, by name or number.

use std::ffi::OsStr;

/// A file that lists users or groups.
#[derive(Clone, Copy)]
pub struct Database(&'static str);

/// The users.
pub const USERS: Database = Database("/etc/passwd");
/// The groups.
pub const GROUPS: Database = Database("/etc/group");

/// A user or a group.
pub struct Account {
    /// Its name.
    pub name: String,
    /// Its uid or gid.
    pub id: u32,
    /// A user's group.
    pub group: Option<u32>,
    /// A user's home directory.
    pub home: Option<String>,
    /// A user's shell.
    pub shell: Option<String>,
}

impl Database {
    fn find(self, test: impl Fn(&Account) -> bool) -> Option<Account> {
        let parse = |line: &str| {
            let mut fields = line.split(':');
            let (name, id) = (fields.next()?.to_owned(), fields.nth(1)?.parse().ok()?);
            let group = fields.next().and_then(|group| group.parse().ok());
            Some(Account {
                name,
                id,
                group,
                home: fields.nth(1).map(Into::into),
                shell: fields.next().map(Into::into),
            })
        };
        std::fs::read_to_string(self.0).ok()?.lines().filter_map(parse).find(test)
    }

    /// The listed account that has this name or number.
    pub fn account(self, text: &OsStr) -> Option<Account> {
        self.find(|account| text == &*account.name || text == &*account.id.to_string())
    }

    /// The id that a name or any number stands for.
    pub fn id(self, text: &OsStr) -> Option<u32> {
        self.account(text).map(|account| account.id).or_else(|| text.to_str()?.parse().ok())
    }

    /// An id's name, if it has one.
    pub fn name(self, id: u32) -> Option<String> {
        self.find(|account| account.id == id).map(|account| account.name)
    }

    /// An id's name, or else its number.
    pub fn label(self, id: u32) -> String {
        self.name(id).unwrap_or_else(|| id.to_string())
    }
}
