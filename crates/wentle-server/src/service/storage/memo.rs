//! What follows a user's sandbox from node to node, apart from its files.

use serde::{Deserialize, Serialize};

use crate::service::lru::Fingerprint;

/// Each save writes all of it, so it keeps only the latest.
const MAX_KEYS: usize = 64;
const MAX_DIRECTORY_BYTES: usize = 16 << 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memo {
    /// Each session's directory, oldest first.
    directories: Vec<(String, String)>,
    /// Each idempotency key's command, oldest first. A key is saved no later than what its command has changed.
    keys: Vec<(String, String)>,
    /// How many of those were used before the sandbox was loaded.
    #[serde(skip)]
    inherited: usize,
    /// Counts the changes that call for a save. A new key does not.
    #[serde(skip)]
    revision: u64,
}

impl Memo {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(|memo: Self| Self { inherited: memo.keys.len(), ..memo })
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn directory(&self, session: Fingerprint) -> Option<String> {
        find(&self.directories, session).cloned()
    }

    pub fn set_directory(&mut self, session: Fingerprint, directory: &str) {
        if find(&self.directories, session).is_some_and(|it| it == directory) {
            return;
        }
        let name = session.short();
        self.directories.retain(|(other, _)| *other != name);
        self.directories.push((name, directory.into()));
        while self.directories.iter().map(|(name, path)| name.len() + path.len()).sum::<usize>()
            > MAX_DIRECTORY_BYTES
        {
            self.directories.remove(0);
        }
        self.revision += 1;
    }

    /// The command that this key started before the sandbox was loaded.
    pub fn earlier_command(&self, key: Fingerprint) -> Option<&String> {
        find(&self.keys[..self.inherited], key)
    }

    pub fn add_key(&mut self, key: Fingerprint, command: &str) {
        if find(&self.keys, key).is_none() {
            self.keys.push((key.short(), command.into()));
        }
        if self.keys.len() > MAX_KEYS {
            self.keys.remove(0);
            self.inherited = self.inherited.saturating_sub(1);
        }
    }
}

fn find(entries: &[(String, String)], name: Fingerprint) -> Option<&String> {
    let name = name.short();
    entries.iter().find(|(other, _)| *other == name).map(|(_, value)| value)
}
