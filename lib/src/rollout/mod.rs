//! What OpenShift's Machine Config Operator does with configs, worked out before they are applied.

pub(crate) mod configs;
mod decompile;
mod diff;
mod extract;
pub(crate) mod facts;
mod policy;
pub(crate) mod pool;
mod previous;
pub(crate) mod refusals;
mod release;
mod render;
pub(crate) mod secrets;

pub use decompile::{DecompileOptions, Decompiled, decompile};
pub use diff::{Action, Change, Detail, Diff, DiffOptions, Kind, PoolVerdict, Status, UnknownAction, Withheld, diff};
pub use extract::PlainFile;
pub use policy::{Policy, Step};
pub use previous::Previous;
pub use release::{Release, UnknownRelease};
pub use render::{Origin, Rendered, render};
