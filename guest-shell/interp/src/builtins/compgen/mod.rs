//! Programmable completion: `compgen`, `complete` and `compopt`.

mod generate;
mod rule;

use shell_syntax::quote;

pub use self::generate::generate;
pub use self::rule::Rule;
use self::rule::{OPTIONS, option_bit};
use super::{Flags, Letters, usage};
use crate::flow::settle;
use crate::{Flow, Outcome, Shell, Text};

/// The rules that `complete` has defined.
#[derive(Default)]
pub struct Completions {
    rules: Vec<(Subject, Rule)>,
    /// The options of the completion whose function is running.
    running: Option<u8>,
}

/// What a rule completes.
#[derive(Clone, PartialEq)]
enum Subject {
    /// The arguments of this command.
    Command(Text),
    /// What `-D`, `-E` or `-I` stands for.
    Special(u8),
}

impl Completions {
    /// The rule for the arguments of `command`, or else the default one.
    pub fn rule_for(&self, command: &[u8]) -> Option<&Rule> {
        let base_name = command.rsplit(|&byte| byte == b'/').next().unwrap_or(command);
        let subjects =
            [Subject::Command(command.into()), Subject::Command(base_name.into()), Subject::Special(b'D')];
        Some(&self.rules[subjects.iter().find_map(|subject| self.position(subject))?].1)
    }

    fn position(&self, subject: &Subject) -> Option<usize> {
        self.rules.iter().position(|(own, _)| own == subject)
    }
}

impl Subject {
    fn all(letters: Letters, names: &[Text]) -> Vec<Self> {
        match b"DEI".iter().find(|&&letter| letters.has(letter)) {
            Some(&letter) => vec![Self::Special(letter)],
            None => names.iter().cloned().map(Self::Command).collect(),
        }
    }

    fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        match self {
            Self::Command(name) => quote::if_needed(&mut text, name, true),
            Self::Special(letter) => text.extend([b'-', *letter]),
        }
        text
    }
}

/// Prints the completions of a word.
pub fn compgen(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut rule, letters, operands) = Rule::parse(shell, args, "abcdefgjksuvo:A:G:W:P:S:X:F:C:")?;
    if letters.is_empty() {
        return Ok(0);
    }
    let word = operands.first().cloned().unwrap_or_default();
    let matches = generate(shell, &mut rule, [b"compgen", &word, b""])?;
    matches.iter().for_each(|text| shell.print(&[text, b"\n"]));
    Ok(u8::from(matches.is_empty()))
}

/// Defines, shows or removes rules.
pub fn complete(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (rule, letters, names) = Rule::parse(shell, args, "abcdefgjkprsuvo:A:G:W:P:S:X:F:C:DEI")?;
    let mut subjects = Subject::all(letters, names);
    let shows = letters.has(b'p') || letters.is_empty() && names.is_empty();
    if shows || letters.has(b'r') {
        if subjects.is_empty() {
            subjects.extend(shell.completions.rules.iter().map(|(subject, _)| subject.clone()));
        }
        return for_each_rule(shell, &subjects, |shell, index| {
            if shows {
                let (subject, rule) = &shell.completions.rules[index];
                shell.out.extend_from_slice(b"complete ");
                rule.show(&mut shell.out);
                shell.print(&[&subject.text(), b"\n"]);
            } else {
                shell.completions.rules.remove(index);
            }
        });
    }
    if subjects.is_empty() {
        return Err(usage(shell));
    }
    shell.completions.rules.retain(|(subject, _)| !subjects.contains(subject));
    shell.completions.rules.extend(subjects.into_iter().map(|subject| (subject, rule.clone())));
    Ok(0)
}

/// Changes or shows the options of rules, or changes those of the completion in progress.
pub fn compopt(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut on, mut off, mut letters) = (0, 0, Letters::default());
    let mut flags = Flags::new(args, "+o:DEI");
    while let Some(letter) = flags.next(shell)? {
        match letter {
            b'o' if flags.plus => off |= option_bit(shell, flags.value)?,
            b'o' => on |= option_bit(shell, flags.value)?,
            _ => letters.insert(letter),
        }
    }
    let subjects = Subject::all(letters, flags.rest());
    if subjects.is_empty() {
        let options = shell
            .completions
            .running
            .ok_or_else(|| shell.fail(&[b"not currently executing completion function"]))?;
        shell.completions.running = Some((options | on) & !off);
    }
    for_each_rule(shell, &subjects, |shell, index| {
        let (subject, rule) = &mut shell.completions.rules[index];
        rule.options = (rule.options | on) & !off;
        if on | off == 0 {
            let options =
                OPTIONS.map(|name| [if rule.has(name) { "-o " } else { "+o " }, name, " "].concat()).concat();
            let subject = subject.text();
            shell.print(&[b"compopt ", options.as_bytes(), &subject, b"\n"]);
        }
    })
}

/// Calls `each` with the index of each subject's rule, and reports those that have none.
fn for_each_rule(
    shell: &mut Shell,
    subjects: &[Subject],
    mut each: impl FnMut(&mut Shell, usize),
) -> Outcome {
    subjects.iter().try_fold(0, |status, subject| {
        let found: Flow<usize> = shell
            .completions
            .position(subject)
            .ok_or_else(|| shell.fail(&[&subject.text(), b": no completion specification"]));
        Ok(status | settle(found.map(|index| each(shell, index)).map(|()| 0))?)
    })
}
