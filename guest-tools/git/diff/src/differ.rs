//! Applies the options to a list of changes, and reads their files as the attributes say.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::process::Stdio;
use std::rc::Rc;

use git_repo::gix_glob::wildmatch;
use git_repo::{
    Attribute, Attributes, BString, ByteSlice, Config, Context, IgnoreSubmodules, Mode, ObjectId, Pathspec,
    Repo, Result,
};
use git_repo::{fatal, paths, process};
use posix_regex::{Regex, Syntax};

use crate::pickaxe::Pickaxe;
use crate::render::{External, Moves};
use crate::text::{Algorithm, Comparison, Functions, WhitespaceRule, looks_binary, words_of_language};
use crate::{Change, Options, Palette, Version, compare};

/// How to treat a kind of file, from its `diff` attribute.
#[derive(Default)]
pub struct Driver {
    /// Where its functions start.
    pub functions: Functions,
    /// Whether it is binary, if the content does not decide.
    is_binary: Option<bool>,
    /// A command that turns it into text.
    textconv: Option<BString>,
    /// What a word is in it. This is only known if the diff is by words.
    pub(crate) words: Option<Regex>,
    pub(crate) external: Option<External>,
    algorithm: Option<Algorithm>,
}

impl Driver {
    fn new(attribute: &Attribute, config: &Config, wants_words: bool) -> Result<Self> {
        let Some(name) = attribute.value() else {
            let is_binary = (*attribute != Attribute::Unspecified).then_some(*attribute == Attribute::Unset);
            return Ok(Self { is_binary, ..Self::default() });
        };
        let setting = |key| config.all(format!("diff.{name}.{key}")).next_back();
        let patterns = [("xfuncname", Syntax::Extended), ("funcname", Syntax::Basic)];
        let functions =
            match patterns.into_iter().find_map(|(key, syntax)| Some((setting(key)?.text(), syntax))) {
                Some((patterns, syntax)) => Functions::new(patterns, syntax)
                    .map_err(|_| fatal!("Invalid regexp to look for hunk header: {patterns}"))?,
                None => Functions::of_language(name).unwrap_or_default(),
            };
        let words = setting("wordRegex")
            .map(|it| it.text().to_vec())
            .or_else(|| words_of_language(name).map(Into::into));
        Ok(Self {
            functions,
            is_binary: setting("binary")
                .filter(|it| it.text() != "auto")
                .map(|it| it.boolean())
                .transpose()?,
            textconv: setting("textconv").map(|setting| setting.text().into()),
            words: words
                .filter(|_| wants_words)
                .map(|pattern| crate::options::regex(&pattern))
                .transpose()?,
            external: External::configured(config, &format!("diff.{name}"), "command")?,
            algorithm: setting("algorithm").and_then(|setting| Algorithm::parse(setting.text())),
        })
    }

    /// Whether a file of this kind with `content` is binary.
    pub fn is_binary(&self, content: &[u8]) -> bool {
        self.is_binary.unwrap_or_else(|| looks_binary(content))
    }
}

/// The contents on both sides of a change.
pub(crate) struct Pair {
    pub old: Rc<Vec<u8>>,
    pub new: Rc<Vec<u8>>,
    pub is_binary: bool,
    pub driver: Rc<Driver>,
}

/// Options, ready for use in a repository or outside one.
pub struct Differ<'a> {
    /// The options.
    pub options: Options,
    /// The colours, all empty if there are to be none.
    pub palette: Palette,
    pub(crate) repo: Option<&'a Repo>,
    /// The repository whose attributes apply, where files are compared that it need not track.
    pub surrounding: Option<&'a Repo>,
    pub(crate) config: &'a Config,
    /// What a word is where neither the options nor a driver say.
    pub(crate) usual_words: Option<Regex>,
    pub(crate) moves: RefCell<Moves>,
    /// A file that is larger counts as binary, unless its driver says otherwise.
    largest_text: i64,
    quotes_non_ascii: bool,
    /// Only paths that start with this are shown, and without it.
    base: BString,
    pickaxe: Option<Pickaxe>,
    /// The patterns of the order file.
    order: Vec<BString>,
    drivers: RefCell<HashMap<String, Rc<Driver>>>,
}

impl<'a> Differ<'a> {
    /// Resolves `options`.
    pub fn new(repo: Option<&'a Repo>, config: &'a Config, mut options: Options) -> Result<Self> {
        if let Some(only) = options.formats.only {
            options.formats = crate::Formats { only: Some(only), ..Default::default() };
        }
        let usual_words = config.string("diff.wordRegex").filter(|_| options.words.is_some());
        let mut order = Vec::new();
        if let Some(path) = &options.order_file {
            let text = fs::read(path).context(|| format!("failed to read orderfile '{}'", path.display()))?;
            order.extend(text.lines().filter(|line| !line.is_empty() && line[0] != b'#').map(BString::from));
        }
        let base = match (&options.relative, repo) {
            (Some(directory), Some(repo)) if directory.is_empty() => repo.prefix.clone(),
            (directory, _) => directory.clone().unwrap_or_default(),
        };
        Ok(Self {
            palette: if options.is_coloured { Palette::new(config)? } else { Palette::default() },
            repo,
            config,
            usual_words: usual_words.map(|pattern| crate::options::regex(pattern)).transpose()?,
            surrounding: None,
            moves: RefCell::default(),
            largest_text: config.integer("core.bigFileThreshold")?.unwrap_or(512 << 20),
            quotes_non_ascii: config.flag("core.quotePath", true)?,
            base,
            pickaxe: Pickaxe::new(&options.wanted)?,
            order,
            drivers: RefCell::default(),
            options,
        })
    }

    /// Finds the renames among `changes`, and drops those that were not asked for.
    pub fn refine(&self, changes: Vec<Change>) -> Result<Vec<Change>> {
        self.select(self.pair_up(changes, Vec::new())?)
    }

    /// Like [`Self::refine`], for changes to `tree`, whose other files may have been copied.
    pub fn refine_since(
        &self,
        changes: Vec<Change>,
        tree: ObjectId,
        pathspec: &Pathspec,
    ) -> Result<Vec<Change>> {
        let mut unchanged = Vec::new();
        if let Some(repo) = self.repo.filter(|_| self.options.finds_copies_harder) {
            unchanged = compare::files(repo, tree, pathspec)?;
            unchanged.retain(|file| changes.binary_search_by_key(&&file.path, Change::path).is_err());
        }
        self.select(self.pair_up(changes, unchanged)?)
    }

    fn pair_up(&self, mut changes: Vec<Change>, mut unchanged: Vec<Version>) -> Result<Vec<Change>> {
        let is_submodule = |change: &Change| {
            [&change.old, &change.new].iter().all(|side| side.mode == Mode::SUBMODULE || !side.exists())
        };
        changes.retain(|change| change.path().starts_with(&self.base));
        if let Some(repo) = self.repo {
            let mut overlooked = Vec::new();
            for change in changes.iter().filter(|change| is_submodule(change)) {
                if IgnoreSubmodules::at(repo, change.path(), self.options.overlooked)?
                    == IgnoreSubmodules::All
                {
                    overlooked.push(change.path().clone());
                }
            }
            changes.retain(|change| !overlooked.contains(change.path()));
        }
        unchanged.retain(|file| file.path.starts_with(&self.base));
        if self.options.is_reversed {
            changes.iter_mut().for_each(Change::reverse);
        }
        match self.options.rewrites {
            Some(rewrites) => rewrites.find(self.options.renames, self.repo, changes, &unchanged),
            None => self.options.renames.find(self.repo, changes, &unchanged),
        }
    }

    /// Drops the changes that were not asked for.
    pub fn select(&self, mut changes: Vec<Change>) -> Result<Vec<Change>> {
        if let Some(pickaxe) = &self.pickaxe {
            let found =
                changes.iter().map(|change| pickaxe.finds(self, change)).collect::<Result<Vec<_>>>()?;
            let keeps_all = self.options.wanted.keeps_all && found.contains(&true);
            changes = changes
                .into_iter()
                .zip(found)
                .filter(|(_, found)| *found || keeps_all)
                .map(|pair| pair.0)
                .collect();
        }
        let (ids, is_found) =
            (&self.options.objects, |side: &Version| self.options.objects.contains(&side.id));
        changes.retain(|change| ids.is_empty() || is_found(&change.old) || is_found(&change.new));
        changes.retain(|change| self.options.admits(change.status));
        Ok(changes)
    }

    /// `changes` in the order of the first pattern that matches each, or one of its folders.
    pub(crate) fn ordered<'c>(&self, changes: &'c [Change]) -> Result<Cow<'c, [Change]>> {
        let mut changes = Cow::Borrowed(changes);
        if !self.order.is_empty() {
            changes.to_mut().sort_by_cached_key(|change| {
                let path = &change.path()[..];
                let ends = || path.find_iter("/").chain([path.len()]);
                let matches = |pattern: &BString| {
                    ends().any(|end| {
                        wildmatch(pattern.as_bstr(), path[..end].as_bstr(), wildmatch::Mode::empty())
                    })
                };
                self.order.iter().position(matches).unwrap_or(usize::MAX)
            });
        }
        if let Some((first, keeps_earlier)) = &self.options.start {
            // Among the commits of a log, some lack the path.
            let at = changes.iter().position(|change| change.path() >= first);
            let is_there = at.is_some_and(|at| changes[at].path() == first);
            if self.options.requires_start && !is_there {
                return Err(fatal!("No such path '{first}' in the diff"));
            }
            let (changes, at) = (changes.to_mut(), at.unwrap_or(0));
            if *keeps_earlier { changes.rotate_left(at) } else { drop(changes.drain(..at)) }
        }
        Ok(changes)
    }

    /// How the lines of `change` are compared, if its file has `driver`.
    pub(crate) fn comparison(&self, change: &Change, driver: &Driver) -> Comparison {
        let (usual, own) =
            (self.options.comparison, driver.algorithm.filter(|_| !self.options.names_algorithm));
        let is_rewrite = change.status.dissimilarity().is_some();
        Comparison { algorithm: own.unwrap_or(usual.algorithm), is_rewrite, ..usual }
    }

    pub(crate) fn attributes(&self, path: &[u8]) -> Attributes {
        match self.surrounding {
            Some(repo) => repo.tracked_path(path).map(|path| repo.attributes(&path)),
            None => self.repo.map(|repo| repo.attributes(path)),
        }
        .unwrap_or_default()
    }

    /// The driver for the file `path`.
    pub fn driver(&self, path: &[u8]) -> Result<Rc<Driver>> {
        let attributes = self.attributes(path);
        let attribute = attributes.get("diff");
        let Some(name) = attribute.value().map(ToString::to_string) else {
            return Ok(Driver::new(attribute, self.config, false)?.into());
        };
        if let Some(driver) = self.drivers.borrow().get(&name) {
            return Ok(driver.clone());
        }
        let driver = Rc::new(Driver::new(attribute, self.config, self.options.words.is_some())?);
        self.drivers.borrow_mut().insert(name, driver.clone());
        Ok(driver)
    }

    /// The white space errors that count in the file `path`.
    pub fn whitespace_rule(&self, path: &[u8]) -> WhitespaceRule {
        match self.attributes(path).get("whitespace") {
            Attribute::Set => WhitespaceRule::parse(b"indent-with-non-tab"),
            Attribute::Unset => WhitespaceRule::none(),
            Attribute::Value(list) => WhitespaceRule::parse(list),
            Attribute::Unspecified => {
                WhitespaceRule::parse(self.config.string("core.whitespace").unwrap_or_default())
            }
        }
    }

    /// Reads both sides, through their driver's `textconv` command if `as_shown`.
    pub(crate) fn load(&self, change: &Change, as_shown: bool) -> Result<Pair> {
        let driver = self.driver(change.path())?;
        let read = |side: &Version| -> Result<_> {
            let content = side.read(self.repo)?;
            match &driver.textconv {
                _ if !side.mode.is_file() => Ok((looks_binary(&content), content)),
                Some(command) if as_shown && !self.options.forbids_textconv => {
                    Ok((false, convert(command, side, &content)?.into()))
                }
                _ if driver.is_binary.is_none() && content.len() as i64 > self.largest_text => {
                    Ok((true, content))
                }
                _ => Ok((driver.is_binary(&content), content)),
            }
        };
        let (old, new) = (read(&change.old)?, read(&change.new)?);
        Ok(Pair { is_binary: old.0 || new.0, old: old.1, new: new.1, driver })
    }

    /// The content of `version`.
    pub fn read(&self, version: &Version) -> Result<Rc<Vec<u8>>> {
        version.read(self.repo)
    }

    /// Like [`Self::read`], through the `textconv` command of its driver if that has one.
    pub fn read_as_text(&self, version: &Version) -> Result<Rc<Vec<u8>>> {
        let (driver, content) = (self.driver(&version.path)?, self.read(version)?);
        match driver.textconv.as_ref().filter(|_| version.mode.is_file()) {
            Some(command) => convert(command, version, &content).map(Rc::new),
            None => Ok(content),
        }
    }

    /// `path` as the output has it, before quoting.
    pub(crate) fn relative<'p>(&self, path: &'p [u8]) -> &'p [u8] {
        match path.strip_prefix(&self.base[..]) {
            Some(rest) if !self.base.is_empty() => rest.strip_prefix(b"/").unwrap_or(rest),
            _ => path,
        }
    }

    /// `path`, quoted if it has unusual bytes.
    pub fn quote(&self, path: &[u8]) -> BString {
        paths::quote(path, self.quotes_non_ascii)
    }

    /// The short name of `id`.
    pub fn abbreviate(&self, id: ObjectId) -> Result<String> {
        match (self.repo, self.options.abbreviation) {
            (Some(repo), Some(length)) => repo.objects.abbreviate(id, length),
            (Some(repo), None) => repo.abbreviate(id),
            (None, length) => Ok(id.to_hex_with_len(length.unwrap_or(7)).to_string()),
        }
    }
}

/// What `command` prints for a temporary file with `content`.
fn convert(command: &[u8], version: &Version, content: &[u8]) -> Result<Vec<u8>> {
    let name = format!("git-blob-{}-{}", std::process::id(), paths::split(&version.path).1.as_bstr());
    let file = std::env::temp_dir().join(name);
    fs::File::create_new(&file)
        .and_then(|_| fs::write(&file, content))
        .context(|| "unable to write temp-file")?;
    let output = process::shell(command).arg(&file).stderr(Stdio::inherit()).output();
    git_repo::files::remove(&file)?;
    output
        .ok()
        .filter(|output| output.status.success())
        .map(|output| output.stdout)
        .ok_or_else(|| fatal!("unable to read files to diff"))
}
