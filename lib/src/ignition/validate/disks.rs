//! Disks, partitions, arrays and filesystems.

use std::collections::{HashMap, HashSet};

use super::{Validator, text};
use crate::diagnostic::{At, Code, Severity, quoted};
use crate::ignition::{Disk, Filesystem, Partition, Raid, Storage};
use crate::spec::Feature;

const UNREDUNDANT_LEVELS: [&str; 4] = ["linear", "raid0", "0", "stripe"];
const REDUNDANT_LEVELS: [&str; 11] = ["raid1", "1", "mirror", "raid4", "4", "raid5", "5", "raid6", "6", "raid10", "10"];

/// Each format, and the bytes that its label may have.
const FORMATS: [(&str, usize); 6] =
    [("ext4", 16), ("xfs", 12), ("btrfs", 256), ("vfat", 11), ("swap", 15), ("none", usize::MAX)];

impl Validator<'_> {
    pub(super) fn block_devices(&mut self, storage: &Storage, at: At<'_>) {
        self.unique(&storage.disks, at.key("disks"));
        self.unique(&storage.raid, at.key("raid"));
        self.unique(&storage.luks, at.key("luks"));
        self.unique(&storage.filesystems, at.key("filesystems"));
        at.key("disks").each(&storage.disks).for_each(|(at, disk)| self.disk(disk, at));
        at.key("raid").each(&storage.raid).for_each(|(at, raid)| self.raid(raid, at));
        at.key("luks").each(&storage.luks).for_each(|(at, luks)| self.luks(luks, at));
        let disks: HashMap<&str, &Disk> = storage.disks.iter().map(|disk| (disk.device.as_str(), disk)).collect();
        for (at, filesystem) in at.key("filesystems").each(&storage.filesystems) {
            self.filesystem(filesystem, at);
            if let Some(disk) = disks.get(filesystem.device.as_str()) {
                self.filesystem_on_disk(filesystem, disk, at.key("device"));
            }
        }
    }

    fn disk(&mut self, disk: &Disk, at: At<'_>) {
        self.path(&disk.device, at.key("device"));
        let at = at.key("partitions");
        self.unique(&disk.partitions, at);
        self.overlaps(&disk.partitions, at);
        let any = |test: fn(&Partition) -> bool| disk.partitions.iter().any(test);
        if any(|partition| partition.number == 0) && any(|partition| partition.should_exist == Some(false)) {
            self.report.error(
                Code::Conflict,
                at,
                "when a partition is deleted, every partition of the disk needs a `number`",
            );
        }
        let mut labels = HashSet::new();
        for (at, partition) in at.each(&disk.partitions) {
            if let Some(label) = partition.label.as_ref().and_then(|label| labels.replace(label)) {
                self.report.error(Code::Duplicate, at, format!("two partitions have the label {}", quoted(label)));
            }
            self.partition(partition, at);
        }
    }

    fn partition(&mut self, partition: &Partition, at: At<'_>) {
        let Partition { guid, type_guid, label, size_mib, start_mib, .. } = partition;
        let is_described = label.is_some()
            || size_mib.or(*start_mib).is_some()
            || !text(guid).is_empty()
            || !text(type_guid).is_empty();
        if partition.should_exist == Some(false) && is_described {
            self.report.error(Code::Conflict, at, "a partition to delete is given by its `number` alone");
        }
        if partition.number == 0 && label.is_none() {
            self.report.error(Code::Missing, at, "a partition needs a `number` or a `label`");
        }
        self.label(label, 36, "GPT", at);
        if text(label).contains(':') {
            self.report.error(Code::InvalidValue, at.key("label"), "a partition's label cannot hold `:`");
        }
        for (key, guid) in [("guid", text(guid)), ("type_guid", text(type_guid))] {
            let is_guid = guid.split('-').map(str::len).eq([8, 4, 4, 4, 12])
                && guid.bytes().all(|b| b == b'-' || b.is_ascii_hexdigit());
            if !guid.is_empty() && !is_guid {
                let diagnostic =
                    self.report.error(Code::InvalidValue, at.key(key), format!("{} is not a GUID", quoted(guid)));
                diagnostic.help("write hex digits in groups of 8-4-4-4-12");
            }
        }
    }

    fn overlaps(&mut self, partitions: &[Partition], at: At<'_>) {
        let extent = |(index, partition): (usize, &Partition)| {
            let (start, size) = (partition.start_mib.filter(|start| *start != 0)?, partition.size_mib?);
            Some((index, start, if size == 0 { start } else { start.wrapping_add(size).wrapping_sub(1) }))
        };
        let mut extents: Vec<(usize, i64, i64)> = partitions.iter().enumerate().filter_map(extent).collect();
        // A negative size puts the end before the start.
        extents.sort_by_key(|(_, start, end)| *start.min(end));
        for (position, a) in extents.iter().enumerate() {
            for b in extents[position + 1..].iter().take_while(|b| b.1.min(b.2) <= a.1.max(a.2)) {
                for (&(other, start, end), &(index, from, to)) in [(a, b), (b, a)] {
                    if (from..=to).contains(&start) || (from..=to).contains(&end) || start < from && end > to {
                        self.report.error(
                            Code::PartitionOverlap,
                            at.index(index),
                            format!("this overlaps item {other} of the list"),
                        );
                    }
                }
                if self.report.is_full(Severity::Error) {
                    return;
                }
            }
        }
    }

    fn raid(&mut self, raid: &Raid, at: At<'_>) {
        let level = text(&raid.level);
        self.choice("RAID level", level, &[&UNREDUNDANT_LEVELS[..], &REDUNDANT_LEVELS[..]].concat(), at.key("level"));
        if UNREDUNDANT_LEVELS.contains(&level) && raid.spares.is_some_and(|spares| spares != 0) {
            self.report.error(Code::Conflict, at.key("level"), "this level has no redundancy, so it cannot use spares");
        }
        let at = at.key("devices");
        if raid.devices.is_empty() {
            self.report.error(Code::Missing, at, "this array has no `devices`");
        }
        self.unique(&raid.devices, at);
        at.each(&raid.devices).for_each(|(at, device)| self.path(device, at));
    }

    fn filesystem(&mut self, filesystem: &Filesystem, at: At<'_>) {
        let Filesystem { path, label, uuid, options, mount_options, .. } = filesystem;
        self.path(&filesystem.device, at.key("device"));
        if !text(path).is_empty() {
            self.path(text(path), at.key("path"));
        }
        let format = text(&filesystem.format);
        let needs_format = [path, label, uuid].iter().any(|value| !text(value).is_empty())
            || filesystem.wipe_filesystem == Some(true)
            || !options.is_empty()
            || !mount_options.is_empty();
        if needs_format || !format.is_empty() {
            let known = FORMATS.map(|(name, _)| name);
            self.choice(
                "format",
                format,
                &known[..5 + usize::from(self.version.has(Feature::FormatNone))],
                at.key("format"),
            );
        }
        if format.is_empty() && !text(label).is_empty() {
            self.report.error(Code::Missing, at.key("label"), "a label needs a `format`");
        }
        if let Some((_, longest)) = FORMATS.iter().find(|(name, _)| *name == format) {
            self.label(label, *longest, format, at);
        }
    }

    fn filesystem_on_disk(&mut self, filesystem: &Filesystem, disk: &Disk, at: At<'_>) {
        if let Some(first) = disk.partitions.first() {
            let diagnostic = self.report.warning(
                Code::FilesystemOnDisk,
                at,
                "this filesystem would overwrite the disk's partitions",
            );
            diagnostic.help(match &first.label {
                Some(label) => format!("did you mean {}?", quoted(&format!("/dev/disk/by-partlabel/{label}"))),
                None => format!("did you mean partition {} of the disk?", first.number),
            });
        } else if disk.wipe_table == Some(true) && filesystem.wipe_filesystem != Some(true) {
            let message = "the disk's `wipe_table` erases this filesystem, though `wipe_filesystem` is not set";
            self.report.warning(Code::FilesystemOnDisk, at, message);
        }
    }
}
