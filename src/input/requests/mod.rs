//! A workload's requests, bursts and serving techniques.

mod keys;

use itertools::Itertools;
pub(super) use keys::{
    BurstInput, DisaggregatedInput, PrefixCacheInput, RequestsInput, SpeculativeInput,
};
use keys::{ClassKeys, RequestsKeys};

use super::limits::TRACE_CLASSES;
use super::trace::{self, Cut, Hits};
use super::{Context, Key, Name, OneOrList, Problem, ShortOrMap, limits};
use crate::scenario::{Burst, Disaggregation, Levers, RequestClass, Sizes, Speculation, Spread};
use crate::units::{Rate, Share, Tokens, significant};

/// The keys of one workload that are read here, and what they depend on.
pub(super) struct Keys<'a> {
    pub requests: Option<&'a RequestsInput>,
    pub burst: Option<&'a BurstInput>,
    pub prefix_cache: Option<&'a PrefixCacheInput>,
    pub speculative: Option<&'a SpeculativeInput>,
    pub disaggregated: Option<&'a DisaggregatedInput>,
    pub mig: Option<bool>,
    /// The workload's `max_context`.
    pub max_context: Option<Tokens>,
    /// The longest sequence that the model declares.
    pub model_context: Option<Tokens>,
    /// Whether the workload has a model, so that its capacity is predicted.
    pub predicted: bool,
    /// Whether it has a latency target. Without one, bursts only wait their turn.
    pub has_target: bool,
}

/// What those keys say.
pub(super) struct Resolved {
    pub classes: Vec<RequestClass>,
    pub burst: Burst,
    pub levers: Levers,
    /// The mean rate of a trace's busiest hour.
    pub trace_rate: Option<Rate>,
    /// A trace's requests in each hour of the day or week, if it covers a day.
    pub trace_shape: Option<Vec<f64>>,
}

/// Reads the keys of the workload at `at`.
pub(super) fn resolve(keys: &Keys, at: &Key, cx: &mut Context) -> Option<Resolved> {
    if !keys.predicted {
        let written = [
            ("burst", keys.burst.is_some()),
            ("prefix_cache", keys.prefix_cache.is_some()),
            ("speculative", keys.speculative.is_some()),
            ("disaggregated", keys.disaggregated.is_some()),
            ("mig", keys.mig.is_some()),
        ];
        for (name, _) in written.into_iter().filter(|(_, written)| *written) {
            let problem = Problem::new(format!("{name} has no effect on measured capacities"));
            cx.report(&at.field(name), problem.help("a model to predict from, or leave it out"));
        }
    }
    let levers = levers(keys, at, cx);
    let requests = at.field("requests");
    let (classes, trace) = match keys.requests {
        Some(OneOrList::One(one @ RequestsKeys { trace: Some(name), .. })) => {
            let trace = read_trace(keys, one, name, &requests, cx)?;
            (trace.classes.clone(), Some(trace))
        }
        Some(OneOrList::One(one)) => (vec![single(keys, one, &requests, cx)?], None),
        Some(OneOrList::List(list)) => (listed(keys, list, &requests, cx)?, None),
        None if keys.predicted => return cx.refuse(&requests, no_sizes()),
        None => (vec![RequestClass { name: "all".into(), share: Share(1.0), sizes: None }], None),
    };
    if trace.is_none() && matches!(keys.prefix_cache, Some(PrefixCacheInput::Trace)) {
        let problem = Problem::new("there is no trace to find prefix-cache hits in");
        cx.report(&at.field("prefix_cache"), problem.help("a hit rate, such as 40%"));
    }
    let sizes = classes.iter().filter_map(|class| class.sizes.as_ref());
    if let Some(longest) = sizes.map(Sizes::longest).chain(keys.max_context).reduce(Tokens::max)
        && let Some(declared) = keys.model_context.filter(|declared| longest > *declared)
    {
        cx.assume(format!(
            "Requests of up to {longest} tokens are served by a model that declares {declared}, \
             which takes its context to have been extended."
        ));
    }
    let timing = trace.as_ref().and_then(|trace| trace.timing.clone());
    let burst = burst(keys, timing.map(Burst::Trace), &at.field("burst"), cx);
    let (trace_rate, trace_shape) = trace.map_or((None, None), |trace| (trace.rate, trace.shape));
    Some(Resolved { classes, burst: burst?, levers: levers?, trace_rate, trace_shape })
}

fn no_sizes() -> Problem {
    Problem::new("the lengths of requests are missing")
        .help("two of input_tokens, output_tokens and prefill_decode_ratio, or a trace")
}

fn single(keys: &Keys, one: &RequestsKeys, at: &Key, cx: &mut Context) -> Option<RequestClass> {
    let for_traces = [
        ("classes", one.classes.is_some()),
        ("split_at", one.split_at.is_some()),
        ("time_unit", one.time_unit.is_some()),
    ];
    for (name, written) in for_traces {
        cx.require(&at.field(name), !written, &format!("{name} applies only to a trace"));
    }
    let all = ClassKeys {
        name: Name("all".into()),
        share: Share(1.0),
        input_tokens: one.input_tokens,
        output_tokens: one.output_tokens,
        prefill_decode_ratio: one.prefill_decode_ratio,
        spread: one.spread.clone(),
    };
    class(keys, &all, at, cx)
}

fn listed(
    keys: &Keys,
    list: &[ClassKeys],
    at: &Key,
    cx: &mut Context,
) -> Option<Vec<RequestClass>> {
    let counts = format!("a workload has from 1 to {} classes", limits::CLASSES);
    cx.require(at, (1..=limits::CLASSES).contains(&list.len()), &counts)?;
    for (place, again) in list.iter().enumerate().duplicates_by(|(_, class)| &class.name) {
        let cause = format!("two classes are named {:?}", again.name.0);
        cx.report(&at.item(place).field("name"), Problem::new(cause));
    }
    let total: Share = list.iter().map(|class| class.share).sum();
    // Three shares of 33.3% are meant as a whole.
    if (total.0 - 1.0).abs() > 0.0011 {
        cx.report(at, Problem::new(format!("the classes' shares sum to {total}, not 100%")));
    }
    let classes = list.iter().enumerate().map(|(place, each)| {
        let class = class(keys, each, &at.item(place), cx)?;
        Some(RequestClass { share: Share(class.share / total), ..class })
    });
    classes.collect_vec().into_iter().collect()
}

fn class(keys: &Keys, class: &ClassKeys, at: &Key, cx: &mut Context) -> Option<RequestClass> {
    let sizes = match (class.input_tokens, class.output_tokens, class.prefill_decode_ratio) {
        (None, None, None) if !keys.predicted => None,
        (Some(input), Some(output), None) => Some((input, output)),
        (None, Some(output), Some(ratio)) => Some((output * ratio.0, output)),
        (Some(input), None, Some(ratio)) => Some((input, input / ratio.0)),
        (Some(input), Some(output), Some(ratio)) => {
            let agree = (input / output / ratio.0 - 1.0).abs() < 0.01;
            let cause = "it disagrees with input_tokens and output_tokens; give two of the three";
            cx.require(&at.field("prefill_decode_ratio"), agree, cause)?;
            Some((input, output))
        }
        _ => return cx.refuse(at, no_sizes()),
    };
    let no_effect = "spread has no effect on measured capacities";
    cx.require(&at.field("spread"), keys.predicted || class.spread.is_none(), no_effect);
    let sizes = match sizes {
        Some((input, output)) => Some(self::sizes(keys, class, input, output, at, cx)?),
        None => None,
    };
    Some(RequestClass { name: class.name.0.clone(), share: class.share, sizes })
}

fn sizes(
    keys: &Keys,
    class: &ClassKeys,
    input: Tokens,
    output: Tokens,
    at: &Key,
    cx: &mut Context,
) -> Option<Sizes> {
    let lengths = Tokens(1.0)..=Sizes::LONGEST;
    let (prompts, replies) = (at.field("input_tokens"), at.field("output_tokens"));
    let range = format!("from 1 to {} tokens", Sizes::LONGEST);
    let prompt = cx.require(&prompts, lengths.contains(&input), &format!("a prompt has {range}"));
    let reply_fits = output == Tokens(0.0) || lengths.contains(&output);
    prompt.and(cx.require(&replies, reply_fits, &format!("a reply has {range}, or 0")))?;
    if keys.max_context.is_some_and(|limit| input + output > limit) {
        let cause = format!("a request of {} tokens is longer than max_context", input + output);
        return cx.refuse(at, Problem::new(cause).help("a larger max_context"));
    }
    let usual = Spread::default();
    let spread = match &class.spread {
        _ if !keys.predicted => Spread::NONE,
        None => {
            cx.assume(format!(
                "Prompt and reply lengths are log-normal, with a standard deviation of {} of the \
                 mean (requests.spread). Real traffic often varies more; a trace gives its own.",
                Share(usual.input)
            ));
            usual
        }
        Some(ShortOrMap::Short(both)) => Spread { input: both.0, output: both.0 },
        Some(ShortOrMap::Map(each)) => Spread {
            input: each.input.map_or(usual.input, |spread| spread.0),
            output: each.output.map_or(usual.output, |spread| spread.0),
        },
    };
    cx.require(&at.field("spread"), spread.input.max(spread.output) <= 3.0, "it is at most 300%")?;
    let limit = keys.max_context.or(keys.model_context.filter(|&limit| input + output <= limit));
    Some(Sizes::around(input, output, spread, limit).with_hit_rate(hit_rate(keys)))
}

fn hit_rate(keys: &Keys) -> Share {
    match keys.prefix_cache {
        Some(PrefixCacheInput::Rate(rate)) => *rate,
        _ => Share(0.0),
    }
}

fn read_trace(
    keys: &Keys,
    one: &RequestsKeys,
    name: &str,
    at: &Key,
    cx: &mut Context,
) -> Option<trace::Summary> {
    let for_means = [
        ("input_tokens", one.input_tokens.is_some()),
        ("output_tokens", one.output_tokens.is_some()),
        ("prefill_decode_ratio", one.prefill_decode_ratio.is_some()),
        ("spread", one.spread.is_some()),
    ];
    for (key, written) in for_means {
        cx.require(&at.field(key), !written, "the trace gives the lengths; leave this out");
    }
    let counts = format!("a trace is cut into from 1 to {TRACE_CLASSES} classes");
    let cut = match (one.classes, &one.split_at) {
        (Some(_), Some(_)) => {
            return cx.refuse(at, Problem::new("give classes or split_at, not both"));
        }
        (count, None) => {
            let count = count.unwrap_or(1);
            cx.require(&at.field("classes"), (1..=TRACE_CLASSES).contains(&count), &counts)?;
            Cut::Into(count)
        }
        (None, Some(lengths)) => {
            let lengths =
                lengths.as_slice().iter().map(|length| length.min(Sizes::LONGEST).0 as u32);
            let lengths = lengths.sorted().dedup().collect_vec();
            cx.require(&at.field("split_at"), lengths.len() < TRACE_CLASSES, &counts)?;
            Cut::At(lengths)
        }
    };
    let unit_is_a_time = one.time_unit.is_none_or(|unit| unit.0 > 0.0);
    cx.require(&at.field("time_unit"), unit_is_a_time, "it is above 0, like 1ms")?;
    let hits = match keys.prefix_cache {
        Some(PrefixCacheInput::Trace) => Hits::FromHashes,
        _ => Hits::Rate(hit_rate(keys)),
    };
    let options =
        trace::Options { time_unit: one.time_unit, cut, hits, max_context: keys.max_context };
    let at = at.field("trace");
    let path = cx.file(&at, name, limits::TABLE_BYTES)?;
    let summary = cx.remember(format!("trace {name} {options:?}"), || trace::read(&path, &options));
    let summary = cx.check(&at, summary)?;
    cx.assume(format!("The trace {name} {}", summary.notes.join(" ")));
    Some(summary)
}

fn burst(keys: &Keys, timing: Option<Burst>, at: &Key, cx: &mut Context) -> Option<Burst> {
    if !keys.predicted || !keys.has_target {
        let cause = "burst has no effect on work with no latency target";
        cx.require(at, !keys.predicted || keys.burst.is_none(), cause)?;
        return Some(Burst::NONE);
    }
    let (peak, gap_spread) = match (keys.burst, timing) {
        (None, Some(timing)) => return Some(timing),
        (None, None) => {
            cx.assume(format!(
                "Requests arrive at random, and latency targets hold through the busiest minutes \
                 of an hour, at {} times its mean rate (burst).",
                significant(Burst::USUAL_PEAK, 3)
            ));
            (None, None)
        }
        (Some(ShortOrMap::Short(peak)), _) => (Some(*peak), None),
        (Some(ShortOrMap::Map(burst)), _) => (burst.peak, burst.gap_spread),
    };
    let peak = peak.map_or(Burst::USUAL_PEAK, |peak| peak.0);
    let gap_spread = gap_spread.map_or(1.0, |spread| spread.0);
    let peaks = "the busiest minutes run at from 1x to 100x the mean rate, like 1.3x";
    cx.require(at, (1.0..=100.0).contains(&peak), peaks)?;
    cx.require(&at.field("gap_spread"), gap_spread <= 5.0, "it is at most 500%")?;
    Some(Burst::Random { peak, gap_spread })
}

fn levers(keys: &Keys, at: &Key, cx: &mut Context) -> Option<Levers> {
    let disaggregated = match keys.disaggregated {
        None | Some(ShortOrMap::Short(false)) => None,
        Some(ShortOrMap::Short(true)) => {
            let usual = Disaggregation::default();
            cx.assume(format!(
                "Each GPU of a prefill replica sends KV caches at {} (disaggregated.kv_transfer).",
                usual.kv_transfer
            ));
            Some(usual)
        }
        Some(ShortOrMap::Map(map)) => {
            let key = at.field("disaggregated").field("kv_transfer");
            cx.require(&key, map.kv_transfer.0 > 0.0, "it is above 0, like 25GB/s")?;
            Some(Disaggregation { kv_transfer: map.kv_transfer })
        }
    };
    let speculative = keys
        .speculative
        .map(|keys| Speculation { draft_tokens: keys.draft_tokens, acceptance: keys.acceptance });
    let is_usual = speculative.is_none_or(|each| (1..=16).contains(&each.draft_tokens));
    let key = at.field("speculative").field("draft_tokens");
    cx.require(&key, is_usual, "a draft has from 1 to 16 tokens")?;
    Some(Levers { disaggregated, speculative, mig: keys.mig.unwrap_or(false) })
}
