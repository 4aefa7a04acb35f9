//! Extended attributes.

#![allow(clippy::too_many_arguments, reason = "a file, a name and a value take that many")]

use wentle_abi::Errno;
use wentle_kernel::{Fd, Result};

use super::fs::at_flags;
use crate::call::Call;

pub fn sys_list_xattrs(
    call: &mut Call,
    at: Fd,
    path: u32,
    len: u32,
    flags: u32,
    buffer: u32,
    capacity: u32,
) -> Result<usize> {
    let (path, buffer) = (call.memory.path(path, len)?, call.memory.span(buffer, capacity)?);
    let names = call.process.list_xattrs(at, &path, at_flags(flags)?)?;
    call.memory.fill(buffer, &names);
    Ok(names.len())
}

pub fn sys_get_xattr(
    call: &mut Call,
    at: Fd,
    path: u32,
    len: u32,
    flags: u32,
    name: u32,
    name_len: u32,
    buffer: u32,
    capacity: u32,
) -> Result<usize> {
    let (path, name) = (call.memory.path(path, len)?, read_name(call, name, name_len)?);
    let buffer = call.memory.span(buffer, capacity)?;
    let value = call.process.get_xattr(at, &path, at_flags(flags)?, &name)?;
    call.memory.fill(buffer, &value);
    Ok(value.len())
}

pub fn sys_set_xattr(
    call: &mut Call,
    at: Fd,
    path: u32,
    len: u32,
    flags: u32,
    name: u32,
    name_len: u32,
    value: u32,
    value_len: u32,
    how: u32,
) -> Result<()> {
    let (path, name) = (call.memory.path(path, len)?, read_name(call, name, name_len)?);
    call.process.set_xattr(at, &path, at_flags(flags)?, &name, call.memory.bytes(value, value_len)?, how)
}

pub fn sys_remove_xattr(
    call: &mut Call,
    at: Fd,
    path: u32,
    len: u32,
    flags: u32,
    name: u32,
    name_len: u32,
) -> Result<()> {
    let (path, name) = (call.memory.path(path, len)?, read_name(call, name, name_len)?);
    call.process.remove_xattr(at, &path, at_flags(flags)?, &name)
}

fn read_name(call: &mut Call, name: u32, len: u32) -> Result<Vec<u8>> {
    call.memory
        .path(name, len)
        .map_err(|errno| if errno == Errno::ENAMETOOLONG { Errno::ERANGE } else { errno })
}
