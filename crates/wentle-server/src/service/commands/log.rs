//! A command's output, as numbered entries of text.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;

use crate::service::decoder::Decoder;

/// What an entry costs beyond its text.
const ENTRY_OVERHEAD: usize = 64;

/// One read from the terminal, without any part of a character that the next read completes.
#[derive(Clone)]
pub struct Entry {
    pub data: Arc<str>,
    pub time: Timestamp,
}

/// A reader's position in the entries that it asked for.
pub struct Cursor {
    pub next: u64,
    pub end: u64,
    /// Whether some of them were discarded, or cut off by `tail`.
    pub has_skipped: bool,
}

pub struct Log {
    entries: VecDeque<Entry>,
    /// How many older entries have been discarded.
    discarded: u64,
    decoder: Decoder,
    size: usize,
    /// The sum of the sizes of the user's logs.
    total: Arc<AtomicUsize>,
}

impl Log {
    pub fn new(total: Arc<AtomicUsize>) -> Self {
        Self { entries: VecDeque::new(), discarded: 0, decoder: Decoder::default(), size: 0, total }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn append(&mut self, bytes: &[u8]) {
        let text = self.decoder.feed(bytes);
        self.push(&text);
    }

    /// Gives up waiting for the end of a character.
    pub fn flush(&mut self) {
        let text = self.decoder.finish();
        self.push(&text);
    }

    fn push(&mut self, text: &str) {
        if !text.is_empty() {
            let entry = Entry { data: text.into(), time: Timestamp::now() };
            self.size += entry.size();
            self.total.fetch_add(entry.size(), Relaxed);
            self.entries.push_back(entry);
        }
    }

    /// Discards the oldest entries until it is no larger than `size`, or only the newest is left.
    pub fn shrink_to(&mut self, size: usize) {
        while self.size > size
            && self.entries.len() > 1
            && let Some(entry) = self.entries.pop_front()
        {
            self.size -= entry.size();
            self.total.fetch_sub(entry.size(), Relaxed);
            self.discarded += 1;
        }
        if self.entries.capacity() > 4 * self.entries.len().max(4) {
            self.entries.shrink_to_fit();
        }
    }

    /// The entries from number `offset` on, or the last `tail` of those.
    pub fn cursor(&self, offset: u64, tail: Option<u64>) -> Cursor {
        let end = self.discarded + self.entries.len() as u64;
        let wanted = offset.min(end);
        let next = wanted.max(self.discarded).max(end.saturating_sub(tail.unwrap_or(end)));
        Cursor { next, end, has_skipped: next > wanted }
    }

    /// The cursor's next entry that is still here.
    pub fn read(&self, cursor: &mut Cursor) -> Option<Entry> {
        let next = cursor.next.max(self.discarded).min(cursor.end);
        cursor.has_skipped |= next > cursor.next;
        cursor.next = cursor.end.min(next + 1);
        (next < cursor.end).then(|| self.entries[(next - self.discarded) as usize].clone())
    }
}

impl Entry {
    fn size(&self) -> usize {
        self.data.len() + ENTRY_OVERHEAD
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.total.fetch_sub(self.size, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(log: &Log, cursor: &mut Cursor) -> String {
        std::iter::from_fn(|| log.read(cursor)).map(|entry| entry.data.to_string()).collect()
    }

    #[test]
    fn the_text_is_the_same_wherever_reads_end() {
        let bytes = ["aé€😀".as_bytes(), b"\xff\xe2\x82b\xed\xa0\x80\xf0\x9f"].concat();
        for step in 1..=bytes.len() {
            let mut log = Log::new(Arc::default());
            bytes.chunks(step).for_each(|chunk| log.append(chunk));
            log.flush();
            assert_eq!(text(&log, &mut log.cursor(0, None)), String::from_utf8_lossy(&bytes), "{step}");
        }
    }

    #[test]
    fn entries_keep_their_numbers_and_a_cursor_says_when_some_are_missing() {
        let total = Arc::<AtomicUsize>::default();
        let mut log = Log::new(total.clone());
        b"abcde".chunks(1).for_each(|chunk| log.append(chunk));
        log.shrink_to(3 * (1 + ENTRY_OVERHEAD));
        let cases = [
            (0, None, "cde", true),
            (2, None, "cde", false),
            (2, Some(3), "cde", false),
            (2, Some(2), "de", true),
            (4, Some(2), "e", false),
            (99, Some(1), "", false),
        ];
        for (offset, tail, expected, truncated) in cases {
            let mut cursor = log.cursor(offset, tail);
            assert_eq!((&*text(&log, &mut cursor), cursor.end, cursor.has_skipped), (expected, 5, truncated));
        }
        let mut slow = log.cursor(2, None);
        log.append(b"f");
        log.shrink_to(2 * (1 + ENTRY_OVERHEAD));
        assert_eq!((&*text(&log, &mut slow), slow.end, slow.has_skipped), ("e", 5, true));
        drop(log);
        assert_eq!(total.load(Relaxed), 0);
    }
}
