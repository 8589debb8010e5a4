//! Rules that relate the fields of a container to each other and to the pod.

use std::collections::{BTreeSet, HashSet};

use super::text::{env_name, port_name};
use super::{Checker, portable_env_name};
use crate::diagnostic::{Code, nearest, quoted};
use crate::pod::field::Field;

impl Checker<'_> {
    pub(super) fn container(&mut self, container: &Field<'_>, spec: &Field<'_>, volumes: &BTreeSet<&str>) {
        self.unique(&container.select("ports.*.name"), "port", Field::text);
        self.resources(&container.get("resources"));
        self.env(container);
        self.handlers(container, spec);
        self.restart_policy(container);
        self.mounts(container, volumes);

        let security = container.get("securityContext");
        let escalation = security.get("allowPrivilegeEscalation");
        if security.get("privileged").is_true() && escalation.value() == Some(false) {
            self.conflict(&escalation, "a privileged container cannot forbid privilege escalation");
        }
        let mut added = security.select("capabilities.add.*").into_iter();
        if escalation.value() == Some(false) && added.any(|capability| capability.text() == Some("CAP_SYS_ADMIN")) {
            self.conflict(&escalation, "a container with `CAP_SYS_ADMIN` cannot forbid privilege escalation");
        }
        let user = container.security(spec, "runAsUser");
        if user.integer() == Some(0) && container.security(spec, "runAsNonRoot").is_true() {
            self.conflict(&user, "`runAsNonRoot` keeps a container from starting as user 0");
        }
    }

    fn env(&mut self, container: &Field<'_>) {
        for variable in container.select("env.*") {
            let (name, source) = (variable.get("name"), variable.get("valueFrom"));
            if let Some(text) = name.text().filter(|text| !portable_env_name(text) && env_name(text).is_ok()) {
                let severity = self.standard.refused_if(|minor| minor <= 34);
                let message = format!("kubelets up to 1.34 refuse the name {} in a static pod", quoted(text));
                let diagnostic = self.report.add(severity, Code::InvalidName, &name, message);
                diagnostic.help("use letters, digits, `_`, `-` and `.`, with no digit first");
            }
            if source.is_set() {
                self.exactly_one(&source, "fieldRef|resourceFieldRef|configMapKeyRef|secretKeyRef|fileKeyRef");
                if !variable.get("value").is_empty() {
                    self.conflict(&source, "`value` excludes `valueFrom`");
                }
            }
        }
        container.select("envFrom.*").iter().for_each(|source| self.exactly_one(source, "configMapRef|secretRef"));
    }

    fn restart_policy(&mut self, container: &Field<'_>) {
        let policy = container.get("restartPolicy");
        let is_sidecar = container.key() == "initContainers" && policy.text() == Some("Always");
        if policy.is_set() && !is_sidecar {
            // Earlier kubelets do not know the field, and later ones have rules for each container.
            let severity = self.standard.refused_if(|minor| (28..=34).contains(&minor));
            let message =
                "kubelets up to 1.34 take a container's `restartPolicy` only as `Always` on an init container";
            self.report
                .add(severity, Code::Unsupported, &policy, message)
                .help("set it for the pod, beside `containers`");
        }
    }

    fn handlers(&mut self, container: &Field<'_>, spec: &Field<'_>) {
        let probes = container.select("livenessProbe|readinessProbe|startupProbe");
        if container.key() == "initContainers" && container.get("restartPolicy").text() != Some("Always") {
            for field in probes.iter().chain(&container.select("lifecycle")) {
                self.conflict(
                    field,
                    format!("an init container needs `restartPolicy: Always` for a `{}`", field.key()),
                );
            }
        }
        for hook in container.select("lifecycle.postStart|preStop") {
            self.exactly_one(&hook, "exec|httpGet|tcpSocket|sleep");
            let (sleep, grace) = (hook.get("sleep.seconds"), spec.get("terminationGracePeriodSeconds"));
            // A negative grace period counts as one second.
            if sleep.integer() > Some(grace.integer().map_or(30, |seconds| if seconds < 0 { 1 } else { seconds })) {
                self.conflict(&sleep, "the sleep is longer than the pod's grace period");
            }
        }
        let ports: HashSet<&str> = container.select("ports.*.name").iter().filter_map(Field::text).collect();
        for probe in &probes {
            self.exactly_one(probe, "exec|httpGet|tcpSocket|grpc");
            let (successes, grace) = (probe.get("successThreshold"), probe.get("terminationGracePeriodSeconds"));
            if probe.key() != "readinessProbe" && successes.integer() > Some(1) {
                self.report.error(
                    Code::InvalidValue,
                    &successes,
                    "only a readiness probe can ask for several successes",
                );
            }
            if probe.key() == "readinessProbe" && grace.is_set() {
                self.conflict(&grace, "a readiness probe ends no container, so it has no grace period");
            }
            for port in probe.select("httpGet|tcpSocket.port") {
                if let Some(name) = port.text().filter(|name| !ports.contains(name) && port_name(name).is_ok()) {
                    let message = format!("the container has no port {}, so the probe cannot run", quoted(name));
                    self.report.warning(Code::UnknownReference, &port, message);
                }
            }
        }
    }

    fn mounts(&mut self, container: &Field<'_>, volumes: &BTreeSet<&str>) {
        self.unique(&container.select("volumeMounts.*.mountPath"), "mount", Field::text);
        for field in container.select("volumeMounts|volumeDevices.*.name") {
            let Some(name) = field.text().filter(|name| !volumes.contains(name)) else { continue };

            let message = format!("the pod has no volume {}", quoted(name));
            let help =
                nearest(name, volumes.iter().copied().take(100)).map(|name| format!("did you mean {}?", quoted(name)));
            self.report.error(Code::UnknownReference, &field, message).help = help;
        }
        let is_privileged = container.get("securityContext.privileged").is_true();
        for mount in container.select("volumeMounts.*") {
            let (propagation, recursive) = (mount.get("mountPropagation"), mount.get("recursiveReadOnly"));
            if !mount.get("subPath").is_empty() && !mount.get("subPathExpr").is_empty() {
                self.conflict(&mount.get("subPathExpr"), "`subPath` excludes `subPathExpr`");
            }
            if propagation.text() == Some("Bidirectional") && !is_privileged {
                self.conflict(&propagation, "only a privileged container can propagate mounts to the host");
            }
            if matches!(recursive.text(), Some("Enabled" | "IfPossible")) && !mount.get("readOnly").is_true() {
                self.conflict(&recursive, "`recursiveReadOnly` needs `readOnly: true`");
            }
        }
    }

    /// Init containers run one at a time, so only the others can take a port from each other.
    pub(super) fn host_ports(&mut self, spec: &Field<'_>) {
        let (on_host_network, mut taken) = (spec.get("hostNetwork").is_true(), HashSet::new());
        for port in spec.select("containers.*.ports.*") {
            let (inner, outer) = (port.get("containerPort"), port.get("hostPort"));
            let is_given = outer.integer().is_some_and(|number| number != 0);
            if on_host_network && is_given && outer.integer() != inner.integer() {
                self.conflict(&outer, "on the host's network, `hostPort` must equal `containerPort`");
            }
            let field = if is_given { outer } else { inner };
            let Some(number) = field.integer().filter(|_| is_given || on_host_network) else { continue };
            if !taken.insert((number, port.get("protocol").text().unwrap_or("TCP"), port.get("hostIP").text())) {
                self.report.error(Code::Duplicate, &field, format!("the pod takes the host's port {number} twice"));
            }
        }
    }
}
