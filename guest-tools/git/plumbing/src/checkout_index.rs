//! `git checkout-index`.

use std::fs;
use std::io;

use git_repo::replace::replace;
use git_repo::{Args, BString, ByteSlice, Entry, Error, FileState, Index, Mode, Repo, Result, Worktree};
use git_repo::{fatal, files, paths, report};
use git_shared::paths::{inside, stdin_paths};
use git_shared::{negatable, say};

/// The help.
pub const USAGE: &str = "\
Copy files from the index

usage: git checkout-index [<options>] (-a | --stdin [-z] | [--] <file>...)

    -f, --force, -n, --no-create, -u, --index, -q, --quiet, --ignore-skip-worktree-bits
    --prefix=<text>, --stage=(1|2|3|all), --temp

Also: --all, --create
";

#[derive(Default)]
struct Options {
    all: bool,
    force: bool,
    is_quiet: bool,
    only_existing: bool,
    updates_index: bool,
    writes_skipped: bool,
    reads_input: bool,
    nul: bool,
    prefix: BString,
    /// Without one, all those of a conflict.
    stage: Option<u8>,
    temporary: Option<bool>,
}

impl Options {
    fn parse(args: &mut Args) -> Result<Self> {
        let mut options = Self { stage: Some(0), ..Self::default() };
        while let Some(flag) = args.next_flag()? {
            let (flag, is_on) = negatable(&flag);
            match flag.as_str() {
                "-a" | "--all" => options.all = is_on,
                "-f" | "--force" => options.force = is_on,
                "-q" | "--quiet" => options.is_quiet = is_on,
                "-n" | "--create" => options.only_existing = flag == "-n" || !is_on,
                "-u" | "--index" => options.updates_index = is_on,
                "--ignore-skip-worktree-bits" => options.writes_skipped = is_on,
                "--stdin" => options.reads_input = is_on,
                "-z" => options.nul = true,
                "--temp" => options.temporary = Some(is_on),
                "--prefix" => options.prefix = args.value()?,
                "--stage" => {
                    options.stage = match args.value()?.as_slice() {
                        b"all" => None,
                        [digit @ b'1'..=b'3'] => Some(digit - b'0'),
                        _ => return Err(fatal!("stage should be between 1 and 3 or all")),
                    }
                }
                _ => return Err(args.unsupported()),
            }
        }
        let has_names = !args.operands().is_empty();
        Err(Error::fatal(match options {
            Self { stage: None, temporary: Some(false), .. } => {
                "options '--stage=all' and '--no-temp' cannot be used together"
            }
            Self { all: true, .. } if has_names => {
                "git checkout-index: don't mix '--all' and explicit filenames"
            }
            Self { reads_input: true, .. } if has_names => {
                "git checkout-index: don't mix '--stdin' and explicit filenames"
            }
            Self { all: true, reads_input: true, .. } => {
                "git checkout-index: don't mix '--all' and '--stdin'"
            }
            _ => return Ok(options),
        }))
    }
}

struct Copier<'a> {
    repo: &'a Repo,
    options: Options,
    worktree: Worktree<'a>,
    /// The entries whose own files were written.
    written: Vec<Entry>,
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (options, repo) = (Options::parse(&mut args)?, &Repo::open_work_tree()?);
    let mut index = if options.updates_index { repo.edit_index()? } else { repo.index()? };
    index.entries().iter().try_for_each(|entry| repo.anticipate(&entry.path, Some(entry.version())))?;
    let input = options.reads_input.then(|| stdin_paths(options.nul)).into_iter().flatten();
    let (mut copier, mut status) =
        (Copier { repo, options, worktree: Worktree::new(repo)?, written: Vec::new() }, 0);
    let mut note = |result: Result<()>| status |= result.map_or_else(|error| error.report().min(1), |()| 0);
    for name in args.operands().iter().cloned().map(Ok).chain(input) {
        note(copier.copy_named(&index, &inside(repo, &name?)?));
    }
    for stages in index.by_path().filter(|stages| stages[0].path.starts_with(&repo.prefix)) {
        if copier.options.all && (copier.options.writes_skipped || !stages[0].skip_worktree) {
            note(copier.copy(stages));
        }
    }
    if copier.options.updates_index {
        copier.written.into_iter().try_for_each(|entry| index.insert(entry))?;
        index.save(repo)?;
    }
    Ok(status)
}

impl Copier<'_> {
    fn copy_named(&mut self, index: &Index, path: &BString) -> Result<()> {
        let (stages, options) = (index.stages(path), &self.options);
        let problem = match (stages, options.stage) {
            ([], _) => "is not in the cache".into(),
            ([first, ..], _) if first.skip_worktree && !options.writes_skipped => {
                "has skip-worktree enabled; use '--ignore-skip-worktree-bits' to checkout".into()
            }
            (_, Some(0)) if stages[0].stage != 0 => "is unmerged".into(),
            (_, Some(stage)) if stages.iter().all(|entry| entry.stage != stage) => {
                format!("does not exist at stage {stage}")
            }
            _ => return self.copy(stages),
        };
        Err(Error::plain(
            if options.is_quiet { String::new() } else { format!("git checkout-index: {path} {problem}") },
            1,
        ))
    }

    /// Copies the wanted ones of a path's `stages`.
    fn copy(&mut self, stages: &[Entry]) -> Result<()> {
        let wanted = self.options.stage.map_or(1..=3, |stage| stage..=stage);
        let entries: Vec<_> = wanted.map(|stage| stages.iter().find(|entry| entry.stage == stage)).collect();
        if !self.options.temporary.unwrap_or(self.options.stage.is_none()) {
            return entries.into_iter().flatten().try_for_each(|entry| self.check_out(entry));
        }
        if entries.iter().all(Option::is_none) {
            return Ok(());
        }
        let write = |entry: Option<&Entry>| {
            let Some(entry) = entry else { return Ok(".".to_owned()) };
            let name =
                files::unique_name(if entry.mode == Mode::LINK { ".merge_link_" } else { ".merge_file_" });
            replace(name.as_ref(), Mode::FILE, &self.contents(entry)?)?;
            Ok(name)
        };
        let names = entries.into_iter().map(write).collect::<Result<Vec<_>>>()?.join(" ");
        let path = paths::relative(&stages[0].path, &self.repo.prefix);
        if self.options.nul {
            say!(names, "\t", path, "\0")
        } else {
            say!(names, "\t", self.repo.quote(&path), "\n")
        }
    }

    fn contents(&self, entry: &Entry) -> Result<Vec<u8>> {
        match entry.mode {
            Mode::SUBMODULE => Ok(Vec::new()),
            Mode::LINK => self.repo.objects.blob(entry.id),
            _ => self.repo.to_file(&entry.path, entry.id),
        }
    }

    fn check_out(&mut self, entry: &Entry) -> Result<()> {
        let Options { prefix, force, .. } = &self.options;
        let name = BString::from([prefix.as_slice(), &entry.path].concat());
        if !paths::is_trackable(&entry.path, entry.mode == Mode::LINK) {
            return Err(Error::failure(format_args!("invalid path '{}'", entry.path)));
        }
        if self.worktree.is_hidden(&name) {
            report::warning(format_args!(
                "'{name}' is hidden from this sandbox, so the file is left as it is"
            ));
            return Ok(());
        }
        // The directories of the prefix may be links. Below it, no link is followed.
        let obstacle = paths::parents(&name)
            .filter(|parent| parent.len() >= prefix.len())
            .find(|parent| fs::symlink_metadata(command::path(parent)).is_ok_and(|found| !found.is_dir()));
        let found = fs::symlink_metadata(command::path(&name)).ok().filter(|_| obstacle.is_none());
        match (&found, obstacle) {
            (Some(found), _) if found.is_dir() && entry.mode == Mode::SUBMODULE => return Ok(()),
            (Some(_), _)
                if prefix.is_empty() && self.worktree.actual_state(entry)? == FileState::Unchanged =>
            {
                return Ok(());
            }
            (Some(_), _) if !force => {
                let problem = format!("{name} already exists, no checkout");
                return Err(Error::plain(if self.options.is_quiet { String::new() } else { problem }, 1));
            }
            (None, _) if self.options.only_existing => return Ok(()),
            (_, Some(file)) if !force => {
                return Err(fatal!("cannot create directory at '{}': File exists", file.as_bstr()));
            }
            _ => {}
        }
        let (data, path) = (self.contents(entry)?, command::path(&name));
        let is_plain = entry.mode == Mode::LINK && !self.repo.config.flag("core.symlinks", true)?;
        let write = || -> io::Result<_> {
            obstacle.map(|file| fs::remove_file(command::path(file))).transpose()?;
            path.parent().map(fs::create_dir_all).transpose()?;
            match found {
                Some(found) if found.is_dir() => fs::remove_dir_all(path)?,
                Some(_) if entry.mode == Mode::SUBMODULE => fs::remove_file(path)?,
                _ => {}
            }
            match entry.mode {
                Mode::SUBMODULE => fs::create_dir(path)?,
                mode => replace(path, if is_plain { Mode::FILE } else { mode }, &data)?,
            }
            fs::symlink_metadata(path)
        };
        let metadata = write().map_err(|error| {
            Error::failure(format_args!("unable to create file {name}: {}", command::error_text(&error)))
        })?;
        if prefix.is_empty() && entry.stage == 0 {
            let mut entry = entry.clone();
            entry.record(&metadata);
            self.written.push(entry);
        }
        Ok(())
    }
}
