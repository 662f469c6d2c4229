//! A trace's rows, from a table or from JSON Lines.

use std::collections::HashSet;
use std::io::{BufRead, Read};
use std::path::Path;

use serde::Deserialize;

use crate::input::file::{open_text, unreadable};
use crate::input::table::{Table, simplified};
use crate::input::{Problem, limits};
use crate::scenario::{Arrival, Size, Sizes};
use crate::units::Seconds;

const TIME: &[&str] = &[
    "time",
    "timestamp",
    "arrival_time",
    "arrival",
    "arrived_at",
    "datetime",
    "start_time",
    "created_at",
    "ts",
    "time_s",
    "timestamp_s",
    "seconds",
    "time_ms",
    "timestamp_ms",
    "date",
];
const INPUT: &[&str] = &[
    "input_tokens",
    "input",
    "input_length",
    "input_len",
    "prompt_tokens",
    "prompt_length",
    "prompt_len",
    "context_tokens",
    "request_tokens",
    "num_prefill_tokens",
    "isl",
];
const OUTPUT: &[&str] = &[
    "output_tokens",
    "output",
    "output_length",
    "output_len",
    "completion_tokens",
    "generated_tokens",
    "response_tokens",
    "num_decode_tokens",
    "osl",
];

/// The most requests in a trace. Each takes 24 bytes while it is read.
const MOST_ROWS: usize = 100_000_000;
/// The tokens that one of Mooncake's hashes stands for.
const BLOCK_TOKENS: usize = 512;

/// Every request of a trace, in the file's order.
#[derive(Default)]
pub(super) struct Rows {
    pub arrivals: Vec<Arrival>,
    /// Whether times are dates, as seconds since 1970.
    pub dated: bool,
    /// The unit in which plain numbers were read as times.
    pub unit: Option<Seconds>,
    /// Whether requests list the hashes of their prompts' blocks.
    pub hashed: bool,
}

/// Reads a trace. With `hits`, each request's cached prefix is worked out from block hashes.
pub(super) fn read(path: &Path, unit: Option<Seconds>, hits: bool) -> Result<Rows, Problem> {
    let mut text = open_text(path)?;
    let start = text.fill_buf().map_err(|error| unreadable(path, error))?;
    let mut rows = Rows { unit, ..Rows::default() };
    if start.trim_ascii_start().starts_with(b"{") {
        rows.read_json_lines(text, hits).map_err(|problem| problem.in_file(path))?;
    } else {
        rows.read_table(path)?;
    }
    Ok(rows)
}

#[derive(Deserialize)]
struct Line {
    #[serde(alias = "time")]
    timestamp: f64,
    #[serde(alias = "input_tokens", alias = "prompt_tokens", alias = "input")]
    input_length: f64,
    #[serde(alias = "output_tokens", alias = "completion_tokens", alias = "output")]
    output_length: f64,
    #[serde(default)]
    hash_ids: Vec<u64>,
}

impl Rows {
    fn read_table(&mut self, path: &Path) -> Result<(), Problem> {
        let mut table = Table::open(path, &[TIME, INPUT, OUTPUT])?;
        let (time, input) = (table.required(TIME)?, table.required(INPUT)?);
        let output = table.required(OUTPUT)?;
        let usual = if simplified(&table.headings()[time.0]).ends_with("ms") { 1e-3 } else { 1.0 };
        let (mut plain_times, mut any_reply) = (None, false);
        while let Some(row) = table.next_row()? {
            let (moment, plain) = match row.moment(time) {
                Ok(Some(moment)) => moment,
                _ if row.is_footer() => continue,
                Ok(None) => return Err(row.problem(time, "the request has no time")),
                Err(problem) => return Err(problem),
            };
            if *plain_times.get_or_insert(plain) != plain {
                return Err(row.problem(time, "the column mixes dates with plain numbers"));
            }
            let at = if plain { self.seconds(moment, usual) } else { Seconds(moment) };
            let Some(prompt) = row.count(input)? else {
                return Err(row.problem(input, "the request has no prompt length"));
            };
            let reply = row.count(output)?;
            any_reply |= reply.is_some();
            self.push(at, prompt, reply.unwrap_or(0), 0)
                .map_err(|problem| problem.in_file(path).on_line(row.line))?;
        }
        if !any_reply && !self.arrivals.is_empty() {
            return Err(Problem::new("no request has a reply length")
                .in_file(path)
                .help("the output tokens of each, with 0 for prefill-only work"));
        }
        self.dated = self.arrivals.first().is_some_and(|first| first.time > Seconds(1e9));
        Ok(())
    }

    fn read_json_lines(&mut self, mut text: impl BufRead, hits: bool) -> Result<(), Problem> {
        let (mut bytes, mut cache) = (Vec::new(), PrefixCache::default());
        for number in 1.. {
            bytes.clear();
            let length = (text.by_ref().take(limits::ROW_BYTES as u64))
                .read_until(b'\n', &mut bytes)
                .map_err(|error| Problem::new(error).on_line(number))?;
            if length == 0 {
                break;
            }
            if bytes.trim_ascii().is_empty() {
                continue;
            }
            let line: Line = serde_json::from_slice(&bytes).map_err(|error| {
                let cause = error.to_string();
                Problem::new(cause.split(" at line ").next().unwrap_or_default()).on_line(number).help(
                    r#"one request a line, like {"timestamp": 1200, "input_length": 900, "output_length": 80}"#,
                )
            })?;
            self.hashed |= !line.hash_ids.is_empty();
            let cached = if hits { cache.visit(&line.hash_ids) * BLOCK_TOKENS } else { 0 };
            // Mooncake counts milliseconds, and is known by the names of its fields.
            let is_mooncake =
                self.unit.is_none() && String::from_utf8_lossy(&bytes).contains("input_length");
            let at = self.seconds(line.timestamp, if is_mooncake { 1e-3 } else { 1.0 });
            let lengths = [line.input_length, line.output_length];
            if lengths.iter().any(|length| *length < 0.0 || length.fract() != 0.0) {
                return Err(
                    Problem::new("a length is not a whole number of 0 or more").on_line(number)
                );
            }
            self.push(at, lengths[0] as u64, lengths[1] as u64, cached as u64)
                .map_err(|problem| problem.on_line(number))?;
        }
        Ok(())
    }

    /// A plain number as a time. A Unix time shows its unit by its size.
    fn seconds(&mut self, number: f64, usual: f64) -> Seconds {
        *self.unit.get_or_insert(Seconds(match number {
            1e18.. => 1e-9,
            1e15.. => 1e-6,
            1e12.. => 1e-3,
            1e9.. => 1.0,
            _ => usual,
        })) * number
    }

    fn push(&mut self, time: Seconds, input: u64, output: u64, cached: u64) -> Result<(), Problem> {
        if input.max(output) as f64 > Sizes::LONGEST.0 {
            return Err(Problem::new(format!("a length is over the limit of {}", Sizes::LONGEST)));
        }
        if time.0.abs() > 1e11 {
            return Err(Problem::new("the time is thousands of years away")
                .help("time_unit beside trace, such as time_unit: 1ms"));
        }
        if self.arrivals.len() == MOST_ROWS {
            return Err(Problem::new("the trace is over the limit of 100 million requests")
                .help("its busiest week"));
        }
        if self.arrivals.len() == self.arrivals.capacity() {
            // Doubling would ask for hundreds of megabytes that a long trace never fills.
            self.arrivals.reserve_exact(self.arrivals.len() / 4 + 1024);
        }
        let cached = cached.min(input.saturating_sub(1)) as u32;
        let size = Size { input: input as u32, output: output as u32, cached };
        self.arrivals.push(Arrival { time, size, class: 0 });
        Ok(())
    }
}

/// The blocks of recent prompts: at least the last million.
#[derive(Default)]
struct PrefixCache {
    recent: HashSet<u64>,
    older: HashSet<u64>,
}

impl PrefixCache {
    /// Adds a prompt's blocks, and counts those at its start that were there already.
    fn visit(&mut self, blocks: &[u64]) -> usize {
        let held = |block: &&u64| self.recent.contains(block) || self.older.contains(block);
        let hits = blocks.iter().take_while(held).count();
        self.recent.extend(blocks);
        if self.recent.len() > 1_000_000 {
            self.older = std::mem::take(&mut self.recent);
        }
        hits
    }
}
