//! `uuidgen`.

use command::{Args, Error, Output, Result};
use gnu_options::Options;

use crate::{ALGORITHMS, from_hex, random, to_hex};

gnu_options::options! {
    enum Opt, "[OPTION]...", "Print a new UUID.";
    Random "-r, --random" "a random one (the default)";
    Md5 "-m, --md5" "the MD5 one of a name";
    Sha1 "-s, --sha1" "the SHA-1 one of a name";
    Namespace "-n, --namespace=UUID" "the name's namespace: a UUID, @dns, @url, @oid or @x500";
    Name "-N, --name=NAME" "the name";
}

const LEN: usize = 16;

fn namespace(text: &str) -> Option<Vec<u8>> {
    let known =
        ["@dns", "@url", "@oid", "", "@x500"].iter().position(|name| *name == text && !text.is_empty());
    let uuid = known.map_or(text.into(), |number| format!("6ba7b81{number}-9dad-11d1-80b4-00c04fd430c8"));
    from_hex(&uuid.replace('-', "")).filter(|bytes| bytes.len() == LEN)
}

/// Runs `uuidgen`.
pub fn uuidgen(args: Args) -> Result<u8> {
    let (mut parser, mut hash, mut space, mut name) = (Opt::parser(args), None, None, None);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Random => hash = None,
            Opt::Md5 => hash = Some((ALGORITHMS[0], 3)),
            Opt::Sha1 => hash = Some((ALGORITHMS[1], 5)),
            Opt::Namespace => {
                space = Some(
                    namespace(&parser.value().to_string_lossy())
                        .ok_or_else(|| Error::usage("invalid namespace"))?,
                )
            }
            Opt::Name => name = Some(parser.bytes()),
        }
    }
    gnu_options::expect_operands(&parser.operands(), 0, 0)?;
    let (mut bytes, version) = match (hash, space, name) {
        (None, None, None) => (random(LEN)?, 4),
        (Some((algorithm, version)), Some(space), Some(name)) => {
            (algorithm.digest(&[space, name].concat()[..])?, version)
        }
        _ => return Err(Error::usage("--namespace, --name and one of --md5 and --sha1 go together")),
    };
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | version << 4, bytes[8] & 0x3f | 0x80);
    writeln!(
        Output::stdout(),
        "{}",
        [0..4, 4..6, 6..8, 8..10, 10..LEN].map(|part| to_hex(&bytes[part])).join("-")
    )?;
    Ok(0)
}
