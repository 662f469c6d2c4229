//! Fits the constants to measurements.
