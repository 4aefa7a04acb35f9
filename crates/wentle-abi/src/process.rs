//! Processes: how they start, how they end, and what they may use.

use bitflags::bitflags;
#[cfg(feature = "zerocopy")]
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::{Errno, Signal};

/// The export at which a forked child starts: `fn(argument: u32)`. It must exit rather than return.
pub const FORK_ENTRY: &str = "wentle_fork_entry";

/// The exported global that holds the shadow stack's pointer.
pub const STACK_POINTER: &str = "__stack_pointer";

/// The module and name under which a *threaded* module imports a shared memory. Each of its threads is an instance on
/// that memory. It exports [`THREAD_ENTRY`], [`SIGNAL_ENTRY`], [`STACK_POINTER`] and [`TLS_BASE`], and asks the kernel
/// where others would use `memory.grow` or `memory.atomic.wait`.
pub const SHARED_MEMORY: (&str, &str) = ("env", "memory");

/// The export at which a thread starts: `fn(argument: u32)`. If it returns, the thread ends.
pub const THREAD_ENTRY: &str = "wentle_thread_entry";

/// The export that takes caught signals and runs their handlers: `fn()`. It is called for a thread that computes
/// without taking them, as that thread, on an instance of its own whose stack continues the interrupted one.
pub const SIGNAL_ENTRY: &str = "wentle_signal_entry";

/// The exported global that holds the address of a thread's own variables.
pub const TLS_BASE: &str = "__tls_base";

/// The most bytes of arguments and environment together, as on Linux with its default stack.
pub const ARG_MAX: usize = 2 << 20;

/// Bytes, or an array, in guest memory.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Span {
    /// Where it starts.
    pub address: u32,
    /// How many elements it has.
    pub len: u32,
}

#[cfg(target_arch = "wasm32")]
impl Span {
    /// The span of `items`, valid for as long as they are.
    pub fn of<T>(items: &[T]) -> Self {
        Self { address: items.as_ptr() as u32, len: items.len() as u32 }
    }
}

/// A program to run, for `exec` and `spawn`. The path is not searched for.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Exec {
    /// The executable file.
    pub path: Span,
    /// The arguments, each ended by a NUL.
    pub args: Span,
    /// The `NAME=value` entries, each ended by a NUL.
    pub env: Span,
    /// An array of [`Action`]s, applied in order to the new process before its program is loaded.
    /// `exec` takes none.
    pub actions: Span,
}

/// A step in setting up a child, done by the kernel before the child runs, so that nothing races with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Action {
    /// One of the associated constants.
    pub kind: u32,
    /// The first operand.
    pub a: u32,
    /// The second operand.
    pub b: u32,
}

impl Action {
    /// Make descriptor `b` a copy of `a`, and keep it open across `exec`, also when they are equal.
    pub const DUP2: u32 = 0;
    /// Close descriptor `a`, if it is open.
    pub const CLOSE: u32 = 1;
    /// Change to the directory whose path is the `b` bytes at address `a`.
    pub const CHDIR: u32 = 2;
    /// Join process group `a`, or lead a new one if `a` is 0.
    pub const SET_GROUP: u32 = 3;
    /// Make the child's group the foreground group of the terminal on descriptor `a`.
    pub const FOREGROUND: u32 = 4;
    /// Give signal `a` the [`Disposition`](crate::Disposition) `b`.
    pub const SIGNAL: u32 = 5;
    /// Lead a new session, without a terminal.
    pub const NEW_SESSION: u32 = 6;
    /// Be meant to outlast the command, as a job that a shell starts with `&` is.
    pub const DETACH: u32 = 7;
    /// Be a filter of the command's output, as a shell's `>( )` is: the command waits until it has dealt with what
    /// was written to the pipe on descriptor `a`.
    pub const FILTER: u32 = 8;
    /// Close the descriptors from `a` to `b`, both included.
    pub const CLOSE_RANGE: u32 = 9;
    /// Set the umask to `a`.
    pub const UMASK: u32 = 10;
    /// Block just the signals in the set whose low half is `a` and whose high half is `b`.
    pub const SIGNAL_MASK: u32 = 11;
    /// Act as user `a` in group `b`, on the terms of `sys_set_credentials`.
    pub const CREDENTIALS: u32 = 12;
}

/// What `fork` copies and does. The child gets the live stack, the writable data and the heap. In a
/// [threaded](SHARED_MEMORY) module it gets all of the memory, and a copy of the calling thread alone.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Fork {
    /// Passed to [`FORK_ENTRY`].
    pub argument: u32,
    /// The address at which the heap in use ends. A threaded module need not say.
    pub heap_end: u32,
    /// An array of [`Action`]s.
    pub actions: Span,
}

bitflags! {
    /// What `wait` waits for, beyond exits.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct WaitFlags: u32 {
        /// Return 0 rather than wait.
        const NOHANG = 1;
        /// Report children that stopped.
        const STOPPED = 2;
        /// Report children that continued.
        const CONTINUED = 8;
        /// Pass over children that have ended.
        const NO_EXITS = 16;
        /// Leave the change to be reported again.
        const NOWAIT = 32;
    }
}

/// What happened to a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitStatus {
    /// It exited with this code.
    Exited(u8),
    /// A signal ended it.
    Killed(Signal),
    /// A signal stopped it.
    Stopped(Signal),
    /// It was stopped, and runs again.
    Continued,
}

impl WaitStatus {
    /// The status as `waitpid(2)` encodes it.
    pub const fn encode(self) -> u32 {
        match self {
            Self::Exited(code) => (code as u32) << 8,
            Self::Killed(signal) => signal.number(),
            Self::Stopped(signal) => signal.number() << 8 | 0x7f,
            Self::Continued => 0xffff,
        }
    }

    /// The inverse of [`Self::encode`].
    pub const fn decode(raw: u32) -> Self {
        match (Signal::new(raw & 0x7f), Signal::new(raw >> 8)) {
            _ if raw == 0xffff => Self::Continued,
            (Some(signal), _) => Self::Killed(signal),
            (None, Some(signal)) if raw & 0xff == 0x7f => Self::Stopped(signal),
            _ => Self::Exited((raw >> 8) as u8),
        }
    }

    /// The status as a shell's `$?` shows it.
    pub const fn shell_code(self) -> u8 {
        match self {
            Self::Exited(code) => code,
            Self::Killed(signal) | Self::Stopped(signal) => 128 + signal.number() as u8,
            Self::Continued => 0,
        }
    }
}

/// One process, as `ps` sees it.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct ProcessInfo {
    /// Its id.
    pub pid: u32,
    /// Its parent's id; 1 once the parent is gone, and for a process that the host started.
    pub parent: u32,
    /// Its process group.
    pub group: u32,
    /// Its session.
    pub session: u32,
    /// The `N` of its controlling terminal's `/dev/pts/N`, or -1.
    pub terminal: i32,
    /// `R`, `S`, `T` or `Z`.
    pub state: u32,
    /// The bytes of memory charged to it.
    pub memory: u64,
    /// The nanoseconds of CPU that it has used.
    pub cpu: u64,
    /// The nanoseconds of CPU that the children it has waited for used.
    pub children_cpu: u64,
    /// When it started, in nanoseconds since 1970.
    pub started: u64,
}

/// A limit that `rlimit` reads and lowers. The sandbox's limits are the ceiling.
///
/// Five are enforced. The kernel only remembers the others, which `getrlimit(2)` describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[allow(missing_docs, reason = "getrlimit(2) documents the rest")]
pub enum Resource {
    /// Seconds of CPU.
    Cpu,
    /// Bytes in one file.
    FileSize,
    Data,
    Stack,
    CoreSize,
    ResidentSet,
    /// Processes in the sandbox.
    Processes,
    /// One more than the highest descriptor.
    Descriptors,
    LockedMemory,
    /// Bytes of linear memory.
    Memory,
    FileLocks,
    PendingSignals,
    MessageQueues,
    Nice,
    RealTimePriority,
    RealTimeCpu,
}

impl Resource {
    /// Every resource, by number.
    pub const ALL: [Self; 16] = [
        Self::Cpu,
        Self::FileSize,
        Self::Data,
        Self::Stack,
        Self::CoreSize,
        Self::ResidentSet,
        Self::Processes,
        Self::Descriptors,
        Self::LockedMemory,
        Self::Memory,
        Self::FileLocks,
        Self::PendingSignals,
        Self::MessageQueues,
        Self::Nice,
        Self::RealTimePriority,
        Self::RealTimeCpu,
    ];
}

impl TryFrom<u32> for Resource {
    type Error = Errno;

    fn try_from(code: u32) -> Result<Self, Errno> {
        Self::ALL.get(code as usize).copied().ok_or(Errno::EINVAL)
    }
}

/// The two values of a [`Resource`] limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Rlimit {
    /// The value in force.
    pub soft: u64,
    /// How far the process may raise it.
    pub hard: u64,
}

impl Rlimit {
    /// No limit.
    pub const INFINITY: u64 = u64::MAX;
}

/// The setting of an interval timer, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Timer {
    /// The time until it next expires; 0 if it is off.
    pub value: u64,
    /// The time between later expiries; 0 if there are none.
    pub interval: u64,
}

/// The first byte of a request from the host to a session's shell, `bash --session`.
pub mod session {
    /// The rest is a script. Run it as `eval` would at the top level, and reply with its status.
    pub const RUN: u8 = b'r';
    /// Reply with a script that recreates the directory, variables, functions, aliases and options.
    pub const SAVE: u8 = b's';
}
