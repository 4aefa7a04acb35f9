//! Terminals.

use wentle_abi::calls::*;
pub use wentle_abi::tty::*;

use crate::fd::Fd;
use crate::process::Pid;
use crate::{Result, done, id};

/// Whether `fd` is a terminal.
pub fn is_terminal(fd: Fd) -> bool {
    modes(fd).is_ok()
}

/// A terminal's modes.
pub fn modes(fd: Fd) -> Result<Termios> {
    let mut modes = Termios::default();
    // SAFETY: the pointer is to a live struct.
    done(unsafe { sys_tcgetattr(fd, &mut modes) })?;
    Ok(modes)
}

/// Sets a terminal's modes. `when` is [`TCSANOW`], [`TCSADRAIN`] or [`TCSAFLUSH`].
pub fn set_modes(fd: Fd, when: u32, modes: &Termios) -> Result<()> {
    // SAFETY: the pointer is to a live struct.
    done(unsafe { sys_tcsetattr(fd, when, modes) })
}

/// A terminal's size.
pub fn size(fd: Fd) -> Result<WindowSize> {
    let mut size = WindowSize::default();
    // SAFETY: the pointer is to a live struct.
    done(unsafe { sys_tcgetwinsize(fd, &mut size) })?;
    Ok(size)
}

/// Sets a terminal's size.
pub fn set_size(fd: Fd, size: WindowSize) -> Result<()> {
    // SAFETY: the pointer is to a live struct.
    done(unsafe { sys_tcsetwinsize(fd, &size) })
}

/// A terminal's foreground process group.
pub fn foreground(fd: Fd) -> Result<Pid> {
    id(sys_tcgetpgrp(fd))
}

/// Gives a terminal to a process group.
pub fn set_foreground(fd: Fd, group: Pid) -> Result<()> {
    done(sys_tcsetpgrp(fd, group))
}

/// Makes a terminal the controlling one of the session that this process leads.
pub fn set_controlling(fd: Fd) -> Result<()> {
    done(sys_tcsetsid(fd))
}

/// For a descriptor of `/dev/ptmx`, the `N` of the `/dev/pts/N` at its other end.
pub fn number(master: Fd) -> Result<u32> {
    check(sys_ptsname(master))
}
