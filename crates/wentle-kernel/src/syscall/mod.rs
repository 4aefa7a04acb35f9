//! The system calls, by subject. Each is a method of `Process`, or of `Thread` if it needs the calling thread.

mod credentials;
mod egress;
mod exec;
mod fd;
mod fs;
pub(crate) mod io;
mod lock;
pub(crate) mod message;
mod open;
pub(crate) mod poll;
mod process;
mod session;
mod signal;
mod socket;
pub(crate) mod spawn;
pub(crate) mod thread;
mod time;
mod tty;
mod xattr;
