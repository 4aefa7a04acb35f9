//! `-p`. Scripts that list a makefile's targets depend on its headings.

use bstr::ByteSlice;
use command::{Output, Result};

use crate::Make;
use crate::graph::{Kind, Recipe, Rule};
use crate::text::{self, Pattern};
use crate::variables::Table;

impl Make {
    pub fn print_database(&self) -> Result<()> {
        let mut out = Output::stdout();
        out.put(b"\n# Make data base\n\n# Variables\n\n")?;
        print_variables(&mut out, b"", &self.variables.global)?;
        out.put(b"\n# Implicit Rules\n")?;
        for rule in self.graph.pattern_rules.iter().filter(|rule| rule.recipe.is_some()) {
            let targets = text::join(rule.targets.iter().map(Pattern::text));
            let colon = if rule.is_terminal { "::" } else { ":" };
            writeln!(out, "\n{}{colon} {}", targets.as_bstr(), rule.prerequisites.as_bstr())?;
            print_recipe(&mut out, rule.recipe.as_deref())?;
        }
        out.put(b"\n# Files\n")?;
        for target in self.graph.ids().map(|id| &self.graph[id]) {
            for rule in &target.rules {
                let is_built_in = rule.recipe.as_ref().is_some_and(|recipe| recipe.place.is_built_in());
                out.put(if target.has_rule && !is_built_in { b"\n" } else { b"\n# Not a target:\n" })?;
                print_variables(&mut out, &[&target.name[..], b": "].concat(), &target.variables)?;
                let colon = if target.has_double_colon { "::" } else { ":" };
                writeln!(
                    out,
                    "{}{colon}{}",
                    target.name.as_bstr(),
                    self.listed_prerequisites(rule).as_bstr()
                )?;
                if target.is_phony {
                    out.put(b"#  Phony target (prerequisite of .PHONY).\n")?;
                }
                print_recipe(&mut out, rule.recipe.as_deref())?;
            }
        }
        out.put(b"\n# Finished Make data base\n\n")
    }

    fn listed_prerequisites(&self, rule: &Rule) -> Vec<u8> {
        let list = |kind| {
            let chosen = rule.prerequisites.iter().filter(|each| each.kind == kind);
            chosen.flat_map(|each| [b" ", &self.graph[each.target].name[..]].concat()).collect::<Vec<_>>()
        };
        let order_only = list(Kind::OrderOnly);
        [list(Kind::Normal), if order_only.is_empty() { Vec::new() } else { b" |".into() }, order_only]
            .concat()
    }
}

fn print_variables(out: &mut Output, lead: &[u8], table: &Table) -> Result<()> {
    let mut variables: Vec<_> = table.iter().collect();
    variables.sort_by_key(|(name, _)| *name);
    for (name, variable) in variables {
        let (lead, name, value) = (lead.as_bstr(), name.as_bstr(), variable.value.as_bstr());
        match &variable.place {
            Some(place) => writeln!(out, "# makefile (from '{}', line {})", place.file, place.line)?,
            None => writeln!(out, "# {}", variable.origin.name())?,
        }
        match (variable.appends, variable.is_recursive) {
            _ if value.contains(&b'\n') => writeln!(out, "{lead}define {name}\n{value}\nendef")?,
            (true, _) => writeln!(out, "{lead}{name} += {value}")?,
            (_, true) => writeln!(out, "{lead}{name} = {value}")?,
            (_, false) => writeln!(out, "{lead}{name} := {}", value.replace("$", "$$").as_bstr())?,
        }
    }
    Ok(())
}

fn print_recipe(out: &mut Output, recipe: Option<&Recipe>) -> Result<()> {
    let Some(Recipe { lines, place }) = recipe else { return Ok(()) };
    writeln!(out, "#  recipe to execute (from '{}', line {}):", place.file, place.line)?;
    lines.iter().try_for_each(|line| writeln!(out, "\t{}", line.replace("\n", "\n\t").as_bstr()))
}
