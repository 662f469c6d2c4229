//! The most that an input may hold. Each limit is well above real use.

/// Bytes in a scenario.
pub(crate) const SCENARIO_BYTES: u64 = 4_000_000;
/// Bytes in any other YAML or JSON file.
pub(crate) const DOCUMENT_BYTES: u64 = 16_000_000;
/// Levels of nesting in a scenario.
pub(crate) const NESTING: usize = 32;
/// Values in a scenario, once its aliases are expanded.
pub(crate) const VALUES: usize = 1_000_000;
/// Bytes in a CSV or JSON Lines file.
pub(crate) const TABLE_BYTES: u64 = 16_000_000_000;
/// Bytes in one row of a CSV file.
pub(crate) const ROW_BYTES: usize = 1_000_000;
/// Columns in a table.
pub(crate) const COLUMNS: usize = 1_000;
/// Bytes in a workbook.
pub(crate) const WORKBOOK_BYTES: u64 = 50_000_000;
/// Bytes in a workbook, once unpacked.
pub(crate) const WORKBOOK_UNPACKED_BYTES: u64 = 250_000_000;
/// Filled cells in a workbook's sheet.
pub(crate) const WORKBOOK_CELLS: usize = 4_000_000;
/// Bytes in a price list.
pub(crate) const PRICE_LIST_BYTES: u64 = 100_000_000;
/// Rows in a price list.
pub(crate) const PRICE_ROWS: usize = 200_000;
/// Requests in a trace. Each takes 24 bytes while it is read.
pub(crate) const TRACE_ROWS: usize = 100_000_000;
/// Classes that a trace is cut into.
pub(crate) const TRACE_CLASSES: usize = 64;
/// Measurements in one file.
pub(crate) const MEASUREMENTS: usize = 100_000;
/// Months in the horizon.
pub(crate) const MONTHS: u32 = 120;
/// Months in a contract, or in hardware's life.
pub(crate) const TERM_MONTHS: u32 = 240;
/// Workloads, and also jobs.
pub(crate) const WORKLOADS: usize = 1_000;
/// Chips that a scenario adds or changes.
pub(crate) const CHIPS: usize = 1_000;
/// Items in any list that has no limit of its own.
pub(crate) const ITEMS: usize = 5_000;
/// Request classes in all workloads together.
pub(crate) const ALL_CLASSES: usize = 10_000;
/// Request classes in one workload.
pub(crate) const CLASSES: usize = 2_000;
/// Offers, written and listed together.
pub(crate) const OFFERS: usize = 5_000;
/// Outlooks.
pub(crate) const OUTLOOKS: usize = 50;
/// Workloads times periods, over all outlooks.
pub(crate) const WORKLOAD_PERIODS: usize = 5_000_000;
/// Any count of nodes, GPUs or replicas.
pub(crate) const NODES: u32 = 1_000_000;
/// GPUs in one node.
pub(crate) const GPUS_PER_NODE: u32 = 576;
/// Problems reported at once.
pub(crate) const PROBLEMS: usize = 30;
/// Characters in a name.
pub(crate) const NAME: usize = 200;
/// Price lists in a scenario.
pub(crate) const PRICE_LISTS: usize = 100;
/// Reserved terms in one offer.
pub(crate) const TERMS: usize = 100;
