//! `wget`, against a server on loopback.

use crate::network::{OK, Server, granting, redirect};
use crate::{sandbox, stdout};

#[tokio::test]
async fn files_are_named_after_the_url_and_never_replaced() {
    let server = Server::start().await;
    let (sandbox, url) = (granting(&[&server.url]), &server.url);
    let script =
        format!("wget -q -P d {url}/a%2Fb {url}/a%2Fb {url}/; wget -q -nc -P d {url}/; ls d; cat d/*");
    let answers = async { [server.answer(OK).await, server.answer(OK).await, server.answer(OK).await] };
    let (output, _) = tokio::join!(stdout(&sandbox, &script), answers);
    assert_eq!(output, "a%2Fb\na%2Fb.1\nindex.html\nokokok");
    server.assert_untouched();
}

#[tokio::test]
async fn a_login_is_not_redirected_to_another_origin() {
    let (first, second) = (Server::start().await, Server::start().await);
    let sandbox = granting(&[&first.url, &second.url]);
    let script = format!("wget -qO- --user=a --password=b --post-data= --header 'X-Kept: 1' {}", first.url);
    let onwards = redirect(&second.url);
    let (output, posted, got) =
        tokio::join!(stdout(&sandbox, &script), first.answer(&onwards), second.answer(OK));
    assert_eq!(output, "ok");
    assert!(posted.starts_with("post / ") && posted.contains("authorization: basic"), "{posted}");
    assert!(
        got.starts_with("get / ") && got.contains("x-kept: 1") && !got.contains("authorization"),
        "{got}"
    );
}

#[tokio::test]
async fn a_download_is_continued_and_an_error_spares_the_file() {
    let server = Server::start().await;
    let (sandbox, url) = (granting(&[&server.url]), &server.url);
    let script = format!("printf 'o' > f; wget -qc {url}/f; wget -qO f {url} 2>&1; echo $? $(<f)");
    let answers = async {
        let head = server.answer("HTTP/1.1 206 Partial Content\r\nContent-Length: 1\r\n\r\nk").await;
        server.answer("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n").await;
        head
    };
    let (output, head) = tokio::join!(stdout(&sandbox, &script), answers);
    assert!(head.contains("range: bytes=1-"), "{head}");
    assert_eq!(output, format!("wget: {url}/: 404 Not Found\n8 ok\n"));
}

#[tokio::test]
async fn a_refusal_names_the_grant() {
    let server = Server::start().await;
    let output = stdout(&sandbox(), &format!("wget -q {} 2>&1; echo $?", server.url)).await;
    assert!(
        output.contains(&format!("--allow-net {} would allow", server.url)) && output.ends_with("\n4\n"),
        "{output}"
    );
    server.assert_untouched();
}
