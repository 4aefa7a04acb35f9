//! Watching a directory, by comparing it with what it was.
//!
//! So the events are the net changes since the last look: a file that came and went in between gives none.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use axum::Json;
use axum::http::StatusCode;
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use wentle::{FileKind, Metadata, Revision};

use super::access::Access;
use super::connect::Replies;
use super::entries::Entry;
use super::tree::Tree;
use crate::e2b::fault::{Fault, Result};
use crate::service::path::normalise;
use crate::service::{Error, generate_key};

const MAX_WATCHERS: usize = 256;

/// The most events in a reply. The rest come with the next.
const MAX_EVENTS: usize = 1000;

/// How often a stream asks whether any file in memory has changed.
const INTERVAL: Duration = Duration::from_millis(50);

/// How often it looks regardless, since a mounted folder gives no such sign.
const INTERVAL_FOR_MOUNTS: Duration = Duration::from_secs(1);

/// After a look, it rests this many times as long as that took.
const REST: u32 = 10;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Watch {
    path: String,
    recursive: bool,
    include_entry: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WatcherId {
    watcher_id: String,
}

/// A sandbox's watchers that clients poll, by id.
#[derive(Default)]
struct Watchers(Mutex<HashMap<String, Arc<tokio::sync::Mutex<Watcher>>>>);

struct Watcher {
    /// With an absolute path.
    watch: Watch,
    seen: Tree,
    unsent: VecDeque<(PathBuf, Change)>,
    /// The revision of the files just before the last look, and when that look ended.
    looked: (Revision, Instant),
}

#[derive(Clone, Copy)]
enum Change {
    Create,
    Write,
    Remove,
    Rename,
    Chmod,
}

pub async fn follow(access: Access, watch: Watch, _: Option<Duration>) -> Result<Replies> {
    let watcher = Watcher::new(&access, watch).await?;
    let events = stream::try_unfold((access, watcher), async |(access, mut watcher)| {
        let event = watcher.wait(&access).await?;
        Ok(Some((json!({ "filesystem": event }), (access, watcher))))
    });
    let messages = stream::iter([Ok(json!({ "start": {} }))]).chain(events).boxed();
    Ok(Replies { messages, keepalive: json!({ "keepalive": {} }) })
}

pub async fn create(access: Access, watch: Watch) -> Result<Json<Value>> {
    let (watcher, id) = (Watcher::new(&access, watch).await?, generate_key().map_err(Error::internal)?);
    let watchers = watchers(&access);
    let mut watchers = watchers.0.lock();
    if watchers.len() >= MAX_WATCHERS {
        return Err(Error::limit(format!("Maximum number of watchers ({MAX_WATCHERS}) reached")).into());
    }
    watchers.insert(id.clone(), Arc::new(watcher.into()));
    Ok(Json(json!({ "watcherId": id })))
}

pub async fn poll(access: Access, id: WatcherId) -> Result<Json<Value>> {
    let watcher = watchers(&access).0.lock().get(&id.watcher_id).cloned().ok_or_else(|| id.missing())?;
    let (mut watcher, mut events) = (watcher.lock().await, Vec::new());
    if watcher.unsent.is_empty() {
        watcher.look(&access).await?;
    }
    while events.len() < MAX_EVENTS
        && let Some(event) = watcher.next_unsent(&access).await
    {
        events.push(event);
    }
    Ok(Json(json!({ "events": events })))
}

pub async fn remove(access: Access, id: WatcherId) -> Result<Json<Value>> {
    watchers(&access).0.lock().remove(&id.watcher_id).ok_or_else(|| id.missing())?;
    Ok(Json(json!({})))
}

fn watchers(access: &Access) -> Arc<Watchers> {
    access.sandbox.caller.lease().state()
}

impl WatcherId {
    fn missing(&self) -> Fault {
        Fault::not_found(format!("watcher with id {} not found", self.watcher_id))
    }
}

impl Watch {
    async fn read(&self, access: &Access) -> Result<Tree> {
        Tree::read(access, &self.path, if self.recursive { u32::MAX } else { 1 }).await
    }
}

impl Watcher {
    async fn new(access: &Access, watch: Watch) -> Result<Self> {
        let (watch, revision) = (Watch { path: access.resolve(&watch.path)?, ..watch }, revision(access));
        let seen = watch.read(access).await?;
        Ok(Self { watch, seen, unsent: VecDeque::new(), looked: (revision, Instant::now()) })
    }

    async fn wait(&mut self, access: &Access) -> Result<Value> {
        let mut rest = INTERVAL;
        loop {
            if let Some(event) = self.next_unsent(access).await {
                return Ok(event);
            }
            tokio::time::sleep(rest).await;
            if self.looked.0 != revision(access) || self.looked.1.elapsed() >= INTERVAL_FOR_MOUNTS {
                let began = Instant::now();
                self.look(access).await?;
                rest = INTERVAL.max(began.elapsed() * REST);
            }
        }
    }

    async fn look(&mut self, access: &Access) -> Result<()> {
        let revision = revision(access);
        let entries = match self.watch.read(access).await {
            Ok(Tree { entries, room }) => {
                self.seen.room = room;
                entries
            }
            // The directory may come back.
            Err(fault) if fault.status == StatusCode::NOT_FOUND => BTreeMap::new(),
            Err(fault) => return Err(fault),
        };
        self.unsent.extend(compare(&self.seen.entries, &entries));
        (self.seen.entries, self.looked) = (entries, (revision, Instant::now()));
        Ok(())
    }

    async fn next_unsent(&mut self, access: &Access) -> Option<Value> {
        let (path, change) = self.unsent.pop_front()?;
        let name = path.to_string_lossy();
        let mut event = json!({ "name": name, "type": change.name() });
        if let Some(metadata) = self.seen.entries.get(&path).filter(|_| self.watch.include_entry) {
            let absolute = normalise(&self.watch.path, &name);
            event["entry"] = Entry::new(&access.files(), absolute, metadata.clone()).await.to_json();
        }
        Some(event)
    }
}

impl Change {
    fn name(self) -> &'static str {
        match self {
            Self::Create => "EVENT_TYPE_CREATE",
            Self::Write => "EVENT_TYPE_WRITE",
            Self::Remove => "EVENT_TYPE_REMOVE",
            Self::Rename => "EVENT_TYPE_RENAME",
            Self::Chmod => "EVENT_TYPE_CHMOD",
        }
    }
}

fn revision(access: &Access) -> Revision {
    access.sandbox.caller.sandbox().revision()
}

/// First what has gone, from the bottom up, and then what has come or changed, from the top down.
fn compare(old: &BTreeMap<PathBuf, Metadata>, new: &BTreeMap<PathBuf, Metadata>) -> Vec<(PathBuf, Change)> {
    let only_in = |this: &BTreeMap<PathBuf, Metadata>, other| {
        Vec::from_iter(
            this.iter().filter(|(path, it)| counterpart(other, path, it).is_none()).map(|it| likeness(it.1)),
        )
    };
    let [mut gone, mut come] = [only_in(old, new), only_in(new, old)];
    gone.sort_unstable();
    come.sort_unstable();
    let mut changes = Vec::new();
    for (path, was) in old.iter().rev().filter(|(path, was)| counterpart(new, path, was).is_none()) {
        let has_moved = come.binary_search(&likeness(was)).is_ok();
        changes.push((path.clone(), if has_moved { Change::Rename } else { Change::Remove }));
    }
    for (path, is) in new {
        let is_file = is.kind == FileKind::File;
        let (is_new, has_new_mode, has_new_contents) = match counterpart(old, path, is) {
            Some(was) => (
                false,
                (was.mode, was.uid, was.gid) != (is.mode, is.uid, is.gid),
                likeness(was) != likeness(is),
            ),
            None if gone.binary_search(&likeness(is)).is_ok() => (true, false, false),
            // As E2B reports a file that is written through its API.
            None => (true, is_file, is.len > 0),
        };
        let all = [
            (is_new, Change::Create),
            (has_new_mode, Change::Chmod),
            (has_new_contents && is_file, Change::Write),
        ];
        changes.extend(all.into_iter().filter(|(is_so, _)| *is_so).map(|(_, change)| (path.clone(), change)));
    }
    changes
}

/// What has the same path and kind in another listing.
fn counterpart<'a>(
    others: &'a BTreeMap<PathBuf, Metadata>,
    path: &Path,
    it: &Metadata,
) -> Option<&'a Metadata> {
    others.get(path).filter(|other| other.kind == it.kind)
}

/// What a write changes, and a move does not.
fn likeness(it: &Metadata) -> (SystemTime, u64) {
    (it.modified, it.len)
}
