//! The devices that never block: `/dev/null`, `zero`, `full` and `random`.

use std::io::SeekFrom;
use std::task::Poll;

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags, Stat};
use wentle_vfs::{Device, Node, Vfs};

use super::{AnonymousDevice, FileKind, Read, Write, inode_link_target};
use crate::Result;
use crate::wait::Waiter;

#[derive(Clone)]
pub(crate) struct DeviceFile {
    device: Device,
    /// `None` for [`Self::NULL`].
    node: Option<Node>,
}

impl DeviceFile {
    /// `/dev/null`, as the host opens it.
    pub const NULL: Self = Self { device: Device::Null, node: None };

    pub fn new(device: Device, node: Node) -> Self {
        Self { device, node: Some(node) }
    }
}

impl FileKind for DeviceFile {
    fn file_type(&self) -> FileType {
        FileType::CharDevice
    }

    fn stat(&self, vfs: &Vfs) -> Result<Stat> {
        match &self.node {
            Some(node) => vfs.stat(node),
            None => Ok(AnonymousDevice::Devices.stat(1, self.file_type(), 0o666, 1 << 8 | 3)),
        }
    }

    fn link_target(&self, vfs: &Vfs) -> Result<Vec<u8>> {
        match (self.device, &self.node) {
            (Device::Null, _) | (_, None) => Ok("/dev/null".into()),
            (_, Some(node)) => inode_link_target(vfs, node),
        }
    }

    fn read(&self, buffer: &mut [u8], read: &mut Read, _: Waiter) -> Poll<Result<usize>> {
        match self.device {
            Device::Zero | Device::Full => buffer.fill(0),
            Device::Random => getrandom::fill(buffer).map_err(|_| Errno::EIO)?,
            _ => return Poll::Ready(Ok(0)),
        }
        Poll::Ready(Ok(read.len_to_delimiter(buffer)))
    }

    fn write(&self, bytes: &[u8], _: &Write, _: Waiter) -> Poll<Result<usize>> {
        Poll::Ready(match self.device {
            Device::Full => Err(Errno::ENOSPC),
            _ => Ok(bytes.len()),
        })
    }

    fn node(&self) -> Option<Node> {
        self.node.clone()
    }

    fn reopen(&self, _: OpenFlags) -> Option<Box<dyn FileKind>> {
        Some(Box::new(self.clone()))
    }

    fn seek(&self, _: SeekFrom) -> Result<u64> {
        Ok(0)
    }
}
