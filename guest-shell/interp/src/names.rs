//! The variables that the shell itself uses. They are interned first, so their symbols are constants.

use shell_syntax::Symbol;

macro_rules! names {
    ($($name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "these are the shell's names")]
        enum Index { $($name,)* LastArgument }

        $(pub const $name: Symbol = Symbol::from_index(Index::$name as usize);)*

        const ALL: &[&str] = &[$(stringify!($name),)* "_"];
    };
}

names! {
    IFS PATH LC_ALL LC_CTYPE LANG OPTIND POSIXLY_CORRECT GLOBIGNORE IGNOREEOF BASH_XTRACEFD
    RANDOM SRANDOM SECONDS EPOCHSECONDS EPOCHREALTIME LINENO BASHPID BASH_SUBSHELL BASH_COMMAND BASH_ARGV0 HISTCMD
    SHELLOPTS BASHOPTS PIPESTATUS FUNCNAME BASH_SOURCE BASH_LINENO BASH_ARGC BASH_ARGV DIRSTACK GROUPS
    BASH_ALIASES BASH_CMDS BASH_VERSINFO
    HOME PWD OLDPWD OPTARG OPTERR REPLY TMOUT BASH_REMATCH FUNCNEST PS4 SHLVL
}

/// `$_`.
pub const LAST_ARGUMENT: Symbol = Symbol::from_index(Index::LastArgument as usize);

/// How many names there are; the builtins' symbols follow.
pub const COUNT: usize = ALL.len();

/// Whether a change to the variable has an effect on the shell.
#[inline]
pub fn is_watched(name: Symbol) -> bool {
    name.index() <= IGNOREEOF.index()
}

/// Must run before anything else is interned.
pub fn intern() {
    for name in ALL {
        Symbol::intern_static(name.as_bytes());
    }
}

/// The symbol of a name that is used too seldom to have a constant.
pub fn named(name: &'static str) -> Symbol {
    Symbol::intern_static(name.as_bytes())
}
