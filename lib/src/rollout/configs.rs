//! The configs that a cluster would hold after the inputs were applied.

use std::collections::HashMap;

use super::Release;
use super::pool::{Pool, role, roles};
use crate::diagnostic::{Code, Diagnostic, Path, Report, Severity, quoted};
use crate::load::{Body, Loaded, Root, load};
use crate::{Input, MachineConfig, Options};

pub(super) struct Configs(pub(super) Vec<Loaded>);

impl Configs {
    /// Faults that leave a config readable get the severity `invalid`.
    pub(super) fn read(inputs: &[Input], options: &Options, invalid: Severity, report: &mut Report) -> Self {
        let mut configs = load(inputs, options, invalid, report);
        for config in configs.iter_mut().filter(|config| config.written().is_some()) {
            if let Body::MachineConfig(wrapper) = &mut config.body {
                reread(wrapper);
            }
        }
        Self(configs)
    }

    /// Leaves out the operator's own results, which `oc get` lists beside their sources, and exact repeats.
    pub(super) fn without_extras(mut self, report: &mut Report) -> Self {
        if !roles(&self.0).is_empty() {
            self.0.retain(|config| {
                let is_rendered = role(config).is_none() && name(config).starts_with("rendered-");
                if is_rendered {
                    let message = format!("{} is the result of a merge, so it is skipped", quoted(name(config)));
                    remark(config, Severity::Note, Code::Skipped, "metadata.name", message, report);
                }
                !is_rendered
            });
        }
        // A source and its translation often lie side by side.
        let mut first = HashMap::new();
        let is_new = |config| {
            let Some(wrapper) = Loaded::machine_config(config) else { return true };
            let earlier: &Loaded = first.entry((role(config), name(config))).or_insert(config);
            std::ptr::eq(earlier, config) || earlier.machine_config() != Some(wrapper)
        };
        let mut kept = self.0.iter().map(is_new).collect::<Vec<_>>().into_iter();
        self.0.retain(|_| kept.next().unwrap_or(true));
        self
    }

    /// Whether there are configs, and none has a role.
    pub(super) fn names_no_pool(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|config| role(config).is_none())
    }

    /// Names are cluster-wide, so applying one of two namesakes takes the other out of its pool.
    pub(super) fn warn_of_namesakes(&self, report: &mut Report) {
        let mut roles = HashMap::new();
        for (config, role) in self.0.iter().filter_map(|config| Some((config, role(config)?))) {
            if let Some(other) = roles.insert(name(config), role).filter(|other| *other != role) {
                let message = format!("a config for {} is named {} too", quoted(other), quoted(name(config)));
                remark(config, Severity::Warning, Code::RepeatedName, "metadata.name", message, report)
                    .help("a cluster keeps only one, so the other's pool would lose it; rename one");
            }
        }
    }

    /// The pool of `role`, or else one of the configs that have no role.
    pub(super) fn pool(&self, pool: Option<&str>, release: Release, report: &mut Report) -> Pool<'_> {
        let pool = match pool.filter(|_| !self.names_no_pool()) {
            Some(pool) => Pool::select(&self.0, pool, release),
            None => Pool::of(self.0.iter().filter(|config| role(config).is_none()).collect(), release),
        };
        let mut seen = HashMap::new();
        for config in pool.members.iter().filter(|config| config.machine_config().is_some()) {
            if let Some(earlier) = seen.insert(name(config), config) {
                let other = earlier.file.as_deref().map(|file| format!(" in {}", quoted(file))).unwrap_or_default();
                let message = format!("a different config{other} is named {} too", quoted(name(config)));
                remark(config, Severity::Error, Code::Duplicate, "metadata.name", message, report)
                    .help("a cluster keeps whichever was applied last; give only one");
            }
        }
        pool
    }
}

/// Butane's YAML loses the first line of a text if it is empty, and blank lines at the very end. The cluster
/// gets the YAML.
pub(super) fn reread(wrapper: &mut MachineConfig) {
    let yaml = wrapper.to_string();
    if (yaml.contains(" |2") || yaml.contains(" |+"))
        && let Ok(read) = MachineConfig::parse(yaml)
    {
        *wrapper = read.ignore_warnings();
    }
}

/// The name of a MachineConfig, or the file of an Ignition config.
pub(crate) fn name(config: &Loaded) -> &str {
    config.machine_config().map(|wrapper| &wrapper.metadata.name).or(config.file.as_ref()).map_or("", String::as_str)
}

/// Reports on a field of a MachineConfig.
pub(super) fn remark<'r>(
    config: &Loaded,
    severity: Severity,
    code: Code,
    field: &'static str,
    message: String,
    report: &'r mut Report,
) -> &'r mut Diagnostic {
    let diagnostic = report.add(severity, code, Path::of(field), message);
    config.place(Root::MachineConfig, diagnostic);
    diagnostic
}

pub(super) fn refuse_nothing(report: &mut Report) {
    if !report.has_errors() {
        report.error(
            Code::Missing,
            Path::default(),
            "the input holds no Butane config, MachineConfig or Ignition config",
        );
    }
}
