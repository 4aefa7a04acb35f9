//! Formats trees as bash does. No result ends in a newline, unless a here-document ends it.
//!
//! Bash's own output can misplace a here-document (in the condition of an `if`, for one) and drop the `;`
//! after the next command. Here it always reads back as the same commands.

mod command;
mod words;

use command::{Layout, Printer};

use crate::{Assignment, Command, Function, Parameter};

fn print(layout: Layout, body: impl FnOnce(&mut Printer<'_>)) -> Vec<u8> {
    let mut out = Vec::new();
    print_into(&mut out, layout, body);
    out
}

fn print_into(out: &mut Vec<u8>, layout: Layout, body: impl FnOnce(&mut Printer<'_>)) {
    let mut printer = Printer::new(out, layout);
    body(&mut printer);
    printer.here_document_bodies();
}

/// A function as `declare -f` and `type` show it.
pub fn function(function: &Function) -> Vec<u8> {
    print(Layout::Function, |printer| printer.function(function))
}

/// A function as the value of `BASH_FUNC_name%%`: `() { ... }`.
pub fn exported_function(function: &Function) -> Vec<u8> {
    print(Layout::Exported, |printer| printer.exported_function(function))
}

/// A command as `jobs` shows it.
pub fn command(command: &Command) -> Vec<u8> {
    print(Layout::Command, |printer| printer.command(command))
}

/// A command as `BASH_COMMAND` shows it: only the head of a `for`, `select` or `case`.
pub fn head(command: &Command) -> Vec<u8> {
    print(Layout::Command, |printer| printer.head(command))
}

/// An assignment as written.
pub fn assignment(assignment: &Assignment) -> Vec<u8> {
    print(Layout::Command, |printer| printer.assignment(assignment))
}

/// Appends the inside of `$( )`.
pub(crate) fn substitution(out: &mut Vec<u8>, body: &Command) {
    let start = out.len();
    print_into(out, Layout::Substitution, |printer| printer.command(body));
    // `$((` would start arithmetic.
    if out.get(start) == Some(&b'(') {
        out.insert(start, b' ');
    }
}

/// A parameter as diagnostics name it: `x`, `x[1]`, `1`, `@`.
pub fn parameter(parameter: &Parameter) -> Vec<u8> {
    let all = |star: bool| if star { b"*" } else { b"@" };
    match parameter {
        Parameter::Variable(name) => name.as_bytes().into(),
        Parameter::Element(name, subscript) => [name.as_bytes(), b"[", &subscript.text, b"]"].concat(),
        Parameter::Elements { name, star } => [name.as_bytes(), b"[", all(*star), b"]"].concat(),
        Parameter::Positional(number) => number.to_string().into(),
        Parameter::Arguments { star } => all(*star).into(),
        Parameter::Count => b"#".into(),
        Parameter::Status => b"?".into(),
        Parameter::Flags => b"-".into(),
        Parameter::Pid => b"$".into(),
        Parameter::LastBackground => b"!".into(),
    }
}
