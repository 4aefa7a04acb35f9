//! Variables as shell input, for `declare -p`, `set` and `${x@A}`.

use shell_syntax::{Symbol, quote};

use super::{ATTRIBUTE_LETTERS, Value, Variable};

/// The letters of a variable's type and attributes.
pub fn letters(variable: &Variable) -> Vec<u8> {
    let kind = match variable.value {
        Value::Indexed(_) => Some(b'a'),
        Value::Assoc(_) => Some(b'A'),
        _ => None,
    };
    let attributes = ATTRIBUTE_LETTERS.iter().filter(|(_, attribute)| variable.is(*attribute));
    kind.into_iter().chain(attributes.map(|(letter, _)| *letter)).collect()
}

/// Appends `declare -x name="value"`.
pub fn declaration(out: &mut Vec<u8>, name: Symbol, variable: &Variable, utf8: bool) {
    let letters = letters(variable);
    out.extend_from_slice(b"declare -");
    out.extend_from_slice(if letters.is_empty() { b"-" } else { &letters });
    out.push(b' ');
    definition(out, name, variable, utf8);
}

/// Appends `name="value"`, or only the name if there is no value.
pub fn definition(out: &mut Vec<u8>, name: Symbol, variable: &Variable, utf8: bool) {
    out.extend_from_slice(name.as_bytes());
    if variable.is_assigned() {
        out.push(b'=');
        if variable.value.is_array() {
            array(out, &variable.value, utf8);
        } else {
            quote::double(out, &variable.value.scalar().unwrap_or_default(), utf8);
        }
    }
}

/// Appends `name=value` as `set` lists it.
pub fn assignment(out: &mut Vec<u8>, name: Symbol, value: &Value, utf8: bool) {
    out.extend_from_slice(name.as_bytes());
    out.push(b'=');
    if value.is_array() {
        array(out, value, utf8);
    } else if let Some(text) = value.scalar().filter(|text| !text.is_empty()) {
        quote::if_needed(out, &text, utf8);
    }
}

fn array(out: &mut Vec<u8>, value: &Value, utf8: bool) {
    out.push(b'(');
    pairs(out, value, [b"[", b"]="], utf8);
    out.push(b')');
}

/// Appends an array's quoted keys and values, with `around` on either side of each key.
pub fn pairs(out: &mut Vec<u8>, value: &Value, around: [&[u8]; 2], utf8: bool) {
    for (key, element) in value.keys().iter().zip(value.elements()) {
        out.extend_from_slice(around[0]);
        let start = out.len();
        quote::if_needed(out, key, utf8);
        if out[start..] != **key || **key == *b"@" {
            out.truncate(start);
            quote::double(out, key, utf8);
        }
        out.extend_from_slice(around[1]);
        quote::double(out, &element, utf8);
        out.push(b' ');
    }
    if matches!(value, Value::Indexed(array) if array.len() > 0) {
        out.pop();
    }
}
