//! One submodule: what the index, `.gitmodules` and the settings say of it, and where its repository is.

use std::path::{Path, PathBuf};
use std::process::Command;

pub use git_repo::submodule::{FILE, is_valid_name, key};
use git_repo::{BStr, BString, ByteSlice, Config, Layout, Mode, ObjectId, Pathspec, Refs, Repo, Result};
use git_repo::{fatal, paths, report, submodule};
use git_shared::child;

/// A repository that has submodules.
pub struct Project {
    pub repo: Repo,
    /// What `.gitmodules` says. It comes with the history, so it is not trusted.
    pub listed: Config,
    /// The path to it from where the user is, if it is a submodule itself.
    pub prefix: BString,
    pub is_quiet: bool,
}

pub struct Module {
    pub path: BString,
    /// Its commit, unless that is in conflict.
    pub id: Option<ObjectId>,
    /// Its name, if `.gitmodules` has it.
    pub name: Option<BString>,
    /// Its path as the user sees it.
    pub shown: BString,
}

/// `url`, which starts with `./` or `../`, from the repository at `base`.
fn join_url(base: &[u8], mut url: &[u8]) -> BString {
    let mut base = BString::from(base.strip_prefix(b"./").unwrap_or(base).trim_end_with(|it| it == '/'));
    while let Some((step @ (b"." | b".."), rest)) = url.split_once_str("/") {
        url = rest;
        match base.rfind_byteset("/:").filter(|_| !base.ends_with(b"..")) {
            _ if step == b"." => {}
            Some(at) => base = base[..at + usize::from(base[at] == b':')].into(),
            None if base.is_empty() || base.ends_with(b"..") || base == "." => {
                base = paths::join(if base == "." { b"" } else { &base }, b"..")
            }
            None => base.clear(),
        }
    }
    let url = url.strip_suffix(b"/").unwrap_or(url);
    if base.ends_with(b":") { [&base, url].concat().into() } else { paths::join(&base, url) }
}

/// The remote that the repository at `layout` fetches from.
pub fn default_remote(layout: &Layout) -> Result<BString> {
    let (config, head) = (Config::load(Some(layout))?, Refs::new(layout).head()?);
    let named = head
        .short_name()
        .and_then(|branch| config.string([b"branch.", branch.as_bytes(), b".remote"].concat()));
    Ok(named.unwrap_or("origin".into()).into())
}

impl Project {
    pub fn open(prefix: BString, is_quiet: bool) -> Result<Self> {
        let repo = Repo::open_work_tree()?;
        let mut listed = repo.listed_submodules()?;
        listed.settings.retain(|setting| {
            let is_option = setting.text().starts_with(b"-")
                && (setting.key.ends_with(b".url") || setting.key.ends_with(b".path"));
            if is_option {
                report::warning(format_args!(
                    "ignoring '{}' which may be interpreted as a command-line option: {}",
                    setting.key,
                    setting.text()
                ));
            }
            !is_option
        });
        Ok(Self { repo, listed, prefix, is_quiet })
    }

    /// The submodule at `path`.
    pub fn module(&self, path: &BString, id: Option<ObjectId>) -> Module {
        let name = submodule::names_at(&self.listed, path).find(|name| {
            if !is_valid_name(name) {
                report::warning(format_args!("ignoring suspicious submodule name: {}", name.as_bstr()));
            }
            is_valid_name(name)
        });
        let shown = [&self.prefix[..], &paths::relative(path, &self.repo.prefix)].concat().into();
        Module { path: path.clone(), id, name: name.map(BString::from), shown }
    }

    /// The submodules in the index that `patterns` match.
    pub fn modules(&self, patterns: &[BString]) -> Result<Vec<Module>> {
        let (index, pathspec) = (self.repo.index()?, Pathspec::new(&self.repo, patterns)?);
        git_shared::paths::require_known(
            pathspec.unmatched(index.entries().iter().map(|it| (&it.path, it.mode))),
        )?;
        let entries =
            index.by_path().filter_map(|stages| stages.iter().find(|it| it.mode == Mode::SUBMODULE));
        let entries = entries.filter(|entry| pathspec.matches_entry(&entry.path, entry.mode));
        Ok(entries.map(|entry| self.module(&entry.path, (entry.stage == 0).then_some(entry.id))).collect())
    }

    /// A setting of `module`: the repository's, or else that of `.gitmodules`.
    pub fn setting(&self, module: &Module, setting: &str) -> Option<&BStr> {
        let key = key(module.name.as_ref()?, setting);
        self.repo.config.string(&key).or(self.listed.string(&key))
    }

    /// Whether the user wants `module` checked out.
    pub fn is_active(&self, module: &Module) -> Result<bool> {
        module.name.as_ref().map_or(Ok(false), |name| self.repo.is_submodule_active(name, &module.path))
    }

    /// `url` as an address of its own. A relative one starts from this repository's remote.
    pub fn resolve_url(&self, url: &[u8]) -> Result<BString> {
        if !url.starts_with(b"./") && !url.starts_with(b"../") {
            return Ok(url.into());
        }
        let layout = self.repo.layout();
        let base = self.repo.config.string([b"remote.", &default_remote(&layout)?[..], b".url"].concat());
        Ok(join_url(base.unwrap_or(paths::bytes(self.repo.require_work_tree()?)), url))
    }

    /// Where the repository of `module` is kept.
    pub fn git_dir(&self, module: &Module) -> Result<PathBuf> {
        self.repo.submodule_home(module.require_name()?)
    }

    /// Makes the directory of `module` and its `git_dir` name each other.
    pub fn connect(&self, module: &Module, git_dir: &Path) -> Result<()> {
        self.repo.connect_submodule(&module.path, git_dir)
    }

    /// Moves a repository that is inside the directory of `module` to where it is kept.
    pub fn absorb(&self, module: &Module) -> Result<()> {
        match command::path(&module.path).join(".git").is_dir() {
            true => self.repo.absorb_submodule(module.require_name()?, &module.path, &module.shown),
            false => Ok(()),
        }
    }

    /// Runs `git submodule` with `words` in `module`, for its own submodules.
    pub fn recurse(&self, module: &Module, words: &[BString]) -> Result<()> {
        let mut git = module.git(["submodule", &format!("--super-prefix={}/", module.shown)]);
        git.args(self.is_quiet.then_some("--quiet")).args(words.iter().map(|word| command::path(word)));
        child::run(&mut git).map_err(|_| fatal!("Failed to recurse into submodule path '{}'", module.shown))
    }
}

impl Module {
    pub fn require_name(&self) -> Result<&BString> {
        self.name
            .as_ref()
            .ok_or_else(|| fatal!("no submodule mapping found in .gitmodules for path '{}'", self.path))
    }

    /// Fails if the way to it goes through a link, which could lead its files into `.git`.
    pub fn check_path(&self) -> Result<()> {
        match paths::parents(&self.path).chain([&self.path[..]]).find(|path| command::path(path).is_symlink())
        {
            Some(link) => Err(fatal!(
                "expected '{}' in submodule path '{}' not to be a symbolic link",
                link.as_bstr(),
                self.path
            )),
            None => Ok(()),
        }
    }

    /// Its repository, if it is checked out.
    pub fn layout(&self) -> Option<Layout> {
        Layout::nested(&self.path)
    }

    /// The commit that it has checked out.
    pub fn head(&self) -> Option<ObjectId> {
        Refs::new(&self.layout()?).resolve(b"HEAD").ok()?
    }

    /// A git command that runs in it.
    pub fn git(&self, words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Command {
        submodule::git(&self.path, words)
    }
}
