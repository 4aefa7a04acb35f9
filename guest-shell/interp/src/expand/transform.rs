//! `${x@Q}` and the other transformations.

use shell_syntax::{Parameter, quote};

use super::parameter::{Values, name_of};
use super::{Context, Expander};
use crate::Text;
use crate::text::{char_width, in_case};
use crate::variables::display;

fn quoted(text: &[u8], utf8: bool) -> Text {
    let mut out = Vec::new();
    quote::always(&mut out, text, utf8);
    out.into()
}

impl<C: Context> Expander<'_, C> {
    pub(super) fn transform(&mut self, values: Values, parameter: &Parameter, letter: u8) -> Values {
        let utf8 = self.context.variables().utf8;
        match letter {
            b'E' => values.map(|text| quote::decode_ansi_c(&text, utf8).into()),
            b'P' => values.map(|text| self.context.prompt(&text).into()),
            b'U' | b'L' => values.map(|text| in_case(&text, letter == b'U', utf8)),
            b'u' => values.map(|text| {
                let (first, rest) = text.split_at(char_width(&text, utf8));
                [&in_case(first, true, utf8), rest].concat().into()
            }),
            b'a' => {
                let variable = name_of(parameter).and_then(|name| self.context.lookup(name));
                let is_declared_only = variable.is_some_and(|variable| !variable.is_assigned());
                let letters = Text::from(variable.map(display::letters).unwrap_or_default());
                match values {
                    Values::Many(..) if !is_declared_only => values.map(|_| letters.clone()),
                    _ => Values::One(letters),
                }
            }
            b'A' => self.as_assignment(values, parameter),
            b'K' | b'k' => self.as_pairs(values, parameter, letter == b'K'),
            _ => values.map(|text| quoted(&text, utf8)),
        }
    }

    /// `${x@A}`: a command that recreates the parameter.
    fn as_assignment(&mut self, values: Values, parameter: &Parameter) -> Values {
        let utf8 = self.context.variables().utf8;
        let Some(name) = name_of(parameter) else {
            return match values {
                Values::Many(arguments, star) if !arguments.is_empty() => {
                    let arguments = arguments.iter().map(|argument| quoted(argument, utf8));
                    Values::Many(["set".into(), "--".into()].into_iter().chain(arguments).collect(), star)
                }
                Values::Many(..) => values,
                _ => Values::Unset,
            };
        };
        let name = self.context.target(name, None).map_or(name, |target| target.name);
        let Some(variable) = self.context.lookup(name) else { return values };
        let letters = display::letters(variable);
        let mut definition = name.as_bytes().to_vec();
        match values {
            Values::Many(_, star) if variable.value.is_array() => {
                definition.clear();
                display::definition(&mut definition, name, variable, utf8);
                let words = vec!["declare".into(), [b"-", &letters[..]].concat().into(), definition.into()];
                return Values::Many(words, star);
            }
            Values::Many(elements, _) if !elements.is_empty() => {
                definition.extend([b"=", &*quoted(&elements[0], utf8)].concat());
            }
            Values::One(text) => definition.extend([b"=", &*quoted(&text, utf8)].concat()),
            _ if letters.is_empty() => return Values::Unset,
            _ => {}
        }
        Values::One(
            if letters.is_empty() {
                definition
            } else {
                [b"declare -", &letters[..], b" ", &definition].concat()
            }
            .into(),
        )
    }

    /// `${x[@]@K}`, as one quoted string, and `${x[@]@k}`, as separate words.
    fn as_pairs(&mut self, values: Values, parameter: &Parameter, quoting: bool) -> Values {
        let utf8 = self.context.variables().utf8;
        let array =
            name_of(parameter).and_then(|name| self.context.lookup(name)).map(|variable| &variable.value);
        match (values, array.filter(|value| value.is_array())) {
            (Values::Many(elements, _), Some(array)) if quoting && !elements.is_empty() => {
                let mut out = Vec::new();
                display::pairs(&mut out, array, [b"", b" "], utf8);
                Values::One(out.into())
            }
            (Values::Many(elements, star), Some(array)) => Values::Many(
                array.keys().into_iter().zip(elements).flat_map(<[Text; 2]>::from).collect(),
                star,
            ),
            (values, _) => values.map(|text| quoted(&text, utf8)),
        }
    }
}
