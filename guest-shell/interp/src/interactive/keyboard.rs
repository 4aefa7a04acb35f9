//! Connects the line editor to the terminal and to the shell's signals.

use std::time::Duration;

use shell_editor::completion::{Completions, Context};
use shell_editor::history::History;
use shell_editor::{Event, Host, Request, Size, strip_markers};
use wentle_sys::fd::{self, Fd};
use wentle_sys::tty::{self, ECHO, ICANON, IEXTEN, ISIG, TCSADRAIN, Termios, VEOF, VMIN, VTIME};
use wentle_sys::{Disposition, Errno, Signal, signal};

use crate::report::write_stderr;
use crate::{Flow, Opt, Shell, Unwind};

/// A line without its newline, or `None` at the end of the input.
pub type Typed = Option<Vec<u8>>;

pub fn is_dumb(shell: &mut Shell) -> bool {
    shell.get_named("TERM").is_none_or(|name| matches!(&*name, b"" | b"dumb" | b"unknown"))
}

/// Reads a line of a command from standard input, with the editor if that is on and there is a terminal.
pub fn read_line(shell: &mut Shell, prompt: &[u8]) -> Flow<Typed> {
    if (shell.has(Opt::Emacs) || shell.has(Opt::Vi))
        && let Ok(modes) = tty::modes(0)
    {
        return edit_line(shell, 0, modes, prompt, b"");
    }
    write_stderr(&strip_markers(prompt));
    let (mut line, mut chunk) = (Vec::new(), [0; 256]);
    while line.pop_if(|last| *last == b'\n').is_none() {
        match fd::read_until(0, &mut chunk, b'\n') {
            Ok(count @ 1..) => line.extend(&chunk[..count]),
            Err(Errno::EINTR) => shell.check_signals().inspect_err(|_| write_stderr(b"\n"))?,
            _ if line.is_empty() => return Ok(None),
            _ => break,
        }
    }
    Ok(Some(line))
}

/// Runs the editor on the terminal `fd`, whose modes are `saved` before and afterwards.
pub fn edit_line(shell: &mut Shell, fd: Fd, saved: Termios, prompt: &[u8], initial: &[u8]) -> Flow<Typed> {
    // Return is still turned into a newline, so that keys typed ahead suit a program that reads lines.
    let mut modes = Termios { lflag: saved.lflag & !(ICANON | ECHO | IEXTEN) | ISIG, ..saved };
    (modes.cc[VMIN], modes.cc[VTIME]) = (1, 0);
    // If these fail the terminal is gone, which the first read reports.
    let _ = tty::set_modes(fd, TCSADRAIN, &modes);
    let untrapped = signal::get(Signal::WINCH) == Ok(Disposition::Default);
    if untrapped {
        let _ = signal::set(Signal::WINCH, Disposition::Catch);
    }

    let silent = saved.lflag & ECHO == 0;
    if silent {
        write_stderr(&strip_markers(prompt));
    }
    // That is the terminal in the server's page.
    let keeps_rows = shell.get_named("TERM_PROGRAM").is_some_and(|name| matches!(&*name, b"wentle"));
    let request = Request { prompt, initial, dumb: is_dumb(shell), keeps_rows };
    let mut editor = std::mem::take(&mut shell.interaction.editor);
    let typed_ahead_end = Some(saved.cc[VEOF]);
    let mut keyboard = Keyboard { shell, fd, size: window_size(fd), silent, typed_ahead_end, unwind: None };
    let typed = editor.read_line(&mut keyboard, request);
    let unwind = keyboard.unwind;
    shell.interaction.editor = editor;

    if untrapped {
        let _ = signal::set(Signal::WINCH, Disposition::Default);
    }
    let _ = tty::set_modes(fd, TCSADRAIN, &saved);
    unwind.map_or(Ok(typed.ok()), Err)
}

fn window_size(fd: Fd) -> Size {
    match tty::size(fd) {
        Ok(size) if size.rows > 0 && size.columns > 1 => {
            Size { rows: size.rows.into(), columns: size.columns.into() }
        }
        _ => Size { rows: 24, columns: 80 },
    }
}

struct Keyboard<'a> {
    shell: &'a mut Shell,
    fd: Fd,
    size: Size,
    /// Whether `stty -echo` has asked for typing not to be shown.
    silent: bool,
    /// Until the first wait, the key that a NUL stands for: that is what a Ctrl-D typed ahead turns into.
    typed_ahead_end: Option<u8>,
    /// Why the shell must leave the editor.
    unwind: Option<Unwind>,
}

impl Keyboard<'_> {
    fn read_key(&mut self) -> Result<Event, Errno> {
        let mut key = [0];
        Ok(match fd::read(self.fd, &mut key)? {
            0 => Event::Closed,
            _ => Event::Byte(self.typed_ahead_end.filter(|_| key == [0]).unwrap_or(key[0])),
        })
    }
}

impl Host for Keyboard<'_> {
    fn next_event(&mut self, timeout: Option<Duration>) -> Event {
        loop {
            let ready = if self.unwind.is_none() { fd::wait_readable(&[self.fd], timeout) } else { Ok(None) };
            // Signals come first: keys that follow a Ctrl-C belong to the next line.
            match self.unwind.take().map_or_else(|| self.shell.check_signals(), Err) {
                Ok(()) => {}
                Err(unwind) => {
                    self.unwind = Some(unwind);
                    return if unwind == Unwind::Interrupt { Event::Interrupted } else { Event::Closed };
                }
            }
            let size = window_size(self.fd);
            if std::mem::replace(&mut self.size, size) != size {
                super::note_window_size(self.shell);
                return Event::Resized;
            }
            if ready == Ok(None) {
                self.typed_ahead_end = None;
                return Event::Timeout;
            }
            match ready.and_then(|_| self.read_key()) {
                Err(Errno::EINTR) => {}
                event => return event.unwrap_or(Event::Closed),
            }
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        if !self.silent {
            write_stderr(bytes);
        }
    }

    fn size(&self) -> Size {
        self.size
    }

    fn history(&self) -> &History {
        &self.shell.interaction.memory.list
    }

    fn complete(&mut self, context: &Context) -> Completions {
        let status = self.shell.status;
        let found = super::completion::complete(self.shell, context);
        self.shell.status = status;
        self.unwind = found
            .as_ref()
            .err()
            .copied()
            .filter(|unwind| matches!(unwind, Unwind::Interrupt | Unwind::Exit(_)));
        found.unwrap_or_default()
    }
}
