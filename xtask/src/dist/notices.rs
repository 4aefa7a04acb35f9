//! The licences of other people's code that is inside the binary, which must travel with it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wentle_pack::Pack;

use crate::project;

pub const FILE_NAME: &str = "THIRD-PARTY-NOTICES.txt";

/// Each workspace that ships, its target, and how the names of its shipped packages start.
const WORKSPACES: [(&str, &str, &str); 4] = [
    (".", "host-tuple", "wentle-node"),
    (".", "host-tuple", "wentle-py"),
    ("guest-shell", "wasm32-wasip1", ""),
    ("guest-tools", "wasm32-wasip1", "module-"),
];

/// Code that does not come through Cargo.
const OTHERS: &str = "\
Rust's standard library: MIT OR Apache-2.0. Copyright The Rust Project Developers. https://github.com/rust-lang/rust
wasi-libc: Apache-2.0 WITH LLVM-exception OR Apache-2.0 OR MIT. https://github.com/WebAssembly/wasi-libc
  with parts of musl (MIT, Copyright Rich Felker and others), cloudlibc (BSD-2-Clause, Copyright Nuxi) and
  dlmalloc (CC0-1.0)
SQLite: in the public domain. https://sqlite.org/copyright.html
";

/// Folders of vendored files, each with its licence.
const VENDORED: [(&str, &str); 1] = [("xterm.js", "crates/wentle-server/src/page/files/vendor")];

/// A list of everything, and then each distinct licence text once, under the names of those who use it.
pub fn collect() -> Result<String> {
    let mut components = BTreeMap::new();
    for (workspace, target, roots) in WORKSPACES {
        components.extend(dependencies(&metadata(workspace, target)?, roots).context("unexpected metadata")?);
    }
    components
        .extend(VENDORED.map(|(name, folder)| (name.into(), ("MIT".into(), project::root().join(folder)))));

    let mut notices = format!("Wentle includes the following software.\n\n{OTHERS}");
    let mut users = BTreeMap::<String, Vec<&str>>::new();
    for (name, (terms, folder)) in &components {
        writeln!(notices, "{name}: {terms}")?;
        for text in licence_texts(folder).with_context(|| folder.display().to_string())? {
            users.entry(text).or_default().push(name);
        }
    }
    let ports = port_licences()?;
    for (name, text) in &ports {
        writeln!(notices, "{name}: see below")?;
        users.entry(text.clone()).or_default().push(name);
    }
    for (text, names) in users {
        write!(notices, "\n{rule}\n{}\n{rule}\n\n{text}\n", names.join(", "), rule = "=".repeat(80))?;
    }
    Ok(notices)
}

/// What each port has in `/usr/share/doc/NAME/copyright`, by that name.
fn port_licences() -> Result<BTreeMap<String, String>> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    let mut licences = BTreeMap::new();
    let packs = project::builder()?.build_all()?.into_iter().filter_map(|guest| guest.files);
    for pack in &packs.map(fs::read).collect::<Result<Vec<_>, _>>()? {
        let root = Pack::new(pack).context("a port's files are damaged")?.root();
        let docs = ["usr", "share", "doc"].iter().try_fold(root, |entry, name| entry.child(name.as_bytes()));
        for folder in docs.context("a port has no licences")?.children() {
            let licence = folder.child(b"copyright").context("a port lacks a licence")?;
            licences.insert(text(folder.name()), text(licence.contents()));
        }
    }
    Ok(licences)
}

fn metadata(workspace: &str, target: &str) -> Result<Value> {
    let mut cargo = project::cargo_command(&["metadata", "--format-version=1", "--filter-platform", target]);
    let output = cargo.current_dir(project::root().join(workspace)).output()?;
    ensure!(output.status.success(), "cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The registry's packages that are linked into the roots: for each name and version, its terms and its folder.
fn dependencies(metadata: &Value, roots: &str) -> Option<BTreeMap<String, (String, PathBuf)>> {
    let by_id =
        |list| Some(BTreeMap::from_iter(Value::as_array(list)?.iter().map(|it| (it["id"].as_str(), it))));
    let (packages, nodes) = (by_id(&metadata["packages"])?, by_id(&metadata["resolve"]["nodes"])?);
    let mut pending: Vec<_> = metadata["workspace_members"].as_array()?.iter().map(Value::as_str).collect();
    pending.retain(|id| packages[id]["name"].as_str().is_some_and(|name| name.starts_with(roots)));

    let (mut seen, mut found) = (BTreeSet::new(), BTreeMap::new());
    while let Some(id) = pending.pop() {
        let package = packages[&id];
        let is_macro = package["targets"].as_array()?.iter().any(|target| target["kind"][0] == "proc-macro");
        if is_macro || !seen.insert(id) {
            continue;
        }
        for dependency in nodes[&id]["deps"].as_array()? {
            let is_linked = dependency["dep_kinds"].as_array()?.iter().any(|it| it["kind"].is_null());
            pending.extend(is_linked.then(|| dependency["pkg"].as_str()));
        }
        if !package["source"].is_null() {
            let text = |field: &str| package[field].as_str().unwrap_or_default();
            let terms = format!("{}. {}", text("license"), text("repository")).trim_end().into();
            let folder = Path::new(text("manifest_path")).parent()?.into();
            found.insert(format!("{} {}", text("name"), text("version")), (terms, folder));
        }
    }
    Some(found)
}

fn licence_texts(folder: &Path) -> Result<BTreeSet<String>> {
    let mut texts = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let (path, name) = entry.map(|it| (it.path(), it.file_name().to_string_lossy().to_uppercase()))?;
        if path.is_file()
            && ["LICEN", "COPYING", "COPYRIGHT", "NOTICE"].iter().any(|word| name.contains(word))
        {
            texts.insert(String::from_utf8_lossy(&fs::read(path)?).trim().into());
        }
    }
    Ok(texts)
}
