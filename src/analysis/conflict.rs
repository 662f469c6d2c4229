//! Why no fleet can meet a scenario.
