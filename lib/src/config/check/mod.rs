//! Checks on a config as written, before its sugar is lowered.

mod boot;
pub(crate) mod mode;

use super::{Config, Dropin, Filesystem, Quadlet, ROLE_LABEL, Resource, read};
use crate::Spec;
use crate::diagnostic::{At, Code, Path, Report, Severity, one_of, quoted};
use crate::go::path::is_within;
use crate::model::Model;
use crate::spec::{Feature, FieldRules};

const QUADLET_SUFFIXES: [&str; 8] =
    [".container", ".volume", ".network", ".kube", ".image", ".build", ".pod", ".artifact"];

/// Refuses the fields that `spec` lacks. Reading leaves none, but a config built from values may have them.
pub(crate) fn fields_exist(config: &Config, spec: Spec, report: &mut Report) {
    let absent = FieldRules::absent_from(spec);
    config.walk(At::Root, &mut |at| {
        let is_absent = absent.find(|| at.keys_upward()).is_some();
        if is_absent {
            read::not_in_spec(Severity::Error, at.into(), spec, report);
        }
        !is_absent
    });
}

pub(crate) fn config(config: &Config, spec: Spec, report: &mut Report) {
    let (storage, systemd) = (At::Root.key("storage"), At::Root.key("systemd"));
    for (at, file) in storage.key("files").each(&config.storage.files) {
        mode::check(file.mode, false, at, report);
    }
    for (at, directory) in storage.key("directories").each(&config.storage.directories) {
        mode::check(directory.mode, true, at, report);
    }
    for (at, filesystem) in storage.key("filesystems").each(&config.storage.filesystems) {
        mount_unit(filesystem, spec, at, report);
    }
    for (at, tree) in storage.key("trees").each(&config.storage.trees) {
        if tree.local.is_empty() {
            report.error(Code::Missing, at, "a tree needs `local`, the directory to embed");
        }
    }
    for (at, unit) in systemd.key("units").each(&config.systemd.units) {
        one_text(&unit.contents, &unit.contents_local, at, report);
        dropins(&unit.dropins, at, report);
    }
    for (at, item) in systemd.key("quadlets").each(&config.systemd.quadlets) {
        quadlet(item, at, report);
    }
    boot::check(config, spec, report);
    if spec.has(Feature::MachineConfig) {
        machine_config(config, spec, report);
    }
}

pub(crate) fn one_source(resource: &Resource, at: At<'_>, report: &mut Report) {
    let given = [
        ("local", resource.local.is_some()),
        ("inline", resource.inline.is_some()),
        ("source", resource.source.is_some()),
    ];
    let given: Vec<&str> = given.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| key).collect();
    if given.len() > 1 {
        report
            .error(Code::Conflict, at, "the contents are given more than once")
            .help(format!("keep only {}", one_of(&given)));
    }
}

fn one_text(contents: &Option<String>, local: &Option<String>, at: At<'_>, report: &mut Report) {
    if contents.is_some() && local.is_some() {
        let diagnostic = report.error(Code::Conflict, at.key("contents_local"), "the contents are given twice");
        diagnostic.help("keep only `contents` or `contents_local`");
    }
}

fn dropins(dropins: &[Dropin], parent: At<'_>, report: &mut Report) {
    for (at, dropin) in parent.key("dropins").each(dropins) {
        one_text(&dropin.contents, &dropin.contents_local, at, report);
    }
}

fn quadlet(quadlet: &Quadlet, at: At<'_>, report: &mut Report) {
    dropins(&quadlet.dropins, at, report);
    if !QUADLET_SUFFIXES.iter().any(|suffix| quadlet.name.ends_with(suffix)) {
        let message = format!("{} is not the name of a quadlet", quoted(&quadlet.name));
        report
            .error(Code::InvalidValue, at.key("name"), message)
            .help(format!("end it in {}", one_of(QUADLET_SUFFIXES)));
    }
    let Some(template) = quadlet.template() else {
        return one_text(&quadlet.contents, &quadlet.contents_local, at, report);
    };
    for (key, value) in [("contents", &quadlet.contents), ("contents_local", &quadlet.contents_local)] {
        if value.is_some() {
            let diagnostic =
                report.error(Code::Conflict, at.key(key), "an instance is a link, with no contents of its own");
            diagnostic.help(format!("put them in {}, or in a drop-in", quoted(&template)));
        }
    }
}

fn mount_unit(filesystem: &Filesystem, spec: Spec, at: At<'_>, report: &mut Report) {
    if filesystem.with_mount_unit != Some(true) {
        return;
    }
    let format = filesystem.format.as_deref().unwrap_or_default();
    if format.is_empty() {
        report.error(Code::Missing, at.key("format"), "a mount unit needs the filesystem's `format`");
    }
    let is_swap = format == "swap" && spec.has(Feature::SwapUnits);
    if !is_swap && filesystem.path.as_deref().is_none_or(str::is_empty) {
        let diagnostic = report.error(Code::Missing, at.key("path"), "a mount unit needs a `path` to mount at");
        diagnostic.help = spec.upgrade_for(Feature::SwapUnits).filter(|_| format == "swap");
    } else if let Some(path) = filesystem.path.as_deref().filter(|_| spec.has(Feature::FcosDiskChecks))
        && !is_within(path, "/etc")
        && !is_within(path, "/var")
    {
        let message = format!("{} cannot be a mount point, since only /etc and /var are writable", quoted(path));
        report.error(Code::Unsupported, at.key("path"), message).help("use a path under /var, such as /var/mnt/data");
    }
}

fn machine_config(config: &Config, spec: Spec, report: &mut Report) {
    if config.metadata.name.as_deref().is_none_or(str::is_empty) {
        report.error(Code::Missing, Path::of("metadata.name"), "a MachineConfig needs `metadata.name`");
    }
    if config.metadata.labels.get(ROLE_LABEL).is_none_or(String::is_empty) {
        let diagnostic =
            report.error(Code::Missing, Path::of("metadata.labels"), "no label says which pool this is for");
        diagnostic.help(format!("add `{ROLE_LABEL}: worker`, or another role"));
    }
    let known: &[&str] = if spec.has(Feature::LargePageKernel) {
        &["default", "realtime", "64k-pages"]
    } else {
        &["default", "realtime"]
    };
    if let Some(kind) = config.openshift.kernel_type.as_deref().filter(|kind| !kind.is_empty() && !known.contains(kind))
    {
        let upgrade = spec.upgrade_for(Feature::LargePageKernel).filter(|_| kind == "64k-pages");
        let message = format!("{spec} has no kernel type {}", quoted(kind));
        let diagnostic = report.error(Code::InvalidValue, Path::of("openshift.kernel_type"), message);
        diagnostic.help(upgrade.unwrap_or_else(|| format!("use {}", one_of(known))));
    }
}
