//! The names of a terminal's settings, in the order in which they are listed.

use command::sys::tty::*;

/// One of the four sets of flags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Control,
    Input,
    Output,
    Local,
}

impl Field {
    pub const ALL: [Self; 4] = [Self::Control, Self::Input, Self::Output, Self::Local];

    pub fn of(self, modes: &mut Termios) -> &mut u32 {
        match self {
            Self::Control => &mut modes.cflag,
            Self::Input => &mut modes.iflag,
            Self::Output => &mut modes.oflag,
            Self::Local => &mut modes.lflag,
        }
    }

    pub fn settings(self) -> &'static [Setting] {
        match self {
            Self::Control => CONTROL,
            Self::Input => INPUT,
            Self::Output => OUTPUT,
            Self::Local => LOCAL,
        }
    }
}

/// A flag, or one value of a group of bits.
pub struct Setting {
    pub name: &'static str,
    pub mask: u32,
    /// `None` for a flag, which a leading `-` turns off.
    pub value: Option<u32>,
    /// Whether `sane` turns it on or off, if either.
    pub sane: Option<bool>,
}

impl Setting {
    pub fn is_on(&self, bits: u32) -> bool {
        bits & self.mask == self.value.unwrap_or(self.mask)
    }

    pub fn set(&self, bits: &mut u32, on: bool) {
        *bits = *bits & !self.mask | if on { self.value.unwrap_or(self.mask) } else { 0 };
    }
}

const fn free(name: &'static str, mask: u32) -> Setting {
    Setting { name, mask, value: None, sane: None }
}

const fn on(name: &'static str, mask: u32) -> Setting {
    Setting { name, mask, value: None, sane: Some(true) }
}

const fn off(name: &'static str, mask: u32) -> Setting {
    Setting { name, mask, value: None, sane: Some(false) }
}

const fn size(name: &'static str, value: u32) -> Setting {
    Setting { name, mask: CSIZE, value: Some(value), sane: None }
}

const fn delay(name: &'static str, mask: u32, style: u32) -> Setting {
    Setting { name, mask, value: Some(style << mask.trailing_zeros()), sane: Some(style == 0) }
}

// Linux's values for what only a serial line obeys.
const CMSPAR: u32 = 1 << 30;
const CRTSCTS: u32 = 1 << 31;
const NLDLY: u32 = 0o400;
const CRDLY: u32 = 0o3000;
const BSDLY: u32 = 0o20000;
const VTDLY: u32 = 0o40000;
const FFDLY: u32 = 0o100000;

#[rustfmt::skip]
const CONTROL: &[Setting] = &[
    free("parenb", PARENB), free("parodd", PARODD), free("cmspar", CMSPAR), size("cs5", 0), size("cs6", 0o20),
    size("cs7", 0o40), size("cs8", CS8), free("hupcl", HUPCL), free("cstopb", CSTOPB), on("cread", CREAD),
    free("clocal", CLOCAL), free("crtscts", CRTSCTS),
];

#[rustfmt::skip]
const INPUT: &[Setting] = &[
    off("ignbrk", IGNBRK), on("brkint", BRKINT), free("ignpar", IGNPAR), free("parmrk", PARMRK),
    free("inpck", INPCK), free("istrip", ISTRIP), off("inlcr", INLCR), off("igncr", IGNCR), on("icrnl", ICRNL),
    free("ixon", IXON), off("ixoff", IXOFF), off("iuclc", IUCLC), off("ixany", IXANY), on("imaxbel", IMAXBEL),
    off("iutf8", IUTF8),
];

#[rustfmt::skip]
const OUTPUT: &[Setting] = &[
    on("opost", OPOST), off("olcuc", OLCUC), off("ocrnl", OCRNL), on("onlcr", ONLCR), off("onocr", ONOCR),
    off("onlret", ONLRET), off("ofill", OFILL), off("ofdel", OFDEL), delay("nl1", NLDLY, 1), delay("nl0", NLDLY, 0),
    delay("cr3", CRDLY, 3), delay("cr2", CRDLY, 2), delay("cr1", CRDLY, 1), delay("cr0", CRDLY, 0),
    delay("tab3", TABDLY, 3), delay("tab2", TABDLY, 2), delay("tab1", TABDLY, 1), delay("tab0", TABDLY, 0),
    delay("bs1", BSDLY, 1), delay("bs0", BSDLY, 0), delay("vt1", VTDLY, 1), delay("vt0", VTDLY, 0),
    delay("ff1", FFDLY, 1), delay("ff0", FFDLY, 0),
];

#[rustfmt::skip]
const LOCAL: &[Setting] = &[
    on("isig", ISIG), on("icanon", ICANON), on("iexten", IEXTEN), on("echo", ECHO), on("echoe", ECHOE),
    on("echok", ECHOK), off("echonl", ECHONL), off("noflsh", NOFLSH), off("xcase", XCASE), off("tostop", TOSTOP),
    off("echoprt", ECHOPRT), on("echoctl", ECHOCTL), on("echoke", ECHOKE), off("flusho", FLUSHO),
    off("extproc", EXTPROC),
];

#[rustfmt::skip]
pub const CHARACTERS: [(&str, usize); 15] = [
    ("intr", VINTR), ("quit", VQUIT), ("erase", VERASE), ("kill", VKILL), ("eof", VEOF), ("eol", VEOL),
    ("eol2", VEOL2), ("swtch", VSWTC), ("start", VSTART), ("stop", VSTOP), ("susp", VSUSP), ("rprnt", VREPRINT),
    ("werase", VWERASE), ("lnext", VLNEXT), ("discard", VDISCARD),
];

/// Each speed's code in `CBAUD`, and its bits per second.
pub fn speeds() -> impl Iterator<Item = (u32, u32)> {
    let slow = [0, 50, 75, 110, 134, 150, 200, 300, 600, 1200, 1800, 2400, 4800, 9600, 19200, 38400];
    let fast = [57_600, 115_200, 230_400, 460_800, 500_000, 576_000, 921_600, 1_000_000];
    (0..).zip(slow).chain((0o10001..).zip(fast))
}

/// The settings that a shorthand stands for.
pub fn shorthand(name: &str) -> Option<&'static str> {
    Some(match name {
        "raw" | "-cooked" => {
            "-ignbrk -brkint -ignpar -parmrk -inpck -istrip -inlcr -igncr -icrnl -ixon -ixoff -iuclc -ixany \
             -imaxbel -iutf8 -opost -isig -icanon -xcase min 1 time 0"
        }
        "cooked" | "-raw" => "brkint ignpar istrip icrnl ixon opost isig icanon",
        "cbreak" => "-icanon",
        "-cbreak" => "icanon",
        "nl" => "-icrnl -onlcr",
        "-nl" => "icrnl -inlcr -igncr onlcr -ocrnl -onlret",
        "ek" => "erase ^? kill ^U",
        "crt" => "echoe echoctl echoke",
        "dec" => "crt -ixany intr ^C ek",
        "evenp" | "parity" => "parenb -parodd cs7",
        "oddp" => "parenb parodd cs7",
        "-evenp" | "-parity" | "-oddp" => "-parenb cs8",
        "pass8" => "-parenb -istrip cs8",
        "-pass8" => "parenb istrip cs7",
        "litout" => "pass8 -opost",
        "-litout" => "-pass8 opost",
        "lcase" | "LCASE" => "xcase iuclc olcuc",
        "-lcase" | "-LCASE" => "-xcase -iuclc -olcuc",
        "tabs" => "tab0",
        "-tabs" => "tab3",
        "decctlq" => "-ixany",
        "-decctlq" => "ixany",
        // Output is processed as it is written, so there is never any to wait for.
        "drain" | "-drain" => "",
        _ => return None,
    })
}

/// The usual name of a flag that has two.
pub fn usual_name(name: &str) -> &str {
    match name {
        "hup" => "hupcl",
        "tandem" => "ixoff",
        "crterase" => "echoe",
        "prterase" => "echoprt",
        "ctlecho" => "echoctl",
        "crtkill" => "echoke",
        _ => name,
    }
}
