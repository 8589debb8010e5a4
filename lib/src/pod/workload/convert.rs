//! One workload to one static pod. Faults are found in its tree, which has positions, and changes made to its Pod.

use std::rc::Rc;

use k8s_openapi::api::core::v1::{Pod, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::Conversion;
use super::documents::{Documents, Object};
use super::store::{Data, Kind, Store};
use crate::config::File;
use crate::diagnostic::{Code, Diagnostic, Report, Severity, quoted};
use crate::pod::check::{Checker, Standard};
use crate::pod::field::Field;
use crate::pod::{StaticPod, write};

/// What a file or variable costs besides its bytes, so that empty ones cannot multiply without bound.
const ENTRY_COST: usize = 512;

pub(super) struct Converter<'a> {
    pub(super) choices: &'a Conversion,
    pub(super) workload: &'a Object<'a>,
    /// The pod's spec as it was written.
    pub(super) spec: Field<'a>,
    pub(super) files: Vec<File>,
    pub(super) is_private: bool,
    /// Findings whose paths lie in the workload's document.
    pub(super) found: Report,
    store: Store<'a>,
    embedded: usize,
}

pub(super) fn convert<'a>(
    documents: &'a Documents<'a>,
    workload: &'a Object<'a>,
    choices: &'a Conversion,
    report: &mut Report,
) -> Option<StaticPod> {
    let is_pod = workload.kind == "Pod";
    let template = if is_pod { workload.field.clone() } else { workload.field.get("spec.template") };
    let mut found = Report::default();
    let mut checker = Checker { standard: Standard::Strict, report: &mut found };
    let mut pod = read(&mut checker, workload, &template).unwrap_or_default();
    if checker.is_swamped() {
        documents.place(workload, found, report);
        return None;
    }
    let claims = workload.field.select("spec.volumeClaimTemplates.*.metadata.name");
    checker.identity(&workload.field.get("metadata"));
    checker.template(&template, &claims.iter().filter_map(Field::text).collect::<Vec<_>>());

    let mut converter = Converter {
        choices,
        workload,
        spec: template.get("spec"),
        files: Vec::new(),
        is_private: false,
        found,
        store: Store::new(documents, workload.namespace),
        embedded: 0,
    };

    let original = pod.clone();
    converter.metadata(&template, &mut pod, report);
    let spec = pod.spec.get_or_insert_default();
    converter.scheduling(spec);
    converter.credentials(documents, spec);
    converter.volumes(spec, report);
    converter.environment(spec);

    let Converter { files, is_private, found, store, .. } = converter;
    documents.place(workload, found, report);
    let mut used = store.finish(report);
    if report.has_errors() {
        return None;
    }
    used.insert(workload.index);
    documents.note_skipped(&used, report);

    let unchanged = workload.whole_text.filter(|_| is_pod && pod == original);
    let mut last = Report::default();
    let pod = StaticPod::check(unchanged.map_or_else(|| write(pod), str::to_owned), &mut last);
    // Its warnings were given above. What is left is about the result, such as its size.
    last.retain(|diagnostic| diagnostic.severity == Severity::Error);
    report.absorb(last, |diagnostic| diagnostic.position = None);
    Some(StaticPod { files, is_private, ..pod? })
}

/// The Pod that `workload` is, or that it would make of its `template`.
fn read(checker: &mut Checker<'_>, workload: &Object<'_>, template: &Field<'_>) -> Option<Pod> {
    if workload.kind == "Pod" {
        checker.require(template, &["apiVersion"]);
        return checker.read(template);
    }
    let identity: Option<ObjectMeta> = checker.read(&workload.field.get("metadata"));
    let PodTemplateSpec { metadata, spec } = checker.read(template)?;
    Some(Pod { metadata: essential(identity?, metadata.unwrap_or_default()), spec, status: None })
}

/// The metadata that means something on a node.
pub(super) fn essential(identity: ObjectMeta, marks: ObjectMeta) -> ObjectMeta {
    let (ObjectMeta { name, namespace, .. }, ObjectMeta { labels, annotations, .. }) = (identity, marks);
    ObjectMeta { name, namespace, labels, annotations, ..ObjectMeta::default() }
}

impl<'a> Converter<'a> {
    /// The data of the ConfigMap or Secret that `reference` names, if the pod may have it.
    ///
    /// `alternative` is another way out than adding the object to the input.
    pub(super) fn resolve(&mut self, reference: &Field<'a>, alternative: &str) -> Option<Rc<Data>> {
        let kind = Kind::of(reference);
        let field = reference.select("name|secretName").pop()?;
        let name = field.text()?;
        let (data, title) = (self.store.get(kind, name), format!("{} {}", kind.name(), quoted(name)));
        let needs_flag = kind == Kind::Secret && !self.choices.embed_secrets;
        match data {
            Some(_) if needs_flag => {
                let help =
                    format!("copy it with `--embed-secrets`, for all who can read the config to see{alternative}");
                self.refuse(&field, &title, help);
            }
            Some(data) => return Some(data),
            None if reference.get("optional").is_true() => {
                self.note(Code::Skipped, &field, format!("the optional {title} is not in the input, and is left out"));
            }
            None => {
                let flag = if needs_flag { " with `--embed-secrets`" } else { "" };
                let place =
                    if self.store.is_elsewhere(kind, name) { "in another namespace" } else { "not in the input" };
                let what = format!("{title}, which is {place}");
                self.refuse(&field, &what, format!("add it to the input{flag}{alternative}"));
            }
        }
        None
    }

    pub(super) fn missing_key(&mut self, reference: &Field<'_>, key: &Field<'_>) {
        let message =
            format!("the {} has no key {}", Kind::of(reference).name(), quoted(key.text().unwrap_or_default()));
        if reference.get("optional").is_true() {
            self.note(Code::Skipped, key, message + ", which is optional");
        } else if key.text().is_some() {
            self.found.error(Code::UnknownReference, key, message).help("add the key, or set `optional: true`");
        }
    }

    /// Counts a copy of `bytes` bytes for `field`, and says whether the limit has room for it.
    pub(super) fn afford(&mut self, bytes: usize, field: &Field<'_>) -> bool {
        let (limit, before) = (self.choices.limits.embedded_bytes, self.embedded);
        self.embedded = before.saturating_add(bytes + ENTRY_COST);
        if before <= limit && self.embedded > limit {
            let message =
                format!("the pod's files and variables are past the limit of {limit} bytes (`embedded_bytes`)");
            self.found.error(Code::Limit, field, message);
        }
        self.embedded <= limit
    }

    pub(super) fn refuse(&mut self, field: &Field<'_>, what: &str, help: impl Into<String>) {
        self.found.error(Code::ApiReference, field, format!("a static pod cannot refer to {what}")).help(help);
    }

    pub(super) fn note(&mut self, code: Code, field: &Field<'_>, message: impl Into<String>) -> &mut Diagnostic {
        self.found.add(Severity::Note, code, field, message)
    }
}
