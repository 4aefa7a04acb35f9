//! The calls on a socket that a program was given. WASI has none that makes one.

use std::sync::Arc;

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_abi::socket::{Address, Directions, MessageFlags};
use wentle_kernel::{Fd, OpenFile, Result};

use super::io::vectors;
use super::structs::open_flags;
use super::types::{Riflags, decode};
use crate::call::Call;
use crate::extension::socket::{receive, send};

fn socket(call: &Call, fd: Fd) -> Result<Arc<OpenFile>> {
    Some(call.process.file(fd)?).filter(|file| file.is_socket()).ok_or(Errno::ENOTSOCK)
}

pub async fn sock_accept(call: &mut Call<'_>, fd: Fd, flags: u32, accepted: u32) -> Result<()> {
    let (file, accepted) = (socket(call, fd)?, call.memory.out(accepted)?);
    let fd = call.thread.accept(&file, open_flags(flags)? & OpenFlags::NONBLOCK).await?;
    call.memory.put(accepted, fd);
    Ok(())
}

pub async fn sock_recv(
    call: &mut Call<'_>,
    fd: Fd,
    iovecs: u32,
    count: u32,
    flags: u32,
    nread: u32,
    is_truncated: u32,
) -> Result<()> {
    let (file, nread, is_truncated) =
        (socket(call, fd)?, call.memory.out(nread)?, call.memory.out(is_truncated)?);
    let (data, asked) = (vectors(call, iovecs, count)?, decode::<Riflags>(flags)?);
    let mut flags = MessageFlags::empty();
    flags.set(MessageFlags::PEEK, asked.contains(Riflags::RECV_PEEK));
    flags.set(MessageFlags::WAIT_ALL, asked.contains(Riflags::RECV_WAITALL));
    let received = receive(call, &file, data, 0, flags).await?;
    call.memory.put(nread, received.len as u32);
    call.memory.put(is_truncated, u16::from(received.flags.contains(MessageFlags::TRUNCATED)));
    Ok(())
}

pub async fn sock_send(
    call: &mut Call<'_>,
    fd: Fd,
    iovecs: u32,
    count: u32,
    _flags: u32,
    nwritten: u32,
) -> Result<()> {
    let (file, nwritten, data) =
        (socket(call, fd)?, call.memory.out(nwritten)?, vectors(call, iovecs, count)?);
    let count = send(call, &file, data, &Address::NONE, &[], MessageFlags::empty()).await?;
    call.memory.put(nwritten, count as u32);
    Ok(())
}

pub fn sock_shutdown(call: &mut Call, fd: Fd, how: u32) -> Result<()> {
    socket(call, fd)?
        .shut_down(Directions::from_bits(how).filter(|how| !how.is_empty()).ok_or(Errno::EINVAL)?)
}
