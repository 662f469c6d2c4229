//! A workload's requests, bursts and serving techniques.
