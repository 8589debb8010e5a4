//! Ignition 2.0 to 2.2 inside a MachineConfig, converted to 3.0 as the operator converts it.

use std::collections::{HashMap, HashSet};

use serde::de::DeserializeOwned;

use crate::diagnostic::{At, Code, Path, Report, Step, quoted};
use crate::ignition::{Config, File, Owner, Unit, User, read};
use crate::model::Keyed;
use crate::yaml::{Dialect, Node, Reader, UnknownKey, Value};
use crate::{IgnitionVersion, go};

pub(super) const VERSIONS: [&str; 3] = ["2.0.0", "2.1.0", "2.2.0"];

/// The keys that Ignition 3 lacks, or has with another type.
const OWN_KEYS: [&str; 11] = [
    "ignition.config.append",
    "networkd",
    "passwd.users.create",
    "storage.directories.filesystem",
    "storage.disks.partitions.size",
    "storage.disks.partitions.start",
    "storage.files.append",
    "storage.files.filesystem",
    "storage.filesystems",
    "storage.links.filesystem",
    "systemd.units.enable",
];

/// The operator reverses the files and units. These are the indexes that each had as written.
#[derive(Default)]
pub(crate) struct Renumbering(Vec<(Path, Vec<usize>)>);

impl Renumbering {
    /// The place, as it was written and in JSON's spelling, of `path` in the converted config.
    pub(super) fn written(&self, path: &Path) -> Path {
        let moved = self.0.iter().find_map(|(list, indexes)| match path.strip_prefix(list)? {
            [Step::Index(index), rest @ ..] => Some(list.clone().index(*indexes.get(*index)?).join(rest)),
            _ => None,
        });
        read::json_path(moved.as_ref().unwrap_or(path))
    }
}

pub(super) fn convert(node: &Node, report: &mut Report) -> (Config, Renumbering) {
    let shared = without_own_keys(node, "");
    let mut config = read::config(&shared, IgnitionVersion::V3_0, Dialect::Embedded, report);
    refuse_unconvertible(node, report);
    let children = ["ignition", "config"].into_iter().try_fold(node, Node::get);
    config.ignition.config.merge = own_value(children, Path::of("ignition.config"), "append", report);
    for (file, (at, written)) in config.storage.files.iter_mut().zip(items(node, "storage.files")) {
        convert_file(file, own_value(Some(written), at, "append", report));
    }
    for (unit, (at, written)) in config.systemd.units.iter_mut().zip(items(node, "systemd.units")) {
        unit.enabled = unit.enabled.or(own_value::<bool>(Some(written), at, "enable", report).then_some(true));
    }
    drop_zero_values(&mut config);
    join_users(&mut config.passwd.users, report);
    let files = last_first(&mut config.storage.files, |_, _| ());
    let units = last_first(&mut config.systemd.units, add_dropins);
    (config, Renumbering(vec![(Path::of("storage.files"), files), (Path::of("systemd.units"), units)]))
}

fn without_own_keys(node: &Node, place: &str) -> Node {
    let value = match &node.value {
        Value::Scalar(..) => node.value.clone(),
        Value::Sequence(items) => Value::Sequence(items.iter().map(|item| without_own_keys(item, place)).collect()),
        Value::Mapping(_) => {
            let kept = node.entries(&mut |_| ()).into_iter().filter_map(|(name, (key, value))| {
                let place = if place.is_empty() { name.to_owned() } else { format!("{place}.{name}") };
                (!OWN_KEYS.contains(&place.as_str())).then(|| (key.clone(), without_own_keys(value, &place)))
            });
            Value::Mapping(kept.collect())
        }
    };
    Node { value, span: node.span }
}

fn items<'a>(node: &'a Node, list: &'static str) -> impl Iterator<Item = (Path, &'a Node)> {
    let items = list.split('.').try_fold(node, Node::get).into_iter().flat_map(Node::items);
    items.enumerate().map(move |(index, item)| (Path::of(list).index(index), item))
}

/// Reads `key` of `parent`, which is at `at`.
fn own_value<T: DeserializeOwned + Default>(parent: Option<&Node>, at: Path, key: &str, report: &mut Report) -> T {
    let Some(value) = parent.and_then(|parent| parent.get(key)) else { return T::default() };
    let (mut found, mut on_unknown) = (Report::default(), |_: UnknownKey, _: &mut Report| ());
    let value = Reader::new(Dialect::Embedded, &mut on_unknown, &mut found).read(value, At::Root.key(key));
    report.absorb(found, |diagnostic| diagnostic.path = at.clone().join(&diagnostic.path.0));
    value.unwrap_or_default()
}

fn refuse_unconvertible(node: &Node, report: &mut Report) {
    let mut refuse = |at: Path, what: &str| {
        let message = format!("the operator cannot convert {what} from Ignition 2");
        report.error(Code::Unsupported, at, message).help("write this config in Ignition 3");
    };
    items(node, "networkd.units").for_each(|(at, _)| refuse(at, "a networkd unit"));
    let is_root = |item: &Node, key| item.get(key).and_then(Node::text) == Some("root");
    for (at, _) in items(node, "storage.filesystems").filter(|(_, item)| !is_root(item, "name")) {
        refuse(at, "a filesystem other than `root`");
    }
    for (at, _) in items(node, "passwd.users").filter(|(_, user)| user.get("create").is_some()) {
        refuse(at.key("create"), "`create`");
    }
    for (at, disk) in items(node, "storage.disks") {
        for (own, partition) in items(disk, "partitions") {
            let is_set = |key: &&str| partition.get(key).is_some_and(|value| value.text() != Some("0"));
            for key in ["size", "start"].into_iter().filter(is_set) {
                refuse(at.clone().join(&own.0).key(key), "a count of sectors");
            }
        }
    }
    let nodes = ["storage.files", "storage.directories", "storage.links"].map(|list| items(node, list));
    for (at, _) in nodes.into_iter().flatten().filter(|(_, item)| item.get("filesystem").is_none()) {
        report.error(Code::Missing, at, "in Ignition 2, this entry needs a filesystem").help("add `filesystem: root`");
    }
}

fn convert_file(file: &mut File, append: bool) {
    if file.path.starts_with('/') {
        file.path = go::path::clean(&file.path).to_string();
    }
    file.contents.source.get_or_insert_default();
    unset([&mut file.contents.compression]);
    file.overwrite = Some(!append && file.overwrite != Some(false));
    if append {
        file.append = vec![std::mem::take(&mut file.contents)];
    }
}

/// Ignition 2 cannot tell these from absent values, so each has one form after conversion.
fn drop_zero_values(config: &mut Config) {
    let storage = &mut config.storage;
    let owners = (storage.files.iter_mut().flat_map(|it| [&mut it.user, &mut it.group]))
        .chain(storage.directories.iter_mut().flat_map(|it| [&mut it.user, &mut it.group]))
        .chain(storage.links.iter_mut().flat_map(|it| [&mut it.user, &mut it.group]));
    unset(owners.map(|Owner { name, .. }| name));
    unset(storage.links.iter_mut().map(|link| &mut link.hard));
    unset(storage.raid.iter_mut().map(|raid| &mut raid.spares));
    for disk in &mut storage.disks {
        unset([&mut disk.wipe_table]);
        unset(disk.partitions.iter_mut().flat_map(|it| [&mut it.guid, &mut it.type_guid]));
        disk.partitions.iter_mut().for_each(|partition| _ = partition.label.get_or_insert_default());
    }
    for unit in &mut config.systemd.units {
        unset([&mut unit.mask]);
        unset(unit.dropins.iter_mut().map(|dropin| &mut dropin.contents).chain([&mut unit.contents]));
    }
    for user in &mut config.passwd.users {
        unset([&mut user.gecos, &mut user.home_dir, &mut user.primary_group, &mut user.shell]);
        unset([&mut user.no_create_home, &mut user.no_user_group, &mut user.no_log_init, &mut user.system]);
    }
    for group in &mut config.passwd.groups {
        unset([&mut group.password_hash]);
        unset([&mut group.system]);
    }
}

fn unset<'a, T: Default + PartialEq + 'a>(values: impl IntoIterator<Item = &'a mut Option<T>>) {
    values.into_iter().for_each(|value| _ = value.take_if(|value| *value == T::default()));
}

/// The last entry stands, with the keys of all.
fn join_users(users: &mut Vec<User>, report: &mut Report) {
    for (index, user) in users.iter().enumerate().filter(|(_, user)| user.name != "core") {
        let message = format!("the operator converts only the user `core` from Ignition 2, not {}", quoted(&user.name));
        report.error(Code::Unsupported, Path::of("passwd.users").index(index).key("name"), message);
    }
    let Some(mut core) = users.pop() else { return };
    core.ssh_authorized_keys.extend(users.drain(..).rev().flat_map(|user| user.ssh_authorized_keys));
    let mut seen = HashSet::new();
    core.ssh_authorized_keys.retain(|key| seen.insert(key.clone()));
    users.push(core);
}

/// Reverses `list`, and folds each item into the last that has its key. Gives the indexes that the items had.
fn last_first<T: Keyed>(list: &mut Vec<T>, fold: fn(&mut T, T)) -> Vec<usize> {
    let (mut kept, mut indexes) = (HashMap::new(), Vec::new());
    for (index, item) in std::mem::take(list).into_iter().enumerate().rev() {
        match list.get_mut(*kept.entry(item.key().into_owned()).or_insert(indexes.len())) {
            Some(later) => fold(later, item),
            None => {
                list.push(item);
                indexes.push(index);
            }
        }
    }
    indexes
}

fn add_dropins(later: &mut Unit, earlier: Unit) {
    for dropin in earlier.dropins {
        if later.dropins.iter().all(|kept| kept.name != dropin.name) {
            later.dropins.push(dropin);
        }
    }
}
