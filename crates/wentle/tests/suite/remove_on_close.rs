//! Files that the kernel removes on behalf of a guest that has ended.

use wentle_abi::Errno;
use wentle_abi::fs::{AT_FDCWD, OpenFlags};

use crate::guest::Arg::Is;
use crate::guest::{Guest, report};
use crate::stdout;

const NEW: OpenFlags = OpenFlags::WRITE.union(OpenFlags::CREATE).union(OpenFlags::EXCLUSIVE);
const TEMPORARY: OpenFlags = NEW.union(OpenFlags::REMOVE_ON_CLOSE);

fn open(guest: &mut Guest, name: &str, flags: OpenFlags) {
    let [path, len] = guest.constant(name);
    guest.call("sys_open", &[Is(AT_FDCWD.into()), path, len, Is(flags.bits().into()), Is(0o644)]);
}

/// What the guest reports, and the names that it leaves.
async fn run(guest: &Guest) -> (Vec<i32>, String) {
    let sandbox = guest.install().build().unwrap();
    (report(&sandbox.command("guest").output().await.unwrap().stderr), stdout(&sandbox, "ls").await)
}

#[tokio::test]
async fn the_file_goes_when_its_process_traps() {
    let mut guest = Guest::default();
    open(&mut guest, "lock", TEMPORARY);
    open(&mut guest, "plain", NEW);
    guest.code("unreachable");
    assert_eq!(run(&guest).await.1, "plain\n");
}

#[tokio::test]
async fn a_renamed_file_stays_and_so_does_the_next_one_of_its_name() {
    let mut guest = Guest::default();
    open(&mut guest, "lock", TEMPORARY);
    let ([old, old_len], [new, new_len]) = (guest.constant("lock"), guest.constant("index"));
    guest.call("path_rename", &[Is(AT_FDCWD.into()), old, old_len, Is(AT_FDCWD.into()), new, new_len]);
    open(&mut guest, "lock", NEW);
    assert_eq!(run(&guest).await.1, "index\nlock\n");
}

#[tokio::test]
async fn a_file_that_was_there_is_never_removed() {
    let mut guest = Guest::default();
    open(&mut guest, "lock", NEW);
    open(&mut guest, "lock", TEMPORARY);
    open(&mut guest, "lock", TEMPORARY - OpenFlags::EXCLUSIVE);
    let (report, names) = run(&guest).await;
    assert_eq!(report[1..], [Errno::EEXIST, Errno::EINVAL].map(|errno| -(errno as i32)));
    assert_eq!(names, "lock\n");
}
