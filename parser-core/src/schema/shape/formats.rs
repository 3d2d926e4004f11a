//! Formats that Rust's types name and JSON Schema lacks. A model is shown them, so they are checked.

use std::net::IpAddr;

pub(super) type Test = fn(&str) -> bool;

pub(super) const OWN: [(&str, Test); 4] = [
    ("partial-date-time", is_local_date_time),
    ("partial-time", is_local_time),
    ("zoned-date-time", is_zoned_date_time),
    ("ip", |text| text.parse::<IpAddr>().is_ok()),
];

/// The number that exactly `count` digits spell.
fn digits(text: &str, count: usize) -> Option<u32> {
    let is_plain = text.len() == count && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_plain)
}

fn is_date(text: &str) -> bool {
    let numbers = || {
        let (year, rest) = text.split_once('-')?;
        let (month, day) = rest.split_once('-')?;
        Some((digits(year, 4)?, digits(month, 2)?, digits(day, 2)?))
    };
    numbers().is_some_and(|(year, month, day)| {
        let last = match month {
            2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => 0,
        };
        (1..=last).contains(&day)
    })
}

/// `hh:mm`, with or without seconds and their fraction. An offset is refused: a type that holds
/// none would drop it.
fn is_local_time(text: &str) -> bool {
    let is_upto = |text: &str, most| digits(text, 2).is_some_and(|number| number <= most);
    let Some((hour, rest)) = text.split_once(':') else { return false };
    let (minute, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let (second, fraction) = seconds.split_once('.').unwrap_or((seconds, "0"));
    is_upto(hour, 23)
        && is_upto(minute, 59)
        && is_upto(second, 60)
        && !fraction.is_empty()
        && fraction.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_local_date_time(text: &str) -> bool {
    text.split_once(['T', 't', ' '])
        .is_some_and(|(date, time)| is_date(date) && is_local_time(time))
}

/// A date and a time, perhaps an offset, and a zone in brackets, as in RFC 9557.
fn is_zoned_date_time(text: &str) -> bool {
    let Some((moment, zone)) = text.split_once('[') else { return false };
    // The hyphens of the date come before the first colon.
    let sign = moment.rfind(['+', '-']).filter(|at| moment[..*at].contains(':'));
    let (local, has_sound_offset) = match sign {
        Some(at) => (&moment[..at], is_local_time(&moment[at + 1..])),
        None => (moment.strip_suffix(['Z', 'z']).unwrap_or(moment), true),
    };
    is_local_date_time(local) && has_sound_offset && zone.len() > 1 && zone.ends_with(']')
}
