//! The calls through which a session's shell serves the host.

use wentle_abi::Errno;

use super::io::Buffer;
use crate::Result;
use crate::session::Session;
use crate::thread::Thread;
use crate::wait::Sleep;

impl Thread {
    /// Waits for a request and returns its length. It is taken only if it fits in `buffer`.
    pub async fn session_receive(&self, buffer: &mut impl Buffer) -> Result<usize> {
        let session = self.served_session()?;
        self.block(Sleep::Asleep, |_| session.poll_receive(buffer.bytes())).await
    }

    /// Ends the current request.
    pub fn session_reply(&self, status: u8, answer: &[u8]) -> Result<()> {
        self.served_session()?.reply(status, answer, self.process().charge(answer.len() as u64)?)
    }

    /// Whether the host has cancelled the current request. True once for each cancellation.
    pub fn session_take_cancellation(&self) -> bool {
        self.process().signals.take_cancellation()
    }

    fn served_session(&self) -> Result<&Session> {
        self.host.channel.as_deref().ok_or(Errno::EPERM)
    }
}
