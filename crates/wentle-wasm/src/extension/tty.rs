//! Terminals.

use wentle_kernel::{Fd, Pid, Result};

use crate::call::Call;

pub fn sys_tcgetattr(call: &mut Call, fd: Fd, modes: u32) -> Result<()> {
    call.memory.write(modes, call.process.tcgetattr(fd)?)
}

pub async fn sys_tcsetattr(call: &mut Call<'_>, fd: Fd, when: u32, modes: u32) -> Result<()> {
    call.thread.tcsetattr(fd, when, call.memory.read(modes)?).await
}

pub async fn sys_tcflush(call: &mut Call<'_>, fd: Fd, queue: u32) -> Result<()> {
    call.thread.tcflush(fd, queue).await
}

pub fn sys_tcgetwinsize(call: &mut Call, fd: Fd, size: u32) -> Result<()> {
    call.memory.write(size, call.process.window_size(fd)?)
}

pub fn sys_tcsetwinsize(call: &mut Call, fd: Fd, size: u32) -> Result<()> {
    call.process.set_window_size(fd, call.memory.read(size)?)
}

pub fn sys_tcgetpgrp(call: &mut Call, fd: Fd) -> Result<Pid> {
    call.process.tcgetpgrp(fd)
}

pub async fn sys_tcsetpgrp(call: &mut Call<'_>, fd: Fd, group: Pid) -> Result<()> {
    call.thread.tcsetpgrp(fd, group).await
}

pub fn sys_tcsetsid(call: &mut Call, fd: Fd) -> Result<()> {
    call.process.tcsetsid(fd)
}

pub fn sys_ptsname(call: &mut Call, fd: Fd) -> Result<i32> {
    Ok(call.process.ptsname(fd)? as i32)
}
