//! The calls on terminals.

use std::sync::Arc;

use wentle_abi::tty::{TCIFLUSH, TCIOFLUSH, TCOFLUSH, TCSAFLUSH, Termios, WindowSize};
use wentle_abi::{Errno, Signal};

use crate::process::Process;
use crate::thread::Thread;
use crate::tty::{Slave, Tty};
use crate::wait::Sleep;
use crate::{Fd, Pid, Result};

impl Process {
    fn tty_of(&self, fd: Fd) -> Result<Arc<Tty>> {
        let tty = self.file(fd)?.downcast::<Slave>().ok_or(Errno::ENOTTY)?.tty().clone();
        if tty.is_hung_up() { Err(Errno::EIO) } else { Ok(tty) }
    }

    pub(super) fn controlling_tty_of(&self, fd: Fd) -> Result<Arc<Tty>> {
        Some(self.tty_of(fd)?).filter(|tty| tty.controls(self.session())).ok_or(Errno::ENOTTY)
    }

    /// A terminal's modes.
    pub fn tcgetattr(&self, fd: Fd) -> Result<Termios> {
        Ok(self.tty_of(fd)?.modes())
    }

    /// A terminal's size.
    pub fn window_size(&self, fd: Fd) -> Result<WindowSize> {
        Ok(self.tty_of(fd)?.size())
    }

    /// Sets a terminal's size.
    pub fn set_window_size(&self, fd: Fd, size: WindowSize) -> Result<()> {
        self.tty_of(fd).map(|tty| tty.resize(size))
    }

    /// The controlling terminal's foreground group.
    pub fn tcgetpgrp(&self, fd: Fd) -> Result<Pid> {
        Ok(self.controlling_tty_of(fd)?.foreground())
    }
}

impl Thread {
    /// Sets a terminal's modes. A background process is stopped until it is in the foreground.
    pub async fn tcsetattr(&self, fd: Fd, when: u32, modes: Termios) -> Result<()> {
        let tty = self.process().tty_of(fd)?;
        if when > TCSAFLUSH {
            return Err(Errno::EINVAL);
        }
        self.wait_for_foreground(&tty).await?;
        tty.set_modes(modes, when == TCSAFLUSH);
        Ok(())
    }

    /// As `tcflush(3)`. Output counts as sent once it is written, so there is none to discard.
    pub async fn tcflush(&self, fd: Fd, queue: u32) -> Result<()> {
        let tty = self.process().tty_of(fd)?;
        self.wait_for_foreground(&tty).await?;
        match queue {
            TCIFLUSH | TCIOFLUSH => tty.flush_input(),
            TCOFLUSH => {}
            _ => return Err(Errno::EINVAL),
        }
        Ok(())
    }

    /// Gives the controlling terminal to a group of this session.
    pub async fn tcsetpgrp(&self, fd: Fd, group: Pid) -> Result<()> {
        let process = self.process();
        let tty = process.controlling_tty_of(fd)?;
        self.wait_for_foreground(&tty).await?;
        if !process.kernel.table.lock().has_group(group, process.session()) {
            return Err(Errno::EPERM);
        }
        tty.set_foreground(group);
        // Who is in the foreground decides whether the job is waiting for input.
        process.job().notify();
        Ok(())
    }

    async fn wait_for_foreground(&self, tty: &Tty) -> Result<()> {
        self.block(Sleep::Asleep, |waiter| tty.poll_foreground(self.caller(), Signal::TTOU, waiter)).await
    }
}
