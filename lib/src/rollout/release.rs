//! The OpenShift releases that we know: one for each row of the spec table.

use std::fmt;
use std::str::FromStr;

use crate::diagnostic::quoted;
use crate::load::Loaded;
use crate::spec::release_of;
use crate::{Spec, Variant};

/// An OpenShift release, such as 4.18.
///
/// ```
/// let release: butane_rs::rollout::Release = "4.18".parse()?;
/// assert_eq!(release.highest_ignition_version().to_string(), "3.4.0");
/// # Ok::<(), butane_rs::rollout::UnknownRelease>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(pub(super) (u16, u16));

/// Text that names no [`Release`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not a known OpenShift release; use one from {} to {}", quoted(.0), Release::oldest(), Release::newest())]
pub struct UnknownRelease(String);

impl Release {
    /// Every release, oldest first.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        Spec::all().filter_map(Self::of)
    }

    /// The newest release.
    pub fn newest() -> Self {
        Self::all().fold(Self((0, 0)), Self::max)
    }

    fn oldest() -> Self {
        Self::all().fold(Self::newest(), Self::min)
    }

    /// The release that an `openshift` spec is for.
    pub fn of(spec: Spec) -> Option<Self> {
        (spec.variant() == Variant::OpenShift).then(|| Self(spec.version().release()))
    }

    /// `chosen`, else the newest that a spec among `configs` names, else the newest of all.
    pub(crate) fn choose<'a>(chosen: Option<Self>, configs: impl IntoIterator<Item = &'a Loaded>) -> Self {
        let named = || configs.into_iter().filter_map(|config| Self::of(config.written()?.spec)).max();
        chosen.or_else(named).unwrap_or_else(Self::newest)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0.0, self.0.1)
    }
}

/// Reads `4.18`, and also `4.18.7` or `v4.18`.
impl FromStr for Release {
    type Err = UnknownRelease;

    fn from_str(text: &str) -> Result<Self, UnknownRelease> {
        let wanted = release_of(text).map(Self);
        Self::all().find(|release| Some(*release) == wanted).ok_or_else(|| UnknownRelease(text.to_owned()))
    }
}

impl serde::Serialize for Release {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
