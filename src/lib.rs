//! Plans the cheapest GPU fleet that serves a set of language-model workloads.
//!
//! Data flows one way, and each module imports only from those listed before it.

pub mod units;

pub mod catalog;

pub mod scenario;

pub mod input;

pub mod roofline;

pub mod serving;

pub mod plan;

pub mod optimize;

pub mod simulate;

pub mod analysis;

pub mod report;

pub mod cli;
