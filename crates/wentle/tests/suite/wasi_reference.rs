//! The same guest, on Wentle and on `wasmtime-wasi`, must see the same results.

use wasmtime::{Engine, Linker, Module, Store};
use wasmtime_wasi::p2::pipe::{MemoryInputPipe, MemoryOutputPipe};
use wasmtime_wasi::{FsPerms, WasiCtxBuilder};

use crate::guest::Arg::{self, At, Is};
use crate::guest::{Guest, imports, report};

const ROOT: Arg = Is(3);
/// Where descriptors are kept. Their numbers may differ.
const FILE: u32 = 0;
const OTHER: u32 = 4;
const DIR: u32 = 8;
const OUT: u32 = 64;
const BUFFER: u32 = 512;

const READ: i64 = 1 << 1;
const WRITE: i64 = 1 << 6;
const CREATE: i64 = 1;
const DIRECTORY: i64 = 2;
const EXCLUSIVE: i64 = 4;
const TRUNCATE: i64 = 8;

#[derive(Default)]
struct Scenario {
    guest: Guest,
    /// What each number in the report is.
    labels: Vec<String>,
}

impl Scenario {
    /// Makes a call, and compares its errno and the words at `kept`.
    fn call(&mut self, name: &str, args: &[&[Arg]], kept: &[u32]) {
        self.guest.code(&format!("(memory.fill (i32.const {OUT}) (i32.const 0) (i32.const 1000))"));
        self.guest.call(name, &args.concat());
        kept.iter().for_each(|address| self.guest.keep(*address));
        self.labels.resize(self.guest.reported(), format!("{name}{:?}", args.concat()));
    }

    fn path(&mut self, path: &str) -> [Arg; 2] {
        self.guest.constant(format!("workspace/{path}"))
    }

    fn on_path(&mut self, name: &str, path: &str) {
        let path = self.path(path);
        self.call(name, &[&[ROOT], &path], &[]);
    }

    fn open(&mut self, path: &str, follow: i64, oflags: i64, rights: i64, fdflags: i64, into: u32) {
        let path = self.path(path);
        let rest = [Is(oflags), Is(rights), Is(0), Is(fdflags), Is(into.into())];
        self.call("path_open", &[&[ROOT, Is(follow)], &path, &rest], &[]);
    }

    /// Compares the type and the number of links, and the size if the file is no directory.
    fn stat(&mut self, path: &str, follow: i64, kept: &[u32]) {
        let path = self.path(path);
        self.call("path_filestat_get", &[&[ROOT, Is(follow)], &path, &[out()]], kept);
    }
}

fn out() -> Arg {
    Is(OUT.into())
}

fn process(it: &mut Scenario) {
    it.call("args_sizes_get", &[&[out(), Is(OUT as i64 + 4)]], &[OUT, OUT + 4]);
    it.call("args_get", &[&[out(), Is(BUFFER.into())]], &[OUT, OUT + 4, BUFFER, BUFFER + 4]);
    it.call("environ_sizes_get", &[&[out(), Is(OUT as i64 + 4)]], &[]);
    it.call("environ_get", &[&[out(), Is(BUFFER.into())]], &[]);
    for clock in [0, 1] {
        it.call("clock_res_get", &[&[Is(clock), out()]], &[]);
        it.call("clock_time_get", &[&[Is(clock), Is(0), out()]], &[]);
    }
    it.call("random_get", &[&[out(), Is(8)]], &[OUT + 8]);
    it.call("sched_yield", &[], &[]);
    it.call("proc_raise", &[&[Is(0)]], &[]);
    for fd in [3, 4] {
        it.call("fd_prestat_get", &[&[Is(fd), out()]], &[OUT, OUT + 4]);
    }
    it.call("fd_prestat_dir_name", &[&[ROOT, out(), Is(1)]], &[OUT]);
    let sleep = it.guest.constant([7u64, 0, 1, 1000, 0, 0].map(u64::to_le_bytes).concat());
    it.call("poll_oneoff", &[&[sleep[0], Is(BUFFER.into()), Is(1), out()]], &[OUT, BUFFER, BUFFER + 8]);
    it.call("poll_oneoff", &[&[sleep[0], Is(BUFFER.into()), Is(0), out()]], &[]);
    it.call("sock_accept", &[&[Is(1), Is(0), out()]], &[]);
    it.call("sock_recv", &[&[Is(1), Is(0), Is(0), Is(0), out(), out()]], &[]);
    it.call("sock_send", &[&[Is(99), Is(0), Is(0), Is(0), out()]], &[]);
    it.call("sock_shutdown", &[&[Is(1), Is(1)]], &[]);
}

fn contents(it: &mut Scenario) {
    let text = it.guest.constant("0123456789");
    let (text, buffer) = (it.guest.iovecs(&[text]), it.guest.iovecs(&[[Is(BUFFER.into()), Is(8)]]));
    let (file, read) = ([At(FILE)], [OUT, BUFFER, BUFFER + 4]);
    it.call("fd_read", &[&[Is(0)], &buffer, &[out()]], &read);
    it.open("file", 1, 0, READ, 0, FILE);
    it.open("file", 1, CREATE | EXCLUSIVE, READ | WRITE, 0, FILE);
    it.open("file", 1, CREATE | EXCLUSIVE, READ | WRITE, 0, OTHER);
    it.call("fd_write", &[&file, &text, &[out()]], &[OUT]);
    it.call("fd_pwrite", &[&file, &text, &[Is(20), out()]], &[OUT]);
    it.call("fd_tell", &[&file, &[out()]], &[OUT]);
    for (offset, whence) in [(6, 0), (-3, 1), (-4, 2), (100, 2), (-1, 0), (-500, 1)] {
        it.call("fd_seek", &[&file, &[Is(offset), Is(whence), out()]], &[OUT]);
        it.call("fd_read", &[&file, &buffer, &[out()]], &read);
    }
    it.call("fd_pread", &[&file, &buffer, &[Is(18), out()]], &read);
    it.call("fd_filestat_set_size", &[&file, &[Is(5)]], &[]);
    it.call("fd_filestat_set_times", &[&file, &[Is(1 << 40), Is(1 << 50), Is(5)]], &[]);
    it.call("fd_filestat_set_times", &[&file, &[Is(0), Is(0), Is(3)]], &[]);
    it.call("fd_filestat_get", &[&file, &[out()]], &[16, 24, 32, 40, 44, 48, 52].map(|field| OUT + field));
    it.call("fd_fdstat_set_flags", &[&file, &[Is(1)]], &[]);
    it.call("fd_fdstat_get", &[&file, &[out()]], &[OUT]);
    it.call("fd_write", &[&file, &text, &[out()]], &[OUT]);
    it.call("fd_pread", &[&file, &buffer, &[Is(0), out()]], &read);
    it.call("fd_advise", &[&file, &[Is(0), Is(1), Is(1)]], &[]);
    it.call("fd_allocate", &[&file, &[Is(0), Is(1)]], &[]);
    it.call("fd_fdstat_set_rights", &[&file, &[Is(0), Is(0)]], &[]);
    it.call("fd_sync", &[&file], &[]);
    it.call("fd_datasync", &[&file], &[]);

    it.open("file", 1, 0, READ, 0, OTHER);
    it.call("fd_renumber", &[&[At(OTHER), At(FILE)]], &[]);
    it.call("fd_write", &[&file, &text, &[out()]], &[]);
    it.call("fd_close", &[&[At(OTHER)]], &[]);
    it.call("fd_renumber", &[&[At(FILE), Is(77)]], &[]);
    it.open("file", 1, TRUNCATE, WRITE, 0, OTHER);
    it.call("fd_read", &[&file, &buffer, &[out()]], &read);
}

fn names(it: &mut Scenario) {
    let (kind, all) = ([OUT + 16], [OUT + 16, OUT + 24, OUT + 32]);
    for path in ["dir", "dir", "missing/dir", "file/dir", "dir/inner"] {
        it.on_path("path_create_directory", path);
    }
    let [file, hard, soft, dir, moved] = ["file", "hard", "soft", "dir", "moved"].map(|name| it.path(name));
    let target = it.guest.constant("file");
    for _ in 0..2 {
        it.call("path_link", &[&[ROOT, Is(0)], &file, &[ROOT], &hard], &[]);
        it.call("path_symlink", &[&target, &[ROOT], &soft], &[]);
    }
    for (path, room) in [(soft, 8), (soft, 2), (file, 8)] {
        it.call("path_readlink", &[&[ROOT], &path, &[Is(BUFFER.into()), Is(room), out()]], &[OUT, BUFFER]);
    }
    it.call("path_filestat_set_times", &[&[ROOT, Is(1)], &soft, &[Is(0), Is(1 << 45), Is(4)]], &[]);
    it.stat("hard", 1, &[OUT + 48, OUT + 52]);
    it.stat("soft", 0, &all);
    it.stat("soft", 1, &all);
    it.stat("dir", 1, &kind);
    it.stat("file/", 1, &[]);
    it.open("soft", 0, 0, READ, 0, OTHER);
    it.open("file", 1, DIRECTORY, READ, 0, OTHER);
    it.open("dir", 1, 0, READ | WRITE, 0, OTHER);

    it.open("dir", 1, DIRECTORY, READ, 0, DIR);
    for (room, cookie) in [(400, 0), (30, 0), (400, 2), (400, 3)] {
        let first_entry = [OUT, BUFFER, BUFFER + 16, BUFFER + 20];
        it.call("fd_readdir", &[&[At(DIR), Is(BUFFER.into()), Is(room), Is(cookie), out()]], &first_entry);
    }
    for (from, to) in [(file, dir), (dir, file), (dir, moved), (dir, moved)] {
        it.call("path_rename", &[&[ROOT], &from, &[ROOT], &to], &[]);
    }
    for path in ["moved", "file", "moved/inner", "moved"] {
        it.on_path("path_remove_directory", path);
    }
    for path in ["soft", "soft", "."] {
        it.on_path("path_unlink_file", path);
    }
}

fn on_wasmtime(wasm: &[u8]) -> Vec<i32> {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("workspace")).unwrap();
    let (engine, stderr) = (Engine::default(), MemoryOutputPipe::new(1 << 20));
    let mut context = WasiCtxBuilder::new();
    context.args(&["guest", "arg"]).stdin(MemoryInputPipe::new("input")).stderr(stderr.clone());
    context.preopened_dir(root.path(), "/", FsPerms::ReadWrite).unwrap();
    let (mut linker, mut store) = (Linker::new(&engine), Store::new(&engine, context.build_p1()));
    wasmtime_wasi::p1::add_to_linker_sync(&mut linker, |context| context).unwrap();
    let instance = linker.instantiate(&mut store, &Module::new(&engine, wasm).unwrap()).unwrap();
    instance.get_typed_func::<(), ()>(&mut store, "_start").unwrap().call(&mut store, ()).unwrap();
    report(&stderr.contents())
}

#[test]
fn every_call_agrees_with_wasmtime_wasi() {
    let mut scenario = Scenario::default();
    [process, contents, names].iter().for_each(|part| part(&mut scenario));
    let Scenario { guest, labels } = scenario;
    for (name, _) in imports().filter(|(name, _)| !name.starts_with("sys_")) {
        assert!(labels.iter().any(|label| label.starts_with(&format!("{name}["))), "{name} is not compared");
    }

    let sandbox = guest.install().build().unwrap();
    let run = sandbox.command("guest").arg("arg").input("input").output();
    let ours =
        report(&tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(run).unwrap().stderr);
    let theirs = on_wasmtime(&guest.wasm());
    assert_eq!((ours.len(), theirs.len()), (labels.len(), labels.len()));
    let differences =
        labels.iter().zip(ours.iter().zip(&theirs)).filter(|(_, (ours, theirs))| ours != theirs);
    let differences: Vec<_> = differences.map(|(call, results)| format!("{call}: {results:?}")).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}
