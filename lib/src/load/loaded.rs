//! A config of any kind that was read, and can name its own lines.

use std::sync::Arc;

use super::ignition2::Renumbering;
use crate::diagnostic::{Diagnostic, Path};
use crate::lower::Origins;
use crate::translate::Places;
use crate::yaml::{Node, Source};
use crate::{Config, MachineConfig, Spec, ignition};

/// One MachineConfig or Ignition config.
pub(crate) struct Loaded {
    pub(crate) body: Body,
    /// The name of the input that holds it.
    pub(crate) file: Option<String>,
    /// Whether it came in a ConfigMap for a NodePool.
    pub(crate) is_hosted: bool,
    pub(super) origin: Origin,
}

pub(crate) enum Body {
    MachineConfig(Box<MachineConfig>),
    Ignition(Box<ignition::Config>),
}

pub(super) enum Origin {
    Butane(Arc<Written>),
    /// A document as it is, and the place in it of this config.
    Document {
        source: Arc<Source>,
        document: Node,
        root: Path,
        renumbering: Renumbering,
    },
}

/// A Butane config with its fragments merged and its variables filled, before lowering.
pub(crate) struct Written {
    pub(crate) spec: Spec,
    pub(crate) config: Config,
    pub(super) origins: Origins,
    pub(super) places: Places,
}

/// What the path of a diagnostic starts from. Its keys are always the Rust fields.
#[derive(Clone, Copy)]
pub(crate) enum Root {
    /// The Ignition config, as in `storage.files.0.contents`.
    Ignition,
    /// The MachineConfig, as in `metadata.name` or `spec.kernel_type`.
    MachineConfig,
    /// [`Written::config`].
    Butane,
}

impl Loaded {
    pub(crate) fn machine_config(&self) -> Option<&MachineConfig> {
        if let Body::MachineConfig(wrapper) = &self.body { Some(wrapper) } else { None }
    }

    pub(crate) fn ignition(&self) -> Option<&ignition::Config> {
        match &self.body {
            Body::MachineConfig(wrapper) => wrapper.spec.config.as_ref(),
            Body::Ignition(config) => Some(config),
        }
    }

    pub(crate) fn written(&self) -> Option<&Written> {
        if let Origin::Butane(written) = &self.origin { Some(written) } else { None }
    }

    /// The documents that it was read from, each with the place of this config in it.
    #[cfg(feature = "lint")]
    pub(crate) fn documents(&self) -> Vec<(&Source, &Node, Path)> {
        match &self.origin {
            Origin::Butane(written) => {
                written.places.documents().map(|(source, document)| (source, document, Path::default())).collect()
            }
            Origin::Document { source, document, root, .. } => vec![(source, document, root.clone())],
        }
    }

    /// Gives `diagnostic` the file, path and position that the user would look at.
    pub(crate) fn place(&self, from: Root, diagnostic: &mut Diagnostic) {
        let path = &diagnostic.path;
        match &self.origin {
            Origin::Butane(written) => {
                diagnostic.path = match (from, path.strip_prefix(&Path::of("spec"))) {
                    (Root::Ignition, _) => written.origins.of(path),
                    (Root::MachineConfig, Some(rest)) => Path::of("openshift").join(rest),
                    _ => path.clone(),
                };
                written.places.place(diagnostic);
            }
            Origin::Document { source, document, root, renumbering } => {
                let is_wrapped = matches!((from, &self.body), (Root::Ignition, Body::MachineConfig(_)));
                let root = if is_wrapped { root.clone().key("spec").key("config") } else { root.clone() };
                diagnostic.path = root.join(&renumbering.written(path).0);
                source.place(Some(document), diagnostic);
            }
        }
    }
}
