//! The cash paid keeps within the budgets, in every outlook.

use super::{Judge, Verdict, exceeds, require};
use crate::plan::{Pricing, months_of, rentals};
use crate::units::Usd;

pub(super) fn check_monthly(judge: &Judge) -> Verdict {
    let Some(budget) = judge.scenario.constraints.monthly_budget else { return Ok(()) };
    let pricing = Pricing::new(judge.scenario);
    for (outlook, month, periods) in months_of(judge.plan) {
        let mut cash: Usd =
            judge.rates(periods[0].when).iter().map(|each| each.reserved_cash).sum();
        for rented in rentals(judge.scenario, periods) {
            let (on_demand, spot) = rented.cost(pricing, outlook, month);
            cash += on_demand + spot;
        }
        require!(
            !exceeds(cash.0, budget.0),
            MonthlyBudget,
            "month {} of outlook {} pays ${:.2}",
            month.0,
            judge.scenario.outlooks[outlook].name,
            cash.0
        );
    }
    Ok(())
}

pub(super) fn check_upfront(judge: &Judge) -> Verdict {
    let Some(budget) = judge.scenario.constraints.upfront_budget else { return Ok(()) };
    for (outlook, contracts) in judge.scenario.outlooks.iter().zip(&judge.contracts) {
        let cash: Usd =
            contracts.iter().map(|each| each.cost.upfront * f64::from(each.nodes)).sum();
        require!(
            !exceeds(cash.0, budget.0),
            UpfrontBudget,
            "outlook {} pays ${:.2} up front",
            outlook.name,
            cash.0
        );
    }
    Ok(())
}
