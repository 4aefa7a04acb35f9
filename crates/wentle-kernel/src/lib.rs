//! A small Unix. It knows nothing of WebAssembly or of shell syntax: a program is a future.
//!
//! A [`Kernel`] is one sandbox: a file tree, a process table and limits. The host [starts](Kernel::start) a
//! [`Job`], which is a process and all that descends from it. Every system call is a method of [`Process`].
//!
//! Pipes and terminals are synchronous state machines that answer "not yet" and remember whom to wake.
//! `Process::block` is the one place where that becomes an interruptible sleep.
//!
//! Locks are taken in this order: process table, job (the later first), descriptor table, pipe or terminal, scheduler.

mod device;
mod directory;
mod fd;
mod file;
mod fs;
mod io;
mod job;
mod kernel;
mod limits;
mod pipe;
mod poll;
mod process;
mod role;
mod scheduler;
mod session;
mod signal;
mod temporary;
mod tty;
mod wait;

pub use directory::DirItem;
pub use fd::Fd;
pub use file::{Endpoint, OpenFile};
pub use io::Buffer;
pub use job::{Job, JobState};
pub use kernel::{Kernel, Start, StartError};
pub use limits::{Budget, Charge, Limit, Limits};
pub use pipe::{PIPE_BUF, PipeReader, PipeWriter};
pub use poll::{Interest, Readiness};
pub use process::{Action, Embryo, Ending, Invocation, Pid, Process, Program, Programs, Run, executable};
pub use scheduler::{Scheduler, Timer, yield_now};
pub use session::Session;
pub use tty::{Echo, Master, TERMINAL_NAMES};
pub use wait::Waiter;

/// The result of a system call.
pub type Result<T, E = wentle_abi::Errno> = std::result::Result<T, E>;
