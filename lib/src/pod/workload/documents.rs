//! The Kubernetes objects of an input, and the choice of a workload among them.

use std::collections::BTreeSet;

use crate::diagnostic::{Code, Diagnostic, Path, Report, Severity, Span, one_of, quoted};
use crate::pod::field::Field;
use crate::pod::{read, template};
use crate::yaml::{Node, Source};
use crate::{Input, Limits};

const WORKLOADS: [&str; 4] = ["Pod", "Deployment", "DaemonSet", "StatefulSet"];

/// Every input, if all of them are well-formed.
pub(super) fn parse(inputs: &[Input], limits: &Limits, report: &mut Report) -> Option<Vec<Source>> {
    let parse = |input: &Input| {
        let mut found = Report::default();
        let source = Source::yaml_or_json(input.name.as_deref(), &input.bytes, limits, &mut found);
        report.absorb(found, |diagnostic| {
            template::reword(diagnostic);
            if diagnostic.code != Code::Template && input.may_hold_secret() {
                diagnostic.hide_excerpt();
            }
        });
        source
    };
    inputs.iter().map(parse).collect::<Vec<_>>().into_iter().collect()
}

pub(super) struct Object<'a> {
    /// Its place among all objects.
    pub(super) index: usize,
    pub(super) kind: &'a str,
    pub(super) name: &'a str,
    pub(super) namespace: Option<&'a str>,
    pub(super) field: Field<'a>,
    /// Its file, if the kubelet would find it there and nothing else.
    pub(super) whole_text: Option<&'a str>,
    input: usize,
    document: &'a Node,
}

impl Object<'_> {
    pub(super) fn title(&self) -> String {
        match (self.kind, self.name) {
            ("", _) => "this document, which has no `kind`,".to_owned(),
            (kind, name) if kind.len() < 64 && kind.chars().all(char::is_alphanumeric) => {
                format!("{kind} {}", quoted(name))
            }
            (kind, name) => format!("{} {}", quoted(kind), quoted(name)),
        }
    }
}

pub(super) struct Documents<'a> {
    pub(super) objects: Vec<Object<'a>>,
    sources: &'a [Source],
    /// For each input, where its Secrets are.
    secrets: Vec<Vec<Span>>,
}

impl<'a> Documents<'a> {
    /// `None` if there is a template among them.
    pub(super) fn new(inputs: &'a [Input], sources: &'a [Source], report: &mut Report) -> Option<Self> {
        let mut all = Self { objects: Vec::new(), sources, secrets: vec![Vec::new(); sources.len()] };
        for (input, (source, Input { bytes, .. })) in sources.iter().zip(inputs).enumerate() {
            for document in &source.documents {
                for (path, node) in crate::load::items(document) {
                    let is_alone = source.documents.len() == 1 && path.0.is_empty();
                    let whole_text = is_alone.then(|| str::from_utf8(bytes).ok()).flatten();
                    let whole_text = whole_text.filter(|_| read::unreadable(bytes, document).is_none());
                    let field = Field { node: Some(node), path };
                    let [kind, name, namespace] =
                        ["kind", "metadata.name", "metadata.namespace"].map(|keys| field.get(keys).text());
                    let (index, kind, name) = (all.objects.len(), kind.unwrap_or_default(), name.unwrap_or_default());
                    if kind == "Secret" {
                        all.secrets[input].push(node.span);
                    }
                    all.objects.push(Object { index, kind, name, namespace, field, whole_text, input, document });
                }
            }
        }
        let mut templates = BTreeSet::new();
        for object in &all.objects {
            let mut found = Report::default();
            let is_known = templates.contains(&object.input);
            if !is_known && object.field.node.is_some_and(|node| template::report_actions(node, &mut found)) {
                templates.insert(object.input);
                all.place(object, found, report);
            }
        }
        templates.is_empty().then_some(all)
    }

    /// Moves what was `found` in `object` to `report`, with positions, and with no excerpt that shows a Secret.
    pub(super) fn place(&self, object: &Object<'_>, found: Report, report: &mut Report) {
        report.absorb(found, |diagnostic| {
            let at = diagnostic.span.get_or_insert_with(|| object.document.locate(&diagnostic.path).0).start as usize;
            self.sources[object.input].place(Some(object.document), diagnostic);
            let Some(position) = &diagnostic.position else { return };
            let start = at.saturating_sub(position.highlight.start);
            let shown = Span::new(start, start + position.excerpt.len());
            if self.secrets[object.input].iter().any(|secret| secret.start < shown.end && shown.start < secret.end) {
                diagnostic.hide_excerpt();
            }
        });
    }

    /// The one workload, or the one that is `wanted`.
    pub(super) fn choose(&self, wanted: Option<&str>, report: &mut Report) -> Option<&Object<'a>> {
        let workloads: Vec<&Object<'a>> =
            self.objects.iter().filter(|object| WORKLOADS.contains(&object.kind)).collect();
        let is_wanted = |object: &&Object<'_>| {
            wanted.is_none_or(|wanted| match wanted.split_once('/') {
                Some((kind, name)) => kind.eq_ignore_ascii_case(object.kind) && name == object.name,
                None => wanted == object.name,
            })
        };
        let matches: Vec<&Object<'a>> = workloads.iter().copied().filter(is_wanted).collect();
        let names = || {
            let names = workloads.iter().map(|object| format!("{}/{}", object.kind.to_lowercase(), object.name));
            format!("choose {} with `--workload`", one_of(names.take(50)))
        };
        let (code, message, help) = match (&matches[..], wanted) {
            ([workload], _) => return Some(workload),
            _ if workloads.is_empty() => {
                let kinds: BTreeSet<&str> = self.objects.iter().map(|object| object.kind).collect();
                let kinds: Vec<String> =
                    kinds.into_iter().filter(|kind| !kind.is_empty()).take(20).map(quoted).collect();
                let help = match kinds.is_empty() {
                    true => "it has no document with a `kind`".to_owned(),
                    false => format!("it has only {}", kinds.join(", ")),
                };
                (Code::WrongDocument, format!("the input has no {}", one_of(WORKLOADS)), help)
            }
            ([], Some(wanted)) => {
                (Code::UnknownReference, format!("no workload is called {}", quoted(wanted)), names())
            }
            ([first, rest @ ..], _)
                if rest.iter().all(|other| (other.kind, other.name) == (first.kind, first.name)) =>
            {
                (Code::Duplicate, format!("the input has {} more than once", first.title()), "keep one".to_owned())
            }
            _ => (Code::SeveralDocuments, format!("the input has {} workloads", matches.len()), names()),
        };
        report.push(Diagnostic::new(Severity::Error, code, message)).help(help);
        None
    }

    /// Notes each object that is not among the `used`.
    pub(super) fn note_skipped(&self, used: &BTreeSet<usize>, report: &mut Report) {
        for object in self.objects.iter().filter(|object| !used.contains(&object.index)) {
            let reason = match object.kind {
                "ConfigMap" | "Secret" => "the pod reads nothing from it",
                "Namespace" => "the pod runs without it, but the cluster lists the pod only if its namespace exists",
                kind if WORKLOADS.contains(&kind) => "another workload was chosen",
                _ => "it has no meaning on a node",
            };
            let (mut found, at) = (Report::default(), Path::from(&object.field.get("kind")));
            found.add(Severity::Note, Code::Skipped, at, format!("{} is left out: {reason}", object.title()));
            self.place(object, found, report);
            if report.is_full(Severity::Note) {
                return;
            }
        }
    }
}
