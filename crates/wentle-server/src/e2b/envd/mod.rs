//! The requests for one sandbox's processes, files and ports.
//!
//! A client names the sandbox in a header or in the host's name, since E2B gives each a machine of its own. So their
//! paths may be anything, and they are taken before the router sees them.

mod access;
mod connect;
mod entries;
mod filesystem;
mod metadata;
mod processes;
mod transfer;
mod tree;
mod watch;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use self::access::{Access, ENVD_PORT};
pub use self::access::{Target, has_signer, is_for_an_apps_own_host, is_signed};
use self::connect::{client_stream, server_stream, unary};
use super::fault::{Fault, Result};
use crate::http::{admission, body, proxy};
use crate::service::Service;

/// Middleware that answers the requests which name a sandbox.
pub async fn serve_sandbox(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let outcome = match Target::of(request.headers()) {
        Some(target) if target.port != Some(ENVD_PORT) => forward(&service, target, request).await,
        None if !is_signed(request.uri()) => return next.run(request).await,
        target => serve(&service, target, request).await,
    };
    outcome.into_response()
}

async fn serve(service: &Arc<Service>, target: Option<Target>, request: Request) -> Result<Response> {
    let (mut parts, body) = request.into_parts();
    let access = Access::check(service, target, &parts).await?;
    let (limits, admission) = (&service.settings.limits, access.admission.clone());
    parts.extensions.insert(admission.clone());
    let request = Request::from_parts(parts, body);
    let response = match request.uri().path() {
        // It lasts for as long as someone types.
        "/process.Process/StreamInput" => client_stream(access, request, processes::stream_input).await,
        "/files" => body::within(service, limits.upload, request, |it| transfer::serve(access, it)).await?,
        _ => body::within(service, limits.body, request, |it| dispatch(access, it)).await?,
    };
    Ok(admission::hold(response, admission))
}

async fn dispatch(access: Access, request: Request) -> Response {
    match (request.method(), request.uri().path()) {
        (&Method::GET, "/health") => StatusCode::NO_CONTENT.into_response(),
        (&Method::POST, path) => match path {
            "/process.Process/Start" => server_stream(access, request, processes::start).await,
            "/process.Process/Connect" => server_stream(access, request, processes::connect).await,
            "/process.Process/List" => unary(access, request, processes::list).await,
            "/process.Process/Update" => unary(access, request, processes::resize).await,
            "/process.Process/SendInput" => unary(access, request, processes::send_input).await,
            "/process.Process/SendSignal" => unary(access, request, processes::send_signal).await,
            "/process.Process/CloseStdin" => unary(access, request, processes::close_input).await,
            "/filesystem.Filesystem/Stat" => unary(access, request, filesystem::stat).await,
            "/filesystem.Filesystem/ListDir" => unary(access, request, filesystem::list).await,
            "/filesystem.Filesystem/MakeDir" => unary(access, request, filesystem::make_directory).await,
            "/filesystem.Filesystem/Move" => unary(access, request, filesystem::rename).await,
            "/filesystem.Filesystem/Remove" => unary(access, request, filesystem::remove).await,
            "/filesystem.Filesystem/WatchDir" => server_stream(access, request, watch::follow).await,
            "/filesystem.Filesystem/CreateWatcher" => unary(access, request, watch::create).await,
            "/filesystem.Filesystem/GetWatcherEvents" => unary(access, request, watch::poll).await,
            "/filesystem.Filesystem/RemoveWatcher" => unary(access, request, watch::remove).await,
            _ => unknown(&request).into_response(),
        },
        _ => unknown(&request).into_response(),
    }
}

/// Passes a request to a server that listens in the sandbox.
async fn forward(service: &Arc<Service>, target: Target, mut request: Request) -> Result<Response> {
    let port = target.port.ok_or_else(|| Fault::invalid("The port must be between 1 and 65535"))?;
    let (caller, admission) = access::check_port(service, &target, request.headers_mut()).await?;
    if !caller.ports().iter().any(|it| it.address.port() == port) {
        let message = format!("The sandbox is running but port is not open: nothing listens on {port}");
        return Err(Fault::new(StatusCode::BAD_GATEWAY, message));
    }
    let path = request.uri().path().strip_prefix('/').unwrap_or_default().to_owned();
    let pass = async |request| {
        let reply = proxy::forward(caller, admission, port, &path, target.origin, request).await;
        reply.map_err(Fault::from).into_response()
    };
    Ok(body::within(service, service.settings.limits.upload, request, pass).await?)
}

fn unknown(request: &Request) -> Fault {
    Fault::unsupported(format!("{} {} in a sandbox", request.method(), request.uri().path()))
}
