//! Reading an input's documents, and merging its fragments over them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Draft, Places};
use crate::config::read;
use crate::diagnostic::{At, Code, Path, Report, quoted};
use crate::model::{Model, Trace};
use crate::yaml::{Node, Source};
use crate::{Config, Error, Input, Limits, Options, Spec};

/// A draft for each document of `input`. The names of the variables that they hold are added to `used`.
pub(crate) fn read_drafts(
    input: &Input,
    options: &Options,
    used: &mut BTreeSet<String>,
    report: &mut Report,
) -> Vec<Draft> {
    let Some(source) = Source::yaml(input.name.as_deref(), &input.bytes, &options.limits, report) else {
        // Their syntax errors are worth knowing in the same run.
        Fragments::read(input, options, report);
        return Vec::new();
    };
    let (source, fragments) = (Arc::new(source), Fragments::read(input, options, report));
    if source.documents.is_empty() {
        let diagnostic = report.error(Code::UnknownSpec, Path::default(), "the input is empty");
        source.place(None, diagnostic.help("a Butane config starts with `variant:` and `version:`"));
    }
    source.documents.iter().filter_map(|document| fragments.over(&source, document, used, report)).collect()
}

/// The fragments of one input.
pub(crate) struct Fragments<'a> {
    sources: Vec<Arc<Source>>,
    options: &'a Options,
}

impl<'a> Fragments<'a> {
    pub(crate) fn read(input: &Input, options: &'a Options, report: &mut Report) -> Self {
        let mut sources = Vec::new();
        for fragment in &input.fragments {
            let Some(source) = Source::yaml(fragment.name.as_deref(), &fragment.bytes, &options.limits, report) else {
                continue;
            };
            for document in source.documents.iter().skip(1) {
                let diagnostic = report.error(Code::SeveralDocuments, Path::default(), "a fragment is one document");
                source.place(Some(document), diagnostic.help("put each in a file of its own"));
            }
            sources.push(Arc::new(source));
        }
        Self { sources, options }
    }

    /// Reads `document` of `source`, and merges the fragments over it.
    pub(crate) fn over(
        &self,
        source: &Arc<Source>,
        document: &Node,
        used: &mut BTreeSet<String>,
        report: &mut Report,
    ) -> Option<Draft> {
        let later = self.sources.iter().filter_map(|source| Some((source, source.documents.first()?)));
        let (mut merged, mut places) = (None, Places::default());
        for (source, document) in std::iter::once((source, document)).chain(later) {
            let (mut found, mut trace) = (Report::default(), Trace::default());
            let document = self.options.fill_variables(source, document, used, &mut found);
            match &mut merged {
                None => {
                    merged = read::spec_of(&document, &mut found)
                        .map(|spec| (spec, read::config(&document, spec, &mut found)))
                }
                Some((spec, config)) => merge_fragment(config, *spec, &document, &mut trace, &mut found),
            }
            places.push(source, document, trace, found, report);
            merged.as_ref()?;
        }
        merged.map(|(spec, config)| Draft { spec, config, places })
    }
}

fn merge_fragment(config: &mut Config, spec: Spec, document: &Node, trace: &mut Trace, report: &mut Report) {
    if read::refuse_other_document(document, report) {
        return;
    }
    let stated = |key| document.get(key).and_then(Node::text);
    let variant = stated("variant").filter(|text| text.parse() != Ok(spec.variant())).map(|text| ("variant", text));
    let version = stated("version").filter(|text| text.parse() != Ok(spec.version())).map(|text| ("version", text));
    if let Some((key, text)) = variant.or(version) {
        return refuse_other_spec(key, text, &spec.to_string(), report);
    }
    let fragment = read::config(document, spec, report);
    merge_traced(config, fragment, trace, report);
}

fn refuse_other_spec(key: &'static str, stated: &str, earlier: &str, report: &mut Report) {
    let message = format!("this {key} is {}, but the config that it is merged over is {earlier}", quoted(stated));
    report.error(Code::Conflict, Path::of(key), message).help("make them agree, or leave it out here");
}

fn merge_traced(config: &mut Config, later: Config, trace: &mut Trace, report: &mut Report) {
    config.merge_child(later, At::Root, trace);
    for (path, key) in trace.lost_duplicates() {
        report.error(Code::Duplicate, path, format!("{} is listed twice", quoted(key)));
    }
}

impl Input {
    /// Whether this is Butane that lacks a variant or a version, and so has meaning only when merged over a config.
    pub fn is_fragment(&self) -> bool {
        let source = Source::yaml(None, &self.bytes, &Limits::default(), &mut Report::default());
        source.is_some_and(|source| {
            let lacks_spec = |document: &Node| document.get("variant").and(document.get("version")).is_none();
            matches!(&source.documents[..], [document] if lacks_spec(document) && read::is_butane(document))
        })
    }
}

impl Config {
    /// Merges `later` over this config by Ignition's rules: field by field, and lists by each item's path or name.
    ///
    /// New contents inherit no compression, hash or headers. `later` may leave out the variant and version.
    ///
    /// # Errors
    /// If the two have different variants or versions, or an entry that `later` lists twice would be lost. This
    /// config is then unchanged.
    pub fn merge(&mut self, later: Self) -> Result<(), Error> {
        let mut report = Report::default();
        let names = |config: &Self| {
            [config.variant.map(|variant| variant.to_string()), config.version.map(|version| version.to_string())]
        };
        for (key, (earlier, stated)) in
            ["variant", "version"].into_iter().zip(names(self).into_iter().zip(names(&later)))
        {
            if let Some((earlier, stated)) = earlier.zip(stated).filter(|(earlier, stated)| earlier != stated) {
                refuse_other_spec(key, &stated, &earlier, &mut report);
            }
        }
        let mut merged = self.clone();
        merge_traced(&mut merged, later, &mut Trace::default(), &mut report);
        *self = report.finish(Some(merged))?.ignore_warnings();
        Ok(())
    }
}
