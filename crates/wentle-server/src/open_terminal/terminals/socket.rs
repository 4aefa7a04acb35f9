//! A client's WebSocket: keys one way, output the other.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocketUpgrade, close_code};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::time::timeout;
use wentle::Size;

use crate::http::auth::{self, SESSION_HEADER, USER_HEADER};
use crate::http::error::{ApiError, ApiResult};
use crate::http::socket::{self, CloseReason, Sink, Source};
use crate::service::Service;
use crate::service::terminals::{Console, Reader, Terminal};

/// After this much silence a ping goes out, so that a client that has vanished is noticed.
const PING_INTERVAL: Duration = Duration::from_secs(20);

/// The largest message, which is to say the largest paste.
const MAX_MESSAGE: usize = 4 << 20;

/// Who the handshake says the client is.
struct ClaimedOwner {
    user: Vec<u8>,
    session: Option<Vec<u8>>,
}

pub fn accept(
    upgrade: WebSocketUpgrade,
    request: &Parts,
    service: Arc<Service>,
    terminal: Arc<Terminal>,
) -> ApiResult<Response> {
    let missing = || ApiError::new(StatusCode::FORBIDDEN, "Session not found");
    let permit = service.find_user(&terminal.owner.user).ok_or_else(missing)?.client_permit();
    let permit = permit.ok_or_else(|| ApiError::too_many("Maximum number of WebSockets reached"))?;
    let session = request.headers.get(SESSION_HEADER).map(|value| value.as_bytes().to_vec());
    let claim = ClaimedOwner { user: claimed_user(request), session };
    let awaited_at_shutdown = service.tasks.tracker.token();
    Ok(socket::bounded(upgrade, MAX_MESSAGE).on_upgrade(async move |stream| {
        let (mut sink, mut source) = stream.split();
        let relayed = relay(&service, &terminal, claim, &mut sink, &mut source);
        let reason = socket::until_shutdown(&service, relayed).await;
        socket::close(sink, source, reason).await;
        drop((awaited_at_shutdown, permit));
    }))
}

pub fn claimed_user(request: &Parts) -> Vec<u8> {
    let in_header = request.headers.get(USER_HEADER).map(|value| value.as_bytes().to_vec());
    in_header.or_else(|| auth::user_in_query(request)).unwrap_or_default()
}

async fn relay(
    service: &Service,
    terminal: &Arc<Terminal>,
    claim: ClaimedOwner,
    sink: &mut Sink,
    source: &mut Source,
) -> CloseReason {
    if let Err(reason) = authenticate(service, terminal, claim, source).await {
        return reason;
    }
    let Some(mut attachment) = service.attach(terminal) else { return socket::TAKEN };
    tokio::select! {
        reason = send_output(&mut attachment.reader, sink) => reason,
        reason = take_input(source, &terminal.console) => reason,
    }
}

async fn authenticate(
    service: &Service,
    terminal: &Terminal,
    claim: ClaimedOwner,
    source: &mut Source,
) -> Result<(), CloseReason> {
    let frame: Value = socket::first_frame(source).await.ok_or(socket::NO_FIRST_FRAME)?;
    if frame["type"] != "auth"
        || !frame["token"].as_str().is_some_and(|key| service.key.matches(key.as_bytes()))
    {
        return Err(socket::WRONG_KEY);
    }
    // Some versions of Open WebUI name no chat, so that is checked only if it is given.
    let session = claim.session.as_deref().or(frame["chat_id"].as_str().map(str::as_bytes));
    let is_owner = terminal.owner.user == claim.user && session.is_none_or(|it| terminal.owner.session == it);
    if is_owner { Ok(()) } else { Err(socket::NOT_FOUND) }
}

async fn send_output(reader: &mut Reader, sink: &mut Sink) -> CloseReason {
    loop {
        let message = match timeout(PING_INTERVAL, reader.next_output()).await {
            Ok(Some(bytes)) => Message::Binary(bytes.into()),
            Ok(None) => return (close_code::NORMAL, ""),
            Err(_) => Message::Ping(Bytes::new()),
        };
        if sink.send(message).await.is_err() {
            return (close_code::AWAY, "");
        }
    }
}

async fn take_input(source: &mut Source, console: &Console) -> CloseReason {
    let mut keyboard = console.handle.keyboard().expect("a shell on a terminal has a keyboard");
    loop {
        // If the shell has ended these fail, and the end of its output closes the socket.
        match source.next().await {
            Some(Ok(Message::Binary(keys))) => _ = keyboard.send(&keys).await,
            Some(Ok(Message::Text(text))) => _ = requested_size(&text).map(|size| console.resize(size)),
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
            Some(Ok(Message::Close(_))) | None => return (close_code::NORMAL, ""),
            Some(Err(_)) => return (close_code::POLICY, "Malformed message, or one over 4 MiB"),
        }
    }
}

fn requested_size(text: &str) -> Option<Size> {
    let frame = socket::parse::<Value>(text).filter(|frame| frame["type"] == "resize")?;
    let side = |name, default| frame.get(name).map_or(Some(default), |side| side.as_u64()?.try_into().ok());
    let default = Size::default();
    Some(Size::new(side("cols", default.columns)?, side("rows", default.rows)?))
}
