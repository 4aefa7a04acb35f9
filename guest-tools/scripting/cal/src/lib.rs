//! `cal`, as BSD and Debian lay it out.

use command::{Args, Error, OsStrExt, Output, Result};
use gnu_options::{Options, number};

gnu_options::options! {
    enum Opt, "[OPTION]... [[MONTH] YEAR]", "Show a calendar. It is Julian until 2 September 1752.";
    One "-1" "show one month (the default)";
    Three "-3" "show the months before and after it too";
    Year "-y" "show the whole year";
    Month "-m MONTH" "show this month, by its number or name";
    After "-A COUNT" "show so many months after it too";
    Before "-B COUNT" "and before it";
    Monday "-M, --monday" "start weeks on Monday";
    NoHighlight "-h" "no effect: today is never marked";
}

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Su", "Mo", "Tu", "We", "Th", "Fr", "Sa"];
const LAST_YEAR: usize = 9999;
/// September 1752, counted in months from the year 0.
const REFORM: usize = 1752 * 12 + 8;
const WIDTH: usize = 20;

/// The numbers of a month's days.
fn days(month: usize) -> impl Iterator<Item = usize> {
    let year = month / 12;
    let is_leap =
        year.is_multiple_of(4) && (month < REFORM || !year.is_multiple_of(100) || year.is_multiple_of(400));
    let count = [31, 28 + usize::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month % 12];
    (1..=count).filter(move |day| month != REFORM || !(3..14).contains(day))
}

/// A month's title, its weekdays and six weeks. `blanks` come before its first day.
fn rows(month: usize, title: String, blanks: usize, first_weekday: usize) -> Vec<String> {
    let mut cells: Vec<_> = (0..7).map(|day| WEEKDAYS[(day + first_weekday) % 7].to_owned()).collect();
    cells.extend(std::iter::repeat_n("  ".into(), blanks).chain(days(month).map(|day| format!("{day:2}"))));
    cells.resize(7 * 7, "  ".into());
    [format!("{title:^WIDTH$}")].into_iter().chain(cells.chunks(7).map(|week| week.join(" "))).collect()
}

fn month_named(text: &[u8]) -> Result<usize> {
    let by_name = || {
        MONTHS.iter().position(|name| {
            text.len() >= 3
                && name.as_bytes().get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text))
        })
    };
    let by_number = number::parse_count(text)
        .ok()
        .filter(|number| (1..=12).contains(number))
        .map(|number| number as usize - 1);
    by_number.or_else(by_name).ok_or_else(|| {
        Error::new(format!("{} is neither a month number (1..12) nor a name", text.escape_ascii()))
    })
}

/// Runs `cal`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(64);
    let (mut parser, today) = (Opt::parser(args), jiff::Zoned::now().date());
    let (mut month, mut before, mut after, mut first_weekday, mut is_year) = (None, 0, 0, 0, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::One | Opt::Three => [before, after] = [usize::from(option == Opt::Three); 2],
            Opt::Year => is_year = true,
            Opt::Month => month = Some(month_named(&parser.bytes())?),
            Opt::After => after = number::c_count(&parser.bytes(), "count")?,
            Opt::Before => before = number::c_count(&parser.bytes(), "count")?,
            Opt::Monday => first_weekday = 1,
            Opt::NoHighlight => {}
        }
    }
    let (mut operands, mut year) = (parser.operands(), today.year() as usize);
    gnu_options::expect_operands(&operands, 0, 2)?;
    if let Some(text) = operands.pop() {
        let number =
            number::parse_count(text.as_bytes()).ok().filter(|year| (1..=LAST_YEAR as u64).contains(year));
        year = number
            .ok_or_else(|| Error::new(format!("year `{}' not in range 1..{LAST_YEAR}", text.display())))?
            as usize;
        month = operands.pop().map(|text| month_named(text.as_bytes())).transpose()?.or(month);
        is_year |= month.is_none();
    }
    let (first, count) =
        if is_year { (year * 12, 12) } else { (year * 12 + month.unwrap_or(today.month() as usize - 1), 1) };
    let months: Vec<_> = (first.saturating_sub(before).max(12)
        ..(first + count).saturating_add(after).min((LAST_YEAR + 1) * 12))
        .collect();
    let (mut out, has_heading) = (Output::stdout(), is_year && months.len() == 12);
    if has_heading {
        writeln!(out, "{year:>32}")?;
    }
    // The year 1 began on a Saturday.
    let mut elapsed = 6 + 7 - first_weekday + (12..months[0]).map(|month| days(month).count()).sum::<usize>();
    for (index, group) in months.chunks(3).enumerate() {
        let mut lines = vec![String::new(); 8];
        for &month in group {
            let title = if has_heading {
                MONTHS[month % 12].into()
            } else {
                format!("{} {}", MONTHS[month % 12], month / 12)
            };
            lines
                .iter_mut()
                .zip(rows(month, title, elapsed % 7, first_weekday))
                .for_each(|(line, row)| *line += &(row + "  "));
            elapsed += days(month).count();
        }
        writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, lines.join("\n"))?;
    }
    Ok(0)
}
