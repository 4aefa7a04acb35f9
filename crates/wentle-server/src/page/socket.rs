//! The page's WebSocket to a terminal or a running command. `files/connection.mjs` is its other end.
//!
//! Binary frames are keys one way and output the other. Text frames are [`Request`]s and [`Notice`]s. Each side says how
//! many bytes it has dealt with. So neither gets far ahead, and keys that a lost connection took are sent again.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocketUpgrade, close_code};
use axum::response::Response;
use futures::{SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::sync::{Notify, watch};
use tokio::time::{MissedTickBehavior, interval, timeout};
use wentle::Size;

use crate::http::socket::{self, CloseReason, Sink, Source};
use crate::service::Service;
use crate::service::terminals::{Console, Event, Reader, Typist, Window};

/// How many bytes either side sends beyond those that the other has dealt with.
const MAX_IN_FLIGHT: usize = 64 << 10;

/// The page takes a few of these without a frame for a lost connection.
const HEARTBEAT: Duration = Duration::from_secs(2);

const CTRL_C: u8 = 3;

const TOO_MANY: CloseReason = (4029, "Maximum number of WebSockets reached");
const LOST: CloseReason = (4008, "The connection has stalled or been replaced");

/// The first frame.
#[derive(Deserialize)]
struct Greeting {
    key: String,
    user: String,
    /// That of a terminal or a command.
    id: String,
    /// Names the viewer over all of its connections.
    viewer: String,
    /// The last count of [`Notice::Typed`] that it had.
    typed: u64,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Request {
    /// What fits in the viewer's window.
    Size { cols: u16, rows: u16 },
    /// How much of this connection's output it has drawn.
    Drawn { bytes: u64 },
    /// What its terminal replies to a query.
    Answer { text: String },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Notice {
    /// The first, which says whether the command has a terminal, and where the viewer's keys must continue.
    Welcome {
        tty: bool,
        typed: u64,
    },
    /// How many of the viewer's bytes have been typed. It is also the heartbeat.
    Typed {
        bytes: u64,
    },
    Size {
        cols: u16,
        rows: u16,
    },
    Live,
    /// The last.
    Exit {
        status: Option<String>,
    },
}

/// What the parts of a connection tell each other.
struct Progress {
    typed: watch::Sender<u64>,
    drawn: watch::Sender<u64>,
    interrupted: Notify,
}

pub async fn accept(State(service): State<Arc<Service>>, upgrade: WebSocketUpgrade) -> Response {
    let awaited_at_shutdown = service.tasks.tracker.token();
    socket::bounded(upgrade, MAX_IN_FLIGHT).on_upgrade(async move |stream| {
        let (mut sink, mut source) = stream.split();
        let relayed =
            async { join(&service, &mut sink, &mut source).await.unwrap_or_else(|refusal| refusal) };
        let reason = socket::until_shutdown(&service, relayed).await;
        socket::close(sink, source, reason).await;
        drop(awaited_at_shutdown);
    })
}

async fn join(service: &Service, sink: &mut Sink, source: &mut Source) -> Result<CloseReason, CloseReason> {
    let greeting: Greeting = socket::first_frame(source).await.ok_or(socket::NO_FIRST_FRAME)?;
    if !service.key.matches(greeting.key.as_bytes()) {
        return Err(socket::WRONG_KEY);
    }
    let user = service.find_user(greeting.user.as_bytes()).ok_or(socket::NOT_FOUND)?;
    let _permit = user.client_permit().ok_or(TOO_MANY)?;
    if let Some(terminal) = service.terminals.find(&greeting.id).filter(|it| it.owner.user == greeting.user) {
        // A private terminal would end with this connection.
        let shared = Some(&terminal).filter(|terminal| terminal.is_shared);
        let mut attachment = shared.and_then(|terminal| service.attach(terminal)).ok_or(socket::TAKEN)?;
        return Ok(relay(service, &terminal.console, &mut attachment.reader, &greeting, sink, source).await);
    }
    let console = user.running().find(&greeting.id).ok_or(socket::NOT_FOUND)?.console.clone();
    Ok(relay(service, &console, &mut console.reader(), &greeting, sink, source).await)
}

async fn relay(
    service: &Service,
    console: &Console,
    reader: &mut Reader,
    greeting: &Greeting,
    sink: &mut Sink,
    source: &mut Source,
) -> CloseReason {
    let mut typist = console.typist(&greeting.viewer, greeting.typed).await;
    let (window, replaced) = (console.open_window(), typist.replaced.clone());
    let progress = Progress {
        typed: watch::Sender::new(typist.typed()),
        drawn: watch::Sender::new(0),
        interrupted: Notify::new(),
    };
    // Keys wait here while the terminal is full, so that the frames behind them are still read.
    let (keys_in, keys_out) = tokio::io::duplex(MAX_IN_FLIGHT);
    let output = async {
        send_frames(console, reader, &progress, sink).await?;
        // Shutdown hangs up every terminal, and the page should name that cause rather than the signal.
        if service.tasks.stopping.is_cancelled() {
            return Ok(socket::SHUTTING_DOWN);
        }
        let status = console.handle.state().exit_status().map(|status| status.to_string());
        sink.send(Notice::Exit { status }.into()).await.map(|()| (close_code::NORMAL, ""))
    };
    let patience = service.settings.limits.client_patience;
    tokio::select! {
        biased;
        () = replaced.cancelled() => LOST,
        reason = take_frames(source, &window, keys_in, &progress, patience) => reason,
        () = type_keys(keys_out, &mut typist, &progress) => LOST,
        reason = output => reason.unwrap_or(LOST),
    }
}

async fn take_frames(
    source: &mut Source,
    window: &Window<'_>,
    mut keys: DuplexStream,
    progress: &Progress,
    patience: Duration,
) -> CloseReason {
    loop {
        match timeout(patience, source.next()).await {
            Ok(Some(Ok(Message::Binary(bytes)))) => {
                window.raise();
                if bytes[..] == [CTRL_C] {
                    progress.interrupted.notify_one();
                }
                _ = keys.write_all(&bytes).await;
            }
            Ok(Some(Ok(Message::Text(text)))) => match socket::parse(&text) {
                Some(Request::Size { cols, rows }) => window.set_size(Size::new(cols, rows)),
                Some(Request::Drawn { bytes }) => _ = progress.drawn.send_replace(bytes),
                Some(Request::Answer { text }) => window.answer(text.as_bytes()),
                None => {}
            },
            Ok(Some(Ok(Message::Ping(_) | Message::Pong(_)))) => {}
            _ => return LOST,
        }
    }
}

async fn type_keys(mut keys: DuplexStream, typist: &mut Typist<'_>, progress: &Progress) {
    let mut buffer = vec![0; 4096];
    while let Ok(count @ 1..) = keys.read(&mut buffer).await {
        let mut done = 0;
        while done < count {
            done += typist.write(&buffer[done..count]).await;
            progress.typed.send_replace(typist.typed());
        }
    }
}

/// Returns once the output has ended.
async fn send_frames(
    console: &Console,
    reader: &mut Reader,
    progress: &Progress,
    sink: &mut Sink,
) -> Result<(), axum::Error> {
    let (mut typed, mut drawn, mut sent) = (progress.typed.subscribe(), progress.drawn.subscribe(), 0_u64);
    let mut heartbeat = interval(HEARTBEAT);
    heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let typed_so_far = || *progress.typed.borrow();
    sink.send(Notice::Welcome { tty: console.handle.size().is_some(), typed: typed_so_far() }.into()).await?;
    loop {
        let next = async {
            _ = drawn.wait_for(|drawn| sent.saturating_sub(*drawn) < MAX_IN_FLIGHT as u64).await;
            reader.next().await
        };
        let message = tokio::select! {
            _ = heartbeat.tick() => Notice::Typed { bytes: typed_so_far() }.into(),
            _ = typed.changed() => Notice::Typed { bytes: typed_so_far() }.into(),
            // Nobody who presses Ctrl-C wants to wait for the rest of a flood.
            () = progress.interrupted.notified() => {
                reader.hurry();
                continue;
            }
            event = next => match event {
                Some(Event::Output(bytes)) => {
                    sent += bytes.len() as u64;
                    Message::Binary(bytes.into())
                }
                Some(Event::Size(size)) => Notice::Size { cols: size.columns, rows: size.rows }.into(),
                Some(Event::Live) => Notice::Live.into(),
                None => return Ok(()),
            },
        };
        sink.send(message).await?;
    }
}

impl From<Notice> for Message {
    fn from(notice: Notice) -> Self {
        Self::text(serde_json::json!(notice).to_string())
    }
}
