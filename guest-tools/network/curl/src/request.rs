//! One request, made by the host's program.

use std::time::Duration;

use command::error_text;
use host_http::{Connection, Failed, Failure, Outcome, Request, Response};

use crate::headers::{self, Hop};
use crate::note;
use crate::options::Config;

pub fn send(config: &Config, hop: &Hop, time_left: Option<Duration>) -> Outcome<Response> {
    let body = hop.body.map(|body| body.open().map(|source| (source.into(), body.len))).transpose();
    let (method, headers) = (config.method.as_deref().unwrap_or(hop.method), headers::for_hop(config, hop));
    let request = Request {
        method,
        url: &hop.url,
        headers: &headers,
        body: body.map_err(|error| Failed::new(Failure::Read as u8, error_text(&error)))?,
        timeout: time_left,
        connect_timeout: config.connect_timeout,
        insecure: config.insecure,
    };
    let response = request.start()?.response()?;
    if config.verbose {
        let Connection { address, port, .. } = &response.connection;
        note(format!("* Connected to {} ({address}) port {port}\n", hop.url.host()));
        let opening = [method, b" ", hop.url.target().as_bytes(), b" HTTP/1.1"].concat();
        let host = format!("Host: {}", hop.url.authority).into_bytes();
        let host =
            Some(host).filter(|_| !headers.iter().any(|it| it.to_ascii_lowercase().starts_with(b"host:")));
        for line in [opening].iter().chain(&host).chain(&headers).chain(&[Vec::new()]) {
            note([b"> ", &line[..], b"\r\n"].concat());
        }
        response.head.0.split_inclusive(|byte| *byte == b'\n').for_each(|line| note([b"< ", line].concat()));
    }
    Ok(response)
}
