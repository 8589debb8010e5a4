//! Units that do not parse, and settings that systemd ignores because their section is misspelt or missing.

use super::Subject;
use super::contents::{Kind, Text};
use super::findings::Findings;
use crate::diagnostic::{Code, Path, Report, Severity, Span, nearest, one_of, quoted};
use crate::go;
use crate::ignition::unit_file;

/// The sections of each type of unit, besides `Unit` and `Install`.
const UNIT_SECTIONS: &[(&str, &[&str])] = &[
    (".automount", &["Automount"]),
    (".device", &[]),
    (".mount", &["Mount"]),
    (".path", &["Path"]),
    (".scope", &["Scope"]),
    (".service", &["Service"]),
    (".slice", &["Slice"]),
    (".socket", &["Socket"]),
    (".swap", &["Swap"]),
    (".target", &[]),
    (".timer", &["Timer"]),
];

const QUADLET_SECTIONS: &[(&str, &[&str])] = &[
    (".artifact", &["Artifact", "Service", "Quadlet"]),
    (".build", &["Build", "Service", "Quadlet"]),
    (".container", &["Container", "Service", "Quadlet"]),
    (".image", &["Image", "Service", "Quadlet"]),
    (".kube", &["Kube", "Service", "Quadlet"]),
    (".network", &["Network", "Service", "Quadlet"]),
    (".pod", &["Pod", "Service", "Quadlet"]),
    (".volume", &["Volume", "Service", "Quadlet"]),
];

/// Without its own section, a unit of these types has nothing to do and does not load.
const ESSENTIAL: [&str; 7] = ["Container", "Kube", "Mount", "Path", "Service", "Socket", "Timer"];

pub(super) fn check(subject: &Subject<'_>, text: &Text<'_>, findings: &mut Findings<'_>) {
    let Some((own, is_dropin)) = sections_for(text) else { return };
    let Ok(contents) = std::str::from_utf8(&text.bytes) else { return };
    let known = || own.iter().copied().chain(["Unit", "Install"]);
    let span = |part: &str| {
        let start = part.as_ptr().addr() - contents.as_ptr().addr();
        Span::new(start, start + part.len())
    };
    let mut found = Report::default();
    let sections = match (unit_file::parse(contents), text.kind) {
        (Ok(sections), _) => sections,
        // Translation reports this at the key, as Butane does.
        (Err(error), Kind::Unit(_)) => {
            let line = contents.lines().nth(error.line - 1).unwrap_or(contents).trim();
            found.error(Code::UnitSyntax, Path::default(), error.cause).span(span(line));
            findings.replace(subject.loaded, Code::UnitSyntax, text.at.clone());
            Vec::new()
        }
        // Ignition does not parse a file, and systemd skips a line that it cannot.
        (Err(_), _) => return,
    };
    let mut lines = contents.lines().map(str::trim);
    if let Some(line) = lines.find(|line| !line.is_empty() && !line.starts_with(['#', ';']))
        && !line.starts_with('[')
        && line.contains('=')
    {
        let diagnostic =
            found.warning(Code::UnitSection, Path::default(), "systemd ignores a setting before any section");
        diagnostic.span(span(line)).help(format!("put it under {}", one_of(known().map(|name| format!("[{name}]")))));
    }
    for name in sections.iter().map(|section| section.name) {
        if name.starts_with("X-") || name.contains('\n') || known().any(|known| known == name) {
            continue;
        }
        let meant = nearest(name, known());
        let lacks = |wanted| meant == Some(wanted) && sections.iter().all(|section| section.name != wanted);
        let is_fatal = !is_dropin && own.first().is_some_and(|own| ESSENTIAL.contains(own) && lacks(own));
        let severity = if is_fatal { Severity::Error } else { Severity::Warning };
        let message = format!("systemd ignores the section {}", quoted(&format!("[{name}]")));
        found.add(severity, Code::UnitSection, Path::default(), message).span(span(name)).help(match meant {
            Some(meant) => format!("did you mean `[{meant}]`?"),
            None => format!("this kind of unit takes {}", one_of(known().map(|name| format!("[{name}]")))),
        });
        if lacks("Install") {
            findings.replace(subject.loaded, Code::NoInstallSection, text.at.clone());
        }
        if found.is_full(severity) {
            break;
        }
    }
    findings.add_within(subject.loaded, text, found);
}

/// The sections of its type, if `text` is part of a unit, and whether it is a drop-in.
fn sections_for(text: &Text<'_>) -> Option<(&'static [&'static str], bool)> {
    let (table, unit, is_dropin) = match text.kind {
        Kind::Unit(name) => (UNIT_SECTIONS, name, text.at.keys().any(|key| key == "dropins")),
        Kind::File(file) => {
            let path = file.path.as_str();
            let table = match path {
                _ if path.contains("/containers/systemd/") => QUADLET_SECTIONS,
                _ if path.contains("/systemd/system/") || path.contains("/systemd/user/") => UNIT_SECTIONS,
                _ => return None,
            };
            let amended = path.rsplit_once(".d/").filter(|_| path.ends_with(".conf")).map(|(unit, _)| unit);
            (table, amended.unwrap_or(path), amended.is_some())
        }
        _ => return None,
    };
    let (_, sections) = table.iter().find(|(suffix, _)| *suffix == go::path::extension(unit))?;
    Some((sections, is_dropin))
}
