//! The built binary, run as a user would run it. One module for each command.

#![cfg(test)]

mod apiserver_proxy;
mod fleet;
mod lint;
mod manual;
mod rollout;
mod static_pod;
mod support;
mod translate;
