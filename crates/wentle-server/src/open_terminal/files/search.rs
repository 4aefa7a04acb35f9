//! Searching for files by name and by contents.

use axum::response::Response;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::IntoParams;
use wentle::FileKind;

use super::browse::here;
use super::reply;
use crate::http::error::{ApiError, ApiResult, Invalid};
use crate::http::extract::Query;
use crate::service::Caller;
use crate::service::files::{find, find_kind};

fn yes() -> bool {
    true
}

fn any() -> String {
    "any".into()
}

fn count<const N: u64>() -> u64 {
    N
}

fn check_type(wanted: &str) -> ApiResult<()> {
    const PATTERN: &str = "^(file|directory|any)$";
    if matches!(wanted, "file" | "directory" | "any") {
        return Ok(());
    }
    let message = format!("String should match pattern '{PATTERN}'");
    let fault = Invalid::new("string_pattern_mismatch", ["query", "type"], message, wanted);
    Err(fault.context(json!({ "pattern": PATTERN })).into())
}

/// Open WebUI sends a list as one value: `a,b` from a browser, and `['a', 'b']` from its backend. A comma may also be
/// part of a name, so the whole value counts too.
fn split_lists(values: Vec<String>) -> Vec<String> {
    let mut wildcards = Vec::new();
    for value in values {
        if let Some(items) = value.strip_prefix("['").and_then(|rest| rest.strip_suffix("']")) {
            wildcards.extend(items.split("', '").map(String::from));
            continue;
        }
        let mut is_in_class = false;
        let is_separator = |character| {
            is_in_class = character == '[' || is_in_class && character != ']';
            character == ',' && !is_in_class
        };
        wildcards.extend(value.split(is_separator).filter(|it| *it != value).map(|it| it.trim().into()));
        wildcards.push(value);
    }
    wildcards
}

/// The absolute path of the directory to search.
async fn root(caller: &Caller, path: &str) -> ApiResult<String> {
    let root = caller.resolve(path)?;
    find_kind(caller, &root, FileKind::Directory, "Search directory not found").await?;
    Ok(root)
}

#[derive(Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Grep {
    /// What to look for: a regular expression in Python's syntax, which is tried on one line at a time.
    query: String,
    /// One file, or a directory to search with all that is below it.
    #[serde(default = "here")]
    #[param(default = here)]
    path: String,
    /// Make this false to take the query as plain text.
    #[serde(default = "yes")]
    #[param(default = true)]
    regex: bool,
    /// Whether upper and lower case count as the same.
    #[serde(default)]
    #[param(default = false)]
    case_insensitive: bool,
    /// Search only the files whose names fit one of these wildcards, with commas between, such as *.rs,*.toml
    include: Option<Vec<String>>,
    /// Make this false to get each matching file's path once, without its lines.
    #[serde(default = "yes")]
    #[param(default = true)]
    match_per_line: bool,
    /// Stop after this many results.
    #[serde(default = "count::<50>")]
    #[param(default = 50, minimum = 1, maximum = 500)]
    max_results: u64,
}

/// Find lines in files
///
/// Finds the lines that match a pattern, in one file or in a whole tree, and gives each with its file and line number. Hidden and git-ignored files are searched too; binary files are not. If `truncated` is true there may be more, and `skipped` names what could not be searched.
#[utoipa::path(get, path = "/files/grep", params(Grep), responses(
    (status = 200, description = "The matches."),
    (status = 400, description = "The regular expression is invalid."),
    (status = 404, description = "The path does not exist."),
))]
pub async fn grep_search(caller: Caller, Query(mut query): Query<Grep>) -> ApiResult<Response> {
    query.path = caller.resolve(&query.path)?;
    find(&caller, &query.path, "Search path not found").await?;
    query.include = query.include.map(split_lists);
    reply::from_tool(&caller, "grep", query).await
}

#[derive(Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Glob {
    /// A wildcard such as *.md or src/*_test.go. It may fit the name or the relative path, and * also crosses slashes.
    pattern: String,
    /// The directory to search, with all that is below it.
    #[serde(default = "here")]
    #[param(default = here)]
    path: String,
    /// Leave out what fits one of these wildcards, with commas between. To leave out all that is in a directory, write node_modules/*
    exclude: Option<Vec<String>>,
    /// What to find: file, directory or any.
    #[serde(default = "any")]
    #[param(default = any, pattern = "^(file|directory|any)$")]
    r#type: String,
    /// Stop after this many results.
    #[serde(default = "count::<50>")]
    #[param(default = 50, minimum = 1, maximum = 500)]
    max_results: u64,
}

/// Find files by wildcard
///
/// Finds the files and directories in a tree that fit a wildcard, hidden and git-ignored ones included, and gives each one's relative path, type, size and modification time. If `truncated` is true, there may be more.
#[utoipa::path(get, path = "/files/glob", params(Glob), responses(
    (status = 200, description = "The matches."),
    (status = 404, description = "There is no such directory."),
))]
pub async fn glob_search(caller: Caller, Query(mut query): Query<Glob>) -> ApiResult<Response> {
    check_type(&query.r#type)?;
    query.path = root(&caller, &query.path).await?;
    query.exclude = query.exclude.map(split_lists);
    reply::from_tool(&caller, "glob", query).await
}

#[derive(Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// A part of the name, as plain text in either case.
    #[serde(default)]
    #[param(default = "")]
    query: String,
    /// The directory to search, with all that is below it.
    #[serde(default = "here")]
    #[param(default = here)]
    path: String,
    /// How many of the best results to give.
    #[serde(default = "count::<20>")]
    #[param(default = 20, minimum = 1, maximum = 100)]
    limit: u64,
    /// What to find: file, directory or any.
    #[serde(default = "any")]
    #[param(default = any, pattern = "^(file|directory|any)$")]
    r#type: String,
    /// Whether to look at names that start with a dot.
    #[serde(default)]
    #[param(default = false)]
    show_hidden: bool,
}

/// Find files by a part of the name
///
/// Finds a file or directory when you know roughly what it is called. Exact names come first, then names that start with the query, then names that contain it. In a git repository, ignored files are left out.
#[utoipa::path(get, path = "/files/search", params(Search), responses(
    (status = 200, description = "The results, best first."),
    (status = 404, description = "There is no such directory."),
))]
pub async fn search_files(caller: Caller, Query(mut query): Query<Search>) -> ApiResult<Response> {
    check_type(&query.r#type)?;
    query.path = root(&caller, &query.path).await?;
    reply::from_tool(&caller, "search", query).await
}

#[derive(Deserialize, Serialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Matches {
    /// What to look for, as plain text in either case.
    query: String,
    /// The directory to search, with all that is below it.
    #[serde(default = "here")]
    #[param(default = here)]
    path: String,
    /// Whether to look at names that start with a dot.
    #[serde(default)]
    #[param(default = false)]
    show_hidden: bool,
    /// How many results to skip. For the next page, give the `next_offset` of this one.
    #[serde(default)]
    #[param(default = 0, minimum = 0)]
    offset: u64,
    /// How many results a page has.
    #[serde(default = "count::<100>")]
    #[param(default = 100, minimum = 1, maximum = 100)]
    limit: u64,
}

/// Find text in names and contents
///
/// Looks for one piece of text in names, paths and file contents at once. Matches in names come first, and each file comes with its first three matching lines. In a git repository, ignored files are left out. For every matching line, or for a regular expression, use grep_search.
#[utoipa::path(get, path = "/files/matches", params(Matches), responses(
    (status = 200, description = "One page of results, best first."),
    (status = 400, description = "The query is blank."),
    (status = 404, description = "There is no such directory."),
))]
pub async fn match_files(caller: Caller, Query(mut query): Query<Matches>) -> ApiResult<Response> {
    query.query = query.query.trim().into();
    if query.query.is_empty() {
        return Err(ApiError::bad_request("Query must not be blank"));
    }
    query.path = root(&caller, &query.path).await?;
    reply::from_tool(&caller, "matches", query).await
}
