//! The options of `am`, from the command line or from the session that is under way.

use git_mail::{Brackets, Reading};
use git_repo::{Args, BString, ByteSlice, Config, Error, Result, bstr, process};
use git_shared::state::State;

use crate::replay::Redundant;

#[derive(Default)]
pub struct Options {
    /// `--continue` or its like.
    pub action: Option<String>,
    /// The file that `--show-current-patch` shows, if not the whole mail.
    pub shown: Option<&'static str>,
    pub merges: bool,
    pub reading: Reading,
    pub keeps_returns: bool,
    pub is_escaped: bool,
    /// For `git apply`.
    pub patch_flags: Vec<BString>,
    /// What becomes of a mail with no patch.
    pub empty: Redundant,
    pub sign_off: bool,
    pub no_sign: bool,
    pub no_verify: bool,
    pub commits_at_author_date: bool,
    pub resets_author_date: bool,
    pub stages_resolutions: Option<bool>,
    pub quiet: bool,
    /// The mails stand for commits that `git rebase` is moving.
    pub is_rebasing: bool,
    /// What to say in place of the usual advice.
    pub advice: Option<BString>,
}

impl Options {
    /// The command line overrules what `state` has.
    pub fn parse(config: &Config, state: &State, args: &mut Args) -> Result<Self> {
        let mut options = Self {
            merges: config.flag("am.threeWay", false)?,
            keeps_returns: config.flag("am.keepcr", false)?,
            ..Self::default()
        };
        (options.reading.cuts, options.reading.adds_id) =
            (config.flag("mailinfo.scissors", false)?, config.flag("am.messageid", false)?);
        if state.has("last") {
            options.load(state)?;
        }
        while let Some(flag) = args.next_flag()? {
            options.take(&flag, args)?;
        }
        options.merges |= options.is_rebasing;
        Ok(options)
    }

    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        let is_on = !flag.starts_with("--no-");
        let invalid = |value: BString| Error::usage(format_args!("invalid value for '{flag}': '{value}'"));
        match flag {
            "-r" | "--resolved" => self.action = Some("--continue".into()),
            "--continue" | "--skip" | "--abort" | "--quit" | "--retry" | "--allow-empty" => {
                self.action = Some(flag.into())
            }
            "--show-current-patch" => {
                self.action = Some(flag.into());
                self.shown = match args.optional_value().filter(|part| part != "raw") {
                    Some(part) if part != "diff" => return Err(invalid(part)),
                    part => part.map(|_| "patch"),
                };
            }
            "-3" | "--3way" | "--no-3way" => self.merges = is_on,
            "-k" | "--keep" => self.reading.brackets = Brackets::Keep,
            "--keep-non-patch" => self.reading.brackets = Brackets::KeepOthers,
            "-c" | "--scissors" | "--no-scissors" => self.reading.cuts = is_on,
            "-m" | "--message-id" | "--no-message-id" => self.reading.adds_id = is_on,
            "--keep-cr" | "--no-keep-cr" => self.keeps_returns = is_on,
            "--patch-format" => match args.value()? {
                name if name == "mbox" || name == "mboxrd" => self.is_escaped = name == "mboxrd",
                name => return Err(invalid(name)),
            },
            "--empty" => {
                let name = args.value()?;
                self.empty = Redundant::parse(&name).ok_or_else(|| invalid(name))?;
            }
            "-s" | "--signoff" | "--no-signoff" => self.sign_off = is_on,
            "--no-gpg-sign" => self.no_sign = true,
            "-n" | "--no-verify" => self.no_verify = true,
            "--committer-date-is-author-date" => self.commits_at_author_date = true,
            "--ignore-date" => self.resets_author_date = true,
            "--rerere-autoupdate" | "--no-rerere-autoupdate" => self.stages_resolutions = Some(is_on),
            "-q" | "--quiet" | "--no-quiet" => self.quiet = is_on,
            "-u" | "--utf8" => {}
            "--rebasing" => self.is_rebasing = true,
            "--resolvemsg" => self.advice = Some(args.value()?),
            "--reject" | "--ignore-whitespace" | "--ignore-space-change" => {
                self.patch_flags.push(flag.into())
            }
            "-C" | "-p" | "--whitespace" | "--directory" | "--include" | "--exclude" => {
                let joint = if flag.starts_with("--") { "=" } else { "" };
                self.patch_flags.push([flag.as_bytes(), joint.as_bytes(), &args.value()?].concat().into());
            }
            _ => return Err(args.unsupported()),
        }
        Ok(())
    }

    pub fn save(&self, state: &State) -> Result<()> {
        let letter = |is_on| if is_on { "t" } else { "f" };
        let keep = ["f", "b", "t"][self.reading.brackets as usize];
        let flags =
            [("threeway", self.merges), ("quiet", self.quiet), ("sign", self.sign_off), ("utf8", true)];
        let flags =
            flags.into_iter().chain([("messageid", self.reading.adds_id), ("scissors", self.reading.cuts)]);
        flags
            .chain(self.stages_resolutions.map(|stages| ("rerere-autoupdate", stages)))
            .try_for_each(|(name, is_on)| state.write_line(name, letter(is_on)))?;
        state.write_line("keep", keep)?;
        state.write("quoted-cr", "")?;
        state.write(
            "apply-opt",
            bstr::concat(
                self.patch_flags.iter().map(|flag| [b" ", &process::shell_quote(flag)[..]].concat()),
            ),
        )?;
        state.write(if self.is_rebasing { "rebasing" } else { "applying" }, "")
    }

    fn load(&mut self, state: &State) -> Result<()> {
        let is_on = |name| state.line(name).map(|letter| letter.is_some_and(|letter| letter == "t"));
        (self.merges, self.quiet, self.sign_off) = (is_on("threeway")?, is_on("quiet")?, is_on("sign")?);
        let brackets = match state.line("keep")?.unwrap_or_default().as_bytes() {
            b"t" => Brackets::Keep,
            b"b" => Brackets::KeepOthers,
            _ => Brackets::Drop,
        };
        self.reading = Reading {
            ignores_body_fields: false,
            brackets,
            cuts: is_on("scissors")?,
            adds_id: is_on("messageid")?,
        };
        self.stages_resolutions =
            state.has("rerere-autoupdate").then(|| is_on("rerere-autoupdate")).transpose()?;
        self.patch_flags =
            process::split_words(&state.read("apply-opt")?.unwrap_or_default()).unwrap_or_default();
        self.is_rebasing = state.has("rebasing");
        Ok(())
    }
}
