//! What a sandbox has changed in its copy-on-write mounts, and what a patch of that lacks.

use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;

use pyo3::prelude::*;
use wentle::{ChangeKind, Error, LeftOutReason};

use crate::error::{Failure, Result};
use crate::values::bytes;

/// The most that is spelled out in memory. A file that is nearly all holes can be far larger than any limit.
const MAX_READ: usize = 64 << 20;

#[derive(IntoPyObject)]
pub struct Change {
    path: Vec<u8>,
    host_path: OsString,
    kind: &'static str,
    file_kind: &'static str,
    is_conflict: bool,
}

impl From<wentle::Change> for Change {
    fn from(change: wentle::Change) -> Self {
        Self {
            path: bytes(change.path),
            host_path: change.host_path.into(),
            kind: match change.kind {
                ChangeKind::Added => "added",
                ChangeKind::Deleted => "deleted",
                _ => "modified",
            },
            file_kind: change.file_kind.name(),
            is_conflict: change.is_conflict,
        }
    }
}

pub fn changes(changes: Vec<wentle::Change>) -> Vec<Change> {
    changes.into_iter().map(Change::from).collect()
}

#[derive(IntoPyObject)]
pub struct LeftOut {
    change: Change,
    reason: &'static str,
    explanation: String,
    contents: Option<FileContents>,
    host_contents: Option<FileContents>,
}

impl From<wentle::LeftOut> for LeftOut {
    fn from(left_out: wentle::LeftOut) -> Self {
        Self {
            reason: match left_out.reason {
                LeftOutReason::Conflict => "conflict",
                LeftOutReason::Hidden => "hidden",
                _ => "unfit",
            },
            explanation: format!("{:?} {}", left_out.change.path, left_out.reason),
            change: left_out.change.into(),
            contents: left_out.contents.map(FileContents),
            host_contents: left_out.host_contents.map(FileContents),
        }
    }
}

#[pyclass(frozen, module = "wentle._wentle")]
pub struct FileContents(wentle::FileContents);

#[pymethods]
impl FileContents {
    fn read(&self, py: Python) -> Result<Vec<u8>> {
        py.detach(|| self.0.to_vec(MAX_READ).ok_or(Failure::TooLong(MAX_READ)))
    }

    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        let saved = py.detach(|| self.0.write_to(&File::create(&path)?));
        Ok(saved.map_err(|cause| Error::HostFile { path, cause })?)
    }
}
