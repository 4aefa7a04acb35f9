//! One client's way to a store in memory, on which a test can stop, lose or delay its requests.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use object_store::memory::InMemory;
use object_store::path::Path;
use object_store::*;
use parking_lot::Mutex;
use tokio::sync::watch;
use wentle_cluster::Bucket;

#[derive(Clone, Debug)]
pub struct Link {
    store: Arc<InMemory>,
    traffic: watch::Sender<Traffic>,
    fault: Arc<Mutex<Option<Fault>>>,
    delayed: Arc<Mutex<Option<(Path, PutPayload, PutOptions)>>>,
}

#[derive(Debug)]
struct Traffic {
    /// How many more requests may pass.
    allowed: usize,
    is_blocked: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// The next write of a record lands, and fails.
    LostReply,
    /// It lands, and its retry finds it in the way.
    Repeated,
    /// It fails, and lands at [`Link::deliver`].
    Delayed,
    IgnoreIfNoneMatch,
    IgnoreIfMatch,
}

impl Link {
    pub fn new(store: &Arc<InMemory>) -> Self {
        let traffic = watch::Sender::new(Traffic { allowed: usize::MAX, is_blocked: false });
        Self { store: store.clone(), traffic, fault: Arc::default(), delayed: Arc::default() }
    }

    pub fn bucket(&self) -> Bucket {
        Bucket::new(Arc::new(self.clone()))
    }

    pub fn inject(&self, fault: Fault) {
        *self.fault.lock() = Some(fault);
    }

    /// Returns whether the delayed write took effect.
    pub async fn deliver(&self) -> bool {
        let (path, payload, options) = self.delayed.lock().take().unwrap();
        self.store.put_opts(&path, payload, options).await.is_ok()
    }

    /// Runs `work` until it has ended, or has made this many requests and wants another.
    pub async fn step<T>(&self, requests: usize, work: Pin<&mut impl Future<Output = T>>) -> Option<T> {
        self.traffic.send_replace(Traffic { allowed: requests, is_blocked: false });
        let mut traffic = self.traffic.subscribe();
        let outcome = tokio::select! {
            outcome = work => Some(outcome),
            _ = traffic.wait_for(|it| it.is_blocked) => None,
        };
        self.traffic.send_modify(|it| it.allowed = usize::MAX);
        outcome
    }

    async fn pass(&self) {
        self.traffic.send_modify(|it| it.is_blocked |= it.allowed == 0);
        self.traffic.subscribe().wait_for(|it| it.allowed > 0).await.unwrap();
        self.traffic.send_modify(|it| it.allowed -= 1);
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a link")
    }
}

#[async_trait]
impl ObjectStore for Link {
    async fn put_opts(&self, path: &Path, payload: PutPayload, options: PutOptions) -> Result<PutResult> {
        self.pass().await;
        let lasting = *self.fault.lock();
        if let (Some(Fault::IgnoreIfNoneMatch), PutMode::Create)
        | (Some(Fault::IgnoreIfMatch), PutMode::Update(_)) = (lasting, &options.mode)
        {
            return self.store.put(path, payload).await;
        }
        let fault = self.fault.lock().take_if(|_| path.as_ref().starts_with("records/"));
        match fault {
            Some(Fault::LostReply) => _ = self.store.put_opts(path, payload, options).await?,
            Some(Fault::Delayed) => *self.delayed.lock() = Some((path.clone(), payload, options)),
            Some(Fault::Repeated) => {
                self.store.put_opts(path, payload.clone(), options.clone()).await?;
                return self.store.put_opts(path, payload, options).await;
            }
            _ => return self.store.put_opts(path, payload, options).await,
        }
        Err(Error::Generic { store: "link", source: "timed out".into() })
    }

    async fn get_opts(&self, path: &Path, options: GetOptions) -> Result<GetResult> {
        self.pass().await;
        self.store.get_opts(path, options).await
    }

    fn delete_stream(&self, paths: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        let link = self.clone();
        let delete = move |path: Path| {
            let link = link.clone();
            async move {
                link.pass().await;
                link.store.delete(&path).await.map(|()| path)
            }
        };
        paths.and_then(delete).boxed()
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        let (link, prefix) = (self.clone(), prefix.cloned());
        let list = async move {
            link.pass().await;
            link.store.list(prefix.as_ref())
        };
        stream::once(list).flatten().boxed()
    }

    async fn put_multipart_opts(&self, _: &Path, _: PutMultipartOptions) -> Result<Box<dyn MultipartUpload>> {
        unreachable!("a chunk is one request")
    }

    async fn list_with_delimiter(&self, _: Option<&Path>) -> Result<ListResult> {
        unreachable!("listings are flat")
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        unreachable!("chunks are shared, not copied")
    }
}
