//! The workloads behind mindseye bench.
