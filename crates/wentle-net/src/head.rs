//! The head of a response, byte for byte. hyper keeps neither the case nor the order of its headers.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// The most that is read before the final head has ended, interim ones included.
pub const MAX_HEAD: usize = 128 << 10;

/// What has been read from a [`RecordedStream`] so far.
#[derive(Clone)]
pub struct Recording(Arc<Mutex<Option<Vec<u8>>>>);

/// A connection whose input is recorded until the head is taken.
pub struct RecordedStream<S> {
    stream: S,
    recording: Recording,
}

pub fn record<S>(stream: S) -> (RecordedStream<S>, Recording) {
    let recording = Recording(Arc::new(Mutex::new(Some(Vec::new()))));
    (RecordedStream { stream, recording: recording.clone() }, recording)
}

impl Recording {
    /// Stops recording, and returns all that was read.
    pub fn finish(&self) -> Vec<u8> {
        self.0.lock().take().unwrap_or_default()
    }
}

/// The first head in `received` that is not an interim one, with the empty line that ends it.
pub fn final_head(mut received: &[u8]) -> &[u8] {
    loop {
        received = received.trim_ascii_start();
        let lines = received.split_inclusive(|byte| *byte == b'\n');
        let fields: usize = lines.take_while(|line| !matches!(*line, b"\n" | b"\r\n")).map(<[u8]>::len).sum();
        let blank = received[fields..].iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let (head, rest) = received.split_at(fields + blank);
        match head.split(|byte| *byte == b' ').filter(|word| !word.is_empty()).nth(1) {
            Some(status) if status.starts_with(b"1") && !status.starts_with(b"101") => received = rest,
            _ => return head,
        }
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for RecordedStream<S> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(cx, buffer))?;
        if let Some(recorded) = &mut *self.recording.0.lock() {
            if recorded.len() > MAX_HEAD {
                return Poll::Ready(Err(io::Error::other("the response's head is too large")));
            }
            recorded.extend_from_slice(&buffer.filled()[start..]);
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for RecordedStream<S> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

#[cfg(test)]
mod tests {
    use super::final_head;

    #[test]
    fn interim_heads_and_the_body_are_left_out() {
        let received = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103\nLink: x\n\nHTTP/1.1 200 OK\r\nETag: 1\r\n\r\n\r\nbody";
        assert_eq!(final_head(received), b"HTTP/1.1 200 OK\r\nETag: 1\r\n\r\n");
    }
}
