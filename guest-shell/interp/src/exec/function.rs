//! Functions, the call stack and the positional parameters.

use std::ops::Deref;
use std::rc::Rc;

use shell_syntax::{Function, Symbol, is_name};

use super::is_stack_low;
use crate::flow::FAILURE;
use crate::text::parse_integer;
use crate::traps::Condition;
use crate::variables::{Attributes, ScopeId, sorted};
use crate::{Flow, Input, Opt, Options, Outcome, Shell, Text, Unwind, builtins, names};

/// How deep commands may nest, through functions, `eval`, `source` and traps. The host's stack holds a guest's
/// call frames too, and cannot be measured from inside; this leaves room on it to parse the deepest script.
const MAX_DEPTH: usize = 8400;
/// What a call weighs in that sum, beside the commands that it is made of.
const CALL_WEIGHT: usize = 2;

/// The positional parameters. Shifting them costs the same however many there are.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    words: Vec<Text>,
    first: usize,
    /// Whether `set` gave them, in which case they outlast a `source` that had arguments of its own.
    pub were_set: bool,
}

impl Arguments {
    /// `words`, from number `first` on.
    pub fn new(words: Vec<Text>, first: usize) -> Self {
        Self { words, first, were_set: false }
    }

    /// Drops the first `count`, which must exist.
    pub fn shift(&mut self, count: usize) {
        self.first += count;
    }
}

impl Deref for Arguments {
    type Target = [Text];

    #[inline]
    fn deref(&self) -> &[Text] {
        &self.words[self.first..]
    }
}

/// A defined function.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Its code.
    pub function: Rc<Function>,
    /// The file that defined it.
    pub source: Text,
    /// Any of `EXPORT`, `READONLY` and `TRACE`.
    pub attributes: Attributes,
}

/// The functions, indexed by symbol.
#[derive(Default)]
pub struct Functions(Vec<Option<Box<Definition>>>);

impl Functions {
    /// The function called `name`.
    #[inline]
    pub fn get(&self, name: Symbol) -> Option<&Definition> {
        self.0.get(name.index())?.as_deref()
    }

    /// The same, to change.
    pub fn get_mut(&mut self, name: Symbol) -> Option<&mut Definition> {
        self.0.get_mut(name.index())?.as_deref_mut()
    }

    /// Defines or removes the function `name`.
    pub fn set(&mut self, name: Symbol, definition: Option<Definition>) {
        if name.index() >= self.0.len() {
            self.0.resize_with(name.index() + 1, || None);
        }
        self.0[name.index()] = definition.map(Box::new);
    }

    /// All functions, in no useful order.
    pub fn iter(&self) -> impl Iterator<Item = &Definition> {
        self.0.iter().filter_map(Option::as_deref)
    }

    /// Their names, sorted.
    pub fn sorted_names(&self) -> Vec<Symbol> {
        sorted(self.iter().map(|definition| definition.function.name).collect())
    }
}

/// What a [`Frame`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    /// The script file.
    Main,
    /// A sourced file.
    Source,
    /// A function.
    Function(Symbol),
}

/// One entry of `FUNCNAME`, `BASH_SOURCE` and `BASH_LINENO`.
#[derive(Debug)]
pub struct Frame {
    /// What runs.
    pub kind: FrameKind,
    /// The file that its code is from.
    pub source: Text,
    /// The line from which it was called.
    pub call_line: u32,
    /// Its arguments, if they are recorded for `BASH_ARGV`.
    pub arguments: Option<Box<[Text]>>,
}

impl Frame {
    /// Its name in `FUNCNAME`.
    pub fn name(&self) -> &'static [u8] {
        match self.kind {
            FrameKind::Main => b"main",
            FrameKind::Source => b"source",
            FrameKind::Function(name) => name.as_bytes(),
        }
    }
}

/// The calls in progress.
#[derive(Default)]
pub struct Calls {
    frames: Vec<Frame>,
    function_depth: usize,
    /// The options to restore, each with the depth of the function that ran `local -`.
    local_options: Vec<(usize, Options)>,
    /// How many strings or files are being evaluated, beyond the top level.
    pub eval_depth: usize,
    /// The innermost variable scope when the last of them began.
    pub eval_scope: ScopeId,
    /// How many commands are in progress, one inside the other.
    pub(super) command_depth: usize,
    /// The arguments that the shell started with.
    pub script_arguments: Vec<Text>,
}

impl Calls {
    /// The frames, outermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The file that the running code is from.
    pub fn source(&self) -> Option<&Text> {
        self.frames.last().map(|frame| &frame.source)
    }

    /// Whether a function is running.
    pub fn in_function(&self) -> bool {
        self.function_depth > 0
    }

    /// Whether `return` has anything to return from.
    pub fn can_return(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.kind != FrameKind::Main)
    }

    /// Has the current function put `options` back when it returns.
    pub fn localize_options(&mut self, options: Options) {
        if self.local_options.last().is_none_or(|(depth, _)| *depth != self.function_depth) {
            self.local_options.push((self.function_depth, options));
        }
    }

    /// Starts a call.
    #[inline]
    pub fn push(&mut self, frame: Frame) {
        self.function_depth += usize::from(matches!(frame.kind, FrameKind::Function(_)));
        self.frames.push(frame);
    }

    /// Ends the innermost call.
    #[inline]
    pub fn pop(&mut self) {
        if let Some(Frame { kind: FrameKind::Function(_), .. }) = self.frames.pop() {
            self.function_depth -= 1;
        }
    }
}

impl Shell {
    pub(crate) fn define_function(&mut self, function: &Rc<Function>) -> Outcome {
        let (name, posix) = (function.name, self.has(Opt::Posix));
        self.line = function.line;
        let fault = if posix && !self.survives_errors() { Unwind::Exit(2) } else { FAILURE };
        if !function.valid_name || posix && !is_name(name.as_bytes()) {
            self.fail_identifier(name.as_bytes());
            return Err(fault);
        }
        if posix && builtins::find(name).is_some_and(|builtin| builtin.special) {
            self.warn(&[b"`", name.as_bytes(), b"': is a special builtin"]);
            return Err(fault);
        }
        let attributes = self.functions.get(name).map(|old| old.attributes).unwrap_or_default();
        if attributes.contains(Attributes::READONLY) {
            return Err(self.fail(&[name.as_bytes(), b": readonly function"]));
        }
        let exported = if self.has(Opt::Allexport) { Attributes::EXPORT } else { Attributes::empty() };
        let source = self.calls.source().cloned().unwrap_or_else(|| match self.identity.input {
            Input::String => "environment".into(),
            _ => "main".into(),
        });
        self.functions.set(
            name,
            Some(Definition { function: function.clone(), source, attributes: attributes | exported }),
        );
        Ok(0)
    }

    /// Calls the function `name`; the status is 127 if there is none.
    pub(crate) fn call_function(&mut self, name: Symbol, arguments: Vec<Text>) -> Outcome {
        self.vars.push_scope();
        let builtin = std::mem::take(&mut self.builtin);
        let outcome = self.call_in_scope(name, Arguments::new(arguments, 0));
        self.builtin = builtin;
        self.pop_scope();
        outcome
    }

    /// Calls a function whose scope is open already, and may hold temporary bindings.
    pub(super) fn call_in_scope(&mut self, name: Symbol, arguments: Arguments) -> Outcome {
        let Some(Definition { function, source, attributes }) = self.functions.get(name).cloned() else {
            return Ok(127);
        };
        self.check_function_depth(name)?;
        self.vars.enter_function();
        let recorded = self.has(Opt::Extdebug).then(|| Box::from(&*arguments));
        let call_line = self.line;
        self.calls.push(Frame { kind: FrameKind::Function(name), source, call_line, arguments: recorded });
        let outer_arguments = std::mem::replace(&mut self.arguments, arguments);
        let outer_loops = std::mem::take(&mut self.loop_depth);

        let outcome = if self.traps.has_synthetic() {
            self.run_body_with_traps(&function, attributes.contains(Attributes::TRACE))
        } else {
            let outcome = self.execute(&function.body);
            self.finish_call(outcome, function.body_line)
        };

        // The EXIT trap of a function that calls `exit` still sees that function's variables.
        let outcome = outcome.map_err(|unwind| self.exit_early(unwind));
        (self.loop_depth, self.arguments, self.line) = (outer_loops, outer_arguments, call_line);
        let depth = self.calls.function_depth;
        if let Some((_, options)) = self.calls.local_options.pop_if(|(own, _)| *own == depth) {
            self.restore_options(options);
        }
        self.calls.pop();
        outcome
    }

    #[inline(never)]
    fn run_body_with_traps(&mut self, function: &Function, is_traced: bool) -> Outcome {
        let is_traced = is_traced || self.has(Opt::Functrace);
        let suspended = self.traps.suspend(!is_traced, !self.has(Opt::Errtrace), !is_traced);
        self.line = function.body_line;
        let command = self.generators.command.to_vec();
        let outcome = self
            .debug_trap(|| command)
            .and_then(|runs| if runs { self.execute(&function.body) } else { Ok(0) });
        let outcome = self.finish_call(outcome, function.body_line);
        self.traps.resume(suspended);
        outcome
    }

    /// Ends a function or a sourced file: takes its `return`, and runs the RETURN trap.
    #[inline]
    pub(crate) fn finish_call(&mut self, outcome: Outcome, first_line: u32) -> Outcome {
        let status = match outcome {
            Err(Unwind::Return(status)) => status,
            Ok(status) => {
                self.line = first_line;
                status
            }
            unwinding => return unwinding,
        };
        if self.traps.on_return.is_none() {
            return Ok(status);
        }
        match self.run_trap(Condition::Return) {
            Err(Unwind::Return(status)) => Ok(status),
            other => other.map(|_| status),
        }
    }

    #[inline]
    fn check_function_depth(&mut self, name: Symbol) -> Flow {
        if let Some(limit) = self.vars.text(names::FUNCNEST)
            && parse_integer(&limit)
                .is_some_and(|limit| (1..=self.calls.function_depth as i64).contains(&limit))
        {
            self.warn(&[name.as_bytes(), b": maximum function nesting level exceeded (", &limit, b")"]);
            return Err(Unwind::Discard);
        }
        self.check_call_depth(|| name.as_bytes(), "function")
    }

    /// Ends runaway recursion, while there is still stack to do so.
    #[inline]
    pub(crate) fn check_call_depth<'a>(&mut self, name: impl FnOnce() -> &'a [u8], kind: &str) -> Flow {
        let depth = self.calls.function_depth + self.calls.eval_depth;
        if self.calls.command_depth + depth * CALL_WEIGHT < MAX_DEPTH && !is_stack_low() {
            return Ok(());
        }
        let depth = Text::from(depth as i64);
        self.warn(&[name(), b": maximum ", kind.as_bytes(), b" nesting level exceeded (", &depth, b")"]);
        Err(if self.survives_errors() { Unwind::Reset } else { Unwind::Exit(2) })
    }
}
