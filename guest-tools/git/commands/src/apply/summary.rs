//! `--stat`, `--numstat` and `--summary`, whose layouts differ a little from those of a diff.

use git_diff::patch::{FilePatch, Relation};
use git_diff::text::Kind;
use git_diff::{Amount, Differ, FileStat, put, write_totals};
use git_repo::{ByteSlice, Mode};

use super::Options;

const NAME_COLUMNS: usize = 50;
const COLUMNS: usize = 70;

pub fn describe(patches: &[FilePatch], options: &Options, differ: &Differ) -> Vec<u8> {
    let mut out = Vec::new();
    if options.is_quiet {
        return out;
    }
    let measure = |patch: &FilePatch| {
        let (added, removed) = (patch.lines(Kind::Added).count(), patch.lines(Kind::Removed).count());
        let amount =
            if patch.binary.is_some() { Amount::Bytes(0, 0) } else { Amount::Lines { added, removed } };
        FileStat { name: differ.quote(patch.path()).into(), amount }
    };
    let files: Vec<_> = patches.iter().map(measure).collect();
    if options.stat {
        let paths = patches.iter().flat_map(|patch| [&patch.old_path, &patch.new_path]).flatten();
        table(
            &mut out,
            &files,
            paths.map(|path| differ.quote(path).len()).max().unwrap_or(0).min(NAME_COLUMNS),
        );
    }
    for (file, patch) in files.iter().zip(patches).filter(|_| options.numstat) {
        file.amount.write_columns(&mut out);
        if options.nul { put!(&mut out, patch.path(), "\0") } else { put!(&mut out, file.name, "\n") }
    }
    patches.iter().filter(|_| options.summary).for_each(|patch| summary(&mut out, patch));
    out
}

fn table(out: &mut Vec<u8>, files: &[FileStat], name_width: usize) {
    let most =
        files.iter().map(|file| file.amount.lines().0 + file.amount.lines().1).max().unwrap_or(0).max(1);
    let scale = |count: usize| (count * most.min(COLUMNS - name_width) + most / 2) / most;
    for FileStat { name, amount } in files {
        let mut name = name.clone();
        if name.len() > name_width {
            let end = &name[name.len() + 3 - name_width..];
            name = [b"...", &end[end.find_byte(b'/').unwrap_or(0)..]].concat();
        }
        put!(out, " ", name, " ".repeat(name_width - name.len()), " |");
        match *amount {
            Amount::Lines { added, removed } => {
                let (plus, all) = (scale(added), scale(added + removed));
                put!(
                    out,
                    format_args!("{:5} ", added + removed),
                    "+".repeat(plus),
                    "-".repeat(all - plus),
                    "\n"
                );
            }
            _ => put!(out, "  Bin\n"),
        }
    }
    write_totals(out, files);
}

fn summary(out: &mut Vec<u8>, patch: &FilePatch) {
    let (Some(old), Some(new)) = (&patch.old_path, &patch.new_path) else {
        let (verb, mode) =
            if patch.old_path.is_none() { ("create", patch.new_mode) } else { ("delete", patch.old_mode) };
        return put!(
            out,
            " ",
            verb,
            " ",
            mode.map(|mode| format!("mode {} ", Mode(mode))).unwrap_or_default(),
            patch.path(),
            "\n"
        );
    };
    if let Some(relation) = patch.relation {
        let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let head = old[..same].rfind_byte(b'/').map_or(0, |slash| slash + 1);
        let (open, close) = if head > 0 { ("{", "}") } else { ("", "") };
        put!(out, if relation == Relation::Copy { " copy " } else { " rename " }, old[..head], open);
        put!(out, old[head..], " => ", new[head..], close, format_args!(" ({}%)\n", patch.score));
    }
    if let Some((before, after)) =
        patch.old_mode.zip(patch.new_mode).filter(|(before, after)| before != after)
    {
        put!(out, " mode change ", Mode(before), " => ", Mode(after));
        if patch.relation.is_some() { put!(out, "\n") } else { put!(out, " ", new, "\n") }
    }
}
