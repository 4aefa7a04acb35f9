//! `rev`: reverse the characters of each line.

use command::{Args, Context, Input, Output, Reader, Result, locale};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Reverse the characters of each line.";
    Zero "-0, --zero" "lines end with NUL";
}

/// Runs `rev`.
pub fn main(args: Args) -> Result<u8> {
    let (mut parser, mut delimiter) = (Opt::parser(args), b'\n');
    while let Some(Opt::Zero) = parser.next_option()? {
        delimiter = 0;
    }
    let (mut out, mut reversed, utf8) = (Output::stdout(), Vec::new(), locale::is_utf8());
    Ok(command::each(command::or_stdin(parser.operands()), |name| {
        let mut reader =
            Reader::new(Input::open(&name).context(|| format!("cannot open {}", name.display()))?);
        while let Some(record) = reader.record(delimiter).on(&name)? {
            let (line, end) = record.split_at(record.len() - usize::from(record.ends_with(&[delimiter])));
            reversed.clear();
            if line.is_ascii() {
                command::append(&mut reversed, line);
            } else {
                // Each character is reversed twice, and so stays whole.
                reversed.extend(locale::characters(line, utf8).flat_map(|character| character.iter().rev()));
            }
            reversed.reverse();
            out.put(&reversed)?;
            out.put(end)?;
        }
        Ok(())
    }))
}
