//! The files of a ConfigMap, Secret or projected volume, with the modes and owners that the pod needs.

use std::collections::{BTreeMap, BTreeSet};

use super::convert::Converter;
use super::store::Kind;
use super::volumes::Mount;
use crate::Mode;
use crate::config::{File, Owner, Resource};
use crate::diagnostic::{Code, quoted};
use crate::go::path::clean;
use crate::pod::field::Field;

struct Item {
    bytes: Vec<u8>,
    mode: Option<u32>,
    user: Option<u32>,
    is_secret: bool,
}

fn number(field: &Field<'_>) -> Option<u32> {
    field.integer()?.try_into().ok()
}

impl<'a> Converter<'a> {
    /// Adds the files of `volume` under `directory`, and says whether it has any.
    pub(super) fn host_files(
        &mut self,
        directory: &str,
        volume: &Field<'a>,
        sources: &[Field<'a>],
        mounts: &[Mount<'a>],
        alternative: &str,
    ) -> bool {
        let mut items = BTreeMap::new();
        let resolved = sources.iter().filter(|source| self.project(volume, source, alternative, &mut items).is_some());
        if resolved.count() == sources.len() {
            self.check_paths(volume, &items, mounts);
        }
        let has_files = !items.is_empty();
        if let Some((path, _)) = items.iter().find(|(_, item)| item.mode.is_some_and(|mode| mode & 0o111 != 0)) {
            let message = format!("SELinux may keep a confined container from executing {}", quoted(path));
            self.note(Code::PodBehavior, &volume.get("name"), message).help("run a script through its interpreter");
        }
        let readers = mounts.iter().map(|(_, reader)| *reader).collect();
        let access = Access { readers, fs_group: number(&self.spec.get("securityContext.fsGroup")) };
        let mut cautions = BTreeMap::new();
        for (path, item) in items {
            let (mode, user) = access.settle(&item);
            if let Some(caution) = access.caution(mode, user, item.is_secret) {
                cautions.entry(caution).or_insert_with(|| quoted(&path));
            }
            let [user, group] = [user, access.fs_group].map(|id| id.map(Owner::id).unwrap_or_default());
            let file = File::new(format!("{directory}/{path}"), Resource::inline(item.bytes));
            self.files.push(file.with_mode(Mode::new(mode)).with_overwrite(true).with_owner(user, group));
        }
        for ((message, help), first) in cautions {
            self.found.warning(Code::PodBehavior, &volume.get("name"), format!("{message} {first}")).help(help);
        }
        has_files
    }

    /// Adds what `source` puts in the volume. Of two items with one path the later wins, as in the kubelet.
    fn project(
        &mut self,
        volume: &Field<'a>,
        source: &Field<'a>,
        alternative: &str,
        items: &mut BTreeMap<String, Item>,
    ) -> Option<()> {
        let data = self.resolve(source, alternative)?;
        let settings = volume.select("configMap|secret|projected").pop()?;
        let (mode, user) = (number(&settings.get("defaultMode")), number(&settings.get("defaultUser")));
        let is_secret = Kind::of(source) == Kind::Secret;
        let mut add = |this: &mut Self, path: &str, bytes: &[u8], mode, user| {
            let item = || Item { bytes: bytes.to_vec(), mode, user, is_secret };
            this.afford(path.len() + bytes.len(), source).then(|| _ = items.insert(clean(path), item()))
        };
        let chosen = source.select("items.*");
        if chosen.is_empty() {
            return data.iter().try_for_each(|(key, entry)| add(self, key, &entry.bytes, mode, user));
        }
        for item in chosen {
            match (item.get("key").text().and_then(|key| data.get(key)), item.get("path").text()) {
                (Some(entry), Some(path)) => {
                    add(
                        self,
                        path,
                        &entry.bytes,
                        number(&item.get("mode")).or(mode),
                        number(&item.get("user")).or(user),
                    )?;
                }
                (None, _) => self.missing_key(source, &item.get("key")),
                (_, None) => {}
            }
        }
        Some(())
    }

    fn check_paths(&mut self, volume: &Field<'_>, items: &BTreeMap<String, Item>, mounts: &[Mount<'_>]) {
        let is_directory = |path: &str| {
            let prefix = format!("{path}/");
            items.range(prefix.clone()..).next().is_some_and(|(below, _)| below.starts_with(&prefix))
        };
        for path in items.keys().filter(|path| is_directory(path)) {
            let message = format!("{} would be both a file and a directory", quoted(path));
            self.found.error(Code::PathConflict, &volume.get("name"), message);
        }
        for field in mounts.iter().map(|(mount, _)| mount.get("subPath")) {
            let path = clean(field.text().unwrap_or("."));
            if path != "." && !items.contains_key(&path) && !is_directory(&path) {
                let message = format!("the volume has no {}, so an empty directory is mounted", quoted(&path));
                self.found.warning(Code::UnknownReference, &field, message);
            }
        }
    }
}

/// The identity that a container runs with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reader {
    /// Absent where the image decides.
    user: Option<u32>,
    is_in_root_group: bool,
}

impl Reader {
    pub(super) fn of_each<'a>(spec: &Field<'a>) -> impl Iterator<Item = (Field<'a>, Self)> {
        let joins_root = spec.select("securityContext.supplementalGroups.*").iter().any(|id| number(id) == Some(0));
        spec.containers().into_iter().map(move |container| {
            let [user, group] = ["runAsUser", "runAsGroup"].map(|key| number(&container.security(spec, key)));
            (container, Self { user, is_in_root_group: joins_root || group.unwrap_or(0) == 0 })
        })
    }
}

/// Who reads a volume.
struct Access {
    readers: BTreeSet<Reader>,
    fs_group: Option<u32>,
}

impl Access {
    /// The one user who reads it. Root does not count, since a program that starts as root may become anyone.
    fn sole_user(&self) -> Option<u32> {
        let (first, last) = (self.readers.first()?.user, self.readers.last()?.user);
        first.filter(|user| first == last && *user != 0)
    }

    /// The mode and owner on the node. The kubelet does not apply `fsGroup` to host paths, so it is applied here.
    fn settle(&self, item: &Item) -> (u32, Option<u32>) {
        // The kubelet keeps its own 0644 files behind a closed directory, which a MachineConfig cannot make.
        let (mode, user) = match item.mode {
            None if item.is_secret && (self.sole_user().is_some() || self.fs_group.is_some()) => {
                (0o600, item.user.or(self.sole_user()))
            }
            mode => (mode.unwrap_or(0o644), item.user),
        };
        (if self.fs_group.is_some() { mode | 0o440 } else { mode }, user)
    }

    /// What is wrong with a file, up to its name, and what to do.
    fn caution(&self, mode: u32, owner: Option<u32>, is_secret: bool) -> Option<(&'static str, &'static str)> {
        let can_read = |reader: &Reader| match reader.user {
            None | Some(0) => true,
            user if user == owner => mode & 0o400 != 0,
            _ if self.fs_group.is_some() || reader.is_in_root_group => mode & 0o040 != 0,
            _ => mode & 0o004 != 0,
        };
        if !self.readers.iter().all(can_read) {
            Some(("a container's user cannot read", "set the pod's `fsGroup`, or a wider mode"))
        } else if is_secret && mode & 0o004 != 0 {
            Some((
                "every user on the node can read the Secret's",
                "set `defaultMode: 0600`, and `fsGroup` if the pod is not root",
            ))
        } else {
            None
        }
    }
}
