//! The least change that makes a scenario feasible.

use itertools::Itertools;

use super::{Prover, shrink};
use crate::analysis::rules::{Change, Ladder, Rule, without};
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

/// Whether a changed scenario will do; `None` if time ran out first.
type Test<'a> = &'a mut dyn FnMut(&Scenario) -> Option<bool>;

/// Changes that are proven to work, or failing that one that mends the hardest periods.
pub(super) fn find(
    prover: &mut Prover,
    rules: &[Rule],
    suspects: &[Rule],
) -> (Vec<Fix>, Option<Fix>) {
    let scenario = prover.scenario;
    let (mut found, mut lead) = (Vec::new(), None);
    if suspects.is_empty() {
        return (Vec::new(), None);
    }
    // What mends the hardest periods most often mends them all, and is far quicker to find.
    if prover.failing_period().is_some() {
        let guesses = search(scenario, rules, suspects, &mut |it| prover.hardest_periods_work(it));
        lead = guesses.first().map(Loosened::fix);
        for guess in guesses {
            found.extend(guess.confirmed(&mut |changed| prover.works(changed)));
        }
    }
    if found.is_empty() {
        found = search(scenario, rules, suspects, &mut |changed| prover.works(changed));
    }
    let fixes = found.iter().map(Loosened::fix).unique_by(|fix| fix.changes[0].setting.clone());
    (fixes.collect(), lead.filter(|_| found.is_empty()))
}

/// Changes to single rules among the suspects, or failing that one change to several of them all.
fn search<'a>(
    scenario: &'a Scenario,
    rules: &[Rule],
    suspects: &[Rule],
    test: Test,
) -> Vec<Loosened<'a>> {
    // One of each key comes before a second of any.
    let ranked = Rule::families(suspects).flat_map(|family| family.iter().copied().enumerate());
    let singles = ranked.sorted().flat_map(|(_, rule)| match rule {
        Rule::MinVendorCount => vec![Rule::MinVendorShare, rule],
        _ => vec![rule],
    });
    let fixes = singles.take(TRIED).filter_map(|rule| Loosened::of(scenario, &[rule]).least(test));
    let fixes = fixes.take(if suspects.len() > TRIED { 1 } else { OFFERED }).collect_vec();
    if !fixes.is_empty() {
        return fixes;
    }
    let (needed, _) = shrink(rules, |lifted| test(&without(scenario, lifted.iter().copied())));
    Vec::from_iter(Loosened::of(scenario, &needed).least(test).filter(|_| !needed.is_empty()))
}

/// Some rules of a scenario, each somewhere on its ladder.
struct Loosened<'a> {
    scenario: &'a Scenario,
    rules: Vec<Climb>,
}

struct Climb {
    rule: Rule,
    ladder: Ladder,
    /// The highest rung that is proven not to be enough.
    refuted: u64,
    rung: u64,
}

impl<'a> Loosened<'a> {
    /// The rules, lifted.
    fn of(scenario: &'a Scenario, rules: &[Rule]) -> Self {
        let lifted = |&rule: &Rule| {
            let ladder = rule.ladder(scenario);
            Climb { rule, ladder, refuted: 0, rung: ladder.top() }
        };
        Self { scenario, rules: rules.iter().map(lifted).collect() }
    }

    fn changed(&self) -> Scenario {
        let mut changed = self.scenario.clone();
        self.rules.iter().for_each(|it| it.rule.set(&mut changed, it.ladder.at(it.rung)));
        changed
    }

    /// Takes each rule back as far as it can go, if they work where they stand.
    fn least(mut self, test: Test) -> Option<Self> {
        test(&self.changed()).filter(|&works| works)?;
        for place in 0..self.rules.len() {
            let Climb { ladder, refuted: mut short, rung: mut enough, .. } = self.rules[place];
            let mut stride = if short == 0 { ladder.first_stride() } else { 2 + short / 64 };
            // Near the edge a large fleet is hard to settle either way, and a little more will do.
            let mut near_enough = 1;
            // Strides double until one works, and then the gap is halved.
            while enough - short > near_enough {
                let rung = (short + stride).min(short.midpoint(enough));
                self.rules[place].rung = rung;
                match test(&self.changed()) {
                    Some(true) => enough = rung,
                    Some(false) => (short, self.rules[place].refuted) = (rung, rung),
                    None => (short, near_enough) = (rung, (4 * near_enough).max(rung / 16)),
                }
                stride *= 2;
            }
            self.rules[place].rung = enough;
        }
        Some(self)
    }

    /// A guess under a stricter test: as it stands if that works, and otherwise loosened further.
    fn confirmed(mut self, test: Test) -> Option<Self> {
        let verdict = test(&self.changed());
        if verdict == Some(true) {
            return Some(self);
        }
        if let ([only], Some(false)) = (&mut self.rules[..], verdict) {
            only.refuted = only.rung;
        }
        self.rules.iter_mut().for_each(|it| it.rung = it.ladder.top());
        if self.rules.len() > 1 {
            // What was too little beside the others' guesses may do beside more of them.
            self.rules.iter_mut().for_each(|it| it.refuted = 0);
        }
        self.rules.iter().all(|it| it.refuted < it.rung).then(|| self.least(test))?
    }

    fn fix(&self) -> Fix {
        let changed = self.changed();
        Fix {
            changes: self.rules.iter().map(|it| it.rule.change(self.scenario, &changed)).collect(),
            least: self.rules.iter().all(|it| it.refuted + 1 == it.rung),
        }
    }
}
