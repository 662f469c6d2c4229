//! How unevenly requests arrive, and the techniques that may serve them.

use super::Keys;
use crate::input::{Context, Key, ShortOrMap};
use crate::scenario::{Burst, Disaggregation, Levers, Speculation};
use crate::units::significant;

/// The written burst; or else the trace's `timing`; or else the usual one.
pub(super) fn burst(
    keys: &Keys,
    timing: Option<Burst>,
    at: &Key,
    cx: &mut Context,
) -> Option<Burst> {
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
    cx.require(&at.field("gap_spread"), gap_spread <= 5.0, "gap_spread is at most 500%")?;
    Some(Burst::Random { peak, gap_spread })
}

pub(super) fn levers(keys: &Keys, at: &Key, cx: &mut Context) -> Option<Levers> {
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
            cx.require(&key, map.kv_transfer.0 > 0.0, "kv_transfer is above zero, like 25GB/s")?;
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
