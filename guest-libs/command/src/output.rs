//! Buffered output.

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::rc::Rc;

use crate::{Context, Error, Result};

/// The buffer grows to this size only as it is used.
const CAPACITY: usize = 64 * 1024;
/// What C's stdio holds back at most.
const STDIO_CAPACITY: usize = 4096;

thread_local! {
    // Never dropped, so descriptor 1 stays open.
    static STDOUT: ManuallyDrop<OnceCell<Output>> = const { ManuallyDrop::new(OnceCell::new()) };
}

/// A handle to a buffered file. Clones share the buffer, and errors read `write error: why`.
///
/// `write!` works on it and gives this crate's [`Result`].
#[derive(Clone)]
pub struct Output(Rc<RefCell<Sink>>);

#[derive(Clone, Copy, PartialEq)]
enum Buffering {
    Full,
    Lines,
    None,
}

struct Sink {
    file: Box<dyn Write>,
    pending: Vec<u8>,
    buffering: Buffering,
    /// A failure that the next flush reports.
    deferred: Option<Error>,
}

impl Output {
    /// Standard output. It is flushed before a diagnostic and at exit, and after each line on a terminal or
    /// under `stdbuf`. Flush it yourself before starting another process.
    pub fn stdout() -> Self {
        STDOUT.with(|stdout| stdout.get_or_init(Self::open_stdout).clone())
    }

    fn open_stdout() -> Self {
        // SAFETY: the file is kept for the life of the process, so it never closes the descriptor.
        let file = unsafe { File::from_raw_fd(1) };
        let buffering = match std::env::var_os("_STDBUF_O") {
            Some(mode) if mode == "0" => Buffering::None,
            Some(_) => Buffering::Lines,
            None if file.is_terminal() => Buffering::Lines,
            None => Buffering::Full,
        };
        let output = Self::new(file);
        output.0.borrow_mut().buffering = buffering;
        output
    }

    /// Buffers writes to `file`. Dropping it flushes, but only [`Self::flush`] reports a failure.
    pub fn new(file: File) -> Self {
        Self::to(Box::new(file))
    }

    /// Output to any writer, fully buffered.
    pub fn to(file: Box<dyn Write>) -> Self {
        let sink = Sink { file, pending: Vec::new(), buffering: Buffering::Full, deferred: None };
        Self(Rc::new(RefCell::new(sink)))
    }

    /// From now on, flushes whenever a newline is written.
    pub fn set_line_buffered(&mut self) {
        self.0.borrow_mut().buffering = Buffering::Lines;
    }

    /// Whether output should appear promptly rather than in blocks.
    pub fn is_line_buffered(&self) -> bool {
        self.0.borrow().buffering != Buffering::Full
    }

    /// Writes `bytes`. Large slices are not copied.
    #[inline]
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        let sink = &mut *self.0.borrow_mut();
        if sink.buffering == Buffering::Full && bytes.len() <= sink.pending.capacity() - sink.pending.len() {
            append(&mut sink.pending, bytes);
            return Ok(());
        }
        sink.put_slowly(bytes)
    }

    /// Writes one byte.
    #[inline]
    pub fn put_byte(&mut self, byte: u8) -> Result<()> {
        self.put(&[byte])
    }

    /// Writes `bytes` and then `delimiter`.
    #[inline]
    pub fn put_record(&mut self, bytes: &[u8], delimiter: u8) -> Result<()> {
        self.put(bytes)?;
        self.put_byte(delimiter)
    }

    /// Writes `number` in decimal, right-aligned to `width`, much faster than `write!`.
    pub fn put_number(&mut self, mut number: u64, width: usize) -> Result<()> {
        let mut digits = [0; 20];
        let mut start = digits.len();
        while number != 0 || start == digits.len() {
            start -= 1;
            digits[start] = b'0' + (number % 10) as u8;
            number /= 10;
        }
        (digits.len() - start..width).try_for_each(|_| self.put_byte(b' '))?;
        self.put(&digits[start..])
    }

    /// What `write!` calls.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> Result<()> {
        Ok(Write::write_fmt(self, arguments)?)
    }

    /// Writes out what is pending.
    pub fn flush(&mut self) -> Result<()> {
        self.0.borrow_mut().flush()
    }

    pub(crate) fn flush_stdout() -> Result<()> {
        STDOUT.with(|stdout| stdout.get().map_or(Ok(()), |stdout| stdout.0.borrow_mut().flush()))
    }

    pub(crate) fn flush_stdout_or_defer() {
        Self::flush_stdout_from(1);
    }

    /// A read may block for long, and our larger buffer must not hold back more than stdio's would.
    pub(crate) fn before_read() {
        Self::flush_stdout_from(STDIO_CAPACITY);
    }

    fn flush_stdout_from(pending: usize) {
        STDOUT.with(|stdout| {
            if let Some(mut sink) = stdout.get().map(|stdout| stdout.0.borrow_mut())
                && sink.pending.len() >= pending
            {
                sink.deferred = sink.flush().err();
                if sink.deferred.is_some() {
                    // The next write then reports it.
                    sink.buffering = Buffering::None;
                }
            }
        });
    }
}

/// Appends `bytes`. In Wasm a copy of unknown length is a call out of the guest, which short ones avoid here.
#[inline(always)]
pub fn append(buffer: &mut Vec<u8>, bytes: &[u8]) {
    /// Copies between `N` and `2 * N` bytes as two pieces that may overlap.
    #[inline(always)]
    fn copy_ends<const N: usize>(from: &[u8], to: &mut [std::mem::MaybeUninit<u8>]) {
        let tail = from.len() - N;
        to[..N].write_copy_of_slice(&from[..N]);
        to[tail..][..N].write_copy_of_slice(&from[tail..][..N]);
    }
    buffer.reserve(bytes.len());
    let room = &mut buffer.spare_capacity_mut()[..bytes.len()];
    match bytes.len() {
        0 => {}
        1 => copy_ends::<1>(bytes, room),
        2..4 => copy_ends::<2>(bytes, room),
        4..8 => copy_ends::<4>(bytes, room),
        8..16 => copy_ends::<8>(bytes, room),
        16..=32 => copy_ends::<16>(bytes, room),
        _ => _ = room.write_copy_of_slice(bytes),
    }
    // SAFETY: every arm initialised `bytes.len()` bytes of the spare capacity.
    unsafe { buffer.set_len(buffer.len() + bytes.len()) }
}

impl Sink {
    #[inline(never)]
    fn put_slowly(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes.len() >= CAPACITY / 4 {
            self.flush()?;
            return self.file.write_all(bytes).context(|| "write error");
        }
        if self.pending.len() + bytes.len() > CAPACITY {
            self.flush()?;
        }
        let needed = self.pending.len() + bytes.len();
        self.pending.reserve_exact(needed.next_power_of_two().max(256) - self.pending.len());
        self.pending.extend_from_slice(bytes);
        match self.buffering {
            Buffering::Lines if bytes.contains(&b'\n') => self.flush(),
            Buffering::None => self.flush(),
            _ => Ok(()),
        }
    }

    fn flush(&mut self) -> Result<()> {
        let result = match self.deferred.take() {
            Some(error) => Err(error),
            None => self.file.write_all(&self.pending).context(|| "write error"),
        };
        self.pending.clear();
        result
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        // A caller that needs the error has flushed already.
        let _ = self.flush();
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.put(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Self::flush(self).map_err(io::Error::other)
    }
}
