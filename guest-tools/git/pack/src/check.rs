//! Whether an object is well formed, as `fsck` and `transfer.fsckObjects` ask.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use git_repo::{
    ByteSlice, Config, IdSet, Kind, Mode, NULL_ID, Object, ObjectId, Result, fatal, files, paths, refs,
    report,
};

use crate::links::RawEntry;

/// The faults that are errors only when checks are strict.
const WARNINGS: [&str; 8] = [
    "fullPathname",
    "hasDot",
    "hasDotdot",
    "hasDotgit",
    "largePathname",
    "nullSha1",
    "nulInCommit",
    "zeroPaddedFilemode",
];
/// The faults that are only ever warnings.
const HARMLESS: [&str; 7] = [
    "badFilemode",
    "badTagName",
    "gitattributesSymlink",
    "gitignoreSymlink",
    "gitmodulesParse",
    "mailmapSymlink",
    "missingTaggerEntry",
];

/// git does not read a larger `.gitattributes`, nor a line of this length in one.
const MAX_ATTRIBUTES: usize = 100 << 20;
const MAX_ATTRIBUTES_LINE: usize = 2048;

/// The name of a fault in settings, and its description.
pub(crate) type Fault = (&'static str, &'static str);

#[derive(Clone, Copy, PartialEq)]
enum Severity {
    Ignored,
    Warning,
    Error,
}

/// Something wrong with an object.
pub struct Finding {
    /// Whether it is more than a warning.
    pub is_error: bool,
    /// The fault's name and description.
    pub message: String,
}

/// How much each fault matters.
#[derive(Default)]
pub struct Checks {
    is_strict: bool,
    /// By the fault's name in lower case.
    severities: HashMap<Vec<u8>, Severity>,
    skipped: IdSet,
    /// The objects that the trees so far have under the name `.gitmodules`.
    module_lists: RefCell<IdSet>,
    /// And under the name `.gitattributes`.
    attribute_lists: RefCell<IdSet>,
}

impl Checks {
    /// As the settings under `prefix`, such as `fetch.fsck.`, say.
    pub fn configured(config: &Config, prefix: &str, is_strict: bool) -> Result<Self> {
        let mut checks = Self { is_strict, ..Self::default() };
        for setting in &config.settings {
            setting
                .key
                .strip_prefix(prefix.as_bytes())
                .map(|name| checks.set(name, setting.text()))
                .transpose()?;
        }
        Ok(checks)
    }

    /// Gives the fault `name` a severity, or takes the file of a `skipList`.
    pub fn set(&mut self, name: &[u8], value: &[u8]) -> Result<()> {
        let name = name.to_ascii_lowercase();
        let severity = match value {
            _ if name == b"skiplist" => return self.skip_listed(value),
            b"error" => Severity::Error,
            _ if matches!(&name[..], b"nulinheader" | b"unterminatedheader") => {
                return Err(fatal!("Cannot demote {} to {}", name.as_bstr(), value.as_bstr()));
            }
            b"warn" => Severity::Warning,
            b"ignore" => Severity::Ignored,
            _ => return Err(fatal!("Unknown fsck message type: '{}'", value.as_bstr())),
        };
        self.severities.insert(name, severity);
        Ok(())
    }

    /// The checks for what `fetch` or `receive`, the `section`, takes in, if the settings ask for any.
    pub fn for_transfer(config: &Config, section: &str) -> Result<Option<Self>> {
        let is_on =
            config.flag(format!("{section}.fsckObjects"), config.flag("transfer.fsckObjects", false)?)?;
        is_on.then(|| Self::configured(config, &format!("{section}.fsck."), true)).transpose()
    }

    /// Those for an object that is being made, in which every fault is an error.
    pub fn for_new_object() -> Self {
        let severities =
            HARMLESS.iter().map(|name| (name.to_ascii_lowercase().into_bytes(), Severity::Error)).collect();
        Self { is_strict: true, severities, ..Self::default() }
    }

    fn skip_listed(&mut self, path: &[u8]) -> Result<()> {
        let list = files::read(&git_repo::config::expand_home(path))?;
        for line in list.ok_or_else(|| fatal!("could not open object name list: {}", path.as_bstr()))?.lines()
        {
            let hex = line.split_str("#").next().unwrap_or_default().trim_ascii();
            if !hex.is_empty() {
                let id =
                    ObjectId::from_hex(hex).map_err(|_| fatal!("invalid object name: {}", hex.as_bstr()))?;
                self.skipped.insert(id);
            }
        }
        Ok(())
    }

    fn severity(&self, name: &str) -> Severity {
        let is_mild = HARMLESS.contains(&name) || WARNINGS.contains(&name) && !self.is_strict;
        let usual = if is_mild { Severity::Warning } else { Severity::Error };
        self.severities.get(name.to_ascii_lowercase().as_bytes()).copied().unwrap_or(usual)
    }

    /// What is wrong with `object`. In a commit or a tag, the first error hides the rest.
    pub fn examine(&self, id: ObjectId, object: &Object) -> Vec<Finding> {
        let mut faults = Vec::new();
        match object.kind {
            _ if self.skipped.contains(&id) => {}
            Kind::Blob => {}
            Kind::Tree => tree(&object.data, self, &mut faults),
            Kind::Commit => commit(&object.data, &mut faults),
            Kind::Tag => tag(&object.data, &mut faults),
        }
        self.judge(faults, object)
    }

    /// The objects that the trees so far have under the name `.gitmodules`. Each is for [`Self::examine_module_list`].
    pub fn module_lists(&self) -> IdSet {
        self.module_lists.borrow().difference(&self.skipped).copied().collect()
    }

    /// What is wrong with `object` as a `.gitmodules` file.
    pub fn examine_module_list(&self, object: &Object) -> Vec<Finding> {
        let mut faults = Vec::new();
        match object.kind {
            Kind::Blob => crate::module_list::check(&object.data, &mut faults),
            _ => faults.push(("gitmodulesBlob", "non-blob found at .gitmodules")),
        }
        self.judge(faults, object)
    }

    /// Like [`Self::module_lists`], for `.gitattributes` and [`Self::examine_attributes`].
    pub fn attribute_lists(&self) -> IdSet {
        self.attribute_lists.borrow().difference(&self.skipped).copied().collect()
    }

    /// What is wrong with `object` as a `.gitattributes` file.
    pub fn examine_attributes(&self, object: &Object) -> Vec<Finding> {
        let fault = if object.kind != Kind::Blob {
            ("gitattributesBlob", "non-blob found at .gitattributes")
        } else if object.data.len() > MAX_ATTRIBUTES {
            ("gitattributesLarge", ".gitattributes too large to parse")
        } else if object.data.lines().any(|line| line.len() >= MAX_ATTRIBUTES_LINE) {
            ("gitattributesLineLength", ".gitattributes has too long lines to parse")
        } else {
            return Vec::new();
        };
        self.judge(vec![fault], object)
    }

    fn judge(&self, faults: Vec<Fault>, Object { kind, data }: &Object) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (name, text) in faults {
            let severity = self.severity(name);
            let detail = match name {
                "nulInHeader" => data.find_byte(0).map(|offset| offset.to_string()),
                "badTagName" => {
                    data.lines().find_map(|line| Some(line.strip_prefix(b"tag ")?.as_bstr().to_string()))
                }
                _ => None,
            };
            let message = format!("{name}: {text}{}", detail.unwrap_or_default());
            let finding = Finding { is_error: severity == Severity::Error, message };
            findings.extend((severity != Severity::Ignored).then_some(finding));
            if severity == Severity::Error && *kind != Kind::Tree {
                break;
            }
        }
        findings
    }

    /// Reports what is wrong with `object`, and fails if that includes an error.
    pub fn require(&self, id: ObjectId, object: &Object) -> Result<()> {
        Self::report(id, self.examine(id, object))
    }

    /// Reports the `findings` about `id`, and fails if one is an error.
    pub fn report(id: ObjectId, findings: Vec<Finding>) -> Result<()> {
        for Finding { is_error, message } in &findings {
            report::note(format_args!(
                "{}: object {id}: {message}",
                if *is_error { "error" } else { "warning" }
            ));
        }
        if findings.iter().any(|finding| finding.is_error) {
            Err(fatal!("fsck error in packed object"))
        } else {
            Ok(())
        }
    }
}

fn tree(mut data: &[u8], checks: &Checks, faults: &mut Vec<Fault>) {
    let (mut entries, mut is_padded) = (Vec::new(), false);
    while !data.is_empty() {
        is_padded |= data[0] == b'0';
        let Some(entry) = RawEntry::take(&mut data) else {
            return faults.push(("badTree", "cannot be parsed as a tree"));
        };
        entries.push(entry);
    }
    let any = |test: &dyn Fn(&RawEntry) -> bool| entries.iter().any(test);
    let is_refused = |entry: &RawEntry, is_link| {
        !matches!(entry.name, b"." | b"..")
            && !entry.name.contains(&b'/')
            && !paths::is_trackable(entry.name, is_link)
    };
    let is_odd = |mode: Mode| Mode::canonical(mode.0) != mode && (checks.is_strict || mode.0 != 0o100664);
    let key =
        |entry: &RawEntry| [entry.name, if entry.kind() == Some(Kind::Tree) { b"/" } else { b"" }].concat();
    let names: HashSet<_> = entries.iter().map(|entry| entry.name).collect();
    let is_list =
        |entry: &&RawEntry| is_refused(entry, true) && !is_refused(entry, false) && entry.mode != Mode::LINK;
    checks.module_lists.borrow_mut().extend(entries.iter().filter(is_list).map(|entry| entry.id));
    let has_attributes = |entry: &&RawEntry| entry.name == b".gitattributes" && entry.mode != Mode::LINK;
    checks.attribute_lists.borrow_mut().extend(entries.iter().filter(has_attributes).map(|entry| entry.id));
    let links = |name: &str| any(&|entry| entry.mode == Mode::LINK && may_stand_for(entry.name, name));
    let tests = [
        (links(".gitattributes"), ("gitattributesSymlink", ".gitattributes is a symlink")),
        (links(".gitignore"), ("gitignoreSymlink", ".gitignore is a symlink")),
        (links(".mailmap"), ("mailmapSymlink", ".mailmap is a symlink")),
        (
            any(&|entry| entry.mode == Mode::LINK && is_refused(entry, true) && !is_refused(entry, false)),
            ("gitmodulesSymlink", ".gitmodules is a symbolic link"),
        ),
        (any(&|entry| entry.name.is_empty()), ("emptyName", "contains empty pathname")),
        (any(&|entry| entry.id == NULL_ID), ("nullSha1", "contains entries pointing to null sha1")),
        (any(&|entry| entry.name.contains(&b'/')), ("fullPathname", "contains full pathnames")),
        (any(&|entry| entry.name == b"."), ("hasDot", "contains '.'")),
        (any(&|entry| entry.name == b".."), ("hasDotdot", "contains '..'")),
        (any(&|entry| is_refused(entry, false)), ("hasDotgit", "contains '.git'")),
        (is_padded, ("zeroPaddedFilemode", "contains zero-padded file modes")),
        (any(&|entry| is_odd(entry.mode)), ("badFilemode", "contains bad file modes")),
        (names.len() < entries.len(), ("duplicateEntries", "contains duplicate file entries")),
        (!entries.is_sorted_by_key(key), ("treeNotSorted", "not properly sorted")),
        (any(&|entry| entry.name.len() > 4096), ("largePathname", "contains excessively large pathname")),
    ];
    faults.extend(tests.into_iter().filter_map(|(is_found, fault)| is_found.then_some(fault)));
}

/// Whether some file system would take `name` for `special`. They variously ignore case, invisible characters, and
/// dots and spaces at the end.
fn may_stand_for(name: &[u8], special: &str) -> bool {
    let is_invisible = |it: &char| matches!(it, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let visible: String = name.chars().filter(|it| !is_invisible(it)).collect();
    visible.trim_end_matches([' ', '.']).eq_ignore_ascii_case(special)
}

/// The lines before a commit's or a tag's message.
struct Headers<'a>(&'a [u8]);

impl<'a> Headers<'a> {
    fn of(data: &'a [u8], faults: &mut Vec<Fault>) -> Option<Self> {
        let text = data.find("\n\n").map_or(data, |end| &data[..=end]);
        match (text.contains(&0), text.ends_with(b"\n")) {
            (false, true) => return Some(Self(text)),
            (true, _) => faults.push(("nulInHeader", "unterminated header: NUL at offset ")),
            (_, false) => faults.push(("unterminatedHeader", "unterminated header")),
        }
        None
    }

    /// Takes the next line if it is `name`'s, and returns its value.
    fn take(&mut self, name: &str) -> Option<&'a [u8]> {
        let (value, rest) = self.0.strip_prefix(name.as_bytes())?.strip_prefix(b" ")?.split_once_str("\n")?;
        self.0 = rest;
        Some(value)
    }
}

fn is_id(hex: &[u8]) -> bool {
    ObjectId::from_hex(hex).is_ok()
}

fn commit(data: &[u8], faults: &mut Vec<Fault>) {
    let Some(mut headers) = Headers::of(data, faults) else { return };
    match headers.take("tree") {
        None => return faults.push(("missingTree", "invalid format - expected 'tree' line")),
        Some(hex) if !is_id(hex) => faults.push(("badTreeSha1", "invalid 'tree' line format - bad sha1")),
        Some(_) => {}
    }
    while let Some(hex) = headers.take("parent") {
        faults.extend((!is_id(hex)).then_some(("badParentSha1", "invalid 'parent' line format - bad sha1")));
    }
    let authors: Vec<_> = std::iter::from_fn(|| headers.take("author")).collect();
    faults.extend(authors.iter().filter_map(|author| identity(author)));
    match authors.len() {
        0 => faults.push(("missingAuthor", "invalid format - expected 'author' line")),
        1 => {}
        _ => faults.push(("multipleAuthors", "invalid format - multiple 'author' lines")),
    }
    let missing = ("missingCommitter", "invalid format - expected 'committer' line");
    faults.extend(headers.take("committer").map_or(Some(missing), identity));
    faults.extend(data.contains(&0).then_some(("nulInCommit", "NUL byte in the commit object body")));
}

fn tag(data: &[u8], faults: &mut Vec<Fault>) {
    let Some(mut headers) = Headers::of(data, faults) else { return };
    match headers.take("object") {
        None => return faults.push(("missingObject", "invalid format - expected 'object' line")),
        Some(hex) if !is_id(hex) => faults.push(("badObjectSha1", "invalid 'object' line format - bad sha1")),
        Some(_) => {}
    }
    match headers.take("type").map(Kind::from_bytes) {
        None => return faults.push(("missingTypeEntry", "invalid format - expected 'type' line")),
        Some(Err(_)) => faults.push(("badType", "invalid 'type' value")),
        Some(Ok(_)) => {}
    }
    match headers.take("tag").map(|name| refs::is_valid_name(&refs::qualify(refs::TAGS, name))) {
        None => return faults.push(("missingTagEntry", "invalid format - expected 'tag' line")),
        Some(false) => faults.push(("badTagName", "invalid 'tag' name: ")),
        Some(true) => {}
    }
    let missing = ("missingTaggerEntry", "invalid format - expected 'tagger' line");
    faults.extend(headers.take("tagger").map_or(Some(missing), identity));
}

/// What is wrong with `NAME <EMAIL> SECONDS ZONE`.
fn identity(line: &[u8]) -> Option<Fault> {
    macro_rules! fault {
        ($name:literal, $text:literal) => {
            Some(($name, concat!("invalid author/committer line - ", $text)))
        };
    }
    let (name, rest) = line.split_at(line.find_byteset("<>").unwrap_or(line.len()));
    let rest = match (name, rest) {
        ([], [b'<', ..]) => return fault!("missingNameBeforeEmail", "missing space before email"),
        (_, [b'>', ..]) => return fault!("badName", "bad name"),
        (_, []) => return fault!("missingEmail", "missing email"),
        ([.., b' '], [_, rest @ ..]) => rest,
        _ => return fault!("missingSpaceBeforeEmail", "missing space before email"),
    };
    let date = match &rest[rest.find_byteset("<>").unwrap_or(rest.len())..] {
        [b'>', b' ', date @ ..] => date.trim_ascii_start(),
        [b'>', ..] => return fault!("missingSpaceBeforeDate", "missing space before date"),
        _ => return fault!("badEmail", "bad email"),
    };
    let (seconds, zone) = date.split_at(date.iter().take_while(|byte| byte.is_ascii_digit()).count());
    match (seconds, zone) {
        ([], _) => fault!("badDate", "bad date"),
        ([b'0', _, ..], _) => fault!("zeroPaddedDate", "zero-padded date"),
        _ if seconds.to_str_lossy().parse::<i64>().is_err() => {
            fault!("badDateOverflow", "date causes integer overflow")
        }
        (_, [b' ', b'+' | b'-', digits @ ..])
            if digits.len() == 4 && digits.iter().all(u8::is_ascii_digit) =>
        {
            None
        }
        (_, [b' ', ..]) => fault!("badTimezone", "bad time zone"),
        _ => fault!("badDate", "bad date"),
    }
}
