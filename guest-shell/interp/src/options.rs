//! The options of `set` and `shopt`.

macro_rules! options {
    (set { $($set:ident = $set_name:literal,)* } shopt { $($shopt:ident = $shopt_name:literal,)* }) => {
        /// An option, named as in `set -o` or `shopt`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opt { $($set,)* $($shopt,)* }

        /// The options of `set -o`, in the order of its listing.
        pub const SET_OPTIONS: &[(&str, Opt)] = &[$(($set_name, Opt::$set),)*];
        /// The options of `shopt`, in the order of its listing.
        pub const SHOPT_OPTIONS: &[(&str, Opt)] = &[$(($shopt_name, Opt::$shopt),)*];
    };
}

options! {
    set {
        Allexport = "allexport", Braceexpand = "braceexpand", Emacs = "emacs", Errexit = "errexit",
        Errtrace = "errtrace", Functrace = "functrace", Hashall = "hashall", Histexpand = "histexpand",
        History = "history", Ignoreeof = "ignoreeof", SetComments = "interactive-comments",
        Keyword = "keyword", Monitor = "monitor", Noclobber = "noclobber", Noexec = "noexec",
        Noglob = "noglob", Nolog = "nolog", Notify = "notify", Nounset = "nounset", Onecmd = "onecmd",
        Physical = "physical", Pipefail = "pipefail", Posix = "posix", Privileged = "privileged",
        Verbose = "verbose", Vi = "vi", Xtrace = "xtrace",
    }
    shopt {
        Autocd = "autocd", AssocExpandOnce = "assoc_expand_once", CdableVars = "cdable_vars",
        Cdspell = "cdspell", Checkhash = "checkhash", Checkjobs = "checkjobs",
        Checkwinsize = "checkwinsize", Cmdhist = "cmdhist", Compat31 = "compat31", Compat32 = "compat32",
        Compat40 = "compat40", Compat41 = "compat41", Compat42 = "compat42", Compat43 = "compat43",
        Compat44 = "compat44", CompleteFullquote = "complete_fullquote", Direxpand = "direxpand",
        Dirspell = "dirspell", Dotglob = "dotglob", Execfail = "execfail", ExpandAliases = "expand_aliases",
        Extdebug = "extdebug", Extglob = "extglob", Extquote = "extquote", Failglob = "failglob",
        ForceFignore = "force_fignore", Globasciiranges = "globasciiranges", Globskipdots = "globskipdots",
        Globstar = "globstar", GnuErrfmt = "gnu_errfmt", Histappend = "histappend",
        Histreedit = "histreedit", Histverify = "histverify", Hostcomplete = "hostcomplete",
        Huponexit = "huponexit", InheritErrexit = "inherit_errexit",
        InteractiveComments = "interactive_comments", Lastpipe = "lastpipe", Lithist = "lithist",
        LocalvarInherit = "localvar_inherit", LocalvarUnset = "localvar_unset", LoginShell = "login_shell",
        Mailwarn = "mailwarn", NoEmptyCmdCompletion = "no_empty_cmd_completion", Nocaseglob = "nocaseglob",
        Nocasematch = "nocasematch", NoexpandTranslation = "noexpand_translation", Nullglob = "nullglob",
        PatsubReplacement = "patsub_replacement", Progcomp = "progcomp", ProgcompAlias = "progcomp_alias",
        Promptvars = "promptvars", RestrictedShell = "restricted_shell", ShiftVerbose = "shift_verbose",
        Sourcepath = "sourcepath", VarredirClose = "varredir_close", XpgEcho = "xpg_echo",
    }
}

/// The options that have a letter, in the order of `$-`.
#[rustfmt::skip]
pub const LETTERS: &[(u8, Opt)] = &[
    (b'a', Opt::Allexport), (b'b', Opt::Notify), (b'e', Opt::Errexit), (b'f', Opt::Noglob),
    (b'h', Opt::Hashall), (b'k', Opt::Keyword), (b'm', Opt::Monitor), (b'n', Opt::Noexec),
    (b'p', Opt::Privileged), (b't', Opt::Onecmd), (b'u', Opt::Nounset), (b'v', Opt::Verbose),
    (b'x', Opt::Xtrace), (b'B', Opt::Braceexpand), (b'C', Opt::Noclobber), (b'E', Opt::Errtrace),
    (b'H', Opt::Histexpand), (b'P', Opt::Physical), (b'T', Opt::Functrace),
];

const DEFAULTS: &[Opt] = &[
    Opt::Braceexpand,
    Opt::Hashall,
    Opt::InteractiveComments,
    Opt::Checkwinsize,
    Opt::Cmdhist,
    Opt::CompleteFullquote,
    Opt::Extquote,
    Opt::ForceFignore,
    Opt::Globasciiranges,
    Opt::Globskipdots,
    Opt::Hostcomplete,
    Opt::PatsubReplacement,
    Opt::Progcomp,
    Opt::Promptvars,
    Opt::Sourcepath,
    Opt::SetComments,
];

impl Opt {
    /// The option that `table` calls `name`.
    pub fn find(table: &[(&str, Opt)], name: &[u8]) -> Option<Self> {
        table.iter().find(|(own, _)| own.as_bytes() == name).map(|&(_, option)| option)
    }

    /// The option that `set -LETTER` turns on.
    pub fn from_letter(letter: u8) -> Option<Self> {
        LETTERS.iter().find(|(own, _)| *own == letter).map(|&(_, option)| option)
    }
}

/// Which options are on.
#[derive(Clone, Copy, Debug)]
pub struct Options(u128);

impl Default for Options {
    fn default() -> Self {
        Self(DEFAULTS.iter().fold(0, |bits, &option| bits | 1 << option as u8))
    }
}

impl Options {
    /// Whether `option` is on.
    #[inline(always)]
    pub fn has(&self, option: Opt) -> bool {
        self.0 & 1 << option as u8 != 0
    }

    /// Changes only the flag; [`crate::Shell::set_option`] also applies the consequences.
    pub fn set(&mut self, option: Opt, on: bool) {
        self.0 = self.0 & !(1 << option as u8) | u128::from(on) << option as u8;
    }

    /// The names in `table` that are on, joined by colons, as in `SHELLOPTS`.
    pub fn joined(&self, table: &[(&str, Opt)]) -> Vec<u8> {
        let on = table.iter().filter(|(_, option)| self.has(*option));
        on.map(|(name, _)| name.as_bytes()).collect::<Vec<_>>().join(&b':')
    }
}
