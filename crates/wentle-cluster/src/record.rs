//! The one object of a sandbox's that changes.

use std::fmt;
use std::io;
use std::num::ParseIntError;
use std::sync::Arc;

use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::bucket::Version;
use crate::chunk::{Chunk, ChunkName};
use crate::{Bucket, Download, Error, Result};

pub(crate) const RECORDS: &str = "records";

/// A sandbox's files, and the node that may change them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    /// Tells it from earlier records of the same name.
    pub(crate) id: Id,
    /// Goes up by one with each write, so no two states have the same ETag.
    pub(crate) generation: u64,
    pub(crate) owner: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) interruption: Option<Interruption>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) files: Option<[Vec<Chunk>; 2]>,
}

/// Why a sandbox's processes ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Interruption {
    /// Its node died, or was taken for dead.
    Lost,
    /// Its node was stopped, and handed it over.
    Stopped,
}

/// A record as the store had it.
#[derive(Clone)]
pub(crate) struct Stored {
    pub record: Arc<Record>,
    pub version: Version,
}

/// A random number that names something.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Id(u64);

impl Record {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self {
            id: Id::random()?,
            generation: 0,
            owner: None,
            interruption: None,
            note: None,
            files: None,
        })
    }

    /// The JSON that was saved with it.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref().map(RawValue::get)
    }

    /// Whether files have been saved in it.
    pub fn has_files(&self) -> bool {
        self.files.is_some()
    }

    /// Starts to fetch the two streams of its files.
    pub fn download(&self, bucket: &Bucket) -> Option<[Download; 2]> {
        Some(self.files.clone()?.map(|chunks| Download::start(bucket, chunks)))
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = ChunkName> {
        self.files.iter().flatten().flatten().filter_map(Chunk::name)
    }
}

impl Bucket {
    /// The record of this name, such as `users/ann`, as it is now.
    pub async fn record(&self, name: &str) -> Result<Option<Arc<Record>>> {
        Ok(self.read_record(name).await?.map(|stored| stored.record))
    }

    /// The names of the records in a folder, such as `users`, from there and in order.
    pub async fn names(&self, folder: &str) -> Result<Vec<String>> {
        let mut names: Vec<_> = self.list(&key(folder)).map_ok(|(name, _)| name).try_collect().await?;
        names.sort_unstable();
        Ok(names)
    }

    pub(crate) async fn read_record(&self, name: &str) -> Result<Option<Stored>> {
        let Some((bytes, version)) = self.get(&key(name)).await? else { return Ok(None) };
        let record = serde_json::from_slice(&bytes).map_err(|why| Error::damaged(key(name), why))?;
        Ok(Some(Stored { record, version }))
    }
}

pub(crate) fn key(name: &str) -> String {
    format!("{RECORDS}/{name}")
}

impl Id {
    pub fn random() -> Result<Self> {
        Ok(Self(getrandom::u64().map_err(|error| io::Error::other(format!("no random numbers: {error}")))?))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = ParseIntError;

    fn try_from(text: String) -> Result<Self, ParseIntError> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}
