//! `${parameter operator}`: finds the value, and applies the operators that test it.

use shell_syntax::{
    Operator, Parameter, ParameterExpansion, Symbol, TestAction, WordPart, is_name, parse_parameter, print,
};

use super::slice::Slice;
use super::{Context, Expander, Place, join, unbound};
use crate::flow::FAILURE;
use crate::text::char_count;
use crate::variables::Target;
use crate::{Flow, Opt, Text, Unwind};

/// A parameter's value.
pub(super) enum Values {
    Unset,
    One(Text),
    /// The elements of `$@` or `${a[@]}`, and whether `*` was written instead.
    Many(Vec<Text>, bool),
}

impl Values {
    /// Changes each string.
    pub fn map(self, mut change: impl FnMut(Text) -> Text) -> Self {
        match self {
            Self::Unset => Self::Unset,
            Self::One(text) => Self::One(change(text)),
            Self::Many(elements, star) => Self::Many(elements.into_iter().map(change).collect(), star),
        }
    }
}

impl From<Option<Text>> for Values {
    fn from(value: Option<Text>) -> Self {
        value.map_or(Self::Unset, Self::One)
    }
}

impl<C: Context> Expander<'_, C> {
    pub(super) fn parameter(&mut self, expansion: &ParameterExpansion, place: Place) -> Flow {
        let ParameterExpansion { parameter, indirect, .. } = expansion;
        if *indirect {
            return self.indirect(expansion, place);
        }
        self.operate(parameter, expansion, place)
    }

    fn syntax_options(&self) -> shell_syntax::Options {
        shell_syntax::Options { utf8: self.context.variables().utf8, ..Default::default() }
    }

    /// `${!parameter operator}`.
    fn indirect(&mut self, expansion: &ParameterExpansion, place: Place) -> Flow {
        let ParameterExpansion { parameter, operator, .. } = expansion;
        if let Parameter::Variable(name) = *parameter
            && self.context.variables().referent(name).is_some()
        {
            let referent = match self.context.target(name, None)? {
                Target { name, key: None, .. } => Text::new(name.as_bytes()),
                _ => self.context.variables().referent(name).unwrap_or_default(),
            };
            return self.edit_and_add(Values::One(referent), parameter, expansion, place);
        }
        let text = match self.fetch(parameter)?.0 {
            Values::One(text) => text,
            Values::Many(elements, _) if !elements.is_empty() => elements.join(&b' ').into(),
            _ => {
                if name_of(parameter).is_some_and(|name| self.context.lookup(name).is_none()) {
                    let message = [&print::parameter(parameter)[..], b": invalid indirect expansion"];
                    return Err(self.context.raise(FAILURE, &message));
                }
                return match operator {
                    Operator::Test { .. } => self.test(Values::Unset, None, parameter, expansion, place),
                    _ => self.check_set(parameter, expansion),
                };
            }
        };
        match parse_parameter(&text, self.syntax_options()) {
            Some(target) => self.operate(&target, expansion, place),
            None => Err(self.context.raise(FAILURE, &[&text, b": invalid variable name"])),
        }
    }

    /// Applies the operator of `expansion` to `parameter`, which differs from its own if it is indirect.
    fn operate(&mut self, parameter: &Parameter, expansion: &ParameterExpansion, place: Place) -> Flow {
        let values = match (&expansion.operator, parameter) {
            (Operator::Length, _) => Values::One((self.length(parameter, expansion)? as i64).into()),
            (Operator::Keys, Parameter::Elements { name, star }) => {
                let keys = self.context.lookup(*name).map(|variable| variable.value.keys());
                return self.names(keys.unwrap_or_default(), *star, b" ", place);
            }
            (Operator::Names { star }, Parameter::Variable(prefix)) => {
                let names = self.context.variables().sorted_names().into_iter();
                let names = names.filter(|name| {
                    name.as_bytes().starts_with(prefix.as_bytes()) && is_name(name.as_bytes())
                });
                let assigned =
                    names.filter(|name| self.context.lookup(*name).is_some_and(|v| v.is_assigned()));
                let names = assigned.map(|name| Text::new(name.as_bytes())).collect();
                return self.names(names, *star, b"", place);
            }
            (Operator::Slice { offset, length }, Parameter::Arguments { star }) => {
                Values::Many(self.slice_arguments(Slice::new(parameter, offset, length.as_deref()))?, *star)
            }
            (Operator::Slice { offset, length }, Parameter::Elements { name, star })
                if self.context.lookup(*name).is_some_and(|variable| variable.value.is_array()) =>
            {
                Values::Many(
                    self.slice_array(*name, Slice::new(parameter, offset, length.as_deref()))?,
                    *star,
                )
            }
            _ => {
                let (values, target) = self.fetch(parameter)?;
                if matches!(expansion.operator, Operator::Test { .. }) {
                    return self.test(values, target, parameter, expansion, place);
                }
                return self.edit_and_add(values, parameter, expansion, place);
            }
        };
        self.add(values, place)
    }

    fn edit_and_add(
        &mut self,
        values: Values,
        parameter: &Parameter,
        expansion: &ParameterExpansion,
        place: Place,
    ) -> Flow {
        if matches!(values, Values::Unset) && !matches!(expansion.operator, Operator::Test { .. }) {
            self.check_set(parameter, expansion)?;
        }
        let values = match &expansion.operator {
            Operator::Transform(letter) => self.transform(values, parameter, *letter),
            _ if matches!(values, Values::Unset) => values,
            Operator::Strip { suffix, longest, pattern } => self.strip(values, pattern, *suffix, *longest)?,
            Operator::Replace { mode, pattern, replacement } => {
                self.replace(values, *mode, pattern, replacement)?
            }
            Operator::ChangeCase { to, all, pattern } => {
                self.change_case(values, *to, *all, pattern.as_ref())?
            }
            Operator::Slice { offset, length } => {
                self.substring(values, Slice::new(parameter, offset, length.as_deref()))?
            }
            _ => values,
        };
        self.add(values, place)
    }

    fn add(&mut self, values: Values, place: Place) -> Flow {
        match values {
            Values::Unset => Ok(()),
            Values::One(text) => self.value(&text, place),
            Values::Many(elements, star) => self.list(elements, star, place),
        }
    }

    /// Adds keys or variable names. Unlike values, an unquoted `*` list of them is joined even if `IFS` is empty.
    fn names(&mut self, names: Vec<Text>, star: bool, joiner: &[u8], place: Place) -> Flow {
        if star && place != Place::Quoted && self.context.variables().ifs.is_empty() {
            return self.value(&names.join(joiner), place);
        }
        self.list(names, star, place)
    }

    /// The value of a parameter and, for an element, where it is.
    fn fetch(&mut self, parameter: &Parameter) -> Flow<(Values, Option<Target>)> {
        let values = match parameter {
            Parameter::Variable(name) => self.context.scalar(*name)?.into(),
            Parameter::Element(name, subscript) => {
                return match self.context.target(*name, Some(subscript)) {
                    Ok(target) => Ok((self.context.exchange(&target, None)?.into(), Some(target))),
                    Err(FAILURE) => Ok((Values::Unset, None)),
                    Err(unwind) => Err(unwind),
                };
            }
            Parameter::Elements { name, star } => {
                let elements = self.context.lookup(*name).map(|variable| variable.value.elements());
                Values::Many(elements.unwrap_or_default(), *star)
            }
            Parameter::Positional(position @ 1..) => {
                self.context.arguments().get(*position as usize - 1).cloned().into()
            }
            Parameter::Arguments { star } => Values::Many(self.context.arguments().to_vec(), *star),
            Parameter::Count => Values::One((self.context.arguments().len() as i64).into()),
            special => self.context.special(special).into(),
        };
        Ok((values, None))
    }

    /// Applies `set -u` to a parameter that is unset.
    fn check_set(&self, parameter: &Parameter, expansion: &ParameterExpansion) -> Flow {
        if !self.context.options().has(Opt::Nounset) {
            return Ok(());
        }
        let is_bare = name_of(parameter).is_none() && matches!(expansion.operator, Operator::Value);
        let sign: &[u8] = if is_bare && !expansion.indirect { b"$" } else { b"" };
        Err(unbound(self.context, &[sign, &label(expansion)].concat()))
    }

    fn length(&mut self, parameter: &Parameter, expansion: &ParameterExpansion) -> Flow<usize> {
        if let Parameter::Elements { name, .. } | Parameter::Element(name, _) = parameter {
            let nounset = self.context.options().has(Opt::Nounset);
            let variable = self.context.lookup(*name).filter(|variable| variable.is_assigned());
            if nounset && !variable.is_some_and(|variable| variable.value.is_array()) {
                return Err(self.context.raise(FAILURE, &[name.as_bytes(), b": unbound variable"]));
            }
            if variable.is_none() || matches!(parameter, Parameter::Elements { .. }) {
                return Ok(variable.map_or(0, |variable| variable.value.count()));
            }
        }
        if let Parameter::Arguments { .. } = parameter {
            return Ok(self.context.arguments().len());
        }
        match self.fetch(parameter)? {
            (Values::One(text), _) => Ok(char_count(&text, self.context.variables().utf8)),
            (_, Some(target)) if self.context.variables().is_out_of_range(&target) => Err(FAILURE),
            (_, Some(_)) => Ok(0),
            (_, None) => self.check_set(parameter, expansion).map(|()| 0),
        }
    }

    /// `${x-word}` and its kin.
    fn test(
        &mut self,
        values: Values,
        target: Option<Target>,
        parameter: &Parameter,
        expansion: &ParameterExpansion,
        place: Place,
    ) -> Flow {
        let Operator::Test { action, colon, word } = &expansion.operator else { return Ok(()) };
        let is_missing = match &values {
            Values::Unset => true,
            Values::One(text) => *colon && text.is_empty(),
            Values::Many(elements, star) => {
                let glued = *star
                    && (place == Place::Quoted || self.fields.is_none())
                    && self.context.variables().ifs.is_empty();
                let is_null =
                    (glued || elements.len() == 1) && elements.iter().all(|element| element.is_empty());
                elements.is_empty() || *colon && is_null && !(expansion.indirect && place == Place::Quoted)
            }
        };
        match (action, is_missing) {
            (TestAction::Alternative, true) => match values {
                Values::Many(elements, star) if elements.is_empty() => self.list(elements, star, place),
                _ => Ok(()),
            },
            (TestAction::Alternative, false) | (TestAction::Default, true) => self.operand(word, place),
            (_, false) => self.add(values, place),
            (TestAction::Assign, true) => {
                let target = match (target, parameter) {
                    (Some(target), _) => target,
                    (None, Parameter::Variable(name)) => self.context.target(*name, None)?,
                    (None, Parameter::Elements { .. }) => {
                        return Err(self
                            .context
                            .raise(FAILURE, &[&label(expansion), b": bad array subscript"]));
                    }
                    _ => {
                        let message = [b"$", &label(expansion)[..], b": cannot assign in this way"];
                        return Err(self.context.raise(FAILURE, &message));
                    }
                };
                let value =
                    join(self.context, word, if place == Place::Quoted { place } else { Place::Word })?;
                let assigned = self.context.exchange(&target, Some(value))?;
                self.add(assigned.into(), place)
            }
            (TestAction::Error, true) => {
                let message = match (word.is_empty(), colon) {
                    (false, _) => join(self.context, word, Place::Word)?,
                    (true, true) => "parameter null or not set".into(),
                    (true, false) => "parameter not set".into(),
                };
                Err(self.context.raise(Unwind::Fatal, &[&label(expansion), b": ", &message]))
            }
        }
    }

    fn operand(&mut self, word: &[WordPart], place: Place) -> Flow {
        if place != Place::Quoted {
            return self.parts(word, Place::Operand);
        }
        // Even an empty `$@` in the operand leaves a field.
        self.parts(word, place)?;
        self.buffer.push_quoted(b"");
        Ok(())
    }
}

/// The variable that a parameter is, or is part of.
pub(super) fn name_of(parameter: &Parameter) -> Option<Symbol> {
    match parameter {
        Parameter::Variable(name) | Parameter::Element(name, _) | Parameter::Elements { name, .. } => {
            Some(*name)
        }
        _ => None,
    }
}

/// The parameter as written, for messages.
fn label(expansion: &ParameterExpansion) -> Vec<u8> {
    [if expansion.indirect { &b"!"[..] } else { b"" }, &print::parameter(&expansion.parameter)].concat()
}
