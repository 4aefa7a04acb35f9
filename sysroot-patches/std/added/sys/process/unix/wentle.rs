//! Child processes on Wentle. The libc shim searches `PATH` and talks to the kernel.

use super::common::{CStringArray, ChildPipes, Command, Stdio};
use crate::ffi::{CStr, c_char, c_int};
use crate::num::NonZero;
use crate::process::StdioPipes;
use crate::sys::wentle::libc;
use crate::sys::{cvt, cvt_r};
use crate::{fmt, io, ptr};

const SIGKILL: c_int = 9;
const WNOHANG: c_int = 1;

/// Mirrors the struct of this name in the shim, which documents it.
#[repr(C)]
struct Launch {
    program: *const c_char,
    args: *const *const c_char,
    env: *const *const c_char,
    directory: *const c_char,
    stdio: [c_int; 3],
    group: libc::pid_t,
    new_session: bool,
    changes_root: bool,
    uid: libc::uid_t,
    gid: libc::gid_t,
}

unsafe extern "C" {
    fn wentle_spawn(launch: *const Launch) -> libc::pid_t;
    fn wentle_exec(launch: *const Launch) -> c_int;
}

impl Command {
    pub fn spawn(&mut self, default: Stdio, needs_stdin: bool) -> io::Result<(Process, StdioPipes)> {
        if !self.get_closures().is_empty() {
            return Err(io::const_error!(io::ErrorKind::Unsupported, "pre_exec works only with exec"));
        }
        let (ours, theirs) = self.setup_io(default, needs_stdin)?;
        let pid = self.launch(&theirs, wentle_spawn)?;
        Ok((Process { pid, status: None }, ours))
    }

    pub fn exec(&mut self, default: Stdio) -> io::Error {
        let result = self.setup_io(default, true).and_then(|(_ours, theirs)| {
            self.get_closures().iter_mut().try_for_each(|closure| closure())?;
            self.launch(&theirs, wentle_exec)
        });
        result.expect_err("exec returns only if it fails")
    }

    fn launch(
        &mut self,
        pipes: &ChildPipes,
        call: unsafe extern "C" fn(*const Launch) -> c_int,
    ) -> io::Result<c_int> {
        let env = self.capture_env();
        if self.saw_nul() {
            return Err(io::const_error!(io::ErrorKind::InvalidInput, "nul byte found in provided data"));
        }
        let launch = Launch {
            program: self.get_program_cstr().as_ptr(),
            args: self.get_argv().as_ptr(),
            env: env.as_ref().map_or(ptr::null(), CStringArray::as_ptr),
            directory: self.get_cwd().map_or(ptr::null(), CStr::as_ptr),
            stdio: [&pipes.stdin, &pipes.stdout, &pipes.stderr].map(|stdio| stdio.fd().unwrap_or(-1)),
            group: self.get_pgroup().unwrap_or(-1),
            new_session: self.get_setsid(),
            changes_root: self.get_chroot().is_some(),
            uid: self.get_uid().unwrap_or(!0),
            gid: self.get_gid().unwrap_or(!0),
        };
        // SAFETY: every pointer is null or borrowed from `self` or `env`, which outlive the call.
        cvt(unsafe { call(&launch) })
    }
}

pub struct Process {
    pid: libc::pid_t,
    /// Once this is known, the pid may belong to another process.
    status: Option<ExitStatus>,
}

impl Process {
    pub fn id(&self) -> u32 {
        self.pid as u32
    }

    pub fn kill(&self) -> io::Result<()> {
        self.send_signal(SIGKILL)
    }

    pub(crate) fn send_signal(&self, signal: c_int) -> io::Result<()> {
        if self.status.is_none() {
            cvt(libc::kill(self.pid, signal))?;
        }
        Ok(())
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        Ok(self.reap(0)?.expect("a blocking wait gives a status"))
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.reap(WNOHANG)
    }

    fn reap(&mut self, flags: c_int) -> io::Result<Option<ExitStatus>> {
        let mut raw = 0;
        // SAFETY: the pointer is to a live integer.
        if self.status.is_none() && cvt_r(|| unsafe { libc::waitpid(self.pid, &mut raw, flags) })? != 0 {
            self.status = Some(ExitStatus(raw));
        }
        Ok(self.status)
    }
}

/// A wait status, encoded as on Linux.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExitStatus(c_int);

impl ExitStatus {
    pub fn exit_ok(&self) -> Result<(), ExitStatusError> {
        NonZero::new(self.0).map_or(Ok(()), |raw| Err(ExitStatusError(raw)))
    }

    pub fn code(&self) -> Option<i32> {
        (self.0 & 0x7f == 0).then_some(self.0 >> 8 & 0xff)
    }

    pub fn signal(&self) -> Option<i32> {
        Some(self.0 & 0x7f).filter(|signal| (1..0x7f).contains(signal))
    }

    pub fn core_dumped(&self) -> bool {
        self.signal().is_some() && self.0 & 0x80 != 0
    }

    pub fn stopped_signal(&self) -> Option<i32> {
        (self.0 & 0xff == 0x7f).then_some(self.0 >> 8 & 0xff)
    }

    pub fn continued(&self) -> bool {
        self.0 == 0xffff
    }

    pub fn into_raw(&self) -> c_int {
        self.0
    }
}

impl From<c_int> for ExitStatus {
    fn from(raw: c_int) -> Self {
        Self(raw)
    }
}

impl fmt::Display for ExitStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.code(), self.signal()) {
            (Some(code), _) => write!(f, "exit status: {code}"),
            (_, Some(signal)) => write!(f, "signal: {signal}"),
            _ => write!(f, "wait status: {:#x}", self.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExitStatusError(NonZero<c_int>);

impl ExitStatusError {
    pub fn code(self) -> Option<NonZero<i32>> {
        ExitStatus(self.0.get()).code().and_then(NonZero::new)
    }
}

impl From<ExitStatusError> for ExitStatus {
    fn from(error: ExitStatusError) -> Self {
        Self(error.0.get())
    }
}
