//! A small Unix. It knows nothing of WebAssembly or of shell syntax: a program is a future.
//!
//! A [`Kernel`] is one sandbox: a file tree, a process table and limits. The host [starts](Kernel::start) a
//! [`Job`], which is a process and all that descends from it. A system call is a method of [`Thread`] if it can block
//! or replaces the thread's program, and otherwise of [`Process`].
//!
//! Pipes, sockets and terminals are synchronous state machines that return `Pending` and remember whom to wake.
//! `Thread::block` is the one place where that becomes an interruptible sleep.
//!
//! Each layer uses only those below it:
//!
//! | Layer | Modules |
//! |---|---|
//! | Entry points | `start`, `syscall`, `task`, `procfs` |
//! | The objects that point at one another | `kernel`, `process`, `thread`, `job`, `session`, `program` |
//! | Descriptors and open files | `fd`, `file`, `lock`, `socket` |
//! | State that knows no `Process` | `pipe`, `tty`, `devpts`, `signal`, `futex`, `itimer`, `temporary`, `caller` |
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
pub use pipe::{PIPE_BUF, PipeReader, PipeWriter};
pub use process::Process;
pub use program::{Ending, Invocation, Program, Programs, Run};
pub use scheduler::{Scheduler, Timer, yield_now};
pub use session::Session;
pub use socket::{Egress, Listener, Outbound, Stream};
pub use start::{Executable, Start, StartError};
pub use syscall::exec::{command_path, executable};
pub use syscall::io::Buffer;
pub use syscall::message::Received;
pub use syscall::poll::Interest;
pub use syscall::spawn::{Action, NewProcess};
pub use syscall::thread::NewThread;
pub use thread::Thread;
pub use tty::{Echo, Master};
pub use wait::{Readiness, Waiter};

/// A descriptor's number, as a guest gives it.
pub type Fd = i32;

/// The id of a process, a process group or a session.
pub type Pid = i32;

/// The result of a system call.
pub type Result<T, E = wentle_abi::Errno> = std::result::Result<T, E>;
