//! The queue from which JavaScript takes the calls of a sandbox's functions.

use std::io;
use std::sync::Arc;

use napi_derive::napi;
use tokio::sync::{Mutex, mpsc};
use wentle::{HostCall, Relay, SandboxBuilder};

use crate::closable::Closable;
use crate::files::Files;
use crate::operation::Operation;
use crate::stream::{Reader, Writer};
use crate::values::text;

/// How many calls may lie in the queue. A guest can start and kill commands faster than JavaScript can look at them.
const BACKLOG: usize = 64;

pub type Sender = mpsc::Sender<Started>;

#[napi]
pub struct Calls(Arc<Mutex<mpsc::Receiver<Started>>>);

#[napi(object, object_from_js = false)]
pub struct Started {
    pub name: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub cwd: String,
    pub terminals: Vec<bool>,
    pub stdin: Reader,
    pub stdout: Writer,
    pub stderr: Writer,
    pub files: Files,
    pub process: CallProcess,
}

/// The process of one call. It takes the exit code.
#[napi]
pub struct CallProcess(mpsc::Sender<u8>);

#[napi]
impl CallProcess {
    #[napi]
    pub fn exit(&self, code: u8) {
        _ = self.0.try_send(code);
    }

    /// Waits until it has ended, however that came about.
    #[napi]
    pub fn ended(&self) -> Operation {
        let exit = self.0.clone();
        Operation::new(async move {
            exit.closed().await;
            Ok(())
        })
    }
}

/// The program of a function's process. It only serves the streams, until JavaScript gives it an exit code.
async fn serve(queue: mpsc::WeakSender<Started>, name: String, call: HostCall) -> io::Result<u8> {
    let terminals = [&call.stdin, &call.stdout, &call.stderr].map(|stream| stream.is_terminal()).into();
    let (exit, mut exited) = mpsc::channel(1);
    let ([stdin, stdout, stderr], code) = Relay::until([call.stdin, call.stdout, call.stderr], exited.recv());
    let started = Started {
        name,
        args: call.args.iter().map(text).collect(),
        env: call.env.iter().map(|(name, value)| (text(name), text(value))).collect(),
        cwd: text(call.current_dir),
        terminals,
        stdin: Reader::new(stdin),
        stdout: Writer::new(stdout),
        stderr: Writer::new(stderr),
        files: Files::new(Closable::new("call", call.files)),
        process: CallProcess(exit),
    };
    if let Some(queue) = queue.upgrade() {
        _ = queue.send(started).await;
    } else {
        drop(started);
    }
    code.await.ok_or_else(|| io::Error::other("the function was abandoned"))
}

impl Calls {
    /// Makes a command of each name. Their queue, if there are any, ends with the last clone of its sender.
    pub fn install(
        mut builder: SandboxBuilder,
        names: Vec<String>,
    ) -> (SandboxBuilder, Option<(Sender, Self)>) {
        if names.is_empty() {
            return (builder, None);
        }
        let (sender, receiver) = mpsc::channel(BACKLOG);
        for name in names {
            let queue = sender.downgrade();
            builder = builder.command(name.clone(), move |call| serve(queue.clone(), name.clone(), call));
        }
        (builder, Some((sender, Self(Arc::new(receiver.into())))))
    }
}

#[napi]
impl Calls {
    /// The next call, or `null` once there can be no more.
    #[napi]
    pub fn take(&self) -> Operation {
        let receiver = self.0.clone();
        Operation::new(async move { Ok(receiver.lock().await.recv().await) })
    }
}
