//! `git format-patch`.

mod letter;
mod options;

use command::Output;
use git_diff::{Differ, put};
use git_history::message::slug;
use git_history::{Ancestry, Cherries, Mailmap, Part, Selection, Tip, Walk, range, read_commit};
use git_repo::{Args, BString, ByteSlice, Context, ObjectId, Pathspec, Repo, Result, fatal, paths};
use git_shared::{child, revision, say};

use self::letter::Series;
use self::options::Options;

/// The help.
pub const USAGE: &str = concat!(
    "Write commits as mails

usage: git format-patch [<options>] (<since> | <revision-range> | -<n> [<commit>] | --root <commit>) [-- <path>...]

    -o <dir>, --stdout, --output=<file>, --suffix=<text>, --numbered-files, --filename-max-length=<n>, -q
    -n, -N, --start-number=<n>, --subject-prefix=<text>, --rfc, -v <n>, -k
    --cover-letter, --cover-from-description=(message|subject|auto|none), --description-file=<file>
    --to=<address>, --cc=<address>, --add-header=<header>, --from[=<person>], --thread[=deep], --in-reply-to=<id>
    -s, --signature=<text>, --signature-file=<file>, --no-signature, --notes[=<ref>], --base=<commit>
    --no-stat, --no-binary, --zero-commit, --ignore-if-in-upstream
    --attach[=<boundary>], --inline[=<boundary>], --no-attach, --interdiff=<previous>

Also: --numbered, --no-numbered, --signoff, --reroll-count, --output-directory, --keep-subject, --quiet,
    --progress, --force-in-body-from
",
    git_diff::diff_help!()
);

/// Runs the command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open()?;
    let mut options = Options::parse(repo, &mut args)?;
    let selection = options.range.select(repo, &args)?;
    let (pathspec, description) =
        (Pathspec::new(repo, &selection.paths)?, describe_branch(repo, &selection)?);
    let commits = list(repo, &options, selection, &pathspec)?;
    if commits.is_empty() {
        return Ok(0);
    }
    let has_cover = options.has_cover.unwrap_or(commits.len() > 1);
    let mut interdiff =
        options.interdiff.as_ref().map(|it| describe_interdiff(&options, it, &commits)).transpose()?;
    if interdiff.is_some() && !has_cover && commits.len() > 1 {
        return Err(fatal!("--interdiff requires --cover-letter or single patch"));
    }
    let total = options
        .numbered
        .unwrap_or(commits.len() > 1 || has_cover)
        .then_some(commits.len() + options.first_number - 1);
    let differ = Differ::new(Some(repo), &repo.config, std::mem::take(&mut options.diff))?;
    let mut series = Series {
        repo,
        options: &options,
        differ,
        pathspec,
        total,
        references: Vec::from_iter(options.reply_to.clone()),
    };
    let base = options.base.as_ref().map(|name| describe_base(repo, name, &commits)).transpose();
    let mut base = if options.is_base_optional { base.unwrap_or(None) } else { base? };
    let mut joined = match &options.file {
        Some(name) => Some(Output::new(
            std::fs::File::create(repo.user_file(name))
                .context(|| format!("could not open '{name}' for writing"))?,
        )),
        None => options.to_stdout.then(Output::stdout),
    };

    let cover = has_cover.then_some((0, None));
    for (number, id) in
        cover.into_iter().chain((options.first_number..).zip(commits.iter().copied().map(Some)))
    {
        let commit = id.map(|id| read_commit(repo, id)).transpose()?;
        let mut text = match &commit {
            Some(commit) => series.patch(commit, number)?,
            None => series.cover(
                &commits,
                options.description.as_ref().or(description.as_ref()).map(|text| &text[..]),
            )?,
        };
        if let Some((heading, patch)) = interdiff.take() {
            let (gap, margin) = if has_cover { ("", "") } else { ("\n", "  ") };
            put!(&mut text, gap, heading, "\n");
            patch.lines_with_terminator().for_each(|line| put!(&mut text, margin, line));
        }
        text.extend(base.take().unwrap_or_default());
        if let Some(divider) = options.divider().filter(|_| commit.is_some()) {
            put!(&mut text, "\n", divider, "--\n\n\n");
        } else if !options.signature.is_empty() {
            put!(
                &mut text,
                "-- \n",
                options.signature,
                if options.signature.ends_with(b"\n") { "\n" } else { "\n\n" }
            );
        }
        match &mut joined {
            Some(out) => out.put(
                &[if id.is_some_and(|id| id != commits[0]) { &b"\n"[..] } else { b"" }, &text].concat(),
            )?,
            None => save(
                repo,
                &options,
                number,
                &commit.map_or("cover-letter".into(), |commit| slug(&commit.message)),
                &text,
            )?,
        }
    }
    joined.filter(|_| options.file.is_some()).map(|mut out| out.flush()).transpose()?;
    Ok(0)
}

/// The commits, oldest first.
fn list(repo: &Repo, options: &Options, selection: Selection, pathspec: &Pathspec) -> Result<Vec<ObjectId>> {
    let (mut tips, mut walk) = (selection.or_head(repo)?.tips, options.walk.clone());
    if let ([since], None, false) = (&mut tips[..], walk.max_count, options.root) {
        since.is_excluded = true;
        tips.extend(repo.refs.head()?.id.map(|id| Tip::new(id, b"HEAD")));
    }
    if options.skips_upstream {
        let ([upstream @ Tip { is_excluded: true, .. }, ours]
        | [ours, upstream @ Tip { is_excluded: true, .. }]) = &tips[..]
        else {
            return Err(fatal!("need exactly one range"));
        };
        tips = range::expand(repo, format!("{}...{}", upstream.id, ours.id).as_bytes())?.unwrap_or_default();
        (walk.cherries, walk.only_left) = (Some(Cherries::Drop), Some(false));
    }
    walk.reverse = !walk.reverse;
    let mailmap = Mailmap::load(repo)?;
    let mut walk = Walk::new(repo, &tips, pathspec.clone(), walk, &mailmap)?;
    std::iter::from_fn(|| walk.next_commit().transpose()).map(|visit| Ok(visit?.id)).collect()
}

fn describe_branch(repo: &Repo, selection: &Selection) -> Result<Option<BString>> {
    let (head, mut ends) =
        (repo.refs.head()?, selection.tips.iter().filter(|tip| !tip.is_excluded && tip.part == Part::Plain));
    let named = ends.next().filter(|tip| selection.tips.len() > 1 && tip.name != "HEAD");
    let branch = named.map(|tip| tip.name.as_bstr()).or(head.short_name());
    Ok(branch
        .and_then(|name| repo.config.string([b"branch.", name.as_bytes(), b".description"].concat()))
        .map(BString::from))
}

/// A heading, and the patch from the `previous` version of the series to `commits`.
fn describe_interdiff(
    options: &Options,
    previous: &BString,
    commits: &[ObjectId],
) -> Result<(String, Vec<u8>)> {
    let heading = match options.version.as_ref().and_then(|it| it.to_str().ok()?.parse::<u32>().ok()) {
        Some(version @ 1..) => format!("Interdiff against v{}:", version - 1),
        _ => "Interdiff:".into(),
    };
    let (old, new) =
        (previous.rsplit_str("..").next().unwrap_or_default(), commits[commits.len() - 1].to_string());
    let mut diff = child::git([&b"diff-tree"[..], b"-p", b"-M", b"--end-of-options", old, new.as_bytes()]);
    Ok((heading, child::output(&mut diff)?))
}

/// The lines that say what `commits` are to be applied to.
fn describe_base(repo: &Repo, name: &BString, commits: &[ObjectId]) -> Result<Vec<u8>> {
    let ancestry = Ancestry::new(repo);
    let base = if name == "auto" {
        let upstream =
            revision::commit(repo, b"@{upstream}")?.ok_or_else(|| fatal!("failed to get upstream"))?;
        *ancestry
            .merge_bases(upstream, commits)?
            .first()
            .ok_or_else(|| fatal!("could not find exact merge base"))?
    } else {
        revision::commit(repo, name)?.ok_or_else(|| fatal!("unknown commit {name}"))?
    };
    if commits.contains(&base) {
        return Err(fatal!("base commit shouldn't be in revision list"));
    }
    if !ancestry.is_ancestor(base, commits[0])? {
        return Err(fatal!("base commit should be the ancestor of revision list"));
    }
    let mut out = format!("\nbase-commit: {base}\n").into_bytes();
    if ancestry.node(commits[0])?.parents != [base] {
        let script = format!(
            "git log -p --reverse --no-merges --pretty=medium {base}..{}^ | git patch-id --stable",
            commits[0]
        );
        for line in child::output(std::process::Command::new("sh").args(["-c", &script]))?.lines() {
            put!(&mut out, "prerequisite-patch-id: ", line.split_str(" ").next().unwrap_or_default(), "\n");
        }
    }
    Ok(out)
}

fn save(repo: &Repo, options: &Options, number: usize, title: &[u8], text: &[u8]) -> Result<()> {
    let name = options.file_name(number, title);
    let shown = paths::join(options.directory.as_ref().map_or(b"", |directory| directory), &name);
    git_repo::files::create_parents(&repo.user_file(&shown))?;
    std::fs::write(repo.user_file(&shown), text).context(|| format!("cannot open patch file {shown}"))?;
    if options.quiet { Ok(()) } else { say!(shown, "\n") }
}
