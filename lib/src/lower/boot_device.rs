//! `boot_device`: the disks, arrays, volumes and filesystems that mirror and encrypt the boot disk.
//!
//! Sizes and order copy the OS image, which is replicated onto these partitions. They can never change.

use super::Lowering;
use super::origins::Origin;
use crate::config::{BootDevice, Clevis, Config, Disk, Filesystem, Luks, Partition, Raid, Storage};
use crate::diagnostic::Path;

/// A partition's label without the disk's number, its size in MiB, and its type.
type Template = (&'static str, Option<i64>, Option<&'static str>);

const BIOS: Template = ("bios", Some(1), Some("21686148-6449-6E6F-744E-656564454649"));
const PREP: Template = ("prep", Some(4), Some("9E1A2D38-C612-4316-AA26-8B49521E5A8B"));
const ESP: Template = ("esp", Some(127), Some("C12A7328-F81F-11D2-BA4B-00A0C93EC93B"));
const RESERVED: Template = ("reserved", Some(1), Some("8DA63339-0007-60C0-C436-083AC8230908"));
const BOOT: Template = ("boot", Some(384), None);
const ROOT: Template = ("root", None, None);

impl Lowering<'_> {
    pub(super) fn add_boot_device(&mut self, config: &mut Config) {
        let boot = std::mem::take(&mut config.boot_device);
        let (mut sugar, mut origins) = (Config::default(), Vec::new());
        let storage = &mut sugar.storage;
        let mut root = None;
        if !boot.mirror.devices.is_empty() {
            mirror(&boot, storage);
            root = Some("/dev/md/md-root");
            let disk = |index| {
                (
                    Path::of("storage.disks").index(index),
                    Origin::Whole(Path::of("boot_device.mirror.devices").index(index)),
                )
            };
            origins.extend((0..storage.disks.len()).map(disk));
        }
        if let Some(luks) = root_volume(boot, root) {
            storage.luks.push(luks);
            root = Some("/dev/mapper/root");
            origins.push((Path::of("storage.luks").index(0).key("clevis"), Origin::Copy(Path::of("boot_device.luks"))));
            origins.push((Path::of("storage.luks"), Origin::Whole(Path::of("boot_device.luks"))));
        }
        let Some(root) = root else { return };
        storage.filesystems.push(filesystem(root.to_owned(), "xfs", "root"));
        origins.push((Path::default(), Origin::Whole(Path::of("boot_device"))));
        self.origins.merge_over(config, sugar, origins);
    }
}

fn filesystem(device: String, format: &str, label: &str) -> Filesystem {
    Filesystem {
        device,
        format: Some(format.into()),
        label: Some(label.into()),
        wipe_filesystem: Some(true),
        ..Filesystem::default()
    }
}

fn mirror(boot: &BootDevice, storage: &mut Storage) {
    let templates = match boot.layout.as_deref() {
        Some("aarch64") => [RESERVED, ESP, BOOT, ROOT],
        Some("ppc64le") => [PREP, RESERVED, BOOT, ROOT],
        _ => [BIOS, ESP, BOOT, ROOT],
    };
    let by_label = |name: &str, number: usize| format!("/dev/disk/by-partlabel/{name}-{number}");
    for (number, device) in (1..).zip(&boot.mirror.devices) {
        let partitions = templates.map(|(name, size_mib, type_guid)| Partition {
            label: Some(format!("{name}-{number}")),
            size_mib,
            type_guid: type_guid.map(str::to_owned),
            ..Partition::default()
        });
        storage.disks.push(Disk { device: device.clone(), wipe_table: Some(true), partitions: partitions.into() });
        if templates.contains(&ESP) {
            storage.filesystems.push(filesystem(by_label("esp", number), "vfat", &format!("esp-{number}")));
        }
    }
    let array = |name: &str, options: Vec<String>| Raid {
        name: format!("md-{name}"),
        level: Some("raid1".to_owned()),
        devices: (1..=boot.mirror.devices.len()).map(|number| by_label(name, number)).collect(),
        options,
        spares: None,
    };
    // With the RAID metadata at the end, firmware and GRUB read a member of /boot as a plain filesystem.
    storage.raid = vec![array("boot", vec!["--metadata=1.0".to_owned()]), array("root", Vec::new())];
    storage.filesystems.push(filesystem("/dev/md/md-boot".to_owned(), "ext4", "boot"));
}

fn root_volume(BootDevice { layout, luks, .. }: BootDevice, array: Option<&str>) -> Option<Luks> {
    let disk = luks.device.unwrap_or_default();
    let device = match layout.as_deref() {
        Some("s390x-eckd") if !disk.is_empty() => disk + "2",
        Some("s390x-zfcp") if !disk.is_empty() => disk + "4",
        _ => array.unwrap_or("/dev/disk/by-partlabel/root").to_owned(),
    };
    let volume = Luks {
        name: "root".to_owned(),
        label: Some("luks-root".to_owned()),
        device: Some(device),
        discard: luks.discard,
        wipe_volume: Some(true),
        ..Luks::default()
    };
    if luks.cex.enabled == Some(true) {
        return Some(Luks { cex: luks.cex, ..volume });
    }
    let clevis = Clevis { tpm2: luks.tpm2, tang: luks.tang, threshold: luks.threshold, custom: None };
    (clevis.tpm2 == Some(true) || !clevis.tang.is_empty()).then_some(Luks { clevis: Some(clevis), ..volume })
}
