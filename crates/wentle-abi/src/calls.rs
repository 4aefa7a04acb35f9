//! The `wentle` import module.
//!
//! A call returns a value of zero or more, or an [`Errno`] negated. A path is a pointer and a length, with no
//! NUL, resolved from the directory descriptor `at` or from [`AT_FDCWD`](crate::fs::AT_FDCWD).
//!
//! Reading, writing, seeking, closing, polling, listing a directory, unlinking, renaming and links are
//! WASI's own calls. Rights are reported but confine nothing: the sandbox is the boundary.

use crate::Errno;

/// Splits a call's return value into a result.
pub fn check(value: i32) -> Result<u32, Errno> {
    u32::try_from(value).map_err(|_| Errno::from_code(value.unsigned_abs() as u16).unwrap_or(Errno::EIO))
}

#[cfg(target_arch = "wasm32")]
pub use imports::*;

#[cfg(target_arch = "wasm32")]
mod imports {
    use crate::Credentials;
    use crate::fs::{Stat, StatFs, Timestamp};
    use crate::lock::FileLock;
    use crate::process::{Exec, Fork, ProcessInfo, Rlimit, Timer};
    use crate::socket::{Address, Message, SocketInfo};
    use crate::tty::{Termios, WindowSize};

    // Every name has a prefix so that the linker cannot confuse it with libc's function of that name.
    #[link(wasm_import_module = "wentle")]
    unsafe extern "C" {
        /// Opens a file with [`OpenFlags`](crate::fs::OpenFlags); returns the lowest free descriptor.
        pub fn sys_open(at: i32, path: *const u8, len: usize, flags: u32, mode: u32) -> i32;
        /// Reads a file's metadata. Here and below, `flags` are [`AtFlags`](crate::fs::AtFlags).
        pub fn sys_stat(at: i32, path: *const u8, len: usize, flags: u32, stat: *mut Stat) -> i32;
        /// Reads the room on the file system that holds a file.
        pub fn sys_statfs(at: i32, path: *const u8, len: usize, flags: u32, room: *mut StatFs) -> i32;
        /// Checks for [`Access`](crate::fs::Access).
        pub fn sys_access(at: i32, path: *const u8, len: usize, flags: u32, access: u32) -> i32;
        /// Returns 1 if the sandbox's rules hide `path`, or a directory above it, and otherwise 0. Whether
        /// anything is there makes no difference. Links are not followed, and `..` gives `EINVAL`.
        pub fn sys_is_hidden(at: i32, path: *const u8, len: usize) -> i32;
        /// Sets permissions.
        pub fn sys_chmod(at: i32, path: *const u8, len: usize, flags: u32, mode: u32) -> i32;
        /// Sets the owner and group.
        pub fn sys_chown(at: i32, path: *const u8, len: usize, flags: u32, uid: u32, gid: u32) -> i32;
        /// Sets the access and modification times.
        pub fn sys_utimes(
            at: i32,
            path: *const u8,
            len: usize,
            flags: u32,
            times: *const [Timestamp; 2],
        ) -> i32;
        /// Makes a directory, less the umask.
        pub fn sys_mkdir(at: i32, path: *const u8, len: usize, mode: u32) -> i32;
        /// Makes a named pipe, less the umask.
        pub fn sys_mkfifo(at: i32, path: *const u8, len: usize, mode: u32) -> i32;
        /// Changes the working directory.
        pub fn sys_chdir(at: i32, path: *const u8, len: usize, flags: u32) -> i32;
        /// Writes the working directory's path and returns its length; `ERANGE` if it does not fit.
        pub fn sys_getcwd(buffer: *mut u8, capacity: usize) -> i32;
        /// Sets the umask and returns the old one.
        pub safe fn sys_umask(mask: u32) -> i32;

        /// Writes as much as fits of the names of a file's extended attributes, each ended by a NUL; returns their full length.
        pub fn sys_list_xattrs(
            at: i32,
            path: *const u8,
            len: usize,
            flags: u32,
            buffer: *mut u8,
            capacity: usize,
        ) -> i32;
        /// Writes as much as fits of one's value, and returns its full length. Here and below, `ENOMSG` stands for Linux's `ENODATA`.
        pub fn sys_get_xattr(
            at: i32,
            path: *const u8,
            len: usize,
            flags: u32,
            name: *const u8,
            name_len: usize,
            buffer: *mut u8,
            capacity: usize,
        ) -> i32;
        /// Sets an extended attribute. `how` has the flags of `setxattr(2)`.
        pub fn sys_set_xattr(
            at: i32,
            path: *const u8,
            len: usize,
            flags: u32,
            name: *const u8,
            name_len: usize,
            value: *const u8,
            value_len: usize,
            how: u32,
        ) -> i32;
        /// Removes an extended attribute.
        pub fn sys_remove_xattr(
            at: i32,
            path: *const u8,
            len: usize,
            flags: u32,
            name: *const u8,
            name_len: usize,
        ) -> i32;

        /// Makes a pipe: the reading end, then the writing end. `flags` may hold `CLOEXEC` and `NONBLOCK`.
        pub fn sys_pipe(fds: *mut [i32; 2], flags: u32) -> i32;
        /// Copies `fd` to the lowest free descriptor from `lowest` up. `flags` may hold `CLOEXEC`.
        pub safe fn sys_dup(fd: i32, lowest: i32, flags: u32) -> i32;
        /// Copies `fd` to `target`, closing what was there. `flags` may hold `CLOEXEC`. If the two are
        /// equal, only that flag changes.
        pub safe fn sys_dup2(fd: i32, target: i32, flags: u32) -> i32;
        /// Returns a descriptor's `READ`, `WRITE`, `APPEND`, `NONBLOCK` and `CLOEXEC` flags.
        pub safe fn sys_fd_flags(fd: i32) -> i32;
        /// Reads as WASI's `fd_read` does, but stops after the first `delimiter`, so that a shell can take
        /// one line from a shared descriptor in one call.
        pub fn sys_read_until(fd: i32, buffer: *mut u8, capacity: usize, delimiter: u32) -> i32;
        /// Opens a new, empty file that has no name, for reading and writing. `flags` may hold `CLOEXEC`.
        pub safe fn sys_tmpfile(flags: u32) -> i32;
        /// As `flock(2)`.
        pub safe fn sys_flock(fd: i32, operation: u32) -> i32;
        /// As `fcntl(2)`, with one of [the commands for locks](crate::lock).
        pub fn sys_lock(fd: i32, command: u32, lock: *mut FileLock) -> i32;

        /// Starts a copy of this process at [`FORK_ENTRY`](crate::process::FORK_ENTRY); returns its pid.
        pub fn sys_fork(fork: *const Fork) -> i32;
        /// Starts a program in a new process; returns its pid. If it fails, there is no child.
        pub fn sys_spawn(exec: *const Exec) -> i32;
        /// Replaces this process's program. Returns only if it fails.
        pub fn sys_exec(exec: *const Exec) -> i32;
        /// As `waitpid(2)`, with [`WaitFlags`](crate::process::WaitFlags).
        pub fn sys_wait(pid: i32, flags: u32, status: *mut u32) -> i32;
        /// As `kill(2)`.
        pub safe fn sys_kill(pid: i32, signal: u32) -> i32;
        /// Sets a signal's [`Disposition`](crate::Disposition) and returns the old one. -1 only asks.
        pub safe fn sys_signal(signal: u32, disposition: i32) -> i32;
        /// Returns 1 if a caught signal or a cancellation waits to be taken, and otherwise 0. It is cheap enough to
        /// call between any two commands. Cannot fail.
        pub safe fn sys_is_interrupted() -> i32;
        /// Returns and clears the caught signals, as a [`SignalSet`](crate::SignalSet). Cannot fail.
        pub safe fn sys_take_signals() -> u64;
        /// Returns the ignored signals, as a [`SignalSet`](crate::SignalSet). Cannot fail.
        pub safe fn sys_ignored_signals() -> u64;
        /// Returns this process's id.
        pub safe fn sys_getpid() -> i32;
        /// As `setpgid(2)`.
        pub safe fn sys_setpgid(pid: i32, group: i32) -> i32;
        /// As `setsid(2)`.
        pub safe fn sys_setsid() -> i32;
        /// Reads whom a process acts as; 0 means this one.
        pub fn sys_credentials(pid: i32, credentials: *mut Credentials) -> i32;
        /// Changes whom this process acts as. Either id may be [`KEEP_ID`](crate::fs::KEEP_ID). `EPERM` unless it is
        /// root, or runs a program that the host has made privileged.
        pub safe fn sys_set_credentials(uid: u32, gid: u32) -> i32;
        /// Describes a process; 0 means this one.
        pub fn sys_process_info(pid: i32, info: *mut ProcessInfo) -> i32;
        /// Returns the lowest pid above `pid`, or 0.
        pub safe fn sys_next_pid(pid: i32) -> i32;
        /// Writes as much as fits of a process's arguments, each ended by a NUL; returns their full length.
        pub fn sys_process_args(pid: i32, buffer: *mut u8, capacity: usize) -> i32;
        /// Writes as much as fits of the name of the command that a process runs, whatever its first argument
        /// says; returns the full length. A multi-call module dispatches on this.
        pub fn sys_command_name(pid: i32, buffer: *mut u8, capacity: usize) -> i32;
        /// Reads a [`Resource`](crate::process::Resource) limit into `old`, then sets it unless `new` is null.
        pub fn sys_rlimit(resource: u32, new: *const Rlimit, old: *mut Rlimit) -> i32;

        /// Starts a thread at [`THREAD_ENTRY`](crate::process::THREAD_ENTRY), with its stack pointer at `stack` and
        /// the caller's signal mask, and returns its id. It does not run before this call has returned. `ENOSYS`
        /// unless the module is [threaded](crate::process::SHARED_MEMORY).
        pub fn sys_thread_spawn(stack: u32, argument: u32) -> i32;
        /// Ends this thread. Then, unless `clear` is null, stores 0 there and wakes one thread that waits on it. When
        /// the last thread ends so, the process exits with 0.
        pub fn sys_thread_exit(clear: *mut u32) -> !;
        /// Returns this thread's id. The first thread's is the pid.
        pub safe fn sys_thread_id() -> i32;
        /// Sends a signal to a thread of this process. Signal 0 only checks that the thread exists.
        pub safe fn sys_thread_kill(thread: i32, signal: u32) -> i32;
        /// Sleeps until it is woken, if `address` holds `expected`; otherwise `EAGAIN`. `ETIMEDOUT` after `nanos`,
        /// unless that is negative.
        pub fn sys_futex_wait(address: *const u32, expected: u32, nanos: i64) -> i32;
        /// Wakes up to `count` of the threads that wait on `address`, oldest first, and returns how many.
        pub fn sys_futex_wake(address: *const u32, count: u32) -> i32;
        /// Does for a threaded module what `memory.grow` does for others, and returns the old number of pages.
        pub safe fn sys_memory_grow(pages: u32) -> i32;

        /// As `pthread_sigmask(3)`. Either pointer may be null. A blocked signal stays pending, whatever its
        /// disposition. The mask is kept across `exec`, and a child inherits it.
        pub fn sys_signal_mask(how: u32, set: *const u64, old: *mut u64) -> i32;
        /// Takes one caught signal and returns its number, or 0. Those sent to this thread come first, and then the
        /// lowest. `sender`, unless null, gets the sender's pid, or 0 for the kernel. It is cheap enough to call after
        /// every other call.
        pub fn sys_take_signal(sender: *mut u32) -> i32;
        /// As `sigpending(2)`.
        pub fn sys_pending_signals(set: *mut u64) -> i32;
        /// As `sigtimedwait(2)`, with no timeout if `nanos` is negative. `sender` is as for [`sys_take_signal`].
        pub fn sys_wait_signal(set: *const u64, nanos: i64, sender: *mut u32) -> i32;
        /// As `setitimer(2)`. Either pointer may be null. Timers are kept across `exec`, and a child has none.
        pub fn sys_timer(which: u32, new: *const Timer, old: *mut Timer) -> i32;

        /// As `tcgetattr(3)`; `ENOTTY` is how to tell that a descriptor is no terminal.
        pub fn sys_tcgetattr(fd: i32, modes: *mut Termios) -> i32;
        /// As `tcsetattr(3)`.
        pub fn sys_tcsetattr(fd: i32, when: u32, modes: *const Termios) -> i32;
        /// As `tcflush(3)`.
        pub safe fn sys_tcflush(fd: i32, queue: u32) -> i32;
        /// As `tcgetwinsize(3)`.
        pub fn sys_tcgetwinsize(fd: i32, size: *mut WindowSize) -> i32;
        /// As `tcsetwinsize(3)`.
        pub fn sys_tcsetwinsize(fd: i32, size: *const WindowSize) -> i32;
        /// As `tcgetpgrp(3)`.
        pub safe fn sys_tcgetpgrp(fd: i32) -> i32;
        /// As `tcsetpgrp(3)`.
        pub safe fn sys_tcsetpgrp(fd: i32, group: i32) -> i32;
        /// Makes a terminal that controls no session the controlling one of the session that the caller leads, as
        /// `TIOCSCTTY` does. Merely opening a terminal never has that effect.
        pub safe fn sys_tcsetsid(fd: i32) -> i32;
        /// For a descriptor of `/dev/ptmx`, returns the `N` of the `/dev/pts/N` at its other end.
        pub safe fn sys_ptsname(fd: i32) -> i32;

        /// Makes a socket of a [`Family`](crate::socket::Family) and a [`Kind`](crate::socket::Kind). Here and in the
        /// next two calls, `flags` may hold `CLOEXEC` and `NONBLOCK`. WASI's `sock_shutdown` shuts it down.
        pub safe fn sys_socket(family: u32, kind: u32, protocol: u32, flags: u32) -> i32;
        /// Makes two Unix sockets that are connected to each other.
        pub fn sys_socket_pair(kind: u32, flags: u32, fds: *mut [i32; 2]) -> i32;
        /// As `accept4(2)`. [`sys_socket_info`] gives the peer's address.
        pub safe fn sys_accept(fd: i32, flags: u32) -> i32;
        /// As `bind(2)`.
        pub fn sys_bind(fd: i32, address: *const Address) -> i32;
        /// As `listen(2)`.
        pub safe fn sys_listen(fd: i32, backlog: i32) -> i32;
        /// As `connect(2)`. An address outside the sandbox gives `ENETUNREACH` unless it is granted; then the host is at
        /// the other end, and [expects HTTP](crate::http).
        pub fn sys_connect(fd: i32, address: *const Address) -> i32;
        /// As `sendmsg(2)`. Passing a socket to itself, or one that has descriptors waiting in it, gives `ELOOP`.
        pub fn sys_send(fd: i32, message: *const Message) -> i32;
        /// As `recvmsg(2)`.
        pub fn sys_receive(fd: i32, message: *mut Message) -> i32;
        /// Reads an [option](crate::socket::option).
        pub fn sys_socket_option(fd: i32, level: u32, name: u32, value: *mut i64) -> i32;
        /// Sets an [option](crate::socket::option).
        pub safe fn sys_set_socket_option(fd: i32, level: u32, name: u32, value: i64) -> i32;
        /// Describes a socket. After `poll_oneoff` reports a hangup, this has the exact events.
        pub fn sys_socket_info(fd: i32, info: *mut SocketInfo) -> i32;
        /// Describes the sandbox's socket with the lowest id above `id` and returns 1, or returns 0.
        pub fn sys_next_socket(id: u64, info: *mut SocketInfo) -> i32;
        /// Gives a granted host an IPv4 address, which means something only in this sandbox. `ENOENT` for any other.
        pub fn sys_resolve(name: *const u8, len: usize, address: *mut [u8; 4]) -> i32;
        /// Writes as much as fits of the name that [`sys_resolve`] gave an address; returns the full length.
        pub fn sys_host_name(address: *const [u8; 4], buffer: *mut u8, capacity: usize) -> i32;

        /// Waits for the host's next [request](crate::process::session) and returns its length. A request
        /// longer than `capacity` is not copied and stays queued. Returns 0 once the host has closed the
        /// session, and `EPERM` to any process but the shell that the host started.
        pub fn sys_session_receive(buffer: *mut u8, capacity: usize) -> i32;
        /// Ends the current request, with a status and an answer.
        pub fn sys_session_reply(status: u32, answer: *const u8, len: usize) -> i32;
        /// Returns 1, once, if the host has cancelled the current request, and otherwise 0. A cancellation fails one
        /// blocking call with `EINTR` and kills the request's other processes. A shell that does not reply soon after
        /// is killed too.
        pub safe fn sys_session_take_cancellation() -> i32;
    }
}
