//! Workloads that were written for a cluster, turned into static pods.

mod convert;
mod documents;
mod env;
mod files;
mod settings;
mod store;
mod volumes;

use std::collections::{BTreeMap, BTreeSet};

use super::StaticPod;
use crate::diagnostic::{Report, Severity};
use crate::{Checked, Error, Input, Limits};
use documents::Documents;

/// Choices for [`StaticPod::from_workload`]. By default nothing that the pod may need is dropped or exposed.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Conversion {
    workload: Option<String>,
    namespace: Option<String>,
    volumes: BTreeMap<String, BTreeSet<String>>,
    embed_secrets: bool,
    drop_service_account: bool,
    drop_pull_secrets: bool,
    limits: Limits,
}

impl Conversion {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses among several workloads, by `NAME` or `KIND/NAME`.
    pub fn workload(self, name: impl Into<String>) -> Self {
        Self { workload: Some(name.into()), ..self }
    }

    /// Puts the pod in this namespace, in place of the workload's.
    pub fn namespace(self, namespace: impl Into<String>) -> Self {
        Self { namespace: Some(namespace.into()), ..self }
    }

    /// Points the volume `name` at a directory that is already on the node.
    pub fn volume(mut self, name: impl Into<String>, host_path: impl Into<String>) -> Self {
        self.volumes.entry(name.into()).or_default().insert(host_path.into());
        self
    }

    /// Whether Secrets become host files and values. Whoever can read the config can then read them.
    pub fn embed_secrets(self, embed_secrets: bool) -> Self {
        Self { embed_secrets, ..self }
    }

    /// Whether the pod gives up its service account and that account's tokens.
    pub fn drop_service_account(self, drop_service_account: bool) -> Self {
        Self { drop_service_account, ..self }
    }

    /// Whether the pod gives up its `imagePullSecrets`, and pulls with the node's credentials.
    pub fn drop_pull_secrets(self, drop_pull_secrets: bool) -> Self {
        Self { drop_pull_secrets, ..self }
    }

    /// Bounds on what the input may cost.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

impl StaticPod {
    /// Makes a static pod of the Pod, Deployment, DaemonSet or StatefulSet among the documents of `inputs`.
    ///
    /// The ConfigMaps that it mounts become files under `/etc/static-pods/POD/VOLUME`, and those in its environment
    /// become values. What has no meaning on a node is left out, with a note each.
    ///
    /// ```
    /// use butane_rs::Input;
    /// use butane_rs::pod::{Conversion, StaticPod};
    ///
    /// let input = [Input::new("agent.yaml", "
    /// apiVersion: v1
    /// kind: ConfigMap
    /// metadata: {name: agent}
    /// data: {agent.conf: verbose}
    /// ---
    /// apiVersion: apps/v1
    /// kind: DaemonSet
    /// metadata: {name: agent}
    /// spec:
    ///   template:
    ///     spec:
    ///       serviceAccountName: agent
    ///       containers: [{name: agent, image: 'agent:1', volumeMounts: [{name: config, mountPath: /config}]}]
    ///       volumes: [{name: config, configMap: {name: agent}}]
    /// ")];
    /// assert!(StaticPod::from_workload(&input, &Conversion::new()).is_err());
    ///
    /// let pod = StaticPod::from_workload(&input, &Conversion::new().drop_service_account(true))?.strict()?;
    /// assert_eq!(pod.files()[0].path, "/etc/static-pods/agent/config/agent.conf");
    /// # Ok::<(), butane_rs::Error>(())
    /// ```
    ///
    /// # Errors
    /// Everything that cannot work on a node, each with the choice that resolves it.
    pub fn from_workload(inputs: &[Input], conversion: &Conversion) -> Result<Checked<Self>, Error> {
        let mut report = Report::default();
        let pod = documents::parse(inputs, &conversion.limits, &mut report).and_then(|sources| {
            let documents = Documents::new(inputs, &sources, &mut report)?;
            let workload = documents.choose(conversion.workload.as_deref(), &mut report)?;
            convert::convert(&documents, workload, conversion, &mut report)
        });
        if report.has_errors() {
            // Notes describe a result, and would bury the reasons that there is none.
            report.retain(|diagnostic| diagnostic.severity > Severity::Note || diagnostic.code == crate::Code::Limit);
        }
        report.finish(pod)
    }
}
