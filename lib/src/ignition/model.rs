//! The structs of an Ignition config.

use std::borrow::Cow;

use super::{Cex, HttpHeader, Owner, Raid, Tang, Verification};
use crate::go::Repairs;
use crate::model::{Keyed, append, displace, keyed, model, partition_key};
use crate::{IgnitionVersion, Mode};

model! {
    rename_all = "camelCase";

    /// An Ignition config. It displays as the JSON that Butane writes, and `{:#}` indents it.
    pub struct Config {
        /// The version, and settings for Ignition itself.
        pub ignition: Settings,
        /// Changes to the kernel command line.
        pub kernel_arguments: KernelArguments,
        /// Users and groups.
        pub passwd: Passwd,
        /// Files, and the disks under them.
        pub storage: Storage,
        /// systemd units.
        pub systemd: Systemd,
        #[serde(skip)] pub(crate) repairs: Repairs,
    }

    /// The version, and settings for Ignition itself.
    pub struct Settings {
        /// Other configs to apply.
        pub config: ChildConfigs,
        /// The proxy to fetch through.
        pub proxy: Proxy,
        /// Whom to trust.
        pub security: Security,
        /// How long fetches may take.
        pub timeouts: Timeouts,
        /// The version of this config.
        pub version: IgnitionVersion,
    }

    /// Other configs to apply.
    pub struct ChildConfigs {
        /// Configs to merge over this one.
        pub merge: Vec<Resource>,
        /// A config to use in its place.
        pub replace: Resource,
    }

    /// The proxy to fetch through.
    pub struct Proxy {
        /// Its URL for HTTP.
        pub http_proxy: Option<String>,
        /// Its URL for HTTPS.
        pub https_proxy: Option<String>,
        /// What to reach directly.
        pub no_proxy: Vec<String>,
    }

    /// Whom to trust.
    pub struct Security {
        /// Trust for HTTPS.
        pub tls: Tls,
    }

    /// Trust for HTTPS.
    pub struct Tls {
        /// Further PEM certificates.
        pub certificate_authorities: Vec<Resource>,
    }

    /// How long fetches may take, in seconds.
    pub struct Timeouts {
        /// The wait for headers.
        pub http_response_headers: Option<i64>,
        /// The time for a whole fetch.
        pub http_total: Option<i64>,
    }

    /// Contents, by URL.
    pub struct Resource {
        /// `gzip`, or empty for none.
        pub compression: Option<String>,
        /// Headers to fetch with.
        pub http_headers: Vec<HttpHeader>,
        /// The URL. Embedded contents have a `data` URL.
        pub source: Option<String>,
        /// The expected hash.
        pub verification: Verification,
    }

    /// Changes to the kernel command line.
    pub struct KernelArguments {
        /// Arguments to add.
        pub should_exist: Vec<String>,
        /// Arguments to remove.
        pub should_not_exist: Vec<String>,
    } => displace!(should_exist, should_not_exist);

    /// Users and groups.
    pub struct Passwd {
        /// The groups.
        pub groups: Vec<Group>,
        /// The accounts.
        pub users: Vec<User>,
    }

    /// A group.
    pub struct Group {
        /// Its numeric ID.
        pub gid: Option<i64>,
        /// Its name.
        pub name: String,
        /// Its hashed password.
        pub password_hash: Option<String>,
        /// False to delete it.
        pub should_exist: Option<bool>,
        /// Whether it is a system group.
        pub system: Option<bool>,
    }

    /// An account.
    pub struct User {
        /// The comment field.
        pub gecos: Option<String>,
        /// Further groups.
        pub groups: Vec<String>,
        /// The home directory.
        pub home_dir: Option<String>,
        /// The login name.
        pub name: String,
        /// True to make no home directory.
        pub no_create_home: Option<bool>,
        /// True to stay out of lastlog and faillog.
        pub no_log_init: Option<bool>,
        /// True to make no group of the same name.
        pub no_user_group: Option<bool>,
        /// The hashed password.
        pub password_hash: Option<String>,
        /// The primary group.
        pub primary_group: Option<String>,
        /// Public SSH keys.
        pub ssh_authorized_keys: Vec<String>,
        /// The login shell.
        pub shell: Option<String>,
        /// False to delete it.
        pub should_exist: Option<bool>,
        /// Whether it is a system account.
        pub system: Option<bool>,
        /// Its numeric ID.
        pub uid: Option<i64>,
    }

    /// Files, and the disks under them.
    pub struct Storage {
        /// Directories to create.
        pub directories: Vec<Directory>,
        /// Disks to partition.
        pub disks: Vec<Disk>,
        /// Files to write.
        pub files: Vec<File>,
        /// Filesystems to create or reuse.
        pub filesystems: Vec<Filesystem>,
        /// Links to create.
        pub links: Vec<Link>,
        /// Volumes to encrypt.
        pub luks: Vec<Luks>,
        /// Arrays to assemble.
        pub raid: Vec<Raid>,
    } => displace!(directories, files, links);

    /// A directory.
    pub struct Directory {
        /// The group that owns it.
        pub group: Owner,
        /// Whether to replace what is at the path.
        pub overwrite: Option<bool>,
        /// Its absolute path.
        pub path: String,
        /// The user that owns it.
        pub user: Owner,
        /// Its permissions.
        pub mode: Option<Mode>,
    }

    /// A file.
    pub struct File {
        /// The group that owns it.
        pub group: Owner,
        /// Whether to replace what is at the path.
        pub overwrite: Option<bool>,
        /// Its absolute path.
        pub path: String,
        /// The user that owns it.
        pub user: Owner,
        /// Contents to add at its end.
        pub append: Vec<Resource> => append,
        /// What it holds.
        pub contents: Resource,
        /// Its permissions.
        pub mode: Option<Mode>,
    }

    /// A link.
    pub struct Link {
        /// The group that owns it.
        pub group: Owner,
        /// Whether to replace what is at the path.
        pub overwrite: Option<bool>,
        /// Its absolute path.
        pub path: String,
        /// The user that owns it.
        pub user: Owner,
        /// True for a hard link.
        pub hard: Option<bool>,
        /// What it points to.
        pub target: Option<String>,
    }

    /// A disk to partition.
    pub struct Disk {
        /// Its path.
        pub device: String,
        /// Its partitions.
        pub partitions: Vec<Partition>,
        /// Whether to erase the table first.
        pub wipe_table: Option<bool>,
    }

    /// A GPT partition.
    pub struct Partition {
        /// Its own GUID.
        pub guid: Option<String>,
        /// Its label.
        pub label: Option<String>,
        /// Its slot, or zero for the next free one.
        pub number: i64,
        /// Whether it may be resized.
        pub resize: Option<bool>,
        /// False to delete it.
        pub should_exist: Option<bool>,
        /// Its size.
        #[serde(rename = "sizeMiB")]
        pub size_mib: Option<i64>,
        /// Its offset.
        #[serde(rename = "startMiB")]
        pub start_mib: Option<i64>,
        /// Its type.
        pub type_guid: Option<String>,
        /// Whether it may be made again.
        pub wipe_partition_entry: Option<bool>,
    }

    /// A filesystem.
    pub struct Filesystem {
        /// The device that holds it.
        pub device: String,
        /// Its type.
        pub format: Option<String>,
        /// Its label.
        pub label: Option<String>,
        /// Options for `mount`.
        pub mount_options: Vec<String> => append,
        /// Arguments for `mkfs`.
        pub options: Vec<String> => append,
        /// Where Ignition mounts it.
        pub path: Option<String>,
        /// Its UUID.
        pub uuid: Option<String>,
        /// Whether to erase the device first.
        pub wipe_filesystem: Option<bool>,
    }

    /// An encrypted volume.
    pub struct Luks {
        /// Unlocking with a Crypto Express card.
        pub cex: Cex,
        /// Unlocking with Clevis.
        pub clevis: Option<Clevis>,
        /// The device to encrypt.
        pub device: Option<String>,
        /// Whether discards reach the device.
        pub discard: Option<bool>,
        /// The key.
        pub key_file: Resource,
        /// Its label.
        pub label: Option<String>,
        /// Its name under `/dev/mapper`.
        pub name: String,
        /// Arguments for `luksOpen`.
        pub open_options: Vec<String>,
        /// Arguments for `luksFormat`.
        pub options: Vec<String> => append,
        /// Its UUID.
        pub uuid: Option<String>,
        /// Whether to erase the device first.
        pub wipe_volume: Option<bool>,
    }

    /// Unlocking with Clevis.
    pub struct Clevis {
        /// A pin configured by hand.
        pub custom: Option<ClevisCustom>,
        /// Tang servers.
        pub tang: Vec<Tang>,
        /// How many must answer.
        pub threshold: Option<i64>,
        /// Whether the TPM counts.
        pub tpm2: Option<bool>,
    }

    /// A Clevis pin, configured by hand.
    pub struct ClevisCustom {
        /// Its configuration.
        pub config: Option<String>,
        /// Whether it needs the network.
        pub needs_network: Option<bool>,
        /// Its name.
        pub pin: Option<String>,
    }

    /// systemd units.
    pub struct Systemd {
        /// The units.
        pub units: Vec<Unit>,
    }

    /// A unit.
    pub struct Unit {
        /// The unit file.
        pub contents: Option<String>,
        /// Files that amend it.
        pub dropins: Vec<Dropin>,
        /// Whether it starts at boot.
        pub enabled: Option<bool>,
        /// Whether it can never start.
        pub mask: Option<bool>,
        /// Its name.
        pub name: String,
    }

    /// A file that amends a unit.
    pub struct Dropin {
        /// What it holds.
        pub contents: Option<String>,
        /// Its name.
        pub name: String,
    }
}

keyed!(Group.name, User.name, Directory.path, File.path, Link.path);
keyed!(Disk.device, Filesystem.device, Luks.name, Unit.name, Dropin.name);

impl Keyed for Resource {
    fn key(&self) -> Cow<'_, str> {
        self.source.as_deref().unwrap_or_default().into()
    }
}

impl Keyed for Partition {
    fn key(&self) -> Cow<'_, str> {
        partition_key(self.number, self.label.as_deref())
    }
}
