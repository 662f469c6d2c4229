//! Why a candidate is not on the menu.

use std::sync::Arc;

use super::{Candidate, Miss, Role};
use crate::units::Rate;

/// A candidate that is not on the menu, or not for one class.
#[derive(Debug, Clone)]
pub struct Rejection {
    /// What was tried.
    pub candidate: Arc<Candidate>,
    /// The part of each request that it would handle.
    pub role: Role,
    /// The class that it fails, or `None` for all of them.
    pub class: Option<usize>,
    /// Why.
    pub reason: Reason,
}

/// Why a candidate was rejected.
#[derive(Debug, Clone, derive_more::Display)]
pub enum Reason {
    /// It does not fit, or cannot keep the target.
    #[display("{_0}")]
    Miss(Miss),
    /// Another on the same hardware serves at least as much of every class.
    #[display("it serves no more than {by}")]
    Beaten {
        /// Its own capacity for each class.
        capacity: Vec<Option<Rate>>,
        /// The other.
        by: Arc<Candidate>,
    },
}
