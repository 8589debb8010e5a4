//! What each release's operator does, as read at the tip of its branch. Only this file compares releases.
//!
//! A fact with an open end holds for a new release until a row says otherwise.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::{Release, Step};
use crate::IgnitionVersion;

type Releases = RangeInclusive<Release>;

const fn between(first: (u16, u16), last: (u16, u16)) -> Releases {
    Release(first)..=Release(last)
}

const fn from(major: u16, minor: u16) -> Releases {
    between((major, minor), (u16::MAX, u16::MAX))
}

const fn through(major: u16, minor: u16) -> Releases {
    between((0, 0), (major, minor))
}

const ALWAYS: Releases = from(0, 0);

/// The JSON of a pool's whole rendered config, the platform's own files included.
pub(crate) const RENDERED_BYTES: usize = 1_572_864;
/// An object under client-side `apply`, which copies it into an annotation.
#[cfg(feature = "lint")]
pub(crate) const APPLIED_BYTES: usize = 262_144;

/// The operator refuses to write this file, by which an administrator forces an update.
pub(crate) const FORCE_FILE: &str = "/run/machine-config-daemon-force";
pub(crate) const REGISTRIES_CONF: &str = "/etc/containers/registries.conf";
/// What `registries.conf` holds until a config overrides it.
pub(crate) const DEFAULT_REGISTRIES: &str =
    "unqualified-search-registries = ['registry.access.redhat.com', 'docker.io']";
/// The pools that select their own role alone. Any other is taken to select `worker` too.
pub(crate) const BUILT_IN_ROLES: [&str; 3] = ["master", "worker", "arbiter"];

const HIGHEST_IGNITION: &[(IgnitionVersion, Releases)] =
    &[(IgnitionVersion::V3_2, ALWAYS), (IgnitionVersion::V3_4, from(4, 13)), (IgnitionVersion::V3_5, from(4, 19))];

const EXTENSIONS: &[(&str, Releases)] = &[
    ("ipsec", from(4, 14)),
    ("kerberos", from(4, 11)),
    ("kernel-devel", ALWAYS),
    ("sandboxed-containers", ALWAYS),
    ("sysstat", from(4, 18)),
    ("two-node-ha", from(4, 19)),
    ("usbguard", ALWAYS),
    ("wasm", between((4, 14), (4, 21))),
];

const KERNEL_TYPES: &[(&str, Releases)] = &[("default", ALWAYS), ("realtime", ALWAYS), ("64k-pages", from(4, 15))];

const fn restart(service: &'static str) -> Step {
    Step::Restart { service: Cow::Borrowed(service) }
}

pub(super) const RELOAD_CRIO: Step = Step::Reload { service: Cow::Borrowed("crio.service") };
const RESTART_KUBELET: Step = restart("kubelet.service");
const UPDATE_TRUST: Step = restart("coreos-update-ca-trust.service");
const RESTART_REGISTRY: Step = restart("iri-registry.service");
const USER_CA_BUNDLE: &str = "/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt";

type Rule = (&'static str, &'static [Step]);

/// The files that change without a reboot, and what happens in its place. A directory ends in `/`.
const FILE_RULES: &[(Rule, Releases)] = &[
    (("/var/lib/kubelet/config.json", &[]), ALWAYS),
    (("/etc/kubernetes/kubelet-ca.crt", &[]), through(4, 16)),
    (("/etc/mco/internal-registry-pull-secret.json", &[]), between((4, 14), (4, 15))),
    (("/etc/nmstate/openshift/", &[]), from(4, 16)),
    ((REGISTRIES_CONF, &[RELOAD_CRIO]), ALWAYS),
    (("/etc/containers/policy.json", &[RELOAD_CRIO]), from(4, 10)),
    (("/etc/machine-config-daemon/no-reboot/containers-gpg.pub", &[RELOAD_CRIO]), from(4, 10)),
    (("/etc/containers/registries.d/", &[RELOAD_CRIO]), from(4, 16)),
    (("/etc/crio/policies/", &[RELOAD_CRIO]), from(4, 18)),
    ((USER_CA_BUNDLE, &[restart("crio.service")]), between((4, 14), (4, 16))),
    ((USER_CA_BUNDLE, &[UPDATE_TRUST, restart("crio.service")]), from(4, 17)),
    (("/etc/kubernetes/credential-providers/", &[RESTART_KUBELET]), from(4, 22)),
    (
        (
            "/etc/systemd/system/kubelet.service.d/40-kubelet-crio-image-credential-provider.conf",
            &[Step::DaemonReload, RESTART_KUBELET],
        ),
        from(4, 22),
    ),
    (("/etc/iri-registry/", &[RESTART_REGISTRY]), from(4, 22)),
    (("/usr/local/bin/load-registry-image.sh", &[RESTART_REGISTRY]), from(4, 22)),
    (("/etc/pki/ca-trust/source/anchors/iri-root-ca.crt", &[UPDATE_TRUST]), from(4, 22)),
];

const UNIT_RULES: &[(Rule, Releases)] =
    &[(("iri-registry.service", &[Step::DaemonReload, RESTART_REGISTRY]), from(4, 22))];

#[derive(Clone, Copy)]
pub(crate) enum Behaviour {
    /// `worker` configs merge before the others, whatever their names.
    WorkerFirst,
    /// A file's unset `overwrite` becomes true.
    OverwriteByDefault,
    /// A file with no `compression` takes that of the entry that it overrides.
    InheritedCompression,
    /// Repeated kernel arguments are dropped.
    UniqueKernelArguments,
    /// Ignition's `kernelArguments.shouldExist` join the MachineConfig's, and `shouldNotExist` is refused.
    IgnitionKernelArguments,
    /// `osImageURL` and `baseOSExtensionsContainerImage` are heeded.
    OsImage,
    /// The images that the cluster's generated configs name do not override the user's.
    GeneratedImagesIgnored,
    /// The `core` user may have a password hash.
    PasswordHash,
    /// The last user may be taken out of the config.
    UserRemoval,
    /// The node disruption policy is heeded. Units are then compared by name, not as one list, and a directory's
    /// rule covers all below it, not just its own files.
    DisruptionPolicy,
    /// A mirror in `registries.conf` can be digest-only on its own, by `pull-from-mirror`.
    PullFromMirror,
}

impl Behaviour {
    fn releases(self) -> Releases {
        match self {
            Self::WorkerFirst => from(4, 15),
            Self::OverwriteByDefault | Self::OsImage => from(4, 12),
            Self::InheritedCompression => through(4, 19),
            Self::UniqueKernelArguments => between((4, 12), (4, 13)),
            Self::IgnitionKernelArguments => between((4, 13), (4, 13)),
            Self::GeneratedImagesIgnored => from(4, 21),
            Self::PasswordHash | Self::PullFromMirror => from(4, 13),
            Self::UserRemoval => from(4, 14),
            Self::DisruptionPolicy => from(4, 17),
        }
    }

    /// The first release that has it.
    pub(crate) fn since(self) -> Release {
        *self.releases().start()
    }
}

impl Release {
    /// The newest Ignition version that its operator reads.
    pub fn highest_ignition_version(self) -> IgnitionVersion {
        self.pick(HIGHEST_IGNITION).max().unwrap_or_default()
    }

    /// The RHCOS extensions that it can install.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        self.pick(EXTENSIONS)
    }

    /// The values of `kernelType` that it takes. `64k-pages` is for aarch64 alone.
    pub fn kernel_types(self) -> impl Iterator<Item = &'static str> {
        self.pick(KERNEL_TYPES)
    }

    /// The minor version of its Kubernetes.
    #[cfg(feature = "lint")]
    pub(crate) fn kubernetes_minor(self) -> u16 {
        self.0.1 + 13
    }

    pub(super) fn file_rules(self) -> impl Iterator<Item = Rule> {
        self.pick(FILE_RULES)
    }

    pub(super) fn unit_rules(self) -> impl Iterator<Item = Rule> {
        self.pick(UNIT_RULES)
    }

    pub(crate) fn has(self, behaviour: Behaviour) -> bool {
        behaviour.releases().contains(&self)
    }

    fn pick<T: Copy>(self, table: &'static [(T, Releases)]) -> impl Iterator<Item = T> {
        table.iter().filter(move |(_, releases)| releases.contains(&self)).map(|(value, _)| *value)
    }
}
