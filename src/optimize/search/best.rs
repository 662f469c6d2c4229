//! The best checked plan so far, and the best bound.

use crate::optimize::assemble::Draft;
use crate::optimize::problem::Problem;
use crate::optimize::{Error, Options, Progress, Solved};
use crate::plan::{self, Plan, Violation};
use crate::units::{Share, Usd};

pub(super) struct Best<'a> {
    problem: &'a Problem<'a>,
    options: &'a Options,
    /// The plan, with its total.
    plan: Option<(Usd, Plan)>,
    /// The cheapest draft that passed the check, with its total. A candidate may be cheaper.
    pub draft: Option<(Usd, Draft<'a>)>,
    /// The total of the cheapest plan that the caller gave.
    candidate: Usd,
    bound: Usd,
}

impl<'a> Best<'a> {
    pub fn new(problem: &'a Problem<'a>, options: &'a Options) -> Self {
        let mut best = Self {
            problem,
            options,
            plan: None,
            draft: None,
            candidate: Usd(f64::INFINITY),
            bound: Usd(f64::NEG_INFINITY),
        };
        for plan in &options.candidates {
            let fixed = options.commitments.as_ref();
            if fixed.is_none_or(|fixed| *fixed == plan.commitments)
                && plan::check(problem.scenario, problem.menu, plan).is_ok()
            {
                best.keep(plan::total(problem.scenario, plan), plan.clone());
            }
        }
        best.candidate = best.plan.as_ref().map_or(best.candidate, |&(total, _)| total);
        best
    }

    /// Keeps a draft if it is the cheapest yet. Fails if it is, and breaks a rule.
    pub fn offer(&mut self, draft: Draft<'a>) -> Result<(), Vec<Violation>> {
        let Problem { scenario, menu, .. } = *self.problem;
        let mut plan = draft.outline(self.problem);
        let total = plan::total(scenario, &plan);
        if self.draft.as_ref().is_none_or(|&(best, _)| total < best) {
            draft.place(self.problem, &mut plan);
            plan::check(scenario, menu, &plan)?;
            self.keep(total, plan);
            self.draft = Some((total, draft));
        }
        Ok(())
    }

    /// The draft, and the most that a simpler one may cost: no more than keeps a proven gap within
    /// the one asked for, or than that gap again if it was not reached, or than any candidate.
    pub fn room_to_simplify(&self) -> Option<(Draft<'a>, Usd)> {
        let (total, draft) = self.draft.clone()?;
        let (existing, gap) = (self.problem.pricing.existing_total(), self.options.gap.0);
        let within_gap = existing + self.least_new_cost() / (1.0 - gap * 0.999);
        let ceiling = if self.is_good_enough() {
            within_gap.max(total)
        } else {
            total + (total - existing) * gap
        };
        (total <= self.candidate).then_some((draft, ceiling.min(self.candidate)))
    }

    /// Takes a draft in place of the cheapest, if it keeps the rules.
    pub fn prefer(&mut self, draft: Draft<'a>) {
        let before = (self.draft.take(), self.plan.take());
        if self.offer(draft).is_err() {
            (self.draft, self.plan) = before;
        }
    }

    pub fn least_new_cost(&self) -> Usd {
        (self.bound - self.problem.pricing.existing_total()).max(Usd(0.0))
    }

    pub fn has_plan(&self) -> bool {
        self.plan.is_some()
    }

    pub fn total(&self) -> Option<Usd> {
        self.plan.as_ref().map(|&(total, _)| total)
    }

    pub fn bound(&self) -> Usd {
        self.bound
    }

    /// Keeps a checked plan if it is the cheapest yet.
    pub fn keep(&mut self, total: Usd, plan: Plan) {
        if self.plan.as_ref().is_none_or(|&(best, _)| total <= best) {
            self.plan = Some((total, plan));
        }
    }

    /// Records that what is new costs at least this many dollars.
    pub fn prove(&mut self, new_cost: f64) {
        self.prove_total(Usd(new_cost) + self.problem.pricing.existing_total());
    }

    pub fn prove_total(&mut self, total: Usd) {
        self.bound = self.bound.max(total);
    }

    fn so_far(&self) -> Option<Solved> {
        let empty = Plan { commitments: Vec::new(), periods: Vec::new() };
        self.plan.as_ref().map(|&(total, _)| {
            Solved::priced(self.problem.scenario, empty, total, self.bound, self.options.gap)
        })
    }

    pub fn gap(&self) -> Share {
        self.so_far().map_or(Share(1.0), |solved| solved.gap)
    }

    pub fn is_good_enough(&self) -> bool {
        self.so_far().is_some_and(|solved| solved.optimal)
    }

    pub fn report(&self, stage: &'static str) {
        let solved = self.so_far();
        let (cost, gap) = solved.map(|solved| (solved.total, solved.gap)).unzip();
        (self.options.progress)(Progress { stage, cost, gap });
    }

    pub fn into_solved(self) -> Result<Solved, Error> {
        let (total, plan) = self.plan.ok_or(Error::TimeLimit)?;
        let solved =
            Solved::priced(self.problem.scenario, plan, total, self.bound, self.options.gap);
        Ok(Solved { cut_short: self.problem.clock.rang(), ..solved })
    }
}
