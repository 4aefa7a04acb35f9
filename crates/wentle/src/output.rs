//! Running a command to completion.

use std::borrow::Cow;
use std::future::poll_fn;
use std::task::{Context, Poll};

use wentle_kernel as kernel;

use crate::stream::{MAX_BUFFERED, Source};
use crate::{Child, Error, ExitStatus, Log, Result};

/// All that a command wrote, and how it ended. After a timeout or another limit, it is the output so far.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output, or all that its terminal showed.
    pub stdout: Vec<u8>,
    /// Its standard error.
    pub stderr: Vec<u8>,
    /// If it left processes in the background that can still write: what they write from now on, both streams
    /// together. Dropping this discards that, and does not disturb them.
    pub later: Option<Log>,
}

struct Capture {
    /// Until its last writer closes.
    source: Option<Source>,
    bytes: Vec<u8>,
}

impl Capture {
    /// Takes what is there. Returns whether it stopped only to let others run.
    fn drain(&mut self, cx: &Context) -> bool {
        let enough = self.bytes.len() + MAX_BUFFERED;
        while self.bytes.len() < enough {
            match self.source.as_ref().map(|source| source.poll_append(cx, &mut self.bytes)) {
                None | Some(Poll::Pending) => return false,
                Some(Poll::Ready(0)) => self.source = None,
                Some(Poll::Ready(_)) => {}
            }
        }
        true
    }
}

impl Output {
    /// Its standard output as text, with U+FFFD for what is not UTF-8.
    pub fn stdout_text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stdout)
    }

    /// Its standard error as text, with U+FFFD for what is not UTF-8.
    pub fn stderr_text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.stderr)
    }

    /// Its standard output if it succeeded, and otherwise [`Error::Utility`].
    pub fn into_stdout(self) -> Result<Vec<u8>> {
        match self.status.success() {
            true => Ok(self.stdout),
            false => {
                Err(Error::Utility { status: self.status, message: self.stderr_text().trim_end().into() })
            }
        }
    }

    /// Why one of Wentle's own programs failed, as a short line that is safe to show.
    pub(crate) fn failure_reason(&self) -> String {
        let errors = self.stderr_text();
        match errors.lines().rev().find_map(|line| line.strip_prefix("fatal: ")) {
            Some(line) => line.chars().filter(|it| !it.is_control()).take(300).collect(),
            None => self.status.to_string(),
        }
    }

    pub(crate) async fn collect(mut child: Child, max_output: usize, log_capacity: usize) -> Self {
        let guard = child.kill_on_drop();
        if let Some(mut stdin) = child.stdin.take() {
            _ = stdin.close().await;
        }
        let outputs = [child.stdout.take(), child.stderr.take(), child.echo.take()];
        let mut captures =
            outputs.map(|output| Capture { source: output.map(|it| it.source), bytes: Vec::new() });

        poll_fn(|cx| {
            // Asked first, so that whatever was written before the exit is there to be read.
            let exit = child.poll_exit(cx);
            for index in 0..captures.len() {
                if captures[index].drain(cx) {
                    cx.waker().wake_by_ref();
                }
                let total: usize = captures.iter().map(|capture| capture.bytes.len()).sum();
                if total > max_output {
                    let bytes = &mut captures[index].bytes;
                    bytes.truncate(bytes.len() - (total - max_output));
                    child.job.expire(kernel::Limit::Output);
                }
            }
            exit
        })
        .await;
        // Asked again, since the last bytes may have been the ones that passed the limit.
        let status = child.wait().await;

        guard.disarm();
        let open: Vec<_> = captures.iter_mut().filter_map(|capture| capture.source.take()).collect();
        let later = (!open.is_empty()).then(|| Log::new(child.handle(), open, log_capacity));
        let [stdout, stderr, _echo] = captures.map(|capture| capture.bytes);
        Self { status, stdout, stderr, later }
    }
}
