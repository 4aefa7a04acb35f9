//! The image, the mount table and forks: what random operations in one folder do not reach.

use wentle_abi::Errno;
use wentle_abi::fs::{KEEP_ID, OpenFlags, Timestamp};
use wentle_vfs::{Device, FdEntry, Lookup, MountMode, Opened};

use crate::support::{CREATE, Host, MIB, Paths, ROOT, USER, contents, image_builder, sandbox};

#[test]
fn roots_files_are_out_of_reach() {
    let vfs = sandbox(MIB);
    assert_eq!(vfs.read("/bin/tool").unwrap(), "version 1");
    assert_eq!(vfs.write("/bin/tool", ""), Err(Errno::EACCES));
    assert_eq!(vfs.write("/new", ""), Err(Errno::EACCES));
    assert_eq!(vfs.rm("/bin/tool"), Err(Errno::EACCES));
    assert_eq!(vfs.set_mode("/tmp", 0o700), Err(Errno::EPERM));
    assert_eq!(vfs.ln("/bin/tool", "/tmp/tool"), Err(Errno::EPERM));

    let sticky = wentle_vfs::Vfs::new(&image_builder().file("/tmp/roots", 0o666, ROOT, "").build(), MIB);
    assert_eq!(sticky.rm("/tmp/roots"), Err(Errno::EPERM));
}

#[test]
fn an_image_follows_links_and_refuses_bad_parents() {
    let add = |path: &str| image_builder().symlink("/loop", "loop").try_file(path, 0o644, USER, "added");
    assert_eq!(add("/bin/tool/file").err(), Some(Errno::ENOTDIR));
    assert_eq!(add("/loop/file").err(), Some(Errno::ELOOP));
    assert_eq!(add("/tmp").err(), Some(Errno::EISDIR));
    let vfs = wentle_vfs::Vfs::new(&add("/bin/new/file").unwrap().build(), MIB);
    assert_eq!(vfs.read("/usr/bin/new/file").unwrap(), "added");
    assert_eq!(vfs.lstat("/usr/bin/new").unwrap().uid, 1000);
}

#[test]
fn devices_and_descriptors_are_left_to_the_kernel() {
    let vfs = sandbox(MIB);
    let open = |path: &str, flags| vfs.user().open(&vfs.root(), path.as_bytes(), flags, 0);
    assert!(matches!(open("/dev/null", CREATE), Ok(Opened::Device(Device::Null, _))));
    assert!(matches!(open("/dev/stdin", CREATE), Ok(Opened::Descriptor(FdEntry { process: 0, fd: 0 }))));
    assert!(matches!(open("/dev/fd/63", OpenFlags::READ), Ok(Opened::Descriptor(FdEntry { fd: 63, .. }))));
    assert!(matches!(
        vfs.user().lookup(&vfs.root(), b"/dev/stdin", true),
        Ok(Lookup::Descriptor(FdEntry { fd: 0, .. }))
    ));
    for path in ["/dev/fd/01", "/dev/fd/+1", "/dev/fd/x", "/tmp/1"] {
        assert_eq!(open(path, OpenFlags::READ).unwrap_err(), Errno::ENOENT, "{path}");
    }
    assert_eq!(vfs.lstat("/dev/null").unwrap().rdev, 0x103);
}

#[test]
fn bad_paths_and_offsets_are_refused() {
    let vfs = sandbox(MIB);
    assert_eq!(vfs.lstat(""), Err(Errno::ENOENT));
    assert_eq!(vfs.write("/tmp/a\0b", ""), Err(Errno::EINVAL));
    assert_eq!(vfs.write(&format!("/tmp/{}", "n".repeat(256)), ""), Err(Errno::ENAMETOOLONG));
    assert_eq!(vfs.lstat(&"/".repeat(4096)), Err(Errno::ENAMETOOLONG));
    let file = vfs.user().tmpfile().unwrap();
    assert_eq!(file.write_at(b"xy", i64::MAX as u64 - 1), Err(Errno::EFBIG));
    assert_eq!(file.write_at(b"x", u64::MAX), Err(Errno::EINVAL));
    assert_eq!(file.set_len(u64::MAX), Err(Errno::EINVAL));
}

#[test]
fn forty_links_are_followed_and_no_more() {
    let vfs = sandbox(MIB);
    vfs.write("/tmp/0", "end").unwrap();
    for n in 1..=41 {
        vfs.ln_s(&(n - 1).to_string(), &format!("/tmp/{n}")).unwrap();
    }
    assert_eq!(vfs.read("/tmp/40").unwrap(), "end");
    assert_eq!(vfs.write("/tmp/40", "x"), Ok(()));
    assert_eq!(vfs.read("/tmp/41"), Err(Errno::ELOOP));
    assert_eq!(vfs.write("/tmp/41", "x"), Err(Errno::ELOOP));
}

#[test]
fn times_owners_and_link_counts() {
    let vfs = sandbox(MIB);
    vfs.make_dir("/work/sub").unwrap();
    assert_eq!(vfs.lstat("/work").unwrap().nlink, 3);

    let (node, then) = (vfs.node("/work").unwrap(), Timestamp { seconds: -5, nanos: 7 });
    vfs.user().set_times(&node, then, then).unwrap();
    vfs.user().set_times(&node, Timestamp::NOW, Timestamp::OMIT).unwrap();
    assert!(vfs.stat(&node).is_ok_and(|stat| stat.mtime == then && stat.atime > then));
    vfs.rm_dir("/work/sub").unwrap();
    assert!(vfs.stat(&node).is_ok_and(|stat| stat.mtime > then && stat.nlink == 2));

    assert_eq!(vfs.user().set_times(&node, then, Timestamp { seconds: 0, nanos: -1 }), Err(Errno::EINVAL));
    assert_eq!(vfs.user().set_times(&vfs.node("/tmp").unwrap(), then, then), Err(Errno::EPERM));
    assert_eq!(vfs.user().set_times(&vfs.node("/tmp").unwrap(), Timestamp::NOW, Timestamp::NOW), Ok(()));
    assert_eq!(vfs.user().chown(&node, 1000, KEEP_ID), Ok(()));
    assert_eq!(vfs.user().chown(&node, 0, KEEP_ID), Err(Errno::EPERM));
}

#[test]
fn a_directorys_path_follows_it() {
    let host = Host::with(&[]);
    for vfs in [sandbox(MIB), host.mounted(MountMode::CopyOnWrite), host.mounted(MountMode::ReadWrite)] {
        vfs.make_dir("/work/a").unwrap();
        vfs.make_dir("/work/a/b").unwrap();
        let dir = vfs.node("/work/a/b").unwrap();
        vfs.mv("/work/a", "/work/c").unwrap();
        assert_eq!(vfs.path_of(&dir).unwrap(), b"/work/c/b");
        vfs.rm_dir("/work/c/b").unwrap();
        assert_eq!(vfs.path_of(&dir), Err(Errno::ENOENT));
        assert_eq!(vfs.path_of(&vfs.root()).unwrap(), b"/");
    }
}

#[test]
fn a_removed_directory_keeps_its_parents_until_it_is_let_go() {
    let vfs = sandbox(MIB);
    vfs.make_dir("/work/a").unwrap();
    vfs.make_dir("/work/a/b").unwrap();
    let dir = vfs.node("/work/a/b").unwrap();
    vfs.rm_dir("/work/a/b").unwrap();
    vfs.rm_dir("/work/a").unwrap();
    assert_eq!(vfs.user().lookup_stat(&dir, b"../..", true).unwrap().1, vfs.lstat("/work").ok());
    assert_eq!(vfs.fork().disk_used(), 0);
    drop(dir);
    assert_eq!(vfs.disk_used(), 0);
}

#[test]
fn a_fork_is_independent() {
    let host = Host::with(&[("shared", "host"), ("sub/file", "inner")]);
    let mut vfs = host.mounted(MountMode::CopyOnWrite);
    vfs.mount(b"/work/sub", &host.dir("sub"), MountMode::ReadOnly).unwrap();
    for path in ["/tmp/file", "/work/shared"] {
        vfs.write(path, "before").unwrap();
    }
    let open = vfs.file("/tmp/file", OpenFlags::READ | OpenFlags::WRITE).unwrap();
    let used = vfs.disk_used();
    let unnamed = vfs.user().tmpfile().unwrap();
    unnamed.append(b"only the original pays for this").unwrap();

    let fork = vfs.fork();
    assert_eq!(fork.disk_used(), used);
    open.write_at(b"B", 0).unwrap();
    fork.rm("/work/shared").unwrap();
    fork.write("/tmp/new", "").unwrap();

    assert_eq!((contents(&open), fork.read("/tmp/file").unwrap()), ("Before".into(), "before".into()));
    assert_eq!(vfs.read("/work/shared").unwrap(), "before");
    assert_eq!(fork.read("/work/shared"), Err(Errno::ENOENT));
    assert_eq!(vfs.ls("/tmp"), ["file"]);
    assert_eq!(fork.write("/work/sub/file", ""), Err(Errno::EROFS));
    assert_eq!(fork.path_of(&fork.node("/work/sub").unwrap()).unwrap(), b"/work/sub");
}

#[test]
fn threads_can_share_a_tree() {
    let host = Host::with(&[]);
    for vfs in [sandbox(MIB), host.mounted(MountMode::CopyOnWrite), host.mounted(MountMode::ReadWrite)] {
        std::thread::scope(|scope| {
            for thread in 0..4 {
                let (vfs, own) = (&vfs, format!("/work/{thread}"));
                scope.spawn(move || {
                    for _ in 0..100 {
                        vfs.file("/work/log", OpenFlags::WRITE | OpenFlags::CREATE)
                            .unwrap()
                            .append(b"x")
                            .unwrap();
                        vfs.write(&own, "x").unwrap();
                        vfs.mv(&own, "/work/last").unwrap();
                    }
                });
            }
        });
        assert_eq!(vfs.lstat("/work/log").unwrap().size, 400);
        assert_eq!(vfs.ls("/work"), ["last", "log"]);
    }
}
