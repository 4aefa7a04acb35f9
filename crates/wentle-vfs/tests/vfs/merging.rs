//! A view and its host folder both change, and patches are applied behind the view's back.

use std::fs;

use wentle_abi::fs::OpenFlags;
use wentle_vfs::MountMode::CopyOnWrite;
use wentle_vfs::{ApplyOptions, Lookup, Obstacle, Vfs};

use crate::support::{CREATE, Host, MIB, Paths, export, sandbox};

const TEXT: &str = "1\n2\n3\n4\n5\n";

fn start(files: &[&str]) -> (Host, Vfs) {
    let host = Host::with(&Vec::from_iter(files.iter().map(|name| (*name, TEXT))));
    host.commit();
    let vfs = host.mounted(CopyOnWrite);
    host.await_tick();
    (host, vfs)
}

fn edit(vfs: &Vfs, name: &str, from: &str, to: &str) {
    let path = format!("/work/{name}");
    vfs.write(&path, vfs.read(&path).unwrap().replace(from, to)).unwrap();
}

fn edit_on_host(host: &Host, name: &str, from: &str, to: &str) {
    host.write(name, host.read(name).replace(from, to));
}

/// Applies a patch that leaves nothing out.
fn hand_over(vfs: &Vfs, host: &Host) {
    let (patch, report) = export(vfs);
    assert!(report.left_out.is_empty(), "{report:?}");
    host.apply(&patch).unwrap();
}

fn left_out(vfs: &Vfs) -> Vec<(String, Obstacle)> {
    let report = export(vfs).1;
    report
        .left_out
        .into_iter()
        .map(|it| (String::from_utf8(it.change.guest_path).unwrap(), it.obstacle))
        .collect()
}

#[test]
fn both_sides_edits_of_one_file_survive() {
    for uses_patch in [true, false] {
        let (host, vfs) = start(&["edited", "rewritten", "script"]);
        edit(&vfs, "edited", "1", "guest");
        edit(&vfs, "rewritten", "no match", "");
        vfs.set_mode("/work/script", 0o755).unwrap();
        ["edited", "rewritten", "script"].iter().for_each(|name| edit_on_host(&host, name, "5", "host"));
        if uses_patch {
            hand_over(&vfs, &host)
        } else {
            drop(vfs.apply(ApplyOptions::default()).unwrap())
        }

        assert_eq!(host.read("edited"), "guest\n2\n3\n4\nhost\n");
        assert_eq!([host.read("rewritten"), host.read("script")], ["1\n2\n3\n4\nhost\n"; 2]);
        assert_eq!(host.mode("script") & 0o100, 0o100);
        assert_eq!(vfs.changes(), []);
        assert_eq!(vfs.read("/work/edited").unwrap(), host.read("edited"));
    }
}

#[test]
fn the_owner_applies_commits_and_edits_and_the_sandbox_carries_on() {
    let (host, vfs) = start(&["file"]);
    let mut expected = TEXT.to_owned();
    for round in 0..3 {
        for name in ["/work/file", "/work/new"] {
            let file = vfs.file(name, OpenFlags::WRITE | OpenFlags::CREATE).unwrap();
            file.append(format!("guest {round}\n").as_bytes()).unwrap();
        }
        hand_over(&vfs, &host);
        host.commit();
        ["file", "new"]
            .iter()
            .for_each(|name| host.write(name, host.read(name) + &format!("host {round}\n")));
        expected += &format!("guest {round}\nhost {round}\n");
        assert_eq!(export(&vfs).0, "");
        assert_eq!([host.read("file"), vfs.read("/work/file").unwrap()], [expected.as_str(); 2]);
        assert_eq!(vfs.read("/work/new").unwrap(), expected[TEXT.len()..]);
    }
}

#[test]
fn what_was_applied_can_be_changed_again_by_either_side() {
    let (host, vfs) = start(&["by-guest", "by-host", "undone-by-guest", "undone-by-host"]);
    let names = ["by-guest", "by-host", "undone-by-guest", "undone-by-host"];
    names.iter().for_each(|name| edit(&vfs, name, "3", "first"));
    vfs.make_dir("/work/dir").and_then(|()| vfs.write("/work/dir/new", "text")).unwrap();
    hand_over(&vfs, &host);
    host.commit();

    edit(&vfs, "by-guest", "first", "second");
    edit(&vfs, "undone-by-guest", "first", "3");
    vfs.rm("/work/dir/new").and_then(|()| vfs.rm_dir("/work/dir")).unwrap();
    edit_on_host(&host, "by-host", "first", "second");
    edit_on_host(&host, "undone-by-host", "first", "3");
    hand_over(&vfs, &host);
    let second = TEXT.replace('3', "second");
    assert_eq!(names.map(|name| host.read(name)), [&second, &second, TEXT, TEXT]);
    assert!(!host.path("dir").exists() && vfs.changes().is_empty());
}

#[test]
fn a_line_that_the_owner_took_out_of_an_applied_patch_does_not_return() {
    let (host, vfs) = start(&[]);
    vfs.write("/work/new", TEXT).unwrap();
    hand_over(&vfs, &host);
    edit_on_host(&host, "new", "3\n", "");
    assert_eq!(left_out(&vfs), [("/work/new".into(), Obstacle::Conflict)]);
}

#[test]
fn removing_a_new_file_that_the_owner_has_taken_and_changed_is_a_conflict() {
    let (host, vfs) = start(&[]);
    vfs.write("/work/new", TEXT).unwrap();
    hand_over(&vfs, &host);
    edit_on_host(&host, "new", "3", "host");
    vfs.rm("/work/new").unwrap();
    assert_eq!(left_out(&vfs), [("/work/new".into(), Obstacle::Conflict)]);
}

#[test]
fn a_committed_patch_is_not_mistaken_for_an_earlier_one_that_the_owners_edit_resembles() {
    let (host, vfs) = start(&["file"]);
    edit(&vfs, "file", "1", "first");
    export(&vfs);
    edit(&vfs, "file", "5", "second");
    hand_over(&vfs, &host);
    host.commit();
    edit_on_host(&host, "file", "second", "5");
    host.commit();
    assert_eq!((export(&vfs).0, vfs.changes()), (String::new(), vec![]));
}

#[test]
fn the_owners_commit_of_a_file_does_not_take_a_change_of_its_mode() {
    let (host, vfs) = start(&["script"]);
    edit_on_host(&host, "script", "1", "uncommitted");
    vfs.set_mode("/work/script", 0o755).unwrap();
    export(&vfs);
    host.commit();
    assert!(export(&vfs).0.contains("new mode 100755"));
}

#[test]
fn going_back_to_the_committed_text_is_not_mistaken_for_an_applied_patch() {
    let (host, vfs) = start(&["file"]);
    edit_on_host(&host, "file", "3", "uncommitted");
    edit(&vfs, "file", "uncommitted", "3");
    let patch = export(&vfs).0;
    host.write("twin", TEXT);
    host.git(&["add", "twin"]).unwrap();
    assert!(patch.contains("-uncommitted") && export(&vfs).0 == patch);
}

#[test]
fn an_earlier_patch_may_be_the_one_that_is_applied() {
    let (host, vfs) = start(&["file"]);
    edit(&vfs, "file", "3\n", "3\nkept\ndropped\n");
    let earlier = export(&vfs).0;
    edit(&vfs, "file", "dropped\n", "");
    export(&vfs);
    host.apply(&earlier).unwrap();
    edit_on_host(&host, "file", "1", "host");
    hand_over(&vfs, &host);
    assert_eq!(host.read("file"), "host\n2\n3\nkept\n4\n5\n");
}

#[test]
fn a_file_that_is_rewritten_from_memory_keeps_the_owners_edit() {
    let (host, vfs) = start(&["file"]);
    edit(&vfs, "file", "1", "first");
    hand_over(&vfs, &host);
    export(&vfs);
    host.await_tick();
    edit_on_host(&host, "file", "5", "host");
    vfs.write("/work/file", TEXT.replace('1', "second")).unwrap();
    hand_over(&vfs, &host);
    assert_eq!(host.read("file"), "second\n2\n3\n4\nhost\n");
}

#[test]
fn only_a_version_that_the_sandbox_has_read_can_be_overwritten() {
    let (host, vfs) = start(&["read", "removed", "unread"]);
    ["read", "removed", "unread"].iter().for_each(|name| host.write(name, "the host's"));
    edit(&vfs, "read", "host", "guest");
    vfs.rm("/work/removed").unwrap();
    vfs.write("/work/unread", "the guest's").unwrap();
    assert_eq!(
        left_out(&vfs),
        ["/work/removed", "/work/unread"].map(|path| (path.into(), Obstacle::Conflict))
    );
}

#[test]
fn a_conflict_costs_one_file_and_ends_when_the_sandbox_takes_the_hosts() {
    let (host, vfs) = start(&["both", "other"]);
    ["both", "other"].iter().for_each(|name| edit(&vfs, name, "3", "guest"));
    edit_on_host(&host, "both", "3", "host");
    let (patch, report) = export(&vfs);
    host.apply(&patch).unwrap();
    assert_eq!(
        [host.read("both"), host.read("other")],
        ["host", "guest"].map(|word| TEXT.replace('3', word))
    );

    let [conflict] = &report.left_out[..] else { panic!("{report:?}") };
    let [ours, theirs] =
        [&conflict.contents, &conflict.host_contents].map(|it| it.as_ref().unwrap().to_vec(99).unwrap());
    assert_eq!((conflict.obstacle, ours), (Obstacle::Conflict, TEXT.replace('3', "guest").into_bytes()));
    vfs.write("/work/both", theirs).unwrap();
    assert_eq!(vfs.changes(), []);
    edit(&vfs, "both", "host", "agreed");
    hand_over(&vfs, &host);
    assert_eq!(host.read("both"), TEXT.replace('3', "agreed"));
}

#[test]
fn what_was_moved_or_given_a_mode_needs_the_hosts_copy_no_more() {
    let (host, vfs) = start(&["a", "dir/deep/b", "script"]);
    vfs.mv("/work/a", "/work/a2").unwrap();
    vfs.mv("/work/dir", "/work/dir2").unwrap();
    vfs.set_mode("/work/script", 0o755).unwrap();
    ["a", "script"].iter().for_each(|name| fs::remove_file(host.path(name)).unwrap());
    fs::remove_dir_all(host.path("dir")).unwrap();

    assert_eq!(
        ["a2", "dir2/deep/b", "script"].map(|name| vfs.read(&format!("/work/{name}")).unwrap()),
        [TEXT; 3]
    );
    host.apply(&export(&vfs).0).unwrap();
    assert_eq!([host.read("a2"), host.read("dir2/deep/b")], [TEXT; 2]);
    assert_eq!(left_out(&vfs), [("/work/script".into(), Obstacle::Conflict)]);
}

#[test]
fn a_moved_file_stays_apart_from_what_takes_its_name() {
    let (host, vfs) = start(&["c", "d"]);
    vfs.mv("/work/c", "/work/c.bak").and_then(|()| vfs.write("/work/c", "new")).unwrap();
    vfs.mv("/work/d", "/work/d.bak").unwrap();
    let _open = vfs.file("/work/d.bak", OpenFlags::READ).unwrap();
    hand_over(&vfs, &host);
    assert_eq!(vfs.read("/work/c.bak").unwrap(), TEXT);
    assert_eq!(vfs.changes(), []);
    host.write("d", "again");
    assert_eq!(
        ["c", "c.bak", "d", "d.bak"].map(|name| vfs.read(&format!("/work/{name}")).unwrap()),
        ["new", TEXT, "again", TEXT]
    );
}

#[test]
fn the_owners_new_file_keeps_a_removed_folder() {
    let (host, vfs) = start(&["dir/file"]);
    vfs.rm("/work/dir/file").and_then(|()| vfs.rm_dir("/work/dir")).unwrap();
    host.write("dir/new", "the host's");
    vfs.apply(ApplyOptions::default()).unwrap();
    assert_eq!((vfs.changes(), vfs.ls("/work/dir")), (vec![], vec!["new".into()]));
}

#[test]
fn a_file_that_no_patch_can_hold_costs_only_itself() {
    let (host, vfs) = start(&["a"]);
    host.write(".gitattributes", "*.bin filter=lfs\n");
    edit(&vfs, "a", "1", "guest");
    vfs.file("/work/huge", CREATE).unwrap().set_len(2 << 30).unwrap();
    vfs.write("/work/filtered.bin", "raw").unwrap();
    vfs.ln_s("a", "/work/.gitmodules").unwrap();
    let (mut dir, name) = (vfs.node("/work").unwrap(), [b'd'; 255]);
    for _ in 0..20 {
        vfs.user().mkdir(&dir, &name, 0o755).unwrap();
        let Ok(Lookup::Node(inner)) = vfs.user().lookup(&dir, &name, false) else { panic!() };
        dir = inner;
    }
    let obstacles = Vec::from_iter(left_out(&vfs).into_iter().map(|(_, obstacle)| obstacle));
    assert_eq!(
        obstacles,
        [Obstacle::Refused, Obstacle::PathTooLong, Obstacle::Converted, Obstacle::TooLarge]
    );
    host.apply(&export(&vfs).0).unwrap();
    assert_eq!(host.read("a"), TEXT.replace('1', "guest"));
}

#[test]
fn a_patch_applies_from_a_subfolder_and_over_gits_conversions() {
    let host = Host::with(&[(".gitattributes", "pkg/id ident\n*.bat eol=crlf\n"), ("pkg/id", "$Id$\nold\n")]);
    host.commit();
    fs::remove_file(host.path("pkg/id")).unwrap();
    host.git(&["checkout", "pkg/id"]).unwrap();
    let mut vfs = sandbox(MIB);
    vfs.mount(b"/work", &host.dir("pkg"), CopyOnWrite).unwrap();
    edit(&vfs, "id", "old", "new");
    vfs.write("/work/run.bat", "one\ntwo\n").unwrap();

    fs::write(host.path("../patch"), export(&vfs).0).unwrap();
    host.git(&["-C", "pkg", "apply", "../../patch"]).unwrap();
    assert!(host.read("pkg/id").starts_with("$Id: ") && host.read("pkg/id").ends_with(" $\nnew\n"));
    assert_eq!((host.read("pkg/run.bat"), vfs.changes()), ("one\r\ntwo\r\n".into(), vec![]));
}

#[test]
fn an_absolute_link_within_the_view_works_on_the_host() {
    let (host, vfs) = start(&["dir/file"]);
    vfs.ln_s("/work/dir/file", "/work/dir/link").unwrap();
    hand_over(&vfs, &host);
    assert_eq!((host.read("dir/link"), vfs.changes()), (TEXT.into(), vec![]));
}

#[test]
fn without_room_for_a_base_an_edit_on_both_sides_is_a_conflict_and_no_other() {
    let text = TEXT.repeat(40_000);
    let host = Host::with(&[("both", &text), ("rewritten", &text)]);
    let vfs = host.mounted_with_limit(CopyOnWrite, MIB);
    vfs.write("/work/both", format!("guest\n{text}")).unwrap();
    vfs.write("/work/rewritten", &text).unwrap();
    ["both", "rewritten"].iter().for_each(|name| host.write(name, format!("{text}host\n")));
    assert_eq!(left_out(&vfs), [("/work/both".into(), Obstacle::Conflict)]);
    assert!(vfs.read("/work/rewritten").unwrap().ends_with("host\n"));
}

#[test]
fn the_stamp_changes_with_either_side_and_then_rests() {
    let (host, vfs) = start(&["file", "other"]);
    let mut stamps = vec![vfs.patch_stamp()];
    edit(&vfs, "file", "1", "guest");
    export(&vfs);
    stamps.push(vfs.patch_stamp());
    edit_on_host(&host, "file", "5", "host");
    stamps.push(vfs.patch_stamp());
    assert!(stamps[0] != stamps[1] && stamps[1] != stamps[2]);

    export(&vfs);
    host.write("other", "no concern of the view's");
    assert_eq!(vfs.patch_stamp(), stamps[2]);
}
