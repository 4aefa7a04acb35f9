//! Drives every host call with arbitrary arguments. Whatever they are, the call must return, and the sandbox must
//! give back all that it was charged.
//!
//! `WENTLE_FUZZ_SEEDS=FROM..TO` runs other seeds, or more.

use std::time::Duration;

use fastrand::Rng;
use wentle::{Signal, Size};

use crate::guest::Arg::{self, Is};
use crate::guest::{Guest, imports};

const CALLS: usize = 400;

const EDGES: [i64; 14] = [
    -2,
    -1,
    255,
    4095,
    4096,
    0xfffc,
    0xffff,
    0x1_0000,
    0x2000_0000,
    0x7fff_ffff,
    0x8000_0000,
    1 << 40,
    i64::MAX,
    i64::MIN,
];

const PATHS: [&str; 16] = [
    "",
    ".",
    "..",
    "/",
    "a",
    "a/b",
    "b",
    "/tmp/../dev/fd/1",
    "/dev/zero",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts/0",
    "/proc/self/fd/3",
    "/proc/self/environ",
    "/usr/bin/guest",
    "\0",
];

fn number(random: &mut Rng) -> i64 {
    match random.u8(..10) {
        0..5 => random.i64(0..6),
        5..7 => random.i64(0..0x2000) & !3,
        7..9 => *random.choice(&EDGES).unwrap(),
        _ => random.i64(..),
    }
}

fn program(seed: u64) -> Guest {
    let mut random = Rng::with_seed(seed);
    let mut guest = if seed.is_multiple_of(3) { Guest::threaded() } else { Guest::default() };
    // Paths, and structs full of plausible numbers, for pointer and length arguments to find.
    let mut spans: Vec<_> = PATHS.iter().map(|path| guest.constant(path)).collect();
    for _ in 0..20 {
        let words: Vec<_> = (0..16).flat_map(|_| (number(&mut random) as u32).to_le_bytes()).collect();
        let [address, _] = guest.constant(words);
        spans.push([address, Is(random.i64(0..3))]);
    }
    let imports: Vec<_> = imports().collect();
    for _ in 0..CALLS {
        let (name, params) = *random.choice(&imports).unwrap();
        let mut args = Vec::<Arg>::new();
        if name.starts_with("path_") || params.len() >= 4 && name.starts_with("sys_") {
            args.push(Is(*random.choice(&[-2, -2, -2, 3, 4, -1]).unwrap()));
        }
        while args.len() < params.len() {
            match random.u8(..3) {
                0 => args.extend(*random.choice(&spans).unwrap()),
                _ => args.push(Is(number(&mut random))),
            }
        }
        // Most guests would otherwise soon sleep for good.
        if matches!(name, "sys_futex_wait" | "sys_wait_signal") && random.u8(..50) > 0 {
            args[params.find('I').unwrap()] = Is(random.i64(0..100_000));
        }
        guest.call(name, &args[..params.len()]);
    }
    guest
}

#[tokio::test]
async fn arbitrary_calls_do_no_harm() {
    let seeds = std::env::var("WENTLE_FUZZ_SEEDS").unwrap_or("0..100".into());
    let (from, to) = seeds.split_once("..").unwrap();
    let mut completed = 0;
    for seed in from.parse().unwrap()..to.parse::<u64>().unwrap() {
        // A guest may block for good, on a pipe of its own for instance.
        let sandbox =
            program(seed).install().memory(16 << 20).disk(1 << 20).timeout(Duration::from_millis(250));
        let sandbox = sandbox.build().unwrap();
        let command = sandbox.command("guest");
        let command = if seed % 2 == 0 { command.pty(Size::default()) } else { command };
        let status = command.output().await.unwrap().status;
        // The guests have no `unreachable`, so SIGABRT would be a panic in the host, unless they sent it themselves.
        assert_ne!(status.signal(), Some(Signal::ABRT), "seed {seed}");
        assert_eq!((sandbox.process_count(), sandbox.memory_used()), (0, 0), "seed {seed}");
        completed += u32::from(status.success());
    }
    assert!(completed > 0, "no guest got to its last call");
}
