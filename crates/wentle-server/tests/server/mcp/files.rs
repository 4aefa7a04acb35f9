//! `read_file`, `write_file` and `edit_file`.

use serde_json::{Value, json};

use crate::harness::TestServer;

fn edit(path: &str, old: &str, new: &str) -> Value {
    json!({ "path": path, "old_string": old, "new_string": new })
}

#[tokio::test]
async fn what_is_written_is_read_back_whole_or_by_lines() {
    let server = TestServer::start().await;
    let (path, content) = ("new dir/é.txt", "one\r\n€\nthree");
    let wrote = server.text("write_file", json!({ "path": path, "content": content })).await;
    assert_eq!(wrote, "Wrote 14 bytes to /workspace/new dir/é.txt");
    assert_eq!(server.bash("cat /workspace/*/*").await, content);
    assert_eq!(server.text("read_file", json!({ "path": path })).await, content);
    assert_eq!(server.text("read_file", json!({ "path": path, "offset": 2, "limit": 1 })).await, "€\n");
    assert_eq!(server.text("read_file", json!({ "path": path, "offset": 3 })).await, "three");
    assert!(server.failure("read_file", json!({ "path": path, "offset": 4 })).await.ends_with("is 3"));
}

#[tokio::test]
async fn a_relative_path_starts_where_the_shell_is_or_is_refused() {
    let server = TestServer::start().await;
    let write = json!({ "path": "file", "content": "one" });
    server.bash("mkdir sub; cd sub").await;
    assert_eq!(server.text("write_file", write.clone()).await, "Wrote 3 bytes to /workspace/sub/file");
    server.text("edit_file", edit("../sub/file", "one", "two")).await;
    assert_eq!(server.text("read_file", json!({ "path": "file" })).await, "two");
    assert!(
        server
            .session("other")
            .failure("read_file", json!({ "path": "file" }))
            .await
            .contains("/workspace/file")
    );

    let shell = server.bash("rm -r ../sub; echo $$").await;
    assert!(server.failure("write_file", write.clone()).await.contains("has been removed"));
    server.run(&format!("set -- {}; kill -9 $1; while kill -0 $1 2>&-; do :; done", shell.trim())).await;
    assert!(server.failure("write_file", write.clone()).await.contains("shell has ended"));
    assert!(server.bash("ls").await.ends_with("other state]\n"));
    assert_eq!(server.text("write_file", write).await, "Wrote 3 bytes to /workspace/file");
}

#[tokio::test]
async fn an_image_is_known_by_its_contents() {
    let server = TestServer::start().await;
    let starts = [
        (r"\211PNG\r\n", "png"),
        (r"\377\330\377\340", "jpeg"),
        (r"GIF89a\1\0", "gif"),
        (r"RIFF\1\0\0\0WEBP", "webp"),
    ];
    for (start, kind) in starts {
        let data = server.bash(&format!("printf '{start}' | tee file | base64")).await;
        let image = json!({ "type": "image", "data": data.trim(), "mimeType": format!("image/{kind}") });
        assert_eq!(server.call("read_file", json!({ "path": "file" })).await["content"], json!([image]));
    }
    server.bash("truncate -s 1M file; echo GIF89a is a format > notes.gif").await;
    assert!(
        server.failure("read_file", json!({ "path": "file" })).await.ends_with("images of up to 720 KiB")
    );
    assert_eq!(server.text("read_file", json!({ "path": "notes.gif" })).await, "GIF89a is a format\n");
}

#[tokio::test]
async fn a_long_file_says_which_lines_were_cut() {
    let server = TestServer::start().await;
    server.bash("seq -w 500000 > long").await;
    let text =
        server.text("read_file", json!({ "path": "long", "offset": 11, "max_output_tokens": 25 })).await;
    assert_eq!(
        text,
        "Total output lines: 499990\n\n000011\n000012\n000013\n…874972 tokens truncated…\n499998\n499999\n500000\n\n\
         [the cut is from line 14 to line 499997; see `offset` and `limit`]"
    );
}

#[tokio::test]
async fn what_is_not_a_text_file_is_refused_by_name() {
    let server = TestServer::start().await;
    server.bash("mkfifo pipe; echo text > sparse; truncate -s 500M sparse").await;
    let causes = [
        ("missing", "No such file"),
        ("/tmp", "Is a directory"),
        ("pipe", "not a regular file"),
        ("/dev/zero", "not a regular file"),
        ("sparse", "is binary"),
        ("~/file", "not expanded"),
        ("", "is empty"),
    ];
    for (path, cause) in causes {
        let failure = server.failure("read_file", json!({ "path": path })).await;
        assert!(failure.contains(path) && failure.contains(cause), "{failure}");
    }
    for (path, cause) in
        [("/etc/passwd", "/etc/passwd: "), ("sparse/file", "Not a directory"), ("pipe", "not a regular file")]
    {
        let failure = server.failure("write_file", json!({ "path": path, "content": "" })).await;
        assert!(failure.contains(cause), "{failure}");
    }
}

#[tokio::test]
async fn an_edit_must_be_unambiguous() {
    let server = TestServer::start().await;
    server.bash("echo 'a b a' > file").await;
    assert!(server.failure("edit_file", edit("file", "a", "x")).await.contains("occurs 2 times"));
    assert!(server.failure("edit_file", edit("file", "c", "x")).await.contains("is not in /workspace/file"));
    assert!(server.failure("edit_file", edit("file", "", "x")).await.contains("is empty"));
    let mut all = edit("file", "a", "aa");
    all["replace_all"] = true.into();
    assert_eq!(server.text("edit_file", all).await, "Replaced 2 occurrences in /workspace/file");
    assert_eq!(server.bash("cat file").await, "aa b aa\n");
}

#[tokio::test]
async fn an_edit_keeps_line_ends_foreign_bytes_modes_and_links() {
    let server = TestServer::start().await;
    server.bash(r"printf '\357\273\277caf\351\r\na\r\nb\r\n' > file; chmod 750 file; ln -s file link").await;
    server.text("edit_file", edit("link", "a\nb", "x\ny\nz")).await;
    let check = r"printf '\357\273\277caf\351\r\nx\r\ny\r\nz\r\n' | cmp - file && stat -c %a file";
    assert_eq!(server.bash(check).await, "750\n");
}

#[tokio::test]
async fn a_write_reaches_the_files_other_names() {
    let server = TestServer::start().await;
    server.bash("echo old > file; ln file other").await;
    server.text("write_file", json!({ "path": "file", "content": "new\n" })).await;
    assert_eq!(server.bash("cat other; ls -A . /tmp").await, "new\n.:\nfile\nother\n\n/tmp:\n");
}

#[tokio::test]
async fn a_program_that_is_reading_a_file_keeps_its_old_contents() {
    let server = TestServer::start().await;
    server.bash("echo old > file; exec 3< file").await;
    server.text("edit_file", edit("file", "old", "new")).await;
    assert_eq!(server.bash("cat - file <&3").await, "old\nnew\n");
}

#[tokio::test]
async fn edits_at_once_all_take_effect_whether_by_tool_or_by_route() {
    let server = &TestServer::start().await;
    server.bash("seq 10 29 > file").await;
    let edits = (10..30).map(async |line| {
        let target = format!("{line}\n");
        if line % 2 == 0 {
            server.text("edit_file", edit("file", &target, ".")).await;
        } else {
            let body = json!({ "path": "file", "replacements": [{ "target": target, "replacement": "." }] });
            assert_eq!(server.post("/files/replace", body).await.0, 200);
        }
    });
    futures::future::join_all(edits).await;
    assert_eq!(server.bash("cat file").await, ".".repeat(20));
}

#[tokio::test]
async fn a_full_disk_leaves_the_file_as_it_was() {
    let server = TestServer::setup().sandbox(|sandbox| sandbox.disk(1 << 20)).start().await;
    server.bash("echo precious > file").await;
    let large = "x".repeat(2 << 20);
    for (tool, arguments) in [
        ("edit_file", edit("file", "precious", &large)),
        ("write_file", json!({ "path": "file", "content": large })),
    ] {
        assert!(server.failure(tool, arguments).await.contains("No space left"));
        assert_eq!(server.bash("cat file").await, "precious\n");
    }
}
