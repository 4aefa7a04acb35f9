//! A small Unix. It knows nothing of WebAssembly or of shell syntax: a program is a future.
//!
//! A [`Kernel`] is one sandbox: a file tree, a process table and limits. The host [starts](Kernel::start) a
//! [`Job`], which is a process and all that descends from it. A system call is a method of [`Thread`] if it can block
//! or replaces the thread's program, and otherwise of [`Process`].
//!
//! Pipes, sockets and terminals are synchronous state machines that return `Pending` and remember whom to wake.
//! `Thread::block` is the one place where that becomes an interruptible sleep.
//!
//! A module uses only those that come after it here, which `tests/layers.rs` checks:
//!
//! | Layer | Modules |
//! |---|---|
//! | Entry points | `start`, `syscall`, `task`, `procfs` |
//! | What runs | `thread`, `session`, `process` |
//! | What keeps track of it | `job`, `kernel`, `table`, `pcb`, `program` |
//! | Descriptors and open files | `fd`, `socket`, `file`, `lock` |
//! | State that knows no process | `devpts`, `tty`, `pipe`, `signal`, `futex`, `itimer`, `temporary`, `caller` |
//! | Waiting and accounting | `wait`, `scheduler`, `limits` |
//!
//! Locks are taken in this order: process table, job (the later first), descriptor table, file locks, pipe or
//! terminal or sockets, list of threads, scheduler.

mod caller;
mod devpts;
mod fd;
mod file;
mod futex;
mod itimer;
mod job;
mod kernel;
mod limits;
mod lock;
mod pcb;
mod pipe;
mod process;
mod procfs;
mod program;
mod scheduler;
mod session;
mod signal;
mod socket;
mod start;
mod syscall;
mod table;
mod task;
mod temporary;
mod thread;
mod tty;
mod wait;

pub use file::OpenFile;
pub use file::directory::DirItem;
pub use file::endpoint::Endpoint;
pub use job::{Job, JobState};
pub use kernel::Kernel;
pub use limits::{Budget, Charge, Limit, Limits};
pub use pcb::Pcb;
pub use pipe::{PIPE_BUF, PipeReader, PipeWriter};
pub use process::Process;
pub use program::{Ending, Invocation, Run, command_path, executable};
pub use scheduler::{Scheduler, Timer, yield_now};
pub use session::Session;
pub use socket::{Egress, Listener, Outbound, Stream};
pub use start::{Executable, Start, StartError};
pub use syscall::io::Buffer;
pub use syscall::message::Received;
pub use syscall::poll::Interest;
pub use syscall::spawn::{Action, NewProcess};
pub use syscall::thread::NewThread;
pub use thread::{Program, Programs, Thread};
pub use tty::{Echo, Master};
pub use wait::{Readiness, Waiter};

/// A descriptor's number, as a guest gives it.
pub type Fd = i32;

/// The id of a process, a process group or a session.
pub type Pid = i32;

/// The result of a system call.
pub type Result<T, E = wentle_abi::Errno> = std::result::Result<T, E>;
