//! What the data folder keeps through releases, restarts, damage and changes of settings.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;
use wentle::MountMode;

use crate::harness::{Client, Setup, TestServer, eventually, output};
use crate::users::{BRIEF, ann_folder, entries, with_data};

/// A data folder, and a project to mount.
struct Folders {
    data: TempDir,
    project: TempDir,
}

impl Folders {
    fn new() -> Self {
        let [data, project] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        fs::create_dir(project.path().join("sub")).unwrap();
        fs::write(project.path().join("file"), "host\n").unwrap();
        Self { data, project }
    }

    /// With a view of the project at each of these paths.
    fn setup(&self, views: &[&str]) -> Setup {
        let mount = |setup: Setup, at: &&str| setup.mount(self.project.path(), at, MountMode::CopyOnWrite);
        views.iter().fold(with_data(self.data.path()), mount)
    }

    fn of_ann(&self, path: &str) -> PathBuf {
        ann_folder(self.data.path()).join(path)
    }

    async fn until_ann_is_released(&self) -> PathBuf {
        let file = self.data.path().join("released").join(self.of_ann("").file_name().unwrap());
        eventually(async || file.exists()).await;
        file
    }
}

/// Starts a server, runs a script as Ann, and stops.
async fn run_once(setup: Setup, script: &str) -> String {
    let server = setup.start().await;
    let output = server.user("ann").run(script).await;
    server.stop().await;
    output
}

/// The output of a script, and the reply's notes.
async fn run_noting(client: &Client, script: &str) -> (String, String) {
    let (status, reply) = client.post("/execute?wait=100", json!({ "command": script })).await;
    assert_eq!(status, 200, "{reply}");
    (output(&reply).replace('\r', ""), reply["notes"].to_string())
}

fn cut_short(file: &Path) -> Vec<u8> {
    let mut bytes = fs::read(file).unwrap();
    bytes.truncate(bytes.len() / 2);
    fs::write(file, &bytes).unwrap();
    bytes
}

#[tokio::test]
async fn version_1_opens_and_becomes_version_2() {
    let folders = Folders::new();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/data-version-1/.");
    assert!(Command::new("cp").args(["-RP", fixture]).arg(folders.data.path()).status().unwrap().success());
    for _ in 0..2 {
        assert_eq!(run_once(folders.setup(&[]), "cat link ~/.profile-note; ls /tmp").await, "work\ndot\n");
        assert_eq!(fs::read_to_string(folders.data.path().join("wentle-data-version")).unwrap(), "2\n");
    }
}

#[tokio::test]
async fn a_view_survives_a_restart_and_models_are_told_so() {
    let folders = Folders::new();
    let script = "echo ann >>file; rmdir sub; : >.wentle-draft-0123456789abcdef";
    run_once(folders.setup(&["/workspace"]), script).await;
    fs::write(folders.of_ann("views/.tmp123456"), "half a snapshot").unwrap();

    let server = folders.setup(&["/workspace"]).start().await;
    assert_eq!(server.user("ann").run("ls -1A; cat file").await, "file\nhost\nann\n");
    assert_eq!(server.user("bob").run("ls -1A; cat file").await, "file\nsub\nhost\n");
    assert_eq!(entries(&folders.of_ann("views")), [folders.of_ann("views/changes")]);
    assert!(server.get("/system").await.1.to_string().contains("your changes in /workspace are permanent"));
}

#[tokio::test]
async fn what_no_reply_vouches_for_is_saved_too() {
    let folders = Folders::new();
    let server = folders.setup(&["/workspace"]).start().await;
    let request = json!({ "command": "trap 'echo last >>file; exit' TERM; : >/tmp/up; read" });
    server.user("ann").post("/execute", request).await;
    server.user("ann").run("until [[ -e /tmp/up ]]; do sleep 0.01; done").await;
    server.stop().await;
    assert_eq!(run_once(folders.setup(&["/workspace"]), "cat file").await, "host\nlast\n");

    let server = folders.setup(&["/workspace"]).settings(|it| it.limits.idle = BRIEF).start().await;
    fs::remove_file(folders.of_ann("views/changes")).unwrap();
    server.user("ann").post("/execute", json!({ "command": "echo >new; read" })).await;
    eventually(async || folders.of_ann("views/changes").exists()).await;
}

#[tokio::test]
async fn a_user_with_changes_in_a_view_frees_its_place() {
    let folders = Folders::new();
    let setup = folders.setup(&["/workspace"]).settings(|it| (it.limits.idle, it.limits.users) = (BRIEF, 1));
    let server = setup.start().await;
    let [ann, bob] = ["ann", "bob"].map(|id| server.user(id));
    ann.run("echo ann | tee -a file /tmp/file").await;
    for client in [&bob, &ann] {
        eventually(async || client.get("/files/cwd").await.0 == 200).await;
    }
    assert_eq!(ann.run("cat file /tmp/file").await, "host\nann\nann\n");
}

#[tokio::test]
async fn a_change_that_cannot_be_saved_is_not_acknowledged() {
    let folders = Folders::new();
    let server = folders.setup(&["/workspace"]).start().await;
    let ann = server.user("ann");
    ann.run("true").await;
    fs::remove_dir_all(folders.of_ann("views")).unwrap();
    assert_eq!(ann.post("/files/write", json!({ "path": "new", "content": "text" })).await.0, 507);
    let (output, notes) = run_noting(&ann, "cat new").await;
    assert!(output == "text" && notes.contains("cannot save"), "{notes}");
    fs::create_dir(folders.of_ann("views")).unwrap();
    assert_eq!(run_noting(&ann, "true").await.1, "null");
}

#[tokio::test]
async fn changes_wait_for_a_mount_that_is_missing() {
    let folders = Folders::new();
    let both = || folders.setup(&["/mnt/a", "/mnt/b"]);
    run_once(both(), "echo a >/mnt/a/file; echo b >/mnt/b/file").await;
    let saved = fs::read(folders.of_ann("views/changes")).unwrap();
    assert_eq!(run_once(folders.setup(&[]), "ls /mnt; echo >new").await, "");
    assert_eq!(run_once(folders.setup(&["/mnt/b"]), "cat /mnt/*/file").await, "b\n");
    assert_eq!(run_once(both(), "cat /mnt/*/file").await, "a\nb\n");
    assert_eq!(entries(&folders.of_ann("set-aside")), [] as [PathBuf; 0]);

    run_once(folders.setup(&["/mnt/b"]), "echo more >>/mnt/b/file").await;
    assert_eq!(run_once(folders.setup(&["/mnt/b"]), "cat /mnt/b/file").await, "b\nmore\n");
    assert_eq!(fs::read(&entries(&folders.of_ann("set-aside"))[0]).unwrap(), saved);
}

#[tokio::test]
async fn changes_that_outgrow_a_smaller_disk_are_kept_and_cannot_grow() {
    let folders = Folders::new();
    run_once(folders.setup(&["/workspace"]), "head -c 4M /dev/urandom >big").await;
    let small = || folders.setup(&["/workspace"]).sandbox(|it| it.disk(1 << 20));
    let output =
        run_once(small(), "wc -c <big; ! head -c 1M /dev/zero >more 2>/dev/null && rm more big").await;
    assert_eq!(output, "4194304\n");
    assert_eq!(run_once(small(), "ls -1; ! head -c 2M /dev/zero >more 2>/dev/null").await, "file\nsub\n");
}

#[tokio::test]
async fn a_damaged_file_is_set_aside_and_costs_only_what_it_held() {
    let folders = Folders::new();
    let server = folders.setup(&["/workspace"]).settings(|it| it.limits.idle = BRIEF).start().await;
    let ann = server.user("ann");
    ann.run("echo ann | tee -a file ~/file /tmp/file").await;
    let mut damaged = vec![cut_short(&folders.until_ann_is_released().await)];
    let (output, notes) = run_noting(&ann, "cat file ~/file; ls /tmp").await;
    assert!(
        output == "host\nann\nann\n" && notes.contains("/tmp, could not be restored"),
        "{output} {notes}"
    );
    server.stop().await;

    damaged.insert(0, cut_short(&folders.of_ann("views/changes")));
    let server = folders.setup(&["/workspace"]).start().await;
    let (output, notes) = run_noting(&server.user("ann"), "cat file ~/file").await;
    assert!(output == "host\nann\n" && notes.contains("folders could not be restored"), "{output} {notes}");
    let mut kept = entries(&folders.of_ann("set-aside"));
    kept.sort();
    assert_eq!(Vec::from_iter(kept.iter().map(|file| fs::read(file).unwrap())), damaged);
}

#[tokio::test]
async fn nothing_of_a_users_stands_in_a_mounts_way() {
    let folders = Folders::new();
    run_once(folders.setup(&[]), "mkdir a; echo mine >a/ref; ln -s nowhere b; chmod 000 a .").await;
    let output =
        run_once(folders.setup(&["/workspace/a/ref", "/workspace/b/ref"]), "cat ?/ref/file a/ref.*").await;
    assert_eq!(output, "host\nhost\nmine\n");

    let nested = || folders.setup(&["/mnt/view", "/mnt/view/sub/inner"]);
    run_once(nested(), "cd /mnt/view; echo ann >file; chmod 000 sub .").await;
    assert_eq!(run_once(nested(), "cat /mnt/view/{,sub/inner/}file").await, "ann\nhost\n");
}

#[tokio::test]
async fn without_a_data_folder_only_a_sandbox_with_no_change_is_dropped() {
    let folders = Folders::new();
    for (change, check) in [("rm /home/user/given", "[[ ! -e ~/given ]]"), ("chmod 500 ~", "[[ ! -w ~ ]]")] {
        let setup = TestServer::setup().sandbox(|it| it.file("/home/user/given", "text", 0o644));
        let setup = setup.mount(folders.project.path(), "/workspace", MountMode::CopyOnWrite);
        let server = setup.settings(|it| (it.limits.idle, it.limits.users) = (BRIEF, 2)).start().await;
        server.user("ann").run(change).await;
        server.user("bob").run("ls -lR . ~; cat file ~/given >/dev/null").await;
        // Ann has been idle for longer than Bob, so she has been released when his place is free.
        eventually(async || server.user("cy").get("/files/cwd").await.0 == 200).await;
        server.user("ann").run(check).await;
    }
}
