//! `malloc`, over a heap that ends at a break pointer.
//!
//! The stock allocator claims all memory at once and marks its far end. This one takes small steps, so a short
//! process touches few pages and a fork copies little.

use core::arch::wasm32::{memory_grow, memory_size};
use core::cell::{Cell, UnsafeCell};
use core::ffi::c_int;
use core::ptr;

use dlmalloc::Dlmalloc;
use wentle_abi::Errno;

use crate::errors::set_errno;

const STEP: usize = 16 << 10;
const WASM_PAGE: usize = 64 << 10;

unsafe extern "C" {
    /// The linker puts this after the stack and the data.
    static __heap_base: u8;
}

struct Heap {
    blocks: UnsafeCell<Dlmalloc<Break>>,
    /// The bytes up to the break.
    len: Cell<usize>,
    /// The highest address that the break has had. All memory above it is still zero.
    peak: Cell<usize>,
}

// SAFETY: guests have one thread.
unsafe impl Sync for Heap {}

static HEAP: Heap = {
    let mut blocks = Dlmalloc::new_with_allocator(Break);
    assert!(blocks.set_granularity(STEP));
    Heap { blocks: UnsafeCell::new(blocks), len: Cell::new(0), peak: Cell::new(0) }
};

/// Where the heap in use ends. A fork copies no further.
#[unsafe(no_mangle)]
extern "C" fn wentle_heap_end() -> usize {
    (&raw const __heap_base) as usize + HEAP.len.get()
}

/// Makes memory reach `end`.
fn reach(end: usize) -> bool {
    let (size, needed) = (memory_size::<0>(), end.div_ceil(WASM_PAGE));
    let grow = |pages| memory_grow::<0>(pages) != usize::MAX;
    // Growing costs the host a system call, so ask for a margin, and do without it near the limit.
    needed <= size || grow(needed - size + size / 8) || grow(needed - size)
}

struct Break;

// SAFETY: `alloc` hands out addressable memory above the break, which nothing else uses.
unsafe impl dlmalloc::Allocator for Break {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let start = wentle_heap_end();
        let Some(end) = start.checked_add(size).filter(|end| reach(*end)) else {
            return (ptr::null_mut(), 0, 0);
        };
        HEAP.len.set(HEAP.len.get() + size);
        HEAP.peak.set(HEAP.peak.get().max(end));
        (start as *mut u8, size, 0)
    }

    fn free_part(&self, _: *mut u8, old_size: usize, new_size: usize) -> bool {
        // The heap is one region, so this is its end.
        HEAP.len.set(HEAP.len.get() - (old_size - new_size));
        true
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        ptr::null_mut()
    }

    fn free(&self, _: *mut u8, _: usize) -> bool {
        false
    }

    fn can_release_part(&self, _: u32) -> bool {
        true
    }

    fn allocates_zeros(&self) -> bool {
        false
    }

    fn page_size(&self) -> usize {
        STEP
    }
}

fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        set_errno(Errno::ENOMEM);
    }
    block
}

#[unsafe(export_name = "__wrap_malloc")]
pub extern "C" fn malloc(size: usize) -> *mut u8 {
    // SAFETY: guests have one thread and the allocator does not call itself, so the borrow is unique.
    checked(unsafe { (*HEAP.blocks.get()).c_malloc(size) })
}

#[unsafe(export_name = "__wrap_calloc")]
extern "C" fn calloc(count: usize, size: usize) -> *mut u8 {
    let (len, untouched) = (count.saturating_mul(size), HEAP.peak.get());
    let block = malloc(len);
    if !block.is_null() {
        // SAFETY: the block has `len` bytes.
        unsafe { block.write_bytes(0, len.min(untouched.saturating_sub(block as usize))) };
    }
    block
}

#[unsafe(export_name = "__wrap_realloc")]
unsafe extern "C" fn realloc(block: *mut u8, size: usize) -> *mut u8 {
    // SAFETY: C's contract, and as in `malloc`.
    checked(unsafe { (*HEAP.blocks.get()).c_realloc(block, size) })
}

#[unsafe(export_name = "__wrap_free")]
pub unsafe extern "C" fn free(block: *mut u8) {
    // SAFETY: C's contract, and as in `malloc`.
    unsafe { (*HEAP.blocks.get()).c_free(block) }
}

#[unsafe(export_name = "__wrap_aligned_alloc")]
unsafe extern "C" fn aligned_alloc(alignment: usize, size: usize) -> *mut u8 {
    // SAFETY: C's contract, and as in `malloc`.
    checked(unsafe { (*HEAP.blocks.get()).c_memalign(alignment, size) })
}

#[unsafe(export_name = "__wrap_posix_memalign")]
unsafe extern "C" fn posix_memalign(block: &mut *mut u8, alignment: usize, size: usize) -> c_int {
    if !alignment.is_power_of_two() {
        return libc::EINVAL;
    }
    // SAFETY: the alignment is valid.
    *block = unsafe { aligned_alloc(alignment, size) };
    if block.is_null() { libc::ENOMEM } else { 0 }
}

// wasi-libc's own names for its allocator.

#[unsafe(export_name = "__wrap___libc_malloc")]
extern "C" fn libc_malloc(size: usize) -> *mut u8 {
    malloc(size)
}

#[unsafe(export_name = "__wrap___libc_calloc")]
extern "C" fn libc_calloc(count: usize, size: usize) -> *mut u8 {
    calloc(count, size)
}

#[unsafe(export_name = "__wrap___libc_free")]
unsafe extern "C" fn libc_free(block: *mut u8) {
    // SAFETY: C's contract.
    unsafe { free(block) }
}
