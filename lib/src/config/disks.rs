//! Block devices and what is made on them.

use super::{Cex, Resource, Tang};
use crate::model::{append, keyed, model};

model! {
    rename_all = "snake_case";

    /// A disk to partition.
    pub struct Disk {
        /// The disk's path. `/dev/disk/by-id/coreos-boot-disk` is the one that CoreOS booted from.
        pub device: String,
        /// Whether to erase the partition table first.
        pub wipe_table: Option<bool>,
        /// The partitions to create, keep or delete.
        pub partitions: Vec<Partition>,
    }

    /// A GPT partition, identified by its number or else by its label.
    pub struct Partition {
        /// The label, which gives `/dev/disk/by-partlabel/LABEL`.
        pub label: Option<String>,
        /// The slot in the table, from 1. Zero takes the next free one.
        pub number: i64,
        /// The size in MiB. Zero takes all that is free.
        pub size_mib: Option<i64>,
        /// The offset in MiB. Zero is the start of the largest free range.
        pub start_mib: Option<i64>,
        /// The GUID of the partition's type.
        pub type_guid: Option<String>,
        /// The partition's own GUID.
        pub guid: Option<String>,
        /// Whether an existing partition that differs may be deleted and made again.
        pub wipe_partition_entry: Option<bool>,
        /// False to delete the partition.
        pub should_exist: Option<bool>,
        /// Whether an existing partition that differs only in size may be resized.
        pub resize: Option<bool>,
    }

    /// A filesystem to create or reuse.
    pub struct Filesystem {
        /// The device that holds it.
        pub device: String,
        /// `ext4`, `xfs`, `btrfs`, `vfat`, `swap`, or in later specs `none`.
        pub format: Option<String>,
        /// Where it is mounted while Ignition writes files.
        pub path: Option<String>,
        /// The filesystem's label.
        pub label: Option<String>,
        /// The filesystem's UUID.
        pub uuid: Option<String>,
        /// Whether to erase what the device holds, even if it matches.
        pub wipe_filesystem: Option<bool>,
        /// Further arguments for `mkfs`.
        pub options: Vec<String> => append,
        /// Options for `mount`.
        pub mount_options: Vec<String> => append,
        /// Whether to add a unit that mounts it at `path`, or turns the swap on, at every boot.
        pub with_mount_unit: Option<bool>,
    }

    /// An encrypted volume.
    pub struct Luks {
        /// The name. The open volume is `/dev/mapper/NAME`.
        pub name: String,
        /// The device to encrypt.
        pub device: Option<String>,
        /// The volume's label.
        pub label: Option<String>,
        /// The volume's UUID.
        pub uuid: Option<String>,
        /// The key to unlock it with, which is stored on the root filesystem.
        pub key_file: Resource,
        /// Unlocking with the TPM, Tang servers or another Clevis pin.
        pub clevis: Option<Clevis>,
        /// Unlocking with a Crypto Express card.
        pub cex: Cex,
        /// Further arguments for `cryptsetup luksFormat`.
        pub options: Vec<String> => append,
        /// Further arguments for `cryptsetup luksOpen`, which the volume remembers.
        pub open_options: Vec<String>,
        /// Whether discards reach the device, which reveals which blocks are free.
        pub discard: Option<bool>,
        /// Whether to erase what the device holds, even if it matches.
        pub wipe_volume: Option<bool>,
    }

    /// Unlocking a volume with Clevis.
    pub struct Clevis {
        /// Whether the TPM can unlock it.
        pub tpm2: Option<bool>,
        /// Tang servers that can unlock it.
        pub tang: Vec<Tang>,
        /// How many of the TPM and the servers must answer. One by default.
        pub threshold: Option<i64>,
        /// A pin and its configuration, in place of the other fields.
        pub custom: Option<ClevisCustom>,
    }

    /// A Clevis pin, configured by hand.
    pub struct ClevisCustom {
        /// The pin's name.
        pub pin: Option<String>,
        /// Its configuration, as JSON.
        pub config: Option<String>,
        /// Whether unlocking needs the network.
        pub needs_network: Option<bool>,
    }
}

keyed!(Disk.device, Filesystem.device, Luks.name);
