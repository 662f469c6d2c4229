//! A trace's requests, cut into classes by the length of their prompts.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::input::Problem;
use crate::scenario::{Arrival, RequestClass, Size, Sizes};
use crate::units::{Share, Tokens};

/// The most sizes kept for a class.
const MOST_SAMPLED: usize = 32_768;
/// The most requests from which even cuts are found.
const MOST_SORTED: usize = 200_000;

/// Where the cuts fall.
#[derive(Debug)]
pub(in crate::input) enum Cut {
    /// Into this many, each with the same share of the tokens.
    Into(usize),
    /// After each of these lengths, which rise.
    At(Vec<u32>),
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
pub(super) fn classify(arrivals: &mut [Arrival], cut: &Cut) -> Result<Vec<RequestClass>, Problem> {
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
    let stride = arrivals.len().div_ceil(MOST_SORTED);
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
