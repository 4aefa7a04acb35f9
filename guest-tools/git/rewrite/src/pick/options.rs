//! The options of `cherry-pick` and `revert`, from the command line or from the series that is under way.

use std::io::{self, IsTerminal};

use git_history::{RangeFlags, WalkOptions};
use git_repo::config::{Editor, Key, Scope};
use git_repo::{Args, BString, Config, Error, Repo, Result, fatal};
use git_shared::state::State;

use crate::replay::{Redundant, Settings};
use crate::strategy::Strategy;
use crate::todo::Verb;

#[derive(Default)]
pub struct Options {
    pub settings: Settings,
    pub no_commit: bool,
    pub edit: Option<bool>,
    pub mainline: Option<usize>,
    pub records_origin: bool,
    /// A revert names its commit by subject and date.
    pub refers: bool,
}

/// A command line.
#[derive(Default)]
pub struct Request {
    pub options: Options,
    /// `--continue` or its like.
    pub action: Option<String>,
    pub range: RangeFlags,
    pub walk: WalkOptions,
}

impl Request {
    pub fn parse(repo: &Repo, verb: Verb, command: &str, args: &mut Args) -> Result<Self> {
        let (mut request, mut first_option) =
            (Self { walk: WalkOptions::new(&repo.config)?, ..Self::default() }, None);
        request.walk.no_walk = Some(false);
        request.options.refers = repo.config.flag("revert.reference", false)?;
        while let Some(flag) = args.next_flag()? {
            if matches!(flag.as_str(), "--continue" | "--skip" | "--abort" | "--quit") {
                if let Some(other) = request.action.replace(flag.clone()).filter(|other| *other != flag) {
                    return Err(Error::usage(format_args!(
                        "options '{flag}' and '{other}' cannot be used together"
                    )));
                }
            } else if request.options.take(verb, &flag, args)? {
                first_option = first_option.or((!flag.ends_with("edit") && flag != "-e").then_some(flag));
            } else if !request.range.take_flag(&flag, args)? && !request.walk.take_flag(&flag, args)? {
                return Err(args.unsupported());
            }
        }
        let Options { settings, no_commit, edit, records_origin, .. } = &request.options;
        let against_ff = [
            (settings.sign_off, "--signoff"),
            (*no_commit, "--no-commit"),
            (*records_origin, "-x"),
            (*edit == Some(true), "--edit"),
        ];
        match (
            &request.action,
            first_option,
            against_ff.iter().find(|clash| clash.0 && settings.allows_fast_forward),
        ) {
            (Some(action), Some(option), _) => {
                Err(fatal!("{command}: {option} cannot be used with {action}"))
            }
            (_, _, Some((_, option))) => Err(fatal!("{command}: {option} cannot be used with --ff")),
            _ => Ok(request),
        }
    }
}

impl Options {
    fn take(&mut self, verb: Verb, flag: &str, args: &mut Args) -> Result<bool> {
        let (settings, is_on) = (&mut self.settings, !flag.starts_with("--no-"));
        match (flag, verb) {
            ("-n" | "--no-commit" | "--commit", _) => self.no_commit = flag != "--commit",
            ("-e" | "--edit" | "--no-edit", _) => self.edit = Some(is_on),
            ("-s", _) => settings.sign_off = true,
            ("-m" | "--mainline", _) => {
                let number = args.number().ok().filter(|&number| number > 0);
                self.mainline =
                    Some(number.ok_or_else(|| {
                        Error::usage("option `mainline' expects a number greater than zero")
                    })?);
            }
            ("--cleanup", _) => settings.cleanup = Some(args.value()?),
            ("-r", _) => {}
            ("--reference" | "--no-reference", Verb::Revert) => self.refers = is_on,
            ("-x", Verb::Pick) => self.records_origin = true,
            ("--ff" | "--no-ff", Verb::Pick) => settings.allows_fast_forward = is_on,
            ("--allow-empty" | "--no-allow-empty", Verb::Pick) => settings.allows_empty = is_on,
            ("--keep-redundant-commits", Verb::Pick) => {
                (settings.redundant, settings.allows_empty) = (Redundant::Keep, true)
            }
            ("--empty", Verb::Pick) => {
                let name = args.value()?;
                settings.redundant = Redundant::parse(&name)
                    .ok_or_else(|| Error::usage(format_args!("invalid value for '--empty': '{name}'")))?;
                settings.allows_empty |= settings.redundant == Redundant::Keep;
            }
            _ => return settings.take(flag, args),
        }
        Ok(true)
    }

    pub fn edits(&self, verb: Verb) -> bool {
        self.edit.unwrap_or_else(|| verb == Verb::Revert && io::stdin().is_terminal())
    }

    /// Writes the file `opts`, which has the form of a configuration.
    pub fn save(&self, state: &State) -> Result<()> {
        let settings = &self.settings;
        let flags = [
            ("no-commit", self.no_commit.then_some(true)),
            ("edit", self.edit),
            ("allow-empty", settings.allows_empty.then_some(true)),
            ("drop-redundant-commits", (settings.redundant == Redundant::Drop).then_some(true)),
            ("keep-redundant-commits", (settings.redundant == Redundant::Keep).then_some(true)),
            ("signoff", settings.sign_off.then_some(true)),
            ("record-origin", self.records_origin.then_some(true)),
            ("allow-ff", settings.allows_fast_forward.then_some(true)),
            ("allow-rerere-auto", settings.stages_resolutions),
        ];
        let flags =
            flags.into_iter().filter_map(|(key, value)| Some((key, BString::from(value?.to_string()))));
        let all: Vec<_> = flags
            .chain(self.mainline.map(|number| ("mainline", number.to_string().into())))
            .chain(settings.strategy.map(|strategy| ("strategy", strategy.name().into())))
            .chain(settings.strategy_options.iter().map(|option| ("strategy-option", option.clone())))
            .chain(settings.cleanup.clone().map(|mode| ("default-msg-cleanup", mode)))
            .collect();
        if all.is_empty() {
            return Ok(());
        }
        let mut file = Editor::open(&state.path("opts"))?;
        for (key, value) in all {
            file.replace(&Key::parse(format!("options.{key}").as_bytes())?, &value, &|_| false)?;
        }
        file.save()
    }

    /// Adds what [`Self::save`] wrote.
    pub fn load(&mut self, state: &State) -> Result<()> {
        let settings = &mut self.settings;
        for setting in Config::from_file(&state.path("opts"), Scope::Local)?.settings {
            match setting.key.strip_prefix(b"options.").unwrap_or_default() {
                b"no-commit" => self.no_commit = setting.boolean()?,
                b"edit" => self.edit = Some(setting.boolean()?),
                b"allow-empty" => settings.allows_empty = setting.boolean()?,
                b"allow-empty-message" => {}
                b"drop-redundant-commits" => settings.redundant = Redundant::Drop,
                b"keep-redundant-commits" => settings.redundant = Redundant::Keep,
                b"signoff" => settings.sign_off = setting.boolean()?,
                b"record-origin" => self.records_origin = setting.boolean()?,
                b"allow-ff" => settings.allows_fast_forward = setting.boolean()?,
                b"allow-rerere-auto" => settings.stages_resolutions = Some(setting.boolean()?),
                b"mainline" => {
                    self.mainline = usize::try_from(setting.integer()?).ok().filter(|&number| number > 0)
                }
                b"strategy" => settings.strategy = Some(Strategy::parse(setting.text())?),
                b"strategy-option" => settings.strategy_options.push(setting.text().into()),
                b"default-msg-cleanup" => settings.cleanup = Some(setting.text().into()),
                b"gpg-sign" => return Err(Error::unsupported("signing")),
                _ => return Err(Error::failure(format_args!("invalid key: {}", setting.key))),
            }
        }
        Ok(())
    }
}
