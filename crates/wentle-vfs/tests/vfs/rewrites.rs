//! At the disk limit, a host file can be given new contents of its old size, and no more than that.

use std::fs;
use std::os::unix::fs::MetadataExt;

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_vfs::MountMode::ReadWrite;
use wentle_vfs::Vfs;

use crate::support::{CREATE, Host, MIB, Paths};

const LIMIT: u64 = MIB;
const SIZE: usize = 300 << 10;

/// Adds to a file in `folder` until there is no room, and then takes the crumbs with empty files.
fn fill(vfs: &Vfs, folder: &str) {
    if let Ok(file) = vfs.file(&format!("{folder}/filler"), OpenFlags::WRITE | OpenFlags::CREATE) {
        while file.append(&[0; 4096]).is_ok() {}
    }
    (0..).find(|n| vfs.write(&format!("{folder}/crumb{n}"), "").is_err());
}

/// Sandboxes with a full disk and `/work/dir/file`: the host's, their own, in a volume, and in one over its limit.
fn full_sandboxes() -> Vec<(Host, Vfs)> {
    let host = || Host::with(&[("dir/file", &"o".repeat(SIZE))]);
    let (plain, own, within, over) = (host(), Host::with(&[]), host(), host());
    over.write("ballast", vec![0; 2 * LIMIT as usize]);
    let sandboxes = [
        plain.mounted_with_limit(ReadWrite, LIMIT),
        own.mounted_with_limit(ReadWrite, LIMIT),
        within.as_volume(LIMIT),
        over.as_volume(LIMIT),
    ];
    sandboxes[1].make_dir("/work/dir").unwrap();
    sandboxes[1].write("/work/dir/file", "o".repeat(SIZE)).unwrap();
    sandboxes.iter().for_each(|vfs| fill(vfs, "/tmp"));
    [plain, own, within, over].into_iter().zip(sandboxes).collect()
}

#[test]
fn nobody_takes_the_room_between_a_truncation_and_the_rewrite() {
    for (host, vfs) in full_sandboxes() {
        for letter in ["a", "b"] {
            let file = vfs.file("/work/dir/file", CREATE).unwrap();
            fill(&vfs, "/tmp");
            fill(&vfs, "/work");
            assert_eq!(file.append(letter.repeat(SIZE).as_bytes()), Ok((SIZE, SIZE as u64)));
            assert_eq!(file.append(b"more"), Err(Errno::ENOSPC));
            assert!(host.read("dir/file") == letter.repeat(SIZE));
        }
    }
}

#[test]
fn what_is_removed_or_emptied_can_be_made_again() {
    for (host, vfs) in full_sandboxes() {
        let used = vfs.disk_used();
        vfs.rm("/work/dir/file").unwrap();
        vfs.rm_dir("/work/dir").unwrap();
        vfs.make_dir("/work/dir").unwrap();
        vfs.write("/work/dir/file", "a".repeat(SIZE)).unwrap();

        vfs.write("/work/dir/file", "").unwrap();
        vfs.file("/work/dir/file", OpenFlags::WRITE).unwrap().append(&[b'b'; SIZE]).unwrap();
        assert!(host.read("dir/file") == "b".repeat(SIZE));
        assert_eq!(vfs.disk_used(), used);
    }
}

#[test]
fn room_that_was_never_charged_does_not_become_memory() {
    let host = Host::with(&[("removed", &"x".repeat(SIZE)), ("emptied", &"x".repeat(SIZE))]);
    let vfs = host.mounted_with_limit(ReadWrite, LIMIT);
    fill(&vfs, "/tmp");
    vfs.rm("/work/removed").unwrap();
    vfs.write("/work/emptied", "").unwrap();
    assert_eq!(vfs.write("/tmp/more", [0; 4096]), Err(Errno::ENOSPC));
}

#[test]
fn a_volume_over_its_limit_has_no_room_for_new_names() {
    let host = Host::with(&[("old", &"x".repeat(3 * LIMIT as usize))]);
    let vfs = host.as_volume(LIMIT);
    vfs.rm("/work/old").unwrap();
    assert_eq!(vfs.disk_used(), 0);
    assert_eq!(vfs.write("/work/new", vec![0; LIMIT as usize]), Err(Errno::ENOSPC));
}

#[test]
fn no_order_of_rewrites_grows_a_folder_past_the_limit() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let host = Host::with(&[]);
        ["0", "1"].iter().for_each(|name| host.write(name, [1; SIZE]));
        let (vfs, mut open) = (host.mounted_with_limit(ReadWrite, LIMIT), Vec::new());
        for _ in 0..200 {
            let mut path = || format!("{}/{}", ["/work", "/work", "/tmp"][random.usize(..3)], random.u8(..4));
            let (path, other) = (path(), path());
            match random.u8(..7) {
                0 => _ = vfs.rm(&path),
                1 => _ = vfs.mv(&path, &other),
                2 => open.extend(vfs.file(&path, CREATE)),
                3 => drop(open.pop()),
                4 => open.iter().for_each(|file| _ = file.append(&[1; SIZE / 3])),
                _ => _ = vfs.write(&path, vec![1; random.usize(..2 * SIZE)]),
            }
            let size = |folder: &str| -> u64 {
                vfs.ls(folder).iter().map(|name| vfs.lstat(&format!("{folder}/{name}")).unwrap().size).sum()
            };
            let growth = size("/work").saturating_sub(2 * SIZE as u64);
            assert!(growth + size("/tmp") <= LIMIT, "seed {seed}");
        }
    }
}

#[test]
fn the_holes_of_a_hosts_file_count_when_they_are_filled() {
    let host = Host::with(&[]);
    for name in ["filled", "emptied", "removed"] {
        fs::File::create(host.path(name)).unwrap().set_len(64 * MIB).unwrap();
    }
    let vfs = host.mounted_with_limit(ReadWrite, LIMIT);
    let file = vfs.file("/work/filled", OpenFlags::WRITE).unwrap();
    let refused = (0..64 * MIB).step_by(8192).find(|&offset| file.write_at(&[1; 4096], offset).is_err());
    let taken = fs::metadata(host.path("filled")).unwrap().blocks() * 512;
    // A file system that has no holes took all the room at the start.
    assert!(refused.is_some() || taken >= 64 * MIB);
    assert_eq!(file.write_at(&[2; 4096], 0), Ok(4096));
    if refused.is_some() {
        vfs.rm("/work/removed").unwrap();
        for path in ["/work/emptied", "/work/removed"] {
            assert_eq!(vfs.write(path, [1; SIZE]), Err(Errno::ENOSPC));
        }
    }
}

#[test]
fn a_hole_of_the_sandboxs_own_is_charged_once() {
    let host = Host::with(&[]);
    let vfs = host.mounted_with_limit(ReadWrite, LIMIT);
    vfs.file("/work/file", CREATE).unwrap().set_len(3 * SIZE as u64).unwrap();
    assert_eq!(vfs.file("/work/file", OpenFlags::WRITE).unwrap().write_at(&[1; SIZE], 0), Ok(SIZE));
    vfs.rm("/work/file").unwrap();
    assert_eq!(vfs.disk_used(), 0);
}
