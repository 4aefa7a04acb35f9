//! One submodule: what the index, `.gitmodules` and the settings say of it, and where its repository is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use git_repo::config::{Editor, Scope};
use git_repo::{
    BStr, BString, ByteSlice, Config, Context, Layout, Mode, ObjectId, Pathspec, Refs, Repo, Result,
};
use git_repo::{fatal, files, paths, process, report};
use git_shared::child;

pub const FILE: &str = ".gitmodules";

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

pub fn key(name: &[u8], setting: &str) -> Vec<u8> {
    [b"submodule.", name, b".", setting.as_bytes()].concat()
}

/// Whether a directory of this `name` stays within `.git/modules`.
pub fn is_valid_name(name: &[u8]) -> bool {
    !name.is_empty()
        && !name.starts_with(b"/")
        && !name.split(|byte| b"/\\".contains(byte)).any(|part| part == b"..")
}

/// The path from the directory `from` to `to`, both absolute.
fn relative(to: &Path, from: &Path) -> BString {
    paths::relative(&paths::bytes(to)[1..], &paths::join(&paths::bytes(from)[1..], b""))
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
        let mut text = files::read(FILE.as_ref())?.filter(|_| !Path::new(FILE).is_symlink());
        if text.is_none() {
            text = repo.index()?.get(FILE.as_bytes()).map(|entry| repo.objects.blob(entry.id)).transpose()?;
        }
        let mut listed = Config::from_text(&text.unwrap_or_default(), FILE.as_ref(), Scope::Local)?;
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
        let at_path =
            self.listed.settings.iter().rev().filter(|it| paths::normalize(it.text()).as_ref() == Some(path));
        let name = at_path.filter_map(|it| it.key.strip_prefix(b"submodule.")?.strip_suffix(b".path")).find(
            |name| {
                if !is_valid_name(name) {
                    report::warning(format_args!("ignoring suspicious submodule name: {}", name.as_bstr()));
                }
                is_valid_name(name)
            },
        );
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
        let (Some(name), config) = (&module.name, &self.repo.config) else { return Ok(false) };
        let top = |pattern: &BStr| {
            BString::from(if pattern.starts_with(b":") {
                pattern.to_vec()
            } else {
                [b":/", pattern.as_bytes()].concat()
            })
        };
        let patterns: Vec<_> = config
            .all("submodule.active")
            .map(|it| if it.text() == "." { ":/".into() } else { top(it.text()) })
            .collect();
        let usual = match patterns.is_empty() {
            true => config.string(key(name, "url")).is_some(),
            false => Pathspec::new(&self.repo, &patterns)?.matches_entry(&module.path, Mode::SUBMODULE),
        };
        config.flag(key(name, "active"), usual)
    }

    /// `url` as an address of its own. A relative one starts from this repository's remote.
    pub fn resolve_url(&self, url: &[u8]) -> Result<BString> {
        if !url.starts_with(b"./") && !url.starts_with(b"../") {
            return Ok(url.into());
        }
        let layout = Layout { git_dir: self.repo.git_dir.clone(), common_dir: self.repo.common_dir.clone() };
        let base = self.repo.config.string([b"remote.", &default_remote(&layout)?[..], b".url"].concat());
        Ok(join_url(base.unwrap_or(paths::bytes(self.repo.require_work_tree()?)), url))
    }

    /// Where the repository of `module` is kept. That must not be inside another submodule's.
    pub fn git_dir(&self, module: &Module) -> Result<PathBuf> {
        let (modules, name) = (self.repo.git_dir.join("modules"), module.require_name()?);
        let git_dir = modules.join(command::path(name));
        match paths::parents(name)
            .map(|outer| modules.join(command::path(outer)))
            .find(|outer| outer.join("HEAD").is_file())
        {
            Some(outer) => Err(fatal!(
                "submodule git dir '{}' is inside git dir '{}'",
                git_dir.display(),
                outer.display()
            )),
            None => Ok(git_dir),
        }
    }

    /// Makes the directory of `module` and its `git_dir` name each other, by relative paths.
    pub fn connect(&self, module: &Module, git_dir: &Path) -> Result<()> {
        let top = self.repo.require_work_tree()?.join(command::path(&module.path));
        fs::create_dir_all(&top).context(|| format!("could not create directories for {}", top.display()))?;
        crate::write_line(&top.join(".git"), &[b"gitdir: ", &relative(git_dir, &top)[..]].concat())?;
        let mut config = Editor::open(&git_dir.join("config"))?;
        config.set("core.worktree", relative(&top, git_dir))?;
        config.save()
    }

    /// Moves a repository that is inside the directory of `module` to where it is kept.
    pub fn absorb(&self, module: &Module) -> Result<()> {
        let inside = self.repo.require_work_tree()?.join(command::path(&module.path)).join(".git");
        if !inside.is_dir() {
            return Ok(());
        } else if !crate::is_vacant(&inside.join("worktrees")) {
            return Err(fatal!(
                "relocate_gitdir for submodule '{}' with more than one worktree not supported",
                module.path
            ));
        }
        let git_dir = self.git_dir(module)?;
        report::note(format_args!(
            "Migrating git directory of '{}' from\n'{}' to\n'{}'",
            module.shown,
            inside.display(),
            git_dir.display()
        ));
        files::create_parents(&git_dir)?;
        fs::rename(&inside, &git_dir)
            .context(|| format!("could not migrate git directory to '{}'", git_dir.display()))?;
        self.connect(module, &git_dir)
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

    /// A git command that runs in it. What that fetches was not named by the user.
    pub fn git(&self, words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Command {
        let mut git = child::git(words);
        process::leave_repository(&mut git).env("GIT_DIR", ".git").env("GIT_PROTOCOL_FROM_USER", "0");
        git.current_dir(command::path(&self.path));
        git
    }
}
