//! A cache of small blocks in front of `malloc`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

/// The alignment of small blocks, and the step between their sizes.
const GRAIN: usize = 8;
const CLASSES: usize = 32;
/// Small blocks are cut from chunks of this size, so a short process touches few pages.
const CHUNK: Layout = Layout::new::<[u64; 1024]>();

/// A global allocator that serves small blocks from per-size free lists, without headers.
///
/// Small blocks never go back to `malloc`: a process keeps its peak of each size.
pub struct Allocator;

struct Cache {
    /// A free block's first word points to the next.
    free: [Cell<*mut u8>; CLASSES],
    uncut: Cell<*mut u8>,
    uncut_len: Cell<usize>,
}

// SAFETY: guests have one thread.
unsafe impl Sync for Cache {}

static CACHE: Cache = Cache {
    free: [const { Cell::new(ptr::null_mut()) }; CLASSES],
    uncut: Cell::new(ptr::null_mut()),
    uncut_len: Cell::new(0),
};

#[inline(always)]
fn class_of(size: usize, align: usize) -> Option<usize> {
    let class = size.wrapping_sub(1) / GRAIN;
    (class < CLASSES && align <= GRAIN).then_some(class)
}

#[cold]
fn cut(size: usize) -> *mut u8 {
    if CACHE.uncut_len.get() < size {
        // SAFETY: the layout is not empty.
        let chunk = unsafe { System.alloc(CHUNK) };
        if chunk.is_null() {
            return chunk;
        }
        CACHE.uncut.set(chunk);
        CACHE.uncut_len.set(CHUNK.size());
    }
    CACHE.uncut_len.set(CACHE.uncut_len.get() - size);
    CACHE.uncut.replace(CACHE.uncut.get().wrapping_add(size))
}

// SAFETY: a small block is `GRAIN`-aligned, at least as long as its layout, and on a free list only between
// `dealloc` and `alloc`. A layout always maps to the same class, or always to `System`.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(class) = class_of(layout.size(), layout.align()) else {
            // SAFETY: the caller's guarantees are passed on.
            return unsafe { System.alloc(layout) };
        };
        let block = CACHE.free[class].get();
        if block.is_null() {
            return cut((class + 1) * GRAIN);
        }
        // SAFETY: `dealloc` wrote this aligned word, and nobody has owned the block since.
        CACHE.free[class].set(unsafe { block.cast::<*mut u8>().read() });
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match class_of(layout.size(), layout.align()) {
            // SAFETY: the caller gives up the block, which has room for an aligned pointer.
            Some(class) => unsafe { block.cast::<*mut u8>().write(CACHE.free[class].replace(block)) },
            // SAFETY: blocks of this layout come from `System`.
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (class_of(layout.size(), layout.align()), class_of(size, layout.align())) {
            // SAFETY: blocks of both layouts belong to `System`.
            (None, None) => unsafe { System.realloc(block, layout, size) },
            (old, new) if old == new => block,
            // SAFETY: the caller guarantees that `size` makes a valid layout and that `block` has `layout`.
            // The blocks are distinct, and the copy is no longer than either.
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    ptr::copy_nonoverlapping(block, moved, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
