//! Field for field between a Butane config without sugar and an Ignition config, either way.

use crate::model::{Cex, HttpHeader, Owner, Raid, Tang, Verification};
use crate::{Mode, config, ignition};

pub(crate) trait Convert<T> {
    fn convert(self) -> T;
}

impl<A: Convert<B>, B> Convert<Option<B>> for Option<A> {
    fn convert(self) -> Option<B> {
        self.map(A::convert)
    }
}

impl<A: Convert<B>, B> Convert<Vec<B>> for Vec<A> {
    fn convert(self) -> Vec<B> {
        self.into_iter().map(A::convert).collect()
    }
}

macro_rules! same {
    ($($kind:ty),*) => {$(
        impl Convert<Self> for $kind {
            fn convert(self) -> Self {
                self
            }
        }
    )*};
}

same!(bool, i64, String, Mode, Cex, HttpHeader, Owner, Raid, Tang, Verification, crate::go::Repairs);

/// The Ignition struct is spelt out whole, so that a field left out here does not compile.
macro_rules! convert {
    ($($name:ident { $($field:ident),+ $(; $own:ident)? })+) => {$(
        impl Convert<ignition::$name> for config::$name {
            fn convert(self) -> ignition::$name {
                ignition::$name { $($field: self.$field.convert(),)+ $($own: Default::default())? }
            }
        }

        impl Convert<config::$name> for ignition::$name {
            #[allow(clippy::needless_update, reason = "only some structs have sugar")]
            fn convert(self) -> config::$name {
                config::$name { $($field: self.$field.convert(),)+ ..Default::default() }
            }
        }
    )+};
}

convert! {
    Config { ignition, kernel_arguments, passwd, storage, systemd, repairs }
    Settings { config, proxy, security, timeouts; version }
    ChildConfigs { merge, replace }
    Proxy { http_proxy, https_proxy, no_proxy }
    Security { tls }
    Tls { certificate_authorities }
    Timeouts { http_response_headers, http_total }
    Resource { compression, http_headers, source, verification }
    KernelArguments { should_exist, should_not_exist }
    Passwd { groups, users }
    Group { gid, name, password_hash, should_exist, system }
    User {
        gecos, groups, home_dir, name, no_create_home, no_log_init, no_user_group, password_hash, primary_group,
        ssh_authorized_keys, shell, should_exist, system, uid
    }
    Storage { directories, disks, files, filesystems, links, luks, raid }
    Directory { group, overwrite, path, user, mode }
    File { group, overwrite, path, user, append, contents, mode }
    Link { group, overwrite, path, user, hard, target }
    Disk { device, partitions, wipe_table }
    Partition { guid, label, number, resize, should_exist, size_mib, start_mib, type_guid, wipe_partition_entry }
    Filesystem { device, format, label, mount_options, options, path, uuid, wipe_filesystem }
    Luks { cex, clevis, device, discard, key_file, label, name, open_options, options, uuid, wipe_volume }
    Clevis { custom, tang, threshold, tpm2 }
    ClevisCustom { config, needs_network, pin }
    Systemd { units }
    Unit { contents, dropins, enabled, mask, name }
    Dropin { contents, name }
}
