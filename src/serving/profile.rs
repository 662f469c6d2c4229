//! What the queueing formulas need to know about the lengths of requests.

use itertools::Itertools;

use crate::scenario::{Size, Sizes};
use crate::units::{Share, Tokens};

/// Tail probabilities at which lengths are sampled, as multiples of the share that may miss.
const TAIL: [f64; 7] = [0.1, 0.35, 0.7, 1.0, 1.3, 2.0, 3.5];
/// The points that cover the rest of the distribution.
const BODY: usize = 4;
/// The share of requests beyond which none of the tail's points lies, and the last of the body's.
const TAIL_ENDS: f64 = 0.6;
const BODY_ENDS: f64 = 0.9;
/// The fewest requests that stand for a class in a mix.
const FEWEST_EACH: usize = 64;
/// The requests that stand for a mix of classes.
const MIX_SAMPLE: usize = 16_384;

/// A length that stands for a share of the requests.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Node {
    pub weight: f64,
    pub tokens: f64,
}

/// The lengths of one class of requests, or of a mix.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Profile {
    /// The mean prompt.
    pub input: f64,
    /// The mean prompt tokens that no cache holds.
    pub fresh: f64,
    /// The means of their square and cube.
    pub fresh_moments: [f64; 2],
    /// The mean number of tokens before each fresh token.
    pub attended: f64,
    /// The means of x·y and y², where x is a prompt's fresh tokens and y the pairs they attend.
    pub pair_moments: [f64; 2],
    /// The fresh tokens of the prompt at the target's percentile.
    pub long_prompt: f64,
    /// Fresh tokens, closely spaced among the longest prompts.
    pub prompts: Vec<Node>,
    /// The mean tokens of a reply after its first.
    pub decoded: f64,
    /// Those tokens, closely spaced among the shortest replies, whose TPOT varies most.
    pub replies: Vec<Node>,
    /// The mean of the shorter of two replies, over the mean reply.
    pub overlap: f64,
    /// The mean context of a sequence being decoded.
    pub context: f64,
    /// That context's squared coefficient of variation.
    pub context_scv: f64,
    /// The mean context, while it is decoded, of the request at the target's percentile.
    pub long_context: f64,
    /// The longest request.
    pub longest: Tokens,
}

impl Profile {
    /// The profile of classes that come in these proportions.
    pub fn new(classes: &[(Share, &Sizes)], percentile: Share) -> Self {
        let each = if classes.len() == 1 { usize::MAX } else { MIX_SAMPLE / classes.len() };
        let total: f64 = classes.iter().map(|(share, _)| share.0).sum();
        let requests = classes.iter().flat_map(|(share, sizes)| {
            let sample =
                sizes.sample.iter().step_by(sizes.sample.len().div_ceil(each.max(FEWEST_EACH)));
            let weight = share.0 / total / sample.len() as f64;
            sample.map(move |size| (weight, *size))
        });
        let longest =
            classes.iter().map(|(_, sizes)| sizes.longest()).fold(Tokens(0.0), Tokens::max);
        Self::of(&requests.collect_vec(), 1.0 - percentile.0, longest)
    }

    fn of(requests: &[(f64, Size)], miss: f64, longest: Tokens) -> Self {
        let mean = |of: &dyn Fn(Size) -> f64| -> f64 {
            requests.iter().map(|&(weight, size)| weight * of(size)).sum()
        };
        let sorted = |of: &dyn Fn(Size) -> f64| {
            let nodes = requests.iter().map(|&(weight, size)| Node { weight, tokens: of(size) });
            nodes.sorted_unstable_by(|a, b| a.tokens.total_cmp(&b.tokens)).collect_vec()
        };
        let fresh = |size: Size| f64::from(size.input - size.cached);
        let pairs = |size: Size| fresh(size) * (f64::from(size.cached) + fresh(size) / 2.0);
        let decoded = |size: Size| f64::from(size.output.saturating_sub(1));
        let context = |size: Size| f64::from(size.input) + decoded(size) / 2.0;

        let mut prompts = sorted(&fresh);
        prompts.reverse();
        let mut contexts = sorted(&context);
        contexts.reverse();
        let mut replies = sorted(&decoded);
        replies.retain(|reply| reply.tokens > 0.0);
        let mean_decoded = mean(&decoded);
        let while_decoding = |of: &dyn Fn(Size) -> f64| {
            mean(&|size| decoded(size) * of(size)) / mean_decoded.max(f64::MIN_POSITIVE)
        };
        let mean_context = while_decoding(&context).max(1.0);
        let context_square =
            while_decoding(&|size| context(size).powi(2) + decoded(size).powi(2) / 12.0);
        Self {
            input: mean(&|size| size.input.into()),
            fresh: mean(&fresh),
            fresh_moments: [2, 3].map(|power| mean(&|size| fresh(size).powi(power))),
            attended: mean(&pairs) / mean(&fresh),
            pair_moments: [
                mean(&|size| fresh(size) * pairs(size)),
                mean(&|size| pairs(size).powi(2)),
            ],
            long_prompt: quantile(&prompts, miss),
            prompts: nodes(&prompts, miss),
            decoded: mean_decoded,
            overlap: shorter_of_two(&replies) / mean_decoded.max(f64::MIN_POSITIVE),
            replies: nodes(&replies, miss),
            context: mean_context,
            context_scv: (context_square / mean_context.powi(2) - 1.0).max(0.0),
            long_context: quantile(&contexts, miss),
            longest,
        }
    }
}

/// The length that has this share of the weight before it.
fn quantile(sorted: &[Node], share: f64) -> f64 {
    let mut left = share * sorted.iter().map(|node| node.weight).sum::<f64>();
    let reached = sorted.iter().find(|node| {
        left -= node.weight;
        left < 0.0
    });
    reached.or(sorted.last()).map_or(0.0, |node| node.tokens)
}

/// A few lengths whose weights sum to 1, closely spaced at the start of the list.
fn nodes(sorted: &[Node], miss: f64) -> Vec<Node> {
    if sorted.is_empty() {
        return Vec::new();
    }
    let tail = TAIL
        .iter()
        .map(|multiple| multiple * miss)
        .filter(|&share| share < TAIL_ENDS)
        .collect_vec();
    let start = tail.last().copied().unwrap_or(0.1);
    let body = (1..=BODY).map(|step| start * (BODY_ENDS / start).powf(step as f64 / BODY as f64));
    let shares = tail.iter().copied().chain(body).collect_vec();
    let middles = shares.iter().tuple_windows().map(|(a, b)| (a + b) / 2.0);
    let edges = [0.0].into_iter().chain(middles).chain([1.0]).tuple_windows();
    (shares.iter().zip(edges))
        .map(|(&share, (from, to))| Node { weight: to - from, tokens: quantile(sorted, share) })
        .coalesce(|a, b| match a.tokens == b.tokens {
            true => Ok(Node { weight: a.weight + b.weight, ..a }),
            false => Err((a, b)),
        })
        .collect()
}

/// The mean of the shorter of two independent draws from lengths that rise.
fn shorter_of_two(sorted: &[Node]) -> f64 {
    let mut longer: f64 = sorted.iter().map(|node| node.weight).sum();
    let terms = sorted.iter().map(|node| {
        longer -= node.weight;
        node.tokens * node.weight * (node.weight + 2.0 * longer)
    });
    terms.sum()
}
