//! A terminal's output, on its way to any number of clients.
//!
//! The buffer keeps a backlog for those who come late. The shell runs at the pace of the quickest reader, and the
//! others may fall behind it by [`MAX_LAG`] before they miss anything.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tokio::sync::watch;

/// How far the shell gets ahead of the quickest reader, and the most that a reader takes at once.
const WINDOW: u64 = 64 << 10;

/// The most output that is kept for a reader.
const MAX_LAG: u64 = 8 << 20;

/// A clone is another handle to the same buffer.
#[derive(Clone)]
pub struct OutputBuffer(watch::Sender<State>);

#[derive(Default)]
struct State {
    bytes: VecDeque<u8>,
    /// The offset of the first of `bytes`.
    start: u64,
    /// How much is kept even when every reader has had it.
    backlog: u64,
    /// The offset that each reader is at, by its number.
    readers: BTreeMap<u64, u64>,
    /// Whether the readers have kept the shell waiting for too long, and none has caught up since.
    readers_stalled: bool,
    has_ended: bool,
}

/// One client's position in a buffer.
pub struct Reader {
    buffer: OutputBuffer,
    number: u64,
}

impl OutputBuffer {
    pub fn new(backlog: u64) -> Self {
        Self(watch::Sender::new(State { backlog, ..State::default() }))
    }

    /// A reader that starts with the backlog.
    pub fn reader(&self) -> Reader {
        let number = self.change(|state| {
            let number = state.readers.last_key_value().map_or(0, |(last, _)| last + 1);
            state.readers.insert(number, state.start_of_last(state.backlog));
            number
        });
        Reader { buffer: self.clone(), number }
    }

    pub fn push(&self, bytes: &[u8]) {
        self.change(|state| {
            state.bytes.extend(bytes);
            state.trim();
        });
    }

    pub fn end(&self) {
        self.change(|state| state.has_ended = true);
    }

    /// Waits until the quickest reader is ready for more. Once that has taken longer than `timeout`, the readers
    /// are not waited for again until one of them catches up.
    pub async fn wait_for_room(&self, timeout: Duration) {
        let mut changes = self.0.subscribe();
        let room = changes.wait_for(|state| state.readers_stalled || state.has_room());
        if tokio::time::timeout(timeout, room).await.is_err() {
            self.change(|state| state.readers_stalled = true);
        }
    }

    /// Up to `count` of the latest bytes.
    pub fn last(&self, count: u64) -> Vec<u8> {
        let state = self.0.borrow();
        state.copy(state.start_of_last(count), state.end())
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = None;
        self.0.send_modify(|state| {
            result = Some(change(state));
            state.readers_stalled &= !state.has_room();
        });
        result.expect("send_modify calls its argument")
    }
}

impl State {
    fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    fn has_room(&self) -> bool {
        self.readers.values().max().is_none_or(|quickest| self.end() - quickest < WINDOW)
    }

    /// Where the last `count` bytes start, leaving out the rest of a character that began before them.
    fn start_of_last(&self, count: u64) -> u64 {
        let offset = self.end().saturating_sub(count).max(self.start);
        let rest = self.bytes.range((offset - self.start) as usize..);
        offset + rest.take(3).take_while(|byte| offset > 0 && *byte & 0xc0 == 0x80).count() as u64
    }

    fn copy(&self, from: u64, to: u64) -> Vec<u8> {
        self.bytes.range((from - self.start) as usize..(to - self.start) as usize).copied().collect()
    }

    fn trim(&mut self) {
        let wanted =
            self.readers.values().fold(self.end().saturating_sub(self.backlog), |first, it| first.min(*it));
        let start = wanted.max(self.end().saturating_sub(MAX_LAG)).max(self.start);
        self.bytes.drain(..(start - self.start) as usize);
        self.start = start;
        if self.bytes.capacity() / 4 > self.bytes.len().max(WINDOW as usize) {
            self.bytes.shrink_to_fit();
        }
    }
}

impl Reader {
    /// The next output, or `None` once it has had the last. Where it has missed some, it gets a line that says so.
    ///
    /// # Cancel safety
    /// A call that is dropped has taken nothing.
    pub async fn next(&mut self) -> Option<Vec<u8>> {
        let mut changes = self.buffer.0.subscribe();
        _ = changes.wait_for(|state| state.has_ended || state.end() > state.readers[&self.number]).await;
        self.buffer.change(|state| {
            let offset = state.readers[&self.number];
            let (next, bytes) = if offset < state.start {
                let next = state.start_of_last(state.backlog);
                let notice =
                    format!("\r\n[wentle: this client fell behind and missed {} bytes]\r\n", next - offset);
                (next, notice.into_bytes())
            } else {
                let next = state.end().min(offset + WINDOW);
                (next, state.copy(offset, next))
            };
            state.readers.insert(self.number, next);
            (next > offset).then_some(bytes)
        })
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.buffer.change(|state| state.readers.remove(&self.number));
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_late_reader_starts_on_a_whole_character() {
        let buffer = OutputBuffer::new(4);
        buffer.push("ab€cd".as_bytes());
        buffer.end();
        let mut reader = buffer.reader();
        assert_eq!([reader.next().await, reader.next().await], [Some(b"cd".into()), None]);
    }

    #[tokio::test]
    async fn the_quickest_reader_sets_the_pace_and_the_slowest_is_told_what_it_missed() {
        let (buffer, chunk) = (OutputBuffer::new(4), [b'x'; WINDOW as usize]);
        let (mut quick, mut slow) = (buffer.reader(), buffer.reader());
        for _ in 0..=MAX_LAG / WINDOW {
            buffer.push(&chunk);
            assert!(buffer.wait_for_room(Duration::MAX).now_or_never().is_none());
            assert_eq!(quick.next().await.unwrap(), chunk);
            assert!(buffer.wait_for_room(Duration::MAX).now_or_never().is_some());
            tokio::task::yield_now().await;
        }
        let notice = String::from_utf8(slow.next().await.unwrap()).unwrap();
        assert!(notice.contains(&format!("missed {} bytes", MAX_LAG + WINDOW - 4)), "{notice}");
        assert_eq!(slow.next().await.unwrap(), b"xxxx");
    }

    #[tokio::test]
    async fn a_stalled_reader_is_waited_for_once() {
        let buffer = OutputBuffer::new(4);
        let _stalled = buffer.reader();
        buffer.push(&[0; WINDOW as usize]);
        buffer.wait_for_room(Duration::ZERO).await;
        buffer.push(b"more");
        assert!(buffer.wait_for_room(Duration::MAX).now_or_never().is_some());
    }
}
