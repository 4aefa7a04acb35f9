//! Keeping users apart, keeping their files, and releasing their sandboxes.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::future::join_all;
use serde_json::json;
use wentle::MountMode;

use crate::commands::Process;
use crate::harness::{Client, Setup, TestServer, eventually, output, refusal};

pub const BRIEF: Duration = Duration::from_millis(50);

pub fn with_data(folder: &Path) -> Setup {
    TestServer::setup().settings(|it| it.data_dir = Some(folder.into()))
}

pub fn ann_folder(data: &Path) -> PathBuf {
    data.join("users/ann.49915e0d7d4b402e3017d010bc1c0e83")
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Leaves a process running, and waits until the sandbox's release has killed it.
async fn abandon(client: &Client) {
    let process = Process::start(client, "sleep 1000").await;
    // Each look is a use, so the looks must be further apart than the limit.
    eventually(async || {
        tokio::time::sleep(4 * BRIEF).await;
        process.status("").await["exit_code"] == -9
    })
    .await;
}

#[tokio::test]
async fn a_process_belongs_to_its_user_and_session() {
    let server = TestServer::start().await;
    let owner = server.user("ann").session("1");
    let process = Process::start(&owner, "echo secret >file; echo up; read").await;
    process.until_it_says("up").await;
    let (path, missing) = (&process.path, refusal(404, "Process not found"));
    for other in [owner.user("bob"), owner.without("x-user-id"), owner.session("2"), server.user("ann")] {
        assert_eq!(other.get("/execute").await.1, json!([]));
        assert_eq!(other.get(&format!("{path}/status")).await, missing);
        assert_eq!(other.get(&format!("{path}/log")).await, missing);
        assert_eq!(other.post(&format!("{path}/input"), json!({ "input": "\n" })).await, missing);
        assert_eq!(other.delete(path).await, missing);
    }
    assert_eq!(server.user("bob").run("ls; kill -9 -1 2>/dev/null; true").await, "");
    assert_eq!(owner.session("2").run("cat file").await, "secret\n");
    assert_eq!(process.status("").await["status"], "running");
}

#[tokio::test]
async fn a_user_id_can_be_required() {
    let server = TestServer::setup().settings(|it| it.require_user = true).start().await;
    let reply = server.post("/execute", json!({ "command": "true" })).await;
    assert_eq!(reply, refusal(400, "X-User-Id is required in multi-user mode"));
    server.user("ann").run("true").await;
    assert_eq!(server.user(&"x".repeat(1025)).get("/execute").await.0, 400);
}

#[tokio::test]
async fn any_id_gets_a_folder_of_its_own_that_survives_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("data");
    let ids = ["", "default", "ann", "Ann", "..", "../../x", "/", "a/b", "a_b", "é", &"x".repeat(1024)];
    let server = with_data(&data).start().await;
    for (number, id) in ids.iter().enumerate() {
        server.user(id).run(&format!("echo {number} | tee -a work ~/dot /tmp/scratch")).await;
    }
    server.stop().await;
    assert_eq!((entries(folder.path()).len(), entries(&data.join("users")).len()), (1, ids.len()));
    let ann = ann_folder(&data);
    assert_eq!(
        ["workspace/work", "home/dot"].map(|it| fs::read_to_string(ann.join(it)).unwrap()),
        ["2\n"; 2]
    );

    let server = with_data(&data).start().await;
    for (number, id) in ids.iter().enumerate() {
        assert_eq!(server.user(id).run("cat work ~/dot; ls /tmp").await, format!("{number}\n{number}\n"));
    }
}

#[tokio::test]
async fn what_a_home_already_holds_counts_against_the_disk_limit() {
    let data = tempfile::tempdir().unwrap();
    let server = with_data(data.path()).start().await;
    server.run("head -c 2M /dev/zero >big").await;
    server.stop().await;
    let server = with_data(data.path()).sandbox(|it| it.disk(1 << 20).hide("big")).start().await;
    assert!(server.run("! echo x >~/more").await.contains("No space left"));
    server.run("rm big && echo x >~/more").await;
}

#[tokio::test]
async fn a_data_folder_is_refused_if_it_is_busy_newer_foreign_or_mounted() {
    let why = async |setup: Setup| setup.try_start().await.err().unwrap().to_string();
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("data");
    let server = with_data(&data).start().await;
    assert!(why(with_data(&data)).await.contains("another server is using it"));
    server.stop().await;
    for host in [folder.path(), &data.join("users")] {
        assert!(why(with_data(&data).mount(host, "/mnt", MountMode::ReadOnly)).await.contains("overlaps"));
    }
    fs::write(data.join("wentle-data-version"), "3\n").unwrap();
    assert!(why(with_data(&data)).await.contains("version \"3\""));
    fs::remove_file(data.join("wentle-data-version")).unwrap();
    assert!(why(with_data(&data)).await.contains("not Wentle's"));
}

#[tokio::test]
async fn a_release_keeps_files_in_memory_and_each_users_own_layer() {
    let [project, data] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    fs::write(project.path().join("file"), "host\n").unwrap();
    for setup in [TestServer::setup(), with_data(data.path())] {
        let setup = setup.mount(project.path(), "/workspace", MountMode::CopyOnWrite);
        let server =
            setup.settings(|it| (it.limits.idle, it.limits.abandoned) = (BRIEF, BRIEF)).start().await;
        let [ann, bob] = ["ann", "bob"].map(|id| server.user(id).session("chat"));
        ann.run("echo ann >>file").await;
        bob.run("echo a >/tmp/a; echo b >~/b").await;
        bob.post("/files/cwd", json!({ "path": "/tmp" })).await;
        for _ in 0..2 {
            tokio::join!(abandon(&ann), abandon(&bob));
        }
        assert_eq!(ann.run("cat file").await, "host\nann\n");
        assert_eq!(bob.run("cat /workspace/file a ~/b").await, "host\na\nb\n");
    }
    assert_eq!(fs::read_to_string(project.path().join("file")).unwrap(), "host\n");
}

#[tokio::test]
async fn a_released_sandbox_frees_its_place_but_a_busy_one_does_not() {
    let data = tempfile::tempdir().unwrap();
    let server =
        with_data(data.path()).settings(|it| (it.limits.idle, it.limits.users) = (BRIEF, 1)).start().await;
    let [ann, bob] = ["ann", "bob"].map(|id| server.user(id));
    let attempt =
        async |client: &Client| client.post("/execute?wait=100", json!({ "command": "cat /tmp/*" })).await;
    let process = Process::start(&ann, "read line; echo $line | tee /tmp/line").await;
    tokio::time::sleep(4 * BRIEF).await;
    assert_eq!(attempt(&bob).await, refusal(429, "Maximum number of users (1) reached"));
    process.send("kept\n").await;
    eventually(async || attempt(&bob).await.0 == 200).await;
    assert_eq!(output(&process.end().await), "kept\r\nkept\r\n");
    eventually(async || attempt(&ann).await.0 == 200).await;
    assert_eq!(ann.run("cat /tmp/line").await, "kept\n");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn requests_that_race_with_releases_lose_nothing() {
    let data = tempfile::tempdir().unwrap();
    let server =
        with_data(data.path()).settings(|it| it.limits.idle = Duration::from_millis(1)).start().await;
    for count in 1..=60 {
        assert_eq!(server.run("echo >>/tmp/count; wc -l </tmp/count").await, format!("{count}\n"));
        tokio::time::sleep(Duration::from_millis(count % 6)).await;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn two_hundred_users_lose_and_mix_up_nothing() {
    let server = TestServer::start().await;
    let users = (0..200).map(|user| {
        let client = server.user(&format!("user-{user}"));
        tokio::spawn(async move {
            let mut history = String::new();
            for turn in 0..50 {
                history += &format!("{user}€{turn}\n");
                assert_eq!(client.run(&format!("echo {user}€{turn} >>history; cat history")).await, history);
            }
            assert_eq!(client.get("/execute").await.1.as_array().unwrap().len(), 50);
        })
    });
    join_all(users).await.into_iter().for_each(Result::unwrap);
}
