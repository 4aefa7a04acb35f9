//! A sandboxed bash for AI agents and untrusted scripts.
//!
//! The shell and every utility run as WebAssembly processes on a small Unix kernel inside your program. A script
//! sees no host file, variable or network unless you grant it.
//!
//! ```
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> wentle::Result<()> {
//! let runtime = wentle::Runtime::new()?;
//! let sandbox = runtime.sandbox().build()?;
//! let output = sandbox.run("echo hello | tr a-z A-Z").await?;
//! assert!(output.status.success());
//! assert_eq!(output.stdout, b"HELLO\n");
//! # Ok(()) }
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Share threads and compiled code | one [`Runtime`] |
//! | Isolate, mount folders, set limits | a [`Sandbox`] each, from a [`SandboxBuilder`] |
//! | Run to completion | [`Sandbox::run`], [`Command::output`] |
//! | Stream, losing nothing | [`Command::spawn`], [`Child`] |
//! | Ask "what is new?" without stalling the command | [`Command::spawn_logged`], [`LoggedChild`], [`Log`] |
//! | Keep the directory and variables between commands | [`Session`] |
//! | Drive a full-screen program | [`Terminal`] |
//! | Move data in and out | [`Files`], [`Sandbox::changes`], [`Sandbox::bundles`] |
//! | Offer a Rust function as a command | [`SandboxBuilder::command`] |
//! | Run as root | [`SandboxBuilder::user`], [`Command::user`], [`SandboxBuilder::allow_sudo`] |
//! | Let `curl` out, or replace `python3` | [`Network`], [`Runtime::load_python`] |
//! | Talk to a server that runs inside | [`Sandbox::ports`], [`Sandbox::connect`] |
//! | Branch or save | [`Sandbox::fork`], [`Sandbox::snapshot`] |
//!
//! Guests run on the runtime's own threads, and the futures here work under any executor. Each process, request and
//! limit that is reached is a `tracing` event with the target `wentle::audit`.

mod builder;
mod bundle;
mod bundled;
mod changes;
mod child;
mod clean_filter;
mod command;
mod error;
mod file_stream;
mod files;
mod history;
mod host_command;
mod image;
mod log;
mod logged;
mod network;
mod output;
mod ports;
mod python;
mod reactor;
mod relay;
mod runtime;
mod sandbox;
mod session;
mod status;
mod stream;
mod terminal;
mod text;
mod user;

pub use builder::{MountMode, SandboxBuilder};
pub use bundle::{Bundle, BundleFailure, Bundles};
pub use changes::{
    ApplyOptions, Change, ChangeKind, FileContents, LeftOut, LeftOutReason, PatchReport, Revision,
};
pub use child::{Child, Handle};
pub use command::{Command, Stdio};
pub use error::{Error, Result, SnapshotFault};
pub use file_stream::{FileReader, FileWriter};
pub use files::{DirEntry, ExtendedAttributes, FileKind, Files, Metadata};
pub use history::HiddenHistory;
pub use host_command::{HostCall, HostStream};
pub use log::{Log, Window};
pub use logged::LoggedChild;
pub use network::Network;
pub use output::Output;
pub use ports::{Connection, Port};
pub use python::Python;
pub use relay::Relay;
pub use runtime::{Compilation, Runtime, RuntimeBuilder, WasmCommand};
pub use sandbox::Sandbox;
pub use session::{Session, SessionCommand};
pub use status::{ExitStatus, Limit, Signal, State};
pub use stream::{ChildOutput, ChildStdin};
pub use terminal::{Screen, Size, Terminal};
pub use text::{Excerpt, excerpt};
pub use user::User;
