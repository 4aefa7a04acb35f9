//! `git blame`.

mod report;

use std::time::Instant;

use git_diff::text::{Blanks, lines};
use git_diff::{Differ, Version, colour};
use git_history::blame::{Blame, BlameOptions, Suspect};
use git_history::date::{self, DateFormat, Style};
use git_history::{LineRanges, Tip, date_format, range};
use git_repo::{
    Args, BString, ByteSlice, Context, Error, Kind, Mode, NULL_ID, Repo, Result, Worktree, fatal, now,
    process,
};
use report::{Layout, Report};

use crate::shared::misuse;
use crate::shared::paths::read_input;

pub const USAGE: &str = "Show the commit that each line of a file comes from

usage: git blame [<options>] [<revision-range>] [--] <file>

    -L <start>,<end>, -L :<function>, -w, -M[<n>], -C[<n>], --first-parent, --since=<date>, --root
    -s, -e, -l, -t, -b, -f, -n, -c, --date=<format>, --abbrev=<n>, -p, --line-porcelain, --contents <file>
    --no-textconv, --ignore-rev=<revision>, --ignore-revs-file=<file>, --incremental, --progress
    --color-lines, --color-by-age

Also: --show-name, --show-number, --porcelain, --show-email";

/// `git annotate`.
pub mod annotate {
    use git_repo::{Args, Result};

    pub const USAGE: &str =
        "Like git blame -c\n\nusage: git annotate [<options of git blame>] <file> [<revision>]";

    pub fn run(args: Args) -> Result<u8> {
        super::run(Args::new("blame", ["-c".into()].into_iter().chain(args.into_words()).collect()))
    }
}

#[derive(Default)]
struct Options {
    search: BlameOptions,
    report: Report,
    ranges: Vec<BString>,
    contents: Option<BString>,
    shows_progress: bool,
}

fn parse(repo: &Repo, args: &mut Args) -> Result<Options> {
    let mut options = Options::default();
    let (Options { search, report, ranges, contents, shows_progress }, config) = (&mut options, &repo.config);
    let (mut colours_repeats, mut colours_ages) = (None, None);
    let mut lists: Vec<BString> =
        config.all("blame.ignoreRevsFile").map(|setting| setting.text().into()).collect();
    report.date =
        config.string("blame.date").map_or(Ok(DateFormat::from(Style::Iso)), |name| date_format(name))?;
    report.shows_email = config.flag("blame.showEmail", false)?;
    report.hides_boundary = config.flag("blame.blankBoundary", false)?;
    search.includes_roots = config.flag("blame.showRoot", false)?;
    search.comparison.ignore_indentation = !config.flag("diff.indentHeuristic", true)?;
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-L" => ranges.push(args.value()?),
            "--contents" => *contents = Some(args.value()?),
            "-w" => search.comparison.blanks = Blanks::IgnoreAll,
            "-M" => search.moves = Some(args.optional_number()?.unwrap_or(20)),
            "-C" => {
                search.moves.get_or_insert(20);
                search.copies = args.optional_number()?.or(search.copies).or(Some(40));
                search.copy_effort += 1;
            }
            "--textconv" | "--no-textconv" => search.is_raw = flag == "--no-textconv",
            "--indent-heuristic" | "--no-indent-heuristic" => {
                search.comparison.ignore_indentation = flag != "--indent-heuristic"
            }
            "--first-parent" => search.first_parent = true,
            "--since" | "--after" => search.since = date::parse_loose(&args.value()?.to_str_lossy(), now()),
            "--root" => search.includes_roots = true,
            "--no-ignore-revs-file" => lists.clear(),
            "--ignore-revs-file" => lists.push(args.value()?),
            "--ignore-rev" => {
                let name = args.value()?;
                let id = git_history::resolve_as(repo, &name, Kind::Commit)?;
                search.ignored.insert(id.ok_or_else(|| fatal!("cannot find revision {name} to ignore"))?);
            }
            "-s" => report.hides_author = true,
            "-e" | "--show-email" | "--no-show-email" => report.shows_email = flag != "--no-show-email",
            "--incremental" => report.layout = Layout::Incremental,
            "--color-lines" | "--no-color-lines" => colours_repeats = Some(flag == "--color-lines"),
            "--color-by-age" | "--no-color-by-age" => colours_ages = Some(flag == "--color-by-age"),
            "--progress" | "--no-progress" => *shows_progress = flag == "--progress",
            "-l" | "--no-abbrev" => report.abbreviation = Some(40),
            "-t" => report.date = Style::Raw.into(),
            "-b" => report.hides_boundary = true,
            "-f" | "--show-name" => report.shows_path = true,
            "-n" | "--show-number" => report.shows_source_line = true,
            "-c" => report.layout = Layout::Tabs,
            "-p" | "--porcelain" => report.layout = Layout::Porcelain,
            "--line-porcelain" => report.layout = Layout::LinePorcelain,
            "--date" => report.date = date_format(&args.value()?)?,
            "--abbrev" => {
                report.abbreviation = args
                    .optional_number::<usize>()?
                    .map(|length| if length == 0 { 40 } else { length.clamp(4, 39) + 1 })
            }
            "--follow" | "--no-color" => {}
            _ => return Err(args.unsupported()),
        }
    }
    let usual = config.string("blame.coloring").filter(|_| colours_repeats.or(colours_ages) != Some(true));
    if colours_repeats.unwrap_or(usual.is_some_and(|name| name == "repeatedLines")) {
        report.repeat_colour = colour::configured(config, "color.blame.repeatedLines", "cyan")?;
    }
    if colours_ages.unwrap_or(usual.is_some_and(|name| name == "highlightRecent")) {
        let list = config.string("color.blame.highlightRecent").map(ToString::to_string);
        report.age_colours =
            age_colours(list.as_deref().unwrap_or("blue,12 month ago,white,1 month ago,red"))?;
    }
    // An empty name cancels those before it.
    for name in lists.rsplit(|name| name.is_empty()).next().unwrap_or_default() {
        let text = git_repo::files::read(&git_repo::config::expand_home(name))?;
        let text = text.ok_or_else(|| fatal!("could not open object name list: {name}"))?;
        for hex in text
            .lines()
            .filter_map(|line| line.split_str("#").next())
            .map(<[u8]>::trim_ascii)
            .filter(|hex| !hex.is_empty())
        {
            let id = git_repo::ObjectId::from_hex(hex)
                .map_err(|_| fatal!("invalid object name: {}", hex.as_bstr()))?;
            // The list may name commits that a shallow clone lacks.
            search.ignored.extend(repo.objects.peel(id, Kind::Commit).ok().flatten());
        }
    }
    Ok(options)
}

/// Reads `COLOUR,DATE,...,COLOUR`: each colour, and the time up to which it applies.
fn age_colours(list: &str) -> Result<Vec<(String, i64)>> {
    let words: Vec<_> = list.split(',').collect();
    let step = |pair: &[&str]| {
        let end = pair.get(1).map_or(Some(i64::MAX), |text| date::parse_loose(text, now()));
        colour::parse(pair[0]).zip(end).ok_or_else(|| fatal!("bad color.blame.highlightRecent: {list}"))
    };
    words.chunks(2).map(step).collect()
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    let began = Instant::now();
    let mut options = parse(&repo, &mut args)?;
    let is_revision = |word: &BString| range::expand(&repo, word).is_ok_and(|tips| tips.is_some());
    let (file, revisions) = match args.split_operands() {
        (revisions, Some([file])) | ([], Some([file, revisions @ ..])) => (file, revisions),
        ([file, revisions @ ..], None) if revisions.len() == 1 && is_revision(&revisions[0]) => {
            (file, revisions)
        }
        ([revisions @ .., file], None) => (file, revisions),
        _ => return Err(misuse(USAGE)),
    };
    let path = repo.tracked_path(file).ok_or_else(|| fatal!("'{file}' is outside repository"))?;
    let mut start = None::<Tip>;
    for word in revisions {
        for mut tip in range::expand(&repo, word)?.ok_or_else(|| fatal!("bad revision '{word}'"))? {
            tip.id =
                repo.objects.peel(tip.id, Kind::Commit)?.ok_or_else(|| fatal!("Non commit {}?", tip.name))?;
            match &start {
                _ if tip.is_excluded => options.search.bottoms.push(tip.id),
                Some(first) => {
                    return Err(fatal!("More than one commit to dig from {} and {}?", tip.name, first.name));
                }
                None => start = Some(tip),
            }
        }
    }
    let start = match (start, repo.refs.head()?.id) {
        (Some(_), _) if options.contents.is_some() => {
            return Err(Error::unsupported("--contents with a revision"));
        }
        (Some(tip), _) => committed(&repo, &tip, &path)?,
        (None, None) => return Err(fatal!("no such ref: HEAD")),
        (None, Some(head)) if repo.work_tree.is_none() => committed(&repo, &Tip::new(head, b"HEAD"), &path)?,
        (None, _) => uncommitted(&repo, &path, options.contents.as_ref())?,
    };
    let differ = Differ::new(Some(&repo), &repo.config, Default::default())?;
    let content = options.search.read(&differ, &start.file)?;
    let lines = lines(&content);
    let driver = differ.driver(&path)?;
    let mut ranges =
        LineRanges { path: &path, lines: &lines, functions: &driver.functions }.resolve(&options.ranges)?;
    ranges.extend((ranges.is_empty() && !lines.is_empty()).then_some(0..lines.len()));
    let runs = Blame::run(&repo, &differ, &options.search, start, &lines, &ranges)?;
    let delay =
        process::variable("GIT_PROGRESS_DELAY").and_then(|text| git_repo::config::parse_integer(&text));
    if options.shows_progress && began.elapsed().as_secs() as i64 >= delay.unwrap_or(2) {
        let count: usize = runs.iter().map(|(run, _)| run.length).sum();
        git_repo::report::note(format_args!("Blaming lines: 100% ({count}/{count}), done."));
    }
    options.report.write(&repo, (&path, options.contents.as_ref()), &lines, &runs)?;
    Ok(0)
}

fn committed(repo: &Repo, tip: &Tip, path: &BString) -> Result<Suspect> {
    let entry = repo.objects.tree_entry(repo.objects.commit(tip.id)?.tree, path)?;
    let entry = entry.filter(|entry| entry.mode.is_file() || entry.mode == Mode::LINK);
    let entry = entry.ok_or_else(|| fatal!("no such path {path} in {}", tip.name))?;
    Ok(Suspect { commit: tip.id, file: Version::stored(path, (entry.mode, entry.id)) })
}

fn uncommitted(repo: &Repo, path: &BString, contents: Option<&BString>) -> Result<Suspect> {
    let (index, worktree) = (repo.index()?, Worktree::new(repo)?);
    let in_head =
        repo.objects.tree_entry(repo.head_tree()?, path)?.is_some_and(|entry| entry.mode != Mode::TREE);
    if !in_head && index.stages(path).is_empty() {
        return Err(fatal!("no such path '{path}' in HEAD"));
    }
    let file = match contents {
        Some(name) => {
            let content = read_input(repo, name).context(|| format!("Cannot stat '{name}'"))?;
            Version::in_memory(path, Mode::FILE, repo.to_blob(path, content, None, false)?)?
        }
        None => {
            let metadata =
                command::path(path).symlink_metadata().context(|| format!("Cannot lstat '{path}'"))?;
            Version::in_memory(
                path,
                worktree.mode(&metadata, Mode::NONE),
                worktree.read(path, index.get(path))?,
            )?
        }
    };
    Ok(Suspect { commit: NULL_ID, file })
}
