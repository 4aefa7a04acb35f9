//! Passing a request to a server that listens in a user's sandbox.
//!
//! That server is untrusted. Under our own origin, it gets nothing that identifies the client, and its pages get no
//! origin.

use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{
    CONNECTION, CONTENT_SECURITY_POLICY, HOST, LOCATION, REFERRER_POLICY, SET_COOKIE, UPGRADE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Version};
use axum::response::Response;
use futures::StreamExt;
use hyper::client::conn::http1;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::time::timeout;

use super::error::{ApiError, ApiResult};
use crate::service::Caller;
use crate::service::allowance::Admission;

/// For a reply whose bytes a user chose. Open WebUI passes it on to its previews, in which a page should work.
pub const NO_ORIGIN: &str = "sandbox allow-scripts allow-forms allow-downloads";

/// How long the server has to begin its reply.
const REPLY_TIMEOUT: Duration = Duration::from_secs(300);

/// The most bytes in the head of that reply.
const MAX_HEAD: usize = 128 << 10;

const HOP_BY_HOP: [&str; 7] =
    ["connection", "expect", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"];

/// The starts of the names of the headers that say who the client is.
const IDENTIFYING: [&str; 9] = [
    "authorization",
    "cookie",
    "forwarded",
    "proxy-",
    "referer",
    "x-forwarded-",
    "x-openwebui-",
    "x-session-id",
    "x-user-",
];

/// The same for those by which a reply would change the browser's state for all of this origin, or instruct a proxy.
const ORIGIN_WIDE: [&str; 10] = [
    "alt-svc",
    "clear-site-data",
    "nel",
    "proxy-",
    "report",
    "service-worker-",
    "set-cookie",
    "strict-transport-security",
    "x-accel-",
    "x-sendfile",
];

/// Of those, the ones that instruct a proxy.
const FOR_PROXIES: [&str; 3] = ["proxy-", "x-accel-", "x-sendfile"];

/// Under which origin the client reaches the server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Ours, which all users share.
    Shared,
    /// A host name that is this port's alone. The client's credentials are then meant for the server.
    Own,
}

/// `path` is the rest of the request's path, after the port and its slash.
pub async fn forward(
    caller: Caller,
    admission: Admission,
    port: u16,
    path: &str,
    origin: Origin,
    mut request: Request,
) -> ApiResult<Response> {
    let connection = caller.sandbox().connect(port).map_err(|error| {
        match caller.sandbox().ports().iter().any(|it| it.address.port() == port) {
            true => bad_gateway(port, error),
            false => ApiError::not_found("Port not found"),
        }
    })?;
    let wants_socket = wants_socket(request.headers());
    let too_many = || ApiError::too_many("Maximum number of WebSockets reached");
    let permit = wants_socket.then(|| caller.lease().client_permit().ok_or_else(too_many)).transpose()?;
    let client = hyper::upgrade::on(&mut request);

    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    *request.uri_mut() = format!("/{path}{query}").parse().map_err(ApiError::internal)?;
    *request.version_mut() = Version::HTTP_11;
    let headers = request.headers_mut();
    if origin == Origin::Shared {
        strip(headers, &IDENTIFYING, wants_socket);
        headers.insert(HOST, format!("localhost:{port}").try_into().map_err(ApiError::internal)?);
    } else {
        strip(headers, &FOR_PROXIES, wants_socket);
    }

    let handshake = http1::Builder::new().max_buf_size(MAX_HEAD).handshake(TokioIo::new(connection)).await;
    let (mut sender, driver) = handshake.map_err(|error| bad_gateway(port, error))?;
    // It ends once the request and the body of the reply are dropped.
    tokio::spawn(caller.service.tasks.stopping.clone().run_until_cancelled_owned(driver.with_upgrades()));
    let late = |_| ApiError::new(StatusCode::GATEWAY_TIMEOUT, format!("Port {port} gave no reply in time"));
    let reply = timeout(REPLY_TIMEOUT, sender.send_request(request)).await.map_err(late)?;
    let mut reply = reply.map_err(|error| bad_gateway(port, error))?;

    let is_socket = reply.status() == StatusCode::SWITCHING_PROTOCOLS;
    if is_socket {
        let permit = permit.ok_or_else(|| bad_gateway(port, "it switched protocols unasked"))?;
        let (server, caller) = (hyper::upgrade::on(&mut reply), caller.clone());
        tokio::spawn(async move {
            caller.service.tasks.stopping.run_until_cancelled(splice(client, server)).await;
            drop(permit);
        });
    }
    *reply.version_mut() = Version::HTTP_11;
    match origin {
        Origin::Shared => remove_origin(reply.headers_mut(), port, path, is_socket),
        Origin::Own => confine_to_host(reply.headers_mut(), is_socket),
    }
    Ok(reply.map(|body| {
        Body::from_stream(Body::new(body).into_data_stream().inspect(move |_| {
            let _keeps_the_sandbox = (&caller, &admission);
        }))
    }))
}

pub fn wants_socket(headers: &HeaderMap) -> bool {
    headers.get(UPGRADE).is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(b"websocket"))
}

fn remove_origin(headers: &mut HeaderMap, port: u16, path: &str, is_socket: bool) {
    strip(headers, &ORIGIN_WIDE, is_socket);
    headers.append(CONTENT_SECURITY_POLICY, HeaderValue::from_static(NO_ORIGIN));
    headers.insert(REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if let Some(location) = headers.get(LOCATION).and_then(|location| relative(location, port, path)) {
        headers.insert(LOCATION, location);
    }
}

/// Keeps only the cookies that are for this host alone.
fn confine_to_host(headers: &mut HeaderMap, is_socket: bool) {
    let is_domain = |attribute: &[u8]| attribute.trim_ascii().to_ascii_lowercase().starts_with(b"domain");
    let is_own =
        |cookie: &&HeaderValue| !cookie.as_bytes().split(|byte| *byte == b';').skip(1).any(is_domain);
    let cookies = Vec::from_iter(headers.get_all(SET_COOKIE).iter().filter(is_own).cloned());
    headers.remove(SET_COOKIE);
    headers.extend(cookies.into_iter().map(|cookie| (SET_COOKIE, cookie)));
    strip(headers, &FOR_PROXIES, is_socket);
}

fn strip(headers: &mut HeaderMap, unwanted: &[&str], is_socket: bool) {
    let is_unwanted =
        |name: &str| HOP_BY_HOP.contains(&name) || unwanted.iter().any(|it| name.starts_with(it));
    for name in Vec::from_iter(headers.keys().filter(|name| is_unwanted(name.as_str())).cloned()) {
        headers.remove(name);
    }
    if is_socket {
        headers.insert(CONNECTION, HeaderValue::from_static("upgrade"));
        headers.insert(UPGRADE, HeaderValue::from_static("websocket"));
    }
}

/// Turns a redirect to one of the server's own absolute paths into one that works under any prefix.
fn relative(location: &HeaderValue, port: u16, path: &str) -> Option<HeaderValue> {
    let location = location.to_str().ok()?;
    let local = location.strip_prefix(&format!("http://localhost:{port}")).unwrap_or(location);
    let target = local.strip_prefix('/').filter(|target| !target.starts_with('/'))?;
    format!("./{}{target}", "../".repeat(path.matches('/').count())).try_into().ok()
}

async fn splice(client: OnUpgrade, server: OnUpgrade) {
    if let Ok((client, server)) = tokio::try_join!(client, server) {
        _ = tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(server)).await;
    }
}

fn bad_gateway(port: u16, cause: impl std::fmt::Display) -> ApiError {
    ApiError::new(StatusCode::BAD_GATEWAY, format!("The server on port {port} failed: {cause}"))
}
