//! Whether a change to `registries.conf` can do without a drain: only if it cannot change what an image name means.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Table, Value};

use crate::diagnostic::quoted;
use crate::encode::data_url;
use crate::ignition::File;
use crate::rollout::Release;
use crate::rollout::facts::{Behaviour, DEFAULT_REGISTRIES};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Registries {
    unqualified_search_registries: Vec<String>,
    registry: Vec<Registry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Registry {
    prefix: String,
    location: String,
    blocked: bool,
    insecure: bool,
    mirror_by_digest_only: bool,
    mirror: Vec<Mirror>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Mirror {
    location: String,
    pull_from_mirror: String,
}

impl Mirror {
    fn is_digest_only(&self) -> bool {
        self.pull_from_mirror == "digest-only"
    }
}

impl Registries {
    /// Reads the file as the operator does, which never unzips it. Without one, a node has the platform's.
    pub(super) fn read(file: Option<&File>) -> Result<Self, &'static str> {
        let bytes = match file.map(|file| file.contents.source.as_deref()) {
            None => DEFAULT_REGISTRIES.into(),
            Some(source) => source.map_or(Ok(Vec::new()), data_url::decode).map_err(|_| "is no data URL")?,
        };
        if bytes.starts_with(&[0x1f, 0x8b]) {
            return Err("is gzipped");
        }
        let table =
            std::str::from_utf8(&bytes).ok().and_then(|text| text.parse::<Table>().ok()).ok_or("is not TOML")?;
        lower_case_keys(Value::Table(table)).try_into().map_err(|_| "has a value of the wrong type")
    }

    fn by_scope(&self) -> BTreeMap<&str, &Registry> {
        self.registry.iter().map(|it| (if it.prefix.is_empty() { &*it.location } else { &*it.prefix }, it)).collect()
    }

    /// What makes the step to `new` unsafe, if anything does.
    pub(super) fn danger(&self, new: &Self, release: Release) -> Option<String> {
        if !new.unqualified_search_registries.starts_with(&self.unqualified_search_registries) {
            return Some("the search list does not just grow at its end".to_owned());
        }
        let (old, new, per_mirror) = (self.by_scope(), new.by_scope(), release.has(Behaviour::PullFromMirror));
        let removed = old.keys().find(|scope| !new.contains_key(*scope)).map(|scope| (scope, "is removed"));
        let changed = || {
            new.iter().find_map(|(scope, new)| {
                let danger = match old.get(scope) {
                    Some(old) => change_danger(old, new, per_mirror),
                    None => (!is_digest_only(new, per_mirror)).then_some("is new, and not digest-only"),
                };
                Some((scope, danger?))
            })
        };
        removed.or_else(changed).map(|(scope, danger)| format!("the registry {} {danger}", quoted(scope)))
    }
}

/// Go's reader takes keys in any case.
fn lower_case_keys(value: Value) -> Value {
    match value {
        Value::Table(table) => {
            Value::Table(table.into_iter().map(|(key, value)| (key.to_lowercase(), lower_case_keys(value))).collect())
        }
        Value::Array(items) => Value::Array(items.into_iter().map(lower_case_keys).collect()),
        other => other,
    }
}

/// Once mirrors can say so themselves, a new registry's own flag counts only if it has none.
fn is_digest_only(new: &Registry, per_mirror: bool) -> bool {
    if per_mirror && !new.mirror.is_empty() {
        new.mirror.iter().all(Mirror::is_digest_only)
    } else {
        new.mirror_by_digest_only
    }
}

fn change_danger(old: &Registry, new: &Registry, per_mirror: bool) -> Option<&'static str> {
    fn mirrors(registry: &Registry) -> BTreeMap<&str, &Mirror> {
        registry.mirror.iter().rev().map(|mirror| (mirror.location.as_str(), mirror)).collect()
    }
    let (old_mirrors, new_mirrors) = (mirrors(old), mirrors(new));
    let serves_tags = |mirror: &Mirror| match old_mirrors.get(mirror.location.as_str()) {
        _ if per_mirror && mirror.is_digest_only() => false,
        Some(before) => per_mirror && before.pull_from_mirror != mirror.pull_from_mirror,
        None => !new.mirror_by_digest_only,
    };
    let dangers = [
        ((&old.prefix, &old.location) != (&new.prefix, &new.location), "changes its prefix or location"),
        ((old.blocked, old.insecure) != (new.blocked, new.insecure), "changes `blocked` or `insecure`"),
        (!per_mirror && old.mirror_by_digest_only != new.mirror_by_digest_only, "changes `mirror-by-digest-only`"),
        (old_mirrors.keys().any(|location| !new_mirrors.contains_key(location)), "loses a mirror"),
        (new.mirror.iter().any(serves_tags), "has a new or changed mirror that is not digest-only"),
    ];
    dangers.into_iter().find_map(|(applies, danger)| applies.then_some(danger))
}
