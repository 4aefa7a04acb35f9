//! `free`.

use std::time::Duration;

use command::{Args, Output, Result, sys};
use gnu_options::Options;
use gnu_options::float::parse_duration;
use gnu_options::number::c_number;

use crate::{meminfo_field, read_proc};

gnu_options::options! {
    enum Opt, "[OPTION]...", "Print how much of the sandbox's memory is in use, in KiB.";
    Bytes "-b, --bytes" "count in bytes";
    Kibi "-k, --kibi" "count in KiB";
    Mebi "-m, --mebi" "count in MiB";
    Gibi "-g, --gibi" "count in GiB";
    Kilo "--kilo" "count in kB";
    Mega "--mega" "count in MB";
    Giga "--giga" "count in GB";
    Human "-h, --human" "print sizes such as 1.5Gi and 23Mi";
    Si "--si" "use powers of 1000";
    Total "-t, --total" "add a line for memory and swap together";
    Wide "-w, --wide" "show buffers and cache apart";
    Seconds "-s, --seconds=SECONDS" "repeat at this interval";
    Count "-c, --count=COUNT" "stop after this many times";
}

struct Format {
    base: u64,
    /// `None` picks one for each size.
    power: Option<u32>,
    with_total: bool,
    is_wide: bool,
}

/// Reports on memory.
pub fn free(args: Args) -> Result<u8> {
    let mut parser = Opt::parser(args);
    let mut format = Format { base: 1024, power: Some(1), with_total: false, is_wide: false };
    let (mut interval, mut count) = (None, None);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Bytes | Opt::Kibi | Opt::Mebi | Opt::Gibi => format.power = Some(option as u32),
            Opt::Kilo | Opt::Mega | Opt::Giga => {
                (format.base, format.power) = (1000, Some(option as u32 - Opt::Kilo as u32 + 1));
            }
            Opt::Human => format.power = None,
            Opt::Si => format.base = 1000,
            Opt::Total => format.with_total = true,
            Opt::Wide => format.is_wide = true,
            Opt::Seconds => interval = Some(parse_duration(&parser.value())?),
            Opt::Count => count = Some(c_number(&parser.bytes(), "count")?),
        }
    }
    gnu_options::expect_operands(&parser.operands(), 0, 0)?;
    let mut out = Output::stdout();
    for round in 0..count.unwrap_or(if interval.is_some() { u64::MAX } else { 1 }) {
        if round > 0 {
            out.put_byte(b'\n')?;
            out.flush()?;
            sys::time::sleep(interval.unwrap_or(Duration::from_secs(1))).map_err(sys::io_error)?;
        }
        out.put(format.table(&read_proc("meminfo")?)?.as_bytes())?;
    }
    Ok(0)
}

impl Format {
    fn table(&self, meminfo: &str) -> Result<String> {
        let field = |name| meminfo_field(meminfo, name);
        let (total, free, available) = (field("MemTotal")?, field("MemFree")?, field("MemAvailable")?);
        let (buffers, cache, swap, free_swap) =
            (field("Buffers")?, field("Cached")?, field("SwapTotal")?, field("SwapFree")?);
        let (used, used_swap) = (total.saturating_sub(available), swap.saturating_sub(free_swap));
        let mut columns = vec![("total", total), ("used", used), ("free", free), ("shared", field("Shmem")?)];
        match self.is_wide {
            true => columns.extend([("buffers", buffers), ("cache", cache)]),
            false => columns.push(("buff/cache", buffers + cache)),
        }
        columns.push(("available", available));

        let (headings, memory): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let sizes = |label, sizes: &[u64]| row(label, sizes.iter().map(|size| self.size(*size)));
        let mut table = row("", headings.into_iter().map(String::from));
        table += &sizes("Mem:", &memory);
        table += &sizes("Swap:", &[swap, used_swap, free_swap]);
        if self.with_total {
            table += &sizes("Total:", &[total + swap, used + used_swap, free + free_swap]);
        }
        Ok(table)
    }

    fn size(&self, bytes: u64) -> String {
        if let Some(power) = self.power {
            return (bytes / self.base.pow(power)).to_string();
        }
        let power = (0..6).find(|power| bytes / self.base.pow(*power) < 1000).unwrap_or(6);
        let (unit, scale) = (&"BKMGTPE"[power as usize..][..1], self.base.pow(power));
        let binary = if self.base == 1024 && power > 0 { "i" } else { "" };
        match bytes as f64 / scale as f64 {
            size if power > 0 && size < 9.95 => format!("{size:.1}{unit}{binary}"),
            _ => format!("{}{unit}{binary}", bytes / scale),
        }
    }
}

fn row(label: &str, cells: impl Iterator<Item = String>) -> String {
    format!("{label:8}{}\n", cells.map(|cell| format!(" {cell:>11}")).collect::<String>())
}
