//! Writes what `git blame` found.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use command::Output;
use git_diff::text::{chomp, digits, width};
use git_diff::{colour, put};
use git_history::blame::{BlamedCommit, Run};
use git_history::date::{DateFormat, Style, zone};
use git_history::{Encoding, Mailmap, message};
use git_repo::{BString, ByteSlice, NULL_ID, ObjectId, Repo, Result, Signature, Time, now};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    #[default]
    Columns,
    /// As `git annotate`.
    Tabs,
    Porcelain,
    /// With the commit's details on every line.
    LinePorcelain,
    /// The newest commits first, and without the lines.
    Incremental,
}

#[derive(Default)]
pub struct Report {
    pub layout: Layout,
    pub date: DateFormat,
    /// Columns for an id, of which a boundary's mark takes one.
    pub abbreviation: Option<usize>,
    pub hides_author: bool,
    pub hides_boundary: bool,
    pub shows_email: bool,
    pub shows_path: bool,
    pub shows_source_line: bool,
    /// The colour of a line that has the commit of the one before it.
    pub repeat_colour: String,
    /// The colours of the others, each with the time of writing up to which it applies.
    pub age_colours: Vec<(String, i64)>,
}

struct Details {
    author: Signature,
    committer: Signature,
    summary: BString,
}

type Runs = [(Run, Rc<BlamedCommit>)];

/// The file's path, and the name of the file that stood in for it, if one did.
type Subject<'a> = (&'a BString, Option<&'a BString>);

impl Details {
    fn of(repo: &Repo, id: ObjectId, mailmap: &Mailmap, (path, contents): Subject) -> Result<Self> {
        if id == NULL_ID {
            let (name, email, source) = match contents {
                None => ("Not Committed Yet", "not.committed.yet", path.to_string()),
                Some(file) if file == "-" => {
                    ("External file (--contents)", "external.file", "standard input".into())
                }
                Some(file) => ("External file (--contents)", "external.file", file.to_string()),
            };
            let author = Signature { name: name.into(), email: email.into(), time: now() };
            return Ok(Self {
                committer: author.clone(),
                author,
                summary: format!("Version of {path} from {source}").into(),
            });
        }
        let commit = Encoding::of_output(&repo.config).read_commit(repo, id)?;
        let summary =
            message::skip_blank_lines(&commit.message).split_str("\n").next().filter(|line| !line.is_empty());
        let summary = summary.map_or_else(|| format!("({id})").into(), BString::from);
        Ok(Self {
            author: mailmap.apply(&commit.author),
            committer: mailmap.apply(&commit.committer),
            summary,
        })
    }
}

fn padding(text: &[u8], columns: usize) -> String {
    " ".repeat(columns.saturating_sub(width(text)))
}

impl Report {
    pub fn write(&self, repo: &Repo, subject: Subject, lines: &[&[u8]], runs: &Runs) -> Result<()> {
        let (mailmap, mut details) = (Mailmap::load(repo)?, HashMap::new());
        for id in runs.iter().map(|(_, blamed)| blamed.suspect.commit).collect::<HashSet<_>>() {
            details.insert(id, Details::of(repo, id, &mailmap, subject)?);
        }
        let text = match self.layout {
            Layout::Columns | Layout::Tabs => self.columns(repo, subject.0, lines, runs, &details)?,
            _ => self.porcelain(repo, lines, runs, &details),
        };
        Ok(Output::stdout().put(&text)?)
    }

    fn person(&self, details: &Details) -> Vec<u8> {
        if self.shows_email {
            [b"<", &details.author.email[..], b">"].concat()
        } else {
            details.author.name.to_vec()
        }
    }

    /// The room for the longest date of the chosen format.
    fn date_width(&self) -> usize {
        match self.date.style {
            Style::Default => 30,
            Style::Rfc => 31,
            Style::Iso | Style::IsoStrict => 25,
            Style::Relative => 22,
            Style::Human | Style::Raw => 16,
            Style::Short | Style::Unix => 10,
            Style::Custom(_) => self.date.show(Time::default()).len(),
        }
    }

    fn columns(
        &self,
        repo: &Repo,
        path: &BString,
        lines: &[&[u8]],
        runs: &Runs,
        details: &HashMap<ObjectId, Details>,
    ) -> Result<Vec<u8>> {
        let widest = |measure: &dyn Fn(&Run, &BlamedCommit) -> usize| {
            runs.iter().map(|(run, blamed)| measure(run, blamed)).max().unwrap_or(0)
        };
        let unique = details
            .keys()
            .try_fold(0, |longest, &id| repo.abbreviate(id).map(|short| short.len().max(longest)))?;
        let id_width = self.abbreviation.unwrap_or(unique + 1).min(40);
        let shows_path = self.shows_path || runs.iter().any(|(_, blamed)| blamed.suspect.file.path != *path);
        let path_width = widest(&|_, blamed| blamed.suspect.file.path.len());
        let person_width = widest(&|_, blamed| width(&self.person(&details[&blamed.suspect.commit])));
        let (source_width, line_width) = (
            digits(widest(&|run, _| run.source + run.length)),
            digits(widest(&|run, _| run.line + run.length)),
        );

        let mut text = Vec::new();
        for (run, blamed) in runs {
            let (suspect, details) = (&blamed.suspect, &details[&blamed.suspect.commit]);
            let id = match blamed.is_boundary {
                true if self.hides_boundary => " ".repeat(40),
                true if self.layout != Layout::Tabs => format!("^{}", suspect.commit),
                _ => suspect.commit.to_string(),
            };
            let (person, date) = (self.person(details), self.date.show(details.author.time));
            let date = format!("{:>10}", format!("{date}{}", padding(date.as_bytes(), self.date_width())));
            for offset in 0..run.length {
                let (out, number) = (&mut text, run.line + offset + 1);
                let colour =
                    match self.age_colours.iter().find(|(_, end)| details.author.time.seconds <= *end) {
                        _ if self.layout == Layout::Tabs => "",
                        _ if offset > 0 && !self.repeat_colour.is_empty() => &self.repeat_colour,
                        by_age => by_age.map_or("", |(colour, _)| colour),
                    };
                put!(out, colour, id[..id_width]);
                if self.layout == Layout::Tabs {
                    let indent = " ".repeat(10usize.saturating_sub(person.len()));
                    put!(
                        out,
                        "\t(",
                        indent,
                        person,
                        "\t",
                        date,
                        "\t",
                        number,
                        ")",
                        chomp(lines[number - 1]),
                        "\n"
                    );
                    continue;
                }
                if shows_path {
                    put!(out, " ", suspect.file.path, " ".repeat(path_width - suspect.file.path.len()));
                }
                if self.shows_source_line {
                    put!(out, format_args!(" {:source_width$}", run.source + offset + 1));
                }
                if !self.hides_author {
                    put!(out, " (", person, padding(&person, person_width), " ", date);
                }
                let reset = if colour.is_empty() { "" } else { colour::RESET };
                put!(out, format_args!(" {number:line_width$}) "), reset, chomp(lines[number - 1]), "\n");
            }
        }
        Ok(text)
    }

    fn porcelain(
        &self,
        repo: &Repo,
        lines: &[&[u8]],
        runs: &Runs,
        details: &HashMap<ObjectId, Details>,
    ) -> Vec<u8> {
        let mut paths = HashMap::<_, HashSet<_>>::new();
        for (_, blamed) in runs {
            paths.entry(blamed.suspect.commit).or_default().insert(&blamed.suspect.file.path);
        }
        let (mut text, mut introduced) = (Vec::new(), HashSet::new());
        let (mut runs, is_incremental) = (Vec::from_iter(runs), self.layout == Layout::Incremental);
        if is_incremental {
            runs.sort_by_key(|(_, blamed)| Reverse(details[&blamed.suspect.commit].committer.time.seconds));
        }
        for (run, blamed) in runs {
            let id = blamed.suspect.commit;
            for offset in 0..if is_incremental { 1 } else { run.length } {
                let out = &mut text;
                put!(out, id, " ", (run.source + offset + 1), " ", (run.line + offset + 1));
                if offset == 0 {
                    put!(out, " ", run.length, "\n")
                } else {
                    put!(out, "\n")
                }
                let is_detailed = introduced.insert(id) || self.layout == Layout::LinePorcelain;
                if is_detailed {
                    let Details { author, committer, summary } = &details[&id];
                    for (role, person) in [("author", author), ("committer", committer)] {
                        put!(out, role, " ", person.name, "\n", role, "-mail <", person.email, ">\n");
                        put!(
                            out,
                            format_args!(
                                "{role}-time {}\n{role}-tz {}\n",
                                person.time.seconds,
                                zone(person.time)
                            )
                        );
                    }
                    put!(out, "summary ", summary, if blamed.is_boundary { "\nboundary\n" } else { "\n" });
                }
                if is_detailed || is_incremental || offset == 0 && paths[&id].len() > 1 {
                    if let Some(previous) = &blamed.previous {
                        put!(out, "previous ", previous.commit, " ", repo.quote(&previous.file.path), "\n");
                    }
                    put!(out, "filename ", repo.quote(&blamed.suspect.file.path), "\n");
                }
                if !is_incremental {
                    put!(out, "\t", chomp(lines[run.line + offset]), "\n");
                }
            }
        }
        text
    }
}
