//! The builtins. Each is a function of the shell and the arguments after its name.
//!
//! A builtin prints into [`Shell::out`], and leaves early with `?` on what [`Shell::fail`] or [`usage`] returns.

pub mod alias;
pub mod bind;
pub mod cd;
pub mod command;
pub mod compgen;
pub mod control;
pub mod declare;
pub mod describe;
pub mod dirs;
pub mod echo;
pub mod eval;
pub mod export;
pub mod flags;
pub mod getopts;
pub mod hash;
pub mod help;
pub mod history;
pub mod jobs;
pub mod kill;
mod listing;
pub mod mapfile;
pub mod printf;
pub mod read;
pub mod set;
pub mod shopt;
pub mod test;
pub mod times;
pub mod trap;
mod ulimit;
pub mod umask;
pub mod unset;
pub mod wait;

use shell_syntax::Symbol;

pub use flags::{Flags, Letters};

use crate::flow::settle;
use crate::report::write_stderr;
use crate::{Flow, Outcome, Shell, Text, Unwind, names};

/// A command that the shell runs itself.
pub struct Builtin {
    /// Its name.
    pub name: &'static str,
    /// Its code.
    pub run: fn(&mut Shell, &[Text]) -> Outcome,
    /// Its synopsis, after the name.
    pub usage: &'static str,
    /// Whether POSIX calls it special.
    pub special: bool,
}

const fn regular(
    name: &'static str,
    run: fn(&mut Shell, &[Text]) -> Outcome,
    usage: &'static str,
) -> Builtin {
    Builtin { name, run, usage, special: false }
}

const fn special(
    name: &'static str,
    run: fn(&mut Shell, &[Text]) -> Outcome,
    usage: &'static str,
) -> Builtin {
    Builtin { name, run, usage, special: true }
}

/// Every builtin, sorted by name.
#[rustfmt::skip]
pub static BUILTINS: &[Builtin] = &[
    special(".", eval::source, "filename [arguments]"),
    special(":", control::succeed, ""),
    regular("[", test::bracket, "arg... ]"),
    regular("alias", alias::alias, "[-p] [name[=value] ... ]"),
    regular("bg", jobs::bg, "[job_spec ...]"),
    regular("bind", bind::bind, "[-lpsvPSVX] [-m keymap] [-f filename] [-q name] [-u name] [-r keyseq] [keyseq:readline-function or readline-command]"),
    special("break", control::break_loop, "[n]"),
    regular("builtin", command::builtin, "[shell-builtin [arg ...]]"),
    regular("caller", control::caller, "[expr]"),
    regular("cd", cd::cd, "[-L|[-P [-e]] [-@]] [dir]"),
    regular("command", command::command, "[-pVv] command [arg ...]"),
    regular("compgen", compgen::compgen, "[-abcdefgjksuv] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C command] [-X filterpat] [-P prefix] [-S suffix] [word]"),
    regular("complete", compgen::complete, "[-abcdefgjksuv] [-pr] [-DEI] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C command] [-X filterpat] [-P prefix] [-S suffix] [name ...]"),
    regular("compopt", compgen::compopt, "[-o|+o option] [-DEI] [name ...]"),
    special("continue", control::continue_loop, "[n]"),
    regular("declare", declare::declare, "[-aAfFgiIlnrtux] [name[=value] ...] or declare -p [-aAfFilnrtux] [name ...]"),
    regular("dirs", dirs::dirs, "[-clpv] [+N] [-N]"),
    regular("disown", jobs::disown, "[-h] [-ar] [jobspec ... | pid ...]"),
    regular("echo", echo::echo, "[-neE] [arg ...]"),
    regular("enable", command::enable, "[-a] [-dnps] [-f filename] [name ...]"),
    special("eval", eval::eval, "[arg ...]"),
    special("exec", command::exec, "[-cl] [-a name] [command [argument ...]] [redirection ...]"),
    special("exit", control::exit, "[n]"),
    special("export", export::export, "[-fn] [name[=value] ...] or export -p"),
    regular("false", control::fail, ""),
    regular("fc", history::fc, "[-e ename] [-lnr] [first] [last] or fc -s [pat=rep] [command]"),
    regular("fg", jobs::fg, "[job_spec]"),
    regular("getopts", getopts::getopts, "optstring name [arg ...]"),
    regular("hash", hash::hash, "[-lr] [-p pathname] [-dt] [name ...]"),
    regular("help", help::help, "[-dms] [pattern ...]"),
    regular("history", history::history, "[-c] [-d offset] [n] or history -anrw [filename] or history -ps arg [arg...]"),
    regular("jobs", jobs::jobs, "[-lnprs] [jobspec ...] or jobs -x command [args]"),
    regular("kill", kill::kill, "[-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]"),
    regular("let", eval::arithmetic, "arg [arg ...]"),
    regular("local", declare::local, "[option] name[=value] ..."),
    regular("logout", control::logout, "[n]"),
    regular("mapfile", mapfile::mapfile, "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]"),
    regular("popd", dirs::popd, "[-n] [+N | -N]"),
    regular("printf", printf::printf, "[-v var] format [arguments]"),
    regular("pushd", dirs::pushd, "[-n] [+N | -N | dir]"),
    regular("pwd", cd::pwd, "[-LP]"),
    regular("read", read::read, "[-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] [-t timeout] [-u fd] [name ...]"),
    regular("readarray", mapfile::mapfile, "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]"),
    special("readonly", export::readonly, "[-aAf] [name[=value] ...] or readonly -p"),
    special("return", control::return_from, "[n]"),
    special("set", set::set, "[-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]"),
    special("shift", set::shift, "[n]"),
    regular("shopt", shopt::shopt, "[-pqsu] [-o] [optname ...]"),
    special("source", eval::source, "filename [arguments]"),
    regular("suspend", jobs::suspend, "[-f]"),
    regular("test", test::test, "[expr]"),
    special("times", times::times, ""),
    special("trap", trap::trap, "[-lp] [[arg] signal_spec ...]"),
    regular("true", control::succeed, ""),
    regular("type", describe::describe, "[-afptP] name [name ...]"),
    regular("typeset", declare::declare, "[-aAfFgiIlnrtux] name[=value] ... or typeset -p [-aAfFilnrtux] [name ...]"),
    regular("ulimit", ulimit::ulimit, "[-SHabcdefiklmnpqrstuvxPRT] [limit]"),
    regular("umask", umask::umask, "[-p] [-S] [mode]"),
    regular("unalias", alias::unalias, "[-a] name [name ...]"),
    special("unset", unset::unset, "[-f] [-v] [-n] [name ...]"),
    regular("wait", wait::wait, "[-fn] [-p var] [id ...]"),
];

/// Interns the builtins' names right after [`names`], so that a symbol's number leads to the table.
pub fn intern() {
    for builtin in BUILTINS {
        Symbol::intern_static(builtin.name.as_bytes());
    }
}

/// The builtin called `name`, even if it is disabled.
#[inline]
pub fn find(name: Symbol) -> Option<&'static Builtin> {
    BUILTINS.get(name.index().wrapping_sub(names::COUNT))
}

/// Prints the synopsis of the builtin in progress, and returns what makes it fail with status 2.
#[cold]
pub fn usage(shell: &Shell) -> Unwind {
    if let Some(Builtin { name, usage, .. }) = BUILTINS.iter().find(|builtin| builtin.name == shell.builtin) {
        write_stderr(format!("{name}: usage: {name} {usage}").trim_end().as_bytes());
        write_stderr(b"\n");
    }
    Unwind::Misuse(2)
}

/// Answers `--help` for the builtin in progress.
#[cold]
pub fn show_help(shell: &mut Shell) -> Unwind {
    help::help(shell, &[shell.builtin.into()]).err().unwrap_or(Unwind::Fail(2))
}

/// `args` without a leading `--`.
pub fn skip_dashes(args: &[Text]) -> &[Text] {
    match args {
        [first, rest @ ..] if **first == *b"--" => rest,
        _ => args,
    }
}

/// Does `action` for each operand, going on after failures. The status is that of the last failure.
#[inline]
pub fn for_each(
    shell: &mut Shell,
    operands: &[Text],
    mut action: impl FnMut(&mut Shell, &Text) -> Flow,
) -> Outcome {
    operands.iter().try_fold(0, |status, operand| settle(action(shell, operand).map(|()| status)))
}
