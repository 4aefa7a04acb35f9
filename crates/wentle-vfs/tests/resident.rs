//! What is removed leaves the host's memory, whichever thread wrote it. This measures the whole process, so it has a
//! binary of its own.

#![cfg(target_os = "linux")]

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "vfs/support.rs"]
mod support;

use std::sync::{Barrier, Mutex};

use support::{CREATE, MIB, Paths, sandbox};
use wentle_vfs::{Result, Vfs};

const DISK: u64 = 96 * MIB;
const THREADS: usize = 4;

/// The spare chunks, what is freed between two trims, and the pages that were still partly used at the last one.
const SLACK: u64 = 72 * MIB;

fn resident() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.split_whitespace().next());
    kib.unwrap().parse::<u64>().unwrap() << 10
}

/// Adds to the entry at a path.
type Filler = fn(&Vfs, &str) -> Result<()>;

#[test]
fn threads_that_fill_the_disk_in_turn_keep_none_of_it() {
    let fillers: [Filler; 3] = [
        |vfs, path| {
            let file = vfs.file(path, CREATE)?;
            (0..1024).try_for_each(|_| file.append(&[1; 8192]).map(drop))
        },
        |vfs, path| vfs.write(path, [1; 20_000]),
        |vfs, path| vfs.ln_s(&"t".repeat(4000), path),
    ];
    let (before, turn, all_done) = (resident(), Mutex::new(Vec::new()), Barrier::new(THREADS));
    let work = || {
        for (fill, removes) in fillers.into_iter().flat_map(|fill| [(fill, true), (fill, false)]) {
            let mut samples = turn.lock().unwrap();
            let vfs = sandbox(DISK);
            let count = (0..).take_while(|n| fill(&vfs, &format!("/work/{n}")).is_ok()).count();
            // Something that lives on, as in any real host, keeps the allocator from just shrinking its heap.
            let survivor = vec![1_u8; 100_000];
            if removes {
                (0..count).for_each(|n| vfs.rm(&format!("/work/{n}")).unwrap());
            }
            drop(vfs);
            samples.push((resident().saturating_sub(before), survivor));
        }
        all_done.wait();
    };
    std::thread::scope(|scope| (0..THREADS).for_each(|_| _ = scope.spawn(work)));
    let mib: Vec<_> = turn.lock().unwrap().iter().map(|(bytes, _)| bytes / MIB).collect();
    assert!(mib.iter().all(|mib| *mib <= SLACK / MIB), "{mib:?} MiB");

    // While a sandbox lives, what it has removed makes way for whatever it writes next.
    let vfs = sandbox(DISK);
    for fill in fillers {
        let count = (0..).take_while(|n| fill(&vfs, &format!("/work/{n}")).is_ok()).count();
        let bytes = resident().saturating_sub(before);
        assert!(bytes <= DISK + SLACK, "{} MiB", bytes / MIB);
        (0..=count).for_each(|n| _ = vfs.rm(&format!("/work/{n}")));
    }
}
