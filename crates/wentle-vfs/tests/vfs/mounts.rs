//! Nothing leads out of a mount, into a hidden file or into a denied folder.

use std::fs;
use std::os::unix::net::UnixListener;
use std::process::Command;

use wentle_abi::Errno;
use wentle_abi::fs::{Access, OpenFlags, Timestamp};
use wentle_vfs::MountMode::{CopyOnWrite, ReadOnly, ReadWrite};

use crate::support::{ALL_MODES, CREATE, Host, MIB, Paths, sandbox};

#[test]
fn links_and_dots_resolve_in_the_sandbox() {
    let host = Host::with(&[("sub/file", "inside")]);
    host.ln_s("../outside", "relative");
    host.ln_s(host.path("../outside"), "absolute");
    host.ln_s("/bin/tool", "to-guest");
    host.ln_s("sub", "inward");
    for mode in ALL_MODES {
        let vfs = host.mounted(mode);
        for dir in ["/work/../outside", "/work/sub/../../outside", "/work/relative", "/work/absolute"] {
            assert_eq!(vfs.read(&format!("{dir}/secret")), Err(Errno::ENOENT), "{dir}");
            assert_eq!(vfs.write(&format!("{dir}/new"), ""), Err(Errno::ENOENT), "{dir}");
        }
        assert_eq!(vfs.read("/work/to-guest").unwrap(), "version 1");
        assert_eq!(vfs.read("/work/inward/../inward/file").unwrap(), "inside");
        assert_eq!(vfs.lstat("/work/sub/file").unwrap().uid, 1000);
    }
    assert_eq!(host.tree("../outside").len(), 1);
}

#[test]
fn a_folder_swapped_on_the_host_leads_nowhere() {
    for mode in ALL_MODES {
        let host = Host::with(&[("sub/secret", "harmless")]);
        let vfs = host.mounted(mode);
        let (dir, file) = (vfs.node("/work/sub").unwrap(), vfs.node("/work/sub/secret").unwrap());
        fs::rename(host.path("sub"), host.path("../outside/moved")).unwrap();
        host.ln_s("../outside", "sub");
        let before = host.tree("../outside");

        assert!(vfs.user().open(&dir, b"secret", OpenFlags::READ, 0).is_err());
        assert!(vfs.user().open(&dir, b"new", CREATE, 0o644).is_err());
        assert!(vfs.read_dir(&dir, None, 10).is_err());
        assert!(vfs.user().unlink(&dir, b"secret").is_err());
        assert!(vfs.user().reopen(&file, OpenFlags::READ).is_err());
        assert!(vfs.user().chmod(&file, 0o777).is_err());
        assert!(vfs.user().link(&file, &vfs.root(), b"/work/copy").is_err());
        assert_eq!(host.tree("../outside"), before);
    }
}

#[test]
fn read_only_stays_so() {
    let host = Host::with(&[("locked/file", "kept"), ("locked/dir/file", "")]);
    let mut vfs = host.mounted(ReadWrite);
    vfs.mount(b"/work/locked", &host.dir("locked"), ReadOnly).unwrap();
    let before = host.tree("");
    let file = vfs.file("/work/locked/file", OpenFlags::READ).unwrap();
    for refused in [
        vfs.write("/work/locked/file", ""),
        vfs.write("/work/locked/dir/../new", ""),
        vfs.file("/work/locked/file", OpenFlags::READ | OpenFlags::TRUNCATE).map(drop),
        vfs.user().reopen(&file.node(), OpenFlags::WRITE).map(drop),
        vfs.user().access(&file.node(), Access::WRITE),
        vfs.user().chmod(&file.node(), 0o777),
        vfs.user().set_times(&file.node(), Timestamp::NOW, Timestamp::NOW),
        vfs.make_dir("/work/locked/new"),
        vfs.rm("/work/locked/file"),
        vfs.mv("/work/locked/file", "/work/locked/other"),
        vfs.ln("/work/locked/file", "/work/locked/other"),
    ] {
        assert_eq!(refused, Err(Errno::EROFS));
    }
    assert_eq!(file.write_at(b"x", 0), Err(Errno::EBADF));
    assert_eq!(vfs.ln("/work/locked/file", "/work/alias"), Err(Errno::EXDEV));
    assert_eq!(vfs.mv("/work/locked/file", "/work/alias"), Err(Errno::EXDEV));
    assert_eq!(vfs.mv("/work/locked", "/work/unlocked"), Err(Errno::EBUSY));
    assert_eq!(host.tree(""), before);
}

#[test]
fn mount_points_are_made_and_stay_put() {
    let host = Host::with(&[("file", "mounted")]);
    let mut vfs = sandbox(MIB);
    vfs.mount(b"/work/a/b", &host.dir(""), ReadOnly).unwrap();
    vfs.mount(b"/mnt/data/", &host.dir(""), ReadOnly).unwrap();
    assert_eq!(vfs.read("/work/a/b/../../../mnt/data/file").unwrap(), "mounted");
    assert_eq!(vfs.mv("/work/a", "/work/c"), Err(Errno::EBUSY));
    assert_eq!(vfs.rm_dir("/work/a/b"), Err(Errno::EBUSY));
    assert_eq!(vfs.mount(b"/", &host.dir(""), ReadOnly), Err(Errno::EBUSY));
    assert_eq!(vfs.mount(b"/bin/tool", &host.dir(""), ReadOnly), Err(Errno::ENOTDIR));
    assert_eq!(vfs.mount(b"/mnt/data/new", &host.dir(""), ReadOnly), Err(Errno::EROFS));

    vfs.mount(b"/mnt/data", &host.dir("../outside"), ReadOnly).unwrap();
    assert_eq!(vfs.ls("/mnt/data/../data"), ["secret"]);
}

#[test]
fn the_hosts_special_files_are_not_opened() {
    let host = Host::with(&[]);
    assert!(Command::new("mkfifo").arg(host.path("fifo")).status().unwrap().success());
    let _listener = UnixListener::bind(host.path("socket")).unwrap();
    for mode in ALL_MODES {
        let vfs = host.mounted(mode);
        assert_eq!(vfs.ls("/work"), ["fifo", "socket"]);
        for path in ["/work/fifo", "/work/socket"] {
            assert_eq!(vfs.read(path), Err(Errno::EACCES));
            assert_eq!(vfs.write(path, ""), Err(Errno::EACCES));
        }
    }
    let cow = host.mounted(CopyOnWrite);
    cow.mv("/work/fifo", "/work/adopted").unwrap();
    assert_eq!(cow.read("/work/adopted"), Err(Errno::EACCES));
    let rw = host.mounted(ReadWrite);
    assert_eq!(rw.user().mkfifo(&rw.root(), b"/work/new", 0o644), Err(Errno::EPERM));
}

#[test]
fn set_id_bits_are_never_written() {
    let host = Host::with(&[("privileged", "")]);
    host.set_mode("privileged", 0o4755);
    let vfs = host.mounted(ReadWrite);
    assert_eq!(vfs.ln("/work/privileged", "/work/kept"), Err(Errno::EPERM));
    vfs.write("/work/privileged", "other code").unwrap();
    vfs.user().open(&vfs.root(), b"/work/created", CREATE, 0o6755).unwrap();
    vfs.write("/work/changed", "").unwrap();
    vfs.set_mode("/work/changed", 0o6755).unwrap();
    assert_eq!(["privileged", "created", "changed"].map(|name| host.mode(name)), [0o755; 3]);
}

#[test]
fn search_permission_holds_even_if_the_host_is_root() {
    let host = Host::with(&[("a/b/file", "")]);
    for mode in [CopyOnWrite, ReadWrite] {
        let vfs = host.mounted(mode);
        vfs.set_mode("/work/a", 0o600).unwrap();
        assert_eq!(vfs.read("/work/a/b/file"), Err(Errno::EACCES));
        vfs.set_mode("/work/a", 0o755).unwrap();
    }
}

#[test]
fn no_link_is_left_pointing_out() {
    let host = Host::with(&[("a/b/file", "")]);
    let vfs = host.mounted(ReadWrite);
    vfs.ln_s(".", "/work/here").unwrap();
    for target in ["/etc/passwd", "..", "../outside", "./../x", "here/..", "a/../.."] {
        assert_eq!(vfs.ln_s(target, "/work/link"), Err(Errno::EPERM), "{target}");
    }
    assert_eq!(vfs.ln_s("..", "/work/here/here/link"), Err(Errno::EPERM));

    vfs.ln_s("../../a", "/work/a/b/up").unwrap();
    assert_eq!(vfs.mv("/work/a/b/up", "/work/a/up"), Err(Errno::EPERM));
    assert_eq!(vfs.ln("/work/a/b/up", "/work/up"), Err(Errno::EPERM));
    assert_eq!(vfs.mv("/work/a/b", "/work/b"), Err(Errno::EPERM));
    assert_eq!(vfs.mv("/work/a/b", "/work/a/c"), Ok(()));
}

#[test]
fn hidden_files_cannot_be_reached() {
    let host = Host::with(&[
        (".env", "x"),
        ("app/.env", "x"),
        ("app/code", ""),
        ("keys/a.pem", "x"),
        ("keys/b", ""),
    ]);
    host.ln_s("keys", "alias");
    for mode in ALL_MODES {
        let mut vfs = host.mounted(mode);
        vfs.hide(".env").unwrap();
        vfs.hide("keys/*.pem").unwrap();
        vfs.ln_s("/work/.env", "/tmp/link").unwrap();
        for path in
            ["/work/.env", "/work/app/../app/.env", "/work/keys/a.pem", "/work/alias/a.pem", "/tmp/link"]
        {
            assert_eq!(vfs.read(path), Err(Errno::ENOENT), "{path}");
            assert_eq!(vfs.fork().read(path), Err(Errno::ENOENT), "{path}");
        }
        assert_eq!(vfs.ls("/work"), ["alias", "app", "keys"]);
        assert_eq!(vfs.ls("/work/keys"), ["b"]);
    }
}

#[test]
fn renames_do_not_get_round_a_glob() {
    let host = Host::with(&[("app/.env", "x"), ("keys/a.pem", "x"), ("plain/file", "")]);
    for mode in [CopyOnWrite, ReadWrite] {
        let mut vfs = host.mounted(mode);
        vfs.hide(".env").unwrap();
        vfs.hide("keys/*.pem").unwrap();
        vfs.mv("/work/app", "/work/moved").unwrap();
        assert_eq!(vfs.read("/work/moved/.env"), Err(Errno::ENOENT));
        // In a view, what is hidden stays where the host has it.
        assert_eq!(vfs.rm_dir("/work/moved"), if mode == ReadWrite { Err(Errno::ENOTEMPTY) } else { Ok(()) });
        assert_eq!(
            vfs.mv("/work/keys", "/work/open"),
            if mode == ReadWrite { Err(Errno::EXDEV) } else { Ok(()) }
        );
        assert_eq!(vfs.read("/work/open/a.pem"), Err(Errno::ENOENT));
        if mode == ReadWrite {
            assert_eq!(vfs.write("/work/moved/.env", ""), Err(Errno::EACCES));
            assert_eq!(vfs.mv("/work/plain/file", "/work/keys/a.pem"), Err(Errno::EACCES));
        }
    }
    assert_eq!([host.read("moved/.env"), host.read("keys/a.pem")], ["x", "x"]);
}

#[test]
fn globs_in_their_several_forms() {
    let host = Host::with(&[("a/b/c.key", "")]);
    let on_host = host.path("a/b").to_str().unwrap().to_owned();
    let hides = |glob: &str| {
        let mut vfs = sandbox(MIB);
        vfs.hide(glob).unwrap();
        vfs.mount(b"/work", &host.dir(""), ReadOnly).unwrap();
        vfs.read("/work/a/b/c.key").is_err()
    };
    for glob in [
        "*.key",
        "b",
        "b/",
        "?.[j-l]ey",
        "./a",
        "/a/b",
        "a/**/c.key",
        "**/b/*",
        "/work/*/b",
        "/work",
        &on_host,
    ] {
        assert!(hides(glob), "{glob}");
    }
    for glob in ["key", "./b", "b/c.key", "a/*.key", "/tmp/a", "[^c].key"] {
        assert!(!hides(glob), "{glob}");
    }
    for glob in ["", "[a", "../x", "*.{key,pem}"] {
        assert!(sandbox(MIB).hide(glob).is_err(), "{glob}");
    }
}

#[test]
fn a_denied_folder_cannot_be_written_or_replaced() {
    let host = Host::with(&[("real/cache/module", "code"), ("fake/cache/module", "")]);
    host.ln_s("real", "link");
    let mut vfs = host.mounted(ReadWrite);
    vfs.deny(&host.path("link/cache"));
    assert_eq!(vfs.write("/work/real/cache/module", ""), Err(Errno::ENOENT));
    assert_eq!(vfs.write("/work/link/cache/new", ""), Err(Errno::ENOENT));
    assert_eq!(vfs.mv("/work/fake/cache", "/work/real/cache"), Err(Errno::EACCES));
    assert_eq!(vfs.mv("/work/real", "/work/exposed"), Err(Errno::EACCES));
    assert_eq!(vfs.rm("/work/link"), Err(Errno::EACCES));
    assert_eq!(vfs.write("/work/real/other", ""), Ok(()));
    assert_eq!(vfs.mount(b"/tmp/cache", &host.dir("real/cache"), ReadWrite), Err(Errno::EACCES));
    assert_eq!(host.read("real/cache/module"), "code");
}

#[test]
fn a_denied_folder_cannot_be_planted() {
    let host = Host::with(&[("fake/cache/module", "")]);
    let mut vfs = sandbox(MIB);
    vfs.deny(&host.path("missing/cache"));
    vfs.mount(b"/work", &host.dir(""), ReadWrite).unwrap();
    assert_eq!(vfs.mv("/work/fake", "/work/missing"), Err(Errno::EACCES));
    assert_eq!(vfs.ln_s("fake", "/work/missing"), Err(Errno::EACCES));
    assert_eq!(vfs.make_dir("/work/missing"), Ok(()));
    assert_eq!(vfs.make_dir("/work/missing/cache"), Err(Errno::EACCES));
}

#[test]
fn a_listing_is_not_believed_over_the_file() {
    for mode in ALL_MODES {
        let host =
            Host::with(&["gone", "linked", "locked", "piped", "sub/secret"].map(|name| (name, "listed")));
        let vfs = host.mounted(mode);
        assert_eq!((vfs.ls("/work").len(), vfs.ls("/work/sub").len()), (5, 1));
        for name in ["gone", "linked", "piped"] {
            fs::remove_file(host.path(name)).unwrap();
        }
        fs::remove_dir_all(host.path("sub")).unwrap();
        host.ln_s("../outside", "sub");
        host.ln_s("../outside/secret", "linked");
        host.set_mode("locked", 0o044);
        assert!(Command::new("mkfifo").arg(host.path("piped")).status().unwrap().success());

        for name in ["gone", "linked", "sub/secret"] {
            assert_eq!(vfs.read(&format!("/work/{name}")), Err(Errno::ENOENT), "{name}");
        }
        for name in ["locked", "piped"] {
            assert_eq!(vfs.read(&format!("/work/{name}")), Err(Errno::EACCES), "{name}");
        }
    }
}

#[test]
fn later_batches_reuse_the_first_ones_listing() {
    let host = Host::with(&[("a", ""), ("c", ""), ("sub/x", "")]);
    let vfs = host.mounted(ReadOnly);
    let dir = vfs.node("/work").unwrap();
    assert_eq!(vfs.read_dir(&dir, None, 1).unwrap()[0].name, b"a");
    host.write("b", "");
    for _ in 0..100 {
        assert_eq!(vfs.ls("/work/sub"), ["x"]);
    }
    assert_eq!(vfs.read_dir(&dir, Some(b"a"), 1).unwrap()[0].name, b"c");
    assert_eq!(vfs.ls("/work"), ["a", "b", "c", "sub"]);
}

#[test]
fn the_short_way_to_an_entry_agrees_with_the_long_way_or_declines() {
    let host = Host::with(&[("a/file", "1"), ("a/.env", "secret"), ("a/sub/file", ""), ("b/file", "22")]);
    host.ln_s("/etc/passwd", "a/link");
    let mut vfs = host.mounted(ReadWrite);
    vfs.hide(".env").unwrap();
    let [a, b] = ["/work/a", "/work/b"].map(|path| vfs.node(path).unwrap());
    for (directory, path) in [(&a, "a/file"), (&b, "b/file"), (&a, "a/link")] {
        assert_eq!(
            vfs.user().stat_entry(directory, &path.as_bytes()[2..]),
            vfs.lstat(&format!("/work/{path}")).ok()
        );
    }
    for name in [".env", "absent", "sub", "sub/file", "../b/file", ".."] {
        assert_eq!(vfs.user().stat_entry(&a, name.as_bytes()), None, "{name}");
    }
}
