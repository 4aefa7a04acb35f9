//! `git ls-files`.

use git_diff::put;
use git_repo::{
    Args, Attribute, BString, ByteSlice, Context, Entry, FileState, Ignore, Ignored, Index, Mode,
};
use git_repo::{Pathspec, Repo, Result, Scan, TextStats, Worktree, fatal, paths, report};

use crate::shared::say;

pub const USAGE: &str = "\
List the files in the index and the work tree

usage: git ls-files [<options>] [--] [<pathspec>...]

    -c, --cached, -d, --deleted, -m, --modified, -o, --others, -i, --ignored, -u, --unmerged    which files
    -k, --killed, --resolve-undo, --with-tree=<tree-ish>, --recurse-submodules
    --exclude-standard, -x <pattern>, -X <file>, --exclude-per-directory=<name>                                                what is ignored
    --directory, --no-empty-directory, --deduplicate, --error-unmatch
    -s, --stage, --abbrev[=<n>], -t, -v, --eol, --format=<format>, --full-name, --debug, -z

Also: --exclude, --exclude-from, --sparse
";

#[derive(Default)]
struct Options {
    recurses: bool,
    cached: bool,
    deleted: bool,
    modified: bool,
    others: bool,
    ignored: bool,
    unmerged: bool,
    killed: bool,
    resolved: bool,
    debug: bool,
    with_tree: Option<BString>,
    directory_file: Option<BString>,
    standard_rules: bool,
    patterns: Vec<BString>,
    pattern_files: Vec<BString>,
    directories: bool,
    no_empty_directories: bool,
    deduplicate: bool,
    must_match: bool,
    stage: bool,
    /// With no number, the repository's usual length.
    abbreviate: Option<Option<usize>>,
    tags: bool,
    assumed_tags: bool,
    eol: bool,
    format: Option<BString>,
    full_name: bool,
    nul: bool,
}

pub fn run(mut args: Args) -> Result<u8> {
    let options = Options::parse(&mut args)?;
    let repo = &Repo::open()?;
    if options.others || options.deleted || options.modified || options.killed {
        repo.require_work_tree()?;
    }
    let (mut index, ignore) = (repo.index()?, options.rules(repo)?);
    if options.recurses {
        index = Index::in_memory(with_submodules(repo, &index)?)?;
    }
    if let Some(name) = &options.with_tree {
        let tree = crate::shared::revision::resolve_as(repo, name, git_repo::Kind::Tree)?;
        for file in crate::shared::transition::files_of(
            repo,
            tree.ok_or_else(|| fatal!("tree-ish {name} not found."))?,
        )? {
            if index.stages(&file.path).is_empty() {
                index.insert(file.into())?;
            }
        }
    }
    let pathspec = Pathspec::or_current_directory(repo, args.operands())?;
    let mut lister = Lister { repo, options: &options, worktree: Worktree::new(repo)?, shown: Vec::new() };
    if options.others {
        let found = Scan {
            collapse: options.directories,
            keep_empty: !options.no_empty_directories,
            ignored: if options.ignored { Ignored::All } else { Ignored::No },
            ..Scan::new(&index, &pathspec, &ignore)
        }
        .run();
        for path in if options.ignored { found.ignored } else { found.untracked } {
            lister.show(b'?', &path, None)?;
        }
    }
    if options.killed {
        for path in Scan::new(&index, &pathspec, &ignore).run().untracked {
            if !index.clashes(&path, 0).is_empty() {
                lister.show(b'K', &path, None)?;
            }
        }
    }
    lister.show_tracked(&index, &pathspec, &ignore)?;
    for (path, stages) in index.resolved().filter(|(path, _)| options.resolved && pathspec.matches(path)) {
        for (stage, (mode, id)) in (1..).zip(stages).filter_map(|(stage, version)| Some((stage, (*version)?)))
        {
            let mut entry = Entry::new(path.clone(), mode, id);
            entry.stage = stage;
            lister.show(b'U', path, Some(&entry))?;
        }
    }
    let unmatched = pathspec.unmatched(lister.shown.iter().map(|path| (path, Mode::SUBMODULE)));
    if options.must_match && crate::shared::paths::require_known(unmatched).is_err() {
        report::note("Did you forget to 'git add'?");
        return Ok(1);
    }
    Ok(0)
}

impl Options {
    fn parse(args: &mut Args) -> Result<Self> {
        let mut options = Self::default();
        while let Some(flag) = args.next_flag()? {
            match flag.as_str() {
                "-c" | "--cached" => options.cached = true,
                "-d" | "--deleted" => options.deleted = true,
                "-m" | "--modified" => options.modified = true,
                "-o" | "--others" => options.others = true,
                "-i" | "--ignored" => options.ignored = true,
                "-u" | "--unmerged" => (options.unmerged, options.stage) = (true, true),
                "--exclude-standard" => options.standard_rules = true,
                "-x" | "--exclude" => options.patterns.push(args.value()?),
                "-X" | "--exclude-from" => options.pattern_files.push(args.value()?),
                "--directory" => options.directories = true,
                "-k" | "--killed" => options.killed = true,
                "--resolve-undo" => options.resolved = true,
                "--debug" => options.debug = true,
                "--with-tree" => options.with_tree = Some(args.value()?),
                "--exclude-per-directory" => options.directory_file = Some(args.value()?),
                // No entry stands for a directory, and no monitor vouches for one.
                "--sparse" => {}
                "--recurse-submodules" => options.recurses = true,
                "-f" => options.tags = true,
                "--no-empty-directory" => options.no_empty_directories = true,
                "--deduplicate" => options.deduplicate = true,
                "--error-unmatch" => options.must_match = true,
                "-s" | "--stage" => options.stage = true,
                "--abbrev" => options.abbreviate = Some(args.optional_number()?),
                "-t" => options.tags = true,
                "-v" => (options.tags, options.assumed_tags) = (true, true),
                "--eol" => options.eol = true,
                "--format" => options.format = Some(args.value()?),
                "--full-name" => options.full_name = true,
                "-z" => options.nul = true,
                _ => return Err(args.unsupported()),
            }
        }
        if options.ignored && !options.others && !options.cached {
            return Err(fatal!("ls-files -i must be used with either -o or -c"));
        }
        if options.ignored
            && !options.standard_rules
            && options.patterns.is_empty()
            && options.pattern_files.is_empty()
            && options.directory_file.is_none()
        {
            return Err(fatal!("ls-files --ignored needs some exclude pattern"));
        }
        let lists_more = options.others || options.killed || options.resolved;
        if options.format.is_some()
            && (options.stage || lists_more || options.tags || options.eol || options.deduplicate)
        {
            return Err(fatal!(
                "--format cannot be used with -s, -o, -k, -t, --resolve-undo, --deduplicate, --eol"
            )
            .with_status(129));
        }
        let is_comparing =
            options.deleted || options.modified || options.unmerged || options.with_tree.is_some();
        if options.recurses && (is_comparing || lists_more) {
            return Err(fatal!("ls-files --recurse-submodules unsupported mode"));
        }
        if options.with_tree.is_some() && options.stage {
            return Err(crate::shared::incompatible("ls-files --with-tree", "-s/-u"));
        }
        options.cached |= options.stage || !(options.deleted || options.modified || lists_more);
        options.deduplicate &= !options.stage && !options.tags;
        Ok(options)
    }

    fn rules(&self, repo: &Repo) -> Result<Ignore> {
        let mut ignore = if self.standard_rules { Ignore::standard(repo)? } else { Ignore::default() };
        self.directory_file.iter().for_each(|name| ignore.use_files_named(name.clone()));
        for file in &self.pattern_files {
            let text = std::fs::read(command::path(file))
                .context(|| format!("cannot use {file} as an exclude file"))?;
            ignore.add_file(&text, file);
        }
        self.patterns.iter().for_each(|pattern| ignore.add_override(pattern));
        Ok(ignore)
    }
}

/// The entries of `index`, with those of each active submodule in the place of its own.
fn with_submodules(repo: &Repo, index: &Index) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for entry in index.entries() {
        if entry.mode != Mode::SUBMODULE || repo.active_submodule(&entry.path)?.is_none() {
            entries.push(entry.clone());
        } else if let Some(inner) = repo.open_submodule(&entry.path)? {
            for own in with_submodules(&inner, &inner.own_index()?)? {
                let path = paths::join(&entry.path, &own.path);
                entries.push(own.renamed(path));
            }
        }
    }
    Ok(entries)
}

struct Lister<'a> {
    repo: &'a Repo,
    options: &'a Options,
    worktree: Worktree<'a>,
    shown: Vec<BString>,
}

impl Lister<'_> {
    fn show_tracked(&mut self, index: &Index, pathspec: &Pathspec, ignore: &Ignore) -> Result<()> {
        let options = self.options;
        for entry in index.entries().iter().filter(|entry| pathspec.matches_entry(&entry.path, entry.mode)) {
            if options.ignored && !ignore.ignores(&entry.path, entry.mode == Mode::SUBMODULE) {
                continue;
            }
            if options.cached && (entry.stage != 0 || !options.unmerged) {
                let tag = match entry {
                    Entry { stage: 1.., .. } => b'M',
                    Entry { skip_worktree: true, .. } => b'S',
                    _ => b'H',
                };
                self.show(tag, &entry.path, Some(entry))?;
            }
            if options.deleted
                && !self.worktree.is_left_out(entry)
                && self.worktree.metadata(&entry.path)?.is_none()
            {
                self.show(b'R', &entry.path, Some(entry))?;
            }
            if options.modified && self.worktree.state(entry)? != FileState::Unchanged {
                self.show(b'C', &entry.path, Some(entry))?;
            }
        }
        Ok(())
    }

    fn show(&mut self, tag: u8, path: &BString, entry: Option<&Entry>) -> Result<()> {
        let options = self.options;
        if options.deduplicate && self.shown.last() == Some(path) {
            return Ok(());
        }
        self.shown.push(path.clone());
        let line = &mut Vec::new();
        if options.tags {
            let is_assumed = options.assumed_tags && entry.is_some_and(|entry| entry.assume_unchanged);
            put!(line, if is_assumed { tag.to_ascii_lowercase() } else { tag }, " ");
        }
        if let Some(entry) = entry.filter(|_| options.stage || tag == b'U') {
            put!(line, format_args!("{} {} {}\t", entry.mode, self.object_name(entry)?, entry.stage));
        }
        if options.eol {
            let (staged, file) = (self.staged_line_ends(entry)?, file_line_ends(path));
            put!(
                line,
                format_args!("i/{staged:<5} w/{file:<5} attr/{:<17}\t", self.line_end_attributes(path))
            );
        }
        match options.format.as_ref().zip(entry) {
            Some((format, entry)) => self.expand(line, format, entry)?,
            None => put!(line, self.name(path)),
        }
        line.push(if options.nul { 0 } else { b'\n' });
        if let Some(entry) = entry.filter(|_| options.debug) {
            put!(line, entry.describe_stat(), format_args!("\tflags: {:x}\n", u32::from(entry.stage) << 12));
        }
        say!(line)
    }

    fn name(&self, path: &BString) -> BString {
        let path =
            if self.options.full_name { path.clone() } else { paths::relative(path, &self.repo.prefix) };
        if self.options.nul { path } else { self.repo.quote(&path) }
    }

    fn object_name(&self, entry: &Entry) -> Result<String> {
        match self.options.abbreviate {
            None | Some(Some(0)) => Ok(entry.id.to_string()),
            Some(Some(length)) => self.repo.objects.abbreviate(entry.id, length),
            Some(None) => self.repo.abbreviate(entry.id),
        }
    }

    fn expand(&self, line: &mut Vec<u8>, format: &[u8], entry: &Entry) -> Result<()> {
        let is_blob = entry.mode != Mode::SUBMODULE;
        let size = || {
            Result::Ok(if is_blob { self.repo.objects.blob(entry.id)?.len().to_string() } else { "-".into() })
        };
        crate::shared::listing::expand(line, format, "%x", &mut |field| {
            Ok(match field {
                b"path" => self.name(&entry.path),
                b"objectmode" => entry.mode.to_string().into(),
                b"objectname" => self.object_name(entry)?.into(),
                b"objecttype" => if is_blob { "blob" } else { "commit" }.into(),
                b"objectsize" => size()?.into(),
                b"objectsize:padded" => format!("{:>7}", size()?).into(),
                b"stage" => entry.stage.to_string().into(),
                b"eolinfo:index" => self.staged_line_ends(Some(entry))?.into(),
                b"eolinfo:worktree" => file_line_ends(&entry.path).into(),
                b"eolattr" => self.line_end_attributes(&entry.path).into(),
                _ => return Err(fatal!("bad ls-files format: %({})", field.as_bstr())),
            })
        })
    }

    fn staged_line_ends(&self, entry: Option<&Entry>) -> Result<&'static str> {
        let file = entry.filter(|entry| entry.mode.is_file());
        file.map_or(Ok(""), |entry| Ok(line_ends(&self.repo.objects.blob(entry.id)?)))
    }

    fn line_end_attributes(&self, path: &[u8]) -> String {
        let attributes = self.repo.attributes(path);
        let eol = attributes.get("eol").value().map(|eol| format!(" eol={eol}")).unwrap_or_default();
        match attributes.get("text") {
            Attribute::Unset => "-text".into(),
            Attribute::Value(value) if value == "auto" => format!("text=auto{eol}"),
            text if *text == Attribute::Set || !eol.is_empty() => format!("text{eol}"),
            _ => eol,
        }
    }
}

fn file_line_ends(path: &[u8]) -> &'static str {
    let path = command::path(path);
    let is_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
    is_file.then(|| std::fs::read(path).ok()).flatten().map_or("", |data| line_ends(&data))
}

fn line_ends(data: &[u8]) -> &'static str {
    match TextStats::of(data) {
        TextStats { is_binary: true, .. } => "-text",
        TextStats { crlf: 0, lf: 0, .. } => "none",
        TextStats { crlf: 0, .. } => "lf",
        TextStats { lf: 0, .. } => "crlf",
        _ => "mixed",
    }
}
