//! The built-in functions.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use bstr::ByteSlice;
use command::{OsStringExt, Output, Result, error_text};
use rustc_hash::FxHashSet;

use crate::text::{self, Pattern, join, split_directory, words};
use crate::variables::{Origin, Table, Variable};
use crate::{Make, names};

const ANY: usize = usize::MAX;

#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    fewest: usize,
    /// Further commas belong to the last argument.
    most: usize,
    body: Body,
}

type Procedure = fn(&mut Make, &[&[u8]]) -> Result<Vec<u8>>;

#[derive(Clone, Copy)]
enum Body {
    /// It depends only on its expanded arguments and the file system.
    Text(fn(&[&[u8]]) -> Vec<u8>),
    Eager(Procedure),
    /// It expands those arguments that it needs.
    Lazy(Procedure),
}

#[rustfmt::skip]
const FUNCTIONS: &[(&str, usize, usize, Body)] = &[
    ("abspath", 1, 1, Body::Eager(|make, a| Ok(join(words(a[0]).map(|name| names::absolute(&make.directory, name)))))),
    ("addprefix", 2, 2, Body::Text(|a| join(words(a[1]).map(|word| [a[0], word].concat())))),
    ("addsuffix", 2, 2, Body::Text(|a| join(words(a[1]).map(|word| [word, a[0]].concat())))),
    ("and", 1, ANY, Body::Lazy(|make, a| first_where(make, a, <[u8]>::is_empty))),
    ("basename", 1, 1, Body::Text(|a| join(words(a[0]).map(|word| split_suffix(word).0)))),
    ("call", 1, ANY, Body::Eager(call)),
    ("dir", 1, 1, Body::Text(|a| join(words(a[0]).map(directory)))),
    ("error", 1, 1, Body::Eager(|make, a| Err(make.stop(a[0].as_bstr())))),
    ("eval", 1, 1, Body::Eager(|make, a| make.eval(a[0]).map(|()| Vec::new()))),
    ("file", 1, 2, Body::Eager(file)),
    ("filter", 2, 2, Body::Text(|a| filter(a[0], a[1], true))),
    ("filter-out", 2, 2, Body::Text(|a| filter(a[0], a[1], false))),
    ("findstring", 2, 2, Body::Text(|a| if a[1].contains_str(a[0]) { a[0].into() } else { Vec::new() })),
    ("firstword", 1, 1, Body::Text(|a| join(words(a[0]).next()))),
    ("flavor", 1, 1, Body::Eager(|make, a| Ok(make.lookup(a[0]).map_or("undefined", flavor).into()))),
    ("foreach", 3, 3, Body::Lazy(foreach)),
    ("guile", 1, 1, Body::Lazy(|make, _| Err(make.stop("the 'guile' function is not supported")))),
    ("if", 2, 3, Body::Lazy(choose)),
    ("info", 1, 1, Body::Eager(|_, a| Output::stdout().put_record(a[0], b'\n').map(|()| Vec::new()))),
    ("join", 2, 2, Body::Text(|a| pairs(a[0], a[1]))),
    ("lastword", 1, 1, Body::Text(|a| join(words(a[0]).next_back()))),
    ("notdir", 1, 1, Body::Text(|a| join(words(a[0]).map(|word| split_directory(word).1)))),
    ("or", 1, ANY, Body::Lazy(|make, a| first_where(make, a, |value| !value.is_empty()))),
    ("origin", 1, 1, Body::Eager(|make, a| Ok(make.lookup(a[0]).map_or("undefined", |v| v.origin.name()).into()))),
    ("patsubst", 3, 3, Body::Text(|a| Pattern::new(a[0]).substitute(&Pattern::new(a[1]), a[2]))),
    ("realpath", 1, 1, Body::Text(|a| join(words(a[0]).filter_map(real_path)))),
    ("shell", 1, 1, Body::Eager(|make, a| make.shell_output(a[0], usize::MAX))),
    ("sort", 1, 1, Body::Text(|a| join(words(a[0]).collect::<BTreeSet<_>>()))),
    ("strip", 1, 1, Body::Text(|a| join(words(a[0])))),
    ("subst", 3, 3, Body::Text(|a| if a[0].is_empty() { [a[2], a[1]].concat() } else { a[2].replace(a[0], a[1]) })),
    ("suffix", 1, 1, Body::Text(|a| join(words(a[0]).map(|word| split_suffix(word).1).filter(|s| !s.is_empty())))),
    ("value", 1, 1, Body::Eager(|make, a| Ok(make.lookup(a[0]).map(|v| v.value.to_vec()).unwrap_or_default()))),
    ("warning", 1, 1, Body::Eager(warning)),
    ("wildcard", 1, 1, Body::Text(|a| join(names::wildcard(a[0])))),
    ("word", 2, 2, Body::Eager(word)),
    ("wordlist", 3, 3, Body::Eager(word_list)),
    ("words", 1, 1, Body::Text(|a| words(a[0]).count().to_string().into())),
];

impl Function {
    pub fn named(name: &[u8]) -> Option<Self> {
        let index = FUNCTIONS.binary_search_by_key(&name, |(name, ..)| name.as_bytes()).ok()?;
        let (name, fewest, most, body) = FUNCTIONS[index];
        Some(Self { name, fewest, most, body })
    }

    fn apply(self, make: &mut Make, arguments: &[&[u8]]) -> Result<Vec<u8>> {
        let (name, count) = (self.name, arguments.len());
        match self.body {
            _ if count < self.fewest => Err(make.stop_in_text(format_args!(
                "insufficient number of arguments ({count}) to function '{name}'"
            ))),
            Body::Text(body) => Ok(body(arguments)),
            Body::Eager(body) | Body::Lazy(body) => body(make, arguments),
        }
    }
}

impl Make {
    pub fn call_function(&mut self, function: Function, opener: u8, mut text: &[u8]) -> Result<Vec<u8>> {
        let mut arguments = Vec::new();
        while arguments.len() + 1 < function.most
            && let Some(comma) = text::find_outside_brackets(text, opener, b',')
        {
            arguments.push(&text[..comma]);
            text = &text[comma + 1..];
        }
        arguments.push(text);
        if let Body::Lazy(_) = function.body {
            return function.apply(self, &arguments);
        }
        let expanded = arguments.iter().map(|argument| self.expand(argument)).collect::<Result<Vec<_>>>()?;
        function.apply(self, &expanded.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }
}

fn flavor(variable: &Variable) -> &'static str {
    if variable.is_recursive { "recursive" } else { "simple" }
}

fn directory(path: &[u8]) -> &[u8] {
    Some(split_directory(path).0).filter(|directory| !directory.is_empty()).unwrap_or(b"./")
}

fn split_suffix(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.rfind_byteset("./").filter(|&at| path[at] == b'.').unwrap_or(path.len()))
}

fn real_path(path: &[u8]) -> Option<Vec<u8>> {
    Some(fs::canonicalize(command::path(path)).ok()?.into_os_string().into_vec())
}

fn filter(patterns: &[u8], text: &[u8], keeps_matches: bool) -> Vec<u8> {
    let (patterns, plain): (Vec<_>, Vec<_>) = words(patterns).map(Pattern::new).partition(Pattern::has_stem);
    let plain: FxHashSet<_> = plain.into_iter().map(|pattern| pattern.prefix).collect();
    let matches =
        |word: &[u8]| plain.contains(word) || patterns.iter().any(|each| each.stem_of(word).is_some());
    join(words(text).filter(|word| matches(word) == keeps_matches))
}

fn pairs(left: &[u8], right: &[u8]) -> Vec<u8> {
    let (mut left, mut right) = (words(left), words(right));
    let pair = || [left.next().unwrap_or_default(), right.next().unwrap_or_default()].concat();
    join(std::iter::repeat_with(pair).take_while(|pair| !pair.is_empty()))
}

fn number(make: &Make, text: &[u8], position: &str, function: &str) -> Result<usize> {
    let number = gnu_options::number::saturate(gnu_options::number::parse_count(text.trim_ascii()));
    number.map(|number| number.try_into().unwrap_or(usize::MAX)).ok_or_else(|| {
        make.stop_in_text(format_args!(
            "non-numeric {position} argument to '{function}' function: '{}'",
            text.as_bstr()
        ))
    })
}

fn word(make: &mut Make, arguments: &[&[u8]]) -> Result<Vec<u8>> {
    match number(make, arguments[0], "first", "word")? {
        0 => Err(make.stop_in_text("first argument to 'word' function must be greater than 0")),
        number => Ok(join(words(arguments[1]).nth(number - 1))),
    }
}

fn word_list(make: &mut Make, arguments: &[&[u8]]) -> Result<Vec<u8>> {
    let first = number(make, arguments[0], "first", "wordlist")?;
    match number(make, arguments[1], "second", "wordlist")? {
        _ if first == 0 => Err(make.stop_in_text("invalid first argument to 'wordlist' function: '0'")),
        last => Ok(join(words(arguments[2]).take(last).skip(first - 1))),
    }
}

fn warning(make: &mut Make, arguments: &[&[u8]]) -> Result<Vec<u8>> {
    make.warn(arguments[0].as_bstr());
    Ok(Vec::new())
}

fn choose(make: &mut Make, arguments: &[&[u8]]) -> Result<Vec<u8>> {
    let branch = if make.expand(arguments[0].trim_ascii())?.is_empty() { 2 } else { 1 };
    make.expand(arguments.get(branch).copied().unwrap_or_default())
}

/// The first value that is `decisive`, or else the last.
fn first_where(make: &mut Make, arguments: &[&[u8]], decisive: fn(&[u8]) -> bool) -> Result<Vec<u8>> {
    let mut value = Vec::new();
    for argument in arguments {
        value = make.expand(argument.trim_ascii())?;
        if decisive(&value) {
            break;
        }
    }
    Ok(value)
}

fn foreach(make: &mut Make, arguments: &[&[u8]]) -> Result<Vec<u8>> {
    let (name, list) = (make.expand(arguments[0])?, make.expand(arguments[1])?);
    let values = words(&list).map(|word| {
        let table = Table::from_iter([(name.trim_ascii().into(), Variable::simple(word, Origin::Automatic))]);
        make.with_local(table, |make| make.expand(arguments[2]))
    });
    Ok(join(values.collect::<Result<Vec<_>>>()?))
}

fn call(make: &mut Make, arguments: &[&[u8]]) -> Result<Vec<u8>> {
    let name = arguments[0].trim_ascii();
    if let Some(function) = Function::named(name) {
        return function.apply(make, &arguments[1..]);
    }
    let mut table = Table::default();
    for index in 0usize.. {
        let number = index.to_string().into_bytes();
        // The further arguments of an outer call must not show through.
        let value = match arguments.get(index) {
            Some(_) if index == 0 => name,
            Some(argument) => argument,
            None if make.variables.local.iter().rev().any(|outer| outer.contains_key(&number)) => &[][..],
            None => break,
        };
        table.insert(number, Variable::simple(value, Origin::Automatic));
    }
    make.with_local(table, |make| make.value_allowing_recursion(name))
}

fn file(make: &mut Make, arguments: &[&[u8]]) -> Result<Vec<u8>> {
    let request = arguments[0];
    let Some(operator) = [">>", ">", "<"].into_iter().find(|operator| request.starts_with_str(operator))
    else {
        return Err(make.stop_in_text(format_args!("file: invalid file operation: {}", request.as_bstr())));
    };
    let path = match request[operator.len()..].trim_ascii() {
        [] => return Err(make.stop_in_text("file: missing filename")),
        name => command::path(name),
    };
    let result = match (operator, arguments.get(1)) {
        ("<", Some(_)) => return Err(make.stop("file: too many arguments")),
        ("<", None) => match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            read => read
                .map(|text| text.strip_suffix(b"\r\n").or(text.strip_suffix(b"\n")).unwrap_or(&text).into()),
        },
        (_, text) => {
            let line = text.map(|text| [text.strip_suffix(b"\n").unwrap_or(text), b"\n"].concat());
            let appends = operator == ">>";
            let opened =
                File::options().create(true).write(true).append(appends).truncate(!appends).open(path);
            opened.and_then(|mut file| file.write_all(&line.unwrap_or_default())).map(|()| Vec::new())
        }
    };
    result.map_err(|error| make.stop(format_args!("open: {}: {}", path.display(), error_text(&error))))
}
