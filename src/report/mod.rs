//! Text, JSON, CSV, workbook, HTML and charts, all from the same tables.

pub mod accuracy;
pub mod compare;
pub mod estimate;
pub mod explain;
pub mod simulate;
pub mod sweep;
