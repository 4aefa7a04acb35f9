//! `--write-out`, and the facts that it prints.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use command::{Output, Result};
use host_http::{Connection, Head, Response};
use serde_json::{Map, Value, json};

use crate::url::Url;
use crate::{Failed, note, split_once};

/// What is known of a transfer.
#[derive(Default)]
pub struct Report {
    pub index: usize,
    pub given_url: String,
    pub file: Option<PathBuf>,
    pub url: Option<Url>,
    pub method: String,
    pub connection: Connection,
    pub connections: u32,
    pub head: Head,
    pub head_bytes: usize,
    pub redirect: Option<Url>,
    pub redirects: u32,
    pub uploaded: u64,
    pub downloaded: u64,
    pub redirecting: Duration,
    pub first_byte: Duration,
    pub total: Duration,
}

impl Report {
    /// Forgets the last try.
    pub fn restart(&mut self) {
        let Self { index, given_url, file, .. } = std::mem::take(self);
        *self = Self { index, given_url, file, ..Self::default() };
    }

    pub fn begin_hop(&mut self, url: &Url, method: &[u8]) {
        (self.url, self.redirect, self.method) =
            (Some(url.clone()), None, String::from_utf8_lossy(method).into());
    }

    pub fn note_response(&mut self, response: &Response, uploaded: Option<u64>, elapsed: Duration) {
        (self.connection, self.head) = (response.connection.clone(), response.head.clone());
        (self.uploaded, self.first_byte) = (uploaded.unwrap_or(0), elapsed);
        self.head_bytes += self.head.0.len();
        self.connections += 1;
    }

    fn variables(&self, failed: Option<&Failed>) -> Map<String, Value> {
        let speed = |bytes: u64| (bytes as f64 / self.total.as_secs_f64().max(1e-6)) as u64;
        let Connection { address, port, resolved, connected, secured } = &self.connection;
        let Value::Object(mut variables) = json!({
            "content_type": self.head.header(b"content-type").map(String::from_utf8_lossy),
            "errormsg": failed.map(|failed| &failed.message),
            "exitcode": failed.map_or(0, |failed| failed.code),
            "filename_effective": self.file.as_ref().map(|file| file.to_string_lossy()),
            "http_code": self.head.status(),
            "http_version": self.head.version(),
            "method": self.method,
            "num_connects": self.connections,
            "num_headers": self.head.headers().count(),
            "num_redirects": self.redirects,
            "redirect_url": self.redirect.as_ref().map(Url::to_string),
            "remote_ip": address,
            "remote_port": port,
            "response_code": self.head.status(),
            "scheme": self.url.as_ref().map(|url| url.scheme.to_uppercase()),
            "size_download": self.downloaded,
            "size_header": self.head_bytes,
            "size_upload": self.uploaded,
            "speed_download": speed(self.downloaded),
            "speed_upload": speed(self.uploaded),
            "url": self.given_url,
            "url_effective": self.url.as_ref().map_or(self.given_url.clone(), Url::to_string),
            "urlnum": self.index,
        }) else {
            unreachable!("it is written as an object")
        };
        let times = [
            ("namelookup", resolved),
            ("connect", connected),
            ("appconnect", secured),
            ("pretransfer", connected.max(secured)),
            ("redirect", &self.redirecting),
            ("starttransfer", &self.first_byte),
            ("total", &self.total),
        ];
        variables.extend(
            times.map(|(name, time)| (format!("time_{name}"), (time.as_micros() as f64 / 1e6).into())),
        );
        variables
    }

    fn header_json(&self) -> String {
        let mut headers = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in self.head.headers() {
            headers
                .entry(String::from_utf8_lossy(name).to_lowercase())
                .or_default()
                .push(String::from_utf8_lossy(value));
        }
        json!(headers).to_string()
    }
}

fn show(name: &str, value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::Null, _) => String::new(),
        (Value::String(text), _) => text.clone(),
        (_, Some(seconds)) if value.is_f64() => format!("{seconds:.6}"),
        _ if name.ends_with("_code") => format!("{:0>3}", value.to_string()),
        _ => value.to_string(),
    }
}

pub fn print(mut format: &[u8], report: &Report, failed: Option<&Failed>) -> Result<()> {
    let (variables, mut out, mut to_stderr) = (report.variables(failed), Output::stdout(), false);
    while !format.is_empty() {
        let rest = format;
        let braced = |opening: &[u8]| split_once(rest.strip_prefix(opening)?, b'}');
        let text: Vec<u8>;
        (text, format) = if let Some((name, after)) = braced(b"%header{") {
            (report.head.header(name).unwrap_or_default().into(), after)
        } else if let Some((name, after)) = braced(b"%{") {
            let text = match &*String::from_utf8_lossy(name) {
                "onerror" if failed.is_none() => break,
                "onerror" => String::new(),
                stream @ ("stdout" | "stderr") => {
                    to_stderr = stream == "stderr";
                    String::new()
                }
                "json" => json!(variables).to_string(),
                "header_json" => report.header_json(),
                name => variables.get(name).map(|value| show(name, value)).unwrap_or_else(|| {
                    command::warn(format_args!("unknown --write-out variable: '{name}'"));
                    String::new()
                }),
            };
            (text.into(), after)
        } else {
            match rest {
                [b'\\', b'n', after @ ..] => (b"\n".into(), after),
                [b'\\', b'r', after @ ..] => (b"\r".into(), after),
                [b'\\', b't', after @ ..] => (b"\t".into(), after),
                [b'%', b'%', after @ ..] => (b"%".into(), after),
                _ => (rest[..1].into(), &rest[1..]),
            }
        };
        if to_stderr {
            out.flush()?;
            note(text);
        } else {
            out.put(&text)?;
        }
    }
    out.flush()
}
