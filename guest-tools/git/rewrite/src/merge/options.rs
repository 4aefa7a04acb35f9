//! The command line and the settings of `merge`.

use std::io::{self, IsTerminal};

use git_repo::{Args, BString, ByteSlice, Context, Repo, Result, config, fatal, process};
use git_shared::incompatible;
use git_shared::paths::read_input;

use crate::strategy::Strategy;

/// How many commits `--log` lists unless it is told.
const LOG_LENGTH: usize = 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum FastForward {
    #[default]
    Allowed,
    Never,
    Only,
}

#[derive(Default)]
pub struct Options {
    /// `--abort`, `--continue` or `--quit`.
    pub action: Option<String>,
    pub fast_forward: FastForward,
    pub squash: bool,
    pub commit: Option<bool>,
    pub strategies: Vec<Strategy>,
    pub strategy_options: Vec<BString>,
    pub allows_unrelated: bool,
    pub autostash: bool,
    pub message: Option<BString>,
    pub into_name: Option<BString>,
    pub log_length: usize,
    edit: Option<bool>,
    pub cleanup: Option<BString>,
    pub sign_off: bool,
    pub no_sign: bool,
    pub no_verify: bool,
    pub verifies_signatures: bool,
    pub stages_resolutions: Option<bool>,
    pub shows_stat: bool,
    pub quiet: bool,
}

impl Options {
    pub fn parse(repo: &Repo, args: &mut Args) -> Result<Self> {
        let config = &repo.config;
        let mut options = Self {
            fast_forward: match config.string("merge.ff") {
                Some(value) if value == "only" => FastForward::Only,
                Some(value) if config::parse_bool(value) == Some(false) => FastForward::Never,
                _ => FastForward::Allowed,
            },
            log_length: match config.all("merge.log").chain(config.all("merge.summary")).next() {
                None => 0,
                Some(setting) => match config::parse_integer(setting.text()) {
                    Some(length) => length.max(0) as usize,
                    None => LOG_LENGTH * usize::from(setting.boolean()?),
                },
            },
            autostash: config.flag("merge.autoStash", false)?,
            cleanup: config.string("commit.cleanup").map(BString::from),
            verifies_signatures: config.flag("merge.verifySignatures", false)?,
            shows_stat: config.flag("merge.stat", config.flag("merge.diffstat", true)?)?,
            ..Self::default()
        };
        if let Some(branch) = repo.refs.head()?.short_name()
            && let Some(text) = config.string([b"branch.", branch.as_bytes(), b".mergeOptions"].concat())
        {
            let words = process::split_words(text);
            let words =
                words.ok_or_else(|| fatal!("Bad branch.{branch}.mergeoptions string: unclosed quote"))?;
            options.read(repo, &mut Args::new("merge", words))?;
        }
        options.read(repo, args)?;
        if options.squash && options.fast_forward == FastForward::Never {
            return Err(incompatible("--squash", "--no-ff."));
        }
        if options.squash && options.commit == Some(true) {
            return Err(incompatible("--squash", "--commit."));
        }
        options.shows_stat &= !options.quiet;
        Ok(options)
    }

    fn read(&mut self, repo: &Repo, args: &mut Args) -> Result<()> {
        while let Some(flag) = args.next_flag()? {
            let is_on = !flag.starts_with("--no-");
            match flag.as_str() {
                "--abort" | "--continue" | "--quit" => self.action = Some(flag),
                "--ff" => self.fast_forward = FastForward::Allowed,
                "--no-ff" => self.fast_forward = FastForward::Never,
                "--ff-only" => self.fast_forward = FastForward::Only,
                "--squash" | "--no-squash" => self.squash = is_on,
                "--commit" | "--no-commit" => self.commit = Some(is_on),
                "-s" | "--strategy" => self.strategies.push(Strategy::parse(&args.value()?)?),
                "-X" | "--strategy-option" => self.strategy_options.push(args.value()?),
                "--allow-unrelated-histories" | "--no-allow-unrelated-histories" => {
                    self.allows_unrelated = is_on
                }
                "--autostash" | "--no-autostash" => self.autostash = is_on,
                "-m" | "--message" => self.add_paragraph(&args.value()?),
                "-F" | "--file" => {
                    let name = args.value()?;
                    self.add_paragraph(
                        &read_input(repo, &name).context(|| format!("could not read file '{name}'"))?,
                    );
                }
                "--into-name" => self.into_name = Some(args.value()?),
                "--log" => self.log_length = args.optional_number()?.unwrap_or(LOG_LENGTH),
                "--no-log" => self.log_length = 0,
                "-e" | "--edit" | "--no-edit" => self.edit = Some(is_on),
                "--cleanup" => self.cleanup = Some(args.value()?),
                "--signoff" | "--no-signoff" => self.sign_off = is_on,
                "--no-gpg-sign" => self.no_sign = true,
                "--verify" | "--no-verify" => self.no_verify = !is_on,
                "--verify-signatures" | "--no-verify-signatures" => self.verifies_signatures = is_on,
                "--rerere-autoupdate" | "--no-rerere-autoupdate" => self.stages_resolutions = Some(is_on),
                "--stat" | "--no-stat" | "--summary" | "--no-summary" => self.shows_stat = is_on,
                "-n" => self.shows_stat = false,
                "-q" | "--quiet" => self.quiet = true,
                "-v" | "--verbose" => self.quiet = false,
                "--progress" | "--no-progress" | "--overwrite-ignore" => {}
                _ => return Err(args.unsupported()),
            }
        }
        Ok(())
    }

    fn add_paragraph(&mut self, text: &[u8]) {
        let message = self.message.get_or_insert_default();
        let gap = if message.is_empty() { "" } else { "\n\n" };
        git_diff::put!(message, gap, text);
    }

    pub fn commits(&self) -> bool {
        !self.squash && self.commit != Some(false)
    }

    /// Whether the user is to edit the message.
    pub fn edits(&self) -> Result<bool> {
        match (self.edit, process::variable("GIT_MERGE_AUTOEDIT")) {
            (Some(edits), _) => Ok(edits),
            _ if self.message.is_some() => Ok(false),
            (None, Some(value)) => config::parse_bool(&value)
                .ok_or_else(|| fatal!("Bad value '{value}' in environment 'GIT_MERGE_AUTOEDIT'")),
            (None, None) => Ok(io::stdin().is_terminal() && io::stdout().is_terminal()),
        }
    }
}
