//! Terminals and their WebSockets.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use crate::harness::{Client, KEY, PATIENCE, TestServer, eventually, refusal};

struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    async fn handshake(client: &Client, path: &str) -> Result<Self, Error> {
        let mut request = format!("ws://{}{path}", client.address).into_client_request().unwrap();
        for (name, value) in &client.without("authorization").headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        Ok(Self(connect_async(request).await?.0))
    }

    async fn open(client: &Client, path: &str, first_frame: Value) -> Self {
        let mut socket = Self::handshake(client, path).await.unwrap();
        socket.tell(first_frame).await;
        socket
    }

    /// Returns once the prompt is there.
    async fn attach(client: &Client, path: &str) -> Self {
        let mut socket = Self::open(client, path, auth()).await;
        socket.read_until("$ ").await;
        socket
    }

    async fn tell(&mut self, frame: Value) {
        self.0.send(Message::text(frame.to_string())).await.unwrap();
    }

    async fn type_in(&mut self, keys: &str) {
        self.0.send(Message::binary(keys.as_bytes().to_vec())).await.unwrap();
    }

    /// More output, or the code with which the server closes.
    async fn next(&mut self) -> Result<Vec<u8>, u16> {
        match timeout(PATIENCE, self.0.next()).await.unwrap().unwrap().unwrap() {
            Message::Binary(bytes) => Ok(bytes.into()),
            Message::Ping(_) => Ok(Vec::new()),
            Message::Close(Some(frame)) => Err(frame.code.into()),
            other => panic!("{other:?}"),
        }
    }

    async fn read_until(&mut self, text: &str) -> String {
        let mut seen = Vec::new();
        loop {
            let unsearched = seen.len().saturating_sub(text.len());
            seen.extend(self.next().await.unwrap());
            if String::from_utf8_lossy(&seen[unsearched..]).contains(text) {
                return String::from_utf8_lossy(&seen).into();
            }
        }
    }

    async fn read_to_close(mut self) -> (u16, String) {
        let mut seen = Vec::new();
        loop {
            match self.next().await {
                Ok(bytes) => seen.extend(bytes),
                Err(code) => return (code, String::from_utf8_lossy(&seen).into()),
            }
        }
    }
}

fn auth() -> Value {
    json!({ "type": "auth", "token": KEY })
}

/// Returns the new terminal's path.
async fn create(client: &Client, shared: bool) -> String {
    let (status, reply) = client.post("/api/terminals", json!({ "shared": shared })).await;
    assert_eq!(status, 200, "{reply}");
    format!("/api/terminals/{}", reply["id"].as_str().unwrap())
}

fn not_found() -> (u16, Value) {
    (404, json!({ "error": "Session not found" }))
}

#[tokio::test]
async fn terminals_are_listed_limited_and_deleted_by_their_owner() {
    let server = TestServer::setup().settings(|it| it.limits.terminals = 1).start().await;
    let ann = server.user("ann").session("1");
    let path = create(&ann, false).await;
    let summary = ann.get(&path).await.1;
    assert_eq!(ann.get("/api/terminals").await.1, json!([summary]));
    assert_eq!((summary.as_object().unwrap().len(), summary["id"].as_str().unwrap().len()), (3, 8));
    assert!(summary["pid"].is_u64() && summary["created_at"].as_str().unwrap().ends_with('Z'));
    for other in [ann.user("bob"), ann.session("2"), server.clone()] {
        assert_eq!([other.get(&path).await, other.delete(&path).await], [not_found(), not_found()]);
        assert_eq!(other.get("/api/terminals").await.1, json!([]));
    }
    let full = json!({ "error": "Maximum number of terminal sessions (1) reached" });
    assert_eq!(ann.session("2").post("/api/terminals", json!({})).await, (429, full));
    create(&server.user("bob"), false).await;

    let mut socket = Socket::attach(&ann, &path).await;
    socket.type_in("trap '' HUP; echo de''af; sleep 1000\n").await;
    socket.read_until("deaf").await;
    assert_eq!(ann.delete(&path).await, (200, json!({ "status": "deleted" })));
    assert_eq!(socket.read_to_close().await.0, 1000);
    assert_eq!(ann.get(&path).await, not_found());
    for path in [&path, "/execute"] {
        assert!(matches!(Socket::handshake(&ann, path).await, Err(Error::Http(it)) if it.status() == 403));
    }
    create(&ann, false).await;
}

#[tokio::test]
async fn a_socket_needs_the_key_and_the_owner() {
    let server = TestServer::start().await;
    let ann = server.user("ann").session("1");
    let path = create(&ann, false).await;
    let in_chat = |chat| json!({ "type": "auth", "token": KEY, "chat_id": chat });
    let cases = [
        (ann.clone(), json!({ "type": "auth", "token": "wrong" }), 4001),
        (ann.clone(), json!({ "type": "auth", "token": 1 }), 4001),
        (ann.clone(), json!([KEY]), 4001),
        (ann.user("bob"), auth(), 4004),
        (ann.session("2"), in_chat("1"), 4004),
        (server.user("ann"), in_chat("2"), 4004),
        (server.clone(), auth(), 4004),
    ];
    for (client, frame, code) in cases {
        assert_eq!(Socket::open(&client, &path, frame).await.read_to_close().await, (code, String::new()));
    }
    let mut first = Socket::attach(&server, &format!("{path}?user_id=ann")).await;
    assert_eq!(Socket::open(&server.user("ann"), &path, in_chat("1")).await.read_to_close().await.0, 4009);
    first.type_in("echo $((6 * 7))\n").await;
    first.read_until("42\r\n").await;
}

#[tokio::test]
async fn a_terminal_takes_keys_and_sizes_and_closes_after_its_last_byte() {
    let server = TestServer::setup().sandbox(|it| it.timeout(Duration::from_millis(1))).start().await;
    let chat = server.session("chat");
    chat.post("/files/cwd", json!({ "path": "/tmp" })).await;
    let mut socket = Socket::attach(&chat, &create(&chat, false).await).await;
    socket.tell(json!({ "type": "resize", "cols": 100 })).await;
    for ignored in
        [json!({ "type": "resize", "cols": 0 }), json!({ "type": "resize", "rows": -1 }), json!("exit\n")]
    {
        socket.tell(ignored).await;
    }
    socket.type_in("echo $(stty size) $PWD $TERM; read\n").await;
    socket.read_until("24 100 /tmp xterm-256color\r\n").await;
    socket.type_in("\x03").await;
    socket.read_until("$ ").await;
    socket.type_in("seq 1500000; exit\n").await;
    let (code, seen) = socket.read_to_close().await;
    let numbers: String = (1..=1_500_000).map(|number| format!("{number}\r\n")).collect();
    assert!(code == 1000 && seen.contains(&numbers));
}

#[tokio::test]
async fn a_private_terminal_ends_with_its_client_or_without_one() {
    let server = TestServer::start().await;
    let path = create(&server, false).await;
    let mut socket = Socket::attach(&server, &path).await;
    socket.type_in("echo $$ >pid; echo u''p; yes\n").await;
    socket.read_until("up").await;
    drop(socket);
    server.run("while kill -0 $(<pid); do sleep 0.01; done").await;
    assert_eq!(server.get(&path).await, not_found());

    let brief = Duration::from_millis(50);
    let setup =
        TestServer::setup().settings(|it| (it.limits.record_lifetime, it.limits.idle) = (brief, brief));
    let server = setup.start().await;
    let (shared, private) = (create(&server, true).await, create(&server, false).await);
    eventually(async || server.get(&private).await == not_found()).await;
    assert_eq!(server.get(&shared).await.1["shared"], true);
}

#[tokio::test]
async fn a_model_reads_and_types_into_the_connected_terminal() {
    let server = TestServer::start().await;
    let (output, input) = ("/api/terminals/user/output", "/api/terminals/user/input");
    let path = create(&server, false).await;
    assert_eq!(server.get(output).await, refusal(404, "No connected user shell"));
    let mut socket = Socket::attach(&server, &path).await;
    create(&server, false).await;
    let keys = json!({ "input": "printf '€%.0s' {1..30000}; echo '\\n'$?; read\n" });
    assert_eq!(server.user("bob").post(input, keys.clone()).await.0, 404);
    assert_eq!(server.post(input, keys).await, (200, json!({ "status": "ok" })));
    socket.read_until("\\n0\r\n").await;
    assert!(server.get(output).await.1["output"] == "€".repeat((65_536 - 5) / 3) + "\\n0\r\n");
}

#[tokio::test]
async fn a_shared_terminal_has_many_clients_and_outlives_them() {
    let server = TestServer::start().await;
    let reply = server.post("/api/terminals?shared=true", json!({})).await.1;
    let path = format!("/api/terminals/{}", reply["id"].as_str().unwrap());
    let [mut first, mut second] =
        [Socket::attach(&server, &path).await, Socket::attach(&server, &path).await];
    first.type_in("x=$((6 * 7))").await;
    second.read_until("7))").await;
    second.type_in("; echo is $x\n").await;
    first.read_until("is 42").await;
    first.type_in("until [[ -e go ]]; do sleep 0.01; done; echo away $x; : >done\n").await;
    second.read_until(">done").await;
    drop((first, second));

    eventually(async || server.get("/api/terminals/user/output").await.0 == 404).await;
    server.run(": >go; until [[ -e done ]]; do sleep 0.01; done").await;
    let mut late = Socket::open(&server, &path, auth()).await;
    assert!(late.read_until("away 42").await.contains("is 42"));
    server.stop().await;
    assert_eq!(late.read_to_close().await.0, 1001);
}

#[tokio::test]
async fn a_stalled_client_holds_nobody_up() {
    const FLOOD: &str = "head -c 30000000 /dev/zero | tr '\\0' x";
    let server = TestServer::setup().settings(|it| it.limits.client_patience = PATIENCE).start().await;
    let path = create(&server, true).await;
    let mut stalled = Socket::attach(&server, &path).await;
    stalled.type_in(&format!("{FLOOD}; : >done\n")).await;
    server.run("until [[ -e done ]]; do sleep 0.05; done").await;

    let mut quick = Socket::attach(&server, &path).await;
    quick.type_in(&format!("echo [; {FLOOD}; echo ]$?\n")).await;
    let seen = quick.read_until("]0").await;
    assert_eq!(seen.rsplit_once("[\r\n").unwrap().1.find(']'), Some(30_000_000));
    assert!(stalled.read_until("]0").await.contains("fell behind and missed"));
}

#[tokio::test]
async fn a_client_that_takes_nothing_is_dropped_in_the_end() {
    let server =
        TestServer::setup().settings(|it| it.limits.client_patience = Duration::from_secs(1)).start().await;
    let path = create(&server, false).await;
    let mut stalled = Socket::attach(&server, &path).await;
    stalled.type_in("cat /dev/zero\n").await;
    eventually(async || server.get(&path).await == not_found()).await;
}

#[tokio::test]
async fn the_pages_routes_need_the_key_and_keep_users_apart() {
    let server = TestServer::start().await;
    let (ann, bob) = (server.user("ann"), server.user("bob"));
    ann.post("/execute", json!({ "command": "sleep 1000" })).await;
    create(&ann.session("chat"), false).await;
    create(&ann, true).await;
    let (_, overview) = ann.get("/page/api/overview").await;
    let ids = [&overview["commands"][0], &overview["terminals"][1], &overview["terminals"][0]];
    let [command, shared, private] = ids.map(|it| it["id"].as_str().unwrap());

    let (_, theirs) = bob.get("/page/api/overview").await;
    assert_eq!([&theirs["commands"], &theirs["terminals"]], [&json!([]); 2]);
    let cases = [
        ("wrong", "ann", shared, 4001),
        (KEY, "bob", shared, 4004),
        (KEY, "bob", command, 4004),
        (KEY, "ann", private, 4009),
    ];
    for (key, user, id, code) in cases {
        let greeting = json!({ "key": key, "user": user, "id": id, "viewer": "", "typed": 0 });
        assert_eq!(Socket::open(&server, "/page/api/socket", greeting).await.read_to_close().await.0, code);
        let path = format!("/page/api/running/{id}");
        assert_eq!(
            [ann.without("authorization").delete(&path).await.0, bob.delete(&path).await.0],
            [401, 200]
        );
    }
    for route in ["overview", "changes", "changes/patch", "changes/bundles/0"] {
        assert_eq!(ann.without("authorization").get(&format!("/page/api/{route}")).await.0, 401);
    }
    let (_, after) = ann.get("/page/api/overview").await;
    assert_eq!([&after["commands"], &after["terminals"]], [&overview["commands"], &overview["terminals"]]);
}

#[tokio::test]
async fn a_users_sockets_and_their_texts_are_limited() {
    let server = TestServer::start().await;
    let (_, terminal) = server.post("/api/terminals?shared=true", json!({})).await;
    let path = format!("/api/terminals/{}", terminal["id"].as_str().unwrap());
    let mut padded = auth();
    padded["unknown"] = vec![0; 100_000].into();
    let mut sockets = Vec::new();
    for _ in 0..64 {
        sockets.push(Socket::open(&server, &path, auth()).await);
    }
    let refused = Socket::handshake(&server, &path).await;
    assert!(matches!(refused, Err(Error::Http(reply)) if reply.status() == 429));
    sockets.clear();
    eventually(async || Socket::handshake(&server, &path).await.is_ok()).await;
    let (_, terminal) = server.user("bob").post("/api/terminals", json!({})).await;
    let path = format!("/api/terminals/{}", terminal["id"].as_str().unwrap());
    assert_eq!(Socket::open(&server.user("bob"), &path, padded).await.read_to_close().await.0, 4001);
}
