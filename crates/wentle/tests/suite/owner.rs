//! The owner of a mounted folder, who works in it with the real bash and git.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wentle::{MountMode, SandboxBuilder};

const IDENTITY: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "Ann"),
    ("GIT_AUTHOR_EMAIL", "ann@example.com"),
    ("GIT_COMMITTER_NAME", "Ann"),
    ("GIT_COMMITTER_EMAIL", "ann@example.com"),
];

/// Defines `save FILE TEXT`, which commits that line under that subject.
pub const SAVE: &str = r#"save() { echo "$2" >> "$1"; git add -f "$1"; git commit -qm "$2"; }; "#;

pub struct Owner {
    scratch: TempDir,
    pub folder: PathBuf,
}

impl Owner {
    /// A repository on `main` with the commits `one` and `two`, in which `script` has then been run.
    pub fn new(script: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().canonicalize().unwrap().join("it's a project");
        std::fs::create_dir(&folder).unwrap();
        let owner = Self { scratch, folder };
        owner.run(&format!("git init -qb main; save a one; save a two; {script}"));
        owner
    }

    /// A folder that is not mounted.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// The output of a script that must succeed.
    pub fn run(&self, script: &str) -> String {
        let mut bash = Command::new("bash");
        bash.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).envs(IDENTITY);
        bash.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_ALLOW_PROTOCOL", "file")]).current_dir(&self.folder);
        let output = bash.args(["-ec", &format!("{SAVE}{script}")]).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// A sandbox with the folder at `/workspace`.
    pub fn mounted(&self, mode: MountMode) -> SandboxBuilder {
        let builder = crate::builder().mount(&self.folder, "/workspace", mode);
        IDENTITY.into_iter().fold(builder, |builder, (name, value)| builder.env(name, value))
    }
}
