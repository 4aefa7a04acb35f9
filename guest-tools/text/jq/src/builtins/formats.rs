//! String interpolation and the `@name` formats.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::stop::{Run, error, type_error};
use crate::value::Value;

const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn interpolate(_: Value, parts: &[Value]) -> Run<Value> {
    Ok(parts.iter().fold(String::new(), |text, part| text + &part.to_text()).into())
}

/// The one argument is the format's name.
pub fn apply(input: Value, arguments: &[Value]) -> Run<Value> {
    const HTML: &[(char, &str)] =
        &[('<', "&lt;"), ('>', "&gt;"), ('&', "&amp;"), ('\'', "&apos;"), ('"', "&quot;")];
    const TSV: &[(char, &str)] = &[('\t', r"\t"), ('\r', r"\r"), ('\n', r"\n"), ('\\', r"\\")];
    let text = || input.to_text();
    Ok(match arguments[0].as_str().ok_or_else(|| type_error(&arguments[0], "is not a valid format"))? {
        "text" => Value::String(text()),
        "json" => input.to_string().into(),
        "html" => escape(&text(), HTML).into(),
        "uri" => encode_uri(&text()).into(),
        "urid" => {
            decode_uri(&text()).ok_or_else(|| type_error(&input, "is not a valid uri encoding"))?.into()
        }
        "csv" => row(&input, "csv", ",", |text| format!("\"{}\"", escape(text, &[('"', "\"\"")])))?,
        "tsv" => row(&input, "tsv", "\t", |text| escape(text, TSV))?,
        "sh" => shell_words(&input)?,
        "base64" => STANDARD.encode(&*text()).into(),
        "base64d" => match LENIENT_BASE64.decode(text().split('=').next().unwrap_or_default()) {
            Ok(bytes) => Value::lossy(&bytes),
            Err(_) => return Err(type_error(&input, "is not valid base64 data")),
        },
        name => return Err(error(format!("{name} is not a valid format"))),
    })
}

fn escape(text: &str, escapes: &[(char, &str)]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match escapes.iter().chain(&[('\0', r"\0")]).find(|(special, _)| *special == c) {
            Some((_, replacement)) => escaped.push_str(replacement),
            None => escaped.push(c),
        }
    }
    escaped
}

fn row(input: &Value, name: &str, separator: &str, quote: fn(&str) -> String) -> Run<Value> {
    let cell = |cell: &Value| match cell {
        Value::Array(_) | Value::Object(_) => Err(type_error(cell, "is not valid in a csv row")),
        Value::String(text) => Ok(quote(text)),
        _ => Ok(Some(cell.to_string()).filter(|text| text != "null").unwrap_or_default()),
    };
    let cells = input
        .as_array()
        .ok_or_else(|| type_error(input, &format!("cannot be {name}-formatted, only array")))?;
    Ok(cells.iter().map(cell).collect::<Run<Vec<_>>>()?.join(separator).into())
}

fn shell_words(input: &Value) -> Run<Value> {
    let word = |word: &Value| match word {
        Value::Array(_) | Value::Object(_) => Err(type_error(word, "can not be escaped for shell")),
        Value::String(text) => Ok(format!("'{}'", escape(text, &[('\'', r"'\''")]))),
        _ => Ok(word.to_string()),
    };
    let words = input.as_array().unwrap_or(std::slice::from_ref(input));
    Ok(words.iter().map(word).collect::<Run<Vec<_>>>()?.join(" ").into())
}

fn encode_uri(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            encoded.push(byte.into());
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}

fn decode_uri(text: &str) -> Option<String> {
    let (mut decoded, mut bytes) = (Vec::new(), text.bytes());
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        decoded.push(if byte == b'%' { (digit()? * 16 + digit()?) as u8 } else { byte });
    }
    String::from_utf8(decoded).ok()
}
