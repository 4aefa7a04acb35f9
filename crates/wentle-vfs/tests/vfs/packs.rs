//! The files that an image has in packs.

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags};
use wentle_pack::Pack;
use wentle_vfs::{ImageBuilder, Lookup, MountMode, Vfs};

use crate::support::*;

fn pack(files: &[(&str, &str)]) -> Pack<'static> {
    let host = Host::with(files);
    host.write("usr/bin/script", "#!/bin/sh");
    host.set_mode("usr/bin/script", 0o755);
    host.ln_s("../lib/a", "usr/bin/library");
    Pack::new(wentle_pack::write(&host.path("")).unwrap().leak()).unwrap()
}

fn packed() -> ImageBuilder {
    let first =
        [("usr/lib/a/b/c", "deep"), ("usr/lib/a/x", "one"), ("usr/lib/a/y", "two"), ("usr/bin/tool", "2")];
    image_builder().pack(pack(&first)).pack(pack(&[("usr/lib/other/z", "second")]))
}

fn snapshot(vfs: &Vfs) -> Vec<u8> {
    let mut bytes = Vec::new();
    vfs.snapshot(b"", &mut bytes).unwrap();
    bytes
}

#[test]
fn packs_lie_over_the_image_and_each_other() {
    let vfs = Vfs::new(&packed().build(), 0);
    assert_eq!(vfs.ls("/usr/bin"), ["library", "script", "tool"]);
    assert_eq!(vfs.ls("/usr/lib"), ["a", "other"]);
    assert_eq!(vfs.ls("/usr/lib/a"), ["b", "x", "y"]);
    for (path, text) in
        [("/bin/tool", "2"), ("/bin/library/b/c", "deep"), ("/usr/lib/a/b/../../other/z", "second")]
    {
        assert_eq!(vfs.read(path).unwrap(), text);
    }
    assert_eq!(vfs.read("/usr/lib/a/b/missing"), Err(Errno::ENOENT));
    assert_eq!(vfs.read("/usr/lib/a/x/y"), Err(Errno::ENOTDIR));

    let batch = vfs.read_dir(&vfs.node("/usr/lib/a").unwrap(), Some(b"b"), 1).unwrap();
    let stat = vfs.lstat("/usr/lib/a/x").unwrap();
    assert_eq!(
        Vec::from_iter(batch.iter().map(|it| (it.ino, it.file_type))),
        [(stat.ino, FileType::Regular)]
    );
    assert_eq!(
        (stat.permissions(), stat.uid, stat.size, stat.mtime.seconds),
        (0o644, 0, 3, wentle_pack::MODIFIED)
    );
    assert_eq!(vfs.lstat("/usr/bin/script").unwrap().permissions(), 0o755);
    assert_eq!(vfs.file("/usr/lib/a/x", OpenFlags::READ).unwrap().read_at(&mut [0; 8], 9), Ok(0));

    let deep = vfs.node("/usr/lib/a/b").unwrap();
    assert_eq!(vfs.path_of(&deep).unwrap(), b"/usr/lib/a/b");
    let Ok(Lookup::Node(top)) = vfs.user().lookup(&deep, b"../../..", true) else { panic!() };
    assert_eq!(vfs.stat(&top), vfs.lstat("/usr"));
}

#[test]
fn they_are_roots_and_count_for_nothing() {
    let vfs = Vfs::new(&packed().build(), MIB);
    assert_eq!(vfs.write("/usr/lib/a/x", ""), Err(Errno::EACCES));
    assert_eq!(vfs.write("/usr/lib/a/new", ""), Err(Errno::EACCES));
    assert_eq!(vfs.rm("/usr/lib/a/x"), Err(Errno::EACCES));
    assert_eq!(vfs.mv("/usr/lib/a/x", "/tmp/x"), Err(Errno::EACCES));
    assert_eq!(vfs.set_mode("/usr/lib/a", 0o777), Err(Errno::EPERM));
    assert_eq!(vfs.fork().read("/usr/lib/a/x").unwrap(), "one");
    assert_eq!((vfs.disk_used(), snapshot(&vfs)), (0, snapshot(&sandbox(MIB))));
}

#[test]
fn a_folder_is_mounted_among_them() {
    let (host, image) = (Host::with(&[("mine", "host")]), packed().build());
    let mut vfs = Vfs::new(&image, MIB);
    for path in ["/usr/lib/a/b/new", "/usr/lib/other"] {
        vfs.mount(path.as_bytes(), &host.dir(""), MountMode::ReadOnly).unwrap();
        assert_eq!(vfs.fork().read(&format!("{path}/mine")).unwrap(), "host");
    }
    assert_eq!(vfs.read("/usr/lib/a/b/new/../c").unwrap(), "deep");
    let (restored, _) = Vfs::restore(&image, MIB, &snapshot(&vfs)[..]).unwrap();
    assert_eq!(restored.ls("/usr/lib/a/b"), ["c"]);
}

#[test]
fn they_change_like_other_files_where_that_is_allowed() {
    let image = packed().dir("/usr/lib/a", 0o777, USER).file("/usr/lib/other/added", 0o644, USER, "").build();
    let vfs = Vfs::new(&image, MIB);
    let open = vfs.file("/usr/lib/a/x", OpenFlags::READ).unwrap();
    vfs.rm("/usr/lib/a/x").unwrap();
    vfs.mv("/usr/lib/a/y", "/tmp/y").unwrap();
    vfs.mv("/usr/lib/a/b", "/usr/lib/a/moved").unwrap();
    vfs.write("/usr/lib/other/added", "changed").unwrap();
    assert_eq!(contents(&open), "one");

    let (restored, _) = Vfs::restore(&image, MIB, &snapshot(&vfs)[..]).unwrap();
    for vfs in [&vfs, &restored] {
        assert_eq!(vfs.ls("/usr/lib/a"), ["moved"]);
        assert_eq!(vfs.ls("/usr/lib/other"), ["added", "z"]);
        assert_eq!(vfs.read("/tmp/y").unwrap(), "two");
        assert_eq!(vfs.read("/usr/lib/other/added").unwrap(), "changed");
    }
    assert_eq!(vfs.read("/usr/lib/a/moved/../moved/c").unwrap(), "deep");
    assert_eq!(Vfs::new(&image, 0).ls("/usr/lib/a"), ["b", "x", "y"]);
}
