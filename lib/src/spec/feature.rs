//! Behaviour that differs between specs. Keys that differ are in `fields`.

use super::IgnitionVersion::{V3_1, V3_2, V3_3, V3_4, V3_5, V3_6, V3_7Experimental};
use super::{IgnitionVersion, Spec, Variant};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Feature {
    /// Embedded contents take the shortest encoding and state their compression.
    ShortestEncoding,
    /// Child configs and certificate authorities are resources like any other, and need a source.
    UniformResources,
    Sha256,
    GoogleStorageUrls,
    /// Link targets, RAID levels and Clevis settings can be absent, where earlier versions hold `""` or `{}`.
    AbsentValues,
    FormatNone,
    SwapUnits,
    ArnUrls,
    AnyClevisPin,
    SpecialModeBits,

    /// The output is wrapped in a MachineConfig.
    MachineConfig,
    Compression,
    /// Partitions with the labels of the OS image must have its numbers.
    ReservedPartitions,
    RootSizeChecks,
    S390xLayouts,
    /// Mount units stay under `/etc` and `/var`, and partitions off the boot disk need a number.
    FcosDiskChecks,
    /// A mirror needs a layout, and a LUKS device a way to unlock it.
    StrictBootDevice,
    /// File modes above 0777 are refused.
    PlainModesOnly,
    /// FIPS mode chooses the LUKS cipher.
    FipsCipher,
    LargePageKernel,
    /// GRUB users are written as a file's contents, which the operator accepts, and not appended.
    GrubAsContents,
    #[cfg(feature = "pod")]
    NodeDisruptionPolicy,
}

impl IgnitionVersion {
    /// Features of Butane specs alone are absent from every Ignition version.
    pub(crate) fn has(self, feature: Feature) -> bool {
        match feature {
            Feature::ShortestEncoding | Feature::UniformResources | Feature::Sha256 => self >= V3_1,
            Feature::GoogleStorageUrls => self >= V3_2,
            Feature::AbsentValues | Feature::FormatNone | Feature::SwapUnits => self >= V3_3,
            Feature::ArnUrls => self >= V3_4,
            Feature::AnyClevisPin | Feature::SpecialModeBits => self >= V3_6,
            _ => false,
        }
    }
}

impl Spec {
    pub(crate) fn has(self, feature: Feature) -> bool {
        let openshift = self.variant == Variant::OpenShift;
        let release = self.version.release();
        match feature {
            Feature::MachineConfig => openshift,
            Feature::Compression => !openshift || release >= (4, 10),
            Feature::ReservedPartitions => self.is_coreos(),
            Feature::RootSizeChecks => self.has_boot_device(),
            Feature::S390xLayouts => self.is_coreos() && self.ignition >= V3_5,
            Feature::FcosDiskChecks => self.variant == Variant::Fcos && self.ignition >= V3_5,
            Feature::StrictBootDevice => self.is_coreos() && self.ignition >= V3_6,
            Feature::PlainModesOnly => openshift && release >= (4, 10),
            Feature::FipsCipher => openshift && release < (4, 20),
            Feature::LargePageKernel => openshift && release >= (4, 15),
            Feature::GrubAsContents => openshift && self.ignition >= V3_7Experimental,
            #[cfg(feature = "pod")]
            Feature::NodeDisruptionPolicy => openshift && release >= (4, 17),
            _ => self.ignition.has(feature),
        }
    }

    pub(super) fn is_coreos(self) -> bool {
        matches!(self.variant, Variant::Fcos | Variant::OpenShift)
    }

    pub(super) fn has_boot_device(self) -> bool {
        self.is_coreos() && self.version.release() >= (1, 3)
    }
}
