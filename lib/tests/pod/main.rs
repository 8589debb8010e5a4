//! Static pods: their checks, and the conversion of workloads.

mod manifest;
mod objects;
mod support;
mod workload;
