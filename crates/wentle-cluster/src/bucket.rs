//! The few operations on the object store that the protocol needs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreExt, PutMode, RetryConfig, UpdateVersion};
use prometheus_client::registry::Registry;

use crate::metrics::Metrics;
use crate::{Error, Result};

/// A client waits for most requests, so they are given up on much sooner than the library would.
const TIMEOUT: &str = "10s";
const RETRIES: usize = 4;
const RETRY_TIME: Duration = Duration::from_secs(5);

/// A prefix in an object store. A clone is the same connection.
#[derive(Clone)]
pub struct Bucket {
    store: Arc<dyn ObjectStore>,
    pub(crate) metrics: Arc<Metrics>,
}

/// Tells one state of an object from the others.
pub(crate) type Version = UpdateVersion;

impl Bucket {
    /// Prepares to use `s3://BUCKET/PREFIX`, with the endpoint and credentials that the `AWS_` variables give.
    pub fn from_url(url: &str) -> Result<Self> {
        let malformed = || Error::Unsuitable(format!("{url:?} is not of the form s3://BUCKET/PREFIX"));
        let rest = url.strip_prefix("s3://").ok_or_else(malformed)?;
        let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        let prefix = Path::parse(prefix).map_err(|_| malformed())?;
        if bucket.is_empty() || !bucket.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
            return Err(malformed());
        }
        crate::tls::choose_provider();
        let retry = RetryConfig { max_retries: RETRIES, retry_timeout: RETRY_TIME, ..RetryConfig::default() };
        let timeout = std::env::var("AWS_TIMEOUT").unwrap_or_else(|_| TIMEOUT.into());
        let builder = AmazonS3Builder::from_env()
            .with_bucket_name(bucket)
            .with_retry(retry)
            .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), timeout);
        let setting = |key| builder.get_config_value(&key).unwrap_or_default();
        if setting(AmazonS3ConfigKey::Endpoint).starts_with("http://")
            && setting(AmazonS3ConfigKey::Client(ClientConfigKey::AllowHttp)) == "false"
        {
            let why = "the store's endpoint has no TLS; AWS_ALLOW_HTTP=true allows that";
            return Err(Error::Unsuitable(why.into()));
        }
        Ok(Self::new(Arc::new(PrefixStore::new(builder.build()?, prefix))))
    }

    /// Uses all of any store.
    pub fn new(store: Arc<dyn ObjectStore>) -> Self {
        Self { store, metrics: Arc::new(Metrics::new()) }
    }

    /// Adds the counts of its requests, and of its node's peers and takeovers.
    pub fn register_metrics(&self, registry: &mut Registry) {
        self.metrics.register(registry);
    }

    pub(crate) async fn get(&self, key: &str) -> Result<Option<(Bytes, Version)>> {
        let get = async {
            let found = self.store.get(&key.into()).await?;
            let version = Version { e_tag: found.meta.e_tag.clone(), version: found.meta.version.clone() };
            Ok((found.bytes().await?, version))
        };
        match self.count("get", get).await {
            Ok((bytes, version)) => {
                self.metrics.read_bytes.inc_by(bytes.len() as u64);
                Ok(Some((bytes, version)))
            }
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) async fn put(&self, key: &str, bytes: Bytes) -> Result<()> {
        Ok(self.write(key, bytes, PutMode::Overwrite).await.map(drop)?)
    }

    /// Writes only if the object is at `version`, or for `None` if it does not exist. Returns `None` if it was not so.
    ///
    /// The client retries, so the write that got in the way may be this very one.
    pub(crate) async fn swap(
        &self,
        key: &str,
        version: Option<&Version>,
        bytes: Bytes,
    ) -> Result<Option<Version>> {
        match self.write(key, bytes, version.cloned().map_or(PutMode::Create, PutMode::Update)).await {
            Ok(version) => Ok(Some(version)),
            Err(error) if is_conflict(&error) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    async fn write(&self, key: &str, bytes: Bytes, mode: PutMode) -> object_store::Result<Version> {
        let (path, len) = (key.into(), bytes.len());
        let written = self.count("put", self.store.put_opts(&path, bytes.into(), mode.into())).await?;
        self.metrics.written_bytes.inc_by(len as u64);
        Ok(written.into())
    }

    /// The names below a folder, from there, with their sizes. It has all that exist throughout the listing.
    pub(crate) fn list(&self, folder: &str) -> BoxStream<'static, Result<(String, u64)>> {
        let start = folder.len() + 1;
        let entries = self.store.list(Some(&folder.into())).map_err(Error::from);
        entries.map_ok(move |it| (it.location.as_ref().get(start..).unwrap_or("").into(), it.size)).boxed()
    }

    pub(crate) async fn delete(&self, keys: Vec<String>) -> Result<()> {
        let mut outcomes = self.store.delete_stream(stream::iter(keys).map(|key| Ok(key.into())).boxed());
        let delete = async {
            while let Some(outcome) = outcomes.next().await {
                match outcome {
                    Ok(_) | Err(object_store::Error::NotFound { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
            Ok(())
        };
        Ok(self.count("delete", delete).await?)
    }

    async fn count<T>(
        &self,
        operation: &'static str,
        request: impl Future<Output = object_store::Result<T>>,
    ) -> object_store::Result<T> {
        let start = Instant::now();
        let result = request.await;
        let outcome = match &result {
            Ok(_) => "ok",
            Err(object_store::Error::NotFound { .. }) => "absent",
            Err(error) if is_conflict(error) => "conflict",
            Err(_) => "error",
        };
        self.metrics.count_request(operation, outcome, start.elapsed());
        result
    }
}

fn is_conflict(error: &object_store::Error) -> bool {
    matches!(error, object_store::Error::Precondition { .. } | object_store::Error::AlreadyExists { .. })
}
