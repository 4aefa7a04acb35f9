//! What the command line asks for. `None` leaves a choice to the circumstances.

use std::ffi::OsString;
use std::path::PathBuf;

use grep_printer::UserColorSpec;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    Lines,
    Json,
    Count,
    CountMatches,
    FilesWithMatch,
    FilesWithoutMatch,
    /// List what would be searched.
    Files,
    Types,
}

#[derive(Default)]
pub struct Settings {
    pub mode: Mode,
    pub paths: Vec<PathBuf>,
    /// Patterns were read from standard input.
    pub stdin_used: bool,
    pub quiet: bool,
    pub stats: bool,
    pub no_messages: bool,
    pub matching: Matching,
    pub reading: Reading,
    pub filtering: Filtering,
    pub layout: Layout,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Case {
    #[default]
    Sensitive,
    Insensitive,
    /// Insensitive unless a pattern has a capital.
    Smart,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    #[default]
    Rust,
    Perl,
    /// Perl's if Rust's refuses the pattern.
    Auto,
}

#[derive(Default)]
pub struct Matching {
    pub patterns: Option<Vec<String>>,
    pub dialect: Dialect,
    pub case: Case,
    pub fixed: bool,
    pub extent: posix_regex::Extent,
    pub multiline: bool,
    pub dot_all: bool,
    pub ascii_only: bool,
    pub crlf: bool,
    pub null_data: bool,
    pub size_limit: Option<usize>,
    pub cache_limit: Option<usize>,
}

#[derive(Default)]
pub struct Reading {
    pub invert: bool,
    pub before: Option<usize>,
    pub after: Option<usize>,
    pub around: usize,
    pub passthru: bool,
    pub max_count: Option<u64>,
    pub stop_on_nonmatch: bool,
    /// Binary files are printed as they are.
    pub text: bool,
    /// Binary files are searched even if they were not named.
    pub binary: bool,
    pub encoding: Option<String>,
    pub decompress: bool,
    pub preprocessor: Option<OsString>,
    pub preprocessor_globs: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SortKey {
    Path,
    Modified,
    Accessed,
    Created,
}

pub enum TypeChange {
    Select(String),
    Negate(String),
    Add(String),
    Clear(String),
}

#[derive(Default)]
pub struct Filtering {
    /// Each glob, and whether it ignores case.
    pub globs: Vec<(String, bool)>,
    pub globs_ignore_case: bool,
    pub types: Vec<TypeChange>,
    pub hidden: bool,
    pub follow: bool,
    pub one_file_system: bool,
    pub max_depth: Option<usize>,
    pub max_size: Option<u64>,
    pub sort: Option<SortKey>,
    pub reverse: bool,
    pub ignore_files: Vec<PathBuf>,
    pub ignore_files_ignore_case: bool,
    pub no_dot: bool,
    pub no_vcs: bool,
    pub no_exclude: bool,
    pub no_global: bool,
    pub no_parent: bool,
    pub no_ignore_files: bool,
    pub no_ignore_messages: bool,
    pub no_require_git: bool,
}

#[derive(Default)]
pub struct Layout {
    pub color: Option<bool>,
    pub colors: Vec<UserColorSpec>,
    pub heading: Option<bool>,
    pub line_numbers: Option<bool>,
    pub file_names: Option<bool>,
    pub column: Option<bool>,
    pub byte_offset: bool,
    pub vimgrep: bool,
    pub only_matching: bool,
    pub replacement: Option<Vec<u8>>,
    pub max_columns: Option<u64>,
    pub preview: bool,
    pub trim: bool,
    pub include_zero: bool,
    pub null: bool,
    pub path_separator: Option<u8>,
    pub context_separator: Option<Vec<u8>>,
    pub match_field_separator: Vec<u8>,
    pub context_field_separator: Vec<u8>,
}

impl Settings {
    /// How many lines to show before and after a match.
    pub fn context(&self) -> (usize, usize) {
        let Reading { before, after, around, .. } = self.reading;
        let shown = matches!(self.mode, Mode::Lines | Mode::Json) && !self.reading.passthru;
        if shown { (before.unwrap_or(around), after.unwrap_or(around)) } else { (0, 0) }
    }
}
