//! The disk limit bounds what the host really holds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_vfs::MountMode::{CopyOnWrite, ReadOnly, ReadWrite};
use wentle_vfs::{Lookup, Result, Vfs};

use crate::support::{CREATE, Host, MIB, Paths, image_builder, sandbox};

thread_local! {
    static ALLOCATED: Cell<i64> = const { Cell::new(0) };
}

/// Counts each thread's memory as glibc's allocator would take it: with a header, in steps of 16 bytes.
struct Counting;

fn count(layout: Layout, sign: i64) {
    ALLOCATED.set(ALLOCATED.get() + sign * (layout.size() + 8).next_multiple_of(16).max(32) as i64);
}

// SAFETY: every call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout, 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(layout, -1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocated_by<T>(work: impl FnOnce() -> T) -> (i64, T) {
    let before = ALLOCATED.get();
    let outcome = work();
    (ALLOCATED.get() - before, outcome)
}

type Filler = fn(&Vfs, u64) -> Result<()>;

fn assert_fills_within_limit(vfs: &Vfs, fill: Filler) {
    let (bytes, errno) = allocated_by(|| (0..).find_map(|n| fill(vfs, n).err()));
    assert_eq!((errno, vfs.disk_limit_hit() > 0), (Some(Errno::ENOSPC), true));
    let used = vfs.disk_used() as i64;
    assert!(bytes <= used + 4096 && bytes >= used / 2, "{bytes} bytes were allocated, and {used} charged");
}

#[test]
fn whatever_fills_the_disk_takes_no_more_memory_than_it_is_charged() {
    let fillers: [Filler; 9] = [
        |vfs, n| {
            let node = vfs.file(&format!("/work/{}", n / 100), CREATE)?.node();
            vfs.user().change_xattrs(&node, |xattrs| xattrs.insert(format!("user.{n}").as_bytes(), b"v"))
        },
        |vfs, n| vfs.write(&format!("/work/{n}"), ""),
        |vfs, n| vfs.write(&format!("/work/{n:0>255}"), "x"),
        |vfs, n| vfs.write(&format!("/work/{n}"), [1; 5000]),
        |vfs, n| vfs.make_dir(&format!("/work/{n}")),
        |vfs, n| vfs.ln_s(&"t".repeat(n as usize % 4000 + 1), &format!("/work/{n}")),
        |vfs, n| vfs.ln("/home/user/.profile", &format!("/work/{n}")),
        // Short of a full chunk each, since that may be a spare one that another test allocated.
        |vfs, n| {
            vfs.file(&format!("/work/{}", n / 60), OpenFlags::WRITE | OpenFlags::CREATE)?
                .append(&[1; 999])
                .map(drop)
        },
        |vfs, n| vfs.file("/home/user/.profile", OpenFlags::WRITE)?.write_at(b"x", n << 30).map(drop),
    ];
    let image = image_builder().build();
    for fill in fillers {
        assert_fills_within_limit(&Vfs::new(&image, MIB), fill);
    }
}

#[test]
fn adopted_files_are_charged() {
    let host = Host::with(&[]);
    (0..400).for_each(|n| host.write(&format!("dir/{n}"), "x"));
    let fillers: [Filler; 3] = [
        |vfs, n| vfs.set_mode(&format!("/work/dir/{n}"), 0o600),
        |vfs, n| vfs.rm(&format!("/work/dir/{n}")),
        |vfs, n| vfs.file(&format!("/work/dir/{n}"), OpenFlags::WRITE).map(drop),
    ];
    for fill in fillers {
        assert_fills_within_limit(&host.mounted_with_limit(CopyOnWrite, 128 << 10), fill);
    }
}

#[test]
fn new_and_forked_trees_are_small() {
    let image = image_builder().build();
    let (bytes, vfs) = allocated_by(|| Vfs::new(&image, 64 * MIB));
    assert!(bytes < 1024, "{bytes}");
    (0..10_000).for_each(|n| vfs.write(&format!("/work/{n}"), "text").unwrap());
    let (bytes, fork) = allocated_by(|| vfs.fork());
    assert!(bytes < 1024, "{bytes}");
    let (bytes, ()) = allocated_by(|| fork.write("/work/5000", "changed").unwrap());
    assert!(bytes < 8192, "{bytes}");
}

#[test]
fn room_comes_back_with_the_last_name_and_handle() {
    let host = Host::with(&[]);
    for vfs in
        [sandbox(MIB), host.mounted_with_limit(CopyOnWrite, MIB), host.mounted_with_limit(ReadWrite, MIB)]
    {
        let most = vec![1; 700_000];
        vfs.make_dir("/work/dir").unwrap();
        vfs.write("/work/dir/file", &most).unwrap();
        vfs.ln("/work/dir/file", "/work/link").unwrap();
        vfs.ln_s("link", "/work/replaced").unwrap();
        vfs.mv("/work/link", "/work/replaced").unwrap();
        let open = vfs.file("/work/replaced", OpenFlags::READ).unwrap();
        vfs.rm("/work/dir/file").unwrap();
        vfs.rm("/work/replaced").unwrap();
        vfs.rm_dir("/work/dir").unwrap();

        assert_eq!(vfs.write("/tmp/other", &most), Err(Errno::ENOSPC));
        drop(open);
        assert_eq!(vfs.write("/tmp/other", &most), Ok(()));
        vfs.rm("/tmp/other").unwrap();
        assert_eq!(vfs.disk_used(), 0);
    }
}

#[test]
fn holes_are_free_in_memory_but_not_on_the_host() {
    let vfs = sandbox(MIB);
    let file = vfs.file("/work/sparse", CREATE).unwrap();
    file.set_len(1 << 40).unwrap();
    assert_eq!(file.append(b"end"), Ok((3, (1 << 40) + 3)));
    assert_eq!(file.stat().unwrap().blocks, 8);

    let host = Host::with(&[]);
    let file = host.mounted(ReadWrite).file("/work/sparse", CREATE).unwrap();
    assert_eq!(file.set_len(1 << 40), Err(Errno::ENOSPC));
    assert_eq!(file.write_at(b"x", 1 << 40), Err(Errno::ENOSPC));
}

#[test]
fn an_rw_mount_counts_growth_unless_asked_for_more() {
    let host = Host::with(&[("old", &"x".repeat(700_000)), ("older", &"x".repeat(700_000))]);
    let vfs = host.mounted_with_limit(ReadWrite, MIB);
    vfs.rm("/work/older").unwrap();
    assert_eq!(vfs.write("/work/new", vec![1; 1_100_000]), Err(Errno::ENOSPC));
    assert_eq!(vfs.write("/work/new", vec![1; 700_000]), Ok(()));
    vfs.rm("/work/new").unwrap();
    vfs.count_existing(b"/work").unwrap();
    assert_eq!(vfs.write("/work/new", vec![1; 700_000]), Err(Errno::ENOSPC));
}

#[test]
fn a_refused_copy_leaves_the_hosts_file_readable() {
    let text = "x".repeat(2 * MIB as usize);
    let host = Host::with(&[("large", &text)]);
    let vfs = host.mounted_with_limit(CopyOnWrite, MIB);
    assert_eq!(vfs.file("/work/large", OpenFlags::WRITE).unwrap_err(), Errno::ENOSPC);
    assert!(vfs.disk_used() < 4096 && vfs.read("/work/large").unwrap() == text);
    assert_eq!(vfs.write("/work/large", "small"), Ok(()));
}

#[test]
fn open_host_files_are_bounded() {
    let host = Host::with(&[("file", "")]);
    let vfs = host.mounted(ReadOnly);
    let mut open: Vec<_> = (0..1000).map_while(|_| vfs.file("/work/file", OpenFlags::READ).ok()).collect();
    assert_eq!(vfs.read("/work/file"), Err(Errno::EMFILE));
    assert!(host.mounted(ReadOnly).read("/work/file").is_ok());
    open.pop();
    assert!(vfs.read("/work/file").is_ok());
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let test = || {
        let host = Host::with(&[]);
        for vfs in [sandbox(64 * MIB), host.mounted(CopyOnWrite)] {
            let mut dir = vfs.node("/work").unwrap();
            for _ in 0..10_000 {
                vfs.user().mkdir(&dir, b"d", 0o755).unwrap();
                let Ok(Lookup::Node(inner)) = vfs.user().lookup(&dir, b"d", false) else { panic!() };
                dir = inner;
            }
            assert_eq!(vfs.path_of(&dir), Err(Errno::ENAMETOOLONG));
            assert_eq!(vfs.user().rename(&vfs.root(), b"/work/d", &dir, b"d"), Err(Errno::EINVAL));
            assert_eq!(vfs.changes().is_empty(), vfs.lstat("/work").unwrap().nlink > 1);
            let mut snapshot = Vec::new();
            vfs.fork().snapshot(b"", &mut snapshot).unwrap();
            Vfs::restore(&image_builder().build(), 64 * MIB, snapshot.as_slice()).unwrap();
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(test).unwrap().join().unwrap();
}
