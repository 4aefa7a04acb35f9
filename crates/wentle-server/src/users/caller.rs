//! Who a request is from, and that user's sandbox.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;
use bytes::Bytes;
use wentle::{Files, Sandbox};

use super::{Lease, Resident};
use crate::directory::{self, Start};
use crate::error::{ApiError, ApiResult};
use crate::remembered::Fingerprint;
use crate::state::App;

pub const USER_HEADER: &str = "x-user-id";
pub const SESSION_HEADER: &str = "x-session-id";

/// The longest user or session id, in bytes.
const MAX_ID: usize = 1024;

/// The longest path in a request, in bytes, as on Linux.
const MAX_PATH: usize = 4096;

/// A session's directory counts once for each this many bytes.
const USUAL_DIRECTORY: usize = 256;

/// The pair that a process or a terminal belongs to. An absent header counts as empty.
///
/// As an extractor it checks the key, and makes no sandbox.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    pub user: Bytes,
    pub session: Bytes,
}

impl Owner {
    pub fn from_headers(app: &App, headers: &HeaderMap) -> ApiResult<Self> {
        app.key.check(headers)?;
        let id = |name| match headers.get(name).map_or(&[][..], |value| value.as_bytes()) {
            id if id.len() <= MAX_ID => Ok(Bytes::copy_from_slice(id)),
            _ => Err(ApiError::bad_request(format!("The {name} header is longer than {MAX_ID} bytes"))),
        };
        Ok(Self { user: id(USER_HEADER)?, session: id(SESSION_HEADER)? })
    }

    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of([&self.user, &self.session])
    }
}

impl FromRequestParts<App> for Owner {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        Self::from_headers(app, &parts.headers)
    }
}

/// A request's user, whose sandbox is not released while this or a clone of it exists.
#[derive(Clone)]
pub struct Caller {
    pub app: App,
    pub owner: Owner,
    resident: Arc<Resident>,
    lease: Lease,
}

impl Caller {
    /// Checks the key, and makes the user's sandbox if there is none.
    pub async fn from_headers(app: &App, headers: &HeaderMap) -> ApiResult<Self> {
        let owner = Owner::from_headers(app, headers)?;
        if app.settings.require_user && owner.user.is_empty() {
            return Err(ApiError::bad_request("X-User-Id is required in multi-user mode"));
        }
        let lease = app.users.admit(&owner.user)?;
        let resident = app.users.sandbox(&lease).await?;
        Ok(Self { app: app.clone(), owner, resident, lease })
    }

    pub fn sandbox(&self) -> &Arc<Sandbox> {
        &self.resident.sandbox
    }

    pub fn files(&self) -> Files {
        self.sandbox().files()
    }

    /// What the user has yet to be told of how the sandbox was restored.
    pub fn take_notes(&self) -> Vec<String> {
        self.resident.take_notes()
    }

    pub fn lease(&self) -> &Lease {
        &self.lease
    }

    /// The user's value of type `T`, which is made at its first use and dropped when the sandbox is released.
    pub fn state<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        self.lease.extensions.lock().get_or_insert_default::<Arc<T>>().clone()
    }

    /// The directory in which the sandbox starts.
    pub fn home(&self) -> &str {
        &self.app.home
    }

    /// The session's directory, which is home until it is set.
    pub fn cwd(&self) -> String {
        let remembered = self.app.directories.lock().get(self.owner.fingerprint());
        remembered.unwrap_or_else(|| self.home().into())
    }

    /// Remembers an absolute path as the session's directory. Without a session it does nothing.
    pub fn set_cwd(&self, directory: &str) {
        if !self.owner.session.is_empty() {
            let weight = directory.len().div_ceil(USUAL_DIRECTORY);
            self.app.directories.lock().insert_weighing(self.owner.fingerprint(), directory.into(), weight);
        }
    }

    /// Makes a path absolute, from the session's directory.
    pub fn resolve(&self, path: &str) -> ApiResult<String> {
        Ok(normalise(&self.cwd(), check_length(path)?))
    }

    /// Where a command starts whose request says `path`. The session's directory and home never refuse it.
    pub async fn start_in(&self, path: &str) -> ApiResult<Start> {
        let directory = self.resolve(path)?;
        Ok(match directory == self.home() || directory == self.cwd() {
            true => directory::prepare(&self.files(), &directory).await,
            false => Start { directory, note: None },
        })
    }

    /// Makes a path absolute, from home.
    pub fn resolve_from_home(&self, path: &str) -> ApiResult<String> {
        Ok(normalise(self.home(), check_length(path)?))
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> ApiResult<Self> {
        Self::from_headers(app, &parts.headers).await
    }
}

/// Refuses a path that is too long for any call, before it is copied.
pub fn check_length(path: &str) -> ApiResult<&str> {
    match path.len() {
        ..=MAX_PATH => Ok(path),
        _ => {
            Err(ApiError::bad_request(format!("A path is longer than {MAX_PATH} bytes: File name too long")))
        }
    }
}

/// Joins `path` to the absolute `base`, and removes `.` and `..` as text, without looking at links.
pub fn normalise(base: &str, path: &str) -> String {
    let base = if path.starts_with('/') { "" } else { base };
    let mut names = Vec::new();
    for name in base.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
    }
    format!("/{}", names.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_normalised_as_text() {
        let paths = ["", "b/./c/", "../../..", "/x//y/../z", "~"];
        assert_eq!(paths.map(|path| normalise("/a", path)), ["/a", "/a/b/c", "/", "/x/z", "/a/~"]);
    }
}
