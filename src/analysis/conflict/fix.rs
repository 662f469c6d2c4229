//! The least change that makes a scenario feasible.

use itertools::Itertools;

use super::{Prover, shrink};
use crate::analysis::rules::{Change, Rule, without};
use crate::scenario::Scenario;

/// Changes that together are proven to give a plan.
#[derive(Debug, Clone, PartialEq)]
pub struct Fix {
    /// Most often, one.
    pub changes: Vec<Change>,
    /// Whether the next round value short of each is proven not to be enough.
    pub least: bool,
}

/// The most rules tried on their own, and the most fixes offered.
const TRIED: usize = 8;
const OFFERED: usize = 4;

/// Changes to single rules among the suspects, or failing that one change to several of all.
pub(super) fn find(prover: &mut Prover, rules: &[Rule], suspects: &[Rule]) -> Vec<Fix> {
    if suspects.is_empty() {
        return Vec::new();
    }
    // One of each key comes before a second of any.
    let ranked = Rule::families(suspects).flat_map(|family| family.iter().copied().enumerate());
    let singles = ranked.sorted().flat_map(|(_, rule)| match rule {
        Rule::MinVendorCount => vec![Rule::MinVendorShare, rule],
        _ => vec![rule],
    });
    let fixes = singles.take(TRIED).filter_map(|rule| loosen(prover, &[rule]));
    let fixes = fixes.unique_by(|fix| fix.changes[0].setting.clone()).take(OFFERED).collect_vec();
    if !fixes.is_empty() {
        return fixes;
    }
    let scenario = prover.scenario;
    let mut works = |lifted: &[Rule]| prover.works(&without(scenario, lifted.iter().copied()));
    let (needed, _) = shrink(rules, &mut works);
    loosen(prover, &needed).into_iter().filter(|fix| !fix.changes.is_empty()).collect()
}

/// Lifts the rules, and then takes each back as far as it can go.
fn loosen(prover: &mut Prover, rules: &[Rule]) -> Option<Fix> {
    let scenario = prover.scenario;
    let mut changed = without(scenario, rules.iter().copied());
    prover.works(&changed).filter(|&works| works)?;
    let (mut least, mut levels) = (true, Vec::new());
    for (place, &rule) in rules.iter().enumerate() {
        let ladder = rule.ladder(scenario);
        let at = |rung| -> Scenario {
            let mut changed = without(scenario, rules[place + 1..].iter().copied());
            let settled = rules.iter().zip(levels.iter().copied().chain([ladder.at(rung)]));
            settled.for_each(|(rule, level)| rule.set(&mut changed, level));
            changed
        };
        // Strides double until one works, and then the gap is halved.
        let (mut short, mut enough, mut refuted) = (0, ladder.top(), true);
        while enough - short > 1 {
            let rung = (short * 2).max(ladder.first_stride()).min(short.midpoint(enough));
            match prover.works(&at(rung)) {
                Some(true) => enough = rung,
                verdict => (short, refuted) = (rung, verdict.is_some()),
            }
        }
        changed = at(enough);
        levels.push(ladder.at(enough));
        least &= refuted;
    }
    let changes = rules.iter().map(|rule| rule.change(scenario, &changed));
    Some(Fix { changes: changes.collect(), least })
}
