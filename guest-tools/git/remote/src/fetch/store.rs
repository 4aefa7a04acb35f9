//! Moving the references that a fetch stores to, and reporting each.

use std::fs::File;
use std::io::Write;

use git_history::Ancestry;
use git_pack::links;
use git_repo::refs::{Change, Expect, HEADS, REMOTES, RefUpdate, TAGS, Target};
use git_repo::{
    BString, ByteSlice, Context, Error, Kind, NULL_ID, ObjectId, Repo, Result, fatal, process, report,
};
use git_shared::say;
use git_transport::address;

use super::mapping::{self, Mapping, Use};
use super::options::Options;
use crate::brief;

/// A line of the report.
struct Row<'a> {
    code: char,
    summary: String,
    note: Option<&'a str>,
    remote: &'a [u8],
    local: &'a [u8],
    old: ObjectId,
    new: ObjectId,
}

pub struct Store<'a> {
    options: &'a Options,
    remote: &'a [u8],
    url: BString,
    /// How the entries in the logs start.
    action: &'a [u8],
    /// The width of the column of the remote's names.
    column: usize,
    is_compact: bool,
    has_heading: bool,
    /// What an atomic fetch has put off.
    updates: Vec<RefUpdate>,
    fetch_head: Vec<u8>,
    pub has_failed: bool,
    /// The commits that references have been moved from and to.
    pub moves: Vec<(Option<ObjectId>, ObjectId)>,
}

impl<'a> Store<'a> {
    pub fn new(
        repo: &Repo,
        options: &'a Options,
        remote: &'a crate::settings::Remote,
        action: &'a [u8],
    ) -> Result<Self> {
        let url = address::without_login(&remote.urls[0]);
        let url = url.trim_end_with(|character| character == '/');
        let is_compact = match repo.config.string("fetch.output").map(|it| it.to_ascii_lowercase()).as_deref()
        {
            None | Some(b"full") => false,
            Some(b"compact") => true,
            Some(other) => return Err(fatal!("invalid value for 'fetch.output': '{}'", other.as_bstr())),
        };
        let url = url.strip_suffix(b".git").filter(|rest| rest.len() > 1).unwrap_or(url).into();
        let (has_heading, updates, fetch_head, has_failed, moves) = Default::default();
        let remote = &remote.name;
        Ok(Self {
            options,
            remote,
            url,
            action,
            column: 10,
            is_compact,
            has_heading,
            updates,
            fetch_head,
            has_failed,
            moves,
        })
    }

    /// Widens the column of names for the rows of `mappings` that fit the terminal.
    pub fn fit(&mut self, repo: &Repo, mappings: &[Mapping]) -> Result<()> {
        for Mapping { remote, local, .. } in mappings.iter().filter(|it| it.remote.name != "HEAD") {
            let Some(local) = local else { continue };
            let [theirs, ours] = [&remote.name, local].map(|name| brief(name).chars().count());
            if 25 + theirs + if self.is_compact { 0 } else { ours } < process::columns()
                && (self.options.verbosity > 0 || repo.refs.resolve(local)? != Some(remote.id))
            {
                self.column = self.column.max(theirs);
            }
        }
        Ok(())
    }

    fn show(&mut self, repo: &Repo, Row { code, summary, note, remote, local, old, new }: Row) -> Result<()> {
        if self.options.verbosity < 0 {
            return Ok(());
        } else if self.options.is_porcelain {
            return say!(format_args!("{code} {old} {new} "), local, "\n");
        } else if !std::mem::replace(&mut self.has_heading, true) {
            report::note(format_args!("From {}", self.url));
        }
        let (mut remote, mut local) = (brief(remote).to_string(), brief(local).to_string());
        if self.is_compact {
            let starred = |whole: &str, part: &str| {
                let path = format!("/{whole}/");
                let at = path.rfind(&format!("/{part}/"))?;
                Some(format!("{}*{}", &whole[..at], &whole[at + part.len()..]))
            };
            match (starred(&remote, &local).filter(|_| remote != local), starred(&local, &remote)) {
                (Some(short), _) => remote = short,
                (None, short) => local = short.unwrap_or(local),
            }
        }
        let (width, column) = (2 * repo.abbreviation()? + 3, self.column);
        let note = note.map(|note| format!("  ({note})")).unwrap_or_default();
        report::note(format_args!(" {code} {summary:width$} {remote:column$} -> {local}{note}"));
        Ok(())
    }

    /// Deletes the references that are `stale`.
    pub fn prune(&mut self, repo: &Repo, stale: &[(BString, ObjectId)]) -> Result<()> {
        let dangling = if stale.is_empty() { Vec::new() } else { mapping::left_dangling(repo, stale)? };
        self.updates.extend(stale.iter().map(|(name, _)| RefUpdate::new(name, Change::Delete)));
        if !self.options.is_atomic {
            self.commit(repo)?;
        }
        for (local, old) in stale {
            let (summary, remote) = ("[deleted]".into(), b"(none)");
            self.show(repo, Row { code: '-', summary, note: None, remote, local, old: *old, new: NULL_ID })?;
        }
        let tense = if self.options.is_dry_run { "will" } else { "has" };
        for name in dangling.iter().filter(|_| self.options.verbosity >= 0) {
            report::note(format_args!("   ({name} {tense} become dangling)"));
        }
        Ok(())
    }

    /// Stores `mappings`, whose objects have been fetched.
    pub fn store(&mut self, repo: &Repo, mappings: &[Mapping]) -> Result<()> {
        let (mut ordered, mut has_clash) = (Vec::new(), false);
        for mapping in mappings {
            let is_unmergeable = mapping.purpose == Use::Merge
                && links::commit_of(&repo.objects, mapping.remote.id)?.is_none();
            ordered.push((if is_unmergeable { Use::NotForMerge } else { mapping.purpose }, mapping));
        }
        ordered.sort_by_key(|(purpose, _)| *purpose);
        for (purpose, mapping) in ordered {
            let (name, id) = (&mapping.remote.name, mapping.remote.id);
            let kinds = [(HEADS, "branch"), (TAGS, "tag"), (REMOTES, "remote-tracking branch")];
            let kind = kinds.iter().find(|(prefix, _)| name.starts_with_str(prefix)).map(|(_, kind)| *kind);
            if purpose != Use::Unlisted {
                let kind = kind.map(|kind| format!("{kind} ")).unwrap_or_default();
                let what = if name == "HEAD" {
                    Vec::new()
                } else {
                    [kind.as_bytes(), b"'", brief(name), b"' of "].concat()
                };
                let mark = if purpose == Use::Merge { "" } else { "not-for-merge" };
                let url = self.url.replace("\n", "\\n");
                self.fetch_head.extend([format!("{id}\t{mark}\t").as_bytes(), &what, &url, b"\n"].concat());
            }
            match &mapping.local {
                Some(local) => has_clash |= self.update(repo, mapping, local)?,
                None if self.options.omits_fetch_head => {}
                None => {
                    let (summary, local) = (kind.unwrap_or("branch").into(), b"FETCH_HEAD");
                    self.show(
                        repo,
                        Row { code: '*', summary, note: None, remote: name, local, old: NULL_ID, new: id },
                    )?;
                    self.moves.push((None, id));
                }
            }
        }
        if has_clash {
            report::error(format_args!(
                "some local refs could not be updated; try running\n 'git remote prune {}' to remove any old, conflicting branches",
                self.remote.as_bstr()
            ));
        }
        Ok(())
    }

    /// Moves `local` if it may. Returns whether another reference was in its way.
    fn update(&mut self, repo: &Repo, mapping: &Mapping, local: &BString) -> Result<bool> {
        let (remote, old, new) = (&mapping.remote.name, repo.refs.resolve(local)?, mapping.remote.id);
        let is_forced = mapping.is_forced || self.options.is_forced;
        let commit = |id| links::commit_of(&repo.objects, id);
        let range =
            |from, dots, to| Result::Ok(format!("{}{dots}{}", repo.abbreviate(from)?, repo.abbreviate(to)?));
        let rejected = |why| ('!', "[rejected]".to_owned(), Some(why), None);
        let (code, summary, note, reason) = match old.map(commit).transpose()?.flatten().zip(commit(new)?) {
            _ if old == Some(new) && self.options.verbosity > 0 => ('=', "[up to date]".into(), None, None),
            _ if old == Some(new) => return Ok(false),
            _ if old.is_some() && local.starts_with_str(TAGS) => match is_forced {
                true => ('t', "[tag update]".into(), None, Some("updating tag")),
                false => rejected("would clobber existing tag"),
            },
            None if remote.starts_with_str(TAGS) => ('*', "[new tag]".into(), None, Some("storing tag")),
            None if remote.starts_with_str(HEADS) => ('*', "[new branch]".into(), None, Some("storing head")),
            None => ('*', "[new ref]".into(), None, Some("storing ref")),
            Some((from, to)) if Ancestry::new(repo).is_ancestor(from, to)? => {
                (' ', range(from, "..", new)?, None, Some("fast-forward"))
            }
            Some((from, _)) if is_forced => {
                ('+', range(from, "...", new)?, Some("forced update"), Some("forced-update"))
            }
            Some(_) => rejected("non-fast-forward"),
        };
        let mut row = Row { code, summary, note, remote, local, old: old.unwrap_or(NULL_ID), new };
        let mut has_clash = false;
        if let Some(reason) = reason {
            let reason = Some([self.action, b": ", reason.as_bytes()].concat().into());
            let change = Change::Set(Target::Direct(new));
            self.updates.push(RefUpdate {
                expect: Expect::Value(old),
                follows: true,
                reason,
                ..RefUpdate::new(local, change)
            });
            let moved = match repo.objects.header(new)? {
                Some((kind, _)) if kind != Kind::Commit && local.starts_with_str(HEADS) => {
                    self.updates.pop();
                    Err(fatal!(
                        "cannot update ref '{local}': trying to write non-commit object {new} to branch '{local}'"
                    ))
                }
                _ if self.options.is_atomic => Ok(()),
                _ => self.commit(repo),
            };
            match moved {
                Ok(()) => self.moves.push((old, new)),
                Err(error) => {
                    error.reworded(|why| Error::failure(why)).report();
                    (row.code, row.note) = ('!', Some("unable to update local ref"));
                    has_clash = repo.refs.check_room(local, b"").is_err();
                }
            }
        }
        self.has_failed |= row.code == '!';
        self.show(repo, row).map(|()| has_clash)
    }

    fn commit(&mut self, repo: &Repo) -> Result<()> {
        let updates = std::mem::take(&mut self.updates);
        if self.options.is_dry_run || updates.is_empty() { Ok(()) } else { repo.update_refs(updates) }
    }

    /// Makes the changes that were put off, and adds to `FETCH_HEAD`.
    pub fn finish(&mut self, repo: &Repo) -> Result<()> {
        if self.options.is_atomic && self.has_failed {
            return Ok(());
        }
        self.commit(repo).map_err(|error| error.reworded(|why| Error::failure(why)))?;
        if self.options.is_dry_run || self.options.omits_fetch_head {
            return Ok(());
        }
        let path = repo.git_dir.join("FETCH_HEAD");
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(&self.fetch_head))
            .context(|| format!("cannot open '{}'", path.display()))
    }
}
