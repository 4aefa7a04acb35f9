//! Building a sandbox, and what can be done with one as a whole.

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;
use wentle::{ApplyOptions, MountMode, Network, SandboxBuilder, Size};

use crate::bundle;
use crate::calls::Calls;
use crate::changes::{LeftOut, changes};
use crate::command::Command;
use crate::error::{Failure, Result};
use crate::files::Files;
use crate::job::{Completed, Job, Process};
use crate::operation::Operation;
use crate::ownership::Closable;
use crate::ports::{self, Port};
use crate::runtime::{PythonBuild, Runtime, WasmCommand};
use crate::session::Session;
use crate::stream::{Reader, Writer};
use crate::values::{Text, bytes, time_limit};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Grants<'py> {
    mounts: Vec<(PathBuf, Text, String)>,
    hide: Vec<String>,
    show_history: bool,
    files: Vec<(Text, Vec<u8>, u32)>,
    user: String,
    allow_sudo: bool,
    cwd: Text,
    env: Vec<(Text, Text)>,
    /// Each name, with the queue for its calls and the number by which they are marked.
    functions: Vec<(String, Bound<'py, Calls>, u64)>,
    programs: Vec<(String, Bound<'py, WasmCommand>)>,
    python: Option<Bound<'py, PythonBuild>>,
    network: Option<NetworkGrants>,
    restore: Option<PathBuf>,
    drop_unmounted_changes: bool,
    timeout: f64,
    cpu_time: f64,
    memory: u64,
    disk: u64,
    max_processes: u32,
    max_descriptors: u32,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct NetworkGrants {
    allow: Vec<String>,
    /// Each is an origin, a name and a value.
    secret_headers: Vec<(String, String, String)>,
}

impl NetworkGrants {
    fn network(&self) -> wentle::Result<Network> {
        let network = self.allow.iter().try_fold(Network::new(), |network, origin| network.allow(origin))?;
        let mut secrets = self.secret_headers.iter();
        secrets.try_fold(network, |network, (origin, name, value)| network.secret_header(origin, name, value))
    }
}

impl Grants<'_> {
    fn builder(self, runtime: &wentle::Runtime) -> Result<SandboxBuilder> {
        let mut builder = runtime
            .sandbox()
            .user(self.user.parse()?)
            .allow_sudo(self.allow_sudo)
            .current_dir(self.cwd)
            .timeout(time_limit("timeout", self.timeout)?)
            .cpu_time(time_limit("cpu_time", self.cpu_time)?)
            .show_history(self.show_history)
            .drop_unmounted_changes(self.drop_unmounted_changes)
            .memory(self.memory)
            .disk(self.disk)
            .max_processes(self.max_processes)
            .max_descriptors(self.max_descriptors);
        builder = self.hide.into_iter().fold(builder, SandboxBuilder::hide);
        builder = self.restore.into_iter().fold(builder, SandboxBuilder::restore);
        for (host, guest, mode) in self.mounts {
            builder = builder.mount(host, guest.0, mount_mode(&mode)?);
        }
        for (path, contents, mode) in self.files {
            builder = builder.file(path.0, contents, mode);
        }
        for (name, value) in self.env {
            builder = builder.env(name.0, value.0);
        }
        for (name, calls, function) in self.functions {
            builder = calls.get().install(builder, name, function)?;
        }
        for (name, program) in self.programs {
            builder = builder.wasm_command(name, program.get().0.get()?);
        }
        if let Some(python) = self.python {
            builder = builder.python(python.get().0.get()?);
        }
        if let Some(grants) = self.network {
            builder = builder.network(grants.network()?);
        }
        Ok(builder)
    }
}

fn mount_mode(name: &str) -> Result<MountMode> {
    match name {
        "ro" => Ok(MountMode::ReadOnly),
        "rw" => Ok(MountMode::ReadWrite),
        "cow" => Ok(MountMode::CopyOnWrite),
        _ => Err(Failure::invalid(format!("a mount's mode is 'ro', 'rw' or 'cow', not '{name}'"))),
    }
}

#[derive(IntoPyObject)]
struct HiddenHistory {
    explanation: String,
    path: Vec<u8>,
    host_path: OsString,
    hidden_file: Option<Vec<u8>>,
}

impl From<wentle::HiddenHistory> for HiddenHistory {
    fn from(history: wentle::HiddenHistory) -> Self {
        Self {
            explanation: history.to_string(),
            path: bytes(history.path),
            host_path: history.host_path.into(),
            hidden_file: history.hidden_file.map(bytes),
        }
    }
}

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Sandbox(Closable<wentle::Sandbox>);

impl From<wentle::Sandbox> for Sandbox {
    fn from(sandbox: wentle::Sandbox) -> Self {
        Self(Closable::new("sandbox", sandbox))
    }
}

#[pymethods]
impl Sandbox {
    #[new]
    fn new(py: Python, runtime: &Runtime, grants: Grants) -> Result<Self> {
        let builder = grants.builder(runtime.0.get()?)?;
        Ok(py.detach(|| builder.build())?.into())
    }

    fn close(&self, py: Python) {
        py.detach(|| self.0.close());
    }

    fn fork(&self, py: Python) -> Result<Self> {
        py.detach(|| Ok(self.0.get()?.fork().into()))
    }

    fn files(&self) -> Result<Files> {
        Ok(Files::new("sandbox", self.0.get()?.files()))
    }

    /// Its processes, and its bytes of memory and of disk.
    fn usage(&self) -> Result<(usize, u64, u64)> {
        let sandbox = self.0.get()?;
        Ok((sandbox.process_count(), sandbox.memory_used(), sandbox.disk_used()))
    }

    /// The most that each of those can be.
    fn limits(&self) -> Result<(usize, u64, u64)> {
        let sandbox = self.0.get()?;
        Ok((sandbox.process_limit(), sandbox.memory_limit(), sandbox.disk_limit()))
    }

    fn user(&self) -> Result<&'static str> {
        Ok(self.0.get()?.user().name())
    }

    fn set_network(&self, grants: Option<NetworkGrants>) -> Result<()> {
        let network = grants.map(|grants| grants.network()).transpose()?;
        self.0.get()?.set_network(network.unwrap_or_default());
        Ok(())
    }

    fn hidden_histories(&self) -> Result<Vec<HiddenHistory>> {
        Ok(self.0.get()?.hidden_histories().into_iter().map(HiddenHistory::from).collect())
    }

    fn ports(&self) -> Result<Vec<Port>> {
        Ok(self.0.get()?.ports().into_iter().map(Port::from).collect())
    }

    fn wait_for_port(&self, port: u16) -> Result<Operation> {
        self.0.operation(|sandbox| async move { Ok(Port::from(sandbox.wait_for_port(port).await)) })
    }

    fn connect(&self, port: u16) -> Result<(Reader, Writer)> {
        Ok(ports::streams(self.0.get()?.connect(port)?))
    }

    fn run(&self, command: &Command) -> Result<Operation> {
        let command = command.in_sandbox(&*self.0.get()?)?;
        self.0.operation(|_| async { Ok(Completed::from(command.output().await?)) })
    }

    fn popen(&self, command: &Command) -> Result<Operation> {
        let command = command.in_sandbox(&*self.0.get()?)?;
        self.0.operation(|_| async { Ok(Process::from(command.spawn()?)) })
    }

    fn spawn(&self, command: &Command) -> Result<Operation> {
        let command = command.in_sandbox(&*self.0.get()?)?;
        self.0.operation(|_| async { Ok(Job::from(command.spawn_logged()?)) })
    }

    fn terminal(&self, command: &Command, columns: u16, rows: u16) -> Result<Operation> {
        let command = command.in_sandbox(&*self.0.get()?)?;
        self.0.operation(|_| async move { Ok(Job::from(command.spawn_terminal(Size::new(columns, rows))?)) })
    }

    fn session(&self, user: &str) -> Result<Operation> {
        let user = user.parse()?;
        self.0.operation(|sandbox| async move { Ok(Session::from(sandbox.session_as(user).await?)) })
    }

    fn snapshot(&self, path: PathBuf, session: Option<&Session>) -> Result<Operation> {
        let session = session.map(|session| session.0.get()).transpose()?;
        self.0.operation(|sandbox| async move { Ok(sandbox.snapshot(path, session.as_deref()).await?) })
    }

    fn snapshot_changes(&self, path: PathBuf) -> Result<Operation> {
        self.0.operation(|sandbox| async move { Ok(sandbox.snapshot_changes(path).await?) })
    }

    fn export_tar(&self, directory: Text) -> Result<Operation> {
        self.0.operation(|sandbox| async move { Ok(sandbox.export_tar(directory).await?) })
    }

    fn import_tar(&self, directory: Text, archive: Vec<u8>) -> Result<Operation> {
        self.0.operation(|sandbox| async move { Ok(sandbox.import_tar(directory, archive).await?) })
    }

    fn changes(&self) -> Result<Operation> {
        self.0.operation(|sandbox| async move { Ok(changes(sandbox.changes().await?)) })
    }

    fn apply_changes(&self, allow_git: bool) -> Result<Operation> {
        let options = ApplyOptions::default().allow_git(allow_git);
        self.0.operation(|sandbox| async move { Ok(changes(sandbox.apply_changes(options).await?)) })
    }

    fn bundles(&self) -> Result<Operation> {
        self.0.operation(|sandbox| async move { Ok(bundle::convert(sandbox.bundles().await?)) })
    }

    fn patch(&self) -> Result<Operation> {
        self.0.operation(|sandbox| async move {
            let (patch, report) = sandbox.write_patch(Vec::new()).await?;
            let left_out = Vec::from_iter(report.left_out.into_iter().map(LeftOut::from));
            Ok((
                patch,
                changes(report.omitted),
                changes(report.conflicts),
                left_out,
                changes(report.generated),
            ))
        })
    }
}
