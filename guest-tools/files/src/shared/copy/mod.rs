//! Copying files and trees, for `cp`, and for `mv` between file systems.

mod contents;
mod replace;

use std::collections::HashMap;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{self as unix, DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use command::sys::{self, Errno};
use command::{Context, Error, Result, quote};
use posix_fs::draft::{self, Draft};
use posix_fs::{mode, names};

use crate::shared::backup;
use crate::shared::file::{self, Failed, Identity, identity};
use crate::shared::walk::Follow;
pub use contents::{CopyBuffer, Sparse};
pub use replace::{Named, Overwrite, Policy, is_same_entry};

/// What a copy keeps of its source.
#[derive(Clone, Copy, Default)]
pub struct Preserve {
    /// `Some(false)` drops even the permissions that a plain copy inherits.
    pub mode: Option<bool>,
    pub owner: bool,
    pub times: bool,
    pub links: bool,
}

impl Preserve {
    pub const ALL: Self = Self { mode: Some(true), owner: true, times: true, links: true };
}

/// What stands for a file that is not a directory.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Method {
    #[default]
    Copy,
    AttributesOnly,
    HardLink,
    SymbolicLink,
}

#[derive(Default)]
pub struct Settings {
    pub method: Method,
    pub follow: Follow,
    pub preserve: Preserve,
    pub recursive: bool,
    /// Read from pipes and devices even when recursive.
    pub special_contents: bool,
    pub one_file_system: bool,
    /// Replace a target that cannot be opened.
    pub force: bool,
    /// Replace every target, rather than write into it.
    pub remove_targets: bool,
    pub verbose: bool,
}

#[derive(Default)]
pub struct Copier {
    pub settings: Settings,
    pub policy: Policy,
    pub copy_buffer: CopyBuffer,
    /// The first copy of each file that may come up again.
    copies: HashMap<Identity, PathBuf>,
    /// The directories being copied, outermost first.
    open: Vec<Identity>,
    /// The copy of the outermost one, and what to say on meeting it among the sources.
    destination: Option<(Identity, String)>,
}

/// What is where a copy is to go.
#[derive(Clone, Copy, PartialEq)]
enum AtTarget {
    None,
    /// It is written into, or else it is in the way.
    Kept,
    /// It goes once the copy is whole.
    Replaced,
}

impl AtTarget {
    /// Makes something that has no contents.
    fn make(self, target: &Path, create: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        if self == Self::Replaced { draft::replace(target, create) } else { create(target) }
    }
}

impl Copier {
    /// Copies a file or a tree. Failures inside a tree are reported at once, and give a silent error.
    pub fn copy(&mut self, source: &Path, target: &Path) -> Result<()> {
        let follows = self.settings.follow.applies_at(self.open.len());
        let from = &file::metadata(source, follows).failed("cannot stat", source)?;
        if from.is_dir() && !self.settings.recursive {
            return Err(Error::new(format!(
                "-r not specified; omitting directory {}",
                quote::always(source)
            )));
        }
        let settings = &self.settings;
        let is_special = !from.is_file() && !from.is_dir() && !from.is_symlink();
        let has_contents =
            from.is_file() || (is_special && (!settings.recursive || settings.special_contents));
        let earlier = self.copies.get(&identity(from)).cloned();
        let writes_into = has_contents
            && earlier.is_none()
            && matches!(settings.method, Method::Copy | Method::AttributesOnly);
        let writes_into = writes_into && !settings.remove_targets;
        if writes_into && self.policy.written.contains(target) && target.is_symlink() {
            let (source, target) = (quote::always(source), quote::always(target));
            return Err(Error::new(format!("will not copy {source} through just-created symlink {target}")));
        }
        let existing = match file::metadata(target, writes_into && !self.policy.backup.is_enabled()) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) if file::is(&error, Errno::ELOOP) && settings.force => {
                fs::symlink_metadata(target).ok()
            }
            found => Some(found.failed("cannot stat", target)?),
        };
        let (mut backup, mut at_target) = (None, AtTarget::None);
        if let Some(to) = &existing {
            let (source, target) = (Named(source, from), Named(target, to));
            let leads_to_target = || fs::metadata(source.0).is_ok_and(|real| identity(&real) == identity(to));
            let is_linked = || identity(from) == identity(to) || (!settings.force && leads_to_target());
            if settings.method == Method::HardLink && !from.is_dir() && is_linked() {
                return Ok(());
            }
            let unlinks = !writes_into
                && !from.is_dir()
                && (settings.method != Method::SymbolicLink || to.is_symlink());
            self.policy.refuse_same(source, target, unlinks)?;
            // A newer target stays, but the names of one file must end as names of one copy.
            let joins_earlier = earlier.is_some() && self.policy.overwrite == Overwrite::Always;
            if !from.is_dir() && !joins_earlier && !self.policy.wants(from, target) {
                if self.policy.only_older && settings.preserve.links && from.nlink() > 1 {
                    self.copies.entry(identity(from)).or_insert_with(|| target.0.into());
                }
                return Ok(());
            }
            if earlier
                .as_ref()
                .and_then(|path| path.symlink_metadata().ok())
                .is_some_and(|copy| identity(&copy) == identity(to))
            {
                return Ok(());
            }
            if !(from.is_dir() && to.is_dir()) {
                backup = self.policy.prepare(source, target)?;
                let replaces = match settings.method {
                    Method::Copy => !writes_into,
                    Method::AttributesOnly => settings.remove_targets,
                    Method::HardLink | Method::SymbolicLink => settings.force || settings.remove_targets,
                };
                if backup.is_none() {
                    at_target = if replaces { AtTarget::Replaced } else { AtTarget::Kept };
                }
            }
        }
        if from.is_dir() {
            return self.copy_directory(Named(source, from), target, existing);
        }
        if settings.verbose {
            file::announce(backup::describe(source, target, backup.as_deref()))?;
        }
        let method = settings.method;
        let linked = |kind: &str, to: &Path| {
            format!("cannot create {kind} link {} to {}", quote::always(target), quote::always(to))
        };
        let made = match (&earlier, method) {
            (Some(earlier), _) => {
                at_target.make(target, |at| fs::hard_link(earlier, at)).context(|| linked("hard", earlier))
            }
            (_, Method::HardLink) => {
                let real = if follows { fs::canonicalize(source) } else { Ok(source.into()) };
                let made = real.and_then(|real| at_target.make(target, |at| fs::hard_link(real, at)));
                made.context(|| linked("hard", source))
            }
            (_, Method::SymbolicLink) => refuse_misleading_link(source, target).and_then(|()| {
                at_target.make(target, |at| unix::symlink(source, at)).context(|| linked("symbolic", source))
            }),
            _ if has_contents => self.copy_contents(Named(source, from), target, at_target),
            _ => self.copy_special(Named(source, from), target, at_target),
        };
        made.inspect_err(|_| backup::undo(target, backup.as_deref()))?;
        if earlier.is_some() || matches!(method, Method::HardLink | Method::SymbolicLink) {
            return Ok(());
        }
        if self.settings.preserve.links && (from.nlink() > 1 || self.settings.follow != Follow::Never) {
            self.copies.insert(identity(from), target.into());
        }
        self.preserve(from, target)
    }

    /// The permissions to create a copy with, before the umask.
    pub fn initial_mode(&self, from: &Metadata) -> u32 {
        match self.settings.preserve.mode {
            Some(false) if from.is_dir() => 0o777,
            Some(false) => 0o666,
            _ if from.is_dir() => from.mode() & 0o1777,
            _ => from.mode() & 0o777,
        }
    }

    fn copy_contents(
        &mut self,
        Named(source, from): Named,
        target: &Path,
        at_target: AtTarget,
    ) -> Result<()> {
        let input =
            File::open(source).context(|| format!("cannot open {} for reading", quote::always(source)))?;
        let (has_data, mut mode) = (self.settings.method == Method::Copy, self.initial_mode(from));
        if self.settings.preserve.owner && self.settings.preserve.mode == Some(true) {
            // Others get their rights when the copy has its owner and group.
            mode &= 0o700;
        }
        let output = match at_target {
            AtTarget::None if file::bytes(target).ends_with(b"/") => Some(Err(sys::io_error(Errno::ENOTDIR))),
            AtTarget::None => {
                let follows_link = target.is_symlink() && std::env::var_os("POSIXLY_CORRECT").is_some();
                Some(
                    File::options()
                        .write(true)
                        .create(true)
                        .create_new(!follows_link)
                        .mode(mode)
                        .open(target),
                )
            }
            AtTarget::Kept => Some(File::options().write(true).truncate(has_data).open(target))
                .filter(|opened| opened.is_ok() || !self.settings.force),
            AtTarget::Replaced => None,
        };
        let Some(output) = output else {
            let draft = Draft::new(target, mode & !mode::umask(), from.is_file().then_some(from.len()));
            let mut draft = draft.failed("cannot create regular file", target)?;
            if has_data {
                self.copy_buffer.copy(from, (source, input), (target, &mut draft))?;
            }
            return draft.commit(None).failed("cannot create regular file", target);
        };
        if output.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists) && target.is_symlink()
        {
            return Err(Error::new(format!(
                "not writing through dangling symlink {}",
                quote::always(target)
            )));
        }
        let mut output = output.failed("cannot create regular file", target)?;
        if has_data { self.copy_buffer.copy(from, (source, input), (target, &mut output)) } else { Ok(()) }
    }

    fn copy_special(&self, Named(source, from): Named, target: &Path, at_target: AtTarget) -> Result<()> {
        if from.is_symlink() {
            let text = fs::read_link(source).failed("cannot read symbolic link", source)?;
            at_target.make(target, |at| unix::symlink(text, at)).failed("cannot create symbolic link", target)
        } else if from.file_type().is_fifo() {
            let create =
                |at: &Path| sys::fs::mkfifo(file::bytes(at), self.initial_mode(from)).map_err(sys::io_error);
            at_target.make(target, create).failed("cannot create fifo", target)
        } else {
            Err(sys::io_error(Errno::EPERM)).failed("cannot create special file", target)
        }
    }

    fn copy_directory(
        &mut self,
        Named(source, from): Named,
        target: &Path,
        existing: Option<Metadata>,
    ) -> Result<()> {
        const OWNER: u32 = 0o700;
        const SET_GROUP: u32 = 0o2000;
        if let Some((_, message)) =
            self.destination.as_ref().filter(|own| own.0 == identity(from) && !self.open.is_empty())
        {
            return Err(Error::new(message));
        } else if self.open.contains(&identity(from)) {
            return Err(Error::new(format!("cannot copy cyclic symbolic link {}", quote::always(source))));
        }
        let mode = self.initial_mode(from);
        // Others may not write in it while it is being filled, nor use it before it has its owner and group.
        let early_mode = mode & if self.settings.preserve.owner { !0o077 } else { !0o022 } | OWNER;
        if existing.is_none() {
            DirBuilder::new().mode(early_mode).create(target).failed("cannot create directory", target)?;
            if self.settings.verbose {
                file::announce(backup::describe(source, target, None))?;
            }
        }
        if self.open.is_empty() {
            let (shown_source, shown_target) = (quote::always(source), quote::always(target));
            let message = format!("cannot copy a directory, {shown_source}, into itself, {shown_target}");
            self.destination = fs::metadata(target).ok().map(|to| (identity(&to), message));
        }
        let is_foreign =
            self.settings.one_file_system && self.open.first().is_some_and(|top| top.0 != from.dev());
        let entries =
            if is_foreign { Ok(Vec::new()) } else { file::entries(source).failed("cannot access", source) };
        self.open.push(identity(from));
        let status = entries
            .map(|names| command::each(names, |name| self.copy(&source.join(&name), &target.join(&name))));
        self.open.pop();
        let umask = mode::umask();
        if existing.is_none() && mode & !umask != early_mode & !umask {
            let inherited = fs::metadata(target).map_or(0, |to| to.mode() & SET_GROUP);
            file::set_mode(target, mode & !umask | inherited).failed("setting permissions for", target)?;
        }
        self.preserve(from, target)?;
        if status? == 0 { Ok(()) } else { Err(Error::silent(1)) }
    }

    /// Gives a copy the attributes that were asked for.
    pub fn preserve(&self, from: &Metadata, target: &Path) -> Result<()> {
        let Preserve { mode, owner, times, .. } = self.settings.preserve;
        if times {
            file::copy_times(from, target)?;
        }
        // An ordinary user cannot give files away. The copy then must not run with that user's rights.
        let keeps_owner = !owner || unix::lchown(target, Some(from.uid()), Some(from.gid())).is_ok();
        if mode == Some(true) && !from.is_symlink() {
            let bits = from.mode() & if keeps_owner { mode::PERMISSIONS } else { 0o777 };
            file::set_mode(target, bits).failed("preserving permissions for", target)?;
        }
        Ok(())
    }
}

/// A relative link leads to the source only from the working directory.
fn refuse_misleading_link(source: &Path, target: &Path) -> Result<()> {
    let directory = |path: &[u8]| fs::metadata(command::path(path)).ok().as_ref().map(identity);
    if source.is_relative() && directory(names::parent(file::bytes(target))) != directory(b".") {
        let why = "can make relative symbolic links only in current directory";
        return Err(Error::new(format!("{}: {why}", quote::if_needed(target))));
    }
    Ok(())
}
