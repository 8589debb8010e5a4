//! What makes the operator refuse to render a pool, whatever the nodes have now.

use super::configs::name;
use super::facts::{Behaviour, RENDERED_BYTES};
use super::pool::{Merged, Pool};
use super::{Kind, Release};
use crate::diagnostic::{Code, Diagnostic, Path, Report, Severity, Step, nearest, one_of, quoted};
use crate::ignition::validate;
use crate::load::{Loaded, Root};

pub(crate) struct Refusal<'a> {
    pub(crate) kind: Kind,
    /// The file, unit or config that is meant, if the kind has names.
    pub(super) name: Option<String>,
    pub(crate) reason: String,
    code: Code,
    help: Option<String>,
    pub(crate) place: Option<(&'a Loaded, Root, Path)>,
}

impl<'a> Refusal<'a> {
    fn new(kind: Kind, code: Code, reason: String, place: Option<(&'a Loaded, Root, Path)>) -> Self {
        Self { kind, name: None, reason, code, help: None, place }
    }

    pub(crate) fn into_diagnostic(self) -> Diagnostic {
        let mut diagnostic = Diagnostic { help: self.help, ..Diagnostic::new(Severity::Error, self.code, self.reason) };
        if let Some((config, root, path)) = self.place {
            diagnostic.path = path;
            config.place(root, &mut diagnostic);
        }
        diagnostic
    }
}

pub(super) fn find<'a>(pool: &Pool<'a>, merged: &Merged<'a>) -> Vec<Refusal<'a>> {
    pool.members.iter().flat_map(|config| in_config(config, pool.release)).chain(in_pool(pool, merged)).collect()
}

/// The operator checks each config, even the parts that a later one overrides.
pub(crate) fn in_config(config: &Loaded, release: Release) -> Vec<Refusal<'_>> {
    let mut refusals = Vec::new();
    let Some(spec) = config.machine_config().map(|wrapper| &wrapper.spec) else { return refusals };
    let refusal = |kind, code, root, path, reason| Refusal::new(kind, code, reason, Some((config, root, path)));
    for (index, extension) in spec.extensions.iter().enumerate() {
        let has = |release: &Release| release.extensions().any(|known| known == extension);
        if !has(&release) {
            let reason = format!("OpenShift {release} has no extension {}", quoted(extension));
            let help = match (
                Release::all().find(has).zip(Release::all().rfind(has)),
                nearest(extension, release.extensions()),
            ) {
                (Some((first, last)), _) => format!("{first} to {last} have it; name your cluster's with `--release`"),
                (None, Some(known)) => format!("did you mean `{known}`?"),
                (None, None) => format!("use {}", one_of(release.extensions())),
            };
            let at = Path::of("spec.extensions").index(index);
            let refusal = refusal(Kind::Extensions, Code::NotInRelease, Root::MachineConfig, at, reason);
            refusals.push(Refusal { help: Some(help), ..refusal });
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
        refusals.push(refusal(
            Kind::KernelType,
            Code::NotInRelease,
            Root::MachineConfig,
            Path::of("spec.kernel_type"),
            reason,
        ));
    }
    let Some(own) = &spec.config else { return refusals };
    let (version, highest) = (own.ignition.version, release.highest_ignition_version());
    if version > highest {
        let reason = format!("OpenShift {release} reads Ignition up to {highest}, not {version}");
        let (root, at) =
            if config.written().is_some() { (Root::Butane, "version") } else { (Root::Ignition, "ignition.version") };
        let help = match Release::all().find(|release| release.highest_ignition_version() >= version) {
            Some(first) => format!("it needs {first} or later"),
            None => "no OpenShift release reads it yet; use an earlier version".to_owned(),
        };
        let refusal = refusal(Kind::Config, Code::NotInRelease, root, Path::of(at), reason);
        refusals.push(Refusal { name: Some(name(config).to_owned()), help: Some(help), ..refusal });
    }
    if release.has(Behaviour::IgnitionKernelArguments) && !own.kernel_arguments.should_not_exist.is_empty() {
        let (reason, at) =
            (format!("OpenShift {release} cannot remove kernel arguments"), Path::of("kernel_arguments"));
        refusals.push(refusal(Kind::IgnitionKernelArguments, Code::Unsupported, Root::Ignition, at, reason));
    }
    for (index, file) in own.storage.files.iter().enumerate() {
        if let Some(digits) = file.mode.filter(|mode| mode.bits() > 0o777).map(|mode| mode.bits().to_string()) {
            let meant = u32::from_str_radix(&digits, 8).ok().filter(|meant| *meant <= 0o777);
            let help = meant.map(|meant| format!("{digits} is decimal; write `0{digits}` in YAML, or {meant}"));
            let (reason, at) =
                ("the operator refuses modes above 0777", Path::of("storage.files").index(index).key("mode"));
            let refusal = refusal(Kind::File, Code::Unsupported, Root::Ignition, at, reason.to_owned());
            refusals.push(Refusal { name: Some(file.path.clone()), help, ..refusal });
        }
    }
    refusals
}

/// What only the configs together are refused for.
pub(crate) fn in_pool<'a>(pool: &Pool<'a>, merged: &Merged<'a>) -> Vec<Refusal<'a>> {
    let mut refusals = Vec::new();
    in_merged(merged, &mut refusals);
    let devel = pool.members.iter().find_map(|config| {
        let index = config.machine_config()?.spec.extensions.iter().position(|name| name == "kernel-devel")?;
        Some((*config, Root::MachineConfig, Path::of("spec.extensions").index(index)))
    });
    if let Some(kernel) = merged.spec.kernel_type.as_ref().filter(|_| devel.is_some()) {
        let reason = format!("the extension `kernel-devel` needs the default kernel, not {}", quoted(kernel));
        refusals.push(Refusal::new(Kind::Extensions, Code::Unsupported, reason, devel));
    }
    if pool.has_machine_configs()
        && let bytes = merged.ignition.to_string().len()
        && bytes > RENDERED_BYTES
    {
        let reason = format!("the merged config has {bytes} bytes, and etcd takes {RENDERED_BYTES}");
        let largest = pool.members.iter().max_by_key(|config| config.ignition().map(|own| own.to_string().len()));
        let place = largest.map(|config| (*config, Root::MachineConfig, Path::of("metadata.name")));
        let help = Some("this is the largest of the pool; ship large files in a container image".to_owned());
        refusals.push(Refusal { help, ..Refusal::new(Kind::Config, Code::TooLarge, reason, place) });
    }
    refusals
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
            code: diagnostic.code,
            help: diagnostic.help.clone(),
            place: entry.map(|entry| (entry.config, Root::Ignition, files.index(entry.index))),
        });
    }
}
