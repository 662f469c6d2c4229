//! Hourly demand series.
