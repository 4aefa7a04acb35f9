//! Keeps wasmtime's handler first in line for the signals by which guests trap.
//!
//! The host may set a handler of its own at any time, or restore one from before wasmtime's. [`reclaim`] then puts a
//! new *layer* on top, which gives the signal to wasmtime and, if no guest caused it, to the action that it covered.
//!
//! ```text
//! layer N ─► wasmtime ─► `forward` ─► the host's action N ─► perhaps the layer that this had replaced
//! ```
//!
//! Each layer has an entry point of its own. So a handler that calls the one before it, or restores that when it is
//! removed, reaches an older layer and never itself. Layer 0 is wasmtime's own entry point.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::{transmute, zeroed};
use std::ptr::{null, null_mut};
use std::sync::{Once, OnceLock};

use libc::{SA_NODEFER, SA_ONSTACK, SA_RESETHAND, SA_SIGINFO, SIG_DFL, SIG_IGN, sigaction, siginfo_t};
use parking_lot::Mutex;

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// How many distinct actions of the host can be covered. Any further one stays on top.
const LAYERS: usize = 12;

/// The entry points of the layers from 1 up.
#[rustfmt::skip]
static ENTRIES: [Handler; LAYERS - 1] = [
    enter::<1>, enter::<2>, enter::<3>, enter::<4>, enter::<5>, enter::<6>, enter::<7>, enter::<8>, enter::<9>,
    enter::<10>, enter::<11>,
];

static CHAINS: [Chain; 3] = [Chain::new(libc::SIGSEGV), Chain::new(libc::SIGILL), Chain::new(libc::SIGFPE)];

thread_local! {
    /// The layer through which the signal that is being handled came.
    static LAYER: Cell<usize> = const { Cell::new(0) };
}

/// The handlers of one signal. Nothing here changes once it is set, so a handler can read it without a lock.
struct Chain {
    signal: c_int,
    /// Unset if wasmtime does not use this signal, or if the host started wasmtime itself.
    wasmtime: OnceLock<sigaction>,
    /// The host's action under each layer.
    covered: [OnceLock<sigaction>; LAYERS],
}

/// Runs `start_wasmtime`, which sets wasmtime's handlers the first time.
pub(crate) fn install<T>(start_wasmtime: impl Fn() -> T) -> T {
    static INSTALLED: Once = Once::new();
    let mut first = None;
    INSTALLED.call_once(|| {
        // wasmtime passes what is not a guest's to the handler that it finds now.
        for chain in &CHAINS {
            chain.covered[0].get_or_init(|| chain.current());
            chain.replace(&action_for(forward));
        }
        first = Some(start_wasmtime());
        for chain in &CHAINS {
            match chain.current() {
                unused if unused.sa_sigaction == address(forward) => {
                    _ = chain.replace(chain.covered[0].wait())
                }
                wasmtime => _ = chain.wasmtime.set(wasmtime),
            }
        }
    });
    first.unwrap_or_else(start_wasmtime)
}

/// Covers any action that the host has set since the last call.
pub fn reclaim() {
    CHAINS.iter().for_each(Chain::reclaim);
}

/// Runs `start_threads` with the signals unblocked. A thread inherits that, and would die of a trap without it.
pub fn unblocked<T>(start_threads: impl FnOnce() -> T) -> T {
    // SAFETY: all zeros is an empty set, and each pointer is to a live one.
    let mask = unsafe {
        let (mut signals, mut mask) = (zeroed(), zeroed());
        for chain in &CHAINS {
            libc::sigaddset(&mut signals, chain.signal);
        }
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals, &mut mask);
        mask
    };
    let started = start_threads();
    // SAFETY: the pointer is to a live set.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &mask, null_mut()) };
    started
}

impl Chain {
    const fn new(signal: c_int) -> Self {
        Self { signal, wasmtime: OnceLock::new(), covered: [const { OnceLock::new() }; _] }
    }

    fn of(signal: c_int) -> Option<&'static Self> {
        CHAINS.iter().find(|chain| chain.signal == signal)
    }

    fn current(&self) -> sigaction {
        // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills it in.
        unsafe {
            let mut current = zeroed();
            sigaction(self.signal, null(), &mut current);
            current
        }
    }

    fn replace(&self, action: &sigaction) -> sigaction {
        // SAFETY: all zeros is a valid `sigaction`. The new one is this file's, or was in force before.
        unsafe {
            let mut replaced = zeroed();
            sigaction(self.signal, action, &mut replaced);
            replaced
        }
    }

    fn reclaim(&self) {
        static CHANGING: Mutex<()> = Mutex::new(());
        let Some(wasmtime) = self.wasmtime.get() else { return };
        if is_layer(&self.current(), wasmtime) {
            return;
        }
        let _changing = CHANGING.lock();
        let mut expected = self.current();
        let mut hosts = expected;
        loop {
            let layer = self.layer_over(&hosts, wasmtime).unwrap_or(hosts);
            let replaced = self.replace(&layer);
            if replaced.sa_sigaction == expected.sa_sigaction {
                return;
            }
            // The host made another change meanwhile.
            (hosts, expected) = (replaced, layer);
        }
    }

    /// The layer that covers `action`, unless that is a layer itself or none is left.
    fn layer_over(&self, action: &sigaction, wasmtime: &sigaction) -> Option<sigaction> {
        if is_layer(action, wasmtime) {
            return None;
        }
        let covers = |slot: &OnceLock<sigaction>| {
            let covered = slot.get_or_init(|| *action);
            (covered.sa_sigaction, covered.sa_flags) == (action.sa_sigaction, action.sa_flags)
        };
        Some(match self.covered.iter().position(covers)? {
            0 => *wasmtime,
            layer => action_for(ENTRIES[layer - 1]),
        })
    }
}

fn address(handler: Handler) -> usize {
    handler as usize
}

fn is_layer(action: &sigaction, wasmtime: &sigaction) -> bool {
    action.sa_sigaction == wasmtime.sa_sigaction || ENTRIES.map(address).contains(&action.sa_sigaction)
}

fn default_action() -> sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and means the default.
    unsafe { zeroed() }
}

fn action_for(handler: Handler) -> sigaction {
    let mut action = default_action();
    (action.sa_sigaction, action.sa_flags) = (address(handler), SA_SIGINFO | SA_NODEFER | SA_ONSTACK);
    action
}

extern "C" fn enter<const N: usize>(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    if let Some(wasmtime) = Chain::of(signal).and_then(|chain| chain.wasmtime.get()) {
        LAYER.set(N);
        // SAFETY: the arguments are those of a signal that this action was set for.
        unsafe { call(wasmtime, signal, info, context) };
        LAYER.set(0);
    }
}

/// Does with a signal that no guest caused what the host's action says.
extern "C" fn forward(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let Some(chain) = Chain::of(signal) else { return };
    let Some(action) = chain.covered[LAYER.replace(0)].get() else { return };
    // SAFETY: a handler that is set with `SA_SIGINFO` is given a valid `info`, or none by a careless caller.
    let was_sent = unsafe { info.as_ref() }.is_none_or(|info| info.si_code <= 0);
    match action.sa_sigaction {
        SIG_IGN if was_sent => {}
        SIG_DFL | SIG_IGN => {
            chain.replace(&default_action());
            // A fault happens again when this returns, and a core dump then shows the place.
            if was_sent {
                // SAFETY: it may be called from a handler.
                unsafe { libc::raise(signal) };
            }
        }
        _ => {
            if action.sa_flags & SA_RESETHAND != 0 {
                chain.replace(&default_action());
            }
            // SAFETY: the arguments are those of a signal that this action was set for.
            unsafe { call(action, signal, info, context) };
        }
    }
}

/// # Safety
/// `action` must hold a handler, and the rest must describe a signal that it was set for.
unsafe fn call(action: &sigaction, signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: `SA_SIGINFO` says which of the two types the handler has.
    unsafe {
        if action.sa_flags & SA_SIGINFO != 0 {
            transmute::<usize, Handler>(action.sa_sigaction)(signal, info, context);
        } else {
            transmute::<usize, extern "C" fn(c_int)>(action.sa_sigaction)(signal);
        }
    }
}
