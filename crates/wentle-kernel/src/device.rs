//! The devices that never block: `/dev/null`, `zero`, `full` and `random`.

use wentle_abi::Errno;
use wentle_vfs::Device;

use crate::Result;

pub(crate) fn read(device: Device, buffer: &mut [u8]) -> Result<usize> {
    match device {
        Device::Zero | Device::Full => buffer.fill(0),
        Device::Random => getrandom::fill(buffer).map_err(|_| Errno::EIO)?,
        _ => return Ok(0),
    }
    Ok(buffer.len())
}

pub(crate) fn write(device: Device, bytes: &[u8]) -> Result<usize> {
    match device {
        Device::Full => Err(Errno::ENOSPC),
        _ => Ok(bytes.len()),
    }
}
