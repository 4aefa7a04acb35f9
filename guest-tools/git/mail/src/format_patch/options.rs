//! The command line and the settings of `format-patch`.

use git_diff::Formats;
use git_history::message::slug;
use git_history::notes::Shown;
use git_history::{RangeFlags, WalkOptions};
use git_repo::{
    Args, BString, ByteSlice, Context, Encoding, Error, Repo, Result, Role, Signature, config, fatal,
};
use git_shared::incompatible;

/// What ends a mail, unless something else is chosen: the version of git.
const SIGNATURE: &str = "2.47.0 (wentle)";
/// The width of the table of changes, which leaves room for quoting it.
pub const WIDTH: usize = 72;

/// What each mail is a reply to.
#[derive(Clone, Copy, PartialEq)]
pub enum Thread {
    First,
    Previous,
}

#[derive(Default)]
pub struct Options {
    pub range: RangeFlags,
    pub walk: WalkOptions,
    pub diff: git_diff::Options,
    pub notes: Shown,
    pub root: bool,
    pub skips_upstream: bool,
    pub base: Option<BString>,
    /// A base that cannot be found is left out.
    pub is_base_optional: bool,

    pub to_stdout: bool,
    pub file: Option<BString>,
    pub directory: Option<BString>,
    pub suffix: BString,
    pub names_by_number: bool,
    pub longest_name: usize,
    pub quiet: bool,

    pub numbered: Option<bool>,
    pub first_number: usize,
    pub prefix: BString,
    pub version: Option<BString>,
    pub keeps_subject: bool,
    pub has_cover: Option<bool>,
    pub description: Option<BString>,
    /// What the description gives the cover letter: `message`, `subject`, `auto` or `none`.
    pub description_use: BString,

    /// `To`, `Cc` and all others.
    pub headers: [Vec<BString>; 3],
    pub sender: Option<Signature>,
    pub repeats_author: bool,
    pub thread: Option<Thread>,
    pub reply_to: Option<BString>,
    pub encodes: bool,
    pub escapes: bool,
    pub hides_id: bool,
    pub sign_off: bool,
    pub signature: BString,
    /// The boundary between a mail's parts, if its patch is to be a part of its own.
    pub boundary: Option<BString>,
    pub is_inline: bool,
    /// The end of the series' previous version.
    pub interdiff: Option<BString>,
}

fn thread(style: &[u8]) -> Result<Option<Thread>> {
    match (style, config::parse_bool(style)) {
        (b"deep", _) => Ok(Some(Thread::Previous)),
        (b"" | b"shallow", _) | (_, Some(true)) => Ok(Some(Thread::First)),
        (_, Some(false)) => Ok(None),
        _ => Err(Error::usage(format_args!("unknown thread style '{}'", style.as_bstr()))),
    }
}

impl Options {
    fn configured(repo: &Repo) -> Result<Self> {
        let config = &repo.config;
        let text = |key: &str| config.string(format!("format.{key}")).map(BString::from);
        let flag = |key: &str, default| config.flag(format!("format.{key}"), default);
        let unless_auto =
            |key: &str| text(key).filter(|value| value != "auto").map(|_| flag(key, false)).transpose();

        let mut options = Self {
            walk: WalkOptions::new(config)?,
            diff: git_diff::Options::new(config)?.applicable(),
            suffix: text("suffix").unwrap_or(".patch".into()),
            longest_name: config
                .integer("format.filenameMaxLength")?
                .map_or(64, |length| length.max(0) as usize),
            numbered: unless_auto("numbered")?,
            first_number: 1,
            base: text("useAutoBase")
                .filter(|value| config::parse_bool(value) != Some(false))
                .map(|_| "auto".into()),
            is_base_optional: text("useAutoBase")
                .is_some_and(|value| value.eq_ignore_ascii_case(b"whenAble")),
            description_use: text("coverFromDescription").unwrap_or("message".into()),
            prefix: text("subjectPrefix").unwrap_or("PATCH".into()),
            has_cover: if text("coverLetter").is_some() { unless_auto("coverLetter")? } else { Some(false) },
            repeats_author: flag("forceInBodyFrom", false)?,
            thread: text("thread").map(|style| thread(&style)).transpose()?.flatten(),
            encodes: flag("encodeEmailHeaders", true)?,
            sign_off: flag("signOff", false)?,
            signature: text("signature").unwrap_or(SIGNATURE.into()),
            boundary: (config.all("format.attach").next_back())
                .map(|setting| setting.value.clone().unwrap_or(SIGNATURE.into()))
                .filter(|boundary| !boundary.is_empty()),
            ..Self::default()
        };
        (options.diff.binary, options.diff.forbids_textconv, options.diff.is_coloured) = (true, true, false);
        (options.diff.stat.name_width, options.diff.stat.bar_width) = (None, None);
        options.diff.prefixes =
            if flag("noprefix", false)? { ["", ""] } else { ["a/", "b/"] }.map(|prefix| Some(prefix.into()));
        for (key, name) in [("format.headers", ""), ("format.to", "To: "), ("format.cc", "Cc: ")] {
            config
                .all(key)
                .for_each(|setting| options.add_header(&[name.as_bytes(), setting.text()].concat()));
        }
        let implied = |key: &str, flag: &str| {
            config
                .all(key)
                .map(move |setting| match config::parse_bool(setting.text()) {
                    None => format!("--{flag}={}", setting.text()),
                    Some(is_on) => {
                        format!("--{}{flag}", if is_on || setting.value.is_none() { "" } else { "no-" })
                    }
                })
                .collect::<Vec<_>>()
        };
        let file = config.path("format.signatureFile").filter(|_| text("signature").is_none());
        let words = [implied("format.from", "from"), implied("format.notes", "notes")].concat().into_iter();
        let words = words.chain(file.map(|path| format!("--signature-file={}", path.display())));
        options.read(repo, &mut Args::new("format-patch", words.map(BString::from).collect()))?;
        Ok(options)
    }

    pub fn parse(repo: &Repo, args: &mut Args) -> Result<Self> {
        let mut options = Self::configured(repo)?;
        let flags = options.read(repo, args)?;
        let has = |names: &[&str]| flags.iter().any(|flag| names.contains(&flag.as_str()));
        match &options {
            Self { keeps_subject: true, .. } if has(&["-n", "--numbered"]) => {
                return Err(incompatible("-n", "-k"));
            }
            Self { keeps_subject: true, .. } if has(&["--subject-prefix", "--rfc"]) => {
                return Err(incompatible("--subject-prefix/--rfc", "-k"));
            }
            Self { to_stdout: true, file: Some(_), .. } => return Err(incompatible("--stdout", "--output")),
            Self { to_stdout: true, directory: Some(_), .. } => {
                return Err(incompatible("--stdout", "--output-directory"));
            }
            Self { file: Some(_), directory: Some(_), .. } => {
                return Err(incompatible("--output", "--output-directory"));
            }
            _ => {}
        }
        if let Some(flag) = ["--name-only", "--name-status", "--check"].iter().find(|flag| has(&[flag])) {
            return Err(fatal!("{flag} does not make sense"));
        }
        if !matches!(&options.description_use[..], b"default" | b"message" | b"subject" | b"auto" | b"none") {
            return Err(fatal!("{}: invalid cover from description mode", options.description_use));
        }
        let has_chosen = has(&["--cover-letter", "--no-cover-letter"])
            || repo.config.string("format.coverLetter").is_some();
        options.has_cover.take_if(|_| options.interdiff.is_some() && !has_chosen);
        let formats = &mut options.diff.formats;
        if !has(&["-p", "--no-stat"]) && (Formats { patch: false, ..*formats }).is_unset() {
            (formats.stat, formats.summary) = (true, true);
        }
        formats.patch = true;
        options.diff.stat.width.get_or_insert(WIDTH);
        options.escapes |= options.to_stdout && repo.config.flag("format.mboxrd", false)?;
        options.directory =
            options.directory.or(repo.config.string("format.outputDirectory").map(BString::from));
        options.walk.max_parents = Some(1);
        Ok(options)
    }

    /// The name of the file for the mail with this `number` and `title`.
    pub fn file_name(&self, number: usize, title: &[u8]) -> Vec<u8> {
        if self.names_by_number {
            return number.to_string().into();
        }
        let version =
            self.version.as_ref().map(|version| [&slug(&[b"v", &version[..]].concat())[..], b"-"].concat());
        let mut name = [&version.unwrap_or_default(), format!("{number:04}-").as_bytes(), title].concat();
        name.truncate(self.longest_name.saturating_sub(self.suffix.len() + 1).max("0000-".len()));
        [&name[..], &self.suffix].concat()
    }

    /// The line that comes before each part of a mail, without its end.
    pub fn divider(&self) -> Option<String> {
        self.boundary.as_ref().map(|boundary| format!("--------------{boundary}"))
    }

    fn add_header(&mut self, header: &[u8]) {
        let header = header.trim_ascii_end();
        let at =
            ["to: ", "cc: "].iter().position(|name| header.to_ascii_lowercase().starts_with(name.as_bytes()));
        self.headers[at.unwrap_or(2)].push(header[at.map_or(0, |_| 4)..].into());
    }

    /// Returns the flags.
    fn read(&mut self, repo: &Repo, args: &mut Args) -> Result<Vec<String>> {
        let (mut flags, mut request) = (Vec::new(), BString::default());
        while let Some(flag) = args.next_flag()? {
            let is_on = !flag.starts_with("--no-");
            match flag.as_str() {
                "--root" => self.root = true,
                "--ignore-if-in-upstream" => self.skips_upstream = true,
                "--base" | "--no-base" => {
                    (self.base, self.is_base_optional) = (is_on.then(|| args.value()).transpose()?, false)
                }
                "--stdout" => self.to_stdout = true,
                "--output" => self.file = Some(args.value()?),
                "-o" | "--output-directory" => self.directory = Some(args.value()?),
                "--suffix" => self.suffix = args.value()?,
                "--numbered-files" => self.names_by_number = true,
                "--filename-max-length" => self.longest_name = args.number()?,
                "-q" | "--quiet" => self.quiet = true,
                "-n" | "--numbered" => self.numbered = Some(true),
                "-N" | "--no-numbered" => self.numbered = Some(false),
                "--start-number" => self.first_number = args.number()?,
                "--subject-prefix" => self.prefix = args.value()?,
                "--rfc" | "--no-rfc" => {
                    request = args.optional_value().unwrap_or(if is_on { "RFC" } else { "" }.into())
                }
                "-v" | "--reroll-count" => self.version = Some(args.value()?),
                "-k" | "--keep-subject" => self.keeps_subject = true,
                "--cover-letter" | "--no-cover-letter" => self.has_cover = Some(is_on),
                "--cover-from-description" => self.description_use = args.value()?,
                "--description-file" => {
                    let text = std::fs::read(repo.user_file(&args.value()?));
                    self.description =
                        Some(text.context(|| "unable to read branch description file")?.into());
                }
                "--to" | "--cc" => self.headers[usize::from(flag == "--cc")].push(args.value()?),
                "--no-to" | "--no-cc" => self.headers[usize::from(flag == "--no-cc")].clear(),
                "--add-header" => self.add_header(&args.value()?),
                "--no-add-header" => self.headers = Default::default(),
                "--from" => {
                    self.sender = Some(match args.optional_value() {
                        Some(person) if !person.contains(&b'>') => {
                            return Err(fatal!("invalid ident line: {person}"));
                        }
                        Some(person) => Signature::parse(&person),
                        None => Signature::current(Role::Committer, &repo.config)?,
                    })
                }
                "--no-from" => self.sender = None,
                "--force-in-body-from" | "--no-force-in-body-from" => self.repeats_author = is_on,
                "--thread" => self.thread = thread(&args.optional_value().unwrap_or_default())?,
                "--no-thread" => self.thread = None,
                "--in-reply-to" => {
                    self.reply_to = Some(args.value()?.trim_with(|c| " <>".contains(c)).into())
                }
                "--encode-email-headers" | "--no-encode-email-headers" => self.encodes = is_on,
                "--encoding" if Encoding::named(&args.value()?) == Some(Encoding::Utf8) => {}
                "--pretty" | "--format" => match &args.value()?[..] {
                    name @ (b"email" | b"mboxrd") => self.escapes = name == b"mboxrd",
                    _ => return Err(args.unsupported()),
                },
                "--zero-commit" => self.hides_id = true,
                "-s" | "--signoff" | "--no-signoff" => self.sign_off = is_on,
                "--signature" => self.signature = args.value()?,
                "--no-signature" => self.signature.clear(),
                "--signature-file" => {
                    let name = args.value()?;
                    let text = std::fs::read(repo.user_file(&name));
                    self.signature =
                        text.context(|| format!("unable to read signature file '{name}'"))?.into();
                }
                "--no-binary" => self.diff.binary = false,
                "--attach" | "--inline" => {
                    self.boundary = Some(args.optional_value().unwrap_or(SIGNATURE.into()));
                    self.is_inline = flag == "--inline";
                }
                "--no-attach" => self.boundary = None,
                "--interdiff" => self.interdiff = Some(args.value()?),
                "-p" | "--no-stat" | "--always" | "--progress" | "--no-progress" => {}
                _ if self.notes.take_flag(&flag, args) || self.range.take_flag(&flag, args)? => {}
                _ if self.walk.take_flag(&flag, args)? || self.diff.take_flag(&flag, args)? => {}
                _ => return Err(args.unsupported()),
            }
            flags.push(flag);
        }
        self.prefix = match request.strip_prefix(b"-") {
            _ if request.is_empty() => self.prefix.clone(),
            Some(rest) => [&self.prefix[..], b" ", rest].concat().into(),
            None => [&request[..], b" ", &self.prefix].concat().into(),
        };
        Ok(flags)
    }
}
