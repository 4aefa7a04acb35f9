//! Asking the user about the hunks of one file.

use std::io;

use command::Output;
use git_diff::colour;
use git_diff::text::{chomp, regex_options};
use git_repo::{BString, ByteSlice, Repo, Result, files};
use git_shared::{editor, message, plural, say};
use posix_regex::{Regex, Syntax};

use crate::Plan;
use crate::patch::{FilePatch, Hunk, Subject};

/// The answers that are not always on offer.
const MOVES: [(char, &str); 9] = [
    ('j', "leave this hunk undecided, see next undecided hunk"),
    ('J', "leave this hunk undecided, see next hunk"),
    ('k', "leave this hunk undecided, see previous undecided hunk"),
    ('K', "leave this hunk undecided, see previous hunk"),
    ('g', "select a hunk to go to"),
    ('/', "search for a hunk matching the given regex"),
    ('s', "split the current hunk into smaller hunks"),
    ('e', "manually edit the current hunk"),
    ('p', "print the current hunk"),
];

struct Colours {
    prompt: String,
    header: String,
    help: String,
    error: String,
    meta: String,
    fragment: String,
    old: String,
    new: String,
}

pub struct Dialogue<'a> {
    repo: &'a Repo,
    plan: &'a Plan,
    colours: Colours,
}

fn paint(colour: &str, text: impl AsRef<[u8]>) -> Result<()> {
    say!(colour, text.as_ref(), if colour.is_empty() { "" } else { colour::RESET })
}

fn paint_line(colour: &str, text: impl AsRef<[u8]>) -> Result<()> {
    paint(colour, chomp(text.as_ref())).and_then(|()| say!("\n"))
}

impl<'a> Dialogue<'a> {
    pub fn new(repo: &'a Repo, plan: &'a Plan) -> Result<Self> {
        let colour = |section: &str, slot: &str, usual| match colour::is_configured(&repo.config, section) {
            true => colour::configured(&repo.config, &format!("color.{section}.{slot}"), usual),
            false => Ok(String::new()),
        };
        let colours = Colours {
            prompt: colour("interactive", "prompt", "bold blue")?,
            header: colour("interactive", "header", "bold")?,
            help: colour("interactive", "help", "bold red")?,
            error: colour("interactive", "error", "bold red")?,
            meta: colour("diff", "meta", "bold")?,
            fragment: colour("diff", "frag", "cyan")?,
            old: colour("diff", "old", "red")?,
            new: colour("diff", "new", "green")?,
        };
        Ok(Self { repo, plan, colours })
    }

    pub fn complain(&self, problem: impl AsRef<[u8]>) -> Result<()> {
        paint_line(&self.colours.error, problem)
    }

    /// The user's answer, unless the input has ended.
    fn ask(&self, colour: &str, question: &str) -> Result<Option<String>> {
        paint(colour, question)?;
        Output::stdout().flush()?;
        let mut line = Vec::new();
        Ok((io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line)? > 0)
            .then(|| line.to_str_lossy().trim().to_owned()))
    }

    pub fn confirm(&self, question: &str) -> Result<bool> {
        loop {
            match self.ask(&self.colours.prompt, question)?.map(|answer| answer.to_lowercase().chars().next())
            {
                None | Some(Some('n')) => return Ok(false),
                Some(Some('y')) => return Ok(true),
                _ => {}
            }
        }
    }

    fn show(&self, hunk: &Hunk) -> Result<()> {
        if let Some(ranges) = hunk.ranges() {
            paint(&self.colours.fragment, ranges)?;
            say!(hunk.heading, "\n")?;
        }
        hunk.lines.iter().try_for_each(|line| match line[0] {
            b'-' => paint_line(&self.colours.old, line),
            b'+' => paint_line(&self.colours.new, line),
            _ if hunk.subject == Subject::Mode => paint_line(&self.colours.meta, line),
            _ => say!(line),
        })
    }

    /// Asks about the hunks of `file` until each is decided. Returns whether to go on to the next file.
    pub fn decide(&self, file: &mut FilePatch) -> Result<bool> {
        file.header.iter().try_for_each(|line| paint_line(&self.colours.meta, line))?;
        let (mut at, mut shown) = (0, None);
        while file.hunks.iter().any(|hunk| hunk.is_chosen.is_none()) {
            let total = file.hunks.len();
            at = if at < total { at } else { 0 };
            if shown.replace(at) != Some(at) {
                self.show(&file.hunks[at])?;
            }
            let is_open = |at: &usize| file.hunks[*at].is_chosen.is_none();
            let (earlier, later, parts) =
                ((0..at).rfind(is_open), (at + 1..total).find(is_open), file.hunks[at].split());
            let subject = file.hunks[at].subject;
            let offers = [
                ('k', earlier.is_some(), "No previous hunk"),
                ('K', at > 0, "No previous hunk"),
                ('j', later.is_some(), "No next hunk"),
                ('J', at + 1 < total, "No next hunk"),
                ('g', total > 1, "No other hunks to goto"),
                ('/', total > 1, "No other hunks to search"),
                ('s', parts.len() > 1, "Sorry, cannot split this hunk"),
                ('e', matches!(subject, Subject::Lines | Subject::Addition), "Sorry, cannot edit this hunk"),
                ('p', true, ""),
            ];
            let keys: String =
                offers.iter().filter(|offer| offer.1).flat_map(|offer| [',', offer.0]).collect();
            let noun = match subject {
                Subject::Lines => "this hunk",
                Subject::Mode => "mode change",
                Subject::Deletion => "deletion",
                Subject::Addition => "addition",
            };
            let question = format!(
                "({}/{total}) {} {noun}{} [y,n,q,a,d{keys},?]? ",
                at + 1,
                self.plan.verb,
                self.plan.place
            );
            let Some(answer) = self.ask(&self.colours.prompt, &question)? else { break };
            let mut letters = answer.chars();
            let (Some(key), rest) = (letters.next(), letters.as_str().trim()) else { continue };
            if let Some((.., problem)) = offers.iter().find(|offer| offer.0 == key && !offer.1) {
                self.complain(problem)?;
                continue;
            }
            match if "YNQAD".contains(key) { key.to_ascii_lowercase() } else { key } {
                'g' => at = self.go_to(&file.hunks, rest)?.unwrap_or(at),
                '/' => at = self.search(&file.hunks, at, rest)?.unwrap_or(at),
                _ if !rest.is_empty() => {
                    self.complain(format!("Only one letter is expected, got '{answer}'"))?
                }
                key @ ('y' | 'n') => {
                    (file.hunks[at].is_chosen, at) = (Some(key == 'y'), later.unwrap_or(total))
                }
                'q' => return Ok(false),
                key @ ('a' | 'd') => {
                    file.hunks[at..].iter_mut().for_each(|hunk| _ = hunk.is_chosen.get_or_insert(key == 'a'));
                    at = total;
                }
                'k' => at = earlier.unwrap_or(at),
                'j' => at = later.unwrap_or(at),
                'K' => at -= 1,
                'J' => at += 1,
                's' => {
                    paint_line(&self.colours.header, format!("Split into {} hunks.", parts.len()))?;
                    file.hunks.splice(at..=at, parts);
                    shown = None;
                }
                'e' if self.edit(file, at)? => {
                    (file.hunks[at].is_chosen, at) = (Some(true), later.unwrap_or(total))
                }
                'e' => {}
                'p' | 'P' => shown = None,
                '?' => self.help(&keys)?,
                _ => self.complain(format!("Unknown command '{answer}' (use '?' for help)"))?,
            }
        }
        Ok(true)
    }

    fn help(&self, keys: &str) -> Result<()> {
        let (verb, place) = (self.plan.verb.to_lowercase(), self.plan.place);
        let always = [
            format!("y - {verb} this hunk{place}"),
            format!("n - do not {verb} this hunk{place}"),
            format!("q - quit; do not {verb} this hunk or any of the remaining ones"),
            format!("a - {verb} this hunk and all later hunks in the file"),
            format!("d - do not {verb} this hunk or any of the later hunks in the file"),
        ];
        let moves = MOVES
            .iter()
            .filter(|(key, _)| keys.contains(*key))
            .map(|(key, meaning)| format!("{key} - {meaning}"));
        always
            .into_iter()
            .chain(moves)
            .chain(["? - print help".into()])
            .try_for_each(|line| paint_line(&self.colours.help, line))
    }

    fn go_to(&self, hunks: &[Hunk], given: &str) -> Result<Option<usize>> {
        for (number, hunk) in (1..).zip(hunks).filter(|_| given.is_empty()) {
            let mark = hunk.is_chosen.map_or(' ', |is_chosen| if is_chosen { '+' } else { '-' });
            say!(format_args!("{mark}{number:2}: "), hunk.summary(), "\n")?;
        }
        let answer = if given.is_empty() {
            self.ask("", "go to which hunk? ")?.unwrap_or_default()
        } else {
            given.into()
        };
        match answer.parse::<usize>() {
            Ok(number @ 1..) if number <= hunks.len() => return Ok(Some(number - 1)),
            Ok(_) => self.complain(format!(
                "Sorry, only {} {} available.",
                hunks.len(),
                plural(hunks.len(), "hunk", "hunks")
            )),
            Err(_) => self.complain(format!("Invalid number: '{answer}'")),
        }
        .map(|()| None)
    }

    fn search(&self, hunks: &[Hunk], from: usize, given: &str) -> Result<Option<usize>> {
        let pattern = if given.is_empty() {
            self.ask("", "search for regex? ")?.unwrap_or_default()
        } else {
            given.into()
        };
        let regex = match Regex::new(pattern.as_bytes(), regex_options(Syntax::Extended)) {
            Ok(regex) => regex,
            Err(why) => {
                return self.complain(format!("Malformed search regexp {pattern}: {why}")).map(|()| None);
            }
        };
        let found = (from..hunks.len()).chain(0..from).find(|&at| regex.is_match(&hunks[at].text()));
        if found.is_none() {
            self.complain("No hunk matches the given pattern")?;
        }
        Ok(found)
    }

    /// Lets the user edit a hunk until it fits. Returns whether it was changed.
    fn edit(&self, file: &mut FilePatch, at: usize) -> Result<bool> {
        let (path, original) = (self.repo.git_dir.join("addp-hunk-edit.diff"), file.hunks[at].clone());
        let (comment, [taken, given]) =
            (message::comment_start(self.repo), if self.plan.is_reversed { ['+', '-'] } else { ['-', '+'] });
        let guide = format!(
            "---\nTo keep a '{taken}' line, make its sign a blank. To leave out a '{given}' line, delete it.\n\
             Comments are dropped. If no line is left, the hunk stays as it was.\n"
        );
        loop {
            let text = [
                message::commented(self.repo, b"Edit this hunk."),
                original.text(),
                message::commented(self.repo, guide.as_bytes()),
            ];
            std::fs::write(&path, text.concat())?;
            let edited = editor::edit(self.repo, &path).and_then(|()| files::read(&path));
            files::remove(&path)?;
            let text = edited.unwrap_or_default().unwrap_or_default();
            let lines = text.split_str("\n").filter(|line| !line.starts_with(comment));
            let mut lines: Vec<_> = lines.map(|line| BString::from([line, b"\n"].concat())).collect();
            lines.pop_if(|last| *last == "\n");
            let parsed = lines.first().and_then(|first| Hunk::parse(first));
            lines.drain(..usize::from(parsed.is_some()));
            if lines.is_empty() {
                return Ok(false);
            }
            // Context that the user took from the start moves the hunk down.
            let context = |lines: &[BString]| lines.iter().take_while(|line| line.starts_with(b" ")).count();
            let cut = context(&original.lines).saturating_sub(context(&lines));
            let cut = if original.lines[cut..].starts_with(&lines[..context(&lines)]) && context(&lines) > 0 {
                cut
            } else {
                0
            };
            file.hunks[at] =
                Hunk { lines, starts: original.starts.map(|start| start + cut), ..original.clone() };
            if self.plan.fits(&file.assemble(self.plan.is_reversed, |_| true).unwrap_or_default())? {
                return Ok(true);
            }
            file.hunks[at] = original.clone();
            if !self
                .confirm("Your edited hunk does not apply. Edit again (saying \"no\" discards!) [y/n]? ")?
            {
                return Ok(false);
            }
        }
    }
}
