//! Deleting the chunks that no record has, while nodes save and fork.
//!
//! A chunk gets into a record in three ways. The record had it before, and then the scan finds it. It was uploaded for
//! that very write, and then it is spared until the scan finds the write *settled*: made, or no longer possible. Or it
//! comes from another record, and then it is pinned. So the order is: list the chunks, read the records, read the pins.

use std::collections::HashMap;

use futures::{StreamExt, TryStreamExt, stream};

use crate::chunk::{CHUNKS, ChunkName, PINS};
use crate::record::{Id, RECORDS};
use crate::setup::Marker;
use crate::{Bucket, Error, Result};

/// Names the collection that started last.
const LATEST: &str = "collection";

/// How many records are read at once.
const PARALLEL: usize = 64;

/// What a collection found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Collected {
    /// The records that it read.
    pub records: usize,
    /// The chunks that it kept.
    pub kept: usize,
    /// The chunks that it deleted.
    pub deleted: usize,
    /// Their size in the store.
    pub deleted_bytes: u64,
}

/// Deletes the chunks that no record has or can come to have. It may be interrupted or delayed at any point. If a
/// record cannot be read, it deletes nothing.
pub async fn collect(bucket: &Bucket) -> Result<Collected> {
    if Marker::read(bucket).await?.is_none() {
        return Err(Error::Unsuitable("no server has used this bucket and prefix".into()));
    }
    let token = Id::random()?.to_string();
    bucket.put(LATEST, token.clone().into()).await?;

    // A record exists before its chunks and pins do. So if the scan misses it, it has been deleted.
    let (mut unused, old_pins) = (list(bucket, CHUNKS).await?, list(bucket, PINS).await?);
    let (total, mut generations) = (unused.len(), HashMap::new());
    let read = |(name, _): (String, u64)| async move { bucket.record(&name).await };
    let mut records = bucket.list(RECORDS).map_ok(read).try_buffer_unordered(PARALLEL);
    while let Some(found) = records.try_next().await? {
        let Some(record) = found else { continue };
        record.chunks().for_each(|name| _ = unused.remove(&name));
        // A record that the operator has copied has the same id as its original.
        let generation = generations.entry(record.id).or_insert(record.generation);
        *generation = record.generation.min(*generation);
    }
    let pins = stream::iter(list(bucket, PINS).await?.into_keys());
    let mut pins = pins.map(|pin| read_pin(bucket, pin)).buffer_unordered(PARALLEL);
    while let Some(pinned) = pins.try_next().await? {
        pinned.iter().for_each(|name| _ = unused.remove(name));
    }

    // A later collection may have deleted a pin that this one needed.
    if bucket.get(LATEST).await?.is_none_or(|(latest, _)| latest != token) {
        return Err(Error::Superseded);
    }
    let is_settled = |name: &ChunkName| generations.get(&name.record).is_none_or(|it| *it >= name.generation);
    unused.retain(|name, _| is_settled(name));
    let pins = old_pins.into_keys().filter(is_settled).map(|pin| pin.key(PINS));
    bucket.delete(unused.keys().map(|name| name.key(CHUNKS)).chain(pins).collect()).await?;
    let (records, deleted) = (generations.len(), unused.len());
    Ok(Collected { records, kept: total - deleted, deleted, deleted_bytes: unused.values().sum() })
}

/// The names and sizes in a folder, without what Wentle did not put there.
async fn list(bucket: &Bucket, folder: &str) -> Result<HashMap<ChunkName, u64>> {
    let parse = |(name, size): (String, u64)| async move { Ok(ChunkName::parse(&name).map(|it| (it, size))) };
    bucket.list(folder).try_filter_map(parse).try_collect().await
}

async fn read_pin(bucket: &Bucket, pin: ChunkName) -> Result<Vec<ChunkName>> {
    let Some((list, _)) = bucket.get(&pin.key(PINS)).await? else { return Ok(Vec::new()) };
    serde_json::from_slice(&list).map_err(|why| Error::damaged(pin.key(PINS), why))
}
