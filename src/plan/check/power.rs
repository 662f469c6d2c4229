//! The nodes held draw no more than the site can give.

use super::{Judge, Verdict, exceeds, require};
use crate::plan::Period;
use crate::units::Watts;

pub(super) fn check(judge: &Judge, period: &Period) -> Verdict {
    let (mut all, mut liquid_cooled) = (Watts(0.0), Watts(0.0));
    for held in &period.nodes {
        let offer = &judge.scenario.offers[held.offer];
        let draw = offer.node_power * held.count() as f64;
        all += draw;
        if offer.liquid_cooled {
            liquid_cooled += draw;
        }
    }
    let constraints = &judge.scenario.constraints;
    let within = |draw: Watts, limit: Option<Watts>| limit.is_none_or(|at| !exceeds(draw.0, at.0));
    require!(within(all, constraints.max_power), MaxPower, "the nodes draw {:.0} W", all.0);
    require!(
        within(liquid_cooled, constraints.max_liquid_cooled_power),
        MaxLiquidCooledPower,
        "liquid-cooled nodes draw {:.0} W",
        liquid_cooled.0
    );
    Ok(())
}
