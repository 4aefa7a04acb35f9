//! `patch`: apply a diff to files.

mod dialog;
mod ed;
mod file;
mod names;
mod originals;
mod settings;
mod store;
mod times;

use std::io::Read;

use command::{Args, Context, Error, Input, Result, quote};
use linediff::{Header, PatchReader};

use self::file::Job;
use self::originals::Originals;
use self::settings::Nameless;
use self::store::Store;

/// Runs `patch`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(crate::TROUBLE);
    let settings = settings::parse(args)?;
    run(&settings).map_err(|error| Error::new(format!("**** {error}")))
}

/// Whether the text between parts has a header of `git log` or `git format-patch`.
fn starts_commit(lines: &[&[u8]]) -> bool {
    lines.iter().any(|line| line.starts_with(b"commit ") || line.starts_with(b"From "))
}

fn has_name(header: &Header) -> bool {
    [&header.old.name, &header.new.name, &header.index].iter().any(|name| name.is_some())
}

/// Whether the patch has a part with such a header.
fn has_part(patch: &[u8], is_wanted: impl Fn(&Header) -> bool) -> bool {
    let mut reader = PatchReader::new(patch, false);
    while let Some(header) = reader.next_header() {
        // A damaged hunk is reported when it is applied.
        if is_wanted(&header) || reader.hunks(header.format).is_err() {
            return true;
        }
    }
    false
}

fn run(settings: &settings::Settings) -> Result<u8> {
    if let Some(folder) = &settings.folder {
        std::env::set_current_dir(folder)
            .context(|| format!("Can't change to directory {} ", quote::if_needed(folder)))?;
    }
    let mut patch = Vec::new();
    let read = Input::open(&settings.input).and_then(|mut input| input.read_to_end(&mut patch));
    read.context(|| format!("Can't open patch file {} ", quote::if_needed(&settings.input)))?;

    let (mut reader, mut store) =
        (PatchReader::new(&patch, settings.binary), Store::new(settings, Originals::for_patch(&patch)));
    let mut all_applied = None;
    let garbage = || Error::new("Only garbage was found in the patch input.");
    let may_lack_names = settings.file.is_some() || settings.format.is_some();
    if settings.format == Some(Nameless::Ed) || !has_part(&patch, |_| true) {
        match (ed::script(&patch).filter(|_| may_lack_names), &settings.file) {
            (Some(script), Some(file)) => return ed::apply(settings, &mut store, file, &script).map(|()| 0),
            (Some(script), None) => {
                let line = linediff::lines(&patch).len() - script.len() + 1;
                settings.say(&format!("can't find file to patch at input line {line}\n"));
                settings.say("No file to patch.  Skipping patch.\n");
                return Ok(1);
            }
            (None, _) if patch.is_empty() => {}
            (None, _) => return Err(garbage()),
        }
    } else if !may_lack_names && !has_part(&patch, has_name) {
        return Err(garbage());
    }
    while let Some(header) = reader.next_header() {
        // The lead of a part without hunks goes on until the next part.
        let lead = reader.lead();
        let (before, after) =
            lead.split_at(lead.iter().rposition(|line| line.starts_with(b"diff --git ")).unwrap_or(0));
        let is_last_of_commit = starts_commit(after);
        if starts_commit(before) {
            store.originals.start_commit();
        }
        let applied = Job::new(settings, &mut store, header).run(&mut reader)?;
        if is_last_of_commit {
            store.originals.start_commit();
        }
        all_applied = Some(applied && all_applied.unwrap_or(true));
    }
    if let (None, true, Some(file), Some(output)) =
        (all_applied, patch.is_empty(), &settings.file, &settings.output)
    {
        let text = std::fs::read(file).context(|| format!("Can't open file {} ", quote::if_needed(file)))?;
        let [file, written] = [file, output].map(quote::if_needed);
        settings.remark(&format!("patching file {written} (read from {file})\n"));
        store.append(output, &text)?;
    }
    Ok((all_applied == Some(false)).into())
}
