//! The `wentle` import module. [`wentle_abi::calls`] says what each call does.

mod fs;
mod process;
mod signal;
pub(crate) mod socket;
mod thread;
mod tty;
mod xattr;

use std::time::Duration;

use wasmtime::Linker;
use wentle_abi::IMPORT_MODULE;

use crate::call::imports;
use crate::instance::Guest;

imports! {
    module IMPORT_MODULE, errno i32::wrapping_neg, define_direct
    for ["sys_is_interrupted", "sys_take_signal", "sys_take_signals", "sys_ignored_signals", "sys_thread_exit"];

    fs::sys_open(at, path, len, flags, mode).await;
    fs::sys_stat(at, path, len, flags, stat);
    fs::sys_statfs(at, path, len, flags, room);
    fs::sys_access(at, path, len, flags, access);
    fs::sys_is_hidden(at, path, len);
    fs::sys_chmod(at, path, len, flags, mode);
    fs::sys_chown(at, path, len, flags, uid, gid);
    fs::sys_utimes(at, path, len, flags, times);
    fs::sys_mkdir(at, path, len, mode);
    fs::sys_mkfifo(at, path, len, mode);
    fs::sys_chdir(at, path, len, flags);
    fs::sys_getcwd(buffer, capacity);
    fs::sys_umask(mask);
    fs::sys_pipe(fds, flags);
    fs::sys_dup(fd, lowest, flags);
    fs::sys_dup2(fd, target, flags);
    fs::sys_fd_flags(fd);
    fs::sys_read_until(fd, buffer, capacity, delimiter).await;
    fs::sys_tmpfile(flags);
    fs::sys_flock(fd, operation).await;
    fs::sys_lock(fd, command, lock).await;

    xattr::sys_list_xattrs(at, path, len, flags, buffer, capacity);
    xattr::sys_get_xattr(at, path, len, flags, name, name_len, buffer, capacity);
    xattr::sys_set_xattr(at, path, len, flags, name, name_len, value, value_len, how);
    xattr::sys_remove_xattr(at, path, len, flags, name, name_len);

    process::sys_fork(request).await;
    process::sys_spawn(request).await;
    process::sys_exec(request);
    process::sys_wait(pid, flags, status).await;
    process::sys_getpid();
    process::sys_setpgid(pid, group);
    process::sys_setsid();
    process::sys_credentials(pid, credentials);
    process::sys_set_credentials(uid, gid);
    process::sys_process_info(pid, info);
    process::sys_next_pid(pid);
    process::sys_process_args(pid, buffer, capacity);
    process::sys_command_name(pid, buffer, capacity);
    process::sys_rlimit(resource, new, old);
    process::sys_session_receive(buffer, capacity).await;
    process::sys_session_reply(status, answer, len);
    process::sys_session_take_cancellation();

    signal::sys_kill(pid, signal);
    signal::sys_thread_kill(id, signal);
    signal::sys_signal(signal, disposition);
    signal::sys_signal_mask(how, set, old);
    signal::sys_pending_signals(set);
    signal::sys_wait_signal(set, nanos, sender).await;
    signal::sys_timer(which, new, old);

    thread::sys_thread_spawn(stack, argument).await;
    thread::sys_thread_id();
    thread::sys_futex_wait(address, expected, nanos).await;
    thread::sys_futex_wake(address, count);
    thread::sys_memory_grow(pages);

    socket::sys_socket(family, kind, protocol, flags);
    socket::sys_socket_pair(kind, flags, fds);
    socket::sys_accept(fd, flags).await;
    socket::sys_bind(fd, address);
    socket::sys_listen(fd, backlog);
    socket::sys_connect(fd, address).await;
    socket::sys_send(fd, message).await;
    socket::sys_receive(fd, message).await;
    socket::sys_socket_option(fd, level, name, value);
    socket::sys_set_socket_option(fd, level, name, value);
    socket::sys_socket_info(fd, info);
    socket::sys_next_socket(id, info);
    socket::sys_resolve(name, len, address);
    socket::sys_host_name(address, buffer, capacity);

    tty::sys_tcgetattr(fd, modes);
    tty::sys_tcsetattr(fd, when, modes).await;
    tty::sys_tcflush(fd, queue).await;
    tty::sys_tcgetwinsize(fd, size);
    tty::sys_tcsetwinsize(fd, size);
    tty::sys_tcgetpgrp(fd);
    tty::sys_tcsetpgrp(fd, group).await;
    tty::sys_tcsetsid(fd);
    tty::sys_ptsname(fd);
}

fn define_direct(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    signal::define_queries(linker)?;
    thread::define_exit(linker)
}

/// A negative timeout means none.
fn timeout(nanos: i64) -> Option<Duration> {
    nanos.try_into().ok().map(Duration::from_nanos)
}
