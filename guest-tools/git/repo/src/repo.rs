//! Finding the repository, and what is known once it is open.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::attributes::AttributeFiles;
use crate::config::{self, Scope};
use crate::filter::FiltersInUse;
use crate::process::variable;
use crate::sharing::Sharing;
use crate::{BString, ByteSlice, Config, Context, EMPTY_TREE, Error, ObjectId, Objects, Refs, Result};
use crate::{Entry, Substitutes, fatal, files, paths, report, sandbox};

/// Where a repository's own files are.
#[derive(Clone)]
pub struct Layout {
    /// The directory with this work tree's `HEAD` and index.
    pub git_dir: PathBuf,
    /// The directory with what linked work trees share. Otherwise it is `git_dir`.
    pub common_dir: PathBuf,
}

impl Layout {
    /// The repository whose git directory is `path`, or is named by the file `path`.
    pub fn at(path: &Path) -> Result<Option<Self>> {
        let mut git_dir = path.to_owned();
        let is_link = path.is_file();
        if is_link {
            let text = files::read(path)?.unwrap_or_default();
            let target = text.strip_prefix(b"gitdir: ");
            let target = target.ok_or_else(|| fatal!("invalid gitfile format: {}", path.display()))?;
            git_dir.pop();
            git_dir.push(command::path(target.trim_ascii_end()));
            if !git_dir.exists() {
                git_dir = crate::linked::find_mounted(path, &git_dir)?.unwrap_or(git_dir);
            }
        }
        if git_dir.join("HEAD").is_file() {
            let git_dir = real_path(&git_dir)?;
            let common_dir = match files::read(&git_dir.join("commondir"))? {
                Some(text) => real_path(&git_dir.join(command::path(text.trim_ascii_end())))?,
                None => git_dir.clone(),
            };
            if common_dir.join("objects").is_dir() && common_dir.join("refs").is_dir() {
                return Ok(Some(Self { git_dir, common_dir }));
            }
        }
        if is_link { Err(fatal!("not a git repository: {}", git_dir.display())) } else { Ok(None) }
    }

    /// The repository whose work tree starts at `directory`, if a usable one does.
    pub fn nested(directory: &[u8]) -> Option<Self> {
        Self::at(&command::path(directory).join(".git")).ok().flatten()
    }

    /// Whether a work tree starts at `directory`, usable or not. Its `.git` may be hidden, or lead to a place that
    /// only the host has, and its files are no less another repository's for that.
    pub fn is_nested(directory: &[u8]) -> bool {
        let name = paths::join(directory, b".git");
        let path = command::path(&name);
        let is_missing = |error: io::Error| error.kind() == io::ErrorKind::NotFound;
        let has = |name| !path.join(name).symlink_metadata().is_err_and(is_missing);
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => has("HEAD") && (has("objects") || has("commondir")),
            Ok(found) if found.is_file() => !fs::read(path).is_ok_and(|text| !text.starts_with(b"gitdir: ")),
            Ok(found) => found.is_symlink(),
            // A rule that hides every `.git` says nothing about this directory.
            Err(_) => sandbox::is_hidden(&name) && !sandbox::is_hidden(b".git"),
        }
    }

    /// The repository that `start` is in, and the work tree that this implies.
    pub(crate) fn discover(start: &Path) -> Result<Option<(Self, Option<PathBuf>)>> {
        if let Some(named) = variable("GIT_DIR") {
            let layout =
                Self::at(command::path(&named))?.ok_or_else(|| fatal!("not a git repository: '{named}'"))?;
            return Ok(Some((layout, Some(start.to_owned()))));
        }
        let ceilings = variable("GIT_CEILING_DIRECTORIES").unwrap_or_default();
        // Links in the entries are followed, up to an empty one.
        let (plain, verbatim) = match ceilings.strip_prefix(b":") {
            Some(all) => (&b""[..], all),
            None => ceilings.split_once_str("::").unwrap_or((&ceilings, b"")),
        };
        let absolute =
            |list| <[u8]>::split_str(list, ":").map(command::path).filter(|path| path.is_absolute());
        let ceilings: Vec<_> = absolute(plain)
            .filter_map(|path| path.canonicalize().ok())
            .chain(absolute(verbatim).map(Path::to_owned))
            .collect();
        let is_ceiling = |directory: &Path| ceilings.iter().any(|ceiling| ceiling == directory);
        for directory in
            start.ancestors().take_while(|&directory| directory == start || !is_ceiling(directory))
        {
            if let Some(layout) = Self::at(&directory.join(".git"))? {
                return Ok(Some((layout, Some(directory.to_owned()))));
            }
            if let Some(layout) = Self::at(directory)? {
                return Ok(Some((layout, None)));
            }
            // A command that is meant for a hidden repository must not act on the one around it.
            let hides_one = |directory: &Path| sandbox::is_hidden(paths::bytes(&directory.join(".git")));
            if hides_one(directory) && !directory.parent().is_some_and(hides_one) {
                break;
            }
        }
        Ok(None)
    }
}

fn real_path(path: &Path) -> Result<PathBuf> {
    path.canonicalize().context(|| format!("Invalid path '{}'", path.display()))
}

/// An open repository.
pub struct Repo {
    /// The absolute path of the directory with `HEAD` and the index.
    pub git_dir: PathBuf,
    /// The absolute path of the directory with the objects, branches and configuration.
    pub common_dir: PathBuf,
    /// The absolute path of the work tree, which is now the working directory.
    pub work_tree: Option<PathBuf>,
    /// The working directory in which the command was started.
    pub start_dir: PathBuf,
    /// The path from the work tree to `start_dir`: empty, or ending with a slash.
    pub prefix: BString,
    /// Its configuration.
    pub config: Config,
    /// Its objects.
    pub objects: Objects,
    /// Its references.
    pub refs: Refs,
    pub(crate) attribute_files: AttributeFiles,
    /// The entries of `.gitignore` and `.gitattributes` files, once the index has been read.
    pub(crate) staged_rules: OnceCell<Vec<Entry>>,
    pub(crate) filters_in_use: FiltersInUse,
    abbreviation: OnceCell<usize>,
    pub(crate) mentioned_hooks: RefCell<HashSet<String>>,
    quotes_non_ascii: bool,
}

impl Repo {
    /// Opens the repository that the working directory is in, and moves to the top of its work tree.
    pub fn open() -> Result<Self> {
        Self::find()?.ok_or_else(|| fatal!("not a git repository (or any of the parent directories): .git"))
    }

    /// Like [`Self::open`], for a command that needs a work tree.
    pub fn open_work_tree() -> Result<Self> {
        let repo = Self::open()?;
        repo.require_work_tree()?;
        Ok(repo)
    }

    /// Like [`Self::open`], for a command that also works outside a repository.
    pub fn find() -> Result<Option<Self>> {
        let start_dir = env::current_dir().context(|| "Unable to read current working directory")?;
        let Some((layout, implied_tree)) = Layout::discover(&start_dir)? else { return Ok(None) };
        let (config, named) = (Config::load(Some(&layout))?, variable("GIT_DIR"));
        if implied_tree.is_none() {
            check_found_bare(&layout, &config)?;
        }
        // Without this extension, the settings that place the work tree are the main one's alone.
        let is_placed =
            layout.git_dir == layout.common_dir || config.flag("extensions.worktreeConfig", false)?;
        let configured = config.path("core.worktree").filter(|_| is_placed);
        let work_tree = match (variable("GIT_WORK_TREE"), configured) {
            (Some(path), _) => Some(real_path(command::path(&path))?),
            (None, configured) if is_placed && config.flag("core.bare", false)? => {
                configured.inspect(|_| report::warning("core.bare and core.worktree do not make sense"));
                None
            }
            (None, Some(path)) => Some(real_path(&layout.git_dir.join(path))?),
            _ if named.is_some() && variable("GIT_IMPLICIT_WORK_TREE").is_some_and(|it| it == "0") => None,
            _ => implied_tree,
        };
        Sharing::configured(&config)?.inspect(|sharing| sharing.apply_within(&layout.common_dir));
        crate::process::START.set(start_dir.clone());
        let mut prefix = BString::default();
        if let Some(top) = &work_tree {
            env::set_current_dir(top).context(|| format!("cannot change to '{}'", top.display()))?;
            prefix = start_dir
                .strip_prefix(top)
                .map(|rest| paths::join(paths::bytes(rest), b""))
                .unwrap_or_default();
            // The processes that this one starts must find the same places from the new directory.
            for (name, path) in [("GIT_DIR", &layout.git_dir), ("GIT_WORK_TREE", top)] {
                if *top != start_dir && variable(name).is_some() {
                    crate::process::set_variable(name, paths::bytes(path));
                }
            }
        }
        let repo = Self { prefix, ..Self::with(layout, config, work_tree, start_dir)? };
        crate::trace::setup(&repo, named.as_ref().map(|named| named.as_slice()));
        Ok(Some(repo))
    }

    /// Opens the repository at `layout` without moving to its `work_tree`, whose files are so out of reach.
    pub fn at(layout: Layout, work_tree: Option<PathBuf>) -> Result<Self> {
        let (config, start_dir) =
            (Config::load(Some(&layout))?, work_tree.as_ref().unwrap_or(&layout.git_dir).clone());
        Self::with(layout, config, work_tree, start_dir)
    }

    /// Where its own files are.
    pub fn layout(&self) -> Layout {
        Layout { git_dir: self.git_dir.clone(), common_dir: self.common_dir.clone() }
    }

    fn with(layout: Layout, config: Config, work_tree: Option<PathBuf>, start_dir: PathBuf) -> Result<Self> {
        check_format(&config)?;
        let (mut objects, refs) = (Objects::open(&layout.common_dir)?, Refs::new(&layout));
        objects.substitutes = Substitutes::read(&layout.common_dir, &refs, &config)?;
        objects.commit_encoding = config.commit_encoding().map(BString::from);
        if let Some(depth) = config.integer("core.maxTreeDepth")? {
            objects.max_depth = objects.max_depth.min(depth.max(0) as usize);
        }
        Ok(Self {
            refs,
            git_dir: layout.git_dir,
            common_dir: layout.common_dir,
            quotes_non_ascii: config.flag("core.quotePath", true)?,
            attribute_files: AttributeFiles::default(),
            staged_rules: OnceCell::new(),
            filters_in_use: FiltersInUse::default(),
            abbreviation: OnceCell::new(),
            mentioned_hooks: RefCell::default(),
            work_tree,
            start_dir,
            prefix: BString::default(),
            config,
            objects,
        })
    }

    /// The work tree, or the error for a command that needs one.
    pub fn require_work_tree(&self) -> Result<&Path> {
        self.work_tree.as_deref().ok_or_else(|| fatal!("this operation must be run in a work tree"))
    }

    /// Whether the repository has no work tree at all, rather than none in view.
    pub fn is_bare(&self) -> bool {
        self.work_tree.is_none() && self.config.flag("core.bare", true).unwrap_or(true)
    }

    /// Opens the repository's configuration file to change it. [`Self::config`] keeps the old settings.
    pub fn edit_config(&self) -> Result<config::Editor> {
        config::Editor::open(&self.common_dir.join("config"))
    }

    /// Where the hook `name` would be: from the top of the work tree, if it is within that.
    pub fn hook_path(&self, name: &str) -> PathBuf {
        let directory = self.config.path("core.hooksPath").unwrap_or_else(|| self.common_dir.join("hooks"));
        let top = self.work_tree.as_deref();
        top.and_then(|top| directory.strip_prefix(top).ok()).unwrap_or(&directory).join(name)
    }

    /// The tree of `HEAD`: the empty one before the first commit.
    pub fn head_tree(&self) -> Result<ObjectId> {
        self.refs.head()?.id.map_or(Ok(EMPTY_TREE), |id| Ok(self.objects.commit(id)?.tree))
    }

    /// The least number of digits in an abbreviated name, from `core.abbrev` or the size of the repository.
    pub fn abbreviation(&self) -> Result<usize> {
        if let Some(&length) = self.abbreviation.get() {
            return Ok(length);
        }
        let length = match self.config.string("core.abbrev").filter(|value| *value != "auto") {
            None => self.objects.default_abbreviation()?,
            Some(value) => match config::parse_integer(value) {
                Some(length @ 4..) => length.min(40) as usize,
                None if config::parse_bool(value) == Some(false) => 40,
                _ => return Err(fatal!("abbrev length out of range: {value}")),
            },
        };
        Ok(*self.abbreviation.get_or_init(|| length))
    }

    /// The usual short name of `id`.
    pub fn abbreviate(&self, id: ObjectId) -> Result<String> {
        self.objects.abbreviate(id, self.abbreviation()?)
    }

    /// `path`, quoted as `core.quotePath` asks.
    pub fn quote(&self, path: &[u8]) -> BString {
        paths::quote(path, self.quotes_non_ascii)
    }

    /// `path`, as seen from the directory in which the command was started, and quoted.
    pub fn display_path(&self, path: &[u8]) -> BString {
        self.quote(&paths::relative(path, &self.prefix))
    }

    /// Where to open a file that the user named, which need not be in the work tree.
    pub fn user_file(&self, argument: &[u8]) -> PathBuf {
        self.start_dir.join(command::path(argument))
    }

    /// The path from the top of the work tree that the user means by `argument`, unless it is outside.
    pub fn tracked_path(&self, argument: &[u8]) -> Option<BString> {
        if !argument.starts_with(b"/") {
            return paths::normalize(&paths::join(&self.prefix, argument));
        }
        let (top, path) = (self.work_tree.as_ref()?, paths::normalize(argument)?);
        let path = Path::new("/").join(command::path(&path));
        // The way to the work tree may go through symbolic links.
        let start =
            path.ancestors().filter(|start| start.canonicalize().is_ok_and(|real| real == *top)).last()?;
        Some(paths::bytes(path.strip_prefix(start).ok()?).into())
    }
}

/// Refuses a bare repository that was not named, if `safe.bareRepository` says so. It may have come with a clone, and
/// its settings can run commands.
fn check_found_bare(layout: &Layout, config: &Config) -> Result<()> {
    let is_trusted = |setting: &&config::Setting| !matches!(setting.scope, Scope::Local | Scope::Worktree);
    let is_strict =
        config.all("safe.bareRepository").rfind(is_trusted).is_some_and(|it| it.text() == "explicit");
    let path = paths::bytes(&layout.git_dir);
    let is_own = path.ends_with(b"/.git")
        || ["/.git/worktrees/", "/.git/modules/"].iter().any(|it| path.contains_str(it));
    if is_strict && !is_own {
        return Err(fatal!("cannot use bare repository '{path}' (safe.bareRepository is 'explicit')"));
    }
    Ok(())
}

/// Refuses a repository that is stored in a way that this git would misread or damage.
fn check_format(config: &Config) -> Result<()> {
    let version = config.integer("core.repositoryFormatVersion")?.unwrap_or(0);
    if version > 1 {
        return Err(fatal!("Expected git repo version <= 1, found {version}"));
    }
    for setting in config.settings.iter().filter(|setting| version == 1 && setting.scope == Scope::Local) {
        let Some(extension) = setting.key.strip_prefix(b"extensions.") else { continue };
        match (extension, setting.text().as_bytes()) {
            (b"objectformat", b"sha1") | (b"refstorage", b"files") => {}
            (
                b"noop" | b"noop-v1" | b"partialclone" | b"preciousobjects" | b"relativeworktrees"
                | b"worktreeconfig",
                _,
            ) => {}
            _ => {
                return Err(Error::unsupported(format_args!(
                    "a repository with {}={}",
                    setting.key,
                    setting.text()
                )));
            }
        }
    }
    Ok(())
}
