//! Finds the guest workspaces, their packages and the modules among them.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{At, Error, Result};
use crate::toolchain::{self, Toolchain};
use crate::{PATCHES, TARGET};

const MIB: u64 = 1 << 20;

/// The top-level folders that hold guest code, in order of name.
pub fn folders(root: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = vec![root.join(PATCHES)];
    for entry in fs::read_dir(root).at(root)? {
        let entry = entry.at(root)?;
        if entry.file_name().as_encoded_bytes().starts_with(b"guest-") && entry.path().is_dir() {
            folders.push(entry.path());
        }
    }
    folders.sort();
    Ok(folders)
}

/// Those of the folders that are workspaces. The others hold members of these.
pub fn all(root: &Path) -> Result<Vec<PathBuf>> {
    let is_workspace = |folder: &PathBuf| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        manifest.lines().any(|line| line.starts_with("[workspace"))
    };
    Ok(folders(root)?.into_iter().filter(is_workspace).collect())
}

/// A package, as `cargo metadata` describes it.
pub struct Package(Value);

/// The members of a workspace.
pub fn members(toolchain: &Toolchain, workspace: &Path) -> Result<Vec<Package>> {
    packages(toolchain, workspace, &["--no-deps"])
}

/// The members of a workspace that are modules.
pub fn modules(toolchain: &Toolchain, workspace: &Path) -> Result<Vec<Module>> {
    let members = members(toolchain, workspace)?;
    members.iter().filter(|package| package.is_module()).map(|package| package.module(workspace)).collect()
}

/// The members of a workspace and all that they depend on, which Cargo downloads for this.
pub fn dependencies(toolchain: &Toolchain, workspace: &Path, locked: bool) -> Result<Vec<Package>> {
    let mut args = vec!["--filter-platform", TARGET];
    args.extend(locked.then_some("--locked"));
    packages(toolchain, workspace, &args)
}

fn packages(toolchain: &Toolchain, workspace: &Path, args: &[&str]) -> Result<Vec<Package>> {
    let mut cargo = toolchain.cargo("metadata", workspace);
    let task = format!("read the workspace {}", workspace.display());
    let json = toolchain::output(cargo.arg("--format-version=1").args(args), &task)?;
    match serde_json::from_str::<Value>(&json).map(|mut metadata| metadata["packages"].take()) {
        Ok(Value::Array(packages)) => Ok(packages.into_iter().map(Package).collect()),
        _ => Err(Error::invalid(workspace, "`cargo metadata` lists no packages")),
    }
}

impl Package {
    pub fn name(&self) -> &str {
        self.text("name")
    }

    pub fn version(&self) -> &str {
        self.text("version")
    }

    pub fn folder(&self) -> PathBuf {
        Path::new(self.text("manifest_path")).with_file_name("")
    }

    fn is_module(&self) -> bool {
        self.0["metadata"]["wentle"]["module"].is_string()
    }

    /// Reads `[package.metadata.wentle]`.
    fn module(&self, workspace: &Path) -> Result<Module> {
        let invalid = |problem: String| Error::invalid(Path::new(self.text("manifest_path")), problem);
        let mut targets = self.0["targets"].as_array().into_iter().flatten();
        let binary =
            targets.find(|target| target["kind"][0] == "bin").and_then(|target| target["name"].as_str());
        let mut module = Module {
            name: String::new(),
            package: self.name().into(),
            workspace: workspace.into(),
            folder: self.folder(),
            binary: binary.ok_or_else(|| invalid("a module needs a binary target".into()))?.into(),
            stack: MIB,
            heap: MIB,
            lto: false,
            test_only: false,
        };
        for (key, value) in self.0["metadata"]["wentle"].as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("module", Value::String(name)) => module.name = name.clone(),
                ("stack", _) if let Some(bytes) = value.as_u64() => module.stack = bytes,
                ("heap", _) if let Some(bytes) = value.as_u64() => module.heap = bytes,
                ("lto", Value::Bool(lto)) => module.lto = *lto,
                ("test-only", Value::Bool(test_only)) => module.test_only = *test_only,
                _ => return Err(invalid(format!("[package.metadata.wentle] cannot have `{key} = {value}`"))),
            }
        }
        Ok(module)
    }

    fn text(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap_or_default()
    }
}

/// A package that becomes a guest module, and how to link it.
#[derive(Clone, Debug)]
pub struct Module {
    pub name: String,
    pub package: String,
    pub workspace: PathBuf,
    pub folder: PathBuf,
    pub binary: String,
    /// Bytes of shadow stack.
    pub stack: u64,
    /// Bytes of heap that a process has without growing its memory.
    pub heap: u64,
    pub lto: bool,
    pub test_only: bool,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn module(settings: Value) -> Result<Module> {
        let targets = json!([{ "kind": ["lib"], "name": "library" }, { "kind": ["bin"], "name": "binary" }]);
        let package = json!({ "manifest_path": "m/Cargo.toml", "targets": targets, "metadata": { "wentle": settings } });
        Package(package).module(Path::new("."))
    }

    #[test]
    fn workspaces_are_the_guest_folders_that_declare_one() {
        let root = tempfile::tempdir().unwrap();
        for (folder, manifest) in [
            ("guest-b", "[package]\n[workspace]\n"),
            ("guest-a", "[workspace]\n"),
            ("guest-member", "[package]\nworkspace = '../guest-a'\n"),
            ("guest-members/one", "[package]\n"),
            ("other", "[workspace]\n"),
        ] {
            crate::files::write(&root.path().join(folder).join("Cargo.toml"), manifest).unwrap();
        }
        assert_eq!(all(root.path()).unwrap(), ["guest-a", "guest-b"].map(|name| root.path().join(name)));
    }

    #[test]
    fn settings_override_the_defaults() {
        let module = module(json!({ "module": "m", "stack": 4096, "lto": true })).unwrap();
        assert_eq!(
            (module.binary.as_str(), module.stack, module.heap, module.lto),
            ("binary", 4096, MIB, true)
        );
    }

    #[test]
    fn a_misspelt_setting_is_an_error() {
        let error = module(json!({ "module": "m", "test_only": true })).unwrap_err();
        assert_eq!(
            error.to_string(),
            "m/Cargo.toml: [package.metadata.wentle] cannot have `test_only = true`"
        );
    }
}
