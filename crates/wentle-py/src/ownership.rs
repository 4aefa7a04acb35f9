//! When a value may no longer be used: in the child of a fork, and once it has been closed.

use std::pin::pin;
use std::sync::{Arc, OnceLock};

use futures::future::{Either, select};
use tokio::sync::watch;

use crate::error::{Failure, Result};
use crate::operation::{Operation, Value};

/// The process in which Wentle's threads run.
static OWNER: OnceLock<u32> = OnceLock::new();

/// Records that this process is about to start threads. The child of a fork cannot start afresh, because the compiler's
/// thread pool and wasmtime's locks are global.
pub fn claim() -> Result<()> {
    OWNER.get_or_init(std::process::id);
    check()
}

fn check() -> Result<()> {
    match OWNER.get() {
        Some(owner) if *owner != std::process::id() => Err(Failure::Forked),
        _ => Ok(()),
    }
}

/// A value that the child of a fork neither uses nor drops: its locks may be held by threads that are not there.
pub struct Local<T>(Option<T>);

impl<T> Local<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }

    pub fn get(&self) -> Result<&T> {
        check().map(|()| self.0.as_ref().expect("it is taken only when dropped"))
    }
}

impl<T> Drop for Local<T> {
    fn drop(&mut self) {
        if check().is_err() {
            std::mem::forget(self.0.take());
        }
    }
}

/// A value that Python can drop at a time of its choosing, which also ends the operations that are using it.
pub struct Closable<T> {
    name: &'static str,
    value: Local<watch::Sender<Option<Arc<T>>>>,
}

impl<T: Send + Sync + 'static> Closable<T> {
    pub fn new(name: &'static str, value: T) -> Self {
        Self { name, value: Local::new(watch::Sender::new(Some(Arc::new(value)))) }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn get(&self) -> Result<Arc<T>> {
        self.value.get()?.borrow().clone().ok_or(Failure::Closed(self.name))
    }

    pub fn close(&self) {
        if let Ok(value) = self.value.get() {
            value.send_replace(None);
        }
    }

    pub fn operation<V: Value, F>(&self, work: impl FnOnce(Arc<T>) -> F) -> Result<Operation>
    where
        F: Future<Output = Result<V>> + Send + 'static,
    {
        let (work, name, mut value) = (work(self.get()?), self.name, self.value.get()?.subscribe());
        Ok(Operation::new(async move {
            let closed = async { _ = value.wait_for(Option::is_none).await };
            match select(pin!(closed), pin!(work)).await {
                Either::Left(_) => Err(Failure::Closed(name)),
                Either::Right((outcome, _)) => outcome,
            }
        }))
    }
}
