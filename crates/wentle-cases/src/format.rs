//! The case file format, read and written.

use std::collections::HashSet;
use std::fmt;

use crate::escape;

const TITLE: &str = "#### ";
const DIRECTIVES: [&str; 9] = [
    "status",
    "stdout",
    "stdout-escaped",
    "stderr",
    "stderr-escaped",
    "wentle-stderr",
    "wentle-stderr-escaped",
    "known-failure",
    "differs",
];

/// One file of cases.
#[derive(Debug, Default, PartialEq)]
pub struct CaseFile {
    /// The comments before the first case.
    pub preamble: String,
    pub cases: Vec<Case>,
}

/// A script and what it must do.
#[derive(Debug, Default, PartialEq)]
pub struct Case {
    pub title: String,
    /// The line of the title, counted from 1.
    pub line: usize,
    pub script: String,
    pub known_failure: Option<String>,
    pub differs: Option<String>,
    /// Absent until the case has been recorded.
    pub status: Option<u8>,
    pub stdout: Vec<u8>,
    /// Compared even if the file does not state it, so that no case fails for a cause that goes unchecked.
    pub stderr: Vec<u8>,
    pub wentle_stderr: Option<WentleStderr>,
}

/// What Wentle writes to standard error in place of the reference's messages.
#[derive(Debug, PartialEq)]
pub struct WentleStderr {
    pub reason: String,
    pub output: Vec<u8>,
}

/// What is wrong with a file, and on which line.
#[derive(Debug, PartialEq)]
pub struct Malformed(pub usize, pub String);

/// A title or a directive, with the lines up to the next one.
struct Section<'a> {
    line: usize,
    /// `TITLE` or one of `DIRECTIVES`.
    name: &'a str,
    value: &'a str,
    body: Vec<&'a str>,
}

fn heading(line: &str) -> Option<(&str, &str)> {
    if let Some(title) = line.strip_prefix(TITLE) {
        return Some((TITLE, title.trim()));
    }
    let (name, value) = line.strip_prefix("## ")?.split_once(':')?;
    DIRECTIVES.contains(&name).then(|| (name, value.trim()))
}

/// Joins lines, without the empty ones at the end that only set cases apart.
fn join(lines: &[&str]) -> String {
    let end = lines.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
    lines[..end].iter().flat_map(|line| [line, "\n"]).collect()
}

impl CaseFile {
    pub fn parse(text: &str) -> Result<Self, Malformed> {
        let mut preamble = Vec::new();
        let mut sections: Vec<Section> = Vec::new();
        for (line, content) in (1..).zip(text.split_terminator('\n')) {
            match (heading(content), sections.last_mut()) {
                (Some((name, value)), _) => sections.push(Section { line, name, value, body: Vec::new() }),
                (None, Some(section)) => section.body.push(content),
                (None, None) if content.is_empty() || content.starts_with('#') => preamble.push(content),
                (None, None) => {
                    return Err(Malformed(line, "only comments may precede the first case".into()));
                }
            }
        }

        let mut file = Self { preamble: join(&preamble), cases: Vec::new() };
        let mut titles = HashSet::new();
        let mut directives = HashSet::new();
        for section in sections {
            let malformed = |message: &str| Malformed(section.line, message.into());
            if section.name == TITLE {
                if !titles.insert(section.value) {
                    return Err(malformed("an earlier case has the same title"));
                }
                directives.clear();
                let (title, script) = (section.value.into(), join(&section.body));
                file.cases.push(Case { title, line: section.line, script, ..Case::default() });
                continue;
            }
            let case =
                file.cases.last_mut().ok_or_else(|| malformed("a directive precedes the first case"))?;
            if !directives.insert(section.name.trim_end_matches("-escaped")) {
                return Err(malformed("the case has this directive already"));
            }
            case.apply(&section).map_err(|message| malformed(&message))?;
        }
        Ok(file)
    }
}

impl Case {
    /// What Wentle must write to standard error.
    pub fn stderr_of_wentle(&self) -> &[u8] {
        self.wentle_stderr.as_ref().map_or(&self.stderr, |wentle| &wentle.output)
    }

    fn apply(&mut self, section: &Section) -> Result<(), String> {
        match section.name {
            "status" => self.status = Some(section.inline()?.parse().map_err(|_| "a status is 0 to 255")?),
            "known-failure" => self.known_failure = Some(section.inline()?.into()),
            "differs" => self.differs = Some(section.inline()?.into()),
            "stdout" | "stdout-escaped" => self.stdout = section.output()?,
            "stderr" | "stderr-escaped" => self.stderr = section.output()?,
            _ => self.wentle_stderr = Some(section.wentle_stderr()?),
        }
        if self.differs.is_some() && self.wentle_stderr.is_some() {
            return Err("a case that `differs` states Wentle's messages under `## stderr:`".into());
        }
        Ok(())
    }
}

impl Section<'_> {
    fn inline(&self) -> Result<&str, String> {
        if self.value.is_empty() {
            Err(format!("`## {}:` needs a value on the same line", self.name))
        } else if !join(&self.body).is_empty() {
            Err(format!("stray text follows `## {}:`; directives go after the script", self.name))
        } else {
            Ok(self.value)
        }
    }

    fn output(&self) -> Result<Vec<u8>, String> {
        if !self.value.is_empty() {
            return Err(format!("the output begins on the line after `## {}:`", self.name));
        }
        self.decode_body()
    }

    fn wentle_stderr(&self) -> Result<WentleStderr, String> {
        if self.value.is_empty() {
            return Err(format!("`## {}:` needs a reason on the same line", self.name));
        }
        Ok(WentleStderr { reason: self.value.into(), output: self.decode_body()? })
    }

    fn decode_body(&self) -> Result<Vec<u8>, String> {
        if self.name.ends_with("-escaped") {
            Ok(self.body.iter().map(|line| escape::decode(line)).collect::<Result<Vec<_>, _>>()?.concat())
        } else {
            Ok(join(&self.body).into_bytes())
        }
    }
}

/// The output as text, if it can be written as it is and read back unchanged.
fn as_plain(output: &[u8]) -> Option<&str> {
    let text = str::from_utf8(output).ok()?;
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let is_plain = |line: &&str| {
        heading(line).is_none()
            && !line.ends_with([' ', '\t'])
            && !line.contains(|c: char| c.is_control() && c != '\t')
    };
    (join(&lines) == text && lines.iter().all(is_plain)).then_some(text)
}

fn write_output(f: &mut fmt::Formatter<'_>, name: &str, value: &str, output: &[u8]) -> fmt::Result {
    let gap = if value.is_empty() { "" } else { " " };
    match as_plain(output) {
        Some(text) => write!(f, "## {name}:{gap}{value}\n{text}"),
        None => writeln!(f, "## {name}-escaped:{gap}{value}\n{}", escape::encode(output).join("\n")),
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{TITLE}{}\n{}", self.title, self.script)?;
        if let Some(reason) = &self.known_failure {
            writeln!(f, "## known-failure: {reason}")?;
        }
        if let Some(reason) = &self.differs {
            writeln!(f, "## differs: {reason}")?;
        }
        if let Some(status) = self.status {
            writeln!(f, "## status: {status}")?;
        }
        if self.status.is_some() || !self.stdout.is_empty() {
            write_output(f, "stdout", "", &self.stdout)?;
        }
        if !self.stderr.is_empty() {
            write_output(f, "stderr", "", &self.stderr)?;
        }
        if let Some(WentleStderr { reason, output }) = &self.wentle_stderr {
            write_output(f, "wentle-stderr", reason, output)?;
        }
        Ok(())
    }
}

impl fmt::Display for CaseFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.preamble)?;
        for (index, case) in self.cases.iter().enumerate() {
            let gap = if index == 0 && self.preamble.is_empty() { "" } else { "\n" };
            write!(f, "{gap}{case}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_written_as_it_was_read() {
        let text = "# About.\n\n#### one\ncat <<E\n## Heading\n\nE\n## known-failure: why\n## status: 3\n\
                    ## stdout:\n## Heading\n\nend\n## stderr-escaped:\n\\xff\\n\nx\n\n#### two\ntrue\n";
        let file = CaseFile::parse(text).unwrap();
        assert_eq!(file.cases[0].script, "cat <<E\n## Heading\n\nE\n");
        assert_eq!(file.cases[0].stdout, b"## Heading\n\nend\n");
        assert_eq!(file.cases[0].stderr, b"\xff\nx");
        assert_eq!((file.cases[1].line, file.cases[1].status), (18, None));
        assert_eq!(file.to_string(), text);
    }

    #[test]
    fn wentles_messages_are_kept_beside_the_references() {
        for (directive, output) in [
            ("## wentle-stderr: why\nours\n", "ours\n"),
            ("## wentle-stderr-escaped: why\nours\n", "ours"),
            ("## wentle-stderr: why\n", ""),
        ] {
            let text = format!("#### t\nx\n## status: 1\n## stdout:\n## stderr:\ntheirs\n{directive}");
            let file = CaseFile::parse(&text).unwrap();
            assert_eq!(file.cases[0].stderr, b"theirs\n");
            assert_eq!(file.cases[0].stderr_of_wentle(), output.as_bytes());
            assert_eq!(file.to_string(), text);
        }
    }

    #[test]
    fn any_output_survives() {
        let pieces: [&[u8]; 11] =
            [b"\n", b"\n", b"a", b" ", b"\\", b"\r", b"\0", b"\xc3", b"\xa9", b"#### t", b"## status: 1"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let chosen: Vec<_> =
                (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let (title, stdout) = ("title".into(), chosen.concat());
            let case = Case { title, line: 1, status: Some(0), stdout, ..Case::default() };
            let file = CaseFile { preamble: String::new(), cases: vec![case] };
            assert_eq!(CaseFile::parse(&format!("{file}\n")), Ok(file));
        }
    }

    #[test]
    fn slips_are_reported_with_their_line() {
        for (text, line) in [
            ("echo early\n", 1),
            ("## status: 0\n", 1),
            ("#### a\n#### a\n", 2),
            ("#### a\n## status: 256\n", 2),
            ("#### a\n## differs:\n", 2),
            ("#### a\n## differs: why\necho late\n", 2),
            ("#### a\n## wentle-stderr:\nno reason\n", 2),
            ("#### a\n## differs: why\n## wentle-stderr: why\n", 3),
            ("#### a\n## stdout: inline\n", 2),
            ("#### a\n## stdout:\n## stdout-escaped:\n", 3),
            ("#### a\n## stdout-escaped:\n\\q\n", 2),
        ] {
            assert_eq!(CaseFile::parse(text).unwrap_err().0, line, "{text}");
        }
    }
}
