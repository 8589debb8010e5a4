//! The names of variants and versions, as text and as types.

use std::fmt;
use std::str::FromStr;

use super::SpecError;
use crate::diagnostic::{nearest, one_of, quoted};

/// The operating system that a config is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Variant {
    /// Fedora CoreOS: `fcos`.
    Fcos,
    /// OpenShift, whose output is a MachineConfig: `openshift`.
    OpenShift,
    /// Flatcar Container Linux: `flatcar`.
    Flatcar,
    /// RHEL for Edge: `r4e`.
    R4e,
    /// Fedora IoT: `fiot`.
    Fiot,
}

impl Variant {
    pub(crate) const ALL: [Self; 5] = [Self::Fcos, Self::OpenShift, Self::Flatcar, Self::R4e, Self::Fiot];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Fcos => "fcos",
            Self::OpenShift => "openshift",
            Self::Flatcar => "flatcar",
            Self::R4e => "r4e",
            Self::Fiot => "fiot",
        }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Variant {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        Self::ALL.into_iter().find(|variant| variant.name() == text).ok_or_else(|| {
            let names = Self::ALL.map(Self::name);
            let help = match nearest(text, names) {
                _ if text == "rhcos" => "use `openshift`, with the cluster's release as the version".to_owned(),
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("use {}", one_of(names)),
            };
            let message = match text {
                "" => "`variant` is missing".to_owned(),
                _ => format!("there is no variant {}", quoted(text)),
            };
            SpecError { message, help }
        })
    }
}

/// The version of a Butane spec, such as `1.6.0` or `4.23.0-experimental`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    major: u16,
    minor: u16,
    stable: bool,
}

impl Version {
    /// The version `major.minor.0`.
    pub const fn new(major: u16, minor: u16) -> Self {
        Self { major, minor, stable: true }
    }

    /// The version `major.minor.0-experimental`.
    pub const fn experimental(major: u16, minor: u16) -> Self {
        Self { major, minor, stable: false }
    }

    /// Whether the spec may still change.
    pub fn is_experimental(self) -> bool {
        !self.stable
    }

    pub(crate) fn release(self) -> (u16, u16) {
        (self.major, self.minor)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.0{}", self.major, self.minor, if self.stable { "" } else { "-experimental" })
    }
}

impl FromStr for Version {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let version = match SemVer::parse(text) {
            Some(SemVer { numbers: [major, minor, 0], pre_release: pre @ ("" | "experimental"), build: "" }) => major
                .try_into()
                .ok()
                .zip(minor.try_into().ok())
                .map(|(major, minor)| Self { major, minor, stable: pre.is_empty() }),
            _ => None,
        };
        version.ok_or_else(|| SpecError {
            message: format!("{} is not a spec version", quoted(text)),
            help: "write it like `1.6.0` or `4.18.0`".to_owned(),
        })
    }
}

/// A version as Butane and Ignition read it, which is looser than SemVer: `01.6.0` and `1.6.0-` are `1.6.0`.
struct SemVer<'a> {
    numbers: [i64; 3],
    pre_release: &'a str,
    build: &'a str,
}

impl<'a> SemVer<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (text, build) = text.split_once('+').unwrap_or((text, ""));
        let (text, pre_release) = text.split_once('-').unwrap_or((text, ""));
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        let suffixes_valid = [pre_release, build].iter().all(|part| part.is_empty() || part.split('.').all(is_word));
        let numbers: Vec<i64> = text.splitn(3, '.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        suffixes_valid.then_some(Self { numbers: numbers.try_into().ok()?, pre_release, build })
    }
}

/// The major and minor number of anything like a version: `4.18`, `v4.18.7`, `1`.
pub(crate) fn release_of(text: &str) -> Option<(u16, u16)> {
    let mut numbers = text.trim().trim_start_matches('v').split(['.', '-', '+']);
    Some((numbers.next()?.parse().ok()?, numbers.next().unwrap_or("0").parse().ok()?))
}

/// The version of an Ignition config.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum IgnitionVersion {
    /// 3.0.0
    #[default]
    V3_0,
    /// 3.1.0
    V3_1,
    /// 3.2.0
    V3_2,
    /// 3.3.0
    V3_3,
    /// 3.4.0
    V3_4,
    /// 3.5.0
    V3_5,
    /// 3.6.0
    V3_6,
    /// 3.7.0-experimental
    V3_7Experimental,
}

impl IgnitionVersion {
    const ALL: [Self; 8] =
        [Self::V3_0, Self::V3_1, Self::V3_2, Self::V3_3, Self::V3_4, Self::V3_5, Self::V3_6, Self::V3_7Experimental];

    fn version(self) -> Version {
        Version { major: 3, minor: self as u16, stable: self != Self::V3_7Experimental }
    }

    /// Whether `text` is a version at all, known to us or not.
    pub(crate) fn is_well_formed(text: &str) -> bool {
        SemVer::parse(text).is_some()
    }
}

impl fmt::Display for IgnitionVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.version().fmt(f)
    }
}

impl FromStr for IgnitionVersion {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let wanted = text.parse().ok();
        Self::ALL.into_iter().find(|known| Some(known.version()) == wanted).ok_or_else(|| SpecError {
            message: format!("{} is not a known Ignition version", quoted(text)),
            help: format!("use {}", one_of(Self::ALL.map(|known| known.to_string()))),
        })
    }
}

macro_rules! serde_as_text {
    ($($name:ty),*) => {$(
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

serde_as_text!(Variant, Version, IgnitionVersion);
