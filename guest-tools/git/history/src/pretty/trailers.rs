//! The placeholder `%(trailers:...)`.

use git_diff::put;
use git_repo::{ByteSlice, config};

use super::template::unescape;
use crate::message::{trailer_block, trailers};

/// The trailers of `message`, or nothing if one of the `options` is invalid.
pub fn expand(message: &[u8], options: &[(&[u8], Option<&[u8]>)]) -> Option<Vec<u8>> {
    let (mut keys, mut separator, mut joint) = (Vec::new(), None, b": ".to_vec());
    let (mut only, mut unfold, mut key_only, mut value_only) = (false, false, false, false);
    for &(name, value) in options {
        let is_on = || value.map_or(Some(true), config::parse_bool);
        match name {
            b"key" => {
                keys.push(value?.trim_end_with(|character| character == ':'));
                only = true;
            }
            b"separator" => separator = Some(unescape(value?)),
            b"key_value_separator" => joint = unescape(value?),
            b"only" => only = is_on()?,
            b"unfold" => unfold = is_on()?,
            b"keyonly" => key_only = is_on()?,
            b"valueonly" => value_only = is_on()?,
            _ => return None,
        }
    }
    let block = trailer_block(message);
    if options.is_empty() {
        return Some(block.concat());
    }
    let mut entries = Vec::new();
    for trailer in trailers(&block) {
        let mut entry = Vec::new();
        let value = if unfold {
            trailer.value.lines().map(<[u8]>::trim_ascii).collect::<Vec<_>>().join(&b' ')
        } else {
            trailer.value
        };
        match trailer.key {
            Some(key) if !keys.is_empty() && !keys.iter().any(|wanted| wanted.eq_ignore_ascii_case(&key)) => {
                continue;
            }
            None if only => continue,
            Some(key) if key_only => put!(&mut entry, key),
            Some(key) if !value_only => put!(&mut entry, key, joint, value),
            _ => put!(&mut entry, value),
        }
        entry.extend(separator.is_none().then_some(b'\n'));
        entries.push(entry);
    }
    Some(entries.join(&separator.unwrap_or_default()[..]))
}
