//! The git bundles of a sandbox's copy-on-write mounts.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

use crate::values::bytes;

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Bundle(wentle::Bundle);

#[pymethods]
impl Bundle {
    fn describe(&self) -> Description<'_> {
        let wentle::Bundle { path, host_path, refs, namespace, .. } = &self.0;
        Description { path: bytes(path), host_path: host_path.into(), refs, namespace }
    }

    fn data(&self) -> &[u8] {
        &self.0.bytes
    }

    fn fetch_command(&self, file: PathBuf) -> String {
        self.0.fetch_command(&file)
    }
}

#[derive(IntoPyObject)]
struct Description<'a> {
    path: Vec<u8>,
    host_path: OsString,
    refs: &'a [String],
    namespace: &'a str,
}

#[derive(IntoPyObject)]
pub struct Failure {
    path: Vec<u8>,
    host_path: OsString,
    reason: String,
}

pub fn convert(found: wentle::Bundles) -> (Vec<Bundle>, Vec<Failure>) {
    let failure = |it: wentle::BundleFailure| Failure {
        path: bytes(it.path),
        host_path: it.host_path.into(),
        reason: it.reason,
    };
    (found.bundles.into_iter().map(Bundle).collect(), found.failures.into_iter().map(failure).collect())
}
