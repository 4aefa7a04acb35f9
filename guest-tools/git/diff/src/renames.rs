//! Pairs new files with the files that they came from.
//!
//! As in git there are three rounds, each for what is left: identical content, then files that share a name
//! that no other has, then the most similar pairs.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashMap;

use git_repo::{Config, Repo, Result, config, paths, report};

use crate::text::{Fingerprint, Score};
use crate::{Change, Status, Version};

/// Where a new file may have come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detection {
    /// Nowhere.
    Off,
    /// A deleted file.
    Renames,
    /// Or a changed one.
    Copies,
}

/// How to find renames.
#[derive(Clone, Copy, Debug)]
pub struct Renames {
    /// What to look for.
    pub detection: Detection,
    /// How alike two files must be.
    pub minimum: Score,
    /// The last round is skipped if it has more pairs than the square of this. Zero is no limit.
    pub limit: usize,
}

impl Default for Renames {
    fn default() -> Self {
        Self { detection: Detection::Renames, minimum: Score::HALF, limit: 1000 }
    }
}

/// Only this many of a new file's likeliest sources are considered.
const CANDIDATES: usize = 4;

struct File<'a> {
    version: &'a Version,
    fingerprint: OnceCell<Fingerprint>,
}

impl<'a> File<'a> {
    fn new(version: &'a Version) -> Self {
        Self { version, fingerprint: OnceCell::new() }
    }

    fn name(&self) -> &'a [u8] {
        paths::split(&self.version.path).1
    }

    fn fingerprint(&self, repo: Option<&Repo>) -> Result<&Fingerprint> {
        if let Some(known) = self.fingerprint.get() {
            return Ok(known);
        }
        let content = self.version.read(repo)?;
        Ok(self.fingerprint.get_or_init(|| Fingerprint::of(&content)))
    }
}

struct Search<'a> {
    repo: Option<&'a Repo>,
    settings: Renames,
    sources: Vec<File<'a>>,
    /// How many files have each source's content afterwards, itself included.
    uses: Vec<usize>,
    targets: Vec<File<'a>>,
    /// The source of each target.
    found: Vec<Option<(usize, Score)>>,
}

impl Renames {
    /// What `SECTION.renames` and `SECTION.renameLimit` ask for, with `self` for what they leave unsaid.
    pub fn configured(mut self, config: &Config, section: &str) -> Result<Self> {
        if let Some(setting) = config.all(format!("{section}.renames")).next_back() {
            self.detection = match config::parse_bool(setting.text()) {
                None if setting.text().starts_with(b"cop") => Detection::Copies,
                _ if setting.boolean()? => Detection::Renames,
                _ => Detection::Off,
            };
        }
        self.limit = config
            .integer(&format!("{section}.renameLimit"))?
            .map_or(self.limit, |limit| limit.max(0) as usize);
        Ok(self)
    }

    /// `changes` with renames and copies in place of additions. Copies may also come from the `unchanged`
    /// files.
    pub fn find(
        self,
        repo: Option<&Repo>,
        changes: Vec<Change>,
        unchanged: &[Version],
    ) -> Result<Vec<Change>> {
        let is_source = |change: &&Change| match change.status {
            Status::Deleted => true,
            Status::Modified | Status::TypeChanged => self.detection == Detection::Copies,
            _ => false,
        };
        let targets = changes.iter().filter(|change| change.status == Status::Added);
        let targets: Vec<_> = targets.map(|change| File::new(&change.new)).collect();
        let sources = changes.iter().filter(is_source).map(|change| (&change.old, change.new.exists()));
        let mut sources: Vec<_> = sources.chain(unchanged.iter().map(|version| (version, true))).collect();
        if self.detection == Detection::Off || targets.is_empty() || sources.is_empty() {
            return Ok(changes);
        }
        sources.sort_by_key(|(version, _)| &version.path);
        let (sources, uses) =
            sources.into_iter().map(|(version, stays)| (File::new(version), usize::from(stays))).unzip();
        let mut search =
            Search { repo, settings: self, sources, uses, found: vec![None; targets.len()], targets };
        search.identical();
        if self.minimum < Score::FULL {
            if self.detection == Detection::Renames {
                search.namesakes()?;
            }
            search.similar()?;
        }
        Ok(search.rewrite(&changes))
    }
}

impl Search<'_> {
    fn pair(&mut self, source: usize, target: usize, score: Score) {
        self.found[target] = Some((source, score));
        self.uses[source] += 1;
    }

    fn is_available(&self, source: usize) -> bool {
        self.uses[source] == 0 || self.settings.detection == Detection::Copies
    }

    fn left(&self) -> (Vec<usize>, Vec<usize>) {
        let sources = (0..self.sources.len()).filter(|&source| self.is_available(source));
        (sources.collect(), (0..self.targets.len()).filter(|&target| self.found[target].is_none()).collect())
    }

    fn score(&self, source: usize, target: usize, minimum: Score) -> Result<Score> {
        let (source, target) = (&self.sources[source], &self.targets[target]);
        if !source.version.mode.is_file() || !target.version.mode.is_file() {
            return Ok(Score::default());
        }
        Ok(source.fingerprint(self.repo)?.similarity(target.fingerprint(self.repo)?, minimum))
    }

    fn identical(&mut self) {
        let mut by_content = HashMap::<_, Vec<usize>>::new();
        for (index, source) in self.sources.iter().enumerate() {
            by_content.entry(source.version.id).or_default().push(index);
        }
        for index in 0..self.targets.len() {
            let target = &self.targets[index];
            let fits = |&source: &usize| {
                self.is_available(source) && self.sources[source].version.mode.same_type(target.version.mode)
            };
            let flaws = |&source: &usize| {
                u8::from(self.uses[source] > 0) + u8::from(self.sources[source].name() != target.name())
            };
            let same = by_content.get(&target.version.id).into_iter().flatten().copied();
            if let Some(source) = same.filter(fits).take(100).min_by_key(flaws) {
                self.pair(source, index, Score::FULL);
            }
        }
    }

    fn namesakes(&mut self) -> Result<()> {
        let (sources, targets) = self.left();
        let mut by_name = HashMap::<_, (Vec<usize>, Vec<usize>)>::new();
        sources
            .into_iter()
            .for_each(|source| by_name.entry(self.sources[source].name()).or_default().0.push(source));
        targets
            .into_iter()
            .for_each(|target| by_name.entry(self.targets[target].name()).or_default().1.push(target));
        let minimum = self.settings.minimum.stricter();
        for (sources, targets) in by_name.into_values() {
            if let (&[source], &[target]) = (&sources[..], &targets[..]) {
                let score = self.score(source, target, minimum)?;
                if score >= minimum {
                    self.pair(source, target, score);
                }
            }
        }
        Ok(())
    }

    fn similar(&mut self) -> Result<()> {
        let ((sources, targets), Renames { minimum, limit, .. }) = (self.left(), self.settings);
        if limit > 0 && sources.len() as u64 * targets.len() as u64 > (limit as u64).saturating_pow(2) {
            let needed = sources.len().max(targets.len());
            report::warning("exhaustive rename detection was skipped due to too many files.");
            report::warning(format_args!(
                "you may want to set your diff.renameLimit variable to at least {needed} and retry the command."
            ));
            return Ok(());
        }
        let mut pairs = Vec::new();
        for &target in &targets {
            let mut best: Vec<((Score, bool), usize, usize)> = Vec::new();
            for &source in &sources {
                let is_namesake = self.sources[source].name() == self.targets[target].name();
                let pair = ((self.score(source, target, minimum)?, is_namesake), source, target);
                if best.len() < CANDIDATES {
                    best.push(pair);
                } else if let Some(worst) =
                    best.iter_mut().min_by_key(|kept| kept.0).filter(|kept| kept.0 < pair.0)
                {
                    *worst = pair;
                }
            }
            pairs.extend(best);
        }
        pairs.retain(|((score, _), ..)| *score >= minimum);
        pairs.sort_by_key(|pair| Reverse(pair.0));
        for is_copying in [false, true] {
            for &((score, _), source, target) in &pairs {
                if self.found[target].is_none()
                    && (self.uses[source] == 0 || is_copying && self.is_available(source))
                {
                    self.pair(source, target, score);
                }
            }
        }
        Ok(())
    }

    /// The last file to be made from a deleted one is its rename, and the others are copies.
    fn rewrite(mut self, changes: &[Change]) -> Vec<Change> {
        let is_used = |path| {
            let source = self.sources.binary_search_by_key(&path, |source| &source.version.path);
            source.is_ok_and(|source| self.uses[source] > 0)
        };
        let kept =
            changes.iter().filter(|change| change.status != Status::Deleted || !is_used(&change.old.path));
        let mut changes: Vec<_> = kept.cloned().collect();
        for (change, found) in
            changes.iter_mut().filter(|change| change.status == Status::Added).zip(self.found)
        {
            if let Some((source, score)) = found {
                self.uses[source] -= 1;
                change.status =
                    if self.uses[source] == 0 { Status::Renamed(score) } else { Status::Copied(score) };
                change.old = self.sources[source].version.clone();
            }
        }
        changes
    }
}
