//! The file tools in `rw` mounts and volumes: at the disk limit, with links, and in very deep trees.

use std::fs;

use tempfile::TempDir;
use wentle::{MountMode, Sandbox};

use crate::{builder, stdout};

const LIMIT: u64 = 2 << 20;

/// Leaves no room, not even for a name.
const FILL: &str =
    "{ cat /dev/zero >> /tmp/full; while echo -n > /tmp/$RANDOM$RANDOM; do :; done; } 2> /dev/null";

fn mounted(folder: &TempDir) -> Sandbox {
    builder().mount(folder.path(), "/workspace", MountMode::ReadWrite).disk(LIMIT).build().unwrap()
}

fn as_volume(folder: &TempDir, limit: u64) -> Sandbox {
    builder().volume(folder.path(), "/workspace").disk(limit).build().unwrap()
}

fn names(folder: &TempDir) -> Vec<String> {
    let entries = fs::read_dir(folder.path()).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// A folder with `f`, and several ways to turn its first line from `b` into `a`, or to move it.
async fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let script = "mkdir new; { echo a; seq 20000; } > new/f; ln -s f new/link; ln new/f new/twin
        (cd new; tar cf ../f.tar f; tar cf ../links.tar link; zip -q ../f.zip f; gzip < f > ../f.gz; rm twin)
        { echo b; seq 20000; } > f; ln -s g link; diff -u f new/f > f.diff; :";
    stdout(&mounted(&folder), script).await;
    folder
}

#[tokio::test]
async fn a_rewrite_that_does_not_grow_a_file_succeeds_at_the_limit() {
    let rewrites = [
        "sort -s -k 9 -o f new/f",
        "sort -r -o f f; sort -s -n -o f f; sed -i 1s/b/a/ f",
        "cat new/f > f",
        "exec 3> f; FILL; cat /dev/zero 2> /dev/null > other; cat new/f >&3",
        "rm f; cp new/f f",
        "cp new/f f",
        "cp --remove-destination new/f f",
        "install -m 644 new/f f",
        "tar xf f.tar; tar xf links.tar; [ -f link ]",
        "unzip -qo f.zip",
        "gunzip -fk f.gz",
        "patch -s f f.diff",
        "sed s,new/f,f, f.diff | git apply -p0",
        "chmod 444 f; sed -i 1s/b/a/ f; [ ! -w f ]",
        "awk -i inplace '{ sub(/b/, \"a\") } 1' f",
        "sed -i 1s/b/a/ f; iconv -f latin1 -t utf8 -o f f",
    ];
    for rewrite in rewrites {
        for kind in ["mount", "volume", "volume over its limit"] {
            let folder = project().await;
            let sandbox = match kind {
                "mount" => mounted(&folder),
                "volume" => as_volume(&folder, LIMIT),
                _ => as_volume(&folder, 100_000),
            };
            let before = names(&folder);
            let output =
                sandbox.run(&format!("FILL; {rewrite}; cmp f new/f").replace("FILL", FILL)).await.unwrap();
            let complaints = output.stderr_text().lines().filter(|line| !line.contains("other")).count();
            assert_eq!(
                (output.status.success(), complaints),
                (true, 0),
                "{rewrite}, in a {kind}: {}",
                output.stderr_text()
            );
            assert!(names(&folder).iter().all(|name| before.contains(name) || name == "other"), "{rewrite}");
        }
    }
}

#[tokio::test]
async fn a_file_is_whole_if_what_is_to_replace_it_cannot_be_made() {
    let attempts = [
        "ln -s /etc/hosts /tmp/l; mv /tmp/l f",
        "ln -s /etc/hosts /tmp/l; mv -b /tmp/l f",
        "ln -s /etc/hosts /tmp/l; cp -P /tmp/l f",
        "ln -s /etc/hosts /tmp/l; cp -Pb /tmp/l f",
        "mkfifo /tmp/p; mv /tmp/p f",
        "mkfifo /tmp/p; cp -R /tmp/p f",
        "ln -sf /etc/hosts f",
        "ln -sb /etc/hosts f",
        "cp -sf /etc/hosts f",
        "echo > /tmp/g; cp -lf /tmp/g f",
        "echo > /tmp/g; chmod 0 /tmp/g; mv /tmp/g f",
        "echo > /tmp/g; chmod 0 /tmp/g; install /tmp/g f",
        "(cd /tmp; ln -s /etc/hosts f; tar cf t f); tar xf /tmp/t",
        "(cd /tmp; mkfifo f; tar cf t f); tar xf /tmp/t",
        "(cd /tmp; ln -s /etc/hosts f; zip -qy z f); unzip -o /tmp/z",
        "head -c 5000 f.tar | tar x",
        "head -c 5000 f.gz > /tmp/cut; mv /tmp/cut f.gz; gunzip -f f.gz",
        "seq 50000 > /tmp/f; FILL; mv /tmp/f f",
        "seq 50000 > /tmp/f; FILL; install /tmp/f f",
        "seq 50000 > /tmp/f; FILL; tar cC /tmp f | tar x",
        "(cd /tmp; seq 50000 > f; zip -q z f); FILL; unzip -o /tmp/z",
        "seq 50000 | diff f - > /tmp/d; FILL; patch f /tmp/d",
        "FILL; sed -i p f",
        "FILL; sed -i.old s/b/a/ f",
        "FILL; awk -i inplace '1; 1' f",
        "FILL; iconv -t utf16 -o f f",
    ];
    for attempt in attempts {
        let folder = project().await;
        let state = || (names(&folder), fs::read(folder.path().join("f")).ok());
        let before = state();
        let output = mounted(&folder).run(&attempt.replace("FILL", FILL)).await.unwrap();
        assert!(!output.status.success() && !output.stderr.is_empty(), "{attempt}");
        assert!(state() == before, "{attempt}: {:?}, {}", names(&folder), output.stderr_text());
    }
}

#[tokio::test]
async fn contents_that_do_not_fit_leave_the_old_ones() {
    let folder = tempfile::tempdir().unwrap();
    let sandbox = mounted(&folder);
    for path in ["/workspace/f", "/tmp/f"] {
        let files = sandbox.files();
        files.write(path, "old").await.unwrap();
        assert!(files.write(path, vec![1; 2 * LIMIT as usize]).await.is_err());
        assert_eq!(files.read(path).await.unwrap(), b"old");
        files.write(path, "longer").await.unwrap();
        assert_eq!(files.read(path).await.unwrap(), b"longer");
    }
}

#[tokio::test]
async fn files_are_replaced_where_dot_files_are_hidden() {
    let folder = project().await;
    let sandbox =
        builder().mount(folder.path(), "/workspace", MountMode::ReadWrite).hide(".*").build().unwrap();
    stdout(&sandbox, "patch -s f f.diff && zip -q f.zip f.diff && cmp f new/f").await;
    assert!(!sandbox.run("mv f /tmp/f && mv /tmp/f .env").await.unwrap().status.success());
    stdout(&sandbox, "cmp /tmp/f new/f").await;
}

#[tokio::test]
async fn absolute_links_inside_a_mount_can_be_made_packed_and_moved() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"set -e; mkdir -p env/bin deep/er; echo text > x; ln -s "$PWD/x" env/bin/y
        tar cf /tmp/t env; rm -r env; tar xf /tmp/t
        mv env /tmp; mv /tmp/env deep; mv deep/env deep/er; cp -a deep/er/env copy
        readlink deep/er/env/bin/y; cat deep/er/env/bin/y copy/bin/y"#;
    assert_eq!(stdout(&mounted(&folder), script).await, "/workspace/x\ntext\ntext\n");
    assert_eq!(fs::read(folder.path().join("deep/er/env/bin/y")).unwrap(), b"text\n");
}

/// Makes `top`, with `parts` pieces of 2,000 bytes of path below it, each buried under the next by a rename.
fn bury(name: &str, parts: usize) -> String {
    let piece = vec![name; 2000 / (name.len() + 1)].join("/");
    format!(
        "set -e; mkdir top; echo text > top/file
        for i in $(seq {parts}); do mkdir -p new/{piece}; mv top new/{piece}; mv new top; done"
    )
}

#[tokio::test]
async fn a_tree_of_any_depth_can_be_removed() {
    let long = "d".repeat(199);
    for script in [bury(&long, 3), bury(&long, 30), bury("dir", 10)] {
        let folder = tempfile::tempdir().unwrap();
        stdout(&as_volume(&folder, 64 << 20), &script).await;
        let sandbox = as_volume(&folder, 100_000);
        assert!(sandbox.disk_used() > 100_000);
        stdout(&sandbox, "rm -rf top").await;
        assert_eq!((names(&folder), sandbox.disk_used()), (vec![], 0));
    }
    let folder = tempfile::tempdir().unwrap();
    let sandbox = mounted(&folder);
    stdout(&sandbox, &format!("{}; touch last; rm -r top last", bury(&long, 30))).await;
    stdout(&sandbox, &bury(&long, 30)).await;
    sandbox.files().remove_dir_all("top").await.unwrap();
    assert_eq!((names(&folder), sandbox.disk_used()), (vec![], 0));
}

#[tokio::test]
async fn a_deep_folder_can_be_entered_and_listed() {
    let folder = tempfile::tempdir().unwrap();
    let name = "d".repeat(199);
    let script = format!(
        "(for i in {{1..30}}; do mkdir {name}; cd {name}; done; echo text > f; ls; cat f); rm -rf d*"
    );
    assert_eq!(stdout(&mounted(&folder), &script).await, "f\ntext\n");
    assert!(names(&folder).is_empty());
}
