//! Agent skills: folders under the home that hold a `SKILL.md` with front matter.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use command::Result;
use serde::{Deserialize, Serialize};

use crate::text::{first_chars, with_line_feeds};
use crate::walk::{self, Entry, Kind};
use crate::{Refusal, reply};

/// The first skill of a name wins.
const FOLDERS: [&str; 4] = [".agents/skills", ".cptr/skills", ".claude/skills", ".codex/skills"];
const MANIFEST: &str = "SKILL.md";
const MAX_MANIFEST_BYTES: u64 = 16 << 20;
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_RESOURCES: usize = 50;
const MAX_RESOURCE_LEVELS: usize = 4;

#[derive(Deserialize)]
pub struct Skills {
    home: PathBuf,
    /// The skill to give in full. Without it, all are listed.
    name: Option<String>,
}

#[derive(Serialize)]
struct Summary {
    id: String,
    name: String,
    description: String,
    location: String,
    scope: &'static str,
    source: &'static str,
}

#[derive(Serialize)]
struct Skill {
    #[serde(flatten)]
    summary: Summary,
    content: String,
    resources: Vec<String>,
    #[serde(skip)]
    folder: PathBuf,
}

impl Skills {
    pub fn run(self) -> Result<()> {
        // Commands install skills under `~`, which need not be the directory that the server calls home.
        let homes = [Some(self.home), std::env::var_os("HOME").map(PathBuf::from)];
        let places = homes.iter().flatten().flat_map(|home| FOLDERS.map(|folder| home.join(folder)));
        let folders = places.flat_map(|place| walk::list(&place).unwrap_or_default());
        let mut skills = folders.filter(|folder| !folder.is_hidden()).filter_map(Skill::load);
        let Some(name) = &self.name else {
            let mut seen = HashSet::new();
            let summaries = skills.map(|skill| skill.summary).filter(|it| seen.insert(it.name.clone()));
            return reply(&summaries.collect::<Vec<_>>());
        };
        let found = skills.find(|skill| skill.summary.name == *name);
        let mut skill = found.ok_or_else(|| Refusal::NotFound.because("Skill not found"))?;
        add_resources(walk::list(&skill.folder).unwrap_or_default(), 1, &mut skill.resources);
        reply(&skill)
    }
}

impl Skill {
    /// A skill that cannot be read is passed over, so that it does not hide the others.
    fn load(folder: Entry) -> Option<Self> {
        let location = folder.path.join(MANIFEST);
        let text = read_manifest(&location)?;
        let (front, after) =
            text.trim_start_matches('\u{feff}').strip_prefix("---\n")?.split_once("\n---")?;
        let fields = fields(front);
        let field = |key| fields.get(key).map(|value| value.trim()).filter(|value| !value.is_empty());
        let name = field("name").unwrap_or(&folder.name);
        let summary = Summary {
            id: format!("terminal:{}", percent_encode(name)),
            name: name.into(),
            description: first_chars(field("description")?, MAX_DESCRIPTION_CHARS).into(),
            location: location.display().to_string(),
            scope: "global",
            source: "terminal",
        };
        let content = after.split_once('\n').map_or("", |(_, body)| body.trim()).into();
        Some(Self { summary, content, resources: Vec::new(), folder: folder.path })
    }
}

fn read_manifest(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|found| found.is_file() && found.len() <= MAX_MANIFEST_BYTES)?;
    Some(with_line_feeds(&fs::read_to_string(path).ok()?).into())
}

/// The little of YAML that front matter needs: `key: value`, and blocks of indented lines after `>` or `|`.
fn fields(front: &str) -> HashMap<&str, String> {
    let (mut fields, mut lines) = (HashMap::new(), front.lines().peekable());
    while let Some(line) = lines.next() {
        let Some((key, value)) = line.split_once(':') else { continue };
        let mut block = |separator| {
            let indented = std::iter::from_fn(|| lines.next_if(|line| line.starts_with([' ', '\t'])));
            indented.map(str::trim).collect::<Vec<_>>().join(separator)
        };
        let value = match value.trim() {
            ">" | ">-" | ">+" => block(" "),
            "|" | "|-" | "|+" => block("\n"),
            plain => plain.trim_matches(['"', '\'']).into(),
        };
        fields.insert(key.trim(), value);
    }
    fields
}

fn percent_encode(text: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(encode).collect()
}

fn add_resources(entries: Vec<Entry>, level: usize, resources: &mut Vec<String>) {
    for entry in entries.into_iter().filter(|entry| !entry.is_hidden() && entry.name != MANIFEST) {
        match entry.kind {
            _ if resources.len() == MAX_RESOURCES => return,
            Kind::File if entry.is_regular() => resources.push(entry.relative),
            Kind::Directory if level < MAX_RESOURCE_LEVELS => {
                add_resources(entry.children().unwrap_or_default(), level + 1, resources);
            }
            _ => {}
        }
    }
}
