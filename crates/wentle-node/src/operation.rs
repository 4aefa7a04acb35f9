//! Futures that the event loop polls. Most only look at the kernel's state, which costs less than a trip to a thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Wake, Waker};
use std::{io, thread};

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use napi::bindgen_prelude::{ToNapiValue, Unknown};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Status};
use napi_derive::napi;
use tokio::sync::oneshot;

use crate::error::Result;

/// It takes an operation's number, and does not keep the event loop alive.
type OnReady = ThreadsafeFunction<f64, (), f64, Status, false, true>;

/// Tells one event loop which of its operations to poll again.
#[napi]
pub struct Notifier(Arc<OnReady>);

#[napi]
impl Notifier {
    #[napi(constructor)]
    pub fn new(on_ready: OnReady) -> Self {
        Self(Arc::new(on_ready))
    }
}

struct OperationWaker {
    on_ready: Arc<OnReady>,
    id: f64,
    is_queued: AtomicBool,
}

impl Wake for OperationWaker {
    fn wake(self: Arc<Self>) {
        if !self.is_queued.swap(true, SeqCst) {
            self.on_ready.call(self.id, ThreadsafeFunctionCallMode::NonBlocking);
        }
    }
}

type Convert = Box<dyn FnOnce(&Env) -> napi::Result<Unknown<'_>>>;

#[napi]
pub struct Operation {
    future: Option<LocalBoxFuture<'static, Result<Convert>>>,
    waker: Option<Arc<OperationWaker>>,
}

impl Operation {
    pub fn new<T: ToNapiValue + 'static>(future: impl Future<Output = Result<T>> + 'static) -> Self {
        let convert = |value: T| -> Convert { Box::new(|env| value.into_unknown(env)) };
        Self { future: Some(future.map(move |outcome| outcome.map(convert)).boxed_local()), waker: None }
    }
}

#[napi]
impl Operation {
    /// Gives the value in a list, which is empty until it is ready.
    #[napi(catch_unwind)]
    pub fn poll<'env>(
        &mut self,
        env: &'env Env,
        notifier: &Notifier,
        id: f64,
    ) -> napi::Result<Vec<Unknown<'env>>> {
        let make_waker =
            || Arc::new(OperationWaker { on_ready: notifier.0.clone(), id, is_queued: false.into() });
        let waker = self.waker.get_or_insert_with(make_waker);
        waker.is_queued.store(false, SeqCst);
        let waker = Waker::from(waker.clone());
        let polled = self.future.as_mut().map(|future| future.poll_unpin(&mut Context::from_waker(&waker)));
        let Some(Poll::Ready(outcome)) = polled else { return Ok(Vec::new()) };
        self.future = None;
        match outcome {
            Ok(convert) => Ok(vec![convert(env)?]),
            Err(failure) => Err(failure.into_exception(env)?.into()),
        }
    }

    #[napi]
    pub fn cancel(&mut self) {
        self.future = None;
    }
}

/// Does `work` on a thread of its own. libuv's pool is left to the program, since a mount may hold a thread for long.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, receiver) = oneshot::channel();
    thread::Builder::new().name("wentle-node".into()).spawn(|| _ = sender.send(work()))?;
    receiver.await.map_err(|_| io::Error::other("a thread of Wentle's panicked"))?
}

/// Awaits a future whose first step alone may block, taking that step on another thread if `may_block`.
pub async fn starting<T: Send + 'static>(
    may_block: bool,
    future: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    if !may_block {
        return future.await;
    }
    let mut future = future.boxed();
    match blocking(|| Ok(((&mut future).now_or_never(), future))).await? {
        (Some(outcome), _) => outcome,
        (None, future) => future.await,
    }
}
