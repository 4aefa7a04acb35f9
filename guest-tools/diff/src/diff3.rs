//! `diff3`: compare or merge two files that come from a third.

use std::ffi::OsString;
use std::io::Read;
use std::ops::Range;

use command::{Args, Context, Error, Input, OsStrExt, Output, Result};
use gnu_options::Options;
use linediff::{Change, Settings};

gnu_options::options! {
    enum Opt, "[OPTION]... MINE OLDER YOURS",
        "Compare three files, or bring the changes from OLDER to YOURS into MINE.\n\n\
         The status is 0 on success, 1 if there are conflicts, and 2 on trouble.";
    Merge "-m, --merge" "write the merged file, not an ed script; implies -A";
    All "-A, --show-all" "take all changes, and bracket conflicts";
    Ed "-e, --ed" "take all changes, also over those of MINE";
    Overlap "-E, --show-overlap" "like -A, but leave OLDER out of conflicts";
    Easy "-3, --easy-only" "take only changes to what MINE has not changed";
    OnlyOverlap "-x, --overlap-only" "take only the others";
    Save "-i" "end an ed script with w and q";
    Label "-L, --label=LABEL" "show LABEL for a file's name; up to three times";
    Text "-a, --text" "take binary files as text";
    InitialTab "-T, --initial-tab" "put a tab before each line";
}

const MINE: usize = 0;
const OLDER: usize = 1;
const YOURS: usize = 2;
/// How far changes may slide, as when GNU's runs `diff`.
const HORIZON: usize = 100;

/// A stretch in which the files do not all agree.
struct Block {
    lines: [Range<usize>; 3],
    /// The file that differs, if the other two agree.
    odd: Option<usize>,
}

struct Files<'a> {
    lines: [Vec<&'a [u8]>; 3],
    labels: Vec<OsString>,
}

/// Runs `diff3`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(crate::TROUBLE);
    let (mut parser, mut given, mut labels) = (Opt::parser(args), Vec::new(), Vec::new());
    while let Some(option) = parser.next_option()? {
        labels.extend(parser.optional_value());
        given.push(option);
    }
    let names = parser.operands();
    gnu_options::expect_operands(&names, 3, 3)?;
    let mut modes = [Opt::All, Opt::Ed, Opt::Overlap, Opt::Easy, Opt::OnlyOverlap]
        .into_iter()
        .filter(|mode| given.contains(mode));
    let (mode, merges) = (modes.next(), given.contains(&Opt::Merge));
    if modes.next().is_some() || labels.len() > 3 || (merges && given.contains(&Opt::Save)) {
        return Err(Error::usage("incompatible options"));
    }
    let mut texts = [const { Vec::new() }; 3];
    for (text, name) in texts.iter_mut().zip(&names) {
        Input::open(name).and_then(|mut input| input.read_to_end(text)).on(name)?;
        if text.contains(&0) && !given.contains(&Opt::Text) {
            return Err(Error::new(format!("{}: cannot compare binary files", name.display())));
        }
    }
    labels.extend_from_slice(&names[labels.len()..]);
    let files = Files { lines: texts.each_ref().map(|text| linediff::lines(text)), labels };
    match mode {
        _ if merges => files.merge(mode.unwrap_or(Opt::All)),
        Some(mode) => files.ed_script(mode, given.contains(&Opt::Save)),
        None => files.report(if given.contains(&Opt::InitialTab) { b"\t" } else { b"  " }).map(|()| 0),
    }
}

impl Files<'_> {
    fn part(&self, block: &Block, file: usize) -> &[&[u8]] {
        &self.lines[file][block.lines[file].clone()]
    }

    /// Joins the changes that overlap or touch, of each other file against `common`.
    fn blocks(&self, common: usize) -> Vec<Block> {
        let (others, settings) =
            ([MINE, OLDER + YOURS - common], Settings { horizon: HORIZON, ..Settings::default() });
        let mut changes: Vec<(usize, Change)> = Vec::new();
        for file in others {
            changes.extend(
                linediff::changes(&self.lines[file], &self.lines[common], &settings)
                    .into_iter()
                    .map(|change| (file, change)),
            );
        }
        changes.sort_by_key(|(_, change)| change.new.start);
        // How many lines each file is ahead of the common one.
        let (mut changes, mut leads, mut blocks) = (changes.into_iter().peekable(), [0; 3], Vec::new());
        while let Some(start) = changes.peek().map(|(_, change)| change.new.start) {
            let (mut end, before) = (start, leads);
            while let Some((file, change)) = changes.next_if(|(_, change)| change.new.start <= end) {
                end = end.max(change.new.end);
                leads[file] += change.old.len() as isize - change.new.len() as isize;
            }
            let lines = [MINE, OLDER, YOURS].map(|file| {
                start.saturating_add_signed(before[file])..end.saturating_add_signed(leads[file])
            });
            let block = Block { lines, odd: None };
            let odd = (0..3).find(|odd| self.part(&block, (odd + 1) % 3) == self.part(&block, (odd + 2) % 3));
            blocks.push(Block { odd, ..block });
        }
        blocks
    }

    fn report(&self, indent: &[u8]) -> Result<()> {
        let mut out = Output::stdout();
        for block in self.blocks(YOURS) {
            writeln!(out, "===={}", block.odd.map(|file| (file + 1).to_string()).unwrap_or_default())?;
            // The lines that two files share are shown after the second.
            let order = if block.odd == Some(OLDER) { [MINE, YOURS, OLDER] } else { [MINE, OLDER, YOURS] };
            let skipped = block.odd.map(|odd| if odd == MINE { OLDER } else { MINE });
            for file in order {
                writeln!(out, "{}:{}", file + 1, ed_command(&block.lines[file], true))?;
                for line in self.part(&block, file).iter().filter(|_| skipped != Some(file)) {
                    let note: &[u8] =
                        if line.ends_with(b"\n") { b"" } else { b"\n\\ No newline at end of file\n" };
                    out.put(&[indent, line, note].concat())?;
                }
            }
        }
        Ok(())
    }

    /// What becomes of MINE's part of a block, if anything: new text, and whether that is a conflict.
    fn resolve(&self, block: &Block, mode: Opt) -> Option<(Vec<u8>, bool)> {
        let part = |file| self.part(block, file).concat();
        let marked =
            |mark: &str, file: usize| [mark.as_bytes(), b" ", self.labels[file].as_bytes(), b"\n"].concat();
        let start = match (block.odd, mode) {
            (Some(YOURS), Opt::OnlyOverlap) | (None, Opt::Easy) | (Some(MINE), _) => return None,
            (Some(YOURS), _) | (None, Opt::Ed | Opt::OnlyOverlap) => return Some((part(YOURS), false)),
            (Some(_), Opt::All) => [marked("<<<<<<<", OLDER), part(OLDER)].concat(),
            (Some(_), _) => return None,
            (None, Opt::All) => {
                [marked("<<<<<<<", MINE), part(MINE), marked("|||||||", OLDER), part(OLDER)].concat()
            }
            (None, _) => [marked("<<<<<<<", MINE), part(MINE)].concat(),
        };
        Some(([start, b"=======\n".into(), part(YOURS), marked(">>>>>>>", YOURS)].concat(), true))
    }

    fn merge(&self, mode: Opt) -> Result<u8> {
        let (mut out, mut copied, mut status) = (Output::stdout(), 0, 0);
        for block in self.blocks(OLDER) {
            if let Some((text, is_conflict)) = self.resolve(&block, mode) {
                out.put(&[self.lines[MINE][copied..block.lines[MINE].start].concat(), text].concat())?;
                (copied, status) = (block.lines[MINE].end, status | u8::from(is_conflict));
            }
        }
        out.put(&self.lines[MINE][copied..].concat()).map(|()| status)
    }

    fn ed_script(&self, mode: Opt, saves: bool) -> Result<u8> {
        let (mut out, mut status) = (Output::stdout(), 0);
        for block in self.blocks(OLDER).iter().rev() {
            let Some((text, is_conflict)) = self.resolve(block, mode) else { continue };
            let (lines, old) = (linediff::lines(&text), &block.lines[MINE]);
            status |= u8::from(is_conflict);
            writeln!(out, "{}", ed_command(old, !lines.is_empty()))?;
            // A line of one dot would end the text, so each leading dot is doubled for the while.
            for line in &lines {
                let dot: &[u8] = if line.starts_with(b".") { b"." } else { b"" };
                out.put_record(&[dot, line.strip_suffix(b"\n").unwrap_or(line)].concat(), b'\n')?;
            }
            out.put(if lines.is_empty() { b"" } else { b".\n" })?;
            if lines.iter().any(|line| line.starts_with(b".")) {
                writeln!(out, "{}s/^\\.//", addresses(&(old.start..old.start + lines.len())))?;
            }
        }
        out.put(if saves { b"w\nq\n" } else { b"" }).map(|()| status)
    }
}

/// The command that replaces or deletes lines.
fn ed_command(lines: &Range<usize>, has_text: bool) -> String {
    let letter = if has_text { 'c' } else { 'd' };
    if lines.is_empty() { format!("{}a", lines.start) } else { format!("{}{letter}", addresses(lines)) }
}

fn addresses(lines: &Range<usize>) -> String {
    if lines.len() == 1 { lines.end.to_string() } else { format!("{},{}", lines.start + 1, lines.end) }
}
