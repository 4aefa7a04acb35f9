//! Attributes, from `.gitattributes` and its relatives.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use gix_attributes::StateRef;
use gix_attributes::parse::Kind;
use gix_glob::Pattern;

use crate::ignore::{matches_below, read_in_tree};
use crate::{BStr, BString, ByteSlice, Mode, ObjectId, Repo, Result, config, paths};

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

impl Rules {
    fn parse(text: &[u8]) -> Rc<Self> {
        let mut rules = Self::default();
        for (kind, assignments, _) in gix_attributes::parse(text).flatten() {
            let assignments = assignments.flatten().map(|assignment| {
                let state = match assignment.state {
                    StateRef::Set => Attribute::Set,
                    StateRef::Unset => Attribute::Unset,
                    StateRef::Value(value) => Attribute::Value(value.as_bstr().into()),
                    StateRef::Unspecified => Attribute::Unspecified,
                };
                (assignment.name.as_str().to_owned(), state)
            });
            match kind {
                Kind::Pattern(pattern) => rules.patterns.push((pattern, assignments.collect())),
                Kind::Macro(name) => rules.macros.push((name.as_str().to_owned(), assignments.collect())),
            }
        }
        Rc::new(rules)
    }

    fn read(path: &Path) -> Rc<Self> {
        Self::parse(&std::fs::read(path).unwrap_or_default())
    }
}

/// The files that have been read so far.
#[derive(Default)]
pub(crate) struct AttributeFiles {
    /// The built-in rules, the user's and the repository's.
    outside_tree: OnceCell<[Rc<Rules>; 3]>,
    by_directory: RefCell<HashMap<BString, Rc<Rules>>>,
}

impl Repo {
    /// The attributes of the file `path`.
    pub fn attributes(&self, path: &[u8]) -> Attributes {
        let [built_in, user, info] = self.attribute_files.outside_tree.get_or_init(|| {
            let user =
                self.config.path("core.attributesFile").unwrap_or_else(|| config::xdg_file("attributes"));
            [
                Rules::parse(BUILT_IN),
                Rules::read(&user),
                Rules::read(&self.common_dir.join("info/attributes")),
            ]
        });
        let top: &[u8] = b"";
        let mut weakest_first = vec![(top, Rc::clone(built_in)), (top, Rc::clone(user))];
        if self.work_tree.is_some() {
            let directories = [top].into_iter().chain(paths::parents(path));
            weakest_first.extend(directories.map(|directory| (directory, self.rules_of(directory))));
        }
        weakest_first.push((top, Rc::clone(info)));

        let defined =
            weakest_first.iter().filter(|(base, _)| base.is_empty()).flat_map(|(_, rules)| &rules.macros);
        let macros = defined.map(|(name, expansion)| (name.as_str(), expansion)).collect();
        let mut attributes = Attributes::default();
        for (base, rules) in weakest_first.iter().rev() {
            for (pattern, assignments) in rules.patterns.iter().rev() {
                if matches_below(pattern, base, path, false, false) {
                    attributes.fill(assignments, &macros);
                }
            }
        }
        attributes
    }

    fn rules_of(&self, directory: &[u8]) -> Rc<Rules> {
        let mut known = self.attribute_files.by_directory.borrow_mut();
        let read = || {
            let path = paths::join(directory, b".gitattributes");
            let staged = || {
                let entry = self.staged_rules.get()?.iter().find(|entry| entry.path == path)?;
                self.objects.blob(entry.id).ok()
            };
            Rules::parse(&read_in_tree(&path).or_else(staged).unwrap_or_default())
        };
        Rc::clone(known.entry(directory.into()).or_insert_with(read))
    }

    /// Says that `path` is about to get `version`, or to go. If it holds attributes, those apply from now on.
    pub fn anticipate(&self, path: &[u8], version: Option<(Mode, ObjectId)>) -> Result<()> {
        if let (directory, b".gitattributes") = paths::split(path) {
            let text = version.filter(|(mode, _)| mode.is_file()).map(|(_, id)| self.objects.blob(id));
            let rules = Rules::parse(&text.transpose()?.unwrap_or_default());
            self.attribute_files.by_directory.borrow_mut().insert(directory.into(), rules);
        }
        Ok(())
    }
}
