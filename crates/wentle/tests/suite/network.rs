//! What `curl` may reach. Every server here is on loopback, and every name is answered by a mock.
//!
//! `tests/peers/test_curl.py` compares curl's own behaviour with the real one's.

use std::io;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use wentle::{Network, Output, Sandbox, Stdio};

use crate::{audit, builder, sandbox, stdout};

pub const OK: &str = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

/// A server that the test answers by hand.
pub struct Server {
    pub listener: TcpListener,
    pub port: u16,
    pub url: String,
}

impl Server {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        Self { listener, port, url: format!("http://127.0.0.1:{port}") }
    }

    /// The next request's head, in lower case, and its connection.
    pub async fn accept(&self) -> (String, BufReader<TcpStream>) {
        let (mut head, mut client) = (String::new(), BufReader::new(self.listener.accept().await.unwrap().0));
        while !head.ends_with("\r\n\r\n") {
            assert_ne!(client.read_line(&mut head).await.unwrap(), 0, "only {head:?} came");
        }
        (head.to_lowercase(), client)
    }

    pub async fn answer(&self, response: &str) -> String {
        let (head, mut client) = self.accept().await;
        client.write_all(response.as_bytes()).await.unwrap();
        head
    }

    pub fn assert_untouched(self) {
        let waiting = self.listener.into_std().unwrap().accept();
        assert_eq!(waiting.map(drop).map_err(|error| error.kind()), Err(io::ErrorKind::WouldBlock));
    }
}

pub fn redirect(to: &str) -> String {
    format!("HTTP/1.1 302 Found\r\nLocation: {to}\r\nContent-Length: 0\r\n\r\n")
}

/// A network on which every name is 127.0.0.1 but `nowhere.test`, and the names that were looked up.
pub fn mock(origins: &[&str]) -> (Network, Arc<Mutex<Vec<String>>>) {
    let lookups = Arc::<Mutex<Vec<String>>>::default();
    let seen = lookups.clone();
    let network = Network::new().resolver(move |name| {
        let found = Vec::from_iter((name != "nowhere.test").then_some(IpAddr::from([127, 0, 0, 1])));
        seen.lock().unwrap().push(name);
        async { Ok(found) }
    });
    (origins.iter().fold(network, |network, origin| network.allow(origin).unwrap()), lookups)
}

pub fn granting(origins: &[&str]) -> Sandbox {
    builder().network(mock(origins).0).build().unwrap()
}

#[track_caller]
fn assert_refused(output: wentle::Result<Output>, why: &str) {
    let output = output.unwrap();
    assert_eq!(output.status.code(), Some(7), "{}", output.stderr_text());
    assert!(output.stderr_text().contains(why), "{}", output.stderr_text());
}

#[tokio::test]
async fn the_network_is_off_by_default() {
    let server = Server::start().await;
    let output = sandbox().run(format!("curl {}/path", server.url)).await;
    assert_refused(output, &format!("--allow-net {} would allow", server.url));
    server.assert_untouched();
}

#[tokio::test]
async fn a_name_that_is_not_granted_is_not_even_looked_up() {
    let (network, lookups) = mock(&["a.test", "nowhere.test"]);
    let sandbox = builder().network(network).build().unwrap();
    assert_refused(sandbox.run("curl https://data.b.test/").await, "--allow-net https://data.b.test would");
    assert_eq!(sandbox.run("curl nowhere.test").await.unwrap().status.code(), Some(6));
    assert_eq!(*lookups.lock().unwrap(), ["nowhere.test"]);
}

#[tokio::test]
async fn a_private_address_must_be_spelled_out() {
    let server = Server::start().await;
    let (port, flag) = (server.port, format!("--allow-net {} would", server.url));
    let named = format!("http://a.test:{port}");
    assert_refused(granting(&[&named]).run(format!("curl {named}")).await, &flag);
    assert_refused(granting(&[&named, "127.0.0.1:1"]).run(format!("curl {named}")).await, &flag);
    for host in ["a.test", "127.0.0.1", "[::ffff:127.0.0.1]", "2130706433", "0x7f.1"] {
        assert_refused(granting(&["*:*"]).run(format!("curl http://{host}:{port}")).await, &flag);
    }
    // Granting the address does not grant the names that lead to it.
    assert_refused(granting(&[&server.url]).run(format!("curl {named}")).await, &named);

    let (sandbox, script) = (granting(&[&named, &server.url]), format!("curl {named}"));
    let (body, head) = tokio::join!(stdout(&sandbox, &script), server.answer(OK));
    assert!(body == "ok" && head.contains(&format!("host: a.test:{port}\r\n")), "{head}");
    server.assert_untouched();
}

#[tokio::test]
async fn each_hop_of_a_redirect_is_checked() {
    let (first, second) = (Server::start().await, Server::start().await);
    let (sandbox, response) = (granting(&[&first.url]), redirect(&second.url));
    let (output, _) = tokio::join!(sandbox.run(format!("curl -L {}", first.url)), first.answer(&response));
    assert_refused(output, &format!("--allow-net {} would", second.url));
    second.assert_untouched();
}

#[tokio::test]
async fn a_secret_goes_to_its_origin_alone() {
    let (first, second) = (Server::start().await, Server::start().await);
    let network = mock(&[&first.url, &second.url]).0.secret_header(&first.url, "X-Key", "hush").unwrap();
    let (sandbox, response) = (builder().network(network).build().unwrap(), redirect(&second.url));
    let script = format!("curl -v --location-trusted -H 'x-key: mine' {} 2>&1", first.url);
    let (shown, home, away) =
        tokio::join!(stdout(&sandbox, &script), first.answer(&response), second.answer(OK));
    assert!(home.contains("x-key: hush\r\n") && !home.contains("mine"), "{home}");
    assert!(!away.contains("hush") && !shown.contains("hush"), "{away}{shown}");

    let other_host = format!("-H 'Host: 127.0.0.1:{}'", second.port);
    for flags in ["-X TRACE", "-X track", "-k", &other_host] {
        assert_refused(sandbox.run(format!("curl {flags} {}", first.url)).await, "secret headers");
    }
    first.assert_untouched();
}

#[tokio::test]
async fn a_request_cannot_carry_another() {
    let server = Server::start().await;
    let (sandbox, url) = (granting(&[&server.url]), &server.url);
    assert_refused(
        sandbox.run(format!("curl -H 'Host: b.test' {url}")).await,
        "http://b.test is not granted",
    );
    assert_refused(sandbox.run(format!("curl -X CONNECT {url}")).await, "CONNECT is not allowed");
    for flags in [r"-H $'A: b\r\nC: d'", "-X 'GET / HTTP/1.1'", "$(seq -f -Hx%g:y 2000)"] {
        assert_eq!(
            sandbox.run(format!("curl {flags} {url}")).await.unwrap().status.code(),
            Some(2),
            "{flags}"
        );
    }
    let script = format!("curl -H 'Content-Length: 1' -H 'Transfer-Encoding: chunked' -d body {url}");
    let serve = async {
        let (head, mut client) = server.accept().await;
        client.read_exact(&mut [0; 4]).await.unwrap();
        client.write_all(OK.as_bytes()).await.unwrap();
        head
    };
    let (_, head) = tokio::join!(stdout(&sandbox, &script), serve);
    assert!(head.contains("content-length: 4\r\n") && !head.contains("transfer-encoding"), "{head}");
    server.assert_untouched();
}

#[tokio::test]
async fn both_bodies_are_streamed() {
    let server = Server::start().await;
    let sandbox = granting(&[&server.url]);
    let mut curl =
        sandbox.command("curl").args(["-T", "-", &server.url]).stdin(Stdio::Piped).spawn().unwrap();
    let (mut input, mut output) = (curl.stdin.take().unwrap(), curl.stdout.take().unwrap());
    let (mut up, mut down) = ([0; 7], [0; 4]);

    input.send(b"up").await.unwrap();
    let (_, mut client) = server.accept().await;
    client.read_exact(&mut up).await.unwrap();
    client.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\ndown").await.unwrap();
    output.read_exact(&mut down).await.unwrap();
    assert_eq!((&up, &down), (b"2\r\nup\r\n", b"down"));
}

#[tokio::test]
async fn a_body_may_be_larger_than_the_sandbox() {
    let server = Server::start().await;
    let sandbox = builder().network(mock(&[&server.url]).0).memory(16 << 20).disk(1 << 20).build().unwrap();
    let response = format!("HTTP/1.1 200 OK\r\n\r\n{}", "x".repeat(40_000_000));
    let script = format!("curl {} | wc -c", server.url);
    assert_eq!(tokio::join!(stdout(&sandbox, &script), server.answer(&response)).0, "40000000\n");
}

#[tokio::test]
async fn an_endless_head_is_cut_short() {
    let server = Server::start().await;
    let sandbox = granting(&[&server.url]);
    let serve = async {
        let (_, mut client) = server.accept().await;
        while client.write_all(&b"HTTP/1.1 100 Continue\r\n\r\n".repeat(100)).await.is_ok() {}
    };
    let output = tokio::join!(sandbox.run(format!("curl {}", server.url)), serve).0.unwrap();
    assert!(output.stderr_text().contains("head is too large"), "{}", output.stderr_text());
}

#[tokio::test]
async fn killing_curl_alone_closes_its_connection() {
    let server = Server::start().await;
    let sandbox = granting(&[&server.url]);
    let pid = stdout(&sandbox, &format!("curl {} > /dev/null 2>&1 & echo $!", server.url)).await;
    let (_, mut client) = server.accept().await;
    stdout(&sandbox, &format!("kill -9 {pid}")).await;
    assert_eq!(client.read(&mut [0]).await.unwrap(), 0);
}

#[tokio::test]
async fn each_request_is_logged_without_its_secret() {
    let log = audit::capture();
    let server = Server::start().await;
    let network = mock(&[&server.url]).0.secret_header(&server.url, "X-Key", "hush").unwrap();
    let sandbox = builder().network(network).build().unwrap();
    let run = sandbox.run(format!("curl {}/a?b; curl -I https://b.test", server.url));
    tokio::join!(run, server.answer(OK)).0.unwrap();

    let lines = log.lines_of(&sandbox);
    let requests: Vec<_> = lines.iter().filter(|line| line.contains(": request ")).collect();
    let [made, refused] = requests[..] else { panic!("{lines:#?}") };
    assert!(made.contains(&format!(r#"method="GET" url="{}/a?b" status=200 bytes=2"#, server.url)), "{made}");
    assert!(refused.contains(r#"method="HEAD""#) && refused.contains("is not granted"), "{refused}");
    assert!(!lines.concat().contains("hush"));
}
