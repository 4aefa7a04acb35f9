//! Extended attributes.

use wentle_abi::Errno;
use wentle_vfs::{MountMode, Result, Vfs};

use crate::snapshot::{restore, save};
use crate::support::{Host, MIB, Paths, image_builder, sandbox};

fn set(vfs: &impl Paths, path: &str, name: &str, value: impl AsRef<[u8]>) -> Result<()> {
    vfs.user().change_xattrs(&vfs.node(path)?, |xattrs| xattrs.insert(name.as_bytes(), value.as_ref()))
}

fn get(vfs: &impl Paths, path: &str, name: &str) -> Result<Option<Vec<u8>>> {
    Ok(vfs.user().xattrs(&vfs.node(path)?)?.get(name.as_bytes()).map(Vec::from))
}

#[test]
fn they_belong_to_the_file_and_go_into_forks_and_snapshots() {
    let vfs = sandbox(MIB);
    vfs.write("/work/old", "").unwrap();
    set(&vfs, "/work/old", "user.empty", "").unwrap();
    vfs.mv("/work/old", "/work/new").and_then(|()| vfs.ln("/work/new", "/tmp/alias")).unwrap();
    let paths = ["/", "/work", "/work/new", "/usr/bin/tool"];
    for path in paths {
        set(&vfs.as_root(), path, "user.a/b", path).unwrap();
    }
    vfs.write("/work/new", "other contents").unwrap();

    let (mut tree, mut contents) = (Vec::new(), Vec::new());
    vfs.snapshot_split(&mut tree, &mut contents).unwrap();
    let joined = Vfs::restore_split(&image_builder().build(), MIB, &tree[..], &contents[..]).unwrap();
    let copies = [vfs.fork(), restore(&save(&vfs)).unwrap(), joined];
    assert!(copies.iter().all(|copy| save(copy) == save(&vfs)));
    set(&vfs, "/work/new", "user.a/b", "changed").unwrap();
    for copy in &copies {
        assert_eq!(paths.map(|path| get(copy, path, "user.a/b")), paths.map(|path| Ok(Some(path.into()))));
        assert_eq!(copy.node("/tmp/alias").unwrap().xattr_names(), b"user.a/b\0user.empty\0");
    }
}

#[test]
fn they_take_room_until_they_or_their_file_go() {
    let vfs = sandbox(4096);
    vfs.write("/work/file", "").unwrap();
    let plain = vfs.disk_used();
    set(&vfs, "/work/file", "user.a", [1; 2000]).unwrap();
    assert!(vfs.disk_used() > plain + 2000);
    assert_eq!(restore(&save(&vfs)).unwrap().disk_used(), vfs.disk_used());
    assert_eq!(set(&vfs, "/work/file", "user.a", [2; 4000]), Err(Errno::ENOSPC));
    assert_eq!(get(&vfs, "/work/file", "user.a"), Ok(Some(vec![1; 2000])));
    set(&vfs, "/work/file", "user.a", "").unwrap();
    assert!(vfs.disk_used() < plain + 300);
    vfs.rm("/work/file").unwrap();
    assert_eq!(vfs.disk_used(), 0);
}

#[test]
fn the_rules_are_linuxs() {
    let vfs = sandbox(MIB);
    vfs.write("/work/file", "").and_then(|()| vfs.ln_s("file", "/work/link")).unwrap();
    let long = format!("user.{}", "n".repeat(251));
    for (path, name, errno) in [
        ("/work/file", "trusted.a", Errno::ENOTSUP),
        ("/work/file", "user.", Errno::EINVAL),
        ("/work/file", "", Errno::ERANGE),
        ("/work/file", &long, Errno::ERANGE),
        ("/work/link", "user.a", Errno::EPERM),
        ("/tmp", "user.a", Errno::EPERM),
        ("/usr/bin/tool", "user.a", Errno::EACCES),
    ] {
        assert_eq!(set(&vfs, path, name, "v"), Err(errno), "{name} on {path}");
    }
    set(&vfs, "/work/file", "user.a", [0; 4090]).unwrap();
    assert_eq!(set(&vfs, "/work/file", "user.b", ""), Err(Errno::ENOSPC));
    vfs.set_mode("/work/file", 0o200).unwrap();
    assert_eq!(get(&vfs, "/work/file", "user.a"), Err(Errno::EACCES));
}

#[test]
fn a_mount_has_none() {
    let host = Host::with(&[("file", "")]);
    for (mode, errno) in [
        (MountMode::ReadOnly, Errno::EROFS),
        (MountMode::ReadWrite, Errno::ENOTSUP),
        (MountMode::CopyOnWrite, Errno::ENOTSUP),
    ] {
        let vfs = host.mounted(mode);
        assert_eq!(set(&vfs, "/work/file", "user.a", "v"), Err(errno));
        assert_eq!(get(&vfs, "/work/file", "user.a"), Ok(None));
    }
}
