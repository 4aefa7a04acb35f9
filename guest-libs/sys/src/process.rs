//! Starting, waiting for and describing processes.

use std::marker::PhantomData;

pub use wentle_abi::Credentials;
use wentle_abi::calls::*;
use wentle_abi::process::{Action, Exec, Fork, Span};
pub use wentle_abi::process::{ProcessInfo, Resource, Rlimit, WaitFlags, WaitStatus};

use crate::fd::Fd;
use crate::{Disposition, Errno, Result, Signal, collect, done, from_wasi, id};

/// A process's or a process group's id.
pub type Pid = i32;

/// What the kernel does to a child, in order, before it runs.
#[derive(Clone, Debug, Default)]
pub struct Actions<'a> {
    list: Vec<Action>,
    paths: PhantomData<&'a [u8]>,
}

impl<'a> Actions<'a> {
    /// No actions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes `target` a copy of `fd` that stays open across `exec`, also when they are equal.
    pub fn dup2(&mut self, fd: Fd, target: Fd) -> &mut Self {
        self.push(Action::DUP2, fd as u32, target as u32)
    }

    /// Closes `fd`, if it is open.
    pub fn close(&mut self, fd: Fd) -> &mut Self {
        self.push(Action::CLOSE, fd as u32, 0)
    }

    /// Changes the working directory.
    pub fn chdir(&mut self, path: &'a [u8]) -> &mut Self {
        self.push(Action::CHDIR, path.as_ptr() as u32, path.len() as u32)
    }

    /// Joins a process group, or leads a new one if `group` is 0.
    pub fn set_group(&mut self, group: Pid) -> &mut Self {
        self.push(Action::SET_GROUP, group as u32, 0)
    }

    /// Makes the child's group the foreground group of `terminal`.
    pub fn foreground(&mut self, terminal: Fd) -> &mut Self {
        self.push(Action::FOREGROUND, terminal as u32, 0)
    }

    /// Sets a signal's disposition.
    pub fn signal(&mut self, signal: Signal, disposition: Disposition) -> &mut Self {
        self.push(Action::SIGNAL, signal.number(), disposition as u32)
    }

    /// Leads a new session, without a terminal.
    pub fn new_session(&mut self) -> &mut Self {
        self.push(Action::NEW_SESSION, 0, 0)
    }

    /// Marks the child as a job started with `&`, which is meant to outlast its command.
    pub fn background(&mut self) -> &mut Self {
        self.push(Action::DETACH, 0, 0)
    }

    /// Marks the child as the `>( )` that reads the pipe `input`, which its command waits for.
    pub fn substitution(&mut self, input: Fd) -> &mut Self {
        self.push(Action::FILTER, input as u32, 0)
    }

    fn push(&mut self, kind: u32, a: u32, b: u32) -> &mut Self {
        self.list.push(Action { kind, a, b });
        self
    }
}

unsafe extern "C" {
    /// Where the heap in use ends; the sysroot's `malloc` knows.
    safe fn wentle_heap_end() -> usize;
}

type Child<'a> = &'a mut dyn FnMut() -> u8;

/// Runs `child` in a copy of this process, which exits with the status that it returns.
///
/// The copy never returns from this call, so nothing on the stack is dropped there. It keeps all descriptors
/// and dispositions, and has no pending signals. Flush buffered output first, or both will write it.
pub fn fork(actions: &Actions, child: impl FnOnce() -> u8) -> Result<Pid> {
    let mut child = Some(child);
    let mut run = || child.take().map_or(0, |child| child());
    let mut entry: Child = &mut run;
    let actions = Span::of(&actions.list);
    let fork = Fork { argument: &raw mut entry as u32, heap_end: wentle_heap_end() as u32, actions };
    // SAFETY: `fork` and all that it points to are alive, and so are alive in the copy.
    id(unsafe { sys_fork(&fork) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn wentle_fork_entry(entry: *mut Child) -> ! {
    // SAFETY: the kernel passes `Fork::argument`, which points into this process's copy of the stack.
    exit(unsafe { (*entry)() })
}

/// Starts a program. Each entry of `args` and `env` is ended by a NUL. If this fails, there is no child.
pub fn spawn(path: &[u8], args: &[u8], env: &[u8], actions: &Actions) -> Result<Pid> {
    // SAFETY: the spans are of live slices.
    id(unsafe { sys_spawn(&request(path, args, env, actions)) })
}

/// Replaces this program, with arguments as for [`spawn`]. Returns only if it fails.
pub fn exec(path: &[u8], args: &[u8], env: &[u8]) -> Errno {
    // SAFETY: the spans are of live slices.
    check(unsafe { sys_exec(&request(path, args, env, &Actions::new())) }).err().unwrap_or(Errno::EIO)
}

fn request(path: &[u8], args: &[u8], env: &[u8], actions: &Actions) -> Exec {
    Exec { path: Span::of(path), args: Span::of(args), env: Span::of(env), actions: Span::of(&actions.list) }
}

/// Ends this process at once, flushing nothing.
pub fn exit(status: u8) -> ! {
    // SAFETY: no memory is involved.
    unsafe { wasip1::proc_exit(status.into()) };
    unreachable!("proc_exit returned")
}

/// As `waitpid(2)`: -1 means any child. `None` only with [`WaitFlags::NOHANG`].
pub fn wait(pid: Pid, flags: WaitFlags) -> Result<Option<(Pid, WaitStatus)>> {
    let mut status = 0;
    // SAFETY: the pointer is to a live integer.
    let child = id(unsafe { sys_wait(pid, flags.bits(), &mut status) })?;
    Ok((child != 0).then(|| (child, WaitStatus::decode(status))))
}

/// As `kill(2)`: a negative `pid` names a group, and no signal only checks that the target exists.
pub fn kill(pid: Pid, signal: Option<Signal>) -> Result<()> {
    done(sys_kill(pid, signal.map_or(0, Signal::number)))
}

/// This process's id.
pub fn getpid() -> Pid {
    sys_getpid()
}

/// As `setpgid(2)`.
pub fn setpgid(pid: Pid, group: Pid) -> Result<()> {
    done(sys_setpgid(pid, group))
}

/// As `setsid(2)`.
pub fn setsid() -> Result<Pid> {
    id(sys_setsid())
}

/// Describes a process, with its parent, group and CPU time; 0 means this one.
pub fn info(pid: Pid) -> Result<ProcessInfo> {
    let mut info = ProcessInfo::default();
    // SAFETY: the pointer is to a live struct.
    done(unsafe { sys_process_info(pid, &mut info) })?;
    Ok(info)
}

/// Whom a process acts as; 0 means this one.
pub fn credentials_of(pid: Pid) -> Result<Credentials> {
    let mut credentials = Credentials::USER;
    // SAFETY: the pointer is to a live struct.
    done(unsafe { sys_credentials(pid, &mut credentials) })?;
    Ok(credentials)
}

/// Whom this process acts as.
pub fn credentials() -> Credentials {
    credentials_of(0).unwrap_or(Credentials::USER)
}

/// Changes whom this process acts as. Only root may, and `sudo` where it is allowed.
pub fn set_credentials(Credentials { uid, gid }: Credentials) -> Result<()> {
    done(sys_set_credentials(uid, gid))
}

/// The ids of the sandbox's processes, lowest first.
pub fn pids() -> impl Iterator<Item = Pid> {
    let after = |pid: &Pid| Some(sys_next_pid(*pid)).filter(|next| *next > 0);
    std::iter::successors(after(&0), after)
}

/// A process's arguments, each ended by a NUL; 0 means this one.
pub fn args_of(pid: Pid) -> Result<Vec<u8>> {
    // SAFETY: the pointer and length are those of a live, writable slice.
    collect(|buffer| Ok(check(unsafe { sys_process_args(pid, buffer.as_mut_ptr(), buffer.len()) })? as usize))
}

/// The name of the command that a process runs, whatever its first argument says.
pub fn command_name_of(pid: Pid) -> Result<Vec<u8>> {
    // SAFETY: the pointer and length are those of a live, writable slice.
    collect(|buffer| Ok(check(unsafe { sys_command_name(pid, buffer.as_mut_ptr(), buffer.len()) })? as usize))
}

/// The name of the command that this process runs.
pub fn command_name() -> Vec<u8> {
    command_name_of(0).unwrap_or_default()
}

/// The environment that this program started with: `NAME=value` entries, each ended by a NUL.
pub fn environment() -> Result<Vec<u8>> {
    // SAFETY: both buffers have the sizes that the kernel asked for.
    unsafe {
        let (count, len) = wasip1::environ_sizes_get().map_err(from_wasi)?;
        let (mut pointers, mut entries) = (vec![std::ptr::null_mut(); count], vec![0; len]);
        wasip1::environ_get(pointers.as_mut_ptr(), entries.as_mut_ptr()).map_err(from_wasi)?;
        Ok(entries)
    }
}

/// Returns a limit, and then sets it if `new` is given.
pub fn rlimit(resource: Resource, new: Option<Rlimit>) -> Result<Rlimit> {
    let mut old = Rlimit::default();
    let new = new.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
    // SAFETY: the pointers are to live structs, or null.
    done(unsafe { sys_rlimit(resource as u32, new, &mut old) })?;
    Ok(old)
}
