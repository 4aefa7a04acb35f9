//! `dos2unix` and `unix2dos`.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use command::{Args, Context, Error, Input, Output, Result};
use gnu_options::Options;

use crate::shared::file::{self, BYTE_ORDER_MARK};

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...\n[OPTION]... -n FILE NEW [FILE NEW]...",
        "Convert the line endings of each FILE in place, or of standard input.";
    New "-n, --newfile" "write each result to a new file";
    Stdout "-O, --to-stdout" "write the results to standard output";
    Force "-f, --force" "convert binary files too";
    Follow "-F, --follow-symlink" "convert what symbolic links lead to";
    KeepDate "-k, --keepdate" "keep each file's time";
    KeepMark "-b, --keep-bom" "keep a byte order mark, as unix2dos does anyway";
    RemoveMark "-r, --remove-bom" "remove it, as dos2unix does anyway";
    AddMark "-m, --add-bom" "write one";
    Quiet "-q, --quiet" "say nothing";
    NoEffect "-o, -s, --oldfile, --safe" "";
}

struct Converter {
    to_dos: bool,
    options: Vec<Opt>,
}

/// Runs `dos2unix`.
pub fn dos2unix(args: Args) -> Result<u8> {
    run(args, false)
}

/// Runs `unix2dos`.
pub fn unix2dos(args: Args) -> Result<u8> {
    run(args, true)
}

fn run(args: Args, to_dos: bool) -> Result<u8> {
    let mut parser = Opt::parser(args);
    let options = std::iter::from_fn(|| parser.next_option().transpose()).collect::<Result<_>>()?;
    let (converter, names) = (Converter { to_dos, options }, parser.operands());
    if names.is_empty() || converter.has(Opt::Stdout) {
        return Ok(command::each(command::or_stdin(names), |name| {
            let mut text = Vec::new();
            Input::open(&name).and_then(|mut input| input.read_to_end(&mut text)).on(&name)?;
            let shown = if name == "-" { "stdin".as_ref() } else { name.as_ref() };
            Output::stdout().put(&converter.convert(&text, shown).ok_or(Error::silent(1))?)
        }));
    }
    let step = if converter.has(Opt::New) { 2 } else { 1 };
    if let Some(last) = names.last().filter(|_| names.len() % step != 0) {
        return Err(Error::new(format!("target of file {} not specified in new-file mode", last.display())));
    }
    Ok(command::each(names.chunks(step), |names| converter.file(names[0].as_ref(), names[step - 1].as_ref())))
}

impl Converter {
    fn has(&self, option: Opt) -> bool {
        self.options.contains(&option)
    }

    fn say(&self, message: String) {
        if !self.has(Opt::Quiet) {
            command::warn(message);
        }
    }

    fn file(&self, from: &Path, to: &Path) -> Result<()> {
        let (metadata, name) = (from.metadata().on(from)?, from.display());
        if to.is_symlink() && !self.has(Opt::Follow) {
            self.say(format!("Skipping symbolic link {}.", to.display()));
        } else if !metadata.is_file() {
            self.say(format!("Skipping {name}, not a regular file."));
        } else if let Some(text) = self.convert(&fs::read(from).on(from)?, from) {
            file::save(to, &text, true).on(to)?;
            if self.has(Opt::KeepDate) {
                File::open(to).and_then(|file| file.set_modified(metadata.modified()?)).on(to)?;
            }
            let target =
                if self.has(Opt::New) { format!("to file {} in", to.display()) } else { "to".into() };
            self.say(format!(
                "converting file {name} {target} {} format...",
                if self.to_dos { "DOS" } else { "Unix" }
            ));
        }
        Ok(())
    }

    /// `None` for a binary file.
    fn convert(&self, whole: &[u8], name: &Path) -> Option<Vec<u8>> {
        let text = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(whole);
        let keeps_mark = (self.to_dos || self.has(Opt::KeepMark)) && !self.has(Opt::RemoveMark);
        let has_mark = self.has(Opt::AddMark) || (keeps_mark && text.len() < whole.len());
        let mut converted = if has_mark { BYTE_ORDER_MARK.to_vec() } else { Vec::new() };
        for (line, number) in text.split_inclusive(|&byte| byte == b'\n').zip(1..) {
            if let Some(symbol) = line
                .iter()
                .find(|&&byte| byte < b' ' && !b"\n\r\t\x0c".contains(&byte) && !self.has(Opt::Force))
            {
                self.say(format!("Binary symbol 0x{symbol:02X} found at line {number}"));
                self.say(format!("Skipping binary file {}", name.display()));
                return None;
            }
            let bare = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"));
            converted.extend(bare.unwrap_or(line));
            converted.extend(bare.map_or("", |_| if self.to_dos { "\r\n" } else { "\n" }).bytes());
        }
        Some(converted)
    }
}
