//! Disks that would stay unencrypted, or could not be unlocked.

use super::Subject;
use super::findings::Findings;
use crate::diagnostic::{At, Code, Path, Report};
use crate::load::Root;

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings<'_>) {
    let mut found = Report::unbounded();
    for (at, luks) in At::Root.key("storage").key("luks").each(&subject.config.storage.luks) {
        let Some(clevis) = &luks.clevis else { continue };
        let pins = clevis.tang.len() + usize::from(clevis.tpm2 == Some(true));
        if let Some(threshold) =
            clevis.threshold.filter(|threshold| usize::try_from(*threshold).is_ok_and(|it| it > pins))
        {
            let message = format!("{threshold} of the TPM and Tang servers must answer, but the volume has {pins}");
            found.error(Code::UnlockMethod, at.key("clevis").key("threshold"), message);
        }
    }
    findings.add(subject.loaded, Root::Ignition, found);

    let Some(luks) = subject.loaded.written().map(|written| &written.config.boot_device.luks) else { return };
    let is_wanted = luks.device.is_some() || luks.threshold.is_some() || luks.discard == Some(true);
    if is_wanted && luks.tpm2 != Some(true) && luks.cex.enabled != Some(true) && luks.tang.is_empty() {
        let mut found = Report::default();
        let message = "nothing would unlock the boot disk, so it would stay unencrypted";
        found.error(Code::UnlockMethod, Path::of("boot_device.luks"), message).help("set `tpm2`, `tang` or `cex`");
        findings.add(subject.loaded, Root::Butane, found);
    }
}
