//! Checking that a store is fit for use, and marking it as Wentle's.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::record::Id;
use crate::{Bucket, Error, Result, tls};

const MARKER: &str = "wentle-store";
const VERSION: u32 = 1;

/// What all nodes on one store share.
#[derive(Serialize, Deserialize)]
pub(crate) struct Marker {
    version: u32,
    /// Labels their Leases.
    pub id: Id,
    /// The private key by which they know each other.
    key: String,
}

impl Marker {
    /// Reads the store's marker, or makes it.
    pub async fn ensure(bucket: &Bucket) -> Result<Self> {
        if let Some(marker) = Self::read(bucket).await? {
            return Ok(marker);
        }
        let key = BASE64_STANDARD.encode(tls::generate_key()?);
        bucket.swap(MARKER, None, to_json(&Self { version: VERSION, id: Id::random()?, key })).await?;
        Self::read(bucket).await?.ok_or_else(|| Error::damaged(MARKER, "it has vanished"))
    }

    pub async fn read(bucket: &Bucket) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }
        let Some((bytes, _)) = bucket.get(MARKER).await? else { return Ok(None) };
        match serde_json::from_slice(&bytes).map_err(|why| Error::damaged(MARKER, why))? {
            Head { version: VERSION } => {
                serde_json::from_slice(&bytes).map(Some).map_err(|why| Error::damaged(MARKER, why))
            }
            Head { version } => Err(Error::Unsuitable(format!(
                "the store's layout is version {version}, and this release knows only {VERSION}"
            ))),
        }
    }

    pub fn key(&self) -> Result<Vec<u8>> {
        BASE64_STANDARD.decode(&self.key).map_err(|why| Error::damaged(MARKER, why))
    }
}

/// Some stores accept the headers of a conditional write, and write regardless.
pub(crate) async fn check_conditional_writes(bucket: &Bucket) -> Result<()> {
    let key = format!("probes/{}", Id::random()?);
    let write = |version, text: &'static str| bucket.swap(&key, version, text.into());
    let unfit = |why| {
        Error::Unsuitable(format!("the store does not honour conditional writes, which are needed: it {why}"))
    };
    let first = write(None, "1").await?.ok_or_else(|| unfit("refused to create an object"))?;
    let created_twice = write(None, "2").await?;
    let second = write(Some(&first), "3").await?;
    let replaced_twice = write(Some(&first), "4").await?;
    bucket.delete(vec![key.clone()]).await?;
    match (created_twice, &second, replaced_twice) {
        (Some(_), ..) => Err(unfit("ignored If-None-Match")),
        (_, None, _) => Err(unfit("refused a correct If-Match")),
        (.., Some(_)) => Err(unfit("ignored If-Match")),
        _ if write(second.as_ref(), "5").await?.is_some() => Err(unfit("ignored If-Match after a deletion")),
        _ => Ok(()),
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> Bytes {
    serde_json::to_vec(value).expect("these types have only text for keys").into()
}
