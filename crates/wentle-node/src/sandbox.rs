//! What can be done with a sandbox as a whole.

use std::ffi::OsString;
use std::path::PathBuf;

use napi::bindgen_prelude::{Buffer, ToNapiValue, Uint8Array};
use napi_derive::napi;
use wentle::{ApplyOptions, Size};

use crate::calls::Sender;
use crate::changes::{Bundles, HiddenHistory, Patch, changes};
use crate::closable::Closable;
use crate::command::{Command, Options};
use crate::error::Result;
use crate::files::Files;
use crate::grants::NetworkGrants;
use crate::job::{Completed, Job, Process};
use crate::operation::{Operation, blocking, starting};
use crate::session::Session;
use crate::stream::{Reader, Writer};
use crate::values::user_named;

/// Freeing more files than this would be felt on the event loop.
const QUICK_TO_FREE: u64 = 256 << 10;

pub struct Machine {
    pub sandbox: wentle::Sandbox,
    /// Whether looking up a path can wait for the host's disk.
    pub has_mounts: bool,
    /// The queue of calls ends with the last of the sandbox and its forks.
    pub keep_calls: Option<Sender>,
}

#[napi]
pub struct Sandbox {
    machine: Closable<Machine>,
    files: Closable<wentle::Files>,
}

#[napi(object, object_from_js = false)]
pub struct Usage {
    pub processes: u32,
    pub memory: f64,
    pub disk: f64,
}

#[napi(object, object_from_js = false, use_nullable = true)]
pub struct Port {
    pub host: String,
    pub port: u16,
    pub pid: i32,
    pub command: Option<String>,
}

impl From<wentle::Port> for Port {
    fn from(wentle::Port { address, pid, command, .. }: wentle::Port) -> Self {
        Self { host: address.ip().to_string(), port: address.port(), pid, command }
    }
}

impl Sandbox {
    pub fn new(machine: Machine) -> Self {
        Self {
            files: Closable::new("sandbox", machine.sandbox.files()),
            machine: Closable::new("sandbox", machine),
        }
    }

    /// Starting a command enters its directory and reads its program, which only for the shell in memory is quick.
    fn start<T, F, V>(
        &self,
        command: Command,
        options: Options,
        start: impl FnOnce(wentle::Command) -> F + Send + 'static,
    ) -> Result<Operation>
    where
        T: Send + 'static,
        F: Future<Output = wentle::Result<T>> + Send,
        V: From<T> + ToNapiValue + 'static,
    {
        let machine = self.machine.get()?;
        let may_block = machine.has_mounts || matches!(command, Command::B(_));
        let command = options.in_sandbox(&machine.sandbox, command)?;
        let started = starting(may_block, async { Ok(start(command).await?) });
        self.machine.operation(|_| async { started.await.map(V::from) })
    }
}

#[napi]
impl Sandbox {
    #[napi]
    pub fn close(&self) -> Operation {
        let (machine, files, handle) = (self.machine.close(), self.files.close(), self.machine.clone());
        Operation::new(async move {
            handle.released().await;
            let is_slow =
                machine.as_ref().is_some_and(|it| it.has_mounts || it.sandbox.disk_used() > QUICK_TO_FREE);
            starting(is_slow, async {
                drop((files, machine));
                Ok(())
            })
            .await
        })
    }

    #[napi]
    pub fn fork(&self) -> Result<Operation> {
        self.machine.operation(|it| async {
            let fork = move || {
                Ok(Machine {
                    sandbox: it.sandbox.fork(),
                    has_mounts: it.has_mounts,
                    keep_calls: it.keep_calls.clone(),
                })
            };
            blocking(fork).await.map(Self::new)
        })
    }

    #[napi]
    pub fn files(&self) -> Files {
        Files::new(self.files.clone())
    }

    #[napi]
    pub fn usage(&self) -> Result<Usage> {
        let sandbox = &self.machine.get()?.sandbox;
        let processes = sandbox.process_count() as u32;
        Ok(Usage { processes, memory: sandbox.memory_used() as f64, disk: sandbox.disk_used() as f64 })
    }

    #[napi]
    pub fn limits(&self) -> Result<Usage> {
        let sandbox = &self.machine.get()?.sandbox;
        let processes = sandbox.process_limit() as u32;
        Ok(Usage { processes, memory: sandbox.memory_limit() as f64, disk: sandbox.disk_limit() as f64 })
    }

    #[napi]
    pub fn user(&self) -> Result<&'static str> {
        Ok(self.machine.get()?.sandbox.user().name())
    }

    #[napi]
    pub fn hidden_histories(&self) -> Result<Vec<HiddenHistory>> {
        Ok(self.machine.get()?.sandbox.hidden_histories().into_iter().map(HiddenHistory::from).collect())
    }

    #[napi]
    pub fn set_network(&self, grants: NetworkGrants) -> Result<()> {
        self.machine.get()?.sandbox.set_network(grants.network()?);
        Ok(())
    }

    #[napi]
    pub fn ports(&self) -> Result<Vec<Port>> {
        Ok(self.machine.get()?.sandbox.ports().into_iter().map(Port::from).collect())
    }

    #[napi]
    pub fn wait_for_port(&self, port: u16) -> Result<Operation> {
        self.machine.operation(|it| async move { Ok(Port::from(it.sandbox.wait_for_port(port).await)) })
    }

    #[napi]
    pub fn connect(&self, port: u16) -> Result<(Reader, Writer)> {
        let (reader, writer) = tokio::io::split(self.machine.get()?.sandbox.connect(port)?);
        Ok((Reader::new(reader), Writer::new(writer)))
    }

    #[napi]
    pub fn run(&self, command: Command, options: Options) -> Result<Operation> {
        self.start::<_, _, Completed>(command, options, wentle::Command::output)
    }

    #[napi]
    pub fn spawn(&self, command: Command, options: Options) -> Result<Operation> {
        self.start::<_, _, Process>(command, options, |command| async { command.spawn() })
    }

    #[napi]
    pub fn job(&self, command: Command, options: Options) -> Result<Operation> {
        self.start::<_, _, Job>(command, options, |command| async { command.spawn_logged() })
    }

    #[napi]
    pub fn terminal(&self, command: Command, options: Options, columns: u16, rows: u16) -> Result<Operation> {
        let size = Size::new(columns, rows);
        self.start::<_, _, Job>(command, options, move |command| async move { command.spawn_terminal(size) })
    }

    #[napi]
    pub fn session(&self, user: Option<String>) -> Result<Operation> {
        let (owner, user) =
            (self.machine.clone(), user_named(user)?.unwrap_or(self.machine.get()?.sandbox.user()));
        self.machine.operation(|it| async move {
            let session = starting(true, async move { Ok(it.sandbox.session_as(user).await?) }).await?;
            Ok(Session::new(session, owner))
        })
    }

    #[napi]
    pub fn snapshot(&self, path: PathBuf, session: Option<&Session>) -> Result<Operation> {
        let session = session.map(Session::get).transpose()?;
        self.machine.operation(|it| async move { Ok(it.sandbox.snapshot(path, session.as_deref()).await?) })
    }

    #[napi]
    pub fn snapshot_changes(&self, path: PathBuf) -> Result<Operation> {
        self.machine.operation(|it| async move { Ok(it.sandbox.snapshot_changes(path).await?) })
    }

    #[napi]
    pub fn export_tar(&self, directory: OsString) -> Result<Operation> {
        self.machine.operation(|it| async {
            let archive = starting(it.has_mounts, async move { Ok(it.sandbox.export_tar(directory).await?) });
            archive.await.map(Buffer::from)
        })
    }

    #[napi]
    pub fn import_tar(&self, directory: OsString, archive: Uint8Array) -> Result<Operation> {
        let archive = archive.to_vec();
        self.machine.operation(|it| async move { Ok(it.sandbox.import_tar(directory, archive).await?) })
    }

    #[napi]
    pub fn changes(&self) -> Result<Operation> {
        self.machine.operation(|it| async move { Ok(changes(it.sandbox.changes().await?)) })
    }

    #[napi]
    pub fn apply_changes(&self, allow_git: bool) -> Result<Operation> {
        let options = ApplyOptions::default().allow_git(allow_git);
        self.machine.operation(|it| async move { Ok(changes(it.sandbox.apply_changes(options).await?)) })
    }

    #[napi]
    pub fn patch(&self) -> Result<Operation> {
        self.machine.operation(|it| async move { Ok(Patch::from(it.sandbox.write_patch(Vec::new()).await?)) })
    }

    #[napi]
    pub fn bundles(&self) -> Result<Operation> {
        self.machine.operation(|it| async move { Ok(Bundles::from(it.sandbox.bundles().await?)) })
    }
}
