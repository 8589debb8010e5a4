//! Users and groups.

use crate::model::{keyed, model};

model! {
    rename_all = "snake_case";

    /// Users and groups.
    pub struct Passwd {
        /// The accounts to create, change or delete.
        pub users: Vec<User>,
        /// The groups to create, change or delete.
        pub groups: Vec<Group>,
    }

    /// An account.
    pub struct User {
        /// The login name.
        pub name: String,
        /// The password as `crypt` hashes it, such as from `mkpasswd`.
        pub password_hash: Option<String>,
        /// Public SSH keys that may log in, one to an item.
        pub ssh_authorized_keys: Vec<String>,
        /// Files of public SSH keys, relative to the files directory.
        pub ssh_authorized_keys_local: Vec<String>,
        /// The numeric user ID.
        pub uid: Option<i64>,
        /// The comment field, usually a full name.
        pub gecos: Option<String>,
        /// The home directory.
        pub home_dir: Option<String>,
        /// True to leave the home directory uncreated.
        pub no_create_home: Option<bool>,
        /// The name of the primary group.
        pub primary_group: Option<String>,
        /// Further groups that the user belongs to.
        pub groups: Vec<String>,
        /// True to make no group named after the user.
        pub no_user_group: Option<bool>,
        /// True to keep the user out of the lastlog and faillog databases.
        pub no_log_init: Option<bool>,
        /// The login shell.
        pub shell: Option<String>,
        /// False to delete the account.
        pub should_exist: Option<bool>,
        /// Whether a new account is a system account.
        pub system: Option<bool>,
    }

    /// A group.
    pub struct Group {
        /// The group's name.
        pub name: String,
        /// The numeric group ID.
        pub gid: Option<i64>,
        /// The group's password as `crypt` hashes it.
        pub password_hash: Option<String>,
        /// False to delete the group.
        pub should_exist: Option<bool>,
        /// Whether a new group is a system group.
        pub system: Option<bool>,
    }
}

keyed!(User.name, Group.name);
