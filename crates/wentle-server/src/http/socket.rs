//! What every WebSocket has: bounds, a first frame with the key, and an orderly close.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use futures::stream::{SplitSink, SplitStream};
use futures::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use crate::service::Service;

/// How long a client has to send the key.
const AUTH_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a client has to answer a close frame.
pub const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// The largest text that is parsed. One holds only a key, a size or the like.
const MAX_TEXT: usize = 16 << 10;

/// Most messages are a key. The library's default would have each read clear 128 KiB.
const READ_BUFFER: usize = 4096;

pub type Sink = SplitSink<WebSocket, Message>;
pub type Source = SplitStream<WebSocket>;

/// A close frame's code and reason.
pub type CloseReason = (u16, &'static str);

pub const NO_FIRST_FRAME: CloseReason = (4001, "Auth timeout or invalid payload");
pub const WRONG_KEY: CloseReason = (4001, "Invalid API key");
pub const NOT_FOUND: CloseReason = (4004, "Session not found");
pub const SHUTTING_DOWN: CloseReason = (close_code::AWAY, "Server is shutting down");
pub const TAKEN: CloseReason = (4009, "Session already connected");

pub fn bounded(upgrade: WebSocketUpgrade, max_message: usize) -> WebSocketUpgrade {
    upgrade.read_buffer_size(READ_BUFFER).max_message_size(max_message).max_frame_size(max_message)
}

/// A browser cannot set headers on a WebSocket, so the key comes in this.
pub async fn first_frame<T: DeserializeOwned>(source: &mut Source) -> Option<T> {
    let mut messages =
        source.filter(|it| std::future::ready(!matches!(it, Ok(Message::Ping(_) | Message::Pong(_)))));
    match timeout(AUTH_TIMEOUT, messages.next()).await {
        Ok(Some(Ok(Message::Text(text)))) => parse(&text),
        _ => None,
    }
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_str(Some(text).filter(|text| text.len() <= MAX_TEXT)?).ok()
}

/// Runs `relay` to its end, or until the server shuts down.
pub async fn until_shutdown(service: &Service, relay: impl Future<Output = CloseReason>) -> CloseReason {
    let stopping = &service.tasks.stopping;
    let reason = stopping.run_until_cancelled(relay).await.filter(|_| !stopping.is_cancelled());
    reason.unwrap_or(SHUTTING_DOWN)
}

pub async fn close(mut sink: Sink, mut source: Source, (code, reason): CloseReason) {
    _ = sink.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
    // Closing a socket with unread data resets it, which could cost the client the last of the output.
    _ = timeout(CLOSE_TIMEOUT, async { while let Some(Ok(_)) = source.next().await {} }).await;
}
