//! `/files`: reading and writing whole files, as streams.

use axum::Json;
use axum::body::Body;
use axum::extract::Request;
use axum::http::Method;
use axum::http::header::{CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use bytes::{Bytes, BytesMut};
use futures::{Stream, TryStreamExt};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use wentle::{ExtendedAttributes, FileKind, Stdio};

use super::access::{Access, FileQuery};
use super::metadata;
use crate::e2b::fault::{Fault, Result};
use crate::e2b::{header, parse_query};
use crate::http::{form, proxy};
use crate::service::files::{self, Draft, SandboxHandle};
use crate::service::path::split;

const CHUNK: usize = 64 << 10;

/// The most files in a form.
const MAX_FILES: usize = 10_000;

pub async fn serve(access: Access, request: Request) -> Response {
    let outcome = async {
        let path = parse_query::<FileQuery>(request.uri())?.path.filter(|path| !path.is_empty());
        match *request.method() {
            Method::GET => download(access, &path.ok_or_else(no_path)?).await,
            Method::POST => upload(access, path, request).await.map(IntoResponse::into_response),
            _ => Err(super::unknown(&request)),
        }
    };
    outcome.await.into_response()
}

async fn download(access: Access, path: &str) -> Result<Response> {
    let path = access.resolve(path)?;
    if access.files().metadata(&path).await?.kind != FileKind::File {
        return Err(Fault::invalid(format!("{path} is not a regular file")));
    }
    let (chunks, length) = files::stream(handle(&access), &path).await?;
    let media_type = mime_guess::from_path(&path).first_raw().unwrap_or("application/octet-stream");
    let headers = [
        (CONTENT_TYPE, media_type),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CONTENT_SECURITY_POLICY, proxy::NO_ORIGIN),
    ];
    let mut response = (headers, Body::from_stream(chunks)).into_response();
    response.headers_mut().extend(length.map(|length| (CONTENT_LENGTH, length.into())));
    Ok(response)
}

/// Each file is replaced whole or not at all.
async fn upload(access: Access, path: Option<String>, request: Request) -> Result<Json<Value>> {
    let attributes = metadata::from_headers(request.headers())?;
    let (handle, is_form) = (handle(&access), form::is_multipart(&request));
    let is_gzip = match header(request.headers(), "content-encoding") {
        None | Some("identity") => false,
        Some("gzip") if !is_form => true,
        Some(other) => return Err(Fault::unsupported(format!("this upload in the encoding {other}"))),
    };
    let paths = if is_form {
        save_form(&access, &handle, path, &attributes, request).await?
    } else {
        let mut draft = Draft::begin(&handle, &access.resolve(&path.ok_or_else(no_path)?)?).await?;
        let unreadable = |error| Fault::invalid(format!("Cannot read the body: {error}"));
        let mut chunks = request.into_body().into_data_stream().map_err(unreadable);
        if is_gzip {
            decompress(&access, &mut chunks, &mut draft).await?;
        } else {
            while let Some(chunk) = chunks.try_next().await? {
                draft.write(&chunk).await?;
            }
        }
        vec![save(&handle, draft, &attributes).await?]
    };
    access.sandbox.save_changes().await?;
    let metadata = metadata::among(&attributes);
    let describe =
        |path: &String| json!({ "name": split(path).1, "type": "file", "path": path, "metadata": metadata });
    Ok(Json(paths.iter().map(describe).collect()))
}

/// Returns the file's path.
async fn save(handle: &SandboxHandle, draft: Draft, attributes: &ExtendedAttributes) -> Result<String> {
    let guard = handle.lock_writes().await;
    draft.replace_attributes(metadata::PREFIX, attributes).await?;
    Ok(draft.save(guard).await?.path)
}

/// Returns the files' paths. Without `path`, each field's file name is one.
async fn save_form(
    access: &Access,
    handle: &SandboxHandle,
    path: Option<String>,
    attributes: &ExtendedAttributes,
    request: Request,
) -> Result<Vec<String>> {
    let ((mut form, buffered), mut saved) = (form::open(&access.admission, request).await?, Vec::new());
    while let Some(mut field) = buffered.next_field(&mut form).await? {
        if field.name() != Some("file") {
            while buffered.next_chunk(&mut field).await?.is_some() {}
            continue;
        }
        if saved.len() == MAX_FILES {
            return Err(Fault::invalid(format!("Only the first {MAX_FILES} files were written")));
        }
        let name = path.as_deref().or(field.file_name()).ok_or_else(no_path)?;
        let mut draft = Draft::begin(handle, &access.resolve(name)?).await?;
        while let Some(chunk) = buffered.next_chunk(&mut field).await? {
            draft.write(&chunk).await?;
        }
        saved.push(save(handle, draft, attributes).await?);
    }
    Ok(saved)
}

/// The sandbox's own `gzip` does that, under its limits.
async fn decompress(
    access: &Access,
    chunks: &mut (impl Stream<Item = Result<Bytes>> + Unpin),
    draft: &mut Draft,
) -> Result<()> {
    let gzip = access.sandbox.caller.sandbox().command("/usr/bin/gzip").arg("-dc").current_dir("/");
    let mut gzip = gzip.stdin(Stdio::Piped).stderr(Stdio::Null).spawn()?;
    let (Some(mut input), Some(mut output)) = (gzip.stdin.take(), gzip.stdout.take()) else {
        unreachable!("both are piped");
    };
    let feed = async move {
        while let Some(chunk) = chunks.try_next().await?
            && input.send(&chunk).await.is_ok()
        {}
        Ok::<_, Fault>(())
    };
    let drain = async move {
        let mut chunk = BytesMut::with_capacity(CHUNK);
        while output.read_buf(&mut chunk).await.is_ok_and(|count| count > 0) {
            draft.write(&chunk).await?;
            chunk.clear();
        }
        Ok(())
    };
    tokio::try_join!(feed, drain)?;
    match gzip.wait().await {
        status if status.success() => Ok(()),
        status => Err(Fault::invalid(format!("The body cannot be decompressed: gzip ended with {status}"))),
    }
}

fn handle(access: &Access) -> SandboxHandle {
    SandboxHandle::of(&access.sandbox.caller).with_user(access.user)
}

fn no_path() -> Fault {
    Fault::invalid("The query needs a path")
}
