//! A scenario's rules, one by one.
