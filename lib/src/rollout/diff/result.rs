//! What a comparison finds. Serialised, these types are the JSON form: a field may be added, but never changed.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::diagnostic::one_of;
use crate::rollout::{Release, Step};

/// Declares an enum whose variants have one name in text and in JSON.
macro_rules! named {
    ($($(#[$meta:meta])+ pub enum $name:ident { $($(#[$doc:meta])+ $variant:ident = $text:literal,)+ })+) => {$(
        $(#[$meta])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub enum $name {
            $($(#[$doc])+ #[serde(rename = $text)] $variant,)+
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $text,)+ })
            }
        }
    )+};
}

named! {
    /// How much a change disrupts a node, from least to most.
    pub enum Action {
        /// Nothing that runs is touched.
        None = "none",
        /// A service, or systemd, reads its configuration again.
        Reload = "reload",
        /// A service restarts.
        Restart = "restart",
        /// Each node's pods are evicted, but it does not reboot.
        Drain = "drain",
        /// Each node is drained and rebooted.
        Reboot = "reboot",
        /// The operator refuses the change or fails on it, and the pool is degraded.
        Irreconcilable = "irreconcilable",
    }

    /// A part of a config.
    #[non_exhaustive]
    pub enum Kind {
        /// A file, by its path.
        File = "file",
        /// A systemd unit with its drop-ins, by its name.
        Unit = "unit",
        /// The order of the units.
        UnitOrder = "unit-order",
        /// The users, with their keys and password hashes.
        Users = "users",
        /// The groups.
        Groups = "groups",
        /// The MachineConfig's kernel arguments.
        KernelArguments = "kernel-arguments",
        /// The RHCOS extensions.
        Extensions = "extensions",
        /// The kernel type.
        KernelType = "kernel-type",
        /// FIPS mode.
        Fips = "fips",
        /// The image that holds the OS.
        OsImage = "os-image",
        /// The image that holds the extensions.
        ExtensionsImage = "extensions-image",
        /// The directories.
        Directories = "directories",
        /// The links.
        Links = "links",
        /// The disks and their partitions.
        Disks = "disks",
        /// The RAID arrays.
        Raid = "raid",
        /// The encrypted volumes.
        Luks = "luks",
        /// The filesystems.
        Filesystems = "filesystems",
        /// Ignition's own kernel arguments.
        IgnitionKernelArguments = "ignition-kernel-arguments",
        /// Ignition's child configs, proxy, trust and timeouts.
        IgnitionSettings = "ignition-settings",
        /// One config as a whole, by its name, or else the merged one.
        Config = "config",
    }

    /// What became of a part.
    pub enum Status {
        /// Only the new side has it.
        Added = "added",
        /// Only the old side has it.
        Removed = "removed",
        /// The sides have it differently.
        Modified = "modified",
        /// It is the same once merged, but keeps the operator from applying the new side.
        Unchanged = "unchanged",
    }

    /// Why contents are not shown.
    #[non_exhaustive]
    pub enum Withheld {
        /// They hold a private key, a pull secret or a password hash.
        Secret = "secret",
        /// They are not text.
        Binary = "binary",
        /// They, or their difference, are too long to read.
        Large = "large",
        /// They are fetched, or do not decode.
        Unavailable = "unavailable",
    }
}

/// Text that names no [`Action`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("use {}", one_of(Action::ALL.map(|action| action.to_string())))]
#[non_exhaustive]
pub struct UnknownAction;

impl Action {
    const ALL: [Self; 6] = [Self::None, Self::Reload, Self::Restart, Self::Drain, Self::Reboot, Self::Irreconcilable];

    pub(super) fn of(steps: &[Step]) -> Self {
        let level = |step: &Step| match step {
            Step::DaemonReload | Step::Reload { .. } => Self::Reload,
            Step::Restart { .. } => Self::Restart,
            Step::Drain => Self::Drain,
            Step::Reboot => Self::Reboot,
        };
        steps.iter().map(level).max().unwrap_or(Self::None)
    }
}

impl FromStr for Action {
    type Err = UnknownAction;

    fn from_str(text: &str) -> Result<Self, UnknownAction> {
        Self::ALL.into_iter().find(|action| action.to_string() == text).ok_or(UnknownAction)
    }
}

/// How two sets of configs differ on nodes, and what it takes to go from one to the other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The verdict: the most disruptive action of any change.
    pub action: Action,
    /// The index in `changes` of the first with that action. `None` if there are no changes.
    pub cause: Option<usize>,
    /// The release whose rules were followed.
    pub release: Release,
    /// Each pool that was compared, changed or not, by name.
    pub pools: Vec<PoolVerdict>,
    /// The changes, by pool, kind and name.
    pub changes: Vec<Change>,
    /// What the verdict assumes, as sentences.
    pub notes: Vec<String>,
}

/// The verdict for one pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PoolVerdict {
    /// Its role. `None` stands for the configs that have none.
    pub name: Option<String>,
    /// The most disruptive action of its changes.
    pub action: Action,
}

/// One part of one pool's merged config that differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The pool's role.
    pub pool: Option<String>,
    /// The kind of part.
    pub kind: Kind,
    /// The path of a file, or the name of a unit or config.
    pub name: Option<String>,
    /// What became of it.
    pub status: Status,
    /// Whether the node ends up the same: contents are encoded otherwise, or a default is spelt out.
    pub encoding_only: bool,
    /// How much it disrupts a node.
    pub action: Action,
    /// What a node does for it, in order. Empty for `none` and `irreconcilable`.
    pub steps: Vec<Step>,
    /// Why it has that action. The wording may change.
    pub reason: String,
    /// The last config to set the file or unit: on the new side, or on the old if it is removed.
    pub config: Option<String>,
    /// The fields that differ.
    pub details: Vec<Detail>,
}

/// One field that differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Detail {
    /// Its name, such as `mode`, `contents` or `dropins/10-env.conf`.
    pub field: String,
    /// Its old value, or the size of a text or list. `None` if it was unset.
    pub old: Option<String>,
    /// The same for the new side.
    pub new: Option<String>,
    /// For a text or list, the hunks of a unified diff.
    pub diff: Option<String>,
    /// Why there is no `diff`, or no value.
    pub withheld: Option<Withheld>,
}
