//! How many columns each character takes, by the library that the shell's line editor counts with.
//!
//! If the page counted differently, it would show one command while another ran. xterm.js's tables do: they have
//! older versions of Unicode, or make one cell of several emoji.

use std::sync::LazyLock;

use unicode_width::UnicodeWidthChar;

use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::Json;

/// The first code point and the width of each run of characters that are equally wide.
static RUNS: LazyLock<Vec<(u32, usize)>> = LazyLock::new(|| {
    let mut runs = Vec::new();
    for character in char::MIN..=char::MAX {
        let width = character.width().unwrap_or(0);
        if runs.last().is_none_or(|(_, last)| *last != width) {
            runs.push((character.into(), width));
        }
    }
    runs
});

pub async fn table() -> ApiResult<Json<&'static [(u32, usize)]>> {
    tokio::task::spawn_blocking(|| Json(RUNS.as_slice())).await.map_err(ApiError::internal)
}
