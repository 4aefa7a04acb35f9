//! Values that JavaScript drops at a time of its choosing.

use std::pin::pin;
use std::sync::Arc;

use futures::future::{Either, select};
use napi::bindgen_prelude::ToNapiValue;
use tokio::sync::watch;

use crate::error::{Failure, Result};
use crate::operation::Operation;

/// Closing it ends the operations that are using it. A clone is another handle.
pub struct Closable<T> {
    name: &'static str,
    slot: watch::Sender<Option<Arc<T>>>,
}

impl<T> Clone for Closable<T> {
    fn clone(&self) -> Self {
        Self { name: self.name, slot: self.slot.clone() }
    }
}

impl<T: 'static> Closable<T> {
    pub fn new(name: &'static str, value: T) -> Self {
        Self { name, slot: watch::Sender::new(Some(Arc::new(value))) }
    }

    pub fn get(&self) -> Result<Arc<T>> {
        self.slot.borrow().clone().ok_or(Failure::Closed(self.name))
    }

    pub fn close(&self) -> Option<Arc<T>> {
        self.slot.send_replace(None)
    }

    /// Waits until no operation is using it.
    pub async fn released(&self) {
        self.slot.closed().await;
    }

    pub fn operation<V: ToNapiValue + 'static, F>(&self, work: impl FnOnce(Arc<T>) -> F) -> Result<Operation>
    where
        F: Future<Output = Result<V>> + 'static,
    {
        // The handle keeps the value, should the object that JavaScript had be collected meanwhile.
        let (work, handle, mut slot) = (work(self.get()?), self.clone(), self.slot.subscribe());
        Ok(Operation::new(async move {
            let handle = handle;
            let closed = async { _ = slot.wait_for(Option::is_none).await };
            match select(pin!(closed), pin!(work)).await {
                Either::Left(_) => Err(Failure::Closed(handle.name)),
                Either::Right((outcome, _)) => outcome,
            }
        }))
    }
}
