//! What expansion needs from the shell, and the shell's side of that.

use shell_syntax::{Arith, Parameter, Subscript, Substitution, Symbol, Word, WordPart};

use crate::text::parse_integer;
use crate::variables::{Target, Variable, Variables};
use crate::{Flow, Options, Shell, Text, Unwind, names};

/// The shell, as expansion sees it.
pub trait Context {
    /// The options.
    fn options(&self) -> &Options;
    /// The variables as stored.
    fn variables(&self) -> &Variables;
    /// The variable that `name` leads to.
    fn lookup(&mut self, name: Symbol) -> Option<&Variable>;
    /// The value of `$name`.
    fn scalar(&mut self, name: Symbol) -> Flow<Option<Text>>;
    /// The elements of `a`, if `name` is a nameref to `a[@]`.
    fn referred_elements(&mut self, name: Symbol) -> Option<Vec<Text>>;
    /// What `name` or `name[subscript]` stands for.
    fn target(&mut self, name: Symbol, subscript: Option<&Subscript>) -> Flow<Target>;
    /// The value at `target`, after assigning `new` if there is one.
    fn exchange(&mut self, target: &Target, new: Option<Text>) -> Flow<Option<Text>>;
    /// `$1` and up.
    fn arguments(&self) -> &[Text];
    /// The value of `$0`, `$?`, `$-`, `$$` or `$!`.
    fn special(&self, parameter: &Parameter) -> Option<Text>;
    /// The value of an expression; `subject`, unless empty, starts its error messages.
    fn arithmetic(&mut self, arith: &Arith, subject: &'static str) -> Flow<i64>;
    /// The value of `$( )`.
    fn command_output(&mut self, commands: &Substitution) -> Flow<Text>;
    /// The value of `<( )`, or without `readable` of `>( )`.
    fn process_path(&mut self, commands: &Substitution, readable: bool) -> Flow<Text>;
    /// The value of `~prefix`.
    fn directory_of(&mut self, prefix: &[u8]) -> Option<Text>;
    /// The value of `${x@P}`.
    fn prompt(&mut self, text: &[u8]) -> Vec<u8>;
    /// Reports an error, and returns how to unwind.
    fn raise(&self, unwind: Unwind, message: &[&[u8]]) -> Unwind;
}

impl Context for Shell {
    #[inline]
    fn options(&self) -> &Options {
        &self.options
    }

    #[inline]
    fn variables(&self) -> &Variables {
        &self.vars
    }

    fn lookup(&mut self, name: Symbol) -> Option<&Variable> {
        self.lookup(name)
    }

    #[inline]
    fn scalar(&mut self, name: Symbol) -> Flow<Option<Text>> {
        self.scalar(name)
    }

    #[inline]
    fn referred_elements(&mut self, name: Symbol) -> Option<Vec<Text>> {
        self.vars.referent(name).filter(|referent| referent.ends_with(b"[@]"))?;
        let (array, _) = self.resolve(name)?;
        Some(self.current(&array).map(|array| array.value.elements()).unwrap_or_default())
    }

    fn target(&mut self, name: Symbol, subscript: Option<&Subscript>) -> Flow<Target> {
        self.target(name, subscript)
    }

    fn exchange(&mut self, target: &Target, new: Option<Text>) -> Flow<Option<Text>> {
        if let Some(new) = new {
            self.assign(target, new, false)?;
        }
        Ok(self.read(target))
    }

    #[inline]
    fn arguments(&self) -> &[Text] {
        &self.arguments
    }

    fn special(&self, parameter: &Parameter) -> Option<Text> {
        Some(match parameter {
            Parameter::Status => i64::from(self.status).into(),
            Parameter::Flags => self.option_letters().into(),
            Parameter::Pid => i64::from(self.identity.pid).into(),
            Parameter::LastBackground => i64::from(self.jobs.last_background?).into(),
            _ => self.identity.name.clone(),
        })
    }

    #[inline]
    fn arithmetic(&mut self, arith: &Arith, subject: &'static str) -> Flow<i64> {
        self.arithmetic(arith, subject)
    }

    fn command_output(&mut self, commands: &Substitution) -> Flow<Text> {
        self.substitute_command(commands)
    }

    fn process_path(&mut self, commands: &Substitution, readable: bool) -> Flow<Text> {
        self.substitute_process(commands, readable)
    }

    fn directory_of(&mut self, prefix: &[u8]) -> Option<Text> {
        match prefix {
            b"" => self.get(names::HOME).or_else(crate::accounts::own_home),
            b"+" => self.get(names::PWD),
            b"-" => self.get(names::OLDPWD),
            [b'+' | b'-' | b'0'..=b'9', ..] => {
                let count = usize::try_from(parse_integer(prefix)?.unsigned_abs()).ok()?;
                let mut stack = std::iter::once(&self.cwd).chain(&self.directory_stack);
                let directory = if prefix[0] == b'-' { stack.nth_back(count) } else { stack.nth(count) };
                directory.map(|path| Text::new(path))
            }
            user => crate::accounts::home_of(user),
        }
    }

    fn prompt(&mut self, text: &[u8]) -> Vec<u8> {
        self.expand_prompt(text)
    }

    fn raise(&self, unwind: Unwind, message: &[&[u8]]) -> Unwind {
        self.raise(unwind, message)
    }
}

impl Shell {
    /// The fields of `words`.
    pub(crate) fn expand_words(&mut self, words: &[Word]) -> Flow<Vec<Text>> {
        let mut fields = Vec::with_capacity(words.len());
        words.iter().try_for_each(|word| super::fields(self, word, &mut fields))?;
        Ok(fields)
    }

    /// See [`super::string`].
    pub(crate) fn expand_string(&mut self, word: &Word) -> Flow<Text> {
        super::string(self, word)
    }

    /// See [`super::template`].
    pub(crate) fn expand_template(&mut self, parts: &[WordPart]) -> Flow<Text> {
        super::template(self, parts)
    }

    /// The paths that match a pattern.
    pub(crate) fn glob(&self, pattern: &[u8]) -> Vec<Text> {
        super::glob::expand(pattern, &self.options, &self.vars)
    }
}
