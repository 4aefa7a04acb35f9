//! Describes a commit in one of git's formats.

pub mod email;
pub mod template;
pub mod trailers;

use std::cell::OnceCell;

use git_diff::text::{is_blank, lines, trim_end};
use git_diff::{Palette, put};
use git_repo::{Args, BString, ByteSlice, Commit, Config, ObjectId, Repo, Result, Signature, fatal};

use crate::date::{DateFormat, Style};
use crate::{
    Cherries, DecorationOptions, Decorations, Encoding, Mailmap, Move, Visit, message, notes, read_commit,
};

/// A way to describe a commit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// The subject.
    Oneline,
    /// The author and the subject.
    Short,
    /// The author, the date and the message.
    #[default]
    Medium,
    /// Both people and the message.
    Full,
    /// Their dates as well.
    Fuller,
    /// As it is stored.
    Raw,
    /// As a mail, whose subject starts with this.
    Email(BString),
    /// Text with placeholders.
    Template {
        /// The text.
        text: BString,
        /// A newline follows each commit, rather than just separating them.
        is_terminated: bool,
    },
}

const REFERENCE: &str = "%C(auto)%h (%s, %ad)";

impl Format {
    /// Reads the value of `--pretty`.
    pub fn parse(name: &[u8], config: &Config) -> Result<Self> {
        let template = |text: &[u8], is_terminated| Self::Template { text: text.into(), is_terminated };
        let mut name = name;
        // An alias may name another, and so perhaps itself.
        for _ in 0..=config.settings.len() {
            return Ok(match (name, name.split_once_str(":")) {
                (_, Some((b"format", text))) => template(text, false),
                (_, Some((b"tformat", text))) => template(text, true),
                _ if name.is_empty() || name.contains(&b'%') => template(name, true),
                (b"oneline", _) => Self::Oneline,
                (b"short", _) => Self::Short,
                (b"medium", _) => Self::Medium,
                (b"full", _) => Self::Full,
                (b"fuller", _) => Self::Fuller,
                (b"raw", _) => Self::Raw,
                (b"email", _) => Self::Email("[PATCH] ".into()),
                (b"reference", _) => template(REFERENCE.as_bytes(), true),
                _ => match config.string([b"pretty.", name].concat()) {
                    Some(meaning) => {
                        name = meaning;
                        continue;
                    }
                    None => break,
                },
            });
        }
        Err(fatal!("invalid --pretty format: {}", name.as_bstr()))
    }

    /// Whether a newline follows each commit, rather than just separating them.
    pub fn is_terminated(&self) -> bool {
        matches!(self, Self::Oneline | Self::Template { is_terminated: true, .. })
    }

    /// Whether it is a template with nothing in it.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Template { text, .. } if text.is_empty())
    }
}

/// How to describe commits.
#[derive(Clone, Default)]
pub struct PrettyOptions {
    /// The format, if the user chose one.
    pub format: Option<Format>,
    /// The format of dates, if the user chose one.
    pub date: Option<DateFormat>,
    /// Shorten the id on a commit's first line.
    pub abbreviates: bool,
    /// Show the parents on that line.
    pub shows_parents: bool,
    /// Show there which side of `a...b` it is on.
    pub shows_sides: bool,
    /// Show there whether the other side has its change.
    pub cherries: Option<Cherries>,
    /// Which names to show beside it.
    pub decorations: DecorationOptions,
    /// Which notes to show. By default, some are if no format was chosen.
    pub notes: notes::Shown,
    tab_size: Option<usize>,
    encoding: Option<Encoding>,
}

impl PrettyOptions {
    /// Acts on `flag` if it is about the description, and returns whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args, config: &Config) -> Result<bool> {
        match flag {
            "--pretty" | "--format" => {
                let name = args.optional_value().or((flag == "--pretty").then(|| "medium".into()));
                self.format = Some(Format::parse(
                    &name.ok_or_else(|| fatal!("unrecognized argument: {flag}"))?,
                    config,
                )?);
            }
            "--oneline" => (self.format, self.abbreviates) = (Some(Format::Oneline), true),
            "--abbrev-commit" | "--no-abbrev-commit" => self.abbreviates = flag == "--abbrev-commit",
            "--date" => self.date = Some(date_format(&args.value()?)?),
            "--relative-date" => self.date = Some(Style::Relative.into()),
            "--parents" => self.shows_parents = true,
            "--left-right" => self.shows_sides = true,
            "--expand-tabs" => {
                self.tab_size = args
                    .optional_value()
                    .map_or(Some(8), |size| size.to_str_lossy().parse::<u8>().ok().map(usize::from))
            }
            "--no-expand-tabs" => self.tab_size = Some(0),
            "--no-show-signature" => {}
            "--encoding" => {
                let name = args.value()?;
                let unknown = || git_repo::Error::unsupported(format_args!("--encoding={name}"));
                self.encoding = Some(Encoding::named(&name).ok_or_else(unknown)?);
            }
            _ => return Ok(self.notes.take_flag(flag, args)),
        }
        Ok(true)
    }
}

/// Reads the value of `--date`.
pub fn date_format(name: &[u8]) -> Result<DateFormat> {
    DateFormat::parse(&name.to_str_lossy()).ok_or_else(|| fatal!("unknown date format {}", name.as_bstr()))
}

/// Describes commits.
pub struct Pretty<'a> {
    /// The options.
    pub options: PrettyOptions,
    /// The format.
    pub format: Format,
    /// The colours.
    pub palette: Palette,
    /// The length of short ids, if not the usual.
    pub abbreviation: Option<usize>,
    /// Whether the built-in formats show people under their proper names.
    pub maps_people: bool,
    repo: &'a Repo,
    mailmap: &'a Mailmap,
    date: DateFormat,
    encoding: Encoding,
    /// The names and trees of the notes that are wanted.
    notes: Vec<(BString, ObjectId)>,
    decorations: OnceCell<Decorations>,
}

impl<'a> Pretty<'a> {
    /// Resolves `options`.
    pub fn new(repo: &'a Repo, options: PrettyOptions, mailmap: &'a Mailmap) -> Result<Self> {
        let format = match (&options.format, repo.config.string("format.pretty")) {
            (None, Some(name)) => Format::parse(name, &repo.config)?,
            (format, _) => format.clone().unwrap_or_default(),
        };
        let template = if let Format::Template { text, .. } = &format { &text[..] } else { b"" };
        let date = match (&options.date, repo.config.string("log.date")) {
            (Some(date), _) => date.clone(),
            _ if template == REFERENCE.as_bytes() => Style::Short.into(),
            (None, name) => name.map_or(Ok(DateFormat::default()), |name| date_format(name))?,
        };
        let wants_notes =
            options.notes.is_on.unwrap_or(options.format.is_none() || template.contains_str("%N"));
        let notes = if wants_notes { options.notes.trees(repo)? } else { Vec::new() };
        let encoding = options.encoding.unwrap_or_else(|| Encoding::of_output(&repo.config));
        if encoding != Encoding::Utf8 && matches!(format, Format::Email(_)) {
            return Err(git_repo::Error::unsupported("a mail in Latin-1"));
        }
        let (palette, decorations) = Default::default();
        Ok(Self {
            encoding,
            options,
            format,
            palette,
            abbreviation: None,
            maps_people: true,
            repo,
            mailmap,
            date,
            notes,
            decorations,
        })
    }

    /// The short name of `id`.
    pub fn abbreviate(&self, id: ObjectId) -> Result<String> {
        self.repo.objects.abbreviate(id, self.abbreviation.map_or_else(|| self.repo.abbreviation(), Ok)?)
    }

    /// `id` as a commit's first line has it.
    pub fn heading_id(&self, id: ObjectId) -> Result<String> {
        if self.options.abbreviates { self.abbreviate(id) } else { Ok(id.to_string()) }
    }

    /// The names of all commits.
    pub fn decorations(&self) -> Result<&Decorations> {
        if let Some(known) = self.decorations.get() {
            return Ok(known);
        }
        let loaded = Decorations::load(self.repo, &self.options.decorations)?;
        Ok(self.decorations.get_or_init(|| loaded))
    }

    /// The sign for a commit's side, or for whether it is a cherry, if one was asked for.
    pub fn mark(&self, visit: &Visit) -> Option<u8> {
        match (self.options.shows_sides, self.options.cherries) {
            _ if visit.is_cherry => Some(b'='),
            (true, _) => Some(if visit.is_left { b'<' } else { b'>' }),
            (false, cherries) => (cherries == Some(Cherries::Mark)).then_some(b'+'),
        }
    }

    /// `HEAD@{2}`, or with a date in the braces if dates were asked for.
    pub fn selector(&self, name: &[u8], step: &Move) -> String {
        match step.by_time.unwrap_or(self.options.date.is_some()) {
            true => format!("{}@{{{}}}", name.as_bstr(), self.date.show(step.entry.signature.time)),
            false => format!("{}@{{{}}}", name.as_bstr(), step.index),
        }
    }

    /// Writes the lines about one person, who is such as the `Author`.
    pub fn person(&self, out: &mut Vec<u8>, role: &str, person: &Signature) {
        let (date, identity) = (self.date.show(person.time), person.identity());
        match self.format {
            Format::Oneline => {}
            Format::Fuller => put!(out, role, ":     ", identity, "\n", role, "Date: ", date, "\n"),
            Format::Medium => put!(out, role, ": ", identity, "\nDate:   ", date, "\n"),
            _ => put!(out, role, ": ", identity, "\n"),
        }
    }

    /// All that follows a commit's first line.
    pub fn describe(&self, visit: &Visit) -> Result<Vec<u8>> {
        Ok(self.encoding.encode(self.describe_in_utf8(visit)?))
    }

    fn describe_in_utf8(&self, visit: &Visit) -> Result<Vec<u8>> {
        let (commit, mut out) = (read_commit(self.repo, visit.id)?, Vec::new());
        match &self.format {
            Format::Template { text, .. } => return self.expand(text, &commit, visit),
            Format::Oneline => out = message::subject(&commit.message).into(),
            Format::Email(prefix) => email::write(&mut out, &commit, prefix),
            _ => {
                self.headers(&mut out, &commit, visit)?;
                self.indented(&mut out, &commit.message);
                out.truncate(trim_end(&out).len());
                out.push(b'\n');
            }
        }
        let notes = self.notes(commit.id, false)?;
        if !notes.is_empty() && matches!(self.format, Format::Email(_)) {
            put!(&mut out, "---\n");
        }
        out.extend(notes);
        Ok(out)
    }

    fn headers(&self, out: &mut Vec<u8>, commit: &Commit, visit: &Visit) -> Result<()> {
        if self.format == Format::Raw {
            let data = self.repo.objects.read(commit.id)?.data;
            put!(out, data.split_str("\n\n").next().unwrap_or_default(), "\n\n");
            return Ok(());
        }
        if visit.parents.len() > 1 {
            let parents = visit.parents.iter().map(|&id| self.abbreviate(id)).collect::<Result<Vec<_>>>()?;
            put!(out, "Merge: ", parents.join(" "), "\n");
        }
        let count = if matches!(self.format, Format::Full | Format::Fuller) { 2 } else { 1 };
        for (role, person) in
            [("Author", &commit.author), ("Commit", &commit.committer)].into_iter().take(count)
        {
            self.person(
                out,
                role,
                &if self.maps_people { self.mailmap.apply(person) } else { person.clone() },
            );
        }
        out.push(b'\n');
        Ok(())
    }

    fn indented(&self, out: &mut Vec<u8>, text: &[u8]) {
        let tab_size = self
            .options
            .tab_size
            .unwrap_or(if matches!(self.format, Format::Short | Format::Raw) { 0 } else { 8 });
        let lines = lines(message::skip_blank_lines(text)).into_iter();
        for line in lines.take_while(|line| self.format != Format::Short || !is_blank(line)) {
            put!(out, "    ");
            message::expand_tabs(out, trim_end(line), tab_size);
            out.push(b'\n');
        }
    }

    fn notes(&self, id: ObjectId, bare: bool) -> Result<Vec<u8>> {
        notes::describe(self.repo, &self.notes, id, bare)
    }
}
