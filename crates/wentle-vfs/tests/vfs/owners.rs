//! Root, groups and owners: in memory, in mounts and in snapshots.

use wentle_abi::fs::{Access, KEEP_ID, OpenFlags};
use wentle_abi::{Credentials, Errno};
use wentle_vfs::MountMode::{self, CopyOnWrite, ReadOnly, ReadWrite};
use wentle_vfs::Vfs;

use crate::snapshot::{restore, save};
use crate::support::{ALL_MODES, Host, MIB, Paths, ROOT, USER, export, image_builder, sandbox};

const OTHER: Credentials = Credentials { uid: 33, gid: 44 };

fn mount_for(owner: Credentials, mut vfs: Vfs, host: &Host, mode: MountMode) -> Vfs {
    vfs.set_mount_owner(owner);
    vfs.mount(b"/work", &host.dir(""), mode).unwrap();
    assert!(vfs.drop_unmounted_views().is_empty());
    vfs
}

#[test]
fn root_passes_every_check_but_that_for_execution() {
    let vfs = sandbox(MIB);
    vfs.make_dir("/work/shut").and_then(|()| vfs.write("/work/shut/file", "text")).unwrap();
    ["/work/shut/file", "/work/shut"].iter().for_each(|path| vfs.set_mode(path, 0).unwrap());
    let root = vfs.as_root();
    assert_eq!(root.read("/work/shut/file").unwrap(), "text");
    assert_eq!(root.write("/work/shut/file", "other"), Ok(()));
    assert_eq!(root.access(&root.node("/work/shut/file").unwrap(), Access::EXECUTE), Err(Errno::EACCES));
    assert_eq!(root.write("/usr/bin/new", "").map(|()| root.owner("/usr/bin/new")), Ok(ROOT));
    assert_eq!(root.write("/tmp/large", vec![0; 2 * MIB as usize]), Err(Errno::ENOSPC));
}

#[test]
fn groups_have_their_own_bits_and_can_be_inherited() {
    let vfs = sandbox(MIB);
    let (root, shared) = (vfs.as_root(), Credentials { gid: OTHER.gid, ..ROOT });
    root.make_dir("/shared").and_then(|()| root.set_owner("/shared", shared)).unwrap();
    root.set_mode("/shared", 0o2775).unwrap();
    assert_eq!(vfs.write("/shared/a", ""), Err(Errno::EACCES));
    assert_eq!(vfs.as_user(OTHER).write("/shared/a", ""), Ok(()));
    assert_eq!(root.write("/shared/b", "").map(|()| root.owner("/shared/b")), Ok(shared));
}

#[test]
fn only_root_gives_a_file_away() {
    let vfs = sandbox(MIB);
    vfs.write("/work/file", "").unwrap();
    assert_eq!(vfs.set_owner("/work/file", Credentials { gid: KEEP_ID, ..OTHER }), Err(Errno::EPERM));
    assert_eq!(vfs.set_owner("/work/file", Credentials { uid: KEEP_ID, ..OTHER }), Err(Errno::EPERM));
    vfs.as_root().set_owner("/work/file", Credentials { uid: KEEP_ID, ..OTHER }).unwrap();
    assert_eq!(vfs.set_owner("/work/file", USER).map(|()| vfs.owner("/work/file")), Ok(USER));
    vfs.as_root().set_owner("/work/file", OTHER).unwrap();
    assert_eq!(vfs.set_owner("/work/file", USER), Err(Errno::EPERM));
}

#[test]
fn root_cannot_move_what_a_snapshot_could_not_hold() {
    let vfs = sandbox(MIB);
    let root = vfs.as_root();
    assert_eq!([root.mv("/dev/null", "/null"), root.ln("/dev/null", "/null")], [Err(Errno::EPERM); 2]);
    assert_eq!([root.mv("/dev/fd", "/fd"), root.rm_dir("/dev/fd")], [Err(Errno::EBUSY); 2]);
    assert_eq!(root.write("/dev/fd/name", ""), Err(Errno::EPERM));
}

#[test]
fn root_gains_nothing_over_a_mount() {
    for mode in ALL_MODES {
        let host = Host::with(&[("file", "text"), (".env", "secret"), ("shut", "secret"), ("kept", "text")]);
        host.set_mode("shut", 0o044);
        host.set_mode("kept", 0o444);
        let mut vfs = host.mounted(mode);
        vfs.hide(".env").unwrap();
        let root = vfs.as_root();
        assert_eq!(root.read("/work/.env"), Err(Errno::ENOENT));
        assert_eq!([root.mv("/work", "/moved"), root.rm_dir("/work")], [Err(Errno::EBUSY); 2]);
        assert_eq!(root.write("/work/file", "changed").err(), (mode == ReadOnly).then_some(Errno::EROFS));
        assert_eq!(host.read("file"), if mode == ReadWrite { "changed" } else { "text" });
        if mode != CopyOnWrite {
            assert_eq!(
                [root.read("/work/shut"), vfs.as_user(OTHER).read("/work/shut")],
                [const { Err(Errno::EACCES) }; 2]
            );
            assert!(root.write("/work/kept", "changed").is_err());
        }
    }
}

#[test]
fn owners_in_a_mount_are_enforced_follow_moves_and_are_saved() {
    for mode in [ReadWrite, CopyOnWrite] {
        let host = Host::with(&[("given", "text"), ("plain", "text")]);
        let vfs = host.mounted_with_limit(mode, MIB);
        let root = vfs.as_root();
        root.make_dir("/work/dir").and_then(|()| root.write("/work/dir/file", "text")).unwrap();
        root.set_mode("/work/dir", 0o700).and_then(|()| root.mv("/work/dir", "/work/moved")).unwrap();
        root.set_owner("/work/given", OTHER).and_then(|()| root.set_mode("/work/given", 0o600)).unwrap();
        root.ln_s("plain", "/work/link").unwrap();
        export(&vfs);

        for vfs in [&vfs, &vfs.fork(), &mount_for(USER, restore(&save(&vfs)).unwrap(), &host, mode)] {
            let paths = ["/work/moved", "/work/moved/file", "/work/link", "/work/given", "/work/plain"];
            assert_eq!(
                paths.map(|path| vfs.as_root().owner(path)),
                [ROOT, ROOT, ROOT, OTHER, USER],
                "{mode:?}"
            );
            assert_eq!(
                vfs.as_root().file("/work/given", OpenFlags::READ).unwrap().stat().unwrap().owner(),
                OTHER
            );
            vfs.ls("/work");
            assert_eq!(
                [vfs.read("/work/given"), vfs.read("/work/moved/file")],
                [const { Err(Errno::EACCES) }; 2]
            );
        }
        vfs.rm("/work/given").and_then(|()| vfs.write("/work/given", "")).unwrap();
        assert_eq!(vfs.owner("/work/given"), USER);
    }
}

#[test]
fn a_change_of_owner_alone_outlasts_a_patch_and_is_charged() {
    for mode in [ReadWrite, CopyOnWrite] {
        let host = Host::with(&[("file", "text")]);
        let vfs = host.mounted(mode);
        let before = (vfs.revisions(), vfs.disk_used());
        vfs.as_root().set_owner("/work/file", OTHER).unwrap();
        assert_eq!(export(&vfs).0, "");
        assert_eq!(vfs.owner("/work/file"), OTHER);
        assert!(vfs.revisions() > before.0 && vfs.disk_used() > before.1);
        assert_eq!(
            host.mounted_with_limit(mode, 0).as_root().set_owner("/work/file", OTHER),
            Err(Errno::ENOSPC)
        );
    }
}

#[test]
fn a_view_that_returns_under_another_owner_is_theirs() {
    let host = Host::with(&[("dir/file", "text")]);
    let vfs = mount_for(ROOT, sandbox(MIB), &host, CopyOnWrite);
    assert_eq!(vfs.write("/work/dir/file", "changed"), Err(Errno::EACCES));
    vfs.as_root().write("/work/dir/file", "changed").unwrap();
    let restored = mount_for(USER, restore(&save(&vfs)).unwrap(), &host, CopyOnWrite);
    assert_eq!(["/work", "/work/dir", "/work/dir/file"].map(|path| restored.owner(path)), [USER; 3]);
}

#[test]
fn a_snapshot_keeps_roots_work_and_no_mount_point() {
    let (host, mut vfs) = (Host::with(&[]), sandbox(MIB));
    ["/opt/a/b", "/srv/c"]
        .iter()
        .for_each(|path| vfs.mount(path.as_bytes(), &host.dir(""), ReadOnly).unwrap());
    let root = vfs.as_root();
    root.write("/opt/file", "text").and_then(|()| root.set_owner("/opt/file", OTHER)).unwrap();
    root.rm("/usr/bin/tool")
        .and_then(|()| root.rm_dir("/usr/bin"))
        .and_then(|()| root.make_dir("/usr/bin"))
        .unwrap();
    root.make_dir("/app").and_then(|()| root.set_owner("/home", USER)).unwrap();
    root.set_mode("/", 0o775).unwrap();

    let later = image_builder().file("/app/added", 0o644, ROOT, "").build();
    let (restored, _) = Vfs::restore(&later, MIB, save(&vfs).as_slice()).unwrap();
    assert_eq!(["/opt/file", "/app", "/home"].map(|path| restored.owner(path)), [OTHER, ROOT, USER]);
    assert_eq!(["/opt", "/app", "/usr/bin"].map(|path| restored.ls(path).join(" ")), ["file", "added", ""]);
    assert_eq!(
        (restored.lstat("/srv"), restored.lstat("/").unwrap().permissions()),
        (Err(Errno::ENOENT), 0o775)
    );
}
