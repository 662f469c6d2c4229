//! What one engine step costs on one replica: the gates.
//!
//! A [`Setup`] says what runs where. [`Replica::new`] checks that it fits and works out its
//! coefficients once, so that [`Replica::step`] is cheap enough for a simulator's inner loop.

mod attention;
mod benchmark;
mod ceilings;
mod layout;
mod links;
mod memory;
mod overhead;
mod replica;
mod step;
mod trust;
mod weights;

pub use benchmark::*;
pub use ceilings::*;
pub use layout::*;
pub use memory::*;
pub use replica::*;
pub use step::*;
pub use trust::*;
pub use weights::UNBALANCED_RANKS;
