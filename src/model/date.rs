//! Dates as callers write them. A date without an offset is in UTC.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use crate::{Error, Result};

/// The moment named, or the start of the day named.
pub fn start_of(argument: &str, text: &str) -> Result<Timestamp> {
    parse(argument, text, Time::MIN)
}

/// The moment named, or the end of the day named.
pub fn end_of(argument: &str, text: &str) -> Result<Timestamp> {
    parse(argument, text, Time::MAX)
}

/// The present, in the whole seconds that versions are dated in.
pub fn now() -> Timestamp {
    from_second(Timestamp::now().as_second())
}

pub fn from_second(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or_default()
}

fn parse(argument: &str, text: &str, default_time: Time) -> Result<Timestamp> {
    let text = text.trim();
    let civil = || {
        let moment = match text.contains(':') {
            true => text.parse::<DateTime>().ok()?,
            false => text.parse::<Date>().ok()?.to_datetime(default_time),
        };
        // The last day of the calendar lies beyond the last timestamp.
        Some(TimeZone::UTC.to_timestamp(moment).unwrap_or(Timestamp::MAX))
    };
    text.parse().ok().or_else(civil).ok_or_else(|| {
        Error::invalid(format!(
            "{argument} must be a date, and {text:?} is not. Write it as 2026-03-01 or \
             2026-03-01T14:30:00Z."
        ))
    })
}
