//! `show_changes`.

use std::fs;

use serde_json::json;
use wentle::MountMode;

use crate::harness::TestServer;

#[tokio::test]
async fn conflicts_commits_and_files_are_listed_before_the_patch() {
    let host = tempfile::tempdir().unwrap();
    for name in ["both", "edited", "gone"] {
        fs::write(host.path().join(name), "old\n").unwrap();
    }
    let server = TestServer::setup().mount(host.path(), "/workspace", MountMode::CopyOnWrite).start().await;
    assert_eq!(server.text("show_changes", json!({})).await, "[no changes are waiting for the user]");

    let commit = "git init -qb main; git -c user.name=a -c user.email=a@b commit -qm x --allow-empty";
    server.run(&format!("echo new | tee both edited; rm gone; mkdir d; seq 99999 >d/long; {commit}")).await;
    fs::write(host.path().join("both"), "the owner's\n").unwrap();
    let list = "conflict \"/workspace/both\": the user has changed it too, so the patch leaves it out\n\
        commits in \"/workspace\": refs/heads/main\n\
        added \"/workspace/d/long\"\nmodified \"/workspace/edited\"\ndeleted \"/workspace/gone\"\n";
    assert_eq!(server.text("show_changes", json!({ "names_only": true })).await, list);
    let text = server.text("show_changes", json!({ "max_output_tokens": 500 })).await;
    assert!(text.starts_with(list) && text.contains("-old\n+new\n") && text.len() <= 2000, "{text}");

    fs::write(host.path().join("edited"), "new\n").unwrap();
    assert!(!server.text("show_changes", json!({})).await.contains("edited"));
}

#[tokio::test]
async fn without_a_view_there_are_none() {
    let server = TestServer::start().await;
    server.run("echo x > file").await;
    assert_eq!(server.text("show_changes", json!({})).await, "[no changes are waiting for the user]");
}
