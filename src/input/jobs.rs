//! The scenario's `jobs`.
