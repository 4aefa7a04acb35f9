//! The `wentle` import module. [`wentle_abi::calls`] says what each call does.

mod fs;
mod process;
mod tty;

use wasmtime::{Caller, Linker};
use wentle_abi::IMPORT_MODULE;

use crate::call::imports;
use crate::instance::Guest;

imports! {
    module IMPORT_MODULE, errno i32::wrapping_neg, define_signal_queries
    for ["sys_is_interrupted", "sys_take_signals", "sys_ignored_signals"];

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

    process::sys_fork(request).await;
    process::sys_spawn(request).await;
    process::sys_exec(request);
    process::sys_wait(pid, flags, status).await;
    process::sys_kill(pid, signal);
    process::sys_signal(signal, disposition);
    process::sys_getpid();
    process::sys_setpgid(pid, group);
    process::sys_setsid();
    process::sys_process_info(pid, info);
    process::sys_next_pid(pid);
    process::sys_process_args(pid, buffer, capacity);
    process::sys_command_name(pid, buffer, capacity);
    process::sys_rlimit(resource, new, old);
    process::sys_session_receive(buffer, capacity).await;
    process::sys_session_reply(status, answer, len);
    process::sys_session_take_cancellation();

    tty::sys_tcgetattr(fd, modes);
    tty::sys_tcsetattr(fd, when, modes).await;
    tty::sys_tcgetwinsize(fd, size);
    tty::sys_tcsetwinsize(fd, size);
    tty::sys_tcgetpgrp(fd);
    tty::sys_tcsetpgrp(fd, group).await;
}

/// The shell looks for signals between any two commands, so these are as direct as imports can be.
fn define_signal_queries(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    linker.func_wrap(IMPORT_MODULE, "sys_is_interrupted", |caller: Caller<Guest>| {
        let process = caller.data().thread.process();
        let is_interrupted = process.is_interrupted();
        tracing::trace!(pid = process.pid(), is_interrupted, "sys_is_interrupted");
        i32::from(is_interrupted)
    })?;
    linker.func_wrap(IMPORT_MODULE, "sys_take_signals", |caller: Caller<Guest>| {
        let process = caller.data().thread.process();
        let taken = process.take_signals();
        tracing::trace!(pid = process.pid(), ?taken, "sys_take_signals");
        taken.0
    })?;
    linker.func_wrap(IMPORT_MODULE, "sys_ignored_signals", |caller: Caller<Guest>| {
        let process = caller.data().thread.process();
        let ignored = process.ignored_signals();
        tracing::trace!(pid = process.pid(), ?ignored, "sys_ignored_signals");
        ignored.0
    })?;
    Ok(())
}
