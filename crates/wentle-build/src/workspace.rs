//! Finds the guest workspaces, their packages and the modules among them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{Error, Result};
use crate::toolchain::{self, Toolchain};
use crate::{PATCHES, TARGET};

const WORKSPACES: [&str; 4] = ["guest-shell", "guest-tools", PATCHES, "tests/guests"];
const MIB: u64 = 1 << 20;

/// The folders of the guest workspaces.
pub fn all(root: &Path) -> impl Iterator<Item = PathBuf> {
    WORKSPACES.iter().map(|name| root.join(name)).filter(|folder| folder.join("Cargo.toml").exists())
}

/// A package, as `cargo metadata` describes it.
pub struct Package(Value);

/// The members of a workspace.
pub fn members(toolchain: &Toolchain, workspace: &Path) -> Result<Vec<Package>> {
    packages(toolchain, workspace, &["--no-deps"])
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

    /// The name of the module that this package is, if it is one.
    pub fn module_name(&self) -> Option<&str> {
        self.0["metadata"]["wentle"]["module"].as_str()
    }

    /// Reads `[package.metadata.wentle]`.
    pub fn module(&self, workspace: &Path) -> Result<Module> {
        let invalid = |problem: String| Error::invalid(Path::new(self.text("manifest_path")), problem);
        let mut targets = self.0["targets"].as_array().into_iter().flatten();
        let binary =
            targets.find(|target| target["kind"][0] == "bin").and_then(|target| target["name"].as_str());
        let mut module = Module {
            name: String::new(),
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
#[derive(Debug)]
pub struct Module {
    pub name: String,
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
