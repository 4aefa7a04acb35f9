//! `envsubst`: fill environment variables into a text.

use std::ffi::OsStr;
use std::ops::Range;

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION] [NAMES]",
        "Copy standard input, replacing $NAME and ${NAME} with their values.\n\n\
         If NAMES is given, only the variables that it mentions in that way are replaced.";
    Variables "-v, --variables" "just list the variables in NAMES";
}

/// Runs `envsubst`.
pub fn main(args: Args) -> Result<u8> {
    let (mut parser, mut lists) = (Opt::parser(args), false);
    while let Some(Opt::Variables) = parser.next_option()? {
        lists = true;
    }
    let (operands, mut out) = (parser.operands(), Output::stdout());
    let allowed: Option<Vec<_>> = match &operands[..] {
        [] if lists => return Err(Error::new("missing arguments")),
        [] => None,
        [names] => Some(references(names.as_bytes()).map(|(_, name)| name).collect()),
        _ => return Err(Error::new("too many arguments")),
    };
    if lists {
        return allowed.into_iter().flatten().try_for_each(|name| out.put_record(name, b'\n')).map(|()| 0);
    }
    let mut reader = Reader::new(Input::stdin());
    while let Some(text) = reader.block(b'\n').context(|| "error while reading \"standard input\"")? {
        let mut done = 0;
        for (span, name) in
            references(text).filter(|(_, name)| allowed.as_ref().is_none_or(|all| all.contains(name)))
        {
            out.put(&text[done..span.start])?;
            out.put(std::env::var_os(OsStr::from_bytes(name)).unwrap_or_default().as_bytes())?;
            done = span.end;
        }
        out.put(&text[done..])?;
    }
    Ok(0)
}

/// Where each reference to a variable is, and the name in it.
fn references(text: &[u8]) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    memchr::memchr_iter(b'$', text).filter_map(|start| {
        let mut rest = &text[start + 1..];
        let is_braced = gnu_options::scan::take_byte(&mut rest, b'{');
        let name =
            gnu_options::scan::take_while(&mut rest, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        let is_closed = !is_braced || gnu_options::scan::take_byte(&mut rest, b'}');
        (is_closed && !name.first()?.is_ascii_digit()).then(|| (start..text.len() - rest.len(), name))
    })
}
