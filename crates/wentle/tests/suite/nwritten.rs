//! `fd_write` checks every pointer before it writes, accepts every good one, and reports the true count.

use wentle::{Size, Stdio};
use wentle_abi::Errno::{EAGAIN, EFAULT, EINVAL};
use wentle_abi::fs::{AT_FDCWD, OpenFlags};

use crate::guest::Arg::{self, Is};
use crate::guest::{Guest, report};

const PAGE: i64 = 0x10000;
const COUNT: i64 = 16;
const UNTOUCHED: i32 = 0x5555;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    File,
    Pipe,
    Terminal,
}

/// Runs the calls that `script` makes with descriptor 1 on `target`. Returns their report and what was written.
async fn run(target: Target, script: impl Fn(&mut Guest)) -> (Vec<i32>, Vec<u8>) {
    let mut guest = Guest::default();
    guest.code(&format!("(i32.store (i32.const {COUNT}) (i32.const {UNTOUCHED}))"));
    if target == Target::File {
        let ([path, len], flags) = (guest.constant("out"), OpenFlags::WRITE | OpenFlags::CREATE);
        guest.call("fd_close", &[Is(1)]);
        guest.call("sys_open", &[Is(AT_FDCWD.into()), path, len, Is(flags.bits().into()), Is(0o644)]);
    }
    let preamble = guest.reported();
    script(&mut guest);

    let sandbox = guest.install().memory(5 << 30).disk(100_000).build().unwrap();
    let command = sandbox.command("guest");
    let command = if target == Target::Terminal { command.pty(Size::default()) } else { command };
    let child = command.stdin(Stdio::Null).stderr(Stdio::Piped).spawn().unwrap();
    // Nothing is read until the end, so that a write that does not wait finds the buffer full.
    assert!(child.wait().await.success());
    let stderr = crate::commands::read_to_end(child.stderr).await;
    let written = match target {
        Target::File => sandbox.files().read("out").await.unwrap(),
        _ => crate::commands::read_to_end(child.stdout).await,
    };
    (report(&stderr)[preamble..].to_vec(), written)
}

async fn check(script: impl Fn(&mut Guest), expected_report: &[i32], expected_bytes: &str) {
    for target in [Target::File, Target::Pipe, Target::Terminal] {
        let (report, written) = run(target, &script).await;
        assert_eq!((&report[..], &written[..]), (expected_report, expected_bytes.as_bytes()), "{target:?}");
    }
}

fn write(guest: &mut Guest, iovecs: &[[Arg; 2]], nwritten: i64) {
    let [address, count] = guest.iovecs(iovecs);
    guest.call("fd_write", &[Is(1), address, count, Is(nwritten)]);
}

fn write_hello(guest: &mut Guest, nwritten: i64) {
    let hello = guest.constant("hello");
    write(guest, &[hello], nwritten);
}

#[tokio::test]
async fn an_out_of_range_pointer_gives_efault_and_writes_nothing() {
    let script = |guest: &mut Guest| {
        [PAGE - 3, PAGE, 0x8000_0000, 0xffff_fffe].into_iter().for_each(|at| write_hello(guest, at))
    };
    check(script, &[EFAULT as i32; 4], "").await;
}

async fn check_good_pointer(pages: i64, nwritten: i64) {
    let script = |guest: &mut Guest| {
        guest.code(&format!("(drop (memory.grow (i32.const {})))", pages - 1));
        write_hello(guest, nwritten);
        guest.keep(nwritten as u32);
    };
    check(script, &[0, 5], "hello").await;
}

#[tokio::test]
async fn the_last_four_bytes_of_memory_are_good() {
    check_good_pointer(1, PAGE - 4).await;
    check_good_pointer(0x10000, 0xffff_fffc).await;
}

#[tokio::test]
async fn an_address_above_2_gib_is_good() {
    check_good_pointer(0x8001, 0x8000_0010).await;
}

#[tokio::test]
async fn newly_grown_memory_is_good() {
    let script = |guest: &mut Guest| {
        write_hello(guest, PAGE + 8);
        guest.code("(drop (memory.grow (i32.const 1)))");
        write_hello(guest, PAGE + 8);
        guest.keep(PAGE as u32 + 8);
    };
    check(script, &[EFAULT as i32, 0, 5], "hello").await;
}

#[tokio::test]
async fn empty_iovecs_are_skipped() {
    let script = |guest: &mut Guest| {
        let (empty, a, b) = ([Is(0xffff_ffff), Is(0)], guest.constant("a"), guest.constant("bc"));
        for iovecs in [&[][..], &[empty], &[empty, a, empty, b]] {
            write(guest, iovecs, COUNT);
            guest.keep(COUNT as u32);
        }
    };
    check(script, &[0, 0, 0, 0, 0, 3], "abc").await;
}

#[tokio::test]
async fn overflowing_iovecs_write_nothing() {
    let script = |guest: &mut Guest| {
        let good = guest.constant("good");
        write(guest, &[good, [Is(0xffff_fff0), Is(0x20)]], COUNT);
        write(guest, &[good, [Is(8), Is(0xffff_ffff)]], COUNT);
        guest.call("fd_write", &[Is(1), Is(PAGE - 4), Is(1), Is(COUNT)]);
        guest.call("fd_write", &[Is(1), Is(0), Is(0x2000_0000), Is(COUNT)]);
        guest.code("(drop (memory.grow (i32.const 0x8000)))");
        write(guest, &[[Is(0), Is(0x8000_0000)]; 2], COUNT);
        guest.keep(COUNT as u32);
    };
    let (fault, invalid) = (EFAULT as i32, EINVAL as i32);
    check(script, &[fault, fault, fault, invalid, invalid, UNTOUCHED], "").await;
}

#[tokio::test]
async fn a_short_write_reports_the_true_count() {
    const LEN: i64 = 16 * PAGE;
    for target in [Target::File, Target::Pipe, Target::Terminal] {
        let (report, written) = run(target, |guest| {
            guest.code(&format!("(drop (memory.grow (i32.const 16))) (memory.fill (i32.const {PAGE}) (i32.const 120) (i32.const {LEN}))"));
            guest.call("fd_fdstat_set_flags", &[Is(1), Is(4)]);
            write(guest, &[[Is(PAGE), Is(LEN)]], COUNT);
            guest.keep(COUNT as u32);
            write(guest, &[[Is(PAGE), Is(LEN)]], COUNT);
        })
        .await;
        let full = if target == Target::File { wentle_abi::Errno::ENOSPC } else { EAGAIN };
        assert_eq!(report, [0, 0, written.len() as i32, full as i32], "{target:?}");
        assert!((1..LEN as usize).contains(&written.len()) && written.iter().all(|byte| *byte == b'x'));
    }
}
