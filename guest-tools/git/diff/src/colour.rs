//! Colours: when to use them, and git's names for them.

use git_repo::{Args, ByteSlice, Config, Error, Result, config, fatal, process};

/// Ends every colour.
pub const RESET: &str = "\x1b[m";

const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
/// Each with the codes that turn it on and off.
const ATTRIBUTES: [(&str, u8, u8); 7] = [
    ("bold", 1, 22),
    ("dim", 2, 22),
    ("italic", 3, 23),
    ("ul", 4, 24),
    ("blink", 5, 25),
    ("reverse", 7, 27),
    ("strike", 9, 29),
];

fn is_terminal() -> bool {
    process::writes_to_terminal() && process::variable("TERM").is_some_and(|term| term != "dumb")
}

/// Whether `color.SECTION`, or else `color.ui`, asks for colour on this output.
pub fn is_configured(config: &Config, section: &str) -> bool {
    let when = config.string(format!("color.{section}")).or(config.string("color.ui"));
    match when.map(|when| when.as_bytes()) {
        Some(b"always") => true,
        Some(when) if when == b"never" || config::parse_bool(when) == Some(false) => false,
        _ if process::is_on(process::PAGER_IN_USE)
            && config.flag("color.pager", true).is_ok_and(|on| !on) =>
        {
            false
        }
        _ => is_terminal(),
    }
}

/// Reads the value of `--color[=WHEN]`.
pub fn from_flag(args: &mut Args) -> Result<bool> {
    match args.optional_value().as_ref().map(|when| when.as_bytes()) {
        None | Some(b"always") => Ok(true),
        Some(b"never") => Ok(false),
        Some(b"auto") => Ok(is_terminal()),
        _ => Err(Error::usage("option `color' expects \"always\", \"auto\", or \"never\"")),
    }
}

/// The escape sequence for the colour that `key` sets, or for `default`.
pub fn configured(config: &Config, key: &str, default: &str) -> Result<String> {
    let text = config.string(key).map_or(default.into(), |text| text.to_str_lossy());
    parse(&text).ok_or_else(|| fatal!("invalid color value for '{key}': {text}"))
}

/// The escape sequence for words such as `bold red` or `#ff0000 ul`.
pub fn parse(text: &str) -> Option<String> {
    let (mut resets, mut attributes, mut colours) = (false, Vec::new(), Vec::new());
    for word in text.to_ascii_lowercase().split_whitespace() {
        let negated = word.strip_prefix("no").map(|rest| rest.trim_start_matches('-'));
        if word == "reset" {
            resets = true;
        } else if let Some(&(_, on, off)) = ATTRIBUTES.iter().find(|known| known.0 == negated.unwrap_or(word))
        {
            attributes.push(if negated.is_some() { off } else { on });
        } else {
            colours.push(code(word, *[30, 40].get(colours.len())?)?);
        }
    }
    attributes.sort_unstable();
    attributes.dedup();
    let codes =
        attributes.iter().map(u8::to_string).chain(colours.into_iter().filter(|code| !code.is_empty()));
    let codes: Vec<_> = resets.then(String::new).into_iter().chain(codes).collect();
    Some(if codes.is_empty() { String::new() } else { format!("\x1b[{}m", codes.join(";")) })
}

/// The code of a colour, where `base` is that of black in the foreground or the background.
fn code(word: &str, base: usize) -> Option<String> {
    let named = |name| NAMES.iter().position(|known| *known == name);
    if let Some(hex) = word.strip_prefix('#') {
        let hex =
            if hex.len() == 3 { hex.chars().flat_map(|digit| [digit; 2]).collect() } else { hex.to_owned() };
        let [_, red, green, blue] =
            u32::from_str_radix(&hex, 16).ok().filter(|_| hex.len() == 6)?.to_be_bytes();
        return Some(format!("{};2;{red};{green};{blue}", base + 8));
    }
    let number = named(word).or_else(|| Some(named(word.strip_prefix("bright")?)? + 8));
    Some(match (word, number.or(word.parse().ok())) {
        ("normal" | "-1", _) => String::new(),
        ("default", _) => (base + 9).to_string(),
        (_, Some(number @ ..8)) => (base + number).to_string(),
        (_, Some(number @ 8..16)) => (base + 52 + number).to_string(),
        (_, Some(number @ 16..256)) => format!("{};5;{number}", base + 8),
        _ => return None,
    })
}
