//! Applies one file's part of a patch.

use std::path::{Path, PathBuf};

use command::{Context, Error, OsStrExt, Result, quote};
use linediff::{Format, Header, Hunk, PatchReader, Place, Target, Tolerance, Writer};

use super::names::Names;
use super::originals::Original;
use super::settings::{IfReadOnly, IfReversed, Settings};
use super::store::{LINK_MODE, Store};
use super::times;

pub struct Job<'a, 'b> {
    settings: &'a Settings,
    store: &'b mut Store<'a>,
    header: Header,
    names: Names,
    hunks: Vec<Hunk<'b>>,
    is_reversed: bool,
}

/// What became of the hunks.
#[derive(Default)]
struct Outcome<'a> {
    text: Vec<u8>,
    rejected: Vec<Hunk<'a>>,
    is_inexact: bool,
}

impl<'a, 'b> Job<'a, 'b> {
    pub fn new(settings: &'a Settings, store: &'b mut Store<'a>, header: Header) -> Self {
        let names = Names::new(settings, &header);
        let mut job = Self { settings, store, header, names, hunks: Vec::new(), is_reversed: false };
        if settings.reverse {
            job.reverse();
        }
        job
    }

    fn reverse(&mut self) {
        std::mem::swap(&mut self.header.old, &mut self.header.new);
        std::mem::swap(&mut self.names.old, &mut self.names.new);
        self.hunks.iter_mut().for_each(Hunk::reverse);
        self.is_reversed = !self.is_reversed;
    }

    /// Reads the hunks and applies them. Returns whether all went in.
    pub fn run<'p: 'b>(mut self, reader: &mut PatchReader<'p>) -> Result<bool> {
        if reader.strips_returns() {
            self.settings.remark("(Stripping trailing CRs from patch; use --binary to disable.)\n");
        }
        let hunks = reader.hunks(self.header.format);
        self.hunks = hunks.as_ref().cloned().unwrap_or_default();
        if self.is_reversed {
            self.hunks.iter_mut().for_each(Hunk::reverse);
        }
        let has_names = self.header.format != Format::Normal;
        if let (None, Some(name)) = (self.source(), &self.names.behind_link) {
            let (name, why) = (quote::if_needed(name), "a symbolic link leads out of the working directory");
            self.settings.say(&format!("Invalid file name {name}: {why} -- skipping patch\n"));
            return Ok(false);
        }
        let source = self.source().or_else(|| self.settings.ask_for_file(reader, has_names));
        let source = source.filter(|source| self.is_as_expected(source));
        if let Some(source) = &source {
            if !self.may_change(source) {
                return self.give_up("ignored", &self.hunks.clone(), Some(source)).map(|()| false);
            }
            self.announce(source);
        }
        hunks.map_err(|error| Error::new(error.to_string()))?;
        match source {
            Some(source) => self.patch(&source),
            None => self.give_up("ignored", &self.hunks.clone(), None).map(|()| false),
        }
    }

    /// Whether the file may be missing before the patch.
    fn starts_empty(&self) -> bool {
        let only_adds =
            matches!(&self.hunks[..], [hunk] if hunk.old_start == 0 && hunk.old_lines().next().is_none());
        self.header.old.is_absent || only_adds
    }

    fn moves(&self) -> bool {
        (self.header.is_rename || self.header.is_copy) && self.settings.file.is_none()
    }

    /// What a rename or a copy of `source` starts from, if an earlier part has changed that file.
    fn earlier_state(&self, source: &Path) -> Option<&Original> {
        self.store
            .originals
            .get(source)
            .filter(|original| self.moves() && (self.header.is_copy || original.is_displaced))
    }

    /// The file to read.
    fn source(&self) -> Option<PathBuf> {
        let moved = self.names.old.clone().filter(|old| self.moves() && old.symlink_metadata().is_ok());
        let named = || self.names.best(self.starts_empty() || self.header.new.is_absent);
        self.settings.file.clone().or(moved).or_else(named)
    }

    /// The file to write.
    fn destination(&self, source: &Path) -> PathBuf {
        self.names.new.clone().filter(|_| self.moves()).unwrap_or_else(|| source.into())
    }

    /// Checks that a file to create is missing and one to delete is there, or else what the user wants done.
    fn is_as_expected(&mut self, source: &Path) -> bool {
        let only_removes =
            matches!(&self.hunks[..], [hunk] if hunk.new_start == 0 && hunk.new_lines().next().is_none());
        let (verb, state) = match source.symlink_metadata() {
            Ok(found) if only_removes && found.is_file() && found.len() == 0 => {
                ("empty out", "is already empty")
            }
            Ok(found) if self.header.old.is_absent && found.len() > 0 => ("create", "already exists"),
            Err(_) if self.header.new.is_absent && !self.starts_empty() => ("delete", "does not exist"),
            _ => return true,
        };
        let when = if self.is_reversed { ", when reversed," } else { "" };
        let sign = format!(
            "The next patch{when} would {verb} the file {},\nwhich {state}!",
            quote::if_needed(source)
        );
        self.settle(&sign)
    }

    /// Returns whether to go on, despite a sign that the patch is the wrong way round.
    fn settle(&mut self, sign: &str) -> bool {
        let decision = self.settings.resolve(sign, self.is_reversed);
        if decision == IfReversed::Reverse {
            self.reverse();
        }
        decision != IfReversed::Skip
    }

    /// Says so if a file is read-only, and returns whether to go on.
    fn may_change(&self, source: &Path) -> bool {
        let is_read_only = source.symlink_metadata().is_ok_and(|found| found.permissions().readonly());
        let (decision, goes_on) = match self.settings.if_read_only {
            _ if !is_read_only || self.settings.output.is_some() => return true,
            IfReadOnly::Ignore => return true,
            IfReadOnly::Warn => ("trying to patch anyway", true),
            IfReadOnly::Fail => ("refusing to patch", false),
        };
        self.settings.say(&format!("File {} is read-only; {decision}\n", quote::if_needed(source)));
        goes_on
    }

    fn is_for_link(&self) -> bool {
        self.header.old.mode.or(self.header.new.mode) == Some(LINK_MODE)
    }

    fn announce(&self, source: &Path) {
        if self.header.is_binary || self.refuses(source) {
            return;
        }
        let written = self.settings.output.clone().unwrap_or_else(|| self.destination(source));
        let origin = match &self.header {
            _ if written == source => {
                match self.names.old.as_ref().filter(|old| self.moves() && *old != source) {
                    Some(old) if self.header.is_rename => {
                        format!(" (already renamed from {})", quote::if_needed(old))
                    }
                    _ => String::new(),
                }
            }
            Header { is_rename: true, .. } => format!(" (renamed from {})", quote::if_needed(source)),
            Header { is_copy: true, .. } => format!(" (copied from {})", quote::if_needed(source)),
            _ => format!(" (read from {})", quote::if_needed(source)),
        };
        let verb = if self.settings.dry_run { "checking" } else { "patching" };
        let noun = if self.is_for_link() { "symbolic link" } else { "file" };
        self.settings.remark(&format!("{verb} {noun} {}{origin}\n", quote::if_needed(written)));
    }

    fn refuses(&self, source: &Path) -> bool {
        source
            .symlink_metadata()
            .is_ok_and(|found| if self.is_for_link() { !found.is_symlink() } else { !found.is_file() })
    }

    fn patch(&mut self, source: &Path) -> Result<bool> {
        let (destination, shown) = (self.destination(source), quote::if_needed(source));
        if self.header.is_binary {
            self.settings.say(&format!("File {shown}: git binary diffs are not supported.\n"));
            return Ok(false);
        }
        if self.refuses(source) {
            let noun = if self.is_for_link() { "symbolic link" } else { "regular file" };
            self.settings.say(&format!("File {shown} is not a {noun} -- refusing to patch\n"));
            return self.give_up("ignored", &self.hunks.clone(), Some(&destination)).map(|()| false);
        }
        let original = self.earlier_state(source).cloned().map_or_else(|| Original::read(source), Ok);
        let Original { text: original, mode: old_mode, is_displaced } =
            original.context(|| format!("Can't open file {shown} "))?;
        let was_reversed = self.is_reversed;
        if self.seems_reversed(&original) {
            let sign = if self.is_reversed { "Unreversed" } else { "Reversed (or previously applied)" };
            if !self.settle(&format!("{sign} patch detected!")) {
                return self.give_up("ignored", &self.hunks.clone(), Some(&destination)).map(|()| false);
            }
        }

        let outcome = self.apply_hunks(&original);
        let new_mode = self.header.new.mode.or(old_mode);
        let is_changed = destination != source || outcome.text != original || new_mode != old_mode;
        let is_inexact = outcome.is_inexact || was_reversed != self.is_reversed;
        if self.settings.output.is_none()
            && (self.settings.backs_up || (self.settings.backs_up_inexact && is_inexact))
        {
            if destination == source || self.header.is_rename {
                self.store.back_up(source, &original, old_mode)?;
            }
            if destination != source {
                let displaced = Original::read(&destination).on(&destination)?;
                self.store.back_up(&destination, &displaced.text, displaced.mode)?;
            }
        }
        let is_undeleted = self.header.new.is_absent && !outcome.text.is_empty();
        let removes_absent = self.header.new.is_absent && !self.settings.is_posix;
        if let Some(output) = &self.settings.output {
            self.store.append(output, &outcome.text)?;
        } else if outcome.text.is_empty() && (removes_absent || self.settings.removes_empty) {
            self.store.remove(source)?;
        } else if outcome.rejected.is_empty() || (old_mode.is_some() && is_changed) {
            self.store.originals.keep(&destination, destination != source);
            let time = times::wanted(self.settings, &self.header, source, is_inexact);
            self.store.replace(&destination, &outcome.text, new_mode)?;
            time.map_or(Ok(()), |time| times::set(&destination, time))?;
            if self.header.is_rename && destination != source && !is_displaced {
                self.store.remove(source)?;
            }
        }
        if is_undeleted {
            self.settings.remark(&format!("Not deleting file {shown} as content differs from patch\n"));
        }
        self.give_up("FAILED", &outcome.rejected, Some(&destination))?;
        Ok(outcome.rejected.is_empty() && !is_undeleted)
    }

    /// Where a hunk fits with the least fuzz, and that fuzz.
    fn locate(&self, target: &Target, hunk: &Hunk) -> Option<(Place, usize)> {
        let (before, after) = hunk.context();
        (0..=self.settings.tolerance.fuzz.min(before.max(after))).find_map(|fuzz| {
            Some((target.locate(hunk, Tolerance { fuzz, ..self.settings.tolerance })?, fuzz))
        })
    }

    /// Whether the first hunk fits better backwards.
    fn seems_reversed(&self, original: &[u8]) -> bool {
        let Some(first) = self.hunks.first().filter(|_| self.settings.if_reversed != IfReversed::Ignore)
        else {
            return false;
        };
        let target = Target::new(original);
        let fuzz = |hunk: &Hunk| self.locate(&target, hunk).map_or(usize::MAX, |(_, fuzz)| fuzz);
        let mut backwards = first.clone();
        backwards.reverse();
        let forwards = fuzz(first);
        forwards > 0 && fuzz(&backwards) < forwards
    }

    fn apply_hunks(&self, original: &[u8]) -> Outcome<'b> {
        let (mut target, mut outcome) = (Target::new(original), Outcome::default());
        for (hunk, number) in self.hunks.iter().zip(1..) {
            let growth = target.growth();
            let shifted = |start: usize| start.saturating_add_signed(growth);
            let would_overwrite = self.header.old.is_absent && !original.is_empty();
            let Some((place, fuzz)) = self.locate(&target, hunk).filter(|_| !would_overwrite) else {
                let text_has_returns =
                    original.split(|byte| *byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r"));
                let endings_differ = hunk
                    .old_lines()
                    .next()
                    .is_some_and(|line| line.text.ends_with(b"\r") != text_has_returns);
                let why =
                    if endings_differ && !original.is_empty() { " (different line endings)" } else { "" };
                self.settings
                    .remark(&format!("Hunk #{number} FAILED at {}{why}.\n", shifted(hunk.old_start) + 1));
                let (old_start, new_start) = (shifted(hunk.old_start), shifted(hunk.new_start));
                outcome.rejected.push(Hunk { old_start, new_start, ..hunk.clone() });
                outcome.is_inexact = true;
                continue;
            };
            target.apply(hunk, place);
            let is_inexact = fuzz > 0 || place.offset != 0;
            if is_inexact || self.settings.verbose {
                let fuzz = if fuzz > 0 { format!(" with fuzz {fuzz}") } else { String::new() };
                let offset = match place.offset {
                    0 => String::new(),
                    1 => " (offset 1 line)".into(),
                    lines => format!(" (offset {lines} lines)"),
                };
                self.settings.remark(&format!(
                    "Hunk #{number} succeeded at {}{fuzz}{offset}.\n",
                    shifted(place.start) + 1
                ));
            }
            outcome.is_inexact |= is_inexact;
        }
        Outcome { text: target.finish(), ..outcome }
    }

    /// Reports hunks that did not go in, if any, and saves them beside the file that they were for.
    fn give_up(&mut self, fate: &str, hunks: &[Hunk], file: Option<&Path>) -> Result<()> {
        if hunks.is_empty() {
            return Ok(());
        }
        let total = self.hunks.len();
        let mut report =
            format!("{} out of {total} hunk{} {fate}", hunks.len(), if total == 1 { "" } else { "s" });
        let beside =
            file.map(|file| self.settings.output.as_deref().unwrap_or(file).with_added_extension("rej"));
        let rejects = beside.map(|beside| self.settings.reject_file.clone().unwrap_or(beside));
        if let Some(rejects) = rejects.filter(|path| path.as_os_str() != "-" && !self.settings.dry_run) {
            report += &format!(" -- saving rejects to file {}", quote::if_needed(&rejects));
            let text = self.as_patch(hunks)?;
            self.store.reject(&rejects, &text)?;
        }
        self.settings.say(&(report + "\n"));
        Ok(())
    }

    fn as_patch(&self, hunks: &[Hunk]) -> Result<Vec<u8>> {
        let mut text =
            self.header.index.as_ref().map_or_else(Vec::new, |name| [b"Index: ", &name[..], b"\n"].concat());
        let mut writer = Writer::new(&mut text);
        let is_unified = self.settings.reject_format.unwrap_or(self.header.format) == Format::Unified;
        let marks = if is_unified { ["---", "+++"] } else { ["***", "---"] };
        let sides = [(&self.names.old, &self.header.old), (&self.names.new, &self.header.new)];
        for (mark, (name, side)) in marks.into_iter().zip(sides) {
            let name = name.as_deref().unwrap_or("/dev/null".as_ref());
            writer.header(mark, &[name.as_os_str().as_bytes(), &side.stamp].concat())?;
        }
        hunks
            .iter()
            .try_for_each(|hunk| if is_unified { writer.unified(hunk) } else { writer.context(hunk) })?;
        Ok(text)
    }
}
