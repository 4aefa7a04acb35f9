//! `git submodule`.

mod module;
mod update;

use std::process::Stdio;

use git_diff::compare::{self, WorkFiles};
use git_repo::config::{Editor, Key};
use git_repo::{Args, BString, ByteSlice, Error, NULL_ID, ObjectId, Result, fatal, process};
use git_repo::{IgnoreSubmodules, Kind, Pathspec, Repo};
use git_shared::{child, misuse, say};

use self::module::{FILE, Module, Project, key};

/// Its help.
pub const USAGE: &str = "\
Keep other repositories in directories of this one

usage: git submodule [-q] [status] [--cached] [--recursive] [<path>...]
   or: git submodule add [-b <branch>] [-f] [--name <name>] [--depth <n>] [--reference <repository>] <url> [<path>]
   or: git submodule init [<path>...]
   or: git submodule deinit [-f] (--all | <path>...)
   or: git submodule update [--init] [--remote] [-N] [-f] [--checkout | --merge | --rebase] [--depth <n>]
                            [--[no-]single-branch] [--reference <repository>] [--recursive] [<path>...]
   or: git submodule set-branch (--default | --branch <branch>) <path>
   or: git submodule set-url <path> <url>
   or: git submodule summary [--cached | --files] [-n <count>] [<commit>] [<path>...]
   or: git submodule foreach [--recursive] <command>
   or: git submodule sync [--recursive] [<path>...]
   or: git submodule absorbgitdirs [<path>...]
";

/// The flags that were given, by their long names.
struct Flags(Vec<(String, Option<BString>)>);

impl Flags {
    fn parse(action: &[u8], args: &mut Args) -> Result<Self> {
        let allowed = match action {
            b"add" => "--branch= --force --name= --depth= --reference= --dissociate --progress",
            b"status" => "--cached --recursive",
            b"deinit" => "--force --all",
            b"update" => {
                "--init --require-init --remote --no-fetch --force --checkout --merge --rebase --depth= --reference= \
                 --dissociate --progress --single-branch --no-single-branch --recommend-shallow --no-recommend-shallow \
                 --recursive --jobs="
            }
            b"set-branch" => "--branch= --default",
            b"foreach" | b"sync" => "--recursive",
            b"init" | b"set-url" | b"absorbgitdirs" => "",
            b"summary" => "--cached --files --for-status --summary-limit=",
            _ => return Err(misuse(USAGE).with_status(1)),
        };
        let mut flags = Vec::new();
        while let Some(flag) =
            if action == b"foreach" { args.next_leading_flag()? } else { args.next_flag()? }
        {
            let letter = match flag.as_str() {
                "-N" => "-n",
                "-n" if action == b"summary" => "-s",
                other => other,
            };
            let is_meant = |known: &&str| {
                known.trim_end_matches('=') == flag || letter.len() == 2 && known[1..].starts_with(letter)
            };
            let known = allowed
                .split_whitespace()
                .chain(["--quiet"])
                .find(is_meant)
                .ok_or_else(|| args.unsupported())?;
            let known = if flag == "-r" && action == b"update" { "--rebase" } else { known };
            flags.push((
                known.trim_end_matches('=').to_owned(),
                known.ends_with('=').then(|| args.value()).transpose()?,
            ));
        }
        Ok(Self(flags))
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(given, _)| given == name)
    }

    fn value(&self, name: &str) -> Option<&BString> {
        self.0.iter().rfind(|(given, _)| given == name)?.1.as_ref()
    }

    /// Those among `names`, for another command.
    fn words(&self, names: &[&str]) -> Vec<BString> {
        self.all()
            .into_iter()
            .zip(&self.0)
            .filter(|(_, (name, _))| names.contains(&name.as_str()))
            .map(|(word, _)| word)
            .collect()
    }

    fn all(&self) -> Vec<BString> {
        let word = |(name, value): &(String, Option<BString>)| match value {
            Some(value) => [name.as_bytes(), b"=", value].concat().into(),
            None => name.as_str().into(),
        };
        self.0.iter().map(word).collect()
    }
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut is_quiet, mut prefix, mut words) = (false, BString::default(), Vec::new());
    while let Some(flag) = args.next_leading_flag()? {
        match flag.as_str() {
            "-q" | "--quiet" => is_quiet = true,
            "--super-prefix" => prefix = args.value()?,
            "--cached" => words.push(flag.into()),
            _ => return Err(args.unsupported()),
        }
    }
    let action = args.operands().first().map_or(&b"status"[..], |action| action);
    words.extend(args.operands().iter().skip(1).cloned());
    let mut rest = Args::new("submodule", words);
    let flags = &Flags::parse(action, &mut rest)?;
    let open = || Project::open(prefix.clone(), is_quiet || flags.has("--quiet"));
    let (project, again) = (&open()?, [vec![action.into()], flags.all()].concat());
    match (action, rest.operands()) {
        (b"add", [url]) => update::add(project, flags, url, None)?,
        (b"add", [url, path]) => update::add(project, flags, url, Some(path))?,
        (b"summary", operands) => summary(&project.repo, flags, operands)?,
        (b"init", paths) => update::init(project, paths)?,
        (b"update", paths) if flags.has("--init") || flags.has("--require-init") => {
            update::init(project, paths)?;
            std::env::set_current_dir(&project.repo.start_dir)?;
            return update::update(&open()?, flags, paths);
        }
        (b"update", paths) => return update::update(project, flags, paths),
        (b"deinit", []) if !flags.has("--all") => {
            return Err(fatal!("Use '--all' if you really want to deinitialize all submodules"));
        }
        (b"deinit", paths) => project
            .modules(paths)?
            .iter()
            .try_for_each(|it| update::deinit(project, it, flags.has("--force")))?,
        (b"set-branch", [path]) if flags.has("--default") != flags.has("--branch") => {
            list(project, path, "branch", flags.value("--branch"))?;
        }
        (b"set-url", [path, url]) => {
            list(project, path, "url", Some(url))?;
            std::env::set_current_dir(&project.repo.start_dir)?;
            let project = open()?;
            project
                .modules(std::slice::from_ref(path))?
                .iter()
                .try_for_each(|module| sync(&project, module))?;
        }
        (b"foreach", words) => {
            project.modules(&[])?.iter().try_for_each(|module| run_in(project, flags, module, words))?
        }
        (b"status" | b"sync" | b"absorbgitdirs", paths) => {
            for module in project.modules(paths)? {
                match action {
                    b"status" => status(project, &module, flags.has("--cached"))?,
                    b"sync" => sync(project, &module)?,
                    _ => project.absorb(&module)?,
                }
                if module.layout().is_some()
                    && (action == b"absorbgitdirs"
                        || flags.has("--recursive") && project.is_active(&module)?)
                {
                    project.recurse(&module, &again)?;
                }
            }
        }
        _ => return Err(misuse(USAGE).with_status(1)),
    }
    Ok(0)
}

/// Lists the commits by which the submodules differ from those of a commit, or with `--files` of the index.
fn summary(repo: &Repo, flags: &Flags, mut operands: &[BString]) -> Result<()> {
    if flags.has("--cached") && flags.has("--files") {
        return Err(git_shared::incompatible("--cached", "--files"));
    }
    let named =
        operands.first().map(|name| git_history::resolve_as(repo, name, Kind::Tree)).transpose()?.flatten();
    if named.is_some() || operands.first().is_some_and(|name| name == "HEAD") {
        operands = &operands[1..];
    }
    let (tree, index) = (named.map_or_else(|| repo.head_tree(), Ok)?, repo.index()?);
    let (pathspec, mut files) = (Pathspec::new(repo, operands)?, WorkFiles::new(repo, &index)?);
    files.overlooked = Some(IgnoreSubmodules::Dirty);
    let changes = match (flags.has("--cached"), flags.has("--files")) {
        (true, _) => compare::tree_to_index(repo, tree, &index, &pathspec)?,
        (_, true) => files.since_index(&pathspec, 0)?,
        _ => files.since_tree(tree, &pathspec)?,
    };
    let limit = flags.value("--summary-limit").map(|text| {
        git_repo::config::parse_integer(text)
            .ok_or_else(|| Error::usage("option `summary-limit' expects a numerical value"))
    });
    let limit = limit.transpose()?.unwrap_or(-1);
    say!(git_shared::submodule_summary::write(repo, &changes, limit, flags.has("--for-status"))?)
}

/// Sets or removes a setting in `.gitmodules`.
fn list(project: &Project, path: &BString, setting: &str, value: Option<&BString>) -> Result<()> {
    let module = project.module(&project.repo.tracked_path(path).unwrap_or(path.clone()), None);
    let (key, mut file) = (key(module.require_name()?, setting), Editor::open(FILE.as_ref())?);
    match value {
        Some(value) => file.set(key, value)?,
        None => file.unset(&Key::parse(&key)?, &|_| true)?,
    }
    file.save()
}

fn status(project: &Project, module: &Module, is_cached: bool) -> Result<()> {
    module.require_name()?;
    let (mark, id) =
        match (module.id, module.head().filter(|_| matches!(project.is_active(module), Ok(true)))) {
            (None, _) => ("U", NULL_ID),
            (Some(id), None) => ("-", id),
            (Some(id), Some(head)) if head == id => (" ", id),
            (Some(id), Some(head)) => ("+", if is_cached { id } else { head }),
        };
    if project.is_quiet {
        return Ok(());
    }
    let name =
        matches!(mark, " " | "+").then(|| describe(module, id)).flatten().map(|name| format!(" ({name})"));
    say!(mark, id, " ", module.shown, name.unwrap_or_default(), "\n")
}

fn describe(module: &Module, id: ObjectId) -> Option<BString> {
    [&[][..], &["--tags"], &["--contains"], &["--all", "--always"]].into_iter().find_map(
        |flags: &[&str]| {
            let output = module
                .git(["describe"])
                .args(flags)
                .arg(id.to_string())
                .stderr(Stdio::null())
                .output()
                .ok()?;
            output.status.success().then(|| output.stdout.trim_ascii_end().into())
        },
    )
}

/// Copies the address in `.gitmodules` to the settings, here and in the submodule.
fn sync(project: &Project, module: &Module) -> Result<()> {
    let (Some(name), true) = (&module.name, project.is_active(module)?) else { return Ok(()) };
    let listed = project.listed.string(key(name, "url")).unwrap_or_default();
    let mut url = project.resolve_url(listed)?;
    (!project.is_quiet)
        .then(|| say!("Synchronizing submodule url for '", module.shown, "'\n"))
        .transpose()?;
    let mut config = project.repo.edit_config()?;
    config.set(key(name, "url"), &url)?;
    config.save()?;
    let Some(layout) = module.layout() else { return Ok(()) };
    if listed.starts_with(b".") && !url.starts_with(b"/") && !url.contains(&b':') {
        url = [b"../".repeat(module.path.split_str("/").count()), url.to_vec()].concat().into();
    }
    let mut config = Editor::open(&layout.common_dir.join("config"))?;
    config.set([b"remote.", &module::default_remote(&layout)?[..], b".url"].concat(), url)?;
    config.save()
}

/// `git submodule foreach`. A single word is a script, which can use the submodule's variables.
fn run_in(project: &Project, flags: &Flags, module: &Module, words: &[BString]) -> Result<()> {
    let shown = &module.shown;
    let name = module
        .name
        .as_ref()
        .ok_or_else(|| fatal!("No url found for submodule path '{shown}' in .gitmodules"))?;
    if module.layout().is_none() {
        return Ok(());
    }
    (!project.is_quiet).then(|| say!("Entering '", shown, "'\n")).transpose()?;
    let mut shell = std::process::Command::new("sh");
    shell.arg("-c");
    if let [script] = words {
        let (id, top) = (module.id.unwrap_or(NULL_ID).to_string(), project.repo.require_work_tree()?);
        shell.arg(command::path(script)).env("sha1", id).env("toplevel", top);
        let values =
            [("name", name), ("sm_path", &module.path), ("path", &module.path), ("displaypath", shown)];
        shell.envs(values.map(|(variable, value)| (variable, command::path(value))));
    } else {
        shell.args(["\"$@\"", "sh"]).args(words.iter().map(|word| command::path(word)));
    }
    child::run(process::leave_repository(&mut shell).current_dir(command::path(&module.path)))
        .map_err(|_| fatal!("run_command returned non-zero status for {shown}\n."))?;
    match flags.has("--recursive") {
        true => {
            project.recurse(module, &[&["foreach", "--recursive", "--"].map(BString::from), words].concat())
        }
        false => Ok(()),
    }
}
