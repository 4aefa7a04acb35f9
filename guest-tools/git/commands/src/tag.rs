//! `git tag`.

use git_diff::{put, text};
use git_repo::gix_glob::wildmatch;
use git_repo::refs::{self, Expect, TAGS};
use git_repo::{Args, BString, Context, Error, Kind, ObjectId, Repo, Result, Role, Signature, fatal, report};

use crate::shared::listing::Listing;
use crate::shared::listing_help;
use crate::shared::message::{self, Cleanup, Given};
use crate::shared::{revision, say};

pub const USAGE: &str = concat!(
    "\
List, create and delete tags

usage: git tag [-l] [-n[<lines>]] [<options>] [<pattern>...]
   or: git tag [-f] [-a] [-m <message> | -F <file>] [--cleanup=<mode>] [--no-sign] <name> [<object>]
   or: git tag -d <name>...

",
    listing_help!()
);

#[derive(Default)]
struct Creation {
    force: bool,
    annotate: bool,
    no_sign: bool,
    given: Given,
    cleanup: Option<BString>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let (mut creation, mut listing) = (Creation::default(), Listing::default());
    let (mut lists, mut deletes, mut lines) = (false, false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-l" | "--list" => lists = true,
            "-n" => lines = Some(args.optional_number()?.unwrap_or(1)),
            "-d" | "--delete" => deletes = true,
            "-f" | "--force" => creation.force = true,
            "-a" | "--annotate" => creation.annotate = true,
            "--no-sign" => creation.no_sign = true,
            "--cleanup" => creation.cleanup = Some(args.value()?),
            _ if creation.given.take(&flag, &mut args)? => creation.annotate = true,
            _ => listing.take(&flag, &mut args)?,
        }
    }
    let repo = &Repo::open()?;
    lists |= lines.is_some() || listing.filters() || (args.operands().is_empty() && !deletes);
    match args.operands() {
        _ if (lists && deletes) || ((lists || deletes) && creation.annotate) => {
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
        return listing.print(repo, &references, "%(refname:lstrip=2)");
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

impl Creation {
    fn create(&self, repo: &Repo, short: &BString, object: &BString) -> Result<()> {
        if !self.no_sign && repo.config.flag("tag.gpgSign", false)? {
            return Err(Error::unsupported("signing, which tag.gpgSign asks for and --no-sign turns off,"));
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
        let id = if self.annotate { self.annotation(repo, short, target, kind)? } else { target };
        repo.update_ref(&name, id, Expect::Value(old), b"tag")?;
        match old.filter(|&old| old != id) {
            Some(old) => say!("Updated tag '", short, "' (was ", repo.abbreviate(old)?, ")\n"),
            None => Ok(()),
        }
    }

    fn annotation(&self, repo: &Repo, short: &BString, target: ObjectId, kind: Kind) -> Result<ObjectId> {
        let tagger = Signature::current(Role::Committer, &repo.config)?;
        let cleanup = self.cleanup.as_ref().map_or(Ok(Cleanup::Strip), |mode| Cleanup::parse(mode, true))?;
        let text = match self.given.read(repo)? {
            Some(text) => cleanup.apply(repo, &text),
            None => {
                let path = repo.git_dir.join("TAG_EDITMSG");
                std::fs::write(&path, "").context(|| format!("could not open '{}'", path.display()))?;
                message::edit(repo, &path)?;
                Some(cleanup.apply(repo, &std::fs::read(&path)?))
                    .filter(|text| !text.is_empty())
                    .ok_or_else(|| fatal!("no tag message?"))?
            }
        };
        let mut data = format!("object {target}\ntype {kind}\ntag ").into_bytes();
        put!(&mut data, short, "\ntagger ", tagger.to_bytes(), "\n\n", text);
        repo.objects.write(Kind::Tag, &data)
    }
}
