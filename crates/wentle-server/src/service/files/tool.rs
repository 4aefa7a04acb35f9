//! Running `wentle-files` in a user's sandbox. `guest-tools/wentle-files` describes its requests.
//!
//! It is untrusted. Its output is never parsed or held: it goes to the user who asked, labelled as the host chooses.
//! Its exit status picks one of a few kinds of error, and its message is truncated.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures::{Stream, stream};
use serde::Serialize;
use tokio::io::AsyncReadExt;
use wentle::{Child, Command, ExitStatus, Limit};

use super::handle::SandboxHandle;
use crate::service::error::{Error, ErrorKind, Result};

const PROGRAM: &str = "/usr/bin/wentle-files";

/// How long it may work without output, if the sandbox's own limits allow that long.
const OUTPUT_TIMEOUT: Duration = Duration::from_secs(60);

const CHUNK: usize = 64 << 10;
const MAX_MESSAGE: u64 = 8 << 10;

/// A request in progress. Dropping it kills the guest.
pub struct FileTool {
    child: Child,
    /// A reply outlives its handler, and the sandbox must not be released meanwhile.
    _handle: SandboxHandle,
}

#[derive(Serialize)]
struct Request<T> {
    action: &'static str,
    #[serde(flatten)]
    fields: T,
}

impl FileTool {
    pub fn start(handle: &SandboxHandle, action: &'static str, fields: impl Serialize) -> Result<Self> {
        Self::spawn(handle, handle.sandbox.command(PROGRAM).input(request_line(action, fields)?))
    }

    /// Runs a request that changes a file in place, so that no time limit may stop it halfway. `data` follows the
    /// request.
    pub(super) async fn run_to_end(
        handle: &SandboxHandle,
        action: &'static str,
        fields: impl Serialize,
        data: Vec<u8>,
    ) -> Result<()> {
        let mut input = request_line(action, fields)?;
        input.extend(data);
        let command = handle.sandbox.command(PROGRAM).timeout(None).cpu_time(None).input(input);
        Self::spawn(handle, command)?.read().await.map(drop)
    }

    fn spawn(handle: &SandboxHandle, command: Command) -> Result<Self> {
        Ok(Self { child: command.user(handle.user).current_dir("/").spawn()?, _handle: handle.clone() })
    }

    /// The next piece of its output. The end comes only if it has succeeded.
    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        tokio::time::timeout(OUTPUT_TIMEOUT, self.read()).await.unwrap_or_else(|_| {
            let message = format!("The request took longer than {} seconds", OUTPUT_TIMEOUT.as_secs());
            Err(Error::new(ErrorKind::TimedOut, message))
        })
    }

    /// Waits for the first output, since most errors come before any. A later one is the stream's last item.
    pub async fn into_stream(mut self) -> Result<impl Stream<Item = Result<Bytes>>> {
        let first = self.next().await?;
        Ok(stream::try_unfold((first, self), async |(first, mut tool)| {
            let chunk = match first {
                Some(first) => Some(first),
                None => tool.next().await?,
            };
            Ok(chunk.map(|chunk| (chunk, (None, tool))))
        }))
    }

    async fn read(&mut self) -> Result<Option<Bytes>> {
        let mut chunk = BytesMut::with_capacity(CHUNK);
        if let Some(stdout) = &mut self.child.stdout
            && stdout.read_buf(&mut chunk).await.map_err(Error::internal)? > 0
        {
            return Ok(Some(chunk.freeze()));
        }
        let status = self.child.wait().await;
        if status.success() {
            return Ok(None);
        }
        let mut message = Vec::new();
        if let Some(stderr) = self.child.stderr.take() {
            stderr.take(MAX_MESSAGE).read_to_end(&mut message).await.map_err(Error::internal)?;
        }
        Err(exit_error(status, &String::from_utf8_lossy(&message)))
    }
}

impl Drop for FileTool {
    fn drop(&mut self) {
        self.child.kill();
    }
}

fn request_line(action: &'static str, fields: impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&Request { action, fields }).map_err(Error::internal)?;
    line.push(b'\n');
    Ok(line)
}

fn exit_error(status: ExitStatus, message: &str) -> Error {
    let reached = |kind, limit| Error::new(kind, format!("The request reached the sandbox's {limit}"));
    let kind = match (status.code(), status.limit()) {
        (_, Some(limit @ (Limit::Timeout | Limit::CpuTime))) => {
            return reached(ErrorKind::TimedOut, limit);
        }
        (_, Some(limit @ Limit::Memory)) => return reached(ErrorKind::TooLarge, limit),
        (Some(10), _) => ErrorKind::Invalid,
        (Some(11), _) => ErrorKind::PermissionDenied,
        (Some(12), _) => ErrorKind::NotFound,
        (Some(13), _) => ErrorKind::TooLarge,
        (Some(14), _) => ErrorKind::NotText,
        (Some(15), _) => ErrorKind::Incomparable,
        // The user's own commands can signal it.
        _ => return Error::invalid(format!("{PROGRAM} failed ({status}) {message}").trim_end()),
    };
    Error::new(kind, message.strip_prefix("wentle-files: ").unwrap_or(message).trim_end())
}
