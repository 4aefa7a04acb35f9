//! The user's terminal: putting it in raw mode, and restoring its modes.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::OFlags;
use rustix::stdio;
use rustix::termios::{
    OptionalActions, OutputModes, SpecialCodeIndex, Termios, isatty, tcdrain, tcgetattr, tcsetattr,
};

use super::display_modes::DisplayModes;
use crate::relay;

const END_OF_FILE_KEY: u8 = 0x04;
const BACKSPACE: u8 = 0x08;
const DELETE: u8 = 0x7f;

pub struct RealTerminal {
    fd: OwnedFd,
    /// Held while writing, so that the modes do not change under output that was fitted to them. Taken first.
    writing: Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The user's modes, while the terminal is raw.
    saved: Option<Termios>,
    /// What had been typed, and echoed, before the terminal became raw.
    typed_ahead: Vec<u8>,
    taken: bool,
    /// Whether its modes have been restored for good.
    released: bool,
    display: DisplayModes,
}

impl RealTerminal {
    /// The terminal that a standard stream is on, open for both reading and writing if that can be had.
    pub fn open() -> io::Result<Option<Self>> {
        let Some(stream) = super::find() else { return Ok(None) };
        let is_two_way = rustix::fs::fcntl_getfl(stream)? & OFlags::ACCMODE == OFlags::RDWR;
        let reopened = (!is_two_way).then(|| File::options().read(true).write(true).open("/dev/tty").ok());
        let fd = reopened.flatten().map_or_else(|| stream.try_clone_to_owned(), |file| Ok(file.into()))?;
        Ok(Some(Self { fd, writing: Mutex::default(), state: Mutex::default() }))
    }

    pub fn fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }

    /// Puts it in raw mode and collects the type-ahead, the first time that it is called.
    pub fn enter_raw_mode(&self) -> io::Result<()> {
        let _writing = self.writing.lock();
        if std::mem::replace(&mut self.state().taken, true) {
            return Ok(());
        }
        self.wait_for_foreground()?;
        self.make_raw(&mut self.state())?;
        let mut keys = vec![0; rustix::io::ioctl_fionread(&self.fd)? as usize];
        let count = if keys.is_empty() { 0 } else { relay::read(self.fd(), &mut keys) };
        // Leaving canonical mode turns each end-of-file key into a NUL.
        let restore = |key: &u8| if *key == 0 { END_OF_FILE_KEY } else { *key };
        self.state().typed_ahead = keys[..count].iter().map(restore).collect();
        Ok(())
    }

    /// Restores the user's modes for as long as `stop` runs.
    ///
    /// Every thread wakes at once when the process continues. The state stays locked, so that none of them passes on
    /// keys or output before the terminal is raw again.
    pub fn restore_during(&self, stop: impl FnOnce()) {
        let mut state = self.state();
        let was_raw = self.restore(&mut state);
        stop();
        if was_raw {
            // If this fails, the terminal is gone.
            _ = self.wait_for_foreground().and_then(|()| self.make_raw(&mut state));
        }
    }

    /// In the background this stops the process, so that the modes saved next are not those of some shell's editor.
    fn wait_for_foreground(&self) -> io::Result<()> {
        Ok(rustix::io::retry_on_intr(|| tcdrain(&self.fd))?)
    }

    fn make_raw(&self, state: &mut State) -> io::Result<()> {
        if state.released {
            return Ok(());
        }
        let saved = tcgetattr(&self.fd)?;
        let mut raw = saved.clone();
        raw.make_raw();
        if !isatty(stdio::stdout()) {
            // Whatever reads the output probably prints here too.
            raw.output_modes = saved.output_modes;
        }
        tcsetattr(&self.fd, OptionalActions::Now, &raw)?;
        state.saved = Some(saved);
        Ok(())
    }

    /// Restores the user's modes. Returns whether it was raw.
    fn restore(&self, state: &mut State) -> bool {
        // If this fails, the terminal is gone.
        state.saved.take().inspect(|saved| _ = tcsetattr(&self.fd, OptionalActions::Now, saved)).is_some()
    }

    /// Restores the user's modes for good.
    pub fn release(&self) {
        let mut state = self.state();
        state.released = true;
        self.restore(&mut state);
    }

    /// Undoes what a program that was killed had done to the display.
    pub fn reset_display(&self) {
        let undoing = self.state().display.undo();
        _ = relay::write_all(self.fd(), &undoing);
    }

    pub fn take_typed_ahead(&self) -> Vec<u8> {
        std::mem::take(&mut self.state().typed_ahead)
    }

    /// Waits for keys. There are none once the terminal is gone.
    pub fn read_keys(&self) -> Vec<u8> {
        let mut keys = [0; 4096];
        let count = relay::read(self.fd(), &mut keys);
        let erase = self.state().saved.as_ref().map(|saved| saved.special_codes[SpecialCodeIndex::VERASE]);
        let translate = |key: &u8| if *key == BACKSPACE && erase == Some(BACKSPACE) { DELETE } else { *key };
        keys[..count].iter().map(translate).collect()
    }

    /// Shows `output`, which the guest's terminal has processed already, through one of its descriptors.
    pub fn show(&self, output: &[u8], to: BorrowedFd) -> io::Result<()> {
        let _writing = self.writing.lock();
        self.state().display.observe(output);
        let adds_returns = OutputModes::OPOST | OutputModes::ONLCR;
        if !tcgetattr(to).is_ok_and(|modes| modes.output_modes.contains(adds_returns)) {
            return relay::write_all(to, output);
        }
        let kept = output.iter().enumerate().filter(|(at, _)| !output[*at..].starts_with(b"\r\n"));
        relay::write_all(to, &kept.map(|(_, byte)| *byte).collect::<Vec<_>>())
    }

    /// The terminal must be restored even after a panic.
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
