//! The variables of the MILP. Its rows are in `constraints`.

mod fleet;
mod given;
mod horizon;
mod orders;
mod period;

pub(super) use fleet::{Fleet, Routes};
pub(super) use given::Given;
pub(super) use horizon::{Block, Form, Group, HorizonModel};
pub(super) use orders::{OrderModel, Orders, Steady};
pub(super) use period::{LaneVars, PeriodModel, PoolVars, Rerouted, Shortlist};
