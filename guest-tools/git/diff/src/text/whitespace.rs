//! What counts as a white space error, as `core.whitespace` sets it.

use std::fmt;
use std::ops::Range;

use super::{chomp, is_blank, trim_end};

/// The words of a rule. One that is shortened stands for the first that begins so.
const NAMES: &str =
    "trailing-space space-before-tab indent-with-non-tab cr-at-eol blank-at-eol blank-at-eof tab-in-indent";

/// Kinds of error, as a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Faults {
    trailing: bool,
    space_before_tab: bool,
    indent_with_spaces: bool,
    tab_in_indent: bool,
}

impl Faults {
    /// Whether there are any.
    pub fn any(self) -> bool {
        self != Self::default()
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = [
            (self.trailing, "trailing whitespace"),
            (self.space_before_tab, "space before tab in indent"),
            (self.indent_with_spaces, "indent with spaces"),
            (self.tab_in_indent, "tab in indent"),
        ];
        let present: Vec<_> = names.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)).collect();
        f.write_str(&present.join(", "))
    }
}

/// The errors to look for.
#[derive(Clone, Copy, Debug)]
pub struct WhitespaceRule {
    checked: Faults,
    /// Blank lines added at the end of a file are an error.
    pub blank_at_end: bool,
    allows_return: bool,
    /// How many columns a tab is.
    pub tab_width: usize,
}

impl WhitespaceRule {
    /// The rule that finds nothing.
    pub fn none() -> Self {
        Self::parse(b"-trailing-space,-space-before-tab")
    }

    /// The default rule, as changed by a list such as `-blank-at-eof,tab-in-indent`.
    pub fn parse(list: &[u8]) -> Self {
        let checked = Faults { trailing: true, space_before_tab: true, ..Faults::default() };
        let mut rule = Self { checked, blank_at_end: true, allows_return: false, tab_width: 8 };
        for word in String::from_utf8_lossy(list).split([',', ' ', '\t', '\n']) {
            let is_on = !word.starts_with('-');
            let word = word.trim_start_matches('-');
            match NAMES.split(' ').find(|name| !word.is_empty() && name.starts_with(word)).unwrap_or(word) {
                "trailing-space" => (rule.checked.trailing, rule.blank_at_end) = (is_on, is_on),
                "blank-at-eol" => rule.checked.trailing = is_on,
                "blank-at-eof" => rule.blank_at_end = is_on,
                "space-before-tab" => rule.checked.space_before_tab = is_on,
                "indent-with-non-tab" => rule.checked.indent_with_spaces = is_on,
                "tab-in-indent" => rule.checked.tab_in_indent = is_on,
                "cr-at-eol" => rule.allows_return = is_on,
                other => {
                    let width = other.strip_prefix("tabwidth=").and_then(|width| width.parse().ok());
                    rule.tab_width = width.filter(|width| (1..64).contains(width)).unwrap_or(rule.tab_width);
                }
            }
        }
        rule
    }

    /// The same rule for a file whose lines end in CRLF.
    pub fn allowing_return(self) -> Self {
        Self { allows_return: true, ..self }
    }

    /// The errors in a line.
    pub fn check(&self, line: &[u8]) -> Faults {
        self.survey(line).faults
    }

    /// Where the errors in a line are.
    pub fn survey(&self, line: &[u8]) -> LineParts {
        let text = chomp(line);
        let text = text.strip_suffix(b"\r").filter(|_| self.allows_return).unwrap_or(text);
        let end = if self.checked.trailing { trim_end(text).len() } else { text.len() };
        let mut faults = Faults { trailing: end < text.len(), ..Faults::default() };
        let indent = text[..end].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let (mut indentation, mut done) = (Vec::new(), 0);
        for tab in memchr::memchr_iter(b'\t', &text[..indent]) {
            let is_late = self.checked.space_before_tab && done < tab;
            let is_unwanted = self.checked.tab_in_indent && !is_late;
            indentation.extend([(done..tab, is_late), (tab..tab + 1, is_unwanted)]);
            faults.space_before_tab |= is_late;
            faults.tab_in_indent |= is_unwanted;
            done = tab + 1;
        }
        if self.checked.indent_with_spaces && indent - done >= self.tab_width {
            faults.indent_with_spaces = true;
            indentation.push((done..indent, true));
            done = indent;
        }
        LineParts { faults, indentation, body: done..end, trailing: end..text.len() }
    }

    /// The line with its errors mended.
    pub fn fix(&self, line: &[u8]) -> Vec<u8> {
        let LineParts { faults, trailing, .. } = self.survey(line);
        let text = &line[..trailing.start];
        let (indent, body) =
            text.split_at(text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count());
        let (tabbed, spaces) = indent.split_at(memchr::memrchr(b'\t', indent).map_or(0, |tab| tab + 1));
        let runs = || indent.split(|&byte| byte == b'\t');
        let wants_tabs = self.checked.indent_with_spaces;
        let fixed = if faults.space_before_tab || wants_tabs && runs().any(|run| run.len() >= self.tab_width)
        {
            let tabs = linediff::expand_tabs(tabbed, self.tab_width).len() / self.tab_width;
            let more = if wants_tabs { spaces.len() / self.tab_width } else { 0 };
            [&vec![b'\t'; tabs + more][..], &spaces[more * self.tab_width..]].concat()
        } else if faults.tab_in_indent {
            linediff::expand_tabs(indent, self.tab_width)
        } else {
            indent.to_vec()
        };
        [&fixed, body, &line[trailing.end..]].concat()
    }
}

/// A line in parts. Its line end follows them.
pub struct LineParts {
    faults: Faults,
    /// The stretches of the indentation, each with whether it is an error.
    pub indentation: Vec<(Range<usize>, bool)>,
    /// The rest of the text.
    pub body: Range<usize>,
    /// White space at the end, if that is an error.
    pub trailing: Range<usize>,
}

/// If `new` ends with more blank lines than `old`, the index of the first such line in each.
pub fn blank_lines_added_at_end(old: &[u8], new: &[u8]) -> Option<(usize, usize)> {
    let [(old_start, old_count), (new_start, new_count)] = [old, new].map(|text| {
        let lines = super::lines(text);
        // Git does not count the lines that end within the first two bytes.
        let skipped = text.iter().take(2).filter(|&&byte| byte == b'\n').count();
        let count = lines[skipped..].iter().rev().take_while(|line| is_blank(line)).count();
        (lines.len() - count, count)
    });
    (new_count > old_count).then_some((old_start, new_start))
}
