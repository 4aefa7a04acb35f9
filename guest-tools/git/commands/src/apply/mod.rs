//! `git apply`. Every patch is worked out in memory before any file is touched.

mod changes;
mod plan;
mod store;
mod summary;
mod whitespace;

use command::Output;
use git_diff::Differ;
use git_diff::patch::{self, FilePatch, ReadOptions, Tolerance};
use git_diff::text::Favour;
use git_history::range::glob_matches;
use git_repo::{Args, BString, Config, Error, Repo, Result, paths, report};
use plan::Plan;
use store::Store;
use whitespace::{Action, Inspector};

use crate::shared::paths::read_input_anywhere;

pub const USAGE: &str = "Apply a patch to the work tree or the index

usage: git apply [<options>] [<patch>...]

    --check, --stat, --numstat, --summary, --apply, -z, -v, -q
    --index, --cached, -N, -3 [--ours | --theirs | --union], --reject, -R, --allow-empty
    -p<n>, --directory=<dir>, --include=<glob>, --exclude=<glob>
    -C<n>, --unidiff-zero, --recount, --ignore-whitespace, --whitespace=nowarn|warn|fix|error|error-all

Also: --intent-to-add, --3way, --ignore-space-change, --reverse, --verbose, --quiet";

#[derive(Default)]
struct Options {
    read: ReadOptions,
    tolerance: Tolerance,
    checks: bool,
    applies: bool,
    stat: bool,
    numstat: bool,
    summary: bool,
    nul: bool,
    is_verbose: bool,
    is_quiet: bool,
    /// Change the index too.
    index: bool,
    /// Change only the index.
    cached: bool,
    intends_to_add: bool,
    merges: bool,
    favour: Option<Favour>,
    rejects: bool,
    is_reversed: bool,
    allows_empty: bool,
    directory: BString,
    /// Patterns for paths, each with whether it includes them.
    filters: Vec<(BString, bool)>,
    whitespace: Option<Action>,
}

impl Options {
    fn parse(config: &Config, args: &mut Args) -> Result<Self> {
        let mut options = Self {
            whitespace: config.string("apply.whitespace").map(|name| Action::parse(name)).transpose()?,
            ..Self::default()
        };
        options.tolerance.ignore_blanks =
            config.string("apply.ignoreWhitespace").is_some_and(|mode| mode == "change");
        while let Some(flag) = args.next_flag()? {
            match flag.as_str() {
                "--check" => options.checks = true,
                "--apply" => options.applies = true,
                "--stat" => options.stat = true,
                "--numstat" => options.numstat = true,
                "--summary" => options.summary = true,
                "-z" => options.nul = true,
                "-v" | "--verbose" => options.is_verbose = true,
                "-q" | "--quiet" => options.is_quiet = true,
                "--index" => options.index = true,
                "--cached" => (options.index, options.cached) = (true, true),
                "-N" | "--intent-to-add" => options.intends_to_add = true,
                "-3" | "--3way" => (options.index, options.merges) = (true, true),
                "--ours" => options.favour = Some(Favour::Ours),
                "--theirs" => options.favour = Some(Favour::Theirs),
                "--union" => options.favour = Some(Favour::Union),
                "--reject" => (options.rejects, options.applies, options.is_verbose) = (true, true, true),
                "-R" | "--reverse" => options.is_reversed = true,
                "--allow-empty" => options.allows_empty = true,
                "-p" => options.read.strip = Some(args.number()?),
                "--recount" => options.read.recount = true,
                "--directory" => options.directory = args.value()?,
                "--include" | "--exclude" => options.filters.push((args.value()?, flag == "--include")),
                "-C" => options.tolerance.least_context = Some(args.number()?),
                "--unidiff-zero" => options.tolerance.zero_context = true,
                "--ignore-whitespace" | "--ignore-space-change" => options.tolerance.ignore_blanks = true,
                "--whitespace" => options.whitespace = Some(Action::parse(&args.value()?)?),
                "--binary" | "--allow-binary-replacement" => {}
                _ => return Err(args.unsupported()),
            }
        }
        if options.rejects && options.merges {
            return Err(trouble("options '--reject' and '--3way' cannot be used together"));
        }
        if options.favour.is_some() && !options.merges {
            return Err(Error::fatal("--ours, --theirs, and --union require --3way"));
        }
        if !options.directory.is_empty() {
            options.read.strip.get_or_insert(1);
        }
        options.applies |= !(options.checks || options.stat || options.numstat || options.summary);
        options.is_verbose &= !options.is_quiet;
        Ok(options)
    }

    fn wants(&self, path: &[u8], prefix: &[u8]) -> bool {
        let decided =
            self.filters.iter().find(|(pattern, _)| glob_matches(pattern, path)).map(|filter| filter.1);
        path.starts_with(prefix) && decided.unwrap_or(self.filters.iter().all(|filter| !filter.1))
    }

    fn tell(&self, message: impl std::fmt::Display) {
        if self.is_verbose {
            report::note(message);
        }
    }

    fn report_error(&self, message: impl std::fmt::Display) {
        if !self.is_quiet {
            report::error(message);
        }
    }
}

/// A fatal error, unlike a patch that does not apply.
fn trouble(message: impl std::fmt::Display) -> Error {
    Error::failure(message).with_status(128)
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::find()?;
    let config = match &repo {
        Some(repo) => &repo.config,
        None => &Config::load(None)?,
    };
    let options = Options::parse(config, &mut args)?;
    if options.index && repo.is_none() {
        let flag = if options.merges {
            "--3way"
        } else if options.cached {
            "--cached"
        } else {
            "--index"
        };
        return Err(trouble(format_args!("'{flag}' outside a repository")));
    }
    if let Some(repo) = repo.as_ref().filter(|_| !options.cached && options.applies) {
        repo.require_work_tree()?;
    }
    let differ = Differ::new(repo.as_ref(), config, Default::default())?;
    let action = options.whitespace.unwrap_or(if options.applies { Action::Warn } else { Action::Ignore });
    let mut inspector = Inspector::new(&differ, action, options.is_quiet);
    let prefix = repo.as_ref().map_or(&b""[..], |repo| &repo.prefix);
    let standard_input = ["-".into()];
    for name in if args.operands().is_empty() { &standard_input } else { args.operands() } {
        let text = read_input_anywhere(repo.as_ref(), name);
        let text = text.map_err(|error| {
            trouble(format_args!("can't open patch '{name}': {}", command::error_text(&error)))
        })?;
        let mut patches = read(&text, prefix, &options)?;
        inspector.input = match name.as_slice() {
            b"-" => "<stdin>".into(),
            [b'/', ..] => name.clone(),
            _ => paths::join(prefix, name),
        };
        patches.retain(|patch| {
            let is_wanted = options.wants(patch.path(), prefix);
            if is_wanted {
                inspector.inspect(patch)
            } else {
                options.tell(format_args!("Skipped patch '{}'.", plan::title(patch)))
            }
            is_wanted
        });
        if options.checks || options.applies && !inspector.forbids() {
            let mut plan = Plan::new(Store::open(repo.as_ref(), &options)?, &options, &patches);
            if !plan.prepare(&patches, &mut inspector)? && !options.rejects {
                return Ok(1);
            }
            if options.applies && !inspector.forbids() && !plan.carry_out()? {
                return Ok(1);
            }
        }
        Output::stdout().put(&summary::describe(&patches, &options, &differ))?;
    }
    inspector.conclude(options.applies)?;
    Ok(0)
}

/// The patches in `text`, with their paths from the top of the work tree.
fn read<'a>(text: &'a [u8], prefix: &[u8], options: &Options) -> Result<Vec<FilePatch<'a>>> {
    let mut patches = patch::read_in(prefix, text, options.read).map_err(trouble)?;
    if patches.is_empty() && !options.allows_empty {
        return Err(trouble("No valid patches in input (allow with \"--allow-empty\")"));
    }
    for patch in &mut patches {
        let start = paths::join(if patch.is_from_git { b"" } else { prefix }, &options.directory);
        for path in [&mut patch.old_path, &mut patch.new_path].into_iter().flatten() {
            *path = paths::join(&start, path).into();
        }
        if options.is_reversed {
            patch.reverse();
        }
    }
    if options.is_reversed {
        patches.reverse();
    }
    Ok(patches)
}
