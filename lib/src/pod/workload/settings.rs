//! The pod's own settings that only a cluster can honour: its records, scheduling and credentials.

use k8s_openapi::api::core::v1::{Pod, PodSpec};

use super::convert::{Converter, essential};
use super::documents::Documents;
use crate::diagnostic::{Code, Diagnostic, Report, Severity, quoted};
use crate::kubernetes;
use crate::pod::field::Field;

impl<'a> Converter<'a> {
    pub(super) fn metadata(&mut self, template: &Field<'a>, pod: &mut Pod, report: &mut Report) {
        let (object, kind) = (&self.workload.field, self.workload.kind);
        if let Some(namespace) = &self.choices.namespace {
            if let Err(rule) = kubernetes::dns_label(namespace) {
                let message = format!("{} cannot be a namespace", quoted(namespace));
                report.push(Diagnostic::new(Severity::Error, Code::InvalidName, message)).help(rule);
            }
            pod.metadata.namespace = Some(namespace.clone());
        }
        if kind != "Pod" {
            let message =
                format!("only the {kind}'s pod template is kept, and one pod runs on every node that gets it");
            self.note(Code::Skipped, &object.get("kind"), message);
            if pod.metadata.namespace.is_none() {
                let message = "the workload has no namespace, so the pod runs in `default`";
                self.note(Code::PodBehavior, &object.get("metadata"), message).help("choose one with `--namespace`");
            }
            return;
        }
        // A fixed `uid` would also keep the kubelet from telling a changed manifest from the old one.
        let recorded = template.select("metadata.uid|resourceVersion|ownerReferences|managedFields|deletionTimestamp");
        if let Some(field) = recorded.iter().chain(&template.select("status")).find(|field| !field.is_empty()) {
            self.note(Code::Skipped, field, "what a cluster recorded about this pod, such as its status, is left out");
            (pod.metadata, pod.status) = (essential(pod.metadata.clone(), pod.metadata.clone()), None);
        }
    }

    pub(super) fn scheduling(&mut self, spec: &mut PodSpec) {
        type Remove = fn(&mut PodSpec);
        const FIELDS: [(&str, Remove); 7] = [
            ("affinity", |spec| spec.affinity = None),
            ("nodeName", |spec| spec.node_name = None),
            ("nodeSelector", |spec| spec.node_selector = None),
            ("schedulerName", |spec| spec.scheduler_name = None),
            ("schedulingGates", |spec| spec.scheduling_gates = None),
            ("tolerations", |spec| spec.tolerations = None),
            ("topologySpreadConstraints", |spec| spec.topology_spread_constraints = None),
        ];
        for (key, remove) in FIELDS {
            let field = self.spec.get(key);
            if !field.is_empty() {
                self.note(Code::Skipped, &field, format!("`{key}` is left out: a static pod is never scheduled"));
                remove(spec);
            }
        }
        // In a cluster, admission fills this in. The kubelet needs the number to stop critical pods last at shutdown.
        if self.workload.kind != "Pod" {
            spec.priority = spec.priority.or(match spec.priority_class_name.as_deref() {
                Some("system-node-critical") => Some(2_000_001_000),
                Some("system-cluster-critical") => Some(2_000_000_000),
                _ => None,
            });
        }
    }

    pub(super) fn credentials(&mut self, documents: &Documents<'_>, spec: &mut PodSpec) {
        let accounts = self.spec.select("serviceAccountName|serviceAccount");
        let automount = self.spec.get("automountServiceAccountToken");
        match accounts.iter().find_map(|field| Some((field, field.text()?))) {
            Some((field, name)) if self.choices.drop_service_account => {
                (spec.service_account_name, spec.service_account) = (None, None);
                let message =
                    format!("without service account {}, the pod loses {}", quoted(name), losses(documents, name));
                self.note(Code::PodBehavior, field, message)
                    .help("to call the API, it needs a kubeconfig from the node");
            }
            Some((field, name)) => {
                self.refuse(
                    field,
                    &format!("service account {}", quoted(name)),
                    "remove it with `--drop-service-account`",
                );
            }
            None if automount.value().unwrap_or(self.workload.kind != "Pod") => {
                let message = "a static pod gets no token of the `default` service account";
                self.note(Code::PodBehavior, &automount, message)
                    .help("to call the API, it needs a kubeconfig from the node");
            }
            None => {}
        }
        let pull_secrets = self.spec.select("imagePullSecrets.*.name");
        for (field, name) in pull_secrets.iter().filter_map(|field| Some((field, quoted(field.text()?)))) {
            if self.choices.drop_pull_secrets {
                spec.image_pull_secrets = None;
                let message = format!("without Secret {name}, images are pulled with the node's own credentials");
                self.note(Code::PodBehavior, field, message);
            } else {
                let help = "give the node the credentials, and remove this with `--drop-pull-secrets`";
                self.refuse(field, &format!("pull Secret {name}"), help);
            }
        }
        for claim in self.spec.select("resourceClaims.*") {
            self.refuse(&claim, "a ResourceClaim", "remove it, and mount the device with a `hostPath` volume");
        }
    }
}

/// What a pod has from the service account `name`, with the roles that the input binds to it.
fn losses(documents: &Documents<'_>, name: &str) -> String {
    let is_account = |subject: &Field<'_>| {
        subject.get("kind").text() == Some("ServiceAccount") && subject.get("name").text() == Some(name)
    };
    let bindings = documents.objects.iter().filter(|object| object.field.select("subjects.*").iter().any(is_account));
    let roles: Vec<String> =
        bindings.filter_map(|binding| binding.field.get("roleRef.name").text()).take(20).map(quoted).collect();
    let rights =
        if roles.is_empty() { "that account's roles".to_owned() } else { format!("the roles {}", roles.join(", ")) };
    format!("its API token, the cluster's CA certificate, the account's pull secrets and {rights}")
}
