//! `git-survey GIT_DIR`, which the host runs to learn whether a repository holds a copy of a hidden file: lists every
//! path that it and its submodules have a name for, in any index, commit or tree, reachable or not.
//!
//! Input and output are records, each a letter, a path and a NUL.
//!
//! | Input | |
//! |---|---|
//! | `o` | A loose object or a pack to read, from `GIT_DIR`. The host has dealt with the others |
//! | `h` | A hidden file or folder, from the top of the work tree |
//!
//! | Output | |
//! |---|---|
//! | `r` | Starts a repository. It has no path |
//! | `w` | One of its work trees, from `GIT_DIR` or from the host's root |
//! | `p` | A path that it has tracked, or a hidden file whose contents it stores under no name |
//!
//! If anything cannot be read the status is not 0, and the host assumes the worst.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use command::Output;
use git_repo::config::Scope;
use git_repo::{
    BString, ByteSlice, Config, Context, EMPTY_BLOB, Error, Index, Kind, Mode, ObjectId, Objects, Result,
};
use git_repo::{files, hash, paths};

/// The longest path that is followed. No file on the host has a longer one.
const MAX_PATH: usize = 4096;

/// The `git-survey` program.
pub fn survey(args: command::Args) -> command::Result<u8> {
    let outcome = match &args[..] {
        [git_dir] => run(git_dir.as_ref()),
        _ => Err(Error::usage("expected a git directory")),
    };
    Ok(outcome.map_or_else(|error| error.report(), |()| 0))
}

fn run(top: &Path) -> Result<()> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let given =
        |letter| input.split_str("\0").filter_map(move |it| Some(command::path(it.strip_prefix(&[letter])?)));
    std::env::set_current_dir(top).context(|| "cannot enter it")?;

    let mut pending = vec![(PathBuf::new(), PathBuf::from(".."))];
    while let Some((git_dir, usual_work_tree)) = pending.pop() {
        put(b'r', b"")?;
        let mut homes = vec![(git_dir.clone(), usual_work_tree)];
        for name in folders_in(&git_dir.join("worktrees"))? {
            let home = git_dir.join("worktrees").join(name);
            let link = files::read(&home.join("gitdir"))?.unwrap_or_default();
            homes.push((home.clone(), home.join(command::path(link.trim_ascii_end())).join("..")));
        }
        for (home, work_tree) in &homes {
            put(b'w', paths::bytes(work_tree))?;
            read_settings(home)?;
            pending.extend(submodules(&home.join("modules"), work_tree)?);
        }

        let (objects, store) = (Objects::open(&git_dir)?, git_dir.join("objects"));
        let mut listing = Listing::new(&objects);
        for (home, _) in &homes {
            listing.add_index(&home.join("index"))?;
        }
        // The host stops this at the first hidden path, which is most often in the index.
        Output::stdout().flush()?;
        listing.add_objects(given(b'o').filter(|file| file.starts_with(&store)))?;
        listing.add_stored_copies(&homes[0].1, given(b'h'))?;
    }
    Ok(())
}

fn put(letter: u8, path: &[u8]) -> Result<()> {
    Ok(Output::stdout().put(&[&[letter], path, b"\0"].concat())?)
}

fn folders_in(path: &Path) -> Result<Vec<OsString>> {
    let entries = files::optional(command::list_directory(path))
        .context(|| format!("cannot list {}", path.display()))?;
    Ok(entries.into_iter().flatten().filter(|(_, kind)| kind.is_dir()).map(|(name, _)| name).collect())
}

/// Prints the work tree that the settings name, and refuses objects whose names it would misread.
fn read_settings(home: &Path) -> Result<()> {
    for name in ["config", "config.worktree"] {
        let config = Config::from_file(&home.join(name), Scope::Local)?;
        if config.string("extensions.objectFormat").is_some_and(|format| format != "sha1") {
            return Err(Error::unsupported("a repository that does not use SHA-1"));
        }
        if let Some(work_tree) = config.string("core.worktree") {
            put(b'w', paths::bytes(&home.join(command::path(work_tree))))?;
        }
    }
    Ok(())
}

/// The git directories under `modules`, each with the work tree that its name stands for.
fn submodules(modules: &Path, work_tree: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let (mut found, mut pending) =
        (Vec::new(), Vec::from_iter(folders_in(modules)?.into_iter().map(PathBuf::from)));
    while let Some(name) = pending.pop() {
        let folder = modules.join(&name);
        if folder.join("HEAD").is_file() && folder.join("objects").exists() {
            found.push((folder, work_tree.join(name)));
        } else {
            pending.extend(folders_in(&folder)?.into_iter().map(|child| name.join(child)));
        }
    }
    Ok(found)
}

/// The paths of one repository.
struct Listing<'a> {
    objects: &'a Objects,
    /// For each folder, by number, the names in it that have been printed, with their own numbers if they are folders.
    folders: Vec<HashMap<BString, Option<usize>>>,
    /// The trees that have been read, and as which folders.
    visited: HashSet<(ObjectId, usize)>,
    staged: HashSet<ObjectId>,
    /// The trees and blobs that nothing has named so far.
    unnamed_trees: HashSet<ObjectId>,
    unnamed_blobs: HashSet<ObjectId>,
}

impl<'a> Listing<'a> {
    fn new(objects: &'a Objects) -> Self {
        let (visited, staged, unnamed_trees, unnamed_blobs) = Default::default();
        Self { objects, folders: vec![HashMap::new()], visited, staged, unnamed_trees, unnamed_blobs }
    }

    fn add_index(&mut self, path: &Path) -> Result<()> {
        let index = Index::read(path)?;
        // Older shared indexes may name other paths.
        if index.was_abridged {
            return Err(Error::unsupported("a split or sparse index"));
        }
        for entry in index.entries() {
            self.staged.insert(entry.id);
            put(b'p', &entry.path)?;
        }
        Ok(())
    }

    fn add_objects<'f>(&mut self, files: impl Iterator<Item = &'f Path>) -> Result<()> {
        let mut commits = Vec::new();
        for file in files {
            for (id, kind) in self.objects.stored_in(file)? {
                match kind {
                    Kind::Commit => commits.push(id),
                    Kind::Tree => _ = self.unnamed_trees.insert(id),
                    Kind::Blob if id != EMPTY_BLOB && !self.staged.contains(&id) => {
                        _ = self.unnamed_blobs.insert(id)
                    }
                    Kind::Blob | Kind::Tag => {}
                }
            }
        }
        for id in commits {
            self.add_tree(self.objects.commit(id)?.tree)?;
        }
        // What is left comes from commits that were never made. The trees that are in no other are their tops.
        let mut tops = self.unnamed_trees.clone();
        for &id in &self.unnamed_trees {
            self.objects.tree(id)?.iter().for_each(|entry| _ = tops.remove(&entry.id));
        }
        tops.into_iter().try_for_each(|id| self.add_tree(id))
    }

    fn add_tree(&mut self, top: ObjectId) -> Result<()> {
        let mut pending = Vec::from_iter(self.visited.insert((top, 0)).then(|| (top, 0, BString::default())));
        while let Some((id, folder, path)) = pending.pop() {
            self.unnamed_trees.remove(&id);
            // A partial clone lacks some, and so do the files of one that borrows from another.
            if !self.objects.contains(id)? {
                continue;
            }
            if path.len() > MAX_PATH {
                return Err(Error::fatal("a path in it is too long"));
            }
            for entry in self.objects.tree(id)? {
                let known = self.folders[folder].get(&entry.path).copied();
                let mut number = known.flatten();
                if entry.mode == Mode::TREE && number.is_none() {
                    number = Some(self.folders.len());
                    self.folders.push(HashMap::new());
                }
                match number.filter(|_| entry.mode == Mode::TREE) {
                    Some(number) if self.visited.insert((entry.id, number)) => {
                        pending.push((entry.id, number, paths::join(&path, &entry.path)));
                    }
                    Some(_) => {}
                    None => _ = self.unnamed_blobs.remove(&entry.id),
                }
                if known != Some(number) {
                    put(b'p', &paths::join(&path, &entry.path))?;
                    self.folders[folder].insert(entry.path, number);
                }
            }
        }
        Ok(())
    }

    /// Prints the `hidden` files whose contents are among the unnamed blobs, as after `git add` and `git reset`.
    fn add_stored_copies<'f>(&self, work_tree: &Path, hidden: impl Iterator<Item = &'f Path>) -> Result<()> {
        let mut pending: Vec<_> =
            hidden.filter(|_| !self.unnamed_blobs.is_empty()).map(PathBuf::from).collect();
        if pending.is_empty() {
            return Ok(());
        }
        let size_of = |&id| self.objects.read(id).map(|object| object.data.len() as u64);
        let sizes = self.unnamed_blobs.iter().map(size_of).collect::<Result<HashSet<_>>>()?;
        while let Some(path) = pending.pop() {
            let file = work_tree.join(&path);
            let Ok(metadata) = file.symlink_metadata() else { continue };
            if metadata.is_dir() {
                let entries = command::list_directory(&file).unwrap_or_default();
                pending.extend(entries.into_iter().map(|(name, _)| path.join(name)));
            } else if metadata.is_file()
                && sizes.contains(&metadata.len())
                && self.unnamed_blobs.contains(&hash(Kind::Blob, &files::read(&file)?.unwrap_or_default())?)
            {
                put(b'p', paths::bytes(&path))?;
            }
        }
        Ok(())
    }
}
