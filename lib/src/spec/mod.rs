//! The table of specs. Only this module compares versions; other code asks whether a spec has a feature.

mod feature;
mod fields;
mod version;

use std::fmt;

pub(crate) use feature::Feature;
pub(crate) use fields::{FieldRules, first_spec_with};
#[cfg(feature = "rollout")]
pub(crate) use version::release_of;
pub use version::{IgnitionVersion, Variant, Version};

use crate::diagnostic::one_of;

/// A variant and version of the Butane language that exists.
///
/// ```
/// use butane_rs::{Spec, Variant};
///
/// let spec = Spec::parse("openshift", "4.18.0")?;
/// assert_eq!(spec, Spec::openshift(4, 18)?);
/// assert_eq!(spec.variant(), Variant::OpenShift);
/// assert_eq!(spec.ignition_version().to_string(), "3.4.0");
/// # Ok::<(), butane_rs::SpecError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    variant: Variant,
    version: Version,
    ignition: IgnitionVersion,
}

/// A variant or version that does not exist. The message names the nearest that does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}; {help}")]
pub struct SpecError {
    pub(crate) message: String,
    pub(crate) help: String,
}

const fn row(variant: Variant, version: Version, ignition: IgnitionVersion) -> Spec {
    Spec { variant, version, ignition }
}

/// Oldest first within each variant.
const SPECS: &[Spec] = {
    use IgnitionVersion::{V3_0, V3_1, V3_2, V3_3, V3_4, V3_5, V3_6, V3_7Experimental};
    use Variant::{Fcos, Fiot, Flatcar, OpenShift, R4e};
    &[
        row(Fcos, Version::new(1, 0), V3_0),
        row(Fcos, Version::new(1, 1), V3_1),
        row(Fcos, Version::new(1, 2), V3_2),
        row(Fcos, Version::new(1, 3), V3_2),
        row(Fcos, Version::new(1, 4), V3_3),
        row(Fcos, Version::new(1, 5), V3_4),
        row(Fcos, Version::new(1, 6), V3_5),
        row(Fcos, Version::new(1, 7), V3_6),
        row(Fcos, Version::experimental(1, 8), V3_7Experimental),
        row(OpenShift, Version::new(4, 8), V3_2),
        row(OpenShift, Version::new(4, 9), V3_2),
        row(OpenShift, Version::new(4, 10), V3_2),
        row(OpenShift, Version::new(4, 11), V3_2),
        row(OpenShift, Version::new(4, 12), V3_2),
        row(OpenShift, Version::new(4, 13), V3_2),
        row(OpenShift, Version::new(4, 14), V3_4),
        row(OpenShift, Version::new(4, 15), V3_4),
        row(OpenShift, Version::new(4, 16), V3_4),
        row(OpenShift, Version::new(4, 17), V3_4),
        row(OpenShift, Version::new(4, 18), V3_4),
        row(OpenShift, Version::new(4, 19), V3_5),
        row(OpenShift, Version::new(4, 20), V3_5),
        row(OpenShift, Version::new(4, 21), V3_5),
        row(OpenShift, Version::new(4, 22), V3_5),
        row(OpenShift, Version::experimental(4, 23), V3_7Experimental),
        row(Flatcar, Version::new(1, 0), V3_3),
        row(Flatcar, Version::new(1, 1), V3_4),
        row(Flatcar, Version::experimental(1, 2), V3_7Experimental),
        row(R4e, Version::new(1, 0), V3_3),
        row(R4e, Version::new(1, 1), V3_4),
        row(R4e, Version::experimental(1, 2), V3_7Experimental),
        row(Fiot, Version::new(1, 0), V3_4),
        row(Fiot, Version::experimental(1, 1), V3_7Experimental),
    ]
};

impl Spec {
    /// Every spec, oldest first within each variant.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        SPECS.iter().copied()
    }

    /// The spec with this variant and version.
    ///
    /// # Errors
    /// If the variant has no such version.
    pub fn new(variant: Variant, version: Version) -> Result<Self, SpecError> {
        let found = Self::of(variant).find(|spec| spec.version == version);
        found.ok_or_else(|| no_such_version(variant, &version.to_string()))
    }

    /// The spec that a config names with `variant` and `version`, such as `fcos` and `1.6.0`.
    ///
    /// # Errors
    /// If there is none.
    pub fn parse(variant: &str, version: &str) -> Result<Self, SpecError> {
        let variant = variant.parse()?;
        Self::new(variant, version.parse().map_err(|_| no_such_version(variant, version))?)
    }

    /// The stable spec for an OpenShift release.
    ///
    /// # Errors
    /// If there is none.
    pub fn openshift(major: u16, minor: u16) -> Result<Self, SpecError> {
        Self::new(Variant::OpenShift, Version::new(major, minor))
    }

    /// The operating system that it is for.
    pub fn variant(self) -> Variant {
        self.variant
    }

    /// Its version within the variant.
    pub fn version(self) -> Version {
        self.version
    }

    /// The version of the Ignition configs that it writes.
    pub fn ignition_version(self) -> IgnitionVersion {
        self.ignition
    }

    pub(crate) fn of(variant: Variant) -> impl DoubleEndedIterator<Item = Self> {
        Self::all().filter(move |spec| spec.variant == variant)
    }

    /// Advice to move to the next version of this variant that has `feature`, if there is one.
    pub(crate) fn upgrade_for(self, feature: Feature) -> Option<String> {
        let later = Self::of(self.variant).find(|spec| spec.version > self.version && spec.has(feature))?;
        Some(format!("it needs `version: {}` or later", later.version))
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.variant, self.version)
    }
}

pub(crate) fn no_such_version(variant: Variant, text: &str) -> SpecError {
    let versions = || Spec::of(variant).map(Spec::version);
    let help = match version::release_of(text) {
        // An older spec works on a newer system, so the nearest is the newest that is not past the one asked for.
        Some(wanted) => match versions().rfind(|version| version.release() <= wanted) {
            Some(same) if same.release() == wanted => format!("use `{same}`"),
            Some(_) if let Some(stable) = versions().rfind(|version| !version.is_experimental()) => {
                format!("the newest stable version is `{stable}`")
            }
            _ => format!("the oldest version is {}", one_of(versions().take(1).map(|version| version.to_string()))),
        },
        None => format!("use {}", one_of(versions().map(|version| version.to_string()))),
    };
    let message = match text {
        "" => "`version` is missing".to_owned(),
        _ => format!("{variant} has no version {}", crate::diagnostic::quoted(text)),
    };
    SpecError { message, help }
}
