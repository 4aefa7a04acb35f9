//! `git worktree add`.

use std::fs;
use std::path::{Path, PathBuf};

use git_repo::config::{Editor, Key};
use git_repo::refs::{self, HEADS, REMOTES};
use git_repo::{
    Args, BString, ByteSlice, Context, NULL_ID, ObjectId, Repo, Result, fatal, files, paths, process, report,
    signals,
};
use git_shared::{branches, child, incompatible, misuse, negatable, revision};

use super::USAGE;
use crate::write_line;

#[derive(Default)]
struct Options {
    force: u8,
    detaches: bool,
    is_orphan: bool,
    skips_checkout: bool,
    is_quiet: bool,
    locks: bool,
    reason: Option<BString>,
    /// The branch to make, and whether it may exist.
    new_branch: Option<(BString, bool)>,
    track: Option<String>,
    guesses: bool,
}

impl Options {
    fn parse(repo: &Repo, args: &mut Args) -> Result<Self> {
        let mut options =
            Self { guesses: repo.config.flag("worktree.guessRemote", false)?, ..Self::default() };
        let excluded = || fatal!("options '-b', '-B', and '--detach' cannot be used together");
        while let Some(flag) = args.next_flag()? {
            let (name, is_on) = negatable(&flag);
            match name.as_str() {
                "-f" | "--force" => options.force += 1,
                "-d" | "--detach" => options.detaches = is_on,
                "--orphan" => options.is_orphan = is_on,
                "--checkout" => options.skips_checkout = !is_on,
                "-q" | "--quiet" => options.is_quiet = is_on,
                "--lock" => options.locks = is_on,
                "--reason" => options.reason = Some(args.value()?),
                "-b" | "-B"
                    if options.new_branch.as_ref().is_some_and(|(_, resets)| *resets != (name == "-B")) =>
                {
                    return Err(excluded());
                }
                "-b" | "-B" => options.new_branch = Some((args.value()?, name == "-B")),
                "--track" => options.track = Some(flag),
                "--guess-remote" => options.guesses = is_on,
                _ => return Err(args.unsupported()),
            }
        }
        if options.detaches && options.new_branch.is_some() {
            return Err(excluded());
        } else if options.reason.is_some() && !options.locks {
            return Err(fatal!("the option '--reason' requires '--lock'"));
        }
        options.check_orphan().map(|()| options)
    }

    /// Decides which branch to make, if any, and returns where it or the work tree starts.
    fn settle(&mut self, repo: &Repo, path: &BString, start: Option<&BString>) -> Result<BString> {
        let own_name = BString::from(paths::split(path.trim_end_with(|it| it == '/')).1);
        let is_open = self.new_branch.is_none() && !self.detaches;
        match start {
            Some(_) if self.is_orphan => {
                return Err(fatal!("option '--orphan' and commit-ish cannot be used together"));
            }
            Some(start) => {
                let start = revision::branch_name(repo, if start == "-" { b"@{-1}" } else { start })?;
                let guessed = if is_open && revision::commit(repo, &start)?.is_none() {
                    remote_branch(repo, &start)?
                } else {
                    None
                };
                self.new_branch = self.new_branch.take().or(guessed.as_ref().map(|_| (start.clone(), false)));
                return Ok(guessed.unwrap_or(start));
            }
            None if is_open
                && !self.is_orphan
                && repo.refs.resolve(&refs::qualify(HEADS, &own_name))?.is_some() =>
            {
                return Ok(own_name);
            }
            None if is_open => {
                self.new_branch = Some((own_name.clone(), false));
                if let Some(start) =
                    remote_branch(repo, &own_name)?.filter(|_| self.guesses && !self.is_orphan)
                {
                    return Ok(start);
                }
            }
            None => {}
        }
        if !self.is_orphan && repo.refs.head()?.id.is_none() {
            self.settle_without_head(repo, is_open && self.guesses)?;
        }
        Ok("HEAD".into())
    }

    /// In a repository with no branch at all, the work tree gets an unborn one, unless it `awaits_remote` ones.
    fn settle_without_head(&mut self, repo: &Repo, awaits_remote: bool) -> Result<()> {
        if !repo.refs.list(HEADS)?.is_empty() {
            if !self.is_quiet {
                let path = repo.git_dir.join("HEAD");
                report::warning(format_args!(
                    "HEAD points to an invalid (or orphaned) reference.\nHEAD path: '{}'\nHEAD contents: '{}'",
                    path.display(),
                    files::read(&path)?.unwrap_or_default().trim_ascii_end().as_bstr()
                ));
            }
            return Ok(());
        } else if self.detaches || awaits_remote && !repo.refs.list(REMOTES)?.is_empty() {
            return Ok(());
        } else if awaits_remote && self.force == 0 && !repo.remotes().is_empty() {
            return Err(fatal!(
                "No local or remote refs exist despite at least one remote\n\
                 present, stopping; use 'add -f' to override or fetch a remote first"
            ));
        } else if !self.is_quiet {
            report::note("No possible source branch, inferring '--orphan'");
        }
        self.is_orphan = true;
        self.check_orphan()
    }

    fn check_orphan(&self) -> Result<()> {
        let rivals = [
            (self.detaches, "--detach"),
            (self.track.is_some(), "--track"),
            (self.skips_checkout, "--no-checkout"),
        ];
        match rivals.into_iter().find(|(is_given, _)| *is_given && self.is_orphan) {
            Some((_, flag)) => Err(incompatible("--orphan", flag)),
            None => Ok(()),
        }
    }
}

/// The remote-tracking branch for `short`, if one remote has it or `checkout.defaultRemote` chooses.
fn remote_branch(repo: &Repo, short: &[u8]) -> Result<Option<BString>> {
    let mut found = Vec::new();
    for remote in repo.remotes() {
        if let Some(name) = repo.tracking_ref(&remote, &refs::qualify(HEADS, short))
            && repo.refs.resolve(&name)?.is_some()
        {
            found.push((remote, name));
        }
    }
    let count = found.len();
    let is_chosen = |remote: &BString| {
        count == 1 || repo.config.string("checkout.defaultRemote") == Some(remote.as_bstr())
    };
    Ok(found.into_iter().find(|(remote, _)| is_chosen(remote)).map(|(_, name)| name))
}

pub fn run(repo: &Repo, mut args: Args) -> Result<u8> {
    let mut options = Options::parse(repo, &mut args)?;
    let ([name] | [name, _]) = args.operands() else { return Err(misuse(USAGE)) };
    let named_branch =
        options.new_branch.as_ref().map(|(short, _)| format!("-b {short} ")).unwrap_or_default();
    let start = options.settle(repo, name, args.operands().get(1))?;
    let id = match revision::commit(repo, &start)? {
        _ if options.is_orphan => None,
        None => {
            if !options.is_quiet && args.operands().len() == 1 {
                repo.config.advise(
                    "worktreeAddOrphan",
                    format_args!(
                        "If you meant to create a worktree containing a new unborn branch\n\
                     (branch with no commits) for this repository, you can do so\n\
                     using the --orphan flag:\n\n    git worktree add --orphan {named_branch}{name}\n\n"
                    ),
                );
            }
            return Err(fatal!("invalid reference: {start}"));
        }
        id => id,
    };
    let existing = Some(refs::qualify(HEADS, &start))
        .filter(|name| !options.detaches && matches!(repo.refs.resolve(name), Ok(Some(_))));
    let branch = options
        .new_branch
        .as_ref()
        .map(|(short, _)| branches::full_name(repo, short))
        .transpose()?
        .or(existing);
    let old = branch.as_ref().map(|branch| repo.refs.resolve(branch)).transpose()?.flatten();
    let plan = match (&options.new_branch, old, id) {
        (Some((short, true)), Some(old), _) => {
            format!("resetting branch '{short}'; was at {}", repo.abbreviate(old)?)
        }
        (Some((short, _)), ..) => format!("new branch '{short}'"),
        (None, None, Some(id)) => format!("detached HEAD {}", repo.abbreviate(id)?),
        (None, ..) => format!("checking out '{start}'"),
    };
    if !options.is_quiet {
        report::note(format_args!("Preparing worktree ({plan})"));
    }
    let path = super::claim(repo, name, options.force, "add")?;
    if let Some(branch) =
        branch.as_ref().filter(|_| options.force == 0 && !matches!(options.new_branch, Some((_, false))))
        && let Some(other) = branches::checkout_of(repo, branch)?.filter(|_| old.is_some())
    {
        return Err(fatal!(
            "'{}' is already used by worktree at '{}'",
            branch[HEADS.len()..].as_bstr(),
            other.path.display()
        ));
    }
    match &options.new_branch {
        Some((short, _)) if options.is_orphan => _ = branches::free_name(repo, short, false)?,
        Some((short, resets)) => {
            let mut create = child::git(["branch"]);
            create
                .args(resets.then_some("--force"))
                .args(options.is_quiet.then_some("--quiet"))
                .args(&options.track);
            child::run(create.args([short, &start].map(|word| command::path(word))))
                .map_err(|error| error.with_status(255))?;
        }
        None if options.track.is_some() => {
            return Err(fatal!("--[no-]track can only be used if a new branch is created"));
        }
        None => {}
    }
    create(repo, &options, &path, branch.as_ref(), id)
}

/// Makes the git directory for a work tree at `path`, under a name that is free.
fn make_git_dir(repo: &Repo, path: &Path) -> Result<PathBuf> {
    let is_plain = |byte: u8| byte > b' ' && !b"~^:?*[\\\x7f".contains(&byte);
    let name = Vec::from_iter(
        paths::split(paths::bytes(path)).1.iter().map(|&byte| if is_plain(byte) { byte } else { b'-' }),
    );
    let name = if refs::is_valid_name(&name) { name } else { name.replace(".", "-").replace("@", "-") };
    for number in 0.. {
        let suffix = if number == 0 { String::new() } else { number.to_string() };
        let git_dir =
            repo.common_dir.join("worktrees").join(command::path(&[&name, suffix.as_bytes()].concat()));
        files::create_parents(&git_dir)?;
        match fs::create_dir(&git_dir) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
            made => {
                return made
                    .context(|| format!("could not create directory of '{}'", git_dir.display()))
                    .map(|()| git_dir);
            }
        }
    }
    Err(fatal!("too many work trees"))
}

fn create(
    repo: &Repo,
    options: &Options,
    path: &Path,
    branch: Option<&BString>,
    id: Option<ObjectId>,
) -> Result<u8> {
    let (deferral, git_dir) = (signals::defer(), make_git_dir(repo, path)?);
    let fill = || {
        write_line(&git_dir.join("locked"), b"initializing")?;
        fs::create_dir_all(path)
            .context(|| format!("could not create leading directories of '{}/.git'", path.display()))?;
        let head = branch.map_or_else(
            || id.unwrap_or(NULL_ID).to_string().into_bytes(),
            |name| [b"ref: ", &name[..]].concat(),
        );
        write_line(&git_dir.join("commondir"), b"../..")?;
        write_line(&git_dir.join("HEAD"), &head)?;
        inherit_settings(repo, &git_dir)?;
        // These links are what makes it count.
        super::link(&path.canonicalize()?, &git_dir)?;
        if id.is_some() && !options.skips_checkout {
            let mut reset = child::git(["-c", "submodule.recurse=false", "reset", "--hard"]);
            process::leave_repository(reset.args(options.is_quiet.then_some("--quiet"))).current_dir(path);
            child::run(reset.env("GIT_DIR", &git_dir).env("GIT_WORK_TREE", "."))?;
        }
        match options.locks {
            true => write_line(
                &git_dir.join("locked"),
                options.reason.as_ref().map_or(b"added with --lock", |why| why),
            ),
            false => files::remove(&git_dir.join("locked")),
        }
    };
    // It was vacant, so all that is there now is this command's.
    fill().inspect_err(|_| _ = (fs::remove_dir_all(&git_dir), fs::remove_dir_all(path)))?;
    drop(deferral);
    let Some(id) = id.filter(|_| !options.skips_checkout) else { return Ok(0) };
    let Some(hook) = repo.hook("post-checkout")? else { return Ok(0) };
    // The hook runs in the new work tree, from where a relative path would not find it.
    let mut moved = std::process::Command::new(hook.get_program());
    moved.args(hook.get_args().take(2)).arg(std::env::current_dir()?.join(repo.hook_path("post-checkout")));
    process::leave_repository(moved.args([NULL_ID.to_string(), id.to_string(), "1".into()]));
    child::status(moved.current_dir(path).stdout(std::io::stderr()))
}

/// Gives a new work tree the sparse patterns and the own settings of this one.
fn inherit_settings(repo: &Repo, git_dir: &Path) -> Result<()> {
    for (setting, name) in
        [("core.sparseCheckout", "info/sparse-checkout"), ("extensions.worktreeConfig", "config.worktree")]
    {
        if let Some(text) = files::read(&repo.git_dir.join(name))?
            .filter(|_| matches!(repo.config.flag(setting, false), Ok(true)))
        {
            files::create_parents(&git_dir.join(name))?;
            fs::write(git_dir.join(name), text)?;
        }
    }
    if !git_dir.join("config.worktree").exists() {
        return Ok(());
    }
    let mut config = Editor::open(&git_dir.join("config.worktree"))?;
    ["core.bare", "core.worktree"]
        .iter()
        .try_for_each(|key| config.unset(&Key::parse(key.as_bytes())?, &|_| true))?;
    config.save()
}
