//! Which configs a pool selects, their order, and the operator's merge of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::Release;
use super::facts::{BUILT_IN_ROLES, Behaviour};
use crate::diagnostic::At;
use crate::load::Loaded;
use crate::model::{Keyed, Model, Trace};
use crate::{MachineConfig, ignition, machine_config};

pub(crate) const GENERATED: &str = "machineconfiguration.openshift.io/generated-by-controller-version";

/// The configs of one pool.
pub(crate) struct Pool<'a> {
    pub(crate) release: Release,
    /// In the order that they merge. Those with one name keep the order in which they were given.
    pub(crate) members: Vec<&'a Loaded>,
}

/// What a pool's nodes get.
pub(crate) struct Merged<'a> {
    pub(crate) ignition: ignition::Config,
    /// The rest of the rendered MachineConfig. Its `config` is `None`, and so is any field with its default value.
    pub(crate) spec: machine_config::Spec,
    /// For each path of a file in `ignition`, the entries merged into it. The last one won.
    pub(crate) files: BTreeMap<&'a str, Vec<Entry<'a>>>,
    /// The same for each unit's name.
    pub(crate) units: BTreeMap<&'a str, Vec<Entry<'a>>>,
}

/// An item of one config's `storage.files` or `systemd.units`.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) config: &'a Loaded,
    pub(crate) index: usize,
}

pub(crate) fn role(config: &Loaded) -> Option<&str> {
    config.machine_config()?.role()
}

/// The roles that `configs` name, each of which is taken to be a pool.
pub(crate) fn roles<'a>(configs: impl IntoIterator<Item = &'a Loaded>) -> BTreeSet<&'a str> {
    configs.into_iter().filter_map(role).collect()
}

impl<'a> Pool<'a> {
    /// The MachineConfigs with the role `pool`, and for a custom pool those for `worker` too.
    pub(crate) fn select(configs: impl IntoIterator<Item = &'a Loaded>, pool: &str, release: Release) -> Self {
        let selects = |role: &str| role == pool || role == "worker" && !BUILT_IN_ROLES.contains(&pool);
        Self::of(configs.into_iter().filter(|config| role(config).is_some_and(selects)).collect(), release)
    }

    /// A pool of just these, whatever their roles.
    pub(crate) fn of(mut members: Vec<&'a Loaded>, release: Release) -> Self {
        members.sort_by_key(|config| {
            let comes_late = release.has(Behaviour::WorkerFirst) && role(config) != Some("worker");
            (comes_late, config.machine_config().map(|wrapper| wrapper.metadata.name.as_str()))
        });
        Self { release, members }
    }

    pub(crate) fn merge(&self) -> Merged<'a> {
        let mut merged =
            Merged { ignition: Default::default(), spec: self.spec(), files: BTreeMap::new(), units: BTreeMap::new() };
        let (mut files, mut units) = (Merging::default(), Merging::default());
        for (config, own) in self.members.iter().filter_map(|config| Some((*config, config.ignition()?))) {
            let storage = &own.storage;
            for path in storage.directories.iter().map(|it| &it.path).chain(storage.links.iter().map(|it| &it.path)) {
                merged.files.remove(path.as_str());
                files.remove(path);
            }
            for (index, file) in storage.files.iter().enumerate() {
                merged.files.entry(&file.path).or_default().push(Entry { config, index });
            }
            for (index, unit) in own.systemd.units.iter().enumerate() {
                merged.units.entry(&unit.name).or_default().push(Entry { config, index });
            }
            let mut layer = own.clone();
            if !self.release.has(Behaviour::InheritedCompression) {
                layer.storage.files.iter_mut().for_each(|file| _ = file.contents.compression.get_or_insert_default());
            }
            merged.ignition.merge_child(layer, At::Root, &mut Trace::default());
            files.take(&mut merged.ignition.storage.files);
            units.take(&mut merged.ignition.systemd.units);
        }
        (merged.ignition.storage.files, merged.ignition.systemd.units) = (files.finish(), units.finish());
        self.fill_defaults(&mut merged.ignition);
        merged
    }

    fn fill_defaults(&self, config: &mut ignition::Config) {
        let versions = self.members.iter().filter_map(|config| Some(config.ignition()?.ignition.version));
        config.ignition.version = versions.max().unwrap_or(self.release.highest_ignition_version());
        // Ignition on its own does not overwrite.
        let is_operators = self.has_machine_configs();
        for file in &mut config.storage.files {
            if !self.release.has(Behaviour::InheritedCompression) {
                file.contents.compression.take_if(|compression| compression.is_empty());
            }
            if is_operators && self.release.has(Behaviour::OverwriteByDefault) {
                file.overwrite.get_or_insert(true);
            }
        }
        if is_operators && self.release.has(Behaviour::IgnitionKernelArguments) {
            config.kernel_arguments.should_exist.clear();
        }
    }

    pub(crate) fn has_machine_configs(&self) -> bool {
        self.wrappers().next().is_some()
    }

    fn wrappers(&self) -> impl DoubleEndedIterator<Item = &'a MachineConfig> {
        self.members.iter().filter_map(|config| config.machine_config())
    }

    fn spec(&self) -> machine_config::Spec {
        let specs = || self.wrappers().map(|wrapper| &wrapper.spec);
        let mut kernel_arguments: Vec<String> = specs().flat_map(|spec| spec.kernel_arguments.clone()).collect();
        if self.release.has(Behaviour::IgnitionKernelArguments) {
            let configs = specs().filter_map(|spec| spec.config.as_ref());
            kernel_arguments.extend(configs.flat_map(|config| config.kernel_arguments.should_exist.clone()));
        }
        if self.release.has(Behaviour::UniqueKernelArguments) {
            let mut seen = HashSet::new();
            kernel_arguments.retain(|argument| seen.insert(argument.clone()));
        }
        let kernel_types = specs().filter_map(|spec| spec.kernel_type.clone());
        machine_config::Spec {
            config: None,
            kernel_arguments,
            extensions: specs().flat_map(|spec| spec.extensions.clone()).collect(),
            fips: specs().any(|spec| spec.fips == Some(true)).then_some(true),
            kernel_type: kernel_types.rev().find(|kernel| !matches!(kernel.as_str(), "" | "default")),
            os_image_url: self.image(|spec| &spec.os_image_url),
            base_os_extensions_container_image: self.image(|spec| &spec.base_os_extensions_container_image),
        }
    }

    /// The last image that a user names, or else the cluster's own, which its generated configs show.
    fn image(&self, field: fn(&machine_config::Spec) -> &Option<String>) -> Option<String> {
        let rank = |wrapper: &&MachineConfig| match wrapper.metadata.annotations.contains_key(GENERATED) {
            true => Some(!self.release.has(Behaviour::GeneratedImagesIgnored)),
            false => self.release.has(Behaviour::OsImage).then_some(true),
        };
        let naming = self.wrappers().filter(|wrapper| field(&wrapper.spec).as_ref().is_some_and(|it| !it.is_empty()));
        field(&naming.filter(|wrapper| rank(wrapper).is_some()).max_by_key(rank)?.spec).clone()
    }
}

/// A list that many configs merge into. Ignition's merge would go through all of it for each of them.
#[derive(Default)]
struct Merging<T> {
    items: Vec<Option<T>>,
    indexes: HashMap<String, usize>,
}

impl<T: Model + Keyed> Merging<T> {
    fn take(&mut self, later: &mut Vec<T>) {
        for item in later.drain(..) {
            let index = *self.indexes.entry(item.key().into_owned()).or_insert(self.items.len());
            match self.items.get_mut(index) {
                Some(earlier) => earlier.merge_child(Some(item), At::Root, &mut Trace::default()),
                None => self.items.push(Some(item)),
            }
        }
    }

    fn remove(&mut self, key: &str) {
        self.indexes.remove(key).into_iter().for_each(|index| self.items[index] = None);
    }

    fn finish(self) -> Vec<T> {
        self.items.into_iter().flatten().collect()
    }
}
