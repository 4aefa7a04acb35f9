//! Threads, futexes and shared memory.

use std::sync::Arc;

use wasmtime::{Caller, Linker};
use wentle_abi::{Errno, IMPORT_MODULE};
use wentle_kernel::{Ending, Pid, Result};

use super::timeout;
use crate::call::{Call, Ended, calling_thread};
use crate::instance::Guest;
use crate::threads::{self, Shared};

fn shared(call: &mut Call) -> Result<Arc<Shared>> {
    call.memory.guest().shared.clone().ok_or(Errno::ENOSYS)
}

fn futex_value(call: &mut Call, address: u32) -> Result<u32> {
    if address.is_multiple_of(4) { call.memory.read(address) } else { Err(Errno::EINVAL) }
}

pub async fn sys_thread_spawn(call: &mut Call<'_>, stack: u32, argument: u32) -> Result<Pid> {
    threads::spawn(shared(call)?, call.thread, stack, argument).await.inspect(|_| call.return_at_once())
}

pub fn sys_thread_id(call: &mut Call) -> Result<Pid> {
    Ok(call.thread.id())
}

pub async fn sys_futex_wait(call: &mut Call<'_>, address: u32, expected: u32, nanos: i64) -> Result<()> {
    if futex_value(call, address)? != expected {
        return Err(Errno::EAGAIN);
    }
    call.thread.futex_wait(address, timeout(nanos)).await
}

pub fn sys_futex_wake(call: &mut Call, address: u32, count: u32) -> Result<usize> {
    futex_value(call, address).map(|_| call.process.futex_wake(address, count as usize))
}

pub fn sys_memory_grow(call: &mut Call, pages: u32) -> Result<usize> {
    shared(call)?.grow(call.process, pages)
}

pub fn define_exit(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    let exit = |caller: Caller<Guest>, clear: u32| -> wasmtime::Result<()> {
        let thread = calling_thread(&caller);
        let mut call = Call::new(&thread, caller);
        tracing::trace!(pid = call.process.pid(), thread = thread.id(), "sys_thread_exit");
        // Nobody sees this before the thread is gone, since it does not yield on its way out.
        if clear != 0 && call.memory.write(clear, 0u32).is_ok() {
            call.process.futex_wake(clear, 1);
        }
        call.end(Ending::ThreadExit);
        Err(Ended.into())
    };
    linker.func_wrap(IMPORT_MODULE, "sys_thread_exit", exit).map(drop)
}
