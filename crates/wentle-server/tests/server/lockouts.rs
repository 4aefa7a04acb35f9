//! Whatever state a user's files are in, the user can still run a command.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::harness::{TestServer, eventually, output};
use crate::users::{ann_folder, with_data};

#[tokio::test]
async fn a_closed_directory_is_opened() {
    let data = tempfile::tempdir().unwrap();
    for setup in [TestServer::setup(), with_data(data.path())] {
        let server = setup.start().await;
        let chat = server.session("chat");
        chat.run("mkdir -p a/b; echo kept >a/b/file").await;
        chat.post("/files/cwd", json!({ "path": "a/b" })).await;
        for close in ["chmod -R 644 /workspace; true", "chmod 000 /workspace/a/b /workspace/a /workspace"] {
            chat.run(close).await;
            assert_eq!(chat.run("pwd; cat file").await, "/workspace/a/b\nkept\n");
        }
        server.run("chmod 000 .").await;
        assert_eq!(server.post("/api/terminals", json!({})).await.0, 200);
        server.run("chmod 000 .").await;
        assert!(server.bash("ls").await.ends_with("a\n"));
        server.run("chmod 000 .").await;
        assert!(server.text("exec_command", json!({ "cmd": "ls" })).await.ends_with("a\n"));
    }
}

#[tokio::test]
async fn a_command_never_starts_in_another_of_the_users_directories() {
    let server = TestServer::start().await;
    let chat = server.session("chat");
    chat.run("mkdir a").await;
    chat.post("/files/cwd", json!({ "path": "a" })).await;
    let cases = [
        ("rmdir a", "/workspace/a", "was missing or closed"),
        ("rmdir a; touch a", "/etc", "/workspace/a cannot be entered"),
        ("rm a; ln -s a a", "/etc", "/workspace/a cannot be entered"),
    ];
    for (script, directory, note) in cases {
        server.run(script).await;
        let (_, reply) = chat.post("/execute?wait=100", json!({ "command": "pwd" })).await;
        assert_eq!((output(&reply).trim(), &reply["cwd"]), (directory, &json!(directory)));
        assert!(reply["notes"][0].as_str().unwrap().contains(note), "{reply}");
    }
    chat.run("rm /workspace/a").await;
    assert_eq!(chat.run("pwd").await, "/workspace/a\n");
}

#[tokio::test]
async fn closed_folders_and_a_full_disk_survive_a_restart() {
    let data = tempfile::tempdir().unwrap();
    let start = async || with_data(data.path()).sandbox(|it| it.disk(1 << 20)).start().await;
    let server = start().await;
    let fill = "cat /dev/zero >a/b/big; for ((i = 0; ; i++)); do : >/tmp/$i || break; done";
    server.run(&format!("mkdir -p a/b; {fill}; chmod 000 a/b a ~ .")).await;
    assert_eq!(server.run("ls").await, "a\n");
    server.run("chmod 000 .").await;
    server.stop().await;
    start().await.run("chmod -R u+rwx . ~ && rm -r a && head -c 900K /dev/zero >~/new").await;
}

#[tokio::test]
async fn the_drafts_of_a_killed_server_are_removed_and_no_link_is_followed() {
    let [data, shared, outside] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let server = with_data(data.path()).start().await;
    server.user("ann").run("mkdir deep").await;
    server.stop().await;
    let deep = ann_folder(data.path()).join("workspace/deep");
    let drafts = [&deep, shared.path(), outside.path()].map(|it| it.join(".wentle-draft-0123456789abcdef"));
    for draft in &drafts {
        fs::File::create(draft).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    std::os::unix::fs::symlink(outside.path(), deep.join("link")).unwrap();
    fs::set_permissions(outside.path(), fs::Permissions::from_mode(0o300)).unwrap();

    let server =
        with_data(data.path()).mount(shared.path(), "/mnt", wentle::MountMode::ReadWrite).start().await;
    assert_eq!(server.user("ann").run("ls -A deep").await, "link\n");
    eventually(async || !drafts[1].exists()).await;
    assert!(drafts[2].exists());
    assert_eq!(outside.path().metadata().unwrap().permissions().mode() & 0o777, 0o300);
    fs::set_permissions(outside.path(), fs::Permissions::from_mode(0o700)).unwrap();
}

#[tokio::test]
async fn a_tree_too_deep_for_a_path_can_be_removed_after_a_restart() {
    let data = tempfile::tempdir().unwrap();
    let start = async || with_data(data.path()).sandbox(|it| it.disk(4 << 20)).start().await;
    let bury = "n=$(printf %0200d); for i in {1..30}; do mkdir up && mv top up/$n && mv up top || exit; done";
    let room = "head -c 3M /dev/zero >~/new && rm ~/new";
    for by_route in [false, true] {
        let server = start().await;
        server.run(&format!("mkdir top; head -c 2M /dev/zero >top/big; {bury}")).await;
        server.stop().await;

        let server = start().await;
        server.run(&format!("echo >small && ! {{ {room}; }}")).await;
        match by_route {
            true => assert_eq!(server.delete("/files/delete?path=top").await.0, 200),
            false => _ = server.run("rm -rf top").await,
        }
        server.run(room).await;
        server.stop().await;
    }
}

#[tokio::test]
async fn homes_take_any_link_and_it_leads_nowhere_on_the_host() {
    let [data, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let secret = outside.path().join("secret");
    fs::write(&secret, "secret").unwrap();
    let server = with_data(data.path()).start().await;
    let links =
        format!(r#"ln -s "$PWD/x" y; ln -s /workspace ~/work; ln -s {secret:?} out; ln -s ../../.. up"#);
    server.run(&format!("echo text >x; {links}")).await;
    server.stop().await;

    let server = with_data(data.path()).start().await;
    assert_eq!(
        server.run("cat y ~/work/y; ! cat out up/wentle-data-version 2>/dev/null").await,
        "text\ntext\n"
    );
    assert_eq!(server.get("/files/view?path=out").await.0, 404);
    assert_eq!(server.post("/files/write", json!({ "path": "out", "content": "mine" })).await.0, 400);
    assert_eq!(server.delete("/files/delete?path=out").await.0, 200);
    assert_eq!(fs::read_to_string(secret).unwrap(), "secret");
}
