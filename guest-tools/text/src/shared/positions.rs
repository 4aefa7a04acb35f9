//! Lists of fields or bytes, such as `1,3-5,8-`.

use std::ops::Range;

use command::quote;
use gnu_options::number;

/// The ranges, counted from 0, in order and without overlaps. If it `allows_dash`, a lone one means everything.
pub fn parse(list: &[u8], in_fields: bool, allows_dash: bool) -> Result<Vec<Range<usize>>, String> {
    let [plural, singular, count, range] = match in_fields {
        true => ["fields", "field value", "field number", "field"],
        false => [
            "byte/character positions",
            "byte/character position",
            "byte/character offset",
            "byte or character",
        ],
    };
    let parse = |text: &[u8]| match number::saturate(number::parse_count(text)) {
        None if !text.is_empty() => Err(format!("invalid {singular} {}", quote::text(command::path(text)))),
        Some(u64::MAX) => Err(format!("{count} {} is too large", quote::text(command::path(text)))),
        None | Some(0) => Err(format!("{plural} are numbered from 1")),
        Some(position) => Ok(usize::try_from(position).unwrap_or(usize::MAX)),
    };
    let mut ranges = Vec::new();
    for item in list.split(|byte| b", \t".contains(byte)) {
        let (first, last) = match item.split(|&byte| byte == b'-').collect::<Vec<_>>()[..] {
            [only] => (parse(only)?, parse(only)?),
            [[], []] if allows_dash => (1, usize::MAX),
            [[], []] => return Err("invalid range with no endpoint: -".into()),
            [[], last] => (1, parse(last)?),
            [first, b"0"] => (parse(first)?, 0),
            [first, []] => (parse(first)?, usize::MAX),
            [first, last] => (parse(first)?, parse(last)?),
            _ => return Err(format!("invalid {range} range")),
        };
        if last < first {
            return Err("invalid decreasing range".into());
        }
        ranges.insert(ranges.partition_point(|range: &Range<usize>| range.start < first), first - 1..last);
    }
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    Ok(ranges)
}
