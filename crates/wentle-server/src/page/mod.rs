//! The page at `/`: a terminal in the browser. Its files are in the binary, and need no key, since they hold nothing.

use std::sync::Arc;

use axum::Router;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::routing::get;

use crate::service::Service;

/// xterm.js writes its colours and cell sizes as inline styles. Those can fetch nothing from elsewhere.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

/// Each file's path, type and contents. The page names them relatively, so it works under a proxy's prefix.
static FILES: [(&str, &str, &str); 9] = [
    ("/", "text/html; charset=utf-8", include_str!("index.html")),
    ("/page/icon.svg", "image/svg+xml", include_str!("icon.svg")),
    ("/page/style.css", STYLE, include_str!("style.css")),
    ("/page/main.mjs", SCRIPT, include_str!("main.mjs")),
    ("/page/screen.mjs", SCRIPT, include_str!("screen.mjs")),
    ("/page/server.mjs", SCRIPT, include_str!("server.mjs")),
    ("/page/vendor/xterm.css", STYLE, include_str!("vendor/xterm.css")),
    ("/page/vendor/xterm.mjs", SCRIPT, include_str!("vendor/xterm.mjs")),
    ("/page/vendor/addon-fit.mjs", SCRIPT, include_str!("vendor/addon-fit.mjs")),
];

pub fn routes() -> Router<Arc<Service>> {
    FILES.iter().fold(Router::new(), |router, &(path, media_type, contents)| {
        let headers = [
            (CONTENT_TYPE, media_type),
            (CONTENT_SECURITY_POLICY, POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "no-referrer"),
            (CACHE_CONTROL, "no-cache"),
        ];
        router.route(path, get(async move || (headers, contents)))
    })
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::FILES;

    #[test]
    fn the_vendored_files_are_those_that_their_note_lists() {
        let vendored = FILES.iter().filter(|(path, ..)| path.contains("/vendor/"));
        for (path, _, contents) in vendored {
            let checksum = format!("{:x}", Sha256::digest(contents));
            assert!(include_str!("vendor/README.md").contains(&checksum), "{path} has changed");
        }
    }
}
