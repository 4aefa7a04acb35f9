//! Colours the word with which a server's message starts, if it says how things went.

use std::io::{IsTerminal, stderr};
use std::sync::OnceLock;

use git_diff::colour;
use git_repo::{Config, config};

const KEYWORDS: [(&str, &str); 4] =
    [("hint", "yellow"), ("warning", "bold yellow"), ("success", "bold green"), ("error", "bold red")];

static COLOURS: OnceLock<[(&str, String); 4]> = OnceLock::new();

/// Turns the colours on, if `color.remote` or `color.ui` asks for them.
pub fn configure(config: &Config) {
    let when = config.string("color.remote").or(config.string("color.ui")).unwrap_or("auto".into());
    let is_automatic = when == "auto" || config::parse_bool(when) == Some(true);
    if when == "always" || is_automatic && stderr().is_terminal() {
        let chosen = |(word, usual): (&'static str, &str)| {
            let own = colour::configured(config, &format!("color.remote.{word}"), usual);
            (word, own.ok().or_else(|| colour::parse(usual)).unwrap_or_default())
        };
        COLOURS.get_or_init(|| KEYWORDS.map(chosen));
    }
}

pub(crate) fn paint(line: &[u8]) -> Vec<u8> {
    let (margin, text) = line.split_at(line.len() - line.trim_ascii_start().len());
    let (word, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
    match COLOURS
        .get()
        .into_iter()
        .flatten()
        .find(|(keyword, _)| word.eq_ignore_ascii_case(keyword.as_bytes()))
    {
        Some((_, start)) => [margin, start.as_bytes(), word, colour::RESET.as_bytes(), rest].concat(),
        None => line.to_vec(),
    }
}
