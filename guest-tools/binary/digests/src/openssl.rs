//! The parts of `openssl` that scripts use for digests, Base64 and random bytes.

use std::ffi::OsString;
use std::fs;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use command::{Args, Context, Error, Input, OsStrExt, OsStringExt, Output, Result};
use gnu_options::{Options, number};

use crate::{ALGORITHMS, Algorithm, from_hex, random, to_hex};

gnu_options::options! {
    enum Opt,
        "rand [-hex | -base64] [-out FILE] COUNT\n\
         dgst [-DIGEST] [-hmac KEY | -mac HMAC -macopt hexkey:KEY] [-binary | -r] [-out FILE] [FILE]...\n\
         DIGEST [OPTION]... [FILE]...\n\
         base64 [-d] [-A] [-in FILE] [-out FILE]",
        "Make random bytes, digests and Base64. There are no keys, certificates, ciphers or connections.\n\n\
         DIGEST is md5, sha1, sha224, sha256, sha384, sha512, sha512-224 or sha512-256.";
}

const LINE_LEN: usize = 64;
/// The most that `rand` makes.
const MOST_RANDOM: usize = 64 << 20;

/// The arguments after the subcommand. Its options are whole words after one dash.
struct Arguments(Vec<OsString>);

impl Arguments {
    fn flag(&mut self, name: &str) -> bool {
        self.0.extract_if(.., |arg| arg.as_bytes().strip_prefix(b"-") == Some(name.as_bytes())).count() > 0
    }

    fn value(&mut self, name: &str) -> Result<Option<OsString>> {
        let Some(at) = self.0.iter().position(|arg| *arg == *format!("-{name}")) else { return Ok(None) };
        self.0.remove(at);
        (at < self.0.len())
            .then(|| Some(self.0.remove(at)))
            .ok_or_else(|| Error::usage(format!("-{name} needs a value")))
    }

    /// What is left once all the known options are taken.
    fn operands(self, most: usize) -> Result<Vec<OsString>> {
        if let Some(option) = self.0.iter().find(|arg| arg.len() > 1 && arg.as_bytes().starts_with(b"-")) {
            return Err(Error::usage(format!("the option {} is not supported", option.display())));
        }
        gnu_options::expect_operands(&self.0, 0, most).map(|()| self.0)
    }
}

/// Runs `openssl`.
pub fn openssl(mut args: Args) -> Result<u8> {
    let name = if args.is_empty() { "help".into() } else { args.remove(0).to_string_lossy().into_owned() };
    let mut arguments = Arguments(args);
    let key = arguments.value("hmac")?.map(OsString::into_vec);
    let (target, mut text) = (arguments.value("out")?, Vec::new());
    let status = match name.as_str() {
        "help" | "-help" | "--help" => return Err(Opt::SPEC.print_help()),
        "version" | "--version" => return Err(gnu_options::print_version()),
        _ if name == "dgst" || Algorithm::named(&name).is_some() => {
            digest(arguments, Algorithm::named(&name), key, &mut text)?
        }
        _ if key.is_some() => return Err(Error::usage("-hmac is for digests")),
        "rand" => rand(arguments, &mut text).map(|()| 0)?,
        "base64" => base64(arguments, &mut text).map(|()| 0)?,
        "enc" if arguments.flag("base64") | arguments.flag("a") => {
            base64(arguments, &mut text).map(|()| 0)?
        }
        _ => return Err(Error::usage(format!("'{name}' is not supported; only rand, dgst and base64 are"))),
    };
    match target {
        Some(path) => fs::write(&path, text).on(&path)?,
        None => Output::stdout().put(&text)?,
    }
    Ok(status)
}

fn wrapped_base64(bytes: &[u8], out: &mut Vec<u8>) {
    BASE64_STANDARD
        .encode(bytes)
        .as_bytes()
        .chunks(LINE_LEN)
        .for_each(|line| out.extend(line.iter().chain(b"\n")));
}

fn rand(mut arguments: Arguments, out: &mut Vec<u8>) -> Result<()> {
    let (is_hex, is_base64) = (arguments.flag("hex"), arguments.flag("base64"));
    let count = arguments
        .operands(1)?
        .pop()
        .and_then(|count| number::parse_count(count.as_bytes()).ok()?.try_into().ok());
    let count = count.filter(|count| (1..=MOST_RANDOM).contains(count));
    let bytes =
        random(count.ok_or_else(|| Error::usage(format!("rand needs a count from 1 to {MOST_RANDOM}")))?)?;
    match (is_hex, is_base64) {
        (true, _) => out.extend((to_hex(&bytes) + "\n").bytes()),
        (_, true) => wrapped_base64(&bytes, out),
        _ => *out = bytes,
    }
    Ok(())
}

fn base64(mut arguments: Arguments, out: &mut Vec<u8>) -> Result<()> {
    let (name, mut input) = (arguments.value("in")?.unwrap_or("-".into()), Vec::new());
    let (decodes, is_one_line) = (arguments.flag("d") & !arguments.flag("e"), arguments.flag("A"));
    arguments.operands(0)?;
    Input::open(&name).and_then(|mut file| file.read_to_end(&mut input)).on(&name)?;
    if decodes {
        input.retain(|byte| !byte.is_ascii_whitespace());
        *out = BASE64_STANDARD.decode(input).map_err(|why| Error::new(format!("invalid Base64: {why}")))?;
    } else if is_one_line {
        *out = BASE64_STANDARD.encode(input).into();
    } else {
        wrapped_base64(&input, out);
    }
    Ok(())
}

/// The key of `-mac HMAC -macopt`.
fn mac_key(arguments: &mut Arguments) -> Result<Option<Vec<u8>>> {
    let Some(mac) = arguments.value("mac")? else { return Ok(None) };
    let option = arguments.value("macopt")?.unwrap_or_default();
    let key = match option.to_string_lossy().split_once(':').filter(|_| mac.eq_ignore_ascii_case("hmac")) {
        Some(("key", key)) => Some(key.into()),
        Some(("hexkey", key)) => from_hex(key),
        _ => None,
    };
    key.map(Some).ok_or_else(|| Error::usage("-mac takes HMAC, with -macopt key:TEXT or hexkey:DIGITS"))
}

fn digest(
    mut arguments: Arguments,
    named: Option<Algorithm>,
    key: Option<Vec<u8>>,
    out: &mut Vec<u8>,
) -> Result<u8> {
    let key = mac_key(&mut arguments)?.or(key);
    let algorithm = ALGORITHMS
        .into_iter()
        .find(|algorithm| arguments.flag(algorithm.name))
        .or(named)
        .unwrap_or(ALGORITHMS[3]);
    let (is_binary, is_reversed) = (arguments.flag("binary") & !arguments.flag("hex"), arguments.flag("r"));
    let names = arguments.operands(usize::MAX)?;
    let title =
        format!("{}{}", if key.is_some() && !names.is_empty() { "HMAC-" } else { "" }, algorithm.title);
    Ok(command::each(command::or_stdin(names), |name| {
        let input = Input::open(&name).on(&name)?;
        let shown = if input.is_stdin() { "stdin".into() } else { name.to_string_lossy() };
        let digest = match &key {
            Some(key) => algorithm.hmac(key, input).on(&name)?,
            None => algorithm.digest(input).on(&name)?,
        };
        out.extend(match to_hex(&digest) {
            _ if is_binary => digest,
            hex if is_reversed => format!("{hex} *{shown}\n").into(),
            hex => format!("{title}({shown})= {hex}\n").into(),
        });
        Ok(())
    }))
}
