//! The cost minimised is a blend of the expected cost and the mean of the worst tail (CVaR).
//!
//! (1 − aversion) × Σ p × cost + aversion × (threshold + Σ p × excess ÷ tail)
//! For each outlook:  excess ≥ cost − threshold

use good_lp::Expression;

use crate::optimize::program::{Program, Row};
use crate::scenario::Scenario;

/// Above any cost that a scenario can state.
const VAST: f64 = 1e13;

/// The blended cost, with each outlook's part in it.
pub(in crate::optimize) struct Blend {
    pub cost: Expression,
    /// The weight in the expected cost, and the row whose price is the weight in the tail.
    pub outlooks: Vec<(f64, Option<Row>)>,
}

pub(in crate::optimize) fn blend(
    program: &mut Program,
    scenario: &Scenario,
    costs: Vec<Expression>,
) -> Blend {
    let aversion = if costs.len() > 1 { scenario.risk.aversion.0 } else { 0.0 };
    let threshold = (aversion > 0.0).then(|| program.var_between(-VAST, VAST));
    let mut blend = Blend {
        cost: threshold.map_or_else(Expression::default, |var| var * aversion),
        outlooks: Vec::new(),
    };
    for (cost, outlook) in costs.into_iter().zip(&scenario.outlooks) {
        let weight = (1.0 - aversion) * outlook.probability.0;
        blend.cost.add_mul(weight, &cost);
        let in_tail = threshold.map(|threshold| {
            let excess = program.var(VAST);
            blend.cost.add_mul(aversion * outlook.probability.0 / scenario.risk.tail.0, excess);
            program.require((cost - threshold).leq(excess))
        });
        blend.outlooks.push((weight, in_tail));
    }
    blend
}
