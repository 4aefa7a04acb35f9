//! Attributes, from `.gitattributes` and its relatives.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::rc::Rc;

use gix_attributes::StateRef;
use gix_attributes::parse::Kind;
use gix_glob::Pattern;

use crate::ignore::{matches_below, read_in_tree};
use crate::{BStr, BString, ByteSlice, Layout, Mode, ObjectId, Repo, Result, config, paths, process};

/// The system's file of attributes.
pub const SYSTEM_ATTRIBUTES: &str = "/etc/gitattributes";
/// The variable that names a tree to take attributes from.
pub const ATTRIBUTE_SOURCE: &str = "GIT_ATTR_SOURCE";
/// How the names start that only git gives values.
const RESERVED: &str = "builtin_";
const BUILT_IN: &[u8] = b"[attr]binary -diff -merge -text";

/// The state of one attribute for one path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// `name`.
    Set,
    /// `-name`.
    Unset,
    /// `name=value`.
    Value(BString),
    /// Not mentioned, or `!name`.
    Unspecified,
}

impl Attribute {
    /// The value, if it has one.
    pub fn value(&self) -> Option<&BStr> {
        match self {
            Self::Value(value) => Some(value.as_bstr()),
            _ => None,
        }
    }
}

/// The attributes of one path.
#[derive(Default)]
pub struct Attributes(HashMap<String, Attribute>);

impl Attributes {
    /// The state of the attribute `name`.
    pub fn get(&self, name: &str) -> &Attribute {
        self.0.get(name).unwrap_or(&Attribute::Unspecified)
    }

    /// Takes what is not yet decided from `assignments`, the last first, and expands the macros that this sets.
    fn fill(&mut self, assignments: &Assignments, macros: &HashMap<&str, &Assignments>) {
        let mut pending: Vec<_> = assignments.iter().collect();
        while let Some((name, state)) = pending.pop() {
            if !self.0.contains_key(name) {
                self.0.insert(name.clone(), state.clone());
                if let (Attribute::Set, Some(expansion)) = (state, macros.get(name.as_str())) {
                    pending.extend(expansion.iter());
                }
            }
        }
    }
}

type Assignments = Vec<(String, Attribute)>;

#[derive(Default)]
struct Rules {
    patterns: Vec<(Pattern, Assignments)>,
    macros: Vec<(String, Assignments)>,
}

/// git ignores a line of this length, or longer.
const MAX_LINE: usize = 2048;

impl Rules {
    fn parse(text: &[u8], source: &[u8]) -> Rc<Self> {
        let mut rules = Self::default();
        let is_too_long = |line: &[u8]| line.len() >= MAX_LINE;
        let overlong: Vec<usize> =
            (1..).zip(text.lines()).filter(|it| is_too_long(it.1)).map(|it| it.0).collect();
        for number in &overlong {
            crate::report::warning(format_args!("ignoring overly long attributes line {number}"));
        }
        if text.lines().any(|line| line.trim_ascii_start().starts_with(b"!")) {
            crate::report::warning(
                "Negative patterns are ignored in git attributes\nUse '\\!' for literal leading exclamation.",
            );
        }
        let lines = gix_attributes::parse(text).flatten();
        for (kind, assignments, number) in lines.filter(|(.., number)| !overlong.contains(number)) {
            let assignments = assignments.flatten().map(|assignment| {
                let state = match assignment.state {
                    StateRef::Set => Attribute::Set,
                    StateRef::Unset => Attribute::Unset,
                    StateRef::Value(value) => Attribute::Value(value.as_bstr().into()),
                    StateRef::Unspecified => Attribute::Unspecified,
                };
                (assignment.name.as_str().to_owned(), state)
            });
            let assignments: Assignments = assignments.collect();
            if let Some((name, _)) = assignments.iter().find(|(name, _)| name.starts_with(RESERVED)) {
                let source = source.as_bstr();
                crate::report::note(format_args!("{name} is not a valid attribute name: {source}:{number}"));
                continue;
            }
            match kind {
                Kind::Pattern(pattern) => rules.patterns.push((pattern, assignments)),
                Kind::Macro(name) => rules.macros.push((name.as_str().to_owned(), assignments)),
            }
        }
        Rc::new(rules)
    }

    fn read(path: &Path) -> Rc<Self> {
        Self::parse(&std::fs::read(path).unwrap_or_default(), paths::bytes(path))
    }
}

/// The files that have been read so far.
#[derive(Default)]
pub(crate) struct AttributeFiles {
    /// The built-in rules, the system's, the user's and the repository's.
    outside_tree: OnceCell<[Rc<Rules>; 4]>,
    /// The tree to read them from, rather than the work tree and the index.
    source: OnceCell<Option<ObjectId>>,
    is_staged_only: Cell<bool>,
    by_directory: RefCell<HashMap<BString, Rc<Rules>>>,
}

impl Repo {
    /// The files that apply to `path`, weakest first, each with its directory.
    fn rule_files<'p>(&self, path: &'p [u8]) -> Vec<(&'p [u8], Rc<Rules>)> {
        let [outer @ .., info] = self.attribute_files.outside_tree.get_or_init(|| {
            let system =
                (!process::is_on("GIT_ATTR_NOSYSTEM")).then(|| Rules::read(SYSTEM_ATTRIBUTES.as_ref()));
            let user =
                self.config.path("core.attributesFile").unwrap_or_else(|| config::xdg_file("attributes"));
            let info = Rules::read(&self.common_dir.join("info/attributes"));
            [Rules::parse(BUILT_IN, b""), system.unwrap_or_default(), Rules::read(&user), info]
        });
        let top: &[u8] = b"";
        let mut files: Vec<_> = outer.iter().map(|rules| (top, Rc::clone(rules))).collect();
        let directories = [top].into_iter().chain(paths::parents(path));
        files.extend(directories.map(|directory| (directory, self.rules_of(directory))));
        files.push((top, Rc::clone(info)));
        files
    }

    /// The attributes of `path`, which ends with a slash if it is a directory.
    pub fn attributes(&self, path: &[u8]) -> Attributes {
        let (is_directory, path) = (path.ends_with(b"/"), path.strip_suffix(b"/").unwrap_or(path));
        let files = self.rule_files(path);
        let mut attributes = Attributes::default();
        if files.iter().all(|(_, rules)| rules.patterns.is_empty()) {
            return attributes;
        }
        let defined = files.iter().filter(|(base, _)| base.is_empty()).flat_map(|(_, rules)| &rules.macros);
        let macros = defined.map(|(name, expansion)| (name.as_str(), expansion)).collect();
        let folds = self.config.flag("core.ignoreCase", false).unwrap_or(false);
        for (base, rules) in files.iter().rev() {
            for (pattern, assignments) in rules.patterns.iter().rev() {
                if matches_below(pattern, base, path, is_directory, folds) {
                    attributes.fill(assignments, &macros);
                }
            }
        }
        attributes
    }

    /// The attribute `name` of `path`. It may be `builtin_objectmode`, the mode that the path has or would be added with.
    pub fn attribute(&self, path: &[u8], name: &str) -> Attribute {
        if name != "builtin_objectmode" {
            return self.attributes(path).get(name).clone();
        }
        let path = path.strip_suffix(b"/").unwrap_or(path);
        let mode = match command::path(path).symlink_metadata() {
            Ok(found) if !self.attribute_files.is_staged_only.get() => {
                Some(match Mode::canonical(found.mode()) {
                    Mode::TREE if Layout::is_nested(path) => Mode::SUBMODULE,
                    mode => mode,
                })
            }
            _ => self.index().ok().and_then(|index| index.get(path).map(|entry| entry.mode)),
        };
        mode.map_or(Attribute::Unspecified, |mode| Attribute::Value(mode.to_string().into()))
    }

    /// The attributes that `path` has, in the order in which their names first appear.
    pub fn all_attributes(&self, path: &[u8]) -> Vec<(String, Attribute)> {
        let (Attributes(mut states), mut ordered) = (self.attributes(path), Vec::new());
        for (_, rules) in self.rule_files(path) {
            let macros = rules.macros.iter().flat_map(|(name, expansion)| {
                [name].into_iter().chain(expansion.iter().map(|(name, _)| name))
            });
            let assigned =
                rules.patterns.iter().flat_map(|(_, assignments)| assignments).map(|(name, _)| name);
            ordered.extend(macros.chain(assigned).filter_map(|name| states.remove_entry(name)));
        }
        ordered.retain(|(_, state)| *state != Attribute::Unspecified);
        ordered
    }

    /// Takes attributes from the index alone, once that has been read.
    pub fn use_staged_attributes(&self) {
        self.attribute_files.is_staged_only.set(true);
    }

    /// The tree that `GIT_ATTR_SOURCE` or `attr.tree` names.
    fn attribute_source(&self) -> Option<ObjectId> {
        *self.attribute_files.source.get_or_init(|| {
            let name =
                process::variable(ATTRIBUTE_SOURCE).or(self.config.string("attr.tree").map(BString::from))?;
            let id =
                ObjectId::from_hex(&name).ok().or_else(|| Some(self.refs.expand(&name).ok()?.first()?.1))?;
            self.objects.peel(id, crate::Kind::Tree).ok()?
        })
    }

    fn rules_of(&self, directory: &[u8]) -> Rc<Rules> {
        let mut known = self.attribute_files.by_directory.borrow_mut();
        let read = || {
            let path = paths::join(directory, b".gitattributes");
            let staged = || {
                let entry = self.staged_rules.get()?.iter().find(|entry| entry.path == path)?;
                self.objects.blob(entry.id).ok()
            };
            let text = match self.attribute_source() {
                Some(tree) => {
                    let entry = self.objects.tree_entry(tree, &path).ok().flatten();
                    entry
                        .filter(|entry| entry.mode.is_file())
                        .and_then(|entry| self.objects.blob(entry.id).ok())
                }
                None if self.attribute_files.is_staged_only.get() => staged(),
                None if self.work_tree.is_none() => None,
                None => read_in_tree(&path).or_else(staged),
            };
            Rules::parse(&text.unwrap_or_default(), &path)
        };
        Rc::clone(known.entry(directory.into()).or_insert_with(read))
    }

    /// Says that `path` is about to get `version`, or to go. If it holds attributes, those apply from now on.
    pub fn anticipate(&self, path: &[u8], version: Option<(Mode, ObjectId)>) -> Result<()> {
        if let (directory, b".gitattributes") = paths::split(path)
            && self.attribute_source().is_none()
        {
            let text = version.filter(|(mode, _)| mode.is_file()).map(|(_, id)| self.objects.blob(id));
            let rules = Rules::parse(&text.transpose()?.unwrap_or_default(), path);
            self.attribute_files.by_directory.borrow_mut().insert(directory.into(), rules);
        }
        Ok(())
    }
}
