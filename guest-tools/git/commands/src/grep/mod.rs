//! `git grep`.

mod options;
mod query;
mod report;

use std::fs;

use command::Output;
use git_diff::Differ;
use git_history::range::{check_is_file, check_is_no_file};
use git_history::resolve;
use git_repo::{
    Args, BString, ByteSlice, Config, Ignore, Index, Kind, Mode, ObjectId, Pathspec, Repo, Result, Scan,
    fatal, paths,
};
use options::{Binary, Options};
use query::Query;
use report::File;

use crate::shared::{child, pager};

pub const USAGE: &str = "Search tracked files, the index or a commit

usage: git grep [<options>] [-e] <pattern> [<revision>...] [[--] <path>...]

Where:
    --cached, --untracked, --no-index, --[no-]exclude-standard, --max-depth <n>, -a, -I
    --recurse-submodules, --textconv
What:
    -e <pattern>, -f <file>, --and, --or, --not, ( ), --all-match, -i, -w, -v, -G, -E, -F, -P, -m <n>
Output:
    -n, --column, -h, -H, --full-name, -l, -L, -c, -q, -o, -z, --heading, --break, --color[=<when>]
    -A <n>, -B <n>, -C <n>, -<n>, -p, -W, -O[<pager>], --open-files-in-pager[=<pager>]

Also: --invert-match, --ignore-case, --word-regexp, --text, --recursive, --extended-regexp, --basic-regexp,
    --fixed-strings, --perl-regexp, --line-number, --files-with-matches, --name-only, --files-without-match,
    --only-matching, --count, --context, --before-context, --after-context, --threads, --show-function,
    --function-context, --quiet, --max-count";

struct Search<'a> {
    options: Options,
    query: Query,
    /// Supplies the attributes of files.
    differ: Differ<'a>,
    /// Names are shown as seen from here.
    prefix: BString,
    pathspec: Pathspec,
    is_found: bool,
    /// The files that `-O` is to open.
    matched: Vec<BString>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::find()?;
    let config = match &repo {
        Some(repo) => &repo.config,
        None => &Config::load(None)?,
    };
    let (options, query) = Options::parse(repo.as_ref(), config, &mut args)?;
    let differ = Differ::new(repo.as_ref(), config, Default::default())?;
    let mut search = Search {
        options,
        query,
        differ,
        prefix: BString::default(),
        pathspec: Pathspec::default(),
        is_found: false,
        matched: Vec::new(),
    };
    match &repo {
        Some(repo) => search.repository(repo)?,
        None if search.options.no_index || config.flag("grep.fallbackToNoIndex", false)? => {
            let (words, rest) = std::mem::take(&mut search.options.operands);
            let named = words
                .into_iter()
                .chain(rest.into_iter().flatten())
                .map(|path| paths::normalize(&path).unwrap_or(path));
            let mut pathspecs: Vec<_> = named.map(|path| Pathspec::literal(&path)).collect();
            pathspecs.extend(pathspecs.is_empty().then(Pathspec::default));
            let uses_rules = search.options.uses_ignore_rules == Some(true);
            let ignore = if uses_rules { Ignore::outside_repository(config)? } else { Ignore::default() };
            for pathspec in pathspecs {
                search.pathspec = pathspec;
                search.folders(&ignore)?;
            }
        }
        None => _ = Repo::open()?,
    }
    if search.is_found && search.options.opener.is_some() {
        search.open(repo.as_ref(), config)?;
    }
    Ok((!search.is_found).into())
}

impl Search<'_> {
    /// Shows the files that match in a pager, at the first match if that is one that knows how.
    fn open(&self, repo: Option<&Repo>, config: &Config) -> Result<()> {
        let named = self.options.opener.clone().filter(|name| !name.is_empty());
        let pager = named.or_else(|| pager::name(config, None)).unwrap_or("cat".into());
        let start = match (paths::split(&pager).1, &self.options.sole_pattern) {
            (b"less", Some(pattern)) => Some(BString::from([b"+/*", &pattern[..]].concat())),
            (b"vi", Some(pattern)) => Some([b"+/", &pattern[..]].concat().into()),
            _ => None,
        };
        let mut viewer = git_repo::process::shell(&pager);
        viewer.args(start.iter().chain(&self.matched).map(|word| command::path(word)));
        if let Some(repo) = repo.filter(|_| !self.options.full_name) {
            viewer.current_dir(&repo.start_dir);
        }
        child::run(&mut viewer)
    }
    fn repository(&mut self, repo: &Repo) -> Result<()> {
        let (words, mut after) = std::mem::take(&mut self.options.operands);
        let (mut objects, mut named) = (Vec::new(), Vec::new());
        for word in words {
            match if named.is_empty() && !self.options.no_index { resolve(repo, &word)? } else { None } {
                Some(id) => {
                    after.as_ref().map_or_else(|| check_is_no_file(repo, &word), |_| Ok(()))?;
                    objects.push((word, id));
                }
                None if after.is_some() => return Err(fatal!("unable to resolve revision: {word}")),
                None => {
                    check_is_file(repo, &word, named.is_empty())?;
                    named.push(word);
                }
            }
        }
        self.pathspec = Pathspec::or_current_directory(repo, after.get_or_insert(named))?;
        self.prefix = if self.options.full_name { BString::default() } else { repo.prefix.clone() };
        let Options { cached, untracked, no_index, uses_ignore_rules, .. } = self.options;
        if self.options.opener.is_some() && (cached || !objects.is_empty()) {
            return Err(fatal!("--open-files-in-pager only works on the worktree"));
        }
        if !objects.is_empty() {
            if cached || untracked {
                return Err(fatal!("both --cached or --untracked and trees are given"));
            }
            return objects.iter().try_for_each(|(name, id)| self.object(repo, name, *id));
        }
        if !cached {
            repo.require_work_tree()?;
        }
        if untracked || no_index {
            let ignore = if uses_ignore_rules.unwrap_or(!no_index) {
                Ignore::standard(repo)?
            } else {
                Ignore::default()
            };
            return self.folders(&ignore);
        }
        self.tracked(repo, &repo.index()?, b"")
    }

    /// Searches the files in the `index` of `repo`, which is a submodule at `top` unless that is empty.
    fn tracked(&mut self, repo: &Repo, index: &Index, top: &[u8]) -> Result<()> {
        let cached = self.options.cached;
        for entry in index.by_path().map(|stages| &stages[0]).filter(|entry| cached || !entry.skip_worktree) {
            let path = paths::join(top, &entry.path);
            if let Some(inner) = self.submodule(repo, entry.mode, &entry.path, &path)? {
                self.tracked(&inner, &inner.own_index()?, &path)?;
            } else if !entry.mode.is_file() || !self.wants(&path) {
                continue;
            } else if !cached && !entry.assume_unchanged {
                self.work_file(&path)?;
            } else if entry.stage == 0 && !entry.intent_to_add {
                self.file(b"", &path, &repo.objects.read(entry.id)?.data)?;
            }
        }
        Ok(())
    }

    /// The submodule of `repo` at `own_path`, which the user knows as `path`, if it is one that is to be searched.
    fn submodule(&self, repo: &Repo, mode: Mode, own_path: &[u8], path: &[u8]) -> Result<Option<Repo>> {
        let is_searched = mode == Mode::SUBMODULE
            && self.options.recurses
            && self.pathspec.may_match_within(path)
            && repo.active_submodule(own_path)?.is_some();
        if is_searched { repo.open_submodule(own_path) } else { Ok(None) }
    }

    fn wants(&self, path: &[u8]) -> bool {
        let is_done = self.is_found && self.options.report.is_quiet;
        !is_done
            && self.pathspec.matches(path)
            && self.options.max_depth.is_none_or(|depth| self.is_within(path, depth))
    }

    /// Whether at most `depth` folders lie between `path` and a start of the search. A wildcard has no depth.
    fn is_within(&self, path: &[u8], depth: usize) -> bool {
        let is_start = |folder: &[u8]| {
            let names_it = |pathspec: &Pathspec| pathspec.single_path().is_some_and(|named| named == folder);
            folder.is_empty()
                || names_it(&self.pathspec)
                || self.pathspec.parts().any(|(_, part)| names_it(&part))
        };
        let upwards = [path].into_iter().chain(paths::parents(path).rev()).chain([&b""[..]]);
        self.pathspec.has_wildcards() || upwards.take(depth.saturating_add(2)).any(is_start)
    }

    fn folders(&mut self, ignore: &Ignore) -> Result<()> {
        for path in Scan::new(&Index::default(), &self.pathspec, ignore).run().untracked {
            if self.wants(&path) {
                self.work_file(&path)?;
            }
        }
        Ok(())
    }

    fn work_file(&mut self, path: &[u8]) -> Result<()> {
        let file = command::path(path);
        match file.symlink_metadata().is_ok_and(|found| found.is_file()).then(|| fs::read(file)) {
            Some(Ok(content)) => self.file(b"", path, &content)?,
            Some(Err(error)) => git_repo::report::error(format_args!(
                "failed to stat '{}': {}",
                path.as_bstr(),
                command::error_text(&error)
            )),
            None => {}
        }
        Ok(())
    }

    fn object(&mut self, repo: &Repo, name: &[u8], id: ObjectId) -> Result<()> {
        let Some(tree) = repo.objects.peel(id, Kind::Tree)? else {
            return self.file(name, b"", &repo.objects.read(repo.objects.peel_tags(id)?.0)?.data);
        };
        self.tree(repo, &[name, b":"].concat(), tree, b"")
    }

    /// Like [`Self::tracked`], for a `tree` that is known by `label`.
    fn tree(&mut self, repo: &Repo, label: &[u8], tree: ObjectId, top: &[u8]) -> Result<()> {
        // A pattern may reach into a submodule without matching that itself.
        let limit = if self.options.recurses { Pathspec::default() } else { self.pathspec.clone() };
        for entry in repo.objects.flatten(tree, &limit)? {
            let path = paths::join(top, &entry.path);
            if let Some(inner) = self.submodule(repo, entry.mode, &entry.path, &path)?
                && self.pathspec.reaches_submodule(&path)
            {
                self.tree(&inner, label, inner.objects.node(entry.id)?.tree, &path)?;
            } else if entry.mode.is_file() && self.wants(&path) {
                self.file(label, &path, &repo.objects.read(entry.id)?.data)?;
            }
        }
        Ok(())
    }

    /// Searches `content`, whose name is `path` after a `label`.
    fn file(&mut self, label: &[u8], path: &[u8], content: &[u8]) -> Result<()> {
        let version = || git_diff::Version::in_memory(path, Mode::FILE, content.into());
        let converted = self.options.converts.then(|| self.differ.read_as_text(&version()?)).transpose()?;
        let content = converted.as_ref().map_or(content, |text| text);
        let (report, binary) = (&mut self.options.report, self.options.binary);
        if report.can_skip(&self.query, content) {
            return Ok(());
        }
        let driver = self.differ.driver(path)?;
        let is_binary = binary != Binary::AsText && driver.is_binary(content);
        if is_binary && binary == Binary::Skip {
            return Ok(());
        }
        let shown = if path.is_empty() { path.into() } else { paths::relative(path, &self.prefix) };
        let name = [label, &if report.nul { shown.clone() } else { self.differ.quote(&shown) }].concat();
        let mut text = Vec::new();
        let is_found = report.search(
            &mut text,
            &self.query,
            &File { name: &name, content, is_binary, functions: &driver.functions },
        );
        self.is_found |= is_found;
        if self.options.opener.is_some() {
            self.matched.extend(is_found.then_some(shown));
            return Ok(());
        }
        Ok(Output::stdout().put(&text)?)
    }
}
