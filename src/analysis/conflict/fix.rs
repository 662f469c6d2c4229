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

/// Changes that are proven to work.
pub(super) fn find(prover: &mut Prover, rules: &[Rule], suspects: &[Rule]) -> Vec<Fix> {
    let scenario = prover.scenario;
    if suspects.is_empty() {
        return Vec::new();
    }
    // What mends the hardest periods most often mends them all, and is far quicker to find.
    if prover.failing_period().is_some() {
        let found = search(scenario, rules, suspects, &mut |each| Some(!prover.is_refuted(each)));
        let proven = found.into_iter().filter(|(_, changed)| prover.works(changed) == Some(true));
        let fixes = proven.map(|(fix, _)| fix).collect_vec();
        if !fixes.is_empty() {
            return fixes;
        }
    }
    let found = search(scenario, rules, suspects, &mut |changed| prover.works(changed));
    found.into_iter().map(|(fix, _)| fix).collect()
}

/// Whether a changed scenario will do; `None` if time ran out first.
type Test<'a> = &'a mut dyn FnMut(&Scenario) -> Option<bool>;

/// Changes to single rules among the suspects, or failing that one change to several of them all.
fn search(
    scenario: &Scenario,
    rules: &[Rule],
    suspects: &[Rule],
    test: Test,
) -> Vec<(Fix, Scenario)> {
    // One of each key comes before a second of any.
    let ranked = Rule::families(suspects).flat_map(|family| family.iter().copied().enumerate());
    let singles = ranked.sorted().flat_map(|(_, rule)| match rule {
        Rule::MinVendorCount => vec![Rule::MinVendorShare, rule],
        _ => vec![rule],
    });
    let fixes = singles.take(TRIED).filter_map(|rule| loosen(scenario, &[rule], test));
    let fixes = fixes.unique_by(|(fix, _)| fix.changes[0].setting.clone());
    let fixes = fixes.take(OFFERED).collect_vec();
    if !fixes.is_empty() {
        return fixes;
    }
    let (needed, _) = shrink(rules, |lifted| test(&without(scenario, lifted.iter().copied())));
    loosen(scenario, &needed, test).into_iter().filter(|_| !needed.is_empty()).collect()
}

/// Lifts the rules, and then takes each back as far as it can go.
fn loosen(scenario: &Scenario, rules: &[Rule], test: Test) -> Option<(Fix, Scenario)> {
    let mut changed = without(scenario, rules.iter().copied());
    test(&changed).filter(|&works| works)?;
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
            match test(&at(rung)) {
                Some(true) => enough = rung,
                verdict => (short, refuted) = (rung, verdict.is_some()),
            }
        }
        changed = at(enough);
        levels.push(ladder.at(enough));
        least &= refuted;
    }
    let changes = rules.iter().map(|rule| rule.change(scenario, &changed));
    Some((Fix { changes: changes.collect(), least }, changed))
}
