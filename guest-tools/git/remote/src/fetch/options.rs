//! The command line of `git fetch`.

use std::io::{IsTerminal, stderr};

use git_repo::{Args, BString, ByteSlice, Config, Result, config, fatal};
use git_shared::{incompatible, negatable};
use git_transport::{Deepen, Wish};

use crate::refspec::{Direction, Refspec};

/// In which submodules to fetch too.
#[derive(Clone, Copy, PartialEq)]
pub enum Recursion {
    Never,
    /// In those that lack a commit that the fetched ones name.
    OnDemand,
    Always,
}

impl Recursion {
    fn parse(value: &[u8]) -> Result<Self> {
        match config::parse_bool(value) {
            Some(true) => Ok(Self::Always),
            Some(false) => Ok(Self::Never),
            None if value == b"on-demand" => Ok(Self::OnDemand),
            None => Err(fatal!("bad recurse-submodules argument: {}", value.as_bstr())),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Never => "no",
            Self::OnDemand => "on-demand",
            Self::Always => "yes",
        }
    }

    pub fn configured(config: &Config) -> Result<Self> {
        let applies = |setting: &&config::Setting| {
            setting.key == "fetch.recursesubmodules" || setting.key == "submodule.recurse"
        };
        let setting = config.settings.iter().rfind(applies);
        setting.map_or(Ok(Self::OnDemand), |it| {
            it.value.as_ref().map_or(Ok(Self::Always), |value| Self::parse(value))
        })
    }
}

#[derive(Clone, Default)]
pub struct Options {
    pub verbosity: i32,
    pub all: Option<bool>,
    pub is_multiple: bool,
    pub appends: bool,
    pub is_atomic: bool,
    pub is_forced: bool,
    pub is_dry_run: bool,
    pub is_porcelain: bool,
    pub omits_fetch_head: bool,
    pub updates_head: bool,
    pub sets_upstream: bool,
    pub unshallows: bool,
    /// All tags or none, rather than those in the fetched history.
    pub tags: Option<bool>,
    pub prunes: Option<bool>,
    pub prunes_tags: Option<bool>,
    pub recursion: Option<Recursion>,
    /// The path of this repository as a submodule, for messages.
    pub submodule_prefix: BString,
    pub refmap: Option<Vec<Refspec>>,
    pub offered: Vec<BString>,
    pub program: Option<BString>,
    pub wish: Wish,
}

impl Options {
    pub fn parse(args: &mut Args) -> Result<Self> {
        let (mut options, mut progress, mut further) = (Self::default(), None, None);
        while let Some(flag) = args.next_flag()? {
            let (name, is_on) = negatable(&flag);
            match name.as_str() {
                "-v" | "--verbose" => {
                    options.verbosity = if is_on { options.verbosity.max(0) + 1 } else { 0 }
                }
                "-q" | "--quiet" => options.verbosity = -i32::from(is_on),
                "--all" => options.all = Some(is_on),
                "-m" | "--multiple" => options.is_multiple = is_on,
                "-a" | "--append" => options.appends = is_on,
                "--atomic" => options.is_atomic = is_on,
                "-f" | "--force" => options.is_forced = is_on,
                "--dry-run" => options.is_dry_run = is_on,
                "--porcelain" => options.is_porcelain = is_on,
                "--write-fetch-head" => options.omits_fetch_head = !is_on,
                "-u" | "--update-head-ok" => options.updates_head = is_on,
                "--set-upstream" => options.sets_upstream = is_on,
                "--unshallow" => options.unshallows = true,
                "--update-shallow" => options.wish.accepts_shallow = is_on,
                "--deepen" => further = Some(args.number::<i32>()?),
                "-k" | "--keep" => options.wish.keeps_pack = is_on,
                "-t" | "--tags" => options.tags = Some(is_on),
                "-n" => options.tags = Some(false),
                "-p" | "--prune" => options.prunes = Some(is_on),
                "-P" | "--prune-tags" => options.prunes_tags = Some(is_on),
                "--progress" => progress = Some(is_on),
                "--recurse-submodules" => {
                    let value = args.optional_value().unwrap_or_else(|| is_on.to_string().into());
                    options.recursion = Some(Recursion::parse(&value)?);
                }
                "--submodule-prefix" => options.submodule_prefix = args.value()?,
                "--refmap" => {
                    let text = Some(args.value()?).filter(|text| !text.is_empty());
                    let spec = text.map(|text| Refspec::parse(&text, Direction::Fetch)).transpose()?;
                    options.refmap.get_or_insert_default().extend(spec);
                }
                "--negotiation-tip" => options.offered.push(args.value()?),
                "--upload-pack" => options.program = Some(args.value()?),
                "--filter" if is_on => args.value().map(|_| crate::warn_of_filter())?,
                // These change only how long it takes.
                "-j" | "--jobs" => _ = args.number::<u32>()?,
                "--filter"
                | "--auto-gc"
                | "--auto-maintenance"
                | "--write-commit-graph"
                | "--show-forced-updates" => {}
                _ if crate::take_depth_flag(&mut options.wish.deepen, &flag, args)? => {}
                _ => return Err(args.unsupported()),
            }
        }
        let deepen = &mut options.wish.deepen;
        match (further.filter(|count| *count != 0), deepen.depth) {
            (Some(..0), _) => return Err(fatal!("negative depth in --deepen is not supported")),
            (Some(_), Some(_)) => return Err(incompatible("--deepen", "--depth")),
            (Some(count), None) => (deepen.depth, deepen.is_relative) = (Some(count as u32), true),
            (None, _) => {}
        }
        if options.unshallows && deepen.depth.replace(Deepen::ALL).is_some() {
            return Err(incompatible("--depth", "--unshallow"));
        }
        if options.is_porcelain
            && options.recursion.replace(Recursion::Never).is_some_and(|it| it != Recursion::Never)
        {
            return Err(incompatible("--porcelain", "--recurse-submodules"));
        }
        options.wish.shows_progress = progress.unwrap_or(options.verbosity >= 0 && stderr().is_terminal());
        Ok(options)
    }

    /// The flags for a fetch from one of several remotes, or in a submodule.
    pub fn passed_on(&self) -> Vec<&'static str> {
        let flags = [
            (self.verbosity > 0, "-v"),
            (self.verbosity < 0, "-q"),
            (self.is_dry_run, "--dry-run"),
            (self.is_forced, "--force"),
            (self.is_porcelain, "--porcelain"),
            (self.updates_head, "--update-head-ok"),
            (self.omits_fetch_head, "--no-write-fetch-head"),
            (self.wish.keeps_pack, "--keep"),
            (self.prunes == Some(true), "--prune"),
            (self.prunes == Some(false), "--no-prune"),
            (self.prunes_tags == Some(true), "--prune-tags"),
            (self.prunes_tags == Some(false), "--no-prune-tags"),
            (self.tags == Some(true), "--tags"),
            (self.tags == Some(false), "--no-tags"),
        ];
        flags.into_iter().filter_map(|(is_given, flag)| is_given.then_some(flag)).collect()
    }
}
