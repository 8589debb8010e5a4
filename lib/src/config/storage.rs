//! Files, directories and links.

use super::{Disk, Filesystem, Luks, Owner, Raid, Resource, merge};
use crate::Mode;
use crate::model::{append, displace, keyed, model};

model! {
    rename_all = "snake_case";

    /// Files, and the disks under them.
    pub struct Storage {
        /// Disks to partition.
        pub disks: Vec<Disk>,
        /// Software RAID arrays to assemble.
        pub raid: Vec<Raid>,
        /// Volumes to encrypt.
        pub luks: Vec<Luks>,
        /// Filesystems to create or reuse.
        pub filesystems: Vec<Filesystem>,
        /// Directories to create.
        pub directories: Vec<Directory>,
        /// Files to write.
        pub files: Vec<File>,
        /// Links to create.
        pub links: Vec<Link>,
        /// Local directories to embed whole.
        pub trees: Vec<Tree> => append,
    } => displace!(directories, files, links);

    /// A file to write.
    pub struct File {
        /// Its absolute path on the node.
        pub path: String,
        /// Its permissions, in octal with a leading zero. A new file gets 0644 by default.
        pub mode: Option<Mode>,
        /// Whether to replace what is already at the path.
        pub overwrite: Option<bool>,
        /// The user that owns it. Root by default.
        pub user: Owner => merge::replace_owner,
        /// The group that owns it. Root by default.
        pub group: Owner => merge::replace_owner,
        /// What it holds. Without this, an existing file is kept and a new one is empty.
        pub contents: Resource,
        /// Contents to add at its end, in order.
        pub append: Vec<Resource> => append,
    }

    /// A directory to create.
    pub struct Directory {
        /// Its absolute path on the node.
        pub path: String,
        /// Its permissions, in octal with a leading zero. A new directory gets 0755 by default.
        pub mode: Option<Mode>,
        /// Whether to delete what is already at the path.
        pub overwrite: Option<bool>,
        /// The user that owns it. Root by default.
        pub user: Owner => merge::replace_owner,
        /// The group that owns it. Root by default.
        pub group: Owner => merge::replace_owner,
    }

    /// A link to create.
    pub struct Link {
        /// Its absolute path on the node.
        pub path: String,
        /// What it points to.
        pub target: Option<String>,
        /// True for a hard link, in place of a symbolic one.
        pub hard: Option<bool>,
        /// Whether to replace what is already at the path.
        pub overwrite: Option<bool>,
        /// The user that owns a symbolic link. Root by default.
        pub user: Owner => merge::replace_owner,
        /// The group that owns a symbolic link. Root by default.
        pub group: Owner => merge::replace_owner,
    }

    /// A local directory to embed with its files and symbolic links.
    ///
    /// An entry in `files` or `links` with the same path and no contents or target adds settings to one of them.
    pub struct Tree {
        /// The directory, relative to the files directory.
        pub local: String,
        /// Where it goes on the node. `/` by default.
        pub path: Option<String>,
        /// The mode of every file. By default 0755 for executable files and 0644 for the others.
        pub file_mode: Option<Mode>,
        /// The mode of every directory. 0755 by default.
        pub dir_mode: Option<Mode>,
        /// The user that owns everything in it.
        pub user: Owner,
        /// The group that owns everything in it.
        pub group: Owner,
    }
}

keyed!(File.path, Directory.path, Link.path, Tree.local);
