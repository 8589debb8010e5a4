//! The Butane config: one model for every spec.
//!
//! Fields have the names of Butane's keys. Which of them a spec has is checked on translation.

mod boot;
mod build;
pub(crate) mod check;
mod disks;
mod merge;
mod passwd;
pub(crate) mod read;
mod resource;
mod storage;
mod systemd;

use std::collections::BTreeMap;

pub use boot::{BootDevice, BootLuks, BootMirror, Grub, GrubUser};
pub use disks::{Clevis, ClevisCustom, Disk, Filesystem, Luks, Partition};
pub use passwd::{Group, Passwd, User};
pub use resource::{ChildConfigs, Proxy, Resource, Security, Settings, Timeouts, Tls};
pub use storage::{Directory, File, Link, Storage, Tree};
pub use systemd::{Dropin, Quadlet, Systemd, Unit};

use crate::go::Repairs;
pub use crate::model::{Bytes, Cex, HttpHeader, Owner, Raid, Tang, Verification};
use crate::model::{append, model};
use crate::yaml::{Style, emit, to_node};
use crate::{Variant, Version};

/// The label that assigns a MachineConfig to a pool.
pub(crate) const ROLE_LABEL: &str = "machineconfiguration.openshift.io/role";

model! {
    rename_all = "snake_case";

    /// A Butane config.
    pub struct Config {
        /// The operating system that the config is for.
        pub variant: Option<Variant>,
        /// The version of that variant's spec.
        pub version: Option<Version>,
        /// The name and labels of the MachineConfig.
        pub metadata: Metadata,
        /// MachineConfig fields that lie outside Ignition.
        pub openshift: OpenShift,
        /// Settings for Ignition itself.
        pub ignition: Settings,
        /// Changes to the kernel command line.
        pub kernel_arguments: KernelArguments,
        /// Encryption and mirroring of the disk that the system boots from.
        pub boot_device: BootDevice,
        /// The boot loader.
        pub grub: Grub,
        /// Users and groups.
        pub passwd: Passwd,
        /// Files, and the disks under them.
        pub storage: Storage,
        /// systemd units.
        pub systemd: Systemd,
        #[serde(skip)] pub(crate) repairs: Repairs,
    }

    /// The name and labels of a MachineConfig.
    pub struct Metadata {
        /// The name. A pool merges its configs in the order of their names.
        pub name: Option<String>,
        /// The labels. `machineconfiguration.openshift.io/role` is required, and chooses the pool.
        pub labels: BTreeMap<String, String>,
    }

    /// MachineConfig fields that lie outside Ignition.
    pub struct OpenShift {
        /// Arguments to add to the kernel command line, in order.
        pub kernel_arguments: Vec<String> => append,
        /// RHCOS extensions to install, such as `usbguard`.
        pub extensions: Vec<String>,
        /// Whether the node runs in FIPS mode. It takes effect only at install time.
        pub fips: Option<bool>,
        /// The kernel to run: `default`, `realtime`, or from 4.15 `64k-pages`.
        pub kernel_type: Option<String>,
    }

    /// Changes to the kernel command line.
    pub struct KernelArguments {
        /// Arguments to add where absent.
        pub should_exist: Vec<String>,
        /// Arguments to remove where present.
        pub should_not_exist: Vec<String>,
    } => crate::model::displace!(should_exist, should_not_exist);
}

impl Config {
    /// This config as Butane YAML for people to read, with literal blocks and octal modes. Nothing in it is lost.
    pub fn to_yaml(&self) -> String {
        emit(&to_node(self), Style::Lossless)
    }
}
