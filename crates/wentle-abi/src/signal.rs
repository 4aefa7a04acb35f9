//! Signals, numbered as on Linux.

use core::fmt;

/// A signal, from 1 to 64.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Signal(u8);

macro_rules! signals {
    ($($name:ident = $number:literal, $text:literal;)*) => {
        impl Signal {
            $(#[doc = $text] pub const $name: Self = Self($number);)*

            /// The name without `SIG`. Real-time signals have none.
            pub const fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($number => Some(stringify!($name)),)*
                    _ => None,
                }
            }

            /// What `strsignal` says on GNU/Linux.
            pub const fn text(self) -> &'static str {
                match self.0 {
                    $($number => $text,)*
                    _ => "Real-time signal",
                }
            }
        }
    };
}

signals! {
    HUP = 1, "Hangup";
    INT = 2, "Interrupt";
    QUIT = 3, "Quit";
    ILL = 4, "Illegal instruction";
    TRAP = 5, "Trace/breakpoint trap";
    ABRT = 6, "Aborted";
    BUS = 7, "Bus error";
    FPE = 8, "Floating point exception";
    KILL = 9, "Killed";
    USR1 = 10, "User defined signal 1";
    SEGV = 11, "Segmentation fault";
    USR2 = 12, "User defined signal 2";
    PIPE = 13, "Broken pipe";
    ALRM = 14, "Alarm clock";
    TERM = 15, "Terminated";
    STKFLT = 16, "Stack fault";
    CHLD = 17, "Child exited";
    CONT = 18, "Continued";
    STOP = 19, "Stopped (signal)";
    TSTP = 20, "Stopped";
    TTIN = 21, "Stopped (tty input)";
    TTOU = 22, "Stopped (tty output)";
    URG = 23, "Urgent I/O condition";
    XCPU = 24, "CPU time limit exceeded";
    XFSZ = 25, "File size limit exceeded";
    VTALRM = 26, "Virtual timer expired";
    PROF = 27, "Profiling timer expired";
    WINCH = 28, "Window changed";
    IO = 29, "I/O possible";
    PWR = 30, "Power failure";
    SYS = 31, "Bad system call";
}

impl Signal {
    /// The signal with this number.
    pub const fn new(number: u32) -> Option<Self> {
        if matches!(number, 1..=64) { Some(Self(number as u8)) } else { None }
    }

    /// The signal with this name, in either case, with or without `SIG`.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let name = match name.split_at_checked(3) {
            Some((prefix, rest)) if prefix.eq_ignore_ascii_case(b"SIG") => rest,
            _ => name,
        };
        Self::named()
            .find(|signal| signal.name().is_some_and(|own| own.as_bytes().eq_ignore_ascii_case(name)))
    }

    /// Every signal that has a name, in numeric order.
    pub fn named() -> impl Iterator<Item = Self> {
        (1..=Self::SYS.0).map(Self)
    }

    /// Its number.
    pub const fn number(self) -> u32 {
        self.0 as u32
    }
}

impl fmt::Debug for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, "SIG{name}"),
            None => write!(f, "signal {}", self.0),
        }
    }
}

/// A set of signals: bit `n - 1` stands for signal `n`. Iterating drains it, lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SignalSet(pub u64);

impl SignalSet {
    /// No signals.
    pub const EMPTY: Self = Self(0);

    /// Every signal.
    pub const ALL: Self = Self(u64::MAX);

    /// This set and `signal`.
    #[must_use]
    pub const fn with(self, signal: Signal) -> Self {
        Self(self.0 | 1 << (signal.0 - 1))
    }

    /// This set less `signal`.
    #[must_use]
    pub const fn without(self, signal: Signal) -> Self {
        Self(self.0 & !(1 << (signal.0 - 1)))
    }

    /// Whether `signal` is in the set.
    pub const fn contains(self, signal: Signal) -> bool {
        self.0 & 1 << (signal.0 - 1) != 0
    }

    /// Whether the set has no signals.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Iterator for SignalSet {
    type Item = Signal;

    fn next(&mut self) -> Option<Signal> {
        let lowest = Signal::new(self.0.trailing_zeros() + 1)?;
        *self = self.without(lowest);
        Some(lowest)
    }
}

/// What a process does about a signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Disposition {
    /// The kernel ends, stops or continues the process, or does nothing, as Linux does.
    Default = 0,
    /// The signal is discarded. This alone survives `exec`.
    Ignore = 1,
    /// The signal is held until the program takes it, and a blocking call fails with `EINTR`.
    Catch = 2,
}

impl Disposition {
    /// The disposition with this number.
    pub const fn from_code(code: u32) -> Option<Self> {
        match code {
            0 => Some(Self::Default),
            1 => Some(Self::Ignore),
            2 => Some(Self::Catch),
            _ => None,
        }
    }
}

/// How a set of signals changes a thread's mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum MaskChange {
    /// It is added.
    Block = 0,
    /// It is taken out.
    Unblock = 1,
    /// It becomes the mask.
    Set = 2,
}

impl MaskChange {
    /// The change with this number.
    pub const fn from_code(code: u32) -> Option<Self> {
        match code {
            0 => Some(Self::Block),
            1 => Some(Self::Unblock),
            2 => Some(Self::Set),
            _ => None,
        }
    }
}
