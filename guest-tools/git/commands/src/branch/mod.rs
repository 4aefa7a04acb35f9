//! `git branch`.

mod list;
mod submodules;

use git_history::Ancestry;
use git_repo::config::Key;
use git_repo::refs::{self, Expect, HEADS, REMOTES, Target};
use git_repo::{Args, BString, ByteSlice, Error, NULL_ID, ObjectId, Repo, Result, fatal, report};

use crate::shared::branches::{self, Track, Upstream};
use crate::shared::columns::Columns;
use crate::shared::listing::Listing;
use crate::shared::listing_help;
use crate::shared::message::{self, Cleanup};
use crate::shared::{editor, misuse, revision, say};

pub const USAGE: &str = concat!(
    "\
List, create, rename and delete branches

usage: git branch [-r | -a] [-v | -vv] [<options>] [--list <pattern>...]
   or: git branch --show-current
   or: git branch [-f] [-t | --track[=(direct|inherit)] | --no-track] <branch> [<start-point>]
   or: git branch (-m | -M | -c | -C) [<old>] <new>
   or: git branch (-d | -D) [-r] <branch>...
   or: git branch (-u <upstream> | --set-upstream-to=<upstream> | --unset-upstream) [<branch>]

    -q, --quiet, --abbrev[=<n>], --no-abbrev, --create-reflog, --edit-description, --recurse-submodules

Also: --verbose, --remotes, --all, --delete, --move, --copy
",
    listing_help!()
);

#[derive(PartialEq)]
enum Action {
    List,
    ShowCurrent,
    Delete,
    Rename,
    Copy,
    SetUpstream(BString),
    UnsetUpstream,
    EditDescription,
}

#[derive(Default)]
struct Options {
    action: Option<Action>,
    force: bool,
    quiet: bool,
    starts_log: bool,
    recurses: bool,
    remotes: bool,
    all: bool,
    verbosity: u8,
    abbreviation: Option<usize>,
    track: Track,
    listing: Listing,
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open()?;
    let options = Options::parse(repo, &mut args)?;
    let mut policies = repo.config.all("branch.autoSetupRebase").map(|setting| setting.text().as_bytes());
    if policies.any(|policy| !matches!(policy, b"never" | b"local" | b"remote" | b"always")) {
        return Err(fatal!("malformed value for branch.autosetuprebase"));
    }
    let head = repo.refs.head()?;
    let current = |problem: &str| head.short_name().map(BString::from).ok_or_else(|| fatal!("{problem}"));
    let named = |name: &BString| revision::branch_name(repo, name);
    match (&options.action, args.operands()) {
        (Some(Action::List), patterns) | (None, patterns @ []) => list::print(repo, &options, patterns)?,
        (None, patterns) if options.listing.filters() => list::print(repo, &options, patterns)?,
        (Some(_), _) if options.listing.filters() => return Err(misuse(USAGE)),
        (Some(Action::ShowCurrent), []) => head.short_name().map_or(Ok(()), |name| say!(name, "\n"))?,
        (Some(Action::Delete | Action::Rename | Action::Copy), []) => {
            return Err(fatal!("branch name required"));
        }
        (Some(Action::Delete), names) => return options.delete_all(repo, names),
        (Some(action @ (Action::Rename | Action::Copy)), [old @ .., new]) if old.len() < 2 => {
            let verb = if *action == Action::Copy { "copy" } else { "rename" };
            let detached = format!("cannot {verb} the current branch while not on any");
            options.rename(repo, &old.first().map_or_else(|| current(&detached), named)?, new)?;
        }
        (Some(Action::SetUpstream(upstream)), names @ ([] | [_])) => {
            let detached =
                format!("could not set upstream of HEAD to {upstream} when it does not point to any branch");
            options.set_upstream(
                repo,
                &names.first().map_or_else(|| current(&detached), named)?,
                upstream,
            )?;
        }
        (Some(Action::UnsetUpstream), names @ ([] | [_])) => {
            let detached = "could not unset upstream of HEAD when it does not point to any branch";
            unset_upstream(repo, &names.first().map_or_else(|| current(detached), named)?)?;
        }
        (Some(Action::EditDescription), names @ ([] | [_])) => {
            edit_description(
                repo,
                &names.first().map_or_else(|| current("cannot give description to detached HEAD"), named)?,
            )?;
        }
        (Some(Action::SetUpstream(_)), _) => return Err(fatal!("too many arguments to set new upstream")),
        (Some(Action::UnsetUpstream), _) => return Err(fatal!("too many arguments to unset upstream")),
        (Some(Action::Rename), _) => return Err(fatal!("too many arguments for a rename operation")),
        (Some(Action::Copy), _) => return Err(fatal!("too many branches for a copy operation")),
        (None, _) if options.all || options.remotes => {
            return Err(fatal!(
                "the -a, and -r, options to 'git branch' do not take a branch name.\n\
                 Did you mean to use: -a|-r --list <pattern>?"
            ));
        }
        (None, [name]) => {
            options.create(repo, &named(name)?, &head.short_name().unwrap_or("HEAD".into()).into())?
        }
        (None, [name, start]) => options.create(repo, &named(name)?, start)?,
        _ => return Err(misuse(USAGE)),
    }
    Ok(0)
}

impl Options {
    fn parse(repo: &Repo, args: &mut Args) -> Result<Self> {
        let (mut options, mut declines) = (Self::default(), false);
        options.listing.columns = Columns::configured(&repo.config, "branch")?;
        while let Some(flag) = args.next_flag()? {
            options.force |= matches!(flag.as_str(), "-D" | "-M" | "-C");
            let action = match flag.as_str() {
                "-l" | "--list" => Action::List,
                "--show-current" => Action::ShowCurrent,
                "-d" | "-D" | "--delete" => Action::Delete,
                "-m" | "-M" | "--move" => Action::Rename,
                "-c" | "-C" | "--copy" => Action::Copy,
                "-u" | "--set-upstream-to" => Action::SetUpstream(args.value()?),
                "--unset-upstream" => Action::UnsetUpstream,
                "--edit-description" => Action::EditDescription,
                "--recurse-submodules" | "--no-recurse-submodules" => {
                    options.recurses = flag == "--recurse-submodules";
                    declines = !options.recurses;
                    continue;
                }
                _ => {
                    options.take(&flag, args)?;
                    continue;
                }
            };
            if options.action.as_ref().is_some_and(|other| *other != action) {
                return Err(misuse(USAGE));
            }
            options.action = Some(action);
        }
        let propagates = repo.config.flag("submodule.propagateBranches", false)?;
        if options.recurses && !propagates {
            return Err(fatal!(
                "branch with --recurse-submodules can only be used if submodule.propagateBranches is enabled"
            ));
        } else if options.recurses && options.action.is_some() {
            return Err(fatal!("--recurse-submodules can only be used to create branches"));
        }
        options.recurses |= propagates && !declines && repo.config.flag("submodule.recurse", false)?;
        if options.verbosity > 0 && options.listing.columns.is_explicit {
            return Err(crate::shared::incompatible("--column", "--verbose"));
        }
        options.listing.columns.is_on &= options.verbosity == 0;
        Ok(options)
    }

    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "-f" | "--force" => self.force = true,
            "-q" | "--quiet" => self.quiet = true,
            "-r" | "--remotes" => self.remotes = true,
            "-a" | "--all" => self.all = true,
            "-v" | "--verbose" => self.verbosity = self.verbosity.saturating_add(1),
            "--abbrev" => {
                self.abbreviation =
                    args.optional_number()?.map(|length| if length == 0 { usize::MAX } else { length })
            }
            "--no-abbrev" => self.abbreviation = Some(usize::MAX),
            "-t" | "--track" => self.track = Track::parse(args.optional_value())?,
            "--no-track" => self.track = Track::Never,
            "--create-reflog" => self.starts_log = true,
            _ => self.listing.take(flag, args)?,
        }
        Ok(())
    }

    fn create(&self, repo: &Repo, short: &BString, start: &BString) -> Result<()> {
        let name = branches::free_name(repo, short, self.force)?;
        let id = revision::start_point(repo, start)?
            .ok_or_else(|| fatal!("not a valid object name: '{start}'"))?;
        let upstream = Upstream::for_new(repo, short, start, self.track)?;
        let inner = if self.recurses { submodules::gather(repo, id, short, self.force)? } else { Vec::new() };
        let origin = git_history::revision::references(repo, start)?.into_iter().next();
        let origin = origin.map(|(full, _)| repo.refs.follow(&full)).transpose()?.map(|(full, _)| full);
        branches::create(repo, &name, id, start, self.starts_log)?;
        inner.iter().try_for_each(|target| target.create(self, short, start, origin.as_ref()))?;
        upstream.map_or(Ok(()), |upstream| upstream.assign(repo, short, self.quiet))
    }

    fn delete_all(&self, repo: &Repo, names: &[BString]) -> Result<u8> {
        if self.all {
            return Err(fatal!("cannot use -a with -d"));
        }
        let delete = |name: &BString| self.delete(repo, &revision::branch_name(repo, name)?);
        Ok(names
            .iter()
            .map(|name| delete(name).map_or_else(|error| error.report(), |()| 0))
            .max()
            .unwrap_or(0))
    }

    fn delete(&self, repo: &Repo, short: &BString) -> Result<()> {
        let (name, kind) = match self.remotes {
            true => (refs::qualify(REMOTES, short), "remote-tracking branch"),
            false => (refs::qualify(HEADS, short), "branch"),
        };
        if let Some(checkout) = branches::checkout_of(repo, &name)? {
            let path = checkout.path.display();
            return Err(Error::failure(format_args!(
                "cannot delete branch '{short}' used by worktree at '{path}'"
            )));
        }
        let (was, expect) = match repo
            .refs
            .read_misnamed(&name)
            .unwrap_or_else(|_| Some(Target::Symbolic("broken".into())))
        {
            Some(Target::Direct(_)) if !refs::is_valid_name(&name) => ("broken".into(), Expect::Any),
            None => return Err(Error::failure(format_args!("{kind} '{short}' not found"))),
            Some(Target::Symbolic(target)) => (target, Expect::Any),
            Some(Target::Direct(id)) if self.force || self.remotes || is_merged(repo, short, id)? => {
                (repo.abbreviate(id)?.into(), Expect::Value(Some(id)))
            }
            Some(Target::Direct(_)) => {
                report::error(format_args!("the branch '{short}' is not fully merged"));
                let advice = format!("If you are sure you want to delete it, run 'git branch -D {short}'");
                repo.config.advise("forceDeleteBranch", advice);
                return Err(Error::silent(1));
            }
        };
        repo.delete_ref(&name, expect)?;
        if !self.remotes && !settings_of(repo, short).is_empty() {
            let mut config = repo.edit_config()?;
            config.rename_section(&section(short), None)?;
            config.save()?;
        }
        if self.quiet { Ok(()) } else { say!("Deleted ", kind, " ", short, " (was ", was, ").\n") }
    }

    fn rename(&self, repo: &Repo, old_short: &BString, new_short: &BString) -> Result<()> {
        let (old, copies) = (refs::qualify(HEADS, old_short), self.action == Some(Action::Copy));
        let mut checkouts = branches::checkouts(repo)?;
        checkouts.retain(|checkout| checkout.branch == old && !copies);
        let id = repo.refs.resolve(&old)?;
        if matches!(repo.refs.read(&old)?, Some(Target::Symbolic(_))) {
            return Err(fatal!("refname {old} is a symbolic ref, which cannot be renamed or copied"));
        }
        if id.is_none() && checkouts.is_empty() {
            return Err(fatal!("no branch named '{old_short}'"));
        }
        if let Some((activity, path)) =
            checkouts.iter().find_map(|it| Some((it.activity?, it.path.display())))
        {
            return Err(fatal!("branch {old} is being {activity} at {path}"));
        }
        let new = if old_short == new_short {
            old.clone()
        } else {
            branches::free_name(repo, new_short, self.force)?
        };
        let reason = format!("Branch: {} {old} to {new}", if copies { "copied" } else { "renamed" });
        let _deferral = git_repo::signals::defer();
        if checkouts.iter().any(|checkout| checkout.git_dir == repo.git_dir) {
            repo.refs.check_unlocked([&b"HEAD"[..]])?;
        }
        if let Some(id) = id {
            repo.refs.hand_over(&old, &new, copies)?;
            repo.log_ref(&new, Some(id), id, reason.as_bytes())?;
        }
        for checkout in checkouts {
            if checkout.git_dir == repo.git_dir {
                id.map(|id| repo.log_ref(b"HEAD", Some(id), NULL_ID, reason.as_bytes())).transpose()?;
                repo.set_ref(b"HEAD", &Target::Symbolic(new.clone()), Some(reason.as_bytes()))?;
            } else {
                git_repo::files::Lock::take(&checkout.git_dir.join("HEAD"))?
                    .commit(&[b"ref: ", &new[..], b"\n"].concat())?;
            }
        }
        let settings = settings_of(repo, old_short);
        if settings.is_empty() || old == new {
            return Ok(());
        }
        let mut config = repo.edit_config()?;
        if copies {
            settings
                .iter()
                .try_for_each(|(name, value)| config.set([&section(new_short), *name].concat(), value))?;
        } else {
            config.rename_section(&section(old_short), Some(&section(new_short)))?;
        }
        config.save()
    }

    fn set_upstream(&self, repo: &Repo, short: &BString, upstream: &BString) -> Result<()> {
        if repo.refs.resolve(&refs::qualify(HEADS, short))?.is_none() {
            return Err(fatal!("branch '{short}' does not exist"));
        }
        if revision::resolve(repo, upstream)?.is_none() {
            return Err(fatal!("the requested upstream branch '{upstream}' does not exist"));
        }
        Upstream::named(repo, upstream)?
            .ok_or_else(|| Upstream::not_a_branch(upstream))?
            .assign(repo, short, self.quiet)
    }
}

fn section(short: &[u8]) -> Vec<u8> {
    [b"branch.", short].concat()
}

/// The settings of a branch: each name, with its dot, and its value.
fn settings_of<'a>(repo: &'a Repo, short: &[u8]) -> Vec<(&'a [u8], &'a [u8])> {
    let own = repo.config.settings.iter().filter_map(|setting| {
        let name = setting
            .key
            .strip_prefix(section(short).as_slice())
            .filter(|name| name.rfind_byte(b'.') == Some(0))?;
        Some((name, setting.text().as_bytes()))
    });
    own.collect()
}

fn edit_description(repo: &Repo, short: &BString) -> Result<()> {
    if repo.refs.resolve(&refs::qualify(HEADS, short))?.is_none() {
        return Err(Error::failure(format_args!("no branch named '{short}'")));
    }
    let (key, path) =
        ([section(short).as_slice(), b".description"].concat(), repo.git_dir.join("EDIT_DESCRIPTION"));
    let guidance = format!("Describe the branch {short} above. Comment lines are dropped.");
    let old = repo.config.string(&key).unwrap_or_default().trim_ascii_end();
    std::fs::write(&path, [old, b"\n", &message::commented(repo, guidance.as_bytes())].concat())?;
    editor::edit(repo, &path)?;
    let (text, mut config) = (Cleanup::Strip.apply(repo, &std::fs::read(&path)?), repo.edit_config()?);
    if text.is_empty() { config.unset(&Key::parse(&key)?, &|_| true) } else { config.set(key, text) }?;
    config.save()
}

fn unset_upstream(repo: &Repo, short: &BString) -> Result<()> {
    if !settings_of(repo, short).iter().any(|(name, _)| name == b".merge") {
        return Err(fatal!("branch '{short}' has no upstream information"));
    }
    let mut config = repo.edit_config()?;
    branches::forget_upstream(&mut config, short)?;
    config.save()
}

/// Whether the branch's upstream, or failing one `HEAD`, has the commit `id`.
fn is_merged(repo: &Repo, short: &BString, id: ObjectId) -> Result<bool> {
    let has = |name: &[u8]| {
        revision::commit(repo, name)?.map(|tip| Ancestry::new(repo).is_ancestor(id, tip)).transpose()
    };
    let in_head = has(b"HEAD")?.unwrap_or(false);
    let Some(upstream) = repo.upstream(short) else { return Ok(in_head) };
    let is_merged = has(&upstream)?.unwrap_or(in_head);
    match (is_merged, in_head) {
        (true, false) => report::warning(format_args!(
            "deleting branch '{short}' that has been merged to\n         '{upstream}', but not yet merged to HEAD"
        )),
        (false, true) => report::warning(format_args!(
            "not deleting branch '{short}' that is not yet merged to\n         '{upstream}', even though it is merged to HEAD"
        )),
        _ => {}
    }
    Ok(is_merged)
}
