//! The host's errors, as a guest sees them.

use rustix::io::Errno as Host;
use wentle_abi::Errno;

pub(crate) trait HostResult<T> {
    fn or_errno(self) -> Result<T, Errno>;
}

impl<T> HostResult<T> for std::io::Result<T> {
    fn or_errno(self) -> Result<T, Errno> {
        self.map_err(|error| Host::from_io_error(&error).unwrap_or(Host::IO)).or_errno()
    }
}

impl<T> HostResult<T> for rustix::io::Result<T> {
    fn or_errno(self) -> Result<T, Errno> {
        self.map_err(|error| match error {
            Host::ACCESS => Errno::EACCES,
            Host::BADF => Errno::EBADF,
            Host::BUSY | Host::AGAIN => Errno::EBUSY,
            Host::DQUOT => Errno::EDQUOT,
            Host::EXIST => Errno::EEXIST,
            Host::FBIG => Errno::EFBIG,
            Host::ILSEQ => Errno::EILSEQ,
            Host::INVAL => Errno::EINVAL,
            Host::ISDIR => Errno::EISDIR,
            Host::LOOP => Errno::ELOOP,
            Host::MFILE | Host::NFILE => Errno::ENFILE,
            Host::MLINK => Errno::EMLINK,
            Host::NAMETOOLONG => Errno::ENAMETOOLONG,
            Host::NOENT => Errno::ENOENT,
            Host::NOMEM => Errno::ENOMEM,
            Host::NOSPC => Errno::ENOSPC,
            Host::NOTDIR => Errno::ENOTDIR,
            Host::NOTEMPTY => Errno::ENOTEMPTY,
            Host::NOTSUP => Errno::ENOTSUP,
            Host::OVERFLOW => Errno::EOVERFLOW,
            Host::PERM => Errno::EPERM,
            Host::ROFS => Errno::EROFS,
            Host::STALE => Errno::ESTALE,
            Host::TXTBSY => Errno::ETXTBSY,
            Host::XDEV => Errno::EXDEV,
            _ => Errno::EIO,
        })
    }
}
