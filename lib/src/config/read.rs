//! A YAML document to a [`Config`], with advice on keys that do not belong.

use super::{Config, ROLE_LABEL};
use crate::diagnostic::{At, Code, Diagnostic, Path, Report, Severity, nearest, quoted};
use crate::model::{Model, Shape};
use crate::spec::{self, FieldRules};
use crate::yaml::{Dialect, Node, Reader, UnknownKey, Value};
use crate::{Spec, SpecError, Variant};

/// The spec that `document` names.
pub(crate) fn spec_of(document: &Node, report: &mut Report) -> Option<Spec> {
    let text = |key| document.get(key).and_then(Node::text).unwrap_or_default();
    if document.get("variant").is_none() && refuse_other_document(document, report) {
        return None;
    }
    let error = Spec::parse(text("variant"), text("version")).map_err(|SpecError { message, help }| {
        let key = if text("variant").parse::<Variant>().is_ok() { "version" } else { "variant" };
        let diagnostic = report.error(Code::UnknownSpec, Path::of(key), message).help(help);
        let keys = document.entries(&mut |_| ());
        let misspelt = keys.iter().find(|(name, _)| *name != key && nearest(name, [key]).is_some());
        if document.get("variant").or(document.get("version")).is_none() && is_butane(document) {
            diagnostic.help(
                "start with `variant:` and `version:`, or name this fragment after its base, or pass `--fragments`",
            );
        }
        if let (None, Some((name, (node, _)))) = (document.get(key), misspelt) {
            diagnostic.span(node.span).help(format!("did you mean `{key}` for {}?", quoted(name)));
        }
    });
    error.ok()
}

/// Whether `document` is meant as Butane. One that lacks its `variant` is, if it has one of Butane's sections.
pub(crate) fn is_butane(document: &Node) -> bool {
    let Shape::Struct(_, sections) = Config::SHAPE else { return false };
    let has = |key| document.get(key).is_some();
    let is_other = has("kind") || crate::ignition::read::version_text(document).is_some();
    let has_role = document.get("metadata").and_then(|metadata| metadata.get("labels")?.get(ROLE_LABEL)).is_some();
    let has_section =
        sections.iter().any(|section| !["version", "metadata"].contains(&section.name) && has(section.name));
    has("variant") || !is_other && (has_section || has_role)
}

/// Returns whether `document` is something else than Butane, after saying what.
pub(crate) fn refuse_other_document(document: &Node, report: &mut Report) -> bool {
    let (what, help) = match document.get("kind").and_then(Node::text) {
        _ if !matches!(document.value, Value::Mapping(_)) => {
            ("is no mapping".to_owned(), "a Butane config starts with `variant:` and `version:`")
        }
        Some("MachineConfig") => {
            ("is a MachineConfig".to_owned(), "it can be applied as it is; `butane-rs decompile` turns it into Butane")
        }
        Some(kind) if document.get("apiVersion").is_some() => {
            (format!("is a Kubernetes {}", quoted(kind)), "a Butane config starts with `variant:` and `version:`")
        }
        _ if document.get("ignition").is_some_and(|ignition| ignition.get("version").is_some()) => (
            "is an Ignition config".to_owned(),
            "a node can boot from it as it is; `butane-rs decompile` turns it into Butane",
        ),
        _ => return false,
    };
    report.error(Code::WrongDocument, Path::default(), format!("expected a Butane config, but this {what}")).help(help);
    true
}

/// Reads `document` as a config of `spec`.
pub(crate) fn config(document: &Node, spec: Spec, report: &mut Report) -> Config {
    let absent = FieldRules::absent_from(spec);
    let hides = |at: At<'_>| absent.find(|| at.keys_upward()).is_some();
    let mut on_unknown = |key: UnknownKey, report: &mut Report| warn_of_key(&key, spec, report);
    let mut reader = Reader::new(Dialect::Typed, &mut on_unknown, report).hiding(&hides);
    let config: Config = reader.read(document, At::Root).unwrap_or_default();
    Config { repairs: reader.repairs, ..config }
}

fn warn_of_key(key: &UnknownKey, spec: Spec, report: &mut Report) {
    // By convention these hold anchors for the rest of the file.
    if key.name().starts_with("x-") {
        return;
    }
    if key.siblings.contains(&key.name()) {
        not_in_spec(Severity::Warning, key.path.clone(), spec, report).span(key.span).message += ", so it is ignored";
        return;
    }
    let parent = if report.is_full(Severity::Warning) { None } else { right_parent(&key.path) };
    let diagnostic = key.report(Severity::Warning, report);
    diagnostic.message += " is ignored";
    // A sibling spelt nearly alike is the better guess.
    if let (None, Some(parent)) = (&diagnostic.help, parent) {
        diagnostic.help(format!("it belongs {parent}"));
    }
}

/// Reports a field that the model has and `spec` does not, naming the first spec that does.
pub(super) fn not_in_spec(severity: Severity, path: Path, spec: Spec, report: &mut Report) -> &mut Diagnostic {
    let keys: Vec<&str> = path.keys().collect();
    let message = format!("{spec} has no key `{}` here", keys.last().unwrap_or(&""));
    let help = spec::first_spec_with(&keys, spec).map(|first| match first.variant() {
        same if same == spec.variant() => format!("it needs `version: {}` or later", first.version()),
        other => format!("it belongs to the {other} variant"),
    });
    let diagnostic = report.add(severity, Code::KeyNotInSpec, path, message);
    diagnostic.help = help;
    diagnostic
}

/// Among the places that have a key of this name, the one nearest to where it was written.
fn right_parent(path: &Path) -> Option<String> {
    fn search(shape: Shape, name: &str, parents: &mut Vec<&'static str>, found: &mut Vec<Vec<&'static str>>) {
        match shape {
            Shape::List(item) => search(*item, name, parents, found),
            Shape::Struct(_, fields) => {
                for field in fields {
                    if field.name == name {
                        found.push(parents.clone());
                    }
                    parents.push(field.name);
                    search(field.shape, name, parents, found);
                    parents.pop();
                }
            }
            _ => {}
        }
    }
    let written: Vec<&str> = path.keys().collect();
    let mut found = Vec::new();
    search(Config::SHAPE, written.last()?, &mut Vec::new(), &mut found);
    let distance = |parents: &Vec<&str>| {
        let shared = parents.iter().zip(&written).take_while(|(a, b)| a == b).count();
        parents.len() + written.len() - 2 * shared
    };
    Some(match found.into_iter().min_by_key(distance)?.join(".").as_str() {
        "" => "at the top level".to_owned(),
        parent => format!("under `{parent}`"),
    })
}
