//! Which keys each spec has, and which it has but forbids.
//!
//! A pattern is a dotted path without list indexes. One that starts with `*` matches under any parent.

use super::IgnitionVersion::{V3_1, V3_2, V3_3, V3_4, V3_5, V3_6, V3_7Experimental};
use super::{Feature, IgnitionVersion, Spec, Variant};

/// Keys by the Ignition version that brought them, with the sugar that came at the same time.
const KEYS_SINCE: &[(IgnitionVersion, &[&str])] = &[
    (
        V3_1,
        &[
            "*.http_headers",
            "*.local",
            "*.merge.compression",
            "*.merge.inline",
            "*.replace.compression",
            "*.replace.inline",
            "*.certificate_authorities.compression",
            "*.certificate_authorities.inline",
            "ignition.proxy",
            "storage.filesystems.mount_options",
            "storage.filesystems.with_mount_unit",
            "storage.trees",
        ],
    ),
    (
        V3_2,
        &["passwd.groups.should_exist", "passwd.users.should_exist", "storage.disks.partitions.resize", "storage.luks"],
    ),
    (V3_3, &["kernel_arguments"]),
    (
        V3_4,
        &[
            "*.contents_local",
            "*.luks.discard",
            "*.tang.advertisement",
            "grub",
            "passwd.users.ssh_authorized_keys_local",
            "storage.luks.open_options",
        ],
    ),
    (V3_5, &["*.luks.cex", "boot_device.luks.device"]),
    (V3_6, &["storage.trees.dir_mode", "storage.trees.file_mode", "storage.trees.group", "storage.trees.user"]),
    (V3_7Experimental, &["systemd.quadlets"]),
];

type Applies = fn(Spec) -> bool;

/// Sections that only some variants have.
const SECTIONS: &[(Applies, &[&str])] = &[
    (Spec::has_boot_device, &["boot_device"]),
    (Spec::is_coreos, &["grub"]),
    (is_openshift, &["metadata", "openshift"]),
];

/// Fields that are an error when set, and why.
const FORBIDDEN: &[(Applies, &str, &[&str])] = &[
    (is_openshift, "set `openshift.kernel_arguments` instead", &["kernel_arguments"]),
    (
        is_openshift,
        "the Machine Config Operator cannot change these on a running node",
        &["passwd.groups", "storage.directories", "storage.links"],
    ),
    (
        is_openshift,
        "the Machine Config Operator writes only whole, embedded files",
        &["storage.files.append", "storage.files.contents.http_headers"],
    ),
    (
        is_openshift,
        "the Machine Config Operator manages only a user's SSH keys and password hash",
        &[
            "passwd.users.gecos",
            "passwd.users.groups",
            "passwd.users.home_dir",
            "passwd.users.no_create_home",
            "passwd.users.no_log_init",
            "passwd.users.no_user_group",
            "passwd.users.primary_group",
            "passwd.users.shell",
            "passwd.users.should_exist",
            "passwd.users.system",
            "passwd.users.uid",
        ],
    ),
    (
        |spec| is_openshift(spec) && spec.version.release() < (4, 13),
        "it needs `version: 4.13.0` or later",
        &["passwd.users.password_hash"],
    ),
    (
        |spec| spec.variant == Variant::Flatcar && spec.ignition < V3_7Experimental,
        "it needs `version: 1.2.0-experimental` or later",
        &["storage.luks.clevis"],
    ),
    (|spec| spec.variant == Variant::Flatcar, "Flatcar does not run on IBM Z", &["storage.luks.cex"]),
    (
        |spec| matches!(spec.variant, Variant::R4e | Variant::Fiot),
        "on this system it is set when the image is built",
        &["kernel_arguments", "storage.disks", "storage.filesystems", "storage.luks", "storage.raid"],
    ),
];

fn is_openshift(spec: Spec) -> bool {
    spec.has(Feature::MachineConfig)
}

/// A set of fields, each with advice for someone who sets it.
pub(crate) struct FieldRules(Vec<(&'static str, &'static str)>);

impl FieldRules {
    /// The keys that `spec` does not have.
    pub(crate) fn absent_from(spec: Spec) -> Self {
        let mut rules = Self::absent_from_ignition(spec.ignition);
        let sections = SECTIONS.iter().filter(|(applies, _)| !applies(spec)).flat_map(|(_, patterns)| *patterns);
        rules.0.extend(sections.map(|pattern| (*pattern, "")));
        rules
    }

    pub(crate) fn absent_from_ignition(version: IgnitionVersion) -> Self {
        let later = KEYS_SINCE.iter().filter(|(since, _)| *since > version).flat_map(|(_, patterns)| *patterns);
        Self(later.map(|pattern| (*pattern, "")).collect())
    }

    /// The fields that `spec` has but refuses.
    pub(crate) fn forbidden_in(spec: Spec) -> Self {
        let rows = FORBIDDEN.iter().filter(|(applies, ..)| applies(spec));
        Self(rows.flat_map(|(_, why, patterns)| patterns.iter().map(|pattern| (*pattern, *why))).collect())
    }

    /// The advice for the field with these keys, innermost first, if it is in the set.
    pub(crate) fn find<'a, I: Iterator<Item = &'a str>>(&self, keys_upward: impl Fn() -> I) -> Option<&'static str> {
        let innermost = keys_upward().next()?;
        let matches = |pattern: &str| {
            let mut keys = keys_upward();
            let all_equal = pattern.rsplit('.').all(|wanted| wanted == "*" || keys.next() == Some(wanted));
            all_equal && (pattern.starts_with('*') || keys.next().is_none())
        };
        self.0.iter().find(|(pattern, _)| pattern.ends_with(innermost) && matches(pattern)).map(|(_, why)| *why)
    }
}

/// The first spec that has the field with these keys: of the same variant as `spec` if any does.
pub(crate) fn first_spec_with(keys: &[&str], spec: Spec) -> Option<Spec> {
    let has_field = |candidate: &Spec| {
        let absent = FieldRules::absent_from(*candidate);
        (1..=keys.len()).all(|depth| absent.find(|| keys[..depth].iter().rev().copied()).is_none())
    };
    Spec::of(spec.variant).chain(Spec::all()).find(has_field)
}
