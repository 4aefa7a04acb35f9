//! Proxies, and grants that change. Each proxy here is a mock on loopback that answers for the server itself.

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use wentle::{Network, Sandbox, Stdio};

use crate::network::{OK, Server, granting, mock};
use crate::{builder, sandbox, stdout};

const GET: &str = "GET /a?b HTTP/1.1\r\nHost: nowhere.test\r\nProxy-Authorization: own\r\n\r\n";

fn through(proxy: &Server, origins: &[&str]) -> Sandbox {
    let network = mock(origins).0.proxy(&format!("http://u:p@127.0.0.1:{}", proxy.port), "").unwrap();
    builder().network(network).build().unwrap()
}

async fn stderr(sandbox: &Sandbox, script: &str) -> String {
    sandbox.run(script).await.unwrap().stderr_text().into()
}

#[tokio::test]
async fn plain_http_is_forwarded_with_the_hosts_login() {
    let proxy = Server::start().await;
    let sandbox = through(&proxy, &["nowhere.test"]);
    for client in ["curl 'nowhere.test/a?b'".into(), format!("printf %s '{GET}' | nc -N nowhere.test 80")] {
        let (reply, head) = tokio::join!(stdout(&sandbox, &client), proxy.answer(OK));
        assert!(
            reply.ends_with("ok") && head.starts_with("get http://nowhere.test/a?b http/1.1\r\n"),
            "{head}"
        );
        assert!(head.contains("proxy-authorization: basic dtpw\r\n") && !head.contains("own"), "{head}");
    }
}

#[tokio::test]
async fn https_takes_a_tunnel_and_the_proxys_refusal_is_reported() {
    let proxy = Server::start().await;
    let sandbox = through(&proxy, &["nowhere.test"]);
    let tunnel = async {
        let (head, mut client) = proxy.accept().await;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
        (head, client.read_u8().await.unwrap())
    };
    let (_, (head, first)) = tokio::join!(stderr(&sandbox, "curl https://nowhere.test"), tunnel);
    assert!(
        head.starts_with("connect nowhere.test:443 http/1.1\r\n") && head.contains("basic dtpw"),
        "{head}"
    );
    assert_eq!(first, 22, "a TLS handshake follows");

    let refusal = proxy.answer("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n");
    let (error, _) = tokio::join!(stderr(&sandbox, "curl https://nowhere.test"), refusal);
    assert_eq!(error, "curl: (56) CONNECT tunnel through the host's proxy failed, response 403\n");
}

#[tokio::test]
async fn a_proxy_allows_nothing_more_and_is_not_used_for_the_host_itself() {
    let (proxy, server) = (Server::start().await, Server::start().await);
    let sandbox = through(&proxy, &["http://nowhere.test", "https://*.test", &server.url]);
    for (script, why) in [
        ("curl http://b.test".into(), "is not granted"),
        (format!("curl {}", proxy.url), "is not granted"),
        ("curl https://a.test".into(), "resolves to the private address"),
        ("curl https://nowhere.test".into(), "its address cannot be checked"),
    ] {
        let error = stderr(&sandbox, &script).await;
        assert!(error.contains(why), "{script}: {error}");
    }
    let script = format!("curl {}", server.url);
    assert_eq!(tokio::join!(stdout(&sandbox, &script), server.answer(OK)).0, "ok");
    proxy.assert_untouched();
}

#[tokio::test]
async fn grants_come_and_go_and_a_fork_keeps_its_own() {
    let (server, sandbox) = (Server::start().await, sandbox());
    let script = format!("curl {}", server.url);
    sandbox.set_network(sandbox.network().allow(&server.url).unwrap());
    let fork = sandbox.fork();
    assert_eq!(tokio::join!(stdout(&sandbox, &script), server.answer(OK)).0, "ok");
    sandbox.set_network(sandbox.network().revoke(&server.url).unwrap());
    assert!(stderr(&sandbox, &script).await.contains("the network is off"));
    assert_eq!(fork.network().allowed(), [server.url]);
    assert!(Network::new().revoke("a.test").is_err());
}

#[tokio::test]
async fn only_what_loses_its_grant_is_cut_off() {
    let (lost, kept) = (Server::start().await, Server::start().await);
    let named = |server: &Server| format!("a.test:{}", server.port);
    let clients: [fn(u16) -> String; 2] = [
        |port| format!("curl -sN a.test:{port}"),
        |port| {
            format!(
                r"exec 3<>/dev/tcp/a.test/{port}; printf 'GET / HTTP/1.1\r\nHost: a.test:{port}\r\nConnection: close\r\n\r\n' >&3; cat <&3"
            )
        },
    ];
    // The grant that goes is that of the name, and then that of the address behind it.
    for (client, revoked) in
        clients.iter().flat_map(|client| [(client, named(&lost)), (client, lost.url.clone())])
    {
        let sandbox = granting(&[&named(&lost), &lost.url, &named(&kept), &kept.url]);
        let begin = async |server: &Server| {
            let mut child = sandbox.script(client(server.port)).stderr(Stdio::Null).spawn().unwrap();
            let (_, mut connection) = server.accept().await;
            connection.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n1\n").await.unwrap();
            let mut lines = tokio::io::BufReader::new(child.stdout.take().unwrap()).lines();
            while lines.next_line().await.unwrap().unwrap() != "1" {}
            (child, lines, connection)
        };
        let ((cut, _lines, _connection), (whole, mut lines, mut connection)) =
            tokio::join!(begin(&lost), begin(&kept));
        sandbox.set_network(sandbox.network().revoke(&revoked).unwrap());
        let status = cut.wait().await;
        assert!(!status.success() && status.limit().is_none(), "{status}");
        connection.write_all(b"2\n").await.unwrap();
        assert_eq!(lines.next_line().await.unwrap().unwrap(), "2");
        assert!(whole.wait().await.success());
    }
}
