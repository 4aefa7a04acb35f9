//! Sandboxes share the process's descriptors. This changes the process's limit, so it is a binary of its own.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_vfs::{HostDir, Image, MountMode, Opened, Vfs};

fn set_limit(current: u64) {
    setrlimit(Resource::Nofile, Rlimit { current: Some(current), ..getrlimit(Resource::Nofile) }).unwrap();
}

/// Opens as many files as a new sandbox may.
fn hoard(dir: &HostDir) -> Vec<Opened> {
    let mut vfs = Vfs::new(&Image::builder().build(), 1 << 20);
    vfs.mount(b"/work", dir, MountMode::ReadOnly).unwrap();
    let mut open = Vec::new();
    loop {
        match vfs.as_root().open(&vfs.root(), b"/work/file", OpenFlags::READ, 0) {
            Ok(file) => open.push(file),
            Err(errno) => {
                assert_eq!(errno, Errno::EMFILE);
                return open;
            }
        }
    }
}

#[test]
fn those_who_hoard_files_leave_some_for_others() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("file"), "").unwrap();
    let dir = HostDir::open(folder.path()).unwrap();

    set_limit(256);
    assert_eq!(hoard(&dir).len(), 96);
    set_limit(1024);
    let hoards: Vec<_> = (0..40).map(|_| hoard(&dir)).collect();
    assert_eq!(hoards[0].len(), 384);
    assert!(hoards.iter().all(|open| open.len() >= 8));
}
