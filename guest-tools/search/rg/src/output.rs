//! Setting up the printers, whose defaults depend on whether a person is watching.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use command::{Output, Result};
use grep_printer::{
    ColorSpecs, JSON, JSONBuilder, PathPrinter, PathPrinterBuilder, Standard, StandardBuilder, Stats,
    Summary, SummaryBuilder, SummaryKind,
};
use termcolor::{Ansi, ColorSpec, WriteColor};

use crate::settings::{Mode, Settings};

/// Standard output, with or without colours.
pub struct Screen {
    out: Ansi<Output>,
    colored: bool,
}

impl Screen {
    fn new(settings: &Settings) -> Self {
        let capable = || {
            std::env::var_os("TERM").is_some_and(|term| term != "dumb")
                && std::env::var_os("NO_COLOR").is_none()
        };
        let colored =
            settings.layout.color.unwrap_or_else(|| !settings.layout.vimgrep && on_terminal() && capable());
        Self { out: Ansi::new(Output::stdout()), colored }
    }
}

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl WriteColor for Screen {
    fn supports_color(&self) -> bool {
        self.colored
    }

    fn set_color(&mut self, spec: &ColorSpec) -> io::Result<()> {
        if self.colored { self.out.set_color(spec) } else { Ok(()) }
    }

    fn reset(&mut self) -> io::Result<()> {
        if self.colored { self.out.reset() } else { Ok(()) }
    }
}

fn on_terminal() -> bool {
    io::stdout().is_terminal()
}

fn colors(settings: &Settings) -> ColorSpecs {
    // The library gives paths a colour only on Unix.
    let mut specs = grep_printer::default_color_specs();
    specs.extend("path:fg:magenta".parse().into_iter().chain(settings.layout.colors.iter().cloned()));
    ColorSpecs::new(&specs)
}

pub fn shows_line_numbers(settings: &Settings) -> bool {
    let layout = &settings.layout;
    let only_stdin = matches!(&settings.paths[..], [only] if only == "-");
    let implied = || layout.vimgrep || layout.column == Some(true) || (on_terminal() && !only_stdin);
    match settings.mode {
        Mode::Lines => layout.line_numbers.unwrap_or_else(implied),
        mode => mode == Mode::Json && layout.line_numbers != Some(false),
    }
}

pub fn path_printer(settings: &Settings) -> PathPrinter<Screen> {
    PathPrinterBuilder::new()
        .color_specs(colors(settings))
        .separator(settings.layout.path_separator)
        .terminator(if settings.layout.null { 0 } else { b'\n' })
        .build(Screen::new(settings))
}

pub enum Printer {
    Lines(Box<Standard<Screen>>),
    Summary(Box<Summary<Screen>>),
    Json(Box<JSON<Screen>>),
}

impl Printer {
    pub fn new(settings: &Settings) -> Self {
        let (layout, screen) = (&settings.layout, Screen::new(settings));
        let one_file = || matches!(&settings.paths[..], [only] if only == "-" || !only.is_dir());
        let file_names = layout.file_names.unwrap_or_else(|| layout.vimgrep || !one_file());
        let kind = match settings.mode {
            Mode::FilesWithoutMatch if settings.quiet => SummaryKind::QuietWithoutMatch,
            _ if settings.quiet => SummaryKind::QuietWithMatch,
            Mode::Count => SummaryKind::Count,
            Mode::CountMatches => SummaryKind::CountMatches,
            Mode::FilesWithMatch => SummaryKind::PathWithMatch,
            Mode::FilesWithoutMatch => SummaryKind::PathWithoutMatch,
            Mode::Json => {
                return Self::Json(Box::new(
                    JSONBuilder::new().replacement(layout.replacement.clone()).build(screen),
                ));
            }
            _ => return Self::Lines(Box::new(line_printer(settings, file_names).build(screen))),
        };
        let mut builder = SummaryBuilder::new();
        builder
            .kind(kind)
            .color_specs(colors(settings))
            .stats(settings.stats || settings.mode == Mode::Json)
            .path(file_names)
            .exclude_zero(!layout.include_zero)
            .separator_path(layout.path_separator)
            .path_terminator(layout.null.then_some(0));
        Self::Summary(Box::new(builder.build(screen)))
    }
}

fn line_printer(settings: &Settings, file_names: bool) -> StandardBuilder {
    let layout = &settings.layout;
    let heading = !layout.vimgrep && layout.heading.unwrap_or_else(on_terminal);
    let between_files = layout.context_separator.clone().filter(|_| settings.context() != (0, 0));
    let mut builder = StandardBuilder::new();
    builder
        .color_specs(colors(settings))
        .stats(settings.stats)
        .heading(heading)
        .path(file_names)
        .only_matching(layout.only_matching)
        .per_match(layout.vimgrep)
        .per_match_one_line(true)
        .replacement(layout.replacement.clone())
        .max_columns(layout.max_columns)
        .max_columns_preview(layout.preview)
        .column(layout.column.unwrap_or(layout.vimgrep))
        .byte_offset(layout.byte_offset)
        .trim_ascii(layout.trim)
        .separator_search(if heading { Some(Vec::new()) } else { between_files })
        .separator_context(layout.context_separator.clone())
        .separator_field_match(layout.match_field_separator.clone())
        .separator_field_context(layout.context_field_separator.clone())
        .separator_path(layout.path_separator)
        .path_terminator(layout.null.then_some(0));
    builder
}

pub fn print_totals(stats: &Stats, elapsed: Duration) -> Result<()> {
    let mut out = Output::stdout();
    writeln!(out, "\n{} matches\n{} matched lines", stats.matches(), stats.matched_lines())?;
    writeln!(
        out,
        "{} files contained matches\n{} files searched",
        stats.searches_with_match(),
        stats.searches()
    )?;
    writeln!(out, "{} bytes printed\n{} bytes searched", stats.bytes_printed(), stats.bytes_searched())?;
    writeln!(out, "{:.6} seconds spent searching", stats.elapsed().as_secs_f64())?;
    writeln!(out, "{:.6} seconds total", elapsed.as_secs_f64())
}

pub fn print_json_totals(stats: &Stats, elapsed: Duration) -> Result<()> {
    let time = |time: Duration| {
        let (human, nanos, secs) = (time.as_secs_f64(), time.subsec_nanos(), time.as_secs());
        format!(r#"{{"human":"{human:.6}s","nanos":{nanos},"secs":{secs}}}"#)
    };
    let fields = [
        format!(r#""bytes_printed":{}"#, stats.bytes_printed()),
        format!(r#""bytes_searched":{}"#, stats.bytes_searched()),
        format!(r#""elapsed":{}"#, time(stats.elapsed())),
        format!(r#""matched_lines":{}"#, stats.matched_lines()),
        format!(r#""matches":{}"#, stats.matches()),
        format!(r#""searches":{}"#, stats.searches()),
        format!(r#""searches_with_match":{}"#, stats.searches_with_match()),
    ];
    let (total, fields) = (time(elapsed), fields.join(","));
    writeln!(
        Output::stdout(),
        r#"{{"data":{{"elapsed_total":{total},"stats":{{{fields}}}}},"type":"summary"}}"#
    )
}
