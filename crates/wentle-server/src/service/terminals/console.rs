//! A shell or a command as its viewers share it: one size, one answer to each query, and each key typed once.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;
use wentle::{ChildStdin, Handle, Signal, Size};

use super::output::{OutputBuffer, Reader};
use crate::service::lru::{Fingerprint, LruCache};

/// How much of a command's output a new viewer starts with.
const COMMAND_BACKLOG: u64 = 64 << 10;

/// How many viewers' counts of keys are kept, and for how long.
const MAX_TYPISTS: usize = 64;
const TYPIST_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

const CTRL_C: u8 = 3;

pub struct Console {
    pub handle: Handle,
    pub(in crate::service) output: OutputBuffer,
    /// A command expects no screen on its terminal. So viewers neither resize it nor answer its queries.
    is_interactive: bool,
    /// Each window's number and size. The last is the one that typed most recently, or else the oldest.
    windows: Mutex<Vec<(u64, Option<Size>)>>,
    typists: Mutex<LruCache<KeyCount>>,
}

/// How many bytes a viewer has typed, over all of its connections.
#[derive(Clone)]
struct KeyCount {
    /// Locked by the connection that is typing.
    bytes: Arc<tokio::sync::Mutex<u64>>,
    /// Ends that connection.
    replaced: CancellationToken,
}

/// A viewer's screen. The terminal is as large as fits in all of them.
pub struct Window<'a> {
    console: &'a Console,
    number: u64,
}

/// A viewer's keyboard. It counts what it types, so that after a lost connection the viewer can send just the rest.
pub struct Typist<'a> {
    handle: &'a Handle,
    keyboard: Option<ChildStdin>,
    bytes: OwnedMutexGuard<u64>,
    /// Cancelled when the viewer connects again, and needs this to be dropped.
    pub replaced: CancellationToken,
}

impl Console {
    pub(super) fn of_shell(handle: Handle, backlog: u64) -> Arc<Self> {
        Self::new(handle, backlog, true)
    }

    pub(in crate::service) fn of_command(handle: Handle) -> Arc<Self> {
        Self::new(handle, COMMAND_BACKLOG, false)
    }

    fn new(handle: Handle, backlog: u64, is_interactive: bool) -> Arc<Self> {
        let output = OutputBuffer::new(backlog);
        handle.size().into_iter().for_each(|size| output.note_size(size));
        let typists = Mutex::new(LruCache::new(MAX_TYPISTS, TYPIST_LIFETIME));
        Arc::new(Self { handle, output, is_interactive, windows: Mutex::default(), typists })
    }

    /// A reader that starts with the backlog.
    pub fn reader(&self) -> Reader {
        self.output.reader()
    }

    /// Readers learn of it before they get what is drawn for it. A size with no rows or columns is ignored.
    pub fn resize(&self, size: Size) {
        if self.is_interactive && size.columns.min(size.rows) > 0 {
            self.output.note_size(size);
            _ = self.handle.resize(size);
        }
    }

    pub fn open_window(&self) -> Window<'_> {
        let mut windows = self.windows.lock();
        let number = windows.iter().map(|(number, _)| number + 1).max().unwrap_or(0);
        windows.insert(0, (number, None));
        Window { console: self, number }
    }

    /// Takes over from the viewer's last connection. `typed` is its count if it is new here, or has been forgotten.
    pub async fn typist(&self, viewer: &str, typed: u64) -> Typist<'_> {
        let (key, replaced) = (Fingerprint::of([viewer]), CancellationToken::new());
        let bytes = {
            let mut typists = self.typists.lock();
            let earlier = typists.get(key).inspect(|earlier| earlier.replaced.cancel());
            let bytes = earlier.map_or_else(|| Arc::new(typed.into()), |earlier| earlier.bytes);
            typists.insert(key, KeyCount { bytes: bytes.clone(), replaced: replaced.clone() });
            bytes
        };
        let (handle, bytes) = (&self.handle, bytes.lock_owned().await);
        Typist { handle, keyboard: handle.keyboard(), bytes, replaced }
    }

    fn change_windows(&self, change: impl FnOnce(&mut Vec<(u64, Option<Size>)>)) {
        let mut windows = self.windows.lock();
        change(&mut windows);
        let overlap = |a: Size, b: Size| Size::new(a.columns.min(b.columns), a.rows.min(b.rows));
        if let Some(size) = windows.iter().filter_map(|(_, size)| *size).reduce(overlap) {
            self.resize(size);
        }
    }
}

impl Window<'_> {
    pub fn set_size(&self, size: Size) {
        self.console.change_windows(|windows| {
            windows.iter_mut().filter(|(number, _)| *number == self.number).for_each(|it| it.1 = Some(size));
        });
    }

    /// Makes it the window whose answers count.
    pub fn raise(&self) {
        self.console.windows.lock().sort_by_key(|(number, _)| *number == self.number);
    }

    /// Passes on its answer to a query, such as the cursor's position, unless another window answers or the
    /// terminal's input is full.
    pub fn answer(&self, answer: &[u8]) {
        let Console { handle, is_interactive, windows, .. } = self.console;
        let is_on_top = windows.lock().last().is_some_and(|(number, _)| *number == self.number);
        if let Some(mut keyboard) = handle.keyboard().filter(|_| *is_interactive && is_on_top) {
            _ = keyboard.write_all(answer).now_or_never();
        }
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        self.console.change_windows(|windows| windows.retain(|(number, _)| *number != self.number));
    }
}

impl Typist<'_> {
    pub fn typed(&self) -> u64 {
        *self.bytes
    }

    /// Types some of `keys`, and returns how many. A command without a terminal takes only Ctrl-C.
    ///
    /// # Cancel safety
    /// A call that is dropped has typed nothing.
    pub async fn write(&mut self, keys: &[u8]) -> usize {
        let count = match &mut self.keyboard {
            // If the command has ended this fails, and the end of its output tells the viewer.
            Some(keyboard) => keyboard.write(keys).await.unwrap_or(keys.len()),
            None if keys.contains(&CTRL_C) => {
                _ = self.handle.signal_group(Signal::INT);
                keys.len()
            }
            None => keys.len(),
        };
        *self.bytes = self.bytes.saturating_add(count as u64);
        count
    }
}
