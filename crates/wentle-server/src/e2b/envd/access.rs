//! Which sandbox a request is for, and whether it may use it.

use std::num::NonZero;
use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use jiff::Timestamp;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use wentle::{Files, User};

use crate::e2b::fault::{Fault, Result};
use crate::e2b::{header, parse_query};
use crate::http::proxy::Origin;
use crate::service::allowance::Admission;
use crate::service::managed::{Key, ManagedSandbox, Record};
use crate::service::path::{check_length, normalise};
use crate::service::{Caller, ErrorKind, Service, is_same_secret};

/// The port that stands for the sandbox itself.
pub const ENVD_PORT: u16 = 49983;

const ID_HEADER: &str = "e2b-sandbox-id";
const PORT_HEADER: &str = "e2b-sandbox-port";
const TOKEN_HEADER: &str = "x-access-token";
const PORT_TOKEN_HEADER: &str = "e2b-traffic-access-token";

/// A sandbox and one of its ports, as a request names them. Either is `None` if it is malformed.
pub struct Target {
    pub key: Option<Key>,
    pub port: Option<u16>,
    pub origin: Origin,
}

/// A request's right to use a sandbox, as one of its two users.
#[derive(Clone)]
pub struct Access {
    pub sandbox: ManagedSandbox,
    pub user: User,
    pub admission: Admission,
}

/// The query of `/files`.
#[derive(Default, Deserialize)]
pub struct FileQuery {
    pub path: Option<String>,
    username: Option<String>,
    signature: Option<String>,
    signature_expiration: Option<i64>,
}

/// Stands in for the token in a URL that reads or writes one file.
struct Signature {
    offered: String,
    /// Has had all that comes before the token.
    digest: Sha256,
    expiry: Option<i64>,
}

impl Target {
    /// From a host named `PORT-ID.DOMAIN`, or else from E2B's headers.
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let parse_port = |text: &str| text.parse().ok().map(NonZero::<u16>::get);
        let in_host = header(headers, "host").and_then(|host| host.split_once('.')?.0.split_once('-'));
        if let Some((port, id)) = in_host
            && let key @ Some(_) = Record::key_of(id)
        {
            return Some(Self { key, port: parse_port(port), origin: Origin::Own });
        }
        let key = Record::key_of(header(headers, ID_HEADER)?);
        Some(Self {
            key,
            port: header(headers, PORT_HEADER).map_or(Some(ENVD_PORT), parse_port),
            origin: Origin::Shared,
        })
    }

    async fn record(&self, service: &Service) -> Result<Record> {
        service.record(self.key.as_ref().ok_or_else(not_running)?).await?.ok_or_else(not_running)
    }
}

impl Access {
    /// Checks the token or the signature. Only a signed URL needs no target.
    pub async fn check(service: &Arc<Service>, target: Option<Target>, parts: &Parts) -> Result<Self> {
        let query =
            if parts.uri.path() == "/files" { parse_query(&parts.uri)? } else { FileQuery::default() };
        let signature = Signature::of(&query, &parts.method);
        let is_signed_for = |record: &Record| signature.as_ref().is_some_and(|it| it.is_for(record));
        let record = match target {
            Some(target) => target.record(service).await?.into(),
            None => {
                let signer = service.held_records().await.into_iter().find(|record| is_signed_for(record));
                signer.ok_or_else(|| Fault::unauthorized("invalid signature"))?
            }
        };
        let has_token = is_offered(&parts.headers, TOKEN_HEADER, &record.token);
        if !has_token && !is_signed_for(&record) {
            return Err(Fault::unauthorized("The access token or the signature is not this sandbox's"));
        }
        if !has_token
            && signature.and_then(|it| it.expiry).is_some_and(|it| it < Timestamp::now().as_second())
        {
            return Err(Fault::unauthorized("signature is already expired"));
        }
        let (sandbox, admission) = enter(service, &record).await?;
        // A signature does not cover the headers.
        let name = query.username.or_else(|| user_in(&parts.headers).filter(|_| has_token));
        Ok(Self { user: choose_user(sandbox.caller.sandbox(), name.as_deref())?, sandbox, admission })
    }

    pub fn files(&self) -> Files {
        self.sandbox.caller.files().as_user(self.user)
    }

    /// Makes a path absolute, from the user's home, for which `~` also stands.
    pub fn resolve(&self, path: &str) -> Result<String> {
        let in_home =
            path.strip_prefix("~/").or((path == "~").then_some("")).map(|it| it.trim_start_matches('/'));
        Ok(normalise(&self.user.home().to_string_lossy(), check_length(in_home.unwrap_or(path))?))
    }
}

/// Checks the token for ports, if the sandbox has one, and removes the headers that are meant for us.
pub async fn check_port(
    service: &Arc<Service>,
    target: &Target,
    headers: &mut HeaderMap,
) -> Result<(Caller, Admission)> {
    let record = target.record(service).await?;
    if record.port_token.as_ref().is_some_and(|token| !is_offered(headers, PORT_TOKEN_HEADER, token)) {
        let message = format!("This sandbox's ports need its traffic access token, in {PORT_TOKEN_HEADER}");
        return Err(Fault::new(StatusCode::FORBIDDEN, message));
    }
    let ours = [ID_HEADER, PORT_HEADER, PORT_TOKEN_HEADER];
    let credentials = [TOKEN_HEADER, "x-api-key"].into_iter().filter(|_| target.origin == Origin::Shared);
    ours.into_iter().chain(credentials).for_each(|name| _ = headers.remove(name));
    enter(service, &record).await.map(|(sandbox, admission)| (sandbox.caller, admission))
}

/// Whether a request names a port of a sandbox's own programs by its host.
pub fn is_for_an_apps_own_host(headers: &HeaderMap) -> bool {
    Target::of(headers).is_some_and(|target| target.origin == Origin::Own && target.port != Some(ENVD_PORT))
}

/// Whether a signed URL that names no sandbox is for one that this server has.
pub async fn has_signer(service: &Service, parts: &Parts) -> bool {
    let signature =
        parse_query::<FileQuery>(&parts.uri).ok().and_then(|query| Signature::of(&query, &parts.method));
    let Some(signature) = signature else { return false };
    service.held_records().await.iter().any(|record| signature.is_for(record))
}

pub fn is_signed(uri: &Uri) -> bool {
    uri.path() == "/files" && parse_query::<FileQuery>(uri).is_ok_and(|query| query.signature.is_some())
}

impl Signature {
    fn of(query: &FileQuery, method: &Method) -> Option<Self> {
        let operation = if method == Method::POST { "write" } else { "read" };
        let [path, user] = [&query.path, &query.username].map(|it| it.as_deref().unwrap_or_default());
        let digest = Sha256::new_with_prefix(format!("{path}:{operation}:{user}:"));
        Some(Self { offered: query.signature.clone()?, digest, expiry: query.signature_expiration })
    }

    fn is_for(&self, record: &Record) -> bool {
        let expiry = self.expiry.map(|seconds| format!(":{seconds}")).unwrap_or_default();
        let digest = self.digest.clone().chain_update(&record.token).chain_update(expiry).finalize();
        is_same_secret(&format!("v1_{}", STANDARD_NO_PAD.encode(digest)), self.offered.as_bytes())
    }
}

async fn enter(service: &Arc<Service>, record: &Record) -> Result<(ManagedSandbox, Admission)> {
    let key = record.key();
    let admission = service.admit(key.user())?;
    match service.use_sandbox(&key).await {
        Err(error) if error.kind == ErrorKind::NotFound => Err(not_running()),
        outcome => Ok((outcome?, admission)),
    }
}

fn is_offered(headers: &HeaderMap, name: &str, secret: &str) -> bool {
    headers.get(name).is_some_and(|offered| is_same_secret(secret, offered.as_bytes()))
}

/// The name in `Authorization: Basic`, which has no password.
fn user_in(headers: &HeaderMap) -> Option<String> {
    let pair = STANDARD.decode(header(headers, "authorization")?.strip_prefix("Basic ")?).ok()?;
    String::from_utf8_lossy(&pair).split(':').next().map(String::from)
}

/// Root is for a client only if it is for the sandbox's own commands.
fn choose_user(sandbox: &wentle::Sandbox, name: Option<&str>) -> Result<User> {
    match name.filter(|name| !name.is_empty()).map_or(Ok(sandbox.user()), str::parse)? {
        User::Root if sandbox.user() != User::Root && !sandbox.allows_sudo() => {
            Err(Fault::new(StatusCode::FORBIDDEN, "The user root needs a server that has --allow-sudo"))
        }
        user => Ok(user),
    }
}

/// The clients look for "was not found".
fn not_running() -> Fault {
    Fault::new(
        StatusCode::BAD_GATEWAY,
        "The sandbox was not found: it is paused, or was killed or has timed out",
    )
}
