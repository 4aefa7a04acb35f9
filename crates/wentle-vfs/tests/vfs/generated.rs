//! Bytecode, caches and virtual environments stay in a view, and nothing else does.

use wentle_vfs::MountMode::CopyOnWrite;
use wentle_vfs::{ApplyOptions, Generated, Vfs};

use crate::support::*;

const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n# A cache.\n";

fn add(vfs: &Vfs, files: &[(&str, &str)]) {
    for (path, text) in files {
        for (end, _) in path.match_indices('/') {
            _ = vfs.make_dir(&format!("/work/{}", &path[..end]));
        }
        vfs.write(&format!("/work/{path}"), text).unwrap();
    }
}

fn add_environment(vfs: &Vfs, top: &str) {
    for name in ["pyvenv.cfg", "bin/pip", "lib/site-packages/a/__pycache__/a.pyc"] {
        add(vfs, &[(&format!("{top}/{name}"), name)]);
    }
    vfs.ln_s("/usr/bin/tool", &format!("/work/{top}/bin/python")).unwrap();
}

fn name(guest_path: &[u8]) -> String {
    String::from_utf8_lossy(&guest_path["/work/".len()..]).into()
}

fn changes(vfs: &Vfs) -> Vec<String> {
    vfs.changes().iter().map(|change| name(&change.guest_path)).collect()
}

#[test]
fn they_are_named_but_are_no_changes() {
    let host = Host::with(&[("old/__pycache__/host.pyc", "")]);
    let vfs = host.mounted(CopyOnWrite);
    add_environment(&vfs, ".venv");
    add(&vfs, &[(".cache/CACHEDIR.TAG", TAG), (".cache/v/last", ""), ("old/__pycache__/a.pyc", "ours")]);
    add(&vfs, &[("new/a.py", ""), ("new/__pycache__/a.pyc", "")]);
    host.write("old/__pycache__/a.pyc", "the host's");
    assert_eq!(changes(&vfs), ["new", "new/a.py"]);

    let (patch, report) = export(&vfs);
    assert_eq!((patch.matches("diff --git").count(), report.left_out.len()), (1, 0));
    let generated = Vec::from_iter(report.generated.iter().map(|(dir, kind)| (name(&dir.guest_path), *kind)));
    let expected = [
        (".cache", Generated::Cache),
        (".venv", Generated::Environment),
        ("new/__pycache__", Generated::Bytecode),
        ("old/__pycache__", Generated::Bytecode),
    ];
    assert_eq!(generated, expected.map(|(path, kind)| (path.to_owned(), kind)));

    vfs.apply(ApplyOptions::default()).unwrap();
    assert_eq!((host.tree("").len(), changes(&vfs).len()), (6, 0));
    assert_eq!(vfs.read("/work/.venv/bin/pip").unwrap(), "bin/pip");
    assert_eq!(vfs.read("/work/new/__pycache__/a.pyc").unwrap(), "");
}

#[test]
fn what_only_looks_like_them_is_a_change() {
    let host = Host::with(&[("kept/file", "")]);
    let vfs = host.mounted(CopyOnWrite);
    add(
        &vfs,
        &[
            ("a/CACHEDIR.TAG", "notes"),
            ("b/pyvenv.cfg", ""),
            ("c/__pycache__", ""),
            ("kept/CACHEDIR.TAG", TAG),
        ],
    );
    add_environment(&vfs, "project");
    add(&vfs, &[("project/app.py", "")]);
    let files = ["a", "a/CACHEDIR.TAG", "b", "b/pyvenv.cfg", "c", "c/__pycache__", "kept/CACHEDIR.TAG"];
    assert_eq!(changes(&vfs), [&files[..], &["project", "project/app.py"]].concat());
}

#[test]
fn no_file_of_the_hosts_is_lost_in_them() {
    let files =
        [("__pycache__/a", "1"), ("__pycache__/b", "2"), ("data", "3"), ("fixture/CACHEDIR.TAG", TAG)];
    let host = Host::with(&files);
    let vfs = host.mounted(CopyOnWrite);
    add(
        &vfs,
        &[("__pycache__/a", "changed"), ("cache/CACHEDIR.TAG", &format!("{TAG}#")), ("cache/new", "4")],
    );
    vfs.rm("/work/__pycache__/b").unwrap();
    vfs.mv("/work/data", "/work/cache/data").unwrap();
    vfs.mv("/work/fixture", "/work/moved").unwrap();
    let expected = "__pycache__/a __pycache__/b cache cache/data data fixture fixture/CACHEDIR.TAG moved moved/CACHEDIR.TAG";
    assert_eq!(changes(&vfs).join(" "), expected);

    let mut snapshot = Vec::new();
    vfs.snapshot(b"", &mut snapshot).unwrap();
    let (mut restored, _) = Vfs::restore(&image_builder().build(), MIB, &snapshot[..]).unwrap();
    restored.mount(b"/work", &host.dir(""), CopyOnWrite).unwrap();
    assert_eq!(changes(&restored).join(" "), expected);

    add(&vfs, &[("cache/data", "edited")]);
    assert_eq!(changes(&vfs).join(" "), expected);
}
