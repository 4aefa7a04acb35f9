//! Forks and snapshots.

use wentle::{Error, Limit, MountMode, SnapshotFault};

use crate::sessions::ask;
use crate::{builder, sandbox, stdout};

#[tokio::test]
async fn a_fork_is_independent() {
    let original = sandbox();
    stdout(&original, "echo shared > a; echo gone > b").await;
    let fork = original.fork();
    stdout(&fork, "echo more >> a; rm b").await;
    stdout(&original, "echo new > c").await;
    assert_eq!(stdout(&original, "cat *").await, "shared\ngone\nnew\n");
    drop(original);
    assert_eq!(stdout(&fork, "cat *").await, "shared\nmore\n");
}

const SET_UP: &str = "mkdir project; cd project; echo data > file; chmod 640 file; touch -d @1000000000 file
    ln file hard; ln -s file soft; declare -A map=([key]='a b'); export NAME=value; greet() { echo \"hi $1\"; }";

async fn check_restored(path: &std::path::Path) {
    let restored = builder().restore(path).build().unwrap();
    let session = restored.session().await.unwrap();
    let script = r#"pwd; stat -c '%a %h %Y' hard; cat soft; greet "${map[key]}"; sh -c 'echo $NAME'"#;
    assert_eq!(ask(&session, script).await, "/workspace/project\n640 2 1000000000\ndata\nhi a b\nvalue\n");
}

#[tokio::test]
async fn a_snapshot_keeps_files_and_a_session() {
    let (folder, sandbox) = (tempfile::tempdir().unwrap(), sandbox());
    let (path, session) = (folder.path().join("state"), sandbox.session().await.unwrap());
    ask(&session, SET_UP).await;
    sandbox.snapshot(&path, Some(&session)).await.unwrap();
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    check_restored(&path).await;
}

#[tokio::test]
async fn a_split_snapshot_keeps_files_and_changes_little() {
    let split = |sandbox: &wentle::Sandbox| {
        let (mut tree, mut contents) = (Vec::new(), Vec::new());
        sandbox.write_split(&mut tree, &mut contents).map(|()| (tree, contents)).unwrap()
    };
    let restore = |mut tree: &[u8], mut contents: &[u8]| builder().build_from_split(&mut tree, &mut contents);
    let sandbox = sandbox();
    stdout(&sandbox, "mkdir -p d/{1..30}; for d in d/*; do echo $d > $d/f; done; ln d/9/f hard").await;
    let (tree, contents) = split(&sandbox);
    let restored = restore(&tree, &contents).unwrap();
    assert_eq!(stdout(&restored, "cat d/30/f hard; stat -c %h hard").await, "d/30\nd/9\n2\n");
    assert_eq!(split(&restored), (tree.clone(), contents.clone()));

    // This renumbers every directory in `d`.
    stdout(&sandbox, ": > a").await;
    assert!(split(&sandbox).0.ends_with(&tree[tree.len() - 1500..]));

    let longer = [&contents[..], b"x"].concat();
    for (contents, expected) in
        [(&contents[1..], SnapshotFault::Truncated), (&longer, SnapshotFault::Corrupt)]
    {
        assert!(matches!(restore(&tree, contents), Err(Error::Snapshot { fault, .. }) if fault == expected));
    }
}

/// Made from [`SET_UP`] by the first release. Never make it again: every later release must open these bytes.
#[tokio::test]
async fn the_version_1_fixture_opens() {
    check_restored(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/session-v1.snapshot").as_ref()).await;
}

#[tokio::test]
async fn a_views_changes_return_to_its_mount_or_are_dropped_on_request() {
    let (folder, host) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let cow = || builder().mount(host.path(), "/workspace", MountMode::CopyOnWrite);
    let (sandbox, path) = (cow().build().unwrap(), folder.path().join("state"));
    let before = sandbox.revision();
    stdout(&sandbox, "cat <<< 'no change'").await;
    assert_eq!(sandbox.revision(), before);
    stdout(&sandbox, "echo work > file; echo scratch > /tmp/file").await;
    assert!(sandbox.revision().files > before.files && sandbox.revision().views > before.views);

    sandbox.snapshot_changes(&path).await.unwrap();
    assert_eq!(stdout(&cow().restore(&path).build().unwrap(), "cat file; ls /tmp").await, "work\n");
    sandbox.snapshot(&path, None).await.unwrap();
    assert_eq!(stdout(&cow().restore(&path).build().unwrap(), "cat file /tmp/file").await, "work\nscratch\n");

    let error = builder().restore(&path).build().unwrap_err();
    assert_eq!(
        error.to_string(),
        "the snapshot has changes in /workspace, which is not mounted copy-on-write"
    );
    let without = builder().restore(&path).drop_unmounted_changes(true).build().unwrap();
    assert_eq!(stdout(&without, "ls; cat /tmp/file").await, "scratch\n");
}

#[tokio::test]
async fn limits_come_from_whoever_restores_and_damage_is_named() {
    let (folder, sandbox) = (tempfile::tempdir().unwrap(), sandbox());
    let path = folder.path().join("state");
    stdout(&sandbox, "head -c 3000000 /dev/urandom > big").await;
    sandbox.snapshot(&path, None).await.unwrap();
    let restored = builder().disk(4 << 20).restore(&path).build().unwrap();
    assert_eq!(restored.run("cat big > copy").await.unwrap().status.limit(), Some(Limit::Disk));
    assert!(matches!(
        builder().disk(1 << 20).restore(&path).build(),
        Err(Error::Snapshot { fault: SnapshotFault::TooLarge, .. })
    ));

    let whole = std::fs::read(&path).unwrap();
    std::fs::write(&path, &whole[..whole.len() / 2]).unwrap();
    let error = builder().restore(&path).build().unwrap_err();
    assert!(matches!(error, Error::Snapshot { fault: SnapshotFault::Truncated, .. }), "{error}");
}
