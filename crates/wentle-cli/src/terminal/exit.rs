//! The ways to exit that no guest can block: the escape keys, and the signals that end this program.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use futures::executor::block_on;
use signal_hook::consts::SIGINT;
use wentle::{Handle, Signal};

use super::real::RealTerminal;

/// Ctrl-\. It also works on a terminal that has been left alone, where it arrives as SIGQUIT.
const ESCAPE_KEY: u8 = 0x1c;
const ESCAPE_PRESSES: u32 = 3;
const ESCAPE_INTERVAL: Duration = Duration::from_secs(1);

/// How long the last output gets to reach a reader that may never take it.
const GRACE: Duration = Duration::from_secs(1);

/// Counts quick presses of the escape key.
#[derive(Default)]
pub struct EscapeKeys {
    presses: u32,
    last: Option<Instant>,
}

impl EscapeKeys {
    /// Counts one press, and returns whether that is enough.
    pub fn press(&mut self) -> bool {
        let is_quick =
            self.last.replace(Instant::now()).is_some_and(|last| last.elapsed() <= ESCAPE_INTERVAL);
        self.presses = if is_quick { self.presses + 1 } else { 1 };
        self.presses >= ESCAPE_PRESSES
    }

    /// Whether `keys` complete the sequence.
    pub fn found_in(&mut self, keys: &[u8]) -> bool {
        keys.iter().any(|key| {
            self.last.take_if(|_| *key != ESCAPE_KEY);
            *key == ESCAPE_KEY && self.press()
        })
    }
}

/// Writes the patch before this program ends, and returns whether it has all the work.
pub type Save = Arc<dyn Fn() -> bool + Send + Sync>;

/// Ends the command early, from any thread.
pub struct Exit {
    command: Handle,
    terminal: Option<Arc<RealTerminal>>,
    save: Option<Save>,
    cause: OnceLock<i32>,
    is_interrupted: AtomicBool,
    output_done: AtomicBool,
}

impl Exit {
    pub fn new(command: Handle, terminal: Option<Arc<RealTerminal>>, save: Option<Save>) -> Arc<Self> {
        Arc::new(Self {
            command,
            terminal,
            save,
            cause: OnceLock::new(),
            is_interrupted: false.into(),
            output_done: false.into(),
        })
    }

    /// Kills the command as if this program had died of `signal`.
    pub fn force(self: &Arc<Self>, signal: i32) {
        if self.cause.set(signal).is_err() {
            return;
        }
        self.command.kill();
        let exit = self.clone();
        thread::spawn(move || {
            thread::sleep(GRACE);
            if !exit.output_done.load(SeqCst) {
                exit.exit_now(signal);
            }
        });
    }

    /// Passes SIGINT on. If that ends the command, or it had ended, a reader that has stalled no longer keeps this
    /// program.
    pub fn interrupt(self: &Arc<Self>) {
        let had_ended = self.command.state().exit_status().is_some();
        _ = self.command.signal_group(Signal::INT);
        if !had_ended && self.is_interrupted.swap(true, SeqCst) {
            return;
        }
        let exit = self.clone();
        thread::spawn(move || {
            if had_ended || block_on(exit.command.wait()).shell_code() == 128 + SIGINT as u8 {
                thread::sleep(GRACE);
                if !exit.output_done.load(SeqCst) {
                    exit.exit_now(SIGINT);
                }
            }
        });
    }

    fn exit_now(&self, signal: i32) -> ! {
        self.command.kill();
        self.terminal.iter().for_each(|terminal| terminal.release());
        self.save.iter().for_each(|save| _ = save());
        std::process::exit(128 + signal);
    }

    /// The signal that was given to [`Self::force`].
    pub fn cause(&self) -> Option<i32> {
        self.cause.get().copied()
    }

    /// Records that all output is written, so nothing can block a normal exit.
    pub fn note_output_done(&self) {
        self.output_done.store(true, SeqCst);
    }
}
