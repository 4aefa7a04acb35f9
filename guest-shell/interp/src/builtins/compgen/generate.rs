//! Finds the completions that a rule gives.

use shell_editor::keymap::Action;
use shell_pattern::{Pattern, push_escaped};
use shell_syntax::{KEYWORDS, Symbol, parse_word, parse_word_list, quote};
use wentle_sys::fs::{self, Access, FileType};

use super::Rule;
use crate::builtins::{BUILTINS, alias, help};
use crate::flow::settle;
use crate::jobs::State;
use crate::options::{SET_OPTIONS, SHOPT_OPTIONS};
use crate::variables::{Attributes, Variable};
use crate::{Flow, Opt, Shell, Text, names, traps};

/// The completions of a word. `context` is the command, the word and the word before it. A completion
/// function may change the rule's options.
pub fn generate(shell: &mut Shell, rule: &mut Rule, context: [&[u8]; 3]) -> Flow<Vec<Text>> {
    let word = context[1];
    let mut found = Vec::new();
    for (action, _) in rule.actions() {
        found.extend(candidates(shell, action, word).into_iter().filter(|text| text.starts_with(word)));
    }
    if let Some(pattern) = rule.text(b'G') {
        found.extend(shell.glob(pattern));
    }
    if let Some(list) = rule.text(b'W') {
        found.extend(expand_list(shell, list)?.into_iter().filter(|text| text.starts_with(word)));
    }
    if let Some(function) = rule.text(b'F').cloned() {
        let outer = shell.completions.running.replace(rule.options);
        let replies = call(shell, &function, context);
        rule.options = std::mem::replace(&mut shell.completions.running, outer).unwrap_or(rule.options);
        found.extend(replies?);
    }
    if let Some(command) = rule.text(b'C') {
        found.extend(output_lines(shell, command, context)?);
    }
    if let Some(filter) = rule.text(b'X') {
        apply_filter(shell, &mut found, filter, word);
    }
    let [prefix, suffix] = [b'P', b'S'].map(|letter| rule.text(letter).cloned().unwrap_or_default());
    found.iter_mut().for_each(|text| *text = [&*prefix, text, &suffix].concat().into());
    if rule.has("plusdirs") || found.is_empty() && rule.has("dirnames") {
        found.extend(paths(word, is_directory));
    }
    if found.is_empty() && rule.has("default") {
        found = paths(word, |_| true);
    }
    Ok(found)
}

/// The names that an action stands for; some may not start with `word`.
fn candidates(shell: &mut Shell, action: &str, word: &[u8]) -> Vec<Text> {
    let texts = |symbols: Vec<Symbol>| symbols.into_iter().map(|name| Text::new(name.as_bytes())).collect();
    let variables = |wanted: fn(&Variable) -> bool| {
        let mut names = shell.vars.sorted_names();
        names.retain(|&name| {
            shell.vars.get(name).is_some_and(|variable| variable.is_assigned() && wanted(variable))
        });
        texts(names)
    };
    let builtins = |enabled: &[bool]| {
        let mut names: Vec<_> = BUILTINS.iter().map(|builtin| names::named(builtin.name)).collect();
        names.retain(|&name| enabled.contains(&shell.find_builtin(name).is_some()));
        texts(names)
    };
    match action {
        "alias" => alias::sorted_names(shell),
        "arrayvar" => variables(|variable| variable.value.is_array()),
        "export" => variables(|variable| variable.is(Attributes::EXPORT)),
        "variable" => variables(|_| true),
        "builtin" => builtins(&[true, false]),
        "enabled" => builtins(&[true]),
        "disabled" => builtins(&[false]),
        "function" => texts(shell.functions.sorted_names()),
        "helptopic" => help::topics().into_iter().map(|(name, _)| name.into()).collect(),
        "keyword" => KEYWORDS.map(Text::from).into(),
        "setopt" => SET_OPTIONS.iter().map(|&(name, _)| name.into()).collect(),
        "shopt" => SHOPT_OPTIONS.iter().map(|&(name, _)| name.into()).collect(),
        "signal" => traps::signal_names().iter().map(|name| name.as_str().into()).collect(),
        "job" | "running" | "stopped" => job_names(shell, action),
        "command" => commands(shell, word),
        "file" => paths(word, |_| true),
        "directory" => paths(word, is_directory),
        "user" => table("/etc/passwd", 0..1),
        "group" => table("/etc/group", 0..1),
        "service" => table("/etc/services", 0..1),
        "hostname" => table("/etc/hosts", 1..usize::MAX),
        "binding" => Action::all().map(|action| action.name().into()).collect(),
        _ => Vec::new(),
    }
}

/// The first word of each job that `action` means, newest first.
fn job_names(shell: &Shell, action: &str) -> Vec<Text> {
    let jobs = shell.jobs.table.iter().rev().filter(|job| match job.state() {
        State::Running => action != "stopped",
        State::Stopped(_) => action != "running",
        State::Done => action == "job",
    });
    jobs.filter_map(|job| job.text.split(u8::is_ascii_whitespace).next()).map(Text::new).collect()
}

fn commands(shell: &mut Shell, word: &[u8]) -> Vec<Text> {
    let is_executable = |path: &[u8]| fs::access(path, Access::EXECUTE).is_ok();
    if word.contains(&b'/') {
        return paths(word, is_executable);
    }
    let mut found =
        ["alias", "keyword", "function", "enabled"].map(|action| candidates(shell, action, word)).concat();
    for directory in shell.get(names::PATH).unwrap_or_default().split(|&byte| byte == b':') {
        let directory = if directory.is_empty() { b"." } else { directory };
        let programs =
            paths(&[directory, b"/", word].concat(), |path| is_executable(path) && !is_directory(path));
        found.extend(programs.iter().map(|path| Text::new(&path[directory.len() + 1..])));
    }
    found
}

fn is_directory(path: &[u8]) -> bool {
    fs::stat(path).is_ok_and(|stat| stat.file_type() == FileType::Directory)
}

/// The paths that start with `word` and are `wanted`.
fn paths(word: &[u8], wanted: impl Fn(&[u8]) -> bool) -> Vec<Text> {
    let (directory, start) = word.split_at(memchr::memrchr(b'/', word).map_or(0, |slash| slash + 1));
    let entries = fs::read_dir(if directory.is_empty() { b"." } else { directory }).unwrap_or_default();
    let matching = entries.into_iter().filter(|entry| entry.name.starts_with(start));
    matching.map(|entry| Text::from([directory, &entry.name].concat())).filter(|path| wanted(path)).collect()
}

/// Some columns of each line of a system table.
fn table(path: &str, columns: std::ops::Range<usize>) -> Vec<Text> {
    let content = std::fs::read(path).unwrap_or_default();
    let mut found = Vec::new();
    for line in content.split(|&byte| byte == b'\n') {
        let line = &line[..memchr::memchr(b'#', line).unwrap_or(line.len())];
        let separators: &[u8] = if columns.start > 0 { b" \t" } else { b": \t" };
        let fields = line.split(|byte| separators.contains(byte)).filter(|field| !field.is_empty());
        found.extend(fields.take(columns.end).skip(columns.start).map(Text::new));
    }
    found
}

/// The words of `-W`: split at `IFS`, and then expanded, but not globbed.
fn expand_list(shell: &mut Shell, list: &[u8]) -> Flow<Vec<Text>> {
    let words = parse_word_list(list, |byte| shell.vars.ifs.may_start(byte), shell.syntax_options());
    let noglob = shell.has(Opt::Noglob);
    shell.options.set(Opt::Noglob, true);
    let fields = shell.expand_words(&words);
    shell.options.set(Opt::Noglob, noglob);
    fields
}

/// Runs a completion function, and takes what it leaves in `COMPREPLY`.
fn call(shell: &mut Shell, function: &[u8], context: [&[u8]; 3]) -> Flow<Vec<Text>> {
    let Some(name) = Symbol::lookup(function).filter(|&name| shell.functions.get(name).is_some()) else {
        shell.warn(&[b"completion: function `", function, b"' not found"]);
        return Ok(Vec::new());
    };
    settle(shell.call_function(name, context.map(Text::new).into()))?;
    let reply = names::named("COMPREPLY");
    let replies = shell.lookup(reply).map(|variable| variable.value.elements()).unwrap_or_default();
    shell.unset(reply)?;
    Ok(replies)
}

fn output_lines(shell: &mut Shell, command: &[u8], context: [&[u8]; 3]) -> Flow<Vec<Text>> {
    let mut text = [b"$( ", command].concat();
    for argument in context {
        text.push(b' ');
        quote::single(&mut text, argument);
    }
    text.extend_from_slice(b"\n)");
    let output = shell.expand_string(&parse_word(&text, shell.syntax_options()))?;
    Ok(output.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(Text::new).collect())
}

/// Drops what matches `filter`, in which `&` is the word; after a leading `!`, what does not.
fn apply_filter(shell: &Shell, found: &mut Vec<Text>, filter: &[u8], word: &[u8]) {
    let extglob = shell.has(Opt::Extglob);
    let keeps = filter.starts_with(b"!") && !(extglob && filter.starts_with(b"!("));
    let mut text = Vec::new();
    let mut bytes = filter[usize::from(keeps)..].iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'&' => push_escaped(&mut text, word),
            b'\\' => text.extend([byte].into_iter().chain(bytes.next())),
            _ => text.push(byte),
        }
    }
    let options = shell_pattern::Options { extglob, nocase: shell.has(Opt::Nocasematch), utf8: shell.utf8() };
    let pattern = Pattern::new(&text, options);
    found.retain(|text| pattern.matches(text) == keeps);
}
