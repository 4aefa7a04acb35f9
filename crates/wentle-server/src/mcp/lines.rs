//! Messages as lines on standard input and output. rmcp's own reader drops a request that it cannot parse.

use std::io::{self, BufRead, BufReader, Read};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Empty, Stdout};
use tokio::sync::mpsc;
use tokio_util::task::TaskTracker;

use super::refusal::{self, refuse};

const MAX_LINE: usize = 16 << 20;

enum Line {
    Message(ClientJsonRpcMessage),
    /// With its answer, if it needs one.
    Unreadable(Option<ServerJsonRpcMessage>),
}

pub struct Lines {
    input: mpsc::Receiver<Line>,
    output: AsyncRwTransport<RoleServer, Empty, Stdout>,
    refusals: TaskTracker,
}

impl Lines {
    pub fn open() -> io::Result<Self> {
        let (sender, input) = mpsc::channel(1);
        std::thread::Builder::new().name("stdin".into()).spawn(move || {
            let mut stdin = io::stdin().lock();
            while let Ok(Some(line)) = read_line(&mut stdin)
                && sender.blocking_send(line).is_ok()
            {}
        })?;
        let output = AsyncRwTransport::new(tokio::io::empty(), tokio::io::stdout());
        Ok(Self { input, output, refusals: TaskTracker::new() })
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    /// rmcp drops this future whenever it has other work, so a refusal is sent by a task.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(line) = self.input.recv().await {
            match line {
                Line::Message(message) => return Some(message),
                Line::Unreadable(Some(refusal)) => drop(self.refusals.spawn(self.output.send(refusal))),
                Line::Unreadable(None) => {}
            }
        }
        self.refusals.close();
        self.refusals.wait().await;
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

/// `None` at the end of the input.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut line = Vec::new();
    if input.by_ref().take(MAX_LINE as u64 + 1).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
    if line.len() > MAX_LINE && !line.ends_with(b"\n") {
        // Some clients write the id last.
        let mut rest = RestOfLine(Some(input));
        let cause = format!("it is longer than the limit of {} MiB", MAX_LINE >> 20);
        let refusal = refuse(BufReader::new(text.chain(&mut rest)), &cause);
        io::copy(&mut rest, &mut io::sink())?;
        return Ok(Some(Line::Unreadable(refusal)));
    }
    Ok(Some(match serde_json::from_slice(text) {
        Ok(message) => Line::Message(message),
        Err(_) if text.trim_ascii().is_empty() => Line::Unreadable(None),
        Err(error) => Line::Unreadable(refuse(text, &refusal::cause(&error))),
    }))
}

/// Reads through the next newline.
struct RestOfLine<R>(Option<R>);

impl<R: BufRead> Read for RestOfLine<R> {
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        let Some(input) = &mut self.0 else { return Ok(0) };
        let mut piece = Vec::new();
        input.by_ref().take(buffer.len() as u64).read_until(b'\n', &mut piece)?;
        self.0.take_if(|_| piece.ends_with(b"\n"));
        io::Write::write(&mut buffer, &piece)
    }
}
