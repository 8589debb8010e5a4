//! Each lint rule: what it reports and where, and the look-alikes that it leaves alone.

#![cfg(test)]

mod accounts;
mod contents;
mod linter;
mod operator;
mod paths;
mod pools;
mod reports;
mod support;
