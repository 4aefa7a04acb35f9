//! What is left to do with the rules once all the makefiles are read.

use command::Result;

use crate::graph::{Kind, PatternRule, Prerequisite, Target, TargetId};
use crate::messages::warn_at;
use crate::text::Pattern;
use crate::variables::{Origin, Variable};
use crate::{Make, search};

/// A special target, what it does to its prerequisites, and whether it applies to all targets if it has none.
type Mark = (&'static str, fn(&mut Target), bool);

const MARKS: [Mark; 6] = [
    (".PHONY", |target| (target.is_phony, target.has_rule) = (true, true), false),
    (".PRECIOUS", |target| target.is_precious = true, false),
    (".INTERMEDIATE", |target| target.is_intermediate = true, false),
    (".SECONDARY", |target| (target.is_intermediate, target.is_kept) = (true, true), true),
    (".SILENT", |target| target.is_silent = true, false),
    (".IGNORE", |target| target.ignores_errors = true, false),
];

impl Make {
    pub fn finish_reading(&mut self, goals: &[TargetId]) -> Result<()> {
        self.is_building = true;
        for id in self.graph.ids() {
            self.expand_again(id)?;
            let target = &self.graph[id];
            if target.has_rule || !target.variables.is_empty() || goals.contains(&id) {
                self.add_extra_prerequisites(id)?;
            }
        }
        for (name, mark, may_apply_to_all) in MARKS {
            let marked = self.graph.special(name).map(|rule| rule.prerequisites.clone()).unwrap_or_default();
            marked.iter().for_each(|each| mark(&mut self.graph[each.target]));
            if may_apply_to_all && self.applies_to_all(name) {
                self.graph.ids().for_each(|id| mark(&mut self.graph[id]));
            }
        }
        self.variables.exports_all |= self.graph.special(".EXPORT_ALL_VARIABLES").is_some();
        self.convert_suffix_rules();
        let directories = search::directories(&self.value_of(b"VPATH")?);
        self.graph.search_paths.extend((!directories.is_empty()).then(|| (Pattern::new(b"%"), directories)));
        self.graph.in_place = search::directories(&self.value_of(b"GPATH")?);
        Ok(())
    }

    /// Whether a special target has a rule with no prerequisites.
    pub fn applies_to_all(&self, name: &str) -> bool {
        self.graph.special(name).is_some_and(|rule| rule.prerequisites.is_empty())
    }

    pub fn is_silent(&self) -> bool {
        self.settings.has('s') || self.applies_to_all(".SILENT")
    }

    /// Carries out `.SECONDEXPANSION`.
    fn expand_again(&mut self, id: TargetId) -> Result<()> {
        for index in 0..self.graph[id].rules.len() {
            self.graph[id].next_rule = index;
            let mut lists = std::mem::take(&mut self.graph[id].rule_mut().deferred);
            // The list with the recipe sees all the others, unless it has nothing to expand: then they see it.
            lists.sort_by_key(|list| match (list.has_recipe, list.text.contains(&b'$')) {
                (true, false) => 0,
                (false, _) => 1,
                (true, true) => 2,
            });
            for list in lists {
                self.apply_pattern_variables(id)?;
                let mut automatic = self.automatic_variables(id, &[]);
                automatic
                    .extend(list.stem.map(|stem| ("*".into(), Variable::simple(stem, Origin::Automatic))));
                let text =
                    self.with_target(id, |make| make.with_local(automatic, |make| make.expand(&list.text)))?;
                let prerequisites = self.enter_prerequisites(&text, None);
                self.graph[id].rule_mut().add(&prerequisites, list.has_recipe);
            }
        }
        self.graph[id].next_rule = 0;
        Ok(())
    }

    fn add_extra_prerequisites(&mut self, id: TargetId) -> Result<()> {
        if self.graph[id].name.starts_with(b".") {
            return Ok(());
        }
        let list = self.with_target(id, |make| make.value_of(b".EXTRA_PREREQS"))?;
        let extra = self.enter_prerequisites(&list, None);
        if extra.iter().all(|each| each.target != id) {
            let extra = extra.iter().map(|each| Prerequisite { kind: Kind::Extra, ..*each });
            self.graph[id].rules[0].prerequisites.extend(extra);
        }
        Ok(())
    }

    /// Turns a target such as `.c.o` into the pattern rule `%.o: %.c`.
    fn convert_suffix_rules(&mut self) {
        let suffixes = self.graph.suffixes.clone();
        let rule = |to: &[u8], prerequisites, recipe| {
            let targets = vec![Pattern::ending_with(to)];
            PatternRule { targets, prerequisites, expands_twice: false, recipe, is_terminal: false }
        };
        for from in &suffixes {
            // It makes nothing, but keeps the rules that match anything away from such files.
            self.graph.add_pattern_rule(rule(from, Vec::new(), None), false);
            for to in [&Vec::new()].into_iter().chain(&suffixes).filter(|to| *to != from) {
                if let Some(id) = self.graph.find(&[&from[..], to].concat())
                    && let Some(recipe) = self.graph[id].rules[0].recipe.clone()
                {
                    let prerequisites = &self.graph[id].rules[0].prerequisites;
                    if !to.is_empty() && !prerequisites.is_empty() {
                        if self.graph.special(".POSIX").is_some() {
                            continue;
                        }
                        warn_at(&recipe.place, "warning: ignoring prerequisites on suffix rule definition");
                    }
                    self.graph.add_pattern_rule(rule(to, [b"%", &from[..]].concat(), Some(recipe)), false);
                }
            }
        }
    }
}
