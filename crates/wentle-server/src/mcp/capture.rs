//! Gathering what commands print until a call takes it.
//!
//! A [`wentle::Log`] keeps only the latest output, and a model needs the first error as much as the last. So lossless
//! streams are emptied here, as they fill, into a [`Transcript`]. Locks are taken in this order: the list of streams,
//! a stream, the transcript.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;
use tokio::io::{AsyncRead, ReadBuf};
use tokio_util::sync::CancellationToken;
use wentle::{Child, ChildOutput};

use super::transcript::Transcript;
use crate::service::decoder::Decoder;
use crate::service::running::{Mirror, RunningCommands};

/// More than a pipe or a terminal holds. So one drain takes all that was written before it began, and still ends.
const DRAIN_BYTES: usize = 256 << 10;

/// The output that no call has taken yet. After a drop it is read and discarded, so that a job in the background is
/// neither blocked nor ended by SIGPIPE.
#[derive(Default)]
pub struct Capture {
    transcript: Arc<Mutex<Transcript>>,
    /// Each belongs to the task that pumps it.
    streams: Mutex<Vec<Weak<Mutex<Stream>>>>,
}

struct Stream {
    output: ChildOutput,
    decoder: Decoder,
    transcript: Weak<Mutex<Transcript>>,
    /// Until the command has exited.
    mirror: Option<Mirror>,
    /// Whoever drains the stream, it is the pump that is woken next.
    pump: Waker,
}

impl Capture {
    /// Gathers the output of `script` for as long as any process can write to it, and lists it as running.
    pub fn follow(&self, script: &str, mut child: Child, running: &RunningCommands) {
        let mut output = child.stdout.take().expect("a tool's command has an output");
        output.follow_background();
        let (command, stop) = (child.handle(), CancellationToken::new());
        let stream = Arc::new(Mutex::new(Stream {
            output,
            decoder: Decoder::default(),
            transcript: Arc::downgrade(&self.transcript),
            mirror: Some(running.add(script, command.clone(), stop.clone())),
            pump: Waker::noop().clone(),
        }));
        self.streams.lock().push(Arc::downgrade(&stream));
        tokio::spawn(async move {
            let pump = poll_fn(|cx| {
                let mut stream = stream.lock();
                stream.pump.clone_from(cx.waker());
                stream.drain()
            });
            let supervise = async {
                if stop.run_until_cancelled(command.wait()).await.is_none() {
                    command.kill();
                    command.wait().await;
                }
                let mut stream = stream.lock();
                _ = stream.drain();
                stream.mirror = None;
            };
            tokio::join!(biased; pump, supervise);
        });
    }

    /// Adds a remark after all that has been written so far.
    pub fn remark(&self, remark: &str) {
        self.catch_up(|_| {});
        self.transcript.lock().remark(remark);
    }

    /// Takes all that has been written so far, except a character that is still incomplete.
    pub fn take(&self) -> Transcript {
        self.catch_up(|_| {});
        std::mem::take(&mut self.transcript.lock())
    }

    /// As [`Self::take`], holding nothing back.
    pub fn take_last(&self) -> Transcript {
        self.catch_up(|stream| self.transcript.lock().push(&stream.decoder.finish()));
        std::mem::take(&mut self.transcript.lock())
    }

    fn catch_up(&self, then: impl Fn(&mut Stream)) {
        let mut streams = self.streams.lock();
        streams.retain(|stream| stream.strong_count() > 0);
        for stream in streams.iter().filter_map(Weak::upgrade) {
            let mut stream = stream.lock();
            _ = stream.drain();
            then(&mut stream);
        }
    }
}

impl Stream {
    /// Moves what is there into the transcript. Ready once no writer is left.
    fn drain(&mut self) -> Poll<()> {
        let (transcript, mut storage, mut taken) = (self.transcript.upgrade(), [0; 16 << 10], 0);
        while taken < DRAIN_BYTES {
            let mut buffer = ReadBuf::new(&mut storage);
            let pump = &mut Context::from_waker(&self.pump);
            if Pin::new(&mut self.output).poll_read(pump, &mut buffer).is_pending() {
                return Poll::Pending;
            }
            self.mirror.iter().for_each(|mirror| mirror.push(buffer.filled()));
            let mut transcript = transcript.as_deref().map(Mutex::lock);
            match (buffer.filled(), transcript.as_deref_mut()) {
                ([], transcript) => {
                    transcript.into_iter().for_each(|transcript| transcript.push(&self.decoder.finish()));
                    return Poll::Ready(());
                }
                (bytes, Some(transcript)) => transcript.push(&self.decoder.feed(bytes)),
                (_, None) => {}
            }
            taken += buffer.filled().len();
        }
        self.pump.wake_by_ref();
        Poll::Pending
    }
}
