//! The stages of a translation, in order: read, fill, merge, name, check, lower, wrap.

mod draft;
mod fragments;
mod metadata;
mod places;

use std::collections::BTreeSet;

pub(crate) use draft::Draft;
#[cfg(feature = "rollout")]
pub(crate) use fragments::Fragments;
use fragments::read_drafts;
pub(crate) use metadata::Overrides;
pub(crate) use places::Places;

use crate::diagnostic::{Code, Path, Report};
use crate::{Checked, Config, Error, Input, Options, Output, parallel};

/// Translates Butane YAML to what Butane gives for it.
///
/// # Errors
/// Every fault that can be found in the config.
pub fn translate(yaml: impl AsRef<[u8]>, options: &Options) -> Result<Checked<Output>, Error> {
    Input::unnamed(yaml.as_ref()).translate(options)
}

/// Translates each input on its own, in parallel. A variable counts as used if any of them uses it.
///
/// # Errors
/// Every fault that can be found in any of them.
pub fn translate_each(inputs: &[Input], options: &Options) -> Result<Checked<Vec<Output>>, Error> {
    let mut results: Vec<(Option<Output>, BTreeSet<String>, Report)> =
        inputs.iter().map(|_| Default::default()).collect();
    parallel::for_each(
        inputs.iter().zip(&mut results).collect(),
        true,
        || (),
        |(), (input, result)| {
            result.0 = translate_input(input, options, &mut result.1, &mut result.2);
        },
    );
    let (mut outputs, mut used, mut report) = (Vec::new(), BTreeSet::new(), Report::default());
    for (output, names, found) in results {
        outputs.push(output);
        used.extend(names);
        report.absorb(found, |_| ());
    }
    options.report_unused_variables(&used, &mut report);
    report.finish(outputs.into_iter().collect())
}

impl Input {
    /// As [`translate`], with this input's name in the diagnostics and its fragments merged in.
    ///
    /// # Errors
    /// Every fault that can be found in the config.
    pub fn translate(&self, options: &Options) -> Result<Checked<Output>, Error> {
        let (mut used, mut report) = (BTreeSet::new(), Report::default());
        let output = translate_input(self, options, &mut used, &mut report);
        options.report_unused_variables(&used, &mut report);
        report.finish(output)
    }
}

impl Config {
    /// Reads one Butane config. Its values are checked when it is translated.
    ///
    /// # Errors
    /// Every fault in its syntax, spec and types.
    pub fn parse(yaml: impl AsRef<[u8]>) -> Result<Checked<Self>, Error> {
        let mut report = Report::default();
        let input = Input::unnamed(yaml.as_ref());
        let mut drafts = read_drafts(&input, &Options::new(), &mut BTreeSet::new(), &mut report).into_iter();
        let config = drafts.next().map(|draft| draft.config);
        drafts.for_each(|draft| refuse_second_document(&draft.places, "one config is read", &mut report));
        report.finish(config)
    }

    /// Translates this config, with the checks and bytes that its YAML would get.
    ///
    /// # Errors
    /// Every fault that can be found in it. A field that its spec lacks is one.
    pub fn translate(&self, options: &Options) -> Result<Checked<Output>, Error> {
        let mut report = Report::default();
        let draft = Draft::of_values(self.clone(), &mut report);
        let output = draft.map(|draft| draft.translate(options, &mut report).output);
        report.finish(output)
    }
}

fn translate_input(
    input: &Input,
    options: &Options,
    used: &mut BTreeSet<String>,
    report: &mut Report,
) -> Option<Output> {
    let mut output = None;
    for draft in read_drafts(input, options, used, report) {
        let translated = draft.translate(options, report);
        match (&mut output, translated.output) {
            (None, next) => output = Some(next),
            (Some(Output::MachineConfigs(all)), Output::MachineConfigs(next)) => all.extend(next),
            _ => refuse_second_document(&translated.places, "the output is one Ignition config", report),
        }
    }
    output
}

fn refuse_second_document(places: &Places, why: &str, report: &mut Report) {
    let diagnostic =
        report.error(Code::SeveralDocuments, Path::default(), format!("this is a second document, but {why}"));
    places.place(diagnostic.help("join the documents, or put each in a file of its own"));
}
