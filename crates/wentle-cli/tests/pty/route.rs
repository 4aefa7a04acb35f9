//! The two ways to reach a shell on a terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcgetattr, tcsetwinsize};
use wentle::{Runtime, Sandbox, Size, Terminal};

/// Only a failing test waits this long. `PTY_PATIENCE` gives another number of seconds.
static PATIENCE: LazyLock<Duration> = LazyLock::new(|| {
    Duration::from_secs(std::env::var("PTY_PATIENCE").map_or(60, |seconds| seconds.parse().unwrap()))
});

/// Everything is compiled first, into the cache that the binary shares, so that no screen shows that in progress.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Runtime::new().unwrap();
    futures::executor::block_on(runtime.precompile()).unwrap();
    runtime
});

/// The binary under test: Cargo's, unless `WENTLE_BINARY` names another.
pub static WENTLE: LazyLock<String> =
    LazyLock::new(|| std::env::var("WENTLE_BINARY").unwrap_or(env!("CARGO_BIN_EXE_wentle").into()));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Library,
    Binary,
}

/// The master's side of a terminal.
pub enum Link {
    Library(Box<Embedded>),
    Binary(Native),
}

pub struct Embedded {
    pub terminal: Terminal,
    pub sandbox: Sandbox,
    offset: u64,
}

pub struct Native {
    pub child: Child,
    /// `None` once it has been hung up.
    pub master: Option<File>,
    original_modes: String,
}

/// Waits for `future`, and gives `None` if that takes too long.
pub fn patiently<T>(future: impl Future<Output = T>) -> Option<T> {
    static TIMERS: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_time().build().unwrap()
    });
    TIMERS.block_on(async { tokio::time::timeout(*PATIENCE, future).await.ok() })
}

impl Link {
    /// Starts the shell with `args`, and `variables` in its environment.
    pub fn start(route: Route, size: Size, variables: &[(&str, &str)], args: &[&str]) -> Self {
        if route == Route::Binary {
            let mut command = Command::new(&*WENTLE);
            for (name, value) in variables {
                command.arg("--env").arg(format!("{name}={value}"));
            }
            return Self::Binary(Native::start(command.args(args), size));
        }
        let sandbox = RUNTIME.sandbox().build().unwrap();
        let bash = sandbox.command("bash").args(args).envs(variables.iter().copied());
        let terminal = bash.log_capacity(64 << 20).spawn_terminal(size).unwrap();
        Self::Library(Box::new(Embedded { terminal, sandbox, offset: 0 }))
    }

    pub fn send(&mut self, keys: &[u8]) {
        match self {
            Self::Library(link) => patiently(link.terminal.send(keys)).expect("no room for keys").unwrap(),
            Self::Binary(link) => link.master().write_all(keys).unwrap(),
        }
    }

    /// The next output, or why there is none.
    pub fn receive(&mut self) -> Result<Vec<u8>, Silence> {
        match self {
            Self::Library(link) => {
                let window = patiently(link.terminal.log().read(link.offset)).ok_or(Silence::TimedOut)?;
                let window = window.ok_or(Silence::Ended)?;
                link.offset = window.next_offset;
                Ok(window.output)
            }
            Self::Binary(link) => {
                let timeout = Timespec { tv_sec: PATIENCE.as_secs() as i64, tv_nsec: 0 };
                let ready = || poll(&mut [PollFd::new(link.master(), PollFlags::IN)], Some(&timeout));
                if rustix::io::retry_on_intr(ready).unwrap() == 0 {
                    return Err(Silence::TimedOut);
                }
                let mut buffer = [0; 1 << 16];
                match link.master().read(&mut buffer) {
                    Ok(count @ 1..) => Ok(buffer[..count].to_vec()),
                    _ => Err(Silence::Ended),
                }
            }
        }
    }

    pub fn resize(&mut self, size: Size) {
        match self {
            Self::Library(link) => link.terminal.resize(size).unwrap(),
            Self::Binary(link) => set_size(link.master(), size),
        }
    }

    /// Waits for the end, and returns the status as a shell would show it.
    pub fn wait(&mut self) -> i32 {
        match self {
            Self::Library(link) => {
                patiently(link.terminal.wait()).expect("still running").shell_code().into()
            }
            Self::Binary(link) => {
                let status = link.child.wait().unwrap();
                assert!(link.master.is_none() || link.has_original_modes(), "the terminal was not restored");
                status.code().or(status.signal().map(|signal| 128 + signal)).unwrap()
            }
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Silence {
    Ended,
    TimedOut,
}

impl Native {
    /// Starts `command` as the leader of a session that a new PTY controls.
    pub fn start(command: &mut Command, size: Size) -> Self {
        LazyLock::force(&RUNTIME);
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        let name = pty::ptsname(&master, Vec::new()).unwrap();
        let slave =
            rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap();
        let (master, copy) = (File::from(master), || OwnedFd::try_clone(&slave).unwrap());
        set_size(&master, size);
        let original_modes = modes(&master);
        command
            .env("TERM", "xterm-256color")
            .env_remove("WENTLE_LOG")
            .stdin(copy())
            .stdout(copy())
            .stderr(copy());
        let take_terminal = || {
            // Under `&` or `nohup` the tests inherit ignored signals, which `wentle` would then respect.
            for signal in
                [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU]
            {
                // SAFETY: restoring the default installs no handler.
                unsafe { libc::signal(signal, libc::SIG_DFL) };
            }
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
        };
        // SAFETY: the closure only makes system calls, and neither allocates nor locks.
        let child = unsafe { command.pre_exec(take_terminal) }.spawn().unwrap();
        // The command's copies of the slave would keep the master from ever seeing the end.
        *command = Command::new("");
        Self { child, master: Some(master), original_modes }
    }

    fn master(&self) -> &File {
        self.master.as_ref().expect("hung up")
    }

    pub fn has_original_modes(&self) -> bool {
        modes(self.master()) == self.original_modes
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn modes(master: &File) -> String {
    format!("{:?}", tcgetattr(master).unwrap())
}

fn set_size(master: &File, size: Size) {
    tcsetwinsize(master, Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 })
        .unwrap();
}
