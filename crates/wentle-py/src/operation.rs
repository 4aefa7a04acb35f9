//! A future that Python polls, from a blocked thread or from an event loop.
//!
//! It advances only while its caller polls it. So cancelling it is exactly dropping it, and what the `wentle` crate
//! promises about cancel safety holds in Python too.

use std::io::{Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::ownership::Local;

/// What an operation can give.
pub trait Value: Send + 'static {
    fn into_python(self: Box<Self>, py: Python) -> PyResult<Py<PyAny>>;
}

impl<T: for<'py> IntoPyObject<'py> + Send + 'static> Value for T {
    fn into_python(self: Box<Self>, py: Python) -> PyResult<Py<PyAny>> {
        (*self).into_py_any(py)
    }
}

type Outcome = Result<Box<dyn Value>>;

/// The value in a tuple of its own, or `None` while there is none.
type Progress = PyResult<Option<(Py<PyAny>,)>>;

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Operation(Local<Mutex<Option<BoxFuture<'static, Outcome>>>>);

impl Operation {
    pub fn new<V: Value>(future: impl Future<Output = Result<V>> + Send + 'static) -> Self {
        let future = future.map(|outcome| outcome.map(|value| Box::new(value) as Box<dyn Value>));
        Self(Local::new(Mutex::new(Some(future.boxed()))))
    }

    fn advance(&self, waker: &Waker) -> Poll<Outcome> {
        let mut slot = self.0.get()?.lock();
        let future = slot.as_mut().ok_or(Failure::Closed("operation"))?;
        let progress = future.poll_unpin(&mut Context::from_waker(waker));
        slot.take_if(|_| progress.is_ready());
        progress
    }
}

fn report(py: Python, progress: Poll<Outcome>) -> Progress {
    match progress {
        Poll::Ready(outcome) => Ok(Some((outcome?.into_python(py)?,))),
        Poll::Pending => Ok(None),
    }
}

#[pymethods]
impl Operation {
    /// Polls it, and if need be sleeps until it is woken or `seconds` have passed, and polls it again.
    fn block(&self, py: Python, seconds: f64) -> Progress {
        thread_local!(static WAKER: Waker = Arc::new(Unpark(thread::current())).into());
        let progress = py.detach(|| {
            let progress = WAKER.with(|waker| self.advance(waker));
            if progress.is_ready() {
                return progress;
            }
            Duration::try_from_secs_f64(seconds.max(0.0))
                .map_or_else(|_| thread::park(), thread::park_timeout);
            WAKER.with(|waker| self.advance(waker))
        });
        report(py, progress)
    }

    /// Polls it once. `bell` rings for `slot` when it is worth polling again.
    fn poll(&self, py: Python, bell: &Bell, slot: usize) -> Progress {
        let waker = bell.waker(slot)?;
        report(py, py.detach(|| self.advance(&waker)))
    }

    /// Drops the future, if it has not finished.
    fn cancel(&self) {
        if let Ok(slot) = self.0.get() {
            slot.lock().take();
        }
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Wakes an event loop: its descriptor is readable while any of its slots has been rung.
#[pyclass(frozen, module = "wentle._wentle")]
pub struct Bell {
    wire: Local<Arc<Wire>>,
    /// One for each slot. They are used again and again, so that the kernel's wait lists recognise them.
    wakers: Mutex<Vec<Waker>>,
}

struct Wire {
    rung: Mutex<Vec<usize>>,
    reader: UnixStream,
    writer: UnixStream,
}

struct Button {
    wire: Arc<Wire>,
    slot: usize,
}

impl Wake for Button {
    fn wake(self: Arc<Self>) {
        let mut rung = self.wire.rung.lock();
        if rung.is_empty() {
            // The socket is empty and both its ends are open, so this neither waits nor fails.
            _ = (&self.wire.writer).write_all(&[0]);
        }
        rung.push(self.slot);
    }
}

impl Bell {
    fn waker(&self, slot: usize) -> Result<Waker> {
        let (wire, mut wakers) = (self.wire.get()?, self.wakers.lock());
        for slot in wakers.len()..=slot {
            wakers.push(Arc::new(Button { wire: wire.clone(), slot }).into());
        }
        Ok(wakers[slot].clone())
    }
}

#[pymethods]
impl Bell {
    #[new]
    fn new() -> Result<Self> {
        let (reader, writer) = UnixStream::pair()?;
        reader.set_nonblocking(true)?;
        let wire = Arc::new(Wire { rung: Mutex::default(), reader, writer });
        Ok(Self { wire: Local::new(wire), wakers: Mutex::default() })
    }

    fn fileno(&self) -> Result<RawFd> {
        Ok(self.wire.get()?.reader.as_raw_fd())
    }

    /// The slots that have been rung since the last call.
    fn answer(&self) -> Result<Vec<usize>> {
        let wire = self.wire.get()?;
        let mut rung = wire.rung.lock();
        _ = (&wire.reader).read_exact(&mut [0]);
        Ok(std::mem::take(&mut rung))
    }
}
