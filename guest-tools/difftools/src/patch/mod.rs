//! `patch`: apply a diff to files.

mod dialog;
mod file;
mod names;
mod settings;
mod store;

use std::io::Read;

use linediff::PatchReader;
use toolkit::{Args, Context, Error, Input, Result, quote};

use self::file::Job;
use self::store::Store;

/// Runs `patch`.
pub fn main(args: Args) -> Result<u8> {
    toolkit::set_failure_status(crate::TROUBLE);
    let settings = settings::parse(args)?;
    run(&settings).map_err(|error| Error::new(format!("**** {error}")))
}

fn run(settings: &settings::Settings) -> Result<u8> {
    if let Some(folder) = &settings.folder {
        std::env::set_current_dir(folder)
            .context(|| format!("Can't change to directory {} ", quote::if_needed(folder)))?;
    }
    let mut patch = Vec::new();
    let read = Input::open(&settings.input).and_then(|mut input| input.read_to_end(&mut patch));
    read.context(|| format!("Can't open patch file {} ", quote::if_needed(&settings.input)))?;

    let (mut reader, mut store) = (PatchReader::new(&patch, settings.binary), Store::new(settings));
    let mut all_applied = None;
    while let Some(header) = reader.next_header() {
        let applied = Job::new(settings, &mut store, header).run(&mut reader)?;
        all_applied = Some(applied && all_applied.unwrap_or(true));
    }
    match all_applied {
        None if !patch.is_empty() => Err(Error::new("Only garbage was found in the patch input.")),
        _ => Ok((all_applied == Some(false)).into()),
    }
}
