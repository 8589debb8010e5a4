//! A tree to an Ignition config.

use super::{Config, validate};
use crate::diagnostic::{At, Code, Diagnostic, Path, Report, Severity, Step, quoted};
use crate::spec::FieldRules;
use crate::yaml::{Dialect, Node, Reader, Source, UnknownKey};
use crate::{IgnitionVersion, Limits};

/// Reads `node` as a config of `version`, whichever it claims. Diagnostics have paths in JSON's spelling.
pub(crate) fn config(node: &Node, version: IgnitionVersion, dialect: Dialect, report: &mut Report) -> Config {
    let absent = FieldRules::absent_from_ignition(version);
    let hides = |at: At<'_>| {
        let keys: Vec<String> = at.keys_upward().map(snake_case).collect();
        keys == ["version", "ignition"] || absent.find(|| keys.iter().map(String::as_str)).is_some()
    };
    let mut on_unknown = |key: UnknownKey, report: &mut Report| {
        if key.path.to_string().to_lowercase() != "$.ignition.version" {
            let diagnostic = key.report(Severity::Warning, report);
            if key.siblings.contains(&key.name()) {
                diagnostic.code = Code::KeyNotInSpec;
                diagnostic.help(format!("it came after Ignition {version}"));
            } else if let Some(meant) = key.siblings.iter().find(|sibling| sibling.eq_ignore_ascii_case(key.name())) {
                diagnostic.help(format!("Ignition reads it as `{meant}`; write that"));
            }
        }
    };
    let mut reader = Reader::new(dialect, &mut on_unknown, report).hiding(&hides);
    let mut config: Config = reader.read(node, At::Root).unwrap_or_default();
    config.repairs = reader.repairs;
    config.ignition.version = version;
    config
}

pub(crate) fn version_text(node: &Node) -> Option<&str> {
    fn any_case<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
        let (_, (_, value)) =
            node.entries(&mut |_| ()).into_iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key))?;
        Some(value).filter(|value| !value.is_null())
    }
    any_case(any_case(node, "ignition")?, "version")?.text()
}

fn snake_case(key: &str) -> String {
    let key = key.replace("MiB", "Mib");
    key.chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]))
        .collect()
}

/// `path`, whose keys are the model's fields, with the keys that JSON has.
pub(crate) fn json_path(path: &Path) -> Path {
    let camel_case = |key: &str| {
        let capitalise = |word: &str| match word {
            "mib" => "MiB".to_owned(),
            "url" | "os" => word.to_ascii_uppercase(),
            _ => word.chars().take(1).map(|c| c.to_ascii_uppercase()).chain(word.chars().skip(1)).collect(),
        };
        let mut words = key.split('_');
        words.next().map(str::to_owned).into_iter().chain(words.map(capitalise)).collect::<String>()
    };
    let respell =
        |step: &Step<'static>| step.as_key().map_or_else(|| step.clone(), |key| Step::Key(camel_case(key).into()));
    Path(path.0.iter().map(respell).collect())
}

/// Checks a config that another embeds at `at`. Like Butane, this checks values only if it has the parent's `version`.
pub(crate) fn check_child(json: &[u8], version: IgnitionVersion, limits: &Limits, at: At<'_>, report: &mut Report) {
    let mut found = Report::default();
    let mut source = Source::json(None, json, limits, &mut found);
    if !json.starts_with(b"{") && json.first().is_some_and(|first| !first.is_ascii()) {
        // Ignition, unlike us, does not skip a byte order mark.
        found.error(Code::Encoding, Path::default(), "it starts with a byte order mark");
    }
    if let Some(source) = &mut source {
        let null = Node::scalar("null", crate::yaml::Tag::Plain);
        let document = source.documents.first().unwrap_or(&null);
        let mut own = Report::default();
        let child = config(document, version, Dialect::Json, &mut own);
        let claimed = version_text(document).unwrap_or_default();
        if IgnitionVersion::is_well_formed(claimed) && claimed.parse() != Ok(version) {
            own.retain(|diagnostic| diagnostic.severity == Severity::Error);
            let message = format!("this config is Ignition {}, not {version}, so it is not checked", quoted(claimed));
            report.warning(Code::UncheckedChild, at.key("version"), message);
        } else {
            if claimed.parse() != Ok(version) {
                own.error(
                    Code::UnknownSpec,
                    Path::of("ignition.version"),
                    format!("it needs a version such as {version}"),
                );
            }
            let mut invalid = Report::default();
            validate::config(&child, &mut invalid);
            own.absorb(invalid, |diagnostic| diagnostic.path = json_path(&diagnostic.path));
        }
        found.absorb(own, |diagnostic| source.place(Some(document), diagnostic));
    }
    report.absorb(found, |diagnostic| {
        let line = diagnostic.position.take().map(|position| format!(", line {}", position.line)).unwrap_or_default();
        let message = format!("in the embedded config at {}{line}: {}", diagnostic.path, diagnostic.message);
        *diagnostic = Diagnostic { message, path: at.key("inline").into(), span: None, ..diagnostic.clone() };
    });
}
