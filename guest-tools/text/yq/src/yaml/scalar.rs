//! What a scalar's text means, and how a value is spelled.

use jq::embed::{Value, parse_number};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// After `|` or `>`.
    Block,
}

/// The value of text that has no quotes, by YAML 1.2's core schema.
pub fn resolve(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

fn number(text: &str) -> Option<Value> {
    let (sign, unsigned) =
        text.strip_prefix('-').map_or((1.0, text.strip_prefix('+').unwrap_or(text)), |rest| (-1.0, rest));
    let in_base = |digits, base| Some(Value::Number(sign * u64::from_str_radix(digits, base).ok()? as f64));
    match unsigned.as_bytes() {
        b".inf" | b".Inf" | b".INF" => Some(Value::Number(sign * f64::INFINITY)),
        b".nan" | b".NaN" | b".NAN" => Some(Value::Number(f64::NAN)),
        [b'0', b'x', ..] => in_base(&unsigned[2..], 16),
        [b'0', b'o', ..] => in_base(&unsigned[2..], 8),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => parse_number(text.as_bytes()),
        _ => None,
    }
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

/// Whether a reader of YAML 1.1 or 1.2 would take the text for something other than a string.
fn looks_typed(text: &str, is_key: bool) -> bool {
    let is_old_truth = ["yes", "no", "on", "off"].iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_date = matches!(
        text.as_bytes(),
        [b'0'..=b'9', _, _, b'0'..=b'9', b'-', b'0'..=b'9', _, b'-', b'0'..=b'9', ..]
    );
    let is_old_number = text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || "_:".contains(c));
    resolve(text).as_str().is_none() || (is_old_truth && !is_key) || is_date || is_old_number || text == "<<"
}

fn needs_quotes(text: &str, is_in_flow: bool) -> bool {
    text.starts_with(|c| " ,[]{}#&*!|>'\"%@`".contains(c))
        || matches!(text.as_bytes(), [b'-' | b'?' | b':'] | [b'-' | b'?' | b':', b' ', ..])
        || text.starts_with("---")
        || text.starts_with("...")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || (is_in_flow && text.contains([',', '[', ']', '{', '}', '?', ':']))
}

/// A string on one line, in `style` if it can be.
pub fn quoted(text: &str, style: Style, is_in_flow: bool, is_key: bool) -> String {
    if style == Style::DoubleQuoted
        || text.contains(is_unprintable)
        || (style != Style::SingleQuoted && looks_typed(text, is_key))
    {
        let escape = |c: char| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
        Value::from(text).to_string().chars().map(escape).collect()
    } else if style == Style::SingleQuoted || needs_quotes(text, is_in_flow) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        text.into()
    }
}

/// A scalar or an empty collection, on one line.
pub fn spell(value: &Value, style: Style, is_in_flow: bool) -> String {
    match value {
        Value::String(text) => quoted(text, style, is_in_flow, false),
        Value::Number(number) if number.is_nan() => ".nan".into(),
        Value::Number(number) if number.is_infinite() => if *number < 0.0 { "-.inf" } else { ".inf" }.into(),
        _ => value.to_string(),
    }
}

/// The header and the lines of a string that reads best as a block.
pub fn as_block(value: &Value) -> Option<(&'static str, &str)> {
    let text = value.as_str().filter(|text| text.contains('\n'))?;
    let body = text.strip_suffix('\n').unwrap_or(text);
    let is_plain = !body.starts_with([' ', '\t', '\n']) && !body.ends_with(['\n', ' ']) && !body.is_empty();
    let is_printable = !body.contains(|c| is_unprintable(c) && c != '\n' && c != '\t');
    (is_plain && is_printable).then_some((if body.len() < text.len() { "|" } else { "|-" }, body))
}
