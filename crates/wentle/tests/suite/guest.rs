//! Guests that make a fixed list of calls, written as WAT.

use std::fmt::Write;
use std::sync::LazyLock;

use wentle::{Runtime, SandboxBuilder};

use crate::PATIENCE;
use crate::threaded::SHARED_MEMORY;

/// The imports that return an `i32`, with `i` for each `i32` parameter and `I` for each `i64`.
pub const IMPORTS: &str = "args_get:ii args_sizes_get:ii environ_get:ii environ_sizes_get:ii clock_res_get:ii
    clock_time_get:iIi fd_advise:iIIi fd_allocate:iII fd_close:i fd_datasync:i fd_fdstat_get:ii fd_fdstat_set_flags:ii
    fd_fdstat_set_rights:iII fd_filestat_get:ii fd_filestat_set_size:iI fd_filestat_set_times:iIIi fd_pread:iiiIi
    fd_prestat_get:ii fd_prestat_dir_name:iii fd_pwrite:iiiIi fd_read:iiii fd_readdir:iiiIi fd_renumber:ii fd_seek:iIii
    fd_sync:i fd_tell:ii fd_write:iiii path_create_directory:iii path_filestat_get:iiiii
    path_filestat_set_times:iiiiIIi path_link:iiiiiii path_open:iiiiiIIii path_readlink:iiiiii
    path_remove_directory:iii path_rename:iiiiii path_symlink:iiiii path_unlink_file:iii poll_oneoff:iiii proc_raise:i
    sched_yield: random_get:ii sock_accept:iii sock_recv:iiiiii sock_send:iiiii sock_shutdown:ii
    sys_open:iiiii sys_stat:iiiii sys_statfs:iiiii sys_access:iiiii sys_chmod:iiiii sys_chown:iiiiii sys_utimes:iiiii
    sys_mkdir:iiii sys_mkfifo:iiii sys_chdir:iiii sys_getcwd:ii sys_umask:i sys_pipe:ii sys_dup:iii sys_dup2:iii
    sys_is_hidden:iii sys_flock:ii sys_lock:iii sys_tcsetsid:i sys_ptsname:i
    sys_list_xattrs:iiiiii sys_get_xattr:iiiiiiii sys_set_xattr:iiiiiiiii sys_remove_xattr:iiiiii
    sys_socket:iiii sys_socket_pair:iii sys_accept:ii sys_bind:ii sys_listen:ii sys_connect:ii sys_send:ii sys_receive:ii
    sys_socket_option:iiii sys_set_socket_option:iiiI sys_socket_info:ii sys_next_socket:Ii sys_resolve:iii
    sys_host_name:iii sys_credentials:ii sys_set_credentials:ii
    sys_fd_flags:i sys_read_until:iiii sys_tmpfile:i sys_fork:i sys_spawn:i sys_exec:i sys_wait:iii sys_kill:ii
    sys_signal:ii sys_getpid: sys_setpgid:ii sys_setsid: sys_process_info:ii sys_next_pid:i sys_process_args:iii
    sys_command_name:iii sys_rlimit:iii sys_tcgetattr:ii sys_tcsetattr:iii sys_tcgetwinsize:ii sys_tcsetwinsize:ii
    sys_thread_spawn:ii sys_thread_id: sys_thread_kill:ii sys_futex_wait:iiI sys_futex_wake:ii sys_memory_grow:i
    sys_signal_mask:iii sys_take_signal:i sys_pending_signals:i sys_wait_signal:iIi sys_timer:iii sys_tcflush:ii
    sys_tcgetpgrp:i sys_tcsetpgrp:ii sys_session_receive:ii sys_session_reply:iii
    sys_session_take_cancellation: sys_is_interrupted:";

pub fn imports() -> impl Iterator<Item = (&'static str, &'static str)> {
    IMPORTS.split_whitespace().map(|import| import.split_once(':').unwrap())
}

/// An import's declaration, as a function of the same name.
pub fn declare((name, params): (&str, &str)) -> String {
    let module = if name.starts_with("sys_") { "wentle" } else { "wasi_snapshot_preview1" };
    let params = params.replace('i', "i32 ").replace('I', "i64 ");
    format!("(import \"{module}\" \"{name}\" (func ${name} (param {params}) (result i32)))")
}

/// An argument: a number, or the `i32` that is at an address when the call is made.
#[derive(Clone, Copy, Debug)]
pub enum Arg {
    Is(i64),
    At(u32),
}

/// Builds a guest. [`Self::keep`] and [`Self::call`] add to a report, which it writes to stderr at the end.
#[derive(Default)]
pub struct Guest {
    imports: Vec<(&'static str, &'static str)>,
    data: String,
    code: String,
    constants: u32,
    report_len: u32,
    is_threaded: bool,
}

/// Scratch memory is below this; constants go from here.
const CONSTANTS: u32 = 0x1000;
const REPORT: u32 = 0x8000;

/// Every thread, and every handler, makes the same calls.
const THREAD_ENTRIES: &str = r#"
    (func (export "wentle_thread_entry") (param i32) (call $main) (call $sys_thread_exit (local.get 0)))
    (export "wentle_signal_entry" (func $main))"#;

impl Guest {
    /// One that can start threads.
    pub fn threaded() -> Self {
        Self { is_threaded: true, ..Self::default() }
    }

    /// Puts `bytes` in memory, and returns their address and length.
    pub fn constant(&mut self, bytes: impl AsRef<[u8]>) -> [Arg; 2] {
        let (address, bytes) = (CONSTANTS + self.constants, bytes.as_ref());
        let escaped = bytes.iter().fold(String::new(), |text, byte| text + &format!("\\{byte:02x}"));
        writeln!(self.data, "(data (i32.const {address}) \"{escaped}\")").unwrap();
        self.constants += (bytes.len() as u32).next_multiple_of(8);
        [Arg::Is(address.into()), Arg::Is(bytes.len() as i64)]
    }

    /// Puts an array of iovecs in memory, and returns its address and length.
    pub fn iovecs(&mut self, iovecs: &[[Arg; 2]]) -> [Arg; 2] {
        let bytes =
            |arg: &Arg| if let Arg::Is(value) = arg { (*value as u32).to_le_bytes() } else { unreachable!() };
        let [address, _] = self.constant(iovecs.iter().flatten().flat_map(bytes).collect::<Vec<_>>());
        [address, Arg::Is(iovecs.len() as i64)]
    }

    /// Adds instructions.
    pub fn code(&mut self, wat: &str) {
        writeln!(self.code, "{wat}").unwrap();
    }

    /// Makes a call and reports its result.
    pub fn call(&mut self, name: &str, args: &[Arg]) {
        let import = imports().find(|(known, _)| *known == name).unwrap();
        assert_eq!(import.1.len(), args.len(), "{name}");
        if !self.imports.contains(&import) {
            self.imports.push(import);
        }
        let args = args.iter().zip(import.1.chars()).map(|(arg, kind)| match (arg, kind) {
            (Arg::Is(value), 'I') => format!("(i64.const {value})"),
            (Arg::Is(value), _) => format!("(i32.const {})", *value as i32),
            (Arg::At(address), _) => format!("(i32.load (i32.const {address}))"),
        });
        self.report(&format!("(call ${name} {})", args.collect::<String>()));
    }

    /// Reports the `i32` at an address.
    pub fn keep(&mut self, address: u32) {
        self.report(&format!("(i32.load (i32.const {}))", address as i32));
    }

    fn report(&mut self, value: &str) {
        writeln!(self.code, "(i32.store (i32.const {}) {value})", REPORT + 16 + self.report_len).unwrap();
        self.report_len += 4;
    }

    /// How many numbers the report has so far.
    pub fn reported(&self) -> usize {
        self.report_len as usize / 4
    }

    pub fn wasm(&self) -> Vec<u8> {
        let Self { data, code, report_len, .. } = self;
        let imports: String = self.imports.iter().copied().map(declare).collect();
        let memory = match self.is_threaded {
            true => format!("{SHARED_MEMORY} {THREAD_ENTRIES}"),
            false => r#"(memory (export "memory") 1)"#.into(),
        };
        let (len_at, count_at, report) = (REPORT + 4, REPORT + 8, REPORT + 16);
        wat::parse_str(format!(
            r#"(module {imports}
                (import "wasi_snapshot_preview1" "fd_write" (func $report (param i32 i32 i32 i32) (result i32)))
                {memory}
                {data}
                (func $main (export "_start")
                    {code}
                    (i32.store (i32.const {REPORT}) (i32.const {report}))
                    (i32.store (i32.const {len_at}) (i32.const {report_len}))
                    (drop (call $report (i32.const 2) (i32.const {REPORT}) (i32.const 1) (i32.const {count_at})))))"#
        ))
        .unwrap()
    }

    /// A sandbox in which this is the command `guest`.
    pub fn install(&self) -> SandboxBuilder {
        install(self.wasm())
    }
}

/// A sandbox in which `wasm` is the command `guest`. Such modules are run once, so they stay out of the cache.
pub fn install(wasm: Vec<u8>) -> SandboxBuilder {
    static UNCACHED: LazyLock<Runtime> =
        LazyLock::new(|| Runtime::builder().cache_dir("/dev/null/none").build().unwrap());
    UNCACHED.sandbox().timeout(PATIENCE).wasm_command("guest", &UNCACHED.load_wasm("guest", wasm).unwrap())
}

/// Decodes a guest's report.
pub fn report(stderr: &[u8]) -> Vec<i32> {
    stderr.as_chunks().0.iter().map(|bytes| i32::from_le_bytes(*bytes)).collect()
}
