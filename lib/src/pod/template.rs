//! Telling a template that was never rendered from a faulty manifest.

use super::field::Field;
use crate::diagnostic::{Code, Diagnostic, Path, Report, Severity};
use crate::yaml::{Node, Value};

const MESSAGE: &str = "this is an unrendered template";
const HELP: &str = "render it first, with `helm template` or the tool that it was written for";

/// Leads with the cause, where the parser stumbled over an action.
pub(super) fn reword(diagnostic: &mut Diagnostic) {
    if diagnostic.code == Code::Template {
        MESSAGE.clone_into(&mut diagnostic.help(HELP).message);
    }
}

fn add(severity: Severity, at: impl Into<Path>, report: &mut Report) -> &mut Diagnostic {
    report.add(severity, Code::Template, at, MESSAGE).help(HELP)
}

pub(super) fn report(severity: Severity, field: &Field<'_>, report: &mut Report) {
    add(severity, field, report);
}

/// Reports the first unquoted `{{ action }}`, which is well-formed YAML: a mapping whose key is a mapping.
pub(super) fn report_actions(node: &Node, report: &mut Report) -> bool {
    match &node.value {
        Value::Scalar(..) => false,
        Value::Sequence(items) => items.iter().any(|item| report_actions(item, report)),
        Value::Mapping(entries) => entries.iter().any(|(key, value)| {
            let is_action = matches!(key.value, Value::Mapping(_));
            if is_action {
                add(Severity::Error, Path::default(), report).span(node.span);
            }
            is_action || report_actions(value, report)
        }),
    }
}

/// Whether a value that Kubernetes refuses looks like the placeholder of Go, Jinja, Terraform or a shell.
pub(super) fn is_placeholder(text: &str) -> bool {
    ["{{", "{%", "${"].iter().any(|marker| text.contains(marker))
}

/// Programs take templates of their own as arguments, so in free text only Helm's objects are a sure sign.
pub(super) fn is_helm(text: &str) -> bool {
    let actions = text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    actions.into_iter().any(|action| [".Values.", ".Release.", ".Chart."].iter().any(|object| action.contains(object)))
}
