//! Checks on the boot device, the partitions beside it, and GRUB users.

use crate::Spec;
use crate::config::{BootDevice, Config, Tang};
use crate::diagnostic::{At, Code, Path, Report, Severity, one_of, quoted};
use crate::spec::Feature;

const BOOT_DISK: &str = "/dev/disk/by-id/coreos-boot-disk";
const LAYOUTS: [&str; 6] = ["x86_64", "aarch64", "ppc64le", "s390x-eckd", "s390x-virt", "s390x-zfcp"];
const CEX_ARGUMENT: &str = "rd.luks.key=/etc/luks/cex.key";

pub(super) fn check(config: &Config, spec: Spec, report: &mut Report) {
    layout(&config.boot_device, spec, report);
    mirror(&config.boot_device, spec, report);
    unlocking(config, spec, report);
    if spec.has(Feature::FcosDiskChecks) {
        partitions_are_numbered(config, report);
    }
    for (at, user) in At::Root.key("grub").key("users").each(&config.grub.users) {
        for (key, value) in
            [("name", user.name.as_str()), ("password_hash", user.password_hash.as_deref().unwrap_or(""))]
        {
            if value.is_empty() {
                report.error(Code::Missing, at.key(key), format!("a GRUB user needs a `{key}`"));
            }
        }
    }
}

fn layout(boot: &BootDevice, spec: Spec, report: &mut Report) {
    let Some(layout) = boot.layout.as_deref() else { return };
    let at = || Path::of("boot_device.layout");
    let known = if spec.has(Feature::S390xLayouts) { &LAYOUTS[..] } else { &LAYOUTS[..3] };
    if !known.contains(&layout) {
        let upgrade = spec.upgrade_for(Feature::S390xLayouts).filter(|_| LAYOUTS.contains(&layout));
        let diagnostic = report.error(Code::InvalidValue, at(), format!("{spec} has no layout {}", quoted(layout)));
        diagnostic.help(upgrade.unwrap_or_else(|| format!("use {}", one_of(known))));
        return;
    }
    if layout.starts_with("s390x") && !boot.mirror.devices.is_empty() {
        report.error(Code::Unsupported, at(), "the boot disk cannot be mirrored on s390x");
    }
    let family = match layout {
        "s390x-eckd" => "/dev/dasd",
        "s390x-zfcp" => "/dev/sd",
        _ => return,
    };
    let device = boot.luks.device.as_deref().unwrap_or_default();
    if !device.strip_suffix(|c: char| c.is_ascii_lowercase()).is_some_and(|rest| rest.ends_with(family)) {
        let code = if device.is_empty() { Code::Missing } else { Code::InvalidValue };
        report.error(
            code,
            at(),
            format!("this layout needs `boot_device.luks.device` to be a whole disk like {family}a"),
        );
    }
}

fn mirror(boot: &BootDevice, spec: Spec, report: &mut Report) {
    if boot.mirror.devices.len() == 1 {
        report.error(Code::InvalidValue, Path::of("boot_device.mirror.devices"), "a mirror needs two disks or more");
    }
    if !boot.mirror.devices.is_empty() && boot.layout.is_none() {
        let severity = if spec.has(Feature::StrictBootDevice) { Severity::Error } else { Severity::Warning };
        let message = "the partitions of a mirror depend on the architecture, which is not given";
        let diagnostic = report.add(severity, Code::MirrorLayout, Path::of("boot_device.mirror"), message);
        diagnostic.help("set `boot_device.layout`, such as to `x86_64`");
    }
}

fn unlocking(config: &Config, spec: Spec, report: &mut Report) {
    let BootDevice { layout, luks, .. } = &config.boot_device;
    let (cex, tpm2) = (luks.cex.enabled == Some(true), luks.tpm2 == Some(true));
    if cex && !layout.as_ref().is_some_and(|layout| layout.starts_with("s390x")) {
        let at = Path::of(if layout.is_some() { "boot_device.layout" } else { "boot_device.luks.cex" });
        report.error(Code::Conflict, at, "`cex` needs one of the s390x layouts");
    }
    if cex && (tpm2 || !luks.tang.is_empty()) {
        report.error(Code::Conflict, Path::of("boot_device.luks"), "`cex` cannot be combined with `tpm2` or `tang`");
    }
    let has_method = cex || tpm2 || luks.tang.iter().any(|tang| *tang != Tang::default());
    if spec.has(Feature::StrictBootDevice)
        && !has_method
        && luks.device.as_ref().is_some_and(|device| !device.is_empty())
    {
        let diagnostic = report.error(Code::Missing, Path::of("boot_device.luks"), "nothing would unlock this device");
        diagnostic.help("set `tpm2`, `tang` or `cex`");
    }
    let root_uses_cex =
        cex || config.storage.luks.iter().any(|luks| luks.name == "root" && luks.cex.enabled == Some(true));
    let has_argument = config.openshift.kernel_arguments.iter().any(|argument| argument == CEX_ARGUMENT);
    if spec.has(Feature::MachineConfig) && root_uses_cex && !has_argument {
        let message = "with `cex`, the kernel must be told where the root volume's key is";
        let diagnostic = report.error(Code::Missing, Path::of("openshift.kernel_arguments"), message);
        diagnostic.help(format!("add `{CEX_ARGUMENT}` to `openshift.kernel_arguments`"));
    }
}

fn partitions_are_numbered(config: &Config, report: &mut Report) {
    let mirrored: std::collections::HashSet<_> = config.boot_device.mirror.devices.iter().collect();
    for (at, disk) in At::Root.key("storage").key("disks").each(&config.storage.disks) {
        if disk.device == BOOT_DISK || disk.wipe_table == Some(true) || mirrored.contains(&disk.device) {
            continue;
        }
        for (at, partition) in at.key("partitions").each(&disk.partitions) {
            if partition.number == 0 && partition.label.is_some() {
                let message = "a label alone never matches an existing partition, so each install adds another";
                let diagnostic = report.warning(Code::PartitionNumber, at.key("number"), message);
                diagnostic.help("give the partition a `number`, or set `wipe_table: true`");
            }
        }
    }
}
