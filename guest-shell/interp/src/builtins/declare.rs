//! `declare`, `typeset` and `local`.

use shell_syntax::{
    ArrayItem, Assignment, Reference, Symbol, parse_array, parse_reference, quote, split_assignment,
};

use super::{Flags, Letters, for_each, listing};
use crate::variables::{ATTRIBUTE_LETTERS, Attributes, GLOBAL, Items, Target, Value};
use crate::{Flow, Opt, Outcome, Shell, Text, Unwind};

const CASES: Attributes = Attributes::LOWER.union(Attributes::UPPER).union(Attributes::CAPITALIZE);

/// Which binding of a name a declaration is about.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    /// The current function's, or outside any function the innermost.
    #[default]
    Local,
    /// The innermost, as for `export` and `readonly`.
    Innermost,
    /// The global one.
    Global,
}

/// The options of a declaration.
#[derive(Clone, Copy, Default)]
pub struct Request {
    /// The letters given with `-`.
    pub letters: Letters,
    pub on: Attributes,
    pub off: Attributes,
    /// Whether `+a` or `+A` was given.
    removes_array: bool,
    pub reach: Reach,
}

impl Request {
    pub fn add(&mut self, letter: u8, plus: bool) {
        let attribute =
            ATTRIBUTE_LETTERS.iter().find(|(own, _)| *own == letter).map(|(_, attribute)| *attribute);
        let attribute = attribute.unwrap_or_default();
        if plus && letter != b'p' {
            self.off |= attribute;
            self.removes_array |= matches!(letter, b'a' | b'A');
            return;
        }
        self.letters.insert(letter);
        self.on |= attribute;
        if CASES.intersects(attribute) {
            self.off |= CASES - attribute;
        } else if letter == b'g' {
            self.reach = Reach::Global;
        }
    }

    fn makes_array(&self) -> bool {
        self.letters.has(b'a') || self.letters.has(b'A')
    }
}

pub fn local(shell: &mut Shell, args: &[Text]) -> Outcome {
    if shell.vars.function_scope() == GLOBAL {
        return Err(shell.fail(&[b"can only be used in a function"]));
    }
    run(shell, args, true)
}

pub fn declare(shell: &mut Shell, args: &[Text]) -> Outcome {
    run(shell, args, false)
}

fn run(shell: &mut Shell, args: &[Text], is_local: bool) -> Outcome {
    let (mut flags, mut request) = (Flags::new(args, "+aAcfFgiIlnprtux"), Request::default());
    while let Some(letter) = flags.next(shell)? {
        request.add(letter, flags.plus);
    }
    let (letters, operands) = (request.letters, flags.rest());
    if letters.has(b'f') || letters.has(b'F') {
        return functions(shell, &request, operands);
    }
    if operands.is_empty() {
        match is_local {
            false if letters.is_empty() => listing::everything(shell),
            _ => listing::variables(shell, &request, is_local),
        }
        return Ok(0);
    }
    for_each(shell, operands, |shell, operand| match **operand {
        _ if letters.has(b'p') => listing::variable(shell, operand, is_local),
        [b'-'] if is_local => {
            shell.calls.localize_options(shell.options);
            Ok(())
        }
        _ => declare_one(shell, &request, operand),
    })
}

fn functions(shell: &mut Shell, request: &Request, names: &[Text]) -> Outcome {
    if names.is_empty() {
        listing::functions(shell, request.on, request.letters.has(b'F'));
        return Ok(0);
    }
    for_each(shell, names, |shell, name| {
        if name.contains(&b'=') && split_assignment(name, shell.syntax_options()).is_some() {
            return Err(shell.fail(&[b"cannot use `-f' to make functions"]));
        }
        let Some(definition) = Symbol::lookup(name).and_then(|name| shell.functions.get_mut(name)) else {
            return Err(if request.letters.has(b'p') {
                shell.fail(&[name, b": not found"])
            } else {
                Unwind::Fail(1)
            });
        };
        if request.letters.has(b'p') || (request.on | request.off).is_empty() {
            let definition = definition.clone();
            listing::function(shell, &definition, request.letters);
        } else if (definition.attributes & request.off).contains(Attributes::READONLY) {
            return Err(shell.fail(&[name, b": readonly function"]));
        } else {
            let allowed = Attributes::EXPORT | Attributes::READONLY | Attributes::TRACE;
            definition.attributes = (definition.attributes | request.on & allowed) - request.off;
        }
        Ok(())
    })
}

/// Declares `name`, `name=value` or `name[subscript]=value`.
pub fn declare_one(shell: &mut Shell, request: &Request, operand: &[u8]) -> Flow {
    let options = shell.syntax_options();
    let name_end = operand.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    let parsed = match name_end.map(|end| operand.split_at(end)) {
        Some((name, [b'=', value @ ..])) => {
            parse_reference(name, options).map(|name| (name, false, Some(value)))
        }
        Some(_) if let Some((name, append, value)) = split_assignment(operand, options) => {
            Some((name, append, Some(value)))
        }
        _ => parse_reference(operand, options).map(|name| (name, false, None)),
    };
    let Some((Reference { name, subscript }, append, value)) = parsed else {
        return Err(shell.fail_identifier(operand));
    };
    if request.on.contains(Attributes::NAMEREF) {
        check_nameref(shell, name, subscript.is_some(), value.filter(|_| !append))?;
    }
    let mut target = binding(shell, request, name)?;
    let was_array = shell.vars.binding_mut(&target).value.is_array();
    set_type(shell, request, &target, subscript.is_some(), value.is_some())?;
    if let Some(subscript) = subscript.filter(|_| value.is_some()) {
        target = shell.element_target(&target, &subscript)?;
    }
    match value {
        Some(literal @ [b'(', .., b')']) if request.makes_array() || was_array && target.key.is_none() => {
            let items = parse_array(literal, options).map_err(|error| {
                shell.report_syntax(&error, b"array assign");
                Unwind::Discard
            })?;
            let items = shell.expand_items(&items, shell.vars.is_associative(&target))?;
            shell.assign_items(&Target { key: None, ..target }, items, append)?;
        }
        Some([]) if request.on.contains(Attributes::NAMEREF) => return Err(shell.fail_identifier(b"")),
        Some(value) => shell.assign(&target, Text::new(value), append)?,
        None => shell.changed(target.name),
    }
    if !(request.on | request.off).is_empty() {
        let outlives = request.on.intersects(Attributes::EXPORT | Attributes::READONLY);
        let variable = shell.vars.binding_mut(&target);
        variable.attributes = (variable.attributes | request.on) - request.off;
        if outlives && variable.is(Attributes::TEMPORARY) {
            variable.attributes |= Attributes::PROPAGATE;
        }
    }
    Ok(())
}

fn check_nameref(shell: &mut Shell, name: Symbol, is_element: bool, value: Option<&[u8]>) -> Flow {
    if is_element {
        return Err(shell.fail(&[name.as_bytes(), b": reference variable cannot be an array"]));
    }
    let Some(value) = value.filter(|value| !value.is_empty()) else { return Ok(()) };
    match parse_reference(value, shell.syntax_options()) {
        None => Err(shell.fail(&[b"`", value, b"': invalid variable name for name reference"])),
        Some(referent) if referent.name != name => Ok(()),
        Some(_) if shell.vars.function_scope() == GLOBAL => {
            Err(shell.fail(&[name.as_bytes(), b": nameref variable self references not allowed"]))
        }
        Some(_) => {
            shell.error(&[b"warning: ", name.as_bytes(), b": circular name reference"]);
            Ok(())
        }
    }
}

/// The binding that a declaration of `name` changes, made if need be.
fn binding(shell: &mut Shell, request: &Request, name: Symbol) -> Flow<Target> {
    let target = match (request.reach, shell.vars.function_scope()) {
        (Reach::Global, _) => Target { scope: Some(GLOBAL), ..Target::of(name) },
        (Reach::Innermost, _) | (Reach::Local, GLOBAL) => Target::of(name),
        (Reach::Local, _) => make_local(shell, name, request.letters.has(b'I'))?,
    };
    let is_nameref = shell.vars.binding(&target).is_some_and(|variable| variable.is(Attributes::NAMEREF));
    if is_nameref && !(request.on | request.off).contains(Attributes::NAMEREF) {
        let referent = shell.target(name, None)?;
        let is_local = request.reach == Reach::Local && target.scope.is_some() && referent.scope.is_none();
        return if is_local && referent.key.is_none() {
            make_local(shell, referent.name, false)
        } else {
            Ok(referent)
        };
    }
    Ok(target)
}

fn make_local(shell: &mut Shell, name: Symbol, inherits: bool) -> Flow<Target> {
    // A binding before the `eval` or `source` that runs this becomes the local, as one before a function does.
    let around = shell.vars.function_scope()..=shell.calls.eval_scope;
    let scope = shell.vars.get(name).map(|outer| outer.scope()).filter(|scope| around.contains(scope));
    let scope = scope.unwrap_or(shell.vars.function_scope());
    let (mut value, mut attributes) = (None, Attributes::LOCAL);
    match shell.vars.get(name) {
        Some(outer) if outer.scope() == scope => {}
        Some(outer) if outer.is(Attributes::READONLY) && outer.scope() == GLOBAL => {
            return Err(shell.fail(&[name.as_bytes(), b": readonly variable"]));
        }
        Some(outer) if inherits || shell.has(Opt::LocalvarInherit) || outer.is(Attributes::TEMPORARY) => {
            value = Some(outer.value.clone());
            attributes |=
                outer.attributes - Attributes::INDIRECT - Attributes::PROPAGATE - Attributes::TEMPORARY;
        }
        Some(outer) => attributes |= outer.attributes & Attributes::EXPORT,
        None => {}
    }
    let variable = shell.vars.entry_in(name, scope);
    variable.attributes |= attributes;
    if let Some(value) = value {
        variable.value = value;
    }
    Ok(Target { scope: Some(scope), ..Target::of(name) })
}

/// Applies the options that decide how a value is stored.
fn set_type(shell: &mut Shell, request: &Request, target: &Target, is_element: bool, assigns: bool) -> Flow {
    let (letters, options) = (request.letters, shell.syntax_options());
    let variable = shell.vars.binding_mut(target);
    let makes_nameref = request.on.contains(Attributes::NAMEREF);
    let is_readonly = variable.is(Attributes::READONLY);
    let fault = match &variable.value {
        _ if is_readonly && assigns && request.reach == Reach::Innermost => {
            return shell.check_writable(target);
        }
        _ if is_readonly && (assigns || request.off.contains(Attributes::READONLY)) => "readonly variable",
        value if value.is_array() && request.removes_array => "cannot destroy array variables in this way",
        value if value.is_array() && makes_nameref => "reference variable cannot be an array",
        Value::Indexed(_) if letters.has(b'A') => "cannot convert indexed to associative array",
        Value::Assoc(_) if letters.has(b'a') => "cannot convert associative to indexed array",
        value if makes_nameref && !assigns => {
            match value.scalar().filter(|text| parse_reference(text, options).is_none()) {
                Some(text) => {
                    return Err(shell.fail(&[b"`", &text, b"': invalid variable name for name reference"]));
                }
                None => "",
            }
        }
        _ => "",
    };
    if !fault.is_empty() {
        return Err(shell.fail(&[target.name.as_bytes(), b": ", fault.as_bytes()]));
    }
    if (request.makes_array() || is_element) && !variable.value.is_array() {
        variable.attributes.set(Attributes::UNASSIGNED, !variable.is_assigned());
        variable.value.make_array(letters.has(b'A'));
    }
    variable.attributes = (variable.attributes | (request.on - Attributes::READONLY)) - request.off;
    Ok(())
}

/// Assigns an array literal among the arguments of a declaration, whose name and options are `earlier`.
pub fn assign_literal(
    shell: &mut Shell,
    earlier: &[Text],
    assignment: &Assignment,
    items: &[ArrayItem],
) -> Flow {
    let mut request = Request::default();
    match earlier.first().map(|name| &**name) {
        Some(b"declare" | b"typeset") => {}
        Some(b"local") if shell.vars.function_scope() != GLOBAL => {}
        _ => request.reach = Reach::Innermost,
    }
    for word in earlier.iter().skip(1).take_while(|word| matches!(***word, [b'-' | b'+', ..])) {
        word[1..]
            .iter()
            .filter(|letter| b"aAcgiIlu".contains(letter))
            .for_each(|&letter| request.add(letter, word[0] == b'+'));
    }
    // The items see the variable that a new local is about to hide.
    let scope = shell.vars.function_scope();
    let is_new = request.reach == Reach::Local
        && scope != GLOBAL
        && shell.vars.get_in(assignment.name, scope).is_none();
    let is_associative = !is_new
        && shell.lookup(assignment.name).is_some_and(|variable| matches!(variable.value, Value::Assoc(_)));
    let items = shell.expand_items(items, is_associative || request.letters.has(b'A'))?;
    if shell.has(Opt::Xtrace) {
        trace_literal(shell, assignment, &items);
    }
    let target = binding(shell, &request, assignment.name)?;
    set_type(shell, &request, &target, false, true)?;
    shell.assign_items(&Target { key: None, ..target }, items, assignment.append)
}

fn trace_literal(shell: &mut Shell, assignment: &Assignment, items: &Items) {
    let words = items.0.iter().map(|item| {
        let mut word = Vec::new();
        if let Some(subscript) = &item.subscript {
            word.push(b'[');
            quote::single(&mut word, subscript);
            word.extend_from_slice(if item.append { b"]+=" } else { b"]=" });
        }
        quote::single(&mut word, &item.value);
        word
    });
    let operator: &[u8] = if assignment.append { b"+=(" } else { b"=(" };
    shell.trace(
        &[assignment.name.as_bytes(), operator, &words.collect::<Vec<_>>().join(&b' '), b")"].concat(),
    );
}
