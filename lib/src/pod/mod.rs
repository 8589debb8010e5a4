//! Static pods: manifests that the kubelet runs from the node's disk, with no API server.
//!
//! The types are k8s-openapi's. The application chooses their Kubernetes version, with a feature such as `latest`
//! on its own dependency on that crate.

mod check;
mod field;
mod read;
mod template;
mod workload;

use k8s_openapi::api::core::v1::Pod;

#[cfg_attr(not(feature = "lint"), expect(unused_imports))]
pub(crate) use read::check_manifest;
pub use workload::Conversion;

use crate::config::{File, Resource};
use crate::diagnostic::Report;
use crate::yaml::{Style, emit, to_node};
use crate::{Checked, Config, Error, Mode};
use check::Standard;

/// Where the kubelet looks for manifests, on OpenShift and with kubeadm.
pub(crate) const MANIFESTS: &str = "/etc/kubernetes/manifests";

/// A checked pod, and the host files that it mounts.
///
/// ```
/// use butane_rs::config::{File, Resource};
/// use butane_rs::pod::StaticPod;
/// use butane_rs::{Config, Options, Spec};
///
/// let manifest = "
/// apiVersion: v1
/// kind: Pod
/// metadata: {name: web, namespace: kube-system}
/// spec:
///   containers:
///     - name: web
///       image: registry.example.com/web:1.0
///       volumeMounts: [{name: site, mountPath: /srv, readOnly: true}]
///   volumes: [{name: site, hostPath: {path: /etc/web}}]
/// ";
/// let page = File::new("/etc/web/index.html", Resource::inline("hello"));
/// let pod = StaticPod::parse(manifest)?.strict()?.with_file(page);
/// let config = Config::new(Spec::openshift(4, 18)?).with_name("99-worker-web").with_role("worker");
/// let output = config.with_static_pod(pod).translate(&Options::new())?.strict()?;
/// assert!(output.to_string().contains("path: /etc/kubernetes/manifests/web.yaml"));
///
/// let error = StaticPod::parse(manifest.replace("readOnly", "readonly")).unwrap_err();
/// assert!(error.to_string().ends_with("line 9 col 52: unknown key `readonly`; did you mean `readOnly`?"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct StaticPod {
    name: String,
    manifest: String,
    /// Whether the manifest holds a Secret's values, and so is for root alone.
    is_private: bool,
    files: Vec<File>,
}

impl StaticPod {
    /// Checks `pod` and writes its manifest, without `status` and `managedFields`, which the kubelet has no use for.
    ///
    /// # Errors
    /// Everything that a static pod cannot have, with its path.
    pub fn new(pod: Pod) -> Result<Checked<Self>, Error> {
        let (mut found, mut report) = (Report::default(), Report::default());
        let pod = Self::check(write(pod), &mut found);
        // The caller has never seen the text.
        report.absorb(found, |diagnostic| diagnostic.position = None);
        report.finish(pod)
    }

    /// Checks the manifest of one Pod, in YAML or JSON. The node gets the text as it is.
    ///
    /// # Errors
    /// Everything that a static pod cannot have, with its position.
    pub fn parse(manifest: impl Into<String>) -> Result<Checked<Self>, Error> {
        let mut report = Report::default();
        let pod = Self::check(manifest.into(), &mut report);
        report.finish(pod)
    }

    fn check(manifest: String, report: &mut Report) -> Option<Self> {
        let name = read::manifest(manifest.as_bytes(), Standard::Strict, report)?.metadata.name?;
        Some(Self { name, manifest, is_private: false, files: Vec::new() })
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

    /// The host files that come with it.
    pub fn files(&self) -> &[File] {
        &self.files
    }
}

/// Fields come in k8s-openapi's order, which is alphabetical, and only if they are set. `managedFields` alone would
/// have an order that depends on how the application builds serde_json.
fn write(mut pod: Pod) -> String {
    (pod.status, pod.metadata.managed_fields) = (None, None);
    emit(&to_node(&pod), Style::Lossless)
}

impl Config {
    /// Adds the pod's files, and its manifest as `/etc/kubernetes/manifests/NAME.yaml`.
    #[must_use]
    pub fn with_static_pod(mut self, pod: StaticPod) -> Self {
        let manifest = File::new(format!("{MANIFESTS}/{}.yaml", pod.name), Resource::inline(pod.manifest));
        let mode = Mode::new(if pod.is_private { 0o600 } else { 0o644 });
        self.storage.files.extend(pod.files);
        self.with_file(manifest.with_mode(mode).with_overwrite(true))
    }
}
