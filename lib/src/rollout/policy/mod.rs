//! The node disruption policy: what a node does, in place of a reboot, when a file, a unit or a key changes.

mod read;

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use super::Release;
use super::facts::Behaviour;
use crate::go;

/// One thing that a node does to take up a change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Step {
    /// systemd reads its units again.
    DaemonReload,
    /// A service reads its configuration again.
    Reload {
        /// The unit's name.
        service: Cow<'static, str>,
    },
    /// A service stops and starts.
    Restart {
        /// The unit's name.
        service: Cow<'static, str>,
    },
    /// The node's pods are evicted.
    Drain,
    /// The node is drained and rebooted.
    Reboot,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DaemonReload => f.write_str("reload systemd"),
            Self::Reload { service } => write!(f, "reload {service}"),
            Self::Restart { service } => write!(f, "restart {service}"),
            Self::Drain => f.write_str("drain"),
            Self::Reboot => f.write_str("reboot"),
        }
    }
}

/// A cluster's `spec.nodeDisruptionPolicy`. The default is a cluster without one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    files: Vec<(String, Vec<Step>)>,
    units: Vec<(String, Vec<Step>)>,
    ssh_key: Option<Vec<Step>>,
}

/// The rule that covers a change.
pub(super) struct Rule<'a> {
    pub(super) steps: &'a [Step],
    /// Whether it is the cluster's own, and no default.
    pub(super) is_own: bool,
}

impl Policy {
    /// The longest path that is `path` or a directory above it wins. A default gives way to a rule for its own path.
    pub(super) fn for_file(&self, path: &str, release: Release) -> Option<Rule<'_>> {
        if !release.has(Behaviour::DisruptionPolicy) {
            let directory = path.rfind('/').map(|slash| &path[..=slash]);
            let (_, steps) = release.file_rules().find(|(own, _)| *own == path || Some(*own) == directory)?;
            return Some(Rule { steps, is_own: false });
        }
        let defaults = release.file_rules().map(|(own, steps)| (own.trim_end_matches('/'), steps, false));
        let rules = defaults.chain(self.files.iter().rev().map(|(own, steps)| (own.as_str(), &steps[..], true)));
        let covers = |own: &str| {
            own == path || path.strip_prefix(&*go::path::clean(own)).is_some_and(|rest| rest.starts_with('/'))
        };
        let (_, steps, is_own) = rules.filter(|(own, ..)| covers(own)).max_by_key(|(own, ..)| own.len())?;
        Some(Rule { steps, is_own })
    }

    pub(super) fn for_unit(&self, name: &str, release: Release) -> Option<Rule<'_>> {
        let own = self.units.iter().find(|(own, _)| own == name && release.has(Behaviour::DisruptionPolicy));
        let default =
            || release.unit_rules().find(|(own, _)| *own == name).map(|(_, steps)| Rule { steps, is_own: false });
        own.map(|(_, steps)| Rule { steps, is_own: true }).or_else(default)
    }

    /// It covers every change to a user, the password hash too.
    pub(super) fn for_ssh_key(&self, release: Release) -> Rule<'_> {
        let own = self.ssh_key.as_deref().filter(|_| release.has(Behaviour::DisruptionPolicy));
        Rule { steps: own.unwrap_or_default(), is_own: own.is_some() }
    }
}
