//! Servers in a sandbox, and what its sockets may reach. The kernel's own tests compare the calls with Linux's.

use std::io::ErrorKind;
use std::os::unix::net::{UnixListener, UnixStream};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use wentle::{MountMode, Sandbox, State, Stdio};

use crate::network::{OK, Server, granting, mock};
use crate::{audit, builder, sandbox, stdout};

/// A script that sends `text` on one connection, and prints all that comes back.
fn talk(host: &str, port: u16, text: &str) -> String {
    format!("printf %s '{text}' | nc -N {host} {port}")
}

fn get(host: &str, port: u16) -> String {
    format!("GET / HTTP/1.1\r\nHost: {host}:{port}\r\n\r\n")
}

async fn stderr(sandbox: &Sandbox, script: &str) -> String {
    let output = sandbox.run(script).await.unwrap();
    assert!(!output.status.success(), "{script}");
    output.stderr_text().into()
}

#[tokio::test]
async fn a_server_is_running_and_the_caller_can_reach_it() {
    let (sandbox, neighbour) = (sandbox(), sandbox());
    assert_eq!(sandbox.connect(80).unwrap_err().kind(), ErrorKind::ConnectionRefused);
    let mut server = sandbox.command("nc").args(["-lN", "80"]).stdin(Stdio::Piped).spawn().unwrap();
    let port = sandbox.wait_for_port(80).await;
    assert_eq!((port.address.to_string(), port.command.as_deref()), ("0.0.0.0:80".into(), Some("nc")));
    assert_eq!(
        (server.state(), server.ports(), sandbox.ports()),
        (State::Running, vec![port.clone()], vec![port])
    );
    assert_eq!(neighbour.connect(80).unwrap_err().kind(), ErrorKind::ConnectionRefused);

    let (mut client, mut answer, mut heard) = (sandbox.connect(80).unwrap(), String::new(), String::new());
    client.write_all(b"ping").await.unwrap();
    server.stdin.take().unwrap().send(b"pong").await.unwrap();
    client.read_to_string(&mut answer).await.unwrap();
    drop(client);
    server.stdout.take().unwrap().read_to_string(&mut heard).await.unwrap();
    assert_eq!((&*heard, &*answer), ("ping", "pong"));
    assert!(server.wait().await.success());
    assert_eq!((sandbox.ports(), sandbox.memory_used()), (vec![], 0));
}

#[tokio::test]
async fn two_sandboxes_that_listen_on_one_port_never_meet() {
    let sandboxes = [("first", sandbox()), ("second", sandbox())];
    let mut servers = Vec::new();
    for (name, sandbox) in &sandboxes {
        servers.push(sandbox.script(format!("while printf {name} | nc -lN 80; do :; done")).spawn().unwrap());
        sandbox.wait_for_port(80).await;
    }
    for (name, sandbox) in &sandboxes {
        assert_eq!(stdout(sandbox, "ss -Hltn | wc -l; nc localhost 80").await, format!("1\n{name}"));
    }
}

#[tokio::test]
async fn a_socket_in_a_writable_mount_is_its_sandboxs_alone() {
    let folder = tempfile::tempdir().unwrap();
    let [owner, neighbour] =
        [(); 2].map(|()| builder().mount(folder.path(), "/workspace", MountMode::ReadWrite).build().unwrap());
    let _hosts = UnixListener::bind(folder.path().join("hosts")).unwrap();
    // The host is likely to give the second file the number of the first.
    let serve = "for word in old new; do
        rm -f s; echo $word | nc -lNU s &>/dev/null & until (($(ss -Hlx | wc -l) == $(jobs | wc -l))); do :; done
    done; chmod 600 s; stat -c '%F %a' s";
    assert_eq!(stdout(&owner, serve).await, "socket 600\n");
    assert_eq!(
        UnixStream::connect(folder.path().join("s")).unwrap_err().kind(),
        ErrorKind::ConnectionRefused
    );
    assert!(stderr(&neighbour, "nc -vU s").await.contains("Connection refused"));
    assert!(stderr(&owner, "nc -vU hosts").await.contains("Connection refused"));
    assert_eq!(stdout(&owner, "nc -U s").await, "new\n");
}

#[tokio::test]
async fn curl_needs_no_grant_for_a_server_inside() {
    let sandbox = sandbox();
    let error = stderr(&sandbox, "curl localhost:8000").await;
    assert!(
        error.contains("Connection refused") && error.contains("--allow-net http://localhost:8000"),
        "{error}"
    );
    let script =
        format!("printf '{OK}' | nc -l ::1 8000 > /dev/null & until ss -ltn | grep -q :8000; do :; done");
    assert_eq!(
        stdout(&sandbox, &format!("{script}; curl -w ' %{{remote_ip}}' localhost:8000")).await,
        "ok ::1"
    );
}

#[tokio::test]
async fn localhost_means_the_sandbox_first() {
    let outside = Server::start().await;
    let (port, url) = (outside.port, &outside.url);
    let network = mock(&[url]).0.secret_header(url, "X-Key", "hush").unwrap();
    let sandbox = builder().network(network).build().unwrap();
    for client in [format!("curl {url}"), talk("localhost", port, &get("127.0.0.1", port))] {
        let server = sandbox.script(format!("printf '{OK}' | nc -l {port}")).output();
        let inside = async {
            sandbox.wait_for_port(port).await;
            stdout(&sandbox, &client).await
        };
        let (heard, answer) = tokio::join!(server, inside);
        let heard = heard.unwrap().stdout_text().into_owned();
        assert!(answer.ends_with("ok") && heard.starts_with("GET / ") && !heard.contains("hush"), "{heard}");

        let (answer, head) = tokio::join!(stdout(&sandbox, &client), outside.answer(OK));
        assert!(answer.ends_with("ok") && head.contains("x-key: hush"), "{head}");
    }
    outside.assert_untouched();
}

#[tokio::test]
async fn a_socket_reaches_only_what_is_granted() {
    let server = Server::start().await;
    let port = server.port;
    let (network, lookups) = mock(&["a.test", &format!("private.test:{port}")]);
    let sandbox = builder().network(network).build().unwrap();
    for (target, why) in [
        ("b.test/80".into(), "--allow-net b.test would".into()),
        (format!("a.test/{port}"), format!("--allow-net a.test:{port} would")),
        (format!("127.0.0.1/{port}"), "Connection refused".into()),
    ] {
        let error = stderr(&sandbox, &format!("exec 3<> /dev/tcp/{target}")).await;
        assert!(error.contains::<&String>(&why), "{error}");
    }
    assert!(stderr(&sandbox, "echo > /dev/udp/a.test/80").await.contains("unreachable"));
    assert!(lookups.lock().unwrap().is_empty());

    let answer = stdout(&sandbox, &talk("private.test", port, &get("private.test", port))).await;
    assert!(
        answer.starts_with("wentle: ") && answer.contains(&format!("--allow-net {} would", server.url)),
        "{answer}"
    );
    server.assert_untouched();
}

#[tokio::test]
async fn each_request_on_a_connection_is_checked() {
    let log = audit::capture();
    let server = Server::start().await;
    let (port, named) = (server.port, format!("http://a.test:{}", server.port));
    let network = mock(&[&named, &server.url]).0.secret_header(&named, "X-Key", "hush").unwrap();
    let sandbox = builder().network(network).build().unwrap();
    for (second, why) in [
        (get("b.test", port), "b.test"),
        (get("127.0.0.1", port), "secret headers"),
        ("TRACE / HTTP/1.1\r\n\r\n".into(), "secret headers"),
        ("CONNECT b.test:80 HTTP/1.1\r\n\r\n".into(), "proxy"),
        ("GET http://b.test/ HTTP/1.1\r\n\r\n".into(), "proxy"),
        ("SSH-2.0-client\r\n".into(), "only HTTP"),
    ] {
        let script = talk("a.test", port, &format!("GET /a HTTP/1.1\r\nx-key: mine\r\n\r\n{second}"));
        let serve = async {
            let (head, mut client) = server.accept().await;
            client.write_all(OK.as_bytes()).await.unwrap();
            assert!(head.contains("x-key: hush\r\n") && !head.contains("mine"), "{head}");
            assert_eq!(client.read(&mut [0]).await.unwrap(), 0);
        };
        let (answer, ()) = tokio::join!(stdout(&sandbox, &script), serve);
        assert!(answer.starts_with(OK) && answer.split_once("wentle: ").unwrap().1.contains(why), "{answer}");
    }
    let lines = log.lines_of(&sandbox).concat();
    assert!(
        lines.contains(&format!(r#"url="{named}/a" status=200 bytes=2"#)) && !lines.contains("hush"),
        "{lines}"
    );
    server.assert_untouched();
}

#[tokio::test]
async fn the_scheme_is_the_one_that_was_granted() {
    let server = Server::start().await;
    let (port, secure) = (server.port, server.url.replace("http", "https"));
    let greeting = format!(r"printf '\0wentle-tls verify\r\n\r\n' | nc -N 127.0.0.1 {port}");
    for (granted, script, missing) in [
        (&secure, talk("127.0.0.1", port, &get("127.0.0.1", port)), &server.url),
        (&server.url, greeting, &secure),
    ] {
        let answer = stdout(&granting(&[granted]), &script).await;
        assert!(answer.contains(&format!("--allow-net {missing} would")), "{answer}");
        assert_eq!(server.listener.accept().await.unwrap().0.read(&mut [0]).await.unwrap(), 0);
    }
}

#[tokio::test]
async fn a_connection_streams_both_ways_and_is_used_again() {
    let server = Server::start().await;
    let sandbox = granting(&[&server.url]);
    let nc = sandbox.command("nc").args(["127.0.0.1", &server.port.to_string()]);
    let mut nc = nc.stdin(Stdio::Piped).spawn().unwrap();
    let (mut input, mut output) = (nc.stdin.take().unwrap(), nc.stdout.take().unwrap());
    let mut expect = async |text: &str| {
        let mut got = vec![0; text.len()];
        output.read_exact(&mut got).await.unwrap();
        assert_eq!(String::from_utf8_lossy(&got), text);
    };

    input.send(b"PUT / HTTP/1.1\r\nContent-Length: 4\r\n\r\nup").await.unwrap();
    let (_, mut client) = server.accept().await;
    client.read_exact(&mut [0; 2]).await.unwrap();
    let start = "HTTP/1.1 200 Fine\r\nETag: 1\r\nContent-Length: 8\r\n\r\ndown";
    client.write_all(start.as_bytes()).await.unwrap();
    expect(start).await;
    input.send(b"upGET /again HTTP/1.1\r\n\r\n").await.unwrap();
    client.read_exact(&mut [0; 2]).await.unwrap();
    client.write_all(b"down").await.unwrap();
    expect("down").await;
    assert_eq!(first_line(&mut client).await, "GET /again HTTP/1.1\r\n");

    // The guest's connection outlives the server's.
    client.write_all(OK.as_bytes()).await.unwrap();
    expect(OK).await;
    client.shutdown().await.unwrap();
    client.read_to_end(&mut Vec::new()).await.unwrap();
    input.send(b"GET /anew HTTP/1.1\r\n\r\n").await.unwrap();
    let (head, mut client) = server.accept().await;
    assert!(head.starts_with("get /anew "), "{head}");
    nc.kill();
    assert_eq!(client.read(&mut [0]).await.unwrap(), 0);
}

async fn first_line(client: &mut BufReader<tokio::net::TcpStream>) -> String {
    let mut line = String::new();
    client.read_line(&mut line).await.unwrap();
    line
}

#[tokio::test]
async fn a_body_may_be_larger_than_the_sandbox() {
    let server = Server::start().await;
    let sandbox = builder().network(mock(&[&server.url]).0).memory(16 << 20).build().unwrap();
    let response = format!("HTTP/1.0 200 OK\r\n\r\n{}", "x".repeat(20_000_000));
    let script = talk("127.0.0.1", server.port, "GET / HTTP/1.0\r\n\r\n") + " | wc -c";
    let (count, _) = tokio::join!(stdout(&sandbox, &script), server.answer(&response));
    assert_eq!(count, format!("{}\n", response.len()));
}

#[tokio::test]
async fn a_response_that_is_cut_short_ends_in_a_reset() {
    let server = Server::start().await;
    let sandbox = granting(&[&server.url]);
    let script =
        format!(r"exec 3<> /dev/tcp/127.0.0.1/{}; printf 'GET / HTTP/1.0\r\n\r\n' >&3; cat <&3", server.port);
    let response = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n";
    let (error, _) = tokio::join!(stderr(&sandbox, &script), server.answer(response));
    assert!(error.contains("Connection reset by peer"), "{error}");
}

#[tokio::test]
async fn an_answer_that_comes_during_an_upload_is_not_lost() {
    let server = Server::start().await;
    let (sandbox, script) = (granting(&[&server.url]), format!("yes | curl -T - {}", server.url));
    for _ in 0..10 {
        let answer = server.answer("HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno");
        assert_eq!(tokio::join!(stdout(&sandbox, &script), answer).0, "no");
    }
}
