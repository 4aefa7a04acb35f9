//! Whatever state a volume is left in, the next sandbox can count it and clear it.

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_vfs::MountMode::{ReadOnly, ReadWrite};
use wentle_vfs::{Lookup, Node, Result, Vfs};

use crate::support::{CREATE, Host, MIB, Paths, sandbox};

const NAME: &[u8] = &[b'd'; 255];

fn child(vfs: &Vfs, dir: &Node, name: &[u8]) -> Result<Node> {
    match vfs.user().lookup(dir, name, false)? {
        Lookup::Node(node) => Ok(node),
        Lookup::Descriptor(_) => panic!("a descriptor"),
    }
}

/// Makes `count` folders, each in the one before, and returns the last.
fn dig(vfs: &Vfs, top: &str, count: usize) -> Node {
    vfs.make_dir(top).unwrap();
    (0..count).fold(vfs.node(top).unwrap(), |dir, _| {
        vfs.user().mkdir(&dir, NAME, 0o755).unwrap();
        child(vfs, &dir, NAME).unwrap()
    })
}

#[test]
fn a_tree_deeper_than_a_path_can_be_used_and_removed() {
    let host = Host::with(&[]);
    let vfs = host.mounted(ReadWrite);
    let mut dir = dig(&vfs, "/work/top", 40);
    vfs.user().open(&dir, b"file", CREATE, 0o644).unwrap();
    assert_eq!(vfs.read_dir(&dir, None, 9).unwrap()[0].name, b"file");
    assert!(vfs.user().open(&dir, b"file", OpenFlags::READ, 0).is_ok());
    assert_eq!(host.as_volume(MIB).disk_used(), vfs.disk_used());

    vfs.user().unlink(&dir, b"file").unwrap();
    for _ in 0..40 {
        dir = child(&vfs, &dir, b"..").unwrap();
        vfs.user().rmdir(&dir, NAME).unwrap();
    }
    vfs.rm_dir("/work/top").unwrap();
    assert_eq!(vfs.disk_used(), 0);
}

#[test]
fn what_is_buried_out_of_reach_is_counted_exactly() {
    let host = Host::with(&[]);
    let vfs = host.as_volume(8 * MIB);
    let root = vfs.root();
    let held = dig(&vfs, "/work/tree", 50);
    let bottom = dig(&vfs, "/work/other", 50);
    assert_eq!(vfs.user().rename(&root, b"/work/tree", &bottom, b"tree"), Err(Errno::ENAMETOOLONG));
    drop(held);
    vfs.user().rename(&root, b"/work/tree", &bottom, b"tree").unwrap();
    assert_eq!(host.as_volume(8 * MIB).disk_used(), vfs.disk_used());
    vfs.user().rename(&bottom, b"tree", &root, b"/work/tree").unwrap();
}

#[test]
fn no_mode_hides_a_file_from_the_count_or_locks_the_volume() {
    let host = Host::with(&[("a/b/c/file", "text"), ("a/d/file", "text")]);
    let weight = host.as_volume(MIB).disk_used();
    for mode in [0, 0o644, 0o311] {
        let folders = ["a/b/c", "a/b", "a/d", "a", ""];
        folders.iter().for_each(|folder| host.set_mode(folder, mode));
        let mut vfs = host.as_volume(MIB);
        assert_eq!(vfs.disk_used(), weight);
        vfs.mount(b"/work/data", &host.dir("../outside"), ReadOnly).unwrap();
        for folder in folders.iter().rev().skip(1) {
            assert_eq!(host.mode(folder), mode);
            vfs.set_mode(&format!("/work/{folder}"), 0o755).unwrap();
        }
        std::fs::remove_dir(host.path("data")).unwrap();
    }
}

#[test]
fn a_plain_mount_keeps_the_mode_of_its_top() {
    let host = Host::with(&[]);
    host.set_mode("", 0o555);
    sandbox(MIB).mount(b"/work", &host.dir(""), ReadWrite).unwrap();
    assert_eq!(host.mode(""), 0o555);
}
