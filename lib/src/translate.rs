//! The stages of a translation, in order.

use crate::config::{self, Config};
use crate::diagnostic::{At, Code, Path, Report};
use crate::lower::{self, Origins};
use crate::model::Model;
use crate::spec::Feature;
use crate::yaml::{Node, Source};
use crate::{Checked, Error, Input, MachineConfig, Options, Output, Spec, ignition};

/// Translates Butane YAML to what Butane gives for it.
///
/// # Errors
/// Every fault that can be found in the config.
pub fn translate(yaml: impl AsRef<[u8]>, options: &Options) -> Result<Checked<Output>, Error> {
    translate_bytes(None, yaml.as_ref(), options)
}

impl Input {
    /// As [`translate`], with this input's name in the diagnostics.
    ///
    /// # Errors
    /// Every fault that can be found in the config.
    pub fn translate(&self, options: &Options) -> Result<Checked<Output>, Error> {
        translate_bytes(self.name.as_deref(), &self.bytes, options)
    }
}

fn translate_bytes(name: Option<&str>, yaml: &[u8], options: &Options) -> Result<Checked<Output>, Error> {
    let mut report = Report::default();
    let output = Source::yaml(name, yaml, &options.limits, &mut report).and_then(|source| {
        let mut output = None;
        for document in &source.documents {
            let mut found = Report::default();
            let next = translate_document(document, options, &mut found);
            match (&mut output, next) {
                (_, None) => {}
                (None, next) => output = next,
                (Some(Output::MachineConfigs(all)), Some(Output::MachineConfigs(next))) => all.extend(next),
                _ => {
                    let diagnostic = found.error(
                        Code::SeveralDocuments,
                        Path::default(),
                        "this is a second document, but the output is one Ignition config",
                    );
                    diagnostic.help("join the documents, or put each in a file of its own");
                }
            }
            report.absorb(found, |diagnostic| source.place(Some(document), diagnostic));
        }
        if source.documents.is_empty() {
            let diagnostic = report.error(Code::UnknownSpec, Path::default(), "the input is empty");
            source.place(None, diagnostic.help("a Butane config starts with `variant:` and `version:`"));
        }
        output
    });
    report.finish(output)
}

fn translate_document(document: &Node, options: &Options, report: &mut Report) -> Option<Output> {
    let spec = config::read::spec_of(document, report)?;
    let config = config::read::config(document, spec, report);
    // A value of the wrong type was read as empty. What follows from that is no fault of its own.
    let misread: Vec<Path> =
        report.iter().filter(|found| found.code == Code::WrongType).map(|found| found.path.clone()).collect();
    let mut later = Report::default();
    let (output, _) = translate_config(config, spec, options, &mut later);
    later.retain(|found| !misread.iter().any(|path| found.path.strip_prefix(path).is_some()));
    report.absorb(later, |_| ());
    Some(output)
}

/// The output counts only if no error is reported.
fn translate_config(config: Config, spec: Spec, options: &Options, report: &mut Report) -> (Output, Origins) {
    config::check::config(&config, spec, report);
    let (metadata, openshift) = (config.metadata.clone(), config.openshift.clone());
    let (ignition, origins) = lower::lower(config, spec, options, report);
    let at = At::Root.key("openshift");
    if options.raw || !spec.has(Feature::MachineConfig) {
        openshift.walk(at, &mut |at| {
            report.warning(Code::DroppedField, at, "only a MachineConfig has this field, so raw output leaves it out");
            false
        });
        return (Output::Ignition(Box::new(ignition)), origins);
    }

    ignition::validate::unique_among(&mut Default::default(), &openshift.extensions, at.key("extensions"), report);
    let mut wrapper = MachineConfig::default();
    wrapper.metadata.name = metadata.name.unwrap_or_default();
    wrapper.metadata.labels = metadata.labels;
    wrapper.spec.config = Some(ignition);
    wrapper.spec.kernel_arguments = openshift.kernel_arguments;
    wrapper.spec.extensions = openshift.extensions;
    wrapper.spec.fips = openshift.fips;
    wrapper.spec.kernel_type = openshift.kernel_type;
    (Output::MachineConfigs(vec![wrapper]), origins)
}
