//! Feeds the same settings, keystrokes and output to the line discipline and to a real Linux PTY, and
//! compares the bytes that come out of both sides.
//!
//! Linux handles keystrokes on a worker thread, so each one is followed by a wait for that thread; see
//! [`Pair::press`]. `TTY_SEEDS=100000` runs a longer search.

#![cfg(target_os = "linux")]

use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use fastrand::Rng;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self as linux, OptionalActions, QueueSelector, SpecialCodeIndex as Code};
use wentle_abi::tty::*;
use wentle_tty::{LineDiscipline, Read};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

const CODES: [(usize, Code); 16] = [
    (VINTR, Code::VINTR),
    (VQUIT, Code::VQUIT),
    (VERASE, Code::VERASE),
    (VKILL, Code::VKILL),
    (VEOF, Code::VEOF),
    (VTIME, Code::VTIME),
    (VMIN, Code::VMIN),
    (VSTART, Code::VSTART),
    (VSTOP, Code::VSTOP),
    (VSUSP, Code::VSUSP),
    (VEOL, Code::VEOL),
    (VREPRINT, Code::VREPRINT),
    (VDISCARD, Code::VDISCARD),
    (VWERASE, Code::VWERASE),
    (VLNEXT, Code::VLNEXT),
    (VEOL2, Code::VEOL2),
];

/// Our terminal and Linux's, driven in step.
struct Pair {
    ours: LineDiscipline,
    master: OwnedFd,
    slave: OwnedFd,
    /// Linux may not have handled the last key yet.
    unsettled: bool,
    /// What was done so far, for the failure message.
    log: Vec<String>,
}

impl Drop for Pair {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("steps:\n{}", self.log[self.log.len().saturating_sub(400)..].join("\n"));
        }
    }
}

impl Pair {
    fn new(title: String) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = pty::openpt(flags).unwrap();
        pty::unlockpt(&master).unwrap();
        let slave = pty::ioctl_tiocgptpeer(&master, flags).unwrap();
        for fd in [&master, &slave] {
            rustix::fs::fcntl_setfl(fd, OFlags::NONBLOCK).unwrap();
        }
        Self { ours: LineDiscipline::new(), master, slave, unsettled: false, log: vec![title] }
    }

    fn linux_modes(&self) -> Termios {
        let real = linux::tcgetattr(&self.slave).unwrap();
        let mut cc = [0; NCCS];
        for (index, code) in CODES {
            cc[index] = real.special_codes[code];
        }
        Termios {
            iflag: real.input_modes.bits(),
            oflag: real.output_modes.bits(),
            // Newer kernels repeat the speed in the upper half.
            cflag: real.control_modes.bits() & 0xffff,
            lflag: real.local_modes.bits(),
            cc,
        }
    }

    fn set_modes(&mut self, modes: Termios) {
        self.settle();
        let Termios { iflag, oflag, lflag, cc, .. } = modes;
        self.log.push(format!("modes iflag={iflag:#o} oflag={oflag:#o} lflag={lflag:#o} cc={cc:x?}"));
        let mut real = linux::tcgetattr(&self.slave).unwrap();
        real.input_modes = linux::InputModes::from_bits_retain(iflag);
        real.output_modes = linux::OutputModes::from_bits_retain(oflag);
        real.local_modes = linux::LocalModes::from_bits_retain(lflag);
        for (index, code) in CODES {
            real.special_codes[code] = cc[index];
        }
        linux::tcsetattr(&self.slave, OptionalActions::Now, &real).unwrap();
        self.ours.set_modes(modes);
        self.compare();
    }

    /// Types one key, and waits for Linux to handle it if that can be seen.
    ///
    /// Polling a terminal that is not readable waits for the worker. Otherwise, any effect shows that the worker
    /// has begun, and `tcsetattr` then waits for its lock. A key with no visible effect on a readable terminal
    /// is left to the next key or to [`Self::settle`].
    fn press(&mut self, key: u8) {
        self.log.push(format!("press {}", [key].escape_ascii()));
        let before = self.input_state();
        assert_eq!(self.ours.receive(&[key]).consumed, 1);
        assert_eq!(rustix::io::write(&self.master, &[key]), Ok(1));
        let visible = self.ours.has_output() || self.input_state() != before;
        self.expect_output();
        let deadline = Instant::now() + PATIENCE;
        while self.linux_input_state() != self.input_state() && Instant::now() < deadline {
            std::thread::yield_now();
        }
        self.unsettled = self.ours.can_read() && !visible;
        let unchanged = linux::tcgetattr(&self.slave).unwrap();
        linux::tcsetattr(&self.slave, OptionalActions::Now, &unchanged).unwrap();
        self.compare();
    }

    /// Reads until the terminal is not readable, which is when Linux waits for its worker.
    fn settle(&mut self) {
        if std::mem::take(&mut self.unsettled) {
            self.read_all();
        }
    }

    fn read_all(&mut self) {
        while self.ours.can_read() {
            self.read(5000);
        }
    }

    fn read(&mut self, capacity: usize) {
        self.log.push(format!("read {capacity}"));
        let (mut ours, mut real) = (vec![0; capacity], vec![0; capacity]);
        let ours = match self.ours.read(&mut ours, None, self.ours.available() > 0) {
            Read::Done(count) => Ok(&ours[..count]),
            Read::Wait(_) => Err(Errno::AGAIN),
        };
        assert_eq!(ours, rustix::io::read(&self.slave, &mut real[..]).map(|count| &real[..count]));
        self.compare();
    }

    fn write(&mut self, bytes: &[u8]) {
        self.settle();
        self.log.push(format!("write {}", bytes.escape_ascii()));
        assert_eq!(self.ours.can_write(), ready(&self.slave, PollFlags::OUT, Duration::ZERO));
        assert_eq!(self.ours.write(bytes), rustix::io::write(&self.slave, bytes).unwrap_or(0));
        self.compare();
    }

    fn flush_input(&mut self) {
        self.settle();
        self.log.push("flush".into());
        self.ours.flush_input();
        linux::tcflush(&self.slave, QueueSelector::IFlush).unwrap();
        self.compare();
    }

    fn input_state(&self) -> (bool, usize) {
        (self.ours.can_read(), self.ours.available())
    }

    fn linux_input_state(&self) -> (bool, usize) {
        let readable = ready(&self.slave, PollFlags::IN, Duration::ZERO);
        (readable, rustix::io::ioctl_fionread(&self.slave).unwrap() as usize)
    }

    /// Waits for Linux to send as much as we did, and compares.
    fn expect_output(&mut self) {
        let mut buffer = [0; 1 << 14];
        let count = self.ours.transmit(&mut buffer);
        let ours = buffer[..count].to_vec();
        let mut real = Vec::new();
        while ready(&self.master, PollFlags::IN, if real.len() < count { PATIENCE } else { Duration::ZERO }) {
            let count = rustix::io::read(&self.master, &mut buffer).unwrap();
            real.extend(&buffer[..count]);
        }
        assert_eq!(ours.escape_ascii().to_string(), real.escape_ascii().to_string(), "ours, then Linux's");
    }

    fn compare(&mut self) {
        assert_eq!(self.input_state(), self.linux_input_state(), "readable and available");
        self.expect_output();
    }
}

fn ready(fd: &OwnedFd, event: PollFlags, timeout: Duration) -> bool {
    let timeout = Timespec { tv_sec: timeout.as_secs() as i64, tv_nsec: 0 };
    rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(fd, event)], Some(&timeout))).unwrap() > 0
}

/// The usual modes, with some flags flipped and some control characters moved.
fn random_modes(rng: &mut Rng) -> Termios {
    let rarity = rng.u32(2..12);
    let mut flip =
        |flags: &[u32]| flags.iter().filter(|_| rng.u32(..rarity) == 0).fold(0, |all, flag| all | flag);
    let mut modes = Termios::SANE;
    modes.iflag ^= flip(&[ISTRIP, INLCR, IGNCR, ICRNL, IUCLC, IXON, IXANY, IUTF8, PARMRK, IMAXBEL]);
    modes.oflag ^= flip(&[OPOST, OLCUC, ONLCR, OCRNL, ONOCR, ONLRET, XTABS]);
    modes.lflag ^=
        flip(&[ISIG, ICANON, ECHO, ECHOE, ECHOK, ECHONL, NOFLSH, ECHOCTL, ECHOPRT, ECHOKE, IEXTEN]);
    if rng.u32(..25) == 0 {
        modes.lflag |= EXTPROC;
    }
    for (index, _) in CODES {
        if rng.u32(..4 * rarity) == 0 {
            modes.cc[index] = rng.choice(*b"\0\x08\r\n;a\x03\xff").unwrap();
        }
    }
    (modes.cc[VMIN], modes.cc[VTIME]) = (rng.u8(..4), rng.u8(..2));
    modes
}

fn random_text(rng: &mut Rng) -> Vec<u8> {
    const WORDS: [&str; 12] = ["a", "Bc", "x_1", " ", ";", "-", "\t", "\r", "\n", "é", "語", "🙂"];
    const KEYS: &[u8] = b"\x7f\x7f\x7f\x7f\x17\x17\x15\x16\x12\x04\x03\x1c\x1a\x13\x11\x11\x08\x1b\0\xff";
    match rng.u32(..10) {
        0..6 => rng.choice(WORDS).unwrap().into(),
        6..9 => vec![*rng.choice(KEYS).unwrap()],
        _ => vec![rng.u8(..)],
    }
}

#[test]
fn a_new_terminal_has_the_modes_of_linux_and_utf8() {
    let pair = Pair::new("defaults".into());
    let real = pair.linux_modes();
    assert_eq!(pair.ours.modes(), Termios { iflag: real.iflag | IUTF8, ..real });
}

#[test]
fn random_sessions_match_linux() {
    let seeds = std::env::var("TTY_SEEDS").map_or(300, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let mut pair = Pair::new(format!("seed {seed}"));
        pair.set_modes(random_modes(rng));
        for _ in 0..100 {
            match rng.u32(..100) {
                0..78 => random_text(rng).into_iter().for_each(|key| pair.press(key)),
                78..86 => pair.write(&[random_text(rng), random_text(rng), random_text(rng)].concat()),
                86..95 => {
                    pair.settle();
                    pair.read(rng.choice([1, 2, 3, 200]).unwrap());
                }
                95..99 => pair.set_modes(random_modes(rng)),
                _ => pair.flush_input(),
            }
        }
        pair.read_all();
    }
}

#[test]
fn an_overlong_line_is_cut_as_on_linux() {
    for ending in [&b"\r"[..], b"\x7f\x7fyz\r", b"\x7fy\x7f\x04"] {
        let mut pair = Pair::new("overlong line".into());
        pair.set_modes(Termios::SANE);
        (b'a'..=b'z').cycle().take(4100).chain(ending.iter().copied()).for_each(|key| pair.press(key));
        assert!(pair.ours.available() >= 4094);
        pair.read_all();
    }
}
