//! A sandbox's files.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::time::UNIX_EPOCH;

use napi::bindgen_prelude::{Buffer, ToNapiValue};
use napi_derive::napi;
use wentle::{Metadata, User};

use crate::closable::Closable;
use crate::error::Result;
use crate::operation::Operation;
use crate::stream::{Reader, Writer};
use crate::values::{Data, bytes, milliseconds, text};

#[napi(object, object_from_js = false)]
pub struct Stat {
    pub kind: &'static str,
    pub size: f64,
    pub mode: u32,
    pub uid: u32,
    pub gid: u32,
    pub nlink: u32,
    pub mtime_ms: f64,
}

impl From<Metadata> for Stat {
    fn from(Metadata { kind, len, mode, uid, gid, links, modified, .. }: Metadata) -> Self {
        let since = modified.duration_since(UNIX_EPOCH);
        let mtime_ms = since.map_or_else(|before| -milliseconds(before.duration()), milliseconds);
        Self { kind: kind.name(), size: len as f64, mode, uid, gid, nlink: links, mtime_ms }
    }
}

#[napi]
pub struct Files {
    files: Closable<wentle::Files>,
    /// In place of theirs. It is applied late, so that closing them closes these too.
    user: Option<User>,
}

impl Files {
    pub(crate) fn new(files: Closable<wentle::Files>) -> Self {
        Self { files, user: None }
    }

    fn operation<V: ToNapiValue + 'static>(
        &self,
        work: impl AsyncFnOnce(&wentle::Files) -> wentle::Result<V> + 'static,
    ) -> Result<Operation> {
        let user = self.user;
        self.files
            .operation(|files| async move { Ok(work(&files.as_user(user.unwrap_or(files.user()))).await?) })
    }
}

#[napi]
impl Files {
    #[napi]
    pub fn close(&self) {
        self.files.close();
    }

    #[napi]
    pub fn as_user(&self, name: String) -> Result<Self> {
        Ok(Self { files: self.files.clone(), user: Some(name.parse()?) })
    }

    #[napi]
    pub fn read(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.read(path).await.map(Buffer::from))
    }

    #[napi]
    pub fn write(&self, path: OsString, data: Data) -> Result<Operation> {
        let data = bytes(data);
        self.operation(async |files| files.write(path, data).await)
    }

    #[napi]
    pub fn open(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.open(path).await.map(Reader::new))
    }

    #[napi]
    pub fn create(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.create(path).await.map(Writer::new))
    }

    #[napi]
    pub fn read_dir(&self, path: OsString) -> Result<Operation> {
        let convert = |it: wentle::DirEntry| (Buffer::from(it.name.into_vec()), Stat::from(it.metadata));
        self.operation(async move |files| {
            Ok(Vec::from_iter(files.read_dir(path).await?.into_iter().map(convert)))
        })
    }

    #[napi]
    pub fn stat(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.metadata(path).await.map(Stat::from))
    }

    #[napi]
    pub fn lstat(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.symlink_metadata(path).await.map(Stat::from))
    }

    #[napi]
    pub fn set_mode(&self, path: OsString, mode: u32) -> Result<Operation> {
        self.operation(async move |files| files.set_mode(path, mode).await)
    }

    #[napi]
    pub fn create_dir_all(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.create_dir_all(path).await)
    }

    #[napi]
    pub fn symlink(&self, target: OsString, link: OsString) -> Result<Operation> {
        self.operation(async |files| files.symlink(target, link).await)
    }

    #[napi]
    pub fn read_link(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.read_link(path).await.map(text))
    }

    #[napi]
    pub fn rename(&self, source: OsString, target: OsString) -> Result<Operation> {
        self.operation(async |files| files.rename(source, target).await)
    }

    #[napi]
    pub fn remove_file(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.remove_file(path).await)
    }

    #[napi]
    pub fn remove_dir(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.remove_dir(path).await)
    }

    #[napi]
    pub fn remove_dir_all(&self, path: OsString) -> Result<Operation> {
        self.operation(async |files| files.remove_dir_all(path).await)
    }
}
