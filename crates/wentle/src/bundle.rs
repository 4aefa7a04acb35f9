//! Commits, branches, tags and stashes that a sandbox has made in its copy-on-write mounts, as git bundles.
//!
//! The sandbox's own git writes them, in a fork that has no other process and limits of its own.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use wentle_vfs::Original;

use crate::error::io_error;
use crate::{Change, ChangeKind, Error, FileKind, Limit, Result, Sandbox, User};

const EXPORTER: &str = "/usr/lib/wentle/git-export";

/// What the export gets even if the sandbox's own limits are lower.
const MIN_MEMORY: u64 = 256 << 20;
const MIN_ROOM: u64 = 64 << 20;

/// A repository gets this long, and a second more for each `BYTES_PER_SECOND` that the sandbox holds.
const BASE_TIMEOUT: Duration = Duration::from_secs(30);
const BYTES_PER_SECOND: u64 = 4 << 20;
/// How many repositories may use up their time before the rest get none.
const MAX_TIMEOUTS: u32 = 4;

/// The work that a sandbox has done in one repository and that the host's copy of it lacks.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bundle {
    /// The repository in the sandbox: the folder that holds `.git`, or a submodule's folder in `.git/modules`.
    pub path: PathBuf,
    /// The same on the host, where it may not exist yet.
    pub host_path: PathBuf,
    /// The references in it: branches and tags by their full names, `refs/stashes/ID` for each stash, and
    /// `refs/detached/ID` for commits on no branch.
    pub refs: Vec<String>,
    /// Where [`Self::fetch_command`] puts them, in place of `refs`. It is `refs/wentle/` and a name that differs from
    /// bundle to bundle, so that none replaces another's work.
    pub namespace: String,
    /// The file, for `git fetch`.
    pub bytes: Vec<u8>,
    host_git_dir: PathBuf,
    is_on_host: bool,
}

/// A repository whose work could not be put in a bundle.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot export the commits in {path:?}: {reason}")]
#[non_exhaustive]
pub struct BundleFailure {
    /// As [`Bundle::path`].
    pub path: PathBuf,
    /// As [`Bundle::host_path`].
    pub host_path: PathBuf,
    /// Why not, in one line.
    pub reason: String,
}

/// What [`Sandbox::bundles`] found, in order of path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bundles {
    /// One for each repository with new work.
    pub bundles: Vec<Bundle>,
    /// The repositories that may have some, and could not be read.
    pub failures: Vec<BundleFailure>,
}

impl Bundle {
    /// A shell command that takes all of this bundle into the host's repository, once it is saved as `file`, making
    /// that repository if there is none. It adds references under [`Self::namespace`], and changes no branch, tag,
    /// stash or checked-out file.
    pub fn fetch_command(&self, file: &Path) -> String {
        let (git_dir, namespace) = (quote(&self.host_git_dir), &self.namespace);
        let init = match self.is_on_host {
            true => String::new(),
            false if self.host_path == self.host_git_dir => format!("git init -q --bare {git_dir} && "),
            false => format!("git init -q {} && ", quote(&self.host_path)),
        };
        // git would take `-x` for a flag, `a:b` for an address and `origin` for a remote.
        let file = std::path::absolute(file).unwrap_or_else(|_| Path::new(".").join(file));
        let git = format!("git --git-dir={git_dir} -c core.logAllRefUpdates=always");
        let flags = "--no-tags --no-prune --no-recurse-submodules";
        format!("{init}{git} fetch {flags} {} '+refs/*:{namespace}/*'", quote(&file))
    }
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Bundle").field("path", &self.path).field("refs", &self.refs).finish_non_exhaustive()
    }
}

/// `path` as one word of a command that is safe to show on a terminal.
fn quote(path: &Path) -> String {
    let bytes = path.as_os_str().as_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"/._-+,@".contains(byte);
    match path.to_str() {
        Some(text) if bytes.iter().all(is_plain) => text.into(),
        Some(text) if !text.contains(char::is_control) => format!("'{}'", text.replace('\'', r"'\''")),
        _ => {
            let escape = |byte: &u8| match is_plain(byte) {
                true => char::from(*byte).to_string(),
                false => format!("\\{byte:03o}"),
            };
            format!("$'{}'", bytes.iter().map(escape).collect::<String>())
        }
    }
}

impl Sandbox {
    /// The commits, branches, tags and stashes made in [copy-on-write](crate::MountMode::CopyOnWrite) mounts, which a
    /// [patch](Self::write_patch) leaves out: a bundle for each repository, of what the host has not yet taken in.
    /// Nothing is run unless a reference has changed.
    ///
    /// The sandbox's limits and settings have no say in it. Together the bundles may be as large as the disk limit, or
    /// 64 MiB if that is more. A repository that is damaged, too large or too slow costs only its own.
    ///
    /// # Cancel safety
    /// This only reads.
    pub async fn bundles(&self) -> Result<Bundles> {
        let mut changes = self.changes().await?;
        changes.retain(may_move_a_reference);
        if changes.is_empty() {
            return Ok(Bundles::default());
        }
        let (forked, disk) =
            self.on_files(|vfs| (vfs.fork_beside_originals(u64::MAX), vfs.disk_limit())).await;
        let (vfs, originals) = forked.map_err(|errno| Error::Host(io_error(errno)))?;
        let builder = self.settings.runtime.sandbox().user(User::Root).current_dir("/");
        let timeout = BASE_TIMEOUT + Duration::from_secs(self.disk_used() / BYTES_PER_SECOND);
        let mut export = Export {
            fork: builder.memory(self.settings.limits.memory.max(MIN_MEMORY)).build_around(vfs),
            originals,
            room: disk.max(MIN_ROOM).try_into().unwrap_or(usize::MAX),
            timeout,
            deadline: Instant::now() + timeout * MAX_TIMEOUTS,
        };

        let mut found = Bundles::default();
        for (git_dir, host_git_dir) in export.git_dirs(&changes).await {
            match export.bundle(&git_dir, &host_git_dir).await {
                Ok(bundle) => found.bundles.extend(bundle),
                Err(reason) => {
                    let (path, host_path) = (repository(&git_dir), repository(&host_git_dir));
                    found.failures.push(BundleFailure { path, host_path, reason });
                }
            }
        }
        found.bundles.sort_by(|a, b| a.path.cmp(&b.path));
        found.failures.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }
}

fn may_move_a_reference(change: &Change) -> bool {
    let mut inside = change.path.iter().skip_while(|name| *name != ".git");
    change.kind != ChangeKind::Deleted
        && change.file_kind != FileKind::Directory
        && inside.any(|name| name == "refs" || name == "HEAD" || name == "packed-refs")
}

fn repository(git_dir: &Path) -> PathBuf {
    git_dir.parent().filter(|_| git_dir.ends_with(".git")).unwrap_or(git_dir).into()
}

/// Whether git keeps a repository at such a path. The command that takes in a bundle makes none anywhere else.
fn is_place_of_git_dir(path: &Path) -> bool {
    let inside: Vec<_> = path.iter().map(OsStr::as_bytes).skip_while(|name| *name != b".git").collect();
    matches!(inside[..], [_] | [_, b"modules", _, ..] | [_, b"worktrees", _, b"modules", _, ..])
}

struct Export {
    fork: Sandbox,
    originals: Vec<Original>,
    /// The bytes that the remaining bundles may take.
    room: usize,
    timeout: Duration,
    deadline: Instant,
}

impl Export {
    /// The git directories that `changes` are in, with their paths on the host.
    async fn git_dirs(&self, changes: &[Change]) -> BTreeMap<PathBuf, PathBuf> {
        let (mut found, mut seen) = (BTreeMap::new(), HashSet::new());
        for change in changes {
            let above = change.path.ancestors().zip(change.host_path.ancestors()).skip(1);
            for (path, host_path) in above.filter(|(path, _)| is_place_of_git_dir(path)) {
                if !seen.insert(path) {
                    break;
                }
                if self.may_have(&path.join("objects")).await
                    && (path.ends_with(".git") || self.may_have(&path.join("HEAD")).await)
                {
                    found.insert(path.into(), host_path.into());
                    break;
                }
            }
        }
        found
    }

    /// What cannot be examined counts as present, so that the failure is reported.
    async fn may_have(&self, path: &Path) -> bool {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        let outcome = self.fork.files().symlink_metadata(path).await;
        !matches!(outcome, Err(Error::File { cause, .. }) if matches!(cause.kind(), NotFound | NotADirectory))
    }

    /// Where the fork has the host's copy of `git_dir`, if the host has one.
    async fn original_of(&self, git_dir: &Path) -> Option<PathBuf> {
        let original = self.originals.iter().rev().find_map(|Original { view, path }| {
            Some(Path::new(OsStr::from_bytes(path)).join(git_dir.strip_prefix(OsStr::from_bytes(view)).ok()?))
        })?;
        let files = self.fork.files();
        let is_folder = files.symlink_metadata(&original).await.ok()?.kind == FileKind::Directory;
        (is_folder && files.metadata(original.join("HEAD")).await.is_ok()).then_some(original)
    }

    async fn bundle(&mut self, git_dir: &Path, host_git_dir: &Path) -> Result<Option<Bundle>, String> {
        let time_left = self.deadline.checked_duration_since(Instant::now());
        let timeout = time_left.ok_or("other repositories took all the time")?.min(self.timeout);
        let original = self.original_of(git_dir).await;
        let exporter = self.fork.command(EXPORTER).arg(git_dir).args(&original);
        let output = exporter.timeout(timeout).max_output(self.room).output().await;
        let output = output.map_err(|error| error.to_string())?;
        match output.status.limit() {
            Some(Limit::Output) => return Err("the bundles would be larger than the disk limit".into()),
            Some(Limit::Timeout) => return Err(format!("it takes more than {} seconds", timeout.as_secs())),
            _ if !output.status.success() => return Err(output.failure_reason()),
            _ if output.stdout.is_empty() => return Ok(None),
            _ => self.room -= output.stdout.len(),
        }

        // After the signature come lines of `-ID` for what the host must have, and of `ID NAME`.
        let header = output.stdout.split(|byte| *byte == b'\n').skip(1).take_while(|line| !line.is_empty());
        let (mut refs, mut hasher) = (Vec::new(), DefaultHasher::new());
        for line in header.filter(|line| !line.starts_with(b"-")) {
            hasher.write(line);
            refs.extend(String::from_utf8_lossy(line).split_once(' ').map(|(_, name)| name.to_owned()));
        }
        Ok(Some(Bundle {
            path: repository(git_dir),
            host_path: repository(host_git_dir),
            refs,
            namespace: format!("refs/wentle/{:08x}", hasher.finish() >> 32),
            bytes: output.stdout,
            host_git_dir: host_git_dir.into(),
            is_on_host: original.is_some(),
        }))
    }
}
