//! The command line and the settings of `rebase`.

use git_repo::{Args, BString, ByteSlice, Config, Error, Result, config, fatal, report};
use git_shared::incompatible;

use crate::replay::{Redundant, Settings};
use crate::strategy::Strategy;

/// What `--rebase-merges` does with a branch that does not come from the upstream.
#[derive(Clone, Copy, PartialEq)]
pub enum Cousins {
    Stay,
    Move,
}

#[derive(Default)]
pub struct Options {
    /// `--continue` or its like.
    pub action: Option<String>,
    pub settings: Settings,
    pub onto: Option<BString>,
    pub keeps_base: bool,
    pub root: bool,
    pub fork_point: Option<bool>,
    pub force: bool,
    pub is_interactive: bool,
    pub commands: Vec<BString>,
    pub autosquash: Option<bool>,
    pub merges: Option<Cousins>,
    pub updates_refs: bool,
    pub drops_empty: bool,
    pub reapplies_cherries: Option<bool>,
    pub reschedules: bool,
    pub commits_at_author_date: bool,
    pub resets_author_date: bool,
    pub autostash: bool,
    pub no_verify: bool,
    pub quiet: bool,
    pub verbose: bool,
    pub shows_stat: bool,
    /// If present, the commits travel as patches, and `git am` gets these flags.
    pub patch_flags: Option<Vec<BString>>,
}

fn cousins(mode: &[u8]) -> Result<Cousins> {
    match mode {
        b"no-rebase-cousins" => Ok(Cousins::Stay),
        b"rebase-cousins" => Ok(Cousins::Move),
        _ => Err(fatal!("Unknown rebase-merges mode: {}", mode.as_bstr())),
    }
}

impl Options {
    pub fn parse(config: &Config, args: &mut Args) -> Result<Self> {
        let mut options = Self {
            merges: match config.string("rebase.rebaseMerges") {
                Some(mode) if config::parse_bool(mode).is_none() => Some(cousins(mode)?),
                _ => config.flag("rebase.rebaseMerges", false)?.then_some(Cousins::Stay),
            },
            updates_refs: config.flag("rebase.updateRefs", false)?,
            fork_point: (!config.flag("rebase.forkPoint", true)?).then_some(false),
            reschedules: config.flag("rebase.rescheduleFailedExec", false)?,
            autostash: config.flag("rebase.autoStash", false)?,
            shows_stat: config.flag("rebase.stat", false)?,
            ..Self::default()
        };
        let (mut redundant, mut flags) = (None, Vec::new());
        while let Some(flag) = args.next_flag()? {
            match flag.as_str() {
                "--empty" => {
                    let name = args.value()?;
                    if name == "ask" {
                        report::warning("--empty=ask is deprecated; use '--empty=stop' instead.");
                    }
                    let valid = r#"valid values are "drop", "keep", and "stop"."#;
                    redundant = Some(
                        Redundant::parse(&name)
                            .ok_or_else(|| fatal!("unrecognized empty type '{name}'; {valid}"))?,
                    );
                }
                _ => options.take(&flag, args)?,
            }
            flags.push(flag);
        }
        if options.action.is_some() && flags.len() + args.operands().len() > 1 {
            return Err(git_shared::misuse(super::USAGE));
        }
        options.settings.redundant = redundant.unwrap_or(match options {
            Self { is_interactive: true, .. } => Redundant::Stop,
            _ if !options.commands.is_empty() => Redundant::Keep,
            _ => Redundant::Drop,
        });
        options.settle(config, &flags)?;
        Ok(options)
    }

    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        let is_on = !flag.starts_with("--no-");
        match flag {
            "--continue" | "--skip" | "--abort" | "--quit" | "--edit-todo" | "--show-current-patch" => {
                self.action = Some(flag.into())
            }
            "--onto" => self.onto = Some(args.value()?),
            "--keep-base" | "--no-keep-base" => self.keeps_base = is_on,
            "--root" | "--no-root" => self.root = is_on,
            "--fork-point" | "--no-fork-point" => self.fork_point = Some(is_on),
            "-f" | "--force-rebase" | "--no-ff" => self.force = true,
            "--ff" | "--no-force-rebase" => self.force = false,
            "-i" | "--interactive" => self.is_interactive = true,
            "-m" | "--merge" => {}
            "-x" | "--exec" => self.commands.push(args.value()?),
            "--no-exec" => self.commands.clear(),
            "--autosquash" | "--no-autosquash" => self.autosquash = Some(is_on),
            "-r" | "--rebase-merges" => {
                let mode = args.optional_value().filter(|mode| !mode.is_empty());
                self.merges = Some(mode.map_or(Ok(Cousins::Stay), |mode| cousins(&mode))?);
            }
            "--no-rebase-merges" => self.merges = None,
            "--update-refs" | "--no-update-refs" => self.updates_refs = is_on,
            "-k" | "--keep-empty" | "--no-keep-empty" => self.drops_empty = !is_on,
            "--reapply-cherry-picks" | "--no-reapply-cherry-picks" => self.reapplies_cherries = Some(is_on),
            "--reschedule-failed-exec" | "--no-reschedule-failed-exec" => self.reschedules = is_on,
            "--committer-date-is-author-date" => self.commits_at_author_date = true,
            "--reset-author-date" | "--ignore-date" => self.resets_author_date = true,
            "--autostash" | "--no-autostash" => self.autostash = is_on,
            "--verify" | "--no-verify" => self.no_verify = !is_on,
            "-s" => self.settings.strategy = Some(Strategy::parse(&args.value()?)?),
            "-q" | "--quiet" => (self.quiet, self.verbose, self.shows_stat) = (true, false, false),
            "-v" | "--verbose" => (self.quiet, self.verbose, self.shows_stat) = (false, true, true),
            "--stat" => self.shows_stat = true,
            "-n" | "--no-stat" => self.shows_stat = false,
            "--ignore-whitespace" => {}
            "--apply" => _ = self.patch_flags.get_or_insert_default(),
            "-C" => {
                self.patch_flags.get_or_insert_default().push(format!("-C{}", args.number::<u32>()?).into())
            }
            "--whitespace" => {
                let action = args.value()?;
                if !matches!(&action[..], b"nowarn" | b"warn" | b"error" | b"error-all" | b"fix" | b"strip") {
                    return Err(fatal!("Invalid whitespace option: '{action}'"));
                }
                self.force |= action == "fix" || action == "strip";
                self.patch_flags.get_or_insert_default().push(format!("--whitespace={action}").into());
            }
            _ if self.settings.take(flag, args)? => {}
            _ => return Err(args.unsupported()),
        }
        Ok(())
    }

    /// Checks that the `flags` agree, and applies what one implies for another.
    fn settle(&mut self, config: &Config, flags: &[String]) -> Result<()> {
        let has = |names: &[&str]| flags.iter().any(|flag| names.contains(&flag.as_str()));
        match (self.keeps_base, &self.onto, self.root) {
            (true, Some(_), _) => return Err(incompatible("--keep-base", "--onto")),
            (true, _, true) => return Err(incompatible("--keep-base", "--root")),
            (_, _, true) if self.fork_point == Some(true) => {
                return Err(incompatible("--root", "--fork-point"));
            }
            (true, ..) => self.fork_point = self.fork_point.or(Some(false)),
            _ => {}
        }
        for command in &self.commands {
            if command.contains(&b'\n') {
                return Err(Error::failure("exec commands cannot contain newlines"));
            }
            if command.trim_ascii().is_empty() {
                return Err(Error::failure("empty exec command"));
            }
        }
        let needs_merges =
            has(&["-m", "--merge", "-i", "--interactive", "-x", "--exec", "--autosquash", "--empty"])
                || has(&["-r", "--rebase-merges", "--update-refs", "-k", "--keep-empty", "--no-keep-empty"])
                || has(&["-s", "--strategy", "-X", "--strategy-option"])
                || self.reapplies_cherries.is_some_and(|reapplies| reapplies != self.keeps_base)
                || self.root && self.onto.is_none();
        match config.string("rebase.backend") {
            Some(name) if name == "apply" && !needs_merges => _ = self.patch_flags.get_or_insert_default(),
            Some(name) if name != "merge" && name != "apply" => {
                return Err(fatal!("Unknown rebase backend: {name}"));
            }
            _ => {}
        }
        if self.patch_flags.is_some() {
            let clash = |key, flag| {
                fatal!("apply options are incompatible with rebase.{key}.  Consider adding --no-{flag}")
            };
            match self {
                _ if needs_merges => {
                    return Err(fatal!("apply options and merge options cannot be used together"));
                }
                Self { merges: Some(_), .. } => return Err(clash("rebaseMerges", "rebase-merges")),
                Self { updates_refs: true, .. } => return Err(clash("updateRefs", "update-refs")),
                _ if has(&["--reschedule-failed-exec"]) => {
                    return Err(fatal!("--reschedule-failed-exec requires --exec or --interactive"));
                }
                _ => {}
            }
        }
        match &mut self.patch_flags {
            _ if !has(&["--ignore-whitespace"]) => {}
            Some(flags) => flags.push("--ignore-whitespace".into()),
            None => self.settings.strategy_options.push("ignore-space-change".into()),
        }
        if self.is_interactive && self.autosquash.is_none() {
            self.autosquash = Some(config.flag("rebase.autoSquash", false)?);
        }
        self.force |= self.settings.sign_off || self.commits_at_author_date || self.resets_author_date;
        (self.settings.allows_fast_forward, self.settings.allows_empty) = (!self.force, true);
        Ok(())
    }

    /// Whether there is work to do even on a branch that is where it should be.
    pub fn changes_the_list(&self) -> bool {
        self.is_interactive || !self.commands.is_empty() || self.autosquash == Some(true)
    }
}
