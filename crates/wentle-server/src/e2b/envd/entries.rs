//! Files as replies describe them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};
use wentle::{FileKind, Files, Metadata, User};

use super::metadata;
use crate::e2b::fault::Result;
use crate::service::path::{normalise, split};

const MAX_LINKS: usize = 40;

/// What a label is reckoned to take, apart from its text.
const LABEL_SIZE: usize = 256;

pub struct Entry {
    path: String,
    /// For a symbolic link, that of what it leads to, if that exists.
    metadata: Metadata,
    /// The absolute path at which a symbolic link ends.
    target: Option<String>,
    /// What E2B calls its metadata.
    labels: BTreeMap<String, String>,
}

impl Entry {
    pub async fn find(files: &Files, path: String) -> Result<Self> {
        let metadata = files.symlink_metadata(&path).await?;
        Ok(Self::new(files, path, metadata).await)
    }

    /// `metadata` is that of the name itself.
    pub async fn new(files: &Files, path: String, mut metadata: Metadata) -> Self {
        let mut target = None;
        if metadata.kind == FileKind::Symlink {
            target = Some(follow_links(files, path.clone()).await);
            metadata = files.metadata(&path).await.unwrap_or(metadata);
        }
        let labels = if metadata.has_extended_attributes {
            metadata::read(files, &path).await
        } else {
            BTreeMap::new()
        };
        Self { path, metadata, target, labels }
    }

    /// The bytes that it holds beyond those of a plain entry.
    pub fn extra_size(&self) -> usize {
        let labels = self.labels.iter().map(|(key, value)| LABEL_SIZE + key.len() + value.len());
        labels.chain(self.target.as_ref().map(String::len)).sum()
    }

    pub fn to_json(&self) -> Value {
        let Metadata { kind, len, mode, uid, gid, modified, .. } = self.metadata;
        let (file_type, letter) = match kind {
            FileKind::Directory => ("FILE_TYPE_DIRECTORY", 'd'),
            FileKind::Symlink => ("FILE_TYPE_SYMLINK", 'L'),
            _ => ("FILE_TYPE_FILE", '-'),
        };
        let bits =
            "rwxrwxrwx".char_indices().map(|(at, bit)| if mode & (0o400 >> at) == 0 { '-' } else { bit });
        // A client fails on a time whose year has other than four digits, and a guest can set any.
        let is_plain = |time: &Timestamp| (-30_000_000_000..250_000_000_000).contains(&time.as_second());
        json!({
            "name": split(&self.path).1,
            "path": self.path,
            "type": file_type,
            "size": len.to_string(),
            "mode": mode & 0o777,
            "permissions": String::from_iter([letter].into_iter().chain(bits)),
            "owner": name(uid),
            "group": name(gid),
            "modifiedTime": Timestamp::try_from(modified).ok().filter(is_plain),
            "isSymlink": self.target.is_some(),
            "symlinkTarget": self.target,
            "metadata": self.labels,
        })
    }
}

async fn follow_links(files: &Files, mut path: String) -> String {
    for _ in 0..MAX_LINKS {
        let Ok(next) = files.read_link(&path).await else { break };
        path = normalise(split(&path).0, &next.to_string_lossy());
    }
    path
}

fn name(id: u32) -> String {
    let id = id.to_string();
    id.parse::<User>().map_or(id, |user| user.name().into())
}
