//! Choosing, sorting and formatting references, for `branch`, `tag` and `for-each-ref`.

use std::cmp::Ordering;

use git_diff::colour;
use git_history::Ancestry;
use git_repo::gix_glob::{self, wildmatch};
use git_repo::{Args, BString, ByteSlice, Kind, ObjectId, Repo, Result, fatal};

use super::columns::Columns;
use super::ref_fields::{Reference, Value};
use super::ref_format::{Format, Quoting};
use super::{revision, say};

/// The help for [`Listing::take`].
#[macro_export]
macro_rules! listing_help {
    () => {
        "    --contains, --no-contains, --merged, --no-merged [<commit>], --points-at <object>
    --sort=<key>, --format=<format>, --omit-empty, -i, --ignore-case, --color[=<when>], --column[=<style>]
"
    };
}

/// Expands `%%`, `%(field)`, and two hexadecimal digits after `hex`.
pub fn expand(
    out: &mut Vec<u8>,
    mut format: &[u8],
    hex: &str,
    field: &mut dyn FnMut(&[u8]) -> Result<BString>,
) -> Result<()> {
    while let Some(&byte) = format.first() {
        let digits = format.strip_prefix(hex.as_bytes()).and_then(|rest| rest.get(..2)?.to_str().ok());
        format = if let Some(rest) = format.strip_prefix(b"%(") {
            let (name, rest) = rest
                .split_once_str(")")
                .ok_or_else(|| fatal!("malformed format string {}", format.as_bstr()))?;
            out.extend_from_slice(&field(name)?);
            rest
        } else if let Some(code) = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            out.push(code);
            &format[hex.len() + 2..]
        } else {
            out.push(byte);
            &format[if format.starts_with(b"%%") { 2 } else { 1 }..]
        };
    }
    Ok(())
}

/// The options that the three commands share.
#[derive(Default)]
pub struct Listing {
    contains: Vec<BString>,
    lacks: Vec<BString>,
    merged: Vec<BString>,
    unmerged: Vec<BString>,
    points_at: Vec<BString>,
    /// The last is the most significant.
    sort: Vec<BString>,
    /// `--no-sort` has dropped the keys that the settings give.
    is_sort_reset: bool,
    quoting: Option<Quoting>,
    /// Whether lines go side by side.
    pub columns: Columns,
    ignore_case: bool,
    omit_empty: bool,
    /// The value of `--format`.
    pub format: Option<BString>,
    /// What `--color` or `--no-color` says.
    pub colour: Option<bool>,
}

impl Listing {
    /// Takes `flag`, which the command has no other use for.
    pub fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--contains" | "--with" => self.contains.push(args.value_or("HEAD")),
            "--no-contains" | "--without" => self.lacks.push(args.value_or("HEAD")),
            "--merged" => self.merged.push(args.value_or("HEAD")),
            "--no-merged" => self.unmerged.push(args.value_or("HEAD")),
            "--points-at" => self.points_at.push(args.value_or("HEAD")),
            "--sort" => self.sort.push(args.value()?),
            "--format" => self.format = Some(args.value()?),
            "-i" | "--ignore-case" => self.ignore_case = true,
            "--omit-empty" => self.omit_empty = true,
            "--color" => self.colour = Some(colour::from_flag(args)?),
            "--no-color" => self.colour = Some(false),
            "--no-sort" => (self.sort, self.is_sort_reset) = (Vec::new(), true),
            "--no-points-at" => self.points_at.clear(),
            _ if self.columns.take(flag, args)? => {}
            _ => return Err(args.unsupported()),
        }
        Ok(())
    }

    /// Acts on `flag` if it asks for quoted fields, and returns whether it does.
    pub fn take_quoting(&mut self, flag: &str) -> Result<bool> {
        let quoting = match flag {
            "-s" | "--shell" => Quoting::Shell,
            "-p" | "--perl" => Quoting::Perl,
            "--python" => Quoting::Python,
            "--tcl" => Quoting::Tcl,
            _ => return Ok(false),
        };
        match self.quoting.replace(quoting) {
            Some(other) if other != quoting => Err(git_repo::Error::usage("more than one quoting style?")),
            _ => Ok(true),
        }
    }

    /// Whether an option was given that only makes sense for a list.
    pub fn filters(&self) -> bool {
        [&self.contains, &self.lacks, &self.merged, &self.unmerged, &self.points_at]
            .iter()
            .any(|list| !list.is_empty())
    }

    /// Whether `name` matches one of `patterns`, or there are none.
    pub fn matches(&self, patterns: &[BString], name: &[u8], mut mode: wildmatch::Mode) -> bool {
        mode.set(wildmatch::Mode::IGNORE_CASE, self.ignore_case);
        patterns.is_empty()
            || patterns.iter().any(|pattern| gix_glob::wildmatch(pattern.as_bstr(), name.as_bstr(), mode))
    }

    /// Those of `candidates` that the options select, in order. The setting `order` may name the order.
    pub fn select(
        &self,
        repo: &Repo,
        candidates: Vec<(BString, ObjectId)>,
        order: &str,
    ) -> Result<Vec<Reference>> {
        let mut kept = Vec::new();
        for reference in self.filter(repo, candidates)? {
            let configured = repo
                .config
                .all(order)
                .filter(|_| !self.is_sort_reset)
                .map(|setting| setting.text().as_bytes());
            let keys = configured
                .chain(self.sort.iter().map(|key| key.as_slice()))
                .rev()
                .chain([b"refname".as_slice()]);
            kept.push((
                keys.map(|key| self.sort_key(repo, &reference, key)).collect::<Result<Vec<_>>>()?,
                reference,
            ));
        }
        kept.sort_by(|(a, _), (b, _)| {
            a.iter().zip(b).map(|(a, b)| a.compare(b)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        });
        Ok(kept.into_iter().map(|(_, reference)| reference).collect())
    }

    fn filter(&self, repo: &Repo, candidates: Vec<(BString, ObjectId)>) -> Result<Vec<Reference>> {
        let commits = |names: &[BString]| {
            names.iter().map(|name| revision::commit_for_option(repo, name)).collect::<Result<Vec<_>>>()
        };
        let tests = [
            (commits(&self.contains)?, true, true),
            (commits(&self.lacks)?, true, false),
            (commits(&self.merged)?, false, true),
            (commits(&self.unmerged)?, false, false),
        ];
        let object = |name: &BString| {
            revision::resolve(repo, name)?.ok_or_else(|| fatal!("malformed object name '{name}'"))
        };
        let targets = self.points_at.iter().map(object).collect::<Result<Vec<_>>>()?;
        let mut kept = Vec::new();
        for (name, id) in candidates {
            let mut is_pointing = targets.is_empty() || targets.contains(&id);
            let mut inner = id;
            while !is_pointing && repo.objects.read(inner)?.kind == Kind::Tag {
                inner = repo.objects.tag(inner)?.target;
                is_pointing = targets.contains(&inner);
            }
            kept.extend(is_pointing.then_some(Reference { name, id }));
        }
        let ancestry = Ancestry::new(repo);
        for (others, are_ancestors, wanted) in tests.iter().filter(|(others, ..)| !others.is_empty()) {
            let (mut tips, mut with_tips) = (Vec::new(), Vec::new());
            for reference in kept {
                if let (tip, Kind::Commit) = repo.objects.peel_tags(reference.id)? {
                    tips.push(tip);
                    with_tips.push(reference);
                }
            }
            let related = if *are_ancestors {
                ancestry.which_contain(&tips, others)
            } else {
                ancestry.which_are_merged(&tips, others)
            }?;
            kept = with_tips
                .into_iter()
                .zip(related)
                .filter(|(_, related)| related == wanted)
                .map(|pair| pair.0)
                .collect();
        }
        Ok(kept)
    }

    fn sort_key(&self, repo: &Repo, reference: &Reference, key: &[u8]) -> Result<SortKey> {
        let field = key.strip_prefix(b"-").unwrap_or(key);
        let version = field.strip_prefix(b"version:").or(field.strip_prefix(b"v:"));
        let mut value = reference.field(repo, version.unwrap_or(field))?;
        if self.ignore_case {
            value.text.make_ascii_lowercase();
        }
        let version = version.map(|_| version_parts(&repo.config, &value.text));
        Ok(SortKey { value, version, is_reversed: key.starts_with(b"-") })
    }

    /// Prints a line for each of `references`, in the user's format or else in `default`. Columns have `padding` between them.
    pub fn print(&self, repo: &Repo, references: &[Reference], default: &str, padding: usize) -> Result<()> {
        let is_coloured = self.colour.unwrap_or_else(|| colour::is_configured(&repo.config, "ui"));
        let text = self.format.as_ref().map_or(default.as_bytes(), |format| format);
        let (format, mut lines) = (Format::parse(text, self.quoting, is_coloured)?, Vec::new());
        for reference in references {
            lines.extend(
                Some(format.line(repo, reference)?).filter(|line| !line.is_empty() || !self.omit_empty),
            );
        }
        say!(self.columns.arrange(&lines, padding))
    }
}

struct SortKey {
    value: Value,
    /// The text in pieces, if it is to be compared as a version.
    version: Option<Vec<VersionPart>>,
    is_reversed: bool,
}

impl SortKey {
    fn compare(&self, other: &Self) -> Ordering {
        let (a, b) = (&self.value, &other.value);
        let order = match (a.number, b.number) {
            (None, None) if self.version.is_some() => self.version.cmp(&other.version),
            (None, None) => a.text.cmp(&b.text),
            (a, b) => a.cmp(&b),
        };
        if self.is_reversed { order.reverse() } else { order }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum VersionPart {
    /// The mark of a release that comes before the plain one, by its place among those that are configured.
    Suffix(usize),
    End,
    /// A byte or a number. These compare as bytes do, except that a longer number is a greater one.
    Text(u8, usize, Vec<u8>),
}

/// What `name` sorts by as a version.
pub fn version_key(config: &git_repo::Config, name: &[u8]) -> impl Ord + use<> {
    version_parts(config, name)
}

fn version_parts(config: &git_repo::Config, mut text: &[u8]) -> Vec<VersionPart> {
    let key = if config.string("versionsort.suffix").is_some() { "suffix" } else { "prereleaseSuffix" };
    let suffixes: Vec<_> =
        config.all(format!("versionsort.{key}")).map(|setting| setting.text().as_bytes()).collect();
    let mut parts = Vec::new();
    while let Some(mut piece) = text.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).next() {
        let found =
            suffixes.iter().enumerate().filter(|(_, suffix)| !suffix.is_empty() && text.starts_with(suffix));
        parts.push(match found.max_by_key(|(_, suffix)| suffix.len()) {
            Some((place, suffix)) => {
                piece = suffix;
                VersionPart::Suffix(place)
            }
            None => VersionPart::Text(
                if matches!(piece[0], b'1'..=b'9') { b'1' } else { piece[0] },
                piece.len(),
                piece.into(),
            ),
        });
        text = &text[piece.len()..];
    }
    parts.push(
        suffixes.iter().position(|suffix| suffix.is_empty()).map_or(VersionPart::End, VersionPart::Suffix),
    );
    parts
}
