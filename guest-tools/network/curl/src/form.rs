//! `multipart/form-data`.

use std::ffi::OsStr;
use std::io::{self, Write};

use command::{Context, Error, Input, OsStrExt, Result};
use host_http::Failure;

use crate::split_once;

const TYPES: [(&str, &str); 10] = [
    (".gif", "image/gif"),
    (".htm", "text/html"),
    (".html", "text/html"),
    (".jpeg", "image/jpeg"),
    (".jpg", "image/jpeg"),
    (".pdf", "application/pdf"),
    (".png", "image/png"),
    (".svg", "image/svg+xml"),
    (".txt", "text/plain"),
    (".xml", "application/xml"),
];

/// One `-F`.
#[derive(Default)]
pub struct Field {
    name: Vec<u8>,
    /// The contents, or the name of the file that has them.
    value: Vec<u8>,
    is_in_file: bool,
    file_name: Option<Vec<u8>>,
    content_type: Option<Vec<u8>>,
}

impl Field {
    pub fn literal(text: &[u8]) -> Result<Self> {
        let (name, value) =
            split_once(text, b'=').ok_or_else(|| Error::usage("a form field is NAME=VALUE"))?;
        Ok(Self { name: name.into(), value: value.into(), ..Self::default() })
    }

    /// Reads `NAME=[@|<]VALUE[;type=TYPE][;filename=NAME]`, where a value may be in double quotes.
    pub fn parse(text: &[u8]) -> Result<Self> {
        let mut field = Self::literal(text)?;
        let text = std::mem::take(&mut field.value);
        field.is_in_file = matches!(text.first(), Some(b'@' | b'<'));
        let mut rest = &text[usize::from(field.is_in_file)..];
        field.value = word(&mut rest);
        while !rest.is_empty() {
            rest = rest.trim_ascii_start();
            if let Some(after) = rest.strip_prefix(b"filename=") {
                rest = after;
                field.file_name = Some(word(&mut rest));
            } else if let Some(after) = rest.strip_prefix(b"type=") {
                rest = after;
                field.content_type = Some(word(&mut rest));
            } else if let Some(content_type) =
                field.content_type.as_mut().filter(|_| rest.starts_with(b"charset="))
            {
                content_type.extend([b";", &word(&mut rest)[..]].concat());
            } else {
                let rest = String::from_utf8_lossy(rest);
                return Err(Error::usage(format!(
                    "';{rest}' is unsupported in a form field; see --form-string"
                )));
            }
        }
        if text.starts_with(b"@") {
            let base_name = field.value.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
            let name = field.file_name.get_or_insert_with(|| base_name.into()).to_ascii_lowercase();
            let known = TYPES.iter().find(|(suffix, _)| name.ends_with(suffix.as_bytes()));
            field.content_type.get_or_insert(known.map_or("application/octet-stream", |(_, it)| it).into());
        }
        Ok(field)
    }

    fn head(&self, boundary: &str) -> Vec<u8> {
        let mut head = format!("--{boundary}\r\nContent-Disposition: form-data").into_bytes();
        for (key, value) in [("name", Some(&self.name)), ("filename", self.file_name.as_ref())] {
            let Some(value) = value else { continue };
            head.extend(format!("; {key}=\"").bytes());
            for byte in value {
                match byte {
                    b'"' | b'\r' | b'\n' => head.extend(format!("%{byte:02X}").bytes()),
                    _ => head.push(*byte),
                }
            }
            head.push(b'"');
        }
        if let Some(content_type) = &self.content_type {
            head.extend([b"\r\nContent-Type: ", &content_type[..]].concat());
        }
        head.extend(b"\r\n\r\n");
        head
    }
}

/// Takes what comes before the next `;`, or what is in double quotes.
fn word(rest: &mut &[u8]) -> Vec<u8> {
    let mut word = Vec::new();
    if let Some(mut quoted) = rest.strip_prefix(b"\"") {
        loop {
            quoted = match quoted {
                [b'"'] | [b'"', b';', ..] => {
                    *rest = quoted.get(2..).unwrap_or_default();
                    return word;
                }
                [b'\\', byte @ (b'"' | b'\\'), after @ ..] | [byte, after @ ..] => {
                    word.push(*byte);
                    after
                }
                [] => break,
            };
        }
    }
    let (plain, after) = split_once(rest, b';').unwrap_or((rest, b""));
    *rest = after;
    plain.into()
}

pub fn write(fields: &[Field], boundary: &str, out: &mut impl Write) -> Result<()> {
    for field in fields {
        out.write_all(&field.head(boundary))?;
        if field.is_in_file {
            let name = OsStr::from_bytes(&field.value);
            let copied = Input::open(name).and_then(|mut file| io::copy(&mut file, out));
            copied.on(name).map_err(|error| error.with_status(Failure::Read as u8))?;
        } else {
            out.write_all(&field.value)?;
        }
        out.write_all(b"\r\n")?;
    }
    Ok(out.write_all(format!("--{boundary}--\r\n").as_bytes())?)
}
