//! One workload to one static pod. Faults are found in its tree, which has positions, and changes made to its Pod.

use std::rc::Rc;

use k8s_openapi::api::core::v1::{Pod, PodSpec, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::Conversion;
use super::documents::{Documents, Object};
use super::store::{Data, Kind, Store};
use crate::config::File;
use crate::diagnostic::{Code, Diagnostic, Report, Severity, quoted};
use crate::kubernetes;
use crate::pod::check::{Checker, Standard};
use crate::pod::field::Field;
use crate::pod::{StaticPod, write};

/// What a file or variable costs besides its bytes, so that empty ones cannot multiply without bound.
const ENTRY_COST: usize = 512;

pub(super) struct Converter<'a> {
    pub(super) choices: &'a Conversion,
    pub(super) workload: &'a Object<'a>,
    /// The pod's spec as it was written.
    pub(super) spec: Field<'a>,
    pub(super) files: Vec<File>,
    pub(super) is_private: bool,
    /// Findings whose paths lie in the workload's document.
    pub(super) found: Report,
    store: Store<'a>,
    embedded: usize,
}

pub(super) fn convert<'a>(
    documents: &'a Documents<'a>,
    workload: &'a Object<'a>,
    choices: &'a Conversion,
    report: &mut Report,
) -> Option<StaticPod> {
    let is_pod = workload.kind == "Pod";
    let template = if is_pod { workload.field.clone() } else { workload.field.get("spec.template") };
    let mut converter = Converter {
        choices,
        workload,
        spec: template.get("spec"),
        files: Vec::new(),
        is_private: false,
        found: Report::default(),
        store: Store::new(documents, workload.namespace),
        embedded: 0,
    };
    let mut pod = converter.read(&template).unwrap_or_default();
    let original = pod.clone();
    converter.metadata(&template, &mut pod, report);
    let spec = pod.spec.get_or_insert_default();
    converter.scheduling(spec);
    converter.credentials(documents, spec);
    converter.volumes(spec, report);
    converter.environment(spec);

    let Converter { files, is_private, found, store, .. } = converter;
    documents.place(workload, found, report);
    let mut used = store.finish(report);
    if report.has_errors() {
        return None;
    }
    used.insert(workload.index);
    documents.note_skipped(&used, report);

    let unchanged = workload.whole_text.filter(|_| is_pod && pod == original);
    let mut last = Report::default();
    let pod = StaticPod::check(unchanged.map_or_else(|| write(pod), str::to_owned), &mut last);
    // Its warnings were given above. What is left is about the result, such as its size.
    last.retain(|diagnostic| diagnostic.severity == Severity::Error);
    report.absorb(last, |diagnostic| diagnostic.position = None);
    Some(StaticPod { files, is_private, ..pod? })
}

impl<'a> Converter<'a> {
    fn read(&mut self, template: &Field<'a>) -> Option<Pod> {
        let (object, mut checker) =
            (&self.workload.field, Checker { standard: Standard::Strict, report: &mut self.found });
        let claims = object.select("spec.volumeClaimTemplates.*.metadata.name");
        checker.identity(&object.get("metadata"));
        checker.template(template, &claims.iter().filter_map(Field::text).collect::<Vec<_>>());
        if self.workload.kind == "Pod" {
            checker.require(object, &["apiVersion"]);
            return checker.read(template);
        }
        let identity: Option<ObjectMeta> = checker.read(&object.get("metadata"));
        let PodTemplateSpec { metadata, spec } = checker.read(template)?;
        let (ObjectMeta { name, namespace, .. }, ObjectMeta { labels, annotations, .. }) =
            (identity?, metadata.unwrap_or_default());
        let metadata = ObjectMeta { name, namespace, labels, annotations, ..ObjectMeta::default() };
        Some(Pod { metadata, spec, status: None })
    }

    fn metadata(&mut self, template: &Field<'a>, pod: &mut Pod, report: &mut Report) {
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
            let ObjectMeta { name, namespace, labels, annotations, .. } = std::mem::take(&mut pod.metadata);
            pod.metadata = ObjectMeta { name, namespace, labels, annotations, ..ObjectMeta::default() };
            pod.status = None;
        }
    }

    fn scheduling(&mut self, spec: &mut PodSpec) {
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

    fn credentials(&mut self, documents: &Documents<'_>, spec: &mut PodSpec) {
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

    /// The data of the ConfigMap or Secret that `reference` names, if the pod may have it.
    ///
    /// `alternative` is another way out than adding the object to the input.
    pub(super) fn resolve(&mut self, reference: &Field<'a>, alternative: &str) -> Option<Rc<Data>> {
        let kind = Kind::of(reference);
        let field = reference.select("name|secretName").pop()?;
        let name = field.text()?;
        let (data, title) = (self.store.get(kind, name), format!("{} {}", kind.name(), quoted(name)));
        let needs_flag = kind == Kind::Secret && !self.choices.embed_secrets;
        match data {
            Some(_) if needs_flag => {
                let help =
                    format!("copy it with `--embed-secrets`, for all who can read the config to see{alternative}");
                self.refuse(&field, &title, help);
            }
            Some(data) => return Some(data),
            None if reference.get("optional").is_true() => {
                self.note(Code::Skipped, &field, format!("the optional {title} is not in the input, and is left out"));
            }
            None => {
                let flag = if needs_flag { " with `--embed-secrets`" } else { "" };
                let place =
                    if self.store.is_elsewhere(kind, name) { "in another namespace" } else { "not in the input" };
                let what = format!("{title}, which is {place}");
                self.refuse(&field, &what, format!("add it to the input{flag}{alternative}"));
            }
        }
        None
    }

    pub(super) fn missing_key(&mut self, reference: &Field<'_>, key: &Field<'_>) {
        let message =
            format!("the {} has no key {}", Kind::of(reference).name(), quoted(key.text().unwrap_or_default()));
        if reference.get("optional").is_true() {
            self.note(Code::Skipped, key, message + ", which is optional");
        } else if key.text().is_some() {
            self.found.error(Code::UnknownReference, key, message).help("add the key, or set `optional: true`");
        }
    }

    /// Counts a copy of `bytes` bytes for `field`, and says whether the limit has room for it.
    pub(super) fn afford(&mut self, bytes: usize, field: &Field<'_>) -> bool {
        let (limit, before) = (self.choices.limits.embedded_bytes, self.embedded);
        self.embedded = before.saturating_add(bytes + ENTRY_COST);
        if before <= limit && self.embedded > limit {
            let message =
                format!("the pod's files and variables are past the limit of {limit} bytes (`embedded_bytes`)");
            self.found.error(Code::Limit, field, message);
        }
        self.embedded <= limit
    }

    pub(super) fn refuse(&mut self, field: &Field<'_>, what: &str, help: impl Into<String>) {
        self.found.error(Code::ApiReference, field, format!("a static pod cannot refer to {what}")).help(help);
    }

    pub(super) fn note(&mut self, code: Code, field: &Field<'_>, message: impl Into<String>) -> &mut Diagnostic {
        self.found.add(Severity::Note, code, field, message)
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
