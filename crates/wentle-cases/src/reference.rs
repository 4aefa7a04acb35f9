//! Real bash, in surroundings like the default sandbox's and kept from the host by bubblewrap.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use tempfile::TempDir;

use crate::{Error, process};

/// Names folders to put first on the reference's `PATH`.
const EXTRA_PATH: &str = "WENTLE_REFERENCE_PATH";
const NOBODY: u32 = 65534;
const TMPFS_BYTES: &str = "268435456";
const SYSTEM_FOLDERS: [&str; 5] = ["/usr", "/bin", "/sbin", "/lib", "/lib64"];
const SYSTEM_SETTINGS: [&str; 4] = ["/etc/alternatives", "/etc/ld.so.cache", "/etc/magic", "/etc/terminfo"];
const ACCOUNTS: [(&str, &str); 2] = [
    ("passwd", "root:x:0:0:root:/root:/bin/bash\nuser:x:1000:1000:user:/home/user:/bin/bash\n"),
    ("group", "root:x:0:\nuser:x:1000:\n"),
];

/// Starts the script (`$2`) in its own session, with no stray variable or descriptor. The outputs pass
/// through `cat`, because bubblewrap ends everything once this shell exits, late writers included.
const LAUNCHER: &str = r#"
for fd in /proc/self/fd/*; do fd=${fd##*/}; ((fd > 2)) && exec {fd}>&-; done
set -o pipefail; umask 022; ulimit -d 2097152; exec 4>&2 2>/dev/null
{
  setsid env -i --default-signal PATH="$1" HOME=/home/user USER=user LANG=C.UTF-8 TERM=dumb \
    bash -c "$2" 2>&1 >&3 3>&- 4>&- | cat >&4
} 3>&1 | cat"#;

/// A way to run scripts under real bash.
pub struct Reference {
    accounts: TempDir,
    extra_folders: Vec<PathBuf>,
    path: OsString,
    shown: Option<(PathBuf, &'static str)>,
}

impl Reference {
    /// Also checks that bash starts, so that a broken set-up is never recorded as an expectation.
    pub fn new(timeout: Duration) -> Result<Self, Error> {
        let listed = env::var_os(EXTRA_PATH).unwrap_or_default();
        let extra_folders = env::split_paths(&listed)
            .filter(|folder| !folder.as_os_str().is_empty())
            .map(|folder| folder.canonicalize().map_err(Error::io(folder)))
            .collect::<Result<Vec<_>, _>>()?;
        let standard = ["/usr/bin", "/bin"].map(PathBuf::from);
        let path = env::join_paths(extra_folders.iter().chain(&standard))
            .map_err(|error| Error::Reference(error.to_string()))?;
        let accounts = write_accounts().map_err(Error::io(env::temp_dir()))?;

        let reference = Self { accounts, extra_folders, path, shown: None };
        match process::capture(reference.command("echo ready"), timeout) {
            Ok(outcome) if outcome.stdout == b"ready\n" => Ok(reference),
            Ok(outcome) => Err(Error::Reference(String::from_utf8_lossy(&outcome.stderr).into_owned())),
            Err(error) => Err(Error::Reference(error.to_string())),
        }
    }

    /// Lets scripts read the host's `folder` at `place`.
    #[must_use]
    pub fn showing(self, folder: PathBuf, place: &'static str) -> Self {
        Self { shown: Some((folder, place)), ..self }
    }

    /// The command that runs `script`.
    pub fn command(&self, script: &str) -> Command {
        let mut bwrap = Command::new("bwrap");
        if rustix::process::geteuid().is_root() {
            // Otherwise the user inside would be root outside, and own the system's files.
            bwrap.uid(NOBODY).gid(NOBODY);
        }
        bwrap.args(["--unshare-all", "--die-with-parent", "--new-session", "--clearenv"]);
        bwrap.args(["--uid", "1000", "--gid", "1000", "--hostname", "wentle"]);
        bwrap.args(["--proc", "/proc", "--dev", "/dev"]);
        for (folder, mode) in [("/workspace", "0755"), ("/home/user", "0755"), ("/tmp", "1777")] {
            bwrap.args(["--size", TMPFS_BYTES, "--perms", mode, "--tmpfs", folder]);
        }
        for path in SYSTEM_FOLDERS.iter().chain(&SYSTEM_SETTINGS) {
            bwrap.args(["--ro-bind-try", path, path]);
        }
        for (name, _) in ACCOUNTS {
            bwrap.arg("--ro-bind").arg(self.accounts.path().join(name)).arg(Path::new("/etc").join(name));
        }
        // A program in PREFIX/bin usually loads its libraries from PREFIX/lib.
        for path in self.extra_folders.iter().flat_map(|bin| [bin.clone(), bin.with_file_name("lib")]) {
            bwrap.arg("--ro-bind-try").arg(&path).arg(&path);
        }
        if let Some((folder, place)) = &self.shown {
            bwrap.arg("--ro-bind").arg(folder).arg(place);
        }
        bwrap.args(["--remount-ro", "/", "--chdir", "/workspace", "--setenv", "PATH", "/usr/bin:/bin"]);
        bwrap.args(["/bin/bash", "-c", LAUNCHER, "launcher"]).arg(&self.path).arg(script);
        bwrap
    }
}

fn write_accounts() -> io::Result<TempDir> {
    let folder = TempDir::new()?;
    fs::set_permissions(folder.path(), Permissions::from_mode(0o755))?;
    for (name, content) in ACCOUNTS {
        let path = folder.path().join(name);
        fs::write(&path, content)?;
        fs::set_permissions(&path, Permissions::from_mode(0o644))?;
    }
    Ok(folder)
}
