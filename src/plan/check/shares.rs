//! No vendor or provider has too much, and enough of them have enough.

use itertools::Itertools;

use super::{Groups, Judge, Verdict, exceeds, require};
use crate::plan::{Period, amounts_by_offer};
use crate::units::Share;

pub(super) fn check_period(judge: &Judge, period: &Period) -> Verdict {
    let constraints = &judge.scenario.constraints;
    let above = |groups: &Groups, limit: Option<Share>| {
        let Share(limit) = limit?;
        let (sums, total) = sums(judge, groups, period);
        let (group, sum) = sums.iter().find_position(|&&sum| exceeds(sum, total * limit))?;
        Some(format!("{} has {:.4}%", groups.names[group], 100.0 * sum / total))
    };
    let vendor = above(&judge.vendors, constraints.max_vendor_share);
    require!(vendor.is_none(), MaxVendorShare, "{}", vendor.unwrap_or_default());
    let provider = above(&judge.providers, constraints.max_provider_share);
    require!(provider.is_none(), MaxProviderShare, "{}", provider.unwrap_or_default());
    Ok(())
}

pub(super) fn check_min_vendors(judge: &Judge) -> Verdict {
    let Some(rule) = judge.scenario.constraints.min_vendors else { return Ok(()) };
    let mut always = vec![true; judge.vendors.names.len()];
    for period in &judge.plan.periods {
        let (sums, total) = sums(judge, &judge.vendors, period);
        for (always, sum) in always.iter_mut().zip(sums) {
            *always &= !exceeds(total * rule.share.0, sum);
        }
    }
    let count = always.iter().filter(|&&always| always).count();
    require!(count >= rule.count as usize, MinVendors, "{count} keep their share in every period");
    Ok(())
}

pub(super) fn check_max_providers(judge: &Judge) -> Verdict {
    let Some(limit) = judge.scenario.constraints.max_providers else { return Ok(()) };
    let nodes = judge.plan.periods.iter().flat_map(|period| &period.nodes);
    let held = nodes.filter(|held| held.count() > 0);
    let count = held.map(|held| judge.providers.of_offer[held.offer]).unique().count();
    require!(count <= limit as usize, MaxProviders, "nodes come from {count}");
    Ok(())
}

/// Each group's amount, and the total.
fn sums(judge: &Judge, groups: &Groups, period: &Period) -> (Vec<f64>, f64) {
    let (rates, basis) = (judge.rates(period.when), judge.scenario.constraints.shares_of);
    let amounts = amounts_by_offer(judge.scenario, judge.menu, rates, period, basis);
    (groups.sums(&amounts), amounts.iter().sum())
}
