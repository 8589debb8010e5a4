//! The table of rules for single values.

use super::Checker;
use crate::diagnostic::{Code, nearest, one_of};
use crate::kubernetes::{Verdict, dns_label, image_reference, is_lower_word, object_name};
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
}

use Rule::{Mode, Name, OneOf, Path, Port, Range, Required};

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
            ("os.name", OneOf(&["linux", "windows"])),
            ("hostname|subdomain", Name(dns_label)),
            ("priorityClassName|runtimeClassName", Name(object_name)),
            ("activeDeadlineSeconds", Range(1, MOST)),
            ("hostAliases.*", Required(&["ip"])),
            ("hostAliases.*.ip", Name(ip_address)),
            ("hostAliases.*.hostnames.*", Name(object_name)),
            ("dnsConfig.nameservers.*", Name(ip_address)),
            ("tolerations.*.operator", OneOf(&["Equal", "Exists", "Lt", "Gt"])),
            ("tolerations.*.effect", OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"])),
            ("securityContext.fsGroup", Range(0, MOST)),
            ("securityContext.supplementalGroups.*", Range(0, MOST)),
            ("securityContext.fsGroupChangePolicy", OneOf(&["OnRootMismatch", "Always"])),
            ("securityContext.supplementalGroupsPolicy", OneOf(&["Merge", "Strict"])),
            ("securityContext.seLinuxChangePolicy", OneOf(&["MountOption", "Recursive"])),
            ("securityContext.sysctls.*", Required(&["name"])),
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
            ("*.env.*.valueFrom.fieldRef", Required(&["fieldPath"])),
            ("*.env.*.valueFrom.fieldRef.fieldPath", Name(env_field)),
            ("*.env.*.valueFrom.resourceFieldRef", Required(&["resource"])),
            ("*.env.*.valueFrom.resourceFieldRef.resource", Name(resource_field)),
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
            ("*.nfs", Required(&["server", "path"])),
            ("*.configMap", Required(&["name"])),
            ("*.secret", Required(&["secretName"])),
            ("*.configMap|secret|downwardAPI|projected.defaultMode", Mode),
        ],
    ),
    ("spec.volumes.*", ITEMS),
    ("spec.volumes.*.projected.sources.*", ITEMS),
];

const SECURITY: &[(&str, Rule)] = &[
    ("runAsUser|runAsGroup", Range(0, MOST)),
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
    ("initialDelaySeconds|timeoutSeconds|periodSeconds|successThreshold|failureThreshold", Range(0, MOST)),
    ("terminationGracePeriodSeconds", Range(1, i64::MAX)),
];

const ITEMS: &[(&str, Rule)] = &[
    ("configMap|secret.items.*", Required(&["key", "path"])),
    ("downwardAPI.items.*", Required(&["path"])),
    ("downwardAPI.items.*.fieldRef.fieldPath", Name(metadata_field)),
    ("downwardAPI.items.*.resourceFieldRef", Required(&["containerName", "resource"])),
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

fn unless(is_valid: bool, rule: &'static str) -> Verdict {
    is_valid.then_some(()).ok_or(rule)
}

pub(super) fn port_name(text: &str) -> Verdict {
    if text.parse::<u16>().is_ok() {
        return Err("a name needs a letter, and a number goes without quotes");
    }
    let is_valid =
        text.len() <= 15 && is_lower_word(text) && !text.contains("--") && text.contains(char::is_alphabetic);
    unless(is_valid, "use up to 15 lower-case letters, digits and single `-` between them, with at least one letter")
}

fn ip_address(text: &str) -> Verdict {
    // Kubernetes still takes leading zeros, which Rust's parser does not.
    let is_v4 = text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok());
    unless(is_v4 || text.parse::<std::net::Ipv6Addr>().is_ok(), "write an IPv4 or IPv6 address")
}

pub(super) fn env_name(text: &str) -> Verdict {
    unless(text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='), "use printable ASCII other than `=`")
}

/// The older rule for variables, which the kubelet kept for longer than the API server.
pub(in crate::pod) fn portable_env_name(text: &str) -> bool {
    key_name(text).is_ok() && !text.starts_with(|c: char| c.is_ascii_digit())
}

/// A key of a ConfigMap or Secret.
pub(in crate::pod) fn key_name(text: &str) -> Verdict {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let is_valid = is_plain && (1..=253).contains(&text.len()) && text != "." && !text.starts_with("..");
    unless(is_valid, "use up to 253 letters, digits, `-`, `_` and `.`, other than `.` alone or `..` at the start")
}

fn metadata_field(text: &str) -> Verdict {
    let (field, key) = text.strip_suffix("']").and_then(|text| text.split_once("['")).unzip();
    let is_valid = match field.unwrap_or(text) {
        "metadata.labels" | "metadata.annotations" => true,
        "metadata.name" | "metadata.namespace" | "metadata.uid" => key.is_none(),
        _ => false,
    };
    unless(is_valid, "use the `name`, `namespace`, `uid`, `labels` or `annotations` of `metadata`")
}

fn env_field(text: &str) -> Verdict {
    let is_valid = match text {
        "spec.nodeName" | "spec.host" | "spec.serviceAccountName" => true,
        "status.hostIP" | "status.hostIPs" | "status.podIP" | "status.podIPs" => true,
        "metadata.labels" | "metadata.annotations" => false,
        _ => metadata_field(text).is_ok(),
    };
    unless(is_valid, "use a field such as `metadata.name`, `metadata.labels['KEY']`, `spec.nodeName` or `status.podIP`")
}

fn resource_field(text: &str) -> Verdict {
    let resource = text.strip_prefix("limits.").or_else(|| text.strip_prefix("requests."));
    unless(resource.is_some_and(super::resources::is_standard), "write it like `limits.cpu` or `requests.memory`")
}

fn no_backsteps(text: &str) -> Verdict {
    unless(!text.split('/').any(|part| part == ".."), "write the path without `..`")
}

fn descending_path(text: &str) -> Verdict {
    unless(!text.starts_with('/'), "write a path relative to the volume").and_then(|()| no_backsteps(text))
}

pub(in crate::pod) fn absolute_path(text: &str) -> Verdict {
    unless(text.starts_with('/'), "write an absolute path").and_then(|()| no_backsteps(text))
}

/// The path of a file that the kubelet writes in a volume.
fn file_path(text: &str) -> Verdict {
    descending_path(text)?;
    unless(!text.starts_with(".."), "names that start with `..` are the kubelet's own")?;
    let can_exist = text.len() <= 4096 && !text.contains('\0') && text.split('/').all(|part| part.len() <= 255);
    unless(can_exist && crate::go::path::clean(text) != ".", "no file can have this path")
}
