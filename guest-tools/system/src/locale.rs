//! `locale`.

use command::{Args, Error, Output, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... [KEYWORD]...", "Print the locale's settings, or the value of each KEYWORD.";
    Locales "-a, --all-locales" "list the locales";
    Charmaps "-m, --charmaps" "list the character sets";
    Keywords "-k, --keyword-name" "print each KEYWORD with its value";
}

const CATEGORIES: &str =
    "CTYPE NUMERIC TIME COLLATE MONETARY MESSAGES PAPER NAME ADDRESS TELEPHONE MEASUREMENT IDENTIFICATION";

const ASCII: &str = "ANSI_X3.4-1968";
const UTF8: &str = "UTF-8";

/// Describes the locale.
pub fn locale(args: Args) -> Result<u8> {
    let (mut parser, mut out, mut with_names) = (Opt::parser(args), Output::stdout(), false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Locales => return writeln!(out, "C\nC.utf8\nPOSIX").map(|()| 0),
            Opt::Charmaps => return writeln!(out, "{ASCII}\n{UTF8}").map(|()| 0),
            Opt::Keywords => with_names = true,
        }
    }
    let keywords = parser.operands();
    if keywords.is_empty() {
        print_settings(&mut out)?;
    }
    for keyword in keywords.iter().map(|keyword| keyword.to_string_lossy()) {
        let value = value_of(&keyword).ok_or_else(|| Error::new(format!("unknown name \"{keyword}\"")))?;
        if with_names { writeln!(out, "{keyword}=\"{value}\"")? } else { writeln!(out, "{value}")? }
    }
    Ok(0)
}

/// A value that follows from another variable is quoted.
fn print_settings(out: &mut Output) -> Result<()> {
    let variable = |name: &str| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
    let (language, all) = (variable("LANG"), variable("LC_ALL"));
    writeln!(out, "LANG={language}\nLANGUAGE={}", variable("LANGUAGE"))?;
    let implied = [&*all, &*language].into_iter().find(|value| !value.is_empty()).unwrap_or("POSIX");
    for name in CATEGORIES.split(' ').map(|category| format!("LC_{category}")) {
        match variable(&name) {
            own if all.is_empty() && !own.is_empty() => writeln!(out, "{name}={own}")?,
            _ => writeln!(out, "{name}=\"{implied}\"")?,
        }
    }
    writeln!(out, "LC_ALL={all}")
}

/// Locales differ only in their character sets.
fn value_of(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "charmap" if command::locale::is_utf8() => UTF8,
        "charmap" => ASCII,
        "decimal_point" => ".",
        "thousands_sep" | "currency_symbol" => "",
        "yesexpr" => "^[yY]",
        "noexpr" => "^[nN]",
        "d_fmt" => "%m/%d/%y",
        "t_fmt" => "%H:%M:%S",
        "d_t_fmt" => "%a %b %e %H:%M:%S %Y",
        "abday" => "Sun;Mon;Tue;Wed;Thu;Fri;Sat",
        "day" => "Sunday;Monday;Tuesday;Wednesday;Thursday;Friday;Saturday",
        "abmon" => "Jan;Feb;Mar;Apr;May;Jun;Jul;Aug;Sep;Oct;Nov;Dec",
        "mon" => "January;February;March;April;May;June;July;August;September;October;November;December",
        _ => return None,
    })
}
