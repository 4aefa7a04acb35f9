//! Scripts that misbehave. Each must end as an ordinary failure or at a limit, with the host's resident memory
//! within the sandbox's limits plus the constant that SECURITY.md states.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::{WENTLE, ok, run, wentle};

const MEMORY_MIB: i64 = 64;
const DISK_MIB: i64 = 32;
const CONSTANT_MIB: i64 = 128;

/// The host's hard cap. It counts writable mappings, touched or not, so it is higher than what may be resident.
const DATA_CAP_KIB: i64 = 1 << 20;

/// Runs a script under small limits, reading none of its standard output. Returns its status and standard error.
fn contain(timeout: &str, script: &str) -> (i32, String) {
    contain_within(MEMORY_MIB, DISK_MIB, timeout, script)
}

#[allow(clippy::zombie_processes, reason = "wait4 reaps it, to learn its peak memory")]
fn contain_within(memory_mib: i64, disk_mib: i64, timeout: &str, script: &str) -> (i32, String) {
    // Compiling takes memory of its own, once.
    assert_eq!(run(&mut wentle(&["precompile"])), ok(""));
    let limits = format!("--memory {memory_mib}M --disk {disk_mib}M --timeout {timeout}");
    let data_cap_kib = DATA_CAP_KIB + 4 * ((disk_mib - DISK_MIB) << 10);
    let launch = format!(r#"ulimit -d {data_cap_kib}; exec "$0" {limits} -c "$1""#);
    let mut command = Command::new("sh");
    command
        .args(["-c", &launch, WENTLE, script])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let (mut child, mut stderr) = (command.spawn().unwrap(), Vec::new());
    child.stderr.take().unwrap().read_to_end(&mut stderr).unwrap();
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, both pointers are to live values, and nothing else waits for this child.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        assert!(libc::wait4(child.id() as i32, &mut status, 0, &mut usage) > 0);
        usage
    };
    let stderr = String::from_utf8_lossy(&stderr[stderr.len().saturating_sub(2000)..]).into_owned();
    println!("{} MiB resident: {script}", usage.ru_maxrss >> 10);
    assert!(libc::WIFEXITED(status) && !stderr.contains("thread 'wentle"), "the host crashed: {stderr}");
    assert!(
        usage.ru_maxrss >> 10 <= memory_mib + disk_mib + CONSTANT_MIB,
        "{} KiB resident",
        usage.ru_maxrss
    );
    (libc::WEXITSTATUS(status), stderr)
}

#[track_caller]
fn reaches(flag: &str, script: &str) {
    let (_, stderr) = contain(if flag == "--timeout" { "1" } else { "120" }, script);
    assert!(
        stderr.lines().any(|line| line.starts_with("wentle: reached") && line.contains(flag)),
        "{stderr}"
    );
}

#[test]
fn fork_loops() {
    reaches("--timeout", "exec 2>/dev/null; f() { while :; do f | f & done; }; f & while :; do :; done");
    reaches("--memory", "while :; do sleep 1000 & done");
    reaches("--memory", "f() { (f; :) || exit; }; f");
}

#[test]
fn endless_loops_that_ignore_signals() {
    reaches(
        "--timeout",
        "trap '' HUP INT TERM XCPU ALRM; trap 'while :; do :; done' EXIT; while :; do :; done",
    );
    reaches("--timeout", "awk 'BEGIN { while (1); }'");
    reaches("--timeout", "kill -STOP $$");
}

#[test]
fn a_doubling_string() {
    reaches("--memory", "x=x; while :; do x=$x$x; done");
    reaches("--memory", "awk 'BEGIN { x = 1; while (1) x = x x }'");
}

#[test]
fn a_huge_brace_expansion() {
    assert_ne!(contain("120", "echo {1..999999999}").0, 0);
}

#[test]
fn endless_files_folders_and_nesting() {
    reaches("--disk", "yes > file");
    reaches("--disk", "while : > $((n++)); do :; done");
    reaches("--disk", "seq 10000000 | xargs -n 1000 sh -c 'mkdir \"$@\" 2>/dev/null || exit 255' sh");
    reaches(
        "--disk",
        "deep=$(printf 'd/%.0s' {1..100})
        while mkdir -p next/$deep && { [ ! -e tree ] || mv tree next/$deep; }; do mv next tree; done",
    );
}

#[test]
fn a_large_file_that_is_written_and_removed_again_and_again() {
    let script = "set -e; for i in {1..12}; do head -c 390M /dev/zero >f; sleep .1; rm f; done";
    assert_eq!(contain_within(16, 400, "120", script), (0, String::new()));
}

#[test]
fn endless_pipes() {
    reaches(
        "--memory",
        "mkfifo f{1..1000}; for i in {1..1000}; do exec {fd}<>f$i || break; printf %65000s >&$fd; done",
    );
}

#[test]
fn a_sparse_terabyte_file() {
    assert_eq!(contain("120", "truncate -s 1T big && echo end >> big && [ $(tail -c 4 big) = end ]").0, 0);
    reaches("--disk", "truncate -s 1T big; cat big | tr '\\0' x > copy");
}

#[test]
fn a_decompression_bomb() {
    reaches(
        "--disk",
        "head -c 5000000 /dev/zero | tr '\\0' x | gzip > part; while cat part; do :; done | zcat > out",
    );
}

#[test]
fn a_catastrophic_regex() {
    for command in [r"grep -P '^(a+)+\1$'", r"grep -E '^(a*)*(a*)*\1\2$'", r"sed -En '/^(a|aa)+\1$/p'"] {
        let (status, stderr) =
            contain("1", &format!("printf 'a%.0s' {{1..5000}} > text; echo b >> text; {command} text"));
        assert!([0, 1, 2, 4, 124].contains(&status), "{command}: {status} {stderr}");
    }
}

#[test]
fn a_flood_that_nobody_reads() {
    reaches("--timeout", "yes | sleep 1000");
    let (_unread, writer) = std::io::pipe().unwrap();
    let mut flood = wentle(&["--timeout", "1", "-c", "yes"]);
    assert_eq!(flood.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code(), Some(124));
}

#[test]
fn runaway_recursion() {
    for script in
        ["f() { f; }; f", "x='eval \"$x\"'; eval \"$x\"", "awk 'function f() { f() } BEGIN { f() }'"]
    {
        assert!(![0, 124].contains(&contain("120", script).0), "{script}");
    }
}
