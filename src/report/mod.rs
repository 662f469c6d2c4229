//! Text, JSON, CSV, workbook, HTML and charts, all from the same tables.
//!
//! Each command describes its answer once, as a [`Document`], and every format is drawn from that.

mod cell;
mod chart;
mod csv;
mod document;
mod files;
mod html;
mod json;
mod labels;
mod text;
mod workbook;

pub mod accuracy;
pub mod calibrate;
pub mod catalog;
pub mod compare;
pub mod estimate;
pub mod explain;
pub mod plan;
pub mod simulate;
pub mod sweep;

pub use cell::{Cell, Unit};
pub use chart::{Axis, Bar, Chart, Series};
pub use document::{Document, Section, Table};
pub(crate) use document::{printable_lines, row};
pub use files::{Files, WriteError};
pub use json::{SCHEMA_VERSION, write_json};
pub use text::Styling;
