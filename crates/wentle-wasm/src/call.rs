//! What all imports have in common: logging, signals, and how a result reaches the guest.

use std::fmt;
use std::sync::Arc;

use wasmtime::Caller;
use wentle_abi::Errno;
use wentle_kernel::{Ending, Process, Result, yield_now};

use crate::instance::Guest;
use crate::memory::GuestMemory;

/// One call from a guest.
pub(crate) struct Call<'a> {
    pub process: Arc<Process>,
    pub memory: GuestMemory<'a>,
}

/// The error that unwinds a guest whose program has ended.
#[derive(Debug, thiserror::Error)]
#[error("the program ended")]
pub(crate) struct Ended;

impl<'a> Call<'a> {
    pub fn new(caller: Caller<'a, Guest>) -> Self {
        Self { process: caller.data().process.clone(), memory: GuestMemory::new(caller) }
    }

    /// Has the guest unwound when the call returns.
    pub fn end(&mut self, ending: Ending) {
        self.memory.guest().ending = Some(ending);
    }

    /// Gives a signal that ended or stopped the process its effect. Yielding is enough: the task sees to the rest.
    pub async fn obey_signals(&mut self) {
        if self.process.must_yield() {
            yield_now().await;
        }
    }

    pub fn finish<T>(&mut self, result: &Result<T>) -> wasmtime::Result<()> {
        if let Err(Errno::ENOSPC) = result {
            self.process.note_no_space();
        }
        if self.memory.guest().ending.is_some() { Err(Ended.into()) } else { Ok(()) }
    }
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
                let mut call = $crate::call::Call::new(caller);
                call.obey_signals().await;
                let result = $file::$name(&mut call, $($arg),*) $(.$wait)?;
                tracing::trace!(pid = call.process.pid(), $($arg,)* ?result, stringify!($name));
                call.obey_signals().await;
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
