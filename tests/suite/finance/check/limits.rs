//! Shares, power and budgets.

use super::*;

#[test]
fn shares_are_of_work_unless_asked_otherwise() {
    under("max_vendor_share: 50%")
        .rejects(Requirement::MaxVendorShare, |it| it.shift_load_north(0.01));
    under("max_provider_share: 50%")
        .rejects(Requirement::MaxProviderShare, |it| it.shift_load_north(-0.01));
    assert!(under("max_vendor_share: 50%").with(Exhibit::rent_east).broken().is_empty());
    under("max_vendor_share: 50%, shares_of: gpus")
        .rejects(Requirement::MaxVendorShare, Exhibit::rent_east);
    // North is $20 of every $30, although half of that is paid up front.
    under("max_vendor_share: 66.7%, shares_of: spend").rejects(Requirement::MaxVendorShare, |it| {
        it.case.scenario.constraints.max_vendor_share = Some(Share(0.666));
    });
    under("min_vendors: { count: 2, share: 40% }")
        .with(|it| it.shift_load_north(2.0))
        .rejects(Requirement::MinVendors, |it| it.shift_load_north(0.01));
    under("max_providers: 2").rejects(Requirement::MaxProviders, Exhibit::rent_east);
}

#[test]
fn power_is_limited() {
    under("max_power: 20kW").rejects(Requirement::MaxPower, |it| it.peak().nodes[0].spot = 1);
    under("max_liquid_cooled_power: 0kW")
        .rejects(Requirement::MaxLiquidCooledPower, Exhibit::rent_east);
}

#[test]
fn budgets_keep_upfront_and_monthly_cash_apart() {
    // Half of north's $20 an hour recurs, and south is $10.
    under("monthly_budget: $14600").rejects(Requirement::MonthlyBudget, Exhibit::rent_east);
    under("upfront_budget: $14600").rejects(Requirement::UpfrontBudget, |it| {
        it.plan.commitments[0].nodes = 2;
        it.plan.periods.iter_mut().for_each(|period| period.nodes[0].reserved = 2);
    });
}
