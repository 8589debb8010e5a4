//! Volumes that need the API server, turned into directories of the node.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use k8s_openapi::api::core::v1::{Container, EmptyDirVolumeSource, HostPathVolumeSource, PodSpec, Volume};

use super::convert::Converter;
use super::files::Reader;
use crate::diagnostic::{Code, Diagnostic, Report, Severity, one_of, quoted};
use crate::pod::check::{absolute_path, volume_reference};
use crate::pod::field::Field;

/// Not under /etc/kubernetes, whose SELinux label confined containers may not read. They may read the rest of /etc.
const HOST_FILES: &str = "/etc/static-pods";

/// A mount, and who reads it.
pub(super) type Mount<'a> = (Field<'a>, Reader);

enum Change {
    Replace { by: Box<Volume>, read_only: bool },
    Remove,
}

pub(super) fn containers(spec: &mut PodSpec) -> impl Iterator<Item = &mut Container> {
    spec.init_containers.iter_mut().flatten().chain(&mut spec.containers)
}

fn host_directory(path: String, kind: Option<&str>) -> Box<Volume> {
    Box::new(Volume {
        host_path: Some(HostPathVolumeSource { path, type_: kind.map(str::to_owned) }),
        ..Volume::default()
    })
}

impl<'a> Converter<'a> {
    pub(super) fn volumes(&mut self, spec: &mut PodSpec, report: &mut Report) {
        let mut mounts: HashMap<&str, Vec<Mount<'a>>> = HashMap::new();
        for (container, reader) in Reader::of_each(&self.spec) {
            for mount in container.select("volumeMounts|volumeDevices.*") {
                mounts.entry(mount.get("name").text().unwrap_or_default()).or_default().push((mount, reader));
            }
        }
        // A StatefulSet's claim takes the place of a volume with its name.
        let named = |keys: &'static str| move |field: Field<'a>| Some((field.get(keys).text()?, field));
        let claims =
            self.workload.field.select("spec.volumeClaimTemplates.*").into_iter().filter_map(named("metadata.name"));
        let volumes: BTreeMap<&str, Field<'a>> =
            self.spec.select("volumes.*").into_iter().filter_map(named("name")).chain(claims).collect();
        self.check_choices(&volumes, report);

        let mut changes = BTreeMap::new();
        for (name, volume) in &volumes {
            let change = self.volume(name, volume, mounts.get(name).map_or(&[], Vec::as_slice));
            changes.extend(change.map(|change| (*name, change)));
        }
        apply(changes, spec);
    }

    fn check_choices(&self, volumes: &BTreeMap<&str, Field<'_>>, report: &mut Report) {
        for (name, paths) in &self.choices.volumes {
            let mut refuse =
                |code, message, help: &str| _ = report.push(Diagnostic::new(Severity::Error, code, message)).help(help);
            if !volumes.contains_key(name.as_str()) {
                let help = if volumes.is_empty() {
                    "it has none".to_owned()
                } else {
                    format!("use {}", one_of(volumes.keys().take(50)))
                };
                refuse(
                    Code::UnknownReference,
                    format!("`--volume` names {}, which is no volume of the pod", quoted(name)),
                    &help,
                );
            }
            if paths.len() > 1 {
                refuse(Code::Conflict, format!("`--volume` gives {} two paths", quoted(name)), "keep one");
            }
            for (path, rule) in paths.iter().filter_map(|path| Some((path, absolute_path(path).err()?))) {
                refuse(
                    Code::InvalidPath,
                    format!("`--volume` cannot point {} at {}", quoted(name), quoted(path)),
                    rule,
                );
            }
        }
    }

    fn volume(&mut self, name: &str, volume: &Field<'a>, mounts: &[Mount<'a>]) -> Option<Change> {
        if let Some(path) = self.choices.volumes.get(name).and_then(BTreeSet::first) {
            return Some(self.point_at(path, volume, mounts));
        }
        let flag = format!("point the volume at the node with {}", quoted(&format!("--volume {name}=/host/path")));
        let (field, what) = match volume.key() {
            "volumeClaimTemplates" => (volume.get("metadata.name"), "a PersistentVolumeClaim"),
            _ => volume_reference(volume)?,
        };
        if !matches!(field.key(), "configMap" | "secret" | "serviceAccountToken") {
            self.refuse(&field, what, flag);
            return None;
        }

        let tokens = volume.select("projected.sources.*.serviceAccountToken");
        for token in &tokens {
            if self.choices.drop_service_account {
                self.note(Code::PodBehavior, token, format!("volume {} loses this token", quoted(name)));
            } else {
                self.refuse(
                    token,
                    "a service account's token",
                    format!("remove it with `--drop-service-account`, or {flag}"),
                );
            }
        }
        // Admission adds this one for the service account, so a pod that was read from a cluster has it.
        if !tokens.is_empty() && name.starts_with("kube-api-access-") {
            return Some(Change::Remove);
        }

        let mut sources = volume.select("configMap|secret");
        sources.extend(volume.select("projected.sources.*.configMap|secret"));
        let directory = format!("{HOST_FILES}/{}/{name}", self.workload.name);
        let has_files = self.host_files(&directory, volume, &sources, mounts, &format!(", or {flag}"));
        let by = match volume.select("projected.sources.*.downwardAPI").first() {
            Some(downward) if has_files => {
                let message = "one volume cannot hold both host files and fields of the pod";
                let diagnostic = self.found.error(Code::Conflict, downward, message);
                diagnostic.help(format!("give `downwardAPI` a volume of its own, or {flag}"));
                return None;
            }
            Some(_) => {
                let mut kept: Box<Volume> = volume.value()?;
                kept.projected.as_mut()?.sources.as_mut()?.retain(|source| source.downward_api.is_some());
                kept
            }
            None if has_files => host_directory(directory, Some("Directory")),
            // A MachineConfig cannot make an empty directory.
            None => Box::new(Volume { empty_dir: Some(EmptyDirVolumeSource::default()), ..Volume::default() }),
        };
        Some(Change::Replace { by, read_only: true })
    }

    fn point_at(&mut self, path: &str, volume: &Field<'a>, mounts: &[Mount<'a>]) -> Change {
        for (device, _) in mounts.iter().filter(|(mount, _)| mount.key() == "volumeDevices") {
            let diagnostic = self.found.error(Code::Unsupported, device, "only a claim can be a volume device");
            diagnostic.help("list the volume under `volumeMounts`, in a privileged container");
        }
        if volume.get("hostPath").is_set() {
            return Change::Replace {
                by: host_directory(path.to_owned(), volume.get("hostPath.type").text()),
                read_only: false,
            };
        }
        let mut expected = volume.select("configMap|secret.items.*.path");
        expected.extend(mounts.iter().map(|(mount, _)| mount.get("subPath")));
        let expected: BTreeSet<String> = expected.iter().filter_map(Field::text).take(20).map(quoted).collect();
        let contents = if expected.is_empty() {
            String::new()
        } else {
            format!(", with {} in it", Vec::from_iter(expected).join(", "))
        };
        let message = format!("the pod starts once the node has the directory {}{contents}", quoted(path));
        let diagnostic = self.note(Code::PodBehavior, &volume.get("name"), message);
        diagnostic.help("the kubelet changes neither its owner nor its SELinux label");

        let read_only = !volume.select("configMap|secret|projected|downwardAPI").is_empty()
            || volume.select("persistentVolumeClaim|csi|nfs.readOnly").iter().any(Field::is_true);
        // With no type, the runtime would make a missing directory, and the pod would start on nothing.
        Change::Replace { by: host_directory(path.to_owned(), Some("Directory")), read_only }
    }
}

fn apply(mut changes: BTreeMap<&str, Change>, spec: &mut PodSpec) {
    for mounts in containers(spec).filter_map(|container| container.volume_mounts.as_mut()) {
        mounts.retain_mut(|mount| {
            let change = changes.get(mount.name.as_str());
            // The kubelet mounts ConfigMaps and Secrets read-only whatever the manifest says, but not host paths.
            if matches!(change, Some(Change::Replace { read_only: true, .. })) {
                mount.read_only = Some(true);
            }
            !matches!(change, Some(Change::Remove))
        });
    }
    if changes.is_empty() {
        return;
    }
    let changed = |name: &str, change| match change {
        Change::Replace { by, .. } => Some(Volume { name: name.to_owned(), ..*by }),
        Change::Remove => None,
    };
    let written = spec.volumes.take().into_iter().flatten();
    let mut volumes: Vec<Volume> = written
        .filter_map(|volume| match changes.remove(volume.name.as_str()) {
            Some(change) => changed(&volume.name, change),
            None => Some(volume),
        })
        .collect();
    volumes.extend(changes.into_iter().filter_map(|(claim, change)| changed(claim, change)));
    spec.volumes = Some(volumes);
}
