//! Everything that a sandbox is granted, and every limit on it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use wentle_abi::fs::NAME_MAX;
use wentle_abi::{Errno, python};
use wentle_kernel::{Limits, Program};
use wentle_vfs::{HostDir, Image, Shown, Vfs};
use wentle_wasm::Cache;

use crate::error::io_error;
use crate::history::{GuestGit, HiddenHistory, Observer};
use crate::host_command::HostCommand;
use crate::sandbox::Settings;
use crate::{Error, HostCall, Network, Python, Result, Runtime, Sandbox, User, WasmCommand, image};

/// What a sandbox may do to a mounted folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MountMode {
    /// Read it.
    #[default]
    ReadOnly,
    /// Change the host's files.
    ReadWrite,
    /// Change its own view of it, while the host's copy stays untouched. See [`Sandbox::changes`].
    CopyOnWrite,
}

/// A host folder, as it was asked for.
#[derive(Clone)]
struct Mount {
    host: PathBuf,
    guest: PathBuf,
    mode: MountMode,
    /// See [`SandboxBuilder::volume`].
    is_volume: bool,
}

/// Configures a [`Sandbox`]. A clone is a template for another.
#[derive(Clone)]
#[must_use]
pub struct SandboxBuilder {
    settings: Settings,
    disk: u64,
    mounts: Vec<Mount>,
    hidden: Vec<String>,
    excluded_from_views: Vec<String>,
    shows_history: bool,
    on_hidden_history: Option<Observer>,
    commands: Vec<(String, Arc<dyn Program>)>,
    files: Vec<(PathBuf, Vec<u8>, u32)>,
    snapshot: Option<PathBuf>,
    drops_unmounted_changes: bool,
    network: Network,
    python: Option<Python>,
}

impl SandboxBuilder {
    pub(crate) fn new(runtime: Runtime) -> Self {
        let settings = Settings {
            programs: runtime.0.system.programs.clone(),
            runtime,
            limits: Limits { memory: 1 << 30, processes: 256, descriptors: 1024 },
            user: User::default(),
            allows_sudo: false,
            cwd: image::WORKSPACE.into(),
            env: BTreeMap::new(),
            timeout: None,
            cpu_time: None,
            session_state: None,
        };
        let (mounts, hidden, commands, files, snapshot, network, python) = Default::default();
        Self {
            settings,
            disk: 1 << 30,
            mounts,
            hidden,
            excluded_from_views: Vec::new(),
            shows_history: false,
            on_hidden_history: None,
            commands,
            files,
            snapshot,
            drops_unmounted_changes: false,
            network,
            python,
        }
    }

    /// Shows the host's folder `host` at the absolute path `guest`. Its files appear to belong to the sandbox's
    /// [user](Self::user).
    pub fn mount(mut self, host: impl Into<PathBuf>, guest: impl Into<PathBuf>, mode: MountMode) -> Self {
        self.mounts.push(Mount { host: host.into(), guest: guest.into(), mode, is_volume: false });
        self
    }

    /// As a read-write [mount](Self::mount), for a folder that is the sandbox's own and outlives it. All that it
    /// holds counts against the disk limit, not just its growth, so [`Self::build`] reads its whole tree. It may
    /// start over the limit. Nothing in it is [hidden](Self::hide).
    pub fn volume(mut self, host: impl Into<PathBuf>, guest: impl Into<PathBuf>) -> Self {
        let (host, guest) = (host.into(), guest.into());
        self.mounts.push(Mount { host, guest, mode: MountMode::ReadWrite, is_volume: true });
        self
    }

    /// Conceals the mounted files that match `glob`. Without a slash it matches a name at any depth, as `.env` or
    /// `*.pem` do; with one, a path from the top of a mount. A git repository that has ever tracked such a file is
    /// concealed too, unless [its history is shown](Self::show_history).
    pub fn hide(mut self, glob: impl Into<String>) -> Self {
        self.hidden.push(glob.into());
        self
    }

    /// Whether to leave `.git` in sight even if it holds a copy of a [hidden](Self::hide) file, which a script can then
    /// read from there. Otherwise [`Sandbox::hidden_histories`] says which are concealed, and why.
    pub fn show_history(self, shows_history: bool) -> Self {
        Self { shows_history, ..self }
    }

    /// Calls `observer` when a sandbox first conceals a repository: during [`Self::build`] for one at the top of a mount,
    /// and otherwise on the thread of the process that comes upon it, which waits.
    pub fn on_hidden_history(self, observer: impl Fn(&HiddenHistory) + Send + Sync + 'static) -> Self {
        Self { on_hidden_history: Some(Arc::new(observer)), ..self }
    }

    /// As [`Self::hide`], but only in copy-on-write mounts, and for files that are no secret, so that no history is
    /// hidden with them. Use it for a patch that you write inside the mounted folder.
    pub fn exclude_from_views(mut self, glob: impl Into<String>) -> Self {
        self.excluded_from_views.push(glob.into());
        self
    }

    /// Adds a file of the sandbox's user, with these permission bits, at an absolute path anywhere: also in `/etc` or
    /// `/usr/bin`, where only root can write. Like a mount, it is no part of a snapshot unless it is changed.
    pub fn file(mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>, mode: u32) -> Self {
        self.files.push((path.into(), contents.into(), mode));
        self
    }

    /// Whom commands, sessions, terminals and [`Files`](crate::Files) act as, and whom `/workspace` and the files in mounts
    /// belong to. The default is [`User::Regular`].
    pub fn user(mut self, user: User) -> Self {
        self.settings.user = user;
        self
    }

    /// The [user](Self::user) that has been chosen.
    pub fn get_user(&self) -> User {
        self.settings.user
    }

    /// Whether scripts may become root with `sudo`, which asks for no password. By default they may not.
    pub fn allow_sudo(mut self, allow: bool) -> Self {
        self.settings.allows_sudo = allow;
        self
    }

    /// The directory in which commands start. The default is `/workspace`.
    pub fn current_dir(mut self, path: impl AsRef<Path>) -> Self {
        self.settings.cwd.push(path);
        self
    }

    /// Sets a variable for every command. None of the host's is passed on otherwise.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.settings.env.insert(name.into(), value.into());
        self
    }

    /// The wall time after which each command is killed, with all of its processes. There is none by default.
    pub fn timeout(mut self, timeout: impl Into<Option<Duration>>) -> Self {
        self.settings.timeout = timeout.into();
        self
    }

    /// The CPU time, over all of its processes, after which each command is killed. There is none by default.
    pub fn cpu_time(mut self, cpu_time: impl Into<Option<Duration>>) -> Self {
        self.settings.cpu_time = cpu_time.into();
        self
    }

    /// The bytes of memory that all processes share. The default is 1 GiB. A process needs a few MiB to start.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.settings.limits.memory = bytes;
        self
    }

    /// The bytes that files, names and the growth of writable mounts may take. The default is 1 GiB.
    pub fn disk(mut self, bytes: u64) -> Self {
        self.disk = bytes;
        self
    }

    /// How many processes may exist at once. The default is 256.
    pub fn max_processes(mut self, count: u32) -> Self {
        self.settings.limits.processes = count;
        self
    }

    /// How many descriptors each process may have open. The default is 1024.
    pub fn max_descriptors(mut self, count: u32) -> Self {
        self.settings.limits.descriptors = count;
        self
    }

    /// Installs an async function as the command `name`, in place of any that has that name.
    ///
    /// It is a process like any other: it works in pipelines, subshells and `xargs`, and its future is dropped when
    /// it is killed. It returns its exit code. An error is printed and gives 1; a panic ends that command alone, as
    /// SIGABRT. It may use tokio. It is your code, outside the sandbox: treat its arguments and input as hostile.
    ///
    /// ```
    /// # use tokio::io::AsyncWriteExt;
    /// # fn main() -> wentle::Result<()> {
    /// let sandbox = wentle::Runtime::new()?
    ///     .sandbox()
    ///     .command("count-args", |mut call| async move {
    ///         call.stdout.write_all(format!("{}\n", call.args.len()).as_bytes()).await?;
    ///         Ok(0)
    ///     })
    ///     .build()?;
    /// # Ok(()) }
    /// ```
    pub fn command<F, Fut>(mut self, name: impl Into<String>, function: F) -> Self
    where
        F: Fn(HostCall) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = io::Result<u8>> + Send + 'static,
    {
        self.commands.push((name.into(), HostCommand::new(&self.settings.runtime.0.reactor, function)));
        self
    }

    /// Installs a wasip1 program as the command `name`, in place of any that has that name.
    pub fn wasm_command(mut self, name: impl Into<String>, program: &WasmCommand) -> Self {
        self.commands.push((name.into(), program.0.clone()));
        self
    }

    /// Lets programs reach what `network` grants. There is no network otherwise, until [`Sandbox::set_network`].
    pub fn network(self, network: Network) -> Self {
        Self { network, ..self }
    }

    /// Makes `python3` and `python` run this build of CPython, and leaves out the bundled one. The science build has
    /// all that the bundled one has. Any other has no pip or pytest, and its library appears in `/usr/local/lib`.
    pub fn python(self, python: &Python) -> Self {
        Self { python: Some(python.clone()), ..self }
    }

    /// Starts from the files in a [snapshot](Sandbox::snapshot). Its sessions start in the state that was saved
    /// with them. Mounts, commands and limits come from this builder, never from the file. Changes in a
    /// copy-on-write mount return to the one at the same path; without that, building fails with
    /// [`Error::MissingMount`].
    pub fn restore(mut self, snapshot: impl Into<PathBuf>) -> Self {
        self.snapshot = Some(snapshot.into());
        self
    }

    /// Whether to [restore](Self::restore) a snapshot without the changes whose mounts are missing.
    pub fn drop_unmounted_changes(self, drop: bool) -> Self {
        Self { drops_unmounted_changes: drop, ..self }
    }

    /// Makes the sandbox. This blocks while it opens mounts, reads a snapshot and searches a mounted repository for
    /// hidden files, and otherwise takes microseconds.
    pub fn build(mut self) -> Result<Sandbox> {
        let image = self.image()?;
        let vfs = match &self.snapshot {
            None => Vfs::new(&image, self.disk),
            Some(path) => {
                let file = std::fs::File::open(path)
                    .map_err(|cause| Error::HostFile { path: path.clone(), cause })?;
                let restored = Vfs::restore(&image, self.disk, io::BufReader::new(file));
                let (vfs, state) = restored.map_err(|error| Error::restoring(path.clone(), error))?;
                self.settings.session_state = (!state.is_empty()).then(|| state.into());
                vfs
            }
        };
        self.finish(vfs)
    }

    /// As [`Self::build`], but it [restores](Self::restore) what [`Sandbox::write_split`] wrote. An error from either
    /// stream is returned as [`Error::Host`].
    pub fn build_from_split(
        mut self,
        tree: &mut dyn io::Read,
        contents: &mut dyn io::Read,
    ) -> Result<Sandbox> {
        let restored = Vfs::restore_split::<&mut dyn io::Read>(&self.image()?, self.disk, tree, contents);
        self.finish(restored.map_err(|error| match error {
            wentle_vfs::RestoreError::Io(cause) => Error::Host(cause),
            error => Error::restoring("a split snapshot".into(), error),
        })?)
    }

    fn finish(mut self, mut vfs: Vfs) -> Result<Sandbox> {
        for glob in &self.hidden {
            vfs.hide(glob).map_err(|error| Error::InvalidInput(format!("cannot hide `{glob}`: {error}")))?;
        }
        for glob in &self.excluded_from_views {
            let excluded = vfs.exclude_from_views(glob);
            excluded.map_err(|error| Error::InvalidInput(format!("cannot exclude `{glob}`: {error}")))?;
        }
        vfs.set_mount_owner(self.settings.user.credentials());
        self.mount_all(&mut vfs)?;
        if let Some(path) = vfs.drop_unmounted_views().into_iter().find(|_| !self.drops_unmounted_changes) {
            return Err(Error::MissingMount(OsString::from_vec(path).into()));
        }
        if !self.hidden.is_empty() && !self.shows_history {
            vfs.hide_history(Arc::new(GuestGit::new(&self.settings, self.on_hidden_history.take())));
        }
        Ok(self.build_around(vfs))
    }

    /// Makes a sandbox with these settings around a tree that is ready.
    pub(crate) fn build_around(self, vfs: Vfs) -> Sandbox {
        Sandbox::new(Arc::new(self.settings), vfs, self.network)
    }

    fn mount_all(&self, vfs: &mut Vfs) -> Result<()> {
        let library = self.python.as_ref().and_then(Python::library);
        let mut opened =
            Vec::from_iter(library.map(|(dir, guest)| (dir.clone(), guest, MountMode::ReadOnly)));
        for Mount { host, guest, mode, is_volume } in &self.mounts {
            let dir = HostDir::open(host).map_err(|cause| Error::HostFile { path: host.into(), cause })?;
            opened.push((dir.showing(if *is_volume { Shown::All } else { Shown::Unhidden }), guest, *mode));
        }
        if !opened.is_empty() {
            // A later run may be given none of this one's folders, and load code from the usual ones.
            let in_use = self.settings.runtime.0.engine.cache().folders().iter().cloned();
            in_use.chain(Cache::usual_folders()).collect::<BTreeSet<_>>().iter().for_each(|it| vfs.deny(it));
        }
        // A mount inside another must come after it.
        opened.sort_by_key(|(_, guest, _)| guest.components().count());
        for (dir, guest, mode) in &opened {
            mount(vfs, dir, guest, *mode)?;
        }
        for Mount { guest, .. } in self.mounts.iter().filter(|mount| mount.is_volume) {
            let counted = vfs.count_existing(guest.as_os_str().as_bytes());
            counted.map_err(|errno| Error::File { path: guest.clone(), cause: io_error(errno) })?;
        }
        Ok(())
    }

    fn image(&mut self) -> Result<Image> {
        if self.commands.is_empty()
            && self.files.is_empty()
            && self.settings.user == User::default()
            && self.python.is_none()
        {
            return Ok(self.settings.runtime.0.system.image.clone());
        }
        let system = self.python.as_ref().map_or(&self.settings.runtime.0.system, |python| &python.system);
        let (owner, mut programs) = (self.settings.user.credentials(), system.programs.clone());
        let mut image = system.image.to_builder().dir(image::WORKSPACE, 0o755, owner);
        for (name, program) in self.commands.drain(..) {
            if matches!(&*name, "" | "." | "..") || name.len() > 200 || name.contains(['/', '\n', '\0']) {
                return Err(Error::InvalidInput(format!("{name:?} cannot be the name of a command")));
            }
            image = image::install(image, Arc::make_mut(&mut programs), &name, program);
        }
        if let Some(python) = self.python.as_ref().filter(|python| !python.is_science_build()) {
            let program = python.interpreter.0.clone();
            image = image::install(image, Arc::make_mut(&mut programs), python::INTERPRETER, program);
            image = python.add_files(image);
        }
        self.settings.programs = programs;
        for (path, contents, mode) in &self.files {
            let is_plain = |part| matches!(part, Component::Normal(name) if name.len() <= NAME_MAX);
            let bytes = path.as_os_str().as_bytes();
            if !path.is_absolute()
                || path.file_name().is_none()
                || !path.components().skip(1).all(is_plain)
                || bytes.contains(&0)
            {
                return Err(Error::InvalidInput(format!(
                    "{path:?} is not a plain, absolute path for a file"
                )));
            }
            let plain: PathBuf = path.components().collect();
            image = image
                .try_file(plain.as_os_str().as_bytes(), mode & 0o777, owner, contents)
                .map_err(|errno| Error::File { path: path.clone(), cause: io_error(errno) })?;
        }
        Ok(image.build())
    }
}

fn mount(vfs: &mut Vfs, dir: &HostDir, guest: &Path, mode: MountMode) -> Result<()> {
    let refuse = |why: &dyn std::fmt::Display| {
        Error::InvalidInput(format!("cannot mount {} at {}: {why}", dir.path().display(), guest.display()))
    };
    if !guest.is_absolute() {
        return Err(refuse(&"the path in the sandbox must be absolute"));
    }
    let mode = match mode {
        MountMode::ReadOnly => wentle_vfs::MountMode::ReadOnly,
        MountMode::ReadWrite => wentle_vfs::MountMode::ReadWrite,
        MountMode::CopyOnWrite => wentle_vfs::MountMode::CopyOnWrite,
    };
    vfs.mount(guest.as_os_str().as_bytes(), dir, mode).map_err(|errno| match errno {
        Errno::EBUSY => refuse(&"the root of the sandbox cannot be replaced"),
        Errno::EACCES => refuse(&"it holds Wentle's compiled code, or cannot be read"),
        errno => refuse(&io_error(errno)),
    })
}
