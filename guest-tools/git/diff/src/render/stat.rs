//! Writes how much each file changed: `--stat`, `--numstat` and `--shortstat`.

use super::Palette;
use crate::put;
use crate::text::{digits, width};

/// How much a file changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// In lines.
    Lines {
        /// How many are new.
        added: usize,
        /// How many are gone.
        removed: usize,
    },
    /// A binary file's sizes before and after, both zero if its content is the same.
    Bytes(usize, usize),
    /// It has a conflict.
    Unmerged,
}

impl Amount {
    /// How many lines are new, and how many are gone.
    pub fn lines(self) -> (usize, usize) {
        match self {
            Self::Lines { added, removed } => (added, removed),
            _ => (0, 0),
        }
    }

    /// Writes the two columns that open a line of `--numstat`.
    pub fn write_columns(self, out: &mut Vec<u8>) {
        match self {
            Self::Bytes(..) => put!(out, "-\t-\t"),
            _ => put!(out, self.lines().0, "\t", self.lines().1, "\t"),
        }
    }
}

/// A row of the table.
pub struct FileStat {
    /// The path as it is shown.
    pub name: Vec<u8>,
    /// How much changed.
    pub amount: Amount,
}

/// Limits on the table. Each is absent by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct StatLayout {
    /// Columns in all, in place of the terminal's.
    pub width: Option<usize>,
    /// Columns for a name.
    pub name_width: Option<usize>,
    /// Columns for the bar.
    pub bar_width: Option<usize>,
    /// Rows.
    pub count: Option<usize>,
}

impl StatLayout {
    /// Writes the table and its totals, in `room` columns unless a width was set.
    pub fn write(&self, out: &mut Vec<u8>, files: &[FileStat], room: usize, palette: &Palette) {
        let shown = &files[..self.count.unwrap_or(usize::MAX).min(files.len())];
        let largest = |measure: &dyn Fn(&FileStat) -> usize| shown.iter().map(measure).max().unwrap_or(0);
        let most = largest(&|file| file.amount.lines().0 + file.amount.lines().1);
        let number_width =
            digits(most).max(largest(&|file| 3 * usize::from(matches!(file.amount, Amount::Bytes(..)))));
        let wanted_bar = largest(&|file| match file.amount {
            Amount::Lines { .. } => most,
            Amount::Bytes(old, new) => digits(old) + digits(new) + " ->  bytes".len(),
            Amount::Unmerged => 4,
        });
        let (name_width, bar_width) =
            self.share(room, number_width, largest(&|file| width(&file.name)), wanted_bar);

        let Palette { old, new, reset, .. } = palette;
        for file in shown {
            put!(out, " ", fit(&file.name, name_width), " | ");
            match file.amount {
                Amount::Unmerged => put!(out, "Unmerged"),
                Amount::Bytes(0, 0) => put!(out, format_args!("{:>number_width$}", "Bin")),
                Amount::Bytes(before, after) => {
                    put!(out, format_args!("{:>number_width$} ", "Bin"));
                    put!(out, old, before, reset, " -> ", new, after, reset, " bytes");
                }
                Amount::Lines { added, removed } => {
                    put!(out, format_args!("{:>number_width$}", added + removed));
                    out.extend((added + removed > 0).then_some(b' '));
                    let (plus, minus) = bar(added, removed, most, bar_width);
                    for (colour, sign, count) in [(new, "+", plus), (old, "-", minus)] {
                        if count > 0 {
                            put!(out, colour, sign.repeat(count), reset);
                        }
                    }
                }
            }
            out.push(b'\n');
        }
        if shown.len() < files.len() {
            put!(out, " ...\n");
        }
        write_totals(out, files);
    }

    /// Divides the room between names and bars. If it is short, bars get about three eighths.
    fn share(&self, room: usize, number_width: usize, name: usize, bar: usize) -> (usize, usize) {
        let fixed = number_width + 6;
        let total = self.width.unwrap_or(room).max(16 + fixed);
        let (name, bar) = (name.min(self.name_width.unwrap_or(name)), bar.min(self.bar_width.unwrap_or(bar)));
        if name + fixed + bar <= total {
            return (name, bar);
        }
        let fair = (total.saturating_mul(3) / 8).saturating_sub(fixed);
        let bar = if bar > fair { fair.max(6).min(self.bar_width.unwrap_or(usize::MAX)) } else { bar };
        let name = name.min(total - fixed - bar);
        (name, total - fixed - name)
    }
}

/// The name padded to `columns`, or its end, from a slash if it has one.
fn fit(name: &[u8], columns: usize) -> Vec<u8> {
    let mut fitted = name.to_vec();
    if width(name) > columns {
        let starts = (0..name.len()).filter(|&at| name[at] & 0xc0 != 0x80);
        let end = starts.map(|at| &name[at..]).find(|end| width(end) + 3 <= columns).unwrap_or_default();
        fitted = [b"...", &end[memchr::memchr(b'/', end).unwrap_or(0)..]].concat();
    }
    let padding = columns.saturating_sub(width(&fitted));
    fitted.extend(std::iter::repeat_n(b' ', padding));
    fitted
}

/// How many plus and minus signs to draw. Any change gets at least one.
fn bar(added: usize, removed: usize, most: usize, columns: usize) -> (usize, usize) {
    if columns > most {
        return (added, removed);
    }
    let scale = |count: usize| match count as u64 {
        0 => 0,
        count => 1 + (count * columns.saturating_sub(1) as u64 / most as u64) as usize,
    };
    let total = scale(added + removed).max(2 * usize::from(added > 0 && removed > 0));
    if added < removed {
        (scale(added), total - scale(added))
    } else {
        (total - scale(removed), scale(removed))
    }
}

/// Writes ` 2 files changed, 3 insertions(+)`.
pub fn write_totals(out: &mut Vec<u8>, files: &[FileStat]) {
    let count = files.iter().filter(|file| file.amount != Amount::Unmerged).count();
    let lines = files.iter().map(|file| file.amount.lines());
    let (added, removed) = lines.fold((0, 0), |sum, file| (sum.0 + file.0, sum.1 + file.1));
    let plural = |count| if count == 1 { "" } else { "s" };
    put!(out, " ", count, " file", plural(count), " changed");
    if count > 0 && (added > 0 || removed == 0) {
        put!(out, ", ", added, " insertion", plural(added), "(+)");
    }
    if count > 0 && (removed > 0 || added == 0) {
        put!(out, ", ", removed, " deletion", plural(removed), "(-)");
    }
    out.push(b'\n');
}

/// Two paths as one, with the folders that they share outside braces: `src/{a => b}/lib.rs`.
pub fn abbreviate_rename(old: &[u8], new: &[u8]) -> Vec<u8> {
    let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let head = memchr::memrchr(b'/', &old[..same]).map_or(0, |slash| slash + 1);
    // The head's last slash may open the tail as well.
    let (old_rest, new_rest) = (&old[head.saturating_sub(1)..], &new[head.saturating_sub(1)..]);
    let same = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    let tail = memchr::memchr(b'/', &old[old.len() - same..]).map_or(0, |slash| same - slash);
    let middle = |path: &[u8]| path[head..(path.len() - tail).max(head)].to_vec();
    let (open, close) = if head + tail > 0 { ("{", "}") } else { ("", "") };
    let mut name = Vec::new();
    put!(&mut name, old[..head], open, middle(old), " => ", middle(new), close, old[old.len() - tail..]);
    name
}
