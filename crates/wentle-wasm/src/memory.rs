//! Guest memory. Nothing else in Wentle touches it.
//!
//! A guest's pointer promises nothing, so a call first turns every pointer into a [`Span`] or an [`Out`], and only
//! then has any effect: a bad pointer gives `EFAULT` and moves no bytes. Addresses are unsigned and sums are
//! done in 64 bits. Memory never shrinks, so what was checked stays valid; but it may move, so the base address is
//! looked up at each use. No slice of it may be held across an `await`, where another thread may write to it.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use wasmtime::{AsContextMut, Caller, SharedMemory, StoreContextMut};
use wentle_abi::Errno;
use wentle_abi::fs::PATH_MAX;
use wentle_kernel::{Buffer, Result};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::instance::Guest;

/// The memory of the guest that is making a call.
pub(crate) struct GuestMemory<'a>(Caller<'a, Guest>);

/// Bytes that were found to be in bounds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    start: usize,
    len: usize,
}

impl Span {
    pub fn len(self) -> usize {
        self.len
    }
}

/// A place for a result that was found to be in bounds.
pub(crate) struct Out<T>(Span, PhantomData<T>);

impl<'a> GuestMemory<'a> {
    pub fn new(caller: Caller<'a, Guest>) -> Self {
        Self(caller)
    }

    pub fn guest(&mut self) -> &mut Guest {
        self.0.data_mut()
    }

    pub fn store(&mut self) -> StoreContextMut<'_, Guest> {
        self.0.as_context_mut()
    }

    /// The value of a global that the guest exports.
    pub fn global(&mut self, name: &str) -> Option<u32> {
        Some(self.0.get_export(name)?.into_global()?.get(&mut self.0).i32()? as u32)
    }

    /// Copies `range` into the untouched memory of a process that has yet to start. Pages of zeros stay untouched.
    pub fn copy_to_child(&mut self, child: &SharedMemory, range: Range<usize>) -> Result<()> {
        const PAGE: usize = 4096;
        let (source, cells) =
            self.all().get(range.clone()).zip(child.data().get(range)).ok_or(Errno::EFAULT)?;
        // SAFETY: the cells allow writes, and no instance has this memory yet.
        let copy = unsafe { slice::from_raw_parts_mut(UnsafeCell::raw_get(cells.as_ptr()), cells.len()) };
        for (page, copy) in source.chunks(PAGE).zip(copy.chunks_mut(PAGE)) {
            if page != [0; PAGE] {
                copy.copy_from_slice(page);
            }
        }
        Ok(())
    }

    /// Unless it is shared, it is empty while a start function runs, before the instance's exports are known.
    fn all(&mut self) -> &mut [u8] {
        if let Some(shared) = &self.0.data().shared {
            let cells = shared.memory.data();
            // SAFETY: the cells allow writes, and live as long as the store. Only this process's threads reach them.
            // One task runs those in turn, and changes over only at an `await`, across which no slice is held.
            return unsafe { slice::from_raw_parts_mut(UnsafeCell::raw_get(cells.as_ptr()), cells.len()) };
        }
        self.0.data().memory.map_or(&mut [], |memory| memory.data_mut(&mut self.0))
    }

    pub fn size(&mut self) -> usize {
        self.all().len()
    }

    pub fn span(&mut self, address: u32, len: u32) -> Result<Span> {
        self.checked(address, len.into())
    }

    /// The span of `count` values of type `T`.
    pub fn array<T>(&mut self, address: u32, count: u32) -> Result<Span> {
        self.checked(address, u64::from(count) * size_of::<T>() as u64)
    }

    fn checked(&mut self, address: u32, len: u64) -> Result<Span> {
        if u64::from(address) + len > self.size() as u64 {
            return Err(Errno::EFAULT);
        }
        Ok(Span { start: address as usize, len: len as usize })
    }

    pub fn get(&mut self, span: Span) -> &mut [u8] {
        &mut self.all()[span.start..][..span.len]
    }

    pub fn bytes(&mut self, address: u32, len: u32) -> Result<&mut [u8]> {
        self.span(address, len).map(|span| self.get(span))
    }

    pub fn path(&mut self, address: u32, len: u32) -> Result<Vec<u8>> {
        match self.bytes(address, len)? {
            path if path.len() >= PATH_MAX => Err(Errno::ENAMETOOLONG),
            path if path.contains(&0) => Err(Errno::EINVAL),
            path => {
                tracing::trace!(path = ?String::from_utf8_lossy(path));
                Ok(path.to_vec())
            }
        }
    }

    pub fn read<T: FromBytes>(&mut self, address: u32) -> Result<T> {
        let span = self.array::<T>(address, 1)?;
        T::read_from_bytes(self.get(span)).map_err(|_| Errno::EFAULT)
    }

    /// As [`Self::read`], for a pointer that may be null.
    pub fn read_optional<T: FromBytes>(&mut self, address: u32) -> Result<Option<T>> {
        (address != 0).then(|| self.read(address)).transpose()
    }

    /// Copies an array. More than `limit` elements is `EINVAL`, so that a guest cannot make the host allocate much.
    pub fn read_array<T: FromBytes>(&mut self, address: u32, count: u32, limit: u32) -> Result<Vec<T>> {
        if count > limit {
            return Err(Errno::EINVAL);
        }
        let span = self.array::<T>(address, count)?;
        self.get(span)
            .chunks_exact(size_of::<T>())
            .map(|it| T::read_from_bytes(it).map_err(|_| Errno::EFAULT))
            .collect()
    }

    pub fn out<T>(&mut self, address: u32) -> Result<Out<T>> {
        Ok(Out(self.array::<T>(address, 1)?, PhantomData))
    }

    /// As [`Self::out`], for a pointer that may be null. What is put there then goes nowhere.
    pub fn optional_out<T>(&mut self, address: u32) -> Result<Out<T>> {
        if address == 0 { Ok(Out(Span::default(), PhantomData)) } else { self.out(address) }
    }

    pub fn put<T: IntoBytes + Immutable>(&mut self, out: Out<T>, value: T) {
        self.fill(out.0, value.as_bytes());
    }

    /// Checks `address` and writes `value`, for a call that has no other effect.
    pub fn write<T: IntoBytes + Immutable>(&mut self, address: u32, value: T) -> Result<()> {
        self.out(address).map(|out| self.put(out, value))
    }

    /// Copies as much of `bytes` as fits, and returns how much that was.
    pub fn fill(&mut self, span: Span, bytes: &[u8]) -> usize {
        let len = span.len.min(bytes.len());
        self.get(span)[..len].copy_from_slice(&bytes[..len]);
        len
    }

    /// The span as something that the kernel may wait on.
    pub fn buffer(&mut self, span: Span) -> impl Buffer + use<'_, 'a> {
        struct Borrowed<'m, 'a>(&'m mut GuestMemory<'a>, Span);

        impl Buffer for Borrowed<'_, '_> {
            fn bytes(&mut self) -> &mut [u8] {
                self.0.get(self.1)
            }
        }

        Borrowed(self, span)
    }
}
