//! Tail probabilities from a mean and a variance.

use crate::scenario::Burst;

/// The chance that a standard normal variable is above `z` (Page's approximation).
pub(super) fn normal(z: f64) -> f64 {
    1.0 / (1.0 + (z * (1.5976 + 0.070_566 * z * z)).exp())
}

/// The chance that a gamma variable is above `limit` (Wilson and Hilferty's approximation).
pub(super) fn gamma(limit: f64, mean: f64, variance: f64) -> f64 {
    if limit <= 0.0 {
        return 1.0;
    }
    if mean <= 0.0 {
        return 0.0;
    }
    // The approximation fails for the most skewed shapes, which are taken as rare exponentials.
    let scv = variance / (mean * mean);
    if scv > 2.0 {
        let share = 3.0 / (1.0 + scv);
        return share * gamma(limit * share / mean, 1.0, 2.0);
    }
    let ninth = (scv / 9.0).max(1e-12);
    normal(((limit / mean).cbrt() - 1.0 + ninth) / ninth.sqrt())
}

/// The chance that no request arrives in a time in which `expected` do on average, where `scv` is
/// the squared coefficient of variation of the gaps.
pub(super) fn no_arrival(expected: f64, scv: f64) -> f64 {
    if scv >= 1.0 {
        (-2.0 * expected / (1.0 + scv)).exp()
    } else {
        scv * (-expected).exp() + (1.0 - scv) * (1.0 - expected).max(0.0)
    }
}

/// The chance that the next request comes within such a time of the last.
pub(super) fn short_gap(expected: f64, scv: f64) -> f64 {
    if scv < 1.0 {
        return 1.0 - gamma(expected, 1.0, scv);
    }
    let within = |share: f64| share * -(-2.0 * share * expected).exp_m1();
    let short = Burst::short_gaps(scv);
    within(short) + within(1.0 - short)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn tails_match_exact_values() {
        assert_relative_eq!(normal(1.644_854), 0.05, max_relative = 0.01);
        assert_relative_eq!(normal(-1.0), 0.841_345, max_relative = 0.001);
        assert_relative_eq!(gamma(6.0, 2.0, 4.0), (-3.0_f64).exp(), max_relative = 0.05);
        assert_relative_eq!(short_gap(0.1, 1.0), 0.095_163, max_relative = 1e-5);
        assert_relative_eq!(gamma(4.744, 2.0, 2.0), 0.05, max_relative = 0.03);
    }
}
