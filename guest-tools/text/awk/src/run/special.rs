//! The predefined variables, and the separators and regular expressions that follow from them.

use std::rc::Rc;

use command::{Error, OsStrExt};
use posix_regex::{Options, Regex, Syntax};

use super::{Interpreter, Run};
use crate::Dialect;
use crate::array::Array;
use crate::fields::Splitter;
use crate::format::DEFAULT_NUMBER_FORMAT;
use crate::records::Terminator;
use crate::syntax::lexer::{self, Token};
use crate::syntax::tree::{Expr, Place, Special};
use crate::text::{Encoding, Text};
use crate::value::Value;

/// A program that makes a new regular expression for each record must not keep them all.
const REGEX_CACHE_SIZE: usize = 500;

/// What has a meaning after a backslash in a regular expression.
const ESCAPES: &[u8] = b"01234567abfnrtvx<>`'BywWsS{}()|*+?.^$\\[]/-";

const DEFAULTS: [(Special, &str); 14] = [
    (Special::ConversionFormat, DEFAULT_NUMBER_FORMAT),
    (Special::OutputFormat, DEFAULT_NUMBER_FORMAT),
    (Special::FieldSeparator, " "),
    (Special::FieldPattern, "[^[:space:]]+"),
    (Special::FieldWidths, ""),
    (Special::RecordSeparator, "\n"),
    (Special::RecordTerminator, ""),
    (Special::OutputFieldSeparator, " "),
    (Special::OutputRecordSeparator, "\n"),
    (Special::SubscriptSeparator, "\x1c"),
    (Special::FileName, ""),
    (Special::LastError, ""),
    (Special::RoundingMode, "N"),
    (Special::TextDomain, "messages"),
];

/// The name and the value in `NAME=VALUE`.
fn split_assignment(argument: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name @ [_, ..], [b'=', value @ ..]) = argument.split_at(lexer::qualified_length(argument)) else {
        return None;
    };
    Some((name, value))
}

impl Interpreter<'_> {
    pub(super) fn initialize(&mut self, environment: Array) -> Run<()> {
        self.slots[..Special::ALL.len()].fill(Value::Number(0.0));
        for (special, text) in DEFAULTS {
            *self.special(special) = text.into();
        }
        *self.special(Special::Precision) = Value::Number(f64::MANTISSA_DIGITS.into());
        self.copy_output_settings();

        let input = |bytes: &[u8]| Value::Input(Text::new(bytes));
        for (name, value) in std::env::vars_os() {
            environment.set(Text::new(name.as_bytes()), input(value.as_bytes()));
        }
        let arguments = Array::default();
        arguments.fill(self.settings.operands.iter().map(|operand| input(operand.as_bytes())));
        arguments.set(0, command::program_name().into());
        let process = Array::default();
        process.set("pid", Value::Number(std::process::id().into()));
        process.set("FS", "FS".into());
        process.set("errno", Value::Number(0.0));
        process.set("strftime", "%a %b %e %H:%M:%S %Z %Y".into());
        // Scripts look here to learn whether gawk's extensions exist.
        process.set("version", "5.2.1".into());
        if self.program.uses_process_info {
            process.set("identifiers", Value::Array(self.identifiers()));
        }
        self.input.plain_settings = process.len();
        *self.special(Special::ArgumentCount) = arguments.len().into();
        *self.special(Special::Arguments) = Value::Array(arguments);
        *self.special(Special::Environment) = Value::Array(environment);
        *self.special(Special::ProcessInfo) = Value::Array(process);

        self.compile_constants()?;
        for assignment in std::mem::take(&mut self.settings.assignments) {
            if !self.assign_argument(&assignment)? {
                let assignment = Text::from(assignment);
                return Err(
                    Error::usage(format!("`{assignment}' argument to `-v' not in `var=value' form")).into()
                );
            }
        }
        Ok(())
    }

    /// Carries out `NAME=VALUE` from the command line. Returns false if the argument is no such thing.
    pub(super) fn assign_argument(&mut self, argument: &[u8]) -> Run<bool> {
        // The settings of the `inplace` library are the only names with a namespace.
        let argument = match argument.strip_prefix(b"inplace::suffix") {
            Some(rest) => &[b"INPLACE_SUFFIX", rest].concat(),
            None => argument,
        };
        let Some((name, value)) = split_assignment(argument) else { return Ok(false) };
        let Token::Name(name) = lexer::word(name, false, self.settings.dialect) else {
            return Err(self.fatal(format_args!("cannot use builtin `{}' as variable name", Text::new(name))));
        };
        let value = match value {
            [b'@', b'/', pattern @ .., b'/'] => Value::Regex(Text::new(pattern)),
            _ => Value::Input(lexer::unescape(value)),
        };
        if name == "INPLACE_SUFFIX" {
            self.input.backup_suffix = value.text(&self.conversion_format);
        }
        if let Some(slot) = self.global_named(&name[..].into()) {
            self.assign(&Place::global(slot), value)?;
        }
        Ok(true)
    }

    /// Whether giving `value` to an element of `array` would have awk read a file that no operand named.
    pub(super) fn adds_file(&self, array: &Array, value: &Value) -> bool {
        let name = value.text(&self.conversion_format);
        matches!(&self.slots[Special::Arguments as usize], Value::Array(arguments) if arguments.is(array))
            && !name.is_empty()
            && split_assignment(&name).is_none()
            && self.settings.operands.iter().all(|operand| operand.as_bytes() != &name[..])
    }

    /// `PROCINFO[stream, setting]`, or else `PROCINFO[setting]`.
    pub(super) fn stream_setting(&self, stream: &Text, setting: &str) -> Option<Text> {
        let own = Text::from([&stream[..], &self.subscript_separator, setting.as_bytes()].concat());
        self.element_of(Special::ProcessInfo, own).or_else(|| self.element_of(Special::ProcessInfo, setting))
    }

    fn is_regex(&self, special: Special) -> bool {
        matches!(self.slots[special as usize], Value::Regex(_))
    }

    /// Changing it through this has no side effects.
    pub(super) fn special(&mut self, special: Special) -> &mut Value {
        &mut self.slots[special as usize]
    }

    pub(super) fn text_of(&self, special: Special) -> Text {
        self.slots[special as usize].text(DEFAULT_NUMBER_FORMAT.as_bytes())
    }

    pub(super) fn element_of(&self, special: Special, key: impl Into<crate::array::Key>) -> Option<Text> {
        let Value::Array(array) = &self.slots[special as usize] else { return None };
        Some(array.get(&key.into())?.into_text(&self.conversion_format))
    }

    pub(super) fn set_special(&mut self, special: Special, value: Value) -> Run<()> {
        let number = value.number();
        *self.special(special) = value;
        match special {
            Special::FieldPattern | Special::FieldWidths if self.settings.dialect != Dialect::Gnu => {}
            Special::IgnoreCase if self.settings.dialect != Dialect::Gnu => {
                self.warn_once("`IGNORECASE' is a gawk extension".into());
            }
            Special::FieldCount if number < 0.0 => return Err(self.fatal("NF set to negative value")),
            Special::FieldCount => self.record.set_field_count(number as usize),
            Special::FieldSeparator | Special::FieldPattern | Special::FieldWidths => {
                self.split_by = special;
                if let Value::Array(process) = self.special(Special::ProcessInfo) {
                    process.set("FS", Special::ALL[special as usize].1.into());
                }
                self.update_separators()?;
            }
            Special::RecordSeparator => self.update_separators()?,
            Special::IgnoreCase if self.special(special).is_true() != self.ignore_case => {
                self.ignore_case = !self.ignore_case;
                self.regex_cache.clear();
                self.compile_constants()?;
                self.update_separators()?;
            }
            _ => {
                // Fields that were assigned earlier are joined with the separator of that time.
                self.record_text();
                self.copy_output_settings();
            }
        }
        Ok(())
    }

    fn copy_output_settings(&mut self) {
        self.field_separator = self.text_of(Special::OutputFieldSeparator);
        self.record_separator = self.text_of(Special::OutputRecordSeparator);
        self.subscript_separator = self.text_of(Special::SubscriptSeparator);
        self.conversion_format = self.text_of(Special::ConversionFormat);
        self.output_format = self.text_of(Special::OutputFormat);
    }

    fn update_separators(&mut self) -> Run<()> {
        let terminator = self.text_of(Special::RecordSeparator);
        self.terminator = match terminator[..] {
            [] => Terminator::Paragraph,
            [byte] if !self.is_regex(Special::RecordSeparator) => Terminator::Byte(byte),
            [byte, ..] if self.settings.dialect != Dialect::Gnu => Terminator::Byte(byte),
            _ => {
                let can_grow = terminator.iter().any(|byte| b"*+?|{".contains(byte));
                Terminator::Regex(
                    self.cached_regex(terminator.clone())?,
                    if can_grow { terminator.len() } else { 0 },
                )
            }
        };
        let text = self.text_of(self.split_by);
        let splitter = match self.split_by {
            Special::FieldPattern => Splitter::Pattern(self.cached_regex(text)?),
            Special::FieldWidths => Splitter::widths(&text).map_err(|why| self.fatal(why))?,
            _ if self.is_regex(self.split_by) && !text.is_empty() => {
                Splitter::Regex(self.cached_regex(text)?)
            }
            _ => match self.splitter(text)? {
                // Within a paragraph, line ends separate fields too.
                Splitter::Byte(byte) if terminator.is_empty() => {
                    let mut either = b"\n|".to_vec();
                    posix_regex::push_escaped(&mut either, &[byte]);
                    Splitter::Regex(self.cached_regex(either.into())?)
                }
                splitter => splitter,
            },
        };
        self.record.set_splitter(splitter);
        Ok(())
    }

    /// What a string means as a field separator.
    pub(super) fn splitter(&mut self, separator: Text) -> Run<Splitter> {
        Ok(match separator[..] {
            [] => Splitter::Characters,
            [b' '] => Splitter::Blanks,
            [byte] => Splitter::Byte(byte),
            _ => Splitter::Regex(self.cached_regex(separator)?),
        })
    }

    fn compile(&self, pattern: &Text) -> Result<Rc<Regex>, String> {
        let mut bytes = pattern.iter().copied();
        while let Some(escaped) = bytes.find(|&byte| byte == b'\\').and_then(|_| bytes.next()) {
            let fault = match escaped {
                b'8' | b'9' => format!("treated as plain `{}'", char::from(escaped)),
                b' '..=b'~' if !ESCAPES.contains(&escaped) => "is not a known regexp operator".into(),
                _ => continue,
            };
            self.warn_once(format!("regexp escape sequence `\\{}' {fault}", char::from(escaped)));
        }
        let utf8 = self.encoding() == Encoding::Utf8;
        let options =
            Options { syntax: Syntax::Awk, ignore_case: self.ignore_case, utf8, ..Options::default() };
        Regex::new(pattern, options).map(Rc::new).map_err(|error| format!("{error}: /{pattern}/"))
    }

    fn compile_constants(&mut self) -> Run<()> {
        self.regexes.clear();
        let running = self.position;
        for (pattern, position) in &self.program.regexes {
            self.position = Some(*position);
            let invalid = |why| Error::new(format!("{} error: {why}", self.program.locate(*position)));
            self.regexes.push(self.compile(pattern).map_err(|why| invalid(why).with_status(1))?);
        }
        self.position = running;
        Ok(())
    }

    pub(super) fn cached_regex(&mut self, pattern: Text) -> Run<Rc<Regex>> {
        if let Some(regex) = self.regex_cache.get(&pattern) {
            return Ok(regex.clone());
        }
        let regex =
            self.compile(&pattern).map_err(|why| self.fatal(format_args!("invalid regexp: {why}")))?;
        if self.regex_cache.len() == REGEX_CACHE_SIZE {
            self.regex_cache.clear();
        }
        self.regex_cache.insert(pattern, regex.clone());
        Ok(regex)
    }

    /// The regular expression that `expr` is, or that its value spells.
    pub(super) fn regex(&mut self, expr: &Expr) -> Run<Rc<Regex>> {
        if let Expr::Regex(index) = expr {
            return Ok(self.regexes[*index].clone());
        }
        let pattern = self.text(expr)?;
        self.cached_regex(pattern)
    }
}
