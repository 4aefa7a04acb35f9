//! Replies about commands, as JSON in short pieces: a script or a log may be far too long to encode at once.
//!
//! Entries are taken from the log as they are sent, so a slow client keeps none in memory. If the log discards some
//! meanwhile, the reply says that it is truncated.

use std::iter;
use std::sync::{Arc, Weak};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use crate::service::commands::{Cursor, Exit, Record};

/// How much of a script is encoded at once.
const SCRIPT_PIECE: usize = 4096;

/// The fields between a command's script and its output.
#[derive(Serialize)]
struct Status<'a> {
    status: &'static str,
    exit_code: Option<i32>,
    /// The path, on this server, of [`log_lines`].
    log_path: String,
    /// The sandbox's limit that it ran into.
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    listening_ports: Vec<u16>,
    #[serde(flatten)]
    extras: &'a Extras,
}

/// The fields that only some replies have.
#[derive(Default, Serialize)]
pub struct Extras {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// What the server had to do, or could not do, about the user's files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A command, with the entries that `cursor` has ahead of it.
pub fn with_output(
    record: Arc<Record>,
    exit: Option<Exit>,
    extras: &Extras,
    cursor: Cursor,
) -> impl Iterator<Item = String> + use<> {
    let head = open_summary(record.clone(), exit, extras).chain([r#","output":["#.into()]);
    let (mut cursor, mut separator) = (Some(cursor), "");
    head.chain(iter::from_fn(move || {
        let entry = record.read(cursor.as_mut()?);
        Some(match entry {
            Some(entry) => {
                let separator = std::mem::replace(&mut separator, ",");
                format!(r#"{separator}{{"type":"output","data":{}}}"#, encode(&entry.data))
            }
            None => {
                let Cursor { end, has_skipped, .. } = cursor.take()?;
                format!(r#"],"next_offset":{end},"truncated":{has_skipped}}}"#)
            }
        })
    }))
}

/// Commands without their output. One that is forgotten before it is sent is left out.
pub fn list(records: Vec<(Weak<Record>, Option<Exit>)>) -> impl Iterator<Item = String> {
    let kept = records.into_iter().filter_map(|(record, exit)| Some((record.upgrade()?, exit)));
    let items = kept.enumerate().flat_map(|(index, (record, exit))| {
        let separator = (index > 0).then(|| ",".into());
        separator.into_iter().chain(open_summary(record, exit, &Extras::default())).chain(["}".into()])
    });
    iter::once("[".into()).chain(items).chain(["]".into()])
}

/// The log as the JSON lines that open-terminal writes to a file.
pub fn log_lines(record: Arc<Record>) -> impl Iterator<Item = String> {
    let seconds = |time: Timestamp| time.as_duration().as_secs_f64();
    let (exit, cursor) = (record.exit(), record.cursor(0, None));
    let ts = seconds(record.started);
    let start = (!cursor.has_skipped).then(|| {
        let rest = format!(",\"pid\":{},\"ts\":{}}}\n", record.pid, encode(&ts));
        iter::once(r#"{"type":"start","command":"#.into()).chain(script(record.clone())).chain([rest])
    });
    let (mut cursor, mut sent) = (Some(cursor), 0);
    start.into_iter().flatten().chain(iter::from_fn(move || {
        let position = cursor.as_mut()?;
        let entry = record.read(position);
        let offset = position.next - u64::from(entry.is_some());
        let gap = (offset > sent).then(|| json!({ "type": "log_rotated", "offset": offset, "ts": ts }));
        sent = position.next;
        let line = match entry {
            Some(entry) => Some(json!({ "type": "output", "data": entry.data, "ts": seconds(entry.time) })),
            None => cursor.take().zip(exit).map(|(Cursor { has_skipped, .. }, exit)| {
                let (code, ts) = (exit.exit_code(), seconds(exit.time));
                json!({ "type": "end", "exit_code": code, "log_rotated": has_skipped, "ts": ts })
            }),
        };
        Some(gap.into_iter().chain(line).map(|line| encode(&line) + "\n").collect())
    }))
}

/// An object that lacks its closing brace.
fn open_summary(
    record: Arc<Record>,
    exit: Option<Exit>,
    extras: &Extras,
) -> impl Iterator<Item = String> + use<> {
    let status = encode(&Status {
        status: exit.map_or("running", |exit| if exit.was_killed() { "killed" } else { "done" }),
        exit_code: exit.map(|exit| exit.exit_code()),
        log_path: format!("/execute/{}/log", record.id),
        limit: exit.and_then(|exit| exit.status.limit()).map(|limit| limit.to_string()),
        listening_ports: record.ports(),
        extras,
    });
    let head = format!(r#"{{"id":{},"command":"#, encode(&record.id));
    iter::once(head).chain(script(record)).chain([format!(",{}", inside(&status))])
}

/// A command's script as a JSON string.
fn script(record: Arc<Record>) -> impl Iterator<Item = String> {
    let mut done = 0;
    let pieces = iter::from_fn(move || {
        let rest = &record.command[done..];
        let piece = &rest[..rest.floor_char_boundary(SCRIPT_PIECE)];
        done += piece.len();
        (!piece.is_empty()).then(|| inside(&encode(&piece)).into())
    });
    iter::once("\"".into()).chain(pieces).chain(["\"".into()])
}

fn encode(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a reply has no map with keys that are not strings")
}

/// What is between the braces of an object, or the quotes of a string.
fn inside(json: &str) -> &str {
    &json[1..json.len() - 1]
}
