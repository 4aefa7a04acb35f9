//! A WebSocket between a client and another node. Its bytes pass unchanged, but the frames from the node are counted
//! off, so that the client can be told why they have stopped.

use std::io;
use std::sync::Arc;

use axum::extract::ws::close_code;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter, copy, split};
use tokio::time::timeout;
use wentle_cluster::Peer;

use crate::http::socket::{CLOSE_TIMEOUT, CloseReason, SHUTTING_DOWN};
use crate::service::Service;

const LOST: CloseReason =
    (close_code::RESTART, "The node that ran this sandbox was lost, with its processes");

const FINAL: u8 = 0x80;
const CLOSE: u8 = 8;

/// Where the stream to the client stands.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    BetweenFrames,
    InFrame,
    Closed,
}

pub fn splice(service: &Arc<Service>, peer: &Peer, client: OnUpgrade, server: OnUpgrade) {
    let (stopping, gone) = (service.tasks.stopping.clone(), peer.gone().clone());
    service.tasks.tracker.spawn(async move {
        let Ok((client, server)) = tokio::try_join!(client, server) else { return };
        let ((mut from_client, to_client), (from_server, mut to_server)) =
            (split(TokioIo::new(client)), split(TokioIo::new(server)));
        let (mut to_client, mut position) = (BufWriter::new(to_client), Position::BetweenFrames);
        let upstream = async {
            // After a failure here, what the node has sent still goes to the client.
            _ = copy(&mut from_client, &mut to_server).await;
            _ = to_server.shutdown().await;
            std::future::pending().await
        };
        let (code, reason) = tokio::select! {
            _ = copy_frames(from_server, &mut to_client, &mut position) => LOST,
            () = gone.cancelled() => LOST,
            () = stopping.cancelled() => SHUTTING_DOWN,
            () = upstream => LOST,
        };
        let close = async {
            if position == Position::BetweenFrames {
                let head = [FINAL | CLOSE, 2 + reason.len() as u8];
                to_client.write_all(&[&head, &code.to_be_bytes(), reason.as_bytes()].concat()).await?;
            }
            to_client.shutdown().await?;
            // Closing a socket with unread data resets it.
            copy(&mut from_client, &mut tokio::io::sink()).await
        };
        _ = timeout(CLOSE_TIMEOUT, close).await;
    });
}

/// Returns when either side fails or the node's stream ends. A server's frames have no mask.
async fn copy_frames(
    from: impl AsyncRead + Unpin,
    to: &mut (impl AsyncWrite + Unpin),
    position: &mut Position,
) -> io::Result<()> {
    let mut from = BufReader::new(from);
    loop {
        let mut head = [0; 10];
        from.read_exact(&mut head[..2]).await?;
        let (short, head_len) = match head[1] {
            126 => (0, 4),
            127 => (0, 10),
            len => (u64::from(len), 2),
        };
        from.read_exact(&mut head[2..head_len]).await?;
        let len = head[2..head_len].iter().fold(short, |len, byte| len << 8 | u64::from(*byte));
        let has_closed = *position == Position::Closed || head[0] & 0xf == CLOSE;
        *position = Position::InFrame;
        to.write_all(&head[..head_len]).await?;
        if tokio::io::copy_buf(&mut (&mut from).take(len), to).await? < len {
            return Ok(());
        }
        *position = if has_closed { Position::Closed } else { Position::BetweenFrames };
    }
}
