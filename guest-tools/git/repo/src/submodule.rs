//! Submodules: what `.gitmodules` and the settings say of them, and where their repositories are.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::config::{Editor, Key, Scope};
use crate::{BStr, BString, ByteSlice, Config, Context, Index, Layout, Mode, Pathspec, Repo, Result};
use crate::{fatal, files, paths, process, report};

/// The file that names them.
pub const FILE: &str = ".gitmodules";

/// The key of a `setting` of the submodule `name`.
pub fn key(name: &[u8], setting: &str) -> Vec<u8> {
    [b"submodule.", name, b".", setting.as_bytes()].concat()
}

/// Whether a directory of this `name` stays within `.git/modules`.
pub fn is_valid_name(name: &[u8]) -> bool {
    !name.is_empty()
        && !name.starts_with(b"/")
        && !name.split(|byte| b"/\\".contains(byte)).any(|part| part == b"..")
}

/// The names that `listed` gives to `path`, valid or not, the strongest first.
pub fn names_at<'a>(listed: &'a Config, path: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    let at_path = listed
        .settings
        .iter()
        .rev()
        .filter(move |it| paths::normalize(it.text()).is_some_and(|it| it == path));
    at_path.filter_map(|it| it.key.strip_prefix(b"submodule.")?.strip_suffix(b".path"))
}

/// A git command that runs in the submodule at `path`. What that fetches was not named by the user.
pub fn git(path: &[u8], words: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Command {
    let mut git = Command::new("git");
    git.args(words.into_iter().map(|word| command::path(word.as_ref()).to_owned()));
    process::leave_repository(&mut git).env("GIT_DIR", ".git").env("GIT_PROTOCOL_FROM_USER", "0");
    git.current_dir(command::path(path));
    git
}

/// The path from the directory `from` to `to`, both absolute.
fn relative(to: &Path, from: &Path) -> BString {
    paths::relative(&paths::bytes(to)[1..], &paths::join(&paths::bytes(from)[1..], b""))
}

/// Has the repository at `git_dir` forget its work tree, which is gone.
pub fn disconnect(git_dir: &Path) -> Result<()> {
    let mut config = Editor::open(&git_dir.join("config"))?;
    config.unset(&Key::parse(b"core.worktree")?, &|_| true)?;
    config.save()
}

impl Repo {
    /// What `.gitmodules` says: the file, or else the index's version, or else that of `HEAD`. It comes with the
    /// history, so it is not to be trusted.
    pub fn listed_submodules(&self) -> Result<Config> {
        let file = self.work_tree.as_ref().map(|top| top.join(FILE)).filter(|file| !file.is_symlink());
        let mut text = file.map(|file| files::read(&file)).transpose()?.flatten();
        if text.is_none() && self.work_tree.is_some() {
            let id = match self.own_index()?.get(FILE.as_bytes()) {
                Some(entry) => Some(entry.id),
                None => self.objects.tree_entry(self.head_tree()?, FILE.as_bytes())?.map(|entry| entry.id),
            };
            text = id.map(|id| self.objects.blob(id)).transpose()?;
        }
        Config::from_text(&text.unwrap_or_default(), FILE.as_ref(), Scope::Local)
    }

    /// The index in its own directory, whatever `GIT_INDEX_FILE` says.
    pub fn own_index(&self) -> Result<Index> {
        Index::read(&self.git_dir.join("index"))
    }

    /// The name of the submodule at `path`.
    pub fn submodule_name(&self, path: &[u8]) -> Result<Option<BString>> {
        Ok(names_at(&self.listed_submodules()?, path).find(|name| is_valid_name(name)).map(BString::from))
    }

    /// Whether the user wants the submodule `name`, which is at `path`, checked out.
    pub fn is_submodule_active(&self, name: &[u8], path: &[u8]) -> Result<bool> {
        let from_top = |pattern: &BStr| match pattern.as_bytes() {
            b"." => BString::from(":/"),
            [b':', ..] => pattern.into(),
            plain => [b":/", plain].concat().into(),
        };
        let patterns: Vec<_> = self.config.all("submodule.active").map(|it| from_top(it.text())).collect();
        let usual = match patterns.is_empty() {
            true => self.config.string(key(name, "url")).is_some(),
            false => Pathspec::new(self, &patterns)?.matches_entry(path, Mode::SUBMODULE),
        };
        self.config.flag(key(name, "active"), usual)
    }

    /// The name of the submodule at `path`, if the user wants it checked out.
    pub fn active_submodule(&self, path: &[u8]) -> Result<Option<BString>> {
        let Some(name) = self.submodule_name(path)? else { return Ok(None) };
        Ok(self.is_submodule_active(&name, path)?.then_some(name))
    }

    /// Where the repository of the submodule `name` is kept. That must not be inside another submodule's.
    pub fn submodule_home(&self, name: &[u8]) -> Result<PathBuf> {
        let modules = self.git_dir.join("modules");
        let git_dir = modules.join(command::path(name));
        let mut outers = paths::parents(name).map(|outer| modules.join(command::path(outer)));
        match outers.find(|outer| outer.join("HEAD").is_file()) {
            Some(outer) => Err(fatal!(
                "submodule git dir '{}' is inside git dir '{}'",
                git_dir.display(),
                outer.display()
            )),
            None => Ok(git_dir),
        }
    }

    /// The repository of the submodule at `path`. It has no work tree unless it is checked out there.
    pub fn open_submodule(&self, path: &[u8]) -> Result<Option<Self>> {
        let top = self.work_tree.as_ref().map(|top| top.join(command::path(path)));
        if let Some(layout) = top.as_ref().and_then(|top| Layout::nested(paths::bytes(top))) {
            return Self::at(layout, top).map(Some);
        }
        let Some(name) = self.submodule_name(path)? else { return Ok(None) };
        Layout::at(&self.submodule_home(&name)?)?.map(|layout| Self::at(layout, None)).transpose()
    }

    /// Makes the submodule's directory `path` and its `git_dir` name each other, by relative paths.
    pub fn connect_submodule(&self, path: &[u8], git_dir: &Path) -> Result<()> {
        let top = self.require_work_tree()?.join(command::path(path));
        fs::create_dir_all(&top).context(|| format!("could not create directories for {}", top.display()))?;
        let link = top.join(".git");
        fs::write(&link, [b"gitdir: ", &relative(git_dir, &top)[..], b"\n"].concat())
            .context(|| format!("could not write to '{}'", link.display()))?;
        let mut config = Editor::open(&git_dir.join("config"))?;
        config.set("core.worktree", relative(&top, git_dir))?;
        config.save()
    }

    /// Moves a repository that is inside the submodule's directory `path` to where it is kept. The user knows that
    /// directory as `shown`.
    pub fn absorb_submodule(&self, name: &[u8], path: &[u8], shown: &[u8]) -> Result<()> {
        let inside = self.require_work_tree()?.join(command::path(path)).join(".git");
        if !inside.is_dir() {
            return Ok(());
        } else if command::list_directory(&inside.join("worktrees")).is_ok_and(|names| !names.is_empty()) {
            let path = path.as_bstr();
            return Err(fatal!(
                "relocate_gitdir for submodule '{path}' with more than one worktree not supported"
            ));
        }
        let git_dir = self.submodule_home(name)?;
        report::note(format_args!(
            "Migrating git directory of '{}' from\n'{}' to\n'{}'",
            shown.as_bstr(),
            inside.display(),
            git_dir.display()
        ));
        files::create_parents(&git_dir)?;
        fs::rename(&inside, &git_dir)
            .context(|| format!("could not migrate git directory to '{}'", git_dir.display()))?;
        self.connect_submodule(path, &git_dir)
    }
}

/// The changes in a submodule that do not count. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum IgnoreSubmodules {
    /// All of them count.
    Nothing,
    /// Untracked files.
    Untracked,
    /// Whatever is not committed.
    Dirty,
    /// Even another commit.
    All,
}

impl IgnoreSubmodules {
    /// Reads the value of `--ignore-submodules`.
    pub fn parse(when: &[u8]) -> Result<Self> {
        match when {
            b"none" => Ok(Self::Nothing),
            b"untracked" => Ok(Self::Untracked),
            b"dirty" => Ok(Self::Dirty),
            b"all" => Ok(Self::All),
            _ => Err(fatal!("bad --ignore-submodules argument: {}", when.as_bstr())),
        }
    }

    /// What the command line has `chosen`, or else what the settings say of the submodule at `path`.
    pub fn at(repo: &Repo, path: &BString, chosen: Option<Self>) -> Result<Self> {
        Ok(Self::given(repo, path, chosen)?.unwrap_or(Self::Nothing))
    }

    /// Like [`Self::at`], but without a default.
    pub fn given(repo: &Repo, path: &BString, chosen: Option<Self>) -> Result<Option<Self>> {
        if chosen.is_some() {
            return Ok(chosen);
        }
        let listed = repo.listed_submodules()?;
        let key = names_at(&listed, path).next().map(|name| key(name, "ignore"));
        let own = key.and_then(|key| repo.config.string(&key).or(listed.string(&key)));
        own.or(repo.config.string("diff.ignoreSubmodules")).map(|when| Self::parse(when)).transpose()
    }
}
