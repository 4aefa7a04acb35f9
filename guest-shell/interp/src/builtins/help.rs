//! `help`. Its texts are in `help.txt`: a `NAME: summary` line for each topic, then indented details.

use shell_pattern::Pattern;

use super::{BUILTINS, Flags, Letters};
use crate::{Outcome, Shell, Text};

const TEXTS: &str = include_str!("help.txt");

/// The topics that are syntax, not builtins, with their synopses.
const SYNTAX: [(&str, &str); 13] = [
    ("(( ... ))", "(( expression ))"),
    ("[[ ... ]]", "[[ expression ]]"),
    ("case", "case WORD in [PATTERN [| PATTERN]...) COMMANDS ;;]... esac"),
    ("coproc", "coproc [NAME] command [redirections]"),
    ("for", "for NAME [in WORDS ... ] ; do COMMANDS; done"),
    ("for ((", "for (( exp1; exp2; exp3 )); do COMMANDS; done"),
    ("function", "function name { COMMANDS ; } or name () { COMMANDS ; }"),
    ("if", "if COMMANDS; then COMMANDS; [ elif COMMANDS; then COMMANDS; ]... [ else COMMANDS; ] fi"),
    ("select", "select NAME [in WORDS ... ;] do COMMANDS; done"),
    ("time", "time [-p] pipeline"),
    ("until", "until COMMANDS; do COMMANDS-2; done"),
    ("while", "while COMMANDS; do COMMANDS-2; done"),
    ("{ ... }", "{ COMMANDS ; }"),
];

/// Every topic, with its synopsis.
pub fn topics() -> Vec<(&'static str, String)> {
    let builtins = BUILTINS
        .iter()
        .map(|builtin| (builtin.name, [builtin.name, builtin.usage].join(" ").trim_end().into()));
    builtins.chain(SYNTAX.map(|(name, synopsis)| (name, synopsis.into()))).collect()
}

/// Describes builtins and compound commands.
pub fn help(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, patterns) = Flags::parse(shell, args, "dms")?;
    let topics = topics();
    let Some(last) = patterns.last() else {
        shell.print(&[b"These commands are built into the shell. `help NAME' describes one.\n\n"]);
        topics.iter().for_each(|(_, synopsis)| shell.print(&[b" ", synopsis.as_bytes(), b"\n"]));
        return Ok(0);
    };
    let mut found = false;
    for text in patterns {
        let pattern = Pattern::new(text, Default::default());
        let has_match = topics.iter().any(|(name, _)| pattern.matches(name.as_bytes()));
        for (name, synopsis) in &topics {
            if if has_match { pattern.matches(name.as_bytes()) } else { name.as_bytes().starts_with(text) } {
                shell.print(&[describe(name, synopsis, letters).as_bytes()]);
                found = true;
            }
        }
    }
    if found { Ok(0) } else { Err(shell.fail(&[b"no help topics match `", last, b"'.  Try `help help'."])) }
}

fn describe(name: &str, synopsis: &str, letters: Letters) -> String {
    let mut lines = TEXTS.lines();
    let summary = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default();
    let details: String =
        lines.take_while(|line| line.starts_with(' ')).flat_map(|line| ["  ", line, "\n"]).collect();
    if letters.has(b'd') {
        format!("{name} - {summary}\n")
    } else if letters.has(b'm') {
        format!(
            "NAME\n    {name} - {summary}\n\nSYNOPSIS\n    {synopsis}\n\nDESCRIPTION\n    {summary}\n{details}"
        )
    } else if letters.has(b's') {
        format!("{name}: {synopsis}\n")
    } else {
        format!("{name}: {synopsis}\n    {summary}\n{details}")
    }
}
