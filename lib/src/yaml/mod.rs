//! YAML in and out, by the rules of Go's yaml.v3. It knows nothing of Butane.

mod causes;
mod de;
mod emit;
mod leniency;
mod node;
mod parse;
mod quote;
mod scalar;
mod separators;
mod ser;
mod source;

pub(crate) use de::{Dialect, OCTAL, Reader, UnknownKey};
pub(crate) use emit::{Style, emit};
pub(crate) use node::{Node, Tag, Value};
pub(crate) use ser::to_node;
pub(crate) use source::Source;
#[cfg(feature = "pod")]
pub(crate) use source::text;
