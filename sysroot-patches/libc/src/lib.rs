//! The libc shim: what makes wasi-libc behave like Unix on Wentle's kernel.
//!
//! The builder links this into every guest with `--wrap=NAME` for each `__wrap_NAME` defined here, so these
//! functions take over from wasi-libc's, also for calls within wasi-libc, or stand in where it has none.
//! Structs and constants are wasi-libc's; those that it lacks are Linux's.
//!
//! Each function's safety contract is that of the C function of its name, called "C's contract" here.

#![cfg(target_arch = "wasm32")]
#![no_std]

mod compare;
mod descriptors;
mod errors;
mod heap;
mod launch;
mod metadata;
mod paths;
mod process;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
