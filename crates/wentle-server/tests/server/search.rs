//! A search finds what is there, or says where it could not look.

use serde_json::json;

use crate::files::column;
use crate::harness::TestServer;

#[tokio::test]
async fn tracked_files_are_found_though_they_are_ignored() {
    let server = TestServer::start().await;
    let files =
        "mkdir -p out/in gone; echo needle | tee {kept,lost}.log out/in/{kept,lost} out/lost gone/lost";
    let track = r"printf '*.log\nout/\ngone/\n' >.gitignore; git init -q; git add -f kept.log out/in/kept";
    server.run(&format!("{files}; {track}")).await;
    let (_, reply) = server.get("/files/matches?query=needle").await;
    assert_eq!(column(&reply["results"], "relative_path"), ["kept.log", "out/in/kept"]);
    assert_eq!(
        column(&server.get("/files/search?query=kept").await.1["results"], "name"),
        ["kept", "kept.log"]
    );
    assert_eq!(server.get("/files/search?query=lost").await.1["results"], json!([]));
}

#[tokio::test]
async fn text_in_any_encoding_is_searched_and_binary_files_are_not() {
    let server = TestServer::start().await;
    let split = r"{ printf '%65535s'; echo é needle; } >split";
    let late = r"{ seq 100000; printf '\0\377\nneedle\n'; } >late";
    server
        .run(&format!(r"printf 'caf\351 needle' >latin; printf 'needle\0\377' >binary; {late}; {split}"))
        .await;
    let (_, reply) = server.get("/files/grep?query=needle").await;
    let lines: Vec<_> = column(&reply["matches"], "content").into_iter().map(str::trim).collect();
    assert_eq!((lines, reply.get("skipped")), (vec!["needle", "caf\u{fffd} needle", "é needle"], None));
    let (_, reply) = server.get("/files/matches?query=needle").await;
    assert_eq!(column(&reply["results"], "name"), ["late", "latin", "split"]);
}

#[tokio::test]
async fn wildcards_come_in_a_list_however_open_webui_joins_it() {
    let server = TestServer::start().await;
    server.run("echo needle | tee a.md b.py c.rs d,e").await;
    let cases = [
        ("*.md,*.py", &["a.md", "b.py"][..]),
        ("*.md, *.py", &["a.md", "b.py"]),
        ("['*.md', '*.py']", &["a.md", "b.py"]),
        ("[a,c].*,b*", &["a.md", "b.py", "c.rs"]),
        ("d,e", &["d,e"]),
    ];
    for (list, names) in cases {
        let (_, found) = server.get(&format!("/files/grep?query=needle&include={list}")).await;
        let paths = Vec::from_iter(names.iter().map(|name| format!("/workspace/{name}")));
        assert_eq!(column(&found["matches"], "file"), paths, "{list}");
        let (_, rest) = server.get(&format!("/files/glob?pattern=*&exclude={list}")).await;
        assert_eq!(column(&rest["matches"], "path").len(), 4 - names.len(), "{list}");
    }
}

#[tokio::test]
async fn what_cannot_be_searched_is_named() {
    let server = TestServer::start().await;
    server.run("echo needle | tee closed long; truncate -s 40M long; chmod 0 closed; mkdir -m 0 shut").await;
    let cases = [
        ("grep?query=needle", &["closed", "long", "shut"][..]),
        ("grep?query=needle&path=long", &["long"]),
        ("matches?query=needle", &["closed", "shut"]),
        ("search?query=needle", &["shut"]),
        ("glob?pattern=needle", &["shut"]),
    ];
    for (route, names) in cases {
        let (_, reply) = server.get(&format!("/files/{route}")).await;
        let paths: Vec<_> = names.iter().map(|name| format!("/workspace/{name}")).collect();
        assert_eq!(column(&reply["skipped"], "path"), paths, "{route}");
        assert_eq!(reply["skipped_count"], names.len());
    }
    assert_eq!(
        column(&server.get("/files/grep?query=needle").await.1["matches"], "file"),
        ["/workspace/long"]
    );
}
