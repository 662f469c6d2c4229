//! The cash paid keeps within the budgets, in every outlook.

use super::{Judge, Verdict, exceeds, require};
use crate::plan::rent;
use crate::units::Usd;

pub(super) fn check_monthly(judge: &Judge) -> Verdict {
    let Some(budget) = judge.scenario.constraints.monthly_budget else { return Ok(()) };
    for (when, periods) in judge.plan.months() {
        let recurring: Usd = judge.rates(when).iter().map(|each| each.reserved_cash).sum();
        let cash = recurring + rent(judge.scenario, periods);
        require!(
            !exceeds(cash.0, budget.0),
            MonthlyBudget,
            "month {} of outlook {} pays ${:.2}",
            when.month.0,
            judge.scenario.outlooks[when.outlook].name,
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
