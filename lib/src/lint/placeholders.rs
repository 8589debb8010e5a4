//! Placeholders that were never filled.

use std::collections::HashSet;
use std::ops::Range;

use super::Subject;
use super::contents::Text;
use super::findings::{Findings, Holder, descend};
use crate::diagnostic::{At, Code, Diagnostic, Path, Report, Severity, Span, quoted};
use crate::variables::markers;
use crate::yaml::{Node, Value};
use crate::{Options, load::Loaded};

pub(super) fn any_in(text: &str) -> bool {
    markers(text).any(|(_, marker)| marker.name().is_some())
}

/// Whether `text` has the markers of some other tool's templates.
pub(super) fn looks_templated(text: &str) -> bool {
    ["{{", "${", "{%", "<%", "%{"].iter().any(|marker| text.contains(marker))
}

pub(super) fn check(subject: &Subject<'_>, texts: &[Text<'_>], options: &Options, findings: &mut Findings<'_>) {
    let config = subject.loaded;
    // Translation then reports those in the Butane text, and any that it leaves were escaped.
    let is_filled = options.variables.is_some() && config.written().is_some();
    in_fields(config, is_filled, findings);

    let texts = texts.iter().filter_map(|text| Some((text, std::str::from_utf8(&text.bytes).ok()?)));
    let texts: Vec<_> = texts.filter(|(_, contents)| any_in(contents)).collect();
    let substitutes = |line: &&str| line.split(|c: char| !c.is_alphanumeric()).any(|word| word == "sed");
    let commands = texts.iter().flat_map(|(_, contents)| contents.lines()).filter(substitutes);
    let filled_on_node: HashSet<&str> = commands.flat_map(|line| unfilled(line).map(|range| &line[range])).collect();
    for (text, contents) in texts {
        if is_filled && Holder::of(config, text).inline.is_some() {
            continue;
        }
        let mut found = Report::unbounded();
        for range in unfilled(contents).filter(|range| !filled_on_node.contains(&contents[range.clone()])) {
            let can_set = config.written().is_some() && !is_filled;
            found.push(left_in(&contents[range.clone()], can_set)).span(Span::new(range.start, range.end));
        }
        findings.add_within(config, text, found);
    }
}

/// The first use of each placeholder outside comments.
fn unfilled(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut end, mut seen) = (0, HashSet::new());
    let lines = text.split_inclusive('\n').map(move |line| {
        end += line.len();
        (end - line.len(), line)
    });
    let ranges = lines.filter(|(_, line)| !line.trim_start().starts_with('#')).flat_map(|(start, line)| {
        let named = markers(line).filter(|(_, marker)| marker.name().is_some());
        named.map(move |(range, _)| start + range.start..start + range.end)
    });
    ranges.filter(move |range| seen.insert(&text[range.clone()]))
}

fn left_in(placeholder: &str, can_set: bool) -> Diagnostic {
    let message = format!("the placeholder {} was never filled", quoted(placeholder));
    let mut diagnostic = Diagnostic::new(Severity::Error, Code::Placeholder, message);
    if let Some((_, marker)) = markers(placeholder).next().filter(|_| can_set) {
        diagnostic.help = marker.name().map(|name| format!("replace it, or give it a value with `--set {name}=…`"));
    }
    diagnostic
}

fn in_fields(config: &Loaded, is_filled: bool, findings: &mut Findings<'_>) {
    for (source, document, root) in config.documents() {
        let Some(node) = descend(document, &root) else { continue };
        each_field(node, At::Root, &mut |scalar, value, at| {
            let path = || root.clone().join(&Path::from(at).0);
            for range in unfilled(value) {
                let mut diagnostic = left_in(&value[range.clone()], config.written().is_some());
                diagnostic.path = path();
                source.place(None, diagnostic.span(scalar.span));
                findings.mark_unfilled(&diagnostic);
                if !is_filled {
                    source.place(None, diagnostic.span(source.span_within(scalar, range)));
                    findings.push(diagnostic);
                }
            }
        });
    }
}

/// Visits each scalar but contents, which are checked decoded, and the copies that the API server keeps.
fn each_field(node: &Node, at: At<'_>, visit: &mut dyn FnMut(&Node, &str, At<'_>)) {
    match &node.value {
        Value::Scalar(value, _) => {
            if !matches!(at, At::Key(_, "inline" | "contents")) && !value.starts_with("data:") {
                visit(node, value, at);
            }
        }
        Value::Sequence(_) => at.each(node.items()).for_each(|(at, item)| each_field(item, at, visit)),
        Value::Mapping(_) => {
            for (key, (_, value)) in node.entries(&mut |_| ()) {
                if key != "kubectl.kubernetes.io/last-applied-configuration" {
                    each_field(value, at.key(key), visit);
                }
            }
        }
    }
}
