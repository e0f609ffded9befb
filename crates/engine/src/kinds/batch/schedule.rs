//! A CronJob's schedule and time zone.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;

use crate::config::behavior;
use crate::strategy::Write;
use crate::validation::At;

/// The names in the IANA time zone database, release 2025b.
const TIME_ZONES: &str = include_str!("time_zones.txt");
const DESCRIPTORS: [&str; 7] =
    ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// Each field's least and greatest value, and the names of its values from the least on.
const FIELDS: [(i64, i64, &[&str]); 5] =
    [(0, 59, &[]), (0, 23, &[]), (1, 31, &[]), (1, 12, &MONTHS), (0, 6, &DAYS)];

pub fn validate(spec: &At, write: &Write) {
    let schedule = spec.get("schedule").required();
    if let Err(why) = parse(schedule.str()) {
        schedule.invalid(&spec.either(
            behavior::CRON_ERRORS_IN_LOWER_CASE,
            why.clone(),
            in_older_words(&why),
        ));
    }
    let is_new = write.old.is_none_or(|old| !old.text("spec.schedule").contains("TZ"));
    match schedule.str().contains("TZ") {
        true if is_new && spec.config().has(behavior::NO_TIME_ZONE_IN_SCHEDULE) => schedule.invalid("cannot use TZ or CRON_TZ in schedule, use timeZone field instead"),
        true if spec.has("timeZone") => schedule.invalid("cannot use both timeZone field and TZ or CRON_TZ in schedule"),
        true => schedule.since(behavior::WARNS_OF_TIME_ZONE_IN_SCHEDULE).warn_plainly(&format!(
            "CRON_TZ or TZ used in spec.{schedule} is not officially supported, see https://kubernetes.io/docs/concepts/workloads/controllers/cron-jobs/ for more details"
        )),
        false => {}
    }
    time_zone(&spec.get("timeZone").optional());
}

fn in_older_words(why: &str) -> String {
    let (initial, rest) = why.split_at_checked(1).unwrap_or_default();
    let unbracketed = rest
        .strip_suffix(']')
        .filter(|_| why.starts_with("expected"))
        .map(|open| open.replacen(": [", ": ", 1));
    initial.to_ascii_uppercase() + unbracketed.as_deref().unwrap_or(rest)
}

fn time_zone(zone: &At) {
    let bare =
        ["posix/", "right/"].iter().find_map(|prefix| zone.str().strip_prefix(prefix)).unwrap_or(zone.str());
    match zone.str() {
        "" => zone.invalid("timeZone must be nil or non-empty string"),
        name if name.eq_ignore_ascii_case("local") => zone
            .invalid("timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones"),
        name if TIME_ZONES.lines().all(|known| known != bare) => {
            zone.invalid(&format!("unknown time zone {name}"))
        }
        _ => {}
    }
}

fn parse(schedule: &str) -> Result<(), String> {
    let has_zone = schedule.starts_with("TZ=") || schedule.starts_with("CRON_TZ=");
    let schedule = schedule.split_once(' ').filter(|_| has_zone).map_or(schedule, |(_, rest)| rest.trim());
    if let Some(duration) = schedule.strip_prefix("@every ") {
        return parse_duration(duration)
            .map_err(|why| format!("failed to parse duration {schedule}: time: {why}"));
    } else if schedule.starts_with('@') {
        let is_known = DESCRIPTORS.contains(&schedule);
        return if is_known { Ok(()) } else { Err(format!("unrecognized descriptor: {schedule}")) };
    }
    let fields: Vec<&str> = schedule.split_whitespace().collect();
    if fields.len() != FIELDS.len() {
        return Err(format!("expected exactly 5 fields, found {}: [{}]", fields.len(), fields.join(" ")));
    }
    fields.iter().zip(FIELDS).try_for_each(|(field, bounds)| {
        field.split(',').filter(|range| !range.is_empty()).try_for_each(|range| parse_range(range, bounds))
    })
}

fn parse_duration(duration: &str) -> Result<(), String> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let (unsigned, quoted) = (duration.trim_start_matches(['+', '-']), quote(duration));
    let mut units = unsigned.split(is_numeric).filter(|unit| !unit.is_empty());
    match units.find(|unit| !["ns", "us", "µs", "μs", "ms", "s", "m", "h"].contains(unit)) {
        _ if !unsigned.starts_with(is_numeric) => Err(format!("invalid duration {quoted}")),
        Some(unit) => Err(format!("unknown unit {} in duration {quoted}", quote(unit))),
        None if unsigned.ends_with(is_numeric) && unsigned != "0" => {
            Err(format!("missing unit in duration {quoted}"))
        }
        None => Ok(()),
    }
}

fn parse_range(range: &str, (least, greatest, names): (i64, i64, &[&str])) -> Result<(), String> {
    let number = |text: &str| match text.parse::<i64>() {
        Ok(negative @ ..0) => Err(format!("negative number ({negative}) not allowed: {text}")),
        parsed => parsed.map_err(|_| {
            format!("failed to parse int from {text}: strconv.Atoi: parsing {}: invalid syntax", quote(text))
        }),
    };
    let value = |text: &str| {
        (least..)
            .zip(names)
            .find(|(_, name)| name.eq_ignore_ascii_case(text))
            .map_or_else(|| number(text), |(value, _)| Ok(value))
    };
    let (span, step) = range.split_once('/').map_or((range, None), |(span, step)| (span, Some(step)));
    let (start, end) = match span.split('-').collect::<Vec<_>>().as_slice() {
        ["*" | "?", ..] => (least, greatest),
        [only] => (value(only)?, if step.is_some() { greatest } else { value(only)? }),
        [first, last] => (value(first)?, value(last)?),
        _ => return Err(format!("too many hyphens: {range}")),
    };
    let why = match step {
        Some(step) if step.contains('/') => "too many slashes".into(),
        Some(step) if let Err(why) = number(step) => return Err(why),
        _ if start < least => format!("beginning of range ({start}) below minimum ({least})"),
        _ if end > greatest => format!("end of range ({end}) above maximum ({greatest})"),
        _ if start > end => format!("beginning of range ({start}) beyond end of range ({end})"),
        Some(step) if number(step) == Ok(0) => "step of range should be a positive number".into(),
        _ => return Ok(()),
    };
    Err(format!("{why}: {range}"))
}
