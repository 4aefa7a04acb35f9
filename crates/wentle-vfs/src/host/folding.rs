//! File systems that take several spellings for one name, so that `.ENV` opens `.env`.
//!
//! That varies by mount, and on ext4 by directory, and no call reports it everywhere. So when a glob would match a name
//! but for its case or its Unicode form, the directory is asked for other spellings. Nothing is written, and the
//! answer is "it folds" unless the directory proves otherwise.

use std::os::unix::ffi::OsStrExt;

use glob::{MatchOptions, Pattern, PatternError};
use unicode_normalization::UnicodeNormalization;
use wentle_abi::Errno;

use super::HostDir;
use crate::path;

const EXACT: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

/// The differences between names that a directory ignores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Folding {
    case: bool,
    form: bool,
}

impl Folding {
    pub(super) const NONE: Self = Self { case: false, form: false };
    const ALL: Self = Self { case: true, form: true };

    /// Asks the directory that holds `path`. Neither needs to exist.
    pub(super) fn at(dir: &HostDir, path: &[u8]) -> Self {
        let case = ask(dir, path, other_cases).or_else(|| ask_above(dir, path::split(path).0));
        Self { case: case.unwrap_or(true), form: ask(dir, path, other_forms).unwrap_or(true) }
    }

    /// The spelling that stands for all the spellings of `name`.
    fn apply(self, name: &str) -> String {
        let mut name = if self.form { name.nfd().collect() } else { name.to_owned() };
        if self.case {
            let kept = name.chars().filter(|it| !is_ignorable(*it));
            // Both ways, since ẞ, ß and ss are one, as are ſ and s.
            let upper = kept.flat_map(char::to_lowercase).flat_map(char::to_uppercase);
            name = upper.flat_map(char::to_lowercase).collect();
        }
        if self.form { name.nfc().collect() } else { name }
    }
}

/// The invisible characters that HFS+ and ext4 skip when they ignore case.
fn is_ignorable(character: char) -> bool {
    matches!(
        u32::from(character),
        0xAD | 0x34F | 0x61C | 0x115F..=0x1160 | 0x17B4..=0x17B5 | 0x180B..=0x180F | 0x200B..=0x200F
            | 0x202A..=0x202E | 0x2060..=0x206F | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF0..=0xFFF8
            | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0000..=0xE0FFF
    )
}

/// Gives other spellings of a name, if it has any.
type Respell = fn(&str) -> Vec<String>;

/// Two spellings, since `.env` and `.ENV` may well be two files. Some file systems fold only ASCII.
fn other_cases(name: &str) -> Vec<String> {
    let has_ascii = name.bytes().any(|byte| byte.is_ascii_alphabetic());
    let flip = |letter: char| {
        let [lower, upper] = [letter.to_lowercase().to_string(), letter.to_uppercase().to_string()];
        let other = if letter.is_lowercase() { upper } else { lower };
        other.parse().ok().filter(|other| *other != letter && letter.is_ascii() == has_ascii)
    };
    let Some(last) = name.rfind(|letter| flip(letter).is_some()) else { return Vec::new() };
    let flip_from = |start: usize| {
        let flipped = name[start..].chars().map(|letter| flip(letter).unwrap_or(letter));
        name[..start].chars().chain(flipped).collect()
    };
    vec![flip_from(0), flip_from(last)]
}

fn other_forms(name: &str) -> Vec<String> {
    [name.nfc().collect(), name.nfd().collect()].into_iter().filter(|other: &String| other != name).collect()
}

/// Asks about `path` itself, or else about its neighbours. A sandbox can remove those meanwhile, but no hidden file.
fn ask(dir: &HostDir, path: &[u8], respell: Respell) -> Option<bool> {
    let folder = path::split(path).0;
    ask_about(dir, path, respell).or_else(|| {
        let entries = dir.list(folder).ok()?;
        entries.iter().find_map(|entry| ask_about(dir, &path::join(folder, &entry.name), respell))
    })
}

/// Whether an entry answers to all of its other spellings. `None` if it has none, or is not there.
fn ask_about(dir: &HostDir, path: &[u8], respell: Respell) -> Option<bool> {
    let (folder, name) = path::split(path);
    let others = respell(str::from_utf8(name).ok()?);
    let is_absent =
        |other: &String| dir.stat(&path::join(folder, other.as_bytes())).err() == Some(Errno::ENOENT);
    (!others.is_empty() && dir.stat(path).is_ok()).then(|| !others.iter().any(is_absent))
}

/// An empty or missing directory is taken to treat case as the one above it does, on the same file system.
fn ask_above(dir: &HostDir, folder: &[u8]) -> Option<bool> {
    if folder.is_empty() {
        let above = HostDir::open(dir.path().parent()?).ok()?;
        return ask_above(&above, dir.path().file_name()?.as_bytes());
    }
    let parent = path::split(folder).0;
    match (dir.stat(folder), dir.stat(parent)) {
        (Ok(own), Ok(above)) if own.dev != above.dev => None,
        _ => ask_about(dir, folder, other_cases).or_else(|| ask_above(dir, parent)),
    }
}

/// A glob for one name.
#[derive(Clone)]
pub(super) struct NameGlob {
    exact: Pattern,
    /// For names with every difference folded away.
    folded: Pattern,
}

impl NameGlob {
    pub(super) fn new(glob: &str) -> Result<Self, PatternError> {
        let exact = Pattern::new(glob)?;
        Ok(Self { folded: fold(&exact, Folding::ALL), exact })
    }

    /// Whether it matches `name`, or another spelling that would reach the same file. `folding` is seldom called.
    pub(super) fn matches(&self, name: &[u8], folding: impl FnOnce() -> Folding) -> bool {
        let name = &*String::from_utf8_lossy(name);
        if self.exact.matches_with(name, EXACT) {
            return true;
        }
        // Windows' file systems, which all ignore case, also ignore these at the end of a name.
        let trimmed = name.trim_end_matches(['.', ' ']);
        let is_near = |name: &str| match name.is_ascii() {
            true => self.folded.matches_with(name, MatchOptions { case_sensitive: false, ..EXACT }),
            false => self.folded.matches_with(&Folding::ALL.apply(name), EXACT),
        };
        (is_near(name) || trimmed != name && is_near(trimmed)) && {
            let folding = folding();
            let pattern = fold(&self.exact, folding);
            let matches = |name| pattern.matches_with(&folding.apply(name), EXACT);
            matches(name) || folding.case && matches(trimmed)
        }
    }
}

fn fold(pattern: &Pattern, folding: Folding) -> Pattern {
    let (mut rest, mut glob) = (pattern.as_str(), String::new());
    // Without case, `[!a-z]` also matches `a`, as a spelling of `A`.
    while let Some((before, class)) = rest.split_once("[!").filter(|_| folding.case)
        && let Some((end, _)) = class.match_indices(']').find(|(end, _)| *end > 0)
    {
        let whole = &rest[..before.len() + end + "[!]".len()];
        glob.extend(if class[..end].contains(char::is_alphabetic) { [before, "?"] } else { [whole, ""] });
        rest = &class[end + 1..];
    }
    Pattern::new(&folding.apply(&(glob + rest))).unwrap_or_else(|_| pattern.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    const NONE: Folding = Folding::NONE;
    const CASE: Folding = Folding { case: true, form: false };
    const FORM: Folding = Folding { case: false, form: true };

    #[test]
    fn a_name_matches_where_the_directory_ignores_how_it_differs() {
        let rows: [(&str, &str, &[Folding]); 12] = [
            ("[!0-9].key", "1.KEY", &[]),
            (".env", ".Env.", &[CASE, Folding::ALL]),
            (".env", ".env", &[NONE, CASE, FORM, Folding::ALL]),
            (".env", ".envy", &[]),
            (".env", ".ENV", &[CASE, Folding::ALL]),
            ("*.PEM", "a.pem", &[CASE, Folding::ALL]),
            ("[!a-z].key", "a.key", &[CASE, Folding::ALL]),
            ("pass", "paß", &[CASE, Folding::ALL]),
            ("key", "\u{212A}ey", &[CASE, Folding::ALL]),
            (".env", ".e\u{200C}nv", &[CASE, Folding::ALL]),
            ("cl\u{E9}", "cle\u{301}", &[FORM, Folding::ALL]),
            ("cle\u{301}", "CL\u{C9}", &[Folding::ALL]),
        ];
        for (glob, name, expected) in rows {
            let matches =
                |folding: &Folding| NameGlob::new(glob).unwrap().matches(name.as_bytes(), || *folding);
            let found: Vec<_> = [NONE, CASE, FORM, Folding::ALL].into_iter().filter(matches).collect();
            assert_eq!(found, expected, "{glob} {name}");
        }
    }

    #[test]
    fn the_directory_is_asked_only_about_a_near_miss() {
        for name in [".env", "Makefile", "naïve"] {
            NameGlob::new(".env").unwrap().matches(name.as_bytes(), || panic!("asked about {name}"));
        }
    }

    /// Files under each spelling that is asked for look just like one file on a file system that folds.
    #[cfg(target_os = "linux")]
    #[test]
    fn each_directory_answers_for_itself() {
        let top = tempfile::tempdir().unwrap();
        let files = "plain/.env plain/.ENV plain/cl\u{E9} case/.ENV case/.env case/.ENv form/cl\u{E9} form/cle\u{301}";
        for file in files.split(' ').map(|file| top.path().join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        let dir = HostDir::open(top.path()).unwrap();
        let at = |path: &str| Folding::at(&dir, path.as_bytes());
        assert_eq!([at("plain/.ENV"), at("plain/missing"), at("form/cl\u{E9}")], [NONE, NONE, FORM]);
        assert!(at("case/.ENV").case);
        assert!(!at("no/such/directory").case);

        let empty = tempfile::tempdir().unwrap();
        assert!(!Folding::at(&HostDir::open(empty.path()).unwrap(), b".ENV").case);
    }
}
