//! Files, directories and links.

use std::collections::HashSet;

use super::{Validator, text, unique_among};
use crate::diagnostic::{At, Code, quoted};
use crate::go::path::Parents;
use crate::ignition::{Config, Link, Owner};
use crate::spec::Feature;
use crate::{Mode, go};

/// The paths that no file, directory or link may have or lie under.
struct Claimed<'a> {
    units: HashSet<String>,
    links: Parents<'a>,
}

impl Validator<'_> {
    pub(super) fn nodes(&mut self, config: &Config, at: At<'_>) {
        let storage = &config.storage;
        let mut seen = HashSet::new();
        unique_among(&mut seen, &storage.directories, at.key("directories"), self.report);
        unique_among(&mut seen, &storage.files, at.key("files"), self.report);
        unique_among(&mut seen, &storage.links, at.key("links"), self.report);

        let claimed = Claimed {
            units: unit_paths(config),
            links: Parents::new(storage.links.iter().map(|link| link.path.as_str())),
        };
        for (at, directory) in at.key("directories").each(&storage.directories) {
            self.node(&directory.path, [&directory.user, &directory.group], &claimed, at);
            self.mode(directory.mode, at);
        }
        for (at, file) in at.key("files").each(&storage.files) {
            self.node(&file.path, [&file.user, &file.group], &claimed, at);
            self.mode(file.mode, at);
            self.resource(&file.contents, at.key("contents"));
            at.key("append").each(&file.append).for_each(|(at, resource)| _ = self.resource(resource, at));
            if file.overwrite == Some(true) && file.contents.source.is_none() {
                let diagnostic =
                    self.report.error(Code::Missing, at.key("overwrite"), "there are no contents to overwrite with");
                diagnostic.help("give the file `contents`, which may be empty");
            }
        }
        let directories = storage.directories.iter().map(|directory| directory.path.as_str()).collect();
        for (at, link) in at.key("links").each(&storage.links) {
            self.node(&link.path, [&link.user, &link.group], &claimed, at);
            if text(&link.target).is_empty() && self.version.has(Feature::AbsentValues) {
                self.report.error(Code::Missing, at.key("target"), "this link has no `target`");
            } else if link.hard == Some(true) {
                self.hard_link(link, &directories, at);
            }
        }
    }

    fn node(&mut self, path: &str, owners: [&Owner; 2], claimed: &Claimed<'_>, at: At<'_>) {
        self.path(path, at.key("path"));
        if claimed.units.contains(path) {
            self.report.error(
                Code::PathConflict,
                at.key("path"),
                format!("`systemd.units` writes {} too", quoted(path)),
            );
        }
        if let Some(link) = claimed.links.of(path) {
            let message = format!("{} lies under {}, which this config makes a link", quoted(path), quoted(link));
            self.report.error(Code::PathConflict, at, message).help("use the path that the link leads to");
        }
        for (key, owner) in ["user", "group"].into_iter().zip(owners) {
            if owner.id.is_some() && !text(&owner.name).is_empty() {
                self.report
                    .error(Code::Conflict, at.key(key), format!("the {key} has both an `id` and a `name`"))
                    .help("keep one");
            }
        }
    }

    fn mode(&mut self, mode: Option<Mode>, at: At<'_>) {
        let bits = mode.map_or(0, Mode::bits);
        if bits > 0o7777 {
            self.report.error(Code::InvalidValue, at.key("mode"), "a mode lies between 0 and 07777");
        } else if bits > 0o777 && !self.version.has(Feature::SpecialModeBits) {
            let message =
                format!("Ignition {} does not apply the setuid, setgid and sticky bits of 0{bits:o}", self.version);
            self.report.warning(Code::SpecialModeBits, at.key("mode"), message);
        }
    }

    fn hard_link(&mut self, link: &Link, directories: &HashSet<&str>, at: At<'_>) {
        let target = text(&link.target);
        // Ignition resolves a relative target against the link itself, not against its directory.
        let target = go::path::join(if target.starts_with('/') { "" } else { &link.path }, target);
        if directories.contains(target.as_str()) {
            self.report.error(
                Code::PathConflict,
                at,
                format!("a hard link cannot lead to the directory {}", quoted(&target)),
            );
        }
        for (key, owner) in [("user", &link.user), ("group", &link.group)] {
            for (field, is_set) in [("id", owner.id.is_some()), ("name", owner.name.is_some())] {
                if is_set {
                    let message = format!("a hard link has the {key} of its target, so this is ignored");
                    self.report.warning(Code::HardLinkOwner, at.key(key).key(field), message);
                }
            }
        }
    }
}

fn unit_paths(config: &Config) -> HashSet<String> {
    let mut paths = HashSet::new();
    for unit in &config.systemd.units {
        let path = format!("/etc/systemd/system/{}", unit.name);
        let written = unit.dropins.iter().filter(|dropin| !text(&dropin.contents).is_empty());
        paths.extend(written.map(|dropin| format!("{path}.d/{}", dropin.name)));
        if !text(&unit.contents).is_empty() {
            paths.insert(path);
        }
    }
    paths
}
