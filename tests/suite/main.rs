//! The integration tests, in one binary so that HiGHS is linked once.

mod commands;
mod engine;
mod explain;
mod finance;
mod input;
mod optimizer;
mod serving;
