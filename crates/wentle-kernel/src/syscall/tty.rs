//! The calls on terminals.

use std::sync::Arc;

use wentle_abi::tty::{TCIFLUSH, TCIOFLUSH, TCOFLUSH, TCSAFLUSH, Termios, WindowSize};
use wentle_abi::{Errno, Signal};

use crate::file::multiplexer::MasterFile;
use crate::process::Process;
use crate::thread::Thread;
use crate::tty::Tty;
use crate::wait::Sleep;
use crate::{Fd, Pid, Result};

impl Process {
    fn tty_of(&self, fd: Fd) -> Result<Arc<Tty>> {
        let tty = self.file(fd)?.terminal().ok_or(Errno::ENOTTY)?.clone();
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

    /// The foreground group of the controlling terminal, or of any by its master.
    pub fn tcgetpgrp(&self, fd: Fd) -> Result<Pid> {
        let tty = if self.ptsname(fd).is_ok() { self.tty_of(fd) } else { self.controlling_tty_of(fd) };
        Ok(tty?.foreground())
    }

    /// Makes a terminal the controlling one of the session that this process leads.
    pub fn tcsetsid(&self, fd: Fd) -> Result<()> {
        let (tty, table) = (self.tty_of(fd)?, self.kernel.table.lock());
        let holder = tty.session();
        if holder == self.pid {
            return Ok(());
        }
        let is_taken = table.info(holder).is_ok_and(|leader| leader.state != u32::from(b'Z'));
        if is_taken || self.session() != self.pid || self.terminal().is_some() {
            return Err(Errno::EPERM);
        }
        tty.attach(self.pid);
        *self.tty.lock() = Some(tty);
        Ok(())
    }

    /// The number of the terminal whose master `fd` is.
    pub fn ptsname(&self, fd: Fd) -> Result<u32> {
        Ok(self.file(fd)?.downcast::<MasterFile>().ok_or(Errno::ENOTTY)?.master.tty().number)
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
