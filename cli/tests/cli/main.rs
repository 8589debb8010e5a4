//! The built binary, run as a user would run it. One module for each command.

mod fleet;
mod support;
mod translate;
