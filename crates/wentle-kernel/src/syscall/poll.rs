//! Waiting for any of several descriptors and clocks.

use std::task::Poll;
use std::time::Instant;

use crate::file::FileKind;
use crate::thread::Thread;
use crate::wait::{Readiness, Sleep};
use crate::{Fd, Result};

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

impl Thread {
    /// Waits until at least one interest is met, and returns those that are, by index.
    pub async fn poll(&self, interests: &[Interest]) -> Result<Vec<(usize, Result<Readiness>)>> {
        let process = self.process();
        let (mut on_input, mut on_output, mut deadline) = (false, false, None::<Instant>);
        let reaches_host = |fd| process.file(fd).is_ok_and(|file| file.kind.reaches_host());
        for interest in interests {
            match *interest {
                Interest::Read(fd) => on_input |= reaches_host(fd),
                Interest::Write(fd) => on_output |= reaches_host(fd),
                Interest::Time(time) => deadline = deadline.into_iter().chain(time).min(),
            }
        }
        let any = |holds: fn(&dyn FileKind) -> bool| {
            interests.iter().any(|interest| match *interest {
                Interest::Read(fd) | Interest::Write(fd) => {
                    process.file(fd).is_ok_and(|file| holds(&*file.kind))
                }
                Interest::Time(_) => false,
            })
        };
        let sleep = match (on_output, on_input) {
            (true, _) => Sleep::Awake,
            // A server is running, also if it would take input.
            (_, true) if !any(FileKind::is_listening) => Sleep::OnInput,
            _ if any(FileKind::is_served_by_host) => Sleep::Awake,
            _ => Sleep::until(deadline),
        };
        let mut timer = deadline.map(|deadline| process.kernel.scheduler().timer(deadline));
        self.block(sleep, |waiter| {
            let expired = timer.as_mut().is_some_and(|timer| timer.has_expired(waiter.waker));
            let now = expired.then(Instant::now);
            let check = |interest: &Interest| match *interest {
                Interest::Read(fd) => process.file(fd)?.kind.poll_readable(waiter),
                Interest::Write(fd) => process.file(fd)?.kind.poll_writable(waiter),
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
