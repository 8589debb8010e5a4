//! Static pods: their checks, and the conversion of workloads.

#![cfg(test)]

mod manifest;
mod objects;
mod support;
mod workload;
