//! Reading, merging, comparing and decompiling configs, through the public API.

#![cfg(test)]

mod decompile;
mod details;
mod policy;
mod previous;
mod reading;
mod registries;
mod render;
mod support;
mod verdicts;
