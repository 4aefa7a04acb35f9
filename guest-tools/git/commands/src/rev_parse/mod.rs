//! `git rev-parse`. Each word is answered in turn, so a flag affects only what follows it.

mod places;
mod script_options;

use git_history::range::{self, RefSet};
use git_history::revision::references;
use git_history::{Part, Tip};
use git_repo::process::{LOCAL_VARIABLES, shell_quote};
use git_repo::{Args, BString, ByteSlice, Error, Layout, Repo, Result, date, fatal, paths, report};

use self::places::Places;
use crate::shared::say;

pub const USAGE: &str = "Turn names into ids, and say where the repository is

usage: git rev-parse [<options>] [<revision>...] [--] [<path>...]
   or: git rev-parse (--parseopt [<options>] -- | --sq-quote) [<argument>...]

    --verify, -q, --default <revision>, --short[=<n>], --abbrev-ref[=strict|loose], --symbolic-full-name, --symbolic
    --revs-only, --no-revs, --flags, --no-flags, --sq, --prefix <directory>, --since=<date>, --until=<date>
    --not, --all, --branches, --tags, --remotes, --glob=<glob>, --exclude=<glob>, --disambiguate=<digits>
    --show-toplevel, --show-prefix, --show-cdup, --show-superproject-working-tree, --local-env-vars
    --git-dir, --absolute-git-dir, --git-common-dir, --git-path <path>, --resolve-git-dir <path>
    --path-format=absolute|relative, --show-object-format, --show-ref-format
    --is-inside-work-tree, --is-inside-git-dir, --is-bare-repository, --is-shallow-repository

Any other flag is printed, for the command that the script goes on to run.";

/// The flags that count as revisions, since they are for `rev-list`.
const WALK_FLAGS: &str = "--dense --sparse --header --ignore-missing --max-age --max-count --min-age --no-merges \
    --min-parents --no-min-parents --max-parents --no-max-parents --objects --objects-edge --parents --pretty \
    --show-breaks --topo-order --date-order --unpacked -n";

/// How to write a revision.
#[derive(Clone, Copy, Default)]
enum Style {
    #[default]
    Id,
    AsGiven,
    FullName,
    /// Whether the name must have no other meaning at all.
    ShortName(bool),
}

#[derive(Default)]
struct Settings {
    style: Style,
    abbreviation: Option<usize>,
    verifies: bool,
    is_quiet: bool,
    is_negated: bool,
    hides_revisions: bool,
    /// Whatever is not for `rev-list` is left out.
    only_revisions: bool,
    hides_flags: bool,
    only_flags: bool,
    quotes: bool,
    default: Option<BString>,
    /// The directory that paths are taken to start from.
    prefix: Option<BString>,
    absolute_paths: Option<bool>,
    excluded: git_history::range::Exclusions,
}

struct Parser {
    repo: Repo,
    settings: Settings,
    /// The revisions so far. With `--verify` they have not been written.
    tips: Vec<Tip>,
    /// How many operands have been answered.
    done: usize,
    has_paths: bool,
}

pub fn run(args: Args) -> Result<u8> {
    let mut words = &args.into_words()[..];
    // These need no repository.
    loop {
        words = match words {
            [flag, rest @ ..] if flag == "--parseopt" => {
                return script_options::run(Args::new("rev-parse", rest.into()));
            }
            [flag, rest @ ..] if flag == "--sq-quote" => {
                rest.iter().try_for_each(|word| say!(" ", shell_quote(word)))?;
                return say!("\n").map(|()| 0);
            }
            [flag, rest @ ..] if flag == "--local-env-vars" => {
                say!(LOCAL_VARIABLES.join("\n"), "\n").map(|()| rest)?
            }
            [flag, path, rest @ ..] if flag == "--resolve-git-dir" => {
                let layout = Layout::at(command::path(path))
                    .ok()
                    .flatten()
                    .ok_or_else(|| fatal!("not a gitdir '{path}'"))?;
                say!(
                    if command::path(path).is_dir() { path.as_bstr() } else { paths::bytes(&layout.git_dir) },
                    "\n"
                )
                .map(|()| rest)?
            }
            _ => break,
        };
        if words.is_empty() {
            return Ok(0);
        }
    }
    let mut args = Args::new("rev-parse", words.into());
    let mut parser = Parser {
        repo: Repo::open()?,
        settings: Settings::default(),
        tips: Vec::new(),
        done: 0,
        has_paths: false,
    };
    loop {
        let flag = args.next_flag()?;
        parser.operands(&args)?;
        let Some(flag) = flag else { break };
        parser.flag(&flag, &mut args)?;
    }
    parser.use_default()?;
    match &parser.tips[..] {
        _ if !parser.settings.verifies => {}
        [tip] => parser.write(tip)?,
        _ => return Err(parser.not_single()),
    }
    Ok(0)
}

impl Parser {
    fn print(&self, text: &[u8]) -> Result<()> {
        if self.settings.quotes { say!(shell_quote(text), " ") } else { say!(text, "\n") }
    }

    fn not_single(&self) -> Error {
        if self.settings.is_quiet { Error::silent(1) } else { fatal!("Needed a single revision") }
    }

    fn use_default(&mut self) -> Result<()> {
        match self.settings.default.take().filter(|_| self.tips.is_empty()) {
            Some(name) => self.revisions(range::expand(&self.repo, &name)?.unwrap_or_default()),
            None => Ok(()),
        }
    }

    fn flag(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        let (repo, settings) = (&mut self.repo, &mut self.settings);
        match flag {
            "--verify" => settings.verifies = true,
            "-q" | "--quiet" => settings.is_quiet = true,
            "--default" => settings.default = Some(args.value()?),
            "--short" => {
                let length = args
                    .optional_number::<usize>()?
                    .map_or_else(|| repo.abbreviation(), |length| Ok(length.clamp(4, 40)))?;
                (settings.abbreviation, settings.verifies) = (Some(length), true);
            }
            "--abbrev-ref" => {
                settings.style = Style::ShortName(match args.optional_value() {
                    None => repo.config.flag("core.warnAmbiguousRefs", true)?,
                    Some(mode) if mode == "strict" || mode == "loose" => mode == "strict",
                    Some(mode) => return Err(fatal!("unknown mode for --abbrev-ref: {mode}")),
                });
            }
            "--symbolic-full-name" if matches!(settings.style, Style::ShortName(_)) => {}
            "--symbolic-full-name" => settings.style = Style::FullName,
            "--symbolic" => settings.style = Style::AsGiven,
            "--not" => settings.is_negated = !settings.is_negated,
            "--revs-only" => settings.only_revisions = true,
            "--no-revs" => settings.hides_revisions = true,
            "--flags" => settings.only_flags = true,
            "--no-flags" => settings.hides_flags = true,
            "--sq" => settings.quotes = true,
            "--prefix" => {
                repo.prefix = paths::join(settings.prefix.insert(args.value()?), b"");
                repo.start_dir = repo.require_work_tree()?.join(command::path(&repo.prefix));
            }
            _ if settings.excluded.take_flag(flag, args)? => {}
            "--path-format" => match args.value()?.as_slice() {
                format @ (b"absolute" | b"relative") => settings.absolute_paths = Some(format == b"absolute"),
                other => return Err(fatal!("unknown argument to --path-format: {}", other.as_bstr())),
            },
            "--disambiguate" => {
                let ids = repo.objects.with_prefix(&args.value()?)?;
                self.revisions(ids.into_iter().map(|id| Tip::new(id, id.to_string().as_bytes())).collect())?;
            }
            "--since" | "--after" | "--until" | "--before" => {
                let moment = date::parse_loose(&args.value()?.to_str_lossy(), date::now())
                    .unwrap_or(date::now().seconds);
                let bound = if matches!(flag, "--since" | "--after") { "--max-age" } else { "--min-age" };
                self.pass_on(bound, Some(moment.to_string().into()))?;
            }
            "--bisect" => {
                let tips = git_history::range::bisection_tips(repo)?;
                self.revisions(tips)?;
            }
            "--output-object-format" if matches!(&args.value()?[..], b"sha1" | b"storage") => {}
            "--output-object-format" => return Err(args.unsupported()),
            _ => match RefSet::from_flag(flag, args, &mut settings.excluded)? {
                Some(set) => {
                    let tips = set.tips(repo)?;
                    self.revisions(tips)?;
                }
                None => match (Places { repo, is_absolute: settings.absolute_paths }).answer(flag, args)? {
                    Some(lines) => lines.iter().try_for_each(|line| say!(line, "\n"))?,
                    None => self.pass_on(flag, args.optional_value())?,
                },
            },
        }
        Ok(())
    }

    /// Prints a flag that is meant for another command.
    fn pass_on(&self, flag: &str, value: Option<BString>) -> Result<()> {
        let (settings, is_long) = (&self.settings, flag.starts_with("--"));
        let is_for_walk =
            WALK_FLAGS.split(' ').any(|known| known == flag) || flag[1..].parse::<u64>().is_ok();
        if settings.verifies
            || settings.hides_flags
            || if is_for_walk { settings.hides_revisions } else { settings.only_revisions }
        {
            return Ok(());
        }
        self.print(
            &[
                flag.as_bytes(),
                if is_long && value.is_some() { b"=" } else { b"" },
                &value.unwrap_or_default(),
            ]
            .concat(),
        )
    }

    fn path(&mut self, word: &[u8], is_prefixed: bool) -> Result<()> {
        self.use_default()?;
        let Settings { verifies, only_revisions, only_flags, prefix, .. } = &self.settings;
        match prefix.as_ref().filter(|_| is_prefixed && !word.starts_with(b"/")) {
            _ if *verifies || *only_revisions || *only_flags => Ok(()),
            Some(prefix) => self.print(&[prefix, word].concat()),
            None => self.print(word),
        }
    }

    /// Answers the operands that have been passed since the last flag.
    fn operands(&mut self, args: &Args) -> Result<()> {
        let (words, paths) = args.split_operands();
        for word in &words[std::mem::replace(&mut self.done, words.len())..] {
            match if self.has_paths {
                None
            } else {
                range::expand(&self.repo, word).map_err(|error| self.quieten(error))?
            } {
                Some(mut tips) => {
                    // The end of a range comes first.
                    tips.sort_by_key(|tip| (tip.is_excluded, tip.part == Part::Left));
                    self.revisions(tips)?;
                }
                None if self.settings.verifies => return Err(self.not_single()),
                None if paths.is_some() => return Err(fatal!("bad revision '{word}'")),
                None => {
                    self.path(word, true)?;
                    let is_first = !std::mem::replace(&mut self.has_paths, true);
                    if !self.settings.only_revisions && !self.settings.only_flags {
                        range::check_is_file(&self.repo, word, is_first)?;
                    }
                }
            }
        }
        if let Some(paths) = paths {
            self.path(b"--", false)?;
            paths.iter().try_for_each(|path| self.path(path, true))?;
        }
        Ok(())
    }

    fn quieten(&self, error: Error) -> Error {
        if self.settings.is_quiet && self.settings.verifies { Error::silent(1) } else { error }
    }

    fn revisions(&mut self, tips: Vec<Tip>) -> Result<()> {
        tips.iter().filter(|_| !self.settings.verifies).try_for_each(|tip| self.write(tip))?;
        self.tips.extend(tips);
        Ok(())
    }

    fn write(&self, tip: &Tip) -> Result<()> {
        let (repo, settings) = (&self.repo, &self.settings);
        let text = match settings.style {
            _ if settings.hides_revisions => return Ok(()),
            Style::Id => repo.objects.abbreviate(tip.id, settings.abbreviation.unwrap_or(40))?.into(),
            Style::AsGiven => tip.name.clone(),
            style => match (&references(repo, &tip.name)?[..], style) {
                ([], _) => return Ok(()),
                ([_, _, ..], _) if repo.config.flag("core.warnAmbiguousRefs", true)? => {
                    report::error(format_args!("refname '{}' is ambiguous", tip.name));
                    return Ok(());
                }
                ([(name, _), ..], Style::ShortName(is_strict)) => {
                    repo.refs.shorten_as(&repo.refs.follow(name)?.0, is_strict)?
                }
                ([(name, _), ..], _) => repo.refs.follow(name)?.0,
            },
        };
        self.print(&[if tip.is_excluded != settings.is_negated { &b"^"[..] } else { b"" }, &text].concat())
    }
}
