//! Runs a command on this process's standard streams, and passes on keys, signals and resizes.

use std::io;
use std::os::fd::BorrowedFd;
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::{Context, Result};
use futures::FutureExt;
use futures::executor::block_on;
use rustix::stdio;
use rustix::termios::isatty;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTSTP, SIGWINCH};
use signal_hook::iterator::Signals;
use wentle::{Child, ChildOutput, ChildStdin, Command, ExitStatus, Handle, Limit, Signal, Stdio};

use super::exit::{EscapeKeys, Exit, Save};
use super::real::RealTerminal;
use crate::{progress, relay, say, signals};

/// Each stream is a terminal in the guest exactly when it is one here.
pub fn connect(command: Command) -> Command {
    let kind = |fd: BorrowedFd| if isatty(fd) { Stdio::Terminal } else { Stdio::Piped };
    let identity = |fd: BorrowedFd| rustix::fs::fstat(fd).ok().map(|stat| (stat.st_dev, stat.st_ino));
    // After `2>&1`, only one pipe keeps the two in order.
    let shared = identity(stdio::stdout()) == identity(stdio::stderr());
    let command = match super::find() {
        Some(terminal) => command.pty(super::size(terminal)),
        None => command,
    };
    let stderr = if shared { Stdio::Stdout } else { kind(stdio::stderr()) };
    // Programs such as `rg` read a pipe, even an empty one, where they would otherwise look at files.
    let is_null =
        identity(stdio::stdin()) == rustix::fs::stat("/dev/null").ok().map(|null| (null.st_dev, null.st_ino));
    command
        .stdin(if is_null { Stdio::Null } else { kind(stdio::stdin()) })
        .stdout(kind(stdio::stdout()))
        .stderr(stderr)
}

/// Restores the terminal when [`bridge`] returns or panics.
struct Release(Option<Arc<RealTerminal>>);

impl Drop for Release {
    fn drop(&mut self) {
        self.0.iter().for_each(|terminal| terminal.release());
    }
}

/// Runs the command to its end. Returns its status, and the signal that ended this program early, if one did.
pub fn bridge(
    command: Command,
    has_time_limit: bool,
    save: Option<Save>,
) -> Result<(ExitStatus, Option<i32>)> {
    let handled = signals::USUAL
        .into_iter()
        .chain([SIGTSTP, SIGWINCH])
        .chain(signals::unusual().filter(|_| save.is_some()));
    let signals = Signals::new(handled.filter(|signal| !signals::is_ignored(*signal)))?;
    let terminal = RealTerminal::open().context("cannot open the terminal")?.map(Arc::new);
    let _release = Release(terminal.clone());
    let child = command.spawn()?;
    let (handle, exit) = (child.handle(), Exit::new(child.handle(), terminal.clone(), save));
    let Child { stdin, stdout, stderr, echo, .. } = child;

    thread::spawn({
        let (handle, terminal, exit) = (handle.clone(), terminal.clone(), exit.clone());
        move || handle_signals(signals, &handle, terminal.as_deref(), &exit)
    });
    if let Some((terminal, keyboard)) = terminal.clone().zip(handle.keyboard()) {
        let exit = exit.clone();
        thread::spawn(move || forward_keys(&terminal, keyboard, &exit));
    }
    if let Some(stdin) = stdin.filter(|_| !isatty(stdio::stdin())) {
        thread::spawn(move || relay::feed(stdin));
    }

    let is_overdue = || {
        let limit = handle.state().exit_status().and_then(|status| status.limit());
        matches!(limit, Some(Limit::Timeout | Limit::CpuTime))
    };
    let copy = |output, to: BorrowedFd| match &terminal {
        Some(terminal) if isatty(to) => show(output, to, terminal, &handle),
        _ if has_time_limit => {
            relay::drain(output, |bytes| relay::write_unless_stalled(to, bytes, is_overdue))
        }
        _ => relay::drain(output, |bytes| relay::write_all(to, bytes)),
    };
    let written = thread::scope(|scope| {
        let others =
            [(stderr, stdio::stderr()), (echo, terminal.as_ref().map_or(stdio::stdin(), |it| it.fd()))];
        let others = others.map(|(output, to)| output.map(|output| scope.spawn(move || copy(output, to))));
        let written = stdout.map_or(Ok(()), |stdout| copy(stdout, stdio::stdout()));
        others.into_iter().flatten().filter_map(|thread| thread.join().ok()).fold(written, io::Result::and)
    });
    // The terminal has hung up, which does not always bring a signal.
    if written.is_err() && terminal.as_ref().is_some_and(|terminal| !isatty(terminal.fd())) {
        exit.force(SIGHUP);
    }
    let status = block_on(handle.wait());
    if let Some(terminal) = terminal.filter(|_| exit.cause().is_some() || status.signal().is_some()) {
        terminal.reset_display();
    }
    exit.note_output_done();
    match written {
        Err(error) if error.kind() == io::ErrorKind::TimedOut => {
            say(format_args!("discarding output that nobody reads"))
        }
        _ if exit.cause().is_some() => {}
        written => written.context("cannot write the script's output")?,
    }
    Ok((status, exit.cause()))
}

/// Copies the guest terminal's output to the real one.
fn show(output: ChildOutput, to: BorrowedFd, terminal: &RealTerminal, handle: &Handle) -> io::Result<()> {
    let mut unwanted = handle.keyboard();
    relay::drain(output, |bytes| {
        // Echo must be off before the prompt for a password is on the screen.
        if unwanted.take_if(|keyboard| matches!(keyboard.demanded().now_or_never(), Some(Ok(())))).is_some() {
            // If this fails the terminal is gone, and the write says so.
            _ = terminal.enter_raw_mode();
        }
        progress::hide();
        terminal.show(bytes, to)
    })
}

/// Waits until a guest wants the keyboard, and from then on passes it every key.
fn forward_keys(terminal: &RealTerminal, mut keyboard: ChildStdin, exit: &Arc<Exit>) {
    if block_on(keyboard.demanded()).is_err() {
        return;
    }
    if terminal.enter_raw_mode().is_err() {
        return exit.force(SIGHUP);
    }
    // Keys wait in a queue, so that the escape keys are seen even when the guest reads nothing.
    let (queue, queued) = mpsc::channel::<Vec<u8>>();
    let typed_ahead = terminal.take_typed_ahead();
    thread::spawn(move || {
        block_on(keyboard.send_echoed(&typed_ahead))?;
        queued.iter().try_for_each(|keys| block_on(keyboard.send(&keys)))
    });
    let mut escape = EscapeKeys::default();
    loop {
        let keys = terminal.read_keys();
        if keys.is_empty() {
            return exit.force(SIGHUP);
        }
        if escape.found_in(&keys) {
            return exit.force(SIGQUIT);
        }
        _ = queue.send(keys);
    }
}

fn handle_signals(mut signals: Signals, handle: &Handle, terminal: Option<&RealTerminal>, exit: &Arc<Exit>) {
    let resize = || _ = terminal.map(|terminal| handle.resize(super::size(terminal.fd())));
    let mut escape = EscapeKeys::default();
    for signal in signals.forever() {
        match signal {
            SIGWINCH => resize(),
            SIGINT => exit.interrupt(),
            SIGQUIT if !escape.press() => _ = handle.signal_group(Signal::QUIT),
            SIGTSTP => {
                let stop = || _ = signal_hook::low_level::emulate_default_handler(SIGTSTP);
                match terminal {
                    Some(terminal) => terminal.restore_during(stop),
                    None => stop(),
                }
                resize();
            }
            _ => exit.force(signal),
        }
    }
}
