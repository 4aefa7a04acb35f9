//! Everything that decides what the modules are, and its hash.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{At, Error, Result};
use crate::ports::PORTS;
use crate::{PATCHES, files, toolchain, workspace};

/// What the guests use from the host's side of the repository. `wentle-abi` inherits from the top `Cargo.toml`, and
/// this crate holds every flag.
const SHARED: [&str; 5] =
    ["Cargo.toml", "crates/wentle-abi", "crates/wentle-base85", "crates/wentle-build", "rust-toolchain.toml"];

/// The files and folders of a repository that its modules are built from.
pub fn sources(root: &Path) -> Result<Vec<PathBuf>> {
    Ok(workspace::folders(root)?.into_iter().chain(SHARED.map(|name| root.join(name))).collect())
}

/// The inputs at one moment. They do not depend on where the repository is, or on its files' times.
#[derive(Debug, PartialEq, Eq)]
pub struct Inputs {
    compiler: String,
    /// The hashes of Cargo's configuration files, which can change profiles and replace crates.
    settings: BTreeSet<String>,
    /// The hash of each source file, by its path in the repository.
    files: BTreeMap<PathBuf, String>,
}

impl Inputs {
    /// `compiler` is what `rustc -vV` prints.
    pub fn read(root: &Path, compiler: &str) -> Result<Self> {
        let folders = root.ancestors().map(|folder| folder.join(".cargo")).chain(toolchain::cargo_home());
        let settings = folders.flat_map(|folder| ["config", "config.toml"].map(|name| folder.join(name)));
        let settings = settings.filter_map(|path| Some(files::sha256(&fs::read(path).ok()?))).collect();
        let mut files = files::hashes(root, &sources(root)?)?;
        // What is written in C has keys of its own.
        files.retain(|name, _| !name.starts_with(PORTS) && !name.starts_with(Path::new(PATCHES).join("c")));
        Ok(Self { compiler: compiler.into(), settings, files })
    }

    /// A name for the modules that these inputs make.
    pub fn key(&self) -> String {
        files::sha256(format!("{self:?}").as_bytes())
    }

    /// Notes the source files in `record`, before Cargo builds them.
    pub fn record(&self, record: &Path) -> Result<()> {
        let lines = self.files.iter().map(|(name, hash)| format!("{hash} {}\n", name.display()));
        files::write(record, lines.collect::<String>())
    }

    /// Whether a file differs from `record` without being newer, as after `mv`, or in another checkout that shares the
    /// target folder. Cargo goes by file times, so it would miss the change.
    pub fn has_backdated_change(&self, root: &Path, record: &Path) -> Result<bool> {
        let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).at(path);
        if !record.exists() {
            return Ok(false);
        }
        let recorded_at = modified(record)?;
        for (recorded, name) in files::read_text(record)?.lines().filter_map(|line| line.split_once(' ')) {
            let has_changed = self.files.get(Path::new(name)).is_some_and(|hash| hash != recorded);
            if has_changed && modified(&root.join(name))? <= recorded_at {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Fails if a `.d` file of Cargo's lists a file outside `hashed`, since a change to that would leave the key alone.
pub fn check_covered(dep_info: &Path, hashed: &[PathBuf]) -> Result<()> {
    let hashed: Vec<_> = hashed.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let rule = files::read_text(dep_info)?.replace("\\ ", "\0");
    let used = rule.split_whitespace().skip(1).map(|word| word.replace('\0', " "));
    let mut used = used.filter_map(|path| fs::canonicalize(path).ok());
    match used.find(|path| !hashed.iter().any(|source| path.starts_with(source))) {
        Some(path) => {
            Err(Error::invalid(&path, format!("a guest uses it, so it must be added in {}", file!())))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::time::{Duration, SystemTime};

    use tempfile::TempDir;

    use super::*;

    const INPUTS: [&str; 10] = [
        ".cargo/config.toml",
        "Cargo.toml",
        "crates/wentle-abi/src/lib.rs",
        "crates/wentle-build/src/compile.rs",
        "guest-a/Cargo.lock",
        "guest-a/help.txt",
        "guest-members/b/src/lib.rs",
        "rust-toolchain.toml",
        "sysroot-patches/crates/c-1.0.0.patch",
        "sysroot-patches/std/added/d.rs",
    ];

    fn checkout() -> TempDir {
        let root = TempDir::new().unwrap();
        INPUTS.iter().for_each(|name| write(&root, name, name));
        root
    }

    fn write(root: &TempDir, name: &str, text: &str) {
        files::write(&root.path().join(name), text).unwrap();
    }

    fn inputs(root: &TempDir) -> Inputs {
        Inputs::read(root.path(), "rustc 1").unwrap()
    }

    #[test]
    fn a_second_checkout_has_the_same_key_whatever_else_it_holds() {
        let other = checkout();
        for name in [
            "README.md",
            "Cargo.lock",
            "crates/wentle/src/lib.rs",
            "guest-a/target/CACHEDIR.TAG",
            "guest-ports/a/Makefile",
            "sysroot-patches/c/cc",
        ] {
            write(&other, name, "");
        }
        std::os::unix::fs::symlink("nowhere", other.path().join("guest-a/.#help.txt")).unwrap();
        assert_eq!(inputs(&checkout()).key(), inputs(&other).key());
    }

    #[test]
    fn every_change_to_an_input_gives_a_new_key() {
        let mut keys = BTreeSet::from([inputs(&checkout()).key()]);
        for name in INPUTS {
            let (root, path) = (checkout(), Path::new(name));
            write(&root, name, "changed");
            assert!(keys.insert(inputs(&root).key()), "changing {name}");
            fs::remove_file(root.path().join(path)).unwrap();
            assert!(keys.insert(inputs(&root).key()), "removing {name}");
        }
        let root = checkout();
        assert!(keys.insert(Inputs::read(root.path(), "rustc 2").unwrap().key()), "another compiler");
        fs::rename(root.path().join("guest-a/help.txt"), root.path().join("guest-a/help.md")).unwrap();
        assert!(keys.insert(inputs(&root).key()), "renaming");
        write(&root, "guest-new/empty", "");
        assert!(keys.insert(inputs(&root).key()), "adding");
    }

    #[test]
    fn a_change_that_cargo_would_miss_is_noticed() {
        let (root, hour) = (checkout(), Duration::from_secs(3600));
        let record = root.path().join("record");
        let is_backdated = |text, time| {
            write(&root, "guest-a/help.txt", text);
            File::open(root.path().join("guest-a/help.txt")).unwrap().set_modified(time).unwrap();
            inputs(&root).has_backdated_change(root.path(), &record).unwrap()
        };
        assert!(!is_backdated("one", SystemTime::now() - hour));
        inputs(&root).record(&record).unwrap();
        assert!(!is_backdated("one", SystemTime::now() - hour));
        assert!(!is_backdated("two", SystemTime::now() + hour));
        assert!(is_backdated("two", SystemTime::now() - hour));
    }

    #[test]
    fn a_guest_may_use_no_file_that_is_left_out_of_the_key() {
        let root = checkout();
        let check = |used: &str| {
            write(&root, "m.d", &format!("m.wasm: {0}/guest-a/help.txt {0}/{used}\n", root.path().display()));
            check_covered(&root.path().join("m.d"), &sources(root.path()).unwrap())
        };
        write(&root, "docs/a page.md", "");
        check("guest-a/../crates/wentle-abi/src/lib.rs").unwrap();
        let error = check("guest-a/../docs/a\\ page.md").unwrap_err().to_string();
        assert!(error.contains("/docs/a page.md: a guest uses it"), "{error}");
    }
}
