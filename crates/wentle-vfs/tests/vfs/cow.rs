//! Listing and applying the changes of a `cow` mount.

use std::fs;

use wentle_abi::Errno;
use wentle_abi::fs::{OpenFlags, Timestamp};
use wentle_vfs::ChangeKind::{Added, Deleted, Modified};
use wentle_vfs::MountMode::CopyOnWrite;
use wentle_vfs::{ApplyOptions, ChangeError, ChangeKind, Obstacle, Vfs};

use crate::support::{CREATE, Host, MIB, Paths, contents, export};

fn assert_changes(vfs: &Vfs, expected: &[(&str, ChangeKind)]) {
    let changes = vfs.changes();
    let actual: Vec<_> =
        changes.iter().map(|it| (str::from_utf8(&it.guest_path).unwrap(), it.kind)).collect();
    assert_eq!(actual, expected);
}

/// Applying must fail, and leave the host as it was.
fn refusal(vfs: &Vfs, host: &Host) -> ChangeError {
    vfs.write("/work/0-innocent", "").unwrap();
    let before = host.tree("..");
    let error = vfs.apply(ApplyOptions::default()).unwrap_err();
    assert_eq!(host.tree(".."), before);
    error
}

#[test]
fn only_real_changes_are_listed() {
    let files = ["edited", "gone", "moved/file", "read", "rewritten", "script", "touched"];
    let host = Host::with(&files.map(|name| (name, "text")));
    let vfs = host.mounted(CopyOnWrite);
    vfs.read("/work/read").unwrap();
    assert_eq!(vfs.disk_used(), 0);

    vfs.write("/work/edited", "TEXT").unwrap();
    vfs.rm("/work/gone").unwrap();
    vfs.mv("/work/moved", "/work/new").unwrap();
    vfs.write("/work/temporary", "text").unwrap();
    vfs.mv("/work/temporary", "/work/rewritten").unwrap();
    vfs.set_mode("/work/script", 0o755).unwrap();
    vfs.user().set_times(&vfs.node("/work/touched").unwrap(), Timestamp::NOW, Timestamp::NOW).unwrap();
    assert_changes(
        &vfs,
        &[
            ("/work/edited", Modified),
            ("/work/gone", Deleted),
            ("/work/moved", Deleted),
            ("/work/moved/file", Deleted),
            ("/work/new", Added),
            ("/work/new/file", Added),
            ("/work/script", Modified),
        ],
    );
}

#[test]
fn a_reader_sees_what_is_written_after_it_opened() {
    let host = Host::with(&[("log", "one")]);
    let vfs = host.mounted(CopyOnWrite);
    let reader = vfs.file("/work/log", OpenFlags::READ).unwrap();
    let ino = reader.stat().unwrap().ino;
    vfs.file("/work/log", OpenFlags::WRITE).unwrap().append(b" two").unwrap();
    assert_eq!((contents(&reader), vfs.lstat("/work/log").unwrap().ino), ("one two".into(), ino));
}

#[test]
fn a_change_on_both_sides_is_a_conflict() {
    type Case = (&'static str, fn(&Vfs), fn(&Host));
    let edit = |vfs: &Vfs| vfs.write("/work/dir/file", "guest").unwrap();
    let add = |vfs: &Vfs| vfs.write("/work/dir/new", "guest").unwrap();
    let remove = |vfs: &Vfs| vfs.rm("/work/dir/file").and_then(|()| vfs.rm_dir("/work/dir")).unwrap();
    let cases: [Case; 5] = [
        ("dir/file", edit, |host| host.write("dir/file", "the host's")),
        ("dir/file", edit, |host| fs::remove_file(host.path("dir/file")).unwrap()),
        ("dir/file", remove, |host| host.write("dir/file", "the host's")),
        ("dir/new", add, |host| host.write("dir/new", "the host's")),
        ("dir/new", add, |host| {
            fs::remove_dir_all(host.path("dir")).unwrap();
            host.ln_s("../outside", "dir");
        }),
    ];
    for (path, in_guest, on_host) in cases {
        let host = Host::with(&[("dir/file", "original")]);
        let vfs = host.mounted(CopyOnWrite);
        in_guest(&vfs);
        on_host(&host);
        assert!(matches!(refusal(&vfs, &host), ChangeError::Conflict(at) if at == host.path(path)), "{path}");
    }
}

#[test]
fn a_change_between_the_guests_read_and_write_is_a_conflict() {
    let host = Host::with(&[("file", "original")]);
    let vfs = host.mounted(CopyOnWrite);
    let text = vfs.read("/work/file").unwrap();
    host.await_tick();
    host.write("file", "the host's");
    vfs.write("/work/file", text.to_uppercase()).unwrap();
    assert!(matches!(refusal(&vfs, &host), ChangeError::Conflict(_)));
}

#[test]
fn the_hosts_other_changes_survive_and_show() {
    let host = Host::with(&[("dir/ours", ""), ("dir/theirs", "")]);
    let vfs = host.mounted(CopyOnWrite);
    vfs.write("/work/dir/ours", "guest").unwrap();
    host.write("dir/theirs", "host");
    host.write("dir/added", "host");
    vfs.apply(ApplyOptions::default()).unwrap();
    assert_eq!(
        ["dir/ours", "dir/theirs", "dir/added"].map(|path| host.read(path)),
        ["guest", "host", "host"]
    );
    assert_eq!(vfs.disk_used(), 0);

    host.write("dir/ours", "later");
    assert_eq!(vfs.read("/work/dir/ours").unwrap(), "later");
    assert_changes(&vfs, &[]);
}

#[test]
fn git_data_needs_permission() {
    for dir in [".git", "sub/.git", ".GIT", ".git.", "git~1", ".g\u{200c}it"] {
        let host = Host::with(&[(&format!("{dir}/config"), "")]);
        let vfs = host.mounted(CopyOnWrite);
        vfs.write(&format!("/work/{dir}/config"), "changed").unwrap();
        assert!(matches!(refusal(&vfs, &host), ChangeError::GitData(_)), "{dir}");
        vfs.apply(ApplyOptions { allow_git: true }).unwrap();
        assert_eq!(host.read(&format!("{dir}/config")), "changed");
    }
}

#[test]
fn hidden_and_denied_paths_are_never_applied() {
    let guests: [fn(&Vfs); 4] = [
        |vfs| vfs.write("/work/app/.env", "planted").unwrap(),
        |vfs| vfs.make_dir("/work/home/cache").unwrap(),
        |vfs| vfs.rm_dir("/work/home").and_then(|()| vfs.ln_s("app", "/work/home")).unwrap(),
        |vfs| vfs.mv("/work/app", "/work/moved").and_then(|()| vfs.write("/work/app", "")).unwrap(),
    ];
    for guest in guests {
        let host = Host::with(&[("app/.env", "secret")]);
        fs::create_dir(host.path("home")).unwrap();
        let mut vfs = host.mounted(CopyOnWrite);
        vfs.hide(".env").unwrap();
        vfs.deny(&host.path("home/cache"));
        guest(&vfs);
        assert!(matches!(refusal(&vfs, &host), ChangeError::Hidden(_)));
    }
}

#[test]
fn hidden_files_stay_behind_when_their_folder_moves() {
    let host = Host::with(&[("app/deep/.env", "secret"), ("app/code", "code")]);
    let mut vfs = host.mounted(CopyOnWrite);
    vfs.hide(".env").unwrap();
    vfs.mv("/work/app", "/work/moved").unwrap();
    vfs.apply(ApplyOptions::default()).unwrap();
    assert_eq!([host.read("app/deep/.env"), host.read("moved/code")], ["secret", "code"]);
    assert!(!host.path("moved/deep/.env").exists() && !host.path("app/code").exists());
}

#[test]
fn outward_links_and_set_id_bits_do_not_reach_the_host() {
    let host = Host::with(&[]);
    let vfs = host.mounted(CopyOnWrite);
    vfs.user().open(&vfs.root(), b"/work/tool", CREATE, 0o6755).unwrap();
    vfs.ln_s("../outside", "/work/link").unwrap();
    assert!(matches!(refusal(&vfs, &host), ChangeError::OutwardLink(_)));
    vfs.rm("/work/link").unwrap();
    vfs.apply(ApplyOptions::default()).unwrap();
    assert_eq!(host.mode("tool"), 0o755);
}

#[test]
fn holes_and_hard_links_do_not_multiply_past_the_limit() {
    let guests: [fn(&Vfs); 2] = [
        |vfs| vfs.file("/work/sparse", CREATE).unwrap().set_len(1 << 40).unwrap(),
        |vfs| (0..20).for_each(|n| vfs.ln("/work/file", &format!("/work/{n}")).unwrap()),
    ];
    for guest in guests {
        let host = Host::with(&[("file", &"x".repeat(100_000))]);
        let vfs = host.mounted_with_limit(CopyOnWrite, MIB);
        guest(&vfs);
        assert!(matches!(refusal(&vfs, &host), ChangeError::TooLarge(MIB)));
        let (patch, report) = export(&vfs);
        assert!(patch.contains("0-innocent") && patch.len() < 2 * MIB as usize);
        assert!(
            !report.left_out.is_empty() && report.left_out.iter().all(|it| it.obstacle == Obstacle::TooLarge)
        );
    }
}

#[test]
fn a_failure_halfway_undoes_what_was_applied() {
    let host = Host::with(&[("a/edited", "old"), ("a/gone", "old"), ("a/script", "old"), ("z/file", "old")]);
    let other = Host::with(&[]);
    let mut vfs = host.mounted(CopyOnWrite);
    // Both mounts add one file to one folder, in which the second finds a folder by then.
    for (point, inner) in [("/tmp/one", Some("/tmp/one/new/file")), ("/tmp/two", None)] {
        vfs.mount(point.as_bytes(), &other.dir(""), CopyOnWrite).unwrap();
        match inner {
            Some(file) => vfs.make_dir("/tmp/one/new").and_then(|()| vfs.write(file, "")).unwrap(),
            None => vfs.write("/tmp/two/new", "").unwrap(),
        }
    }
    vfs.write("/work/a/edited", "new").unwrap();
    vfs.rm("/work/a/gone").unwrap();
    vfs.set_mode("/work/a/script", 0o755).unwrap();
    vfs.mv("/work/z", "/work/moved").unwrap();
    let changes = vfs.changes();
    assert!(matches!(refusal(&vfs, &host), ChangeError::Host { errno: Errno::EISDIR, .. }));
    assert!(other.tree("").is_empty());
    assert_eq!(vfs.changes()[1..], changes);
}

#[test]
fn drafts_that_a_killed_process_left_are_removed() {
    let stale = "dir/.wentle-0123456789abcdef-7";
    let host = Host::with(&[(stale, ""), ("dir/.wentle-notes", "")]);
    let vfs = host.mounted(CopyOnWrite);
    vfs.write("/work/dir/new", "").unwrap();
    vfs.apply(ApplyOptions::default()).unwrap();
    assert_eq!(vfs.ls("/work/dir"), [".wentle-notes", "new"]);
}

#[test]
fn a_move_that_does_not_fit_changes_nothing() {
    let host = Host::with(&[("dir/a", "small"), ("dir/z", &"x".repeat(2 * MIB as usize))]);
    let vfs = host.mounted_with_limit(CopyOnWrite, MIB);
    assert_eq!(vfs.mv("/work/dir", "/work/moved"), Err(Errno::ENOSPC));
    assert_eq!((vfs.ls("/work/dir"), vfs.disk_used()), (vec!["a".into(), "z".into()], 0));
    vfs.rm("/work/dir/z").unwrap();
    vfs.set_mode("/work/dir/a", 0o644).unwrap();
    assert_changes(&vfs, &[("/work/dir/z", Deleted)]);
}
