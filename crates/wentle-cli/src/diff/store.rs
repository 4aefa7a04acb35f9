//! The files of a `--diff`, which are replaced atomically and never at the cost of another run's.
//!
//! ```text
//! FILE                               the patch
//! FILE.bundle, FILE.2.bundle, ...    one for each repository with new commits
//! FILE.conflicts/                    the sandbox's files that the patch leaves out
//! FILE.~1~, FILE.~1~.bundle, ...     the same from earlier runs
//! FILE.~new~, FILE.~new~.bundle      drafts. The first is also the lock between runs
//! ```

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use wentle::{Bundle, LeftOut};

use super::Outcome;
use crate::say;

const DRAFT: &str = "~new~";
const CONFLICTS: &str = "conflicts";

pub struct Store {
    path: PathBuf,
    /// The patch that this run last published. Holding it open keeps its inode number from being reused.
    own: Option<File>,
    /// What lies beside that patch.
    bundles: Vec<Bundle>,
    left_out: Vec<LeftOut>,
    /// For each of `left_out`, its copy or why there is none.
    copies: Vec<Result<PathBuf, String>>,
}

/// The next patch. While it exists, no other run touches the store.
pub struct Draft {
    pub file: File,
    path: PathBuf,
}

/// Whose files the store has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    ThisRun,
    AnotherRun,
    /// There is no work in it.
    Nobody,
}

/// An absolute path without links, to a file that need not exist. A link is written through, not replaced.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent().zip(path.file_name())) {
        (Err(error), Some((folder, name))) if error.kind() == ErrorKind::NotFound => match path.read_link() {
            Ok(target) => resolve(&folder.join(target)),
            Err(_) => Ok(folder.canonicalize()?.join(name)),
        },
        (resolved, _) => resolved,
    }
}

/// Globs for all the files of the store at `path`.
pub fn globs(path: &Path) -> impl Iterator<Item = String> {
    let literal = |c| match c {
        '*' | '?' | '[' => format!("[{c}]"),
        '{' => "?".into(),
        _ => c.into(),
    };
    let path: String = path.to_string_lossy().chars().map(literal).collect();
    ["", ".~*", ".bundle", ".[0-9]*.bundle", ".conflicts"]
        .into_iter()
        .map(move |ending| format!("{path}{ending}"))
}

fn bundle_path(patch: &Path, index: usize) -> PathBuf {
    patch.with_added_extension(if index == 0 { "bundle".into() } else { format!("{}.bundle", index + 1) })
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The bundles and the folder of conflicts that lie beside `patch`.
fn companions(patch: &Path) -> impl Iterator<Item = PathBuf> {
    let bundles = (0..).map(|index| bundle_path(patch, index)).take_while(|path| exists(path));
    bundles.chain(Some(patch.with_added_extension(CONFLICTS)).filter(|path| exists(path)))
}

fn is_at(file: &File, path: &Path) -> bool {
    let identity = |metadata: io::Result<Metadata>| metadata.ok().map(|it| (it.dev(), it.ino()));
    identity(path.symlink_metadata()).is_some_and(|found| Some(found) == identity(file.metadata()))
}

fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

impl Store {
    fn at(path: PathBuf) -> Self {
        Self { path, own: None, bundles: Vec::new(), left_out: Vec::new(), copies: Vec::new() }
    }

    /// Starts with an empty patch. Clients restart their servers unasked, so an earlier run's work becomes a backup.
    pub fn claim(path: PathBuf) -> anyhow::Result<Self> {
        let mut store = Self::at(path);
        let draft = store.draft()?;
        if store.holder() == Holder::AnotherRun {
            store.back_up()?;
        }
        store.replace_patch(draft)?;
        Ok(store)
    }

    /// A store in a folder of its own, which is made only if something has to go in it.
    pub fn temporary() -> Self {
        Self::at(PathBuf::new())
    }

    pub fn holder(&self) -> Holder {
        if self.own.as_ref().is_some_and(|own| is_at(own, &self.path)) {
            Holder::ThisRun
        } else if self.path.metadata().is_ok_and(|it| it.len() > 0) || companions(&self.path).next().is_some()
        {
            Holder::AnotherRun
        } else {
            Holder::Nobody
        }
    }

    /// Waits for any other run to finish with the store.
    pub fn draft(&self) -> io::Result<Draft> {
        let path = self.path.with_added_extension(DRAFT);
        loop {
            let file = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .custom_flags(libc::O_NOFOLLOW)
                .open(&path)?;
            if file.metadata()?.uid() != rustix::process::geteuid().as_raw() {
                return Err(io::Error::other(format!("{} belongs to another user", path.display())));
            }
            // Where the file system has no locks, runs must not overlap.
            _ = file.lock();
            if is_at(&file, &path) {
                // A run that was killed may have left these.
                file.set_len(0)?;
                companions(&path).collect::<Vec<_>>().iter().try_for_each(|stale| remove(stale))?;
                return Ok(Draft { file, path });
            }
        }
    }

    /// Puts the patch in place, unless that went to a stream, and notes in `outcome` where the rest is.
    pub fn publish(&mut self, draft: Option<Draft>, outcome: &mut Outcome) -> io::Result<()> {
        let has_companions = !outcome.bundles.is_empty() || !outcome.left_out.is_empty();
        outcome.has_work = has_companions
            || draft.as_ref().is_some_and(|it| it.file.metadata().is_ok_and(|it| it.len() > 0));
        let holder = if draft.is_some() { self.holder() } else { Holder::ThisRun };
        if !outcome.has_work && (holder == Holder::AnotherRun || draft.is_none()) {
            return Ok(());
        }
        if self.path.as_os_str().is_empty() {
            self.path = tempfile::Builder::new().prefix("wentle-").tempdir()?.keep().join("changes");
        }
        if holder == Holder::AnotherRun {
            self.back_up()?;
        }
        let superseded = self.own.as_ref().filter(|_| holder != Holder::ThisRun).and_then(|own| {
            self.backups().take_while(|backup| exists(backup)).find(|backup| is_at(own, backup))
        });

        let is_intact = |path: PathBuf| holder == Holder::ThisRun && exists(&path);
        if outcome.bundles != self.bundles || !is_intact(bundle_path(&self.path, 0)) {
            self.replace_bundles(&outcome.bundles)?;
        }
        if outcome.left_out != self.left_out || !is_intact(self.path.with_added_extension(CONFLICTS)) {
            self.replace_conflicts(outcome)?;
        }
        outcome.bundle_files = (0..self.bundles.len()).map(|index| bundle_path(&self.path, index)).collect();
        outcome.copies.clone_from(&self.copies);
        draft.map_or(Ok(()), |draft| self.replace_patch(draft))?;
        // Another run had moved this run's earlier patch aside.
        superseded
            .iter()
            .flat_map(|patch| companions(patch).chain([patch.clone()]).collect::<Vec<_>>())
            .try_for_each(|it| remove(&it))
    }

    fn backups(&self) -> impl Iterator<Item = PathBuf> {
        (1..).map(|number| self.path.with_added_extension(format!("~{number}~")))
    }

    /// As `cp --backup=numbered` would keep it.
    fn back_up(&self) -> io::Result<()> {
        let is_free = |backup: &PathBuf| !exists(backup) && companions(backup).next().is_none();
        let backup = self.backups().find(is_free).unwrap_or_default();
        let prefix_len = self.path.as_os_str().len();
        for old in
            companions(&self.path).chain(exists(&self.path).then(|| self.path.clone())).collect::<Vec<_>>()
        {
            let ending = String::from_utf8_lossy(&old.as_os_str().as_encoded_bytes()[prefix_len..]);
            let new = backup.with_added_extension(ending.trim_start_matches('.'));
            fs::rename(&old, &new)?;
            say(format_args!(
                "the earlier {} is now {}",
                if ending.is_empty() { "patch" } else { &ending[1..] },
                new.display()
            ));
        }
        Ok(())
    }

    fn replace_patch(&mut self, draft: Draft) -> io::Result<()> {
        if let Ok(earlier) = self.path.metadata() {
            draft.file.set_permissions(earlier.permissions())?;
        }
        let has_work = draft.file.metadata()?.len() > 0;
        if has_work {
            draft.file.sync_all()?;
        }
        fs::rename(&draft.path, &self.path)?;
        self.own = Some(draft.file.try_clone()?);
        if let Some(folder) = self.path.parent().filter(|_| has_work) {
            // Not every folder can be opened or synced.
            _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }

    fn replace_bundles(&mut self, bundles: &[Bundle]) -> io::Result<()> {
        let draft = bundle_path(&self.path.with_added_extension(DRAFT), 0);
        for (index, bundle) in bundles.iter().enumerate() {
            let mut file = File::create_new(&draft)?;
            file.write_all(&bundle.bytes).and_then(|()| file.sync_all())?;
            fs::rename(&draft, bundle_path(&self.path, index))?;
        }
        (bundles.len()..self.bundles.len()).try_for_each(|index| remove(&bundle_path(&self.path, index)))?;
        self.bundles = bundles.to_vec();
        Ok(())
    }

    /// A file that cannot be copied costs only itself.
    fn replace_conflicts(&mut self, outcome: &Outcome) -> io::Result<()> {
        let folder = self.path.with_added_extension(CONFLICTS);
        let draft = self.path.with_added_extension(DRAFT).with_added_extension(CONFLICTS);
        let copy = |left_out: &LeftOut| {
            let name = outcome.name_of(left_out);
            let path = draft.join(name);
            let Some(contents) = &left_out.contents else { return Ok(PathBuf::new()) };
            DirBuilder::new().recursive(true).mode(0o755).create(path.parent().unwrap_or(&draft))?;
            let file = File::create_new(path)?;
            contents.write_to(&file).and_then(|()| file.sync_all()).map(|()| folder.join(name))
        };
        self.copies = outcome
            .left_out
            .iter()
            .map(|it| copy(it).map_err(|error: io::Error| error.to_string()))
            .collect();
        self.left_out.clone_from(&outcome.left_out);
        let swap = rustix::fs::renameat_with(
            rustix::fs::CWD,
            &draft,
            rustix::fs::CWD,
            &folder,
            rustix::fs::RenameFlags::EXCHANGE,
        );
        if swap.is_ok() {
            return remove(&draft);
        }
        remove(&folder)?;
        if exists(&draft) { fs::rename(&draft, &folder) } else { Ok(()) }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if is_at(&self.file, &self.path) {
            _ = fs::remove_file(&self.path);
        }
        _ = self.file.unlock();
    }
}
