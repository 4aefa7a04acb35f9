//! A server on a free loopback port, and clients for it.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use wentle::{MountMode, Runtime, SandboxBuilder};
use wentle_server::{Mount, Server, Settings, StartError, Template};

pub const KEY: &str = "test-key";

/// Only a test that is failing waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A server that has not started yet.
pub struct Setup {
    template: Template,
    settings: Settings,
}

impl Setup {
    pub fn settings(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    pub fn sandbox(mut self, change: impl FnOnce(SandboxBuilder) -> SandboxBuilder) -> Self {
        self.template.builder = change(self.template.builder);
        self
    }

    pub fn mount(mut self, host: &Path, guest: &str, mode: MountMode) -> Self {
        self.template.mounts.push(Mount { host: host.into(), guest: guest.into(), mode });
        self.sandbox(|sandbox| sandbox.mount(host, guest, mode))
    }

    pub async fn try_start(self) -> Result<TestServer, StartError> {
        let server = Server::new(self.template, self.settings).await?;
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel();
        let task = tokio::spawn(async { server.serve(listener, async { _ = stopped.await }).await.unwrap() });
        #[allow(deprecated, reason = "the client wants a provider, though these tests use no TLS")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        let client = Client { http, address, headers: vec![("authorization", format!("Bearer {KEY}"))] };
        Ok(TestServer { client, stop, task })
    }

    pub async fn start(self) -> TestServer {
        self.try_start().await.unwrap()
    }
}

/// It stops when it is dropped. As a [`Client`] it has the key, and names no user or session.
pub struct TestServer {
    client: Client,
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl TestServer {
    pub fn setup() -> Setup {
        let template = Template { builder: RUNTIME.sandbox(), mounts: Vec::new(), facts: Vec::new() };
        Setup { template, settings: Settings::new(KEY) }
    }

    pub async fn start() -> Self {
        Self::setup().start().await
    }

    /// Shuts it down, and waits until that is done.
    pub async fn stop(self) {
        drop(self.stop);
        self.task.await.unwrap();
    }
}

impl std::ops::Deref for TestServer {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

/// Sends the same headers with each request.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    pub address: SocketAddr,
    pub headers: Vec<(&'static str, String)>,
}

impl Client {
    pub fn header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.without(name);
        client.headers.push((name, value.into()));
        client
    }

    pub fn without(&self, name: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(known, _)| *known != name);
        client
    }

    pub fn user(&self, id: &str) -> Self {
        self.header("x-user-id", id)
    }

    pub fn session(&self, id: &str) -> Self {
        self.header("x-session-id", id)
    }

    /// `path` may have a query.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("http://{}{path}", self.address));
        self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value.as_bytes()))
    }

    pub async fn get(&self, path: &str) -> (u16, Value) {
        send(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        let request = self.request(Method::POST, path).header("content-type", "application/json");
        send(request.body(body.to_string())).await
    }

    pub async fn delete(&self, path: &str) -> (u16, Value) {
        send(self.request(Method::DELETE, path)).await
    }

    /// Runs a script that must succeed, and gives its output with plain newlines.
    pub async fn run(&self, script: &str) -> String {
        let (status, reply) = self.post("/execute?wait=100", json!({ "command": script })).await;
        assert_eq!((status, &reply["exit_code"]), (200, &json!(0)), "{script}: {reply}");
        output(&reply).replace("\r\n", "\n")
    }
}

/// The status, and the body as JSON or else as a string.
pub async fn send(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    let (status, body) = (response.status().as_u16(), response.bytes().await.unwrap());
    (status, serde_json::from_slice(&body).unwrap_or_else(|_| String::from_utf8_lossy(&body).into()))
}

/// The entries of a command's result, joined.
pub fn output(result: &Value) -> String {
    result["output"].as_array().unwrap().iter().map(|entry| entry["data"].as_str().unwrap()).collect()
}

/// A refusal, as [`send`] gives it.
pub fn refusal(status: u16, detail: &str) -> (u16, Value) {
    (status, json!({ "detail": detail }))
}

/// Waits for something of which the server gives no sign.
pub async fn eventually(is_so: impl AsyncFn() -> bool) {
    let poll = async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, poll).await.expect("it never happened");
}
