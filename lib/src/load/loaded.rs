//! Reading configs of every kind: Butane, MachineConfigs and Ignition, each able to name its own lines.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ignition2::Renumbering;
use super::translated;
use crate::config::read::is_butane;
use crate::diagnostic::{Code, Diagnostic, Path, Report, Severity, quoted};
use crate::lower::Origins;
use crate::translate::{Fragments, Places};
use crate::yaml::{Node, Source};
use crate::{Config, Input, MachineConfig, Options, Output, Spec, ignition};

/// One MachineConfig or Ignition config.
pub(crate) struct Loaded {
    pub(crate) body: Body,
    /// The name of the input that holds it.
    pub(crate) file: Option<String>,
    origin: Origin,
}

pub(crate) enum Body {
    MachineConfig(Box<MachineConfig>),
    Ignition(Box<ignition::Config>),
}

enum Origin {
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
    origins: Origins,
    places: Places,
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

/// Every config in `inputs`, in order. One with errors is reported, and given as far as it could be read.
#[cfg(feature = "lint")]
pub(crate) fn load(inputs: &[Input], options: &Options, report: &mut Report) -> Vec<Loaded> {
    load_with(inputs, options, Severity::Error, report)
}

/// As `load`. Faults that leave a MachineConfig or Ignition config readable get the severity `invalid`.
pub(crate) fn load_with(inputs: &[Input], options: &Options, invalid: Severity, report: &mut Report) -> Vec<Loaded> {
    let (mut loaded, mut used) = (Vec::new(), BTreeSet::new());
    for input in inputs {
        let fragments = Fragments::read(input, options, report);
        let Some(source) = Source::yaml_or_json(input.name.as_deref(), &input.bytes, &options.limits, report) else {
            continue;
        };
        let source = Arc::new(source);
        let mut add = |body, origin| loaded.push(Loaded { body, file: input.name.clone(), origin });
        for document in &source.documents {
            if !input.fragments.is_empty() || is_butane(document) {
                let Some(draft) = fragments.over(&source, document, &mut used, report) else { continue };
                let (spec, config) = (draft.spec, draft.config.clone());
                let translated = draft.translate(options, report);
                let written =
                    Arc::new(Written { spec, config, origins: translated.origins, places: translated.places });
                bodies(translated.output).into_iter().for_each(|body| add(body, Origin::Butane(Arc::clone(&written))));
                continue;
            }
            for (root, node) in super::items(document) {
                let mut found = Report::default();
                if let Some((body, renumbering)) = read_body(node, invalid, &mut found) {
                    let (source, document, root) = (Arc::clone(&source), document.clone(), root.clone());
                    add(body, Origin::Document { source, document, root, renumbering });
                }
                report.absorb(found, |diagnostic| {
                    diagnostic.path = root.clone().join(&diagnostic.path.0);
                    source.place(Some(document), diagnostic);
                });
            }
        }
    }
    options.report_unused_variables(&used, report);
    loaded
}

fn bodies(output: Output) -> Vec<Body> {
    match output {
        Output::Ignition(config) => vec![Body::Ignition(config)],
        Output::MachineConfigs(all) => all.into_iter().map(|wrapper| Body::MachineConfig(wrapper.into())).collect(),
    }
}

fn read_body(node: &Node, invalid: Severity, report: &mut Report) -> Option<(Body, Renumbering)> {
    let what = match node.get("kind").and_then(Node::text) {
        Some("MachineConfig") => {
            let (wrapper, renumbering) = translated::machine_config(node, invalid, report)?;
            return Some((Body::MachineConfig(wrapper.into()), renumbering));
        }
        None if node.get("ignition").is_some() || ignition::read::version_text(node).is_some() => {
            return Some((Body::Ignition(translated::ignition(node, invalid, report)?.into()), Renumbering::default()));
        }
        // Skipped, it would look like a config that was removed.
        Some(kind) if strsim::osa_distance(&kind.to_lowercase(), "machineconfig") <= 1 => {
            let message = format!("a cluster has no kind {}", quoted(kind));
            report.add(invalid, Code::WrongDocument, Path::of("kind"), message).help("did you mean `MachineConfig`?");
            return None;
        }
        Some(kind) => format!("this {}", quoted(kind)),
        None => "this document".to_owned(),
    };
    let message = format!("{what} is no Butane config, MachineConfig or Ignition config, so it is skipped");
    report.add(Severity::Note, Code::Skipped, Path::default(), message);
    None
}
