//! Telling an input's documents apart, and reading each by its kind.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ignition2::Renumbering;
use super::loaded::{Body, Loaded, Origin, Written};
use super::{items, translated};
use crate::config::ROLE_LABEL;
use crate::config::read::is_butane;
use crate::diagnostic::{Code, Path, Report, Severity, quoted};
use crate::translate::{Draft, Fragments};
use crate::yaml::{Node, Source};
use crate::{Input, Options, Output, ignition};

/// Every config in `inputs`, in order. One with errors is reported, and given as far as it could be read.
///
/// Faults that leave a MachineConfig or Ignition config readable get the severity `invalid`.
pub(crate) fn load(inputs: &[Input], options: &Options, invalid: Severity, report: &mut Report) -> Vec<Loaded> {
    let (mut loader, mut used) = (Loader { options, invalid, report, loaded: Vec::new() }, BTreeSet::new());
    for input in inputs {
        let fragments = Fragments::read(input, options, loader.report);
        let mut found = Report::default();
        let source = Source::yaml_or_json(input.name.as_deref(), &input.bytes, &options.limits, &mut found);
        loader.report.absorb(found, |diagnostic| {
            if input.may_hold_secret() {
                diagnostic.hide_excerpt();
            }
        });
        let Some(source) = source.map(Arc::new) else { continue };
        for document in &source.documents {
            if input.fragments.is_empty() && !is_butane(document) {
                loader.document(&source, document, false);
            } else if let Some(draft) = fragments.over(&source, document, &mut used, loader.report) {
                loader.butane(input, draft);
            }
        }
    }
    options.report_unused_variables(&used, loader.report);
    loader.loaded
}

struct Loader<'a> {
    options: &'a Options,
    invalid: Severity,
    report: &'a mut Report,
    loaded: Vec<Loaded>,
}

impl Loader<'_> {
    fn butane(&mut self, input: &Input, draft: Draft) {
        let (spec, config) = (draft.spec, draft.config.clone());
        let translated = draft.translate(self.options, self.report);
        let written = Arc::new(Written { spec, config, origins: translated.origins, places: translated.places });
        for body in bodies(translated.output) {
            let origin = Origin::Butane(Arc::clone(&written));
            self.loaded.push(Loaded { body, file: input.name.clone(), is_hosted: false, origin });
        }
    }

    fn document(&mut self, source: &Arc<Source>, document: &Node, is_hosted: bool) {
        for (root, node) in items(document) {
            if let Some(text) = hosted_configs(node).filter(|_| !is_hosted) {
                if let Some(inner) = source.nested(text, &self.options.limits, self.report).map(Arc::new) {
                    inner.documents.iter().for_each(|document| self.document(&inner, document, true));
                }
                continue;
            }
            let mut found = Report::default();
            if let Some((mut body, renumbering)) = read_body(node, self.invalid, &mut found) {
                if let (true, Body::MachineConfig(wrapper)) = (is_hosted, &mut body) {
                    wrapper.metadata.labels.insert(ROLE_LABEL.to_owned(), "worker".to_owned());
                }
                let (file, source, document) = (source.name.clone(), Arc::clone(source), document.clone());
                let origin = Origin::Document { source, document, root: root.clone(), renumbering };
                self.loaded.push(Loaded { body, file, is_hosted, origin });
            }
            self.report.absorb(found, |diagnostic| {
                diagnostic.path = root.clone().join(&diagnostic.path.0);
                source.place(Some(document), diagnostic);
            });
        }
    }
}

/// The text that a NodePool would read MachineConfigs from, if `node` is a ConfigMap with one.
fn hosted_configs(node: &Node) -> Option<&Node> {
    let config = node.get("data")?.get("config")?;
    (node.get("kind")?.text()? == "ConfigMap" && config.text()?.contains("machineconfiguration.openshift.io/"))
        .then_some(config)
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
