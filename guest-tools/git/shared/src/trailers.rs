//! Adding trailers to a message, as the `trailer.*` settings say.

use std::ffi::OsStr;
use std::ops::Range;
use std::process::{Command, Stdio};

use command::OsStrExt;
use git_diff::text::is_blank;
use git_repo::{BString, ByteSlice, Config, Error, Result, process, report};

use super::message::{SCISSORS, comment_start_in};

/// The starts of the lines that git itself adds.
const OWN: [&str; 2] = ["Signed-off-by: ", "(cherry picked from commit "];
/// Each part of a [`Policy`], with its values. The first is the default.
const CHOICES: [(&str, &[&str]); 3] = [
    ("where", &["end", "start", "after", "before"]),
    ("ifexists", &["addIfDifferentNeighbor", "addIfDifferent", "add", "replace", "doNothing"]),
    ("ifmissing", &["add", "doNothing"]),
];

/// Where a new trailer goes, and what happens if its key is there and if it is not, as far as that is chosen.
#[derive(Clone, Copy, Default)]
pub struct Policy([Option<&'static str>; 3]);

impl Policy {
    /// Sets the `part`, such as `where`, and returns whether there is one that can have `value`.
    pub fn set(&mut self, part: &[u8], value: Option<&[u8]>) -> bool {
        let Some(at) = CHOICES.iter().position(|(name, _)| name.as_bytes() == part) else { return false };
        let is_meant =
            |choice: &&str| value.is_some_and(|value| value.eq_ignore_ascii_case(choice.as_bytes()));
        self.0[at] = CHOICES[at].1.iter().copied().find(is_meant);
        self.0[at].is_some() == value.is_some()
    }

    fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].or(other.0[at])))
    }
}

/// The settings `trailer.NAME.*`.
#[derive(Clone, Default)]
struct Alias {
    name: BString,
    key: Option<BString>,
    policy: Policy,
    /// A script that gets the value as its argument.
    cmd: Option<BString>,
    /// A script with `$ARG` for the value. Its trailer is added unasked.
    command: Option<BString>,
}

/// An entry of the last paragraph. One with no key is an ordinary line.
pub struct Trailer {
    /// Its key, which may end with a separator.
    pub key: Option<BString>,
    /// The rest, with its continuation lines.
    pub value: BString,
}

/// The settings.
pub struct Trailers<'a> {
    separators: &'a [u8],
    comment: &'a [u8],
    policy: Policy,
    aliases: Vec<Alias>,
}

/// `key` without the punctuation at its end.
fn bare(key: &[u8]) -> &[u8] {
    &key[..key.iter().rposition(u8::is_ascii_alphanumeric).map_or(0, |last| last + 1)]
}

fn starts_with(text: &[u8], start: &[u8]) -> bool {
    text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start))
}

/// Where the separator is in `line`, if a key is all that comes before it.
fn find_separator(line: &[u8], separators: &[u8]) -> Option<usize> {
    let is_key = |byte: &&u8| !separators.contains(byte) && (byte.is_ascii_alphanumeric() || **byte == b'-');
    let key = line.iter().take_while(is_key).count();
    let at = key + line[key..].iter().take_while(|byte| key > 0 && b" \t".contains(byte)).count();
    line.get(at).filter(|byte| separators.contains(byte)).map(|_| at)
}

impl<'a> Trailers<'a> {
    /// Reads the settings.
    pub fn new(config: &'a Config) -> Self {
        let (mut policy, mut aliases) = (Policy::default(), Vec::<Alias>::new());
        for setting in &config.settings {
            let (Some(rest), value) = (setting.key.strip_prefix(b"trailer."), setting.text()) else {
                continue;
            };
            let (policy, part) = match rest.rsplit_once_str(".") {
                None => (&mut policy, rest),
                Some((name, part)) => {
                    let at = aliases
                        .iter()
                        .position(|alias| alias.name.eq_ignore_ascii_case(name))
                        .unwrap_or(aliases.len());
                    aliases.extend(
                        (at == aliases.len()).then(|| Alias { name: name.into(), ..Alias::default() }),
                    );
                    let alias = &mut aliases[at];
                    match part {
                        b"key" => alias.key = Some(value.into()),
                        b"cmd" => alias.cmd = Some(value.into()),
                        b"command" => alias.command = Some(value.into()),
                        _ => {}
                    }
                    (&mut alias.policy, part)
                }
            };
            if CHOICES.iter().any(|(name, _)| name.as_bytes() == part) && !policy.set(part, Some(value)) {
                report::warning(format_args!("unknown value '{value}' for key '{}'", setting.key));
            }
        }
        let separators = config.string("trailer.separators").map_or(&b":"[..], |separators| separators);
        Self { separators, comment: comment_start_in(config), policy, aliases }
    }

    fn alias(&self, key: &[u8]) -> Option<&Alias> {
        let is_meant = |name: &BString| starts_with(name, bare(key));
        self.aliases.iter().find(|alias| is_meant(&alias.name) || alias.key.as_ref().is_some_and(is_meant))
    }

    /// The trailer that `text` is, with its separator `at`.
    fn split(&self, text: &[u8], at: usize) -> Trailer {
        let key = text[..at].trim_ascii();
        let key = self.alias(key).and_then(|alias| alias.key.clone()).unwrap_or_else(|| key.into());
        Trailer { key: Some(key), value: text.get(at + 1..).unwrap_or_default().trim_ascii().into() }
    }

    /// Where the trailers of `message` are, or would go. If it `has_patch`, a line of `---` ends it.
    pub fn block(&self, message: &[u8], has_patch: bool) -> Range<usize> {
        let scissors = [self.comment, SCISSORS.as_bytes()].concat();
        let is_divider = |line: &[u8]| {
            has_patch && line.starts_with(b"---") && line.get(3).is_some_and(u8::is_ascii_whitespace)
        };
        let lines = message.lines_with_terminator().take_while(|line| *line != scissors && !is_divider(line));
        let mut lines: Vec<_> = lines.collect();
        let is_comment = |line: &[u8]| line.starts_with(self.comment);
        let is_text = |line: &&[u8]| !is_comment(line) && *line != b"\n";
        lines.truncate(lines.iter().rposition(is_text).map_or(lines.len().min(1), |last| last + 1));
        let offset = |count: usize| lines[..count].iter().map(|line| line.len()).sum::<usize>();
        let (end, last) = (offset(lines.len()), lines.iter().rposition(|line| !is_blank(line)).unwrap_or(0));
        let Some(blank) = lines[..last].iter().rposition(|line| is_blank(line)) else { return end..end };
        let (mut trailers, mut others, mut is_known, mut continues) = (0, 0, false, false);
        for line in &lines[blank + 1..=last] {
            let key = find_separator(line, self.separators).filter(|&at| at > 0).map(|at| &line[..at]);
            let is_own = OWN.iter().any(|start| line.starts_with_str(start));
            if line[0].is_ascii_whitespace() {
                others += usize::from(!continues);
                continue;
            }
            continues = !is_comment(line) && (is_own || key.is_some());
            trailers += usize::from(continues);
            others += usize::from(!continues && !is_comment(line));
            is_known |= is_own || key.is_some_and(|key| self.alias(key).is_some());
        }
        let is_block = trailers > 0 && (others == 0 || is_known && trailers * 3 >= others);
        if is_block { offset(blank + 1)..end } else { end..end }
    }

    /// The entries of a [`Self::block`].
    pub fn parse(&self, block: &[u8]) -> Vec<Trailer> {
        let (mut entries, mut continues) = (Vec::<Vec<u8>>::new(), false);
        for line in block.lines_with_terminator() {
            match entries.last_mut() {
                Some(last) if continues && line[0].is_ascii_whitespace() => last.extend(line),
                _ => {
                    continues = find_separator(line, self.separators).is_some_and(|at| at > 0);
                    entries.push(line.into());
                }
            }
        }
        let entry = |text: &Vec<u8>| match find_separator(text, self.separators) {
            Some(at @ 1..) => self.split(text, at),
            _ => Trailer { key: None, value: git_diff::text::chomp(text).into() },
        };
        entries.iter().filter(|text| !text.starts_with(self.comment)).map(entry).collect()
    }

    /// Adds to `list` the trailers that the settings always add, and the `new` ones: each `KEY=VALUE` or `KEY: VALUE`.
    pub fn add(&self, list: &mut Vec<Trailer>, new: &[(BString, Policy)]) -> Result<()> {
        for alias in self.aliases.iter().filter(|alias| alias.command.is_some()) {
            let key = alias.key.clone().unwrap_or_else(|| alias.name.clone());
            self.insert(
                list,
                Trailer { key: Some(key), value: BString::default() },
                alias,
                Policy::default(),
            )?;
        }
        for (text, policy) in new {
            match find_separator(text, &[self.separators, b"="].concat()).unwrap_or(text.len()) {
                0 => report::error(format_args!(
                    "empty trailer token in trailer '{}'",
                    text.trim_ascii().as_bstr()
                )),
                at => {
                    let alias = self.alias(text[..at].trim_ascii()).cloned().unwrap_or_default();
                    self.insert(list, self.split(text, at), &alias, *policy)?;
                }
            }
        }
        Ok(())
    }

    fn insert(&self, list: &mut Vec<Trailer>, mut new: Trailer, alias: &Alias, policy: Policy) -> Result<()> {
        let chosen = policy.or(alias.policy).or(self.policy);
        let [place, if_exists, if_missing] = [0, 1, 2].map(|at| chosen.0[at].unwrap_or(CHOICES[at].1[0]));
        let (is_after, key) = (matches!(place, "end" | "after"), new.key.clone().unwrap_or_default());
        let has_key = |old: &Trailer| {
            old.key.as_ref().is_some_and(|old| starts_with(old, bare(&key)) || starts_with(&key, bare(old)))
        };
        let namesake = if is_after { list.iter().rposition(has_key) } else { list.iter().position(has_key) };
        if (if namesake.is_some() { if_exists } else { if_missing }) == "doNothing" {
            return Ok(());
        }
        let argument = namesake.filter(|_| new.value.is_empty()).map_or(&new.value, |at| &list[at].value);
        new.value = alias.compute(argument)?.unwrap_or(new.value);
        let edge = if is_after { list.len().saturating_sub(1) } else { 0 };
        let neighbour = namesake.filter(|_| matches!(place, "after" | "before")).unwrap_or(edge);
        let is_same = |old: &Trailer| has_key(old) && old.value.eq_ignore_ascii_case(&new.value);
        match if_exists {
            "addIfDifferentNeighbor" if list.get(neighbour).is_some_and(is_same) => return Ok(()),
            "addIfDifferent" if list.iter().any(is_same) => return Ok(()),
            _ => {}
        }
        let at = (neighbour + usize::from(is_after)).min(list.len());
        list.insert(at, new);
        if let Some(old) = namesake.filter(|_| if_exists == "replace") {
            list.remove(old + usize::from(old >= at));
        }
        Ok(())
    }

    /// The lines of `list`.
    pub fn format(&self, list: &[Trailer]) -> Vec<u8> {
        let mut out = Vec::new();
        for Trailer { key, value } in list {
            let key = key.as_ref().map_or(&b""[..], |key| key);
            out.extend(key);
            if key.trim_ascii_end().last().is_some_and(|last| !self.separators.contains(last)) {
                out.extend(self.separators.first().into_iter().chain(b" "));
            }
            out.extend(value.iter().chain(b"\n"));
        }
        out
    }

    /// `message` with `list` in the place of its `block`.
    pub fn rewrite(&self, message: &[u8], block: Range<usize>, list: &[Trailer]) -> BString {
        let before = &message[..block.start];
        let gap = match before.lines_with_terminator().next_back() {
            Some(last) if is_blank(last) => "",
            Some(last) if !last.ends_with(b"\n") => "\n\n",
            _ => "\n",
        };
        [before, gap.as_bytes(), &self.format(list), &message[block.end..]].concat().into()
    }

    /// `message` with the trailers of a `--trailer` option.
    pub fn amend(&self, message: &[u8], new: &[BString]) -> Result<BString> {
        let block = self.block(message, false);
        let mut list = self.parse(&message[block.clone()]);
        self.add(&mut list, &Vec::from_iter(new.iter().map(|text| (text.clone(), Policy::default()))))?;
        Ok(self.rewrite(message, block, &list))
    }
}

impl Alias {
    /// What its script makes of `argument`, if it has one.
    fn compute(&self, argument: &[u8]) -> Result<Option<BString>> {
        let mut command = match (&self.cmd, &self.command) {
            (Some(script), _) => process::shell(script),
            (None, Some(script)) => {
                let mut command = Command::new("sh");
                command.arg("-c").arg(OsStr::from_bytes(&script.replacen("$ARG", argument, 1)));
                command
            }
            (None, None) => return Ok(None),
        };
        command.args(self.cmd.as_ref().map(|_| OsStr::from_bytes(argument)));
        let output =
            process::leave_repository(&mut command).stdin(Stdio::null()).stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            let script = self.cmd.as_ref().or(self.command.as_ref()).cloned().unwrap_or_default();
            Error::failure(format_args!("running trailer command '{script}' failed")).report();
            return Ok(Some(BString::default()));
        }
        Ok(Some(output.stdout.trim_ascii().into()))
    }
}
