//! Which of the crate's modules may use which.

use std::fs;
use std::path::{Path, PathBuf};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

const PROTOCOL_CRATES: [&str; 10] = [
    "axum",
    "form_urlencoded",
    "http",
    "hyper",
    "hyper_util",
    "rmcp",
    "tower",
    "tower_http",
    "utoipa",
    "utoipa_axum",
];

#[test]
fn the_service_uses_no_protocol_and_no_front() {
    let mut forbidden = modules_other_than(&["service", "settings"]);
    forbidden.extend(PROTOCOL_CRATES.map(String::from));
    assert_eq!(uses("service", &forbidden), [""; 0]);
    assert_eq!(uses("settings.rs", &forbidden), [""; 0]);
}

#[test]
fn no_front_uses_another() {
    for module in ["e2b", "http", "mcp", "open_terminal", "page"] {
        let others = modules_other_than(&[module, "http", "service", "settings"]);
        let others = Vec::from_iter(others.iter().map(|other| format!("crate::{other}")));
        assert_eq!(uses(module, &others), [""; 0]);
    }
}

#[test]
fn a_use_is_found_however_it_is_written() {
    for line in ["use axum::Json;", "use axum as web;", "fn f(_: ::axum::Json) {}", "use {a, axum::Json};"] {
        assert!(mentions(line, "axum"), "{line}");
    }
    for line in ["use crate::mcp;", "use crate::{mcp, page};", "use super::super::mcp::routes;"] {
        assert!(mentions(line, "mcp"), "{line}");
    }
    assert!(mentions("use crate::{mcp, page};", "crate::page"));
    for line in ["// use axum::Json;", "let text = \"axum\";", "use not_axum::Json;"] {
        assert!(!mentions(line, "axum"), "{line}");
    }
}

/// The top-level modules, so that a new front is covered as soon as it exists.
fn modules_other_than(allowed: &[&str]) -> Vec<String> {
    let names = entries(SOURCE.as_ref()).map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned());
    names.filter(|name| !allowed.contains(&name.as_str())).collect()
}

/// The lines of a module that use one of `names`.
fn uses(module: &str, names: &[String]) -> Vec<String> {
    let (mut unread, mut found) = (vec![Path::new(SOURCE).join(module)], Vec::new());
    assert!(unread[0].exists(), "{module}");
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(entries(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().filter(|line| names.iter().any(|name| mentions(line, name)));
            found.extend(lines.map(|line| format!("{}: {line}", path.display())));
        }
    }
    found
}

/// Whether one path or import on the line has every segment of `name`.
fn mentions(line: &str, name: &str) -> bool {
    let code = line.split("//").next().unwrap();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let has_name = |path: &str| name.split("::").all(|part| path.split(|c| !is_word(c)).any(|it| it == part));
    match code.split_whitespace().take(2).any(|word| word == "use") {
        true => has_name(code),
        false => code.split(|c| !is_word(c) && c != ':').any(|path| path.contains("::") && has_name(path)),
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}
