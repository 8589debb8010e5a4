//! Paths that cannot be written, do not last, or are taken.

use std::collections::HashSet;

use super::Subject;
use super::os::{DIRECTORIES_OF_ALL, SHIPPED_BY_ALL, through_links};
use crate::Mode;
use crate::config::check;
use crate::diagnostic::{At, Code, Path, Report, Severity, quoted};
use crate::go::path::{Parents, is_within};
use crate::ignition::{Config, Owner};
use crate::rollout::facts::{Behaviour, FORCE_FILE};

const IN_USR: [&str; 5] = ["/usr", "/bin", "/sbin", "/lib", "/lib64"];
const VOLATILE: [&str; 6] = ["/run", "/var/run", "/tmp", "/dev", "/proc", "/sys"];
const WRITABLE_ON_OSTREE: [&str; 10] =
    ["/etc", "/var", "/home", "/opt", "/root", "/srv", "/mnt", "/media", "/boot", "/sysroot"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Directory,
    File,
    Link,
}

/// A file, directory or link.
pub(super) struct Entry<'a> {
    pub(super) kind: Kind,
    pub(super) index: usize,
    pub(super) path: &'a str,
    pub(super) user: &'a Owner,
    pub(super) group: &'a Owner,
    overwrite: Option<bool>,
}

impl Entry<'_> {
    pub(super) fn at(&self, key: &'static str) -> Path {
        let list = match self.kind {
            Kind::Directory => "storage.directories",
            Kind::File => "storage.files",
            Kind::Link => "storage.links",
        };
        Path::of(list).index(self.index).key(key)
    }
}

pub(super) fn entries(config: &Config) -> impl Iterator<Item = Entry<'_>> {
    macro_rules! of {
        ($list:ident, $kind:ident) => {
            config.storage.$list.iter().enumerate().map(|(index, item)| Entry {
                kind: Kind::$kind,
                index,
                path: &item.path,
                user: &item.user,
                group: &item.group,
                overwrite: item.overwrite,
            })
        };
    }
    of!(directories, Directory).chain(of!(files, File)).chain(of!(links, Link))
}

pub(super) fn check(subject: &Subject<'_>, report: &mut Report) {
    let storage = &subject.config.storage;
    let mounts = storage.filesystems.iter().filter_map(|filesystem| filesystem.path.as_deref());
    let mounts = Parents::new(mounts.filter(|path| !path.is_empty()));
    for entry in entries(subject.config).filter(|entry| entry.path.starts_with('/')) {
        if mounts.of(&format!("{}/", entry.path)).is_none() {
            writable(subject, &entry, report);
        }
        shipped(subject, &entry, report);
    }
    conflicts(subject, report);
    // Butane checks its own modes.
    if subject.loaded.written().is_none() {
        decimal_modes(subject, report);
    }
}

fn decimal_modes(subject: &Subject<'_>, report: &mut Report) {
    let (storage, at) = (&subject.config.storage, At::Root.key("storage"));
    let (files, directories) = (at.key("files"), at.key("directories"));
    // The operator's refusal of a larger one says the same.
    let is_taken = |mode: &Mode| subject.release.is_none() || mode.bits() <= 0o777;
    let files = files.each(&storage.files).map(|(at, file)| (at, file.mode.filter(is_taken), false));
    for (at, mode, is_directory) in
        files.chain(directories.each(&storage.directories).map(|(at, it)| (at, it.mode, true)))
    {
        let mut found = Report::default();
        check::mode::check(mode, is_directory, at, &mut found);
        report.absorb(found, |diagnostic| {
            let meant = mode.and_then(|mode| u32::from_str_radix(&mode.bits().to_string(), 8).ok());
            diagnostic.help = meant.map(|meant| format!("write `0{meant:o}` in YAML, or {meant}"));
        });
    }
}

fn writable(subject: &Subject<'_>, entry: &Entry<'_>, report: &mut Report) {
    let (os, path) = (subject.os, entry.path);
    let within = |directories: &[&'static str]| directories.iter().copied().find(|top| is_within(path, top));
    if let Some(top) = within(&VOLATILE) {
        if subject.release.is_none() || path != FORCE_FILE {
            let message =
                format!("{} will be gone once the node has booted, since {top} is kept in memory", quoted(path));
            let diagnostic = report.warning(Code::VolatilePath, entry.at("path"), message);
            diagnostic.help("use a path under /etc or /var, or have tmpfiles.d, sysctl.d or a udev rule write it");
        }
    } else if within(os.writable_in_usr).is_none()
        && (within(&IN_USR).is_some() || os.is_ostree && within(&WRITABLE_ON_OSTREE).is_none())
    {
        let severity = if os.name.is_some() { Severity::Error } else { Severity::Warning };
        let message = format!("{} is read-only on {}", quoted(path), os.label());
        let programs = if os.is_ostree { "/usr/local/bin" } else { "/opt/bin" };
        let diagnostic = report.add(severity, Code::ReadOnlyPath, entry.at("path"), message);
        diagnostic.help(format!("put settings and units under /etc, data under /var, and programs in {programs}"));
    }
}

fn shipped(subject: &Subject<'_>, entry: &Entry<'_>, report: &mut Report) {
    let by_default = subject.release.is_some_and(|release| release.has(Behaviour::OverwriteByDefault));
    // A file with no contents takes the one that is there.
    let replaces = entry.kind != Kind::File || subject.config.storage.files[entry.index].contents.source.is_some();
    let is_shipped = |name| SHIPPED_BY_ALL.contains(name) || subject.os.shipped.contains(name);
    let (Some(name), os, path) = (entry.path.strip_prefix("/etc/"), subject.os.label(), quoted(entry.path)) else {
        return;
    };
    if let Some(file) = name.match_indices('/').take(2).map(|(end, _)| &name[..end]).find(|parent| is_shipped(parent)) {
        report.warning(
            Code::PathConflict,
            entry.at("path"),
            format!("{path} lies under /etc/{file}, which is a file on {os}"),
        );
    } else if entry.kind == Kind::File && DIRECTORIES_OF_ALL.contains(name) {
        let diagnostic = report.warning(Code::PathConflict, entry.at("path"), format!("{path} is a directory on {os}"));
        diagnostic.help("add the file's name to the path");
    } else if replaces && !entry.overwrite.unwrap_or(by_default) && is_shipped(name) {
        let message = format!("{os} ships {path}, so a node's first boot fails");
        report.warning(Code::ShippedPath, entry.at("path"), message).help("set `overwrite: true`");
    }
}

fn conflicts(subject: &Subject<'_>, report: &mut Report) {
    let resolve = |path: &str| if subject.os.is_ostree { through_links(path) } else { path.to_owned() };
    let resolved: Vec<_> = entries(subject.config).map(|entry| (resolve(entry.path), entry)).collect();
    let files = resolved.iter().filter(|(path, entry)| entry.kind == Kind::File && !path.is_empty());
    let files = Parents::new(files.map(|(path, _)| path.as_str()));
    let written: HashSet<&str> = resolved.iter().map(|(_, entry)| entry.path).collect();
    let mut blamed = HashSet::new();
    let mut under_file = |path: &str, at: Path, report: &mut Report| {
        if let Some(file) = files.of(path).filter(|file| blamed.insert(*file)) {
            let message = format!("{} lies under {}, which this config makes a file", quoted(path), quoted(file));
            report.error(Code::PathConflict, at, message);
        }
    };
    for (path, entry) in &resolved {
        under_file(path, entry.at("path"), report);
        // The operator writes one over the other, but Ignition refuses both on a new node.
        if path != entry.path && written.contains(path.as_str()) {
            let message = format!("{} leads to {}, which has an entry of its own", quoted(entry.path), quoted(path));
            report.error(Code::PathConflict, entry.at("path"), message);
        }
    }
    for (at, unit) in At::Root.key("systemd").key("units").each(&subject.config.systemd.units) {
        for (at, dropin) in at.key("dropins").each(&unit.dropins).filter(|(_, dropin)| dropin.contents.is_some()) {
            under_file(&format!("/etc/systemd/system/{}.d/{}", unit.name, dropin.name), at.key("name").into(), report);
        }
    }
}
