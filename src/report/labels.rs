//! The words for months, hours, counts and titles.

use jiff::ToSpan;

use crate::scenario::Scenario;
use crate::units::{Month, Share, grouped};

/// `Mar 2027` if the horizon has a start, and otherwise `month 3`.
pub(super) fn month_name(scenario: &Scenario, month: Month) -> String {
    dated(scenario, month).unwrap_or_else(|| format!("month {month}"))
}

/// The same for an axis or a table, where a bare number will do.
pub(super) fn month_label(scenario: &Scenario, month: Month) -> String {
    dated(scenario, month).unwrap_or_else(|| month.to_string())
}

fn dated(scenario: &Scenario, month: Month) -> Option<String> {
    let date = scenario.horizon.start?.checked_add((month.index() as i64).months()).ok()?;
    Some(date.strftime("%b %Y").to_string())
}

/// When a step of the day or week starts. Weeks start on Monday.
pub(super) fn step_name(scenario: &Scenario, step: usize) -> String {
    const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
    match scenario.steps() {
        1 => "all day".into(),
        steps @ ..=24 => format!("{:02}:00", step * 24 / steps),
        _ => format!("{} {:02}:00", DAYS[step / 24 % 7], step % 24),
    }
}

/// `p95`, or `p99.9`.
pub(super) fn percentile_name(percentile: Share) -> String {
    format!("p{}", (percentile.0 * 1e4).round() / 100.0)
}

/// A subject in lower case, after the scenario's name or else with a capital.
pub(super) fn title(scenario: &Scenario, subject: &str) -> String {
    match &scenario.name {
        Some(name) => format!("{name}: {subject}"),
        None => subject[..1].to_uppercase() + &subject[1..],
    }
}

/// `a`, `a and b`, or `a, b and c`.
pub(super) fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// `1 node`, or `1,200 nodes`.
pub(super) fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", grouped(count as f64, 0), if count == 1 { "" } else { "s" })
}

/// The first few sentences, and one that counts the rest.
pub(super) fn first(most: usize, sentences: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut sentences: Vec<_> = sentences.into_iter().collect();
    if sentences.len() > most {
        let more = sentences.split_off(most - 1).len();
        sentences.push(format!("… and {more} more, in the report that --out writes"));
    }
    sentences
}
