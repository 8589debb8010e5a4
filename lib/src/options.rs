//! Choices for one translation.

use std::fmt;
use std::sync::Arc;

use crate::files::Files;
use crate::translate::Overrides;
use crate::{Limits, Variables};

/// Choices for a translation. The defaults are Butane's.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) files: Option<Arc<dyn Files>>,
    pub(crate) raw: bool,
    pub(crate) compress: bool,
    pub(crate) limits: Limits,
    pub(crate) variables: Option<Variables>,
    pub(crate) overrides: Overrides,
    #[cfg(feature = "rollout")]
    pub(crate) previous: Option<crate::rollout::Previous>,
}

impl Options {
    /// No local files, compression where it pays, and a MachineConfig for OpenShift.
    pub fn new() -> Self {
        Self {
            files: None,
            raw: false,
            compress: true,
            limits: Limits::default(),
            variables: None,
            overrides: Overrides::default(),
            #[cfg(feature = "rollout")]
            previous: None,
        }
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

    /// Fills the placeholders in Butane text. One with no value is then an error, and an unused value a warning.
    pub fn variables(self, variables: Variables) -> Self {
        Self { variables: Some(variables), ..self }
    }

    /// Adds a pool to write a MachineConfig for, in place of the config's own role.
    ///
    /// The role takes the place of the config's own in its name, or else goes at the end: for `master`,
    /// `99-worker-chrony` becomes `99-master-chrony`, and `99-chrony` becomes `99-chrony-master`.
    pub fn role(mut self, role: impl Into<String>) -> Self {
        let (role, roles) = (role.into(), &mut self.overrides.roles);
        if !roles.contains(&role) {
            roles.push(role);
        }
        self
    }

    /// Names the MachineConfig. With several roles, each name is made from this one.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.overrides.name = Some(name.into());
        self
    }

    /// Adds a label to the MachineConfig, or replaces one.
    pub fn label(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.overrides.labels.insert(key.into(), value.into());
        self
    }

    /// Adds an annotation to the MachineConfig.
    pub fn annotation(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.overrides.annotations.insert(key.into(), value.into());
        self
    }

    /// Sets the MachineConfig's `osImageURL`.
    pub fn os_image_url(mut self, image: impl Into<String>) -> Self {
        self.overrides.os_image_url = Some(image.into());
        self
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for dyn Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Files")
    }
}
