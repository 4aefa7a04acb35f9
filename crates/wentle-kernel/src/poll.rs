//! Waiting for any of several descriptors and clocks.

use std::task::Poll;
use std::time::{Duration, Instant};

use wentle_abi::Errno;

use crate::file::{Object, OpenFile};
use crate::wait::{Sleep, Waiter};
use crate::{Fd, Process, Result};

/// A wait this long, such as `sleep infinity`, is not meant to end.
const FOR_EVER: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// Something to wait for.
#[derive(Clone, Copy, Debug)]
pub enum Interest {
    /// A read would not block.
    Read(Fd),
    /// A write would not block.
    Write(Fd),
    /// This moment has come. `None` is a moment too far off to represent.
    Time(Option<Instant>),
}

/// How ready a descriptor is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Readiness {
    /// How many bytes can be moved, where that is known.
    pub bytes: u64,
    /// Whether the other end has closed.
    pub hung_up: bool,
}

impl Process {
    /// Waits until at least one interest is met, and returns those that are, by index.
    pub async fn poll(&self, interests: &[Interest]) -> Result<Vec<(usize, Result<Readiness>)>> {
        let (mut on_input, mut on_output, mut deadline) = (false, false, None::<Instant>);
        let reaches_host = |fd| self.file(fd).is_ok_and(|file| file.reaches_host());
        for interest in interests {
            match *interest {
                Interest::Read(fd) => on_input |= reaches_host(fd),
                Interest::Write(fd) => on_output |= reaches_host(fd),
                Interest::Time(time) => deadline = deadline.into_iter().chain(time).min(),
            }
        }
        let sleep = match (on_output, on_input) {
            (true, _) => Sleep::Awake,
            (_, true) => Sleep::OnInput,
            _ if deadline.is_some_and(|it| it.saturating_duration_since(Instant::now()) < FOR_EVER) => {
                Sleep::OnTimer
            }
            _ => Sleep::Asleep,
        };
        let mut timer = deadline.map(|deadline| self.kernel.scheduler().timer(deadline));
        self.block(sleep, |waiter| {
            let expired = timer.as_mut().is_some_and(|timer| timer.has_expired(waiter.waker));
            let now = expired.then(Instant::now);
            let check = |interest: &Interest| match *interest {
                Interest::Read(fd) => self.file(fd)?.poll_readable(waiter),
                Interest::Write(fd) => self.file(fd)?.poll_writable(waiter),
                Interest::Time(time) if time.is_some() && time <= now => {
                    Poll::Ready(Ok(Readiness::default()))
                }
                Interest::Time(_) => Poll::Pending,
            };
            let met = |(index, outcome)| match outcome {
                Poll::Ready(outcome) => Some((index, outcome)),
                Poll::Pending => None,
            };
            let met: Vec<_> = interests.iter().map(check).enumerate().filter_map(met).collect();
            if met.is_empty() { Poll::Pending } else { Poll::Ready(Ok(met)) }
        })
        .await
    }
}

impl OpenFile {
    fn poll_readable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        match &self.object {
            Object::Pipe { reader, .. } => reader.as_ref().ok_or(Errno::EBADF)?.poll_ready(waiter).map(Ok),
            Object::Terminal(slave) => slave.poll_readable(waiter).map(Ok),
            Object::File { file, offset } => {
                let bytes = file.stat()?.size.saturating_sub(*offset.lock());
                Poll::Ready(Ok(Readiness { bytes, hung_up: false }))
            }
            Object::Directory(_) | Object::Device(..) => Poll::Ready(Ok(Readiness::default())),
        }
    }

    fn poll_writable(&self, waiter: Waiter) -> Poll<Result<Readiness>> {
        match &self.object {
            Object::Pipe { writer, .. } => writer.as_ref().ok_or(Errno::EBADF)?.poll_ready(waiter).map(Ok),
            Object::Terminal(slave) => slave.poll_writable(waiter).map(Ok),
            _ => Poll::Ready(Ok(Readiness::default())),
        }
    }
}
