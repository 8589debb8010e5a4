//! Fields that the Machine Config Operator refuses, ignores, or takes only when a cluster is installed.

use super::Subject;
use super::findings::Findings;
use crate::diagnostic::{At, Code, Path, Report, one_of, quoted};
use crate::ignition::{Config, File};
use crate::load::Root;
use crate::model::Model;
use crate::rollout::facts::{Behaviour, FORCE_FILE, REGISTRIES_CONF};
use crate::rollout::{Kind, Release, refusals};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings<'_>) {
    let (Some(release), Some(wrapper)) = (subject.release, subject.loaded.machine_config()) else { return };
    let (config, mut found) = (subject.config, Report::unbounded());
    for (at, file) in At::Root.key("storage").key("files").each(&config.storage.files) {
        refused_file(file, at, &mut found);
    }
    users(config, release, &mut found);
    install_only(config, release, &mut found);
    findings.add(subject.loaded, Root::Ignition, found);

    for refusal in refusals::in_config(subject.loaded, release) {
        // The newest release may yet learn to read a newer version.
        let is_open = refusal.kind == Kind::Config && release == Release::newest();

        findings.refuse(refusal, |_| !is_open);
    }

    let mut found = Report::default();
    if wrapper.spec.fips == Some(true) {
        let message = "FIPS mode can be set only at install time; a running pool would degrade";
        found.warning(Code::InstallOnly, Path::of("spec.fips"), message).help(INSTALL_HELP);
    }
    if wrapper.spec.os_image_url.as_ref().is_some_and(|image| !image.is_empty()) && !release.has(Behaviour::OsImage) {
        let message = format!("OpenShift heeds `osImageURL` from {}, not in {release}", Behaviour::OsImage.since());
        found.warning(Code::IgnoredField, Path::of("spec.os_image_url"), message);
    }
    findings.add(subject.loaded, Root::MachineConfig, found);
}

fn refused_file(file: &File, at: At<'_>, report: &mut Report) {
    let (contents, name) = (at.key("contents"), quoted(&file.path));
    if !file.append.is_empty() {
        let diagnostic =
            report.error(Code::Unsupported, at.key("append"), format!("the operator cannot append to {name}"));
        diagnostic.help("give the whole file as `contents`, or use a drop-in file");
    }
    if file.contents.source.as_ref().is_some_and(|source| !source.starts_with("data:")) {
        let message = format!("the operator takes only a `data` URL for {name}");
        report.error(Code::Unsupported, contents.key("source"), message).help("embed the contents; `data:,` is empty");
    }
    if file.path == FORCE_FILE {
        report.error(Code::Unsupported, at.key("path"), format!("the operator refuses to write {name}"));
    }
    if file.path == REGISTRIES_CONF && file.contents.compression.as_deref() == Some("gzip") {
        let message = format!("the operator parses {name} without unzipping it, so the node would degrade");
        report.error(Code::GzippedRegistries, contents, message).help("translate with `--no-compress`");
    }
}

fn users(config: &Config, release: Release, report: &mut Report) {
    for (at, user) in At::Root.key("passwd").key("users").each(&config.passwd.users) {
        if user.name != "core" {
            let message = format!("the operator manages only the user `core`, not {}", quoted(&user.name));
            report.error(Code::Unsupported, at.key("name"), message);
            continue;
        }
        user.walk(at, &mut |at| {
            match at.keys_upward().next().unwrap_or_default() {
                "name" | "ssh_authorized_keys" => {}
                "password_hash" if release.has(Behaviour::PasswordHash) => {}
                "password_hash" => {
                    let since = Behaviour::PasswordHash.since();
                    report.error(
                        Code::Unsupported,
                        at,
                        format!("OpenShift sets a password from {since}, not in {release}"),
                    );
                }
                _ => {
                    _ = report.error(
                        Code::Unsupported,
                        at,
                        "the operator manages only a user's SSH keys and password hash",
                    )
                }
            }
            false
        });
    }
}

const INSTALL_HELP: &str = "if this is for the installer's manifests, pass `--allow install-only`";

/// One warning, since a config is either for the installer or not.
fn install_only(config: &Config, release: Release, report: &mut Report) {
    let (storage, children) = (&config.storage, &config.ignition.config);
    let first_set = |fields: &[(&'static str, bool)]| {
        let set: Vec<&'static str> = fields.iter().filter(|(_, is_set)| *is_set).map(|(field, _)| *field).collect();
        let first = *set.first()?;
        // Only an entry leads back to the `boot_device` that it came from.
        let is_device = ["disks", "raid", "filesystems", "luks"].iter().any(|list| first.ends_with(list));
        Some((if is_device { Path::of(first).index(0) } else { Path::of(first) }, one_of(&set)))
    };
    let irreconcilable = [
        ("storage.disks", !storage.disks.is_empty()),
        ("storage.raid", !storage.raid.is_empty()),
        ("storage.filesystems", !storage.filesystems.is_empty()),
        ("storage.directories", !storage.directories.is_empty()),
        ("storage.links", !storage.links.is_empty()),
        ("passwd.groups", !config.passwd.groups.is_empty()),
        ("kernel_arguments", !config.kernel_arguments.is_unset() && !release.has(Behaviour::IgnitionKernelArguments)),
    ];
    let ignored = [
        ("storage.luks", !storage.luks.is_empty()),
        ("ignition.config.merge", !children.merge.is_empty()),
        ("ignition.config.replace", children.replace.source.is_some()),
    ];
    if let Some((at, fields)) = first_set(&irreconcilable) {
        let message =
            format!("this works only at install time: on a running pool, a change to {fields} is irreconcilable");
        report.warning(Code::InstallOnly, at, message).help(INSTALL_HELP);
    } else if let Some((at, fields)) = first_set(&ignored) {
        let message =
            format!("this works only at install time: the operator does not apply {fields} to existing nodes");
        report.warning(Code::InstallOnly, at, message).help(INSTALL_HELP);
    }
}
