//! The command line of `git push`.

use std::io::{IsTerminal, stderr};

use git_repo::{Args, BString, ByteSlice, Config, Error, Result, config, fatal, report};
use git_shared::negatable;
use git_transport::Delivery;

use super::matching::Scope;

/// What to do about commits of submodules that their own remotes lack.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Recursion {
    #[default]
    Ignore,
    Check,
    OnDemand,
    /// Push them, and nothing else.
    Only,
}

impl Recursion {
    fn parse(value: &[u8]) -> Result<Self> {
        match value {
            b"check" => Ok(Self::Check),
            b"on-demand" => Ok(Self::OnDemand),
            b"only" => Ok(Self::Only),
            _ if config::parse_bool(value) == Some(false) => Ok(Self::Ignore),
            _ => Err(fatal!("bad recurse-submodules argument: {}", value.as_bstr())),
        }
    }
}

#[derive(Default)]
pub struct Options {
    pub verbosity: i32,
    pub repository: Option<BString>,
    pub all: bool,
    pub is_mirror: bool,
    pub tags: bool,
    pub deletes: bool,
    pub is_forced: bool,
    pub is_dry_run: bool,
    pub is_porcelain: bool,
    pub sets_upstream: bool,
    pub skips_hook: bool,
    pub scope: Scope,
    /// Each `--force-with-lease`: the reference, if it names one, and what that must hold, if it says.
    pub leases: Vec<(Option<BString>, Option<BString>)>,
    /// Whether a lease also needs what it overwrites to have been in the branch.
    pub checks_inclusion: bool,
    pub recursion: Recursion,
    pub program: Option<BString>,
    pub delivery: Delivery,
}

impl Options {
    pub fn parse(args: &mut Args, config: &Config) -> Result<Self> {
        let (mut options, mut progress, mut signs) =
            (Self::default(), None, config.string("push.gpgSign").map(BString::from));
        options.scope.follows_tags = config.flag("push.followTags", false)?;
        options.checks_inclusion = config.flag("push.useForceIfIncludes", false)?;
        options.recursion = match config.string("push.recurseSubmodules") {
            None if config.flag("submodule.recurse", false)? => Recursion::OnDemand,
            value => value.map_or(Ok(Recursion::Ignore), |value| Recursion::parse(value))?,
        };
        while let Some(flag) = args.next_flag()? {
            let (name, is_on) = negatable(&flag);
            match name.as_str() {
                "-v" | "--verbose" => options.verbosity = is_on.into(),
                "-q" | "--quiet" => options.verbosity = -i32::from(is_on),
                "--progress" => progress = Some(is_on),
                "--repo" => options.repository = Some(args.value()?),
                "--all" | "--branches" => options.all = is_on,
                "--mirror" => options.is_mirror = is_on,
                "--tags" => options.tags = is_on,
                "-d" | "--delete" => options.deletes = is_on,
                "-f" | "--force" => options.is_forced = is_on,
                "-n" | "--dry-run" => options.is_dry_run = is_on,
                "--porcelain" => options.is_porcelain = is_on,
                "-u" | "--set-upstream" => options.sets_upstream = is_on,
                "--verify" => options.skips_hook = !is_on,
                "--prune" => options.scope.prunes = is_on,
                "--follow-tags" => options.scope.follows_tags = is_on,
                "--atomic" => options.delivery.is_atomic = is_on,
                "-o" | "--push-option" => options.delivery.options.push(args.value()?),
                "--force-with-lease" if !is_on => options.leases.clear(),
                "--force-with-lease" => options.leases.push(match args.optional_value() {
                    Some(value) => match value.split_once_str(":") {
                        Some((name, expected)) => (Some(name.into()), Some(expected.into())),
                        None => (Some(value), None),
                    },
                    None => (None, None),
                }),
                "--force-if-includes" => options.checks_inclusion = is_on,
                "--recurse-submodules" if !is_on => options.recursion = Recursion::Ignore,
                "--recurse-submodules" => match &args.value()?[..] {
                    // What a submodule is pushed with: its own setting applies, but must not leave it unpushed.
                    b"only-is-on-demand" if options.recursion == Recursion::Only => {
                        report::warning(
                            "recursing into submodule with push.recurseSubmodules=only; using on-demand instead",
                        );
                        options.recursion = Recursion::OnDemand;
                    }
                    b"only-is-on-demand" => {}
                    value => options.recursion = Recursion::parse(value)?,
                },
                "--receive-pack" | "--exec" => options.program = Some(args.value()?),
                "--signed" => signs = Some(args.optional_value().unwrap_or_else(|| is_on.to_string().into())),
                // This changes only the size of the pack.
                "--thin" => {}
                _ => return Err(args.unsupported()),
            }
        }
        if signs.is_some_and(|when| config::parse_bool(&when) == Some(true)) {
            return Err(Error::unsupported("a signed push"));
        }
        if options.delivery.options.is_empty() {
            let configured: Vec<BString> = config.all("push.pushOption").map(|it| it.text().into()).collect();
            options.delivery.options =
                configured.rsplit(|it| it.is_empty()).next().unwrap_or_default().to_vec();
        }
        if options.delivery.options.iter().any(|option| option.contains(&b'\n')) {
            return Err(fatal!("push options must not have new line characters"));
        }
        options.delivery.shows_progress =
            progress.unwrap_or(options.verbosity >= 0 && stderr().is_terminal());
        Ok(options)
    }
}
