//! `git rev-parse`. Each word is answered in turn, so a flag affects only what follows it.

use std::path::{Path, PathBuf};

use command::Output;
use git_history::range::{self, RefSet};
use git_history::revision::references;
use git_history::{Part, Tip};
use git_repo::{Args, BString, ByteSlice, Error, Repo, Result, fatal, paths, process, report};

pub const USAGE: &str = "Turn names into ids, and say where the repository is

usage: git rev-parse [<options>] [<revision>...] [--] [<path>...]

    --verify, -q, --default <revision>, --short[=<n>], --abbrev-ref, --symbolic-full-name, --symbolic
    --not, --revs-only, --no-revs, --all, --branches, --tags, --remotes, --glob=<glob>, --exclude=<glob>
    --show-toplevel, --show-prefix, --show-cdup, --git-dir, --absolute-git-dir, --git-common-dir
    --git-path <path>, --path-format=absolute|relative, --show-object-format, --show-ref-format
    --is-inside-work-tree, --is-inside-git-dir, --is-bare-repository, --is-shallow-repository";

/// How to write a revision.
#[derive(Clone, Copy, Default)]
enum Style {
    #[default]
    Id,
    AsGiven,
    FullName,
    ShortName,
}

#[derive(Default)]
struct Settings {
    style: Style,
    abbreviation: Option<usize>,
    verifies: bool,
    is_quiet: bool,
    is_negated: bool,
    hides_revisions: bool,
    hides_paths: bool,
    default: Option<BString>,
    absolute_paths: Option<bool>,
    excluded: Vec<BString>,
}

struct Parser<'a> {
    repo: &'a Repo,
    settings: Settings,
    /// The revisions so far. With `--verify` they have not been written.
    tips: Vec<Tip>,
    /// How many operands have been answered.
    done: usize,
    has_paths: bool,
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::open()?;
    let mut parser =
        Parser { repo: &repo, settings: Settings::default(), tips: Vec::new(), done: 0, has_paths: false };
    loop {
        let flag = args.next_flag()?;
        parser.operands(&args)?;
        let Some(flag) = flag else { break };
        parser.flag(&flag, &mut args)?;
    }
    if let Some(name) = parser.settings.default.take().filter(|_| parser.tips.is_empty()) {
        parser.revisions(range::expand(&repo, &name)?.unwrap_or_default())?;
    }
    match &parser.tips[..] {
        _ if !parser.settings.verifies => {}
        [tip] => parser.write(tip)?,
        _ => return Err(parser.not_single()),
    }
    Ok(0)
}

fn print(line: &[u8]) -> Result<()> {
    Ok(Output::stdout().put_record(line, b'\n')?)
}

impl Parser<'_> {
    fn not_single(&self) -> Error {
        if self.settings.is_quiet { Error::silent(1) } else { fatal!("Needed a single revision") }
    }

    fn flag(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        let settings = &mut self.settings;
        match flag {
            "--verify" => settings.verifies = true,
            "-q" | "--quiet" => settings.is_quiet = true,
            "--default" => settings.default = Some(args.value()?),
            "--short" => {
                let length = args
                    .optional_number::<usize>()?
                    .map_or_else(|| self.repo.abbreviation(), |length| Ok(length.clamp(4, 40)))?;
                (settings.abbreviation, settings.verifies) = (Some(length), true);
            }
            "--abbrev-ref" if args.optional_value().is_none_or(|mode| mode == "strict") => {
                settings.style = Style::ShortName
            }
            "--symbolic-full-name" if matches!(settings.style, Style::ShortName) => {}
            "--symbolic-full-name" => settings.style = Style::FullName,
            "--symbolic" => settings.style = Style::AsGiven,
            "--not" => settings.is_negated = !settings.is_negated,
            "--revs-only" => settings.hides_paths = true,
            "--no-revs" => settings.hides_revisions = true,
            "--exclude" => settings.excluded.push(args.value()?),
            "--path-format" => match args.value()?.as_slice() {
                format @ (b"absolute" | b"relative") => settings.absolute_paths = Some(format == b"absolute"),
                other => return Err(fatal!("unknown argument to --path-format: {}", other.as_bstr())),
            },
            _ => match RefSet::from_flag(flag, args, &mut settings.excluded)? {
                Some(set) => self.revisions(set.tips(self.repo)?)?,
                None => self.question(flag, args)?.map_or(Ok(()), |answer| print(&answer))?,
            },
        }
        Ok(())
    }

    /// The answer to a flag about the repository.
    fn question(&self, flag: &str, args: &mut Args) -> Result<Option<BString>> {
        let repo = self.repo;
        let top = repo.work_tree.as_deref().filter(|top| repo.start_dir.starts_with(top));
        // Git found such a directory by going up, and so knows it by a relative path.
        let is_near = |directory: &Path| {
            directory == repo.start_dir || top.is_some_and(|top| directory == top.join(".git"))
        };
        Ok(Some(match flag {
            "--show-toplevel" => self.path(repo.require_work_tree()?, false),
            "--show-prefix" => repo.prefix.clone(),
            "--show-cdup" if top.is_none() => {
                return Ok(repo.work_tree.as_deref().map(|top| paths::bytes(top).into()));
            }
            "--show-cdup" => "../".repeat(repo.prefix.find_iter("/").count()).into(),
            "--absolute-git-dir" => paths::bytes(&repo.git_dir).into(),
            "--git-dir" => match process::variable("GIT_DIR")
                .filter(|_| self.settings.absolute_paths.is_none() && repo.prefix.is_empty())
            {
                Some(given) => given,
                None => self.path(&repo.git_dir, repo.prefix.is_empty() && is_near(&repo.git_dir)),
            },
            "--git-common-dir" => self.path(&repo.common_dir, is_near(&repo.common_dir)),
            "--git-path" => {
                let (directory, file) = git_path(repo, &args.value()?);
                self.path(&file, is_near(directory))
            }
            "--is-inside-work-tree" => top.is_some().to_string().into(),
            "--is-inside-git-dir" => repo.start_dir.starts_with(&repo.git_dir).to_string().into(),
            "--is-bare-repository" => repo.is_bare().to_string().into(),
            "--is-shallow-repository" => (!repo.objects.shallow().is_empty()).to_string().into(),
            "--show-object-format" => "sha1".into(),
            "--show-ref-format" => "files".into(),
            _ => return Err(args.unsupported()),
        }))
    }

    fn path(&self, path: &Path, prefers_relative: bool) -> BString {
        match self.settings.absolute_paths {
            None if prefers_relative && path == self.repo.start_dir => ".".into(),
            Some(true) => paths::bytes(path).into(),
            None if !prefers_relative => paths::bytes(path).into(),
            _ => paths::relative(paths::bytes(path), &paths::join(paths::bytes(&self.repo.start_dir), b"")),
        }
    }

    /// Answers the operands that have been passed since the last flag.
    fn operands(&mut self, args: &Args) -> Result<()> {
        let (words, paths) = args.split_operands();
        for word in &words[std::mem::replace(&mut self.done, words.len())..] {
            match if self.has_paths {
                None
            } else {
                range::expand(self.repo, word).map_err(|error| self.quieten(error))?
            } {
                Some(mut tips) => {
                    // The end of a range comes first.
                    tips.sort_by_key(|tip| (tip.is_excluded, tip.part == Part::Left));
                    self.revisions(tips)?;
                }
                None if self.settings.verifies => return Err(self.not_single()),
                None if paths.is_some() => return Err(fatal!("bad revision '{word}'")),
                None if self.settings.hides_paths => {}
                None => {
                    print(word)?;
                    range::check_is_file(self.repo, word, !std::mem::replace(&mut self.has_paths, true))?;
                }
            }
        }
        if let Some(paths) = paths.filter(|_| !self.settings.verifies && !self.settings.hides_paths) {
            print(b"--")?;
            paths.iter().try_for_each(|path| print(path))?;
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
        let (repo, settings) = (self.repo, &self.settings);
        let text = match settings.style {
            _ if settings.hides_revisions => return Ok(()),
            Style::Id => repo.objects.abbreviate(tip.id, settings.abbreviation.unwrap_or(40))?.into(),
            Style::AsGiven => tip.name.clone(),
            Style::FullName | Style::ShortName => match &references(repo, &tip.name)?[..] {
                [] => return Ok(()),
                [(name, _)] if matches!(settings.style, Style::FullName) => repo.refs.follow(name)?.0,
                [(name, _)] => repo.refs.shorten(&repo.refs.follow(name)?.0)?,
                _ => {
                    report::error(format_args!("refname '{}' is ambiguous", tip.name));
                    return Ok(());
                }
            },
        };
        print(&[if tip.is_excluded != settings.is_negated { &b"^"[..] } else { b"" }, &text].concat())
    }
}

/// The directory that has the repository's file `name`, and its path. Linked work trees share most files.
fn git_path<'a>(repo: &'a Repo, name: &[u8]) -> (&'a Path, PathBuf) {
    const SHARED: [&str; 9] =
        ["config", "hooks", "info", "logs", "objects", "packed-refs", "refs", "shallow", "worktrees"];
    let first = name.split_str("/").next().unwrap_or_default();
    let is_shared = SHARED.iter().any(|shared| shared.as_bytes() == first) && name != b"logs/HEAD";
    let directory = if is_shared { &repo.common_dir } else { &repo.git_dir };
    match repo.config.path("core.hooksPath").filter(|_| first == b"hooks") {
        Some(hooks) => {
            let hooks = repo.work_tree.as_ref().unwrap_or(directory).join(hooks);
            (
                directory,
                paths::below(name, b"hooks").map_or(hooks.clone(), |hook| hooks.join(command::path(hook))),
            )
        }
        None => (directory, directory.join(command::path(name))),
    }
}
