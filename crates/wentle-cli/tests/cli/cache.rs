//! A module cache that cannot be used as it is.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::Command;

use crate::{WENTLE, ok, run, wentle};

/// A program that compiles at once, and exits with 7.
const SEVEN: &[u8] = b"\0asm\x01\0\0\0\x01\x08\x02\x60\x01\x7f\0\x60\0\0\
    \x02\x24\x01\x16wasi_snapshot_preview1\x09proc_exit\0\0\x03\x02\x01\x01\x05\x03\x01\0\x01\
    \x07\x13\x02\x06memory\x02\0\x06_start\0\x01\x0a\x08\x01\x06\0\x41\x07\x10\0\x0b";

const ARGS: [&str; 4] = ["--command", "seven=seven.wasm", "-c", "seven; (seven); echo $?"];

fn run_in(folder: &Path, mut command: Command) -> (i32, String, String) {
    run(command.current_dir(folder).env("WENTLE_CACHE_DIR", folder.join("cache")))
}

/// One test, since filling a cache takes seconds.
#[test]
fn a_damaged_entry_and_a_noexec_mount_do_no_harm() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("seven.wasm"), SEVEN).unwrap();
    assert_eq!(run_in(folder, wentle(&ARGS)), ok("7\n"));

    let mut entries = fs::read_dir(folder.join("cache")).unwrap().map(|entry| entry.unwrap().path());
    let is_sevens =
        |path: &Path| path.to_str().is_some_and(|it| it.contains("/user-") && it.ends_with(".cwasm"));
    let path = entries.find(|path| is_sevens(path)).unwrap();
    let intact = fs::read(&path).unwrap();
    for damaged in [0..64, 4096..4160] {
        let entry = File::options().write(true).open(&path).unwrap();
        let modified = entry.metadata().unwrap().modified().unwrap();
        entry.write_all_at(&vec![0xf4; damaged.len()], damaged.start as u64).unwrap();
        entry.set_modified(modified).unwrap();
        assert_eq!(run_in(folder, wentle(&ARGS)), ok("7\n"));
        assert!(fs::read(&path).unwrap() == intact, "it was not compiled again");
    }

    // The mount exists only in a namespace that ends with the command.
    let under_noexec = |args: &[&str]| {
        let script = r#"mount --bind cache cache && mount -o remount,bind,noexec cache && exec "$@""#;
        let mut command = Command::new("sh");
        command.args(["-c", r#"exec unshare -Urm sh -c "$0" sh "$@""#, script]).args(args);
        run_in(folder, command)
    };
    match under_noexec(&["true"]) {
        (0, ..) => assert_eq!(under_noexec(&[&[WENTLE][..], &ARGS].concat()), ok("7\n")),
        (_, _, why) => println!("skipped noexec, which needs a mount in an unprivileged namespace: {why}"),
    }
}
