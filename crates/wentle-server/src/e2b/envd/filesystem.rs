//! The service `filesystem.Filesystem`, apart from watching.

use std::io::ErrorKind;
use std::path::Path;

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};
use wentle::FileKind;

use super::access::Access;
use super::entries::Entry;
use super::tree::{Tree, take_room};
use crate::e2b::fault::{Fault, Result};
use crate::http::pieces;
use crate::service::io_kind;
use crate::service::path::{normalise, split};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct At {
    path: String,
    /// Of a listing. 0 counts as 1.
    depth: u32,
}

#[derive(Deserialize)]
pub struct Move {
    source: String,
    destination: String,
}

pub async fn stat(access: Access, request: At) -> Result<Json<Value>> {
    reply_with(&access, access.resolve(&request.path)?).await
}

pub async fn list(access: Access, request: At) -> Result<Response> {
    let (top, files, mut entries) = (access.resolve(&request.path)?, access.files(), Vec::new());
    let Tree { entries: found, mut room } = Tree::read(&access, &top, request.depth).await?;
    for (path, metadata) in found {
        let entry = Entry::new(&files, normalise(&top, &path.to_string_lossy()), metadata).await;
        room.merge(take_room(room.semaphore(), entry.extra_size(), &top)?);
        entries.push(entry);
    }
    let items = entries.into_iter().enumerate().map(move |(index, entry)| {
        let _keeps_its_room = &room;
        format!("{}{}", if index == 0 { "" } else { "," }, entry.to_json())
    });
    let text = [r#"{"entries":["#.to_owned()].into_iter().chain(items).chain(["]}".to_owned()]);
    Ok(pieces::send(access.admission, "application/json", text))
}

pub async fn make_directory(access: Access, request: At) -> Result<Json<Value>> {
    let (path, files) = (access.resolve(&request.path)?, access.files());
    if files.metadata(&path).await.is_ok_and(|found| found.kind == FileKind::Directory) {
        return Err(Fault::new(StatusCode::CONFLICT, format!("directory already exists: {path}")));
    }
    files.create_dir_all(&path).await?;
    access.sandbox.save_changes().await?;
    reply_with(&access, path).await
}

/// Replaces what is at the destination, and makes the directories above it.
pub async fn rename(access: Access, request: Move) -> Result<Json<Value>> {
    let (source, destination) = (removable(&access, &request.source)?, access.resolve(&request.destination)?);
    let files = access.files();
    files.symlink_metadata(&source).await?;
    files.create_dir_all(split(&destination).0).await?;
    match files.rename(&source, &destination).await {
        Err(error) if io_kind(&error) == Some(ErrorKind::CrossesDevices) => {
            let mv =
                access.sandbox.caller.sandbox().command("/usr/bin/mv").user(access.user).current_dir("/");
            mv.args(["-fT", "--", &source, &destination])
                .max_output(1 << 20)
                .output()
                .await?
                .into_stdout()?;
        }
        outcome => outcome?,
    }
    access.sandbox.save_changes().await?;
    reply_with(&access, destination).await
}

/// Removes a file or a whole tree, if there is one.
pub async fn remove(access: Access, request: At) -> Result<Json<Value>> {
    match access.files().remove_dir_all(removable(&access, &request.path)?).await {
        Err(error) if io_kind(&error) == Some(ErrorKind::NotFound) => {}
        outcome => outcome?,
    }
    access.sandbox.save_changes().await?;
    Ok(Json(json!({})))
}

/// An empty path stands for home, so a bug in a client would delete everything.
fn removable(access: &Access, path: &str) -> Result<String> {
    let absolute = access.resolve(path)?;
    match path.is_empty() || Path::new(&absolute).parent().is_none() {
        true => Err(Fault::invalid(format!("The path '{path}' stands for {absolute}, which must stay"))),
        false => Ok(absolute),
    }
}

async fn reply_with(access: &Access, path: String) -> Result<Json<Value>> {
    Ok(Json(json!({ "entry": Entry::find(&access.files(), path).await?.to_json() })))
}
