//! `git interpret-trailers`.

use std::os::unix::fs::MetadataExt;

use git_repo::files::Lock;
use git_repo::{Args, ByteSlice, Config, Context, Error, Result, bstr, fatal};
use git_shared::paths::read_stdin;
use git_shared::trailers::{Policy, Trailers};
use git_shared::{negatable, say};

/// The help.
pub const USAGE: &str = "\
Add or list the trailers of messages

usage: git interpret-trailers [<options>] [--trailer <key>[=<value>]]... [<file>...]

    --where=<place>, --if-exists=<action>, --if-missing=<action>    for the trailers that follow
    --in-place, --trim-empty, --only-trailers, --only-input, --unfold, --parse, --no-divider

Also: --divider
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let [mut in_place, mut trims, mut only_trailers, mut only_input, mut unfolds] = [false; 5];
    let (mut has_patch, mut policy, mut new) = (true, Policy::default(), Vec::new());
    while let Some(flag) = args.next_flag()? {
        let (flag, is_on) = negatable(&flag);
        match flag.as_str() {
            "--in-place" => in_place = is_on,
            "--trim-empty" => trims = is_on,
            "--only-trailers" => only_trailers = is_on,
            "--only-input" => only_input = is_on,
            "--unfold" => unfolds = is_on,
            "--parse" => (only_trailers, only_input, unfolds) = (true, true, true),
            "--divider" => has_patch = is_on,
            "--trailer" if is_on => new.push((args.value()?, policy)),
            "--trailer" => new.clear(),
            "--where" | "--if-exists" | "--if-missing" => {
                let value = is_on.then(|| args.value()).transpose()?;
                if !policy.set(flag.replace('-', "").as_bytes(), value.as_ref().map(|value| value.as_slice()))
                {
                    return Err(Error::usage(format_args!(
                        "unknown value '{}' for {flag}",
                        value.unwrap_or_default()
                    )));
                }
            }
            _ => return Err(args.unsupported()),
        }
    }
    if only_input && !new.is_empty() {
        return Err(fatal!("--trailer with --only-input does not make sense").with_status(129));
    }
    let config = Config::here()?;
    let trailers = Trailers::new(&config);
    let process =
        |message: Vec<u8>| {
            let block = trailers.block(&message, has_patch);
            let mut list = trailers.parse(&message[block.clone()]);
            for trailer in list.iter_mut().filter(|trailer| unfolds && trailer.key.is_some()) {
                trailer.value = bstr::join(" ", trailer.value.lines().map(<[u8]>::trim_ascii_start)).into();
            }
            if !only_input {
                trailers.add(&mut list, &new)?;
            }
            list.retain(|trailer| {
                if trailer.key.is_some() { !trims || !trailer.value.is_empty() } else { !only_trailers }
            });
            Result::Ok(if only_trailers {
                trailers.format(&list).into()
            } else {
                trailers.rewrite(&message, block, &list)
            })
        };
    match args.operands() {
        [] if in_place => return Err(fatal!("no input file given for in-place editing")),
        [] => say!(process(read_stdin()?)?)?,
        _ => {}
    }
    for name in args.operands() {
        let path = command::path(name);
        let result = process(std::fs::read(path).context(|| format!("could not read input file '{name}'"))?)?;
        match in_place {
            true if path.metadata()?.mode() & 0o200 == 0 => {
                return Err(fatal!("file {name} is not writable by user"));
            }
            true => Lock::take(path)?.commit(&result)?,
            false => say!(result)?,
        }
    }
    Ok(0)
}
