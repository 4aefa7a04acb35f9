//! A sandbox: files, processes and limits of its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use wentle_kernel::{Kernel, Limits, Programs};
use wentle_vfs::Vfs;

use crate::network::Relays;
use crate::{
    Command, Error, Files, Network, Output, Result, Revision, Runtime, Session, Size, Terminal, User,
};

/// What a sandbox was built with, apart from its files and its network. Its forks share it.
#[derive(Clone)]
pub(crate) struct Settings {
    pub runtime: Runtime,
    pub programs: Arc<Programs>,
    pub limits: Limits,
    pub user: User,
    pub allows_sudo: bool,
    pub cwd: PathBuf,
    pub env: BTreeMap<OsString, OsString>,
    pub timeout: Option<Duration>,
    pub cpu_time: Option<Duration>,
    /// The script from a snapshot that puts a new session in the saved state.
    pub session_state: Option<Arc<[u8]>>,
}

/// An isolated Unix machine. Commands in it share its files, and can see and signal each other.
///
/// Dropping it kills every process in it and discards the files that are in memory.
pub struct Sandbox {
    pub(crate) kernel: Arc<Kernel>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) relays: Arc<Relays>,
}

impl Sandbox {
    pub(crate) fn new(settings: Arc<Settings>, vfs: Vfs, network: Network) -> Self {
        let kernel = Kernel::new(&settings.runtime.0.scheduler, vfs, settings.limits);
        let relays = Relays::new(network, &settings.runtime.0.reactor);
        kernel.set_egress(relays.clone());
        if settings.allows_sudo {
            kernel.set_privileged_command("sudo");
        }
        Self { kernel, settings, relays }
    }

    /// The number by which audit events name it.
    pub fn id(&self) -> u64 {
        self.kernel.id()
    }

    /// Runs a bash script with no input, and collects its output.
    ///
    /// # Cancel safety
    /// Dropping the future kills the script and all of its processes, and discards their output.
    pub async fn run(&self, script: impl AsRef<OsStr>) -> Result<Output> {
        self.script(script).output().await
    }

    /// Prepares `bash -c script`. Further [arguments](Command::arg) become `$0`, `$1` and so on.
    pub fn script(&self, script: impl AsRef<OsStr>) -> Command {
        self.command("bash").builtin().arg("-c").arg("--").arg(script)
    }

    /// Prepares to run a program, with no shell. A name without a slash is looked for in `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        Command::new(self.kernel.clone(), self.settings.clone(), program.as_ref())
    }

    /// Starts a shell whose directory, variables, functions and jobs carry over from one command to the next.
    ///
    /// # Cancel safety
    /// Dropping the future ends the shell.
    pub async fn session(&self) -> Result<Session> {
        self.session_as(self.user()).await
    }

    /// As [`Self::session`], for any user. The state from a snapshot is only for the sandbox's own.
    ///
    /// # Cancel safety
    /// Dropping the future ends the shell.
    pub async fn session_as(&self, user: User) -> Result<Session> {
        self.settings.runtime.prepare_shell().await?;
        let bash = self.command("bash").builtin().user(user);
        Session::start(bash, self.settings.session_state.as_deref().filter(|_| user == self.user())).await
    }

    /// Opens a terminal with an interactive bash in it.
    pub fn terminal(&self, size: Size) -> Result<Terminal> {
        self.command("bash").builtin().spawn_terminal(size)
    }

    /// Its files, with relative paths starting at its working directory.
    pub fn files(&self) -> Files {
        Files::new(self.kernel.clone(), self.settings.cwd.clone(), self.user().credentials())
    }

    /// Packs the contents of a directory as a tar archive, with names relative to it. The sandbox's own `tar` does
    /// the work, under its limits.
    ///
    /// # Cancel safety
    /// Dropping the future kills `tar`.
    pub async fn export_tar(&self, directory: impl AsRef<Path>) -> Result<Vec<u8>> {
        let tar = self.command("tar").builtin().args(["-cf", "-", "."]).current_dir(directory);
        tar.max_output(self.settings.limits.memory.try_into().unwrap_or(usize::MAX))
            .output()
            .await?
            .into_stdout()
    }

    /// Unpacks a tar archive, which may be compressed, into a directory, making that if it is missing. The
    /// sandbox's own `tar` parses it, and refuses members that would leave the directory. All belongs to the
    /// sandbox's user.
    ///
    /// # Cancel safety
    /// Dropping the future kills `tar`. What it had unpacked stays.
    pub async fn import_tar(&self, directory: impl AsRef<Path>, archive: impl Into<Vec<u8>>) -> Result<()> {
        self.files().create_dir_all(&directory).await?;
        let tar = self.command("tar").builtin().args(["-xpof", "-"]).current_dir(directory).input(archive);
        tar.output().await?.into_stdout().map(drop)
    }

    /// A new sandbox with an independent copy of this one's files, and the same grants and limits. No process is
    /// copied. Unchanged data is shared, so this is quick however many files there are. A read-write mount is
    /// still the host's folder, for both.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self::new(self.settings.clone(), self.kernel.vfs().fork(), self.network())
    }

    /// As [`Self::fork`], with another [memory limit](crate::SandboxBuilder::memory).
    #[must_use]
    pub fn fork_with_memory(&self, bytes: u64) -> Self {
        let limits = Limits { memory: bytes, ..self.settings.limits };
        Self::new(
            Arc::new(Settings { limits, ..Settings::clone(&self.settings) }),
            self.kernel.vfs().fork(),
            self.network(),
        )
    }

    /// Kills every process and lets no more start, as dropping it does. Its files can still be read, forked and saved.
    pub fn shut_down(&self) {
        self.kernel.shut_down();
    }

    /// Saves the files that are in memory, the changes in copy-on-write mounts, and the state of `session` if one is
    /// given, to one file on the host. Mounted folders are not saved, but the owners given to their files are.
    /// [`SandboxBuilder::restore`](crate::SandboxBuilder::restore) opens the file, in this release or any later one.
    ///
    /// # Cancel safety
    /// `path` is replaced atomically: it holds what it held before, or the whole snapshot.
    pub async fn snapshot(&self, path: impl Into<PathBuf>, session: Option<&Session>) -> Result<()> {
        let state = match session {
            Some(session) => session.save().await?,
            None => Vec::new(),
        };
        let path = path.into();
        self.on_files(move |vfs| replace(path, |file| vfs.snapshot(&state, file))).await
    }

    /// As [`Self::snapshot`], with only the changes in copy-on-write mounts and the owners in read-write ones.
    ///
    /// # Cancel safety
    /// `path` is replaced atomically: it holds what it held before, or the whole snapshot.
    pub async fn snapshot_changes(&self, path: impl Into<PathBuf>) -> Result<()> {
        let path = path.into();
        self.on_files(move |vfs| replace(path, |file| vfs.snapshot_views(file))).await
    }

    /// Writes what [`Self::snapshot`] would, without a session, as two streams: the names and attributes, and the
    /// files' contents. A small change to the files is a small change to each, so they suit a store that shares equal
    /// chunks. They have no checksums. [`SandboxBuilder::build_from_split`](crate::SandboxBuilder::build_from_split)
    /// reads them, in this release or any later one.
    ///
    /// This blocks. The sandbox can carry on meanwhile.
    pub fn write_split(&self, tree: &mut dyn io::Write, contents: &mut dyn io::Write) -> io::Result<()> {
        self.kernel.vfs().snapshot_split::<&mut dyn io::Write>(tree, contents)
    }

    /// Tells cheaply whether there is anything new to save.
    pub fn revision(&self) -> Revision {
        let (files, views) = self.kernel.vfs().revisions();
        Revision { files, views }
    }

    /// Whom its commands run as, unless they name [their own](Command::user).
    pub fn user(&self) -> User {
        self.settings.user
    }

    /// Whether `sudo` [is allowed](crate::SandboxBuilder::allow_sudo).
    pub fn allows_sudo(&self) -> bool {
        self.settings.allows_sudo
    }

    /// The directory in which its commands start, and from which [`Files`] takes relative paths.
    pub fn current_dir(&self) -> &Path {
        &self.settings.cwd
    }

    /// The wall time after which its commands are killed, unless they set [their own](Command::timeout).
    pub fn timeout(&self) -> Option<Duration> {
        self.settings.timeout
    }

    /// How many processes it has, including those that commands left running in the background.
    pub fn process_count(&self) -> usize {
        self.kernel.process_count()
    }

    /// How long the runtime's threads have worked for it, on its processes and its files.
    pub fn cpu_used(&self) -> Duration {
        self.kernel.cpu_used()
    }

    /// The bytes counted against its memory limit.
    pub fn memory_used(&self) -> u64 {
        self.kernel.memory_used()
    }

    /// The bytes counted against its disk limit.
    pub fn disk_used(&self) -> u64 {
        self.kernel.vfs().disk_used()
    }

    /// The most that [`Self::process_count`] can be.
    pub fn process_limit(&self) -> usize {
        self.settings.limits.processes as usize
    }

    /// The most that [`Self::memory_used`] can be.
    pub fn memory_limit(&self) -> u64 {
        self.settings.limits.memory
    }

    /// The most that [`Self::disk_used`] can grow to.
    pub fn disk_limit(&self) -> u64 {
        self.kernel.vfs().disk_limit()
    }

    /// Runs work that may block on the sandbox's share of the threads.
    pub(crate) async fn on_files<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Vfs) -> T + Send + 'static,
    ) -> T {
        let kernel = self.kernel.clone();
        self.kernel.spawn(async move { work(kernel.vfs()) }).await
    }
}

/// Replaces a file of the host's in one step, which a crash does not undo.
fn replace(path: PathBuf, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let replace = || {
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        write(&mut BufWriter::new(draft.as_file()))?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        File::open(folder)?.sync_all()
    };
    replace().map_err(|cause| Error::HostFile { path, cause })
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.kernel.shut_down();
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Sandbox").field("id", &self.id()).finish_non_exhaustive()
    }
}
