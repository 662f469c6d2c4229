//! From a relaxation to whole numbers, by tightening bounds and solving again.
//!
//! HiGHS's own search takes a second or more on a period, and a plan has thousands. These steps
//! take milliseconds. They only ever propose bounds: the program's rows judge every step, so a new
//! rule needs no change here.

mod dive;
mod knapsack;
mod replicas;

pub(super) use dive::{dive, round_up};
pub(super) use replicas::{Room, settle};
