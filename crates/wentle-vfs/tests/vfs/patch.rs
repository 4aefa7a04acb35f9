//! Real `git apply` must turn a patch into what applying the changes gives.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use wentle_vfs::MountMode::CopyOnWrite;
use wentle_vfs::{ApplyOptions, Vfs};

use crate::support::{CREATE, Host, Paths};

fn git_apply(host: &Host, patch: &[u8], options: &[&str]) {
    fs::write(host.path("../patch"), patch).unwrap();
    host.git(&[&["apply", "../patch"], options].concat()).unwrap();
}

/// Files and links, with only the bits of the mode that git keeps.
fn as_git_sees(host: &Host) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let files = host.tree("").into_iter().filter(|(_, (mode, _))| mode & 0o100000 != 0);
    files.map(|(path, (mode, bytes))| (path, (mode & 0o170100, bytes))).collect()
}

fn check(prepare: impl Fn(&Host), change: impl FnOnce(&Vfs)) {
    let (mounted, patched) = (Host::with(&[]), Host::with(&[]));
    prepare(&mounted);
    prepare(&patched);
    let vfs = mounted.mounted(CopyOnWrite);
    change(&vfs);
    let mut patch = Vec::new();
    vfs.write_patch(&mut patch).unwrap();
    vfs.apply(ApplyOptions::default()).unwrap();
    git_apply(&patched, &patch, &[]);
    assert!(as_git_sees(&patched) == as_git_sees(&mounted), "{}", String::from_utf8_lossy(&patch));
}

#[test]
fn every_kind_of_change() {
    let noise = |seed| {
        let mut bytes = vec![0; 200_000];
        Rng::with_seed(seed).fill(&mut bytes);
        bytes
    };
    let prepare = |host: &Host| {
        for name in
            ["gone", "script", "both", "to-link", "to-dir", "emptied", "dir/a", "moved/b/c", "with space"]
        {
            host.write(name, "one\ntwo\n");
        }
        host.write("empty", "");
        host.write("binary", noise(1));
        host.write("binary-gone", "\0");
        host.ln_s("gone", "link");
        host.ln_s("gone", "to-file");
    };
    check(prepare, |vfs| {
        for name in ["gone", "empty", "binary-gone", "link", "to-link", "to-file", "to-dir", "dir/a"] {
            vfs.rm(&format!("/work/{name}")).unwrap();
        }
        vfs.rm_dir("/work/dir").unwrap();
        vfs.make_dir("/work/to-dir").unwrap();
        for name in
            ["both", "dir", "to-dir/a", "to-file", "with space", "tab\t\"quote\"\\\n", "größe ", " a b"]
        {
            vfs.write(&format!("/work/{name}"), "one\r\nno newline").unwrap();
        }
        for name in ["emptied", "new-empty", "new empty"] {
            vfs.write(&format!("/work/{name}"), "").unwrap();
        }
        vfs.user().open(&vfs.root(), b"/work/\xff", CREATE, 0o755).unwrap();
        vfs.write("/work/binary", noise(2)).unwrap();
        vfs.write("/work/new-binary", "a\0b").unwrap();
        vfs.ln_s("script", "/work/link").unwrap();
        vfs.ln_s("script", "/work/to-link").unwrap();
        vfs.set_mode("/work/script", 0o755).unwrap();
        vfs.set_mode("/work/both", 0o755).unwrap();
        vfs.mv("/work/moved", "/work/elsewhere").unwrap();
    });
}

#[test]
fn random_edits_of_text() {
    let mut rng = Rng::with_seed(7);
    let mut versions = Vec::new();
    for _ in 0..200 {
        let line = |rng: &mut Rng| format!("{}\n", "x".repeat(rng.usize(..12)));
        let before: Vec<_> = (0..rng.usize(..60)).map(|_| line(&mut rng)).collect();
        let mut after = before.clone();
        for _ in 0..rng.usize(..6) {
            let start = rng.usize(..=after.len());
            let end = after.len().min(start + rng.usize(..3));
            after.splice(start..end, (0..rng.usize(..3)).map(|_| line(&mut rng)).collect::<Vec<_>>());
        }
        versions
            .push([before, after].map(|lines| lines.concat() + if rng.u32(..4) == 0 { "end" } else { "" }));
    }
    check(
        |host| versions.iter().enumerate().for_each(|(n, [before, _])| host.write(&n.to_string(), before)),
        |vfs| {
            versions
                .iter()
                .enumerate()
                .for_each(|(n, [_, after])| vfs.write(&format!("/work/{n}"), after).unwrap())
        },
    );
}

#[test]
fn a_binary_patch_can_be_reversed() {
    let host = Host::with(&[("file", "\0old")]);
    let vfs = host.mounted(CopyOnWrite);
    vfs.write("/work/file", "\0new").unwrap();
    let mut patch = Vec::new();
    vfs.write_patch(&mut patch).unwrap();
    git_apply(&host, &patch, &[]);
    assert_eq!(host.read("file"), "\0new");
    git_apply(&host, &patch, &["--reverse"]);
    assert_eq!(host.read("file"), "\0old");
}

#[test]
fn git_data_and_hidden_files_are_reported_and_left_out() {
    let host = Host::with(&[(".git/config", ""), (".env", "secret"), ("file", "old\n")]);
    let mut vfs = host.mounted(CopyOnWrite);
    vfs.hide(".env").unwrap();
    for path in ["/work/.git/config", "/work/.env", "/work/file"] {
        vfs.write(path, "new\n").unwrap();
    }
    let mut patch = Vec::new();
    let report = vfs.write_patch(&mut patch).unwrap();
    let changes = report.left_out.into_iter().map(|it| it.change).chain(report.git_data);
    let omitted: Vec<_> = changes.map(|change| change.host_path).collect();
    assert_eq!(omitted, [host.path(".env"), host.path(".git/config")]);
    let expected = "diff --git a/file b/file
index 3367afdbbf91e638efe983616377c60477cc6612..3e757656cf36eca53338e520d134963a44f793f8 100644
--- a/file
+++ b/file
@@ -1 +1 @@
-old
+new
";
    assert_eq!(String::from_utf8(patch).unwrap(), expected);
}
