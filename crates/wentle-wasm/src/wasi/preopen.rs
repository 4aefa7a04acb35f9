//! How a module with a stock libc reaches files.
//!
//! That libc finds every file through a preopened directory, and starts out believing that it is in `/`. So `notes`
//! and `/notes` arrive here as the same path, and the working directory has to be inferred. `/` holds few names, so few
//! paths are in doubt. Those are settled by what else the program shows, or refused.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use wentle_abi::Errno;
use wentle_abi::fs::{AT_FDCWD, AtFlags, OpenFlags};
use wentle_kernel::{Fd, Invocation, Process, Result, Thread};

use crate::call::Call;

/// Where a stock libc looks for its first preopened directory.
pub(super) const PREOPEN: Fd = 3;

const NAME: &[u8] = b"/";

/// Gives the process `/` as its preopened directory.
pub(crate) async fn open(thread: &Thread) -> Result<()> {
    let process = thread.process();
    let root = thread.open(AT_FDCWD, NAME, OpenFlags::READ | OpenFlags::DIRECTORY, 0).await?;
    if root != PREOPEN {
        process.dup2(root, PREOPEN, OpenFlags::empty())?;
        process.close(root)?;
    }
    Ok(())
}

fn is_preopen(call: &mut Call, fd: Fd) -> bool {
    fd == PREOPEN && call.memory.guest().has_preopen
}

/// What a path is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    Stat,
    Read,
    Change,
}

/// Reads a path from the guest, and says which directory it starts at.
pub(super) async fn locate(
    call: &mut Call<'_>,
    at: Fd,
    address: u32,
    len: u32,
    intent: Intent,
) -> Result<(Fd, Vec<u8>)> {
    let path = call.memory.path(address, len)?;
    if !is_preopen(call, at) {
        return Ok((at, path));
    }
    if let Some(start) = infer_start(call, &path, address, intent) {
        return Ok((start, path));
    }
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).escape_debug().to_string();
    let (command, cwd, path) =
        (text(&call.process.invocation().command), text(&call.process.getcwd()?), text(&path));
    let message = format!(
        "{command}: cannot tell /{path} from {cwd}/{path}, since WASI's C library passes both alike; \
         give the whole path as an argument, or run the program in /\n"
    );
    if let Ok(stderr) = call.process.file(2) {
        _ = call.thread.write(&stderr, &mut message.into_bytes(), None).await;
    }
    Err(Errno::EINVAL)
}

/// [`PREOPEN`] or [`AT_FDCWD`], unless a wrong guess could reach the wrong file.
fn infer_start(call: &mut Call, path: &[u8], address: u32, intent: Intent) -> Option<Fd> {
    let process = call.process;
    let exists = |at, path| process.stat(at, path, AtFlags::NOFOLLOW).is_ok();
    let first = path.split(|byte| *byte == b'/').next().unwrap_or_default();
    if matches!(first, b"." | b"..") || !exists(PREOPEN, first) {
        return Some(AT_FDCWD);
    }
    // Most libraries pass the program's own string, from behind its slash.
    let follows_slash = call.memory.read::<u8>(address.wrapping_sub(1)) == Ok(b'/');
    let identity = |at, path| process.stat(at, path, AtFlags::empty()).map(|it| (it.dev, it.ino));
    let is_cwd = |path| identity(PREOPEN, path).is_ok_and(|it| identity(AT_FDCWD, b".") == Ok(it));
    if follows_slash || call.memory.guest().knows_cwd || is_cwd(b".") {
        return Some(PREOPEN);
    }
    // The rest have a `chdir`, which looks at its directory. From then on they make every path whole.
    if intent == Intent::Stat && is_cwd(path) {
        call.memory.guest().knows_cwd = true;
        return Some(PREOPEN);
    }
    let (path, invocation) = (as_path(path), process.invocation());
    let whole = Path::new("/").join(path);
    match (is_named(&invocation, &whole), is_named(&invocation, path)) {
        (true, false) => return Some(PREOPEN),
        (false, true) => return Some(AT_FDCWD),
        _ => {}
    }
    match [PREOPEN, AT_FDCWD].map(|at| exists(at, path.as_os_str().as_bytes())) {
        [false, true] => Some(AT_FDCWD),
        [_, false] if intent != Intent::Change || is_in_usual_place(process, &whole) => Some(PREOPEN),
        _ => None,
    }
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// Whether an argument, or its part after `=`, is `path`, or is above or below it.
fn is_named(invocation: &Invocation, path: &Path) -> bool {
    let values =
        Invocation::strings(&invocation.args).skip(1).filter_map(|it| it.rsplit(|byte| *byte == b'=').next());
    values.map(as_path).any(|it| it.file_name().is_some() && (it.starts_with(path) || path.starts_with(it)))
}

/// Whether it is in a directory whose path no project would repeat inside itself.
fn is_in_usual_place(process: &Process, path: &Path) -> bool {
    let is_in_cwd = process.getcwd().is_ok_and(|cwd| cwd != b"/tmp" && path.starts_with(as_path(&cwd)));
    let invocation = process.invocation();
    let home = Invocation::strings(&invocation.env).find_map(|it| it.strip_prefix(b"HOME=")).map(as_path);
    let is_device = path.starts_with("/dev")
        && process.stat(AT_FDCWD, b"dev", AtFlags::empty()).is_err()
        && path != Path::new("/dev");
    is_in_cwd || is_device || home.is_some_and(|home| home.file_name().is_some() && path.starts_with(home))
}

pub fn fd_prestat_get(call: &mut Call, fd: Fd, prestat: u32) -> Result<()> {
    const DIRECTORY: u32 = 0;
    if !is_preopen(call, fd) {
        return Err(Errno::EBADF);
    }
    call.memory.write(prestat, [DIRECTORY, NAME.len() as u32])
}

pub fn fd_prestat_dir_name(call: &mut Call, fd: Fd, name: u32, len: u32) -> Result<()> {
    if !is_preopen(call, fd) {
        return Err(Errno::EBADF);
    }
    let name = call.memory.span(name, len)?;
    if call.memory.fill(name, NAME) < NAME.len() { Err(Errno::ENAMETOOLONG) } else { Ok(()) }
}
