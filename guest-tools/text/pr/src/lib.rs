//! `pr`. uutils' pads columns differently from GNU's, and breaks pages at other places.

mod layout;
mod options;
mod pages;
mod row;

use std::ffi::OsString;
use std::io::BufReader;

use command::{Args, Context, Error, Input, OsStrExt, Output, Result, quote};
use jiff::Zoned;

use crate::layout::Printer;
use crate::options::{Order, Settings};
use crate::pages::Source;

/// Runs `pr`.
pub fn main(args: Args) -> Result<u8> {
    let (settings, names) = Settings::parse(args)?;
    let names = command::or_stdin(names);
    let group_len = if settings.order == Order::Parallel { names.len() } else { 1 };
    let mut status = 0;
    for group in names.chunks(group_len) {
        let mut sources = Vec::new();
        for name in group {
            match Input::open(name).on(name) {
                Ok(input) => sources.push((name, Source::new(BufReader::new(input)))),
                Err(_) if settings.is_quiet => status = 1,
                Err(error) => {
                    error.report();
                    status = 1;
                }
            }
        }
        if !sources.is_empty() {
            print(&settings, &mut sources)?;
        }
    }
    Ok(status)
}

/// Prints one file, or several side by side.
fn print(settings: &Settings, sources: &mut [(&OsString, Source)]) -> Result<()> {
    let file = Some(sources[0].0).filter(|name| *name != "-" && settings.order != Order::Parallel);
    let modified = file.and_then(|name| Zoned::try_from(std::fs::metadata(name).ok()?.modified().ok()?).ok());
    let date = jiff::fmt::strtime::format(&settings.date_format, &modified.unwrap_or_else(Zoned::now))
        .unwrap_or_else(|_| settings.date_format.clone());
    let title = settings.title.as_ref().or(file).map_or(&b""[..], |title| title.as_bytes());
    let mut printer = Printer::new(settings, sources.len(), date, title)
        .ok_or_else(|| Error::new("page width too narrow"))?;
    for number in 1..=*settings.pages.end() {
        let mut pages = Vec::new();
        for (name, source) in sources.iter_mut() {
            pages.push(source.page(printer.capacity()).context(|| quote::if_needed(&**name))?);
        }
        if pages.iter().all(pages::Page::is_past_the_end) {
            let (first, count) = (*settings.pages.start(), (number - 1).max(1));
            if first > count {
                command::warn(format_args!("starting page number {first} exceeds page count {count}"));
            }
            break;
        } else if settings.pages.contains(&number) {
            Output::stdout().put(&printer.print(number, &pages))?;
        } else {
            printer.skip(&pages);
        }
    }
    Ok(())
}
