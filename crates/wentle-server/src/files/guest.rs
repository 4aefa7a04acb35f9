//! Running `wentle-files` in a user's sandbox. `guest-tools/wentle-files` describes its requests.
//!
//! The host believes nothing of it. Its output is never parsed or held: it goes to the user who asked, under a
//! media type that the host chose. Its status picks one of a few refusals, and its message is cut short.

use std::io;
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use bytes::{Bytes, BytesMut};
use futures::stream;
use serde::Serialize;
use tokio::io::AsyncReadExt;
use wentle::{Child, Command, ExitStatus, Limit};

use super::Site;
use super::download::inert;
use crate::error::{ApiError, ApiResult};
use crate::users::Caller;

const PROGRAM: &str = "/usr/bin/wentle-files";

/// How long it may work without output, if the sandbox's own limits allow that long.
const PATIENCE: Duration = Duration::from_secs(60);

const CHUNK: usize = 64 << 10;
const MAX_MESSAGE: u64 = 8 << 10;

/// A request in progress. Dropping it kills the guest.
pub struct Guest {
    child: Child,
    /// A reply outlives its handler, and the sandbox must not be released meanwhile.
    _site: Site,
}

#[derive(Serialize)]
struct Request<T> {
    action: &'static str,
    #[serde(flatten)]
    fields: T,
}

/// Runs a request whose output is a reply in JSON.
pub async fn ask(caller: &Caller, action: &'static str, fields: impl Serialize) -> ApiResult<Response> {
    Ok(inert("application/json", Guest::start(&Site::of(caller), action, fields)?.into_body().await?))
}

impl Guest {
    pub fn start(site: &Site, action: &'static str, fields: impl Serialize) -> ApiResult<Self> {
        Self::spawn(site, site.sandbox.command(PROGRAM).input(line(action, fields)?))
    }

    /// Runs a request that changes a file in place, so that no time limit may stop it halfway. `data` follows the request.
    pub async fn run_to_end(
        site: &Site,
        action: &'static str,
        fields: impl Serialize,
        data: Vec<u8>,
    ) -> ApiResult<()> {
        let mut input = line(action, fields)?;
        input.extend(data);
        let command = site.sandbox.command(PROGRAM).timeout(None).cpu_time(None).input(input);
        Self::spawn(site, command)?.read().await.map(drop)
    }

    fn spawn(site: &Site, command: Command) -> ApiResult<Self> {
        Ok(Self { child: command.current_dir("/").spawn()?, _site: site.clone() })
    }

    /// The next piece of its output. The end comes only if it has succeeded.
    pub async fn next(&mut self) -> ApiResult<Option<Bytes>> {
        tokio::time::timeout(PATIENCE, self.read()).await.unwrap_or_else(|_| {
            let detail = format!("The request took longer than {} seconds", PATIENCE.as_secs());
            Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, detail))
        })
    }

    /// Waits for the first output, since a refusal comes before any. A later failure breaks the connection, so that
    /// a part is never taken for the whole.
    pub async fn into_body(mut self) -> ApiResult<Body> {
        let first = self.next().await?;
        let chunks = stream::try_unfold((first, self), async |(first, mut guest)| {
            let chunk = match first {
                Some(first) => Some(first),
                None => guest.next().await.map_err(|error| io::Error::other(error.detail.to_string()))?,
            };
            io::Result::Ok(chunk.map(|chunk| (chunk, (None, guest))))
        });
        Ok(Body::from_stream(chunks))
    }

    async fn read(&mut self) -> ApiResult<Option<Bytes>> {
        let mut chunk = BytesMut::with_capacity(CHUNK);
        if let Some(stdout) = &mut self.child.stdout
            && stdout.read_buf(&mut chunk).await.map_err(ApiError::internal)? > 0
        {
            return Ok(Some(chunk.freeze()));
        }
        let status = self.child.wait().await;
        if status.success() {
            return Ok(None);
        }
        let mut message = Vec::new();
        if let Some(stderr) = self.child.stderr.take() {
            stderr.take(MAX_MESSAGE).read_to_end(&mut message).await.map_err(ApiError::internal)?;
        }
        Err(refusal(status, &String::from_utf8_lossy(&message)))
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.child.kill();
    }
}

fn line(action: &'static str, fields: impl Serialize) -> ApiResult<Vec<u8>> {
    let mut line = serde_json::to_vec(&Request { action, fields }).map_err(ApiError::internal)?;
    line.push(b'\n');
    Ok(line)
}

fn refusal(status: ExitStatus, message: &str) -> ApiError {
    let reached = |code, limit| ApiError::new(code, format!("The request reached the sandbox's {limit}"));
    let code = match (status.code(), status.limit()) {
        (_, Some(limit @ (Limit::Timeout | Limit::CpuTime))) => {
            return reached(StatusCode::REQUEST_TIMEOUT, limit);
        }
        (_, Some(limit @ Limit::Memory)) => return reached(StatusCode::PAYLOAD_TOO_LARGE, limit),
        (Some(10), _) => StatusCode::BAD_REQUEST,
        (Some(11), _) => StatusCode::FORBIDDEN,
        (Some(12), _) => StatusCode::NOT_FOUND,
        (Some(13), _) => StatusCode::PAYLOAD_TOO_LARGE,
        (Some(14), _) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
        (Some(15), _) => StatusCode::UNPROCESSABLE_ENTITY,
        // The user's own commands can signal it.
        _ => return ApiError::bad_request(format!("{PROGRAM} failed ({status}) {message}").trim_end()),
    };
    ApiError::new(code, message.strip_prefix("wentle-files: ").unwrap_or(message).trim_end())
}
