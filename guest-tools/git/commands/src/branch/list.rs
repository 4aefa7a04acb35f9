//! The list of branches.

use git_diff::{colour, put, text};
use git_history::message::subject;
use git_repo::gix_glob::wildmatch;
use git_repo::refs::{HEADS, REMOTES, Target};
use git_repo::{BString, ByteSlice, Head, Repo, Result, paths};

use super::Options;
use crate::shared::branches::{self, Checkout, Divergence};
use crate::shared::operation::{self, Operations};
use crate::shared::ref_fields::Reference;
use crate::shared::say;

pub fn print(repo: &Repo, options: &Options, patterns: &[BString]) -> Result<()> {
    let (head, listing) = (repo.refs.head()?, &options.listing);
    let shows_local = options.all || !options.remotes;
    let mut candidates = Vec::new();
    for (kind, _) in
        [(HEADS, shows_local), (REMOTES, options.all || options.remotes)].iter().filter(|kind| kind.1)
    {
        let is_wanted =
            |name: &[u8]| listing.matches(patterns, &name[kind.len()..], wildmatch::Mode::empty());
        candidates.extend(repo.refs.list(kind)?.into_iter().filter(|(name, _)| is_wanted(name)));
    }
    let mut references = listing.select(repo, candidates, "branch.sort")?;
    if let Some(id) = head.id.filter(|_| head.branch.is_none() && shows_local && patterns.is_empty()) {
        let name = describe_detached(repo, &head)?;
        references.splice(..0, listing.select(repo, vec![(name, id)], "branch.sort")?);
    }
    if listing.format.is_some() {
        return listing.print(repo, &references, "", 1);
    }
    let table = Table {
        repo,
        options,
        head,
        checkouts: branches::checkouts(repo)?,
        width: references.iter().map(|reference| text::width(label(options, reference))).max().unwrap_or(0),
        is_coloured: listing.colour.unwrap_or_else(|| colour::is_configured(&repo.config, "branch")),
    };
    let rows = references.iter().map(|reference| table.row(reference)).collect::<Result<Vec<_>>>()?;
    say!(listing.columns.arrange(&rows, 1))
}

fn describe_detached(repo: &Repo, head: &Head) -> Result<BString> {
    let operations = Operations::read(repo)?;
    Ok(match (operations.rebase.and_then(|rebase| rebase.branch), operations.bisecting) {
        (Some(branch), _) => format!("(no branch, rebasing {branch})"),
        (_, Some(start)) => format!("(no branch, bisect started on {start})"),
        _ => operation::describe_detached(repo, head.id)?
            .map_or("(no branch)".into(), |(how, name)| format!("({how}{name})")),
    }
    .into())
}

fn label<'a>(options: &Options, reference: &'a Reference) -> &'a [u8] {
    let prefixes = [HEADS, if options.all { "refs/" } else { REMOTES }];
    prefixes
        .iter()
        .find_map(|prefix| reference.name.strip_prefix(prefix.as_bytes()))
        .unwrap_or(&reference.name)
}

struct Table<'a> {
    repo: &'a Repo,
    options: &'a Options,
    head: Head,
    checkouts: Vec<Checkout>,
    width: usize,
    is_coloured: bool,
}

impl Table<'_> {
    fn row(&self, reference: &Reference) -> Result<Vec<u8>> {
        let (repo, name, verbosity) = (self.repo, &reference.name, self.options.verbosity);
        let is_current = self.head.branch.as_ref() == Some(name) || !name.starts_with(b"refs/");
        let elsewhere = self
            .checkouts
            .iter()
            .find(|checkout| checkout.branch == *name && checkout.activity.is_none() && !is_current);
        let (mark, colour) = match elsewhere {
            _ if is_current => ("* ", self.code("current", "green")?),
            Some(_) => ("+ ", self.code("worktree", "cyan")?),
            None if name.starts_with_str(REMOTES) => ("  ", self.code("remote", "red")?),
            None => ("  ", self.code("local", "")?),
        };
        let label = label(self.options, reference);
        let padding = " ".repeat(if verbosity > 0 { self.width - text::width(label) } else { 0 });
        let mut row = Vec::new();
        put!(&mut row, mark, colour, label, padding, self.code("reset", "reset")?);
        if let Some(Target::Symbolic(target)) = repo.refs.read(name)? {
            put!(&mut row, " -> ", repo.refs.shorten(&target)?);
        } else if verbosity > 0 {
            let length = self.options.abbreviation.map_or_else(|| repo.abbreviation(), Ok)?;
            put!(&mut row, " ", repo.objects.abbreviate(reference.id, length)?, " ");
            if let Some(checkout) = elsewhere.filter(|_| verbosity > 1) {
                put!(&mut row, "(", paths::bytes(&checkout.path), ") ");
            }
            self.put_standing(&mut row, name)?;
            put!(&mut row, subject(&repo.objects.commit(repo.objects.peel_tags(reference.id)?.0)?.message));
        }
        Ok(row)
    }

    fn put_standing(&self, row: &mut Vec<u8>, name: &[u8]) -> Result<()> {
        let Some(short) = name.strip_prefix(HEADS.as_bytes()) else { return Ok(()) };
        let Some(divergence) = Divergence::of(self.repo, short)? else { return Ok(()) };
        let brief = divergence.brief();
        if self.options.verbosity > 1 {
            let colon = if brief.is_empty() { "" } else { ": " };
            put!(
                row,
                "[",
                self.code("upstream", "blue")?,
                divergence.upstream,
                self.code("reset", "reset")?,
                colon,
                brief,
                "] "
            );
        } else if !brief.is_empty() {
            put!(row, "[", brief, "] ");
        }
        Ok(())
    }

    /// The colour of the setting `color.branch.SLOT`.
    fn code(&self, slot: &str, usual: &str) -> Result<String> {
        if self.is_coloured {
            colour::configured(&self.repo.config, &format!("color.branch.{slot}"), usual)
        } else {
            Ok(String::new())
        }
    }
}
