//! What all imports have in common: logging, signals, and how a result reaches the guest.

use std::fmt;
use std::sync::Arc;

use wasmtime::Caller;
use wentle_abi::Errno;
use wentle_kernel::{Ending, Process, Result, Thread, yield_now};

use crate::instance::Guest;
use crate::memory::GuestMemory;

/// One call from a guest.
pub(crate) struct Call<'a> {
    pub thread: &'a Arc<Thread>,
    pub process: &'a Arc<Process>,
    pub memory: GuestMemory<'a>,
    may_yield: bool,
}

/// The error that unwinds a guest whose program has ended.
#[derive(Debug, thiserror::Error)]
#[error("the program ended")]
pub(crate) struct Ended;

impl<'a> Call<'a> {
    pub fn new(thread: &'a Arc<Thread>, caller: Caller<'a, Guest>) -> Self {
        Self { thread, process: thread.process(), memory: GuestMemory::new(caller), may_yield: true }
    }

    /// Has the guest unwound when the call returns.
    pub fn end(&mut self, ending: Ending) {
        self.memory.guest().ending = Some(ending);
        self.return_at_once();
    }

    /// Lets no other thread run before the call has returned, even if the process has been stopped meanwhile.
    pub fn return_at_once(&mut self) {
        self.may_yield = false;
    }

    /// Gives a signal that ended or stopped the process its effect. Yielding is enough: the task does the rest.
    pub async fn yield_if_signalled(&mut self) {
        if self.process.must_yield() && self.may_yield {
            yield_now().await;
        }
    }

    pub fn finish<T>(&mut self, result: &Result<T>) -> wasmtime::Result<()> {
        if let Err(Errno::ENOSPC) = result {
            self.process.record_no_space();
        }
        if self.memory.guest().ending.is_some() { Err(Ended.into()) } else { Ok(()) }
    }
}

pub(crate) fn calling_thread(caller: &Caller<Guest>) -> Arc<Thread> {
    caller.data().thread.clone()
}

/// What a call returns to say that it succeeded.
pub(crate) trait Value: fmt::Debug {
    fn encode(self) -> i32;
}

impl Value for () {
    fn encode(self) -> i32 {
        0
    }
}

impl Value for i32 {
    fn encode(self) -> i32 {
        self
    }
}

impl Value for usize {
    fn encode(self) -> i32 {
        self.try_into().unwrap_or(i32::MAX)
    }
}

/// Defines `define`, which adds the listed handlers to a linker, and `provides`.
///
/// `$encode` turns an errno into the value that is returned. `$special` defines the imports that
/// return something else; they are named in `$others`.
macro_rules! imports {
    (
        module $module:expr, errno $encode:path, $special:ident for $others:expr;
        $($file:ident::$name:ident($($arg:ident),*) $(.$wait:tt)?;)*
    ) => {
        pub(crate) fn define(linker: &mut wasmtime::Linker<$crate::instance::Guest>) -> wasmtime::Result<()> {
            $(linker.func_wrap_async($module, stringify!($name), |caller, ($($arg,)*)| Box::new(async move {
                let thread = $crate::call::calling_thread(&caller);
                let mut call = $crate::call::Call::new(&thread, caller);
                call.yield_if_signalled().await;
                let result = $file::$name(&mut call, $($arg),*) $(.$wait)?;
                tracing::trace!(pid = call.process.pid(), $($arg,)* ?result, stringify!($name));
                call.yield_if_signalled().await;
                call.finish(&result)?;
                wasmtime::Result::<i32>::Ok(result.map_or_else(|errno| $encode(errno as i32), $crate::call::Value::encode))
            }))?;)*
            $special(linker)
        }

        pub(crate) fn provides(name: &str) -> bool {
            [$(stringify!($name)),*].contains(&name) || $others.contains(&name)
        }
    };
}

pub(crate) use imports;
