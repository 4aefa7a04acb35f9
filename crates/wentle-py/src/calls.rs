//! The queue from which Python takes the calls of its commands.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use pyo3::prelude::*;
use tokio::sync::{Mutex, Semaphore, mpsc, oneshot};
use wentle::{HostCall, Relay, SandboxBuilder};

use crate::error::Result;
use crate::files::Files;
use crate::operation::Operation;
use crate::ownership::Local;
use crate::stream::{Reader, Writer};
use crate::values::bytes;

/// How many calls may lie in the queue. A guest can start and kill commands faster than Python can look at them.
const BACKLOG: usize = 64;

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Calls(Local<Arc<Queue>>);

struct Queue {
    sender: mpsc::UnboundedSender<(u64, Option<Started>)>,
    receiver: Mutex<mpsc::UnboundedReceiver<(u64, Option<Started>)>>,
    room: Semaphore,
    serial: AtomicU64,
}

#[derive(IntoPyObject)]
struct Started {
    function: u64,
    args: Vec<Vec<u8>>,
    env: Vec<(Vec<u8>, Vec<u8>)>,
    cwd: Vec<u8>,
    terminals: (bool, bool, bool),
    stdin: Reader,
    stdout: Writer,
    stderr: Writer,
    files: Files,
    call: Call,
}

/// Ends a command's process.
#[pyclass(frozen, module = "wentle._wentle")]
pub struct Call(Local<parking_lot::Mutex<Option<oneshot::Sender<io::Result<u8>>>>>);

#[pymethods]
impl Call {
    /// With a complaint, the process prints that and fails.
    fn exit(&self, code: u8, complaint: Option<String>) -> Result<()> {
        if let Some(sender) = self.0.get()?.lock().take() {
            _ = sender.send(complaint.map_or(Ok(code), |text| Err(io::Error::other(text))));
        }
        Ok(())
    }
}

/// Tells Python that a call's process has ended, however that came about.
struct Ending<'a>(&'a Queue, u64);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        _ = self.0.sender.send((self.1, None));
    }
}

impl Queue {
    /// The program of a Python command's process. It only serves the streams, until Python gives it a status.
    async fn serve(self: Arc<Self>, function: u64, call: HostCall) -> io::Result<u8> {
        self.room.acquire().await.map_err(io::Error::other)?.forget();
        let terminals = (call.stdin.is_terminal(), call.stdout.is_terminal(), call.stderr.is_terminal());
        let (exit, exited) = oneshot::channel();
        let ([stdin, stdout, stderr], status) = Relay::until([call.stdin, call.stdout, call.stderr], exited);
        let started = Started {
            function,
            args: call.args.into_iter().map(bytes).collect(),
            env: call.env.into_iter().map(|(name, value)| (bytes(name), bytes(value))).collect(),
            cwd: bytes(call.current_dir),
            terminals,
            stdin: Reader::new(stdin),
            stdout: Writer::new(stdout),
            stderr: Writer::new(stderr),
            files: Files::new("call", call.files),
            call: Call(Local::new(Some(exit).into())),
        };
        let ending = Ending(&self, self.serial.fetch_add(1, Relaxed));
        _ = self.sender.send((ending.1, Some(started)));
        status.await.unwrap_or_else(|_| Err(io::Error::other("the function was abandoned")))
    }
}

impl Calls {
    pub fn install(&self, builder: SandboxBuilder, name: String, function: u64) -> Result<SandboxBuilder> {
        let queue = self.0.get()?.clone();
        Ok(builder.command(name, move |call| queue.clone().serve(function, call)))
    }
}

#[pymethods]
impl Calls {
    #[new]
    fn new() -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        let (room, serial) = (Semaphore::new(BACKLOG), AtomicU64::new(0));
        Self(Local::new(Arc::new(Queue { sender, receiver: receiver.into(), room, serial })))
    }

    /// A call's number, with the call when it starts and with `None` when its process has ended.
    fn next(&self) -> Result<Operation> {
        let queue = self.0.get()?.clone();
        Ok(Operation::new(async move {
            let (serial, started) = queue.receiver.lock().await.recv().await.expect("the queue has a sender");
            queue.room.add_permits(started.is_some().into());
            Ok((serial, started))
        }))
    }
}
