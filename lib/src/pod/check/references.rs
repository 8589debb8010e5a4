//! What a static pod cannot have: references to objects of the API server.

use super::Checker;
use crate::diagnostic::{Code, Severity};
use crate::pod::field::Field;

/// From this minor version the kubelet refuses the whole manifest (`PreventStaticPodAPIReferences`).
pub(super) const REFUSED_FROM: u16 = 34;

/// Patterns below the pod's spec, and what they refer to. The kubelet passes over an empty name.
const IN_SPEC: &[(&str, &str)] = &[
    ("serviceAccountName|serviceAccount", "a service account"),
    ("imagePullSecrets.*.name", "a Secret"),
    ("resourceClaims", "a ResourceClaim"),
    ("initContainers|containers.*.env.*.valueFrom.configMapKeyRef.name", "a ConfigMap"),
    ("initContainers|containers.*.env.*.valueFrom.secretKeyRef.name", "a Secret"),
    ("initContainers|containers.*.envFrom.*.configMapRef.name", "a ConfigMap"),
    ("initContainers|containers.*.envFrom.*.secretRef.name", "a Secret"),
];

const IN_VOLUME: &[(&str, &str)] = &[
    ("configMap", "a ConfigMap"),
    ("secret|azureFile", "a Secret"),
    ("cephfs|cinder|flexVolume|iscsi|rbd|scaleIO|storageos.secretRef.name", "a Secret"),
    ("persistentVolumeClaim|ephemeral", "a PersistentVolumeClaim"),
    ("csi", "a CSI driver"),
    ("glusterfs", "an Endpoints object"),
    ("projected.sources.*.clusterTrustBundle", "a ClusterTrustBundle"),
    ("projected.sources.*.podCertificate", "a PodCertificateRequest"),
    ("projected.sources.*.serviceAccountToken", "a service account"),
    ("projected.sources.*.configMap", "a ConfigMap"),
    ("projected.sources.*.secret", "a Secret"),
];

/// A place where `volume` refers to the API server, and to what. What cannot become files comes first.
pub(in crate::pod) fn volume_reference<'a>(volume: &Field<'a>) -> Option<(Field<'a>, &'static str)> {
    IN_VOLUME.iter().find_map(|(pattern, what)| Some((volume.select(pattern).into_iter().next()?, *what)))
}

impl Checker<'_> {
    pub(in crate::pod) fn references(&mut self, spec: &Field<'_>) {
        let in_spec = IN_SPEC.iter().flat_map(|(pattern, what)| {
            spec.select(pattern).into_iter().filter(|field| !field.is_empty()).map(|field| (field, *what))
        });
        let severity = self.standard.refused_if(|minor| minor >= REFUSED_FROM);
        let help = match severity {
            Severity::Error => "use `hostPath` volumes and plain values; `butane-rs static-pod` converts to them",
            _ => "the API server refuses its mirror pod, and from Kubernetes 1.34 the kubelet refuses the pod itself",
        };
        for (field, what) in in_spec.chain(spec.select("volumes.*").iter().filter_map(volume_reference)) {
            let message = format!("a static pod cannot refer to {what}");
            self.report.add(severity, Code::ApiReference, &field, message).help(help);
        }
    }
}
