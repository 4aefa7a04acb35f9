//! `git tag`.

use git_diff::{put, text};
use git_history::date::{DateFormat, Style};
use git_repo::gix_glob::wildmatch;
use git_repo::refs::{self, Change, Expect, RefUpdate, TAGS, Target};
use git_repo::{Args, BString, Context, Error, Kind, ObjectId, Repo, Result, Role, Signature, fatal, report};

use crate::shared::columns::Columns;
use crate::shared::listing::Listing;
use crate::shared::listing_help;
use crate::shared::message::{self, Cleanup, Given};
use crate::shared::trailers::Trailers;
use crate::shared::{revision, say};

pub const USAGE: &str = concat!(
    "\
List, create and delete tags

usage: git tag [-l] [-n[<lines>]] [<options>] [<pattern>...]
   or: git tag [-f] [-a] [-m <message> | -F <file>] [-e] [--trailer <key>:<value>] [--cleanup=<mode>] [--create-reflog] <name> [<object>]
   or: git tag -d <name>...

Also: --list, --delete, --annotate, --message, --file, --edit, --force
",
    listing_help!()
);

/// The file in which the user edits a message.
const DRAFT: &str = "TAG_EDITMSG";

#[derive(Default)]
struct Creation {
    force: bool,
    annotate: bool,
    no_sign: bool,
    /// `-a` itself was given.
    is_plainly_annotated: bool,
    edits: bool,
    starts_log: bool,
    trailers: Vec<BString>,
    given: Given,
    cleanup: Option<BString>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let (repo, mut creation, mut listing) = (&Repo::open()?, Creation::default(), Listing::default());
    listing.columns = Columns::configured(&repo.config, "tag")?;
    let (mut lists, mut deletes, mut lines) = (false, false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-l" | "--list" => lists = true,
            "-n" => lines = Some(args.optional_number()?.unwrap_or(1)),
            "-d" | "--delete" => deletes = true,
            "-f" | "--force" => creation.force = true,
            "-a" | "--annotate" => (creation.annotate, creation.is_plainly_annotated) = (true, true),
            "-e" | "--edit" => (creation.annotate, creation.edits) = (true, true),
            "--create-reflog" => creation.starts_log = true,
            "--trailer" => {
                creation.annotate = true;
                creation.trailers.push(args.value()?);
            }
            "--no-sign" => creation.no_sign = true,
            "--cleanup" => creation.cleanup = Some(args.value()?),
            _ if creation.given.take(&flag, &mut args)? => creation.annotate = true,
            _ => listing.take(&flag, &mut args)?,
        }
    }
    if lines.is_some() && listing.columns.is_explicit {
        return Err(crate::shared::incompatible("--column", "-n"));
    }
    listing.columns.is_on &= lines.is_none();
    lists |= lines.is_some() || listing.filters() || (args.operands().is_empty() && !deletes);
    match args.operands() {
        _ if (lists && deletes) || ((lists || deletes) && (creation.annotate || creation.force)) => {
            Err(crate::shared::misuse(USAGE))
        }
        patterns if lists => list(repo, &listing, patterns, lines.unwrap_or(0)).map(|()| 0),
        names if deletes => delete(repo, names),
        [name] => creation.create(repo, name, &"HEAD".into()).map(|()| 0),
        [name, object] => creation.create(repo, name, object).map(|()| 0),
        _ => Err(fatal!("too many arguments")),
    }
}

fn list(repo: &Repo, listing: &Listing, patterns: &[BString], lines: usize) -> Result<()> {
    let mut candidates = repo.refs.list(TAGS)?;
    candidates.retain(|(name, _)| listing.matches(patterns, &name[TAGS.len()..], wildmatch::Mode::empty()));
    let references = listing.select(repo, candidates, "tag.sort")?;
    if lines == 0 || listing.format.is_some() {
        return listing.print(repo, &references, "%(refname:lstrip=2)", 2);
    }
    for reference in references {
        let name = &reference.name[TAGS.len()..];
        let message = reference.field(repo, format!("contents:lines={lines}").as_bytes())?.text;
        say!(name, " ".repeat(16usize.saturating_sub(text::width(name)).max(1)), message, "\n")?;
    }
    Ok(())
}

fn delete(repo: &Repo, names: &[BString]) -> Result<u8> {
    let mut status = 0;
    for short in names {
        let name = refs::qualify(TAGS, short);
        if let Some(id) = repo.refs.resolve(&name)? {
            repo.delete_ref(&name, Expect::Value(Some(id)))?;
            say!("Deleted tag '", short, "' (was ", repo.abbreviate(id)?, ")\n")?;
        } else {
            report::error(format_args!("tag '{short}' not found."));
            status = 1;
        }
    }
    Ok(status)
}

/// What the log says of a new tag of `target`.
fn log_message(repo: &Repo, target: ObjectId, kind: Kind) -> Result<BString> {
    let action = git_repo::process::variable("GIT_REFLOG_ACTION");
    let action = action
        .map_or_else(|| repo.abbreviate(target).map(|short| format!("tag: tagging {short}").into()), Ok)?;
    let details = match kind {
        Kind::Commit => {
            let commit = repo.objects.commit(target)?;
            let day =
                DateFormat::from(Style::Short).show(git_repo::Time { offset: 0, ..commit.committer.time });
            format!("{}, {day}", git_history::message::subject(&commit.message))
        }
        Kind::Tag => "other tag object".into(),
        _ => format!("{kind} object"),
    };
    Ok(format!("{action} ({details})").into())
}

impl Creation {
    fn create(&self, repo: &Repo, short: &BString, object: &BString) -> Result<()> {
        if !self.no_sign && repo.config.flag("tag.gpgSign", false)? {
            return Err(Error::unsupported("signing, which tag.gpgSign asks for and --no-sign turns off,"));
        }
        if self.annotate && !self.is_plainly_annotated && repo.config.flag("tag.forceSignAnnotated", false)? {
            return Err(Error::unsupported(
                "signing, which tag.forceSignAnnotated asks for and -a turns off,",
            ));
        }
        let target = revision::resolve(repo, object)?
            .ok_or_else(|| fatal!("Failed to resolve '{object}' as a valid ref."))?;
        let (name, kind) = (refs::qualify(TAGS, short), repo.objects.read(target)?.kind);
        if !refs::is_valid_name(&name) || short.starts_with(b"-") {
            return Err(fatal!("'{short}' is not a valid tag name."));
        }
        let old = repo.refs.resolve(&name)?;
        if old.is_some() && !self.force {
            return Err(fatal!("tag '{short}' already exists"));
        }
        if self.annotate && kind == Kind::Tag {
            let advice = format!(
                "You have created a nested tag. The object referred to by your new tag is\n\
                 already a tag. If you meant to tag the object that it points to, use:\n\n\tgit tag -f {short} {object}^{{}}"
            );
            repo.config.advise("nestedTag", advice);
        }
        let id = if self.annotate { self.annotation(repo, short, (target, kind), old)? } else { target };
        let (reason, starts_log) = (Some(log_message(repo, target, kind)?), self.starts_log);
        let update = RefUpdate::new(&name, Change::Set(Target::Direct(id)));
        repo.update_refs(vec![RefUpdate {
            expect: Expect::Value(old),
            follows: true,
            reason,
            starts_log,
            ..update
        }])?;
        git_repo::files::remove(&repo.git_dir.join(DRAFT))?;
        match old.filter(|&old| old != id) {
            Some(old) => say!("Updated tag '", short, "' (was ", repo.abbreviate(old)?, ")\n"),
            None => Ok(()),
        }
    }

    fn annotation(
        &self,
        repo: &Repo,
        short: &BString,
        (target, kind): (ObjectId, Kind),
        old: Option<ObjectId>,
    ) -> Result<ObjectId> {
        let tagger = Signature::current(Role::Committer, &repo.config)?;
        let cleanup = self.cleanup.as_ref().map_or(Ok(Cleanup::Strip), |mode| Cleanup::parse(mode, true))?;
        let given = self.given.read(repo)?;
        let (is_given, previous) = (given.is_some(), old.and_then(|old| repo.objects.tag(old).ok()));
        let mut text = given.or(previous.map(|tag| tag.message)).unwrap_or_else(|| {
            let guidance = format!("Write a message for the tag {short}. Comment lines are dropped.");
            let guidance = message::commented(repo, guidance.as_bytes());
            if cleanup == Cleanup::Strip {
                [b"\n", guidance.as_slice()].concat().into()
            } else {
                BString::default()
            }
        });
        if !self.trailers.is_empty() {
            text = Trailers::new(&repo.config).amend(&text, &self.trailers)?;
        }
        if self.edits || !is_given {
            let path = repo.git_dir.join(DRAFT);
            std::fs::write(&path, text).context(|| format!("could not open '{}'", path.display()))?;
            message::edit(repo, &path)?;
            text = std::fs::read(&path)?.into();
        }
        let text = cleanup.apply(repo, &text);
        if text.is_empty() && !is_given {
            return Err(fatal!("no tag message?"));
        }
        let mut data = format!("object {target}\ntype {kind}\ntag ").into_bytes();
        put!(&mut data, short, "\ntagger ", tagger.to_bytes(), "\n\n", text);
        repo.objects.write(Kind::Tag, &data)
    }
}
