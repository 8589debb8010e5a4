//! The boot disk and the boot loader.

use super::{Cex, Tang};
use crate::model::{keyed, model};

model! {
    rename_all = "snake_case";

    /// Encryption and mirroring of the disk that the system boots from.
    pub struct BootDevice {
        /// The partition layout of the OS image: `x86_64`, `aarch64`, `ppc64le`, and in later specs `s390x-eckd`,
        /// `s390x-virt` and `s390x-zfcp`.
        pub layout: Option<String>,
        /// Encryption of the root filesystem.
        pub luks: BootLuks,
        /// Mirroring of the whole boot disk.
        pub mirror: BootMirror,
    }

    /// Encryption of the root filesystem. It takes effect once `tpm2`, `tang` or `cex` is set.
    pub struct BootLuks {
        /// The whole disk, for the `s390x-eckd` and `s390x-zfcp` layouts.
        pub device: Option<String>,
        /// Whether the TPM can unlock it.
        pub tpm2: Option<bool>,
        /// Tang servers that can unlock it.
        pub tang: Vec<Tang>,
        /// How many of the TPM and the servers must answer. One by default.
        pub threshold: Option<i64>,
        /// Unlocking with a Crypto Express card, in place of the others.
        pub cex: Cex,
        /// Whether discards reach the disk, which reveals which blocks are free.
        pub discard: Option<bool>,
    }

    /// Mirroring of the whole boot disk.
    pub struct BootMirror {
        /// Two or more whole disks, the boot disk among them. All are wiped.
        pub devices: Vec<String>,
    }

    /// The boot loader.
    pub struct Grub {
        /// The people who may edit boot entries.
        pub users: Vec<GrubUser>,
    }

    /// A GRUB superuser.
    pub struct GrubUser {
        /// The user's name.
        pub name: String,
        /// The output of `grub2-mkpasswd-pbkdf2`.
        pub password_hash: Option<String>,
    }
}

keyed!(GrubUser.name);
