//! The one reader for tables: CSV with any common separator, and workbooks.
//!
//! It finds the header below any title, skips empty rows, and learns the decimal mark and the order
//! of day and month from the first rows. A value that is still ambiguous is refused, never guessed.

mod cell;
mod delimited;
mod time;
mod workbook;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

pub(super) use cell::{Row, flag};
use csv::ByteRecord;
use itertools::Itertools;
pub(super) use time::{EPOCH_HOUR_OF_WEEK, Moment, SPREADSHEET_DAYS, date_time, month, weekday};

use super::{Problem, limits};
use crate::units::DecimalMark;

/// Rows in which the header is looked for.
const HEADER_ROWS: usize = 50;
/// Rows from which the spelling of numbers and dates is learnt.
const SAMPLE_ROWS: usize = 5_000;

/// Fills a record with the next row, and gives its line, or `None` at the end.
type NextRecord = Box<dyn FnMut(&mut ByteRecord) -> Result<Option<usize>, Problem>>;

/// Records, each with its line.
type Rows = VecDeque<(usize, ByteRecord)>;

/// One way to cut a file into rows: by one separator, or one sheet of a workbook.
struct Cut {
    next: NextRecord,
    /// The mark taken where no number shows which is in use.
    usual_mark: Option<DecimalMark>,
    sheet: Option<String>,
}

/// A column of a [`Table`], counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Column(pub(super) usize);

/// A table being read, one row at a time.
pub(super) struct Table {
    path: PathBuf,
    title: String,
    headings: Vec<String>,
    spellings: Vec<cell::Spelling>,
    header: ByteRecord,
    sample: Rows,
    next: NextRecord,
    record: ByteRecord,
    allows_spare_cells: bool,
}

/// A heading without its letter case, spaces or punctuation.
pub(super) fn simplified(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The column headed by the first of `names` that is there, whatever its case and punctuation.
pub(super) fn find_column(headings: &[String], names: &[&str]) -> Option<Column> {
    let headings: Vec<String> = headings.iter().map(|heading| simplified(heading)).collect();
    let place = |name: String| headings.iter().position(|heading| *heading == name);
    names.iter().map(|name| simplified(name)).find_map(place).map(Column)
}

fn text(cell: &[u8]) -> Cow<'_, str> {
    match String::from_utf8_lossy(cell) {
        Cow::Borrowed(text) => text.trim().into(),
        Cow::Owned(text) => text.trim().to_owned().into(),
    }
}

fn is_filled(cell: &[u8]) -> bool {
    !cell.trim_ascii().is_empty()
}

fn width(record: &ByteRecord) -> usize {
    record.iter().filter(|cell| is_filled(cell)).count()
}

fn headings(record: &ByteRecord) -> Vec<String> {
    record.iter().take(limits::COLUMNS).map(|cell| text(cell).into_owned()).collect()
}

impl Table {
    /// Opens a table that has each of the `required` columns, under one of the names given for it.
    pub(super) fn open(path: &Path, required: &[&[&str]]) -> Result<Self, Problem> {
        let missing = |headings: &[String]| {
            let missing = required.iter().filter(|names| find_column(headings, names).is_none());
            missing.filter_map(|names| names.first()).collect_vec()
        };
        let mut nearest: Option<Vec<String>> = None;
        let table = Self::find(path, |headings| {
            let distance = |row: &[String]| (missing(row).len(), row.len() < 2);
            if nearest.as_ref().is_none_or(|nearest| distance(headings) < distance(nearest)) {
                nearest = Some(headings.to_vec());
            }
            missing(headings).is_empty()
        })?;
        table.ok_or_else(|| match nearest {
            None => Problem::new("the table is empty").in_file(path),
            Some(nearest) => {
                let missing = missing(&nearest).iter().map(|name| format!("{name:?}")).join(" or ");
                let found: String = nearest.join(", ").chars().take(200).collect();
                Problem::new(format!("the table has no column {missing}"))
                    .in_file(path)
                    .help(format!("a header row that names it; the nearest has: {found}"))
            }
        })
    }

    /// Opens a table whose header is one of its first rows that `is_header` accepts, if any is.
    pub(super) fn find(
        path: &Path,
        mut is_header: impl FnMut(&[String]) -> bool,
    ) -> Result<Option<Self>, Problem> {
        let cuts =
            if workbook::is_one(path)? { workbook::cuts(path)? } else { delimited::cuts(path)? };
        let mut best: Option<(usize, Rows, Cut)> = None;
        for mut cut in cuts {
            let mut rows = Rows::new();
            read_rows(&mut cut.next, &mut rows, HEADER_ROWS)?;
            if rows.iter().any(|(_, row)| row.iter().skip(limits::COLUMNS).any(is_filled)) {
                let cause = format!("a row passes the limit of {} columns", limits::COLUMNS);
                return Err(Problem::new(cause).in_file(path));
            }
            // A title may pass for a header, and so may a row cut by the wrong separator. The real
            // one has more cells.
            let accepted = rows.iter().positions(|(_, row)| is_header(&headings(row)));
            let Some(header) = accepted.min_by_key(|&row| Reverse(width(&rows[row].1))) else {
                continue;
            };
            let earlier = best.as_ref().and_then(|(.., best)| best.sheet.as_ref());
            if let Some((one, other)) = earlier.zip(cut.sheet.as_ref()) {
                let cause = format!("the sheets {one:?} and {other:?} both hold such a table");
                let help = "joining them, or hiding the one that is not meant";
                return Err(Problem::new(cause).in_file(path).help(help));
            }
            if best
                .as_ref()
                .is_none_or(|(at, best, _)| width(&rows[header].1) > width(&best[*at].1))
            {
                best = Some((header, rows, cut));
            }
        }
        best.map(|(header, rows, cut)| Self::starting_with(path, header, rows, cut)).transpose()
    }

    /// The table whose first rows have been read from a cut, with its header at this place in them.
    fn starting_with(
        path: &Path,
        header: usize,
        mut sample: Rows,
        mut cut: Cut,
    ) -> Result<Self, Problem> {
        let title = sample.drain(..header).flat_map(|(_, row)| headings(&row)).join(" ");
        let (_, header) = sample.pop_front().unwrap_or_default();
        read_rows(&mut cut.next, &mut sample, SAMPLE_ROWS)?;
        let headings = headings(&header);
        Ok(Self {
            path: path.to_owned(),
            title,
            spellings: cell::learn(headings.len(), &sample, cut.usual_mark),
            headings,
            header,
            sample,
            next: cut.next,
            record: ByteRecord::new(),
            allows_spare_cells: false,
        })
    }

    /// Lets rows run past the header, for a format whose last column is known to hold separators.
    pub(super) fn allow_spare_cells(&mut self) {
        self.allows_spare_cells = true;
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// The text above the header.
    pub(super) fn title(&self) -> &str {
        &self.title
    }

    /// The header's cells, trimmed.
    pub(super) fn headings(&self) -> &[String] {
        &self.headings
    }

    /// The column headed by the first of `names` that is there.
    pub(super) fn column(&self, names: &[&str]) -> Option<Column> {
        find_column(&self.headings, names)
    }

    /// The column headed by one of `names`, or the problem that there is none.
    pub(super) fn required(&self, names: &[&str]) -> Result<Column, Problem> {
        self.column(names).ok_or_else(|| {
            Problem::new(format!("the table has no column {}", names.join(" or ")))
                .in_file(&self.path)
        })
    }

    /// The next row that is neither empty nor the header again.
    pub(super) fn next_row(&mut self) -> Result<Option<Row<'_>>, Problem> {
        loop {
            let line = match self.sample.pop_front() {
                Some((line, record)) => {
                    self.record = record;
                    line
                }
                None => match next_filled(&mut self.next, &mut self.record)? {
                    Some(line) => line,
                    None => return Ok(None),
                },
            };
            if self.record.as_slice() == self.header.as_slice() {
                continue;
            }
            // A spare cell means that a separator stands inside a value, so the others have shifted.
            let width = self.headings.len();
            let mut spare = self.record.iter().skip(width);
            if !self.allows_spare_cells && spare.any(is_filled) {
                let cells = self.record.len();
                return Err(Problem::new(format!(
                    "the row has {cells} cells, and the header {width}"
                ))
                .in_file(&self.path)
                .on_line(line)
                .help("quotes around any value that holds the separator, such as \"1,5\""));
            }
            return Ok(Some(Row { table: self, line }));
        }
    }
}

/// The next record that is neither empty nor a `#` comment.
fn next_filled(next: &mut NextRecord, record: &mut ByteRecord) -> Result<Option<usize>, Problem> {
    while let Some(line) = next(record)? {
        if record.iter().any(is_filled)
            && !record.get(0).is_some_and(|first| first.starts_with(b"# "))
        {
            return Ok(Some(line));
        }
    }
    Ok(None)
}

/// Reads on until there are `count` rows, or they are too large to hold.
fn read_rows(next: &mut NextRecord, rows: &mut Rows, count: usize) -> Result<(), Problem> {
    let (mut record, mut bytes) = (ByteRecord::new(), 0);
    while rows.len() < count
        && bytes < 2 * limits::ROW_BYTES
        && let Some(line) = next_filled(next, &mut record)?
    {
        bytes += record.as_slice().len() + record.len();
        rows.push_back((line, record.clone()));
    }
    Ok(())
}
