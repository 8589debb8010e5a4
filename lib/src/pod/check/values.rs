//! The table of rules for single values.

use super::Checker;
use super::text::{
    descending_path, env_field, env_name, file_path, header_name, ip_address, metadata_field, no_backsteps, port_name,
    resource_field, sysctl_name, unless,
};
use crate::diagnostic::{Code, nearest, one_of};
use crate::kubernetes::{Verdict, dns_label, image_reference, label_key, label_value, object_name};
use crate::pod::field::Field;

enum Rule {
    OneOf(&'static [&'static str]),
    Range(i64, i64),
    Name(fn(&str) -> Verdict),
    Path(fn(&str) -> Verdict),
    Required(&'static [&'static str]),
    /// A number, or the name of one of the container's ports.
    Port,
    Mode,
    Quantity,
}

use Rule::{Mode, Name, OneOf, Path, Port, Quantity, Range, Required};

const MOST: i64 = i32::MAX as i64;
const RESTART_POLICIES: Rule = OneOf(&["Always", "OnFailure", "Never"]);
const HOST_PATH_TYPES: &[&str] =
    &["Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"];

/// Rules for the fields that match a pattern of [`Field::select`], below the places of the first pattern.
const RULES: &[(&str, &[(&str, Rule)])] = &[
    (
        "spec",
        &[
            ("restartPolicy", RESTART_POLICIES),
            ("dnsPolicy", OneOf(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"])),
            ("preemptionPolicy", OneOf(&["PreemptLowerPriority", "Never"])),
            ("os", Required(&["name"])),
            ("os.name", OneOf(&["linux", "windows"])),
            ("hostname|subdomain", Name(dns_label)),
            ("priorityClassName|runtimeClassName", Name(object_name)),
            ("activeDeadlineSeconds", Range(1, MOST)),
            ("hostAliases.*", Required(&["ip"])),
            ("hostAliases.*.ip", Name(ip_address)),
            ("hostAliases.*.hostnames.*", Name(object_name)),
            ("dnsConfig.nameservers.*", Name(ip_address)),
            ("dnsConfig.options.*", Required(&["name"])),
            ("readinessGates.*", Required(&["conditionType"])),
            ("readinessGates.*.conditionType", Name(label_key)),
            ("tolerations.*.key", Name(label_key)),
            ("tolerations.*.value", Name(label_value)),
            ("tolerations.*.operator", OneOf(&["Equal", "Exists", "Lt", "Gt"])),
            ("tolerations.*.effect", OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"])),
            ("securityContext.fsGroup", Range(0, MOST)),
            ("securityContext.supplementalGroups.*", Range(0, MOST)),
            ("securityContext.fsGroupChangePolicy", OneOf(&["OnRootMismatch", "Always"])),
            ("securityContext.supplementalGroupsPolicy", OneOf(&["Merge", "Strict"])),
            ("securityContext.seLinuxChangePolicy", OneOf(&["MountOption", "Recursive"])),
            ("securityContext.sysctls.*", Required(&["name"])),
            ("securityContext.sysctls.*.name", Name(sysctl_name)),
        ],
    ),
    ("spec.securityContext", SECURITY),
    ("spec.initContainers|containers.*.securityContext", SECURITY),
    (
        "spec.initContainers|containers",
        &[
            ("*", Required(&["name", "image"])),
            ("*.name", Name(dns_label)),
            ("*.image", Name(image_reference)),
            ("*.imagePullPolicy", OneOf(&["Always", "IfNotPresent", "Never"])),
            ("*.restartPolicy", RESTART_POLICIES),
            ("*.terminationMessagePolicy", OneOf(&["File", "FallbackToLogsOnError"])),
            ("*.resizePolicy.*", Required(&["resourceName", "restartPolicy"])),
            ("*.resizePolicy.*.resourceName", OneOf(&["cpu", "memory"])),
            ("*.resizePolicy.*.restartPolicy", OneOf(&["NotRequired", "RestartContainer"])),
            ("*.ports.*", Required(&["containerPort"])),
            ("*.ports.*.name", Name(port_name)),
            ("*.ports.*.containerPort", Range(1, 65535)),
            ("*.ports.*.hostPort", Range(0, 65535)),
            ("*.ports.*.protocol", OneOf(&["TCP", "UDP", "SCTP"])),
            ("*.env.*", Required(&["name"])),
            ("*.env.*.name", Name(env_name)),
            ("*.envFrom.*.prefix", Name(env_name)),
            ("*.env.*.valueFrom.fieldRef.fieldPath", Name(env_field)),
            ("*.env.*.valueFrom.configMapKeyRef|secretKeyRef", Required(&["name", "key"])),
            ("*.volumeMounts.*", Required(&["name", "mountPath"])),
            ("*.volumeMounts.*.subPath|subPathExpr", Path(descending_path)),
            ("*.volumeMounts.*.mountPropagation", OneOf(&["None", "HostToContainer", "Bidirectional"])),
            ("*.volumeMounts.*.recursiveReadOnly", OneOf(&["Disabled", "IfPossible", "Enabled"])),
        ],
    ),
    ("spec.initContainers|containers.*.livenessProbe|readinessProbe|startupProbe", HANDLER),
    ("spec.initContainers|containers.*.lifecycle.postStart|preStop", HANDLER),
    (
        "spec.volumes",
        &[
            ("*", Required(&["name"])),
            ("*.name", Name(dns_label)),
            ("*.hostPath", Required(&["path"])),
            ("*.hostPath.path", Path(no_backsteps)),
            ("*.hostPath.type", OneOf(HOST_PATH_TYPES)),
            ("*.emptyDir.sizeLimit", Quantity),
            ("*.nfs", Required(&["server", "path"])),
            ("*.nfs.path", Path(|path| unless(path.starts_with('/'), "write an absolute path"))),
            ("*.configMap", Required(&["name"])),
            ("*.secret", Required(&["secretName"])),
            ("*.configMap|secret|downwardAPI|projected.defaultMode", Mode),
        ],
    ),
    ("spec.initContainers|containers.*.env.*.valueFrom", DOWNWARD),
    ("spec.volumes.*.downwardAPI.items.*", DOWNWARD),
    ("spec.volumes.*.projected.sources.*.downwardAPI.items.*", DOWNWARD),
    ("spec.volumes.*", ITEMS),
    ("spec.volumes.*.projected.sources.*", ITEMS),
];

const SECURITY: &[(&str, Rule)] = &[
    ("runAsUser|runAsGroup", Range(0, MOST)),
    ("seccompProfile.localhostProfile", Path(descending_path)),
    ("procMount", OneOf(&["Default", "Unmasked"])),
    ("seccompProfile|appArmorProfile", Required(&["type"])),
    ("seccompProfile|appArmorProfile.type", OneOf(&["RuntimeDefault", "Localhost", "Unconfined"])),
];

const HANDLER: &[(&str, Rule)] = &[
    ("exec", Required(&["command"])),
    ("httpGet|tcpSocket|grpc", Required(&["port"])),
    ("httpGet|tcpSocket|grpc.port", Port),
    ("httpGet.scheme", OneOf(&["HTTP", "HTTPS"])),
    ("httpGet.httpHeaders.*", Required(&["name"])),
    ("httpGet.httpHeaders.*.name", Name(header_name)),
    ("sleep.seconds", Range(0, i64::MAX)),
    ("initialDelaySeconds|timeoutSeconds|periodSeconds|successThreshold|failureThreshold", Range(0, MOST)),
    ("terminationGracePeriodSeconds", Range(1, i64::MAX)),
];

const DOWNWARD: &[(&str, Rule)] = &[
    ("fieldRef", Required(&["fieldPath"])),
    ("fieldRef.apiVersion", OneOf(&["v1"])),
    ("resourceFieldRef", Required(&["resource"])),
    ("resourceFieldRef.resource", Name(resource_field)),
    ("resourceFieldRef.divisor", Quantity),
];

const ITEMS: &[(&str, Rule)] = &[
    ("configMap|secret.items.*", Required(&["key", "path"])),
    ("downwardAPI.items.*", Required(&["path"])),
    ("downwardAPI.items.*.fieldRef.fieldPath", Name(metadata_field)),
    ("downwardAPI.items.*.resourceFieldRef", Required(&["containerName"])),
    ("configMap|secret|downwardAPI.items.*.path", Path(file_path)),
    ("configMap|secret|downwardAPI.items.*.mode", Mode),
];

impl Checker<'_> {
    pub(super) fn values(&mut self, pod: &Field<'_>) {
        for (places, rules) in RULES {
            for place in pod.select(places) {
                for (pattern, rule) in *rules {
                    place.select(pattern).iter().for_each(|field| self.value(field, rule));
                }
            }
        }
    }

    fn value(&mut self, field: &Field<'_>, rule: &Rule) {
        match (rule, field.text(), field.integer()) {
            (Required(keys), ..) => self.require(field, keys),
            (Quantity, ..) => _ = self.quantity(field),
            (Name(rule), ..) => self.text(field, Code::InvalidName, *rule),
            (Path(rule), ..) => self.text(field, Code::InvalidPath, *rule),
            (OneOf(choices), Some(text), _) if !choices.contains(&text) => {
                let suggestion = nearest(text, choices.iter().copied()).map(|name| format!("did you mean `{name}`?"));
                let help = suggestion.unwrap_or_else(|| format!("use {}", one_of(*choices)));
                self.verdict(field, Code::InvalidValue, text, Err(help));
            }
            (Range(least, most), _, Some(number)) if !(*least..=*most).contains(&number) => {
                let message = format!("`{}` must be from {least} to {most}, not {number}", field.key());
                self.report.error(Code::InvalidValue, field, message);
            }
            (Port, Some(_), _) => self.text(field, Code::InvalidName, port_name),
            (Port, ..) => self.value(field, &Range(1, 65535)),
            (Mode, _, Some(mode)) if !(0..=0o777).contains(&mode) => {
                let diagnostic = self.report.error(Code::InvalidValue, field, "a mode must be from 0000 to 0777");
                diagnostic.help("write it in octal with a leading zero, like 0644");
            }
            _ => {}
        }
    }
}
