//! The workloads and the clock that the benchmarks share.

pub mod documents;
pub mod hostile;
pub mod timing;
pub mod workloads;
