//! What Tab offers: commands, files and variables, or whatever a `complete` rule says.

use shell_editor::completion::{Candidate, Completions, Context, Ending, Expected, directory_length};
use shell_syntax::{Symbol, is_name};
use wentle_sys::fs::{self, Access, FileType};

use crate::builtins::compgen::{Rule, generate};
use crate::names::{self, named};
use crate::{Flow, Opt, Shell, Text};

/// Which files to offer, besides directories.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Files {
    All,
    Programs,
    None,
}

pub fn complete(shell: &mut Shell, context: &Context) -> Flow<Completions> {
    let word = &context.word[..];
    match context.expected {
        Expected::Variable { braced } => variables(shell, word, braced),
        Expected::File => Ok(files(shell, context, Files::All)),
        Expected::Command if word.is_empty() && shell.has(Opt::NoEmptyCmdCompletion) => {
            Ok(Completions::default())
        }
        Expected::Command if word.contains(&b'/') => Ok(files(shell, context, Files::Programs)),
        Expected::Command => {
            let commands = names_of(shell, "-c", word)?;
            Ok(if commands.is_empty() {
                files(shell, context, Files::None)
            } else {
                plain(commands, Ending::Space)
            })
        }
        Expected::Argument => {
            let command = context.words.first().map_or(&[][..], Vec::as_slice);
            match shell.completions.rule_for(command).filter(|_| shell.has(Opt::Progcomp)) {
                Some(rule) => by_rule(shell, context, rule.clone()),
                None if matches!(command, b"cd" | b"pushd" | b"rmdir") => {
                    Ok(files(shell, context, Files::None))
                }
                None => Ok(files(shell, context, Files::All)),
            }
        }
    }
}

/// What `compgen OPTION WORD` would print.
fn names_of(shell: &mut Shell, option: &str, word: &[u8]) -> Flow<Vec<Text>> {
    let (mut rule, ..) = Rule::parse(shell, &[option.into()], "cv")?;
    generate(shell, &mut rule, [b"", word, b""])
}

fn plain(texts: Vec<Text>, ending: Ending) -> Completions {
    let candidates = texts.iter().map(|text| Candidate { text: text.to_vec(), ending }).collect();
    Completions { candidates, file_names: false }
}

fn variables(shell: &mut Shell, word: &[u8], braced: bool) -> Flow<Completions> {
    let mut found = plain(names_of(shell, "-v", word)?, Ending::Space);
    for candidate in &mut found.candidates {
        if value_of(shell, &candidate.text)
            .is_some_and(|value| value.starts_with(b"/") && is_directory(&value))
        {
            candidate.ending = Ending::Slash;
        }
        if braced {
            candidate.text.push(b'}');
        }
    }
    Ok(found)
}

fn files(shell: &mut Shell, context: &Context, wanted: Files) -> Completions {
    let mut candidates = Vec::new();
    if context.word == b"~" || context.word.ends_with(b"/..") || context.word == b".." {
        candidates.push(Candidate { text: context.word.clone(), ending: Ending::Slash });
    }
    let (typed, start) = context.word.split_at(directory_length(&context.word));
    let directory = if typed.is_empty() { b"./".to_vec() } else { expand_path(shell, typed) };
    for entry in fs::read_dir(&directory).unwrap_or_default() {
        let head = entry.name.get(..start.len());
        if !head
            .is_some_and(|head| head == start || (context.ignore_case && head.eq_ignore_ascii_case(start)))
        {
            continue;
        }
        let path = [&directory[..], &entry.name].concat();
        let ending = match wanted {
            _ if is_directory(&path) => Ending::Slash,
            Files::All => Ending::Space,
            Files::Programs if fs::access(&path, Access::EXECUTE).is_ok() => Ending::Space,
            Files::Programs | Files::None => continue,
        };
        candidates.push(Candidate { text: [typed, &entry.name].concat(), ending });
    }
    Completions { candidates, file_names: true }
}

fn by_rule(shell: &mut Shell, context: &Context, mut rule: Rule) -> Flow<Completions> {
    let typed = &context.line[context.start..context.point];
    let words = context.words.iter().map(|word| Text::new(word)).chain([typed.into()]).collect();
    let variables = ["COMP_WORDS", "COMP_CWORD", "COMP_LINE", "COMP_POINT"].map(named);
    shell.set_array(variables[0], words)?;
    shell.set_number(variables[1], context.words.len() as i64)?;
    shell.set(variables[2], Text::new(&context.line))?;
    shell.set_number(variables[3], context.point as i64)?;
    let [command, previous] =
        [context.words.first(), context.words.last()].map(|word| word.map_or(&[][..], Vec::as_slice));
    let found = generate(shell, &mut rule, [command, &context.word, previous]);
    variables.into_iter().try_for_each(|name| shell.unset(name))?;

    let mut found = plain(found?, if rule.has("nospace") { Ending::Nothing } else { Ending::Space });
    if found.candidates.is_empty() && (rule.has("bashdefault") || rule.has("default")) {
        return Ok(files(shell, context, Files::All));
    }
    // Matches that the rule fell back on are files too, and can be told only by their existing.
    let falls_back = ["default", "dirnames", "plusdirs"].iter().any(|option| rule.has(option));
    found.file_names = rule.has("filenames")
        || rule.actions().any(|(action, _)| matches!(action, "file" | "directory"))
        || (falls_back && found.candidates.iter().all(|candidate| fs::lstat(&candidate.text).is_ok()));
    for candidate in &mut found.candidates {
        if found.file_names && is_directory(&expand_path(shell, &candidate.text)) {
            candidate.ending = Ending::Slash;
        }
    }
    Ok(found)
}

/// Expands a leading `~`, and components that are a variable. Nothing is run for the sake of a Tab.
fn expand_path(shell: &mut Shell, path: &[u8]) -> Vec<u8> {
    let components = path.split(|byte| *byte == b'/').enumerate().map(|(index, component)| {
        let value = match component {
            b"~" if index == 0 => shell.get(names::HOME),
            [b'$', b'{', name @ .., b'}'] | [b'$', name @ ..] if is_name(name) => value_of(shell, name),
            _ => None,
        };
        value.as_deref().unwrap_or(component).to_vec()
    });
    components.collect::<Vec<_>>().join(&b'/')
}

fn value_of(shell: &Shell, name: &[u8]) -> Option<Text> {
    shell.vars.text(Symbol::lookup(name)?)
}

fn is_directory(path: &[u8]) -> bool {
    fs::stat(path).is_ok_and(|stat| stat.file_type() == FileType::Directory)
}
