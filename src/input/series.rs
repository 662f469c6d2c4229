//! Hourly demand series.

use std::collections::BTreeMap;
use std::path::Path;

use super::Problem;
use super::table::{Column, Row, Table, find_column};

/// The hour of the week, from Monday, in which 1970 began.
pub(super) const EPOCH_HOUR_OF_WEEK: i64 = 72;

const DATE: &[&str] = &["timestamp", "datetime", "date", "start", "start_time", "ts"];
const HOUR: &[&str] = &["hour", "hours", "hour_of_day", "hour_of_week", "time"];
const DEMAND: &[&str] = &[
    "mean_rps",
    "rps",
    "req/s",
    "requests_per_second",
    "qps",
    "rate",
    "requests",
    "request_count",
    "demand",
    "traffic",
    "load",
    "count",
    "tokens",
    "value",
];

/// The mean demand in each of the 168 hours from Monday 00:00, or in each of a day's 24 if the
/// series is shorter than a week. Its unit is the file's, so it gives a shape and no level.
pub(super) fn read(path: &Path) -> Result<Vec<f64>, Problem> {
    let no_header = || {
        Problem::new("the series has no header that names its demand")
            .in_file(path)
            .help("a first row like hour,requests")
    };
    let mut table =
        Table::find(path, |headings| demand_column(headings).is_some())?.ok_or_else(no_header)?;
    let demand = demand_column(table.headings()).ok_or_else(no_header)?;
    let (date, hour) = (table.column(DATE), table.column(HOUR));
    let mut by_hour = BTreeMap::<i64, Mean>::new();
    let mut rows = 0;
    while let Some(row) = table.next_row()? {
        if row.is_footer() {
            continue;
        }
        let hour = hour_of(&row, date, hour)?.unwrap_or(rows);
        rows += 1;
        match row.number(demand)? {
            Some(value) if value < 0.0 => return Err(row.problem(demand, "demand is negative")),
            Some(value) => by_hour.entry(hour).or_default().add(value),
            None => {}
        }
    }
    fold(&by_hour).map_err(|problem| problem.in_file(path))
}

/// A column with a known name, or else the only one beside the times.
fn demand_column(headings: &[String]) -> Option<Column> {
    find_column(headings, DEMAND).or_else(|| {
        let times = [DATE, HOUR].map(|names| find_column(headings, names));
        let named = (0..headings.len()).filter(|&place| !headings[place].is_empty());
        let mut others = named.map(Column).filter(|column| !times.contains(&Some(*column)));
        others.next().filter(|_| others.next().is_none() && times != [None, None])
    })
}

/// A row's hour, counted from a Monday at 00:00, if the table has times.
fn hour_of(row: &Row, date: Option<Column>, hour: Option<Column>) -> Result<Option<i64>, Problem> {
    let hours = |column: Column| {
        let (moment, plain) =
            row.moment(column)?.ok_or_else(|| row.problem(column, "the row has no time"))?;
        let since_1970 = |seconds: f64| seconds / 3600.0 + EPOCH_HOUR_OF_WEEK as f64;
        Ok::<_, Problem>(match moment.abs() {
            1e13.. => return Err(row.problem(column, "the time is too far away to be an hour")),
            1e11.. => since_1970(moment / 1e3),
            1e8.. => since_1970(moment),
            _ if plain => moment,
            _ => moment / 3600.0,
        })
    };
    let hours = match (date.map(hours).transpose()?, hour.map(hours).transpose()?) {
        (Some(day), Some(hour)) if day % 24.0 == 0.0 && hour <= 24.0 => Some(day + hour),
        (date, hour) => date.or(hour),
    };
    Ok(hours.map(|hours| hours.floor() as i64))
}

#[derive(Clone, Default)]
struct Mean {
    sum: f64,
    count: f64,
}

impl Mean {
    fn add(&mut self, value: f64) {
        self.sum += value;
        self.count += 1.0;
    }

    fn value(&self) -> f64 {
        self.sum / self.count
    }
}

fn fold(by_hour: &BTreeMap<i64, Mean>) -> Result<Vec<f64>, Problem> {
    let (Some(first), Some(last)) = (by_hour.keys().next(), by_hour.keys().next_back()) else {
        return Err(Problem::new("the series has no rows"));
    };
    let (steps, cycle) = if last - first + 1 >= 168 { (168, "week") } else { (24, "day") };
    let mut folded = vec![Mean::default(); steps];
    for (hour, demand) in by_hour {
        folded[hour.rem_euclid(steps as i64) as usize].add(demand.value());
    }
    if let Some(missing) = folded.iter().position(|step| step.count == 0.0) {
        return Err(Problem::new(format!(
            "the series has nothing for hour {missing} of the {cycle}"
        ))
        .help("a row for every hour of a day or more, with 0 where there was no demand"));
    }
    if folded.iter().all(|step| step.sum == 0.0) {
        return Err(Problem::new("the series has no demand in any hour"));
    }
    Ok(folded.iter().map(Mean::value).collect())
}
