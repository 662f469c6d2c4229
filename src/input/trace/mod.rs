//! Request traces: the sizes of requests, their classes and their timing.

mod classes;
mod rows;
mod timing;

use std::path::Path;
use std::sync::Arc;

pub(super) use classes::Cut;

use self::rows::{Clock, Rows};
use super::Problem;
use crate::scenario::{Arrival, RequestClass, Size, Trace};
use crate::units::{Rate, Seconds, Share, Tokens, grouped};

/// Fewer requests than this say nothing about bursts.
const FEWEST_FOR_TIMING: usize = 200;
/// A coarser clock than this hides bursts.
const COARSEST_TICK: Seconds = Seconds(60.0);

/// How a trace is to be read.
#[derive(Debug)]
pub(super) struct Options {
    pub time_unit: Option<Seconds>,
    pub cut: Cut,
    pub hits: Hits,
    pub max_context: Option<Tokens>,
}

/// Where prefix-cache hits come from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Hits {
    Rate(Share),
    FromHashes,
}

/// What a trace tells a plan.
#[derive(Debug, Clone)]
pub(super) struct Summary {
    pub classes: Vec<RequestClass>,
    /// The mean rate of its busiest hour, unless its times are too coarse to show one.
    pub rate: Option<Rate>,
    /// Its busiest stretch, if it has enough requests to show bursts.
    pub timing: Option<Arc<Trace>>,
    /// Its requests in each hour of the day or week, if it covers a day.
    pub shape: Option<Vec<f64>>,
    /// What was found, and what was left out, as sentences.
    pub notes: Vec<String>,
}

pub(super) fn read(path: &Path, options: &Options) -> Result<Summary, Problem> {
    summarise(rows::read(path, options)?, options).map_err(|problem| problem.in_file(path))
}

fn summarise(mut rows: Rows, options: &Options) -> Result<Summary, Problem> {
    let mut notes = Vec::new();
    keep_served(&mut rows.arrivals, options.max_context, &mut notes)?;
    notes.extend(count_hits(&mut rows, options.hits)?);
    let Rows { mut arrivals, clock, .. } = rows;
    if !arrivals.is_sorted_by_key(|each| each.time) {
        arrivals.sort_unstable_by(|a, b| a.time.0.total_cmp(&b.time.0).then(a.size.cmp(&b.size)));
    }
    let classes = classes::classify(&mut arrivals, &options.cut)?;
    let mut found = format!("holds {} requests", grouped(arrivals.len() as f64, 0));
    match timing::tick(&arrivals, clock) {
        Some(tick) if tick > COARSEST_TICK => {
            notes.insert(0, found + ". Its times have no minutes, so only its lengths are used.");
            return Ok(Summary { classes, rate: None, timing: None, shape: None, notes });
        }
        Some(tick) => {
            timing::spread_ties(&mut arrivals, tick);
            notes.push(format!(
                "Its times are cut to {tick}, within which requests come at random."
            ));
        }
        None => {}
    }
    let busiest = timing::busiest(&arrivals);
    let rate = busiest.as_ref().map(|trace| trace.rate);
    if let Some(rate) = rate {
        found += &format!(" over {}, at {rate} in its busiest hour", timing::span(&arrivals));
    }
    if let (Some(Clock::Numbers(unit)), None) = (clock, options.time_unit) {
        found += &format!(", with times read in units of {unit} (time_unit)");
    }
    notes.insert(0, found + ".");
    let timing = busiest.filter(|trace| trace.arrivals.len() >= FEWEST_FOR_TIMING).map(Arc::new);
    Ok(Summary { classes, rate, timing, shape: timing::shape(&arrivals), notes })
}

/// Settles each request's prefix-cache hits, and says what came of any block hashes.
fn count_hits(rows: &mut Rows, hits: Hits) -> Result<Option<String>, Problem> {
    Ok(match hits {
        Hits::FromHashes if !rows.hashed => {
            return Err(Problem::new("the trace has no hash_ids to find prefix-cache hits in")
                .help("a hit rate, such as prefix_cache: 40%"));
        }
        Hits::FromHashes => {
            let total = |part: fn(Size) -> u32| -> f64 {
                rows.arrivals.iter().map(|each| f64::from(part(each.size))).sum()
            };
            let hits = Share(total(|size| size.cached) / total(|size| size.input));
            Some(format!(
                "By its block hashes, {hits} of prompt tokens are in a prefix cache that all \
                 replicas share and that keeps the last million blocks."
            ))
        }
        Hits::Rate(Share(0.0)) if rows.hashed => {
            Some("Its block hashes were not used; prefix_cache: trace counts the hits.".into())
        }
        Hits::Rate(rate) => {
            rows.arrivals.iter_mut().for_each(|each| each.size = each.size.with_hit_rate(rate));
            None
        }
    })
}

/// Leaves out requests that failed, or that an engine would turn away for their length.
fn keep_served(
    arrivals: &mut Vec<Arrival>,
    max_context: Option<Tokens>,
    notes: &mut Vec<String>,
) -> Result<(), Problem> {
    let mut leave_out = |arrivals: &mut Vec<Arrival>, why: &str, is_out: &dyn Fn(Size) -> bool| {
        let before = arrivals.len();
        arrivals.retain(|each| !is_out(each.size));
        let gone = before - arrivals.len();
        if gone > 0 {
            notes.push(format!("Requests left out {why}: {}.", grouped(gone as f64, 0)));
        }
        Share(gone as f64 / before as f64)
    };
    let has_replies = arrivals.iter().any(|each| each.size.output > 0);
    let failed = |size: Size| size.input == 0 || (has_replies && size.output == 0);
    leave_out(arrivals, "as failed, with no prompt or no reply", &failed);
    let Some(longest) = arrivals.iter().map(|each| each.size.context()).reduce(Tokens::max) else {
        return Err(Problem::new("the trace has no requests"));
    };
    let Some(limit) = max_context else { return Ok(()) };
    let over = leave_out(arrivals, "as longer than max_context", &|size| size.context() > limit);
    if over > Share(0.01) {
        return Err(Problem::new(format!("{over} of the requests are longer than max_context"))
            .help(format!("max_context: {}, or none", longest.0)));
    }
    Ok(())
}
