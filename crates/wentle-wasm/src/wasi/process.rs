//! Arguments, the environment, clocks and randomness.

use std::sync::LazyLock;
use std::time::{Duration, Instant, UNIX_EPOCH};

use wentle_abi::Errno;
use wentle_kernel::{Invocation, Result, Thread, yield_now};

use super::types::{Clockid, decode};
use crate::call::Call;

/// How many random bytes are made before others may run.
const RANDOM_STEP: u32 = 256 << 10;

fn put_sizes(call: &mut Call, list: &[u8], count: u32, len: u32) -> Result<()> {
    let (count, len) = (call.memory.out(count)?, call.memory.out(len)?);
    call.memory.put(count, Invocation::strings(list).count() as u32);
    call.memory.put(len, list.len() as u32);
    Ok(())
}

fn put_strings(call: &mut Call, list: &[u8], pointers: u32, mut address: u32) -> Result<()> {
    let pointers = call.memory.array::<u32>(pointers, Invocation::strings(list).count() as u32)?;
    call.memory.bytes(address, list.len() as u32)?.copy_from_slice(list);
    for (pointer, string) in call.memory.get(pointers).chunks_exact_mut(4).zip(Invocation::strings(list)) {
        pointer.copy_from_slice(&address.to_le_bytes());
        address = address.wrapping_add(string.len() as u32 + 1);
    }
    Ok(())
}

pub fn args_sizes_get(call: &mut Call, count: u32, len: u32) -> Result<()> {
    put_sizes(call, &call.process.invocation().args, count, len)
}

pub fn args_get(call: &mut Call, pointers: u32, strings: u32) -> Result<()> {
    put_strings(call, &call.process.invocation().args, pointers, strings)
}

pub fn environ_sizes_get(call: &mut Call, count: u32, len: u32) -> Result<()> {
    put_sizes(call, &call.process.invocation().env, count, len)
}

pub fn environ_get(call: &mut Call, pointers: u32, strings: u32) -> Result<()> {
    put_strings(call, &call.process.invocation().env, pointers, strings)
}

/// What a clock reads.
pub(super) fn now(thread: &Thread, clock: u32) -> Result<Duration> {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    Ok(match decode(clock)? {
        Clockid::Realtime => UNIX_EPOCH.elapsed().unwrap_or_default(),
        Clockid::Monotonic => ORIGIN.elapsed(),
        Clockid::ProcessCputimeId => {
            thread.count_cpu_time();
            thread.process().cpu_time()
        }
        Clockid::ThreadCputimeId => {
            thread.count_cpu_time();
            thread.cpu_time()
        }
    })
}

pub fn clock_res_get(call: &mut Call, clock: u32, resolution: u32) -> Result<()> {
    decode::<Clockid>(clock)?;
    call.memory.write(resolution, 1u64)
}

pub fn clock_time_get(call: &mut Call, clock: u32, _precision: u64, time: u32) -> Result<()> {
    call.memory.write(time, now(call.thread, clock)?.as_nanos() as u64)
}

/// WASI dropped this call, and no libc uses it.
pub fn proc_raise(_: &mut Call, _signal: u32) -> Result<()> {
    Err(Errno::ENOTSUP)
}

pub async fn random_get(call: &mut Call<'_>, buffer: u32, len: u32) -> Result<()> {
    call.memory.span(buffer, len)?;
    for done in (0..len).step_by(RANDOM_STEP as usize) {
        if done > 0 {
            yield_now().await;
        }
        getrandom::fill(call.memory.bytes(buffer + done, RANDOM_STEP.min(len - done))?)
            .map_err(|_| Errno::EIO)?;
    }
    Ok(())
}

pub async fn sched_yield(_: &mut Call<'_>) -> Result<()> {
    yield_now().await;
    Ok(())
}
