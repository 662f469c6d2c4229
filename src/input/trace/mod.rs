//! Request traces: the sizes of requests, their classes and their timing.

mod rows;

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Problem;
use crate::scenario::{Arrival, RequestClass, Size, Sizes, Trace};
use crate::units::{Rate, Seconds, Share, Tokens, grouped};

const HOUR: f64 = 3600.0;
/// Fewer requests than this say nothing about bursts.
const FEWEST_FOR_TIMING: usize = 200;
/// The most requests whose timing is kept.
const MOST_TIMED: usize = 200_000;
/// The most sizes kept for a class.
const MOST_SAMPLED: usize = 32_768;

/// How a trace is to be read.
#[derive(Debug)]
pub(super) struct Options {
    pub time_unit: Option<Seconds>,
    pub cut: Cut,
    pub hits: Hits,
    pub max_context: Option<Tokens>,
}

/// How requests are cut into classes by the length of their prompts.
#[derive(Debug)]
pub(super) enum Cut {
    /// Into this many, each with the same share of the tokens.
    Into(usize),
    /// After each of these lengths, which rise.
    At(Vec<u32>),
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
    /// The mean rate of its busiest hour, unless all its requests came at once.
    pub rate: Option<Rate>,
    /// Its busiest stretch, if it has enough requests to show bursts.
    pub timing: Option<Arc<Trace>>,
    /// Its requests in each hour of the day or week, if it covers a day.
    pub shape: Option<Vec<f64>>,
    /// What was found, and what was left out, as sentences.
    pub notes: Vec<String>,
}

pub(super) fn read(path: &Path, options: &Options) -> Result<Summary, Problem> {
    let rows::Rows { mut arrivals, dated, unit, hashed } =
        rows::read(path, options.time_unit, options.hits == Hits::FromHashes)?;
    let mut notes = Vec::new();
    keep_served(&mut arrivals, options.max_context, &mut notes)
        .map_err(|problem| problem.in_file(path))?;
    match options.hits {
        Hits::FromHashes if !hashed => {
            return Err(Problem::new("the trace has no hash_ids to find prefix-cache hits in")
                .in_file(path)
                .help("a hit rate, such as prefix_cache: 40%"));
        }
        Hits::FromHashes => {
            let total = |part: fn(Size) -> u32| mean(arrivals.iter().map(|each| part(each.size)));
            let hits = Share(total(|size| size.cached) / total(|size| size.input));
            notes.push(format!(
                "By its block hashes, {hits} of prompt tokens are in a prefix cache that all \
                 replicas share and that keeps the last million blocks."
            ));
        }
        Hits::Rate(Share(0.0)) if hashed => {
            notes.push(
                "Its block hashes were not used; prefix_cache: trace counts the hits.".into(),
            );
        }
        Hits::Rate(rate) => {
            arrivals.iter_mut().for_each(|each| each.size = each.size.with_hit_rate(rate));
        }
    }
    if !arrivals.is_sorted_by_key(|each| each.time) {
        arrivals.sort_unstable_by(|a, b| a.time.0.total_cmp(&b.time.0).then(a.size.cmp(&b.size)));
    }
    let classes = classify(&mut arrivals, &options.cut).map_err(|problem| problem.in_file(path))?;
    let busiest = busiest(&arrivals);
    let rate = busiest.as_ref().map(|trace| trace.rate);
    let mut found = format!("holds {} requests", grouped(arrivals.len() as f64, 0));
    if let Some(rate) = rate {
        found += &format!(" over {}, at {rate} in its busiest hour", span(&arrivals));
    }
    if let (Some(unit), None) = (unit, options.time_unit) {
        found += &format!(", with times read in units of {unit} (time_unit)");
    }
    notes.insert(0, found + ".");
    let timing = busiest.filter(|trace| trace.arrivals.len() >= FEWEST_FOR_TIMING).map(Arc::new);
    Ok(Summary { classes, rate, timing, shape: shape(&arrivals, dated), notes })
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

fn mean(lengths: impl Iterator<Item = u32>) -> Tokens {
    let (count, sum) =
        lengths.fold((0_u64, 0_u64), |(n, sum), each| (n + 1, sum + u64::from(each)));
    Tokens(sum as f64 / count as f64)
}

fn span(arrivals: &[Arrival]) -> Seconds {
    arrivals[arrivals.len() - 1].time - arrivals[0].time
}

/// A sample that holds the longest request and is otherwise drawn evenly.
#[derive(Clone, Default)]
struct Tally {
    count: u64,
    input: u64,
    output: u64,
    longest: Option<Size>,
    sample: Vec<Size>,
}

impl Tally {
    fn add(&mut self, size: Size, random: &mut ChaCha8Rng) {
        self.count += 1;
        self.input += u64::from(size.input);
        self.output += u64::from(size.output);
        if self.longest.is_none_or(|longest| size.context() > longest.context()) {
            self.longest = Some(size);
        }
        if self.sample.len() < MOST_SAMPLED {
            self.sample.push(size);
        } else if let Some(kept) = self.sample.get_mut(random.random_range(0..self.count) as usize)
        {
            *kept = size;
        }
    }

    fn into_sample(mut self) -> Vec<Size> {
        self.sample.extend(self.longest.filter(|longest| !self.sample.contains(longest)));
        self.sample
    }
}

/// Cuts the requests into classes, and marks each with its own.
fn classify(arrivals: &mut [Arrival], cut: &Cut) -> Result<Vec<RequestClass>, Problem> {
    let cuts = match cut {
        Cut::At(cuts) => cuts.clone(),
        Cut::Into(count) => even_cuts(arrivals, *count),
    };
    let mut tallies = vec![Tally::default(); cuts.len() + 1];
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for arrival in arrivals.iter_mut() {
        let class = cuts.partition_point(|&cut| cut < arrival.size.input);
        arrival.class = class as u32;
        tallies[class].add(arrival.size, &mut random);
    }
    let ranges = [0].into_iter().chain(cuts.iter().copied()).chain([u32::MAX]).tuple_windows();
    let classes = tallies.into_iter().zip(ranges).map(|(tally, (after, last))| {
        let name = match (after, last) {
            (0, u32::MAX) => "all".to_owned(),
            (0, _) => format!("up-to-{last}"),
            (_, u32::MAX) => format!("over-{after}"),
            _ => format!("{}-to-{last}", after + 1),
        };
        if tally.count == 0 {
            return Err(Problem::new(format!("no request of the trace is in the class {name}"))
                .help("split_at lengths that the trace's prompts fall on both sides of"));
        }
        let count = tally.count as f64;
        let sizes = Sizes {
            input: Tokens(tally.input as f64 / count),
            output: Tokens(tally.output as f64 / count),
            sample: tally.into_sample().into(),
            prompts: (!cuts.is_empty()).then_some(after + 1..=last),
        };
        Ok(RequestClass { name, share: Share(count / arrivals.len() as f64), sizes: Some(sizes) })
    });
    classes.collect()
}

/// Round prompt lengths that leave about the same tokens in each class, and no class empty.
fn even_cuts(arrivals: &[Arrival], classes: usize) -> Vec<u32> {
    let stride = arrivals.len().div_ceil(MOST_TIMED);
    let sizes =
        arrivals.iter().step_by(stride).map(|each| each.size).sorted_unstable().collect_vec();
    let tokens_so_far = sizes.iter().scan(Tokens(0.0), |sum, size| {
        *sum += size.context();
        Some(*sum)
    });
    let tokens_so_far = tokens_so_far.collect_vec();
    let total = tokens_so_far[sizes.len() - 1];
    let held = |cut: u32| sizes.partition_point(|size| size.input <= cut);
    let cuts = (1..classes).filter_map(|class| {
        let wanted = total * (class as f64 / classes as f64);
        let length = sizes[tokens_so_far.partition_point(|sum| *sum < wanted)].input;
        let round = length.next_multiple_of(10_u32.pow(length.ilog10().saturating_sub(1)));
        // Where the longest prompts alone are more than a class's share, the cut falls below them.
        let below = sizes[..held(length - 1)].last().map(|size| size.input);
        [Some(round), below].into_iter().flatten().find(|&cut| held(cut) < sizes.len())
    });
    cuts.sorted().dedup_by(|a, b| held(*a) == held(*b)).collect()
}

/// The hour with the most requests, or the whole of a shorter trace.
fn busiest(arrivals: &[Arrival]) -> Option<Trace> {
    let (mut hour, mut start) = (&arrivals[..0], 0);
    for (end, last) in arrivals.iter().enumerate() {
        while (last.time - arrivals[start].time).0 >= HOUR {
            start += 1;
        }
        if end + 1 - start > hour.len() {
            hour = &arrivals[start..=end];
        }
    }
    // One more mean gap follows the last request before the stretch repeats.
    let length = |of: &[Arrival]| span(of) * (of.len() as f64 / (of.len() as f64 - 1.0));
    let hour_length = if span(arrivals).0 >= HOUR { Seconds(HOUR) } else { length(hour) };
    let windows = hour.windows(hour.len().min(MOST_TIMED));
    let stretch = windows.min_by(|a, b| span(a).0.total_cmp(&span(b).0))?;
    let length = if stretch.len() == hour.len() { hour_length } else { length(stretch) };
    let rebased = stretch.iter().map(|each| Arrival { time: each.time - stretch[0].time, ..*each });
    let rate = Rate(hour.len() as f64 / hour_length.0);
    (length > Seconds(1e-3)).then(|| Trace { arrivals: rebased.collect(), length, rate })
}

/// The mean requests in each hour of the day or week, from the hours that the trace covers.
fn shape(arrivals: &[Arrival], dated: bool) -> Option<Vec<f64>> {
    let shift = if dated { super::series::EPOCH_HOUR_OF_WEEK } else { 0 };
    let hour = |arrival: &Arrival| (arrival.time.0 / HOUR).floor() as i64 + shift;
    let hours = hour(arrivals.first()?)..=hour(arrivals.last()?);
    let (first, last) = (arrivals.first()?.time.0, arrivals.last()?.time.0);
    // The first and last hours count for the part of them that is covered.
    let covered = |hour: i64| {
        let start = (hour - shift) as f64 * HOUR;
        ((start + HOUR).min(last) - start.max(first)) / HOUR
    };
    let steps = [168, 24].into_iter().find(|&steps| last - first >= (steps as f64 - 0.5) * HOUR)?;
    let (mut requests, mut time) = (vec![0.0; steps], vec![0.0; steps]);
    let step = |hour: i64| hour.rem_euclid(steps as i64) as usize;
    arrivals.iter().for_each(|arrival| requests[step(hour(arrival))] += 1.0);
    hours.for_each(|hour| time[step(hour)] += covered(hour));
    Some(requests.iter().zip(time).map(|(requests, time)| requests / time.max(0.5)).collect())
}
