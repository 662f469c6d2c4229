//! The sizes and timing of requests, and the techniques used to serve them.

use crate::units::{Share, Tokens};

/// Requests that a router can tell apart from the others.
#[derive(Debug, Clone, PartialEq)]
pub struct RequestClass {
    /// Unique in the workload.
    pub name: String,
    /// Its share of the workload's requests.
    pub share: Share,
    /// How long its requests are. Only a measured workload may leave this out.
    pub sizes: Option<Sizes>,
}

/// The lengths of a class's requests.
#[derive(Debug, Clone, PartialEq)]
pub struct Sizes {
    /// The mean prompt.
    pub input: Tokens,
    /// The mean reply; 0 for prefill-only work.
    pub output: Tokens,
}

/// How unevenly requests arrive.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Burst {}

/// The serving techniques that a workload allows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Levers {}
