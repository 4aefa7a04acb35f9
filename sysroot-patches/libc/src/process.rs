//! This process's identity, and signalling, waiting and sleeping.

use core::ffi::c_int;
use core::mem::MaybeUninit;
use core::ptr;

use libc::{gid_t, pid_t, timespec, uid_t};
use wasip1::{Subscription, SubscriptionClock, SubscriptionU, SubscriptionUU};
use wentle_abi::calls::*;
use wentle_abi::process::ProcessInfo;
use wentle_abi::{Credentials, Errno};

use crate::errors::{fail, from_wasi, to_c};

const NANOS_PER_SECOND: u64 = 1_000_000_000;

fn credentials() -> Credentials {
    let mut credentials = Credentials::USER;
    // SAFETY: the pointer is to a live struct, so the call cannot fail.
    unsafe { sys_credentials(0, &mut credentials) };
    credentials
}

#[unsafe(export_name = "__wrap_getuid")]
extern "C" fn getuid() -> uid_t {
    credentials().uid
}

#[unsafe(export_name = "__wrap_geteuid")]
extern "C" fn geteuid() -> uid_t {
    credentials().uid
}

#[unsafe(export_name = "__wrap_getgid")]
extern "C" fn getgid() -> gid_t {
    credentials().gid
}

#[unsafe(export_name = "__wrap_getegid")]
extern "C" fn getegid() -> gid_t {
    credentials().gid
}

#[unsafe(export_name = "__wrap_getgroups")]
unsafe extern "C" fn getgroups(capacity: c_int, groups: *mut gid_t) -> c_int {
    if capacity > 0 {
        // SAFETY: C's contract.
        unsafe { groups.write(getgid()) };
    }
    1
}

#[unsafe(export_name = "__wrap_getpid")]
extern "C" fn getpid() -> pid_t {
    sys_getpid()
}

fn id_from_info(pid: pid_t, field: fn(ProcessInfo) -> u32) -> pid_t {
    let mut info = ProcessInfo::default();
    // SAFETY: the pointer is to a live struct.
    check(unsafe { sys_process_info(pid, &mut info) }).map_or_else(fail, |_| field(info) as pid_t)
}

#[unsafe(export_name = "__wrap_getppid")]
extern "C" fn getppid() -> pid_t {
    id_from_info(0, |info| info.parent)
}

#[unsafe(export_name = "__wrap_getpgid")]
extern "C" fn getpgid(pid: pid_t) -> pid_t {
    id_from_info(pid, |info| info.group)
}

#[unsafe(export_name = "__wrap_getsid")]
extern "C" fn getsid(pid: pid_t) -> pid_t {
    id_from_info(pid, |info| info.session)
}

#[unsafe(export_name = "__wrap_setpgid")]
extern "C" fn setpgid(pid: pid_t, group: pid_t) -> c_int {
    to_c(sys_setpgid(pid, group))
}

#[unsafe(export_name = "__wrap_setsid")]
extern "C" fn setsid() -> pid_t {
    to_c(sys_setsid())
}

#[unsafe(export_name = "__wrap_kill")]
extern "C" fn kill(pid: pid_t, signal: u32) -> c_int {
    to_c(sys_kill(pid, signal))
}

#[unsafe(export_name = "__wrap_waitpid")]
extern "C" fn waitpid(pid: pid_t, status: Option<&mut MaybeUninit<u32>>, flags: u32) -> pid_t {
    // SAFETY: the pointer is to a live integer.
    to_c(unsafe { sys_wait(pid, flags, status.unwrap_or(&mut MaybeUninit::uninit()).as_mut_ptr()) })
}

/// Writes the path of the running command, for `std::env::current_exe`, and returns its length.
#[unsafe(no_mangle)]
unsafe extern "C" fn wentle_program_path(buffer: *mut u8, capacity: usize) -> c_int {
    const FOLDER: &[u8] = b"/usr/bin/";
    let Some(room) = capacity.checked_sub(FOLDER.len()) else { return fail(Errno::ERANGE) };
    // SAFETY: the caller's buffer has `capacity` bytes.
    let name_len = unsafe {
        ptr::copy_nonoverlapping(FOLDER.as_ptr(), buffer, FOLDER.len());
        sys_command_name(0, buffer.add(FOLDER.len()), room)
    };
    match check(name_len) {
        Ok(len) if len as usize <= room => FOLDER.len() as c_int + name_len,
        Ok(_) => fail(Errno::ERANGE),
        Err(errno) => fail(errno),
    }
}

/// The stock function calls an interruption `ENOTSUP`, on which `std::thread::sleep` panics.
#[unsafe(export_name = "__wrap_clock_nanosleep")]
unsafe extern "C" fn clock_nanosleep(
    clock: &wasip1::Clockid,
    flags: c_int,
    time: *const timespec,
    remaining: *mut timespec,
) -> c_int {
    // SAFETY: C's contract. The two pointers may be equal, which is why they are not references.
    let time = unsafe { *time };
    let (Ok(seconds), Ok(nanos @ ..NANOS_PER_SECOND)) =
        (u64::try_from(time.tv_sec), u64::try_from(time.tv_nsec))
    else {
        return libc::EINVAL;
    };
    // SAFETY: no memory is involved.
    let now = || unsafe { wasip1::clock_time_get(*clock, 0) }.unwrap_or(0);
    let is_absolute = flags & libc::TIMER_ABSTIME != 0;
    let timeout = seconds.saturating_mul(NANOS_PER_SECOND).saturating_add(nanos);
    let deadline = if is_absolute { timeout } else { now().saturating_add(timeout) };
    let alarm = SubscriptionClock { id: *clock, timeout, precision: 0, flags: is_absolute.into() };
    let subscription = Subscription {
        userdata: 0,
        u: SubscriptionU { tag: wasip1::EVENTTYPE_CLOCK.raw(), u: SubscriptionUU { clock: alarm } },
    };
    // SAFETY: the pointers are to one live subscription and room for one event.
    let Err(errno) = (unsafe { wasip1::poll_oneoff(&subscription, MaybeUninit::uninit().as_mut_ptr(), 1) })
    else {
        return 0;
    };
    if !is_absolute && !remaining.is_null() {
        let left = deadline.saturating_sub(now());
        let left =
            timespec { tv_sec: (left / NANOS_PER_SECOND) as _, tv_nsec: (left % NANOS_PER_SECOND) as _ };
        // SAFETY: C's contract.
        unsafe { remaining.write(left) };
    }
    from_wasi(errno) as c_int
}
