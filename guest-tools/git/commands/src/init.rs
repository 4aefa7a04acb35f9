//! `git init`.

use std::fs;
use std::path::{Path, PathBuf};

use git_repo::config::{Editor, Scope};
use git_repo::process::variable;
use git_repo::refs::{self, HEADS};
use git_repo::sharing::{self, Sharing};
use git_repo::{Args, BString, Config, Context, Layout, Result, fatal, files, paths, report};

use crate::shared::{incompatible, misuse, say};

pub const USAGE: &str = "\
Create an empty repository

usage: git init [-q] [--bare] [-b <branch>] [--template=<directory>] [--separate-git-dir=<directory>]
                [--shared[=<permissions>]] [<directory>]

Also: --quiet, --initial-branch, --object-format, --ref-format
";

const DEFAULT_BRANCH_HINT: &str = "\
Using 'master' as the name for the initial branch. This default branch name
is subject to change. To configure the initial branch name to use in all
of your new repositories, which will suppress this warning, call:

\tgit config --global init.defaultBranch <name>

Names commonly chosen instead of 'master' are 'main', 'trunk' and
'development'. The just-created branch can be renamed via this command:

\tgit branch -m <name>";

#[derive(Default)]
struct Options {
    quiet: bool,
    bare: bool,
    branch: Option<BString>,
    /// An empty path means no template at all.
    template: Option<PathBuf>,
    separate: Option<PathBuf>,
    sharing: Option<Sharing>,
    /// How objects and references are to be stored.
    formats: [Option<BString>; 2],
}

/// For objects and for references: what the format is called, its variable and its setting, the one that this git has,
/// and the one that it lacks.
const FORMATS: [[&str; 5]; 2] = [
    ["hash algorithm", "GIT_DEFAULT_HASH", "init.defaultObjectFormat", "sha1", "sha256"],
    ["ref storage format", "GIT_DEFAULT_REF_FORMAT", "init.defaultRefFormat", "files", "reftable"],
];

impl Options {
    fn check_formats(&self, config: &Config) -> Result<()> {
        for (given, [what, name, key, known, lacking]) in self.formats.iter().zip(FORMATS) {
            let configured = config.string(key).map(BString::from);
            let (origin, value) = match (given.clone(), variable(name), configured) {
                (Some(value), ..) => (format!("the {what} "), value),
                (_, Some(value), _) => (format!("the variable {name}="), value),
                (.., Some(value)) if value != known && value != lacking => {
                    report::warning(format_args!("unknown {what} '{value}'"));
                    continue;
                }
                (.., value) => (format!("the setting {key}="), value.unwrap_or_else(|| known.into())),
            };
            if value == lacking {
                return Err(git_repo::Error::unsupported(format_args!("{origin}{value}")));
            } else if value != known {
                return Err(fatal!("unknown {what} '{value}'"));
            }
        }
        Ok(())
    }
    fn parse(args: &mut Args, config: &Config) -> Result<Self> {
        let (mut options, here) = (Self::default(), std::env::current_dir()?);
        let named =
            |path: BString| if path.is_empty() { PathBuf::new() } else { here.join(command::path(&path)) };
        options.template =
            variable("GIT_TEMPLATE_DIR").map(named).or_else(|| config.path("init.templateDir"));
        options.sharing = Sharing::configured(config)?;
        while let Some(flag) = args.next_flag()? {
            match flag.as_str() {
                "-q" | "--quiet" => options.quiet = true,
                "--bare" => options.bare = true,
                "-b" | "--initial-branch" => options.branch = Some(args.value()?),
                "--object-format" => options.formats[0] = Some(args.value()?),
                "--ref-format" => options.formats[1] = Some(args.value()?),
                "--shared" => {
                    options.sharing = Sharing::parse(args.optional_value().as_ref().map(|it| it.as_slice()))?
                }
                "--template" => options.template = Some(named(args.value()?)),
                "--separate-git-dir" => options.separate = Some(named(args.value()?)),
                _ => return Err(args.unsupported()),
            }
        }
        if options.bare && options.separate.is_some() {
            return Err(incompatible("--separate-git-dir", "--bare"));
        }
        Ok(options)
    }
}

pub fn run(mut args: Args) -> Result<u8> {
    let config = Config::load(None)?;
    let options = Options::parse(&mut args, &config)?;
    match args.operands() {
        [] => {}
        [directory] => {
            fs::create_dir_all(command::path(directory)).context(|| format!("cannot mkdir {directory}"))?;
            std::env::set_current_dir(command::path(directory))
                .context(|| format!("cannot chdir to {directory}"))?;
        }
        _ => return Err(misuse(USAGE)),
    }
    let (here, named_tree) = (std::env::current_dir()?, variable("GIT_WORK_TREE"));
    let named = variable("GIT_DIR").filter(|_| !options.bare || args.operands().is_empty());
    options.check_formats(&config)?;
    if named_tree.is_some() && (named.is_none() || options.bare) {
        return Err(fatal!(
            "GIT_WORK_TREE (or --work-tree=<directory>) not allowed without specifying GIT_DIR (or --git-dir=<directory>)"
        ));
    }
    let place =
        named.as_ref().map_or(Path::new(if options.bare { "." } else { ".git" }), |path| command::path(path));
    let is_forced_bare = options.bare || named.is_some() && config.flag("core.bare", false)?;
    if is_forced_bare && named_tree.is_some() {
        return Err(incompatible("--bare", "--work-tree"));
    }
    let is_bare = is_forced_bare || named_tree.is_none() && !place.ends_with(".git");
    if is_bare && options.separate.is_some() {
        return Err(fatal!("--separate-git-dir incompatible with bare repository"));
    }
    let place: PathBuf = here.join(place).components().collect();
    let work_tree =
        named_tree.map_or_else(|| place.with_file_name(""), |path| here.join(command::path(&path)));
    let mut existing = Layout::at(&place)?;
    if let Some(separate) = &options.separate {
        if let Some(old) = &existing {
            fs::rename(&old.common_dir, separate).context(|| {
                format!("unable to move {} to {}", old.common_dir.display(), separate.display())
            })?;
        }
        fs::create_dir_all(separate).context(|| format!("cannot mkdir {}", separate.display()))?;
        fs::write(
            &place,
            [b"gitdir: ", separate.canonicalize()?.as_os_str().as_encoded_bytes(), b"\n"].concat(),
        )?;
        existing = Layout::at(separate)?;
    }
    let git_dir =
        existing.as_ref().map(|layout| &layout.common_dir).or(options.separate.as_ref()).unwrap_or(&place);
    let head = match (&existing, &options.branch) {
        (Some(_), Some(branch)) => {
            report::warning(format_args!("re-init: ignored --initial-branch={branch}"));
            None
        }
        (Some(_), None) => None,
        (None, _) => Some(first_branch(&options, &config)?),
    };
    lay_out(git_dir, options.template.as_deref())?;
    if let Some(head) = head {
        let work_tree = (!is_bare).then(|| work_tree.canonicalize()).transpose()?;
        configure(
            git_dir,
            work_tree.as_deref(),
            work_tree.as_ref().is_some_and(|top| top.join(".git") != place),
            &config,
        )?;
        // `HEAD` comes last, because it is what makes the directory a repository.
        files::Lock::take(&git_dir.join("HEAD"))?.commit(&[b"ref: ", head.as_slice(), b"\n"].concat())?;
    }
    let own = Config::from_file(&git_dir.join("config"), Scope::Local)?;
    let sharing = options.sharing.or(Sharing::configured(&own)?);
    sharing.map(|sharing| share_all(git_dir, sharing)).transpose()?;
    if !options.quiet {
        let what = if existing.is_some() { "Reinitialized existing" } else { "Initialized empty" };
        say!(
            what,
            if sharing.is_some() { " shared" } else { "" },
            " Git repository in ",
            paths::bytes(&git_dir.canonicalize()?),
            "/\n"
        )?;
    }
    Ok(0)
}

/// Opens the repository to other users, from now on too.
fn share_all(git_dir: &Path, sharing: Sharing) -> Result<()> {
    let mut config = Editor::open(&git_dir.join("config"))?;
    config.set("core.sharedrepository", sharing.setting())?;
    config.set("receive.denyNonFastforwards", "true")?;
    config.save()?;
    sharing.apply_within(git_dir);
    let mut pending = vec![git_dir.to_owned()];
    while let Some(path) = pending.pop() {
        sharing::share(&path);
        if path.is_dir() && !path.is_symlink() {
            pending.extend(command::list_directory(&path)?.into_iter().map(|(name, _)| path.join(name)));
        }
    }
    Ok(())
}

fn first_branch(options: &Options, config: &Config) -> Result<BString> {
    let branch = options.branch.clone().or_else(|| config.default_branch());
    if branch.is_none() && !options.quiet && config.wants_advice("defaultBranchName") {
        report::hint(DEFAULT_BRANCH_HINT);
    }
    let branch = branch.unwrap_or_else(|| "master".into());
    match refs::qualify(HEADS, &branch) {
        head if refs::is_valid_name(&head) => Ok(head),
        _ if options.branch.is_some() => Err(fatal!("invalid initial branch name: '{branch}'")),
        _ => Err(fatal!("invalid branch name: init.defaultBranch = {branch}")),
    }
}

/// Makes the directories, and the files of the `template`, as far as they are missing.
fn lay_out(git_dir: &Path, template: Option<&Path>) -> Result<()> {
    let usual: &[&str] = if template.is_none() { &["branches", "hooks", "info"] } else { &[] };
    for name in usual.iter().chain(&["objects/info", "objects/pack", "refs/heads", "refs/tags"]) {
        fs::create_dir_all(git_dir.join(name)).context(|| format!("cannot mkdir {}", git_dir.display()))?;
    }
    match template {
        Some(template) if template.is_dir() => {
            copy_missing(template, git_dir).context(|| "cannot copy the template")?
        }
        Some(template) if template.as_os_str().is_empty() => {}
        Some(template) => report::warning(format_args!("templates not found in {}", template.display())),
        None => {
            let exclude = "# Patterns to ignore in this repository only, as in .gitignore.\n";
            for (name, contents) in [("description", "Unnamed repository\n"), ("info/exclude", exclude)] {
                let path = git_dir.join(name);
                if !path.exists() {
                    fs::write(&path, contents).context(|| format!("unable to write '{}'", path.display()))?;
                }
            }
        }
    }
    Ok(())
}

fn copy_missing(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for (name, kind) in command::list_directory(from)? {
        let (from, to) = (from.join(&name), to.join(&name));
        match kind {
            _ if name.as_encoded_bytes().starts_with(b".") => {}
            kind if kind.is_dir() => copy_missing(&from, &to)?,
            _ if to.symlink_metadata().is_ok() => {}
            kind if kind.is_symlink() => std::os::unix::fs::symlink(fs::read_link(from)?, to)?,
            _ => _ = fs::copy(from, to)?,
        }
    }
    Ok(())
}

/// Writes the first settings. A work tree that `is_elsewhere` cannot be told from where the repository is.
fn configure(git_dir: &Path, work_tree: Option<&Path>, is_elsewhere: bool, user: &Config) -> Result<()> {
    let path = git_dir.join("config");
    let (template, mut config) = (Config::from_file(&path, Scope::Local)?, Editor::open(&path)?);
    config.set("core.repositoryformatversion", "0")?;
    config.set("core.filemode", "true")?;
    config.set("core.bare", work_tree.is_none().to_string())?;
    if work_tree.is_some()
        && template.string("core.logAllRefUpdates").or(user.string("core.logAllRefUpdates")).is_none()
    {
        config.set("core.logallrefupdates", "true")?;
    }
    if let Some(top) = work_tree.filter(|_| is_elsewhere) {
        config.set("core.worktree", paths::bytes(top))?;
    }
    config.save()
}
