//! Files to checked types.

pub mod calibration;
pub mod jobs;
pub mod measurements;
pub mod model_config;
pub mod requests;
pub mod series;
pub mod trace;

mod context;
mod file;
mod forms;
pub mod limits;
mod problem;
pub(crate) mod table;

pub(crate) use context::{Context, Key};
pub use file::InputFile;
pub(crate) use file::{open_text, read_text, unreadable};
pub(crate) use forms::{OneOrList, ShortOrMap};
pub use problem::{Error, Place, Problem};
