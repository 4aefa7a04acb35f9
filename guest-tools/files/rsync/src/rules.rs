//! `--include` and `--exclude`. The first rule that matches a name decides.

use command::{Error, OsStrExt, Result};
use posix_regex::{Options, Regex};

struct Rule {
    regex: Regex,
    is_for_folders: bool,
    includes: bool,
}

#[derive(Default)]
pub struct Rules(Vec<Rule>);

impl Rules {
    /// A leading `+ ` or `- ` overrides `includes`.
    pub fn add(&mut self, text: &[u8], includes: bool) -> Result<()> {
        let (pattern, includes) = match text {
            [sign @ (b'+' | b'-'), b' ' | b'_', rest @ ..] => (rest, *sign == b'+'),
            _ => (text, includes),
        };
        let (bare, is_for_folders) = (pattern.strip_suffix(b"/").unwrap_or(pattern), pattern.ends_with(b"/"));
        let options = Options { utf8: str::from_utf8(pattern).is_ok(), ..Options::default() };
        let regex = Regex::new(&translate(bare), options)
            .map_err(|why| Error::usage(format!("{}: {why}", text.escape_ascii())))?;
        self.0.push(Rule { regex, is_for_folders, includes });
        Ok(())
    }

    pub fn excludes(&self, name: &std::path::Path, is_folder: bool) -> bool {
        let applies = |rule: &&Rule| {
            (is_folder || !rule.is_for_folders) && rule.regex.is_match(name.as_os_str().as_bytes())
        };
        self.0.iter().find(applies).is_some_and(|rule| !rule.includes)
    }
}

/// A pattern as an extended regular expression. It matches whole components at the end of a name.
fn translate(pattern: &[u8]) -> Vec<u8> {
    let mut regex = if pattern.starts_with(b"/") { &b"^"[..] } else { b"(^|/)" }.to_vec();
    let mut rest = pattern.strip_prefix(b"/").unwrap_or(pattern);
    if let Some(after) = rest.strip_prefix(b"**/") {
        regex.extend(b"(.*/)?");
        rest = after;
    }
    while !rest.is_empty() {
        let (piece, len): (Vec<u8>, _) = match rest {
            b"/***" => (b"(/.*)?".into(), 4),
            [b'*', b'*', ..] => (b".*".into(), 2),
            [b'*', ..] => (b"[^/]*".into(), 1),
            [b'?', ..] => (b"[^/]".into(), 1),
            [b'[', first, more @ ..] if let Some(end) = more.iter().position(|&byte| byte == b']') => {
                ([&[b'[', if *first == b'!' { b'^' } else { *first }], &more[..=end]].concat(), end + 3)
            }
            _ => {
                let (skipped, mut escaped) = (usize::from(rest.len() > 1 && rest[0] == b'\\'), Vec::new());
                posix_regex::push_escaped(&mut escaped, &rest[skipped..=skipped]);
                (escaped, skipped + 1)
            }
        };
        regex.extend(piece);
        rest = &rest[len..];
    }
    regex.push(b'$');
    regex
}
