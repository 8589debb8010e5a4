//! The table of diagnostic codes. `docs/diagnostics.md` is generated from it.

use std::fmt;
use std::str::FromStr;

macro_rules! codes {
    ($($(#[doc = $reason:literal])+ $variant:ident = $name:literal,)*) => {
        /// The kind of a [`Diagnostic`](crate::Diagnostic). Its name, such as `unknown-key`, never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[doc = $reason])+ $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that the CLI prints.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// Why it is reported.
            pub fn reason(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!($($reason),+).trim_start(),)*
                }
            }
        }
    };
}

codes! {
    /// A file could not be read or written.
    Io = "io",
    /// The input is past one of the limits on size, nesting, aliases or embedded bytes.
    Limit = "limit",
    /// The bytes are not UTF-8 or UTF-16 text, or hold a character that YAML forbids.
    Encoding = "encoding",
    /// The text is not well-formed YAML or JSON.
    Syntax = "syntax",
    /// The text is a template that was never rendered.
    Template = "template",
    /// The input is another kind of document than the command takes.
    WrongDocument = "wrong-document",
    /// Several documents were given where the output is one Ignition config.
    SeveralDocuments = "several-documents",
    /// The variant or version is missing or unknown.
    UnknownSpec = "unknown-spec",
    /// A placeholder has no value, or is malformed.
    Placeholder = "placeholder",
    /// A variable has a value, but no placeholder has its name.
    UnusedValue = "unused-value",
    /// Kubernetes refuses this name, label, annotation or image reference.
    InvalidName = "invalid-name",
    /// The output directory does not hold what its inputs give now.
    OutOfDate = "out-of-date",
    /// A document or field has no meaning here, and is left out.
    Skipped = "skipped",
    /// A value has the wrong type for its key.
    WrongType = "wrong-type",
    /// A mapping has the same key twice.
    RepeatedKey = "repeated-key",
    /// A key is not known here, so its value has no effect.
    UnknownKey = "unknown-key",
    /// A key belongs to another variant or a later version.
    KeyNotInSpec = "key-not-in-spec",
    /// The variant's operating system, or OpenShift's operator, does not support the field or value.
    Unsupported = "unsupported",
    /// A required value is absent or empty.
    Missing = "missing",
    /// A value is not among those that its key takes.
    InvalidValue = "invalid-value",
    /// Two settings exclude each other.
    Conflict = "conflict",
    /// Two entries of a list name the same thing.
    Duplicate = "duplicate",
    /// A path is not absolute, or not in its shortest form.
    InvalidPath = "invalid-path",
    /// Two things claim one path, or a path leads through a link of the same config.
    PathConflict = "path-conflict",
    /// A URL is malformed or has a scheme that Ignition cannot fetch.
    InvalidUrl = "invalid-url",
    /// A verification hash is malformed or uses an unknown function.
    InvalidHash = "invalid-hash",
    /// A local file or tree cannot be read, or lies outside the files directory.
    LocalFile = "local-file",
    /// A mode looks like octal digits written without the leading zero.
    DecimalMode = "decimal-mode",
    /// Ignition before 3.6 does not apply setuid, setgid and sticky bits.
    SpecialModeBits = "special-mode-bits",
    /// A hard link shares its target's owner, so its own is ignored.
    HardLinkOwner = "hard-link-owner",
    /// HTTPS requests would go through a proxy in plain text.
    PlaintextProxy = "plaintext-proxy",
    /// An embedded Ignition config has another version than the spec writes, so it is not checked.
    UncheckedChild = "unchecked-child",
    /// A unit or drop-in cannot be parsed.
    UnitSyntax = "unit-syntax",
    /// A unit is enabled, but has no `[Install]` section for that to act on.
    NoInstallSection = "no-install-section",
    /// Partitions overlap.
    PartitionOverlap = "partition-overlap",
    /// A partition would be created anew where an existing one was probably meant.
    PartitionNumber = "partition-number",
    /// The root partition is smaller than 8 GiB, or cannot grow.
    RootPartitionSize = "root-partition-size",
    /// A filesystem and a partition table claim the same device.
    FilesystemOnDisk = "filesystem-on-disk",
    /// A mirrored boot disk has no `layout`, so x86_64 is assumed.
    MirrorLayout = "mirror-layout",
    /// Raw Ignition output has no place for a MachineConfig field.
    DroppedField = "dropped-field",
    /// Translating a decompiled config gives the same contents in another encoding, unless `--previous` is given.
    Reencoded = "reencoded",
    /// A static pod refers to a Secret, ConfigMap, service account, claim or other object of the API server.
    ApiReference = "api-reference",
    /// A pod names a volume, port or key that does not exist.
    UnknownReference = "unknown-reference",
    /// A workload behaves differently as a static pod than in a cluster.
    PodBehavior = "pod-behavior",
    /// The config holds a secret, which anyone who can read the config can decode.
    EmbeddedSecret = "embedded-secret",
    /// Contents are marked as gzip and do not unzip, or are zipped and would stay so.
    Compression = "compression",
    /// Embedded contents do not have their verification hash, so Ignition stops.
    HashMismatch = "hash-mismatch",
    /// A JSON, TOML or YAML file that the config writes cannot be parsed.
    FileSyntax = "file-syntax",
    /// systemd ignores settings whose section is misspelt or missing.
    UnitSection = "unit-section",
    /// The operating system mounts this path read-only.
    ReadOnlyPath = "read-only-path",
    /// The path is on a filesystem in memory, so what is written there does not last through a boot.
    VolatilePath = "volatile-path",
    /// The operating system ships this path, and Ignition stops at one that exists unless `overwrite` is true.
    ShippedPath = "shipped-path",
    /// No config creates this user or group, and the operating system is not known to have it.
    UnknownOwner = "unknown-owner",
    /// The group is only in the image's `/usr/lib/group`, which `useradd` does not read.
    ImageOnlyGroup = "image-only-group",
    /// Directories that no entry names are made for root, even in a user's home.
    RootOwnedParent = "root-owned-parent",
    /// A private key was given in place of a public one.
    PrivateKey = "private-key",
    /// An authorized key is not a whole SSH public key, so sshd skips it.
    InvalidSshKey = "invalid-ssh-key",
    /// A password hash is plain text or damaged, so no password matches it.
    PasswordHash = "password-hash",
    /// A disk to encrypt has no way to be unlocked, or fewer than its threshold.
    UnlockMethod = "unlock-method",
    /// A MachineConfig has no role label, so the usual pools do not select it.
    NoRole = "no-role",
    /// A MachineConfig, or a pool's merge of them, is larger than `oc apply` or the cluster takes.
    TooLarge = "too-large",
    /// The OpenShift release does not have this extension, kernel type or Ignition version.
    NotInRelease = "not-in-release",
    /// The field works when a cluster is installed, but a running pool refuses or ignores a change to it.
    InstallOnly = "install-only",
    /// The operator of this OpenShift release ignores the field.
    IgnoredField = "ignored-field",
    /// The operator parses `registries.conf` without unzipping it, and degrades the node.
    GzippedRegistries = "gzipped-registries",
    /// Two different MachineConfigs have one name, and a cluster keeps only one of them.
    RepeatedName = "repeated-name",
    /// Two configs of a pool set the same thing differently, and the later name wins in silence.
    Overridden = "overridden",
    /// A config overrides another that its number or role suggests would come after it.
    MergeOrder = "merge-order",
    /// A pool's merge gives a file the compression or hash of one config and the contents of another.
    InheritedField = "inherited-field",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A name that is no [`Code`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no diagnostic has this code{}", .nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default())]
pub struct UnknownCode {
    nearest: Option<&'static str>,
}

impl FromStr for Code {
    type Err = UnknownCode;

    fn from_str(name: &str) -> Result<Self, UnknownCode> {
        let found = Self::ALL.iter().copied().find(|code| code.name() == name);
        found.ok_or_else(|| UnknownCode { nearest: super::nearest(name, Self::ALL.iter().map(|code| code.name())) })
    }
}
