//! The message that a merge starts with.

use git_diff::put;
use git_history::message::subject;
use git_history::range::glob_matches;
use git_history::{Mailmap, Pretty, PrettyOptions, WalkOptions};
use git_repo::{BString, ByteSlice, ObjectId, Repo, Result, bstr};
use git_shared::message::commented;

use super::heads::Head;
use super::options::Options;
use crate::work::{between, list_commits};

/// What a title calls one and several of a kind, in the order in which it lists them.
const KINDS: [(&str, &str); 4] = [
    ("branch ", "branches "),
    ("remote-tracking branch ", "remote-tracking branches "),
    ("tag ", "tags "),
    ("commit ", "commits "),
];

impl Head {
    /// What it is, unless it is the `HEAD` of a repository, and that repository.
    fn source(&self) -> (Option<&[u8]>, &[u8]) {
        self.origin.split_once_str(" of ").map_or((None, &self.origin), |(what, place)| (Some(what), place))
    }

    /// Its place in [`KINDS`], and its name in quotes.
    fn kind(&self) -> Option<(usize, &[u8])> {
        let what = self.source().0?;
        let known = KINDS[..3]
            .iter()
            .enumerate()
            .find_map(|(at, kind)| Some((at, what.strip_prefix(kind.0.as_bytes())?)));
        known.or(Some((3, what)))
    }

    /// What the list of its commits is headed with.
    fn heading(&self) -> Vec<u8> {
        let (what, place) = self.source();
        let name = match self.kind() {
            Some((0 | 1, name)) => name,
            Some((2, _)) => what.unwrap_or(place),
            _ => return place.into(),
        };
        match name.strip_prefix(b"'").and_then(|name| name.strip_suffix(b"'")) {
            _ if place != b"." => [name, b" of ", place].concat(),
            bare => bare.unwrap_or(name).into(),
        }
    }
}

/// The message for merging `heads` into the commit `ours`, without a newline at its end.
pub fn compose(repo: &Repo, options: &Options, ours: ObjectId, heads: &[Head]) -> Result<BString> {
    let mut out = match &options.message {
        Some(message) if options.log_length == 0 => return Ok(message.clone()),
        Some(message) => message.to_vec(),
        None => title(repo, options, heads)?,
    };
    let end_line = |out: &mut Vec<u8>| out.extend((!out.ends_with(b"\n")).then_some(b'\n'));
    let tags: Vec<_> = heads.iter().filter(|head| head.object != head.commit).collect();
    for head in &tags {
        end_line(&mut out);
        let heading = if tags.len() > 1 { commented(repo, &head.heading()) } else { Vec::new() };
        let message = repo.objects.tag(head.object)?.message;
        put!(&mut out, "\n", heading, message.split_str("-----BEGIN ").next().unwrap_or_default());
    }
    end_line(&mut out);
    for head in heads.iter().filter(|_| options.log_length > 0) {
        put_log(repo, &mut out, options.log_length, ours, head)?;
    }
    out.pop();
    Ok(out.into())
}

fn title(repo: &Repo, options: &Options, heads: &[Head]) -> Result<Vec<u8>> {
    let (mut places, mut phrases) = (Vec::new(), Vec::new());
    for place in heads.iter().map(|head| head.source().1) {
        if places.contains(&place) {
            continue;
        }
        places.push(place);
        let kinds: Vec<_> = heads.iter().filter(|head| head.source().1 == place).map(Head::kind).collect();
        if kinds.iter().all(Option::is_none) {
            phrases.push(place.to_vec());
            continue;
        }
        let mut parts = Vec::from_iter(kinds.contains(&None).then(|| b"HEAD".to_vec()));
        for (at, (one, several)) in KINDS.into_iter().enumerate() {
            let names: Vec<_> =
                kinds.iter().flatten().filter(|kind| kind.0 == at).map(|kind| kind.1).collect();
            match names[..] {
                [] => {}
                [name] => parts.push([one.as_bytes(), name].concat()),
                [ref others @ .., last] => {
                    parts.push([several.as_bytes(), &bstr::join(", ", others), b" and ", last].concat())
                }
            }
        }
        let of = if place == b"." { Vec::new() } else { [b" of ", place].concat() };
        phrases.push([bstr::join(", ", parts), of].concat());
    }
    let mut title = [b"Merge ", bstr::join("; ", phrases).as_slice()].concat();

    let head = repo.refs.head()?;
    let branch =
        options.into_name.as_ref().map(|name| name.as_bstr()).or(head.short_name()).unwrap_or("HEAD".into());
    let settings: Vec<BString> =
        repo.config.all("merge.suppressDest").map(|setting| setting.text().into()).collect();
    let is_unsaid = match settings.rsplit(|pattern| pattern.is_empty()).next() {
        Some(patterns) if !settings.is_empty() => {
            patterns.iter().any(|pattern| glob_matches(pattern, branch))
        }
        _ => branch == "master" || branch == "main",
    };
    if !is_unsaid {
        put!(&mut title, " into ", branch.as_bytes());
    }
    Ok(title)
}

/// Lists the subjects of up to `limit` of the commits that `head` brings.
fn put_log(repo: &Repo, out: &mut Vec<u8>, limit: usize, ours: ObjectId, head: &Head) -> Result<()> {
    let mut commits = list_commits(repo, &between(&[ours], &[head.commit]), WalkOptions::default())?;
    commits.retain(|commit| commit.parents.len() < 2);
    put!(out, "\n* ", head.heading(), ":");
    if commits.len() > limit {
        put!(out, " (", commits.len(), " commits)");
    }
    out.push(b'\n');
    let is_local = matches!(head.kind(), Some((0, _))) && head.source().1 == b".";
    if is_local && repo.config.flag("merge.branchdesc", false)? {
        let description =
            repo.config.string([b"branch.", head.heading().as_slice(), b".description"].concat());
        description.unwrap_or_default().lines().for_each(|line| put!(out, "  : ", line, "\n"));
    }
    for commit in commits.iter().take(limit) {
        let subject = subject(&git_history::read_commit(repo, commit.id)?.message);
        put!(out, "  ", if subject.is_empty() { commit.id.to_string().into() } else { subject }, "\n");
    }
    put!(out, if commits.len() > limit { "  ...\n" } else { "" });
    Ok(())
}

/// The message for one commit that stands for all those that `heads` bring.
pub fn squashed(repo: &Repo, ours: ObjectId, heads: &[Head]) -> Result<Vec<u8>> {
    let (mut out, mailmap) = (b"Squashed commit of the following:\n".to_vec(), Mailmap::load(repo)?);
    let mut options = PrettyOptions::default();
    options.format = Some(git_history::Format::Medium);
    let mut pretty = Pretty::new(repo, options, &mailmap)?;
    pretty.maps_people = false;
    let theirs: Vec<_> = heads.iter().map(|head| head.commit).collect();
    for commit in list_commits(repo, &between(&[ours], &theirs), WalkOptions::default())? {
        put!(&mut out, "\ncommit ", commit.id, "\n", pretty.describe(&commit)?);
    }
    Ok(out)
}
