//! The enumerations and flags of WASI preview 1, under the names that its specification gives them.

use bitflags::{Flags, bitflags};
use wentle_abi::Errno;
use wentle_kernel::Result;

/// What a guest passes as one integer.
pub(super) trait Decode: Sized {
    fn from_raw(raw: u32) -> Option<Self>;
}

/// Decodes a set of flags or an enum. What WASI does not define is `EINVAL`.
pub(super) fn decode<T: Decode>(raw: u32) -> Result<T> {
    T::from_raw(raw).ok_or(Errno::EINVAL)
}

impl<T: Flags<Bits: TryFrom<u32>>> Decode for T {
    fn from_raw(raw: u32) -> Option<Self> {
        Self::from_bits(raw.try_into().ok()?)
    }
}

/// Defines enums whose variants count from zero.
macro_rules! enums {
    ($($name:ident { $($variant:ident),* })*) => {$(
        #[derive(Clone, Copy)]
        pub(super) enum $name { $($variant),* }

        impl Decode for $name {
            fn from_raw(raw: u32) -> Option<Self> {
                [$(Self::$variant),*].get(raw as usize).copied()
            }
        }
    )*};
}

enums! {
    Advice { Normal, Sequential, Random, Willneed, Dontneed, Noreuse }
    Clockid { Realtime, Monotonic, ProcessCputimeId, ThreadCputimeId }
    Eventtype { Clock, FdRead, FdWrite }
    Filetype { Unknown, BlockDevice, CharacterDevice, Directory, RegularFile, SocketDgram, SocketStream, SymbolicLink }
    Whence { Set, Cur, End }
}

bitflags! {
    pub(super) struct Eventrwflags: u16 {
        const FD_READWRITE_HANGUP = 1 << 0;
    }

    pub(super) struct Fdflags: u16 {
        const APPEND = 1 << 0;
        const DSYNC = 1 << 1;
        const NONBLOCK = 1 << 2;
        const RSYNC = 1 << 3;
        const SYNC = 1 << 4;
    }

    pub(super) struct Fstflags: u16 {
        const ATIM = 1 << 0;
        const ATIM_NOW = 1 << 1;
        const MTIM = 1 << 2;
        const MTIM_NOW = 1 << 3;
    }

    pub(super) struct Lookupflags: u32 {
        const SYMLINK_FOLLOW = 1 << 0;
    }

    pub(super) struct Oflags: u16 {
        const CREAT = 1 << 0;
        const DIRECTORY = 1 << 1;
        const EXCL = 1 << 2;
        const TRUNC = 1 << 3;
    }

    pub(super) struct Riflags: u16 {
        const RECV_PEEK = 1 << 0;
        const RECV_WAITALL = 1 << 1;
    }

    pub(super) struct Rights: u64 {
        const FD_READ = 1 << 1;
        const FD_SEEK = 1 << 2;
        const FD_TELL = 1 << 5;
        const FD_WRITE = 1 << 6;
        const FD_READDIR = 1 << 14;
        // There are 30. Every descriptor has the rest.
        const _ = (1 << 30) - 1;
    }

    pub(super) struct Subclockflags: u16 {
        const SUBSCRIPTION_CLOCK_ABSTIME = 1 << 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_wasi_does_not_define_is_invalid() {
        assert!(matches!(decode(2), Ok(Whence::End)));
        assert_eq!(decode::<Oflags>(0xf).map(|flags| flags.bits()), Ok(0xf));
        for raw in [0x10, 0x1_0000, u32::MAX] {
            assert_eq!(decode::<Oflags>(raw).err(), Some(Errno::EINVAL));
        }
        for raw in [3, 0x100, u32::MAX] {
            assert_eq!(decode::<Whence>(raw).err(), Some(Errno::EINVAL));
        }
    }
}
