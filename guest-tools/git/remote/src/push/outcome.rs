//! Whether each change of a push may be made, and the report on it.

use git_history::Ancestry;
use git_pack::links;
use git_repo::refs::{HEADS, TAGS};
use git_repo::{BString, ByteSlice, Error, NULL_ID, ObjectId, Repo, Result, report};
use git_shared::{revision, say};
use git_transport::{Command, Verdict};

use super::matching::Match;
use super::options::Options;
use crate::settings::Remote;
use crate::{brief, refspec};

const NON_FAST_FORWARD: &str = "non-fast-forward";
const ALREADY_EXISTS: &str = "already exists";
const FETCH_FIRST: &str = "fetch first";
const NEEDS_FORCE: &str = "needs force";
const UPDATED_SINCE: &str = "remote ref updated since checkout";
const SEE_THE_NOTE: &str = "See the 'Note about fast-forwards' in 'git push --help' for details.";

pub enum Outcome {
    UpToDate,
    /// This side does not send it, for this reason.
    Rejected(&'static str),
    /// It is sent. Until the other side has answered, it counts as done.
    Sent(Verdict),
}

pub struct Change {
    pub command: Command,
    pub source: Option<BString>,
    pub outcome: Outcome,
    /// Whether it goes ahead only because it is forced.
    is_forced: bool,
}

impl Change {
    pub fn judge(repo: &Repo, options: &Options, remote: &Remote, found: Match) -> Result<Self> {
        let Command { ref name, old, new } = found.command;
        let lease = lease(repo, options, remote, name)?;
        let commit =
            |id| if repo.objects.contains(id)? { links::commit_of(&repo.objects, id) } else { Ok(None) };
        let objection = match (lease, commit(old)?.zip(commit(new)?)) {
            (Some((expected, _)), _) if expected != old => Some("stale info"),
            (Some((_, true)), _) if options.checks_inclusion && !was_included(repo, &found)? => {
                Some(UPDATED_SINCE)
            }
            _ if old == NULL_ID || new == NULL_ID || old == new => None,
            _ if name.starts_with_str(TAGS) => Some(ALREADY_EXISTS),
            _ if !repo.objects.contains(old)? => Some(FETCH_FIRST),
            (_, None) => Some(NEEDS_FORCE),
            (_, Some((old, new))) => {
                (!Ancestry::new(repo).is_ancestor(old, new)?).then_some(NON_FAST_FORWARD)
            }
        };
        let holds_lease =
            lease.is_some_and(|(expected, _)| expected == old) && objection != Some(UPDATED_SINCE);
        let outcome = match objection {
            _ if old == new && new != NULL_ID => Outcome::UpToDate,
            Some(why) if !(options.is_forced || found.is_forced || holds_lease) => Outcome::Rejected(why),
            _ => Outcome::Sent(Verdict::Done),
        };
        Ok(Self { command: found.command, source: found.source, outcome, is_forced: objection.is_some() })
    }

    /// Whether the other side has, or will have, what was asked for.
    pub fn has_succeeded(&self) -> bool {
        matches!(self.outcome, Outcome::UpToDate | Outcome::Sent(Verdict::Done))
    }

    fn show(&self, repo: &Repo, is_porcelain: bool) -> Result<()> {
        let Command { ref name, old, new } = self.command;
        let range = |dots| Result::Ok(format!("{}{dots}{}", repo.abbreviate(old)?, repo.abbreviate(new)?));
        let (code, summary, note): (_, String, _) = match &self.outcome {
            Outcome::UpToDate => ('=', "[up to date]".into(), None),
            Outcome::Rejected(why) => ('!', "[rejected]".into(), Some(why.as_bytes())),
            Outcome::Sent(Verdict::Refused(why)) => ('!', "[remote rejected]".into(), Some(why.as_slice())),
            Outcome::Sent(Verdict::Unknown) => {
                ('!', "[remote failure]".into(), Some(&b"remote failed to report status"[..]))
            }
            _ if new == NULL_ID => ('-', "[deleted]".into(), None),
            _ if old == NULL_ID && name.starts_with_str(TAGS) => ('*', "[new tag]".into(), None),
            _ if old == NULL_ID && name.starts_with_str(HEADS) => ('*', "[new branch]".into(), None),
            _ if old == NULL_ID => ('*', "[new reference]".into(), None),
            _ if self.is_forced => ('+', range("...")?, Some(&b"forced update"[..])),
            _ => (' ', range("..")?, None),
        };
        let note = note.map(|note| format!(" ({})", note.as_bstr())).unwrap_or_default();
        let deletion = matches!(self.outcome, Outcome::Rejected(_)).then(|| BString::from("(delete)"));
        let source = self.source.as_ref().or(deletion.as_ref());
        if is_porcelain {
            return say!(
                format_args!("{code}\t"),
                source.cloned().unwrap_or_default(),
                ":",
                name,
                "\t",
                summary,
                note,
                "\n"
            );
        }
        let from = source.map(|source| format!("{} -> ", brief(source))).unwrap_or_default();
        let width = 2 * repo.abbreviation()? + 3;
        report::note(format_args!(" {code} {summary:width$} {from}{}{note}", brief(name)));
        Ok(())
    }
}

/// What `--force-with-lease` expects the reference `name` to hold, and whether that is a remote-tracking branch's word.
fn lease(
    repo: &Repo,
    options: &Options,
    remote: &Remote,
    name: &BString,
) -> Result<Option<(ObjectId, bool)>> {
    let own = options
        .leases
        .iter()
        .find(|(short, _)| short.as_ref().is_some_and(|it| refspec::meanings(it).any(|it| it == *name)));
    Ok(match own.or(options.leases.iter().find(|(short, _)| short.is_none())) {
        None => None,
        Some((_, Some(expected))) if expected.is_empty() => Some((NULL_ID, false)),
        Some((_, Some(expected))) => {
            let unknown = || Error::usage(format_args!("cannot parse expected object name '{expected}'"));
            Some((revision::resolve(repo, expected)?.ok_or_else(unknown)?, false))
        }
        Some((_, None)) => {
            let tracking =
                refspec::map(&remote.fetch, name).map(|(tracking, _)| repo.refs.resolve(&tracking));
            Some(tracking.transpose()?.flatten().map_or((NULL_ID, false), |id| (id, true)))
        }
    })
}

/// Whether the pushed branch has at some time held the commit that it is to overwrite.
fn was_included(repo: &Repo, Match { command, source, .. }: &Match) -> Result<bool> {
    let log = repo.refs.log(&repo.refs.follow(source.as_ref().unwrap_or(&command.name))?.0)?;
    let ancestry = Ancestry::new(repo);
    Ok(log.iter().rev().any(|entry| ancestry.is_ancestor(command.old, entry.new).unwrap_or(false)))
}

/// Reports `changes`: those that were needless if it is verbose, then those that were made, then the others.
pub fn show(repo: &Repo, options: &Options, url: &BString, changes: &[Change]) -> Result<()> {
    let rank = |change: &&Change| (!matches!(change.outcome, Outcome::UpToDate), !change.has_succeeded());
    let mut shown: Vec<_> =
        changes.iter().filter(|it| rank(it).0 || options.verbosity > 0 || options.is_porcelain).collect();
    shown.sort_by_key(rank);
    match (shown.is_empty(), options.is_porcelain) {
        (true, _) => {}
        (_, true) => say!("To ", url, "\n")?,
        (_, false) => report::note(format_args!("To {url}")),
    }
    shown.iter().try_for_each(|change| change.show(repo, options.is_porcelain))
}

/// Explains the weightiest rejection among `changes`.
pub fn advise(repo: &Repo, changes: &[Change]) -> Result<()> {
    let rejected =
        |why| changes.iter().filter(move |it| matches!(it.outcome, Outcome::Rejected(it) if it == why));
    let current = repo.refs.head()?.branch;
    let advice = [
        (
            rejected(NON_FAST_FORWARD).any(|change| Some(&change.command.name) == current.as_ref()),
            "pushNonFFCurrent",
            format!(
                "Updates were rejected because the tip of your current branch is behind\nits remote counterpart. \
                 If you want to integrate the remote changes,\nuse 'git pull' before pushing again.\n{SEE_THE_NOTE}"
            ),
        ),
        (
            rejected(NON_FAST_FORWARD).count() > 0,
            "pushNonFFMatching",
            format!(
                "Updates were rejected because a pushed branch tip is behind its remote\ncounterpart. \
                 If you want to integrate the remote changes, use 'git pull'\nbefore pushing again.\n{SEE_THE_NOTE}"
            ),
        ),
        (
            rejected(ALREADY_EXISTS).count() > 0,
            "pushAlreadyExists",
            "Updates were rejected because the tag already exists in the remote.".into(),
        ),
        (
            rejected(FETCH_FIRST).count() > 0,
            "pushFetchFirst",
            format!(
                "Updates were rejected because the remote contains work that you do not\nhave locally. \
                 This is usually caused by another repository pushing to\nthe same ref. \
                 If you want to integrate the remote changes, use\n'git pull' before pushing again.\n{SEE_THE_NOTE}"
            ),
        ),
        (
            rejected(NEEDS_FORCE).count() > 0,
            "pushNeedsForce",
            "You cannot update a remote ref that points at a non-commit object,\n\
             or update a remote ref to make it point at a non-commit object,\nwithout using the '--force' option."
                .into(),
        ),
        (
            rejected(UPDATED_SINCE).count() > 0,
            "pushRefNeedsUpdate",
            format!(
                "Updates were rejected because the tip of the remote-tracking branch has\nbeen updated since the last checkout. \
                 If you want to integrate the\nremote changes, use 'git pull' before pushing again.\n{SEE_THE_NOTE}"
            ),
        ),
    ];
    if let Some((_, name, text)) = advice.into_iter().find(|(applies, ..)| *applies)
        && repo.config.wants_advice("pushUpdateRejected")
        && repo.config.wants_advice(name)
    {
        report::hint(text);
    }
    Ok(())
}
