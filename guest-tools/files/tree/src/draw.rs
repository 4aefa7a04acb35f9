//! Writes a tree, as a drawing or as JSON.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use accounts::{GROUPS, USERS};
use command::{OsStrExt, Output, Result, locale};
use jiff::Zoned;
use serde_json::Value;

use super::walk::{Node, UNREADABLE};
use super::{Opt, Settings};

/// Before an entry, before the last one, and beneath each of those.
const UNICODE: [&str; 4] = ["├── ", "└── ", "│\u{a0}\u{a0} ", "    "];
const ASCII: [&str; 4] = ["|-- ", "`-- ", "|   ", "    "];
const HALF_A_YEAR: i64 = 186 * 86_400;

#[derive(Default)]
struct Counts {
    folders: u64,
    files: u64,
    unreadable: u64,
}

impl Counts {
    fn add(&mut self, node: &Node, is_root: bool) {
        self.folders += u64::from(node.is_folder && !(is_root && node.children.is_empty()));
        self.files += u64::from(!node.is_folder && node.metadata.is_some());
        self.unreadable += u64::from(
            node.remark.as_deref() == Some(UNREADABLE) && (node.is_folder || node.metadata.is_none()),
        );
        node.children.iter().for_each(|child| self.add(child, false));
    }
}

/// Returns whether every folder could be read.
pub fn draw(settings: &Settings, roots: &[Node], out: &mut Output) -> Result<bool> {
    let mut counts = Counts::default();
    roots.iter().for_each(|root| counts.add(root, true));
    let Counts { folders, files, unreadable } = counts;
    let (reports, counts_files) = (!settings.has(Opt::NoReport), !settings.has(Opt::FoldersOnly));
    if settings.has(Opt::Json) {
        let items: Vec<_> = roots.iter().map(|root| json(settings, root, 1)).collect();
        let files = if counts_files { format!(",\"files\":{files}") } else { String::new() };
        let report = format!(",\n  {{\"type\":\"report\",\"directories\":{folders}{files}}}\n");
        writeln!(out, "[\n{}\n{}]", items.join(",\n"), if reports { &report } else { "" })?;
        return Ok(unreadable == 0);
    }
    roots.iter().try_for_each(|root| lines(settings, root, "", "", out))?;
    if reports {
        let total = roots.iter().map(|root| root.size).sum();
        let unit = if settings.has(Opt::HumanSizes) { "" } else { " bytes" };
        let used = if settings.has(Opt::Totals) {
            format!(" {}{unit} used in ", size(settings, total))
        } else {
            String::new()
        };
        let files = if counts_files {
            format!(", {files} file{}", if files == 1 { "" } else { "s" })
        } else {
            String::new()
        };
        writeln!(out, "\n{used}{folders} director{}{files}", if folders == 1 { "y" } else { "ies" })?;
    }
    Ok(unreadable == 0)
}

fn name<'a>(settings: &Settings, node: &'a Node) -> &'a OsStr {
    if settings.has(Opt::FullPaths) { node.path.as_os_str() } else { &node.name }
}

fn lines(settings: &Settings, node: &Node, lead: &str, indent: &str, out: &mut Output) -> Result<()> {
    let details =
        node.metadata.as_ref().map(|metadata| details(settings, node, metadata)).unwrap_or_default();
    write!(out, "{lead}{details}{}", shown(settings, name(settings, node)))?;
    if node.is_link() {
        write!(out, " -> {}", shown(settings, fs::read_link(&node.path).unwrap_or_default().as_os_str()))?;
    }
    if let Some(metadata) = settings.has(Opt::Classify).then(|| node.path.metadata().ok()).flatten() {
        out.put(match metadata.file_type() {
            kind if kind.is_dir() && !settings.has(Opt::FoldersOnly) => b"/",
            kind if kind.is_fifo() => b"|",
            kind if kind.is_file() && metadata.mode() & 0o111 != 0 => b"*",
            _ => b"",
        })?;
    }
    node.remark.iter().try_for_each(|remark| write!(out, "  [{remark}]"))?;
    out.put_byte(b'\n')?;

    let pieces = if settings.has(Opt::NoLines) {
        [""; 4]
    } else if settings.is_ascii {
        ASCII
    } else {
        UNICODE
    };
    for (index, child) in node.children.iter().enumerate() {
        let last = usize::from(index + 1 == node.children.len());
        lines(settings, child, &[indent, pieces[last]].concat(), &[indent, pieces[last + 2]].concat(), out)?;
    }
    Ok(())
}

/// A name with octal escapes for whatever is not printable.
fn shown(settings: &Settings, name: &OsStr) -> String {
    let escape = |character: &[u8]| match locale::first_char(character).filter(|c| !c.is_control()) {
        Some(printable) => printable.to_string(),
        None => character.iter().map(|byte| format!("\\{byte:03o}")).collect(),
    };
    let text: String = locale::characters(name.as_bytes(), true).map(escape).collect();
    if settings.has(Opt::Quote) { format!("\"{text}\"") } else { text }
}

/// The letter that `ls` gives a kind of file, and its name in JSON.
fn kind(metadata: &Metadata) -> (char, &'static str) {
    match metadata.file_type() {
        kind if kind.is_dir() => ('d', "directory"),
        kind if kind.is_symlink() => ('l', "link"),
        kind if kind.is_fifo() => ('p', "fifo"),
        kind if kind.is_char_device() => ('c', "char"),
        _ => ('-', "file"),
    }
}

fn shows_sizes(settings: &Settings) -> bool {
    [Opt::Sizes, Opt::HumanSizes, Opt::Totals].into_iter().any(|flag| settings.has(flag))
}

fn details(settings: &Settings, node: &Node, metadata: &Metadata) -> String {
    let fields = [
        settings
            .has(Opt::Modes)
            .then(|| format!("{}{}", kind(metadata).0, posix_fs::mode::letters(metadata.mode()))),
        settings.has(Opt::Owners).then(|| format!("{:8}", USERS.label(metadata.uid()))),
        settings.has(Opt::Groups).then(|| format!("{:8}", GROUPS.label(metadata.gid()))),
        shows_sizes(settings).then(|| size(settings, node.size)),
        settings.has(Opt::Dates).then(|| date(metadata)),
    ];
    let fields: Vec<_> = fields.into_iter().flatten().collect();
    if fields.is_empty() { String::new() } else { format!("[{}]  ", fields.join(" ")) }
}

fn size(settings: &Settings, bytes: u64) -> String {
    let power = bytes.max(1).ilog(1024);
    let (scaled, unit) =
        (bytes as f64 / (1u64 << (10 * power)) as f64, char::from(b"BKMGTPE"[power as usize]));
    match power {
        _ if !settings.has(Opt::HumanSizes) => format!("{bytes:11}"),
        0 => format!("{bytes:4}"),
        _ if scaled < 10.0 => format!("{scaled:.1}{unit}"),
        _ => format!("{scaled:3.0}{unit}"),
    }
}

fn date(metadata: &Metadata) -> String {
    let time = metadata.modified().ok().and_then(|time| Zoned::try_from(time).ok()).unwrap_or_default();
    let is_recent = (0..HALF_A_YEAR).contains(&(jiff::Timestamp::now().as_second() - metadata.mtime()));
    time.strftime(if is_recent { "%b %e %H:%M" } else { "%b %e  %Y" }).to_string()
}

fn json(settings: &Settings, node: &Node, depth: usize) -> String {
    let (string, indent) = (|text: &OsStr| Value::from(text.to_string_lossy()), "  ".repeat(depth));
    let kind = node.metadata.as_ref().map_or("unknown", |metadata| kind(metadata).1);
    let mut text = format!("{indent}{{\"type\":\"{kind}\",\"name\":{}", string(name(settings, node)));
    if node.is_link() {
        text += &format!(",\"target\":{}", string(fs::read_link(&node.path).unwrap_or_default().as_os_str()));
    }
    if shows_sizes(settings) {
        text += &format!(",\"size\":{}", node.size);
    }
    if let Some(remark) = &node.remark {
        text += &format!(",\"contents\":[{{\"error\": \"{remark}\"}}]");
    } else if !node.children.is_empty() {
        let children: Vec<_> = node.children.iter().map(|child| json(settings, child, depth + 1)).collect();
        text += &format!(",\"contents\":[\n{}\n{indent}]", children.join(",\n"));
    }
    text + "}"
}
