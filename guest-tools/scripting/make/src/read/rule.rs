//! Lines that state rules, or the variables of targets.

use std::rc::Rc;

use bstr::ByteSlice;
use command::Result;

use super::Reader;
use super::assignment::{Definition, parse_definition};
use crate::graph::{Deferred, Kind, PatternRule, Prerequisite, Recipe, Rule};
use crate::messages::{Place, warn_at};
use crate::text::{self, Pattern, find_unquoted};
use crate::variables::{Assignment, Operator, Origin, Scope, Variable};
use crate::{Make, names};

/// A rule whose recipe is still being read.
pub struct RuleLine {
    targets: Vec<Pattern>,
    has_double_colon: bool,
    /// Written with `&:`.
    is_grouped: bool,
    /// The middle part of a static pattern rule.
    target_pattern: Option<Pattern>,
    prerequisites: Vec<u8>,
    recipe: Option<Recipe>,
    place: Option<Place>,
}

impl RuleLine {
    pub fn add_recipe_line(&mut self, make: &Make, line: Vec<u8>) {
        if let Some(place) = make.place.clone() {
            self.recipe.get_or_insert(Recipe { lines: Vec::new(), place }).lines.push(line);
        }
    }
}

impl Reader<'_> {
    pub(super) fn rule_line(&mut self, raw: &[u8]) -> Result<()> {
        let (line, rest) = text::split_line(raw, b";#");
        let (line, mut recipe) = (text::join_continued(&line), rest.strip_prefix(b";").map(Vec::from));
        // Only as much is expanded as it takes to find the colon, since a variable's value may follow it.
        let (mut expanded, mut rest) = (Vec::new(), &line[..]);
        let colon = loop {
            let len = match (find_unquoted(&expanded, b':'), rest) {
                (Some(colon), _) => break colon,
                (_, []) if expanded.trim_ascii().is_empty() && recipe.is_none() => return Ok(()),
                (_, []) if raw.starts_with(&[b' '; 8]) && self.recipe_prefix() == b'\t' => {
                    return Err(self.make.stop("missing separator (did you mean TAB instead of 8 spaces?)"));
                }
                (_, []) => return Err(self.make.stop("missing separator")),
                (_, [b'$', ..]) => text::reference_len(rest),
                _ => rest.find_byte(b'$').unwrap_or(rest.len()),
            };
            expanded.extend(self.make.expand(&rest[..len])?);
            rest = &rest[len..];
        };
        let (targets, is_grouped) = (&expanded[..colon], expanded[..colon].ends_with(b"&"));
        let targets = names::parse(&targets[..colon - usize::from(is_grouped)]);
        let targets: Vec<_> = targets.iter().map(|name| Pattern::new(name)).collect();
        let has_double_colon = expanded.get(colon + 1) == Some(&b':');
        let after = &expanded[colon + 1 + usize::from(has_double_colon)..];

        if let Some(Definition::Line(mut assignment)) = parse_definition(&[after, rest].concat()) {
            assignment.value.extend(
                recipe.map(|recipe| [b";", &text::join_continued(&recipe)[..]].concat()).iter().flatten(),
            );
            return self.make.assign_to_targets(targets, &assignment);
        }
        let mut prerequisites = [after, &self.make.expand(rest)?].concat();
        if recipe.is_none()
            && let Some(semicolon) = find_unquoted(&prerequisites, b';')
        {
            recipe = Some(prerequisites.split_off(semicolon).split_off(1));
        }
        let target_pattern = self.take_target_pattern(&mut prerequisites)?;
        let place = self.make.place.clone();
        let mut rule = RuleLine {
            targets,
            has_double_colon,
            is_grouped,
            target_pattern,
            prerequisites,
            recipe: None,
            place,
        };
        if let Some(line) = recipe {
            rule.add_recipe_line(self.make, line.replace([b'\n', self.recipe_prefix()], "\n"));
        }
        self.make.offer_default_goal(&rule.targets);
        self.rule = Some(rule);
        Ok(())
    }

    fn take_target_pattern(&self, prerequisites: &mut Vec<u8>) -> Result<Option<Pattern>> {
        let (before, rest) = text::split_line(prerequisites, b":");
        let Some(rest) = rest.get(1..) else { return Ok(None) };
        let pattern = match text::words(&before).collect::<Vec<_>>()[..] {
            [] => return Err(self.make.stop("missing target pattern")),
            [word] => Pattern::new(names::without_dot_slash(word)),
            _ => return Err(self.make.stop("multiple target patterns")),
        };
        *prerequisites = rest.into();
        if pattern.has_stem() {
            Ok(Some(pattern))
        } else {
            Err(self.make.stop("target pattern contains no '%'"))
        }
    }

    pub(super) fn end_rule(&mut self) -> Result<()> {
        let Some(rule) = self.rule.take() else { return Ok(()) };
        let current = std::mem::replace(&mut self.make.place, rule.place.clone());
        self.make.add_rule(rule)?;
        self.make.place = current;
        Ok(())
    }
}

impl Make {
    fn assign_to_targets(&mut self, targets: Vec<Pattern>, assignment: &Assignment) -> Result<()> {
        let named = |make: &mut Self| {
            make.variable_name(&assignment.name).map(|name| Assignment { name, ..assignment.clone() })
        };
        for target in targets {
            if !target.has_stem() {
                let id = self.graph.enter(&target.prefix);
                let assignment = self.with_target(id, named)?;
                self.with_target(id, |make| make.assign(Scope::Target(id), &assignment))?;
                continue;
            }
            let mut assignment = named(self)?;
            if assignment.operator == Operator::Simple {
                assignment.value = self.expand(&assignment.value)?.replace("$", "$$");
            }
            let known = &mut self.variables.for_patterns;
            let at = known.partition_point(|(pattern, _)| pattern.text().len() <= target.text().len());
            known.insert(at, (target, assignment));
        }
        Ok(())
    }

    fn offer_default_goal(&mut self, targets: &[Pattern]) {
        let mut names = targets.iter().take_while(|target| !target.has_stem()).map(|target| &target.prefix);
        if self.lookup(b".DEFAULT_GOAL").is_none_or(|goal| goal.value.is_empty())
            && let Some(name) = names.find(|name| !name.starts_with(b".") || name.contains(&b'/'))
        {
            self.set(".DEFAULT_GOAL", Variable::simple(&name[..], Origin::File));
        }
    }

    fn add_rule(&mut self, mut line: RuleLine) -> Result<()> {
        if self.is_building && !line.targets.is_empty() {
            return Err(self.stop("prerequisites cannot be defined in recipes"));
        }
        let recipe = line.recipe.take().map(Rc::new);
        if line.is_grouped && recipe.is_none() {
            return Err(self.stop("grouped targets must provide a recipe"));
        }
        let expands_twice = self.graph.special(".SECONDEXPANSION").is_some();
        if line.targets.first().is_some_and(Pattern::has_stem) {
            if line.target_pattern.is_some() {
                return Err(self.stop("mixed implicit and static pattern rules"));
            }
            if !line.targets.iter().all(Pattern::has_stem) {
                return Err(self.stop("mixed implicit and normal rules"));
            }
            let (targets, is_terminal) = (line.targets, line.has_double_colon);
            let prerequisites = text::join(text::words(&line.prerequisites));
            self.graph.add_pattern_rule(
                PatternRule { targets, prerequisites, expands_twice, recipe, is_terminal },
                true,
            );
            return Ok(());
        }
        let names: Vec<_> = line.targets.iter().map(Pattern::text).collect();
        for name in &names {
            if name == b".SUFFIXES" {
                match names::parse(&line.prerequisites) {
                    suffixes if suffixes.is_empty() => self.graph.suffixes.clear(),
                    suffixes => self.graph.suffixes.extend(suffixes),
                }
                continue;
            }
            let mut rule = self.rule_for(name, &line, expands_twice);
            if line.is_grouped {
                rule.peers =
                    names.iter().filter(|peer| *peer != name).map(|peer| self.graph.enter(peer)).collect();
            }
            self.add_to_target(name, Rule { recipe: recipe.clone(), ..rule }, line.has_double_colon)?;
        }
        Ok(())
    }

    /// The stem and the prerequisites that a line gives one of its targets.
    fn rule_for(&mut self, name: &[u8], line: &RuleLine, expands_twice: bool) -> Rule {
        let stem = line.target_pattern.as_ref().map(|pattern| pattern.stem_of(name));
        let mut rule = Rule { stem: stem.flatten().map(Vec::from), ..Rule::default() };
        if stem == Some(None) {
            self.warn(format_args!("target '{}' doesn't match the target pattern", name.as_bstr()));
        } else if expands_twice {
            let text = if stem.is_some() {
                line.prerequisites.replace("%", "$*")
            } else {
                line.prerequisites.clone()
            };
            rule.deferred.push(Deferred {
                text: text.replace("\\:", ":"),
                stem: rule.stem.clone(),
                has_recipe: false,
            });
        } else {
            rule.prerequisites = self.enter_prerequisites(&line.prerequisites, stem.flatten());
        }
        rule
    }

    pub fn enter_prerequisites(&mut self, list: &[u8], stem: Option<&[u8]>) -> Vec<Prerequisite> {
        let enter = |(name, kind): (Vec<u8>, Kind)| {
            let name = stem.map(|stem| Pattern::new(&name).with_stem(stem)).unwrap_or(name);
            (!name.is_empty()).then(|| Prerequisite { target: self.graph.enter(&name), kind })
        };
        names::prerequisites(list).filter_map(enter).collect()
    }

    fn add_to_target(&mut self, name: &[u8], mut new: Rule, has_double_colon: bool) -> Result<()> {
        let (id, name) = (self.graph.enter(name), name.as_bstr());
        if self.graph[id].has_rule && self.graph[id].has_double_colon != has_double_colon {
            return Err(self.stop(format_args!("target file '{name}' has both : and :: entries")));
        }
        let (target, has_recipe) = (&mut self.graph[id], new.recipe.is_some());
        if target.has_double_colon {
            target.rules.push(Rule::default());
        }
        (target.has_rule, target.has_double_colon) = (true, has_double_colon);
        let last = target.rules.len() - 1;
        let rule = &mut target.rules[last];
        if let (Some(old), Some(new)) = (&rule.recipe, &new.recipe) {
            if Rc::ptr_eq(old, new) {
                warn_at(&new.place, format_args!("target '{name}' given more than once in the same rule"));
            } else if !old.place.is_built_in() {
                warn_at(&new.place, format_args!("warning: overriding recipe for target '{name}'"));
                warn_at(&old.place, format_args!("warning: ignoring old recipe for target '{name}'"));
            }
        }
        rule.add(&new.prerequisites, has_recipe);
        rule.deferred.extend(new.deferred.pop().map(|list| Deferred { has_recipe, ..list }));
        rule.stem = new.stem.or(rule.stem.take());
        if has_recipe {
            (rule.recipe, rule.peers) = (new.recipe, new.peers);
        }
        Ok(())
    }
}
