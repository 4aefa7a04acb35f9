//! Ignore rules, from `.gitignore` and its relatives.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use gix_glob::pattern::Case;
use gix_glob::{Pattern, wildmatch};

use crate::{BString, ByteSlice, Config, Repo, Result, Worktree, config, files, paths};

/// One line of an ignore file.
pub struct Rule {
    /// Its pattern.
    pub pattern: Pattern,
    /// The pattern as it is written.
    pub text: BString,
    /// The file that it is in.
    pub source: BString,
    /// Its line there.
    pub line: usize,
}

type Rules = Vec<Rc<Rule>>;

fn parse(text: &[u8], source: &[u8]) -> Rules {
    let lines: Vec<_> = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text).lines().collect();
    let rules = gix_ignore::parse(text, false);
    let rule = |(pattern, line, _): (Pattern, usize, _)| {
        // The parser drops the backslash of a leading `\#` or `\!`.
        let is_escaped = matches!(lines.get(line - 1), Some([b'\\', b'#' | b'!', ..]));
        let text = format!("{}{pattern}", if is_escaped { "\\" } else { "" }).into();
        Rc::new(Rule { pattern, text, source: source.into(), line })
    };
    rules.map(rule).collect()
}

/// The rules in force. The default has none.
#[derive(Default)]
pub struct Ignore {
    /// From the command line; these outrank all others.
    overrides: Rules,
    /// The rules of each directory visited so far, if `.gitignore` files count.
    by_directory: Option<RefCell<HashMap<BString, Rules>>>,
    /// The name of each directory's file, if it is not `.gitignore`.
    file_name: Option<BString>,
    fallbacks: Rules,
    ignore_case: bool,
}

impl Ignore {
    /// The user's rules, the repository's, and those of each directory.
    pub fn standard(repo: &Repo) -> Result<Self> {
        let ignore_case = repo.config.flag("core.ignoreCase", false)?;
        let mut ignore =
            Self { by_directory: Some(left_out_rules(repo)?.into()), ignore_case, ..Self::default() };
        for path in [user_file(&repo.config), repo.common_dir.join("info/exclude")] {
            let shown = repo.work_tree.as_ref().and_then(|top| path.strip_prefix(top).ok()).unwrap_or(&path);
            ignore.add_file(&files::read(&path)?.unwrap_or_default(), paths::bytes(shown));
        }
        Ok(ignore)
    }

    /// The user's rules and those of each directory.
    pub fn outside_repository(config: &Config) -> Result<Self> {
        let (mut ignore, user) =
            (Self { by_directory: Some(RefCell::default()), ..Self::default() }, user_file(config));
        ignore.add_file(&files::read(&user)?.unwrap_or_default(), paths::bytes(&user));
        Ok(ignore)
    }

    /// Adds the rules in `text`, below those of the directories.
    pub fn add_file(&mut self, text: &[u8], source: &[u8]) {
        self.fallbacks.extend(parse(text, source));
    }

    /// Takes each directory's rules from its file `name`.
    pub fn use_files_named(&mut self, name: BString) {
        if name != ".gitignore" || self.by_directory.is_none() {
            (self.file_name, self.by_directory) = (Some(name), Some(RefCell::default()));
        }
    }

    /// Adds a rule above all others.
    pub fn add_override(&mut self, pattern: &[u8]) {
        self.overrides.extend(parse(pattern, b""));
    }

    /// The rule that decides about `path`, which may be a negative one. An ignored directory decides for all within it.
    pub fn rule_for(&self, path: &[u8], is_directory: bool) -> Option<Rc<Rule>> {
        let mut inherited = paths::parents(path).filter_map(|parent| self.own_rule(parent, true));
        inherited.find(|rule| !rule.pattern.is_negative()).or_else(|| self.own_rule(path, is_directory))
    }

    /// Whether `path` is ignored.
    pub fn ignores(&self, path: &[u8], is_directory: bool) -> bool {
        self.rule_for(path, is_directory).is_some_and(|rule| !rule.pattern.is_negative())
    }

    /// Whether `path` is ignored, given that its directory is not.
    pub(crate) fn ignores_itself(&self, path: &[u8], is_directory: bool) -> bool {
        self.own_rule(path, is_directory).is_some_and(|rule| !rule.pattern.is_negative())
    }

    /// The last rule that matches `path` itself.
    pub(crate) fn own_rule(&self, path: &[u8], is_directory: bool) -> Option<Rc<Rule>> {
        let last_match = |rules: &Rules, base: &[u8]| {
            rules
                .iter()
                .rfind(|rule| matches_below(&rule.pattern, base, path, is_directory, self.ignore_case))
                .cloned()
        };
        let in_directories = || {
            let mut known = self.by_directory.as_ref()?.borrow_mut();
            paths::parents(path).rev().chain([b"".as_slice()]).find_map(|directory| {
                if !known.contains_key(directory.as_bstr()) {
                    let source =
                        paths::join(directory, self.file_name.as_ref().map_or(b".gitignore", |name| name));
                    known
                        .insert(directory.into(), parse(&read_in_tree(&source).unwrap_or_default(), &source));
                }
                last_match(&known[directory.as_bstr()], directory)
            })
        };
        last_match(&self.overrides, b"").or_else(in_directories).or_else(|| last_match(&self.fallbacks, b""))
    }
}

fn user_file(config: &Config) -> PathBuf {
    config.path("core.excludesFile").unwrap_or_else(|| config::xdg_file("ignore"))
}

/// The rules of the directories whose tracked `.gitignore` is left out of the work tree.
fn left_out_rules(repo: &Repo) -> Result<HashMap<BString, Rules>> {
    if repo.staged_rules.get().is_none() {
        repo.index()?;
    }
    let (worktree, mut rules) = (Worktree::new(repo)?, HashMap::new());
    for entry in repo.staged_rules.get().into_iter().flatten().filter(|entry| worktree.is_left_out(entry)) {
        if let (directory, b".gitignore") = paths::split(&entry.path)
            && worktree.broken_parent(&entry.path).is_none()
            && worktree.metadata(&entry.path)?.is_none()
        {
            rules.insert(directory.into(), parse(&repo.objects.blob(entry.id)?, &entry.path));
        }
    }
    Ok(rules)
}

/// The rules in a file of the work tree. As in git, a symbolic link there has none.
pub(crate) fn read_in_tree(path: &[u8]) -> Option<Vec<u8>> {
    let path = command::path(path);
    let found = fs::symlink_metadata(path).ok()?;
    if found.is_symlink() {
        crate::report::warning(format_args!(
            "unable to access '{}': Too many levels of symbolic links",
            path.display()
        ));
    }
    found.is_file().then(|| fs::read(path).ok())?
}

/// Whether `pattern`, from a file in the directory `base`, matches `path`.
pub(crate) fn matches_below(
    pattern: &Pattern,
    base: &[u8],
    path: &[u8],
    is_directory: bool,
    fold: bool,
) -> bool {
    paths::below(path, base).is_some_and(|path| {
        pattern.matches_repo_relative_path(
            path.as_bstr(),
            path.rfind_byte(b'/').map(|slash| slash + 1),
            Some(is_directory),
            if fold { Case::Fold } else { Case::Sensitive },
            wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
        )
    })
}
