//! What makes the operator refuse to render a pool, whatever the nodes have now.

use super::Kind;
use super::configs::name;
use super::facts::{Behaviour, RENDERED_BYTES};
use super::pool::{Merged, Pool};
use crate::diagnostic::{Code, Path, Report, Severity, Step, one_of, quoted};
use crate::ignition::validate;
use crate::load::{Loaded, Root};

pub(super) struct Refusal<'a> {
    pub(super) kind: Kind,
    /// The file, unit or config that is meant, if the kind has names.
    pub(super) name: Option<String>,
    pub(super) reason: String,
    place: Option<(&'a Loaded, Root, Path)>,
}

impl Refusal<'_> {
    pub(super) fn report(self, report: &mut Report) {
        let diagnostic = report.error(Code::Unsupported, Path::default(), self.reason);
        if let Some((config, root, path)) = self.place {
            diagnostic.path = path;
            config.place(root, diagnostic);
        }
    }
}

pub(super) fn find<'a>(pool: &Pool<'a>, merged: &Merged<'a>) -> Vec<Refusal<'a>> {
    let mut refusals = Vec::new();
    pool.members.iter().for_each(|config| in_config(config, pool, &mut refusals));
    in_merged(merged, &mut refusals);
    let mut refuse = |kind, reason| refusals.push(Refusal { kind, name: None, reason, place: None });
    if let Some(kernel) = &merged.spec.kernel_type
        && merged.spec.extensions.iter().any(|extension| extension == "kernel-devel")
    {
        refuse(
            Kind::Extensions,
            format!("the extension `kernel-devel` needs the default kernel, not {}", quoted(kernel)),
        );
    }
    if pool.has_machine_configs()
        && let bytes = merged.ignition.to_string().len()
        && bytes > RENDERED_BYTES
    {
        refuse(Kind::Config, format!("the merged config has {bytes} bytes, and etcd takes {RENDERED_BYTES}"));
    }
    refusals
}

/// The operator checks each config, even the parts that a later one overrides.
fn in_config<'a>(config: &'a Loaded, pool: &Pool<'a>, refusals: &mut Vec<Refusal<'a>>) {
    let Some(wrapper) = config.machine_config() else { return };
    let (release, spec) = (pool.release, &wrapper.spec);
    let mut refuse = |kind, name: Option<&str>, root, path, reason| {
        refusals.push(Refusal { kind, name: name.map(str::to_owned), reason, place: Some((config, root, path)) });
    };
    for (index, extension) in spec.extensions.iter().enumerate() {
        if !release.extensions().any(|known| known == extension) {
            let reason = format!("OpenShift {release} has no extension {}", quoted(extension));
            refuse(Kind::Extensions, None, Root::MachineConfig, Path::of("spec.extensions").index(index), reason);
        }
    }
    if let Some(kernel) = spec.kernel_type.as_deref().filter(|kernel| !kernel.is_empty())
        && !release.kernel_types().any(|known| known == kernel)
    {
        let reason = format!(
            "OpenShift {release} takes the kernel type {}, not {}",
            one_of(release.kernel_types()),
            quoted(kernel)
        );
        refuse(Kind::KernelType, None, Root::MachineConfig, Path::of("spec.kernel_type"), reason);
    }
    let Some(own) = &spec.config else { return };
    let (version, highest) = (own.ignition.version, release.highest_ignition_version());
    if version > highest {
        let reason = format!("OpenShift {release} reads Ignition up to {highest}, not {version}");
        refuse(Kind::Config, Some(name(config)), Root::Ignition, Path::of("ignition.version"), reason);
    }
    if release.has(Behaviour::IgnitionKernelArguments) && !own.kernel_arguments.should_not_exist.is_empty() {
        let reason = format!("OpenShift {release} cannot remove kernel arguments");
        refuse(Kind::IgnitionKernelArguments, None, Root::Ignition, Path::of("kernel_arguments"), reason);
    }
    for (index, file) in own.storage.files.iter().enumerate() {
        if file.mode.is_some_and(|mode| mode.bits() > 0o777) {
            let at = Path::of("storage.files").index(index).key("mode");
            refuse(
                Kind::File,
                Some(&file.path),
                Root::Ignition,
                at,
                "the operator refuses modes above 0777".to_owned(),
            );
        }
    }
}

/// Configs that are valid one by one may not be so together, or once `overwrite` is true.
fn in_merged<'a>(merged: &Merged<'a>, refusals: &mut Vec<Refusal<'a>>) {
    let mut found = Report::default();
    validate::config(&merged.ignition, &mut found);
    for diagnostic in found.iter().filter(|found| found.severity == Severity::Error) {
        let files = Path::of("storage.files");
        let file = match diagnostic.path.strip_prefix(&files) {
            Some([Step::Index(index), ..]) => merged.ignition.storage.files.get(*index),
            _ => None,
        };
        let entry = file.and_then(|file| merged.files.get(file.path.as_str())?.last());
        refusals.push(Refusal {
            kind: if file.is_some() { Kind::File } else { Kind::Config },
            name: file.map(|file| file.path.clone()),
            reason: format!("once merged, {}", diagnostic.message),
            place: entry.map(|entry| (entry.config, Root::Ignition, files.index(entry.index))),
        });
    }
}
