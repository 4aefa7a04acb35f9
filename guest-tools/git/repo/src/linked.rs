//! A repository's work trees, and finding the repository of a linked one whose paths are the host's.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{BString, Head, Layout, Place, Refs, Repo, Result, fatal, files, paths, sandbox};

/// How far below `/` a mount point is sought.
const MOUNT_DEPTH: usize = 3;

/// The main work tree of a repository, or a linked one.
#[derive(Clone)]
pub struct WorkTree {
    /// Its top. For a bare repository, the repository.
    pub path: PathBuf,
    /// Where its `HEAD` and index are.
    pub layout: Layout,
    /// Whether it only stands for a bare repository.
    pub is_bare: bool,
}

impl WorkTree {
    /// Whether it is the repository's own.
    pub fn is_main(&self) -> bool {
        self.layout.git_dir == self.layout.common_dir
    }

    /// What it has checked out.
    pub fn head(&self) -> Result<Head> {
        Refs::new(&self.layout).head()
    }

    /// Why it is locked against being moved or pruned, if it is.
    pub fn lock_reason(&self) -> Result<Option<BString>> {
        Ok(files::read(&self.layout.git_dir.join("locked"))?.map(|text| text.trim_ascii().into()))
    }

    /// Whether the host may well have it, though the sandbox does not see it: it is hidden, or outside its
    /// repository's mount.
    pub fn may_be_out_of_view(&self) -> bool {
        let nearest = self.path.ancestors().find(|path| path.exists()).unwrap_or(Path::new("/"));
        Place::of(&self.layout.common_dir) != Place::Memory
            && (Place::of(nearest) == Place::Memory
                || sandbox::is_hidden(paths::bytes(&self.path.join(".git"))))
    }
}

impl Repo {
    /// The git directories of the linked work trees, usable or not, in order of name.
    pub fn linked_git_dirs(&self) -> Result<Vec<PathBuf>> {
        let folder = self.common_dir.join("worktrees");
        let names = files::optional(command::list_directory(&folder))?.unwrap_or_default();
        let mut git_dirs: Vec<_> = names.iter().map(|(name, _)| folder.join(name)).collect();
        git_dirs.sort();
        Ok(git_dirs)
    }

    /// The main work tree, and then the linked ones in order of path.
    pub fn work_trees(&self) -> Result<Vec<WorkTree>> {
        let layout = |git_dir: &Path| Layout { git_dir: git_dir.into(), common_dir: self.common_dir.clone() };
        let top = |path: &Path| path.parent().filter(|_| path.ends_with(".git")).unwrap_or(path).to_owned();
        let is_bare = self.config.flag("core.bare", false)? || self.is_bare();
        let mut trees =
            vec![WorkTree { path: top(&self.common_dir), layout: layout(&self.common_dir), is_bare }];
        for git_dir in self.linked_git_dirs()? {
            let link = fs::read(git_dir.join("gitdir")).ok().filter(|link| !link.is_empty());
            let Some(link) = link else { continue };
            let mut path = top(&git_dir.join(command::path(link.trim_ascii_end())));
            if let Some(own) = self.work_tree.as_ref().filter(|_| git_dir == self.git_dir && !path.exists()) {
                path.clone_from(own);
            }
            let path = path.canonicalize().unwrap_or(path);
            trees.push(WorkTree { path, layout: layout(&git_dir), is_bare: false });
        }
        trees[1..].sort_by(|a, b| paths::bytes(&a.path).cmp(paths::bytes(&b.path)));
        Ok(trees)
    }
}

/// The `.git` file `link` names a git directory, `on_host`, that is not there. If it is a linked work tree's in a
/// mount, that is the host's path, and this finds where the repository is mounted or says what to mount.
pub(crate) fn find_mounted(link: &Path, on_host: &Path) -> Result<Option<PathBuf>> {
    let common_dir = on_host.parent().filter(|folder| folder.ends_with("worktrees")).and_then(Path::parent);
    let Some(common_dir) = common_dir.filter(|_| on_host.is_absolute()) else { return Ok(None) };
    if let Some(git_dir) = find_around(link, on_host) {
        return Ok(Some(git_dir));
    }
    if Place::of(link) == Place::Memory || common_dir.exists() {
        return Ok(None);
    }
    // The mount may be of the git directory, or of any folder above it.
    let tails = common_dir.ancestors().filter_map(|mounted| on_host.strip_prefix(mounted).ok());
    let mounts = mount_points(Path::new("/"), MOUNT_DEPTH);
    let candidates = tails.flat_map(|tail| mounts.iter().map(move |mount| mount.join(tail)));
    let mut found = candidates.filter(|git_dir| git_dir.join("commondir").is_file());
    match (found.next(), found.next()) {
        (Some(git_dir), None) => Ok(Some(git_dir)),
        _ => Err(fatal!(
            "not a git repository: {}\n\
             hint: This is a linked work tree, and its repository is not in the sandbox.\n\
             hint: Mount the host's {1} too, at {1}.",
            on_host.display(),
            common_dir.display()
        )),
    }
}

/// Finds the git directory if the main work tree is around the linked one, in the same mount.
fn find_around(link: &Path, on_host: &Path) -> Option<PathBuf> {
    let (link, host_top) = (link.canonicalize().ok()?, on_host.ancestors().nth(3)?);
    link.ancestors().skip(2).find_map(|top| {
        let git_dir = top.join(on_host.strip_prefix(host_top).ok()?);
        let back = fs::read(git_dir.join("gitdir")).ok()?;
        (command::path(back.trim_ascii_end()) == host_top.join(link.strip_prefix(top).ok()?))
            .then_some(git_dir)
    })
}

/// The kernel lists no mounts, so they are sought in the `depth` levels below `directory`.
fn mount_points(directory: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = command::list_directory(directory).unwrap_or_default();
    let folders = entries.iter().filter(|(_, kind)| kind.is_dir()).map(|(name, _)| directory.join(name));
    let search = |folder: PathBuf| match Place::of(&folder) {
        Place::Memory if depth > 1 => mount_points(&folder, depth - 1),
        Place::Memory => Vec::new(),
        Place::View | Place::Host => vec![folder],
    };
    folders.flat_map(search).collect()
}
