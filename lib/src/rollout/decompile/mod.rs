//! MachineConfigs and Ignition configs back to Butane. Each result is translated again, and must give the original.

mod attempt;
mod contents;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt;

use attempt::Attempt;
use contents::Unembedding;

use super::PlainFile;
use super::configs::{Configs, refuse_nothing, remark};
use super::extract::DEFAULT_MODE;
use crate::diagnostic::{Code, Diagnostic, Path, Report, Severity, quoted};
use crate::load::{Loaded, Root};
use crate::{Checked, Config, Error, Input, MachineConfig, Options, Spec, Variant, kubernetes};

/// `kubectl apply` keeps its own records here.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Choices for [`decompile`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DecompileOptions {
    spec: Option<Spec>,
    local_files: bool,
}

impl DecompileOptions {
    /// The spec that suits each config, and no local files.
    pub fn new() -> Self {
        Self::default()
    }

    /// The spec to write. The default is the newest `openshift` or `fcos` spec that gives the same Ignition version
    /// back, or else the next that can express the config.
    pub fn spec(self, spec: Spec) -> Self {
        Self { spec: Some(spec), ..self }
    }

    /// Whether binary contents, and text over 32 KiB, become [local files](Decompiled::files).
    pub fn local_files(self, local_files: bool) -> Self {
        Self { local_files, ..self }
    }
}

/// Butane source. It displays as YAML, with one document for each config.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decompiled {
    /// One for each config in the input, in order.
    pub configs: Vec<Config>,
    /// What their `local` keys name. A MachineConfig's are under its name.
    pub files: Vec<PlainFile>,
}

impl fmt::Display for Decompiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.configs.iter().map(Config::to_yaml).collect::<Vec<_>>().join("---\n"))
    }
}

/// Gives Butane that, translated with the inputs as [`Options::previous`], changes nothing on a node.
///
/// `options` apply to Butane inputs.
///
/// ```
/// use butane_rs::rollout::{DecompileOptions, decompile};
/// use butane_rs::{Input, Options};
///
/// let json = r#"{"ignition": {"version": "3.4.0"},
///     "storage": {"files": [{"path": "/etc/a", "mode": 420, "contents": {"source": "data:;base64,aGk="}}]}}"#;
/// let source = decompile(&[Input::new("a.ign", json)], &Options::new(), &DecompileOptions::new())?.strict()?;
/// assert!(source.to_string().ends_with("mode: 0644\n      contents:\n        inline: hi\n"));
/// # Ok::<(), butane_rs::Error>(())
/// ```
///
/// # Errors
/// Every fault in the inputs, and everything in them that Butane cannot express.
pub fn decompile(
    inputs: &[Input],
    options: &Options,
    choices: &DecompileOptions,
) -> Result<Checked<Decompiled>, Error> {
    let mut report = Report::default();
    let configs = Configs::read(inputs, options, Severity::Error, &mut report).without_extras(&mut report).0;
    if configs.is_empty() {
        refuse_nothing(&mut report);
    }
    for config in configs.iter().filter(|config| configs.len() > 1 && config.machine_config().is_none()) {
        let message = "an Ignition config cannot share a Butane file with another config";
        let diagnostic = report.error(Code::SeveralDocuments, Path::default(), message);
        config.place(Root::Ignition, diagnostic.help("decompile it on its own"));
    }
    configs.iter().for_each(|config| refuse_wrapper_fields(config, &mut report));
    // Translation would only repeat the faults of a config that is invalid.
    let invalid: HashSet<_> = report
        .iter()
        .filter(|it| it.severity == Severity::Error && it.code != Code::Unsupported)
        .map(|it| it.file.clone())
        .collect();

    let (mut result, mut directories) = (Decompiled { configs: Vec::new(), files: Vec::new() }, HashSet::new());
    let mut needs_previous = false;
    for original in configs.iter().filter(|config| !invalid.contains(&config.file)) {
        let directory = choices.local_files.then(|| directory_for(original, &mut directories));
        let try_spec =
            |spec| Attempt::new(original, &Unembedding { spec, limits: &options.limits, directory: directory.clone() });
        let Some(attempt) = first_that_works(specs_for(original, choices), try_spec) else { continue };
        report.absorb(attempt.report, |diagnostic| place(original, diagnostic));
        needs_previous |= attempt.needs_previous;
        result.configs.push(attempt.config);
        result.files.extend(attempt.files.into_iter().map(|(path, contents)| PlainFile {
            path,
            mode: DEFAULT_MODE,
            contents,
        }));
    }
    if needs_previous && !report.has_errors() {
        let message = "Butane encodes some of these contents differently, which the operator counts as a change";
        let diagnostic = report.add(Severity::Note, Code::Reencoded, Path::default(), message);
        diagnostic.help("translate with `--previous` and the deployed config, to keep its encodings");
    }
    report.finish(Some(result))
}

fn refuse_wrapper_fields(config: &Loaded, report: &mut Report) {
    let Some(MachineConfig { metadata, spec, .. }) = config.machine_config() else { return };
    let mut refuse = |field, what: String, flag: Option<&str>| {
        let message = format!("Butane has no key for {what}");
        let help = flag.map(|flag| format!("take it out here, and give it to `translate` with `{flag}`"));
        remark(config, Severity::Error, Code::Unsupported, field, message, report).help = help;
    };
    for key in metadata.annotations.keys().filter(|key| *key != LAST_APPLIED) {
        refuse("metadata.annotations", format!("the annotation {}", quoted(key)), Some("--annotation"));
    }
    let is_set = |image: &Option<String>| image.as_ref().is_some_and(|image| !image.is_empty());
    if is_set(&spec.os_image_url) {
        refuse("spec.os_image_url", "`osImageURL`".to_owned(), Some("--os-image-url"));
    }
    if is_set(&spec.base_os_extensions_container_image) {
        refuse("spec.base_os_extensions_container_image", "`baseOSExtensionsContainerImage`".to_owned(), None);
    }
}

fn directory_for(config: &Loaded, taken: &mut HashSet<String>) -> String {
    let Some(wrapper) = config.machine_config() else { return String::new() };
    let name =
        Some(wrapper.metadata.name.as_str()).filter(|name| kubernetes::object_name(name).is_ok()).unwrap_or("config");
    let mut directory = format!("{name}/");
    if !taken.insert(directory.clone()) {
        // No MachineConfig has `_` in its name.
        directory = format!("{name}_{}/", taken.len());
        taken.insert(directory.clone());
    }
    directory
}

/// The specs to try, best first. A later Ignition version needs a later system, so it is a last resort.
fn specs_for(config: &Loaded, choices: &DecompileOptions) -> Vec<Spec> {
    if let Some(spec) = choices.spec {
        return vec![spec];
    }
    let variant = if config.machine_config().is_some() { Variant::OpenShift } else { Variant::Fcos };
    let version = config.ignition().map(|config| config.ignition.version).unwrap_or_default();
    let mut specs: Vec<Spec> = Spec::of(variant).filter(|spec| spec.ignition_version() >= version).collect();
    specs.sort_by_key(|spec| (spec.ignition_version(), Reverse(spec.version())));
    specs.dedup_by_key(|spec| spec.ignition_version());
    // No cluster reads an experimental version, so one is used only to give the same back.
    let stable = specs.iter().filter(|spec| !spec.version().is_experimental()).count();
    specs.truncate(stable.max(1));
    specs
}

/// If none does, the faults of the first stand for all.
fn first_that_works(specs: Vec<Spec>, try_spec: impl Fn(Spec) -> Attempt) -> Option<Attempt> {
    let (&best, others) = specs.split_first()?;
    let first = try_spec(best);
    let mut others = others.iter().filter(|_| first.report.has_errors()).map(|spec| (spec, try_spec(*spec)));
    let Some((spec, mut attempt)) = others.find(|(_, attempt)| !attempt.report.has_errors()) else {
        return Some(first);
    };
    let version = spec.ignition_version();
    let message = format!(
        "{best} cannot express this, so it is written as {spec}, which needs a system that reads Ignition {version}"
    );
    attempt.report.warning(Code::Unsupported, Path::of("ignition.version"), message);
    Some(attempt)
}

/// Moves a diagnostic from its place in the Butane config to the same in `original`.
fn place(original: &Loaded, diagnostic: &mut Diagnostic) {
    let in_wrapper = match diagnostic.path.strip_prefix(&Path::of("openshift")) {
        Some(rest) => Some(Path::of("spec").join(rest)),
        None => diagnostic.path.strip_prefix(&Path::of("metadata")).map(|_| diagnostic.path.clone()),
    };
    let root = if in_wrapper.is_some() { Root::MachineConfig } else { Root::Ignition };
    diagnostic.path = in_wrapper.unwrap_or(diagnostic.path.clone());
    original.place(root, diagnostic);
}
