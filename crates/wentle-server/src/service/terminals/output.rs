//! A terminal's output, on its way to any number of clients.
//!
//! The buffer keeps a backlog for those who come late. The shell runs at the pace of the quickest reader, and the
//! others may fall behind it by [`MAX_LAG`] before they miss anything.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tokio::sync::watch;
use wentle::Size;

/// How far the shell gets ahead of the quickest reader.
const WINDOW: u64 = 64 << 10;

/// The most that a reader takes at once.
const PIECE: u64 = 16 << 10;

/// The most output that is kept for a reader.
const MAX_LAG: u64 = 8 << 20;

/// How many changes of size are kept.
const MAX_SIZES: usize = 256;

/// A clone is another handle to the same buffer.
#[derive(Clone)]
pub struct OutputBuffer(watch::Sender<State>);

#[derive(Default)]
struct State {
    bytes: VecDeque<u8>,
    /// The offset of the first of `bytes`.
    start: u64,
    /// The terminal's sizes, each with the offset from which it holds.
    sizes: VecDeque<(u64, Size)>,
    /// How much is kept even when every reader has had it.
    backlog: u64,
    /// The offset that each reader is at, by its number.
    readers: BTreeMap<u64, u64>,
    /// Whether the readers have kept the shell waiting for too long, and none has caught up since.
    readers_stalled: bool,
    has_had_reader: bool,
    has_ended: bool,
}

/// One client's position in a buffer.
pub struct Reader {
    buffer: OutputBuffer,
    number: u64,
    /// The last that it was told of.
    size: Option<Size>,
    /// Where the backlog that it started with ends, until it is past that.
    backlog_end: Option<u64>,
    /// How far behind it may be before its next read skips ahead.
    max_lag: u64,
}

/// What a reader gets.
#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    Output(Vec<u8>),
    /// The output that follows is for a terminal of this size.
    Size(Size),
    /// What came before is history, whose queries must not be answered.
    Live,
}

impl OutputBuffer {
    pub fn new(backlog: u64) -> Self {
        Self(watch::Sender::new(State { backlog, ..State::default() }))
    }

    /// A reader that starts with the backlog.
    pub fn reader(&self) -> Reader {
        self.change(|state| {
            let number = state.readers.last_key_value().map_or(0, |(last, _)| last + 1);
            state.readers.insert(number, state.start_of_last(state.backlog));
            // A shell may ask its terminal something before the first client is there.
            let backlog_end = Some(if state.has_had_reader { state.end() } else { 0 });
            state.has_had_reader = true;
            Reader { buffer: self.clone(), number, size: None, backlog_end, max_lag: MAX_LAG }
        })
    }

    pub fn push(&self, bytes: &[u8]) {
        self.change(|state| {
            state.bytes.extend(bytes);
            state.trim();
        });
    }

    pub fn note_size(&self, size: Size) {
        self.change(|state| {
            let end = state.end();
            state.sizes.pop_back_if(|(offset, _)| *offset == end);
            if state.sizes.len() == MAX_SIZES {
                state.sizes.pop_front();
            }
            state.sizes.push_back((end, size));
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
    /// What comes next, or `None` after the last output. Where it has missed some, it gets a line that says so.
    ///
    /// # Cancel safety
    /// A call that is dropped has taken nothing.
    pub async fn next(&mut self) -> Option<Event> {
        let mut changes = self.buffer.0.subscribe();
        let has_news = |state: &State| {
            let offset = state.readers[&self.number];
            state.has_ended || state.end() > offset || self.notice(state, offset).is_some()
        };
        _ = changes.wait_for(has_news).await;
        self.buffer.clone().change(|state| {
            let offset = state.readers[&self.number];
            let notice = self.notice(state, offset);
            match notice {
                Some(Event::Size(size)) => self.size = Some(size),
                Some(_) => self.backlog_end = None,
                None => return self.take_output(state, offset).map(Event::Output),
            }
            notice
        })
    }

    /// As [`Self::next`], for a client that takes nothing but output.
    pub async fn next_output(&mut self) -> Option<Vec<u8>> {
        loop {
            if let Event::Output(bytes) = self.next().await? {
                return Some(bytes);
            }
        }
    }

    /// Makes the next read skip to the latest output, if it is far behind.
    pub fn hurry(&mut self) {
        self.max_lag = 4 * WINDOW;
    }

    /// What it must be told before the output at `offset`.
    fn notice(&self, state: &State, offset: u64) -> Option<Event> {
        let size = state.sizes.iter().rfind(|(from, _)| *from <= offset).or(state.sizes.front());
        let new_size = size.map(|(_, size)| *size).filter(|size| Some(*size) != self.size);
        new_size.map(Event::Size).or(self.backlog_end.filter(|end| *end <= offset).map(|_| Event::Live))
    }

    fn take_output(&mut self, state: &mut State, offset: u64) -> Option<Vec<u8>> {
        let max_lag = std::mem::replace(&mut self.max_lag, MAX_LAG);
        let (next, bytes) = if offset < state.start || state.end() - offset > max_lag {
            let next = state.start_of_last(state.backlog.min(max_lag / 4));
            let notice =
                format!("\r\n[wentle: this client fell behind and missed {} bytes]\r\n", next - offset);
            (next, notice.into_bytes())
        } else {
            let stops = state.sizes.iter().map(|(from, _)| *from).chain(self.backlog_end);
            let next = stops.filter(|stop| *stop > offset).fold(state.end().min(offset + PIECE), u64::min);
            (next, state.copy(offset, next))
        };
        state.readers.insert(self.number, next);
        (next > offset).then_some(bytes)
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
        assert_eq!([reader.next_output().await, reader.next_output().await], [Some(b"cd".into()), None]);
    }

    #[tokio::test]
    async fn the_quickest_reader_sets_the_pace_and_the_slowest_is_told_what_it_missed() {
        let (buffer, chunk) = (OutputBuffer::new(4), [b'x'; WINDOW as usize]);
        let (mut quick, mut slow) = (buffer.reader(), buffer.reader());
        for _ in 0..=MAX_LAG / WINDOW {
            buffer.push(&chunk);
            assert!(buffer.wait_for_room(Duration::MAX).now_or_never().is_none());
            for piece in chunk.chunks(PIECE as usize) {
                assert_eq!(quick.next_output().await.unwrap(), piece);
            }
            assert!(buffer.wait_for_room(Duration::MAX).now_or_never().is_some());
            tokio::task::yield_now().await;
        }
        let notice = String::from_utf8(slow.next_output().await.unwrap()).unwrap();
        assert!(notice.contains(&format!("missed {} bytes", MAX_LAG + WINDOW - 4)), "{notice}");
        assert_eq!(slow.next_output().await.unwrap(), b"xxxx");
    }

    #[tokio::test]
    async fn sizes_and_the_end_of_the_backlog_come_in_their_places() {
        let (buffer, [wide, narrow]) = (OutputBuffer::new(100), [Size::new(80, 24), Size::new(40, 24)]);
        buffer.note_size(wide);
        buffer.push(b"a");
        let mut first = buffer.reader();
        buffer.note_size(narrow);
        buffer.push(b"b");
        let mut second = buffer.reader();
        buffer.push(b"c");
        buffer.end();
        let output = |text: &str| Event::Output(text.into());
        for event in [Event::Size(wide), Event::Live, output("a"), Event::Size(narrow), output("bc")] {
            assert_eq!(first.next().await, Some(event));
        }
        for event in
            [Event::Size(wide), output("a"), Event::Size(narrow), output("b"), Event::Live, output("c")]
        {
            assert_eq!(second.next().await, Some(event));
        }
    }

    #[tokio::test]
    async fn a_reader_in_a_hurry_skips_only_a_flood() {
        let buffer = OutputBuffer::new(MAX_LAG);
        let mut reader = buffer.reader();
        buffer.push(b"short");
        reader.hurry();
        assert_eq!(reader.next_output().await.unwrap(), b"short");
        buffer.push(&vec![b'x'; 10 * WINDOW as usize]);
        reader.hurry();
        let notice = String::from_utf8(reader.next_output().await.unwrap()).unwrap();
        assert!(notice.contains(&format!("missed {} bytes", 9 * WINDOW)), "{notice}");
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
