//! `git init`.

use std::fs;
use std::path::Path;

use git_repo::config::Editor;
use git_repo::refs::{self, HEADS};
use git_repo::{Args, BString, Config, Context, Error, Layout, Result, fatal, paths, process, report};

use crate::shared::{misuse, say};

pub const USAGE: &str = "\
Create an empty repository

usage: git init [-q] [--bare] [-b <branch> | --initial-branch=<branch>] [<directory>]
";

const DEFAULT_BRANCH_HINT: &str = "\
Using 'master' as the name for the initial branch. This default branch name
is subject to change. To configure the initial branch name to use in all
of your new repositories, which will suppress this warning, call:

\tgit config --global init.defaultBranch <name>

Names commonly chosen instead of 'master' are 'main', 'trunk' and
'development'. The just-created branch can be renamed via this command:

\tgit branch -m <name>";

pub fn run(mut args: Args) -> Result<u8> {
    let config = Config::load(None)?;
    let (mut quiet, mut bare, mut branch) = (false, false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-q" | "--quiet" => quiet = true,
            "--bare" => bare = true,
            "-b" | "--initial-branch" => branch = Some(args.value()?),
            "--object-format" if args.value()? == "sha1" => {}
            "--ref-format" if args.value()? == "files" => {}
            "--template" if args.value()?.is_empty() => {}
            _ => return Err(args.unsupported()),
        }
    }
    if config.string("init.templateDir").is_some_and(|path| !path.is_empty()) {
        return Err(Error::unsupported("init.templateDir"));
    }
    let directory = match args.operands() {
        [] => Path::new("."),
        [directory] => command::path(directory),
        _ => return Err(misuse(USAGE)),
    };
    let named = process::variable("GIT_DIR");
    let bare = bare || (named.is_some() && config.flag("core.bare", false)?);
    let git_dir =
        directory.join(command::path(&named.unwrap_or_else(|| if bare { "" } else { ".git" }.into())));

    let existing = Layout::at(&git_dir)?;
    match (&existing, branch) {
        (Some(_), Some(branch)) => {
            report::warning(format_args!("re-init: ignored --initial-branch={branch}"))
        }
        (Some(_), None) => {}
        (None, branch) => {
            let branch = branch.or_else(|| config.string("init.defaultBranch").map(BString::from));
            if branch.is_none() && !quiet && config.wants_advice("defaultBranchName") {
                report::hint(DEFAULT_BRANCH_HINT);
            }
            create(&git_dir, &branch.unwrap_or_else(|| "master".into()), bare)?;
        }
    }
    if !quiet {
        let (what, git_dir) = match existing {
            Some(layout) => ("Reinitialized existing", layout.git_dir),
            None => ("Initialized empty", git_dir.canonicalize()?),
        };
        say!(what, " Git repository in ", paths::bytes(&git_dir), "/\n")?;
    }
    Ok(0)
}

fn create(git_dir: &Path, branch: &BString, bare: bool) -> Result<()> {
    let head = refs::qualify(HEADS, branch);
    if !refs::is_valid_name(&head) {
        return Err(fatal!("invalid initial branch name: '{branch}'"));
    }
    for name in ["branches", "hooks", "info", "objects/info", "objects/pack", "refs/heads", "refs/tags"] {
        fs::create_dir_all(git_dir.join(name)).context(|| format!("cannot mkdir {}", git_dir.display()))?;
    }
    let mut config = Editor::open(&git_dir.join("config"))?;
    config.set("core.repositoryformatversion", "0")?;
    config.set("core.filemode", "true")?;
    config.set("core.bare", bare.to_string())?;
    if !bare {
        config.set("core.logallrefupdates", "true")?;
    }
    config.save()?;
    // `HEAD` comes last, because it is what makes the directory a repository.
    let files: [(&str, &[u8]); 3] = [
        ("description", b"Unnamed repository\n"),
        ("info/exclude", b"# Patterns to ignore in this repository only, as in .gitignore.\n"),
        ("HEAD", &[b"ref: ", head.as_slice(), b"\n"].concat()),
    ];
    for (path, contents) in files.map(|(name, contents)| (git_dir.join(name), contents)) {
        if !path.exists() {
            fs::write(&path, contents).context(|| format!("unable to write '{}'", path.display()))?;
        }
    }
    Ok(())
}
