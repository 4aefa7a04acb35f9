//! The `bash` and `sh` commands.

#[cfg(target_arch = "wasm32")]
wentle_sys::commands!("bash", "sh");

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: wentle_sys::Allocator = wentle_sys::Allocator;

fn main() {
    #[cfg(target_arch = "wasm32")]
    shell_interp::main();
}
