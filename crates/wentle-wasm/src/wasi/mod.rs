//! `wasi_snapshot_preview1`, on the kernel's descriptors.
//!
//! Rights are reported, because libc reads the access mode from them, but they confine nothing, and a path may leave
//! its directory: the sandbox is the boundary.

mod fd;
pub(crate) mod io;
mod path;
mod poll;
pub(crate) mod preopen;
mod process;
mod socket;
mod structs;
mod types;

use wasmtime::{Caller, Linker};
use wentle_abi::process::WaitStatus;
use wentle_kernel::Ending;

use crate::call::{Ended, imports};
use crate::instance::Guest;

pub(crate) const MODULE: &str = "wasi_snapshot_preview1";

imports! {
    module MODULE, errno std::convert::identity, define_exit for ["proc_exit"];

    process::args_get(pointers, strings);
    process::args_sizes_get(count, len);
    process::environ_get(pointers, strings);
    process::environ_sizes_get(count, len);
    process::clock_res_get(clock, resolution);
    process::clock_time_get(clock, precision, time);
    process::proc_raise(signal);
    process::random_get(buffer, len).await;
    process::sched_yield().await;
    poll::poll_oneoff(subscriptions, events, count, nevents).await;

    io::fd_read(fd, iovecs, count, nread).await;
    io::fd_pread(fd, iovecs, count, offset, nread).await;
    io::fd_write(fd, iovecs, count, nwritten).await;
    io::fd_pwrite(fd, iovecs, count, offset, nwritten).await;

    fd::fd_advise(fd, offset, len, advice);
    fd::fd_allocate(fd, offset, len);
    fd::fd_close(fd);
    fd::fd_datasync(fd);
    fd::fd_fdstat_get(fd, stat);
    fd::fd_fdstat_set_flags(fd, flags);
    fd::fd_fdstat_set_rights(fd, base, inheriting);
    fd::fd_filestat_get(fd, stat);
    fd::fd_filestat_set_size(fd, size);
    fd::fd_filestat_set_times(fd, atime, mtime, flags);
    fd::fd_readdir(fd, buffer, len, cookie, used);
    fd::fd_renumber(fd, target);
    fd::fd_seek(fd, offset, whence, position);
    fd::fd_sync(fd);
    fd::fd_tell(fd, position);

    socket::sock_accept(fd, flags, accepted).await;
    socket::sock_recv(fd, iovecs, count, flags, nread, out_flags).await;
    socket::sock_send(fd, iovecs, count, flags, nwritten).await;
    socket::sock_shutdown(fd, how);

    preopen::fd_prestat_get(fd, prestat);
    preopen::fd_prestat_dir_name(fd, name, len);

    path::path_create_directory(at, path, len).await;
    path::path_filestat_get(at, lookup, path, len, stat).await;
    path::path_filestat_set_times(at, lookup, path, len, atime, mtime, flags).await;
    path::path_link(old_at, lookup, old, old_len, at, path, len).await;
    path::path_open(at, lookup, path, len, oflags, rights, inheriting, fdflags, opened).await;
    path::path_readlink(at, path, len, buffer, capacity, used).await;
    path::path_remove_directory(at, path, len).await;
    path::path_rename(old_at, old, old_len, at, path, len).await;
    path::path_symlink(target, target_len, at, path, len).await;
    path::path_unlink_file(at, path, len).await;
}

fn define_exit(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    linker.func_wrap(
        MODULE,
        "proc_exit",
        |mut caller: Caller<Guest>, code: u32| -> wasmtime::Result<()> {
            tracing::trace!(pid = caller.data().thread.process().pid(), code, "proc_exit");
            caller.data_mut().ending = Some(Ending::Exit(WaitStatus::Exited(code as u8)));
            Err(Ended.into())
        },
    )?;
    Ok(())
}
