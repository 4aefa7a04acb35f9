//! `column`: lay out lines in columns, or their fields as a table.

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result};
use gnu_options::Options;
use unicode_width::UnicodeWidthChar;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Lay out lines in columns, or their fields as a table.";
    Table "-t, --table" "make a table";
    Separators "-s, --separator=CHARS" "any of CHARS ends a field; by default, any run of blanks";
    Gap "-o, --output-separator=TEXT" "put TEXT between a table's columns";
    Names "-N, --table-columns=NAMES" "the columns' headings, separated by commas";
    NoHeadings "-d, --table-noheadings" "do not print them";
    Right "-R, --table-right=COLUMNS" "align these, by number or name, to the right";
    Hide "-H, --table-hide=COLUMNS" "leave these out";
    Limit "-l, --table-columns-limit=NUM" "the last of NUM fields takes the rest of a line";
    KeepEmpty "-L, --keep-empty-lines, --table-empty-lines" "do not skip empty lines";
    Width "-c, --output-width=WIDTH" "the width to fill";
    Across "-x, --fillrows" "fill rows before columns";
}

const TAB: usize = 8;

#[derive(Default)]
struct Table {
    separators: Option<String>,
    gap: Option<String>,
    names: Vec<String>,
    hides_names: bool,
    right: Vec<String>,
    hidden: Vec<String>,
    limit: Option<usize>,
}

/// Runs `column`.
pub fn main(args: Args) -> Result<u8> {
    let (mut parser, mut table) = (Opt::parser(args), Table::default());
    let (mut is_table, mut keeps_empty, mut is_across, mut width) = (false, false, false, None);
    while let Some(option) = parser.next_option()? {
        let value = parser.value();
        let list = || value.to_string_lossy().split(',').map(String::from).collect();
        match option {
            Opt::Table => is_table = true,
            Opt::Separators => table.separators = Some(value.to_string_lossy().into()),
            Opt::Gap => table.gap = Some(value.to_string_lossy().into()),
            Opt::Names => table.names = list(),
            Opt::NoHeadings => table.hides_names = true,
            Opt::Right => table.right = list(),
            Opt::Hide => table.hidden = list(),
            Opt::Limit => {
                table.limit =
                    Some(gnu_options::number::c_count(value.as_bytes(), "columns limit argument")?.max(1))
            }
            Opt::KeepEmpty => keeps_empty = true,
            Opt::Width => width = Some(gnu_options::number::c_count(value.as_bytes(), "columns argument")?),
            Opt::Across => is_across = true,
        }
    }
    if !is_table && [&table.names, &table.right, &table.hidden].iter().any(|list| !list.is_empty()) {
        return Err(Error::new("option --table required for all --table-*"));
    }
    let mut lines = Vec::new();
    let status = command::each(command::or_stdin(parser.operands()), |name| {
        let mut reader = Reader::new(Input::open(&name).on(&name)?);
        while let Some(line) = reader.line(b'\n').on(&name)? {
            lines.extend((keeps_empty || !line.trim_ascii().is_empty()).then(|| as_text(line)));
        }
        Ok(())
    });
    match () {
        _ if lines.is_empty() => {}
        _ if is_table => table.print(&lines)?,
        _ => fill(&lines, width.unwrap_or_else(screen_width), is_across)?,
    }
    Ok(status)
}

/// A line with escapes for its invalid bytes.
fn as_text(line: &[u8]) -> String {
    line.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

fn width_of(text: &str) -> usize {
    text.chars().filter_map(char::width).sum()
}

fn screen_width() -> usize {
    let of_terminal =
        command::sys::tty::size(1).ok().map(|size| size.columns.into()).filter(|columns| *columns > 0);
    of_terminal.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(80)
}

fn fill(lines: &[String], width: usize, is_across: bool) -> Result<()> {
    let cell = (lines.iter().map(|line| width_of(line)).max().unwrap_or(0) + 1).next_multiple_of(TAB);
    let columns = (width / cell).max(1);
    let (rows, mut out) = (lines.len().div_ceil(columns), Output::stdout());
    for row in 0..rows {
        let (first, step) = if is_across { (row * columns, 1) } else { (row, rows) };
        let mut tabs = 0;
        for line in lines[first..].iter().step_by(step).take(columns) {
            write!(out, "{}{line}", "\t".repeat(tabs))?;
            tabs = cell / TAB - width_of(line) / TAB;
        }
        out.put_byte(b'\n')?;
    }
    Ok(())
}

impl Table {
    fn fields<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let limit = self.limit.unwrap_or(usize::MAX);
        if let Some(separators) = &self.separators {
            return line.splitn(limit, |c| separators.contains(c)).collect();
        }
        let (mut fields, mut rest) = (Vec::new(), line.trim_start_matches([' ', '\t']));
        while !rest.is_empty() {
            let (field, tail) =
                rest.split_once([' ', '\t']).filter(|_| fields.len() + 1 < limit).unwrap_or((rest, ""));
            fields.push(field);
            rest = tail.trim_start_matches([' ', '\t']);
        }
        fields
    }

    /// For each of `count` columns, whether `list` has its number or name.
    fn listed(&self, list: &[String], count: usize) -> Result<Vec<bool>> {
        let mut listed = vec![false; count];
        for item in list {
            match item
                .parse::<usize>()
                .ok()
                .or_else(|| Some(self.names.iter().position(|name| name == item)? + 1))
            {
                Some(0) => listed.fill(true),
                Some(number) if number <= count => listed[number - 1] = true,
                Some(_) => {}
                None => return Err(Error::new(format!("undefined column name '{item}'"))),
            }
        }
        Ok(listed)
    }

    fn print(&self, lines: &[String]) -> Result<()> {
        let headings = (!self.names.is_empty() && !self.hides_names)
            .then(|| self.names.iter().map(String::as_str).collect());
        let rows: Vec<Vec<&str>> =
            headings.into_iter().chain(lines.iter().map(|line| self.fields(line))).collect();
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &rows {
            widths.iter_mut().zip(row).for_each(|(width, field)| *width = width_of(field).max(*width));
        }
        let (right, hidden) =
            (self.listed(&self.right, widths.len())?, self.listed(&self.hidden, widths.len())?);
        let (shown, mut out): (Vec<_>, _) =
            ((0..widths.len()).filter(|column| !hidden[*column]).collect(), Output::stdout());
        for row in &rows {
            for &column in &shown {
                let field = row.get(column).copied().unwrap_or_default();
                let padding = " ".repeat(widths[column] - width_of(field));
                let is_last = shown.last() == Some(&column);
                match right[column] {
                    _ if is_last && field.is_empty() => {}
                    true => write!(out, "{padding}{field}")?,
                    false => write!(out, "{field}{}", if is_last { "" } else { &padding })?,
                }
                out.put(if is_last { "" } else { self.gap.as_deref().unwrap_or("  ") }.as_bytes())?;
            }
            out.put_byte(b'\n')?;
        }
        Ok(())
    }
}
