//! Charging for a native stack as it is used.
//!
//! A thread's stack is large, and most threads touch little of it. Compiled code touches every page on its way down, so
//! asking the host's kernel about one page tells whether the stack has ever grown past it.

use std::ptr::without_provenance_mut;
use std::sync::Arc;

use wentle_kernel::{Charge, Process, Result};

use crate::engine::THREAD_STACK;

/// How much is charged at a time. It is a multiple of any host's page size.
const STEP: usize = 128 << 10;

pub(super) struct NativeStack {
    process: Arc<Process>,
    /// An address near its top, once that is known.
    top: Option<usize>,
    /// How many bytes below the top are charged for.
    depth: usize,
    charge: Charge,
}

impl NativeStack {
    pub fn new(process: &Arc<Process>) -> Result<Self> {
        Ok(Self { process: process.clone(), top: None, depth: STEP, charge: process.charge(STEP as u64)? })
    }

    /// The first call must be made on the stack, while that is nearly empty. Returns whether this was the first.
    pub fn locate(&mut self) -> bool {
        let is_first = self.top.is_none();
        self.top.get_or_insert((&raw const is_first).addr());
        is_first
    }

    /// Charges for what has been touched since the last call.
    pub fn charge_growth(&mut self) -> Result<()> {
        let Some(top) = self.top else { return Ok(()) };
        while self.depth < THREAD_STACK && is_resident(top.wrapping_sub(self.depth)) {
            self.depth += STEP;
            self.process.grow_charge(&mut self.charge, self.depth as u64)?;
        }
        Ok(())
    }
}

/// Whether the page at `address`, or one just below it, is in memory.
fn is_resident(address: usize) -> bool {
    const LARGEST_PAGE: usize = 64 << 10;
    let (page, mut state) = (without_provenance_mut(address & !(LARGEST_PAGE - 1)), 0u8);
    // SAFETY: the call does not touch the page, and for one page it writes one byte.
    let status = unsafe { libc::mincore(page, 1, (&raw mut state).cast()) };
    status == 0 && state & 1 != 0
}
