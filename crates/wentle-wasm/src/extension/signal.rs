//! Signals and interval timers.

use wasmtime::{Caller, Linker};
use wentle_abi::{Disposition, Errno, IMPORT_MODULE, MaskChange, Signal, SignalSet};
use wentle_kernel::{Pid, Result};

use super::timeout;
use crate::call::{Call, calling_thread};
use crate::instance::Guest;
use crate::memory::GuestMemory;

pub fn signal(number: u32) -> Result<Signal> {
    Signal::new(number).ok_or(Errno::EINVAL)
}

fn optional_signal(number: u32) -> Result<Option<Signal>> {
    (number != 0).then(|| signal(number)).transpose()
}

pub fn disposition(code: u32) -> Result<Disposition> {
    Disposition::from_code(code).ok_or(Errno::EINVAL)
}

pub fn sys_kill(call: &mut Call, pid: Pid, number: u32) -> Result<()> {
    call.process.kill(pid, optional_signal(number)?)
}

pub fn sys_thread_kill(call: &mut Call, id: Pid, number: u32) -> Result<()> {
    call.thread.kill_thread(id, optional_signal(number)?)
}

pub fn sys_signal(call: &mut Call, number: u32, new: i32) -> Result<i32> {
    Ok(match new {
        -1 => call.process.disposition(signal(number)?),
        _ => call.process.set_disposition(signal(number)?, disposition(new as u32)?)?,
    } as i32)
}

pub fn sys_signal_mask(call: &mut Call, how: u32, set: u32, old: u32) -> Result<()> {
    let (set, old) = (call.memory.read_optional(set)?, call.memory.optional_out(old)?);
    let mask = call.thread.signal_mask();
    if let Some(set) = set {
        call.thread.change_signal_mask(MaskChange::from_code(how).ok_or(Errno::EINVAL)?, SignalSet(set));
    }
    call.memory.put(old, mask.0);
    Ok(())
}

pub fn sys_pending_signals(call: &mut Call, set: u32) -> Result<()> {
    call.memory.write(set, call.thread.pending_signals().0)
}

pub async fn sys_wait_signal(call: &mut Call<'_>, set: u32, nanos: i64, sender: u32) -> Result<i32> {
    let (set, out) = (SignalSet(call.memory.read(set)?), call.memory.optional_out(sender)?);
    let (signal, sender) = call.thread.wait_signal(set, timeout(nanos)).await?;
    call.memory.put(out, sender);
    Ok(signal.number() as i32)
}

pub fn sys_timer(call: &mut Call, which: u32, new: u32, old: u32) -> Result<()> {
    let (new, old) = (call.memory.read_optional(new)?, call.memory.optional_out(old)?);
    call.thread.interval_timer(which, new).map(|timer| call.memory.put(old, timer))
}

fn take_signal(caller: Caller<Guest>, sender: u32) -> Result<i32> {
    let (thread, mut memory) = (calling_thread(&caller), GuestMemory::new(caller));
    let out = memory.optional_out(sender)?;
    let Some((signal, sender)) = thread.take_signal() else { return Ok(0) };
    tracing::trace!(pid = thread.process().pid(), ?signal, sender, "sys_take_signal");
    memory.put(out, sender);
    Ok(signal.number() as i32)
}

/// The shell looks for signals between any two commands, and libc after every call, so these are as direct as imports
/// can be.
pub fn define_queries(linker: &mut Linker<Guest>) -> wasmtime::Result<()> {
    linker.func_wrap(IMPORT_MODULE, "sys_is_interrupted", |caller: Caller<Guest>| {
        let thread = &caller.data().thread;
        let is_interrupted = thread.is_interrupted();
        tracing::trace!(pid = thread.process().pid(), is_interrupted, "sys_is_interrupted");
        i32::from(is_interrupted)
    })?;
    linker.func_wrap(IMPORT_MODULE, "sys_take_signal", |caller: Caller<Guest>, sender: u32| {
        if !caller.data().thread.has_caught_signal() {
            return 0;
        }
        take_signal(caller, sender).unwrap_or_else(|errno| -(errno as i32))
    })?;
    linker.func_wrap(IMPORT_MODULE, "sys_take_signals", |caller: Caller<Guest>| {
        let thread = &caller.data().thread;
        let taken = thread.take_signals();
        tracing::trace!(pid = thread.process().pid(), ?taken, "sys_take_signals");
        taken.0
    })?;
    linker.func_wrap(IMPORT_MODULE, "sys_ignored_signals", |caller: Caller<Guest>| {
        let process = caller.data().thread.process();
        let ignored = process.ignored_signals();
        tracing::trace!(pid = process.pid(), ?ignored, "sys_ignored_signals");
        ignored.0
    })?;
    Ok(())
}
