//! Sockets.

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_abi::socket::{Address, Family, Kind, MAX_PASSED_FDS, Message, MessageFlags};
use wentle_kernel::{Fd, OpenFile, Received, Result};
use zerocopy::IntoBytes;

use crate::call::Call;
use crate::wasi::io::{Vectors, gather, scatter, total, vectors};

/// Several iovecs pass through one buffer of at most this size, which is more than any datagram has.
const GATHER_LIMIT: usize = 1 << 20;

/// Longer than any name in the DNS.
const MAX_HOST_NAME: u32 = 255;

fn open_flags(flags: u32) -> Result<OpenFlags> {
    super::fs::open_flags(flags, OpenFlags::CLOEXEC | OpenFlags::NONBLOCK)
}

fn kind(kind: u32) -> Result<Kind> {
    Kind::from_code(kind).ok_or(Errno::EPROTONOSUPPORT)
}

pub fn sys_socket(call: &mut Call, family: u32, code: u32, protocol: u32, flags: u32) -> Result<Fd> {
    let family = Family::from_code(family).ok_or(Errno::EAFNOSUPPORT)?;
    call.process.socket(family, kind(code)?, protocol, open_flags(flags)?)
}

pub fn sys_socket_pair(call: &mut Call, code: u32, flags: u32, fds: u32) -> Result<()> {
    let out = call.memory.out(fds)?;
    call.process.socket_pair(kind(code)?, open_flags(flags)?).map(|fds| call.memory.put(out, fds))
}

pub fn sys_bind(call: &mut Call, fd: Fd, address: u32) -> Result<()> {
    call.process.bind(&*call.process.file(fd)?, &call.memory.read(address)?)
}

pub fn sys_listen(call: &mut Call, fd: Fd, backlog: i32) -> Result<()> {
    call.process.listen(&*call.process.file(fd)?, backlog)
}

pub async fn sys_accept(call: &mut Call<'_>, fd: Fd, flags: u32) -> Result<Fd> {
    let file = call.process.file(fd)?;
    call.thread.accept(&file, open_flags(flags)?).await
}

pub async fn sys_connect(call: &mut Call<'_>, fd: Fd, address: u32) -> Result<()> {
    let (file, address) = (call.process.file(fd)?, call.memory.read(address)?);
    call.thread.connect(&file, &address).await
}

pub async fn sys_send(call: &mut Call<'_>, fd: Fd, message: u32) -> Result<usize> {
    let (file, Message { data, fds, flags, address }) = (call.process.file(fd)?, call.memory.read(message)?);
    let fds = call.memory.read_array(fds.address, fds.len, MAX_PASSED_FDS)?;
    let data = vectors(call, data.address, data.len)?;
    send(call, &file, data, &address, &fds, MessageFlags::from_bits_truncate(flags)).await
}

pub async fn sys_receive(call: &mut Call<'_>, fd: Fd, address: u32) -> Result<usize> {
    let (file, mut message) = (call.process.file(fd)?, call.memory.read::<Message>(address)?);
    let fds = call.memory.array::<Fd>(message.fds.address, message.fds.len)?;
    let data = vectors(call, message.data.address, message.data.len)?;
    let flags = MessageFlags::from_bits_truncate(message.flags);
    let received = receive(call, &file, data, message.fds.len as usize, flags).await?;
    call.memory.fill(fds, received.fds.as_bytes());
    (message.fds.len, message.flags) = (received.fds.len() as u32, received.flags.bits());
    call.memory.write(address, Message { address: received.from, ..message })?;
    Ok(received.len)
}

pub fn sys_socket_option(call: &mut Call, fd: Fd, level: u32, name: u32, value: u32) -> Result<()> {
    let (file, out) = (call.process.file(fd)?, call.memory.out(value)?);
    file.socket_option((level, name)).map(|value| call.memory.put(out, value))
}

pub fn sys_set_socket_option(call: &mut Call, fd: Fd, level: u32, name: u32, value: i64) -> Result<()> {
    call.process.file(fd)?.set_socket_option((level, name), value)
}

pub fn sys_socket_info(call: &mut Call, fd: Fd, info: u32) -> Result<()> {
    call.memory.write(info, call.process.file(fd)?.socket_info()?)
}

pub fn sys_next_socket(call: &mut Call, id: u64, info: u32) -> Result<i32> {
    call.process.next_socket(id).map_or(Ok(0), |found| call.memory.write(info, found).and(Ok(1)))
}

pub fn sys_resolve(call: &mut Call, name: u32, len: u32, address: u32) -> Result<()> {
    let (name, out) = (call.memory.read_array::<u8>(name, len, MAX_HOST_NAME)?, call.memory.out(address)?);
    call.process.resolve_host(&name).map(|address| call.memory.put(out, address.octets()))
}

pub fn sys_host_name(call: &mut Call, address: u32, buffer: u32, capacity: u32) -> Result<usize> {
    let (address, buffer) = (call.memory.read::<[u8; 4]>(address)?, call.memory.span(buffer, capacity)?);
    let name = call.process.host_name(address.into()).ok_or(Errno::ENOENT)?;
    call.memory.fill(buffer, name.as_bytes());
    Ok(name.len())
}

pub async fn send(
    call: &mut Call<'_>,
    file: &OpenFile,
    data: Vectors,
    to: &Address,
    fds: &[Fd],
    flags: MessageFlags,
) -> Result<usize> {
    match data {
        Vectors::One(span) => call.thread.send(file, &mut call.memory.buffer(span), to, fds, flags).await,
        Vectors::Many(spans) => {
            let _charge = call.process.charge(total(&spans).min(GATHER_LIMIT) as u64)?;
            let mut bytes = gather(call, &spans, GATHER_LIMIT);
            call.thread.send(file, &mut bytes, to, fds, flags).await
        }
    }
}

pub async fn receive(
    call: &mut Call<'_>,
    file: &OpenFile,
    data: Vectors,
    max_fds: usize,
    flags: MessageFlags,
) -> Result<Received> {
    match data {
        Vectors::One(span) => call.thread.receive(file, &mut call.memory.buffer(span), max_fds, flags).await,
        Vectors::Many(spans) => {
            let len = total(&spans).min(GATHER_LIMIT);
            let (_charge, mut bytes) = (call.process.charge(len as u64)?, vec![0; len]);
            let received = call.thread.receive(file, &mut bytes, max_fds, flags).await?;
            scatter(call, &spans, &bytes[..received.copied]);
            Ok(received)
        }
    }
}
