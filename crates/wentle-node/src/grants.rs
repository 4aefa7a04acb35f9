//! Building a sandbox from its options.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use napi::bindgen_prelude::ClassInstance;
use napi_derive::napi;
use wentle::{MountMode, Network, SandboxBuilder};

use crate::calls::Calls;
use crate::error::Result;
use crate::operation::{Operation, starting};
use crate::runtime::{PythonBuild, Runtime, WasmCommand};
use crate::sandbox::{Machine, Sandbox};
use crate::values::{Data, bytes, time_limit, user_named, variables};

/// The options that cross as the caller gave them.
#[napi(object, object_to_js = false)]
pub struct Grants {
    pub mounts: Option<Vec<Mount>>,
    pub hide: Option<Vec<String>>,
    pub show_history: Option<bool>,
    pub cwd: Option<OsString>,
    pub env: Option<HashMap<String, Option<String>>>,
    pub network: Option<NetworkGrants>,
    pub allow_sudo: Option<bool>,
    pub restore: Option<PathBuf>,
    pub drop_unmounted_changes: Option<bool>,
    pub user: Option<String>,
    pub timeout: Option<f64>,
    pub cpu_time: Option<f64>,
    pub memory: Option<f64>,
    pub disk: Option<f64>,
    pub max_processes: Option<u32>,
    pub max_descriptors: Option<u32>,
}

#[napi(object, object_to_js = false)]
pub struct Mount {
    pub host: PathBuf,
    pub guest: Option<PathBuf>,
    pub mode: Option<String>,
}

#[napi(object, object_to_js = false)]
pub struct NetworkGrants {
    pub allow: Vec<String>,
    pub secret_headers: Option<HashMap<String, HashMap<String, String>>>,
}

impl NetworkGrants {
    pub fn network(self) -> wentle::Result<Network> {
        let mut network =
            self.allow.iter().try_fold(Network::new(), |network, origin| network.allow(origin))?;
        for (origin, headers) in self.secret_headers.into_iter().flatten() {
            for (name, value) in headers {
                network = network.secret_header(&origin, &name, &value)?;
            }
        }
        Ok(network)
    }
}

impl Grants {
    fn apply(self, mut builder: SandboxBuilder) -> Result<SandboxBuilder> {
        for Mount { host, guest, mode } in self.mounts.into_iter().flatten() {
            let mode = match mode.as_deref() {
                Some("rw") => MountMode::ReadWrite,
                Some("cow") => MountMode::CopyOnWrite,
                _ => MountMode::ReadOnly,
            };
            builder = builder.mount(host, guest.unwrap_or("/workspace".into()), mode);
        }
        builder = variables(self.env).fold(builder, |builder, (name, value)| builder.env(name, value));
        builder = self.hide.into_iter().flatten().fold(builder, SandboxBuilder::hide);
        builder = self.show_history.into_iter().fold(builder, SandboxBuilder::show_history);
        builder = self.cwd.into_iter().fold(builder, SandboxBuilder::current_dir);
        builder = user_named(self.user)?.into_iter().fold(builder, SandboxBuilder::user);
        builder = self.allow_sudo.into_iter().fold(builder, SandboxBuilder::allow_sudo);
        builder = self.restore.into_iter().fold(builder, SandboxBuilder::restore);
        builder =
            self.drop_unmounted_changes.into_iter().fold(builder, SandboxBuilder::drop_unmounted_changes);
        builder = self.memory.into_iter().fold(builder, |builder, bytes| builder.memory(bytes as u64));
        builder = self.disk.into_iter().fold(builder, |builder, bytes| builder.disk(bytes as u64));
        builder = self.max_processes.into_iter().fold(builder, SandboxBuilder::max_processes);
        builder = self.max_descriptors.into_iter().fold(builder, SandboxBuilder::max_descriptors);
        if let Some(grants) = self.network {
            builder = builder.network(grants.network()?);
        }
        Ok(builder.timeout(self.timeout.and_then(time_limit)).cpu_time(self.cpu_time.and_then(time_limit)))
    }
}

#[napi]
pub fn create_sandbox(
    runtime: &Runtime,
    grants: Grants,
    files: Vec<(String, Data, u32)>,
    functions: Vec<String>,
    programs: Vec<(String, ClassInstance<WasmCommand>)>,
    python: Option<&PythonBuild>,
) -> Result<Operation> {
    let has_mounts = grants.mounts.as_ref().is_some_and(|mounts| !mounts.is_empty()) || python.is_some();
    let may_block = has_mounts || grants.restore.is_some() || !files.is_empty();
    let mut builder =
        python.iter().fold(grants.apply(runtime.0.sandbox())?, |builder, it| builder.python(&it.0));
    for (path, contents, mode) in files {
        builder = builder.file(path, bytes(contents), mode);
    }
    for (name, program) in programs {
        builder = builder.wasm_command(name, &program.0);
    }
    let (builder, calls) = Calls::install(builder, functions);
    Ok(Operation::new(async move {
        let sandbox = starting(may_block, async { Ok(builder.build()?) }).await?;
        let (keep_calls, calls) = calls.unzip();
        Ok((Sandbox::new(Machine { sandbox, has_mounts, keep_calls }), calls))
    }))
}
