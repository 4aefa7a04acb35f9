//! `git commit`.

mod contents;
mod draft;
mod options;

use std::collections::HashSet;

use git_history::date;
use git_history::{Ancestry, Queue};
use git_repo::refs::Expect;
use git_repo::{Args, BString, ByteSlice, Commit, EMPTY_TREE, Error, Head, Kind, ObjectId, Pathspec};
use git_repo::{Repo, Result, Role, Signature, fatal, signals};

use self::contents::Contents;
use self::draft::Draft;
use self::options::{Fixup, Options};
use crate::shared::autostash::Autostash;
use crate::shared::operation::{self, Operations};
use crate::shared::state::State;
use crate::shared::{child, hooks, incompatible, revision, summary};
use crate::status::Report;

pub const USAGE: &str = "\
Record what is staged

usage: git commit [<options>] [--] [<pathspec>...]

    -a, --all, -i, --include, -o, --only, --amend, --allow-empty    what to record
    -m <message>, -F <file>, -C <commit>, -c <commit>, -t <template>
    --fixup=[(amend|reword):]<commit>, --squash=<commit>
    -e, --edit, --no-edit, --cleanup=<mode>, --allow-empty-message, -s, --signoff, --trailer <key>:<value>
    --author=<author>, --date=<date>, --reset-author
    -n, --no-verify, --no-post-rewrite, --no-gpg-sign, --no-status, -q, --quiet, -v, --verbose
    --dry-run, --short, --porcelain, --long, --branch, -z, -u[<mode>]
    --pathspec-from-file=<file>, --pathspec-file-nul

Also: --file, --message, --reedit-message, --reuse-message, --template, --status, --ahead-behind, --null,
    --untracked-files, --verify
";

const EMPTY_AMEND: &str = "\
You asked to amend the most recent commit, but doing so would make
it empty. You can repeat your command with --allow-empty, or you can
remove the commit entirely with \"git reset HEAD^\".";

const EMPTY_PICK: &str = "\
The previous cherry-pick is now empty, possibly due to conflict resolution.
If you wish to commit it anyway, use:

    git commit --allow-empty
";

/// Where a new commit goes in the history.
struct Place {
    head: Head,
    parents: Vec<ObjectId>,
    /// The tree of the first parent.
    base: Option<ObjectId>,
    /// The commit that supplies the author, and perhaps its message.
    model: Option<Commit>,
    /// The operation that the commit concludes.
    concluding: Option<&'static str>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open_work_tree()?;
    let mut options = Options::parse(&mut args, &repo.config)?;
    let paths = options.list.or(repo, args.operands())?;
    options.allow_empty |= options.fixup.as_ref().is_some_and(|(kind, _)| *kind != Fixup::Contents);
    check(repo, &options, &paths)?;
    options.only |= matches!(options.fixup, Some((Fixup::Message, _)));
    let options = &options;
    let place = Place::find(repo, options)?;
    let mut draft = Draft::new(repo, options, place.model.as_ref())?;
    if !draft.is_edited {
        // This tells the hooks that nobody will look at the message.
        git_repo::process::set_variable("GIT_EDITOR", b":");
    }
    let mut contents =
        Contents::prepare(repo, options, &Pathspec::from_anywhere(repo, &paths)?, place.concluding)?;
    if options.dry_run {
        let report = place.report(repo, options, &contents)?;
        return report.print().map(|()| (!report.is_committable()).into());
    }
    contents.require_merged(repo)?;
    let author = author(repo, options, place.model.as_ref())?;
    let is_empty = repo.objects.write_tree(&contents.index().files())? == place.base.unwrap_or(EMPTY_TREE);
    if !options.no_verify {
        contents.run_hook(repo, "pre-commit", &[])?;
    }
    let committer = Signature::current(Role::Committer, &repo.config)?;

    if is_empty && !options.allow_empty && place.parents.len() < 2 && place.concluding != Some("merge") {
        place.report(repo, options, &contents)?.print()?;
        let advice = match place.concluding {
            _ if options.amend => EMPTY_AMEND.into(),
            Some(operation) => format!("{EMPTY_PICK}\nOtherwise, please use 'git {operation} --skip'"),
            None => String::new(),
        };
        return Err(Error::plain(advice, 1));
    }
    draft.add_trailers(repo, options, &committer)?;
    let shows_date = options.date.is_some() || (place.model.is_some() && !options.reset_author);
    if draft.is_edited && options.shows_status {
        let mut report = place.report(repo, options, &contents)?;
        (report.has_hints, report.is_coloured) = (false, false);
        let credits = (
            Some(&author).filter(|_| author.identity() != committer.identity()),
            shows_date.then_some(author.time),
        );
        let concluding = place.concluding.map(|what| if what == "rebase" { "cherry-pick" } else { what });
        draft.add_guidance(repo, options, &report, concluding, credits)?;
    }
    draft.prepare(repo, &mut contents)?;
    let message = draft.finish(repo, options, &mut contents)?;

    let tree = repo.objects.write_tree(&contents.index().files())?;
    let id = repo.objects.write_commit(tree, &place.parents, [&author, &committer], &message)?;
    let reason = place.reflog_message(options, &message);
    let deferral = signals::defer();
    contents.commit(repo, || repo.update_ref(b"HEAD", id, Expect::Value(place.head.id), &reason))?;
    // `rerere` still needs its list.
    let reuses_resolutions = operation::reuses_resolutions(repo)?;
    let pending = State::top(repo).read("MERGE_RR")?.filter(|_| reuses_resolutions);
    operation::forget(repo)?;
    drop(deferral);
    if let Some(pending) = pending {
        State::top(repo).write("MERGE_RR", pending)?;
        child::status(&mut child::git(["rerere"]))?;
    }
    hooks::notify(repo, "post-commit", &[], b"");
    if let Some(old) = place.head.id.filter(|_| options.amend && !options.no_post_rewrite) {
        git_rewrite::announce_rewrites(repo, "amend", format!("{old} {id}\n").as_bytes())?;
    }
    if !options.quiet {
        summary::print_commit(repo, id, place.head.id.is_none(), shows_date)?;
    }
    Autostash::of_merge(repo).apply().map(|()| 0)
}

fn check(repo: &Repo, options: &Options, paths: &[BString]) -> Result<()> {
    if options.all && (options.include || options.only) {
        return Err(incompatible(if options.include { "-i/--include" } else { "-o/--only" }, "-a/--all"));
    }
    if options.include && options.only {
        return Err(incompatible("-i/--include", "-o/--only"));
    }
    if options.squash.is_some() && options.fixup.is_some() {
        return Err(incompatible("--squash", "--fixup"));
    }
    if matches!(options.fixup, Some((Fixup::Message, _))) {
        if let Some(path) = paths.first() {
            return Err(fatal!("reword option of '--fixup' and path '{path}' cannot be used together"));
        }
        if options.all || options.include || options.only {
            let others = "--patch/--interactive/--all/--include/--only";
            return Err(fatal!("reword option of '--fixup' and '{others}' cannot be used together"));
        }
    }
    if options.reset_author && options.author.is_some() {
        return Err(incompatible("--reset-author", "--author"));
    }
    if !options.no_sign && repo.config.flag("commit.gpgSign", false)? {
        return Err(Error::unsupported(
            "signing, which commit.gpgSign asks for and --no-gpg-sign turns off,",
        ));
    }
    match paths.first() {
        Some(path) if options.all => Err(fatal!("paths '{path} ...' with -a does not make sense")),
        None if options.include || (options.only && !options.amend && !options.allow_empty) => {
            Err(fatal!("No paths with --include/--only does not make sense."))
        }
        _ => Ok(()),
    }
}

impl Place {
    fn find(repo: &Repo, options: &Options) -> Result<Self> {
        let (head, operations) = (repo.refs.head()?, Operations::read(repo)?);
        let mut concluding = operations.concluded_by_commit();
        if operations.rebase.is_some()
            && operations.picking.is_some()
            && operations.picking == repo.refs.resolve(b"REBASE_HEAD")?
        {
            concluding = Some("rebase");
        }
        let parents = match (options.amend, head.id, concluding) {
            (true, None, _) => return Err(fatal!("You have nothing to amend.")),
            (true, _, Some(what)) => {
                return Err(fatal!("You are in the middle of a {what} -- cannot amend."));
            }
            (true, Some(id), _) if repo.objects.shallow().contains(&id) => {
                return Err(Error::unsupported("amending a commit whose parents a shallow clone left out"));
            }
            (true, Some(id), _) => repo.objects.commit(id)?.parents,
            (false, id, _) => {
                let mut parents = Vec::from_iter(id);
                for &id in &operations.merging {
                    parents.push(repo.objects.peel_tags(id)?.0);
                }
                let keeps_all = State::top(repo).read("MERGE_MODE")?.is_some_and(|mode| mode == "no-ff");
                if keeps_all { parents } else { Ancestry::new(repo).independent(&parents)? }
            }
        };
        let model = match &options.reuse {
            Some(name) => Some(
                revision::commit(repo, name)?.ok_or_else(|| fatal!("could not lookup commit '{name}'"))?,
            ),
            None => head.id.filter(|_| options.amend).or(operations.picking),
        };
        if options.reset_author && model.is_none() {
            return Err(fatal!("--reset-author can be used only with -C, -c or --amend."));
        }
        let base = parents.first().map(|&id| repo.objects.commit(id)).transpose()?.map(|parent| parent.tree);
        Ok(Self {
            head,
            parents,
            base,
            model: model.map(|id| repo.objects.commit(id)).transpose()?,
            concluding,
        })
    }

    fn report<'a>(&self, repo: &'a Repo, options: &'a Options, contents: &'a Contents) -> Result<Report<'a>> {
        let mut report =
            Report::gather(repo, &options.status, contents.index(), self.base, &Pathspec::default())?;
        (report.is_for_commit, report.is_for_amend) = (true, options.amend);
        Ok(report)
    }

    fn reflog_message(&self, options: &Options, message: &[u8]) -> Vec<u8> {
        let kind = self.concluding.or(options.amend.then_some("amend")).or(self
            .head
            .id
            .is_none()
            .then_some("initial"));
        let action = git_repo::process::variable("GIT_REFLOG_ACTION")
            .unwrap_or_else(|| kind.map_or("commit".into(), |kind| format!("commit ({kind})").into()));
        [action.as_slice(), b": ", message.lines().next().unwrap_or_default()].concat()
    }
}

fn author(repo: &Repo, options: &Options, model: Option<&Commit>) -> Result<Signature> {
    let inherited = model.filter(|_| !options.reset_author).map(|model| model.author.clone());
    let mut author = match (&options.author, inherited) {
        (None, Some(inherited)) => inherited,
        (None, None) => Signature::current(Role::Author, &repo.config)?,
        (Some(given), inherited) => {
            let person =
                if given.contains(&b'>') { Signature::parse(given) } else { find_author(repo, given)? };
            Signature::new(
                &person.name,
                &person.email,
                inherited.map_or_else(|| Role::Author.time(), |old| Ok(old.time))?,
            )?
        }
    };
    if let Some(text) = &options.date {
        let (spelled, now) = (text.to_str_lossy(), git_repo::now());
        let loose = || date::parse_loose(&spelled, now).map(|seconds| git_repo::Time { seconds, ..now });
        let time = date::parse_exact(&spelled).or_else(loose).filter(|time| time.seconds >= 0);
        author.time = time.ok_or_else(|| fatal!("invalid date format: {text}"))?;
    }
    Ok(author)
}

/// The latest author in the history whose name or address holds `pattern`.
fn find_author(repo: &Repo, pattern: &BString) -> Result<Signature> {
    let (ancestry, mut queue, mut seen) = (Ancestry::new(repo), Queue::default(), HashSet::new());
    let mut next = Vec::from_iter(repo.refs.head()?.id);
    for (_, id) in repo.refs.list("refs/")? {
        next.extend(repo.objects.peel(id, Kind::Commit)?);
    }
    loop {
        for id in next.into_iter().filter(|&id| seen.insert(id)) {
            queue.push(id, ancestry.node(id)?.time);
        }
        let unknown = || fatal!("--author '{pattern}' is not 'Name <email>' and matches no existing author");
        let commit = repo.objects.commit(queue.pop().ok_or_else(unknown)?)?;
        if commit.author.identity().to_ascii_lowercase().contains_str(pattern.to_ascii_lowercase()) {
            return Ok(commit.author);
        }
        next = commit.parents;
    }
}
