//! The guards of the file routes. `tests/peers` compares their everyday behaviour with open-terminal's.

use std::fs;
use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, stream};
use reqwest::{Body, Method, Response};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use wentle::MountMode;

use crate::harness::{Client, TestServer, refusal, send};

fn form_head(name: &str) -> String {
    format!("--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n")
}

async fn post_form(client: &Client, form: impl Into<Body>) -> (u16, Value) {
    let request = client.request(Method::POST, "/files/upload?directory=.");
    send(request.header("content-type", "multipart/form-data; boundary=cut").body(form)).await
}

async fn upload(client: &Client, name: &str, content: &str) -> (u16, Value) {
    post_form(client, format!("{}{content}\r\n--cut--\r\n", form_head(name))).await
}

async fn write(client: &Client, path: &str, content: &str) -> (u16, Value) {
    client.post("/files/write", json!({ "path": path, "content": content })).await
}

async fn replace(client: &Client, path: &str, target: &str, replacement: &str) -> (u16, Value) {
    let edit = json!({ "target": target, "replacement": replacement });
    client.post("/files/replace", json!({ "path": path, "replacements": [edit] })).await
}

async fn fetch(client: &Client, path: &str) -> Response {
    client.request(Method::GET, path).send().await.unwrap()
}

async fn archive(client: &Client, path: &str) -> Response {
    let body = json!({ "paths": [path] }).to_string();
    client.request(Method::POST, "/files/archive").body(body).send().await.unwrap()
}

/// One field of each item of a list.
pub fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_refused((status, reply): (u16, Value), expected: u16, cause: &str) {
    assert!(status == expected && reply["detail"].to_string().contains(cause), "{status} {reply}");
}

/// A draft that is given up is removed just after the reply.
async fn wait_until_no_draft_is_left(client: &Client) {
    client.run("while ls -A . /tmp | grep -q draft; do :; done").await;
}

#[tokio::test]
async fn pipes_devices_and_link_loops_hang_nothing() {
    let server = TestServer::start().await;
    let tree = "mkfifo pipe .gitignore; mkdir -p .git .claude/skills/s; mkfifo .claude/skills/s/SKILL.md";
    server
        .run(&format!("{tree}; ln -s /dev/zero zeros; ln -s loop loop; ln -s . self; echo hay > text"))
        .await;

    for path in ["pipe", "zeros", "loop", "/dev/urandom", "/dev/tty"] {
        for route in ["read", "view"] {
            assert_eq!(
                server.get(&format!("/files/{route}?path={path}")).await,
                refusal(404, "File not found")
            );
        }
        assert_eq!(replace(&server, path, "a", "b").await.0, 404);
        assert_eq!(
            server.post("/files/compare", json!({ "original": "text", "revised": path })).await.0,
            404
        );
        assert_refused(
            write(&server, path, "x").await,
            400,
            if path == "loop" { "links" } else { "regular" },
        );
    }
    assert_eq!(server.get("/files/grep?query=.&path=pipe").await.1["matches"], json!([]));
    assert_eq!(column(&server.get("/files/grep?query=.").await.1["matches"], "file"), ["/workspace/text"]);
    assert_eq!(column(&server.get("/files/matches?query=hay").await.1["results"], "name"), ["text"]);
    assert_eq!(column(&server.get("/files/glob?pattern=*text").await.1["matches"], "path"), ["text"]);
    assert_eq!(server.get("/skills").await, (200, json!([])));

    let zip = archive(&server, ".").await.bytes().await.unwrap();
    post_form(&server, [form_head("all.zip").as_bytes(), &zip, b"\r\n--cut--"].concat()).await;
    assert_eq!(server.run("unzip -Z1 all.zip").await, "workspace/text\n");
}

#[tokio::test]
async fn a_huge_file_is_refused_or_streamed() {
    let server = TestServer::setup().sandbox(|sandbox| sandbox.memory(256 << 20)).start().await;
    server.run("truncate -s 1T huge; truncate -s 512M large; echo needle > small").await;

    assert_refused(server.get("/files/read?path=huge").await, 413, "over 1 GiB");
    assert_refused(replace(&server, "large", "a", "b").await, 413, "memory limit");
    let sides = json!({ "original": "small", "revised": "huge" });
    assert_refused(server.post("/files/compare", sides).await, 422, "over 50 MiB");
    assert_eq!(column(&server.get("/files/grep?query=needle").await.1["matches"], "content"), ["needle"]);
    assert_eq!(column(&server.get("/files/matches?query=needle").await.1["results"], "name"), ["small"]);

    let mut view = fetch(&server, "/files/view?path=huge").await;
    assert_eq!(view.content_length(), Some(1 << 40));
    assert_eq!(view.chunk().await.unwrap().unwrap()[0], 0);
    assert!(archive(&server, "huge").await.chunk().await.unwrap().unwrap().starts_with(b"PK"));
}

#[tokio::test]
async fn a_reply_that_is_abandoned_frees_its_process() {
    let server = TestServer::setup().sandbox(|sandbox| sandbox.max_processes(1)).start().await;
    server.run("exec truncate -s 1T huge").await;
    let reply = archive(&server, "huge").await;
    assert_refused(server.get("/files/list").await, 429, "process limit");
    drop(reply);
    let listed = async { while server.get("/files/list").await.0 != 200 {} };
    tokio::time::timeout(crate::harness::PATIENCE, listed).await.unwrap();
}

#[tokio::test]
async fn a_slow_pattern_meets_the_sandboxs_limit() {
    let server =
        TestServer::setup().sandbox(|sandbox| sandbox.cpu_time(Duration::from_secs(1))).start().await;
    write(&server, "text", &("a".repeat(5000) + "b")).await;
    let reply = server.get(r"/files/grep?query=(a*)(a*)(a*)(a*)(a*)\1\2\3\4\5(?<!a)b").await;
    assert_refused(reply, 408, "CPU time limit");
}

#[tokio::test]
async fn a_full_disk_loses_nothing() {
    let server = TestServer::setup().sandbox(|sandbox| sandbox.disk(1 << 20)).start().await;
    server.run("echo precious > plain; echo precious > linked; ln linked twin").await;
    // A draft of the shorter text fits, but not twice over.
    for (name, text) in [("plain", "x".repeat(2 << 20)), ("linked", "x".repeat(600 << 10))] {
        assert_refused(write(&server, name, &text).await, 400, "No space left");
        wait_until_no_draft_is_left(&server).await;
        assert_refused(upload(&server, name, &text).await, 400, "No space left");
        wait_until_no_draft_is_left(&server).await;
        assert_refused(replace(&server, name, "precious", &text).await, 400, "No space left");
        wait_until_no_draft_is_left(&server).await;
    }
    assert_eq!(server.run("cat plain linked twin").await, "precious\n".repeat(3));
}

#[tokio::test]
async fn a_rewrite_that_does_not_grow_a_file_succeeds_on_a_full_disk() {
    let data = tempfile::tempdir().unwrap();
    for setup in [TestServer::setup(), crate::users::with_data(data.path())] {
        let server = setup.sandbox(|sandbox| sandbox.disk(1 << 20)).start().await;
        let text = |word: &str| format!("{word}{}", "\n".repeat(200_000));
        write(&server, "file", &text("one")).await;
        server.run("truncate -s 100K /tmp/holes; ! cat /dev/zero >/tmp/filler").await;
        let holds = async |word| assert!(server.get("/files/view?path=file").await.1 == text(word), "{word}");

        assert_eq!(write(&server, "file", &text("two")).await.1["size"], 200_003);
        holds("two").await;
        assert_eq!(replace(&server, "file", "two", "six").await.1["size"], 200_003);
        holds("six").await;
        server.text("write_file", json!({ "path": "file", "content": text("ten") })).await;
        holds("ten").await;
        server.text("edit_file", json!({ "path": "file", "old_string": "ten", "new_string": "a" })).await;
        holds("a").await;

        assert_refused(replace(&server, "file", "a", &text("b")).await, 400, "No space left");
        holds("a").await;
        // Its holes would have to be filled.
        assert_refused(write(&server, "/tmp/holes", &"x".repeat(100 << 10)).await, 400, "No space left");
        assert_eq!(server.run(r"ls -A; tr -d '\0' </tmp/holes; wc -c </tmp/holes").await, "file\n102400\n");
    }
}

#[tokio::test]
async fn an_upload_that_breaks_off_loses_nothing() {
    let server = TestServer::setup().settings(|settings| settings.limits.upload = 8 << 20).start().await;
    write(&server, "report", "precious").await;

    assert_refused(post_form(&server, form_head("report") + "cut short").await, 400, "Malformed multipart");
    let endless = |head: String| {
        let filler = stream::repeat("x".repeat(64 << 10)).take(200);
        Body::wrap_stream(stream::iter([head]).chain(filler).map(std::io::Result::Ok))
    };
    assert_refused(post_form(&server, endless(form_head("report"))).await, 413, "limit");
    assert_refused(post_form(&server, endless("--cut\r\nHeader: ".into())).await, 400, "belong to no field");
    wait_until_no_draft_is_left(&server).await;

    let mut socket = tokio::net::TcpStream::connect(server.address).await.unwrap();
    let head = "POST /files/upload?directory=. HTTP/1.1\r\nHost: a\r\nContent-Length: 9999\r\n\
                Content-Type: multipart/form-data; boundary=cut\r\n";
    let request = format!("{head}Authorization: {}\r\n\r\n{}half", server.headers[0].1, form_head("report"));
    socket.write_all(request.as_bytes()).await.unwrap();
    server.run("until ls -A | grep -q draft; do :; done").await;
    drop(socket);
    wait_until_no_draft_is_left(&server).await;
    assert_eq!(server.run("ls -A; cat report").await, "report\nprecious");
}

#[tokio::test]
async fn a_large_upload_comes_back_whole() {
    let server = TestServer::start().await;
    let text: String = (0..2_000_000).map(|number| format!("{number}\r\n")).collect();
    assert_eq!(upload(&server, "numbers", &text).await.1["size"], text.len());
    assert!(fetch(&server, "/files/view?path=numbers").await.text().await.unwrap() == text);
    let (_, last) = server.get("/files/read?path=numbers&start_line=2000000").await;
    assert_eq!((&last["content"], &last["total_lines"]), (&json!("1999999\n"), &json!(2_000_000)));
}

#[tokio::test]
async fn an_uploads_name_stays_in_its_directory() {
    let server = TestServer::start().await;
    assert_eq!(upload(&server, "../../tmp/out", "x").await.1["path"], "/workspace/out");
    assert_refused(upload(&server, "..", "x").await, 400, "directory");
}

#[tokio::test]
async fn edits_at_the_same_time_are_all_kept() {
    let server = TestServer::start().await;
    let lines = |word: &str| (0..20).map(|number| format!("<{word} {number}>")).collect::<Vec<_>>();
    let (old, new) = (lines("old"), lines("new"));
    write(&server, "list", &old.concat()).await;
    join_all(old.iter().zip(&new).map(|(old, new)| replace(&server, "list", old, new))).await;
    assert_eq!(server.run("cat list").await, new.concat());
}

#[tokio::test]
async fn saving_keeps_modes_and_links() {
    let server = TestServer::start().await;
    let links = "ln -s script soft; ln -s later dangling; echo a longer text > one; ln one two";
    server
        .run(&format!("touch script; chmod 750 script; {links}; mkdir shut; touch shut/in; chmod 555 shut"))
        .await;
    for path in ["soft", "dangling", "one", "shut/in"] {
        assert_eq!(write(&server, path, "new\n").await.0, 200);
    }
    assert_eq!(server.run("cat script later two shut/in").await, "new\n".repeat(4));
    assert_eq!(
        server.run("stat -c %a script; readlink soft dangling; ls -A /tmp").await,
        "750\nscript\nlater\n"
    );
}

#[tokio::test]
async fn a_file_is_saved_where_dot_files_are_hidden() {
    let host = tempfile::tempdir().unwrap();
    let setup =
        TestServer::setup().sandbox(|it| it.mount(host.path(), "/mnt", MountMode::ReadWrite).hide(".*"));
    let server = setup.start().await;
    assert_eq!(write(&server, "/mnt/new", "text").await.0, 200);
    assert_refused(write(&server, "/mnt/.env", "text").await, 400, "/mnt/.env: Permission denied");
    assert_eq!(fs::read_to_string(host.path().join("new")).unwrap(), "text");
    assert_eq!(fs::read_dir(host.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn permissions_hold() {
    let host = tempfile::tempdir().unwrap();
    fs::write(host.path().join("fixed"), "old").unwrap();
    let server = TestServer::setup().mount(host.path(), "/mnt/ro", MountMode::ReadOnly).start().await;
    server.run("echo old | tee locked secret; chmod 444 locked; chmod 0 secret; mkdir -p tree; mkdir -m 0 tree/shut").await;

    assert_refused(write(&server, "locked", "new").await, 400, "/workspace/locked: Permission denied");
    assert_refused(upload(&server, "locked", "new").await, 403, "Permission denied");
    assert_refused(write(&server, "/etc/new", "new").await, 400, "/etc/new: Permission denied");
    assert_refused(replace(&server, "/mnt/ro/fixed", "old", "new").await, 400, "Read-only");
    assert_refused(server.delete("/files/delete?path=/mnt/ro/fixed").await, 400, "Read-only");
    for route in
        ["read?path=secret", "view?path=secret", "grep?query=a&path=secret", "list?directory=tree/shut"]
    {
        assert_refused(server.get(&format!("/files/{route}")).await, 403, "Permission denied");
    }
    for path in ["secret", "tree"] {
        assert_refused(
            server.post("/files/archive", json!({ "paths": [path] })).await,
            403,
            "Permission denied",
        );
    }
    let (_, listing) = server.get("/files/list?directory=/mnt/ro").await;
    assert_eq!([&listing["writable"], &listing["entries"][0]["writable"]], [false, false]);
    assert_eq!(server.run("cat locked /mnt/ro/fixed").await, "old\nold");
}

#[tokio::test]
async fn a_move_crosses_mounts() {
    let host = tempfile::tempdir().unwrap();
    let server = TestServer::setup().mount(host.path(), "/mnt/cow", MountMode::CopyOnWrite).start().await;
    write(&server, "-tree/deep/file", "kept").await;
    let (status, _) =
        server.post("/files/move", json!({ "source": "-tree", "destination": "/mnt/cow/new" })).await;
    assert_eq!((status, &*server.run("ls; cat /mnt/cow/new/deep/file").await), (200, "kept"));
}

#[tokio::test]
async fn home_cannot_be_deleted_or_moved() {
    let server = TestServer::start().await;
    write(&server, "work", "kept").await;
    for path in ["", ".", "/", "work/..", "/home"] {
        assert_refused(server.delete(&format!("/files/delete?path={path}")).await, 400, "home directory");
        let move_away = json!({ "source": path, "destination": "/tmp/away" });
        assert_refused(server.post("/files/move", move_away).await, 400, "home directory");
    }
    assert_eq!(server.run("cat work").await, "kept");
}

#[tokio::test]
async fn files_are_never_active_content() {
    let server = TestServer::start().await;
    server.run(r"echo '<script>alert(1)</script>' | tee a.html a.js a.svg; printf '<svg>\377' > b.svg").await;
    let routes = [
        "view?path=a.html",
        "view?path=a.js",
        "serve/workspace/a.svg",
        "read?path=a.html",
        "read?path=b.svg",
    ];
    for route in routes {
        let reply = fetch(&server, &format!("/files/{route}")).await;
        assert_eq!(reply.status(), 200);
        assert_eq!(reply.headers()["x-content-type-options"], "nosniff");
        assert_eq!(
            reply.headers()["content-security-policy"],
            "sandbox allow-scripts allow-forms allow-downloads"
        );
    }
}

#[tokio::test]
async fn source_files_are_not_taken_for_videos() {
    let server = TestServer::start().await;
    server
        .run(r"echo 'let é = 1' >a.ts; echo module m >go.mod; : >empty.ts; printf 'G@\0\20' >film.ts")
        .await;
    for (name, is_text) in [("a.ts", true), ("go.mod", true), ("empty.ts", true), ("film.ts", false)] {
        let reply = fetch(&server, &format!("/files/view?path={name}")).await;
        let media_type = reply.headers()["content-type"].to_str().unwrap();
        assert!(
            media_type.starts_with(if is_text { "text/plain" } else { "video/" }),
            "{name}: {media_type}"
        );
    }
    assert_eq!(server.get("/files/view?path=a.ts").await.1, "let é = 1\n");
}

#[tokio::test]
async fn odd_names_stay_text() {
    let server = TestServer::start().await;
    let name = "a\"; b=\r\nSet-Cookie: é";
    write(&server, name, "odd").await;
    assert_eq!(
        archive(&server, name).await.headers()["content-disposition"],
        "attachment; filename=\"a__ b=__Set-Cookie: _.zip\"; \
         filename*=UTF-8''a%22%3B%20b%3D%0D%0ASet%2DCookie%3A%20%C3%A9%2Ezip"
    );
    server.run(r"echo odd > $'latin\351'").await;
    assert_eq!(column(&server.get("/files/list").await.1["entries"], "name"), [name, "latin\u{fffd}"]);
    assert_eq!(server.get("/files/grep?query=odd").await.1["matches"].as_array().unwrap().len(), 2);
    assert_eq!(server.get("/files/read?path=a%00b").await, refusal(404, "File not found"));
    assert_refused(write(&server, "a\0b", "").await, 400, "Invalid argument");
    assert_refused(write(&server, &"long".repeat(100), "").await, 400, "too long");
}

#[tokio::test]
async fn users_and_hidden_files_are_out_of_reach() {
    let host = tempfile::tempdir().unwrap();
    fs::write(host.path().join(".env"), "top-secret-word").unwrap();
    let setup = TestServer::setup().mount(host.path(), "/mnt/shared", MountMode::CopyOnWrite);
    let server = setup.sandbox(|sandbox| sandbox.hide(".env")).start().await;
    let (ann, bob) = (server.user("ann"), server.user("bob"));
    write(&ann, "/mnt/shared/note", "top-secret-word").await;

    assert_eq!(
        column(&ann.get("/files/grep?query=top-secret-word&path=/").await.1["matches"], "file"),
        ["/mnt/shared/note"]
    );
    assert_eq!(bob.get("/files/grep?query=top-secret-word&path=/").await.1["matches"], json!([]));
    for path in ["/mnt/shared/note", "/mnt/shared/.env", host.path().join(".env").to_str().unwrap()] {
        assert_eq!(bob.get(&format!("/files/serve{path}")).await.0, 404);
    }
    assert_eq!(server.without("authorization").get("/files/serve/etc/passwd").await.0, 401);
}

#[tokio::test]
async fn a_user_cannot_replace_the_guest() {
    let server =
        TestServer::setup().sandbox(|sandbox| sandbox.env("PATH", "/workspace:/usr/bin")).start().await;
    server
        .run("echo 'echo forged' > wentle-files; chmod +x wentle-files; ! cp -f wentle-files /usr/bin")
        .await;
    assert_eq!(column(&server.get("/files/list").await.1["entries"], "name"), ["wentle-files"]);
}

#[tokio::test]
async fn a_guest_that_fails_midway_is_not_believed() {
    let halfway = |mut call: wentle::HostCall| async move {
        call.stdout.write_all(b"<script>").await?;
        Ok(1)
    };
    let server =
        TestServer::setup().sandbox(|sandbox| sandbox.command("wentle-files", halfway)).start().await;
    write(&server, "text", "precious").await;

    let listing = async { server.request(Method::GET, "/files/list").send().await?.bytes().await };
    assert!(listing.await.is_err());
    assert_refused(replace(&server, "text", "precious", "").await, 400, "exit status 1");
    assert_eq!(server.run("cat text").await, "precious");
}
