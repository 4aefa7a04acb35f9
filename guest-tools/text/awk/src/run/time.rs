//! The built-in functions on time.

use jiff::civil::Date;
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::{Interpreter, Run};
use crate::syntax::tree::{Expr, Special};
use crate::text::Text;

/// Whole seconds since the epoch.
pub fn now() -> f64 {
    Timestamp::now().as_second() as f64
}

impl Interpreter<'_> {
    /// UTC if `flag` is true, and otherwise the zone in `ENVIRON["TZ"]`.
    fn zone(&mut self, flag: Option<&Expr>) -> Run<TimeZone> {
        let is_utc = flag.map_or(Ok(false), |flag| self.test(flag))?;
        let name =
            self.element_of(Special::Environment, "TZ").filter(|_| !is_utc).map(|name| name.to_string());
        let find =
            |name: &str| TimeZone::posix(name).or_else(|_| TimeZone::get(name.trim_start_matches(':'))).ok();
        Ok(name.as_deref().and_then(find).unwrap_or(TimeZone::UTC))
    }

    #[inline(never)]
    pub(super) fn strftime(&mut self, arguments: &[Expr]) -> Run<Text> {
        let format = self.optional_text(arguments.first())?;
        let format = format.or_else(|| self.element_of(Special::ProcessInfo, "strftime")).unwrap_or_default();
        let seconds = arguments.get(1).map_or_else(|| Ok(now()), |seconds| self.number(seconds))?;
        let Ok(instant) = Timestamp::from_second(seconds as i64) else { return Ok(Text::EMPTY) };
        let time = instant.to_zoned(self.zone(arguments.get(2))?);
        let config = Config::new().custom(PosixCustom::new()).lenient(true);
        Ok(BrokenDownTime::from(&time)
            .to_string_with_config(&config, &format[..])
            .unwrap_or_default()
            .as_str()
            .into())
    }

    #[inline(never)]
    pub(super) fn mktime(&mut self, arguments: &[Expr]) -> Run<f64> {
        let (text, zone) = (self.text(&arguments[0])?.to_string(), self.zone(arguments.get(1))?);
        let parts: Vec<i64> = text.split_whitespace().map_while(|part| part.parse().ok()).collect();
        let [year, month, day, hour, minute, second, ..] = parts[..] else { return Ok(-1.0) };
        // Any part may be out of its range, and then carries into the next.
        let seconds = || -> Option<i64> {
            let months = Span::new().try_months(month.checked_sub(1)?).ok()?;
            let mut time =
                Date::new(year.try_into().ok()?, 1, 1).ok()?.checked_add(months).ok()?.at(0, 0, 0, 0);
            for (count, unit) in [(day.checked_sub(1)?, 86_400), (hour, 3600), (minute, 60), (second, 1)] {
                time = time.checked_add(jiff::SignedDuration::from_secs(count.checked_mul(unit)?)).ok()?;
            }
            Some(zone.to_timestamp(time).ok()?.as_second())
        };
        Ok(seconds().unwrap_or(-1) as f64)
    }
}
