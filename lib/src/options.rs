//! Choices for one translation.

use std::fmt;
use std::sync::Arc;

use crate::Limits;
use crate::files::Files;

/// Choices for a translation. The defaults are Butane's.
#[derive(Clone)]
#[must_use]
pub struct Options {
    pub(crate) files: Option<Arc<dyn Files>>,
    pub(crate) raw: bool,
    pub(crate) compress: bool,
    pub(crate) limits: Limits,
}

impl Options {
    /// No local files, compression where it pays, and a MachineConfig for OpenShift.
    pub fn new() -> Self {
        Self { files: None, raw: false, compress: true, limits: Limits::default() }
    }

    /// Where `local` contents and trees come from. Without this they are an error.
    pub fn files(self, files: impl Files + 'static) -> Self {
        Self { files: Some(Arc::new(files)), ..self }
    }

    /// Whether an OpenShift config gives its bare Ignition config, in place of a MachineConfig.
    pub fn raw(self, raw: bool) -> Self {
        Self { raw, ..self }
    }

    /// Whether embedded contents are gzipped where that is shorter.
    pub fn compress(self, compress: bool) -> Self {
        Self { compress, ..self }
    }

    /// Bounds on what the input may cost.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { raw, compress, limits, .. } = self;
        f.debug_struct("Options")
            .field("raw", raw)
            .field("compress", compress)
            .field("limits", limits)
            .finish_non_exhaustive()
    }
}
