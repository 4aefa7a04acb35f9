//! A sandbox's files.

use std::time::UNIX_EPOCH;

use pyo3::prelude::*;
use wentle::Metadata;

use crate::error::Result;
use crate::operation::Operation;
use crate::ownership::Closable;
use crate::stream::{Reader, Writer};
use crate::values::{Text, bytes};

#[derive(IntoPyObject)]
struct Stat {
    kind: &'static str,
    size: u64,
    mode: u32,
    uid: u32,
    gid: u32,
    links: u32,
    mtime: f64,
}

impl From<Metadata> for Stat {
    fn from(metadata: Metadata) -> Self {
        let Metadata { kind, len, mode, uid, gid, links, modified, .. } = metadata;
        let since = modified.duration_since(UNIX_EPOCH);
        let mtime = since.map_or_else(|before| -before.duration().as_secs_f64(), |after| after.as_secs_f64());
        Self { kind: kind.name(), size: len, mode, uid, gid, links, mtime }
    }
}

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Files(Closable<wentle::Files>);

impl Files {
    /// `owner` is what is said to be closed when these are.
    pub fn new(owner: &'static str, files: wentle::Files) -> Self {
        Self(Closable::new(owner, files))
    }
}

#[pymethods]
impl Files {
    fn close(&self) {
        self.0.close();
    }

    fn as_user(&self, user: &str) -> Result<Self> {
        Ok(Self::new(self.0.name(), self.0.get()?.as_user(user.parse()?)))
    }

    fn read(&self, path: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(files.read(path).await?) })
    }

    fn write(&self, path: Text, data: Vec<u8>) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(files.write(path, data).await?) })
    }

    fn open(&self, path: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(Reader::new(files.open(path).await?)) })
    }

    fn create(&self, path: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(Writer::new(files.create(path).await?)) })
    }

    fn read_dir(&self, path: Text) -> Result<Operation> {
        self.0.operation(|files| async move {
            let entries = files.read_dir(path).await?.into_iter();
            Ok(entries.map(|entry| (bytes(entry.name), Stat::from(entry.metadata))).collect::<Vec<_>>())
        })
    }

    fn stat(&self, path: Text, follow: bool) -> Result<Operation> {
        self.0.operation(|files| async move {
            let metadata =
                if follow { files.metadata(path).await } else { files.symlink_metadata(path).await };
            Ok(Stat::from(metadata?))
        })
    }

    fn set_mode(&self, path: Text, mode: u32) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(files.set_mode(path, mode).await?) })
    }

    fn create_dir_all(&self, path: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(files.create_dir_all(path).await?) })
    }

    fn symlink(&self, target: Text, link: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(files.symlink(target, link).await?) })
    }

    fn read_link(&self, path: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(bytes(files.read_link(path).await?)) })
    }

    fn rename(&self, source: Text, target: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(files.rename(source, target).await?) })
    }

    fn remove_file(&self, path: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(files.remove_file(path).await?) })
    }

    fn remove_dir(&self, path: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(files.remove_dir(path).await?) })
    }

    fn remove_dir_all(&self, path: Text) -> Result<Operation> {
        self.0.operation(|files| async move { Ok(files.remove_dir_all(path).await?) })
    }
}
