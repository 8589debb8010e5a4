//! Warnings about partitions that the CoreOS image has too. They apply once `boot_device` is merged in.

use crate::Spec;
use crate::config::{Config, Partition};
use crate::diagnostic::{At, Code, Report};
use crate::spec::Feature;

const IMAGE_PARTITIONS: [(&str, i64); 5] =
    [("BIOS-BOOT", 1), ("PowerPC-PReP-boot", 1), ("EFI-SYSTEM", 2), ("boot", 3), ("root", 4)];
const SMALLEST_ROOT_MIB: i64 = 8192;

pub(super) fn check(config: &Config, spec: Spec, report: &mut Report) {
    if !spec.has(Feature::ReservedPartitions) {
        return;
    }
    let floats = |partition: &Partition| partition.start_mib.unwrap_or(0) == 0;
    for (at, disk) in At::Root.key("storage").key("disks").each(&config.storage.disks) {
        let floating = disk.partitions.iter().filter(|partition| floats(partition)).count();
        for (at, partition) in at.key("partitions").each(&disk.partitions) {
            let Some((label, number)) =
                IMAGE_PARTITIONS.iter().find(|(label, _)| partition.label.as_deref() == Some(label))
            else {
                continue;
            };
            if disk.wipe_table != Some(true) && partition.number != *number {
                let message =
                    format!("the OS has `{label}` as partition {number}, so this makes a second one with that label");
                report.warning(Code::PartitionNumber, at.key("label"), message).help(format!("set `number: {number}`"));
            }
            if *label != "root" || !spec.has(Feature::RootSizeChecks) {
                continue;
            }
            match partition.size_mib.unwrap_or(0) {
                0 if floating > usize::from(floats(partition)) => {
                    let message = "root cannot grow, since another partition may be placed right after it";
                    let diagnostic = report.warning(Code::RootPartitionSize, at.key("label"), message);
                    diagnostic.help("give root a `size_mib`, or the other partitions a `start_mib`");
                }
                size if size != 0 && size < SMALLEST_ROOT_MIB => {
                    report.warning(
                        Code::RootPartitionSize,
                        at.key("size_mib"),
                        format!("root needs at least {SMALLEST_ROOT_MIB} MiB"),
                    );
                }
                _ => {}
            }
        }
    }
}
