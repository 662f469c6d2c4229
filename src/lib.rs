//! Plans the cheapest GPU fleet that serves a set of language-model workloads.
//!
//! [`input`] reads a [`Scenario`](scenario::Scenario), a [`Menu`](serving::Menu) lists every way to
//! run its workloads, and [`optimize`](optimize::optimize) chooses among them:
//!
//! ```
//! use fleetmix::optimize::{Options, optimize};
//! use fleetmix::serving::Menu;
//!
//! let scenario = fleetmix::input::from_str(
//!     "
//! workloads:
//!   - name: chat
//!     headroom: 0%
//!     traffic: { peak: 40 req/s, shape: [1, 2] }
//!     measured: [{ gpu: h100, gpus: 8, capacity: 10 req/s }]
//! offers:
//!   - name: acme
//!     gpu: h100
//!     on_demand: $30/node-hour
//!     reserved: [{ months: 12, price: $18/node-hour }]
//! ",
//! )?;
//! let menu = Menu::new(&scenario);
//! let solved = optimize(&scenario, &menu, &Options::default())?;
//!
//! // Two nodes are needed all day, and are reserved. Two more are rented for half of it.
//! assert_eq!(solved.plan.commitments[0].nodes, 2);
//! assert_eq!(solved.total.0.round(), (2.0 * 18.0 + 30.0) * 8760.0);
//! assert!(solved.optimal);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Plan, with the ledger and unit costs | [`analysis::decision::decide`] |
//! | Compare buying strategies | [`analysis::compare::compare`] |
//! | Find what each rule costs | [`analysis::explain::explain`] |
//! | Predict one replica | [`analysis::estimate::Question`] |
//! | Replay requests against a plan | [`simulate::requests::replay`] |
//! | Judge a plan with no solver | [`plan::check`] |

// Each module imports only from those above it. The blank lines keep rustfmt from sorting them.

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
