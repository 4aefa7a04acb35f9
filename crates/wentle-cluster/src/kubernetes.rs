//! The five calls on Leases, as a pod's service account.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Certificate, Client, Method, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;

use crate::error::with_causes;
use crate::record::Id;
use crate::{Error, Result};

const STORE_LABEL: &str = "wentle/store";
const ADDRESS: &str = "wentle/address";
const HAS_ROOM: &str = "wentle/has-room";

/// Where a node finds the others.
#[derive(Clone, Debug)]
pub struct Kubernetes {
    /// The API server, as in `https://10.96.0.1:443`.
    pub url: String,
    /// The folder with the service account's `token`, `ca.crt` and `namespace`.
    pub account: PathBuf,
}

/// The Leases of the nodes on one store.
pub(crate) struct Leases {
    client: Client,
    url: String,
    account: PathBuf,
    store: Id,
}

#[derive(Deserialize)]
pub(crate) struct Lease {
    pub metadata: Metadata,
    spec: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Metadata {
    pub name: String,
    pub resource_version: String,
    #[serde(default)]
    annotations: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    #[serde(default)]
    lease_duration_seconds: u64,
}

impl Lease {
    pub fn address(&self) -> Option<SocketAddr> {
        self.metadata.annotations.get(ADDRESS)?.parse().ok()
    }

    pub fn has_room(&self) -> bool {
        self.metadata.annotations.get(HAS_ROOM).is_some_and(|it| it == "true")
    }

    pub fn duration(&self) -> Duration {
        Duration::from_secs(self.spec.lease_duration_seconds)
    }
}

impl Leases {
    pub fn new(Kubernetes { url, account }: &Kubernetes, store: Id, timeout: Duration) -> Result<Self> {
        crate::tls::choose_provider();
        let roots = Certificate::from_pem_bundle(read(account, "ca.crt")?.as_bytes()).map_err(failed)?;
        let client = Client::builder().tls_certs_only(roots).https_only(true).no_proxy().timeout(timeout);
        let url =
            format!("{url}/apis/coordination.k8s.io/v1/namespaces/{}/leases", read(account, "namespace")?);
        Ok(Self { client: client.build().map_err(failed)?, url, account: account.clone(), store })
    }

    /// `holder` is for people.
    pub async fn create(&self, name: &str, holder: &str, address: SocketAddr, time: Duration) -> Result<()> {
        let lease = json!({
            "apiVersion": "coordination.k8s.io/v1",
            "kind": "Lease",
            "metadata": {
                "name": name,
                "labels": { STORE_LABEL: self.store },
                "annotations": { ADDRESS: address, HAS_ROOM: "true" },
            },
            "spec": {
                "holderIdentity": holder,
                "leaseDurationSeconds": time.as_secs_f64().ceil() as u32,
                "renewTime": now(),
            },
        });
        let created = send::<IgnoredAny>(self.request(Method::POST, "")?.json(&lease)).await?;
        created.map(drop).ok_or_else(|| Error::Kubernetes(format!("{} does not exist", self.url)))
    }

    /// Returns false if the Lease has been deleted.
    pub async fn renew(&self, name: &str, has_room: bool) -> Result<bool> {
        let patch = json!({
            "metadata": { "annotations": { HAS_ROOM: has_room.to_string() } },
            "spec": { "renewTime": now() },
        });
        let request = self.request(Method::PATCH, &format!("/{name}"))?.body(patch.to_string());
        Ok(send::<IgnoredAny>(request.header(CONTENT_TYPE, "application/merge-patch+json")).await?.is_some())
    }

    pub async fn get(&self, name: &str) -> Result<Option<Lease>> {
        send(self.request(Method::GET, &format!("/{name}"))?).await
    }

    pub async fn list(&self) -> Result<Vec<Lease>> {
        #[derive(Deserialize)]
        struct List {
            items: Vec<Lease>,
        }
        let query = format!("?labelSelector={STORE_LABEL}%3D{}", self.store);
        let list: Option<List> = send(self.request(Method::GET, &query)?).await?;
        list.map(|list| list.items).ok_or_else(|| Error::Kubernetes(format!("{} does not exist", self.url)))
    }

    /// With a `version`, this fails if the Lease has been renewed since.
    pub async fn delete(&self, name: &str, version: Option<&str>) -> Result<()> {
        let options = json!({ "preconditions": { "resourceVersion": version } });
        send::<IgnoredAny>(self.request(Method::DELETE, &format!("/{name}"))?.json(&options)).await.map(drop)
    }

    /// The token is read each time, since the kubelet replaces it.
    fn request(&self, method: Method, rest: &str) -> Result<RequestBuilder> {
        let token = read(&self.account, "token")?;
        Ok(self.client.request(method, format!("{}{rest}", self.url)).bearer_auth(token))
    }
}

/// Gives `None` for what does not exist.
async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Status {
        reason: Option<String>,
        message: String,
    }
    let response = request.send().await.map_err(failed)?;
    let status = response.status();
    if status.is_success() {
        return response.json().await.map(Some).map_err(failed);
    }
    // A 404 from a proxy on the way must not pass for the death of a node.
    match response.json().await {
        Ok(Status { reason: Some(it), .. }) if status == StatusCode::NOT_FOUND && it == "NotFound" => {
            Ok(None)
        }
        Ok(Status { message, .. }) => Err(Error::Kubernetes(format!("{status}: {message}"))),
        Err(_) => Err(Error::Kubernetes(status.to_string())),
    }
}

fn read(account: &Path, name: &str) -> Result<String> {
    let path = account.join(name);
    let unreadable = |why| format!("cannot read the service account's {}: {why}", path.display());
    let text = std::fs::read_to_string(&path).map_err(|why| Error::Unsuitable(unreadable(why)))?;
    Ok(text.trim_start_matches('\u{feff}').trim().into())
}

/// With exactly the six decimals that the API demands.
fn now() -> String {
    format!("{:.6}", Timestamp::now())
}

fn failed(error: reqwest::Error) -> Error {
    Error::Kubernetes(with_causes(&error))
}
