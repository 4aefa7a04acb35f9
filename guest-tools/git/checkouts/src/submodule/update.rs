//! Getting submodules: `git submodule add`, `init` and `update`.

use std::fs;
use std::process::Stdio;

use git_repo::config::Editor;
use git_repo::{
    BString, ByteSlice, Context, Error, Layout, ObjectId, Objects, Refs, Result, fatal, files, process,
    report,
};
use git_shared::{child, say};

use super::Flags;
use super::module::{self, FILE, Module, Project, key};

/// Clones `url` as the repository of `module`, unless that is there from before, and checks nothing out.
fn clone(project: &Project, flags: &Flags, module: &Module, url: &[u8]) -> Result<()> {
    module.check_path()?;
    let (git_dir, top) =
        (project.git_dir(module)?, project.repo.require_work_tree()?.join(command::path(&module.path)));
    if flags.has("--require-init") && !crate::is_vacant(&top) {
        return Err(fatal!("directory not empty: '{}'", top.display()));
    } else if git_dir.exists() {
        files::remove(&git_dir.join("index"))?;
        return project.connect(module, &git_dir);
    }
    let is_shallow = !flags.has("--no-recommend-shallow")
        && project.listed.flag(key(module.require_name()?, "shallow"), false)?;
    let mut clone = child::git(["clone", "--no-checkout"]);
    clone.args(project.is_quiet.then_some("--quiet")).args(is_shallow.then_some("--depth=1"));
    let passed =
        ["--depth", "--reference", "--dissociate", "--progress", "--single-branch", "--no-single-branch"];
    clone.args(flags.words(&passed).iter().map(|word| command::path(word)));
    files::create_parents(&git_dir)?;
    clone.arg("--separate-git-dir").arg(&git_dir).arg("--").arg(command::path(url)).arg(&top);
    child::run(process::leave_repository(&mut clone).env("GIT_PROTOCOL_FROM_USER", "0"))
        .map_err(|_| fatal!("clone of '{}' into submodule path '{}' failed", url.as_bstr(), top.display()))?;
    project.connect(module, &git_dir)
}

pub fn add(project: &Project, flags: &Flags, given: &BString, path: Option<&BString>) -> Result<()> {
    let (repo, is_forced) = (&project.repo, flags.has("--force"));
    let is_relative = given.starts_with(b"./") || given.starts_with(b"../");
    if is_relative && !repo.prefix.is_empty() {
        return Err(fatal!("Relative path can only be used from the toplevel of the working tree"));
    } else if !is_relative && !given.starts_with(b"/") && !given.contains(&b':') {
        return Err(fatal!("repo URL: '{given}' must be absolute or begin with ./|../"));
    }
    let last = given.trim_end_with(|it| it == '/');
    let last = last
        .strip_suffix(b".git")
        .unwrap_or(last)
        .trim_end_with(|it| it == '/')
        .rsplit(|it| b"/:".contains(it))
        .next();
    let named = path.map_or(last.unwrap_or_default(), |path| path);
    let path = repo.tracked_path(named).filter(|path| git_repo::paths::is_trackable(path, false));
    let path = path.ok_or_else(|| fatal!("'{}' is not a valid path for a submodule", named.as_bstr()))?;
    let (index, url) = (repo.index()?, project.resolve_url(given)?);
    match index.stages(&path).first().or(index.within(&path).first()) {
        Some(_) if !is_forced => return Err(fatal!("'{path}' already exists in the index")),
        Some(entry) if entry.mode != git_repo::Mode::SUBMODULE => {
            return Err(fatal!("'{path}' already exists in the index and is not a submodule"));
        }
        _ if !std::path::Path::new(FILE).exists() && index.get(FILE.as_bytes()).is_some() => {
            return Err(fatal!("please make sure that the .gitmodules file is in the working tree"));
        }
        _ => {}
    }
    let name = flags.value("--name").unwrap_or(&path);
    if !module::is_valid_name(name) {
        return Err(fatal!("'{name}' is not a valid submodule name"));
    } else if !is_forced && git_repo::Ignore::standard(repo)?.ignores(&path, true) {
        report::note(format_args!(
            "The following paths are ignored by one of your .gitignore files:\n{path}"
        ));
        repo.config.advise("addIgnoredFile", "Use -f if you really want to add them.");
        return Err(Error::silent(1));
    }
    let (module, branch) =
        (Module { name: Some(name.clone()), ..project.module(&path, None) }, flags.value("--branch"));
    module.check_path()?;
    if module.layout().is_some() {
        module.head().ok_or_else(|| fatal!("'{path}' does not have a commit checked out"))?;
        say!("Adding existing repo at '", path, "' to the index\n")?;
    } else if command::path(&path).exists() {
        return Err(fatal!("'{path}' already exists and is not a valid git repo"));
    } else {
        match project.git_dir(&module)?.exists() {
            true if is_forced => say!("Reactivating local git directory for submodule '", name, "'\n")?,
            true => {
                return Err(fatal!(
                    "A git directory for '{name}' is found locally.\nTo reuse it instead of cloning again from\n  {url}\n\
                     use the '--force' option. Otherwise choose another name with the '--name' option."
                ));
            }
            false => {}
        }
        clone(project, flags, &module, &url)?;
        let mut checkout = module.git(["checkout", "--no-recurse-submodules", "-f", "-q"]);
        checkout.args(
            branch.iter().flat_map(|branch| ["-B".into(), branch.to_string(), format!("origin/{branch}")]),
        );
        child::run(&mut checkout).map_err(|_| fatal!("unable to checkout submodule '{path}'"))?;
    }
    let (mut listed, mut config) = (Editor::open(FILE.as_ref())?, repo.edit_config()?);
    for (setting, value) in [("path", Some(&path)), ("url", Some(given)), ("branch", branch)] {
        value.map(|value| listed.set(key(name, setting), value)).transpose()?;
    }
    config.set(key(name, "url"), url)?;
    if repo.config.string("submodule.active").is_none() || !project.is_active(&module)? {
        config.set(key(name, "active"), "true")?;
    }
    listed.save().and_then(|()| config.save())?;
    let mut add =
        child::git(["--literal-pathspecs", "add", "--no-warn-embedded-repo", "--force", "--", FILE]);
    child::run(add.arg(command::path(&path))).map_err(|_| fatal!("Failed to add submodule '{path}'"))
}

pub fn init(project: &Project, patterns: &[BString]) -> Result<()> {
    let (repo, only_active) =
        (&project.repo, patterns.is_empty() && project.repo.config.string("submodule.active").is_some());
    for module in project.modules(patterns)? {
        let is_active = project.is_active(&module)?;
        if only_active && !is_active {
            continue;
        }
        let unknown = || fatal!("No url found for submodule path '{}' in .gitmodules", module.shown);
        let (name, mut config) = (module.name.as_ref().ok_or_else(unknown)?, repo.edit_config()?);
        if !is_active {
            config.set(key(name, "active"), "true")?;
        }
        if repo.config.string(key(name, "url")).is_none() {
            let url = project.resolve_url(project.listed.string(key(name, "url")).ok_or_else(unknown)?)?;
            config.set(key(name, "url"), &url)?;
            if !project.is_quiet {
                report::note(format_args!(
                    "Submodule '{name}' ({url}) registered for path '{}'",
                    module.shown
                ));
            }
        }
        if let (None, Some(way)) = (repo.config.string(key(name, "update")), listed_way(project, name)?) {
            config.set(key(name, "update"), way)?;
        }
        config.save()?;
    }
    Ok(())
}

/// How `.gitmodules` would have a submodule updated. It may not name a command.
fn listed_way<'a>(project: &'a Project, name: &BString) -> Result<Option<&'a [u8]>> {
    match project.listed.string(key(name, "update")).map(|way| way.as_bytes()) {
        way @ (None | Some(b"checkout" | b"rebase" | b"merge" | b"none")) => Ok(way),
        Some(_) => Err(fatal!("invalid value for 'submodule.{name}.update'")),
    }
}

pub fn update(project: &Project, flags: &Flags, patterns: &[BString]) -> Result<u8> {
    let (chosen, mut ready) =
        (["rebase", "merge", "checkout"].into_iter().find(|way| flags.has(&format!("--{way}"))), Vec::new());
    for module in project.modules(patterns)? {
        let (Some(name), true) = (&module.name, project.is_active(&module)?) else {
            if !patterns.is_empty() {
                report::note(format_args!(
                    "Submodule path '{}' not initialized\nMaybe you want to use 'update --init'?",
                    module.shown
                ));
            }
            continue;
        };
        let configured = project.repo.config.string(key(name, "update")).map(|way| way.as_bytes());
        let mut way =
            chosen.map(str::as_bytes).or(configured).or(listed_way(project, name)?).unwrap_or(b"checkout");
        let Some(id) = module.id.filter(|_| way != b"none") else {
            report::note(if module.id.is_some() {
                format!("Skipping submodule '{}'", module.shown)
            } else {
                format!("Skipping unmerged submodule {}", module.shown)
            });
            continue;
        };
        module.check_path()?;
        let is_new = !Layout::is_nested(&module.path);
        if is_new {
            let url = project
                .setting(&module, "url")
                .ok_or_else(|| fatal!("cannot clone submodule '{name}' without a URL"))?;
            let url = if project.repo.config.string(key(name, "url")).is_some() {
                url.into()
            } else {
                project.resolve_url(url)?
            };
            clone(project, flags, &module, &url).map_err(|error| {
                error.report();
                Error::plain(format!("Failed to clone '{}'", module.path), 1)
            })?;
            way = if way.starts_with(b"!") { way } else { b"checkout" };
        }
        ready.push((module, id, way, is_new));
    }
    let mut status = 0;
    for (module, id, way, is_new) in ready {
        let id = if flags.has("--remote") { remote_tip(project, flags, &module)? } else { id };
        if (is_new || flags.has("--force") || module.head() != Some(id))
            && !move_to(project, flags, &module, id, way, is_new)?
        {
            status = 1;
        } else if flags.has("--recursive") {
            project.recurse(&module, &[vec!["update".into()], flags.all()].concat())?;
        }
    }
    Ok(status)
}

fn layout_of(module: &Module) -> Result<Layout> {
    module
        .layout()
        .ok_or_else(|| fatal!("Unable to find current revision in submodule path '{}'", module.shown))
}

fn fetch(project: &Project, flags: &Flags, module: &Module, words: &[String]) -> Result<bool> {
    let mut fetch = module.git([vec!["fetch".into()], flags.words(&["--depth"])].concat());
    Ok(child::status(fetch.args(project.is_quiet.then_some("--quiet")).args(words))? == 0)
}

/// The commit of the branch that `module` follows.
fn remote_tip(project: &Project, flags: &Flags, module: &Module) -> Result<ObjectId> {
    let (layout, head) = (layout_of(module)?, project.repo.refs.head()?);
    let branch = match project.setting(module, "branch") {
        Some(branch) if branch == "." => head.short_name().ok_or_else(|| {
            fatal!("Submodule ({}) branch configured to inherit branch from superproject, but the superproject is not on any branch", module.path)
        })?,
        branch => branch.unwrap_or("HEAD".into()),
    };
    if !flags.has("--no-fetch") && !fetch(project, flags, module, &[])? {
        return Err(fatal!("Unable to fetch in submodule path '{}'", module.path));
    }
    let name = format!("refs/remotes/{}/{branch}", module::default_remote(&layout)?);
    Refs::new(&layout)
        .resolve(name.as_bytes())?
        .ok_or_else(|| fatal!("Unable to find {name} revision in submodule path '{}'", module.path))
}

/// Returns whether it worked. Only after a checkout that failed do the other submodules follow.
fn move_to(
    project: &Project,
    flags: &Flags,
    module: &Module,
    id: ObjectId,
    way: &[u8],
    is_new: bool,
) -> Result<bool> {
    let (layout, shown) = (layout_of(module)?, &module.shown);
    let has_it = || Objects::open(&layout.common_dir)?.contains(id);
    if !flags.has("--no-fetch") && !has_it()? {
        fetch(project, flags, module, &[])?;
        if !has_it()?
            && !fetch(
                project,
                flags,
                module,
                &[module::default_remote(&layout)?.to_string(), id.to_string()],
            )?
        {
            return Err(fatal!(
                "Fetched in submodule path '{shown}', but it did not contain {id}. Direct fetching of that commit failed."
            ));
        }
    }
    let quiet = project.is_quiet.then_some("--quiet");
    let (mut command, done) = match way {
        b"checkout" => (
            module
                .git(["checkout", "-q"].into_iter().chain((is_new || flags.has("--force")).then_some("-f"))),
            format!("checked out '{id}'"),
        ),
        b"rebase" => (module.git(["rebase"].into_iter().chain(quiet)), format!("rebased into '{id}'")),
        b"merge" => (module.git(["merge"].into_iter().chain(quiet)), format!("merged in '{id}'")),
        [b'!', script @ ..] => {
            let mut shell = process::shell(script);
            process::leave_repository(&mut shell).current_dir(command::path(&module.path));
            (shell, format!("'{} {id}'", script.as_bstr()))
        }
        _ => {
            return Err(fatal!(
                "Invalid update mode '{}' configured for submodule path '{shown}'",
                way.as_bstr()
            ));
        }
    };
    if child::status(command.arg(id.to_string()).stdin(Stdio::null()))? == 0 {
        return if project.is_quiet {
            Ok(true)
        } else {
            say!("Submodule path '", shown, "': ", done, "\n").map(|()| true)
        };
    }
    let failure = match way {
        [b'!', script @ ..] => {
            fatal!("Execution of '{} {id}' failed in submodule path '{shown}'", script.as_bstr())
        }
        _ => fatal!("Unable to {} '{id}' in submodule path '{shown}'", way.as_bstr()),
    };
    if way != b"checkout" {
        return Err(failure);
    }
    failure.report();
    Ok(false)
}

/// Empties the directory of `module`, and forgets its settings. Its repository is kept.
pub fn deinit(project: &Project, module: &Module, is_forced: bool) -> Result<()> {
    let (Some(name), path, shown) = (&module.name, command::path(&module.path), &module.shown) else {
        return Ok(());
    };
    module.check_path()?;
    if path.is_dir() {
        if module.layout().is_some() && !is_forced {
            if child::status(child::git(["--literal-pathspecs", "rm", "-qn", "--"]).arg(path))? != 0 {
                return Err(fatal!(
                    "Submodule work tree '{shown}' contains local modifications; use '-f' to discard them"
                ));
            }
        } else if !is_forced && !crate::is_vacant(path) {
            return Err(fatal!(
                "Submodule work tree '{shown}' has files but no repository; use '-f' to discard them"
            ));
        }
        if module.layout().is_some() {
            project.absorb(module)?;
            project.recurse(module, &["absorbgitdirs".into()])?;
        }
        fs::remove_dir_all(path).context(|| format!("Could not remove submodule work tree '{shown}'"))?;
        (!project.is_quiet).then(|| say!("Cleared directory '", shown, "'\n")).transpose()?;
    }
    fs::create_dir_all(path)?;
    if let Some(kept) = Some(project.git_dir(module)?).filter(|path| path.join("config").exists()) {
        git_repo::submodule::disconnect(&kept)?;
    }
    let mut config = project.repo.edit_config()?;
    if config.rename_section(&[b"submodule.", &name[..]].concat(), None)? && !project.is_quiet {
        let url = project.listed.string(key(name, "url")).unwrap_or_default();
        say!("Submodule '", name, "' (", url, ") unregistered for path '", shown, "'\n")?;
    }
    config.save()
}
