//! Processes and sessions.

use wentle_abi::process::{self as abi, ARG_MAX, Exec, Fork, Span, WaitFlags};
use wentle_abi::{Errno, SignalSet};
use wentle_kernel::{Action, Ending, Fd, NewProcess, Pid, Result, yield_now};

use super::signal::{disposition, signal};
use crate::call::Call;
use crate::{instance, threads};

const MAX_ACTIONS: u32 = 2048;

fn new_child(call: &mut Call, actions: Span) -> Result<NewProcess> {
    let actions = call.memory.read_array::<abi::Action>(actions.address, actions.len, MAX_ACTIONS)?;
    let mut child = call.thread.new_child()?;
    for abi::Action { kind, a, b } in actions {
        child.apply(match kind {
            abi::Action::DUP2 => Action::Dup2(a as Fd, b as Fd),
            abi::Action::CLOSE => Action::Close(a as Fd),
            abi::Action::CHDIR => Action::Chdir(call.memory.path(a, b)?),
            abi::Action::SET_GROUP => Action::SetGroup(a as Pid),
            abi::Action::FOREGROUND => Action::Foreground(a as Fd),
            abi::Action::SIGNAL => Action::Signal(signal(a)?, disposition(b)?),
            abi::Action::NEW_SESSION => Action::NewSession,
            abi::Action::DETACH => Action::Detach,
            abi::Action::FILTER => Action::Filter(a as Fd),
            abi::Action::CLOSE_RANGE => Action::CloseRange(a..=b),
            abi::Action::UMASK => Action::Umask(a),
            abi::Action::SIGNAL_MASK => Action::SignalMask(SignalSet(u64::from(b) << 32 | u64::from(a))),
            abi::Action::CREDENTIALS => Action::Credentials(a, b),
            _ => return Err(Errno::EINVAL),
        })?;
    }
    Ok(child)
}

/// The path, the arguments and the environment.
fn command(call: &mut Call, Exec { path, args, env, .. }: Exec) -> Result<[Vec<u8>; 3]> {
    if args.len as usize + env.len as usize > ARG_MAX {
        return Err(Errno::E2BIG);
    }
    let memory = &mut call.memory;
    let path = memory.path(path.address, path.len)?;
    Ok([path, memory.bytes(args.address, args.len)?.to_vec(), memory.bytes(env.address, env.len)?.to_vec()])
}

async fn let_children_run(call: &mut Call<'_>) {
    if call.process.has_many_children() {
        yield_now().await;
    }
}

pub async fn sys_fork(call: &mut Call<'_>, request: u32) -> Result<Pid> {
    let_children_run(call).await;
    let request: Fork = call.memory.read(request)?;
    let child = new_child(call, request.actions)?;
    match call.memory.guest().shared.clone() {
        Some(shared) => threads::fork(call, &shared, child, request.argument).await,
        None => instance::fork(&mut call.memory, child, request).await,
    }
}

pub async fn sys_spawn(call: &mut Call<'_>, request: u32) -> Result<Pid> {
    let_children_run(call).await;
    let request: Exec = call.memory.read(request)?;
    let [path, args, env] = command(call, request)?;
    let child = new_child(call, request.actions)?;
    let run = child.thread().exec(&path, args, env)?;
    child.start(run)
}

pub fn sys_exec(call: &mut Call, request: u32) -> Result<()> {
    let request: Exec = call.memory.read(request)?;
    if request.actions.len > 0 {
        return Err(Errno::EINVAL);
    }
    let [path, args, env] = command(call, request)?;
    call.thread.exec(&path, args, env).map(|run| call.end(Ending::Exec(run)))
}

pub async fn sys_wait(call: &mut Call<'_>, pid: Pid, flags: u32, status: u32) -> Result<Pid> {
    let (out, flags) = (call.memory.out(status)?, WaitFlags::from_bits(flags).ok_or(Errno::EINVAL)?);
    let Some((child, status)) = call.thread.wait(pid, flags).await? else { return Ok(0) };
    call.memory.put(out, status.encode());
    Ok(child)
}

pub fn sys_getpid(call: &mut Call) -> Result<Pid> {
    Ok(call.process.pid())
}

pub fn sys_setpgid(call: &mut Call, pid: Pid, group: Pid) -> Result<()> {
    call.process.setpgid(pid, group)
}

pub fn sys_setsid(call: &mut Call) -> Result<Pid> {
    call.process.setsid()
}

pub fn sys_credentials(call: &mut Call, pid: Pid, credentials: u32) -> Result<()> {
    call.memory.write(credentials, call.process.credentials_of(pid)?)
}

pub fn sys_set_credentials(call: &mut Call, uid: u32, gid: u32) -> Result<()> {
    call.process.set_credentials(uid, gid)
}

pub fn sys_process_info(call: &mut Call, pid: Pid, info: u32) -> Result<()> {
    call.memory.write(info, call.process.info(pid)?)
}

pub fn sys_next_pid(call: &mut Call, pid: Pid) -> Result<Pid> {
    Ok(call.process.next_pid(pid).unwrap_or(0))
}

/// Writes what fits of `answer`, and returns its whole length.
fn put_truncated(call: &mut Call, answer: &[u8], buffer: u32, capacity: u32) -> Result<usize> {
    let buffer = call.memory.span(buffer, capacity)?;
    call.memory.fill(buffer, answer);
    Ok(answer.len())
}

pub fn sys_process_args(call: &mut Call, pid: Pid, buffer: u32, capacity: u32) -> Result<usize> {
    put_truncated(call, &call.process.invocation_of(pid)?.args, buffer, capacity)
}

pub fn sys_command_name(call: &mut Call, pid: Pid, buffer: u32, capacity: u32) -> Result<usize> {
    put_truncated(call, &call.process.invocation_of(pid)?.command, buffer, capacity)
}

pub fn sys_rlimit(call: &mut Call, resource: u32, new: u32, old: u32) -> Result<()> {
    let (new, old) = (call.memory.read_optional(new)?, call.memory.out(old)?);
    call.process.rlimit(resource.try_into()?, new).map(|limit| call.memory.put(old, limit))
}

pub async fn sys_session_receive(call: &mut Call<'_>, buffer: u32, capacity: u32) -> Result<usize> {
    let buffer = call.memory.span(buffer, capacity)?;
    call.thread.session_receive(&mut call.memory.buffer(buffer)).await
}

pub fn sys_session_reply(call: &mut Call, status: u32, answer: u32, len: u32) -> Result<()> {
    call.thread.session_reply(status as u8, call.memory.bytes(answer, len)?)
}

pub fn sys_session_take_cancellation(call: &mut Call) -> Result<i32> {
    Ok(call.thread.session_take_cancellation().into())
}
