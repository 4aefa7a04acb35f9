//! The work in a sandbox's mounts: changes, patches, bundles, and the repositories that are concealed.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use napi::bindgen_prelude::Buffer;
use napi_derive::napi;
use wentle::{ChangeKind, Error, LeftOutReason, Limit, PatchReport};

use crate::operation::{Operation, blocking};
use crate::values::text;

/// The most that is spelled out in memory. A file that is nearly all holes can be far larger than any limit.
const MAX_READ: usize = 64 << 20;

#[napi(object, object_from_js = false)]
pub struct Change {
    pub path: String,
    pub host_path: String,
    pub kind: &'static str,
    pub file_kind: &'static str,
    pub is_conflict: bool,
}

impl From<wentle::Change> for Change {
    fn from(wentle::Change { path, host_path, kind, file_kind, is_conflict, .. }: wentle::Change) -> Self {
        let kind = match kind {
            ChangeKind::Added => "added",
            ChangeKind::Deleted => "deleted",
            _ => "modified",
        };
        Self { path: text(path), host_path: text(host_path), kind, file_kind: file_kind.name(), is_conflict }
    }
}

pub fn changes(changes: Vec<wentle::Change>) -> Vec<Change> {
    changes.into_iter().map(Change::from).collect()
}

#[napi(object, object_from_js = false)]
pub struct Patch {
    pub data: Buffer,
    pub omitted: Vec<Change>,
    pub conflicts: Vec<Change>,
    pub left_out: Vec<LeftOut>,
}

impl From<(Vec<u8>, PatchReport)> for Patch {
    fn from((data, report): (Vec<u8>, PatchReport)) -> Self {
        let left_out = report.left_out.into_iter().map(LeftOut::from).collect();
        Self {
            data: data.into(),
            omitted: changes(report.omitted),
            conflicts: changes(report.conflicts),
            left_out,
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct LeftOut {
    pub change: Change,
    pub reason: &'static str,
    pub explanation: String,
    pub contents: Option<FileContents>,
    pub host_contents: Option<FileContents>,
}

impl From<wentle::LeftOut> for LeftOut {
    fn from(wentle::LeftOut { change, reason, contents, host_contents, .. }: wentle::LeftOut) -> Self {
        let [contents, host_contents] =
            [contents, host_contents].map(|it| it.map(Arc::new).map(FileContents));
        let explanation = format!("{:?} {reason}", change.path);
        let reason = match reason {
            LeftOutReason::Conflict => "conflict",
            LeftOutReason::Hidden => "hidden",
            _ => "unfit",
        };
        Self { change: change.into(), reason, explanation, contents, host_contents }
    }
}

#[napi]
pub struct FileContents(Arc<wentle::FileContents>);

#[napi]
impl FileContents {
    #[napi]
    pub fn read(&self) -> Operation {
        let contents = self.0.clone();
        let read = blocking(move || Ok(contents.to_vec(MAX_READ).ok_or(Error::Limit(Limit::Output))?));
        Operation::new(async { read.await.map(Buffer::from) })
    }

    #[napi]
    pub fn save(&self, path: PathBuf) -> Operation {
        let contents = self.0.clone();
        Operation::new(blocking(move || {
            let saved = File::create(&path).and_then(|file| contents.write_to(&file));
            Ok(saved.map_err(|cause| Error::HostFile { path, cause })?)
        }))
    }
}

#[napi(object, object_from_js = false)]
pub struct Bundles {
    pub bundles: Vec<(Bundle, Fetch)>,
    pub failures: Vec<BundleFailure>,
}

#[napi(object, object_from_js = false)]
pub struct Bundle {
    pub path: String,
    pub host_path: String,
    pub refs: Vec<String>,
    pub namespace: String,
    pub data: Buffer,
}

#[napi(object, object_from_js = false)]
pub struct BundleFailure {
    pub path: String,
    pub host_path: String,
    pub reason: String,
}

impl From<wentle::Bundles> for Bundles {
    fn from(found: wentle::Bundles) -> Self {
        let bundle = |mut it: wentle::Bundle| {
            let (path, host_path, data) =
                (text(&it.path), text(&it.host_path), std::mem::take(&mut it.bytes).into());
            (
                Bundle { path, host_path, refs: it.refs.clone(), namespace: it.namespace.clone(), data },
                Fetch(it),
            )
        };
        let failure = |it: wentle::BundleFailure| BundleFailure {
            path: text(it.path),
            host_path: text(it.host_path),
            reason: it.reason,
        };
        Self {
            bundles: found.bundles.into_iter().map(bundle).collect(),
            failures: found.failures.into_iter().map(failure).collect(),
        }
    }
}

/// A bundle without its bytes.
#[napi]
pub struct Fetch(wentle::Bundle);

#[napi]
impl Fetch {
    #[napi]
    pub fn command(&self, file: PathBuf) -> String {
        self.0.fetch_command(&file)
    }
}

#[napi(object, object_from_js = false, use_nullable = true)]
pub struct HiddenHistory {
    pub explanation: String,
    pub path: String,
    pub host_path: String,
    pub hidden_file: Option<String>,
}

impl From<wentle::HiddenHistory> for HiddenHistory {
    fn from(history: wentle::HiddenHistory) -> Self {
        Self {
            explanation: history.to_string(),
            path: text(history.path),
            host_path: text(history.host_path),
            hidden_file: history.hidden_file.map(text),
        }
    }
}
