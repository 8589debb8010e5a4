//! Contents that their reader will not parse: JSON, TOML, YAML, static pods, child configs and certificates.

use serde::de::IgnoredAny;

use super::Subject;
use super::contents::{Kind, Text};
use super::findings::Findings;
use super::placeholders::looks_templated;
use crate::diagnostic::{Code, Path, Report, Severity, Span};
use crate::rollout::Release;
use crate::yaml::Source;
use crate::{Limits, ignition, pod};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Json,
    Toml,
    Yaml,
}

/// Files whose reader is known, and takes no comments in JSON and no templates: how their paths start and end.
const KNOWN_READERS: &[(&str, &[&str], Format)] = &[
    ("/etc/cni/net.d/", &[".conf", ".conflist", ".json"], Format::Json),
    ("/etc/containerd/", &[".toml"], Format::Toml),
    ("/etc/containers/", &[".json"], Format::Json),
    ("/etc/containers/containers.conf", &[".conf"], Format::Toml),
    ("/etc/containers/registries.conf", &[".conf"], Format::Toml),
    ("/etc/containers/registries.d/", &[".yaml"], Format::Yaml),
    ("/etc/containers/storage.conf", &[".conf"], Format::Toml),
    ("/etc/crio/crio.conf.d/", &[""], Format::Toml),
    ("/etc/crio/crio.conf", &[".conf"], Format::Toml),
    ("/etc/docker/", &[".json"], Format::Json),
    ("/etc/kubernetes/cni/net.d/", &[".conf", ".conflist", ".json"], Format::Json),
    ("/etc/kubernetes/kubelet.conf", &[".conf"], Format::Yaml),
    ("/etc/zincati/config.d/", &[".toml"], Format::Toml),
    ("/var/lib/kubelet/", &[".json"], Format::Json),
];

const ENDINGS: [(&str, Format); 5] = [
    (".json", Format::Json),
    (".ign", Format::Json),
    (".toml", Format::Toml),
    (".yaml", Format::Yaml),
    (".yml", Format::Yaml),
];

pub(super) fn check(subject: &Subject<'_>, text: &Text<'_>, limits: &Limits, findings: &mut Findings<'_>) {
    let mut found = Report::default();
    match text.kind {
        // An empty file masks another, or is filled later.
        Kind::File(_) if text.bytes.trim_ascii().is_empty() => {}
        Kind::File(file) if is_manifest(&file.path) => {
            let mut in_pod = Report::default();
            pod::check_manifest(&text.bytes, subject.release.map(Release::kubernetes_minor), &mut in_pod);
            // The whole config may be a template, to be rendered before it is applied.
            found.absorb(in_pod, |diagnostic| {
                if diagnostic.code == Code::Template {
                    diagnostic.severity = Severity::Warning;
                }
            });
        }
        Kind::File(file) => by_format(&file.path, &text.bytes, limits, &mut found),
        Kind::Child => child(&text.bytes, limits, &mut found),
        Kind::Authority if !String::from_utf8_lossy(&text.bytes).contains("-----BEGIN ") => {
            found.error(Code::Syntax, Path::default(), "there is no PEM certificate");
        }
        _ => {}
    }
    findings.add_within(subject.loaded, text, found);
}

/// The kubelet reads every file of its directory that is not hidden, whatever its ending.
fn is_manifest(path: &str) -> bool {
    path.rsplit_once('/').is_some_and(|(directory, name)| directory == pod::MANIFESTS && !name.starts_with('.'))
}

fn by_format(path: &str, bytes: &[u8], limits: &Limits, report: &mut Report) {
    let mut readers = KNOWN_READERS.iter().filter(|(start, ..)| path.starts_with(start));
    let known = readers.find(|(_, endings, _)| endings.iter().any(|ending| path.ends_with(ending))).map(|row| row.2);
    let by_ending = || ENDINGS.iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, format)| *format);
    let Some(format) = known.or_else(by_ending) else { return };
    let text = String::from_utf8_lossy(bytes);
    let fault = match format {
        Format::Json => json_fault(&text, known.is_none()),
        Format::Toml => toml::de::DeTable::parse(&text).err().map(|error| {
            (error.span().map_or(0, |span| span.start), format!("this is not TOML: {}", error.message().trim_end()))
        }),
        Format::Yaml => yaml_fault(&text, limits),
    };
    let Some((offset, message)) = fault else { return };
    // A unit may render a template before anything reads it. A parser stops at most a little way past its marker.
    let line_end = text.ceil_char_boundary(offset);
    let line_end = text[line_end..].find('\n').map_or(text.len(), |length| line_end + length);
    let diagnostic = match (text[..line_end].lines().rev().take(3).any(looks_templated), known) {
        (false, _) => report.error(Code::FileSyntax, Path::default(), message),
        (true, Some(_)) => {
            report.warning(Code::Template, Path::default(), message).help("this looks like an unrendered template")
        }
        (true, None) => return,
    };
    diagnostic.span(Span::new(offset, offset));
}

/// With `lenient`, comments and a stream of values pass, since some readers take them.
fn json_fault(text: &str, lenient: bool) -> Option<(usize, String)> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    if !lenient {
        return Some(Source::json_fault(text, &error));
    }
    let error =
        serde_json::Deserializer::from_str(&without_comments(text)).into_iter::<IgnoredAny>().find_map(Result::err)?;
    Some(Source::json_fault(text, &error))
}

/// `json` with its comments blanked. If it has any, its dialect allows trailing commas, which are blanked too.
fn without_comments(json: &str) -> String {
    let (mut bytes, mut at) = (json.as_bytes().to_vec(), 0);
    let (mut in_string, mut has_comments, mut comma, mut trailing) = (false, false, None, Vec::new());
    while let Some(byte) = bytes.get(at).copied() {
        let comment_end = match &bytes[at..] {
            [b'/', b'/', ..] | [b'#', ..] if !in_string => Some("\n"),
            [b'/', b'*', ..] if !in_string => Some("*/"),
            _ => None,
        };
        if let Some(end) = comment_end {
            let length = json[at..].find(end).map_or(json.len() - at, |length| length + end.len());
            bytes[at..at + length].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            (at, has_comments) = (at + length, true);
            continue;
        }
        match byte {
            b'\\' if in_string => at += 1,
            b'"' => in_string = !in_string,
            b']' | b'}' if !in_string => trailing.extend(comma),
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            comma = (byte == b',').then_some(at);
        }
        at += 1;
    }
    trailing.into_iter().filter(|_| has_comments).for_each(|at| bytes[at] = b' ');
    String::from_utf8_lossy(&bytes).into_owned()
}

fn yaml_fault(text: &str, limits: &Limits) -> Option<(usize, String)> {
    let mut found = Report::default();
    Source::yaml(None, text.as_bytes(), limits, &mut found);
    let fault = found.into_iter().find(|fault| fault.code != Code::Limit)?;
    let position = fault.position?;
    let start: usize = text.split_inclusive('\n').take(position.line - 1).map(str::len).sum();
    let column: usize = text[start..].chars().take(position.column - 1).map(char::len_utf8).sum();
    Some((start + column, fault.message))
}

fn child(bytes: &[u8], limits: &Limits, report: &mut Report) {
    let text = String::from_utf8_lossy(bytes);
    if text.lines().any(|line| line.starts_with("variant:")) {
        let diagnostic = report.error(Code::WrongDocument, Path::default(), "this is Butane, not Ignition JSON");
        diagnostic.help("translate it first, and embed the output");
    } else if Source::json(None, bytes, limits, report).is_some()
        && let Err(error) = ignition::Config::parse(bytes)
    {
        let errors = error.diagnostics().iter().filter(|found| found.severity == Severity::Error);
        errors.for_each(|found| _ = report.push(found.clone()));
    }
}
