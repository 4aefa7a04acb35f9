//! The page at `/`, where a person works in a sandbox or watches an agent do so.
//!
//! Its files are in the binary, and need no key, since they hold nothing. For a sandbox's files it calls
//! open-terminal's routes. Those under `/page/api` are its own, and may change with it.

mod changes;
mod overview;
mod ports;
mod socket;
mod widths;

use std::sync::Arc;

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::request::Parts;
use axum::routing::get;

use crate::http::auth;
use crate::service::Service;
use crate::service::cluster::Target;

/// xterm.js writes its colours and cell sizes as inline styles. Those can fetch nothing from elsewhere.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("files/", $name)))),*] };
}

/// Each file's name and contents. The page names them relatively, so it works under a proxy's prefix.
static FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "style.css",
    "changes.mjs",
    "connection.mjs",
    "dom.mjs",
    "files.mjs",
    "main.mjs",
    "patch.mjs",
    "screen.mjs",
    "server.mjs",
    "sidebar.mjs",
    "terminal.mjs",
    "touch.mjs",
    "widths.mjs",
    "vendor/addon-fit.mjs",
    "vendor/xterm.css",
    "vendor/xterm.mjs",
];

pub fn routes() -> Router<Arc<Service>> {
    let api = overview::routes()
        .merge(changes::routes())
        .route("/socket", get(socket::accept))
        .route("/widths", get(widths::table));
    FILES.iter().fold(ports::routes().nest("/page/api", api), |router, &(name, contents)| {
        let (path, media_type) = match name.rsplit('.').next() {
            Some("html") => ("/".into(), "text/html; charset=utf-8"),
            Some("svg") => (format!("/page/{name}"), "image/svg+xml"),
            Some("css") => (format!("/page/{name}"), "text/css; charset=utf-8"),
            _ => (format!("/page/{name}"), "text/javascript; charset=utf-8"),
        };
        let headers = [
            (CONTENT_TYPE, media_type),
            (CONTENT_SECURITY_POLICY, POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "no-referrer"),
            (CACHE_CONTROL, "no-cache"),
        ];
        router.route(&path, get(async move || (headers, contents)))
    })
}

/// For the requests that cannot name their user in a header.
pub fn target(request: &Parts) -> Option<Target> {
    match request.uri.path() {
        "/page/api/socket" => Some(Target::Running(auth::user_in_query(request).unwrap_or_default().into())),
        path => ports::node_of_link(path).map(|node| Target::Node(node.into())),
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::FILES;

    #[test]
    fn the_vendored_files_are_those_that_their_note_lists() {
        let vendored = FILES.iter().filter(|(path, ..)| path.starts_with("vendor/"));
        for (path, contents) in vendored {
            let checksum = format!("{:x}", Sha256::digest(contents));
            assert!(include_str!("files/vendor/README.md").contains(&checksum), "{path} has changed");
        }
    }
}
