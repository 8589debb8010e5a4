//! Static pods: manifests that the kubelet runs from the node's disk, with no API server.

mod read;

use k8s_openapi::api::core::v1::Pod;

pub(crate) use read::check_manifest;

use crate::config::{File, Resource};
use crate::diagnostic::Report;
use crate::yaml::{Style, emit, to_node};
use crate::{Checked, Config, Error, Mode};

/// Where the kubelet looks for manifests, on OpenShift and with kubeadm.
pub(crate) const MANIFESTS: &str = "/etc/kubernetes/manifests";

/// A checked pod, and the host files that it mounts.
#[derive(Clone, Debug, PartialEq)]
pub struct StaticPod {
    name: String,
    manifest: String,
    files: Vec<File>,
}

impl StaticPod {
    /// Checks `pod` and writes its manifest.
    ///
    /// # Errors
    /// Everything that a static pod cannot have.
    pub fn new(pod: Pod) -> Result<Checked<Self>, Error> {
        Self::parse(emit(&to_node(&pod), Style::Lossless))
    }

    /// Checks the manifest of one Pod, in YAML or JSON. The node gets the text as it is.
    ///
    /// # Errors
    /// Everything that a static pod cannot have, with its position.
    pub fn parse(manifest: impl Into<String>) -> Result<Checked<Self>, Error> {
        let (manifest, mut report) = (manifest.into(), Report::default());
        let name = check_manifest(manifest.as_bytes(), None, &mut report).and_then(|pod| pod.metadata.name);
        report.finish(name.map(|name| Self { name, manifest, files: Vec::new() }))
    }

    /// Adds a file for the pod to mount through a `hostPath` volume.
    #[must_use]
    pub fn with_file(mut self, file: File) -> Self {
        self.files.push(file);
        self
    }

    /// The pod's name. The kubelet appends the node's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that the node gets.
    pub fn manifest(&self) -> &str {
        &self.manifest
    }
}

impl Config {
    /// Adds the pod's files, and its manifest as `/etc/kubernetes/manifests/NAME.yaml`.
    #[must_use]
    pub fn with_static_pod(mut self, pod: StaticPod) -> Self {
        let manifest = File::new(format!("{MANIFESTS}/{}.yaml", pod.name), Resource::inline(pod.manifest));
        self.storage.files.extend(pod.files);
        self.with_file(manifest.with_mode(Mode::new(0o644)).with_overwrite(true))
    }
}
