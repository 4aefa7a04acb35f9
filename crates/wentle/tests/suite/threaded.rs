//! Threaded guests, written as WAT.
//!
//! To keep them short, `#1` stands for `(i32.const 1)`, `##1` for `(i64.const 1)`, and `@8` for the `i32` at address 8.

use wentle::{ExitStatus, SandboxBuilder};

use crate::guest::{declare, imports, report};
use crate::{builder, runtime};

/// What makes a module threaded, but for its entry points. It must follow the other imports.
pub const SHARED_MEMORY: &str = r#"
    (import "wentle" "sys_thread_exit" (func $sys_thread_exit (param i32)))
    (import "env" "memory" (memory 1 65536 shared))
    (export "memory" (memory 0))
    (global $stack (export "__stack_pointer") (mut i32) (i32.const 0))
    (global $tls (export "__tls_base") (mut i32) (i32.const 0))"#;

/// Functions for the tests, which use the memory from 0xe000 up.
const LIBRARY: &str = r#"
    ;; Adds a number to the report on stderr.
    (func $say (param i32)
        (i32.store #0xf000 #0xf008) (i32.store #0xf004 #4) (i32.store #0xf008 (local.get 0))
        (drop (call $fd_write #2 #0xf000 #1 #0xf00c)))
    ;; Reads a byte, and returns the errno.
    (func $read (param i32) (result i32)
        (i32.store #0xf010 #0xf018) (i32.store #0xf014 #1)
        (call $fd_read (local.get 0) #0xf010 #1 #0xf01c))
    (func $write (param i32) (result i32)
        (i32.store #0xf010 #0xf018) (i32.store #0xf014 #1)
        (call $fd_write (local.get 0) #0xf010 #1 #0xf01c))
    (func $spawn (param i32) (drop (call $sys_thread_spawn #0 (local.get 0))))
    ;; Lets every other thread run until it blocks.
    (func $settle (drop (call $sys_futex_wait #0xf020 #0 ##20000000)))
    ;; Waits until `$post` is called for an address.
    (func $await (param i32)
        (loop (drop (call $sys_futex_wait (local.get 0) #0 ##-1)) (br_if 0 (i32.eqz (i32.load (local.get 0))))))
    (func $post (param i32) (i32.store (local.get 0) #1) (drop (call $sys_futex_wake (local.get 0) #-1)))
    (func $sleep (call $await #0xf020))
    (func $spin (loop (br 0)))
    (func $catch (param i32) (drop (call $sys_signal (local.get 0) #2)))
    (func $raise (param i32) (drop (call $sys_kill (call $sys_getpid) (local.get 0))))
    ;; The address of a set with one signal.
    (func $set (param i32) (result i32)
        (i64.store #0xf028 (i64.shl ##1 (i64.extend_i32_u (i32.sub (local.get 0) #1)))) #0xf028)
    (func $block (param i32) (drop (call $sys_signal_mask #0 (call $set (local.get 0)) #0)))
    (func $unblock (param i32) (drop (call $sys_signal_mask #1 (call $set (local.get 0)) #0)))
    (func $arm (param $which i32) (param $value i64) (param $interval i64)
        (i64.store #0xf030 (local.get $value)) (i64.store #0xf038 (local.get $interval))
        (drop (call $sys_timer (local.get $which) #0xf030 #0)))
    (func $action (param i32 i32 i32) (local $at i32)
        (local.set $at (i32.add #0xe020 (i32.mul @0xe01c #12)))
        (i32.store (local.get $at) (local.get 0))
        (i32.store offset=4 (local.get $at) (local.get 1))
        (i32.store offset=8 (local.get $at) (local.get 2))
        (i32.store #0xe01c (i32.add @0xe01c #1)))
    ;; A request to run the script, with the actions so far.
    (func $script (result i32)
        (memory.init $arguments #0xe100 #0 (global.get $arguments_len))
        (i32.store #0xe000 #0xe100) (i32.store #0xe004 #9)
        (i32.store #0xe008 #0xe100) (i32.store #0xe00c (global.get $arguments_len))
        (i32.store #0xe018 #0xe020)
        #0xe000)"#;

/// The bodies of a guest's entry points, and more for them to use.
#[derive(Default)]
pub struct Threaded<'a> {
    pub main: &'a str,
    /// It has `$argument`.
    pub thread: &'a str,
    pub handler: &'a str,
    pub functions: &'a str,
    /// For bash, through `$script`.
    pub script: &'a str,
}

impl Threaded<'_> {
    pub fn wasm(&self) -> Vec<u8> {
        let Self { main, thread, handler, functions, script } = self;
        let imports: String = imports().map(declare).collect();
        let code = expand(&format!(
            r#"{LIBRARY} {functions}
            (func (export "_start") {main})
            (func (export "wentle_thread_entry") (param $argument i32) {thread})
            (func (export "wentle_signal_entry") {handler})"#
        ));
        let arguments = format!("/bin/bash\0-c\0{script}\0");
        let (len, escaped) = (arguments.len(), arguments.bytes().map(|byte| format!("\\{byte:02x}")));
        wat::parse_str(format!(
            r#"(module {imports}
                (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
                {SHARED_MEMORY} (global $arguments_len i32 (i32.const {len})) (data $arguments "{}") {code})"#,
            escaped.collect::<String>()
        ))
        .unwrap()
    }

    /// A sandbox in which this is the command `guest`.
    pub fn install(&self) -> SandboxBuilder {
        builder().wasm_command("guest", &runtime().load_wasm("threaded", self.wasm()).unwrap())
    }

    /// Runs it, and returns what it said and how it ended.
    pub async fn run(&self) -> (Vec<i32>, ExitStatus) {
        self.run_in(|sandbox| sandbox).await
    }

    pub async fn run_in(
        &self,
        limit: impl FnOnce(SandboxBuilder) -> SandboxBuilder,
    ) -> (Vec<i32>, ExitStatus) {
        let sandbox = limit(self.install()).build().unwrap();
        let output = sandbox.command("guest").output().await.unwrap();
        assert_eq!((sandbox.process_count(), sandbox.memory_used()), (0, 0));
        (report(&output.stderr), output.status)
    }

    /// What it says. It must succeed.
    pub async fn says(&self) -> Vec<i32> {
        let (said, status) = self.run().await;
        assert!(status.success(), "{status} after {said:?}");
        said
    }
}

fn expand(mut text: &str) -> String {
    let mut expanded = String::new();
    while let Some(start) = text.find(['#', '@']) {
        let len = text[start..].find([' ', ')', '\n']).unwrap();
        let word = &text[start..][..len];
        expanded += &text[..start];
        expanded += &match word.split_at(if word.starts_with("##") { 2 } else { 1 }) {
            ("##", number) => format!("(i64.const {number})"),
            ("#", number) => format!("(i32.const {number})"),
            (_, address) => format!("(i32.load (i32.const {address}))"),
        };
        text = &text[start + len..];
    }
    expanded + text
}
