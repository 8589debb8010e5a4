//! Faults between MachineConfigs: repeated names, and what one does to another when their pool merges them.

use std::collections::{BTreeMap, HashMap};

use super::contents::GZIP_MAGIC;
use super::findings::Findings;
use super::paths::entries;
use crate::diagnostic::{Code, Path, Report, Severity, quoted};
use crate::go::path::Parents;
use crate::ignition::{File, Resource, Unit};
use crate::load::{Loaded, Root};
use crate::rollout::configs::name;
use crate::rollout::facts::Behaviour;
use crate::rollout::pool::{Entry, GENERATED, Merged, Pool, role};
use crate::rollout::{Kind, Release, refusals};
use crate::{Limits, MachineConfig};

pub(super) fn check(configs: &[Loaded], release: Option<Release>, limits: &Limits, findings: &mut Findings<'_>) {
    let mut by_role: BTreeMap<&str, Vec<&Loaded>> = BTreeMap::new();
    for config in one_of_each_name(configs, findings) {
        role(config).into_iter().for_each(|role| by_role.entry(role).or_default().push(config));
    }
    let failed = findings.failed_files();
    for (role, own) in &by_role {
        let workers = by_role.get("worker").filter(|_| *role != "worker").into_iter().flatten();
        let candidates = || own.iter().chain(workers.clone()).copied();
        let pool = Pool::select(candidates(), role, Release::choose(release, candidates()));
        let merged = pool.merge();
        for refusal in refusals::in_pool(&pool, &merged) {
            // A config that is invalid or too large alone is so in the merge too.
            let is_new =
                |(config, ..): &(&Loaded, _, _)| refusal.kind == Kind::Extensions || !failed.contains(&config.file);
            if refusal.place.as_ref().is_some_and(is_new) {
                // The cluster's own configs may have what is missing.
                findings.refuse(refusal, |code| code != Code::Missing);
            }
        }
        let mut rules = Rules { release: pool.release, limits, findings };
        rules.files(&merged);
        rules.units(&merged);
        rules.settings(&pool);
        rules.files_as_directories(&pool, &merged);
    }
}

/// The first MachineConfig of each name. Names are cluster-wide, so their roles do not matter.
fn one_of_each_name<'a>(configs: &'a [Loaded], findings: &mut Findings<'_>) -> Vec<&'a Loaded> {
    let (mut first, mut kept) = (HashMap::<&str, (&Loaded, &MachineConfig)>::new(), Vec::new());
    for config in configs.iter().filter(|config| !name(config).is_empty()) {
        let Some(wrapper) = config.machine_config() else { continue };
        let (earlier, same) = *first.entry(name(config)).or_insert((config, wrapper));
        if std::ptr::eq(earlier, config) {
            kept.push(config);
        // A source and its translation often lie side by side.
        } else if same != wrapper && same.to_string() != wrapper.to_string() {
            // Two files may be for two clusters.
            let (severity, place) = match earlier.file.as_deref().filter(|_| earlier.file != config.file) {
                Some(file) => (Severity::Warning, quoted(file)),
                None => (Severity::Error, "this file".to_owned()),
            };
            let message = format!("a different MachineConfig in {place} is named {} too", quoted(name(config)));
            let mut found = Report::default();
            let diagnostic = found.add(severity, Code::RepeatedName, Path::of("metadata.name"), message);
            diagnostic.help("a cluster keeps only the one that was applied last, whatever their roles");
            findings.add(config, Root::MachineConfig, found);
        }
    }
    kept
}

struct Rules<'a, 'f> {
    release: Release,
    limits: &'a Limits,
    findings: &'a mut Findings<'f>,
}

fn file_of(entry: Entry<'_>) -> Option<&File> {
    entry.config.ignition()?.storage.files.get(entry.index)
}

fn unit_of(entry: Entry<'_>) -> Option<&Unit> {
    entry.config.ignition()?.systemd.units.get(entry.index)
}

impl Rules<'_, '_> {
    fn files(&mut self, merged: &Merged<'_>) {
        for file in &merged.ignition.storage.files {
            let Some(entries) = merged.files.get(file.path.as_str()).filter(|entries| entries.len() > 1) else {
                continue;
            };
            let own = entries.iter().filter_map(|entry| Some((*entry, &file_of(*entry)?.contents)));
            let sources: Vec<_> = own.filter(|(_, contents)| contents.source.is_some()).collect();
            let at = |entry: Entry<'_>, key| Path::of("storage.files").index(entry.index).key(key);
            let Some((winner, contents)) = sources.last().copied() else { continue };
            let decode = |contents: &Resource| contents.decode(self.limits.embedded_bytes).ok();
            let bytes = decode(contents);
            if let Some(bytes) = &bytes
                && let Some((blamed, found)) = self.inherited(file, entries, winner, bytes)
            {
                self.findings.add(blamed.config, Root::Ignition, found);
                continue;
            }
            let differs = |other: &Resource| other != contents && (bytes.is_none() || decode(other) != bytes);
            if let Some((loser, _)) = sources.iter().rfind(|(_, other)| differs(other)) {
                let what = format!("the contents of {}", quoted(&file.path));
                self.overrides(winner.config, loser.config, &what, Root::Ignition, at(winner, "path"));
            }
        }
    }

    /// The merge is field by field, so the `merged` file may describe the contents of `winner` wrongly.
    fn inherited<'e>(
        &self,
        merged: &File,
        entries: &[Entry<'e>],
        winner: Entry<'e>,
        bytes: &[u8],
    ) -> Option<(Entry<'e>, Report)> {
        let (own, path) = (&file_of(winner)?.contents, quoted(&merged.path));
        let is_zipped = |contents: &Resource| contents.compression.as_deref() == Some("gzip");
        let last_with = |has: &dyn Fn(&Resource) -> bool| {
            entries.iter().copied().rfind(|entry| file_of(*entry).is_some_and(|file| has(&file.contents)))
        };
        let at = |entry: Entry<'_>| Path::of("storage.files").index(entry.index).key("contents");
        let mut found = Report::default();
        if is_zipped(&merged.contents) && !is_zipped(own) && !bytes.starts_with(GZIP_MAGIC) {
            let from = quoted(name(last_with(&is_zipped)?.config));
            let message = format!(
                "in OpenShift {}, {path} inherits `compression: gzip` from {from}, so its plain contents will not unzip",
                self.release
            );
            found.error(Code::InheritedField, at(winner), message).help("set `compression: \"\"` here");
            return Some((winner, found));
        }
        if is_zipped(own) && !is_zipped(&merged.contents) && !self.release.has(Behaviour::InheritedCompression) {
            let (last, from) = (*entries.last()?, quoted(name(winner.config)));
            let message = format!("this resets the compression that {from} gives {path}, so it would stay gzipped");
            found.error(Code::InheritedField, at(last), message).help("give the contents here too");
            return Some((last, found));
        }
        let (function, digest) = merged.contents.verification.hash.as_ref()?.split_once('-')?;
        if own.verification.hash.is_some() || super::contents::has_digest(bytes, function, digest) {
            return None;
        }
        let from = quoted(name(last_with(&|contents| contents.verification.hash.is_some())?.config));
        let message =
            format!("{path} inherits the hash of other contents from {from}, so a new node's first boot fails");
        found
            .error(Code::InheritedField, at(winner), message)
            .help("give these contents their own `verification.hash`");
        Some((winner, found))
    }

    fn units(&mut self, merged: &Merged<'_>) {
        for (name, entries) in merged.units.iter().filter(|(_, entries)| entries.len() > 1) {
            let mut last = HashMap::new();
            for (entry, unit) in entries.iter().filter_map(|entry| Some((*entry, unit_of(*entry)?))) {
                let at = || Path::of("systemd.units").index(entry.index);
                let switch = |value: Option<bool>| value.map(|value| if value { "true" } else { "false" });
                let own = [
                    ("contents", unit.contents.as_deref()),
                    ("enabled", switch(unit.enabled)),
                    ("mask", switch(unit.mask)),
                ];
                let own = own.map(|(key, value)| (format!("`{key}`"), value, at().key(key)));
                let dropins = unit.dropins.iter().enumerate().map(|(index, dropin)| {
                    let at = at().key("dropins").index(index).key("name");
                    (format!("the drop-in {}", quoted(&dropin.name)), dropin.contents.as_deref(), at)
                });
                for (what, value, at) in own.into_iter().chain(dropins) {
                    if let Some(value) = value
                        && let Some((loser, earlier)) = last.insert(what.clone(), (entry.config, value))
                        && earlier != value
                    {
                        self.overrides(entry.config, loser, &format!("{what} of {}", quoted(name)), Root::Ignition, at);
                    }
                }
            }
        }
    }

    fn settings(&mut self, pool: &Pool<'_>) {
        type Field = fn(&MachineConfig) -> Option<&str>;
        let fields: [(&str, &str, Field); 2] = [
            ("the kernel type", "spec.kernel_type", |it| {
                it.spec.kernel_type.as_deref().filter(|kernel| *kernel != "default")
            }),
            ("the OS image", "spec.os_image_url", |it| it.spec.os_image_url.as_deref()),
        ];
        for (what, at, field) in fields {
            let values = pool.members.iter().filter_map(|config| Some((*config, field(config.machine_config()?)?)));
            let values: Vec<_> = values.filter(|(_, value)| !value.is_empty()).collect();
            for [(loser, _), (winner, _)] in
                values.array_windows().filter(|[(_, earlier), (_, later)]| earlier != later)
            {
                self.overrides(winner, loser, what, Root::MachineConfig, Path::of(at));
            }
        }
    }

    fn overrides(&mut self, winner: &Loaded, loser: &Loaded, what: &str, root: Root, at: Path) {
        let number = |config| name(config).split(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok();
        let (code, help) = match (role(winner) == role(loser), role(winner)) {
            _ if std::ptr::eq(winner, loser) || is_generated(loser) => return,
            (false, Some("worker")) => (
                Code::MergeOrder,
                format!("before {}, a custom pool's own configs do not come last", Behaviour::WorkerFirst.since()),
            ),
            // That is what a custom pool is for.
            (false, _) => return,
            _ if number(winner).zip(number(loser)).is_some_and(|(winner, loser)| winner < loser) => {
                (Code::MergeOrder, "names sort as text, not by number; give the numbers as many digits".to_owned())
            }
            _ => (Code::Overridden, "the later name wins; keep one, or pass `--allow overridden`".to_owned()),
        };
        let message = format!("{} overrides {what} that {} sets", quoted(name(winner)), quoted(name(loser)));
        let mut found = Report::default();
        found.warning(code, at, message).help(help);
        self.findings.add(winner, root, found);
    }

    fn files_as_directories(&mut self, pool: &Pool<'_>, merged: &Merged<'_>) {
        let files = Parents::new(merged.files.keys().copied().filter(|path| !path.is_empty()));
        for (config, own) in pool.members.iter().filter_map(|config| Some((*config, config.ignition()?))) {
            let mut found = Report::unbounded();
            for entry in entries(own) {
                if let Some(file) = files.of(entry.path)
                    && let Some(other) = merged.files[file].last().filter(|other| !std::ptr::eq(other.config, config))
                {
                    let (path, file, other) = (quoted(entry.path), quoted(file), quoted(name(other.config)));
                    found.error(
                        Code::PathConflict,
                        entry.at("path"),
                        format!("{path} lies under {file}, which {other} makes a file"),
                    );
                }
            }
            self.findings.add(config, Root::Ignition, found);
        }
    }
}

/// Overriding the cluster's own configs is what a user's are for.
fn is_generated(config: &Loaded) -> bool {
    config.machine_config().is_some_and(|wrapper| wrapper.metadata.annotations.contains_key(GENERATED))
}
