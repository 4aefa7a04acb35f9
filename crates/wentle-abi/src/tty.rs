//! Terminal settings, with the names and values of Linux's `termios(3)`.

#![allow(missing_docs, reason = "termios(3) documents these names")]

#[cfg(feature = "zerocopy")]
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// How many control characters there are.
pub const NCCS: usize = 20;

/// A terminal's modes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct Termios {
    pub iflag: u32,
    pub oflag: u32,
    pub cflag: u32,
    pub lflag: u32,
    /// Indexed by the `V` constants. A zero disables the character.
    pub cc: [u8; NCCS],
}

impl Termios {
    /// The modes of a new terminal: those of a Linux PTY, and `IUTF8`.
    pub const SANE: Self = Self {
        iflag: ICRNL | IXON | IUTF8,
        oflag: OPOST | ONLCR,
        cflag: B38400 | CS8 | CREAD,
        lflag: ISIG | ICANON | ECHO | ECHOE | ECHOK | ECHOCTL | ECHOKE | IEXTEN,
        // ^C ^\ DEL ^U ^D, VTIME, VMIN, none, ^Q ^S ^Z, none, ^R ^O ^W ^V.
        cc: [3, 28, 127, 21, 4, 0, 1, 0, 17, 19, 26, 0, 18, 15, 23, 22, 0, 0, 0, 0],
    };
}

/// A terminal's size, in characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "zerocopy", derive(FromBytes, IntoBytes, Immutable))]
#[repr(C)]
pub struct WindowSize {
    pub rows: u16,
    pub columns: u16,
}

macro_rules! constants {
    ($type:ty: $($name:ident = $value:literal),* $(,)?) => { $(pub const $name: $type = $value;)* };
}

constants! { u32:
    IGNBRK = 0o1, BRKINT = 0o2, IGNPAR = 0o4, PARMRK = 0o10, INPCK = 0o20, ISTRIP = 0o40, INLCR = 0o100,
    IGNCR = 0o200, ICRNL = 0o400, IUCLC = 0o1000, IXON = 0o2000, IXANY = 0o4000, IXOFF = 0o10000,
    IMAXBEL = 0o20000, IUTF8 = 0o40000,
}

constants! { u32:
    OPOST = 0o1, OLCUC = 0o2, ONLCR = 0o4, OCRNL = 0o10, ONOCR = 0o20, ONLRET = 0o40, OFILL = 0o100,
    OFDEL = 0o200, TABDLY = 0o14000, XTABS = 0o14000,
}

constants! { u32:
    CBAUD = 0o10017, B38400 = 0o17, CSIZE = 0o60, CS8 = 0o60, CSTOPB = 0o100, CREAD = 0o200,
    PARENB = 0o400, PARODD = 0o1000, HUPCL = 0o2000, CLOCAL = 0o4000,
}

constants! { u32:
    ISIG = 0o1, ICANON = 0o2, XCASE = 0o4, ECHO = 0o10, ECHOE = 0o20, ECHOK = 0o40, ECHONL = 0o100,
    NOFLSH = 0o200, TOSTOP = 0o400, ECHOCTL = 0o1000, ECHOPRT = 0o2000, ECHOKE = 0o4000, FLUSHO = 0o10000,
    PENDIN = 0o40000, IEXTEN = 0o100000, EXTPROC = 0o200000,
}

constants! { usize:
    VINTR = 0, VQUIT = 1, VERASE = 2, VKILL = 3, VEOF = 4, VTIME = 5, VMIN = 6, VSWTC = 7, VSTART = 8,
    VSTOP = 9, VSUSP = 10, VEOL = 11, VREPRINT = 12, VDISCARD = 13, VWERASE = 14, VLNEXT = 15, VEOL2 = 16,
}

// When `tcsetattr` acts. Output is processed as it is written, so the first two are the same.
constants! { u32: TCSANOW = 0, TCSADRAIN = 1, TCSAFLUSH = 2 }

// What `tcflush` discards.
constants! { u32: TCIFLUSH = 0, TCOFLUSH = 1, TCIOFLUSH = 2 }
