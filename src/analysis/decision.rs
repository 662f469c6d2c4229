//! A plan with the figures that a decision needs.
