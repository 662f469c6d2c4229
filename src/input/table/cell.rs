//! Text, numbers and times from the cells of one row.

use std::borrow::Cow;
use std::fmt::Display;

use csv::ByteRecord;
use itertools::Itertools;
use jiff::civil::DateTime;

use super::time::{self, DayOrder, TimeError};
use super::{Column, Table, text};
use crate::input::Problem;
use crate::units::{DecimalMark, NumberError, read_number};

/// How one column writes numbers and dates, as far as its first rows show.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spelling {
    mark: Option<DecimalMark>,
    order: Option<DayOrder>,
}

/// Each column's spelling: by its own cells, or else by the whole table's.
pub(super) fn learn<'a>(
    columns: usize,
    rows: impl Iterator<Item = &'a ByteRecord>,
    usual_mark: Option<DecimalMark>,
) -> Vec<Spelling> {
    let (mut marks, mut orders) = (vec![Vec::new(); columns], vec![Vec::new(); columns]);
    for (column, cell) in rows.flat_map(|row| row.iter().take(columns).enumerate()) {
        let cell = text(cell);
        if cell.contains(['.', ',']) {
            marks[column].extend(DecimalMark::shown_by(without_dollar(&cell)));
        }
        orders[column].extend(DayOrder::shown_by(&cell));
    }
    let agreed = |marks: &[DecimalMark], otherwise| match marks.iter().all_equal() {
        true => marks.first().copied().or(otherwise),
        false => None,
    };
    let of_table = agreed(&marks.concat(), usual_mark);
    (marks.iter().zip(orders))
        .map(|(marks, orders)| Spelling {
            mark: agreed(marks, of_table),
            order: orders.into_iter().all_equal_value().ok(),
        })
        .collect()
}

fn without_dollar(cell: &str) -> &str {
    let cell = ["$", "US$", "USD"].iter().find_map(|sign| cell.strip_prefix(sign)).unwrap_or(cell);
    ["$", "USD"].iter().find_map(|sign| cell.strip_suffix(sign)).unwrap_or(cell).trim()
}

/// Whether a cell is empty, or holds one of the usual words for nothing.
fn is_nothing(cell: &str) -> bool {
    const WORDS: [&str; 10] = ["", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none"];
    WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// One row of a [`Table`]. Each reading of a cell gives `None` where it is blank.
pub(crate) struct Row<'a> {
    pub(super) table: &'a Table,
    /// The line of the file, or the row of the sheet, from 1.
    pub(crate) line: usize,
}

impl Row<'_> {
    fn bytes(&self, column: Column) -> &[u8] {
        self.table.record.get(column.0).unwrap_or_default()
    }

    /// A cell's text, trimmed; empty where the row is short.
    pub(crate) fn text(&self, column: Column) -> Cow<'_, str> {
        text(self.bytes(column))
    }

    /// A cell's text, unless it is blank or a word for nothing, such as `n/a`.
    pub(crate) fn filled(&self, column: Column) -> Option<Cow<'_, str>> {
        Some(self.text(column)).filter(|text| !is_nothing(text))
    }

    /// Whether the row is a note or a total below the table, and not data.
    pub(crate) fn is_footer(&self) -> bool {
        let mut filled = self.table.record.iter().map(text).filter(|cell| !cell.is_empty());
        let first = filled.next().unwrap_or_default().to_lowercase();
        let is_total =
            matches!(first.trim_end_matches(':'), "total" | "totals" | "grand total" | "sum");
        let is_note = first.starts_with(char::is_alphabetic) && first.contains(' ');
        is_total || (is_note && filled.next().is_none() && self.table.headings.len() > 1)
    }

    pub(crate) fn heading(&self, column: Column) -> &str {
        self.table.headings.get(column.0).map_or("", String::as_str)
    }

    /// Whether a cell starts with a number that the two decimal marks would read differently.
    pub(crate) fn is_ambiguous(&self, column: Column) -> bool {
        let text = self.text(column);
        let mut numbers = text.split(|c: char| !c.is_ascii_digit() && !".,".contains(c));
        let first = numbers.find(|number| !number.is_empty());
        first.is_some_and(|number| read_number(number, None) == Err(NumberError::Ambiguous))
    }

    /// A problem with a cell, placed at its file, line and column.
    pub(crate) fn problem(&self, column: Column, message: impl Display) -> Problem {
        let heading = self.heading(column);
        (Problem::new(message).in_file(&self.table.path).on_line(self.line))
            .at_key(format!("column {heading:?}"))
    }

    /// A finite number, which may have digit groups, a decimal comma or a dollar sign.
    pub(crate) fn number(&self, column: Column) -> Result<Option<f64>, Problem> {
        if let Some(whole) = time::digits(self.bytes(column)) {
            return Ok(Some(whole as f64));
        }
        self.filled(column).map(|text| self.number_in(column, &text)).transpose()
    }

    /// A number that is part of a cell, read as its column writes numbers.
    pub(crate) fn number_in(&self, column: Column, text: &str) -> Result<f64, Problem> {
        let mark = self.table.spellings.get(column.0).and_then(|spelling| spelling.mark);
        read_number(without_dollar(text), mark).map_err(|error| match error {
            NumberError::Malformed => self.problem(column, format!("{text:?} is not a number")),
            NumberError::Ambiguous => self
                .problem(column, format!("{text:?} could have a decimal mark or a thousands mark"))
                .help("numbers with no thousands marks, in a file separated by commas"),
        })
    }

    /// A whole number that is not negative. In one, `1,234` and `1.234` can only be thousands.
    pub(crate) fn count(&self, column: Column) -> Result<Option<u64>, Problem> {
        if let Some(whole) = time::digits(self.bytes(column)) {
            return Ok(Some(whole));
        }
        let Some(text) = self.filled(column) else { return Ok(None) };
        let is_count = |number: &f64| number.fract() == 0.0 && (0.0..1e18).contains(number);
        let number = self.number_in(column, &text).or_else(|problem| {
            let readings = [DecimalMark::Point, DecimalMark::Comma].map(|mark| mark.read(&text));
            // 1,000 could also be 1, but nobody writes a count with three decimals.
            readings.into_iter().flatten().filter(is_count).reduce(f64::max).ok_or(problem)
        })?;
        if !is_count(&number) {
            return Err(
                self.problem(column, format!("{text:?} is not a whole number of 0 or more"))
            );
        }
        Ok(Some(number as u64))
    }

    /// A date with any time of day, moved to UTC if it names an offset.
    pub(crate) fn date_time(&self, column: Column) -> Result<Option<DateTime>, Problem> {
        if let Some(time) = time::iso(self.bytes(column)) {
            return Ok(Some(time));
        }
        let Some(text) = self.filled(column) else { return Ok(None) };
        let order = self.table.spellings.get(column.0).and_then(|spelling| spelling.order);
        time::read(&text, order).map(Some).map_err(|error| {
            let cause = match error {
                TimeError::Malformed => "is not a date",
                TimeError::Ambiguous => "could have the day or the month first",
            };
            self.problem(column, format!("{text:?} {cause}")).help("dates like 2027-01-31 14:05:00")
        })
    }

    /// A moment: a plain number as it stands, a date as seconds since 1970, or a time of day as
    /// seconds since midnight. The flag says that it was a plain number, whose unit is the caller's.
    pub(crate) fn moment(&self, column: Column) -> Result<Option<(f64, bool)>, Problem> {
        let since_1970 = |time: DateTime| {
            (time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs_f64(), false)
        };
        if let Some(time) = time::iso(self.bytes(column)) {
            return Ok(Some(since_1970(time)));
        }
        let text = self.text(column);
        let is_date = text.contains([':', '/'])
            || text.matches('-').count() > 1
            || text.contains(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E'))
            || (text.matches('.').count() == 2 && DecimalMark::Comma.read(&text).is_none());
        if !is_date {
            return Ok(self.number(column)?.map(|number| (number, true)));
        }
        match time::of_day(&text) {
            Some(seconds) => Ok(Some((seconds, false))),
            None => Ok(self.date_time(column)?.map(since_1970)),
        }
    }
}
