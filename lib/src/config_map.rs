//! MachineConfigs as a hosted cluster takes them.

use std::fmt;

use serde::Serialize;

use crate::diagnostic::{Code, Path, Report, quoted};
use crate::yaml::{Style, emit, to_node};
use crate::{Checked, Error, Output, kubernetes};

const MOST_BYTES: usize = 1 << 20;

/// MachineConfigs in a ConfigMap, for the `spec.config` of a HyperShift NodePool. It displays as YAML.
///
/// ```
/// use butane_rs::{Config, ConfigMap, Options, Spec};
///
/// let config = Config::new(Spec::openshift(4, 18)?).with_name("99-quiet").with_role("worker");
/// let output = config.with_kernel_arguments(["quiet"]).translate(&Options::new())?.strict()?;
/// let wrapped = ConfigMap::new(&output, None, Some("clusters"))?.strict()?;
/// assert!(wrapped.to_string().contains("  name: 99-quiet\n  namespace: clusters\ndata:\n  config: |\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ConfigMap {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata,
    data: Data,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Metadata {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
struct Data {
    config: String,
}

impl ConfigMap {
    /// Wraps the MachineConfigs of `output`. Without a `name`, it takes that of the first.
    ///
    /// # Errors
    /// If `output` is no MachineConfig or is too large for a ConfigMap, or if Kubernetes would refuse a name.
    pub fn new(output: &Output, name: Option<&str>, namespace: Option<&str>) -> Result<Checked<Self>, Error> {
        let mut report = Report::default();
        let Output::MachineConfigs(configs) = output else {
            report.error(
                Code::Conflict,
                Path::default(),
                "a NodePool takes MachineConfigs, and this output is Ignition",
            );
            return report.finish(None);
        };
        let name = name.or(configs.first().map(|first| first.metadata.name.as_str())).unwrap_or_default();
        kubernetes::check(name, "the name of a ConfigMap", kubernetes::object_name, &mut report);
        namespace
            .iter()
            .for_each(|namespace| kubernetes::check(namespace, "a namespace", kubernetes::dns_label, &mut report));
        for config in configs.iter().filter(|config| config.role() != Some("worker")) {
            let message = format!(
                "{} is for another role, but a NodePool applies it to its workers",
                quoted(&config.metadata.name)
            );
            report.warning(Code::Conflict, Path::default(), message);
        }
        let config = output.to_string();
        if config.len() > MOST_BYTES {
            let message = format!("the output has {} bytes, and a ConfigMap holds {MOST_BYTES}", config.len());
            report.error(Code::Limit, Path::default(), message);
        }
        let metadata = Metadata { name: name.to_owned(), namespace: namespace.map(str::to_owned) };
        report.finish(Some(Self { api_version: "v1", kind: "ConfigMap", metadata, data: Data { config } }))
    }

    /// The name by which a NodePool refers to it.
    pub fn name(&self) -> &str {
        &self.metadata.name
    }
}

impl fmt::Display for ConfigMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&emit(&to_node(self), Style::Lossless))
    }
}
