//! `git status`.

mod long;
mod progress;
mod report;
mod short;

use git_diff::text::Score;
use git_diff::{Detection, Renames, colour};
use git_repo::{Args, BString, IgnoreSubmodules, Ignored, Pathspec, Repo, Result, config, fatal};

pub use self::report::Report;

pub const USAGE: &str = "\
Show what is staged, changed and untracked

usage: git status [<options>] [--] [<pathspec>...]

    -s, --short, --porcelain[=v1|v2], --long, -z    the format
    -b, --branch, --show-stash, -v, --verbose       what else to show
    --no-ahead-behind                               only whether the branch differs from its upstream
    -u[<mode>], --untracked-files[=no|normal|all], --ignored[=no|traditional|matching]
    --no-renames, -M[<n>], --find-renames[=<n>], --ignore-submodules[=<when>], --[no-]column[=<style>]

Also: --ahead-behind, --null, --renames
";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Long,
    Short,
    Porcelain,
    PorcelainV2,
}

#[derive(Clone, Copy, PartialEq)]
enum Untracked {
    No,
    Normal,
    All,
}

/// What to report, and how. `commit` shares these.
#[derive(Default)]
pub struct Options {
    pub format: Option<Format>,
    pub verbosity: u8,
    nul: bool,
    branch: Option<bool>,
    show_stash: Option<bool>,
    counts_divergence: Option<bool>,
    untracked: Option<Untracked>,
    ignored: Option<Ignored>,
    overlooked: Option<IgnoreSubmodules>,
    finds_renames: Option<bool>,
    similarity: Option<Score>,
    /// The values of `--column`, in order.
    columns: Vec<BString>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let mut options = Options::default();
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-s" => options.format = Some(Format::Short),
            "-b" => options.branch = Some(true),
            "--show-stash" | "--no-show-stash" => options.show_stash = Some(flag == "--show-stash"),
            "--ignored" => options.ignored = Some(parse_ignored(args.optional_value())?),
            "--ignore-submodules" => {
                options.overlooked =
                    Some(IgnoreSubmodules::parse(&args.optional_value().unwrap_or_else(|| "all".into()))?);
            }
            "--renames" | "--no-renames" => options.finds_renames = Some(flag == "--renames"),
            "-M" | "--find-renames" => {
                let score = args.optional_value().map(|text| {
                    Score::parse(text.to_string().trim_start_matches('='))
                        .ok_or_else(|| fatal!("invalid similarity '{text}'"))
                });
                (options.finds_renames, options.similarity) = (Some(true), score.transpose()?);
            }
            "--column" => {
                options.columns.extend(["always".into(), args.optional_value().unwrap_or_default()])
            }
            "--no-column" => options.columns.push("never".into()),
            "--no-short" => options.format = Some(Format::Long),

            _ if options.take(&flag, &mut args)? => {}
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open_work_tree()?;
    if options.format.is_none() && !options.nul && repo.config.flag("status.short", false)? {
        options.format = Some(Format::Short);
    }
    options.print(repo, &Pathspec::new(repo, args.operands())?).map(|()| 0)
}

fn parse_ignored(mode: Option<BString>) -> Result<Ignored> {
    match mode.as_ref().map(|mode| mode.as_slice()) {
        None | Some(b"traditional") => Ok(Ignored::All),
        Some(b"matching") => Ok(Ignored::Matching),
        Some(b"no") => Ok(Ignored::No),
        Some(_) => Err(fatal!("Invalid ignored mode '{}'", mode.unwrap_or_default())),
    }
}

impl Untracked {
    fn parse(mode: &BString) -> Result<Self> {
        match (mode.as_slice(), config::parse_bool(mode)) {
            (b"all", _) => Ok(Self::All),
            (b"normal", _) | (_, Some(true)) => Ok(Self::Normal),
            (_, Some(false)) => Ok(Self::No),
            _ => Err(fatal!("Invalid untracked files mode '{mode}'")),
        }
    }
}

impl Options {
    /// Acts on `flag` if `commit` has it too, and returns whether it does.
    pub fn take(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            "--short" => self.format = Some(Format::Short),
            "--long" => self.format = Some(Format::Long),
            "--porcelain" => {
                let version = args.optional_value().unwrap_or_else(|| "v1".into());
                self.format = Some(match version.as_slice() {
                    b"1" | b"v1" => Format::Porcelain,
                    b"2" | b"v2" => Format::PorcelainV2,
                    _ => return Err(fatal!("unsupported porcelain version '{version}'")),
                });
            }
            "-z" | "--null" => (self.nul, self.format) = (true, self.format.or(Some(Format::Porcelain))),
            "--ahead-behind" | "--no-ahead-behind" => self.counts_divergence = Some(flag == "--ahead-behind"),
            "--branch" | "--no-branch" => self.branch = Some(flag == "--branch"),
            "-v" | "--verbose" => self.verbosity = self.verbosity.saturating_add(1),
            "-u" | "--untracked-files" => {
                self.untracked =
                    Some(args.optional_value().map_or(Ok(Untracked::All), |mode| Untracked::parse(&mode))?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Prints the status of the repository as it is.
    pub fn print(&self, repo: &Repo, pathspec: &Pathspec) -> Result<()> {
        let index = repo.index()?;
        let base =
            repo.refs.head()?.id.map(|id| repo.objects.commit(id)).transpose()?.map(|commit| commit.tree);
        Report::gather(repo, self, &index, base, pathspec)?.print()
    }

    fn untracked(&self, repo: &Repo) -> Result<Untracked> {
        let configured =
            repo.config.string("status.showUntrackedFiles").map(|mode| Untracked::parse(&mode.into()));
        self.untracked.map(Ok).or(configured).unwrap_or(Ok(Untracked::Normal))
    }

    fn renames(&self, repo: &Repo) -> Result<Renames> {
        let mut renames =
            Renames::default().configured(&repo.config, "diff")?.configured(&repo.config, "status")?;
        renames.minimum = self.similarity.unwrap_or(renames.minimum);
        match self.finds_renames {
            Some(true) => renames.detection = Detection::Renames,
            Some(false) => renames.detection = Detection::Off,
            None => {}
        }
        Ok(renames)
    }

    fn is_coloured(&self, repo: &Repo) -> bool {
        matches!(self.format, None | Some(Format::Long | Format::Short))
            && colour::is_configured(&repo.config, "status")
    }
}
