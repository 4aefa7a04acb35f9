//! Files from the host's side, and mounts.

use std::io::ErrorKind;
use std::path::Path;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use wentle::{ApplyOptions, ChangeKind, Error, FileKind, MountMode};

use crate::{builder, sandbox, stdout};

fn kind<T>(result: wentle::Result<T>) -> ErrorKind {
    std::io::Error::from(result.err().unwrap()).kind()
}

#[tokio::test]
async fn the_host_and_scripts_see_the_same_files() {
    let sandbox = sandbox();
    let files = sandbox.files();
    files.create_dir_all("a/b").await.unwrap();
    files.write("a/b/tool", "#!/bin/sh\necho ran > result; ln -s result link").await.unwrap();
    files.set_mode("a/b/tool", 0o755).await.unwrap();
    stdout(&sandbox, "a/b/tool").await;
    files.rename("link", "moved").await.unwrap();
    assert_eq!(files.read("moved").await.unwrap(), b"ran\n");
    assert_eq!(files.read_link("moved").await.unwrap(), Path::new("result"));
    assert_eq!(files.metadata("moved").await.unwrap().len, 4);
    files.remove_dir_all("a").await.unwrap();
    let entries = files.read_dir(".").await.unwrap();
    let entries: Vec<_> = entries.iter().map(|it| (it.name.to_str().unwrap(), it.metadata.kind)).collect();
    assert_eq!(entries, [("moved", FileKind::Symlink), ("result", FileKind::File)]);
}

#[tokio::test]
async fn failures_have_kinds() {
    let sandbox = builder().disk(1 << 20).build().unwrap();
    let files = sandbox.files();
    stdout(&sandbox, "truncate -s 1T sparse; mkfifo fifo").await;
    assert_eq!(kind(files.read("missing").await), ErrorKind::NotFound);
    assert_eq!(kind(files.write("/etc/passwd", "x").await), ErrorKind::PermissionDenied);
    assert_eq!(kind(files.read("/tmp").await), ErrorKind::IsADirectory);
    assert_eq!(kind(files.read("sparse").await), ErrorKind::FileTooLarge);
    assert_eq!(kind(files.read("fifo").await), ErrorKind::InvalidInput);
    assert_eq!(kind(files.write("big", vec![1; 2 << 20]).await), ErrorKind::StorageFull);
}

#[tokio::test]
async fn files_stream_both_ways() {
    let (sandbox, bytes) = (sandbox(), (0..1_000_000).map(|i| (i % 251) as u8).collect::<Vec<_>>());
    let mut writer = sandbox.files().create("big").await.unwrap();
    writer.write_all(&bytes).await.unwrap();
    writer.flush().await.unwrap();
    let mut back = Vec::new();
    sandbox.files().open("big").await.unwrap().read_to_end(&mut back).await.unwrap();
    assert!(back == bytes);
}

#[tokio::test]
async fn a_tree_travels_as_a_tar_archive() {
    let (from, to) = (sandbox(), sandbox());
    stdout(&from, "mkdir d; echo x > d/f; chmod 700 d/f; ln -s d/f l").await;
    to.import_tar("new/copy", from.export_tar(".").await.unwrap()).await.unwrap();
    assert_eq!(stdout(&to, "cd new/copy; cat l; stat -c %a d/f").await, "x\n700\n");
    assert!(matches!(to.import_tar(".", vec![7; 2000]).await, Err(Error::Utility { .. })));
}

#[tokio::test]
async fn changes_reach_the_host_only_when_applied() {
    let host = tempfile::tempdir().unwrap();
    let file = host.path().join("file");
    std::fs::write(&file, "old\n").unwrap();
    let cow = || builder().mount(host.path(), "/workspace", MountMode::CopyOnWrite).build().unwrap();
    let (first, second, hooks) = (cow(), cow(), cow());
    stdout(&first, "echo first > file").await;
    stdout(&second, "echo second, longer > file").await;
    stdout(&hooks, "mkdir .git; echo x > .git/config").await;

    let changes = first.changes().await.unwrap();
    assert!(
        matches!(&changes[..], [it] if it.kind == ChangeKind::Modified && it.path == Path::new("/workspace/file"))
    );
    assert_eq!(std::fs::read(&file).unwrap(), b"old\n");
    first.apply_changes(ApplyOptions::default()).await.unwrap();
    assert!(matches!(second.apply_changes(ApplyOptions::default()).await, Err(Error::Conflict(_))));
    assert_eq!(std::fs::read(&file).unwrap(), b"first\n");

    assert!(matches!(hooks.apply_changes(ApplyOptions::default()).await, Err(Error::GitData(_))));
    hooks.apply_changes(ApplyOptions::default().allow_git(true)).await.unwrap();
    assert!(host.path().join(".git/config").exists());
}

#[tokio::test]
async fn a_volume_counts_what_it_holds_and_hides_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old"), vec![0; 200_000]).unwrap();
    let sandbox = builder().volume(folder.path(), "/workspace").hide(".env").disk(100_000).build().unwrap();
    assert!(!sandbox.run("echo a > .env").await.unwrap().status.success());
    stdout(&sandbox, "rm old; echo a > .env").await;
    assert_eq!(std::fs::read(folder.path().join(".env")).unwrap(), b"a\n");
}
