//! `uniq`.

use std::ffi::{OsStr, OsString};
use std::fs::File;

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result, quote};
use gnu_options::{Options, choose, number};

gnu_options::options! {
    enum Opt, "[OPTION]... [INPUT [OUTPUT]]", "Print the first of each run of equal lines.";
    Count "-c, --count" "put the length of the run before each line";
    Repeated "-d, --repeated" "only runs of several lines";
    AllRepeated "-D, --all-repeated[=HOW]" "every line of such runs; set them apart: none, prepend or separate";
    SkipFields "-f, --skip-fields=N" "do not compare the first N fields";
    Group "--group[=HOW]" "every line; set runs apart: separate, prepend, append or both";
    IgnoreCase "-i, --ignore-case" "compare without regard to case";
    SkipBytes "-s, --skip-chars=N" "do not compare the first N bytes";
    Unique "-u, --unique" "only runs of one line";
    Width "-w, --check-chars=N" "compare N bytes at most";
    Zero "-z, --zero-terminated" "lines end with NUL";
    Fields "-NUM" "";
}

/// Where empty lines go when all lines of a run are printed.
#[derive(Clone, Copy, PartialEq)]
enum Spacing {
    None,
    Between,
    Before,
    After,
    Around,
}

#[derive(Default)]
struct Uniq {
    count: bool,
    drop_single: bool,
    drop_repeated: bool,
    /// Set if every line of a run is printed.
    spacing: Option<Spacing>,
    skip_fields: usize,
    skip_bytes: usize,
    width: Option<usize>,
    ignore_case: bool,
    terminator: u8,
}

/// Drops or counts repeated lines.
pub fn uniq(args: Args) -> Result<u8> {
    use Spacing::{After, Around, Before, Between};
    let (mut parser, mut grouping) = (Opt::parser(args), None);
    let mut uniq = Uniq { terminator: b'\n', ..Uniq::default() };
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Count => uniq.count = true,
            Opt::Repeated => uniq.drop_single = true,
            Opt::AllRepeated => {
                let choices = [("none", Spacing::None), ("prepend", Before), ("separate", Between)];
                let how = parser.optional_value().unwrap_or_else(|| "none".into());
                (uniq.drop_single, uniq.spacing) = (true, Some(choose("--all-repeated", &how, &choices)?));
            }
            Opt::Group => {
                let choices =
                    [("prepend", Before), ("append", After), ("separate", Between), ("both", Around)];
                let how = parser.optional_value().unwrap_or_else(|| "separate".into());
                grouping = Some(choose("--group", &how, &choices)?);
            }
            Opt::SkipFields | Opt::Fields => uniq.skip_fields = count(&parser.value(), "fields to skip")?,
            Opt::SkipBytes => uniq.skip_bytes = count(&parser.value(), "bytes to skip")?,
            Opt::Width => uniq.width = Some(count(&parser.value(), "bytes to compare")?),
            Opt::IgnoreCase => uniq.ignore_case = true,
            Opt::Unique => uniq.drop_repeated = true,
            Opt::Zero => uniq.terminator = 0,
        }
    }
    if grouping.is_some() && (uniq.count || uniq.drop_single || uniq.drop_repeated) {
        return Err(Error::usage("--group is mutually exclusive with -c/-d/-D/-u"));
    } else if uniq.drop_repeated && uniq.spacing.is_some() {
        return Err(Error::usage("-D and -u cannot be combined"));
    } else if uniq.count && uniq.spacing.is_some() {
        return Err(Error::usage("printing all duplicated lines and repeat counts is meaningless"));
    }
    uniq.spacing = uniq.spacing.or(grouping);
    let names = command::or_stdin(parser.operands());
    gnu_options::expect_operands(&names, 1, 2)?;
    let mut reader = Reader::new(Input::open(&names[0]).on(&names[0])?);
    let mut out = match names.get(1).filter(|name| *name != "-") {
        Some(name) => Output::new(File::create(name).on(name)?),
        None => Output::stdout(),
    };
    uniq.filter(&mut reader, &names[0], &mut out)?;
    out.flush().map(|()| 0)
}

fn count(text: &OsStr, what: &str) -> Result<usize> {
    let count = number::saturate(number::parse_count(text.as_bytes()));
    let count = count.ok_or_else(|| Error::new(format!("{}: invalid number of {what}", text.display())))?;
    Ok(count.try_into().unwrap_or(usize::MAX))
}

impl Uniq {
    #[inline]
    fn key<'a>(&self, mut line: &'a [u8]) -> &'a [u8] {
        let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\n');
        for _ in 0..self.skip_fields.min(line.len()) {
            line = &line[line.iter().take_while(|byte| is_blank(byte)).count()..];
            line = &line[line.iter().take_while(|byte| !is_blank(byte)).count()..];
        }
        let line = line.get(self.skip_bytes..).unwrap_or_default();
        self.width.and_then(|width| line.get(..width)).unwrap_or(line)
    }

    #[inline]
    fn are_equal(&self, left: &[u8], right: &[u8]) -> bool {
        let (left, right) = (self.key(left), self.key(right));
        if self.ignore_case { left.eq_ignore_ascii_case(right) } else { left == right }
    }

    /// Prints each line as soon as it is known to be selected.
    fn filter(&self, reader: &mut Reader, name: &OsString, out: &mut Output) -> Result<()> {
        let (mut first, mut run, mut printed) = (Vec::new(), 0, false);
        let waits = self.count || self.drop_repeated;
        let shown_at = if self.drop_single { 2 } else { 1 };
        while let Some(line) =
            reader.line(self.terminator).context(|| format!("error reading {}", quote::always(name)))?
        {
            if run == 0 || !self.are_equal(&first, line) {
                if waits {
                    self.end_run(&first, run, out)?;
                }
                first.clear();
                command::append(&mut first, line);
                run = 0;
            }
            run += 1;
            if waits {
                continue;
            }
            if run == shown_at {
                let spacing = self.spacing.unwrap_or(Spacing::None);
                if matches!(spacing, Spacing::Before | Spacing::Around)
                    || (printed && spacing != Spacing::None)
                {
                    out.put_byte(self.terminator)?;
                }
                out.put_record(&first, self.terminator)?;
                printed = true;
            }
            if run > 1 && self.spacing.is_some() {
                out.put_record(line, self.terminator)?;
            }
        }
        if printed && matches!(self.spacing, Some(Spacing::After | Spacing::Around)) {
            out.put_byte(self.terminator)?;
        }
        if waits { self.end_run(&first, run, out) } else { Ok(()) }
    }

    fn end_run(&self, first: &[u8], run: u64, out: &mut Output) -> Result<()> {
        if run == 0 || if run == 1 { self.drop_single } else { self.drop_repeated } {
            return Ok(());
        }
        if self.count {
            out.put_number(run, 7)?;
            out.put_byte(b' ')?;
        }
        out.put_record(first, self.terminator)
    }
}
