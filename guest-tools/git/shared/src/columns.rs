//! Lists in columns: `--column` and the `column.*` settings.

use git_diff::put;
use git_diff::text::width;
use git_repo::{Args, ByteSlice, Config, Error, Result, process};

#[derive(Clone, Copy, Default, PartialEq)]
enum Layout {
    /// Each column is filled before the next.
    #[default]
    Down,
    Across,
    /// There is one column.
    Plain,
}

/// Whether to use columns, and how.
#[derive(Clone, Default)]
pub struct Columns {
    /// Whether there are any.
    pub is_on: bool,
    /// Whether the command line asked for them.
    pub is_explicit: bool,
    layout: Layout,
    /// Each column is only as wide as it must be.
    is_dense: bool,
    /// The longest line, if not the terminal's.
    pub width: Option<usize>,
    /// What starts each line.
    pub indent: Vec<u8>,
}

impl Columns {
    /// What `column.ui` and `column.COMMAND` ask for.
    pub fn configured(config: &Config, command: &str) -> Result<Self> {
        let (mut columns, own) = (Self::default(), format!("column.{command}"));
        for setting in
            config.settings.iter().filter(|setting| setting.key == "column.ui" || setting.key == own)
        {
            columns.set(setting.text()).map_err(|error| error.with_status(128))?;
        }
        Ok(columns)
    }

    /// Acts on `--column` or `--no-column`, and returns whether `flag` is one of them.
    pub fn take(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        if !matches!(flag, "--column" | "--no-column") {
            return Ok(false);
        }
        self.is_on = flag == "--column";
        self.set(&args.optional_value().unwrap_or_default())?;
        self.is_explicit = self.is_on;
        Ok(true)
    }

    /// Acts on a list of words such as `row,dense`. To choose a layout is to ask for columns.
    pub fn set(&mut self, words: &[u8]) -> Result<()> {
        let (mut is_on, mut layout) = (None, None);
        for word in words.split(|byte| b", ".contains(byte)) {
            match word {
                b"" => {}
                b"always" | b"never" => is_on = Some(word == b"always"),
                b"auto" => is_on = Some(process::writes_to_terminal()),
                b"column" => layout = Some(Layout::Down),
                b"row" => layout = Some(Layout::Across),
                b"plain" => layout = Some(Layout::Plain),
                b"dense" | b"nodense" => self.is_dense = word == b"dense",
                _ => return Err(Error::usage(format_args!("unsupported option '{}'", word.as_bstr()))),
            }
        }
        self.is_on = is_on.unwrap_or(self.is_on || layout.is_some());
        self.layout = layout.unwrap_or(self.layout);
        Ok(())
    }

    /// The lines that show `items`, with at least `padding` blanks between two.
    pub fn arrange(&self, items: &[Vec<u8>], padding: usize) -> Vec<u8> {
        let (mut out, indent) = (Vec::new(), if self.is_on { &self.indent[..] } else { b"" });
        if !self.is_on || self.layout == Layout::Plain || items.is_empty() {
            items.iter().for_each(|item| put!(&mut out, indent, item, "\n"));
            return out;
        }
        let lengths: Vec<_> = items.iter().map(|item| width(item)).collect();
        let widest = lengths.iter().max().unwrap_or(&0) + padding;
        let room = self.width.unwrap_or(process::columns() - 1).saturating_sub(indent.len());
        let mut grid = Grid { layout: self.layout, rows: 0, columns: (room / widest.max(1)).max(1) };
        grid.rows = items.len().div_ceil(grid.columns);
        while self.is_dense && grid.rows > 1 {
            let shorter = Grid { rows: grid.rows - 1, columns: items.len().div_ceil(grid.rows - 1), ..grid };
            if (0..shorter.columns).map(|column| shorter.width_of(column, &lengths) + padding).sum::<usize>()
                > room
            {
                break;
            }
            grid = shorter;
        }
        let widths: Vec<_> = (0..grid.columns)
            .map(|column| if self.is_dense { grid.width_of(column, &lengths) + padding } else { widest })
            .collect();
        for row in 0..grid.rows {
            let cells = (0..grid.columns).map(|column| (column, grid.at(row, column)));
            let mut gap = 0;
            put!(&mut out, indent);
            for (column, at) in cells.filter(|(_, at)| *at < items.len()) {
                put!(&mut out, " ".repeat(gap), items[at]);
                gap = widths[column] - lengths[at];
            }
            out.push(b'\n');
        }
        out
    }
}

#[derive(Clone, Copy)]
struct Grid {
    layout: Layout,
    rows: usize,
    columns: usize,
}

impl Grid {
    /// The number of the item in a cell.
    fn at(self, row: usize, column: usize) -> usize {
        if self.layout == Layout::Down { column * self.rows + row } else { row * self.columns + column }
    }

    fn width_of(self, column: usize, lengths: &[usize]) -> usize {
        (0..self.rows).filter_map(|row| lengths.get(self.at(row, column)).copied()).max().unwrap_or(0)
    }
}
